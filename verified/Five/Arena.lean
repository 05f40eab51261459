import Five.Setup
import Five.State

/-!
The cells that a walk may use, their table, and its models.

Some cells may be *far*. They move together, and the table has a model for every shift that keeps
them out of the windows of the others, which are at *home*. This is the far frame.
-/
namespace Five

structure Arena where
  size : Nat
  cell : Fin size → Cell
  find : Cell → Option (Fin size)
  far : Fin size → Bool
  find_eq : ∀ x c, find x = some c ↔ cell c = x

@[inline] def bucket (x : Cell) : Nat := (x.1 + 67 * x.2).natAbs % 4096

/-- Numbers some cells. It fails if one of them comes twice. -/
def Arena.of (list : List Cell) (isFar : Cell → Bool) : Option Arena :=
  let cells := list.toArray
  -- The walk looks up each move, and a hash map's generic equality would cost it more.
  let buckets := (List.finRange cells.size).foldl (init := Array.replicate 4096 []) fun buckets c =>
    buckets.modify (bucket cells[c]) (c :: ·)
  let find (x : Cell) := (buckets.getD (bucket x) []).find? fun (c : Fin cells.size) =>
    cells[c].1 = x.1 && cells[c].2 = x.2
  if h : ∀ c : Fin cells.size, find cells[c] = some c then
    some ⟨cells.size, (cells[·]), find, (isFar cells[·]), fun x c =>
      ⟨fun found => by simpa [Prod.ext_iff] using List.find?_some found, (· ▸ h c)⟩⟩
  else none

def plus (x t : Cell) : Cell := (x.1 + t.1, x.2 + t.2)

def minus (x t : Cell) : Cell := (x.1 - t.1, x.2 - t.2)

@[simp] theorem minus_plus (x t) : minus (plus x t) t = x := by simp [minus, plus]

@[simp] theorem plus_minus (x t) : plus (minus x t) t = x := by simp [minus, plus]

namespace Window

def span (g : Game) (w : Window) : List Cell := w.cells ++ w.ends g

def shift (w : Window) (t : Cell) : Window := ⟨plus w.start t, w.direction⟩

def offsets (g : Game) : List Int := [0, 1, 2, 3, 4] ++ if g.rule = .freestyle then [] else [-1, 5]

theorem span_eq (g) (w : Window) : w.span g = (offsets g).map (step w.start w.direction) := by
  simp only [span, offsets, cells, ends]; split <;> simp

theorem step_plus (x t d) : step (plus x t) d = (plus · t) ∘ step x d := by
  funext i; simp only [step, plus, Function.comp]; grind

theorem span_shift (g) (w : Window) (t) : (w.shift t).span g = (w.span g).map (plus · t) := by
  simp [span_eq, shift, step_plus]

theorem view_shift {n} (g) (name : Cell → Option (Fin n)) (w : Window) (t) :
    (w.shift t).view g name = w.view g fun x => name (plus x t) := by
  simp only [view, cells, ends, shift, step_plus]; split <;> simp

theorem view_congr {n g} {f h : Cell → Option (Fin n)} {w : Window} (same : ∀ x ∈ w.span g, f x = h x) :
    w.view g f = w.view g h := by
  simp only [view, Lane.mk.injEq, List.map_inj_left]
  grind [span]

def around (g : Game) (x : Cell) : List Window :=
  directions.flatMap fun d => (offsets g).map fun k => ⟨step x d (-k), d⟩

theorem mem_around {g x} {w : Window} (direction : w.direction ∈ directions) (mem : x ∈ w.span g) :
    w ∈ around g x := by
  obtain ⟨k, hk, rfl⟩ := List.mem_map.mp (span_eq g w ▸ mem)
  exact List.mem_flatMap.mpr ⟨_, direction, List.mem_map.mpr ⟨k, hk, by simp [step_step, Int.add_left_neg]⟩⟩

end Window

namespace Arena

variable (A : Arena) (g : Game)

