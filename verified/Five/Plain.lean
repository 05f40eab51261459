import Five.Gaps
import Five.State

/-!
A quick test that Black's move is *plainly* legal: it makes no overline, and at most one four and one
apparent three. It settles nearly every move, and leaves the rest to `Game.foul`.
-/
namespace Five

variable {n : Nat} (s : Stones n) (black : UInt8)

/-- The byte at a distance along a ray, or 3 where there is no cell. -/
@[inline] def Stones.look (ray : Array Nat) (i : Nat) : UInt8 :=
  if h : i < ray.size then if h : ray[i] < n then s.get ⟨ray[i], h⟩ else 3 else 3

/-- The first gap from the distance `i` on. -/
def Stones.gap (ray : Array Nat) (i : Nat) : Nat :=
  if i < ray.size ∧ s.look ray i = black then gap ray (i + 1) else i
termination_by ray.size - i

@[inline] def Stones.secondGap (ray : Array Nat) (first : Nat) : Nat :=
  if s.look ray first = 0 then s.gap black ray (first + 1) else first

abbrev Stones.Roomy (ray : Array Nat) (second : Nat) : Prop := s.look ray second = 0 ∧ s.look ray (second + 1) ≠ black

/-- 64 times the weight of a line, plus the index of its span up to the second gaps. A weight of 16 gives up. -/
def Line.survey (line : Line) : Nat :=
  let a := s.gap black line.ahead 1
  let a' := s.gap black line.behind 1
  let b := s.secondGap black line.ahead a
  let b' := s.secondGap black line.behind a'
  if a + a' > 6 ∨ b > 7 ∨ b' > 7 then 1024 else
  let four : Bool := a < b ∧ b + a' = 6
  let four' : Bool := a' < b' ∧ b' + a = 6
  if four ∧ four' ∧ a + a' ≠ 5 then 1024 else
  let three : Bool := a < b ∧ b + a' = 5 ∧ s.Roomy black line.ahead b ∧ b' = a' + 1 ∨
    a' < b' ∧ b' + a = 5 ∧ s.Roomy black line.behind b' ∧ b = a + 1
  (if three then 512 else 0) + (if four ∨ four' then 64 else 0) + (8 * b + b')

@[inline] def Line.span (line : Line) (survey : Nat) : Bits := line.spans.getD (survey % 64) 0

/-- If the move is plainly legal, hands its four surveys to `found`. -/
@[inline] def Star.plain {α} (star : Star) (found : Nat → Nat → Nat → Nat → α) : Option α :=
  let a := star.across.survey s black
  let b := star.up.survey s black
  let c := star.rising.survey s black
  let d := star.falling.survey s black
  let weight := a / 64 + b / 64 + c / 64 + d / 64
  if weight % 8 ≤ 1 ∧ weight < 16 then some (found a b c d) else none

variable {T : Table}

/-- Whether a black move is plainly legal. Nothing is proved of it, since it only spares the search for a ban. -/
def Table.isPlain (T : Table) (s : Stones T.size) (c : Fin T.size) : Bool :=
  T.stars[c.val]?.any fun star => (star.plain s (if T.me = .black then 1 else 2) fun _ _ _ _ => ()).isSome

/-- If the move of a winning Black is plainly legal, the cells on which a further black stone could change that. -/
def Table.plainGrounds (T : Table) (s : Stones T.size) (c : Fin T.size) : Option Bits :=
  if h : c.val < T.stars.size then
    let star := T.stars[c.val]
    star.plain s 1 fun a b c d => star.across.span a ||| star.up.span b ||| star.rising.span c ||| star.falling.span d
  else none

theorem Stones.look_rayOf {find x d i} (small : i < 9) :
    s.look (rayOf (n := n) find x d) i = (find (step x d i)).elim 3 s.get := by
  cases e : find (step x d i) <;> simp [look, rayOf, small, e]

theorem Stones.gap_spec (ray i) : i ≤ s.gap 1 ray i ∧ s.look ray (s.gap 1 ray i) ≠ 1 ∧
    ∀ j, i ≤ j → j < s.gap 1 ray i → s.look ray j = 1 := by
  fun_induction Stones.gap <;> grind [Stones.look]

