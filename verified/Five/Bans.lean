import Five.Fouls
import Five.Zone

/-! Renju's verdicts in the walk, each with what a zone needs for it to stay. -/
namespace Five

/-- What a verdict adds to a zone's `marks` and `clear`. -/
structure Needs where
  marks : Nat := 0
  clear : Nat := 0

variable {T : Table}

def Zone.demand (z : Zone T.size) (needs : Needs) : Zone T.size :=
  if needs.marks = 0 ∧ needs.clear = 0 then z
  else { z with marks := z.marks ||| needs.marks, clear := z.clear ||| needs.clear }

def Zone.Meets (z : Zone T.size) (needs : Needs) : Prop :=
  (∀ c, needs.marks.testBit c → z.marks.testBit c) ∧ ∀ c, needs.clear.testBit c → z.clear.testBit c

theorem Zone.meets_demand (z : Zone T.size) (needs) : (z.demand needs).Meets needs := by
  unfold demand Meets
  split <;> simp_all

@[simp] theorem Zone.pairs_demand (z : Zone T.size) (needs) : (z.demand needs).pairs = z.pairs := by
  unfold demand; split <;> rfl

theorem Zone.of_demand {M : Model T} {B R} {z : Zone T.size} {needs} (h : Allows M B (z.demand needs) R) :
    Allows M B z R := by
  unfold demand at h
  split at h
  · exact h
  · apply h.weaken <;> simp +contextual

abbrev Table.Bans (T : Table) (colour : Colour) : Prop := T.game.rule = .renju ∧ colour = .black

/-- The position by coordinates. Under Renju it is the same in every model. -/
def Table.position (T : Table) (s : Stones T.size) : Position :=
  fun x => (T.find x).bind fun c => decode T.me (s.get c)

theorem Model.position_fixed (M : Model T) (renju : T.game.rule = .renju) (s) : M.position s = T.position s := by
  funext x; simp only [Model.position, Table.position, (M.fixed renju).1]

def Table.setOf (T : Table) (cells : List Cell) : Nat := Five.setOf (cells.eraseDups.map T.find)

theorem Model.testBit_setOf (M : Model T) (renju : T.game.rule = .renju) {cells c} (h : M.place c ∈ cells) :
    (T.setOf cells).testBit c :=
  Five.testBit_setOf ((M.fixed renju).1 ▸ M.mem_names.mpr (List.mem_eraseDups.mpr h))

variable {M : Model T} {s : Stones T.size} {z : Zone T.size} {R : Position}

theorem Allows.same_verdict (h : Allows M (M.position s) z R) (renju : T.game.rule = .renju) (whole : T.whole)
    {depth c} (meets : z.Meets { marks := T.setOf (T.game.foulGrounds depth (T.position s) (T.cell c)) }) :
    T.game.foul depth R (M.place c) = T.game.foul depth (T.position s) (T.cell c) := by
  rw [(M.fixed renju).2]
  refine Agree.foul fun y mem => ?_
  by_cases has : T.game.board.has y
  · obtain ⟨e, rfl⟩ := M.all_named whole y has
    have same : R (M.place e) = M.position s (M.place e) := by
      cases stone : M.position s (M.place e) with
      | none => exact h.marks e (meets.1 _ (M.testBit_setOf renju mem)) stone
      | some colour => exact h.keeps _ _ stone
    simp [Game.isBlack, Game.Free, Follows, same, M.position_fixed renju]
  · simp [Game.isBlack, Game.Free, Follows, has]

/-- The cells on which a further black stone could make the move on `c` suspect. -/
def Table.plainGrounds (T : Table) (s : Stones T.size) (c : Fin T.size) : List Cell :=
  T.game.shapeGrounds ((T.position s).put (T.cell c) .black) (T.cell c)

theorem Model.not_forbidden (M : Model T) (bans : T.Bans T.me) {c}
    (plain : T.game.suspect (T.position s) (T.cell c) = false)
    (keeps : ∀ x c, M.position s x = some c → R x = some c)
    (noBlack : ∀ y ∈ T.plainGrounds s c, R y = some T.me → M.position s y = some T.me) :
    ¬T.game.Forbidden R T.me (M.place c) := by
  rw [M.position_fixed bans.1] at keeps noBlack
  refine fun forbidden => Bool.eq_false_iff.mp (Agree.plain (fun y mem => ?_) plain)
    ((M.fixed bans.1).2 ▸ forbidden.2.2)
  have := noBlack y mem
  have := keeps y
  have := bans.2
  simp only [Game.isBlack, Game.Free, Follows]
  cases e : T.position s y <;> grind