/-- The number of a cell, among the far ones or among those at home. -/
def part (far : Bool) (x : Cell) : Option (Fin A.size) := (A.find x).filter (A.far · = far)

theorem part_eq {far x c} : A.part far x = some c ↔ A.cell c = x ∧ A.far c = far := by
  simp [part, Option.filter_eq_some_iff, A.find_eq]

def ids (far : Bool) : List (Fin A.size) := (List.finRange A.size).filter (A.far · = far)

def views (far : Bool) : List (Lane A.size) :=
  (A.ids far).flatMap fun c =>
    ((Window.around g (A.cell c)).filter (·.Valid g)).map (·.view g (A.part far))

/-- The lane of all windows that miss the arena. -/
def blank : Lane A.size := Window.view g (fun _ => none) ⟨(0, 0), (0, 0)⟩

theorem view_blank (w : Window) : w.view g (fun _ => none) = A.blank g := by
  simp only [blank, Window.view, Window.cells, Window.ends]; split <;> simp

def whole : Bool := g.board ≠ .unbounded ∧ ∀ x ∈ g.board.cells, (A.part false x).isSome

def lanes : List (Lane A.size) :=
  distinct ((if A.whole g then [] else [A.blank g]) ++ A.views g false ++ A.views g true)

def table (me : Colour) : Table := .make g me (A.lanes g).toArray (A.whole g) A.cell A.find

/-- The cells lie on the board and, with the far ones shifted by `t`, no window meets both kinds. -/
structure Fits (t : Cell) : Prop where
  on_board : ∀ c, g.board.has (A.cell c)
  unbounded : ∀ c, A.far c → g.board = .unbounded ∧ g.rule = .freestyle
  apart : ∀ a b (w : Window), A.far a = false → A.far b → w.direction ∈ directions →
    A.cell a ∈ w.span g → plus (A.cell b) t ∉ w.span g

def place (t : Cell) (c : Fin A.size) : Cell := if A.far c then plus (A.cell c) t else A.cell c

def name (t x : Cell) : Option (Fin A.size) := (A.part false x).or (A.part true (minus x t))

variable {A g} {t : Cell}

theorem Fits.view_home (h : A.Fits g t) {w : Window} {x c} (direction : w.direction ∈ directions)
    (mem : x ∈ w.span g) (home : A.part false x = some c) :
    w.view g (A.name t) = w.view g (A.part false) := by
  obtain ⟨rfl, side⟩ := A.part_eq.mp home
  refine Window.view_congr fun y hy => ?_
  cases e : A.part true (minus y t) with
  | none => simp [name, e]
  | some b =>
    obtain ⟨there, far⟩ := A.part_eq.mp e
    exact absurd (by simpa [there] using hy) (h.apart c b w side far direction mem)

theorem Fits.view_far (h : A.Fits g t) {w : Window} {x c} (direction : w.direction ∈ directions)
    (mem : x ∈ w.span g) (far : A.part true x = some c) :
    (w.shift t).view g (A.name t) = w.view g (A.part true) := by
  obtain ⟨rfl, side⟩ := A.part_eq.mp far
  rw [Window.view_shift]
  refine Window.view_congr fun y hy => ?_
  cases e : A.part false (plus y t) with
  | none => simp [name, e]
  | some a =>
    obtain ⟨there, home⟩ := A.part_eq.mp e
    refine absurd ?_ (h.apart a c (w.shift t) home side direction ?_) <;> rw [Window.span_shift]
    · exact List.mem_map_of_mem (f := (plus · t)) mem
    · exact there ▸ List.mem_map_of_mem (f := (plus · t)) hy

theorem Fits.name_eq (h : A.Fits g t) (x c) : A.name t x = some c ↔ A.place t c = x := by
  have disjoint a (home : A.part false x = some a) (far : A.far c) : plus (A.cell c) t ≠ x := by
    obtain ⟨rfl, side⟩ := A.part_eq.mp home
    have := h.apart a c ⟨A.cell a, (1, 0)⟩ side far (by simp [directions])
    intro e
    simp [e, Window.span, Window.cells] at this
  have := @part_eq A false x c
  have := @part_eq A true (minus x t) c
  have := minus_plus (A.cell c) t
  have := plus_minus x t
  cases e : A.part false x <;> simp only [name, place, e, Option.none_or, Option.some_or] <;> grind