/-- Along the ray, `p` has these stones and perhaps more, but no further black one up to `reach`. -/
def Stones.Shows (g : Game) (p : Position) (x d : Cell) (ray : Array Nat) (reach : Nat) : Prop :=
  ∀ i : Nat, 0 < i → i < 9 → (s.look ray i = 1 → g.isBlack p (step x d i)) ∧
    (g.Free p (step x d i) → s.look ray i = 0) ∧ (i ≤ reach → g.isBlack p (step x d i) → s.look ray i = 1)

variable {s} {g : Game} {p : Position} {x d : Cell}

theorem Stones.Shows.gaps {ray a b} (h : s.Shows g p x d ray b) (ha : s.gap 1 ray 1 = a)
    (hb : s.secondGap 1 ray a = b) (near : b ≤ 7) : g.Gaps p x d a b (s.Roomy 1 ray b) := by
  have first := ha ▸ s.gap_spec ray 1
  have second : a ≤ b ∧ (s.look ray a = 0 → a < b) ∧ s.look ray b ≠ 1 ∧ ∀ j, a < j → j < b → s.look ray j = 1 := by
    have := s.gap_spec ray (a + 1)
    grind [secondGap]
  have atFirst := h a (by omega) (by omega)
  have atSecond := h b (by omega) (by omega)
  have beyond := (h (b + 1) (by omega) (by omega)).1
  refine ⟨by omega, fun i low high ne => ?_, by grind, by grind, by grind, by grind⟩
  obtain ⟨i, rfl⟩ := Int.eq_ofNat_of_zero_le (Int.le_of_lt low)
  refine (h i (by omega) (by omega)).1 ?_
  by_cases lt : i < a
  · exact first.2.2 i (by omega) lt
  · exact second.2.2.2 i (by omega) (by omega)

theorem Line.weighs {line : Line} {v} (e : line.survey s 1 = v) (light : v < 1024) (direction : d ∈ directions)
    (stone : g.isBlack p x) (ahead : s.Shows g p x d line.ahead (v % 64 / 8))
    (behind : s.Shows g p x (opposite d) line.behind (v % 8)) :
    g.Weighs p x d (v / 64) ∧ g.Weighs p x (opposite d) (v / 64) := by
  unfold survey at e
  extract_lets a a' b b' four four' three at e
  split at e
  · omega
  split at e
  · omega
  have parts : v % 64 / 8 = b ∧ v % 8 = b' ∧ v / 64 % 8 ≤ 1 ∧ (four ∨ four' → v / 64 % 8 = 1) ∧ (three → 8 ≤ v / 64) := by
    have digits : ∀ b ≤ 7, ∀ b' ≤ 7, ∀ three four : Bool,
        let v := (if three then 512 else 0) + (if four then 64 else 0) + (8 * b + b')
        v % 64 / 8 = b ∧ v % 8 = b' ∧ v / 64 % 8 ≤ 1 ∧ (four → v / 64 % 8 = 1) ∧ (three → 8 ≤ v / 64) := by decide
    simpa only [Bool.or_eq_true, e] using digits b (by omega) b' (by omega) three (four || four')
  have h := (parts.1 ▸ ahead).gaps (a := a) rfl rfl (by omega)
  have h' := (parts.2.1 ▸ behind).gaps (a := a') rfl rfl (by omega)
  have back := (opposite_opposite d).symm ▸ h
  have := h.order; have := h'.order
  have := h.run (by omega); have := h'.run (by omega)
  have f := h.four h' stone (by omega)
  have f' := h'.four back stone (by omega)
  have t := h.three h' stone (by omega) (List.mem_append_left _ direction)
  have t' := h'.three back stone (by omega) (List.mem_append_right _ (List.mem_map_of_mem direction))
  replace f (h) : four := decide_eq_true (f h)
  replace f' (h) : four' := decide_eq_true (f' h)
  replace t (h) : three := decide_eq_true (.inl (t h))
  replace t' (h) : three := decide_eq_true (.inr (t' h))
  clear ahead behind h h' back e
  clear_value three four four' b b' a a'
  simp only [Game.Weighs, Game.length, opposite_opposite]
  grind

