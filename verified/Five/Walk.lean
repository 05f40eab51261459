import Five.Guide
import Five.Memory

/-!
The walk through a certificate. Each function returns a zone together with the proof that it is
right, so whatever the guide suggests, no false result can come out. The proofs cost nothing at run time.
-/
namespace Five

abbrev Walk (T : Table) := EStateM Failure (Memory T)

/-- The walk from the loser's next turn on. The lanes are those in which the winner may have a four. -/
abbrev Next (T : Table) :=
  (s : State T) → Link → List (Entry T.lanes) → Walk T (Proved T s.stones T.me.other)

variable {T : Table} (G : Guide T.size) (next : Next T)

@[inline] def Walk.after {α} (step : Unit → Option Cell) (walk : Walk T α) : Walk T α := fun memory =>
  match walk memory with
  | .error failure memory => .error (failure.after (step ())) memory
  | done => done

@[inline] def Walk.of {α} : Except Failure α → Walk T α
  | .ok a => pure a
  | .error failure => throw failure

/-- Confirms what the walk relies on and cannot be the certificate's fault. -/
@[inline] def confirm (p : Prop) [Decidable p] : Walk T (PLift p) :=
  if h : p then pure ⟨h⟩ else throw (.undecided "a fault in five-check: a step did not apply")

/-- A cell on which the winner makes five. -/
structure Threat (T : Table) (s : Stones T.size) where
  cell : Fin T.size
  clear : Bits
  won : Won T s T.me ⟨0, T.unit[cell.val], clear, []⟩

/-- The threats on different cells, and a lane in which another may lie outside the arena. -/
def threats (s : Stones T.size) (found : List (Threat T s)) (cut : Option (Lane T.size)) :
    List (Entry T.lanes) → List (Threat T s) × Option (Lane T.size)
  | [] => (found, cut)
  | entry :: rest =>
    if !entry.lacksOne s then threats s found cut rest else
    let lane := entry.lane
    match lane.gaps s with
    | [] => threats s found lane rest
    | e :: _ =>
      if h : lane.isFive s e ∧ found.all (·.cell != e) then
        let clear := if T.game.exact T.me then entry.ends else 0
        threats s (⟨e, clear, by simpa only [clear, entry.ends_eq] using .five entry.mem h.1⟩ :: found) cut rest
      else threats s found cut rest

