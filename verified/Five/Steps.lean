import Five.Bans

/-! The steps of a proof. Each is a theorem about the game, in every model of the table. -/
namespace Five

variable {T : Table}

/-- The winner wins from these stones, with any further ones that the zone allows. -/
def Won (T : Table) (s : Stones T.size) (turn : Colour) (z : Zone T.size) : Prop :=
  ∀ (M : Model T) R, Allows M (M.position s) z R → T.game.Wins T.me R turn

/-- The board is not full, and a loser who has only fouls left gains nothing by it. -/
def Game.GoesOn (g : Game) (me : Colour) (p : Position) : Prop :=
  (∃ x, g.Free p x) ∧ ((∀ x, g.Free p x → g.Forbidden p me.other x) → g.Wins me p me)

/-- The loser is to move, cannot make five, and loses after every reply but those still `due`. -/
def Covered (T : Table) (s : Stones T.size) (due : Fin T.size → Prop) (z : Zone T.size) : Prop :=
  ∀ (M : Model T) R, Allows M (M.position s) z R → T.game.GoesOn T.me R ∧
    ∀ x, T.game.Free R x → ¬T.game.MakesFive R T.me.other x ∧
      ((∀ c, due c → M.place c ≠ x) → ¬T.game.Forbidden R T.me.other x →
        T.game.Wins T.me (R.put x T.me.other) T.me)

variable {s : Stones T.size} {z y : Zone T.size} {due : Fin T.size → Prop}

theorem Allows.empty {M : Model T} {R c} (h : Allows M (M.position s) z R)
    (free : R (M.place c) = none) : s.get c = 0 := by
  rw [← M.position_none]
  cases e : M.position s (M.place c) with
  | none => rfl
  | some colour => simp [h.keeps _ _ e] at free

theorem Won.restrict {turn} (h : Won T s turn z) (wanted) : Won T s turn (z.restrict s wanted) :=
  fun M R allows => h M R (Zone.of_restrict allows)

/-! ## The position itself -/

/-- Whether the zone allows the position without further stones. -/
def Zone.isMet (z : Zone T.size) (s : Stones T.size) : Bool :=
  z.lanes.disjoint T.over ∧ ∀ p ∈ z.pairs, s.get p.a = 0 ∧ s.get p.b = 0

theorem Zone.allows_self (h : z.isMet s) (M : Model T) : Allows M (M.position s) z (M.position s) := by
  obtain ⟨over, pairs⟩ := of_decide_eq_true h
  refine ⟨by simp, fun x h e => by simp [Model.position, e] at h, by simp, by simp,
    fun p m => .inl (by simpa [M.position_none] using pairs p m), fun w l j sees _ hj set => ?_⟩
  have := level_disjoint over (T.level_all sees.2).2.2.2
  rw [List.countP_eq_zero.mpr (by grind)]
  grind

/-! ## Further stones -/

@[inline] def Zone.charge (z : Zone T.size) (c : Fin T.size) : Zone T.size :=
  { z with lanes := T.charge z.lanes c }

/-- A further stone of the loser becomes part of the position, and uses up room in the zone. -/
theorem Won.addTheirs {turn} {c : Fin T.size} (h : Won T s turn z) (empty : s.get c = 0)
    (unmarked : z.marks.testBit c = false) : Won T (s.set c 2) turn (z.charge c) := by
  intro M R allows
  rw [M.position_set_theirs] at allows
  have empty := (M.position_none ..).mpr empty
  have stone := allows.keeps (M.place c) T.me.other (by simp [Position.put])
  refine h M R ⟨fun x colour => ?_, allows.named, fun d m => ?_, fun d m => ?_, allows.pairs,
    fun w l j sees isOpen hj set => ?_⟩
  · have := allows.keeps x colour; grind
  · have := allows.marks d m; grind
  · have := allows.clear d m; grind
  have bound j hj raised := allows.lanes w l j sees isOpen hj (M.level_charge sees isOpen stone hj raised)
  simp only [Zone.charge] at bound
  have same := bound j hj (level_raise set)
  by_cases mem : M.place c ∈ w.cells
  · have := bound (j + 1) (by omega) (level_raise_succ set (by simp [M.level_through sees c (j := j) (by omega), mem]))
    have := countP_le_succ (p := M.extra (M.position s) R z.pairs)
      (q := M.extra ((M.position s).put (M.place c) T.me.other) R z.pairs) (M.place c) (Window.nodup sees.1) (by grind)
    omega
  · have := List.countP_mono_left (l := w.cells) (p := M.extra (M.position s) R z.pairs)
      (q := M.extra ((M.position s).put (M.place c) T.me.other) R z.pairs) (by grind)
    omega

