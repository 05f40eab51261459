import Five.Window

/-! Mirror images and shifts, and that a win survives those that keep the board. -/
namespace Five

/-- Swaps x and y, then negates them, then shifts. -/
structure Map where
  swap : Bool := false
  flipX : Bool := false
  flipY : Bool := false
  dx : Int := 0
  dy : Int := 0
  deriving DecidableEq, Hashable

namespace Map

/-- The map `s,dx,dy` of a certificate. -/
def numbered (s : Nat) (dx dy : Int) : Map := ⟨s.testBit 2, s.testBit 0, s.testBit 1, dx, dy⟩

@[inline] def turn (m : Map) (x : Cell) : Cell :=
  let u := if m.swap then x.2 else x.1
  let v := if m.swap then x.1 else x.2
  (if m.flipX then -u else u, if m.flipY then -v else v)

def apply (m : Map) (x : Cell) : Cell := ((m.turn x).1 + m.dx, (m.turn x).2 + m.dy)

def inverse (m : Map) : Map :=
  let back : Map := if m.swap then ⟨true, m.flipY, m.flipX, 0, 0⟩ else ⟨false, m.flipX, m.flipY, 0, 0⟩
  { back with dx := -(back.turn (m.dx, m.dy)).1, dy := -(back.turn (m.dx, m.dy)).2 }

/-- `inner`, and then `outer`. -/
def after (outer inner : Map) : Map :=
  let (dx, dy) := outer.apply (inner.dx, inner.dy)
  ⟨outer.swap != inner.swap, outer.flipX != (if outer.swap then inner.flipY else inner.flipX),
    outer.flipY != (if outer.swap then inner.flipX else inner.flipY), dx, dy⟩

@[simp] theorem inverse_apply (m : Map) (x) : m.inverse.apply (m.apply x) = x := by
  rcases m with ⟨_ | _, _ | _, _ | _, dx, dy⟩ <;> ext <;> simp [apply, inverse, turn] <;> omega

@[simp] theorem apply_inverse (m : Map) (x) : m.apply (m.inverse.apply x) = x := by
  rcases m with ⟨_ | _, _ | _, _ | _, dx, dy⟩ <;> ext <;> simp [apply, inverse, turn] <;> omega

@[simp] theorem apply_inj (m : Map) {x y} : m.apply x = m.apply y ↔ x = y :=
  ⟨fun h => by simpa using congrArg m.inverse.apply h, congrArg _⟩

theorem apply_step (m : Map) (x d n) : m.apply (step x d n) = step (m.apply x) (m.turn d) n := by
  rcases m with ⟨_ | _, _ | _, _ | _, dx, dy⟩ <;> ext <;> simp [apply, turn, step, Int.mul_neg] <;> omega

theorem turn_direction (m : Map) : ∀ d ∈ directions,
    m.turn d ∈ directions ∨ (-(m.turn d).1, -(m.turn d).2) ∈ directions := by
  rcases m with ⟨_ | _, _ | _, _ | _, dx, dy⟩ <;> simp [turn, directions]

/-- The image of a window is a window, perhaps read from its other end. -/
theorem image (m : Map) (g : Game) {w : Window} (h : w.direction ∈ directions) :
    ∃ v : Window, v.direction ∈ directions ∧ (∀ y, y ∈ v.cells ↔ y ∈ w.cells.map m.apply) ∧
      ∀ y, y ∈ v.ends g ↔ y ∈ (w.ends g).map m.apply := by
  rcases m.turn_direction _ h with h | h
  · refine ⟨⟨m.apply w.start, m.turn w.direction⟩, h, by simp [Window.cells, apply_step], ?_⟩
    unfold Window.ends
    split <;> simp [apply_step]
  · have back (x d : Cell) i : step (step x d 4) (-d.1, -d.2) i = step x d (4 - i) := by
      simp only [step]; grind
    refine ⟨⟨step (m.apply w.start) (m.turn w.direction) 4, _⟩, h, ?_, ?_⟩
    · simp [Window.cells, apply_step, back]; grind
    · unfold Window.ends
      split <;> simp [apply_step, back, or_comm]

/-- The map keeps the board, and takes the position `p` to `q`. -/
def Takes (m : Map) (g : Game) (p q : Position) : Prop :=
  ∀ x, g.board.has (m.apply x) = g.board.has x ∧ q (m.apply x) = p x

variable {m : Map} {g : Game} {p q : Position}

theorem Takes.inverse (h : m.Takes g p q) : m.inverse.Takes g q p := fun x => by
  have := h (m.inverse.apply x)
  simp only [apply_inverse] at this
  simp [this]

theorem Takes.put (h : m.Takes g p q) (x c) : m.Takes g (p.put x c) (q.put (m.apply x) c) :=
  fun y => by simp [Position.put, h y]

theorem Takes.free (h : m.Takes g p q) {x} : g.Free q (m.apply x) ↔ g.Free p x := by
  simp [Game.Free, h x]

theorem Takes.makesFive (h : m.Takes g p q) {c x} (five : g.MakesFive p c x) :
    g.MakesFive q c (m.apply x) := by
  obtain ⟨w, valid, mem, row, ends⟩ := makesFive_iff.mp five
  obtain ⟨v, direction, cells, beyond⟩ := m.image g valid.1
  refine makesFive_iff.mpr ⟨v, ⟨direction, ?_⟩, (cells _).mpr (List.mem_map_of_mem mem), ?_, fun e => ?_⟩ <;>
    simp only [cells, beyond, List.forall_mem_map, h _]
  · exact valid.2
  · exact fun y hy ne => row y hy (by simpa using ne)
  · exact ends e

