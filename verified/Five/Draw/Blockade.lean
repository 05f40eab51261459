import Five.Setup

/-! Blockades, as in docs/draw-proofs.md: strategies that only block, and hold no position. -/
namespace Five

abbrev Cells := Cell → Prop

def Cells.add (set : Cells) (x : Cell) : Cells := fun y => y = x ∨ set y

/-- A way to keep the attacker from filling any of the `targets`, by answers within the `carrier`. -/
structure Blockade where
  carrier : List Cell
  targets : List (List Cell)
  /-- It is intact when the attacker has the cells `A`, and the defender `D`. -/
  Intact : (A D : Cells) → Prop
  start : ∀ A D, (∀ x ∈ carrier, ¬A x) → Intact A D
  stay : ∀ {A D A' D'}, Intact A D → (∀ x ∈ carrier, A' x ↔ A x) → (∀ x, D x → D' x) → Intact A' D'
  answer : ∀ {A D x}, Intact A D → x ∈ carrier → ¬A x → ¬D x →
    Intact (A.add x) D ∨ ∃ y ∈ carrier, ¬A.add x y ∧ Intact (A.add x) (D.add y)
  holds : ∀ {A D}, Intact A D → ∀ t ∈ targets, ∃ x ∈ t, x ∈ carrier ∧ ¬A x

namespace Blockade

def blocks (b : Blockade) (window : List Cell) : Bool := b.targets.any (·.all (· ∈ window))

theorem of_blocks {b : Blockade} {A D window} (intact : b.Intact A D) (h : b.blocks window) :
    ∃ x ∈ window, x ∈ b.carrier ∧ ¬A x := by
  obtain ⟨t, mem, inside⟩ := List.any_eq_true.mp h
  obtain ⟨x, mem, rest⟩ := b.holds intact t mem
  exact ⟨x, by simpa using List.all_eq_true.mp inside x mem, rest⟩

theorem more {b : Blockade} {A D} (intact : b.Intact A D) (y) : b.Intact A (D.add y) :=
  b.stay intact (fun _ _ => .rfl) fun _ => .inr

theorem outside {b : Blockade} {A D x} (intact : b.Intact A D) (out : x ∉ b.carrier) : b.Intact (A.add x) D :=
  b.stay intact (fun _ mem => or_iff_right fun e => out (e ▸ mem)) fun _ => id

theorem answerAny {b : Blockade} {A D x} (intact : b.Intact A D) (hA : ¬A x) (hD : ¬D x) :
    b.Intact (A.add x) D ∨ ∃ y ∈ b.carrier, ¬A.add x y ∧ b.Intact (A.add x) (D.add y) :=
  if mem : x ∈ b.carrier then b.answer intact mem hA hD else .inl (outside intact mem)

def empty : Blockade := ⟨[], [], fun _ _ => True, by simp, by simp, by simp, by simp⟩

def pair (a b : Cell) (ne : a ≠ b) : Blockade where
  carrier := [a, b]
  targets := [[a, b]]
  Intact A D := (A a → D b ∧ ¬A b) ∧ (A b → D a ∧ ¬A a)
  start := by simp +contextual
  stay intact same more := by
    have := same a (by simp); have := same b (by simp); have := more a; have := more b
    grind
  answer {A D x} intact mem hA hD := by
    have ne' := ne.symm
    rcases (by simpa using mem : x = a ∨ x = b) with e | e <;> subst e
    · exact .inr ⟨b, by simp, by simp only [Cells.add]; grind⟩
    · exact .inr ⟨a, by simp, by simp only [Cells.add]; grind⟩
  holds {A _} intact := List.forall_mem_singleton.mpr <|
    Classical.byCases (fun h : A a => ⟨b, by simp, by simp, (intact.1 h).2⟩) fun h => ⟨a, by simp, by simp, h⟩

/-- Each move is answered in its own part. -/
def beside (a b : Blockade) (apart : ∀ x ∈ a.carrier, x ∉ b.carrier) : Blockade where
  carrier := a.carrier ++ b.carrier
  targets := a.targets ++ b.targets
  Intact A D := a.Intact A D ∧ b.Intact A D
  start A D h := ⟨a.start A D fun x m => h x (by simp [m]), b.start A D fun x m => h x (by simp [m])⟩
  stay intact same more :=
    ⟨a.stay intact.1 (fun x m => same x (by simp [m])) more, b.stay intact.2 (fun x m => same x (by simp [m])) more⟩
  answer {A D x} intact mem hA hD := by
    rcases List.mem_append.mp mem with mem | mem
    · have other := outside intact.2 (apart x mem)
      exact (a.answer intact.1 mem hA hD).imp (⟨·, other⟩)
        fun ⟨y, m, free, h⟩ => ⟨y, by simp [m], free, h, more other y⟩
    · have other := outside intact.1 (apart x · mem)
      exact (b.answer intact.2 mem hA hD).imp (⟨other, ·⟩)
        fun ⟨y, m, free, h⟩ => ⟨y, by simp [m], free, more other y, h⟩
  holds intact t mem := by
    rcases List.mem_append.mp mem with mem | mem
    · exact (a.holds intact.1 t mem).imp fun x h => by simp [h]
    · exact (b.holds intact.2 t mem).imp fun x h => by simp [h]

