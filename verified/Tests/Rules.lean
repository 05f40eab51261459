import Std.Data.HashMap
import Tests.Common

/-! The game of `Five/Game.lean` against the rules of `five`, on random games. -/
open Five

/-- The number of the first move that cannot be played, and the words in which `five` has to say why. -/
def firstRefusal (g : Game) (p : Position) (turn : Colour) (number : Nat) : List Cell → Nat × String
  | [] => (number, "")
  | x :: rest =>
    if g.board != .unbounded && g.board.cells.all (¬g.Free p ·) then (number, "the board is full")
    else if ¬g.Free p x then (number, if g.board.has x then "is played twice" else "is off the")
    else if g.MakesFive p turn x then (number + 1, s!"({turn.name} has won)")
    else if g.Forbidden p turn x then (number + 1, "is forbidden")
    else firstRefusal g (p.put x turn) turn.other (number + 1) rest

/-- Fills a patch of the board, or one that juts out of it, and then repeats a move. -/
def randomMoves (board : Board) : IO (List Cell) := do
  let side := match board with
    | .square side => side
    | .unbounded => 30
  let width := min side (7 + (← below 4))
  let corner : IO Int := do
    let offset ← pick [0, side - width, ← below (side - width + 1)]
    let jut ← if (← below 20) == 0 then pick [-1, 1] else pure 0
    return offset + jut - if board = .unbounded then 15 else 0
  let (dx, dy) := (← corner, ← corner)
  let moves ← shuffled ((Board.square width).cells.map fun (x, y) => (x + dx, y + dy))
  return moves ++ moves.take 1

def compareRules (five : String) (games : Nat) : IO Unit := do
  let mut endings := []
  let mut sixes := 0
  for _ in [0:games] do
    let (rule, ruleName) ← pick rules
    let side ← pick [0, 5, 6, 7, 9, 15, 26]
    let board := if side == 0 && rule != .renju then Board.unbounded else .square (max side 5)
    let moves ← randomMoves board
    let judge rule := firstRefusal ⟨rule, board⟩ (fun _ => none) .black 1 moves
    let (number, cause) := judge rule
    let said := (← runFive five ["forbidden", "--rule", ruleName, "--board", board.name, cellList moves]).stderr
    ensure (said.startsWith s!"error: move {number}:" && said.contains cause)
      s!"{ruleName}, board {board.name}, {cellList moves}: expected move {number}, {cause}, but five says {said}"
    endings := cause :: endings
    if rule == .standard && judge .freestyle != (number, cause) then sixes := sixes + 1
  let kinds := endings.eraseDups
  ensure (kinds.length == 6 && sixes > 0) s!"the games are too tame: {kinds}, {sixes} with six in a row"
  IO.println
    s!"{games} games end as in five, {sixes} of them after six in a row: {kinds.map fun k => (k, endings.count k)}"

/-- Every cell of random diagrams that are thick with black stones, where false threes are common. -/
def compareFouls (five : String) (diagrams : Nat) : IO Unit := do
  let g : Game := ⟨.renju, .square 11⟩
  let mut (fouls, deep) := (0, 0)
  for _ in [0:diagrams] do
    let cells ← shuffled g.board.cells
    let mut c : Claim := ⟨g, [], cells.take (1 + (← below 4)), .black, .black⟩
    for x in (cells.drop 4).take (22 + (← below 12)) do
      if rays.all (g.length c.position x · < 5) then c := { c with black := x :: c.black }
    let stones := Std.HashMap.ofList (g.board.cells.map fun x => (x, c.position x))
    let position : Position := (stones.getD · none)
    let free := g.board.cells.filter (g.Free position ·)
    let forbidden := free.filter (g.Forbidden position .black ·)
    let expected := forbidden.map fun (x, y) => s!"{Char.ofNat (97 + x.toNat)}{y + 1}"
    let said ← runFive five ["forbidden", "--board", "11", "--black", cellList c.black, "--white", cellList c.white]
    ensure (said.exitCode == 0 && said.stdout.trimAscii.toString == ",".intercalate expected)
      s!"black {cellList c.black}, white {cellList c.white}: expected {expected}, but five says {said.stdout}{said.stderr}"
    fouls := fouls + forbidden.length
    deep := deep + free.countP fun x => g.foul 1 position x != forbidden.contains x
  ensure (deep > 0) "no verdict needed the recursion"
  IO.println
    s!"{diagrams} diagrams have the same {fouls} forbidden cells as in five; {deep} verdicts needed the recursion"
