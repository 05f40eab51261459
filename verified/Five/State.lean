import Five.Lists
import Five.Table

/-! A position of the walk, with the loser's stones counted in every lane. -/
namespace Five

/-- A byte for each cell: 0 is empty, 1 the winner's, and 2 the loser's. -/
structure Stones (n : Nat) where
  bytes : ByteArray
  size_eq : bytes.size = n

namespace Stones

variable {n : Nat}

@[inline] def get (s : Stones n) (c : Fin n) : UInt8 := s.bytes[c.val]'(by rw [s.size_eq]; exact c.isLt)

@[inline] def set (s : Stones n) (c : Fin n) (v : UInt8) : Stones n :=
  ⟨s.bytes.set c v (by rw [s.size_eq]; exact c.isLt), by
    have := s.size_eq
    simp only [ByteArray.set, ByteArray.size] at *
    simpa using this⟩

def empty : Stones n := ⟨⟨Array.replicate n 0⟩, by simp [ByteArray.size]⟩

theorem get_set (s : Stones n) (c d v) : (s.set c v).get d = if d = c then v else s.get d := by
  simp only [get, set, ByteArray.set, ByteArray.getElem_eq_getElem_data, Array.getElem_set]
  grind

theorem get_empty (c : Fin n) : empty.get c = 0 := by
  simp [get, empty, ByteArray.getElem_eq_getElem_data]

theorem ext {s t : Stones n} (h : s.bytes = t.bytes) : s = t := by
  cases s; cases t; simpa using h

end Stones

def decode (me : Colour) (v : UInt8) : Option Colour :=
  if v = 0 then none else if v = 1 then some me else some me.other

variable {T : Table}

/-- The real position with just these stones. -/
def Model.position (M : Model T) (s : Stones T.size) : Position :=
  fun x => (M.name x).bind fun c => decode T.me (s.get c)

namespace Model

variable (M : Model T) (s : Stones T.size) (c : Fin T.size)

theorem position_place : M.position s (M.place c) = decode T.me (s.get c) := by simp [position]

theorem position_none : M.position s (M.place c) = none ↔ s.get c = 0 := by
  rw [position_place]; grind [decode]

theorem position_mine : M.position s (M.place c) = some T.me ↔ s.get c = 1 := by
  rw [position_place]; grind [decode]

theorem position_set {v colour} (h : decode T.me v = some colour) :
    M.position (s.set c v) = (M.position s).put (M.place c) colour := by
  funext x
  have := M.name_eq x
  cases e : M.name x <;> simp only [position, Position.put, Stones.get_set, e] <;> grind

theorem position_set_mine : M.position (s.set c 1) = (M.position s).put (M.place c) T.me :=
  M.position_set s c rfl

theorem position_set_theirs : M.position (s.set c 2) = (M.position s).put (M.place c) T.me.other :=
  M.position_set s c rfl

end Model

/-- Counts a stone of the loser in its lanes. Where he needs exactly five, it spoils those that it adjoins. -/
@[inline] def Table.charge (T : Table) (gauge : Bits) (c : Fin T.size) : Bits :=
  let gauge := raise gauge T.through[c.val]
  if T.game.exact T.me.other then gauge &&& T.unspoilt[c.val] else gauge

theorem Model.level_charge (M : Model T) {w l j p gauge} {c : Fin T.size} (sees : M.Sees w l)
    (isOpen : w.Open T.game T.me p) (stone : p (M.place c) = some T.me.other) (hj : j < 5)
    (raised : level (raise gauge T.through[c.val]) l j) : level (T.charge gauge c) l j := by
  simp only [Table.charge]
  split
  · have out : M.place c ∉ w.ends T.game := fun h => isOpen.2 ‹_› _ h stone
    simp [raised, T.level_unspoilt c sees.2 hj (mt M.mem_names.mp out)]
  · exact raised

/-- A hash of a number. -/
@[inline] def scatter (c : Nat) : UInt64 :=
  let x := (c.toUInt64 + 1) * 0x9E3779B97F4A7C15
  let x := (x ^^^ x >>> 29) * 0xBF58476D1CE4E5B9
  x ^^^ x >>> 32

structure State (T : Table) where
  stones : Stones T.size
  /-- A lane that is open to the loser has the levels up to the number of his stones in it. -/
  counts : Bits
  /-- Level 4 of `counts`: the loser's fours. It only guides the walk. -/
  fours : Bits
  /-- The stones, last first. This and the next two only help to find remembered positions. -/
  trail : List (Fin T.size)
  hash : UInt64
  /-- One of 53 bits for each stone. -/
  sketch : UInt64
  counted : ∀ (M : Model T) w l j, M.Sees w l → w.Open T.game T.me (M.position stones) → j < 5 →
    j ≤ w.cells.countP (M.position stones · = some T.me.other) → level counts l j

namespace State

def empty (T : Table) : State T where
  stones := .empty
  counts := T.bottom
  fours := 0
  trail := []
  hash := 0
  sketch := 0
  counted M w l j sees _ _ count := by
    have none x : M.position .empty x = none := by simp [Model.position, Stones.get_empty, decode]
    obtain rfl : j = 0 := by simpa [none] using count
    exact (T.level_all sees.2).1

@[inline] def putMine (s : State T) (c : Fin T.size) (free : s.stones.get c = 0) : State T where
  stones := s.stones.set c 1
  counts := s.counts &&& T.apart[c.val]
  fours := s.fours.common T.apart[c.val]
  trail := c :: s.trail
  hash := s.hash + scatter (2 * c)
  sketch := s.sketch ||| 1 <<< (scatter (2 * c) % 53)
  counted M w l j sees isOpen hj count := by
    rw [M.position_set_mine] at isOpen count
    have free := (M.position_none ..).mpr free
    have out : M.place c ∉ w.cells := fun h => isOpen.1 _ h (by simp [Position.put])
    have before := s.counted M w l j sees (isOpen.mono (by grind)) hj
      (Nat.le_trans count (List.countP_mono_left (by grind)))
    simp [before, T.level_apart c sees.2 hj (mt M.mem_names.mp out)]

@[inline] def putTheirs (s : State T) (c : Fin T.size) (free : s.stones.get c = 0) : State T where
  stones := s.stones.set c 2
  counts := T.charge s.counts c
  fours := (T.charge s.counts c).common T.over
  trail := c :: s.trail
  hash := s.hash + scatter (2 * c + 1)
  sketch := s.sketch ||| 1 <<< (scatter (2 * c + 1) % 53)
  counted M w l j sees isOpen hj count := by
    rw [M.position_set_theirs] at isOpen count
    have free := (M.position_none ..).mpr free
    have before j := s.counted M w l j sees (isOpen.mono (by grind))
    have raised : level (raise s.counts T.through[c.val]) l j := by
      by_cases mem : M.place c ∈ w.cells
      · match j with
        | 0 => exact level_raise (before 0 hj (by omega))
        | j + 1 =>
          refine level_raise_succ (before j (by omega) ?_) (by simp [M.level_through sees c (j := j) (by omega), mem])
          exact Nat.le_of_succ_le_succ
            (Nat.le_trans count (countP_le_succ (M.place c) (Window.nodup sees.1) (by grind)))
      · exact level_raise (before j hj (Nat.le_trans count (List.countP_mono_left (by grind))))
    exact M.level_charge sees isOpen (by simp [Position.put]) hj raised

end State
end Five