/-- Shows that the winner's move is legal. -/
@[inline] def permit (s : Stones T.size) (c : Fin T.size) : Walk T { needs // Verdict T s T.me c False needs } :=
  if bans : T.Bans T.me then
    match plain : T.plainGrounds s c with
    | some _ => pure ⟨_, .of_plain bans plain⟩
    | none => do
      let ⟨whole⟩ ← confirm T.whole
      let ⟨ruling, serves⟩ ← modifyGet (·.judge whole s c)
      if foul : ruling.isFoul then throw (.rejected "the winner's move is forbidden")
      else return ⟨_, eq_false foul ▸ ruling.verdict serves bans⟩
  else pure ⟨_, .of_no_bans bans⟩

/-- Shows that the loser's reply is forbidden, if it is. -/
def forbid (s : Stones T.size) (c : Fin T.size) : Walk T (Option { needs // Verdict T s T.me.other c True needs }) := do
  let ⟨bans, whole⟩ := (← confirm (T.Bans T.me.other ∧ T.whole)).down
  let ⟨ruling, serves⟩ ← modifyGet (·.judge whole s c)
  return if foul : ruling.isFoul then some ⟨_, eq_true foul ▸ ruling.verdict serves bans⟩ else none

def winnerPlays (s : State T) (c : Fin T.size) (node : Link) : Walk T (Proved T s.stones T.me) :=
  .after (fun _ => G.cell c) do
    if empty : s.stones.get c = 0 then
      let ⟨_, legal⟩ ← permit s.stones c
      let ⟨z, won⟩ ← next (s.putMine c empty) node T.lanesAt[c.val]
      let ⟨unpaired⟩ ← confirm (∀ p ∈ z.pairs, ¬p.Has c)
      return ⟨_, won.move empty unpaired legal⟩
    else throw (.rejected "the winner's move is on a stone of the loser")

def winnerMoves (s : State T) (link : Option Link) : Walk T (Proved T s.stones T.me) := do
  let (c, node) ← .of (G.move s.stones link)
  winnerPlays G next s c node

/-- Follows a reply that has just been played: by its link, by a block, or by `*`. -/
def answer (s : State T) (reply : Fin T.size) (node : Link) : Walk T (Proved T s.stones T.me) :=
  match G.nodes.listed node (G.cell reply) with
  | some link => winnerMoves G next s link
  | none =>
    match T.lanesIn s.fours with
    | [] => winnerMoves G next s (G.nodes.other node)
    | lane :: _ =>
      match lane.gaps s.stones with
      | block :: _ => winnerPlays G next s block node
      | [] => throw (G.lacking [lane])

/-- Walks one reply, and strikes it from those that are due. -/
def loserPlays (s : State T) (r : Fin T.size) (node : Link) (wanted : Option (List (Pair T.size)))
    (z : Zone T.size) {due} (covered : Covered T s.stones due z) :
    Walk T { z // Covered T s.stones (fun c => due c ∧ c ≠ r) z } := do
  if !T.mayReply s.stones r then
    if let some ⟨_, ban⟩ ← forbid s.stones r then return ⟨_, covered.forbidden ban⟩
  let ⟨empty⟩ ← confirm (s.stones.get r = 0)
  let ⟨y, won⟩ ← .after (fun _ => G.cell r) (answer G next (s.putTheirs r empty) r node)
  let ⟨unpaired⟩ ← confirm (∀ p ∈ y.pairs, ¬p.Has r)
  return ⟨z.join (y.restrict s.stones (wanted.getD y.pairs)), covered.reply won unpaired⟩

def walkReplies (s : State T) (face : Fin T.size → Link) (pairs : List (Pair T.size)) :
    (replies : List (Fin T.size)) → (z : Zone T.size) →
    Covered T s.stones (fun c => c ∈ replies ∨ ∃ p ∈ pairs, p.Has c) z →
    Walk T { z // Covered T s.stones (fun c => ∃ p ∈ pairs, p.Has c) z }
  | [], z, covered => pure ⟨z, covered.mono (by simp)⟩
  | r :: rest, z, covered => do
    let ⟨z, covered⟩ ← loserPlays G next s r (face r) pairs z covered
    walkReplies s face pairs rest z (covered.mono (by grind))

/-- The loser has taken `a`, and has been blocked on `b`. -/
structure Exchange (T : Table) (s : Stones T.size) (a b : Fin T.size) where
  after : Proved T ((s.set a 2).set b 1) T.me.other
  /-- The same, before the block. -/
  before : Proved T (s.set a 2) T.me
  unpaired : ∀ p ∈ before.1.pairs, ¬p.Has a

def exchange (s : State T) (a b : Fin T.size) (node : Link) : Walk T (Exchange T s.stones a b) :=
  .after (fun _ => G.cell a) do
    let ⟨empty⟩ ← confirm (s.stones.get a = 0)
    let s := s.putTheirs a empty
    let (c, node) ← match G.nodes.listed node (G.cell a) with
      | some link => .of (G.move s.stones link)
      | none => pure (b, node)
    if c != b then throw (.rejected "the loser makes five" [G.cell c, G.cell b])
    let ⟨empty⟩ ← confirm (s.stones.get b = 0)
    .after (fun _ => G.cell b) do
      let ⟨_, legal⟩ ← permit s.stones b
      let ⟨z, won⟩ ← next (s.putMine b empty) node T.lanesAt[b.val]
      let ⟨off⟩ ← confirm (∀ p ∈ z.pairs, ¬p.Has a ∧ ¬p.Has b)
      return ⟨⟨z, won⟩, ⟨_, won.move empty (fun p m => (off p m).2) legal⟩,
        fun p m => (off p (by simpa [Zone.mark] using m)).1⟩

/-- Plays out, both ways, the pairs that the zone does not let rest. -/
def walkPairs (s : State T) (face : Fin T.size → Link) (all : List (Pair T.size)) :
    (fuel : Nat) → (pairs : List (Pair T.size)) → (z : Zone T.size) →
    Covered T s.stones (fun c => ∃ p ∈ pairs, p.Has c) z → Walk T (Proved T s.stones T.me.other)
  | fuel, pairs, z, covered =>
    match found : pairs.find? (fun p => !(z.rests p && z.mayBlock s.stones p)), fuel with
    | none, _ =>
      have all : ∀ p ∈ pairs, z.rests p ∧ z.mayBlock s.stones p := by simpa using found
      pure ⟨z, covered.rest (fun p m => (all p m).1) fun p m => (all p m).2⟩
    | some _, 0 => throw (.undecided "a fault in five-check: a pair came twice")
    | some p, fuel + 1 => do
      let a ← exchange G next s p.a p.b (face p.a)
      let b ← exchange G next s p.b p.a (face p.b)
      have covered := (covered.reply (wanted := all) a.before.2 a.unpaired).reply (wanted := all) b.before.2 b.unpaired
      let ⟨z, won⟩ ← walkPairs s face all fuel (pairs.filter (· ≠ p)) _ (covered.mono (by grind))
      return ⟨_, won.tolerate (p := p) (a.after.2.restrict all) (b.after.2.restrict all)⟩

/-- The cells that a zone marks, and those of its lanes that may get no further stone. -/
def Zone.critical (z : Zone T.size) : Bits :=
  (z.lanes &&& T.tight).members.foldr (fun i set => set ||| T.cellsOf.getD (i / 5) 0) z.marks

/-- The empty cells of a set that are on no pair. -/
def repliesIn (s : Stones T.size) (pairs : List (Pair T.size)) (set : Bits) : List (Fin T.size) :=
  set.members.filterMap fun i =>
    if h : i < T.size then Option.guard (fun c => s.get c = 0 ∧ ∀ p ∈ pairs, ¬p.Has c) ⟨i, h⟩ else none

theorem Zone.within (z : Zone T.size) (s : Stones T.size) (inside : z.lanes.disjoint T.edge) :
    z.Within s fun c => c ∈ repliesIn s z.pairs z.critical ∨ ∃ p ∈ z.pairs, p.Has c := by
  have due (c : Fin T.size) (empty : s.get c = 0) (h : z.critical.testBit c) :
      c ∈ repliesIn s z.pairs z.critical ∨ ∃ p ∈ z.pairs, p.Has c := by
    refine Classical.or_iff_not_imp_right.mpr fun unpaired => List.mem_filterMap.mpr ⟨c, Bits.mem_members h, ?_⟩
    simp only [c.isLt, dite_true, Option.guard_eq_some_iff]
    grind
  have fold (list : List Nat) c (h : z.marks.testBit c ∨ ∃ i ∈ list, (T.cellsOf.getD (i / 5) 0).testBit c) :
      (list.foldr (fun i set => set ||| T.cellsOf.getD (i / 5) 0) z.marks).testBit c := by
    induction list with
    | nil => simpa using h
    | cons i rest ih => simp only [List.foldr_cons, Bits.testBit_or]; grind
  refine ⟨fun c empty h => due c empty (fold _ _ (.inl h)), fun p m c has => .inr ⟨p, m, has⟩,
    fun l lane found set => ⟨fun cut => ?_, fun c empty mem => due c empty (fold _ _ (.inr ⟨5 * l + 3, ?_, ?_⟩))⟩⟩
  · simp [level_disjoint inside (T.level_edge found cut)] at set
  · exact Bits.mem_members (show level _ l 3 by simp [set, (T.level_all found).2.2.1])
  · exact (by omega : l = (5 * l + 3) / 5) ▸ T.mem_cellsOf c found mem

/-- A node without `*` has to answer every cell. -/
def walkAll (s : State T) (face : Fin T.size → Link) (whole : T.whole) (rule : T.game.rule = .freestyle) :
    Walk T (Proved T s.stones T.me.other) := do
  let replies := (List.finRange T.size).filter (s.stones.get · = 0)
  let some c := replies.head? | throw (.rejected "the board is full")
  let ⟨empty⟩ ← confirm (s.stones.get c = 0)
  let ⟨z, covered⟩ ← walkReplies G next s face [] replies _
    ((Covered.all whole rule empty).mono (by simp +contextual [replies]))
  return ⟨z, (covered.mono (by simp)).done⟩

/-- The winner threatens no five. The pass is walked first, and then each reply that may fare otherwise. -/
def branch (s : State T) (node : Link) (isEarly : Bool) : Walk T (Proved T s.stones T.me.other) := do
  let face := G.facing (if isEarly then G.mirrors s.stones else []) node
  let other := G.nodes.other node
  if h : other.isNone ∧ T.whole ∧ T.game.rule = .freestyle then walkAll G next s face h.2.1 h.2.2 else
  let ⟨found, won⟩ ← .after (fun _ => none) (winnerMoves G next s other)
  let pairs := s.pairs
  -- A pair whose exchange would bring more replies is better played out.
  let pass := (found.restrict s.stones pairs).adopt found T.narrow pairs
  have won : Won T s.stones T.me pass := fun M R h => won.restrict pairs M R (Zone.of_adopt h)
  if inside : pass.lanes.disjoint T.edge then
    let critical := pass.critical
    modify fun memory => { memory with touched := memory.touched ||| critical }
    let ⟨_, covered⟩ ← walkReplies G next s face pass.pairs (repliesIn s.stones pass.pairs critical)
      (pass.lower.join s.safety) (.pass won (pass.within s.stones inside) fun _ _ _ => Zone.of_join)
    let clear := if ¬T.Bans T.me then 0 else
      pass.pairs.foldl (fun set p => set ||| (T.blockGrounds s.stones p).getD 0) 0
    walkPairs G next s face pass.pairs pass.pairs.length pass.pairs _ (covered.demand { clear })
  else throw (G.lacking (T.lanesIn (pass.lanes &&& T.edge)))

/-- Walks a position unless a remembered one serves. -/
@[inline] def remembering (s : State T) (node : Link) (walk : Walk T (Proved T s.stones T.me.other)) :
    Walk T (Proved T s.stones T.me.other) := do
  match ← modifyGet (·.recall s node) with
  | .proved proved => return proved
  | .unknown isNew =>
    let start ← modifyGet fun m => (m.visits, m)
    let proved ← walk
    modify fun m => m.store s node proved isNew (m.visits - start)
    return proved

def loserMoves (isEarly : Bool) : Next T := fun s node lanes => do
  modify fun m => { m with visits := m.visits + 1 }
  if let lane :: _ := T.lanesIn s.fours then
    throw (.rejected "the loser makes five" ((lane.gaps s.stones).map (G.cell ·)))
  match threats s.stones [] none lanes with
  | (a :: b :: _, _) =>
    let ⟨ne⟩ ← confirm (a.cell ≠ b.cell)
    return ⟨_, (Covered.double ne (.threat a.won) (.threat b.won)).done⟩
  | (_, some lane) => throw (G.lacking [lane])
  | ([a], none) =>
    let ⟨z, covered⟩ ← loserPlays G next s a.cell node none _ (.threat a.won)
    return ⟨z, (covered.mono (by simp)).done⟩
  | ([], none) => remembering s node (branch G next s node isEarly)

/-- The walk for at most `fuel` turns of the loser, from a position with `count` stones. -/
def walk : (fuel count : Nat) → Next T
  | 0, _, _, _, _ => throw (.undecided "a line of play is too long")
  | fuel + 1, count, s, node, lanes => loserMoves G (walk fuel (count + 2)) (count ≤ 5) s node lanes

end Five
