import Five.Setup

/-! Chance, and the program `five`. -/
open Five

def below (n : Nat) : IO Nat := IO.rand 0 (n - 1)

def pick {α} [Inhabited α] (choices : List α) : IO α := return choices[← below choices.length]!

def shuffled (cells : List Cell) : IO (List Cell) := do
  let keyed ← cells.mapM fun x => return (← below 1000000, x)
  return (keyed.mergeSort (·.1 ≤ ·.1)).map (·.2)

def ensure (holds : Bool) (complaint : String) : IO Unit := unless holds do throw (.userError complaint)

def rules : List (Rule × String) := [(.freestyle, "freestyle"), (.standard, "standard"), (.renju, "renju")]

instance : Inhabited Rule := ⟨.freestyle⟩

def Five.Colour.name : Colour → String
  | .black => "black"
  | .white => "white"

def Five.Board.name : Board → String
  | .square side => toString side
  | .unbounded => "unbounded"

def cellList (cells : List Cell) : String := String.join (cells.map fun (x, y) => s!"({x},{y})")

def runFive (five : String) (arguments : List String) : IO IO.Process.Output :=
  IO.Process.output { cmd := five, args := arguments.toArray, env := #[("FIVE_DATA", none)] }
