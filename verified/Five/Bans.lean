import Five.Fouls
import Five.Plain
import Five.Zone

/-! Renju's verdicts in the walk, each with what a zone needs for it to stay. -/
namespace Five

/-- What a verdict adds to a zone's `marks` and `clear`. -/
structure Needs where
  marks : Bits := 0
  clear : Bits := 0

variable {T : Table}

def Zone.demand (z : Zone T.size) (needs : Needs) : Zone T.size :=
  { z with marks := z.marks ||| needs.marks, clear := z.clear ||| needs.clear }

def Zone.Meets (z : Zone T.size) (needs : Needs) : Prop :=
  (∀ c, needs.marks.testBit c → z.marks.testBit c) ∧ ∀ c, needs.clear.testBit c → z.clear.testBit c

theorem Zone.meets_demand (z : Zone T.size) (needs) : (z.demand needs).Meets needs := by
  simp +contextual [demand, Meets]

@[simp] theorem Zone.pairs_demand (z : Zone T.size) (needs) : (z.demand needs).pairs = z.pairs := rfl

theorem Zone.of_demand {M : Model T} {B R} {z : Zone T.size} {needs} (h : Allows M B (z.demand needs) R) :
    Allows M B z R := by
  apply h.weaken <;> simp +contextual [demand]

abbrev Table.Bans (T : Table) (colour : Colour) : Prop := T.game.rule = .renju ∧ colour = .black

/-- The position by coordinates. Under Renju it is the same in every model. -/
def Table.position (T : Table) (s : Stones T.size) : Position :=
  fun x => (T.find x).bind fun c => decode T.me (s.get c)

theorem Model.position_fixed (M : Model T) (renju : T.game.rule = .renju) (s) : M.position s = T.position s := by
  funext x; simp only [Model.position, Table.position, (M.fixed renju).1]

variable {M : Model T} {s : Stones T.size} {z : Zone T.size} {R : Position}

/-- Within any zone that meets the needs, the move of `colour` on `c` is forbidden just if `verdict`. -/
def Verdict (T : Table) (s : Stones T.size) (colour : Colour) (c : Fin T.size) (verdict : Prop)
    (needs : Needs) : Prop :=
  ∀ (M : Model T) z R, Allows M (M.position s) z R → z.Meets needs → (T.game.Forbidden R colour (M.place c) ↔ verdict)

theorem Verdict.of_no_bans {colour c} (h : ¬T.Bans colour) : Verdict T s colour c False {} :=
  fun _ _ _ _ _ => iff_false_intro fun forbidden => h ⟨forbidden.1, forbidden.2.1⟩

theorem Verdict.of_plain {c clear} (bans : T.Bans T.me) (plain : T.plainGrounds s c = some clear) :
    Verdict T s T.me c False { clear } := fun M _ _ allows meets => by
  simp [Game.Forbidden, M.not_foul bans.1 bans.2 allows.keeps plain fun e m => allows.clear e (meets.2 e m)]

/-- Whether the loser's reply is legal beyond doubt. -/
@[inline] def Table.mayReply (T : Table) (s : Stones T.size) (c : Fin T.size) : Bool :=
  T.Bans T.me.other → T.isPlain s c

/-- If both blocks of a pair are plainly legal, the cells beside its own that have to stay clear for that. -/
def Table.blockGrounds (T : Table) (s : Stones T.size) (p : Pair T.size) : Option Bits := do
  let both := T.both p
  return ((← T.plainGrounds s p.a) ||| (← T.plainGrounds s p.b) ||| both) ^^^ both

/-- Whether the winner may block the pair on either cell, throughout the zone. -/
def Zone.mayBlock (z : Zone T.size) (s : Stones T.size) (p : Pair T.size) : Bool :=
  T.Bans T.me → (T.blockGrounds s p).any (·.subset z.clear)

theorem Allows.block (h : Allows M (M.position s) z R) {p} {a b : Fin T.size} (may : z.mayBlock s p)
    (cells : p = ⟨a, b⟩ ∨ p = ⟨b, a⟩) (ha : R (M.place a) = none) (hb : R (M.place b) = none) :
    ¬T.game.Forbidden (R.put (M.place a) T.me.other) T.me (M.place b) := by
  rintro ⟨renju, me, foul⟩
  obtain ⟨_, found, clear⟩ := (Option.any_eq_true ..).mp (of_decide_eq_true may ⟨renju, me⟩)
  simp only [Table.blockGrounds, bind, pure, Option.bind_eq_some_iff, Option.some.injEq] at found
  obtain ⟨first, plainA, second, plainB, rfl⟩ := found
  obtain ⟨grounds, plain, among⟩ : ∃ grounds, T.plainGrounds s b = some grounds ∧ (grounds = first ∨ grounds = second) := by
    rcases cells with rfl | rfl
    · exact ⟨_, plainB, .inr rfl⟩
    · exact ⟨_, plainA, .inl rfl⟩
  refine Bool.eq_false_iff.mp (M.not_foul renju me ?_ plain fun c inside mine => ?_) foul <;> clear foul me
  · have := h.keeps; grind
  have mine : R (M.place c) = some T.me := by grind
  have off : ¬p.Has c := by rcases cells with rfl | rfl <;> grind
  refine h.clear c (Bits.of_subset clear ?_) mine
  simp only [Bits.testBit_or, Bits.testBit_xor, T.testBit_both, decide_eq_false off]
  rcases among with rfl | rfl <;> simp [inside]

end Five
