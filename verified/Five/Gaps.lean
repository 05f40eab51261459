import Five.Window

/-!
Renju's shapes on one line, told from the first two *gaps* on either side of the move: the cells
without a black stone. Black stones beyond those cannot make a four or a three.
-/
namespace Five

variable {g : Game} {p : Position} {x d : Cell}

theorem step_opposite (x d i) : step x (opposite d) i = step x d (-i) := by
  simp [step, opposite, Int.mul_neg, Int.neg_mul]

@[simp] theorem opposite_opposite (d) : opposite (opposite d) = d := by simp [opposite]

theorem step_inj (ray : d ∈ rays) {i j} : step x d i = step x d j ↔ i = j := by
  have : ∀ d ∈ rays, d.1 ≠ 0 ∨ d.2 ≠ 0 := by decide
  refine ⟨fun h => ?_, congrArg _⟩
  simp only [step, Prod.mk.injEq, Int.add_right_inj] at h
  exact (this d ray).elim (Int.eq_of_mul_eq_mul_right · h.1) (Int.eq_of_mul_eq_mul_right · h.2)

theorem Game.run_spec (g : Game) (p x d) : g.run p x d ≤ 5 ∧
    (∀ i : Int, 0 < i → i ≤ g.run p x d → g.isBlack p (step x d i)) ∧
    (g.run p x d < 5 → g.isBlack p (step x d (g.run p x d + 1)) = false) := by
  have cases (i : Int) : 0 < i → i ≤ 5 → i = 1 ∨ i = 2 ∨ i = 3 ∨ i = 4 ∨ i = 5 := by omega
  simp only [Game.run, List.takeWhile]
  repeat' split
  all_goals
    refine ⟨by simp, fun i low high => ?_, by simp [*]⟩
    simp only [List.length_cons, List.length_nil] at high
    rcases cases i low (by omega) with rfl | rfl | rfl | rfl | rfl <;> first | assumption | omega

/-- A run that starts at `k` ends before the next gap `n`. -/
theorem Game.run_ahead (k n : Int) (lt : k < n) (row : ∀ i, k < i → i < n → g.isBlack p (step x d i))
    (gap : g.isBlack p (step x d n) = false) : (g.run p (step x d k) d : Int) = min 5 (n - k - 1) := by
  obtain ⟨most, black, ends⟩ := g.run_spec p (step x d k) d
  simp only [step_step] at black ends
  have := black (n - k)
  have := row (g.run p (step x d k) d + 1 + k)
  simp only [Int.sub_add_cancel] at *
  grind

theorem Game.run_behind (k n : Int) (lt : n < k) (row : ∀ i, n < i → i < k → g.isBlack p (step x d i))
    (gap : g.isBlack p (step x d n) = false) : (g.run p (step x d k) (opposite d) : Int) = min 5 (k - n - 1) := by
  have := g.run_ahead (p := p) (x := x) (d := opposite d) (-k) (-n) (by omega)
    (fun i _ _ => step_opposite .. ▸ row (-i) (by omega) (by omega)) (by simpa [step_opposite] using gap)
  simp only [step_opposite, Int.neg_neg] at this
  omega

/-- The gaps of a ray, by their distance. The second counts only if the first may be free. -/
structure Game.Gaps (g : Game) (p : Position) (x d : Cell) (first second : Nat) (roomy : Prop) : Prop where
  order : 0 < first ∧ first ≤ second
  row : ∀ i : Int, 0 < i → i < second → i ≠ first → g.isBlack p (step x d i)
  first_gap : g.isBlack p (step x d first) = false
  second_gap : g.isBlack p (step x d second) = false
  free : g.Free p (step x d first) → first < second
  /-- A four that ends before the second gap may be open there. -/
  room : g.Free p (step x d second) → g.isBlack p (step x d (second + 1)) = false → roomy

namespace Game.Gaps