theorem Model.level_apart (M : Model T) {w l j p} {c : Fin T.size} (sees : M.Sees w l)
    (isOpen : w.Open T.game T.me p) (stone : p (M.place c) = some T.me) (hj : j < 5) :
    level T.apart[c.val] l j :=
  T.level_apart c sees.2 hj fun mem => isOpen.1 _ (M.mem_names.mp mem) stone

/-- A further stone of the winner closes its lanes. -/
theorem Won.addMine {turn} {c : Fin T.size} (h : Won T s turn z) (empty : s.get c = 0)
    (unmarked : z.marks.testBit c = false) (unclear : z.clear.testBit c = false) :
    Won T (s.set c 1) turn { z with lanes := z.lanes &&& T.apart[c.val] } := by
  intro M R allows
  rw [M.position_set_mine] at allows
  have empty := (M.position_none ..).mpr empty
  have stone := allows.keeps (M.place c) T.me (by simp [Position.put])
  refine h M R ⟨fun x colour => ?_, allows.named, fun d m => ?_, fun d m => ?_, allows.pairs,
    fun w l j sees isOpen hj set => ?_⟩
  · have := allows.keeps x colour; grind
  · have := allows.marks d m; grind
  · have := allows.clear d m; grind
  · exact allows.lanes_of (fun _ _ => id) (by grind) w l j sees isOpen hj
      (by simp [set, M.level_apart sees isOpen stone hj])

/-- A pair of the zone has been exchanged, for which its lanes are charged already. -/
theorem Won.exchanged {turn p} {a b : Fin T.size} (h : Won T s turn z) (calm : z.upsets p = false)
    (ha : s.get a = 0) (hb : s.get b = 0) (ne : a ≠ b) (cells : p = ⟨a, b⟩ ∨ p = ⟨b, a⟩) (mem : p ∈ z.pairs) :
    Won T ((s.set a 2).set b 1) turn
      { z with lanes := z.lanes &&& T.apart[b.val], pairs := z.pairs.filter (· ≠ p) } := by
  intro M R allows
  rw [M.position_set_mine, M.position_set_theirs] at allows
  have ha := (M.position_none ..).mpr ha
  have hb := (M.position_none ..).mpr hb
  have calmA := Zone.of_not_upsets calm (c := a) (by grind)
  have calmB := Zone.of_not_upsets calm (c := b) (by grind)
  have theirs := allows.keeps (M.place a) T.me.other (by simp [Position.put, ne])
  have mine := allows.keeps (M.place b) T.me (by simp [Position.put])
  refine h M R ⟨fun x colour => ?_, allows.named, fun d m => ?_, fun d m => ?_, fun q m => ?_,
    fun w l j sees isOpen hj set => ?_⟩
  · have := allows.keeps x colour; grind
  · have := allows.marks d m; grind
  · have := allows.clear d m; grind
  · have := allows.pairs q; grind
  · exact allows.lanes_of (fun _ _ => id) (by grind) w l j sees isOpen hj
      (by simp [set, M.level_apart sees isOpen mine hj])

/-! ## The winner moves -/

/-- Whether the winner makes five in the lane by the empty cell `e`. -/
def Lane.isFive (lane : Lane T.size) (s : Stones T.size) (e : Fin T.size) : Bool :=
  s.get e == 0 && holds e lane.cells && lane.cells.all (·.any fun c => c == e || s.get c == 1) &&
    (!T.game.exact T.me || lane.ends.all (·.all (s.get · != 1)))