theorem mem_views {far x c} {w : Window} (valid : w.Valid g) (mem : x ∈ w.span g)
    (named : A.part far x = some c) : w.view g (A.part far) ∈ A.views g far := by
  obtain ⟨rfl, side⟩ := A.part_eq.mp named
  exact List.mem_flatMap.mpr ⟨c, by simp [ids, side], List.mem_map_of_mem
    (List.mem_filter.mpr ⟨Window.mem_around valid.1 mem, decide_eq_true valid⟩)⟩

theorem Fits.valid (h : A.Fits g t) {x c} {w : Window} (far : A.part true x = some c)
    (direction : w.direction ∈ directions) : w.Valid g :=
  ⟨direction, by simp [h.unbounded c (A.part_eq.mp far).2, Board.has]⟩

theorem named_of_whole (whole : A.whole g) {x} (has : g.board.has x) : ∃ c, A.part false x = some c :=
  have ⟨bounded, all⟩ := of_decide_eq_true whole
  Option.isSome_iff_exists.mp (all x ((Board.mem_cells bounded).mpr has))

theorem Fits.complete (h : A.Fits g t) {w : Window} (valid : w.Valid g) :
    w.view g (A.name t) ∈ A.lanes g := by
  simp only [lanes, mem_distinct, List.mem_append]
  by_cases home : ∃ x ∈ w.span g, ∃ c, A.part false x = some c
  · obtain ⟨x, mem, c, named⟩ := home
    exact .inl (.inr (h.view_home valid.1 mem named ▸ mem_views valid mem named))
  obtain ⟨v, rfl⟩ : ∃ v : Window, v.shift t = w := ⟨⟨minus w.start t, w.direction⟩, by simp [Window.shift]⟩
  by_cases far : ∃ x ∈ v.span g, ∃ c, A.part true x = some c
  · obtain ⟨x, mem, c, named⟩ := far
    exact .inr (h.view_far (w := v) valid.1 mem named ▸ mem_views (h.valid named valid.1) mem named)
  have partly : ¬A.whole g := fun whole =>
    have start : (v.shift t).start ∈ (v.shift t).cells := by simp [Window.cells]
    home ⟨_, List.mem_append_left _ start, named_of_whole whole (valid.2 _ start)⟩
  rw [Window.view_congr (h := fun _ => none), view_blank]
  · simp [partly]
  · intro x mem
    obtain ⟨y, hy, rfl⟩ := List.mem_map.mp (Window.span_shift .. ▸ mem)
    simp only [name, minus_plus, Option.or_eq_none_iff]
    exact ⟨Option.eq_none_iff_forall_ne_some.mpr fun c e => home ⟨_, mem, c, e⟩,
      Option.eq_none_iff_forall_ne_some.mpr fun c e => far ⟨_, hy, c, e⟩⟩

theorem Fits.real (h : A.Fits g t) {lane} (mem : lane ∈ A.lanes g) (full : none ∉ lane.cells) :
    ∃ w : Window, w.Valid g ∧ w.view g (A.name t) = lane := by
  have source far (mem : lane ∈ A.views g far) : ∃ (w : Window) (c : _), w.Valid g ∧
      w.view g (A.part far) = lane ∧ w.start ∈ w.span g ∧ A.part far w.start = some c := by
    obtain ⟨_, _, mem⟩ := List.mem_flatMap.mp mem
    obtain ⟨w, kept, rfl⟩ := List.mem_map.mp mem
    cases e : A.part far w.start with
    | none => simp [Window.view, Window.cells, e] at full
    | some c =>
      exact ⟨w, c, of_decide_eq_true (List.mem_filter.mp kept).2, rfl, by simp [Window.span, Window.cells], e⟩
  simp only [lanes, mem_distinct, List.mem_append] at mem
  rcases mem with (mem | mem) | mem
  · obtain rfl : lane = A.blank g := by grind
    simp [blank, Window.view, Window.cells] at full
  · obtain ⟨w, c, valid, rfl, start, named⟩ := source _ mem
    exact ⟨w, valid, h.view_home valid.1 start named⟩
  · obtain ⟨w, c, valid, rfl, start, named⟩ := source _ mem
    exact ⟨w.shift t, h.valid named valid.1, h.view_far valid.1 start named⟩

