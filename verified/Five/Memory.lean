import Five.Certificate
import Five.Rulings
import Five.Steps

/-!
Remembers positions that have been walked. One serves again wherever there are only further stones
that its zone allows, which spares most of the walk after a reply that changes little.

Hashes only pick a candidate. Its stones are then compared in full.
-/
namespace Five

abbrev Proved (T : Table) (s : Stones T.size) (turn : Colour) := { z // Won T s turn z }

/-- A position with the loser to move. -/
structure Known (T : Table) where
  stones : Stones T.size
  proved : Proved T stones T.me.other
  /-- The number of its stones. -/
  count : Nat
  /-- For how many visits it is kept beyond its last use. -/
  grace : Nat

/-- A table of positions, in which each key has a set of `ways` slots. -/
structure Memory (T : Table) where
  known : Array (Option (Known T))
  /-- The `tag` of each slot's position and key. -/
  tags : Array Nat
  /-- The slot that expires first in its set is the next to be taken. -/
  expiry : Array Nat
  rulings : Rulings T := .replicate T.size []
  visits : Nat := 0
  /-- The cells that were needed anywhere. -/
  touched : Bits := 0

variable {T : Table}

/-- Adds the stones of `goal` on these cells to a known position, if its zone allows them. -/
def extend (goal s : Stones T.size) (proved : Proved T s T.me.other) :
    List (Fin T.size) → Option (Proved T goal T.me.other)
  | [] =>
    if h : s.bytes = goal.bytes then
      if proved.1.isMet goal then some ⟨proved.1, Stones.ext h ▸ proved.2⟩ else none
    else none
  | c :: rest =>
    let ⟨z, won⟩ := proved
    if empty : s.get c = 0 then
      if unmarked : z.marks.testBit c = false then
        match found : z.pairs.find? (·.Has c) with
        | some p =>
          let (a, b) := if goal.get p.a = 2 then (p.a, p.b) else (p.b, p.a)
          if h : z.upsets p = false ∧ s.get a = 0 ∧ s.get b = 0 ∧ a ≠ b ∧ (p = ⟨a, b⟩ ∨ p = ⟨b, a⟩) then
            extend goal _ ⟨_, won.exchanged h.1 h.2.1 h.2.2.1 h.2.2.2.1 h.2.2.2.2
              (List.mem_of_find?_eq_some found)⟩ rest
          else none
        | none =>
          if goal.get c = 2 then extend goal _ ⟨_, won.addTheirs empty unmarked⟩ rest
          else if h : z.clear.testBit c = false then extend goal _ ⟨_, won.addMine empty unmarked h⟩ rest
          else none
      else none
    else extend goal s proved rest

namespace Memory

def ways : Nat := 16

def new (T : Table) (slots : Nat) : Memory T :=
  let slots := (slots / ways + 1) * ways
  { known := .replicate slots none, tags := .replicate slots 0, expiry := .replicate slots 0 }

/-- Ten bits of the key, below the sketch of the stones. It fits a small number. -/
@[inline] def tag (s : State T) (key : UInt64) : UInt64 := s.sketch <<< 10 ||| key >>> 54

@[inline] def firstSlot (m : Memory T) (key : UInt64) : Nat := (key % (m.tags.size / ways).toUInt64).toNat * ways

/-- The position under a key that has the most of these stones and no others, with its slot. -/
def nearest (m : Memory T) (s : State T) (key : UInt64) : Option (Nat × Known T) :=
  go (m.firstSlot key) ways none
where
  go (slot : Nat) : Nat → Option (Nat × Known T) → Option (Nat × Known T)
    | 0, best => best
    | left + 1, best =>
      let found := (m.tags.getD slot 0).toUInt64
      if (found ^^^ tag s key) &&& (found ||| 0x3FF) != 0 then go (slot + 1) left best else
      match m.known.getD slot none with
      | none => best
      | some k =>
        let isBetter := best.all (·.2.count < k.count) &&
          s.trail.countP (fun c => k.stones.get c == s.stones.get c) == k.count
        go (slot + 1) left (if isBetter then some (slot, k) else best)

/-- Keeps a position under a key until `grace` visits from now, or longer if there is room. -/
def keep (m : Memory T) (s : State T) (key : UInt64) (known : Known T) (grace : Nat) : Memory T :=
  let first := m.firstSlot key
  let slot := ways.fold (init := first) fun i _ best =>
    if m.expiry.getD (first + i) 0 < m.expiry.getD best 0 then first + i else best
  { m with
    known := m.known.setIfInBounds slot known
    tags := m.tags.setIfInBounds slot (tag s key).toNat
    expiry := m.expiry.setIfInBounds slot (m.visits + grace) }

inductive Recalled (T : Table) (s : Stones T.size)
  | proved (proved : Proved T s T.me.other)
  /-- `isNew` tells that the node is not known for any part of these stones. -/
  | unknown (isNew : Bool)

/-- Seeks the very position, and else one with fewer stones at the same node. -/
def recall (m : Memory T) (s : State T) (node : Link) : Recalled T s.stones × Memory T :=
  match (m.nearest s s.hash).orElse fun _ => m.nearest s (scatter node.node) with
  | none => (.unknown true, m)
  | some (slot, k) =>
    match extend s.stones k.stones k.proved s.trail with
    | none => (.unknown false, m)
    | some proved => (.proved proved, { m with expiry := m.expiry.setIfInBounds slot (m.visits + k.grace) })

/-- Positions that `cost` many visits are kept for longer, and longest those that others may build on. -/
def store (m : Memory T) (s : State T) (node : Link) (proved : Proved T s.stones T.me.other)
    (isNew : Bool) (cost : Nat) : Memory T :=
  let known : Known T := ⟨s.stones, proved, s.trail.length, 4096 * cost⟩
  if isNew then m.keep s (scatter node.node) known known.grace
  else (m.keep s s.hash known (64 * cost)).keep s (scatter node.node) known cost

def judge (m : Memory T) (whole : T.whole) (s : Stones T.size) (c : Fin T.size) :
    { r : Ruling T // r.serves s c } × Memory T :=
  let (ruling, rulings) := m.rulings.judge whole s c
  (ruling, { m with rulings })

end Memory
end Five
