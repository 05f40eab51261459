import Five.Game
import Five.Gauge

/-! The numbered cells on the four lines through a cell, so that Renju's test needs no coordinates. -/
namespace Five

/-- The cells at the distances 0 to 8 along a ray. One without a number gets `n`. -/
def rayOf {n} (find : Cell → Option (Fin n)) (x d : Cell) : Array Nat :=
  .ofFn (n := 9) fun i => (find (step x d i.val)).elim n (·.val)

structure Line where
  ahead : Array Nat
  behind : Array Nat
  /-- At `8 * a + b`, the set of the `a` cells ahead and the `b` cells behind. -/
  spans : Array Bits

def Line.of {n} (find : Cell → Option (Fin n)) (x d : Cell) : Line :=
  let firsts d := Array.ofFn (n := 8) fun a => setOf ((List.range a).map fun (i : Nat) => find (step x d (i + 1)))
  let (ahead, behind) := (firsts d, firsts (opposite d))
  ⟨rayOf find x d, rayOf find x (opposite d), .ofFn (n := 64) fun i => ahead.getD (i / 8) 0 ||| behind.getD (i % 8) 0⟩

theorem Line.mem_spans {n} {find : Cell → Option (Fin n)} {x d c} {a b i : Nat} (ha : a < 8) (hb : b < 8) (pos : 0 < i)
    (h : i ≤ a ∧ find (step x d i) = some c ∨ i ≤ b ∧ find (step x (opposite d) i) = some c) :
    ((Line.of find x d).spans.getD (8 * a + b) 0).testBit c := by
  have mem {a d} (h : i ≤ a ∧ find (step x d i) = some c) :=
    testBit_setOf (c := c) (cells := (List.range a).map fun (i : Nat) => find (step x d (i + 1)))
      (List.mem_map.mpr ⟨i - 1, List.mem_range.mpr (by omega), by rw [← h.2]; congr 2; omega⟩)
  have index : 8 * a + b < 64 ∧ (8 * a + b) / 8 = a ∧ (8 * a + b) % 8 = b := by omega
  simp only [Line.of, Array.getD_eq_getD_getElem?, Array.getElem?_ofFn, index, ha, hb, dite_true, Option.getD_some,
    Bits.testBit_or, Bool.or_eq_true]
  exact h.imp mem mem

structure Star where
  across : Line
  up : Line
  rising : Line
  falling : Line

def Star.of {n} (find : Cell → Option (Fin n)) (x : Cell) : Star :=
  ⟨.of find x (1, 0), .of find x (0, 1), .of find x (1, 1), .of find x (1, -1)⟩

end Five
