/-!
Sets of numbers as chains of machine words.

A `Nat` would do, but each operation on a large one takes three allocations and two copies. A block
here takes one allocation, and none if the operand is not shared.
-/
namespace Five

inductive Bits
  | nil
  | block (a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 a10 a11 a12 a13 a14 a15 : UInt64) (rest : Bits)

namespace Bits

instance : OfNat Bits 0 := ⟨nil⟩

def word : Bits → Nat → UInt64
  | nil, _ => 0
  | block a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 a10 a11 a12 a13 a14 a15 rest, k =>
    match k with
    | 0 => a0 | 1 => a1 | 2 => a2 | 3 => a3 | 4 => a4 | 5 => a5 | 6 => a6 | 7 => a7
    | 8 => a8 | 9 => a9 | 10 => a10 | 11 => a11 | 12 => a12 | 13 => a13 | 14 => a14 | 15 => a15
    | k + 16 => rest.word k

@[inline] def bit (w : UInt64) (i : Nat) : Bool := w >>> i.toUInt64 &&& 1 != 0

theorem bit_eq (w) {i} (h : i < 64) : bit w i = w.toNat.testBit i := by
  rw [Bool.eq_iff_iff]
  simp [bit, ← UInt64.toNat_inj, Nat.testBit, Nat.mod_eq_of_lt h]

def testBit (a : Bits) (i : Nat) : Bool := bit (a.word (i / 64)) (i % 64)

theorem testBit_eq (a : Bits) (i) : a.testBit i = (a.word (i / 64)).toNat.testBit (i % 64) :=
  bit_eq _ (by omega)

@[simp, grind =] theorem testBit_zero (i) : testBit 0 i = false := by
  show testBit nil i = false
  simp [testBit_eq, word]

/-- Combines two sets word by word. Where only one has blocks left, it keeps them or not. -/
@[specialize] def zip (f : UInt64 → UInt64 → UInt64) (keeps : Bool) (a b : Bits) : Bits :=
  match b, a with
  | nil, a => if keeps then a else nil
  | b, nil => if keeps then b else nil
  | block b0 b1 b2 b3 b4 b5 b6 b7 b8 b9 b10 b11 b12 b13 b14 b15 bs,
    block a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 a10 a11 a12 a13 a14 a15 as =>
    block (f a0 b0) (f a1 b1) (f a2 b2) (f a3 b3) (f a4 b4) (f a5 b5) (f a6 b6) (f a7 b7)
      (f a8 b8) (f a9 b9) (f a10 b10) (f a11 b11) (f a12 b12) (f a13 b13) (f a14 b14) (f a15 b15)
      (zip f keeps as bs)

theorem word_zip {f keeps} (h : ∀ w, f w 0 = (if keeps then w else 0) ∧ f 0 w = if keeps then w else 0) (a b k) :
    (zip f keeps a b).word k = f (a.word k) (b.word k) := by
  fun_induction word a k generalizing b <;> cases b <;> cases keeps <;> simp [zip, word, *]

protected def or (a b : Bits) : Bits := zip (· ||| ·) true a b

protected def and (a b : Bits) : Bits := zip (· &&& ·) false a b

protected def xor (a b : Bits) : Bits := zip (· ^^^ ·) true a b

instance : OrOp Bits := ⟨Bits.or⟩

instance : AndOp Bits := ⟨Bits.and⟩

instance : XorOp Bits := ⟨Bits.xor⟩

@[simp, grind =] theorem testBit_or (a b : Bits) (i) : (a ||| b).testBit i = (a.testBit i || b.testBit i) := by
  show (a.or b).testBit i = _
  simp [testBit_eq, Bits.or, word_zip]

@[simp, grind =] theorem testBit_and (a b : Bits) (i) : (a &&& b).testBit i = (a.testBit i && b.testBit i) := by
  show (a.and b).testBit i = _
  simp [testBit_eq, Bits.and, word_zip]

@[simp, grind =] theorem testBit_xor (a b : Bits) (i) : (a ^^^ b).testBit i = (a.testBit i ^^ b.testBit i) := by
  show (a.xor b).testBit i = _
  simp [testBit_eq, Bits.xor, word_zip]