theorem Won.five {lane : Lane T.size} {e} (mem : lane ∈ T.lanes) (h : lane.isFive s e) :
    Won T s T.me ⟨0, T.unit[e.val], if T.game.exact T.me then setOf lane.ends else 0, []⟩ := by
  intro M R allows
  simp only [Lane.isFive, Bool.and_eq_true, beq_iff_eq, holds_iff, List.all_eq_true] at h
  obtain ⟨⟨⟨empty, inside⟩, row⟩, ends⟩ := h
  obtain ⟨w, valid, rfl⟩ := M.real lane mem fun h => by simpa using row _ h
  refine .five ⟨M.on_board e, allows.marks e (by simp) ((M.position_none ..).mpr empty)⟩
    (makesFive_iff.mpr ⟨w, valid, M.mem_names.mp inside, fun x hx ne => ?_, fun exact x hx mine => ?_⟩)
  · obtain ⟨c, name, hc⟩ := (Option.any_eq_true ..).mp (row _ (List.mem_map_of_mem hx))
    obtain rfl := (M.name_eq ..).mp name
    exact allows.keeps _ _ ((M.position_mine ..).mpr (by grind))
  · obtain ⟨c, name⟩ := Option.ne_none_iff_exists'.mp (allows.named x mine)
    obtain rfl := (M.name_eq ..).mp name
    have isEnd : some c ∈ (w.view T.game M.name).ends := M.mem_names.mpr hx
    have stone := (M.position_mine ..).mp (allows.clear c (by simp [exact, testBit_setOf isEnd]) mine)
    simp only [exact, Bool.not_true, Bool.false_or, List.all_eq_true] at ends
    simpa [stone] using ends _ isEnd

@[inline] def Zone.mark (z : Zone T.size) (c : Fin T.size) : Zone T.size :=
  { z with marks := z.marks ||| T.unit[c.val] }

theorem Won.move {c needs} (h : Won T (s.set c 1) T.me.other z) (empty : s.get c = 0)
    (unpaired : ∀ p ∈ z.pairs, ¬p.Has c) (legal : Verdict T s T.me c False needs) :
    Won T s T.me ((z.mark c).demand needs) := by
  intro M R allows
  have legal := (legal M _ R allows (Zone.meets_demand ..)).mp
  have allows := Zone.of_demand allows
  have free := allows.marks c (by simp [Zone.mark]) ((M.position_none ..).mpr empty)
  have allows : Allows M (M.position s) z R := by apply allows.weaken <;> simp +contextual [Zone.mark]
  exact .move ⟨M.on_board c, free⟩ legal (h M _ (M.position_set_mine .. ▸ allows.put T.me free unpaired))

/-! ## The loser moves -/

/-- The zone within which the loser has no five to make. -/
@[inline] def State.safety (s : State T) : Zone T.size := ⟨s.counts, 0, 0, []⟩

theorem State.safe (s : State T) {M : Model T} {R x} (allows : Allows M (M.position s.stones) s.safety R)
    (free : R x = none) : ¬T.game.MakesFive R T.me.other x := by
  intro five
  obtain ⟨w, valid, _, row, ends⟩ := makesFive_iff.mp five
  obtain ⟨l, sees⟩ := M.sees valid
  have isOpen : w.Open T.game T.me R := ⟨fun y mem => by
    by_cases e : y = x
    · simp [e, free]
    · simp [row y mem e], ends⟩
  have four := countP_le_succ (p := fun _ => true) (q := (R · = some T.me.other)) x
    (Window.nodup valid) fun y mem ne _ => decide_eq_true (row y mem ne)
  clear five
  have five : w.cells.countP (fun _ => true) = 5 := rfl
  have parts := countP_le_add (l := w.cells) (p := (R · = some T.me.other))
    (q := M.extra (M.position s.stones) R []) (r := (M.position s.stones · = some T.me.other))
    fun y _ => by have := allows.keeps y; cases e : M.position s.stones y <;> grind
  have := allows.lanes w l (min 4 (w.cells.countP (M.position s.stones · = some T.me.other))) sees isOpen
    (by omega) (s.counted M w l _ sees (isOpen.mono allows.keeps) (by omega) (by omega))
  simp only [safety] at this
  omega

/-- Keeps room for one more stone of the loser in every lane that has any. -/
@[inline] def Zone.lower (z : Zone T.size) : Zone T.size := { z with lanes := raise z.lanes T.loose }

