import Five.Plan
import Five.Read
import Tests.Common

/-!
Certificates from `five solve`, whole and damaged, on boards with so little room that minimax decides
them. The check has to accept all that `five verify` does, and nothing that minimax refutes.
-/
open Five

def minimax (g : Game) (me : Colour) (p : Position) (turn : Colour) (free : List Cell) : Nat → Bool
  | 0 => false
  | fuel + 1 =>
    let wins x := minimax g me (p.put x turn) turn.other (free.erase x) fuel
    if free.any (g.MakesFive p turn ·) then turn == me else
    let legal := free.filter (¬g.Forbidden p turn ·)
    if turn == me then legal.any wins
    else !free.isEmpty && if legal.isEmpty then minimax g me p me free fuel else legal.all wins

def isWon (c : Claim) : Bool :=
  let free := c.game.board.cells.filter (c.game.Free c.position ·)
  minimax c.game c.winner c.position c.turn free (2 * free.length)

/-- Fills the board as far as it goes without a four, but for eight cells. -/
def crowded (g : Game) : IO Claim := do
  let mut c : Claim := ⟨g, [], [], ← anyColour, .black⟩
  let cells ← shuffled g.board.cells
  let mut free := cells.take 8
  for x in cells.drop 8 do
    let first ← anyColour
    let isQuiet colour := (x :: free).all (¬g.MakesFive (c.position.put x colour) colour ·)
    match [first, first.other].find? isQuiet with
    | some .black => c := { c with black := x :: c.black }
    | some .white => c := { c with white := x :: c.white }
    | none => free := x :: free
  return if isWon c then c else { c with winner := .white }
where anyColour : IO Colour := return if (← below 2) == 0 then .black else .white

/-- Drops a word that holds a cell, or moves that cell. -/
def damaged (text : String) (side : Nat) : IO String := do
  let lines := (text.splitOn "\n").map (·.splitOn " ")
  let places := lines.zipIdx.flatMap fun (words, row) =>
    words.zipIdx.filterMap fun (word, column) => if word.contains ',' then some (row, column) else none
  let inNodes := places.filter (·.1 ≥ 7)
  let (row, column) ← pick (if (← below 2) == 0 then inNodes else places)
  let cell := s!"{← below side},{← below side}"
  let change word := "=".intercalate (cell :: (word.splitOn "=").tail)
  let words ← pick [lines[row]!.eraseIdx column, lines[row]!.modify column change]
  return "\n".intercalate ((lines.set row words).map " ".intercalate)

def compareChecks (five : String) (positions : Nat) : IO Unit := IO.FS.withTempDir fun folder => do
  let file := (folder / "case.proof").toString
  let mut (solved, right, refuted) := (0, 0, 0)
  while solved < positions do
    let (rule, ruleName) ← pick rules
    let side ← pick [6, 7]
    let c ← crowded ⟨rule, .square side⟩
    if c.black.length + c.white.length + 9 < side * side || !isWon c then continue
    let solve ← runFive five ["solve", "--rule", ruleName, "--board", toString side, "--black", cellList c.black,
      "--white", cellList c.white, "--turn", c.turn.name, "--threads", "1", "--memory", "32", "--seconds", "5",
      "--no-shipped-proofs", "--proof", file]
    -- A win that needs the loser to move, where he might pass, has no certificate.
    if solve.exitCode == 3 then continue
    ensure (solve.stdout.startsWith s!"{c.winner.name} wins")
      s!"five disagrees with minimax: {solve.stdout}{solve.stderr}"
    solved := solved + 1
    let whole ← IO.FS.readFile file
    for text in whole :: (← (List.range 15).mapM fun _ => damaged whole side) do
      IO.FS.writeFile file text
      let verdict := (← runFive five ["verify", "--threads", "1", file]).exitCode
      match readFile text.toUTF8 with
      | .error _ => ensure (verdict == 2) s!"only five can read\n{text}"
      | .ok (.inr _) => throw (.userError s!"no win\n{text}")
      | .ok (.inl certificate) =>
        ensure (verdict != 2) s!"only five-check can read\n{text}"
        let accepted := (check certificate).isOk
        ensure (accepted || verdict != 0) s!"only five accepts\n{text}"
        if accepted then right := right + 1
        unless isWon certificate.claim do
          ensure (!accepted) s!"minimax refutes the accepted\n{text}"
          refuted := refuted + 1
  ensure (right ≥ positions && refuted > 0) "the damage is too tame"
  IO.println
    s!"{positions} certificates with 15 damaged copies each: {right} accepted, and none of the {refuted} that minimax refutes"
