import Five.Room
import Five.Start

/-! Splits a certificate into parts that can be checked apart, and together prove its claim. -/
namespace Five

structure Part where
  /-- The loser's first replies that it is about. A part without any is the whole. -/
  replies : List Cell
  statement : Prop
  check : Unit → Except Failure (Shown statement)

structure Plan (goal : Prop) where
  /-- What making the plan took. -/
  visits : Nat := 0
  parts : List Part
  suffices_all : (∀ part ∈ parts, part.statement) → goal

/-- The loser's first turn, after the winner's first move if he has one. -/
structure Opening (claim : Claim) where
  play : Option Cell
  setup : Setup
  suffices_wins : claim.game.Wins claim.winner setup.position claim.winner.other → claim.Holds

def Opening.of (claim : Claim) (play : Option Cell) : Except Failure (Opening claim) :=
  if mine : claim.turn = claim.winner then do
    let some x := play | throw (.rejected "the winner has no first move")
    let ⟨free⟩ ← require (claim.game.Free claim.position x) (.rejected "the winner's move is not free" [x])
    let ⟨legal⟩ ← require (¬claim.game.Forbidden claim.position claim.winner x)
      (.rejected "the winner's move is forbidden" [x])
    return ⟨x, claim.setup.put x claim.winner, fun wins => by rw [Claim.Holds, mine]; exact .move free legal wins⟩
  else
    return ⟨none, claim.setup, fun wins => by
      rw [Claim.Holds, (claim.turn.eq_or_other claim.winner).resolve_left mine]; exact wins⟩

def Opening.explain {claim α} (o : Opening claim) (result : Except Failure α) : Except Failure α :=
  result.mapError fun failure => if o.play.isSome then failure.after o.play else failure

/--
Parts for the `near` replies, when all others are known to lose. Of each set of mirror images `choose`
picks one, and `group` deals those out.
-/
def Opening.split {claim : Claim} (o : Opening claim) (near : List Cell)
    (others : ∀ x, claim.game.board.has x → x ∉ near → claim.game.Refutes claim.winner o.setup.position x)
    (choose : List Map → Cell → Cell) (group : List Cell → List (List Cell))
    (check : (replies : List Cell) →
      Except Failure (Shown (∀ x ∈ replies, claim.game.Refutes claim.winner o.setup.position x))) :
    Except Failure (Plan claim.Holds) := do
  let symmetries := o.setup.symmetries claim.game.board
  let isNear := Std.HashSet.ofList near
  let due := near.filter fun x =>
    claim.game.Free o.setup.position x ∧ symmetries.all fun m => isNear.contains (m.apply x)
  let groups := group ((distinct (due.map (choose symmetries))).mergeSort fun a b => !earlier b a)
  let ⟨room⟩ ← require
    (∃ x ∈ near, claim.game.Free o.setup.position x ∧ ¬claim.game.Forbidden o.setup.position claim.winner.other x)
    (.rejected "the loser has no move")
  let ⟨chosen⟩ ← require (∀ x ∈ due, ∃ m ∈ symmetries, ∃ replies ∈ groups, m.apply x ∈ replies) fault
  let part replies : Part := ⟨replies, _, fun _ => o.explain (check replies)⟩
  return {
    parts := groups.map part
    suffices_all := fun all => by
      have takes m (mem : m ∈ symmetries) : m.Takes claim.game o.setup.position o.setup.position :=
        Map.takes_of_keeps (List.mem_filter.mp mem).2
      have refutes x (free : claim.game.Free o.setup.position x) :
          claim.game.Refutes claim.winner o.setup.position x := by
        by_cases inside : x ∈ near
        · by_cases image : ∃ m ∈ symmetries, m.apply x ∉ near
          · obtain ⟨m, mem, out⟩ := image
            exact (takes m mem).refutes (others _ ((takes m mem).free.mpr free).1 out)
          · obtain ⟨m, mem, replies, listed, among⟩ := chosen x (List.mem_filter.mpr
              ⟨inside, decide_eq_true ⟨free, by simpa [isNear] using image⟩⟩)
            exact (takes m mem).refutes (all (part _) (List.mem_map_of_mem listed) _ among)
        · exact others x free.1 inside
      obtain ⟨x, _, free, legal⟩ := room
      exact o.suffices_wins (.wait ⟨x, free⟩ (fun x free => (refutes x free).1)
        (fun x free _ => (refutes x free).2) fun fouls => absurd (fouls x free) legal) }

