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
  /-- Black needs exactly five, and may not make a foul. White needs five or more. For square boards only. -/
  | renju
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
def Game.exact (g : Game) (c : Colour) : Bool := g.rule = .standard ∨ g.rule = .renju ∧ c = .black

/-- A stone of colour `c` on `x` completes a row of five, which starts `k` steps before `x`. -/
abbrev Game.MakesFive (g : Game) (p : Position) (c : Colour) (x : Cell) : Prop :=
  ∃ d ∈ directions, ∃ k ∈ [0, 1, 2, 3, 4],
    (∀ i ∈ [0, 1, 2, 3, 4], g.board.has (step x d (i - k)) ∧ p.put x c (step x d (i - k)) = some c) ∧
    (g.exact c → ∀ i ∈ [-1, 5], p (step x d (i - k)) ≠ some c)

/-! ## Renju's fouls

The other rules need nothing of this section but that no move is `Forbidden`. Up to `foulShape`, the
position `p` has a black stone on `x`, and `d` is one of the eight rays from there.
-/
section
variable (g : Game) (p : Position) (x d : Cell)

def opposite : Cell := (-d.1, -d.2)

def rays : List Cell := directions ++ directions.map opposite

def Game.isBlack : Bool := g.board.has x ∧ p x = some .black

/-- How many black stones follow `x` without a gap. Five are as good as more. -/
def Game.run : Nat := ([1, 2, 3, 4, 5].takeWhile fun i => g.isBlack p (step x d i)).length

/-- The length of the unbroken row through `x`. -/
def Game.length : Nat := g.run p x d + 1 + g.run p x (opposite d)

/-- The cell just beyond that row. -/
def Game.next : Cell := step x d (g.run p x d + 1)

def Game.exactFive : Bool := ∃ d ∈ rays, g.length p x d = 5

/-- A four: one more stone makes exactly five. -/
def Game.fourTowards : Bool := g.Free p (g.next p x d) ∧ g.length p (g.next p x d) d = 5

def Game.straightFour : Bool := g.length p x d = 4 ∧ g.fourTowards p x d ∧ g.fourTowards p x (opposite d)

/-- An apparent three: one more stone makes a straight four. -/
def Game.threeTowards : Bool :=
  g.Free p (g.next p x d) ∧ g.straightFour (p.put (g.next p x d) .black) (g.next p x d) d

/-- Six or more; or two fours that are not one straight four; or threes on two lines. -/
def Game.foulShape (three : Cell → Bool) : Bool :=
  (∃ d ∈ rays, g.length p x d > 5) ∨
  (∃ d ∈ rays, g.fourTowards p x d ∧ ∃ e ∈ rays, g.fourTowards p x e ∧
    e ≠ d ∧ (e = opposite d → g.length p x d ≠ 4)) ∨
  (∃ d ∈ rays, three d ∧ ∃ e ∈ rays, three e ∧ e ≠ d ∧ e ≠ opposite d)

/--
Black's move on the empty cell `x` is a foul. A five never is. A three counts only if the stone that
makes its straight four is neither a five nor itself a foul, which is asked `depth` times at most.
-/
def Game.foul : (depth : Nat) → Position → Cell → Bool
  | 0, _, _ => false
  | depth + 1, p, x =>
    let p := p.put x .black
    !g.exactFive p x && g.foulShape p x fun d =>
      g.threeTowards p x d && !g.exactFive p (g.next p x d) && !foul depth p (g.next p x d)

/-- Each depth fills a cell, so on a square board this one is never used up. -/
def Board.room : Board → Nat
  | square side => side * side
  | unbounded => 0

end

abbrev Game.Forbidden (g : Game) (p : Position) (c : Colour) (x : Cell) : Prop :=
  g.rule = .renju ∧ c = .black ∧ g.foul g.board.room p x

/-! ## Winning -/

/--
`g.Wins me p turn`: the colour `me` can force a win from `p`, where `turn` is to move.

It is the least relation with these three rules. So every game ends in a five of `me` after finitely
many moves, on the unbounded board too.
-/
inductive Game.Wins (g : Game) (me : Colour) : Position → Colour → Prop
  /-- I make five. -/
  | five {p x} : g.Free p x → g.MakesFive p me x → g.Wins me p me
  /-- I have a move after which I win. -/
  | move {p x} : g.Free p x → ¬g.Forbidden p me x → g.Wins me (p.put x me) me.other → g.Wins me p me
  /--
  The board is not full, the opponent cannot make five, and I win after each of his moves.
  If only fouls are left to him, I win with the turn back to me.
  -/
  | wait {p} :
    (∃ x, g.Free p x) →
    (∀ x, g.Free p x → ¬g.MakesFive p me.other x) →
    (∀ x, g.Free p x → ¬g.Forbidden p me.other x → g.Wins me (p.put x me.other) me) →
    ((∀ x, g.Free p x → g.Forbidden p me.other x) → g.Wins me p me) →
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