variable {a b a' b' : Nat} {r r' : Prop}

theorem run (h : g.Gaps p x d a b r) (near : a ≤ 6) : g.run p x d + 1 = a := by
  have order := h.order
  have := g.run_ahead 0 a (by omega) (fun i _ _ => h.row i ‹_› (by omega) (by omega)) h.first_gap
  rw [step_zero] at this
  omega

theorem next (h : g.Gaps p x d a b r) (near : a ≤ 6) : g.next p x d = step x d a := by
  simp [Game.next, ← h.run near]

variable (h : g.Gaps p x d a b r) (h' : g.Gaps p x (opposite d) a' b' r') (stone : g.isBlack p x)
  (short : a + a' ≤ 6)
include h h' stone

theorem between (i : Int) (low : -a' < i) (high : i < b) (ne : i ≠ a) : g.isBlack p (step x d i) := by
  have order := h'.order
  rcases Int.lt_trichotomy i 0 with neg | rfl | pos
  · simpa [step_opposite] using h'.row (-i) (by omega) (by omega) (by omega)
  · simpa using stone
  · exact h.row i pos high ne

include short

theorem four (four : g.fourTowards p x d) : a < b ∧ b + a' = 6 := by
  have := h.order; have := h'.order
  simp only [Game.fourTowards, Game.length, h.next (by omega), decide_eq_true_eq] at four
  have lt := h.free four.1
  have := g.run_ahead a b (by omega) (fun i _ _ => between h h' stone i (by omega) ‹_› (by omega)) h.second_gap
  have := g.run_behind a (-a') (by omega) (fun i _ _ => between h h' stone i ‹_› (by omega) (by omega))
    (step_opposite .. ▸ h'.first_gap)
  omega

theorem three (ray : d ∈ rays) (three : g.threeTowards p x d) : a < b ∧ b + a' = 5 ∧ r ∧ b' = a' + 1 := by
  have := h.order; have := h'.order
  simp only [Game.threeTowards, Game.straightFour, h.next (by omega), decide_eq_true_eq] at three
  obtain ⟨free, length, ahead, behind⟩ := three
  have lt := h.free free
  generalize e : p.put (step x d a) .black = q at *
  have same (i : Int) (ne : i ≠ a) :
      g.isBlack q (step x d i) = g.isBlack p (step x d i) ∧ (g.Free q (step x d i) ↔ g.Free p (step x d i)) := by
    simp [← e, Game.isBlack, Game.Free, Position.put, step_inj ray, ne]
  have row (i : Int) (low : -a' < i) (high : i < b) : g.isBlack q (step x d i) := by
    by_cases ne : i = a
    · simp [← e, ne, Game.isBlack, Position.put, free.1]
    · exact (same i ne).1 ▸ between h h' stone i low high ne
  have top := (same b (by omega)).1.trans h.second_gap
  have bottom := (same (-a') (by omega)).1.trans (step_opposite .. ▸ h'.first_gap)
  have up := g.run_ahead a b (by omega) (fun i _ _ => row i (by omega) ‹_›) top
  have down := g.run_behind a (-a') (by omega) (fun i _ _ => row i ‹_› (by omega)) bottom
  simp only [Game.length] at length
  have last : g.next q (step x d a) d = step x d b := by rw [Game.next, step_step]; congr 1; omega
  have first : g.next q (step x d a) (opposite d) = step x d (-a') := by
    rw [Game.next, step_opposite, step_step]; congr 1; omega
  simp only [Game.fourTowards, Game.length, last, first, opposite_opposite, decide_eq_true_eq] at ahead behind
  have := g.run_behind b (-a') (by omega) row bottom
  have := g.run_ahead (-a') b (by omega) row top
  have above := (g.run_spec q (step x d b) d).2.2 (by omega)
  have below := (g.run_spec q (step x d (-a')) (opposite d)).2.2 (by omega)
  rw [step_step, show (g.run q (step x d b) d : Int) + 1 + b = b + 1 by omega, (same _ (by omega)).1] at above
  rw [step_opposite, step_step, show -((g.run q (step x d (-a')) (opposite d) : Int) + 1) + -a' = -(a' + 1) by omega,
    (same _ (by omega)).1, ← step_opposite] at below
  have := h'.free (step_opposite .. ▸ (same _ (by omega)).2.mp behind.1)
  refine ⟨lt, by omega, h.room ((same _ (by omega)).2.mp ahead.1) above, Decidable.by_contra fun _ => ?_⟩
  simp [h'.row (a' + 1) (by omega) (by omega) (by omega)] at below

end Game.Gaps

/-- The line makes no foul alone. Its weight has 1 if it may have a four, and 8 if it may have a three. -/
def Game.Weighs (g : Game) (p : Position) (x d : Cell) (weight : Nat) : Prop :=
  g.length p x d ≤ 5 ∧ (g.fourTowards p x d → g.fourTowards p x (opposite d) → g.length p x d = 4) ∧
    weight % 8 ≤ 1 ∧ (g.fourTowards p x d → weight % 8 = 1) ∧ (g.threeTowards p x d → 8 ≤ weight)

/-- Lines with at most one four and one three among them make no foul. -/
theorem Game.not_foul {depth} (weight : Cell → Nat)
    (lines : ∀ d ∈ directions, g.Weighs (p.put x .black) x d (weight d) ∧
      g.Weighs (p.put x .black) x (opposite d) (weight d))
    (light : (directions.map weight).sum % 8 ≤ 1 ∧ (directions.map weight).sum < 16) :
    g.foul depth p x = false := by
  cases depth with
  | zero => rfl
  | succ depth =>
    have line d (ray : d ∈ rays) : ∃ u ∈ directions, (d = u ∨ d = opposite u) ∧
        g.Weighs (p.put x .black) x d (weight u) := by
      rcases List.mem_append.mp ray with m | m
      · exact ⟨d, m, .inl rfl, (lines d m).1⟩
      · obtain ⟨u, hu, rfl⟩ := List.mem_map.mp m
        exact ⟨u, hu, .inr rfl, (lines u hu).2⟩
    have alone : ∀ u ∈ directions, ∀ v ∈ directions,
        weight u % 8 = 1 ∧ weight v % 8 = 1 ∨ 8 ≤ weight u ∧ 8 ≤ weight v → u = v := by
      have small d m := (lines d m).1.2.2.1
      clear lines line
      simp [directions] at small light ⊢
      omega
    refine Bool.eq_false_iff.mpr fun foul => ?_
    simp only [Game.foul, Game.foulShape, Bool.and_eq_true, decide_eq_true_eq] at foul
    rcases foul.2 with ⟨d, m, six⟩ | ⟨d, m, first, e, n, second, two⟩ | ⟨d, m, first, e, n, second, two⟩ <;>
      obtain ⟨u, hu, du, wd⟩ := line d m
    · exact Nat.not_le_of_gt six wd.1
    · obtain ⟨v, hv, ev, we⟩ := line e n
      obtain rfl := alone u hu v hv (.inl ⟨wd.2.2.2.1 first, we.2.2.2.1 second⟩)
      obtain rfl : e = opposite d := by rcases du with rfl | rfl <;> rcases ev with rfl | rfl <;> simp at two ⊢
      exact two.2 rfl (wd.2.1 first second)
    · obtain ⟨v, hv, ev, we⟩ := line e n
      obtain rfl := alone u hu v hv (.inr ⟨wd.2.2.2.2 first.1.1, we.2.2.2.2 second.1.1⟩)
      rcases du with rfl | rfl <;> rcases ev with rfl | rfl <;> simp at two

end Five