/-- The cells on which a stone of the loser may break the zone are all `due`. -/
structure Zone.Within (z : Zone T.size) (s : Stones T.size) (due : Fin T.size → Prop) : Prop where
  marks : ∀ c : Fin T.size, s.get c = 0 → z.marks.testBit c → due c
  pairs : ∀ p ∈ z.pairs, ∀ c, p.Has c → due c
  lanes : ∀ l lane, T.lanes[l]? = some lane → level z.lanes l 3 →
    none ∉ lane.cells ∧ ∀ c, s.get c = 0 → some c ∈ lane.cells → due c

theorem Allows.reply {M : Model T} {R x} (h : Allows M (M.position s) z.lower R) (within : z.Within s due)
    (free : R x = none) (out : ∀ c, due c → M.place c ≠ x) :
    Allows M (M.position s) z (R.put x T.me.other) where
  keeps := by have := h.keeps; grind
  named := by have := h.named; grind
  marks c m empty := by
    have := out c (within.marks c ((M.position_none ..).mp empty) m)
    have := h.marks c m empty
    grind
  clear c m := by have := h.clear c m; grind
  pairs p m := by
    have := out _ (within.pairs p m _ (.inl rfl))
    have := out _ (within.pairs p m _ (.inr rfl))
    have := h.pairs p m
    grind
  lanes w l j sees isOpen hj set := by
    have wasOpen : w.Open T.game T.me R := isOpen.mono (by grind)
    have same := h.lanes w l j sees wasOpen hj (level_raise set)
    simp only [Zone.lower] at same
    by_cases mem : x ∈ w.cells
    · have : j ≠ 3 := by
        rintro rfl
        obtain ⟨full, cells⟩ := within.lanes l _ sees.2 set
        cases name : M.name x with
        | none => exact full (name ▸ List.mem_map_of_mem mem)
        | some c =>
          obtain rfl := (M.name_eq ..).mp name
          exact out c (cells c (h.empty free) (M.mem_names.mpr mem)) rfl
      have next := h.lanes w l (j + 1) sees wasOpen (by omega)
        (level_raise_succ set ((T.level_all sees.2).2.1 j (by omega)))
      simp only [Zone.lower] at next
      have := countP_le_succ (p := M.extra (M.position s) (R.put x T.me.other) z.pairs)
        (q := M.extra (M.position s) R z.pairs) x (Window.nodup sees.1) (by grind)
      omega
    · have := List.countP_mono_left (l := w.cells) (p := M.extra (M.position s) (R.put x T.me.other) z.pairs)
        (q := M.extra (M.position s) R z.pairs) (by grind)
      omega

/-- A win with the winner to move answers every reply that its zone allows. -/
theorem Covered.pass {s : State T} (h : Won T s.stones T.me z) (within : z.Within s.stones due)
    (narrower : ∀ (M : Model T) B R, Allows M B y R → Allows M B z.lower R ∧ Allows M B s.safety R) :
    Covered T s.stones due y := by
  intro M R allows
  obtain ⟨lower, safety⟩ := narrower M _ R allows
  have now : Allows M (M.position s.stones) z R :=
    lower.weaken (fun _ _ => level_raise) (fun _ => id) (fun _ => id) fun _ => .rfl
  exact ⟨⟨(h M R now).has_free, fun _ => h M R now⟩, fun x free =>
    ⟨s.safe safety free.2, fun out _ => h M _ (lower.reply within free.2 out)⟩⟩

/-- Only the block answers a threat of five. -/
theorem Covered.threat {s : State T} {e : Fin T.size} {clear}
    (h : Won T s.stones T.me ⟨0, T.unit[e.val], clear, []⟩) :
    Covered T s.stones (· = e) ⟨s.counts, T.unit[e.val], clear, []⟩ := by
  refine .pass h ⟨by simp; grind, by simp, by simp⟩ fun M B R allows => ⟨?_, ?_⟩ <;>
    apply allows.weaken <;> simp [Zone.lower, State.safety]