def disjoint : Bits → Bits → Bool
  | block a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 a10 a11 a12 a13 a14 a15 as,
    block b0 b1 b2 b3 b4 b5 b6 b7 b8 b9 b10 b11 b12 b13 b14 b15 bs =>
    a0 &&& b0 ||| a1 &&& b1 ||| a2 &&& b2 ||| a3 &&& b3 ||| a4 &&& b4 ||| a5 &&& b5 |||
      a6 &&& b6 ||| a7 &&& b7 ||| a8 &&& b8 ||| a9 &&& b9 ||| a10 &&& b10 ||| a11 &&& b11 |||
      a12 &&& b12 ||| a13 &&& b13 ||| a14 &&& b14 ||| a15 &&& b15 == 0 && disjoint as bs
  | _, _ => true

theorem of_disjoint {a b i} (h : disjoint a b) (hb : b.testBit i) : a.testBit i = false := by
  have words k : a.word k &&& b.word k = 0 := by
    clear hb
    fun_induction word a k generalizing b <;> cases b <;> simp_all [disjoint, word]
  rw [testBit_eq] at hb ⊢
  simpa [hb] using congrArg (·.toNat.testBit (i % 64)) (words (i / 64))

def subset (a b : Bits) : Bool := disjoint a (a &&& b ^^^ a)

theorem of_subset {a b i} (h : subset a b) (ha : a.testBit i) : b.testBit i := by
  simpa [ha] using of_disjoint (i := i) h

/-- The members of both. None take no block, so that a later look at them costs nothing. -/
@[inline] def common (a b : Bits) : Bits := if disjoint a b then nil else a &&& b

/-- `w` shifted up by one, with the top bit of the word `below`. -/
@[inline] def carry (below w : UInt64) : UInt64 := w <<< 1 ||| below >>> 63

/-- Adds one to each member. -/
def shift (below : UInt64) : Bits → Bits
  | nil => if below >>> 63 = 0 then nil else block (carry below 0) 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 nil
  | block a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 a10 a11 a12 a13 a14 a15 rest =>
    block (carry below a0) (carry a0 a1) (carry a1 a2) (carry a2 a3) (carry a3 a4) (carry a4 a5)
      (carry a5 a6) (carry a6 a7) (carry a7 a8) (carry a8 a9) (carry a9 a10) (carry a10 a11)
      (carry a11 a12) (carry a12 a13) (carry a13 a14) (carry a14 a15) (shift a15 rest)

theorem word_shift_zero (below a) : (shift below a).word 0 = carry below (a.word 0) := by
  fun_cases shift <;> simp [word, carry, *]

theorem word_shift_succ (below a k) : (shift below a).word (k + 1) = carry (a.word k) (a.word (k + 1)) := by
  fun_induction word a k generalizing below
  case case1 =>
    rw [shift]
    split
    · simp [word, carry]
    · generalize e : _ + 1 = j
      conv => lhs; unfold word
      split <;> first | omega | simp [word, carry]
  all_goals simp [shift, word, word_shift_zero, *]

theorem testBit_shift {a : Bits} {i} (h : a.testBit i) : (shift 0 a).testBit (i + 1) := by
  rw [testBit_eq] at h ⊢
  by_cases top : i % 64 = 63
  · rw [show (i + 1) / 64 = i / 64 + 1 by omega, show (i + 1) % 64 = 0 by omega, word_shift_succ]
    simp only [carry, UInt64.toNat_or, Nat.testBit_or, UInt64.toNat_shiftRight, Nat.testBit_shiftRight]
    exact Bool.or_eq_true_iff.mpr (.inr (top ▸ h :))
  · have inside below : (carry below (a.word (i / 64))).toNat.testBit (i % 64 + 1) := by
      simp only [carry, UInt64.toNat_or, Nat.testBit_or, UInt64.toNat_shiftLeft, Nat.testBit_mod_two_pow,
        Nat.testBit_shiftLeft]
      simp [h, show i % 64 + 1 < 64 by omega]
    rw [show (i + 1) / 64 = i / 64 by omega, show (i + 1) % 64 = i % 64 + 1 by omega]
    generalize i / 64 = k at inside ⊢
    cases k <;> simp only [word_shift_zero, word_shift_succ, inside]

/-- The bits of a number, from its word `k` on. -/
def ofNat (n : Nat) (k : Nat := 0) : Bits :=
  if n = 0 ∨ n.log2 < 64 * k then nil else
  let w j := (n >>> (64 * (k + j))).toUInt64
  block (w 0) (w 1) (w 2) (w 3) (w 4) (w 5) (w 6) (w 7) (w 8) (w 9) (w 10) (w 11)
    (w 12) (w 13) (w 14) (w 15) (ofNat n (k + 16))
