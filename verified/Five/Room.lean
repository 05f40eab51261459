import Five.Arena
import Five.Certificate

/-! Guesses the cells that a walk on the unbounded board will need. A bad guess only costs time. -/
namespace Five

/-- The cells up to `reach` steps from these, along the lines through them. -/
def widen (reach : Nat) (cells : List Cell) : List Cell :=
  distinct <| cells ++ cells.flatMap fun x => directions.flatMap fun d =>
    (List.range (2 * reach + 1)).map fun i : Nat => step x d (i - reach)

def Node.cells (node : Node) : List Cell := node.play.toList ++ node.replies.toList.map (·.1)

/-- The cells that the nodes name, as far as `limit` links lead from the root. -/
def Nodes.cells (nodes : Nodes) (limit : Nat := 10000000) : List Cell := Id.run do
  let mut seen : Std.HashSet Link := {}
  let mut cells : Std.HashSet Cell := {}
  let mut stack := [nodes.root]
  for _ in [0:limit] do
    let link :: rest := stack | break
    stack := rest
    let some node := nodes[link.node]? | continue
    if seen.contains link then continue
    seen := seen.insert link
    cells := cells.insertMany (node.cells.map link.map.apply)
    stack := (node.other.toList ++ node.replies.toList.map (·.2)).map (·.under link.map) ++ stack
  return cells.toList

/-- A table grows with the square of its cells. -/
def maxCells : Nat := 6000

/-- Tries an arena of these cells, and larger ones for as long as the walk leaves it. -/
def withRoom {α} (cells : List Cell) (isFar : Cell → Bool) (attempt : Arena → Except Failure α) :
    (tries : Nat := 40) → Except Failure α
  | 0 => throw (.undecided "play keeps spreading")
  | tries + 1 => do
    let cells := (distinct cells).mergeSort fun a b => !earlier b a
    if cells.length > maxCells then throw (.undecided s!"play spreads over more than {maxCells} cells")
    let some arena := Arena.of cells isFar | throw (.undecided "a fault in five-check: a cell came twice")
    match attempt arena with
    | .ok result => pure result
    | .error (.outside x) => withRoom (cells ++ widen 2 (widen 4 [x])) isFar attempt tries
    | .error failure => throw failure

/-- Whether `x` is nearer to the far stone than to every other. -/
def FarFrame.isFar (frame : FarFrame) (stones : List Cell) (x : Cell) : Bool :=
  let distance (y : Cell) := (x.1 - y.1) ^ 2 + (x.2 - y.2) ^ 2
  stones.all (distance frame.stone < distance ·)

/-- A cell of the far proof, with the far stone on `reply`. -/
def FarFrame.moved (frame : FarFrame) (stones : List Cell) (reply x : Cell) : Cell :=
  if frame.isFar stones x then plus x (minus reply frame.stone) else x

def FarFrame.ownNodes (frame : FarFrame) (reply : Cell) : Nodes :=
  ((frame.sections.find? (·.1 == reply)).map (·.2)).getD #[]

/--
Groups the replies whose proofs are mostly the far nodes, since their walks can share nearly everything.
Those of a group lie close together, to keep their arena small. The others stay alone.
-/
def FarFrame.groups (frame : FarFrame) (far : Nodes) (replies : List Cell) : List (List Cell) :=
  let (alike, unlike) := replies.partition fun x => 2 * (frame.ownNodes x).size < far.size
  let tile (x : Cell) := (x.1 / 12, x.2 / 12)
  (distinct (alike.map tile)).map (fun t => alike.filter (tile · == t)) ++ unlike.map ([·])

/-- The far nodes at a reply, and that reply's own. -/
def FarFrame.nodesAt (frame : FarFrame) (stones : List Cell) (far : Nodes) (reply : Cell) : Nodes :=
  let moved := far.map fun node =>
    -- Of two replies that come to lie on one cell the first is found, and that is the one at home.
    let (away, home) := node.replies.partition (frame.isFar stones ·.1)
    { node with
      play := node.play.map (frame.moved stones reply)
      replies := home ++ away.map fun (x, link) => (frame.moved stones reply x, link) }
  moved ++ frame.ownNodes reply

end Five
