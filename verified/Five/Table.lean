import Five.Star
import Five.Window

/-!
The board as the walk sees it: finitely many numbered cells, and *lanes* that stand for the windows.

But for Renju, the walk needs no coordinates. What it proves holds in every `Model` of its table, that is, for
every way to lay the cells on the real board so that each window looks like some lane. This is how
one walk covers all far replies on the unbounded board.
-/
namespace Five

/-- A window's cells and ends by their numbers. Cells without a number are `none`. -/
structure Lane (n : Nat) where
  cells : List (Option (Fin n))
  ends : List (Option (Fin n))
  deriving DecidableEq, Hashable

def Window.view {n} (g : Game) (name : Cell → Option (Fin n)) (w : Window) : Lane n :=
  ⟨w.cells.map name, (w.ends g).map name⟩

/-- A lane, with what the search for the winner's fours would otherwise work out at each visit. -/
structure Entry {n} (lanes : Array (Lane n)) where
  lane : Lane n
  mem : lane ∈ lanes
  ends : Bits
  ends_eq : ends = setOf lane.ends
  /-- Its cells, with `n` for one without a number. -/
  (c0 c1 c2 c3 c4 : Nat)

def entries {n} (lanes : Array (Lane n)) : Array (Entry lanes) :=
  lanes.attach.map fun ⟨lane, mem⟩ =>
    let cell i := (lane.cells.getD i none).elim n (·.val)
    ⟨lane, mem, _, rfl, cell 0, cell 1, cell 2, cell 3, cell 4⟩

structure Table where
  game : Game
  /-- The colour that is to win. -/
  me : Colour
  size : Nat
  lanes : Array (Lane size)
  /-- Whether every cell of the board has a number. -/
  whole : Bool
  /-- Where the cells lie, which only Renju's fouls ask. -/
  cell : Fin size → Cell
  find : Cell → Option (Fin size)
  /-- Under Renju, the lines through each cell. -/
  stars : Array Star
  /-- For each cell, its lanes. -/
  lanesAt : Vector (List (Entry lanes)) size
  /-- For each cell, the set of that cell alone. -/
  unit : Vector Bits size
  /-- For each cell, the levels below 4 of its lanes. -/
  through : Vector Bits size
  /-- For each cell, all levels of the lanes that do not hold it. -/
  apart : Vector Bits size
  /-- For each cell, all levels of the lanes of which it is no end. -/
  unspoilt : Vector Bits size
  /-- For each lane, the set of its cells. -/
  cellsOf : Array Bits
  /-- Level 0 of all lanes. -/
  bottom : Bits
  /-- The levels below 3 of all lanes. -/
  loose : Bits
  /-- The levels 2 and 3 of all lanes. -/
  narrow : Bits
  /-- Level 3 of all lanes. -/
  tight : Bits
  /-- Level 4 of all lanes. -/
  over : Bits
  /-- Level 3 of the lanes that have a cell without a number. -/
  edge : Bits
  stars_eq : ∀ (c : Fin size) (h : c.val < stars.size), whole ∧ stars[c.val] = .of find (cell c)
  unit_eq : ∀ c : Fin size, unit[c.val] = .ofNat (2 ^ c.val)
  level_through : ∀ {l lane j} (c : Fin size), lanes[l]? = some lane → j < 4 →
    level through[c.val] l j = decide (some c ∈ lane.cells)
  level_apart : ∀ {l lane j} (c : Fin size), lanes[l]? = some lane → j < 5 →
    some c ∉ lane.cells → level apart[c.val] l j
  level_unspoilt : ∀ {l lane j} (c : Fin size), lanes[l]? = some lane → j < 5 →
    some c ∉ lane.ends → level unspoilt[c.val] l j
  mem_cellsOf : ∀ {l : Nat} {lane} (c : Fin size), lanes[l]? = some lane → some c ∈ lane.cells →
    (cellsOf.getD l 0).testBit c
  level_all : ∀ {l lane}, lanes[l]? = some lane →
    level bottom l 0 ∧ (∀ j < 3, level loose l j) ∧ level tight l 3 ∧ level over l 4
  level_edge : ∀ {l lane}, lanes[l]? = some lane → none ∈ lane.cells → level edge l 3

/-- The numbers of the lanes that meet a condition. -/
@[inline] def lanesWhere {n} (lanes : Array (Lane n)) (p : Lane n → Bool) : List Nat :=
  (List.range lanes.size).filter fun l => lanes[l]?.any p

theorem mem_lanesWhere {n} {lanes : Array (Lane n)} {p l lane} (h : lanes[l]? = some lane) :
    l ∈ lanesWhere lanes p ↔ p lane := by
  have : l < lanes.size := by grind
  simp only [lanesWhere, List.mem_filter, List.mem_range, h, this]
  simp

/-- For each cell, the numbers of the lanes that have it among their `cells`. -/
def lanesByCell {n} (lanes : Array (Lane n)) (cells : Lane n → List (Option (Fin n))) : Vector (List Nat) n :=
  let entries := lanes.toList.zipIdx.flatMap fun (lane, l) => (cells lane).filterMap (·.map (·, l))
  entries.foldr (fun (c, l) lists => lists.set c (l :: lists[c.val])) (.replicate n [])

