import Five.Draw.Check

/-!
Reads the text forms. Nothing is proved of it: the theorems hold for whatever it returns, and
`five-check` prints the claim that was read.
-/
namespace Five

inductive ReadError
  | unreadable (reason : String)
  /-- A kind of certificate about which there is no theorem. -/
  | uncovered (reason : String)

/-- The state is an offset into the file. -/
abbrev Reader := ReaderT ByteArray (EStateM ReadError Nat)

namespace Reader

def fail {α} (reason : String) : Reader α := fun bytes offset =>
  let line := (bytes.foldl (stop := offset) (fun n b => if b == 10 then n + 1 else n) 1 : Nat)
  .error (.unreadable s!"line {line}: {reason}") offset

/-- The end of the file reads as the end of a line. -/
@[inline] def peek : Reader Char := fun bytes offset =>
  .ok (if h : offset < bytes.size then Char.ofUInt8 bytes[offset] else '\n') offset

@[inline] def advance : Reader Unit := modify (· + 1)

@[inline] def accept (c : Char) : Reader Bool := do
  if (← peek) == c then advance; return true else return false

@[inline] def expect (c : Char) : Reader Unit := do
  unless ← accept c do fail s!"expected `{c}`"

def atEnd : Reader Bool := return (← get) ≥ (← read).size

/-- Skips the blanks after a word, and tells whether the line has another. -/
def more : Reader Bool := do
  unless (← peek).isWhitespace do fail "expected a blank"
  while (← peek).isWhitespace && (← peek) != '\n' do advance
  return (← peek) != '\n'

def skipBlankLines : Reader Unit := do
  while (← peek).isWhitespace && !(← atEnd) do advance

def endLine : Reader Unit := do
  if ← more then fail "expected the end of the line"
  skipBlankLines

def word : Reader String := do
  let mut word := ""
  while !(← peek).isWhitespace && (← peek) != ':' && word.length < 20 do
    word := word.push (← peek)
    advance
  return word

def keyword (name : String) : Reader Unit := do
  unless (← word) == name do fail s!"expected `{name}`"

/-- A line with a keyword and one value. -/
def field {α} (name : String) (value : Reader α) : Reader α := do
  keyword name
  unless ← more do fail s!"`{name}` has no value"
  value <* endLine

def number (most : Nat) : Reader Nat := do
  unless (← peek).isDigit do fail "expected a number"
  let mut n := 0
  while (← peek).isDigit do
    n := 10 * n + ((← peek).toNat - '0'.toNat)
    if n > most then fail s!"a number is above {most}"
    advance
  return n

def coordinate : Reader Int := do
  let negative ← accept '-'
  let n : Int ← number 16777216
  return if negative then -n else n

def cell : Reader Cell := return (← coordinate <* expect ',', ← coordinate)

/-- A cell, or `-`. -/
def move : Reader (Option Cell) := do
  let start ← get
  if (← accept '-') && !(← peek).isDigit then return none
  set start
  some <$> cell

def colour : Reader Colour := do
  match ← word with
  | "black" => return .black
  | "white" => return .white
  | _ => fail "expected `black` or `white`"

def rule : Reader Rule := do
  match ← word with
  | "freestyle" => return .freestyle
  | "standard" => return .standard
  | "renju" => return .renju
  | _ => fail "expected `freestyle`, `standard` or `renju`"

def board : Reader Board := do
  unless (← peek).isDigit do keyword "unbounded"; return .unbounded
  let side ← number 26
  if side < 5 then fail "a board has a size from 5 to 26"
  return .square side

def stones (name : String) : Reader (List Cell) := do
  keyword name
  let mut cells := #[]
  while ← more do cells := cells.push (← cell)
  if cells.size > 10000 then fail "there are more than 10,000 stones"
  endLine
  return cells.toList

/-- The header down to `turn`. The winner is left to the caller. -/
def claim : Reader Claim := do
  let game : Game := ⟨← field "rule" rule, ← field "board" board⟩
  if game.rule = .renju ∧ game.board = .unbounded then
    throw (.uncovered "five-check does not know Renju on the unbounded board")
  let claim : Claim := ⟨game, ← stones "black", ← stones "white", ← field "turn" colour, .black⟩
  let all := claim.black ++ claim.white
  let refuse reason : Reader Unit := throw (.unreadable reason)
  if (distinct all).length < all.length then refuse "a starting stone is doubled"
  unless all.all game.board.has do refuse "a starting stone is off the board"
  if all.any fun x => (claim.position x).any (game.MakesFive claim.position · x) then
    refuse "the starting stones already have a five"
  return claim

def before (id : Nat) : Reader Nat := do
  let node ← number 4294967295
  if node ≥ id then fail "a link has to point to an earlier node"
  return node

