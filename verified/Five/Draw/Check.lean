import Five.Certificate
import Five.Draw.Steps
import Five.Lists

/-! Format 3: the certificate that a colour cannot win, and its check. -/
namespace Five

/-- The defender's move, if he needs one, and the node that follows. -/
structure Answer where
  play : Option Cell
  node : Nat

inductive DrawNode
  | all (pairs : List (Cell × Cell)) (parts : List Nat)
  | any (choices : List (Cell × Nat))
  | swap (a b : Cell) (part : Nat)
  | turn (symmetry part : Nat)
  | replies (answers : List (Option Cell × Answer))

/-- Each claim is one that the certificate denies. -/
structure Denial where
  claims : List (Claim × Answer)
  nodes : Array DrawNode

def Blockade.join (a b : Blockade) : Option Blockade :=
  if h : ∀ x ∈ a.carrier, x ∉ b.carrier then a.beside b h else none

/-- A node's blockade, from those before it. -/
def DrawNode.blockade (board : Board) (windows : List (List Cell)) (before : Array (Option Blockade)) :
    DrawNode → Option Blockade
  | all pairs parts => do
    let pairs ← pairs.mapM fun (a, b) => if h : a ≠ b then some (.pair a b h) else none
    (pairs ++ (← parts.mapM (before[·]?.join))).foldlM (fun all part => Blockade.join part all) Blockade.empty
  | any choices => do
    let choices : List (Cell × Blockade) ← choices.mapM fun (x, part) => (before[part]?.join).map (x, ·)
    let carrier := distinct (choices.flatMap fun c => c.1 :: c.2.carrier)
    if h : choices ≠ [] ∧ ∀ x ∈ carrier, ∃ c ∈ choices, c.1 ≠ x ∧ x ∉ c.2.carrier then
      some <| .anyOf choices windows carrier h.1 (fun c m =>
        ⟨mem_distinct.mpr (List.mem_flatMap.mpr ⟨c, m, by simp⟩),
          fun x mem => mem_distinct.mpr (List.mem_flatMap.mpr ⟨c, m, by simp [mem]⟩)⟩) h.2
    else none
  | swap a b part => (before[part]?.join).map (·.swapped a b)
  | turn symmetry part => do
    let m ← (board.mirrors [])[symmetry]?
    (before[part]?.join).map (·.renamed m.apply m.inverse.apply m.inverse_apply)
  | replies _ => none