theorem Allows.stays_clear (h : Allows M (M.position s) z R) {y} (mine : R y = some T.me)
    (clear : ∀ c, M.place c = y → z.clear.testBit c) : M.position s y = some T.me := by
  obtain ⟨c, name⟩ := Option.ne_none_iff_exists'.mp (h.named y mine)
  obtain rfl := (M.name_eq ..).mp name
  exact h.clear c (clear c rfl) mine

/-- Within any zone that meets the needs, the move of `colour` on `c` is forbidden just if `verdict`. -/
def Verdict (T : Table) (s : Stones T.size) (colour : Colour) (c : Fin T.size) (verdict : Prop)
    (needs : Needs) : Prop :=
  ∀ (M : Model T) z R, Allows M (M.position s) z R → z.Meets needs → (T.game.Forbidden R colour (M.place c) ↔ verdict)

/-- Shows that the winner's move is legal, if it is. -/
def Table.permit (T : Table) (s : Stones T.size) (c : Fin T.size) :
    Option { needs // Verdict T s T.me c False needs } :=
  if bans : T.Bans T.me then
    if plain : T.game.suspect (T.position s) (T.cell c) = false then
      some ⟨{ clear := T.setOf (T.plainGrounds s c) }, fun M _ _ allows meets => iff_false_intro <|
        M.not_forbidden bans plain allows.keeps fun _ mem mine =>
          allows.stays_clear mine fun _ e => meets.2 _ (M.testBit_setOf bans.1 (e ▸ mem))⟩
    else if h : T.whole ∧ T.game.foul T.game.board.room (T.position s) (T.cell c) = false then
      some ⟨{ marks := T.setOf (T.game.foulGrounds T.game.board.room (T.position s) (T.cell c)) },
        fun _ _ _ allows meets => by simp [Game.Forbidden, allows.same_verdict bans.1 h.1 meets, h.2]⟩
    else none
  else some ⟨{}, fun _ _ _ _ _ => iff_false_intro fun h => bans ⟨h.1, h.2.1⟩⟩

/-- Shows that the loser's reply is forbidden, if it is. -/
def Table.forbid (T : Table) (s : Stones T.size) (c : Fin T.size) :
    Option { needs // Verdict T s T.me.other c True needs } :=
  if h : T.Bans T.me.other ∧ T.whole ∧ T.game.foul T.game.board.room (T.position s) (T.cell c) then
    some ⟨{ marks := T.setOf (T.game.foulGrounds T.game.board.room (T.position s) (T.cell c)) },
      fun _ _ _ allows meets => iff_true_intro ⟨h.1.1, h.1.2, (allows.same_verdict h.1.1 h.2.1 meets).trans h.2.2⟩⟩
  else none

/-- The cells, beside its own, that have to stay clear for both blocks of a pair to stay plainly legal. -/
def Table.blockGrounds (T : Table) (s : Stones T.size) (p : Pair T.size) : Nat :=
  if T.Bans T.me then
    let set := T.setOf (T.plainGrounds s p.a ++ T.plainGrounds s p.b)
    set ^^^ (set &&& T.both p)
  else 0

/-- Whether the winner may block the pair on either cell, throughout the zone. -/
def Zone.mayBlock (z : Zone T.size) (s : Stones T.size) (p : Pair T.size) : Bool :=
  T.Bans T.me → T.game.suspect (T.position s) (T.cell p.a) = false ∧
    T.game.suspect (T.position s) (T.cell p.b) = false ∧
    (T.blockGrounds s p ||| z.clear) = z.clear

theorem Allows.block (h : Allows M (M.position s) z R) {p} {a b : Fin T.size} (may : z.mayBlock s p)
    (cells : p = ⟨a, b⟩ ∨ p = ⟨b, a⟩) (ha : R (M.place a) = none) (hb : R (M.place b) = none) :
    ¬T.game.Forbidden (R.put (M.place a) T.me.other) T.me (M.place b) := by
  intro forbidden
  have bans : T.Bans T.me := ⟨forbidden.1, forbidden.2.1⟩
  obtain ⟨plainA, plainB, clear⟩ := of_decide_eq_true may bans
  refine M.not_forbidden (s := s) bans (by rcases cells with rfl | rfl <;> assumption) ?_
    (fun y mem mine => ?_) forbidden <;>
    clear forbidden
  · have := h.keeps; grind
  have mine : R y = some T.me := by grind
  refine h.stays_clear mine fun c e => ?_
  subst e
  have inside := M.testBit_setOf bans.1 (cells := T.plainGrounds s p.a ++ T.plainGrounds s p.b) (c := c)
    (by rcases cells with rfl | rfl <;> simp [mem])
  have off : ¬p.Has c := by rcases cells with rfl | rfl <;> grind
  rw [← clear, Table.blockGrounds, if_pos bans]
  simp only [Nat.testBit_or, Nat.testBit_xor, Nat.testBit_and, T.testBit_both, inside, decide_eq_false off]
  rfl

end Five
