import Five.State

/-! Zones: the further stones that a win survives, and the ways to narrow and combine them. -/
namespace Five

/-- Two cells of which the winner takes one whenever the loser takes the other: a spare four. -/
structure Pair (n : Nat) where
  a : Fin n
  b : Fin n
  deriving DecidableEq

abbrev Pair.Has {n} (p : Pair n) (c : Fin n) : Prop := c = p.a ∨ c = p.b

structure Zone (n : Nat) where
  /-- A lane with the level `j` may get `3 - j` further stones of the loser, beside those on pairs. -/
  lanes : Bits
  /-- The cells that may get no further stone. -/
  marks : Bits
  /-- The cells that may get no further stone of the winner. -/
  clear : Bits
  /-- Each is empty, or has a stone of either colour. -/
  pairs : List (Pair n)

variable {T : Table}

/-- `R` has a stone of the loser on `x` that `B` lacks, and that is on none of the `pairs`. -/
def Model.extra (M : Model T) (B R : Position) (pairs : List (Pair T.size)) (x : Cell) : Bool :=
  R x = some T.me.other ∧ B x = none ∧ ∀ p ∈ pairs, x ≠ M.place p.a ∧ x ≠ M.place p.b

@[grind =] theorem Model.extra_iff (M : Model T) (B R pairs x) : M.extra B R pairs x = true ↔
    R x = some T.me.other ∧ B x = none ∧ ∀ p ∈ pairs, x ≠ M.place p.a ∧ x ≠ M.place p.b := by
  simp only [extra, decide_eq_true_eq]

@[grind] def Exchanged (me : Colour) (a b : Option Colour) : Prop :=
  a = none ∧ b = none ∨ a = some me ∧ b = some me.other ∨ a = some me.other ∧ b = some me

/-- The real position `R` is the walk's position `B` with further stones that the zone allows. -/
structure Allows (M : Model T) (B : Position) (z : Zone T.size) (R : Position) : Prop where
  keeps : ∀ x c, B x = some c → R x = some c
  named : ∀ x, R x = some T.me → M.name x ≠ none
  marks : ∀ c : Fin T.size, z.marks.testBit c → B (M.place c) = none → R (M.place c) = none
  clear : ∀ c : Fin T.size, z.clear.testBit c → R (M.place c) = some T.me → B (M.place c) = some T.me
  pairs : ∀ p ∈ z.pairs, Exchanged T.me (R (M.place p.a)) (R (M.place p.b))
  lanes : ∀ w l j, M.Sees w l → w.Open T.game T.me R → j < 5 → level z.lanes l j →
    w.cells.countP (M.extra B R z.pairs) + j ≤ 3

variable {M : Model T} {B R : Position} {z y : Zone T.size}

