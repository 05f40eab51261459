import Five.Read
import Five.Theorems

/-! `five-check`: reads a certificate, checks it, and prints what has been proved. -/
open Five

def usage : String :=
"Checks a certificate in text form, by a checker that is proved correct

Usage: five-check FILE [--parts FIRST[-LAST]]

  FILE     a certificate; `-` is standard input
  --parts  check from this part on, or up to that one too, and print each as it is done

Exits 0 if verified, 1 if rejected, 2 if unreadable, and 3 if undecided or only some parts were checked."

def showCell (x : Cell) : String :=
  if (Board.square 26).has x then s!"{Char.ofNat ('a'.toNat + x.1.toNat)}{x.2 + 1}" else s!"({x.1},{x.2})"

def showColour : Colour → String
  | .black => "black"
  | .white => "white"

def showPosition (c : Claim) : String :=
  let stones (cells : List Cell) := if cells.isEmpty then "none" else " ".intercalate (cells.map showCell)
  let rule := match c.game.rule with
    | .freestyle => "freestyle"
    | .standard => "standard"
    | .renju => "renju"
  let board := match c.game.board with
    | .square side => toString side
    | .unbounded => "unbounded"
  s!"{rule}, board {board}, black {stones c.black}, white {stones c.white}, {showColour c.turn} to move"

/-- This and `denied` are the only ways to the exit code 0 for a file. Neither can be called without a proof. -/
def verified (c : Claim) (_ : c.Holds) (visits : Nat) : IO UInt8 := do
  IO.println s!"verified: {showColour c.winner} wins\n{showPosition c}\n{visits} visits"
  return 0

def denied (claims : List (Claim × Answer)) (_ : ∀ c ∈ claims, ¬c.1.Holds) (visits : Nat) : IO UInt8 := do
  let colours := (claims.map (showColour ·.1.winner)).eraseDups
  IO.println s!"verified: {if colours.length == 2 then "draw" else s!"{String.join colours} cannot win"}"
  (claims.map (showPosition ·.1)).eraseDups.forM IO.println
  IO.println s!"{visits} visits"
  return 0

def failed : Failure → IO UInt8
  | .rejected reason line => do
    let steps := " ".intercalate (line.map (·.elim "pass" showCell))
    IO.println s!"rejected: {reason}, in the {if line.isEmpty then "starting position" else s!"line {steps}"}"
    return 1
  | .outside x => IO.println s!"undecided: play spreads beyond {showCell x}" *> pure 3
  | .undecided reason => IO.println s!"undecided: {reason}" *> pure 3

def refuse (reason : String) : IO UInt8 := IO.eprintln s!"error: {reason}" *> pure 2

def runWhole (c : Certificate) : IO UInt8 :=
  match accepted : check c with
  | .ok visits => verified c.claim (check_sound c (by rw [accepted]; rfl)) visits
  | .error failure => failed failure

def runDenial (d : Denial) : IO UInt8 :=
  match accepted : checkDenial d with
  | .ok visits => denied d.claims (checkDenial_sound d (by rw [accepted]; rfl)) visits
  | .error failure => failed failure

/-- Checks parts in turn, and prints each at once, so that a stopped run can be resumed. -/
def runEach (total number visits : Nat) : (parts : List Part) →
    IO (Except Failure { _visits : Nat // ∀ part ∈ parts, part.statement })
  | [] => return .ok ⟨visits, by simp⟩
  | part :: rest =>
    match part.check () with
    | .error failure => return .error failure
    | .ok ⟨trace, holds⟩ => do
      let about := if part.replies.isEmpty then "the whole" else " ".intercalate (part.replies.map showCell)
      IO.println s!"part {number} of {total} holds: {about}, {trace.visits} visits"
      (← IO.getStdout).flush
      let result ← runEach total (number + 1) (visits + trace.visits) rest
      return result.map fun ⟨visits, all⟩ => ⟨visits, List.forall_mem_cons.mpr ⟨holds, all⟩⟩

def runParts (c : Certificate) (first : Nat) (last : Option Nat) : IO UInt8 := do
  match c.plan with
  | .error failure => failed failure
  | .ok plan =>
    let total := plan.parts.length
    let last := min total (last.getD total)
    if first == 1 && last == total then
      match ← runEach total 1 plan.visits plan.parts with
      | .ok ⟨visits, all⟩ => verified c.claim (plan.suffices_all all) visits
      | .error failure => failed failure
    else if first > total then refuse s!"there is no part {first}; the last is {total}"
    else
      match ← runEach total first 0 ((plan.parts.take last).drop (first - 1)) with
      | .ok _ =>
        IO.println
          s!"undecided: parts {first} to {last} of {total} hold, and {showColour c.claim.winner} wins if the others do"
        IO.println (showPosition c.claim)
        return 3
      | .error failure => failed failure

def withCertificate (path : String) (run : Certificate → IO UInt8) : IO UInt8 := do
  let bytes : IO ByteArray := if path == "-" then do (← IO.getStdin).readBinToEnd else IO.FS.readBinFile path
  match (← bytes.toBaseIO).map readFile with
  | .error error => refuse s!"cannot read {path}: {error}"
  | .ok (.error (.unreadable reason)) => refuse s!"{path}: {reason}"
  | .ok (.error (.uncovered reason)) => failed (.undecided reason)
  | .ok (.ok (.inl certificate)) => run certificate
  | .ok (.ok (.inr denial)) => runDenial denial

def run : List String → IO UInt8
  | ["--help"] | ["-h"] => IO.println usage *> pure 0
  | [path] => withCertificate path runWhole
  | [path, "--parts", range] | ["--parts", range, path] =>
    match (range.splitOn "-").map String.toNat? with
    | [some (first + 1)] => withCertificate path (runParts · (first + 1) none)
    | [some (first + 1), some last] =>
      if first < last then withCertificate path (runParts · (first + 1) last)
      else refuse s!"the parts {range} end before they begin"
    | _ => refuse s!"--parts takes FIRST or FIRST-LAST, counted from 1, and not `{range}`"
  | _ => IO.eprintln usage *> pure 2

def main (arguments : List String) : IO UInt32 := UInt8.toUInt32 <$> run arguments
