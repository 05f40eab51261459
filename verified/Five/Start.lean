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
    Except Failure <| Shown (∀ M : Model T, T.game.Wins T.me (M.position s.stones) turn) := do
  let ids := List.finRange T.size
  let count := ids.countP (s.stones.get · != 0)
  let lanes := T.lanes.attach.toList
  let start : Walk T (Proved T s.stones turn) :=
    if mine : turn = T.me then
      match (threats s.stones [] none lanes).1 with
      | five :: _ => pure ⟨_, mine ▸ five.won⟩
      | [] => do
        let ⟨z, won⟩ ← winnerMoves G (walk G maxTurns (count + 1)) s link
        return ⟨z, mine ▸ won⟩
    else do
      let some node := link | throw fault
      let ⟨z, won⟩ ← walk G maxTurns count s node lanes
      return ⟨z, (turn.eq_or_other T.me).resolve_left mine ▸ won⟩
  let slots := min (memoryBytes / (2 * T.size + T.lanes.size + 256)) (64 * G.nodes.size)
  match start { recent := .replicate (slots / 16 + 1) none, costly := .replicate (slots + 1) none } with
  | .error failure _ => throw failure
  | .ok ⟨z, won⟩ memory =>
    let ⟨met⟩ ← require (z.isMet s.stones) fault
    let touched := memory.touched ||| z.marks
    let footprint := ids.filter fun c => touched.testBit c.val || s.stones.get c != 0
    return ⟨⟨memory.visits, footprint.map G.cell⟩, fun M => won M _ (z.allows_self met M)⟩

def Table.wins (turn : Colour) (link : Link) :
    Except Failure <| Shown (∀ M : Model T, T.game.Wins T.me (fun x => (M.name x).bind stones) turn) := do
  let ⟨s, same⟩ ← State.of T stones
  let ⟨trace, wins⟩ ← s.wins T G turn link
  return ⟨trace, fun M => same M ▸ wins M⟩

def Table.refutes (r : Fin T.size) (link : Option Link) :
    Except Failure <| Shown (∀ M : Model T, T.game.Refutes T.me (fun x => (M.name x).bind stones) (M.place r)) := do
  let ⟨s, same⟩ ← State.of T stones
  let ⟨met⟩ ← require (s.safety.isMet s.stones) (.rejected "the loser makes five")
  let ⟨empty⟩ ← require (s.stones.get r = 0) (.rejected "the reply is on a stone")
  let ⟨trace, wins⟩ ← ((s.putTheirs r empty).wins T G T.me link).mapError (·.after (G.cell r))
  return ⟨trace, fun M => same M ▸ ⟨s.safe (Zone.allows_self met M) ((M.position_none ..).mpr empty),
    M.position_set_theirs .. ▸ wins M⟩⟩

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

/-- The reply on `x` loses. If `x` is far, so does each that the far cells can move to. -/
def refutesAll (x : Cell) (far : Bool) (link : Option Link) :
    Except Failure <| Shown (∀ t, A.Fits g t → g.Refutes me p.position (if far then plus x t else x)) := do
  let ⟨houses⟩ ← require (A.Houses p) fault
  match found : A.part far x with
  | none => throw fault
  | some r =>
    let ⟨trace, refutes⟩ ← (A.table g me).refutes ⟨nodes, A.cell, A.find⟩ (A.stones p) r link
    return ⟨trace, fun t fits => by
      have : g.Refutes me (fun x => (A.name t x).bind (A.stones p)) (A.place t r) := refutes (fits.model me)
      simpa only [bind_stones houses, place, A.part_eq.mp found] using this⟩

def refutes (x : Cell) (link : Option Link) : Except Failure <| Shown (g.Refutes me p.position x) := do
  let ⟨fits⟩ ← A.fixed g
  let ⟨trace, refutes⟩ ← A.refutesAll g me p nodes x false link
  return ⟨trace, refutes _ fits⟩

end Arena
end Five