/-- Where every cell has a number, every reply may be left due. -/
theorem Covered.all {s : State T} {c} (whole : T.whole) (rule : T.game.rule = .freestyle)
    (empty : s.stones.get c = 0) :
    Covered T s.stones (fun _ => True) ⟨s.counts, .ofNat (2 ^ T.size - 1), 0, []⟩ := by
  intro M R allows
  have free : T.game.Free R (M.place c) := ⟨M.on_board c, allows.marks c (by simp) ((M.position_none ..).mpr empty)⟩
  refine ⟨⟨⟨_, free⟩, fun fouls => by simpa [rule] using (fouls _ free).1⟩,
    fun x free => ⟨s.safe (by apply allows.weaken <;> simp [State.safety]) free.2, fun out => ?_⟩⟩
  obtain ⟨c, e⟩ := M.all_named whole x free.1
  exact absurd e (out c trivial)

theorem Covered.mono {due' : Fin T.size → Prop} (h : Covered T s due z)
    (more : ∀ c, s.get c = 0 → due c → due' c) : Covered T s due' z := by
  intro M R allows
  refine ⟨(h M R allows).1, fun x free => ?_⟩
  obtain ⟨safe, wins⟩ := (h M R allows).2 x free
  refine ⟨safe, fun out => wins fun c hc e => ?_⟩
  subst e
  exact out c (more c (allows.empty free.2) hc) rfl

/-- Two threats of five cannot both be blocked. -/
theorem Covered.double {a b : Fin T.size} {lanes m m' c c'} (ne : a ≠ b)
    (ha : Covered T s (· = a) ⟨lanes, m, c, []⟩) (hb : Covered T s (· = b) ⟨lanes, m', c', []⟩) :
    Covered T s (fun _ => False) ⟨lanes, m ||| m', c ||| c', []⟩ := by
  intro M R allows
  have ha := ha M R (by apply allows.weaken <;> simp +contextual)
  have hb := hb M R (by apply allows.weaken <;> simp +contextual)
  refine ⟨ha.1, fun x free => ⟨(ha.2 x free).1, fun _ => ?_⟩⟩
  by_cases e : M.place a = x
  · exact (hb.2 x free).2 (by grind)
  · exact (ha.2 x free).2 (by grind)

/-- A reply is no longer due once the position after it is won. -/
theorem Covered.reply {r wanted} (h : Covered T s due z) (after : Won T (s.set r 2) T.me y)
    (unpaired : ∀ p ∈ y.pairs, ¬p.Has r) :
    Covered T s (fun c => due c ∧ c ≠ r) (z.join (y.restrict s wanted)) := by
  intro M R allows
  obtain ⟨before, below⟩ := Zone.of_join allows
  refine ⟨(h M R before).1, fun x free => ?_⟩
  obtain ⟨safe, wins⟩ := (h M R before).2 x free
  refine ⟨safe, fun out => ?_⟩
  by_cases e : M.place r = x
  · subst e
    exact fun _ => after M _ (M.position_set_theirs .. ▸ (Zone.of_restrict below).put _ free.2 unpaired)
  · exact wins (by grind)

theorem Covered.demand (h : Covered T s due z) (needs) : Covered T s due (z.demand needs) :=
  fun M R allows => h M R (Zone.of_demand allows)

/-- Nor is one that is forbidden. -/
theorem Covered.forbidden {r needs} (h : Covered T s due z) (ban : Verdict T s T.me.other r True needs) :
    Covered T s (fun c => due c ∧ c ≠ r) (z.demand needs) := by
  intro M R allows
  have ban := (ban M _ R allows (Zone.meets_demand ..)).mpr trivial
  obtain ⟨room, replies⟩ := h.demand needs M R allows
  refine ⟨room, fun x free => ⟨(replies x free).1, fun out legal => (replies x free).2 (fun c hc e => ?_) legal⟩⟩
  exact out c ⟨hc, fun same => legal (e ▸ same ▸ ban)⟩ e

theorem Covered.done (h : Covered T s (fun _ => False) z) : Won T s T.me.other z := fun M R allows =>
  have ⟨room, replies⟩ := h M R allows
  .wait room.1 (fun x free => (replies x free).1) (fun x free => (replies x free).2 (by simp)) room.2

/-! ## Spare fours -/

/-- Whether the pair can be exchanged without leaving the zone. -/
def Zone.rests (z : Zone T.size) (p : Pair T.size) : Bool :=
  p ∈ z.pairs ∧ p.a ≠ p.b ∧ z.upsets p = false ∧ ∀ q ∈ z.pairs, q = p ∨ ¬q.Has p.a ∧ ¬q.Has p.b

theorem Allows.exchange {M : Model T} {B R p} {a b : Fin T.size} (h : Allows M B z R) (rests : z.rests p)
    (cells : p = ⟨a, b⟩ ∨ p = ⟨b, a⟩) (ha : R (M.place a) = none) (hb : R (M.place b) = none) :
    Allows M B z ((R.put (M.place a) T.me.other).put (M.place b) T.me) := by
  obtain ⟨mem, ne, calm, alone⟩ := of_decide_eq_true rests
  have calmA := Zone.of_not_upsets calm (c := a) (by grind)
  have calmB := Zone.of_not_upsets calm (c := b) (by grind)
  refine ⟨?_, ?_, ?_, ?_, fun q m => ?_, h.lanes_of (by grind) (by grind)⟩
  · have := h.keeps; grind
  · have := h.named; have := M.name_place b; grind
  · have := h.marks; grind
  · have := h.clear; grind
  · have := h.pairs q m
    have := alone q m
    rcases cells with rfl | rfl <;> grind

/-- Replies on resting pairs need no proof: the winner takes the other cell, and one pair less is left. -/
theorem Covered.rest {pairs : List (Pair T.size)} (h : Covered T s (fun c => ∃ p ∈ pairs, p.Has c) z)
    (rests : ∀ p ∈ pairs, z.rests p) (blocks : ∀ p ∈ pairs, z.mayBlock s p) : Won T s T.me.other z := by
  intro M R
  generalize count : pairs.countP (fun p => R (M.place p.a) = none) = n
  induction n using Nat.strongRecOn generalizing R with | ind n ih
  intro allows
  obtain ⟨room, replies⟩ := h M R allows
  refine .wait room.1 (fun x free => (replies x free).1) (fun x free legal => ?_) room.2
  by_cases paired : ∃ p ∈ pairs, ∃ a b, (p = ⟨a, b⟩ ∨ p = ⟨b, a⟩) ∧ M.place a = x
  · clear legal
    obtain ⟨p, mem, a, b, cells, rfl⟩ := paired
    obtain ⟨listed, ne, _⟩ := of_decide_eq_true (rests p mem)
    have exchanged := allows.pairs p listed
    have ha := free.2
    have hb : R (M.place b) = none := by rcases cells with rfl | rfl <;> grind
    refine .move (x := M.place b) ⟨M.on_board b, by grind⟩ (allows.block (blocks p mem) cells ha hb)
      (ih _ ?_ _ rfl (allows.exchange (rests p mem) cells ha hb))
    exact count ▸ countP_lt mem (by grind) (by grind) (by grind)
  · refine (replies x free).2 (fun c ⟨p, mem, has⟩ e => paired ⟨p, mem, c, ?_⟩) legal
    rcases has with rfl | rfl
    · exact ⟨p.b, .inl rfl, e⟩
    · exact ⟨p.a, .inr rfl, e⟩

/-- A pair that is won in each of its three states need not be kept empty. -/
theorem Won.tolerate {p : Pair T.size} {za zb turn} (h : Won T s turn z)
    (ha : Won T ((s.set p.a 2).set p.b 1) turn za) (hb : Won T ((s.set p.b 2).set p.a 1) turn zb) :
    Won T s turn ((z.release p).join ((za.release p).join (zb.release p))) := by
  intro M R allows
  obtain ⟨neither, either⟩ := Zone.of_join allows
  obtain ⟨first, second⟩ := Zone.of_join either
  rcases neither.pairs p (Zone.mem_release.mpr (.inl rfl)) with e | e | e
  · have a := (M.position_none ..).mpr (allows.empty e.1)
    have b := (M.position_none ..).mpr (allows.empty e.2)
    exact h M R (Zone.of_release neither (by grind) (by simp))
  · apply hb M R (Zone.of_release second _ _) <;>
      simp only [M.position_set_mine, M.position_set_theirs] <;> grind
  · apply ha M R (Zone.of_release first _ _) <;>
      simp only [M.position_set_mine, M.position_set_theirs] <;> grind

end Five