def link (id : Nat) : Reader Link := do
  let node ← before id
  unless ← accept '@' do return { node }
  return ⟨node, .numbered (← number 7 <* expect ',') (← coordinate <* expect ',') (← coordinate)⟩

def node (id : Nat) : Reader Node := do
  if (← number 4294967295) != id then fail s!"expected node {id}"
  unless ← more do fail "the node has no move"
  let play ← move
  let mut replies := #[]
  let mut other := none
  while other.isNone && (← more) do
    if ← accept '*' then other := some (← expect '=' *> link id)
    else replies := replies.push (← cell <* expect '=', ← link id)
  if replies.size > 1 && (distinct (replies.toList.map (·.1))).length < replies.size then
    fail "a reply is listed twice"
  endLine
  return ⟨play, replies, other⟩

def nodes (first : Nat) : Reader Nodes := do
  let mut nodes := #[]
  while (← peek).isDigit do nodes := nodes.push (← node (first + nodes.size))
  return nodes

/-- The rest of a line. -/
def items {α} (item : Reader α) : Reader (List α) := do
  let mut items := #[]
  while ← more do items := items.push (← item)
  endLine
  return items.toList

def answer (id : Nat) : Reader Answer := return ⟨← expect ':' *> move, ← expect '=' *> before id⟩

def drawNode (id : Nat) : Reader DrawNode := do
  if (← number 4294967295) != id then fail s!"expected node {id}"
  let blank : Reader Unit := do unless ← more do fail "the node ends too soon"
  let pair : Reader (Cell × Cell) := return (← cell <* expect '+', ← cell)
  let pairOrPart : Reader ((Cell × Cell) ⊕ Nat) := do
    let start ← get
    let isPair ← number 4294967295 *> accept ','
    set start
    if isPair then .inl <$> pair else .inr <$> before id
  match ← blank *> word with
  | "all" => let all ← items pairOrPart; return .all (all.filterMap (·.getLeft?)) (all.filterMap (·.getRight?))
  | "any" => .any <$> items (return (← cell <* expect '=', ← before id))
  | "swap" => let (a, b) ← blank *> pair; return .swap a b (← blank *> before id <* endLine)
  | "turn" => return .turn (← blank *> number 7) (← blank *> before id <* endLine)
  | "replies" => .replies <$> items (return (← move, ← answer id))
  | _ => fail "expected `all`, `any`, `swap`, `turn` or `replies`"

def denial (claim : Claim) : Reader Denial := do
  keyword "cannot-win"
  let claims ← items (return ({ claim with winner := ← colour }, ← answer 4294967295))
  let mut nodes := #[]
  while !(← atEnd) do nodes := nodes.push (← drawNode nodes.size)
  let colours := claims.map (·.1.winner)
  if claims.isEmpty || !colours.Nodup || claims.any (·.2.node ≥ nodes.size) || claim.game.board = .unbounded then
    throw (.unreadable "format 3 needs a board with a size, and one or two colours, each with a node")
  return ⟨claims, nodes⟩

def certificate (format : Nat) (claim : Claim) : Reader Certificate := do
  let claim := { claim with winner := ← field "winner" colour }
  let start ← if format == 2 then pure (some (← field "move" move, ← field "far" cell)) else pure none
  let first ← nodes 0
  let some root := first.back? | fail "expected a node"
  let mut sections := #[]
  while start.isSome && !(← atEnd) do
    sections := sections.push (← field "reply" cell, ← nodes first.size)
  unless ← atEnd do fail "expected a node"
  if ((start.map (·.1)).getD root.play).isSome != (claim.turn == claim.winner) then
    throw (.unreadable "the first move must be `-` exactly when the loser is to move")
  return ⟨claim, first, start.map fun (play, stone) => ⟨play, stone, sections⟩⟩

def file : Reader (Certificate ⊕ Denial) := do
  if (← read).extract 0 5 == ⟨#[0x89, 0x46, 0x49, 0x56, 0x45]⟩ then
    throw (.unreadable "this is the binary form; `five convert FILE.five FILE.proof` gives the text")
  if (← read).extract 0 3 == ⟨#[0xEF, 0xBB, 0xBF]⟩ then set 3
  skipBlankLines
  let format ← field "five-proof" (number 3)
  if format == 0 then fail "there is no format 0"
  if format == 3 then .inr <$> (claim >>= denial) else .inl <$> (claim >>= certificate format)

end Reader

def readFile (bytes : ByteArray) : Except ReadError (Certificate ⊕ Denial) :=
  match Reader.file bytes 0 with
  | .ok file _ => .ok file
  | .error error _ => .error error

end Five
