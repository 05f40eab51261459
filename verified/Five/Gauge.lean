import Five.Bits

/-!
Sets of cells, and *gauges*, so that one operation works on the whole board.

A gauge gives five bits to each lane `l`, for the levels `j` from 0 to 4.
-/
namespace Five

def level (gauge : Bits) (l j : Nat) : Bool := gauge.testBit (5 * l + j)

@[simp] theorem level_or (a b l j) : level (a ||| b) l j = (level a l j || level b l j) := by
  simp [level]

@[simp] theorem level_and (a b l j) : level (a &&& b) l j = (level a l j && level b l j) := by
  simp [level]

@[simp] theorem level_xor (a b l j) : level (a ^^^ b) l j = (level a l j ^^ level b l j) := by
  simp [level]

@[simp] theorem level_zero (l j) : level 0 l j = false := by simp [level]

theorem level_disjoint {a b l j} (h : Bits.disjoint a b) (hb : level b l j) : level a l j = false :=
  Bits.of_disjoint h hb

/-- Adds the next level above each one in `mask`. -/
@[inline] def raise (gauge mask : Bits) : Bits := (gauge &&& mask).shift 0 ||| gauge

@[simp] theorem raise_zero (mask) : raise 0 mask = 0 := by cases mask <;> rfl

theorem level_raise {gauge mask l j} (h : level gauge l j) : level (raise gauge mask) l j := by
  simp [raise, h]

theorem level_raise_succ {gauge mask l j} (h : level gauge l j) (hm : level mask l j) :
    level (raise gauge mask) l (j + 1) := by
  have : level ((gauge &&& mask).shift 0) l (j + 1) :=
    Bits.testBit_shift (show level (gauge &&& mask) l j by simp [h, hm])
  simp [raise, this]

/-- The levels of `pattern` on each of the `lanes`. -/
def spread (pattern : Fin 32) (lanes : List Nat) : Bits :=
  .ofNat <| lanes.foldr (fun l gauge => gauge ||| pattern.val <<< (5 * l)) 0

theorem level_spread {pattern lanes l j} (hj : j < 5) :
    level (spread pattern lanes) l j = (decide (l ∈ lanes) && pattern.val.testBit j) := by
  rw [level, spread, Bits.testBit_ofNat]
  induction lanes with
  | nil => simp
  | cons a lanes ih =>
    have one : (pattern.val <<< (5 * a)).testBit (5 * l + j) = (decide (l = a) && pattern.val.testBit j) := by
      simp only [Nat.testBit_shiftLeft]
      rcases Nat.lt_trichotomy l a with h | h | h
      · grind
      · simp [h]
      · have : 2 ^ 5 ≤ 2 ^ (5 * l + j - 5 * a) := Nat.pow_le_pow_right (by omega) (by omega)
        rw [Nat.testBit_lt_two_pow (by omega)]
        grind
    rw [List.foldr_cons, Nat.testBit_or, ih, one]
    grind

/-- The set of some cells. -/
def setOf {n} (cells : List (Option (Fin n))) : Bits :=
  .ofNat <| cells.foldr (fun c set => match c with | some c => set ||| 1 <<< c.val | none => set) 0

theorem testBit_setOf {n} {cells : List (Option (Fin n))} {c} (h : some c ∈ cells) :
    (setOf cells).testBit c := by
  rw [setOf, Bits.testBit_ofNat]
  induction cells with
  | nil => simp at h
  | cons a cells ih =>
    rw [List.foldr_cons]
    rcases List.mem_cons.mp h with rfl | later
    · simp
    · cases a <;> simp [ih later]

end Five