termination_by n.log2 + 1 - 64 * k
decreasing_by omega

theorem word_ofNat (n k j) : (ofNat n k).word j = (n >>> (64 * (k + j))).toUInt64 := by
  fun_induction ofNat n k generalizing j with
  | case1 k h =>
    rw [word, Nat.shiftRight_eq_zero]
    · rfl
    · rcases h with rfl | h
      · exact Nat.two_pow_pos _
      · exact Nat.lt_of_lt_of_le Nat.lt_log2_self (Nat.pow_le_pow_right (by omega) (by omega))
  | case2 k _ w ih =>
    unfold word
    split <;> first | rfl | (rw [ih]; congr 3; omega)

@[simp] theorem testBit_ofNat (n i) : (ofNat n).testBit i = n.testBit i := by
  simp only [testBit_eq, word_ofNat, Nat.toUInt64, UInt64.toNat_ofNat', Nat.testBit_mod_two_pow, Nat.testBit_shiftRight]
  simp [Nat.div_add_mod, Nat.mod_lt]

/-- Puts the bits of `n`, counted from `base`, before a list. -/
def prependBits (n base : Nat) (later : List Nat) : List Nat :=
  if n = 0 then later
  else if n % 2 = 1 then base :: prependBits (n / 2) (base + 1) later
  else if n % 32 = 0 then prependBits (n / 32) (base + 5) later
  else prependBits (n / 2) (base + 1) later
decreasing_by all_goals omega

theorem mem_prependBits {n base later i} (h : base ≤ i ∧ n.testBit (i - base) ∨ i ∈ later) :
    i ∈ prependBits n base later := by
  have skip {n base} k (zeros : n % 2 ^ k = 0) (h : base ≤ i ∧ n.testBit (i - base)) :
      base + k ≤ i ∧ (n / 2 ^ k).testBit (i - (base + k)) := by
    have : k ≤ i - base := by simpa [h.2] using congrArg (·.testBit (i - base)) zeros
    exact ⟨by omega, by rw [Nat.testBit_div_two_pow, ← h.2]; congr 1; omega⟩
  fun_induction prependBits with
  | case1 => simpa using h
  | case2 n base _ _ ih =>
    refine List.mem_cons.mpr (Decidable.or_iff_not_imp_left.mpr fun ne => ih (h.imp_left fun h => ⟨by omega, ?_⟩))
    rw [Nat.testBit_div_two, ← h.2]; congr 1; omega
  | case3 _ _ _ _ zeros ih => exact ih (h.imp_left (skip 5 zeros))
  | case4 _ _ _ _ _ ih => exact ih (h.imp_left (skip 1 (by omega)))

/-- The members in rising order, counted from the word `k`. -/
def members (a : Bits) (k : Nat := 0) : List Nat :=
  match a with
  | nil => []
  | block a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 a10 a11 a12 a13 a14 a15 rest =>
    add a0 0 <| add a1 1 <| add a2 2 <| add a3 3 <| add a4 4 <| add a5 5 <| add a6 6 <| add a7 7 <|
    add a8 8 <| add a9 9 <| add a10 10 <| add a11 11 <| add a12 12 <| add a13 13 <| add a14 14 <| add a15 15 <|
    members rest (k + 16)
where
  @[inline] add (w : UInt64) (j : Nat) (later : List Nat) :=
    if w = 0 then later else prependBits w.toNat (64 * (k + j)) later

theorem mem_members {a : Bits} {i} (h : a.testBit i) : i ∈ a.members := by
  have add {k w j later} (h : i / 64 = k + j ∧ w.toNat.testBit (i % 64) ∨ i ∈ later) : i ∈ members.add k w j later := by
    unfold members.add
    split
    · simpa [*] using h
    · exact mem_prependBits (h.imp_left fun h => ⟨by omega, by rw [← h.2]; congr 1; omega⟩)
  have general k j (place : i / 64 = k + j) (h : (a.word j).toNat.testBit (i % 64)) : i ∈ a.members k := by
    clear ‹a.testBit i›
    fun_induction word a j generalizing k
    case case1 => simp at h
    all_goals
      rw [members]
      repeat first | with_reducible exact add (.inl ⟨place, h⟩) | with_reducible refine add (.inr ?_)
    rename_i ih
    exact ih _ (by omega) h
  exact general 0 _ (by omega) (testBit_eq .. ▸ h)

end Bits
end Five
