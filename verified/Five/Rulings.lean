import Five.Bans

/-!
Verdicts on the moves that are not plainly legal. They come from `Game.foul` itself, which is slow, so
each is kept, and serves again wherever its grounds hold the same stones.
-/
namespace Five

structure Ruling (T : Table) where
  cell : Fin T.size
  stones : Stones T.size
  grounds : List (Fin T.size)
  marks : Bits
  isFoul : Bool
  holds : ∀ s colour, T.Bans colour → (∀ e ∈ grounds, s.get e = stones.get e) →
    Verdict T s colour cell isFoul { marks }

variable {T : Table}

def Ruling.of (whole : T.whole) (stones : Stones T.size) (cell : Fin T.size) : Ruling T :=
  let grounds := ((T.game.foulGrounds T.game.board.room (T.position stones) (T.cell cell)).filterMap T.find).eraseDups
  { cell, stones, grounds
    marks := setOf (grounds.map some)
    isFoul := T.game.foul T.game.board.room (T.position stones) (T.cell cell)
    holds := fun s colour bans agree M z R allows meets => by
      suffices same : T.game.foul T.game.board.room R (T.cell cell) = _ by
        rw [Game.Forbidden, (M.fixed bans.1).2, same]
        exact ⟨(·.2.2), (⟨bans.1, bans.2, ·⟩)⟩
      refine Agree.foul (p := T.position stones) fun y mem => ?_
      by_cases has : T.game.board.has y
      · obtain ⟨e, rfl⟩ := M.all_named whole y has
        have mem : e ∈ grounds :=
          List.mem_eraseDups.mpr (List.mem_filterMap.mpr ⟨_, mem, (M.fixed bans.1).1 ▸ M.name_place e⟩)
        have same : R (M.place e) = M.position s (M.place e) := by
          cases stone : M.position s (M.place e) with
          | none => exact allows.marks e (meets.1 _ (testBit_setOf (List.mem_map_of_mem mem))) stone
          | some colour => exact allows.keeps _ _ stone
        simp [Game.isBlack, Game.Free, same, ← M.position_fixed bans.1, M.position_place, agree e mem]
      · simp [Game.isBlack, Game.Free, has] }

def Ruling.serves (r : Ruling T) (s : Stones T.size) (c : Fin T.size) : Bool :=
  r.cell == c && r.grounds.all fun e => s.get e == r.stones.get e

theorem Ruling.verdict {r : Ruling T} {s c colour} (h : r.serves s c) (bans : T.Bans colour) :
    Verdict T s colour c r.isFoul { marks := r.marks } := by
  simp only [serves, Bool.and_eq_true, beq_iff_eq, List.all_eq_true] at h
  exact h.1 ▸ r.holds s colour bans h.2

/-- For each cell, its latest rulings. -/
abbrev Rulings (T : Table) := Array (List (Ruling T))

/-- Bounds the search of a list, and keeps it well below the cost of a new ruling. -/
def Rulings.perCell : Nat := 128

def Rulings.judge (all : Rulings T) (whole : T.whole) (s : Stones T.size) (c : Fin T.size) :
    { r : Ruling T // r.serves s c } × Rulings T :=
  let latest := all.getD c []
  match found : latest.find? (·.serves s c) with
  | some r => (⟨r, List.find?_some (p := (Ruling.serves · s c)) found⟩, all)
  | none =>
    let r := Ruling.of whole s c
    (⟨r, by simp [r, Ruling.serves, Ruling.of]⟩, all.setIfInBounds c (r :: latest.take (perCell - 1)))

end Five
