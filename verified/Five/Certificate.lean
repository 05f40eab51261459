import Five.Symmetry

/-! Certificates, as docs/certificate.md and docs/far-frame.md define them. Only the claim is trusted. -/
namespace Five

structure Link where
  node : Nat
  map : Map := {}
  deriving DecidableEq, Hashable

@[inline] def Link.under (link : Link) (outer : Map) : Link := ⟨link.node, outer.after link.map⟩

structure Node where
  play : Option Cell := none
  replies : Array (Cell × Link) := #[]
  other : Option Link := none

/-- What format 2 adds. The certificate's own nodes are then the far nodes. -/
structure FarFrame where
  play : Option Cell
  stone : Cell
  sections : Array (Cell × Array Node)

structure Certificate where
  claim : Claim
  nodes : Array Node
  frame : Option FarFrame

abbrev Nodes := Array Node

namespace Nodes

def root (nodes : Nodes) : Link := { node := nodes.size - 1 }

def play (nodes : Nodes) (link : Link) : Option Cell := nodes[link.node]?.bind (·.play.map link.map.apply)

def other (nodes : Nodes) (link : Link) : Option Link :=
  nodes[link.node]?.bind (·.other.map (·.under link.map))

def listed (nodes : Nodes) (link : Link) (reply : Cell) : Option Link := do
  let node ← nodes[link.node]?
  guard (!node.replies.isEmpty)
  let (x, y) := link.map.inverse.apply reply
  (node.replies.find? fun (cell, _) => cell.1 == x && cell.2 == y).map (·.2.under link.map)

end Nodes

/-- Why a certificate was not accepted. -/
inductive Failure
  /-- `line` leads to the failure, and `none` in it is a pass. -/
  | rejected (reason : String) (line : List (Option Cell) := [])
  /-- The walk needs cells on the lines through this one, which its arena lacks. -/
  | outside (cell : Cell)
  | undecided (reason : String)

def Failure.after (step : Option Cell) : Failure → Failure
  | rejected reason line => rejected reason (step :: line)
  | failure => failure

end Five