/-- The promise is about sets of cells, whatever their names. -/
def renamed (b : Blockade) (f back : Cell → Cell) (undo : ∀ x, back (f x) = x) : Blockade :=
  have add (set : Cells) x : (fun y => set.add (f x) (f y)) = Cells.add (fun y => set (f y)) x :=
    funext fun y => propext <| or_congr_left ⟨fun e => by simpa [undo] using congrArg back e, congrArg f⟩
  { carrier := b.carrier.map f
    targets := b.targets.map (·.map f)
    Intact := fun A D => b.Intact (fun x => A (f x)) (fun x => D (f x))
    start := fun _ _ h => b.start _ _ fun _ m => h _ (List.mem_map_of_mem m)
    stay := fun intact same more => b.stay intact (fun _ m => same _ (List.mem_map_of_mem m)) fun _ => more _
    answer := fun {A D _} intact mem hA hD => by
      obtain ⟨x, inside, rfl⟩ := List.mem_map.mp mem
      rw [add]
      exact (b.answer intact inside hA hD).imp_right fun ⟨y, m, free, h⟩ =>
        ⟨f y, List.mem_map_of_mem m, fun h => free (cast (congrFun (add A x) y) h), by rwa [add]⟩
    holds := fun intact _ mem => by
      obtain ⟨t, inside, rfl⟩ := List.mem_map.mp mem
      obtain ⟨x, m, carried, free⟩ := b.holds intact t inside
      exact ⟨f x, List.mem_map_of_mem m, List.mem_map_of_mem carried, free⟩ }

def swapped (b : Blockade) (u v : Cell) : Blockade :=
  let f x := if x = u then v else if x = v then u else x
  b.renamed f f fun x => by
    by_cases a : x = u <;> by_cases b : x = v <;> by_cases c : v = u <;> simp_all [f]

/-- The attacker's first move in the carrier leaves one choice whole, and the defender takes that. -/
def anyOf (choices : List (Cell × Blockade)) (windows : List (List Cell)) (carrier : List Cell) (first : choices ≠ [])
    (inside : ∀ c ∈ choices, c.1 ∈ carrier ∧ ∀ x ∈ c.2.carrier, x ∈ carrier)
    (spare : ∀ x ∈ carrier, ∃ c ∈ choices, c.1 ≠ x ∧ x ∉ c.2.carrier) : Blockade where
  carrier
  targets := (windows.filter fun w => choices.all fun c => c.1 ∈ w || c.2.blocks w).map (·.filter (· ∈ carrier))
  Intact A D := (∀ x ∈ carrier, ¬A x) ∨ ∃ c ∈ choices, D c.1 ∧ ¬A c.1 ∧ c.2.Intact A D
  start _ _ := .inl
  stay intact same more := intact.imp (fun h x m => mt (same x m).mp (h x m)) fun ⟨c, m, held, free, h⟩ =>
    ⟨c, m, more _ held, mt (same _ (inside c m).1).mp free,
      c.2.stay h (fun x mem => same x ((inside c m).2 x mem)) more⟩
  answer {A D x} intact mem hA hD := by
    rcases intact with untouched | ⟨c, m, held, free, h⟩
    · obtain ⟨c, m, ne, out⟩ := spare x mem
      have free : ¬A.add x c.1 := not_or.mpr ⟨ne, untouched _ (inside c m).1⟩
      exact .inr ⟨c.1, (inside c m).1, free, .inr ⟨c, m, .inl rfl, free,
        outside (c.2.start _ _ fun y mem => untouched y ((inside c m).2 y mem)) out⟩⟩
    · have free : ¬A.add x c.1 := not_or.mpr ⟨fun e => hD (e ▸ held), free⟩
      exact (answerAny h hA hD).imp (fun h => .inr ⟨c, m, held, free, h⟩) fun ⟨y, mem, empty, h⟩ =>
        ⟨y, (inside c m).2 y mem, empty, .inr ⟨c, m, .inr held, free, h⟩⟩
  holds {A D} intact _ mem := by
    obtain ⟨w, kept, rfl⟩ := List.mem_map.mp mem
    obtain ⟨c, m, free, h⟩ : ∃ c ∈ choices, ¬A c.1 ∧ c.2.Intact A D := by
      rcases intact with untouched | ⟨c, m, _, rest⟩
      · obtain ⟨c, m⟩ := List.exists_mem_of_ne_nil _ first
        exact ⟨c, m, untouched _ (inside c m).1, c.2.start _ _ fun y mem => untouched y ((inside c m).2 y mem)⟩
      · exact ⟨c, m, rest⟩
    rcases Bool.or_eq_true_iff.mp (List.all_eq_true.mp (List.mem_filter.mp kept).2 c m) with own | blocks
    · exact ⟨c.1, by simp [of_decide_eq_true own, (inside c m).1], (inside c m).1, free⟩
    · obtain ⟨x, mem, carried, free⟩ := of_blocks h blocks
      exact ⟨x, by simp [mem, (inside c m).2 x carried], (inside c m).2 x carried, free⟩

end Blockade
end Five
