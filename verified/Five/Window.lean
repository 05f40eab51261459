import Five.Game

/-! Windows: the rows of five cells in which a five can arise. -/
namespace Five

@[simp, grind .] theorem Colour.other_ne (c : Colour) : c.other ≠ c := by cases c <;> simp [other]

theorem Colour.eq_or_other (c me : Colour) : c = me ∨ c = me.other := by
  cases c <;> cases me <;> simp [other]

@[grind =] theorem Position.put_apply (p : Position) (x y c) :
    p.put x c y = if y = x then some c else p y := rfl

structure Window where
  start : Cell
  direction : Cell

namespace Window

def cells (w : Window) : List Cell := [0, 1, 2, 3, 4].map (step w.start w.direction)

/-- The two cells beyond it, under a rule for which they matter. -/
def ends (g : Game) (w : Window) : List Cell :=
  if g.rule = .freestyle then [] else [-1, 5].map (step w.start w.direction)

abbrev Valid (g : Game) (w : Window) : Prop :=
  w.direction ∈ directions ∧ ∀ y ∈ w.cells, g.board.has y

/-- The opponent of `me` may yet make five in it. -/
def Open (g : Game) (me : Colour) (p : Position) (w : Window) : Prop :=
  (∀ y ∈ w.cells, p y ≠ some me) ∧ (g.exact me.other → ∀ y ∈ w.ends g, p y ≠ some me.other)

/-- A stone of colour `c` on `x` makes five in it. -/
def Filled (g : Game) (p : Position) (c : Colour) (x : Cell) (w : Window) : Prop :=
  w.Valid g ∧ x ∈ w.cells ∧ (∀ y ∈ w.cells, y ≠ x → p y = some c) ∧
    (g.exact c → ∀ y ∈ w.ends g, p y ≠ some c)

theorem Open.mono {g me} {p q : Position} {w : Window} (h : w.Open g me q)
    (keeps : ∀ x c, p x = some c → q x = some c) : w.Open g me p := by
  unfold Open at *
  grind

theorem nodup {g} {w : Window} (h : w.Valid g) : w.cells.Nodup := by
  have := h.1
  simp only [directions, List.mem_cons, List.not_mem_nil, or_false] at this
  rcases this with h | h | h | h <;> simp [cells, step, h] <;> omega

theorem ends_of_exact {g : Game} {c} (h : g.exact c) (w : Window) :
    w.ends g = [-1, 5].map (step w.start w.direction) := by
  have : g.rule ≠ .freestyle := by intro e; simp [Game.exact, e] at h
  simp [ends, this]

end Window

theorem step_step (x d i k) : step (step x d k) d i = step x d (i + k) := by
  simp only [step, Int.add_mul]; grind

@[simp] theorem step_zero (x d) : step x d 0 = x := by simp [step]

theorem makesFive_iff {g : Game} {p c x} : g.MakesFive p c x ↔ ∃ w : Window, w.Filled g p c x := by
  constructor
  · rintro ⟨d, hd, k, hk, row, ends⟩
    have shift i : step (step x d (-k)) d i = step x d (i - k) := step_step ..
    refine ⟨⟨step x d (-k), d⟩, ⟨hd, ?_⟩, ?_, ?_, fun e => ?_⟩
    · simp only [Window.cells, List.forall_mem_map, shift]
      exact fun i hi => (row i hi).1
    · exact List.mem_map.mpr ⟨k, hk, by simp [shift]⟩
    · simp only [Window.cells, List.forall_mem_map, shift]
      exact fun i hi ne => by simpa [Position.put, ne] using (row i hi).2
    · simp only [Window.ends_of_exact e, List.forall_mem_map, shift]
      exact ends e
  · rintro ⟨w, valid, mem, row, ends⟩
    obtain ⟨k, hk, rfl⟩ := List.mem_map.mp mem
    have shift i : step (step w.start w.direction k) w.direction (i - k) = step w.start w.direction i := by
      simp [step_step]
    refine ⟨w.direction, valid.1, k, hk, fun i hi => ?_, fun e i hi => ?_⟩
    · have mem : step w.start w.direction i ∈ w.cells := List.mem_map_of_mem hi
      have := row _ mem
      rw [shift]
      exact ⟨valid.2 _ mem, by grind⟩
    · rw [shift]
      exact ends e _ (Window.ends_of_exact e w ▸ List.mem_map_of_mem hi)

theorem Game.Wins.has_free {g : Game} {me p turn} (h : g.Wins me p turn) : ∃ x, g.Free p x := by
  cases h with
  | five h | move h => exact ⟨_, h⟩
  | wait h => exact h

/-- The reply `x` of the opponent loses. -/
def Game.Refutes (g : Game) (me : Colour) (p : Position) (x : Cell) : Prop :=
  ¬g.MakesFive p me.other x ∧ g.Wins me (p.put x me.other) me

end Five
