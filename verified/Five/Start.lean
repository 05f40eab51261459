import Five.Arena
import Five.Walk

/-! From a real position to a walk, and from the walk's zone back to a win in the real game. -/
namespace Five

/-- What a walk reports beside its result. -/
structure Trace where
  visits : Nat
  /-- The cells that it needed. -/
  footprint : List Cell

/-- A proof of `p`, and the trace of the walk that found it. -/
abbrev Shown (p : Prop) := { _trace : Trace // p }

def require (p : Prop) [Decidable p] (failure : Failure) : Except Failure (PLift p) :=
  if h : p then pure ⟨h⟩ else throw failure

def fault : Failure := .undecided "a fault in five-check: the start of a walk did not apply"

section
variable (T : Table) (G : Guide T.size) (stones : Fin T.size → Option Colour)

def State.of : Except Failure
    { s : State T // ∀ M : Model T, M.position s.stones = fun x => (M.name x).bind stones } := do
  let s := (List.finRange T.size).foldl (init := State.empty T) fun s c =>
    if empty : s.stones.get c = 0 then
      match stones c with
      | none => s
      | some colour => if colour = T.me then s.putMine c empty else s.putTheirs c empty
    else s
  let ⟨same⟩ ← require (∀ c, decode T.me (s.stones.get c) = stones c) fault
  return ⟨s, fun M => by funext x; simp only [Model.position, same]⟩

/-- The most turns of the loser along one line. A full 26x26 board has fewer. -/
def maxTurns : Nat := 400

/-- About the most bytes that remembered positions take. -/
def memoryBytes : Nat := 1 <<< 30

def State.wins (s : State T) (turn : Colour) (link : Option Link) :
    Walk T (PLift (∀ M : Model T, T.game.Wins T.me (M.position s.stones) turn)) := do
  let stones := (List.finRange T.size).filter (s.stones.get · != 0)
  let lanes := (entries T.lanes).toList
  let ⟨z, won⟩ ← show Walk T (Proved T s.stones turn) from
    if mine : turn = T.me then
      match (threats s.stones [] none lanes).1 with
      | five :: _ => pure ⟨_, mine ▸ five.won⟩
      | [] => do
        let ⟨z, won⟩ ← winnerMoves G (walk G maxTurns (stones.length + 1)) s link
        return ⟨z, mine ▸ won⟩
    else do
      let some node := link | throw fault
      let ⟨z, won⟩ ← walk G maxTurns stones.length s node lanes
      return ⟨z, (turn.eq_or_other T.me).resolve_left mine ▸ won⟩
  let ⟨met⟩ ← confirm (z.isMet s.stones)
  modify fun m => { m with touched := m.touched ||| z.marks ||| setOf (stones.map some) }
  return ⟨fun M => won M _ (z.allows_self met M)⟩

def State.refutes (s : State T) (r : Fin T.size) (link : Option Link) :
    Walk T (PLift (∀ M : Model T, T.game.Refutes T.me (M.position s.stones) (M.place r))) := do
  let ⟨met⟩ ← .of (require (s.safety.isMet s.stones) (.rejected "the loser makes five"))
  let ⟨empty⟩ ← .of (require (s.stones.get r = 0) (.rejected "the reply is on a stone"))
  let ⟨wins⟩ ← .after (fun _ => G.cell r) ((s.putTheirs r empty).wins T G T.me link)
  return ⟨fun M => ⟨s.safe (Zone.allows_self met M) ((M.position_none ..).mpr empty),
    M.position_set_theirs .. ▸ wins M⟩⟩

/-- Runs a walk with an empty memory. -/
def Walk.start {p : Prop} (walk : Walk T (PLift p)) : Except Failure (Shown p) :=
  match walk (.new T (min (memoryBytes / (2 * T.size + T.lanes.size + 256)) (16 * G.nodes.size))) with
  | .error failure _ => throw failure
  | .ok proof memory =>
    pure ⟨⟨memory.visits, ((List.finRange T.size).filter (memory.touched.testBit ·.val)).map G.cell⟩, proof.down⟩

def Table.wins (turn : Colour) (link : Link) :
    Except Failure (Shown (∀ M : Model T, T.game.Wins T.me (fun x => (M.name x).bind stones) turn)) := do
  let ⟨s, same⟩ ← State.of T stones
  let ⟨trace, wins⟩ ← (s.wins T G turn link).start T G
  return ⟨trace, fun M => same M ▸ wins M⟩

/-- The nodes and the link that answer a first reply. -/
abbrev Answers := Cell → Nodes × Option Link

def State.refutesEach (s : State T) (answers : Answers) : (replies : List (Fin T.size)) →
    Walk T (PLift (∀ r ∈ replies, ∀ M : Model T, T.game.Refutes T.me (M.position s.stones) (M.place r)))
  | [] => pure ⟨by simp⟩
  | r :: rest => do
    let (nodes, link) := answers (G.cell r)
    let ⟨first⟩ ← s.refutes T { G with nodes } r link
    let ⟨others⟩ ← s.refutesEach answers rest
    return ⟨List.forall_mem_cons.mpr ⟨first, others⟩⟩

/-- Several replies start from what the guide's own nodes prove without any, whether or not that is a win. -/
def Table.refutes (answers : Answers) (replies : List (Fin T.size)) : Except Failure
    (Shown (∀ r ∈ replies, ∀ M : Model T, T.game.Refutes T.me (fun x => (M.name x).bind stones) (M.place r))) := do
  let ⟨s, same⟩ ← State.of T stones
  let ⟨trace, refutes⟩ ← Walk.start T G do
    if replies.length > 2 then try discard (s.wins T G T.me G.nodes.root) catch _ => pure ()
    s.refutesEach T G answers replies
  return ⟨trace, fun r mem M => same M ▸ refutes r mem M⟩

end

namespace Arena

variable (A : Arena) (g : Game) (me : Colour) (p : Setup) (nodes : Nodes)

/-- Without far cells there is nothing to keep apart. -/
def fixed : Except Failure (PLift (A.Fits g (0, 0))) := do
  let ⟨h⟩ ← require (∀ c, g.board.has (A.cell c) ∧ A.far c = false) fault
  return ⟨fun c => (h c).1, by simp [h], by simp [h]⟩

def wins (turn : Colour) (link : Link) : Except Failure <| Shown (g.Wins me p.position turn) := do
  let ⟨fits⟩ ← A.fixed g
  let ⟨houses⟩ ← require (A.Houses p) fault
  let ⟨trace, wins⟩ ← (A.table g me).wins ⟨nodes, A.cell, A.find⟩ (A.stones p) turn link
  return ⟨trace, bind_stones houses ▸ wins (fits.model me)⟩

/-- The replies lose. If they are far, they do so wherever the far cells can move to. -/
def refutesMoving (answers : Answers) (replies : List Cell) (far : Bool) : Except Failure
    (Shown (∀ x ∈ replies, ∀ t, A.Fits g t → g.Refutes me p.position (if far then plus x t else x))) := do
  let ⟨houses, named⟩ := (← require (A.Houses p ∧ ∀ x ∈ replies, (A.part far x).isSome) fault).down
  let ⟨trace, refutes⟩ ← (A.table g me).refutes ⟨nodes, A.cell, A.find⟩ (A.stones p) answers
    (replies.filterMap (A.part far))
  return ⟨trace, fun x mem t fits => by
    obtain ⟨r, found⟩ := Option.isSome_iff_exists.mp (named x mem)
    have : g.Refutes me (fun x => (A.name t x).bind (A.stones p)) (A.place t r) :=
      refutes r (List.mem_filterMap.mpr ⟨x, mem, found⟩) (fits.model me)
    simpa only [bind_stones houses, place, A.part_eq.mp found] using this⟩

def refutes (answers : Answers) (replies : List Cell) :
    Except Failure (Shown (∀ x ∈ replies, g.Refutes me p.position x)) := do
  let ⟨fits⟩ ← A.fixed g
  let ⟨trace, refutes⟩ ← A.refutesMoving g me p nodes answers replies false
  return ⟨trace, fun x mem => refutes x mem _ fits⟩

end Arena
end Five