/-- Format 1 as one walk. -/
def planWhole (claim : Claim) (nodes : Nodes) : Plan claim.Holds :=
  let check _ :=
    let cells := if claim.game.board = .unbounded then widen 4 (claim.setup.stones ++ nodes.cells)
      else claim.game.board.cells
    withRoom cells (fun _ => false) (·.wins claim.game claim.winner claim.setup nodes claim.turn nodes.root)
  { parts := [⟨[], claim.Holds, check⟩], suffices_all := fun all => all _ (List.mem_singleton_self _) }

/-- Format 1 from the first stone on a bounded board, where symmetry saves most of the work. -/
def planReplies (claim : Claim) (nodes : Nodes) (bounded : claim.game.board ≠ .unbounded) :
    Except Failure (Plan claim.Holds) := do
  let o ← Opening.of claim (nodes.play nodes.root)
  let cells := claim.game.board.cells
  let answers x := (nodes, (nodes.listed nodes.root x).or (nodes.other nodes.root))
  o.split cells (fun _ has out => absurd ((Board.mem_cells bounded).mpr has) out) earliest (·.map ([·]))
    fun replies => withRoom cells (fun _ => false) (·.refutes claim.game claim.winner o.setup nodes answers replies)

/-- Format 2. The far proof is walked here, since its footprint tells which replies are near. -/
def planFar (claim : Claim) (far : Nodes) (frame : FarFrame) : Except Failure (Plan claim.Holds) := do
  let g := claim.game
  let ⟨rule, board⟩ := (← require (g.rule = .freestyle ∧ g.board = .unbounded)
    (.undecided "format 2 is for freestyle on the unbounded board")).down
  let o ← Opening.of claim frame.play
  let stones := o.setup.stones
  let answers x := let nodes := frame.nodesAt stones far x; (nodes, some nodes.root)
  let farAnswer _ := (far, some far.root)
  -- A first walk with room to spare finds the footprint, to which the second then keeps.
  let ⟨first, _⟩ ← o.explain <| withRoom (widen 4 (frame.stone :: stones ++ far.cells)) (fun _ => false)
    (·.refutes g claim.winner o.setup far farAnswer [frame.stone])
  let (⟨near, others⟩, visits) ← o.explain <| withRoom first.footprint (frame.isFar stones) fun arena => do
    let ⟨trace, refutes⟩ ← arena.refutesMoving g claim.winner o.setup far farAnswer [frame.stone] true
    let near : { near : List Cell // ∀ x ∉ near, g.Refutes claim.winner o.setup.position x } :=
      ⟨arena.near frame.stone, fun x out => by
        have there : plus frame.stone (minus x frame.stone) = x := by simp only [plus, minus]; grind
        simpa only [if_true, there] using
          refutes frame.stone (by simp) _ (Arena.fits_of_not_near rule board out)⟩
    return (near, trace.visits)
  let choose (symmetries : List Map) (x : Cell) :=
    ((symmetries.map (·.apply x)).find? fun y => frame.sections.any (·.1 == y)).getD (earliest symmetries x)
  let plan ← o.split near (fun x _ => others x) choose (frame.groups far) fun replies =>
    let guess := distinct <| replies.flatMap fun x =>
      first.footprint.map (frame.moved stones x) ++ widen 1 (x :: (answers x).1.cells)
    withRoom (widen 1 guess) (fun _ => false) (·.refutes g claim.winner o.setup far answers replies)
  return { plan with visits := first.visits + visits }

def Certificate.plan (c : Certificate) : Except Failure (Plan c.claim.Holds) :=
  match c.frame with
  | some frame => planFar c.claim c.nodes frame
  | none =>
    let count := c.claim.setup.stones.length + if c.claim.turn = c.claim.winner then 1 else 0
    if h : c.claim.game.board ≠ .unbounded ∧ count = 1 then planReplies c.claim c.nodes h.1
    else pure (planWhole c.claim c.nodes)

/-- Checks parts, and adds their visits to a count. -/
def checkParts (visits : Nat) : List Part → Except Failure Nat
  | [] => pure visits
  | part :: rest =>
    match part.check () with
    | .ok trace => checkParts (visits + trace.1.visits) rest
    | .error failure => throw failure

/-- Checks a whole certificate, and counts the visits. -/
def check (c : Certificate) : Except Failure Nat :=
  match c.plan with
  | .ok plan => checkParts plan.visits plan.parts
  | .error failure => throw failure

end Five