theorem turn_opposite (m : Map) (d) : opposite (m.turn d) = m.turn (opposite d) := by
  rcases m with ⟨_ | _, _ | _, _ | _, dx, dy⟩ <;> simp [turn, opposite]

theorem turn_inj (m : Map) {d e} : m.turn d = m.turn e ↔ d = e := by
  rcases m with ⟨_ | _, _ | _, _ | _, dx, dy⟩ <;> simp [turn, Prod.ext_iff, and_comm]

theorem exists_ray (m : Map) (P : Cell → Prop) : (∃ d ∈ rays, P d) ↔ ∃ d ∈ rays, P (m.turn d) := by
  have permutes : ∀ swap x y, ∀ d ∈ rays, turn ⟨swap, x, y, 0, 0⟩ d ∈ rays ∧
      ∃ e ∈ rays, turn ⟨swap, x, y, 0, 0⟩ e = d := by decide
  have permutes : ∀ d ∈ rays, m.turn d ∈ rays ∧ ∃ e ∈ rays, m.turn e = d := permutes m.swap m.flipX m.flipY
  refine ⟨fun ⟨d, mem, h⟩ => ?_, fun ⟨d, mem, h⟩ => ⟨_, (permutes d mem).1, h⟩⟩
  obtain ⟨e, ray, rfl⟩ := (permutes d mem).2
  exact ⟨e, ray, h⟩

section
variable (h : m.Takes g p q) (x d : Cell)
include h

theorem Takes.run : g.run q (m.apply x) (m.turn d) = g.run p x d := by
  simp only [Game.run, Game.isBlack, ← apply_step, h _]

theorem Takes.length : g.length q (m.apply x) (m.turn d) = g.length p x d := by
  simp only [Game.length, turn_opposite, h.run]

theorem Takes.next : g.next q (m.apply x) (m.turn d) = m.apply (g.next p x d) := by
  simp only [Game.next, h.run, apply_step]

theorem Takes.exactFive : g.exactFive q (m.apply x) = g.exactFive p x := by
  simp only [Game.exactFive, decide_eq_decide]
  rw [m.exists_ray]
  simp only [h.length]

theorem Takes.four : g.fourTowards q (m.apply x) (m.turn d) = g.fourTowards p x d := by
  refine decide_eq_decide.mpr ?_
  simp only [h.next, h.length, h.free]

theorem Takes.three : g.threeTowards q (m.apply x) (m.turn d) = g.threeTowards p x d := by
  refine decide_eq_decide.mpr ?_
  simp only [Game.straightFour, decide_eq_true_eq, h.next, h.free, turn_opposite, (h.put _ _).length, (h.put _ _).four]

theorem Takes.shape {a b : Cell → Bool} (same : ∀ d, b (m.turn d) = a d) :
    g.foulShape q (m.apply x) b = g.foulShape p x a := by
  simp only [Game.foulShape, decide_eq_decide]
  refine or_congr ?_ (or_congr ?_ ?_) <;> rw [m.exists_ray]
  · simp only [h.length]
  all_goals
    refine exists_congr fun d => and_congr_right fun _ => ?_
    rw [m.exists_ray]
    simp only [h.four, h.length, same, turn_opposite, ne_eq, turn_inj]

end

theorem Takes.forbidden (h : m.Takes g p q) {c x} : g.Forbidden q c (m.apply x) ↔ g.Forbidden p c x := by
  have foul depth : g.foul depth q (m.apply x) = g.foul depth p x := by
    induction depth generalizing p q x with
    | zero => rfl
    | succ depth ih =>
      have after := h.put x .black
      simp only [Game.foul, after.exactFive]
      congr 1
      exact after.shape x fun d => by simp only [after.three, after.next, after.exactFive, ih after]
  simp only [Game.Forbidden, foul]

theorem Takes.wins (h : m.Takes g p q) {me turn} (wins : g.Wins me p turn) : g.Wins me q turn := by
  induction wins generalizing q with
  | five free five => exact .five (h.free.mpr free) (h.makesFive five)
  | move free legal _ ih => exact .move (h.free.mpr free) (mt h.forbidden.mp legal) (ih (h.put _ _))
  | wait room safe _ _ ih stuck =>
    obtain ⟨x, free⟩ := room
    refine .wait ⟨_, h.free.mpr free⟩ (fun y free five => ?_) (fun y free legal => ?_) fun fouls => ?_
    · exact safe _ (h.inverse.free.mpr free) (h.inverse.makesFive five)
    · exact ih _ (h.inverse.free.mpr free) (mt h.inverse.forbidden.mp legal)
        (by simpa using h.put (m.inverse.apply y) me.other)
    · exact stuck (fun x free => h.forbidden.mp (fouls _ (h.free.mpr free))) h

theorem Takes.refutes (h : m.Takes g p p) {me x} (image : g.Refutes me p (m.apply x)) :
    g.Refutes me p x :=
  ⟨fun five => image.1 (h.makesFive five), (h.put x me.other).inverse.wins image.2⟩

end Map
end Five
