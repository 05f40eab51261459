import Std.Data.HashSet

/-! Counting in lists, and dropping their repeats. -/
namespace Five

variable {α : Type}

theorem countP_le_add {p q r : α → Bool} {l : List α} (h : ∀ y ∈ l, p y → q y ∨ r y) :
    l.countP p ≤ l.countP q + l.countP r := by
  induction l with
  | nil => simp
  | cons a l ih =>
    have := ih fun y hy => h y (by simp [hy])
    have := h a (by simp)
    simp only [List.countP_cons]
    grind

/-- A condition that gains one member counts at most one more. -/
theorem countP_le_succ [DecidableEq α] {p q : α → Bool} {l : List α} (x : α) (nodup : l.Nodup)
    (h : ∀ y ∈ l, y ≠ x → p y → q y) : l.countP p ≤ l.countP q + 1 := by
  have := countP_le_add (p := p) (q := q) (r := (· == x)) (l := l) (by grind)
  have : l.countP (· == x) ≤ 1 := List.nodup_iff_count.mp nodup x
  omega

theorem countP_lt {p q : α → Bool} {l : List α} {x : α} (mem : x ∈ l) (hp : ¬p x) (hq : q x)
    (h : ∀ y, p y → q y) : l.countP p < l.countP q := by
  induction l with
  | nil => simp at mem
  | cons a l ih =>
    have : l.countP p ≤ l.countP q := List.countP_mono_left fun y _ => h y
    simp only [List.countP_cons]
    grind

variable [BEq α] [Hashable α]

def distinctFrom (seen : Std.HashSet α) (kept : List α) : List α → List α
  | [] => kept.reverse
  | x :: rest =>
    if seen.contains x then distinctFrom seen kept rest
    else distinctFrom (seen.insert x) (x :: kept) rest

/-- The first of each set of equal members, in linear time. -/
def distinct (l : List α) : List α := distinctFrom ∅ [] l

@[simp] theorem mem_distinct [LawfulBEq α] {l : List α} {x : α} : x ∈ distinct l ↔ x ∈ l := by
  have general (seen : Std.HashSet α) kept (h : ∀ y, y ∈ seen ↔ y ∈ kept) :
      x ∈ distinctFrom seen kept l ↔ x ∈ kept ∨ x ∈ l := by
    induction l generalizing seen kept with
    | nil => simp [distinctFrom]
    | cons a l ih =>
      unfold distinctFrom
      split
      · rw [ih _ _ h]; grind
      · rw [ih _ _ (by grind)]; grind
  simpa [distinct] using general ∅ [] (by simp)

end Five