/-- A proof that `me` cannot force a win, with the visits that it took. -/
abbrev Held (g : Game) (me : Colour) (p : Position) (turn : Colour) := { _visits : Nat // ¬g.Wins me p turn }

section
variable (g : Game) (me : Colour) (bounded : g.board ≠ .unbounded)

def Blockade.fit (b : Blockade) (p : Position) (turn : Colour) : Except Failure (Held g me p turn) :=
  if bound : g.rule = .renju ∧ me.other = .black then
    throw (.undecided "five-check does not know blockades by Black under Renju")
  else if h : (∀ x ∈ b.carrier, g.board.has x ∧ p x ≠ some me) ∧
      ∀ w ∈ g.windows, w.Open g me.other p → b.blocks w.cells then
    have guards : b.Guards g me p :=
      ⟨b.start _ _ fun x m => (h.1 x m).2, fun w valid => h.2 w (Game.mem_windows bounded valid)⟩
    pure ⟨1, guards.not_wins (fun x m => (h.1 x m).1) bound turn⟩
  else throw (.rejected "the blockade does not fit")

/-- The defender is to move. -/
def defend (blockades : Array (Option Blockade)) (next : (p : Position) → Nat → Except Failure (Held g me p me))
    (p : Position) (answer : Option Answer) : Except Failure (Held g me p me.other) :=
  if full : ∀ x ∈ g.board.cells, ¬g.Free p x then
    pure ⟨1, fun wins => have ⟨x, free⟩ := wins.has_free; full x ((Board.mem_cells bounded).mpr free.1) free⟩
  else if five : ∃ x ∈ g.board.cells, g.Free p x ∧ g.MakesFive p me.other x then
    pure ⟨1, fun wins => have ⟨_, _, free, five⟩ := five; (wins.theirs rfl free).1 five⟩
  else match answer with
    | none => throw (.rejected "the defender has no answer")
    | some ⟨none, node⟩ =>
      match blockades[node]?.join with
      | some b => b.fit g me bounded p me.other
      | none => throw (if g.rule = .renju then .undecided "five-check does not know the defender's pass under Renju"
          else .rejected "the defender may not pass")
    | some ⟨some x, node⟩ => Except.mapError (·.after x) do
      if h : g.Free p x ∧ ¬g.Forbidden p me.other x then
        let ⟨visits, held⟩ ← next (p.put x me.other) node
        return ⟨visits + 1, fun wins => held ((wins.theirs rfl h.1).2 h.2)⟩
      else throw (.rejected "the defender's move is not legal")

/-- Tries the attacker's moves on these cells. -/
def tryMoves (p : Position) (answer : (x : Cell) → Except Failure (Held g me (p.put x me) me.other)) :
    (cells : List Cell) → Except Failure { _visits : Nat // ∀ x ∈ cells, g.Free p x →
      ¬(g.MakesFive p me x ∨ ¬g.Forbidden p me x ∧ g.Wins me (p.put x me) me.other) }
  | [] => pure ⟨0, by simp⟩
  | x :: rest => do
    let ⟨visits, others⟩ ← tryMoves p answer rest
    if free : g.Free p x then
      if five : g.MakesFive p me x then throw (.rejected "the attacker makes five" [x])
      else if foul : g.Forbidden p me x then
        return ⟨visits, List.forall_mem_cons.mpr ⟨fun _ h => h.elim five (·.1 foul), others⟩⟩
      else
        let ⟨more, held⟩ ← (answer x).mapError (·.after x)
        return ⟨visits + more, List.forall_mem_cons.mpr ⟨fun _ h => h.elim five (held ·.2), others⟩⟩
    else return ⟨visits, List.forall_mem_cons.mpr ⟨(absurd · free), others⟩⟩

/-- The attacker is to move. -/
def attack (nodes : Array DrawNode) (blockades : Array (Option Blockade)) :
    (fuel : Nat) → (p : Position) → Nat → Except Failure (Held g me p me)
  | 0, _, _ => throw (.undecided "a line of play is too long")
  | fuel + 1, p, node =>
    match nodes[node]?, blockades[node]?.join with
    | some (.replies answers), _ => do
      let ⟨visits, futile⟩ ← tryMoves g me p
        (fun x => defend g me bounded blockades (attack nodes blockades fuel) _ (answers.lookup (some x))) g.board.cells
      return ⟨visits, fun wins =>
        have ⟨x, free, good⟩ := wins.mine rfl
        futile x ((Board.mem_cells bounded).mpr free.1) free good⟩
    | _, some b =>
      if full : ∀ x ∈ g.board.cells, ¬g.Free p x then
        pure ⟨1, fun wins => have ⟨x, free⟩ := wins.has_free; full x ((Board.mem_cells bounded).mpr free.1) free⟩
      else b.fit g me bounded p me
    | _, _ => throw (.rejected s!"node {node} is no blockade")

end

def Claim.deny (c : Claim) (nodes : Array DrawNode) (root : Answer) : Except Failure { _visits : Nat // ¬c.Holds } := do
  if bounded : c.game.board ≠ .unbounded then
    let windows := c.game.windows.map (·.cells)
    let blockades ← nodes.foldlM (init := #[]) fun before node =>
      match node, node.blockade c.game.board windows before with
      | .replies _, _ => pure (before.push none)
      | _, some b => pure (before.push (some b))
      | _, none => throw (.rejected s!"node {before.size} promises nothing")
    let next := attack c.game c.winner bounded nodes blockades (c.game.board.room + 1)
    if mine : c.turn = c.winner then
      let ⟨visits, held⟩ ← next c.position root.node
      return ⟨visits, by rwa [Claim.Holds, mine]⟩
    else
      let ⟨visits, held⟩ ← defend c.game c.winner bounded blockades next c.position root
      return ⟨visits, by rwa [Claim.Holds, (c.turn.eq_or_other c.winner).resolve_left mine]⟩
  else throw (.undecided "format 3 needs a board with a size")

def denyAll (nodes : Array DrawNode) : (claims : List (Claim × Answer)) →
    Except Failure { _visits : Nat // ∀ c ∈ claims, ¬c.1.Holds }
  | [] => pure ⟨0, by simp⟩
  | (claim, root) :: rest => do
    let ⟨visits, first⟩ ← claim.deny nodes root
    let ⟨more, others⟩ ← denyAll nodes rest
    return ⟨visits + more, List.forall_mem_cons.mpr ⟨first, others⟩⟩

/-- Checks a certificate of format 3, and counts the visits. -/
def checkDenial (d : Denial) : Except Failure Nat := (denyAll d.nodes d.claims).map (·.val)

end Five