def Fits.model (h : A.Fits g t) (me : Colour) : Model (A.table g me) where
  place := A.place t
  name := A.name t
  name_eq := h.name_eq
  on_board (c : Fin A.size) := by
    show g.board.has (A.place t c)
    unfold place
    split
    · simp [h.unbounded c ‹_›, Board.has]
    · exact h.on_board c
  all_named whole x has :=
    have ⟨c, named⟩ := named_of_whole (A := A) whole has
    ⟨c, (h.name_eq x c).mp (by simp [name, named])⟩
  fixed (renju : g.rule = .renju) := by
    have place : A.place t = A.cell := funext fun c => if_neg fun far => by simp [(h.unbounded c far).2] at renju
    refine ⟨funext fun x => Option.ext fun c => ?_, place⟩
    exact (h.name_eq x c).trans (place ▸ (A.find_eq x c).symm)
  complete _ valid := List.mem_toArray.mpr (h.complete valid)
  real _ mem := h.real (List.mem_toArray.mp mem)

/-- The stones of a position by number. Far cells start empty. -/
def stones (A : Arena) (p : Setup) (c : Fin A.size) : Option Colour :=
  if A.far c then none else p.position (A.cell c)

abbrev Houses (A : Arena) (p : Setup) : Prop := ∀ x ∈ p.stones, (A.part false x).isSome

theorem bind_stones {p : Setup} (houses : A.Houses p) :
    (fun x => (A.name t x).bind (A.stones p)) = p.position := by
  funext x
  cases home : A.part false x with
  | some c => simp [name, home, stones, A.part_eq.mp home]
  | none =>
    rw [p.covers x fun mem => by simpa [home] using houses x mem]
    cases far : A.part true (minus x t) with
    | none => simp [name, home, far]
    | some c => simp [name, home, far, stones, A.part_eq.mp far]

/-- The places of the far cell `x` at which a window meets both kinds of cells, under freestyle. -/
def near (A : Arena) (x : Cell) : List Cell :=
  let far := A.ids true
  let meetings := distinct ((A.ids false).flatMap fun a => far.map fun b => plus x (minus (A.cell a) (A.cell b)))
  distinct (meetings.flatMap fun y => directions.flatMap fun d => [-4, -3, -2, -1, 0, 1, 2, 3, 4].map (step y d))

theorem fits_of_not_near {x r} (rule : g.rule = .freestyle) (board : g.board = .unbounded)
    (h : r ∉ A.near x) : A.Fits g (minus r x) := by
  refine ⟨by simp [board, Board.has], fun _ _ => ⟨board, rule⟩, fun a b w home far direction ha hb => h ?_⟩
  simp only [Window.span_eq, Window.offsets, rule, if_true, List.append_nil] at ha hb
  obtain ⟨i, hi, ha⟩ := List.mem_map.mp ha
  obtain ⟨j, hj, hb⟩ := List.mem_map.mp hb
  simp only [near, mem_distinct, List.mem_flatMap, List.mem_map]
  refine ⟨_, ⟨a, by simp [ids, home], b, by simp [ids, far], rfl⟩, _, direction, j - i, ?_, ?_⟩
  · simp only [List.mem_cons, List.not_mem_nil, or_false] at hi hj ⊢
    omega
  · simp only [step, plus, minus, Prod.ext_iff, Int.sub_mul] at ha hb ⊢
    omega

end Arena
end Five
