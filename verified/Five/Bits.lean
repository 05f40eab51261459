/-!
Sets as the bits of a number, so that one operation works on the whole board.

A *gauge* gives five bits to each lane `l`, for the levels `j` from 0 to 4.
-/
namespace Five

def level (gauge l j : Nat) : Bool := gauge.testBit (5 * l + j)

@[simp] theorem level_or (a b l j) : level (a ||| b) l j = (level a l j || level b l j) := by
  simp [level]

@[simp] theorem level_and (a b l j) : level (a &&& b) l j = (level a l j && level b l j) := by
  simp [level]

@[simp] theorem level_xor (a b l j) : level (a ^^^ b) l j = (level a l j ^^ level b l j) := by
  simp [level]

@[simp] theorem level_zero (l j) : level 0 l j = false := by simp [level]

theorem level_disjoint {a b l j} (h : a &&& b = 0) (hb : level b l j) : level a l j = false := by
  simpa [hb] using congrArg (level · l j) h

/-- Spares the copy that `|||` makes of a large number even if the other is 0. -/
@[inline] def union (a b : Nat) : Nat := if a = 0 then b else if b = 0 then a else a ||| b

@[simp] theorem union_eq (a b) : union a b = a ||| b := by unfold union; repeat' split <;> simp_all

/-- Adds the next level above each one in `mask`. -/
@[inline] def raise (gauge mask : Nat) : Nat := gauge ||| (gauge &&& mask) <<< 1

theorem level_raise {gauge mask l j} (h : level gauge l j) : level (raise gauge mask) l j := by
  simp [raise, h]

theorem level_raise_succ {gauge mask l j} (h : level gauge l j) (hm : level mask l j) :
    level (raise gauge mask) l (j + 1) := by
  simp_all [raise, level, ← Nat.add_assoc]

/-- The levels of `pattern` on each of the `lanes`. -/
def spread (pattern : Fin 32) (lanes : List Nat) : Nat :=
  lanes.foldr (fun l gauge => gauge ||| pattern.val <<< (5 * l)) 0

theorem level_spread {pattern lanes l j} (hj : j < 5) :
    level (spread pattern lanes) l j = (decide (l ∈ lanes) && pattern.val.testBit j) := by
  induction lanes with
  | nil => simp [spread]
  | cons a lanes ih =>
    have one : level (pattern.val <<< (5 * a)) l j = (decide (l = a) && pattern.val.testBit j) := by
      simp only [level, Nat.testBit_shiftLeft]
      rcases Nat.lt_trichotomy l a with h | h | h
      · grind
      · simp [h]
      · have : 2 ^ 5 ≤ 2 ^ (5 * l + j - 5 * a) := Nat.pow_le_pow_right (by omega) (by omega)
        rw [Nat.testBit_lt_two_pow (by omega)]
        grind
    rw [spread, List.foldr_cons, level_or, ← spread, ih, one]
    grind

/-- The set of some cells. -/
def setOf {n} (cells : List (Option (Fin n))) : Nat :=
  cells.foldr (fun c set => match c with | some c => set ||| 1 <<< c.val | none => set) 0

theorem testBit_setOf {n} {cells : List (Option (Fin n))} {c} (h : some c ∈ cells) :
    (setOf cells).testBit c := by
  induction cells with
  | nil => simp at h
  | cons a cells ih =>
    rw [setOf, List.foldr_cons, ← setOf]
    rcases List.mem_cons.mp h with rfl | later
    · simp
    · cases a <;> simp [ih later]

def membersFrom : (fuel set : Nat) → List Nat → List Nat
  | 0, _, found => found
  | fuel + 1, set, found =>
    if set = 0 then found else membersFrom fuel (set ^^^ 1 <<< set.log2) (set.log2 :: found)

/-- The members of a set, in rising order. -/
def members (set : Nat) : List Nat := membersFrom (set.log2 + 1) set []

theorem mem_members {set i} (h : set.testBit i) : i ∈ members set := by
  have general fuel set found (small : set < 2 ^ fuel) (h : set.testBit i ∨ i ∈ found) :
      i ∈ membersFrom fuel set found := by
    induction fuel generalizing set found with
    | zero => simp_all [membersFrom]
    | succ fuel ih =>
      unfold membersFrom
      split
      · simp_all
      · rename_i ne
        have top := (Nat.log2_lt ne).mpr small
        rw [Nat.one_shiftLeft]
        apply ih
        · refine Nat.lt_pow_two_of_testBit _ fun k hk => ?_
          by_cases e : set.log2 = k
          · simp [← e, Nat.testBit_log2 ne]
          · simp [e, Nat.testBit_lt_two_pow ((Nat.log2_lt ne).mp (by omega : set.log2 < k))]
        · by_cases e : set.log2 = i
          · simp [e]
          · rcases h with h | h <;> simp [h, e]
  exact general _ _ _ Nat.lt_log2_self (.inl h)

end Five