/-- The lanes' condition carries over to a position with no more open windows or extra stones. -/
theorem Allows.lanes_of (h : Allows M B z R) {B' R' : Position} {pairs}
    (keeps : ∀ x c, R x = some c → R' x = some c)
    (fewer : ∀ x, M.extra B' R' pairs x → M.extra B R z.pairs x) (w l j) (sees : M.Sees w l)
    (isOpen : w.Open T.game T.me R') (hj : j < 5) (set : level z.lanes l j) :
    w.cells.countP (M.extra B' R' pairs) + j ≤ 3 := by
  have := h.lanes w l j sees (isOpen.mono keeps) hj set
  have := List.countP_mono_left (l := w.cells) fun x _ => fewer x
  omega

theorem Allows.weaken (h : Allows M B z R) (lanes : ∀ l j, level y.lanes l j → level z.lanes l j)
    (marks : ∀ c, y.marks.testBit c → z.marks.testBit c)
    (clear : ∀ c, y.clear.testBit c → z.clear.testBit c)
    (pairs : ∀ p, p ∈ y.pairs ↔ p ∈ z.pairs) : Allows M B y R :=
  ⟨h.keeps, h.named, fun c m => h.marks c (marks c m), fun c m => h.clear c (clear c m),
    fun p m => h.pairs p ((pairs p).mp m), fun w l j sees isOpen hj set =>
      h.lanes_of (by simp) (by grind) w l j sees isOpen hj (lanes l j set)⟩

/-- Both positions get the same stone. -/
theorem Allows.put (h : Allows M B z R) {c : Fin T.size} (colour) (free : R (M.place c) = none)
    (unpaired : ∀ p ∈ z.pairs, ¬p.Has c) :
    Allows M (B.put (M.place c) colour) z (R.put (M.place c) colour) where
  keeps := by have := h.keeps; grind
  named := by have := h.named; have := M.name_place c; grind
  marks := by have := h.marks; grind
  clear := by have := h.clear; grind
  pairs := by have := h.pairs; grind
  lanes := h.lanes_of (by grind) (by grind)

@[simp, grind =] theorem Table.testBit_unit (T : Table) (c : Fin T.size) (i : Nat) :
    T.unit[c.val].testBit i = decide (c.val = i) := by
  simp [T.unit_eq, Nat.testBit_two_pow]

@[inline] def Table.both (T : Table) (p : Pair T.size) : Bits := T.unit[p.a.val] ||| T.unit[p.b.val]

@[simp, grind =] theorem Table.testBit_both (T : Table) (p : Pair T.size) (c : Fin T.size) :
    (T.both p).testBit c = decide (p.Has c) := by
  simp only [both, Bits.testBit_or, testBit_unit]; grind

namespace Zone

/-- Whether a stone on the pair would break the zone. -/
def upsets (z : Zone T.size) (p : Pair T.size) : Bool :=
  z.marks.testBit p.a || z.marks.testBit p.b || z.clear.testBit p.a || z.clear.testBit p.b

theorem of_not_upsets {p : Pair T.size} (h : z.upsets p = false) {c} (has : p.Has c) :
    z.marks.testBit c = false ∧ z.clear.testBit c = false := by
  simp only [upsets] at h
  grind

/-- Lists a pair, but lets it stay empty only. -/
def pin (z : Zone T.size) (p : Pair T.size) : Zone T.size :=
  { z with marks := z.marks ||| T.both p, pairs := p :: z.pairs }

theorem of_pin {p} (h : Allows M B (z.pin p) R) : Allows M B z R where
  keeps := h.keeps
  named := h.named
  marks c m := h.marks c (by simp [pin, m])
  clear := h.clear
  pairs q m := h.pairs q (by simp [pin, m])
  lanes := h.lanes_of (by simp) (by
    have := h.marks p.a (by simp [pin, Pair.Has])
    have := h.marks p.b (by simp [pin, Pair.Has])
    simp only [pin]; grind)

/-- Lists a pair, and charges a stone to each lane that holds one of its cells but not both. -/
@[inline] def absorb (z : Zone T.size) (p : Pair T.size) : Zone T.size :=
  { z with lanes := raise z.lanes (T.through[p.a.val] ^^^ T.through[p.b.val]), pairs := p :: z.pairs }

theorem of_absorb {p} (h : Allows M B (z.absorb p) R) : Allows M B z R where
  keeps := h.keeps
  named := h.named
  marks := h.marks
  clear := h.clear
  pairs q m := h.pairs q (by simp [absorb, m])
  lanes w l j sees isOpen hj set := by
    have same := h.lanes w l j sees isOpen hj (level_raise set)
    have exchanged := h.pairs p (by simp [absorb])
    simp only [absorb] at same
    by_cases one : M.place p.a ∈ w.cells ↔ M.place p.b ∈ w.cells
    · have := isOpen.1
      have := List.countP_mono_left (l := w.cells) (p := M.extra B R z.pairs)
        (q := M.extra B R (p :: z.pairs)) (by grind)
      omega
    · have next := h.lanes w l (j + 1) sees isOpen (by omega) (level_raise_succ set (by
        rw [level_xor, M.level_through sees _ (by omega), M.level_through sees _ (by omega)]
        grind))
      simp only [absorb] at next
      have := countP_le_succ (p := M.extra B R z.pairs) (q := M.extra B R (p :: z.pairs))
        (if M.place p.a ∈ w.cells then M.place p.a else M.place p.b) (Window.nodup sees.1) (by grind)
      omega

/-- Lists more pairs. It pins those that `other` upsets, or that would charge a level in `limit`. -/
def adopt (z other : Zone T.size) (limit : Bits) : List (Pair T.size) → Zone T.size
  | [] => z
  | p :: rest =>
    let z :=
      if p ∈ z.pairs then z
      else if other.upsets p || z.upsets p then z.pin p
      else if !z.lanes.disjoint ((T.through[p.a.val] ^^^ T.through[p.b.val]) &&& limit) then z.pin p
      else z.absorb p
    z.adopt other limit rest

theorem of_adopt {other limit pairs} (h : Allows M B (z.adopt other limit pairs) R) :
    Allows M B z R := by
  induction pairs generalizing z with
  | nil => exact h
  | cons p rest ih =>
    have := ih h
    repeat' split at this
    all_goals first | exact this | exact of_pin this | exact of_absorb this

theorem mem_adopt {other limit pairs p} :
    p ∈ (z.adopt other limit pairs).pairs ↔ p ∈ z.pairs ∨ p ∈ pairs := by
  induction pairs generalizing z with
  | nil => simp [adopt]
  | cons q rest ih => simp only [adopt, ih]; grind [pin, absorb]

/-- A zone that allows only what both do. -/
def join (z y : Zone T.size) : Zone T.size :=
  let a := z.adopt y T.tight y.pairs
  let b := y.adopt a T.tight z.pairs
  ⟨a.lanes ||| b.lanes, a.marks ||| b.marks, a.clear ||| b.clear, a.pairs⟩

theorem of_join (h : Allows M B (z.join y) R) : Allows M B z R ∧ Allows M B y R := by
  constructor
  · apply of_adopt (other := y) (limit := T.tight) (pairs := y.pairs)
    apply h.weaken <;> simp +contextual [join]
  · apply of_adopt (other := z.adopt y T.tight y.pairs) (limit := T.tight) (pairs := z.pairs)
    apply h.weaken <;> simp +contextual [join, mem_adopt, or_comm]

/-- Takes a pair off the list, and keeps its cells empty. -/
def drop (z : Zone T.size) (p : Pair T.size) : Zone T.size :=
  { z with marks := z.marks ||| T.both p, pairs := z.pairs.filter (· ≠ p) }

theorem of_drop {p} (h : Allows M B (z.drop p) R) (a : B (M.place p.a) = none)
    (b : B (M.place p.b) = none) : Allows M B z R where
  keeps := h.keeps
  named := h.named
  marks c m := h.marks c (by simp [drop, m])
  clear := h.clear
  pairs q m := by
    by_cases e : q = p
    · subst e
      exact .inl ⟨h.marks _ (by simp [drop, Pair.Has]) a, h.marks _ (by simp [drop, Pair.Has]) b⟩
    · exact h.pairs q (by simp [drop, m, e])
  lanes := h.lanes_of (by simp) (by simp only [drop]; grind)

/-- Drops the pairs that are not `wanted`. -/
def restrict (z : Zone T.size) (s : Stones T.size) (wanted : List (Pair T.size)) : Zone T.size :=
  z.pairs.foldr (init := z) fun p z =>
    if p ∉ wanted ∧ s.get p.a = 0 ∧ s.get p.b = 0 then z.drop p else z

theorem of_restrict {s wanted} (h : Allows M (M.position s) (z.restrict s wanted) R) :
    Allows M (M.position s) z R := by
  unfold restrict at h
  generalize z.pairs = pairs at h
  induction pairs with
  | nil => exact h
  | cons p rest ih =>
    rw [List.foldr_cons] at h
    split at h
    · rename_i c
      exact ih (of_drop h ((M.position_none ..).mpr c.2.1) ((M.position_none ..).mpr c.2.2))
    · exact ih h

/-- Frees a pair's cells. This widens the zone, so each state of the pair needs a proof of its own. -/
def release (z : Zone T.size) (p : Pair T.size) : Zone T.size :=
  let without set := set ^^^ (set &&& T.both p)
  ⟨z.lanes, without z.marks, without z.clear, if p ∈ z.pairs then z.pairs else p :: z.pairs⟩

theorem mem_release {p q} : q ∈ (z.release p).pairs ↔ q = p ∨ q ∈ z.pairs := by
  simp only [release]; grind

/-- `B'` is `B` with the pair as it is in `R`. -/
theorem of_release {p} {B' : Position} (h : Allows M B (z.release p) R)
    (on : ∀ c, p.Has c → B' (M.place c) = R (M.place c))
    (off : ∀ x, x ≠ M.place p.a → x ≠ M.place p.b → B' x = B x) : Allows M B' z R := by
  have either x : (x = M.place p.a ∨ x = M.place p.b) ∧ B' x = R x ∨
      x ≠ M.place p.a ∧ x ≠ M.place p.b ∧ B' x = B x := by
    by_cases a : x = M.place p.a
    · exact .inl ⟨.inl a, a ▸ on _ (.inl rfl)⟩
    by_cases b : x = M.place p.b
    · exact .inl ⟨.inr b, b ▸ on _ (.inr rfl)⟩
    exact .inr ⟨a, b, off x a b⟩
  refine ⟨fun x c => ?_, h.named, fun c m => ?_, fun c m => ?_, fun q m => h.pairs q (mem_release.mpr (.inr m)), ?_⟩
  · have := h.keeps x c; have := either x; grind
  · have := h.marks c
    simp only [release, Bits.testBit_xor, Bits.testBit_and, T.testBit_both] at this
    grind
  · have := h.clear c
    simp only [release, Bits.testBit_xor, Bits.testBit_and, T.testBit_both] at this
    grind
  · exact h.lanes_of (by simp) fun x => by have := @mem_release T z p; have := either x; grind

end Zone
end Five
