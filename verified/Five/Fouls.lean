import Five.Window

/-!
The *grounds* of a verdict under Renju: the cells that the rule looks at. With further stones off
them the verdict stays.
-/
namespace Five

variable (g : Game) (p : Position) (x d : Cell)

def Game.runGrounds : List Cell := ([1, 2, 3, 4, 5].take (g.run p x d + 1)).map (step x d)

def Game.lengthGrounds : List Cell := g.runGrounds p x d ++ g.runGrounds p x (opposite d)

def Game.fourGrounds : List Cell :=
  let y := g.next p x d
  g.runGrounds p x d ++ y :: if g.Free p y then g.lengthGrounds p y d else []

def Game.straightGrounds : List Cell :=
  g.lengthGrounds p x d ++ if g.length p x d = 4 then g.fourGrounds p x d ++ g.fourGrounds p x (opposite d) else []

def Game.threeGrounds : List Cell :=
  let y := g.next p x d
  g.runGrounds p x d ++ y :: if g.Free p y then g.straightGrounds (p.put y .black) y d else []

def Game.fiveGrounds : List Cell := rays.flatMap (g.lengthGrounds p x)

def Game.shapeGrounds : List Cell :=
  g.fiveGrounds p x ++ rays.flatMap fun d => g.fourGrounds p x d ++ g.threeGrounds p x d

def Game.foulGrounds : Nat → Position → Cell → List Cell
  | 0, _, _ => []
  | depth + 1, p, x =>
    let p := p.put x .black
    g.shapeGrounds p x ++ (rays.filter (g.threeTowards p x)).flatMap fun d =>
      g.fiveGrounds p (g.next p x d) ++ foulGrounds depth p (g.next p x d)

/-- On these cells `q` is as `p`, for all that the rule asks. -/
def Agree (g : Game) (p q : Position) (cells : List Cell) : Prop :=
  ∀ y ∈ cells, g.isBlack q y = g.isBlack p y ∧ (g.Free q y ↔ g.Free p y)

variable {g p x d} {q : Position}

namespace Agree

theorem left {a b} (h : Agree g p q (a ++ b)) : Agree g p q a := fun y m => h y (by simp [m])

theorem right {a b} (h : Agree g p q (a ++ b)) : Agree g p q b := fun y m => h y (by simp [m])

theorem tail {a b} (h : Agree g p q (a :: b)) : Agree g p q b := fun y m => h y (by simp [m])

theorem each {f : Cell → List Cell} {l : List Cell} (h : Agree g p q (l.flatMap f)) (mem : d ∈ l) :
    Agree g p q (f d) := fun y m => h y (List.mem_flatMap.mpr ⟨d, mem, m⟩)

theorem put {cells} (h : Agree g p q cells) (x) :
    Agree g (p.put x .black) (q.put x .black) cells := fun y m => by
  by_cases e : y = x
  · simp [Game.isBlack, Position.put, e, Game.Free]
  · simpa only [Game.isBlack, Game.Free, Position.put, if_neg e] using h y m

theorem run (h : Agree g p q (g.runGrounds p x d)) : g.run q x d = g.run p x d := by
  have general (f k : Int → Bool) (l : List Int) (same : ∀ i ∈ l.take ((l.takeWhile f).length + 1), k i = f i) :
      l.takeWhile k = l.takeWhile f := by
    induction l with
    | nil => rfl
    | cons a l ih =>
      have := same a (by simp)
      cases e : f a <;> simp_all
  exact congrArg _ (general _ _ _ fun i m => (h _ (List.mem_map_of_mem m)).1)

theorem next (h : Agree g p q (g.runGrounds p x d)) : g.next q x d = g.next p x d := by
  simp only [Game.next, h.run]

theorem length (h : Agree g p q (g.lengthGrounds p x d)) : g.length q x d = g.length p x d := by
  simp only [Game.length, h.left.run, h.right.run]

theorem four (h : Agree g p q (g.fourGrounds p x d)) : g.fourTowards q x d = g.fourTowards p x d := by
  have rest := h.right.tail
  simp only [Game.fourTowards, h.left.next, decide_eq_decide]
  refine (and_congr_left' (h.right _ List.mem_cons_self).2).trans (and_congr_right fun free => ?_)
  rw [if_pos free] at rest
  rw [rest.length]

theorem straight (h : Agree g p q (g.straightGrounds p x d)) : g.straightFour q x d = g.straightFour p x d := by
  have rest := h.right
  simp only [Game.straightFour, h.left.length, decide_eq_decide]
  refine and_congr_right fun four => ?_
  rw [if_pos four] at rest
  rw [rest.left.four, rest.right.four]

theorem three (h : Agree g p q (g.threeGrounds p x d)) : g.threeTowards q x d = g.threeTowards p x d := by
  have rest := h.right.tail
  simp only [Game.threeTowards, h.left.next, decide_eq_decide]
  refine (and_congr_left' (h.right _ List.mem_cons_self).2).trans (and_congr_right fun free => ?_)
  rw [if_pos free] at rest
  rw [(rest.put _).straight]

theorem five (h : Agree g p q (g.fiveGrounds p x)) : g.exactFive q x = g.exactFive p x := by
  simp only [Game.exactFive, decide_eq_decide]
  exact exists_congr fun d => and_congr_right fun m => by rw [(h.each m).length]

theorem shape (h : Agree g p q (g.shapeGrounds p x)) {a b : Cell → Bool} (threes : ∀ d ∈ rays, b d = a d) :
    g.foulShape q x b = g.foulShape p x a := by
  have length d (m : d ∈ rays) := (h.left.each m).length
  have four d (m : d ∈ rays) := (h.right.each m).left.four
  have same {P Q : Cell → Prop} (h : ∀ d ∈ rays, P d ↔ Q d) : (∃ d ∈ rays, P d) ↔ ∃ d ∈ rays, Q d :=
    exists_congr fun d => and_congr_right (h d)
  simp only [Game.foulShape, decide_eq_decide]
  exact or_congr (same fun d m => by rw [length d m]) <| or_congr
    (same fun d m => and_congr (by rw [four d m]) (same fun e n => by rw [four e n, length d m]))
    (same fun d m => and_congr (by rw [threes d m]) (same fun e n => by rw [threes e n]))

/-- With the same stones on its grounds, the verdict is the same. -/
theorem foul {depth} (h : Agree g p q (g.foulGrounds depth p x)) : g.foul depth q x = g.foul depth p x := by
  induction depth generalizing p q x with
  | zero => rfl
  | succ depth ih =>
    have h := h.put x
    simp only [Game.foul, Game.foulGrounds] at h ⊢
    generalize p.put x .black = p at *
    generalize q.put x .black = q at *
    rw [h.left.left.five]
    congr 1
    refine h.left.shape fun d m => ?_
    have line := (h.left.right.each m).right
    rw [line.three]
    by_cases apparent : g.threeTowards p x d
    · have below := h.right.each (List.mem_filter.mpr ⟨m, apparent⟩)
      rw [line.left.next, below.left.five, ih below.right]
    · simp [apparent]

end Agree
end Five
