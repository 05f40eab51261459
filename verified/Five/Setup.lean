import Five.Symmetry

/-! Positions with finitely many stones, and their symmetries. -/
namespace Five

structure Setup where
  position : Position
  stones : List Cell
  covers : ∀ x, x ∉ stones → position x = none

def Claim.setup (c : Claim) : Setup := ⟨c.position, c.black ++ c.white, by simp +contextual [position]⟩

def Setup.put (p : Setup) (x : Cell) (c : Colour) : Setup :=
  ⟨p.position.put x c, x :: p.stones, by have := p.covers; grind⟩

/-- The cells of a square board in row order, and none of the unbounded one. -/
def Board.cells : Board → List Cell
  | square side => (List.range side).flatMap fun y : Nat => (List.range side).map fun x : Nat => ((x : Int), (y : Int))
  | unbounded => []

theorem Board.mem_cells {b : Board} (bounded : b ≠ .unbounded) {x} : x ∈ b.cells ↔ b.has x := by
  cases b with
  | unbounded => contradiction
  | square side =>
    obtain ⟨x, y⟩ := x
    simp only [cells, has, List.mem_flatMap, List.mem_map, List.mem_range, decide_eq_true_eq]
    exact ⟨by grind, fun h => ⟨y.toNat, by omega, x.toNat, by omega, by grind⟩⟩

def Map.keeps (m : Map) (board : Board) (p : Setup) : Bool :=
  (board.cells.all fun x => board.has (m.apply x) && board.has (m.inverse.apply x)) &&
    p.stones.all fun x => p.position (m.apply x) = p.position x ∧ p.position (m.inverse.apply x) = p.position x

theorem Map.takes_of_keeps {m : Map} {g : Game} {p : Setup} (h : m.keeps g.board p) :
    m.Takes g p.position p.position := by
  intro x
  simp only [keeps, Bool.and_eq_true, List.all_eq_true, decide_eq_true_eq] at h
  constructor
  · by_cases e : g.board = .unbounded
    · simp [e, Board.has]
    · have forth := h.1 x
      have back := h.1 (m.apply x)
      simp only [Board.mem_cells e, inverse_apply] at forth back
      exact Bool.eq_iff_iff.mpr ⟨fun has => (back has).2, fun has => (forth has).1⟩
  · have forth := h.2 x
    have back := h.2 (m.apply x)
    have := p.covers x
    have := p.covers (m.apply x)
    rw [inverse_apply] at back
    clear h
    grind

/-- The eight maps that may keep a board or, if it is unbounded, a set of stones. -/
def Board.mirrors (board : Board) (stones : List Cell) : List Map :=
  let frame : List Cell := match board with
    | square side => [(0, 0), (side - 1, side - 1)]
    | unbounded => stones
  let corner (cells : List Cell) := ((cells.map (·.1)).min?.getD 0, (cells.map (·.2)).min?.getD 0)
  (List.range 8).map fun s =>
    let image := corner (frame.map (Map.numbered s 0 0).apply)
    .numbered s ((corner frame).1 - image.1) ((corner frame).2 - image.2)

def Setup.symmetries (p : Setup) (board : Board) : List Map :=
  (board.mirrors p.stones).filter (·.keeps board p)

/-- Row order: lower y, then lower x. -/
def earlier (a b : Cell) : Bool := a.2 < b.2 || a.2 == b.2 && a.1 < b.1

def earliest (symmetries : List Map) (x : Cell) : Cell :=
  symmetries.foldl (fun best m => if earlier (m.apply x) best then m.apply x else best) x

end Five