theorem mem_lanesByCell {n} {lanes : Array (Lane n)} {cells l lane} {c : Fin n} (h : lanes[l]? = some lane) :
    l ∈ (lanesByCell lanes cells)[c.val] ↔ some c ∈ cells lane := by
  have fold (entries : List (Fin n × Nat)) : l ∈ (entries.foldr
      (fun (c, l) (lists : Vector (List Nat) n) => lists.set c (l :: lists[c.val])) (.replicate n []))[c.val] ↔
      (c, l) ∈ entries := by
    induction entries with
    | nil => simp
    | cons entry rest ih =>
      obtain ⟨d, k⟩ := entry
      simp only [List.foldr_cons, Vector.getElem_set, List.mem_cons, Prod.mk.injEq]
      grind
  simp only [lanesByCell, fold, List.mem_flatMap, List.mem_filterMap, Option.map_eq_some_iff, Prod.exists,
    List.mem_zipIdx_iff_getElem?, Array.getElem?_toList, Prod.mk.injEq]
  exact ⟨by grind, fun mem => ⟨lane, l, h, _, mem, c, rfl, rfl, rfl⟩⟩

/-- `some c ∈ cells`, without the cost of a generic equality. -/
def holds {n} (c : Fin n) : List (Option (Fin n)) → Bool
  | [] => false
  | none :: rest => holds c rest
  | some a :: rest => a.val == c.val || holds c rest

@[simp] theorem holds_iff {n} {c : Fin n} {cells} : holds c cells ↔ some c ∈ cells := by
  fun_induction holds <;> grind

def Table.make (game : Game) (me : Colour) {n} (lanes : Array (Lane n)) (whole : Bool)
    (cell : Fin n → Cell) (find : Cell → Option (Fin n)) : Table :=
  let every := lanesWhere lanes fun _ => true
  let all := spread 31 every
  let inside := lanesByCell lanes (·.cells)
  let listed := entries lanes
  have full : ∀ j < 5, (31 : Fin 32).val.testBit j := by decide
  { game, me, size := n, lanes, whole, cell, find
    stars := if game.rule = .renju ∧ whole then .ofFn fun c => .of find (cell c) else #[]
    lanesAt := inside.map (·.filterMap (listed[·]?))
    unit := .ofFn fun c => .ofNat (2 ^ c.val)
    through := inside.map (spread 15)
    apart := inside.map (all ^^^ spread 31 ·)
    unspoilt := (lanesByCell lanes (·.ends)).map (all ^^^ spread 31 ·)
    cellsOf := lanes.map (setOf ·.cells)
    bottom := spread 1 every
    loose := spread 7 every
    narrow := spread 12 every
    tight := spread 8 every
    over := spread 16 every
    edge := spread 8 (lanesWhere lanes (none ∈ ·.cells))
    stars_eq := fun c h => by split at h <;> simp_all
    unit_eq := by simp
    level_through := fun {l lane j} c h hj => by
      have : ∀ j < 4, (15 : Fin 32).val.testBit j := by decide
      simp [inside, level_spread (by omega : j < 5), mem_lanesByCell h, this j hj]
    level_apart := fun c h hj out => by
      simp [inside, all, every, level_spread hj, mem_lanesWhere h, mem_lanesByCell h, full _ hj, out]
    level_unspoilt := fun c h hj out => by
      simp [all, every, level_spread hj, mem_lanesWhere h, mem_lanesByCell h, full _ hj, out]
    mem_cellsOf := fun c h mem => by simp [h, testBit_setOf mem]
    level_all := fun h => by
      refine ⟨?_, fun j hj => ?_, ?_, ?_⟩ <;> rw [level_spread (by omega)] <;>
        simp only [every, mem_lanesWhere h, decide_true, Bool.true_and]
      · decide
      · revert j; decide
      · decide
      · decide
    level_edge := fun h mem => by
      rw [level_spread (by omega)]
      simp only [mem_lanesWhere h, mem, decide_true]
      decide }

/-- A way to lay the table's cells on the real board. -/
structure Model (T : Table) where
  place : Fin T.size → Cell
  name : Cell → Option (Fin T.size)
  name_eq : ∀ x c, name x = some c ↔ place c = x
  on_board : ∀ c, T.game.board.has (place c)
  all_named : T.whole → ∀ x, T.game.board.has x → ∃ c, place c = x
  fixed : T.game.rule = .renju → name = T.find ∧ place = T.cell
  /-- No window is overlooked. -/
  complete : ∀ w : Window, w.Valid T.game → w.view T.game name ∈ T.lanes
  /-- No five is made up. -/
  real : ∀ lane ∈ T.lanes, none ∉ lane.cells → ∃ w : Window, w.Valid T.game ∧ w.view T.game name = lane

namespace Model

variable {T : Table} (M : Model T)

@[simp] theorem name_place (c) : M.name (M.place c) = some c := (M.name_eq _ _).mpr rfl

@[simp, grind =] theorem place_inj {a b} : M.place a = M.place b ↔ a = b := by
  rw [← M.name_eq, name_place]; grind

theorem mem_names {c} {cells : List Cell} : some c ∈ cells.map M.name ↔ M.place c ∈ cells := by
  simp [M.name_eq]

/-- The lane with the number `l` stands for the window `w`. -/
def Sees (w : Window) (l : Nat) : Prop :=
  w.Valid T.game ∧ T.lanes[l]? = some (w.view T.game M.name)

theorem sees {w : Window} (h : w.Valid T.game) : ∃ l, M.Sees w l := by
  simpa [Sees, h, ← Array.mem_iff_getElem?] using And.intro h (M.complete w h)

theorem level_through {w l j} (h : M.Sees w l) (c : Fin T.size) (hj : j < 4) :
    level T.through[c.val] l j = decide (M.place c ∈ w.cells) := by
  rw [T.level_through c h.2 hj]
  exact decide_eq_decide.mpr M.mem_names

end Model
end Five
