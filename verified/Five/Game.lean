/-!
# The game

This file says what it means to win five in a row. It imports nothing, and it is all that the
theorems of `Five/Theorems.lean` ask you to believe about the game.
-/
namespace Five

/-- A point of the integer plane. `(0, 0)` is a1, and `(7, 7)` is h8. -/
abbrev Cell := Int × Int

inductive Colour | black | white
  deriving DecidableEq

def Colour.other : Colour → Colour
  | black => white
  | white => black

inductive Rule
  /-- Five or more in a row win. -/
  | freestyle
  /-- Exactly five win. Six or more are legal, and win nothing. -/
  | standard
  deriving DecidableEq

inductive Board
  | square (side : Nat)
  | unbounded
  deriving DecidableEq

def Board.has : Board → Cell → Bool
  | square side, (x, y) => 0 ≤ x ∧ x < side ∧ 0 ≤ y ∧ y < side
  | unbounded, _ => true

structure Game where
  rule : Rule
  board : Board

/-- The stone on each cell, if any. -/
abbrev Position := Cell → Option Colour

def Position.put (p : Position) (x : Cell) (c : Colour) : Position :=
  fun y => if y = x then some c else p y

/-- A move may go on any empty cell of the board. -/
abbrev Game.Free (g : Game) (p : Position) (x : Cell) : Prop :=
  g.board.has x ∧ p x = none

/-- Across, up, and the two diagonals. -/
def directions : List Cell := [(1, 0), (0, 1), (1, 1), (1, -1)]

/-- The cell `n` steps from `x` in the direction `d`. -/
def step (x d : Cell) (n : Int) : Cell := (x.1 + n * d.1, x.2 + n * d.2)

/-- Whether six in a row fail to count as five. -/
def Game.exact (g : Game) (_ : Colour) : Bool := g.rule = .standard

/-- A stone of colour `c` on `x` completes a row of five, which starts `k` steps before `x`. -/
abbrev Game.MakesFive (g : Game) (p : Position) (c : Colour) (x : Cell) : Prop :=
  ∃ d ∈ directions, ∃ k ∈ [0, 1, 2, 3, 4],
    (∀ i ∈ [0, 1, 2, 3, 4], g.board.has (step x d (i - k)) ∧ p.put x c (step x d (i - k)) = some c) ∧
    (g.exact c → ∀ i ∈ [-1, 5], p (step x d (i - k)) ≠ some c)

/--
`g.Wins me p turn`: the colour `me` can force a win from `p`, where `turn` is to move.

It is the least relation with these three rules. So every game ends in a five of `me` after finitely
many moves, on the unbounded board too.
-/
inductive Game.Wins (g : Game) (me : Colour) : Position → Colour → Prop
  /-- I make five. -/
  | five {p x} : g.Free p x → g.MakesFive p me x → g.Wins me p me
  /-- I have a move after which I win. -/
  | move {p x} : g.Free p x → g.Wins me (p.put x me) me.other → g.Wins me p me
  /-- The board is not full, the opponent cannot make five, and I win after each of his moves. -/
  | wait {p} :
    (∃ x, g.Free p x) →
    (∀ x, g.Free p x → ¬g.MakesFive p me.other x) →
    (∀ x, g.Free p x → g.Wins me (p.put x me.other) me) →
    g.Wins me p me.other

/-- What the header of a certificate says, and what `five-check` prints. -/
structure Claim where
  game : Game
  black : List Cell
  white : List Cell
  turn : Colour
  winner : Colour

def Claim.position (c : Claim) : Position :=
  fun x => if x ∈ c.black then some .black else if x ∈ c.white then some .white else none

def Claim.Holds (c : Claim) : Prop := c.game.Wins c.winner c.position c.turn

end Five