variable {s : Stones T.size} {R : Position} {c : Fin T.size} (M : Model T)
  (renju : T.game.rule = .renju) (me : T.me = .black) (whole : T.whole)
  (keeps : ∀ x c, M.position s x = some c → R x = some c)
include renju me whole keeps

theorem Model.shows {reach} (ray : d ∈ rays)
    (clear : ∀ i e, 0 < i → i ≤ reach → T.find (step x d (i : Nat)) = some e → R (M.place e) = some T.me →
      M.position s (M.place e) = some T.me) :
    s.Shows T.game (R.put x .black) x d (rayOf T.find x d) reach := by
  intro i pos small
  have ne : step x d i ≠ x := fun e => by have := (step_inj ray).mp (e.trans (step_zero x d).symm); omega
  have clear e := clear i e pos
  simp only [s.look_rayOf small, Game.isBlack, Game.Free, Position.put, ne, if_false, decide_eq_true_eq, ← me]
  generalize step x d i = y at *
  rw [← (M.fixed renju).1] at clear ⊢
  cases name : M.name y with
  | none =>
    have off : ¬T.game.board.has y := fun has => by
      obtain ⟨e, rfl⟩ := M.all_named whole y has
      simp at name
    simp [off]
  | some e =>
    obtain rfl := (M.name_eq ..).mp name
    simp only [Option.elim, ← M.position_mine, ← M.position_none, M.on_board, true_and]
    refine ⟨keeps _ _, fun free => ?_, fun near => clear e near name⟩
    exact Option.eq_none_iff_forall_ne_some.mpr fun colour h => by simp [keeps _ _ h] at free

omit whole in
/-- A plainly legal move stays legal with any further stones but black ones on its grounds. -/
theorem Model.not_foul {grounds depth} (plain : T.plainGrounds s c = some grounds)
    (clear : ∀ e : Fin T.size, grounds.testBit e → R (M.place e) = some T.me → M.position s (M.place e) = some T.me) :
    T.game.foul depth R (M.place c) = false := by
  unfold Table.plainGrounds at plain
  split at plain
  case isFalse => cases plain
  obtain ⟨whole, star⟩ := T.stars_eq c ‹_›
  simp only [star, Star.plain, Star.of, ← (M.fixed renju).2, Option.ite_none_right_eq_some, Option.some.injEq] at plain
  obtain ⟨light, rfl⟩ := plain
  refine Game.not_foul (fun d => (Line.of T.find (M.place c) d).survey s 1 / 64) (fun d direction => ?_)
    (by simpa [directions, Nat.add_assoc] using light)
  generalize e : (Line.of T.find (M.place c) d).survey s 1 = v
  have among : v < 1024 ∧ ∀ e : Fin T.size, ((Line.of T.find (M.place c) d).span v).testBit e →
      R (M.place e) = some T.me → M.position s (M.place e) = some T.me := by
    simp only [directions, List.mem_cons, List.not_mem_nil, or_false] at direction
    rcases direction with rfl | rfl | rfl | rfl <;> subst e <;>
      exact ⟨by omega, fun e h => clear e (by simp [h])⟩
  rw [Line.span, show v % 64 = 8 * (v % 64 / 8) + v % 8 by omega] at among
  exact Line.weighs e among.1 direction (by simp [Game.isBlack, Position.put, M.on_board])
    (M.shows renju me whole keeps (List.mem_append_left _ direction) fun _ e pos near found =>
      among.2 e (Line.mem_spans (by omega) (by omega) pos (.inl ⟨near, found⟩)))
    (M.shows renju me whole keeps (List.mem_append_right _ (List.mem_map_of_mem direction)) fun _ e pos near found =>
      among.2 e (Line.mem_spans (by omega) (by omega) pos (.inr ⟨near, found⟩)))

end Five
