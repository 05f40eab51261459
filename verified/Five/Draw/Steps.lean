import Five.Draw.Blockade

/-! The steps of a proof that the colour `me`, the attacker, cannot force a win. -/
namespace Five

variable {g : Game} {me : Colour} {p : Position}

@[simp] theorem Colour.other_other (c : Colour) : c.other.other = c := by cases c <;> rfl

theorem Game.Wins.mine {turn} (h : g.Wins me p turn) (e : turn = me) :
    ∃ x, g.Free p x ∧ (g.MakesFive p me x ∨ ¬g.Forbidden p me x ∧ g.Wins me (p.put x me) me.other) := by
  cases h with
  | five free five => exact ⟨_, free, .inl five⟩
  | move free legal wins => exact ⟨_, free, .inr ⟨legal, wins⟩⟩
  | wait => exact absurd e me.other_ne

theorem Game.Wins.theirs {turn x} (h : g.Wins me p turn) (e : turn = me.other) (free : g.Free p x) :
    ¬g.MakesFive p me.other x ∧ (¬g.Forbidden p me.other x → g.Wins me (p.put x me.other) me) := by
  cases h with
  | five | move => exact absurd e.symm me.other_ne
  | wait _ safe wins => exact ⟨safe x free, wins x free⟩

def Game.windows (g : Game) : List Window :=
  (g.board.cells.flatMap fun x => directions.map (Window.mk x)).filter (·.Valid g)

theorem Game.mem_windows (bounded : g.board ≠ .unbounded) {w : Window} (valid : w.Valid g) : w ∈ g.windows :=
  List.mem_filter.mpr ⟨List.mem_flatMap.mpr ⟨w.start,
    (Board.mem_cells bounded).mpr (valid.2 _ (by simp [Window.cells])), List.mem_map_of_mem valid.1⟩,
      decide_eq_true valid⟩

instance {w : Window} : Decidable (w.Open g me p) := by unfold Window.Open; infer_instance

/-- The blockade is intact, and blocks each window that is still open to the attacker. -/
def Blockade.Guards (b : Blockade) (g : Game) (me : Colour) (p : Position) : Prop :=
  b.Intact (p · = some me) (p · = some me.other) ∧ ∀ w : Window, w.Valid g → w.Open g me.other p → b.blocks w.cells

namespace Blockade.Guards

variable {b : Blockade} {x : Cell}

theorem of (h : b.Guards g me p) {q : Position} {A D} (intact : b.Intact A D)
    (keeps : ∀ x c, p x = some c → q x = some c) (attacker : ∀ x, q x = some me ↔ A x)
    (defender : ∀ x, D x → q x = some me.other) : b.Guards g me q :=
  ⟨b.stay intact (fun x _ => attacker x) defender, fun w valid isOpen => h.2 w valid (isOpen.mono keeps)⟩

theorem spare (h : b.Guards g me p) (free : p x = none) : b.Guards g me (p.put x me.other) :=
  h.of h.1 (by grind) (by grind) (by grind)

theorem no_five (h : b.Guards g me p) (free : p x = none) : ¬g.MakesFive p me x := by
  rw [makesFive_iff]
  rintro ⟨w, valid, _, row, ends⟩
  have blocks := h.2 w valid ⟨fun y mem => by
    by_cases e : y = x
    · simp [e, free]
    · simp [row y mem e, me.other_ne.symm], by simpa using ends⟩
  obtain ⟨D, intact⟩ : ∃ D, b.Intact (Cells.add (p · = some me) x) D :=
    (answerAny h.1 (x := x) (by simp [free]) (by simp [free])).elim (⟨_, ·⟩) fun ⟨_, _, _, h⟩ => ⟨_, h⟩
  obtain ⟨y, mem, _, missing⟩ := of_blocks intact blocks
  exact missing (Classical.or_iff_not_imp_left.mpr (row y mem))

/-- After the attacker's move the blockade guards the position as it is, or after an answer. -/
theorem answer (h : b.Guards g me p) (free : p x = none) : b.Guards g me (p.put x me) ∨
    ∃ y ∈ b.carrier, p.put x me y = none ∧ b.Guards g me ((p.put x me).put y me.other) := by
  rcases answerAny h.1 (x := x) (by simp [free]) (by simp [free]) with intact | ⟨y, mem, missing, intact⟩
  · exact .inl (h.of intact (by grind) (by simp only [Cells.add]; grind) (by grind))
  simp only [Cells.add, not_or] at missing
  cases e : p y with
  | none =>
    exact .inr ⟨y, mem, by grind,
      h.of intact (by grind) (by simp only [Cells.add]; grind) (by simp only [Cells.add]; grind)⟩
  | some c =>
    have theirs : p y = some me.other := by have := c.eq_or_other me; grind
    refine .inl (h.of intact (by grind) (by simp only [Cells.add]; grind) ?_)
    rintro z (rfl | _) <;> grind

/-- The defender needs all his moves to be legal, so he may not be Black under Renju. -/
theorem not_wins (h : b.Guards g me p) (onBoard : ∀ x ∈ b.carrier, g.board.has x)
    (unbound : ¬(g.rule = .renju ∧ me.other = .black)) (turn) : ¬g.Wins me p turn := by
  intro wins
  replace h : b.Guards g me p ∨
      turn = me.other ∧ ∃ y ∈ b.carrier, p y = none ∧ b.Guards g me (p.put y me.other) := .inl h
  have legal {q x} : ¬g.Forbidden q me.other x := fun h => unbound ⟨h.1, h.2.1⟩
  induction wins with
  | five free five => exact (h.resolve_right fun h => me.other_ne h.1.symm).no_five free.2 five
  | move free _ _ ih => exact ih (((h.resolve_right fun h => me.other_ne h.1.symm).answer free.2).imp_right (⟨rfl, ·⟩))
  | wait room _ _ _ ih =>
    rcases h with h | ⟨_, y, mem, free, h⟩
    · obtain ⟨x, free⟩ := room
      exact ih x free legal (.inl (h.spare free.2))
    · exact ih y ⟨onBoard y mem, free⟩ legal (.inl h)

end Blockade.Guards
end Five
