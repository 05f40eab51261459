import Five.Bans
import Five.Certificate
import Five.Setup

/-!
Finds what the walk should try: moves, threats, spare fours and mirrored replies.

Nothing here needs a proof. A mistake can only make the walk fail, or take longer.
-/
namespace Five

structure Guide (n : Nat) where
  nodes : Nodes
  cell : Fin n → Cell
  find : Cell → Option (Fin n)

variable {T : Table}

/-- The winner's move at a link, and the node at which the loser answers. -/
def Guide.move (G : Guide T.size) (s : Stones T.size) (link : Option Link) :
    Except Failure (Fin T.size × Link) :=
  go G.nodes.size link
where
  go : Nat → Option Link → Except Failure (Fin T.size × Link)
    | 0, _ | _, none => throw (.rejected "the winner needs a `*` link here, and there is none")
    | fuel + 1, some link =>
      match G.nodes.play link with
      | none => throw (.rejected "the winner's node has `-` for its move")
      | some x =>
        match G.find x with
        | some c => if s.get c == 1 then go fuel (G.nodes.other link) else pure (c, link)
        | none =>
          throw (if T.game.board.has x then .outside x else .rejected "the winner's move is off the board" [x])

/-- 1 for the winner's stone, and 8 for the loser's. -/
@[inline] def Stones.weight {n} (s : Stones n) (c : Nat) : UInt8 :=
  if h : c < n then let v := s.get ⟨c, h⟩; v * v * v else 0

/-- Whether all cells but one are the winner's, and that one is not the loser's. -/
@[inline] def Entry.lacksOne {n} {lanes : Array (Lane n)} (entry : Entry lanes) (s : Stones n) : Bool :=
  s.weight entry.c0 + s.weight entry.c1 + s.weight entry.c2 + s.weight entry.c3 + s.weight entry.c4 == 4

def Lane.gaps {n} (lane : Lane n) (s : Stones n) : List (Fin n) :=
  go lane.cells
where
  go : List (Option (Fin n)) → List (Fin n)
    | [] => []
    | none :: rest => go rest
    | some c :: rest => if s.get c == 0 then c :: go rest else go rest

/-- The lanes that have a level in a gauge. -/
def Table.lanesIn (T : Table) (gauge : Bits) : List (Lane T.size) :=
  if gauge matches .nil then [] else gauge.members.filterMap (T.lanes[· / 5]?)

/-- Why the walk cannot go on, if it needs all cells of these lanes. -/
def Guide.lacking {n} (G : Guide n) (lanes : List (Lane n)) : Failure :=
  match lanes.mapM (·.cells.findSome? id) with
  | some (c :: _) => .outside (G.cell c)
  | _ => .rejected "from here the loser has four moves to spare, enough for a straight four far away"

/-- The loser's spare fours: two cells on either of which he threatens five on the other alone. -/
def State.pairs (s : State T) : List (Pair T.size) :=
  let fours := List.eraseDups <| (T.lanesIn (s.counts.common T.tight)).filterMap fun lane =>
    match lane.gaps s.stones with
    | [a, b] => some (Pair.mk a b)
    | _ => none
  fours.filter fun p => (fours.all fun q => q = p ∨ ¬q.Has p.a ∧ ¬q.Has p.b) &&
    T.mayReply s.stones p.a && T.mayReply s.stones p.b

/-- The symmetries by which a node may leave replies out, in a position of at most five stones. -/
def Guide.mirrors (G : Guide T.size) (s : Stones T.size) : List Map :=
  if T.game.board = .unbounded then [] else
  let stones := (List.finRange T.size).filter (s.get · != 0)
  (T.game.board.mirrors []).filter fun m =>
    stones.all fun c => (G.find (m.apply (G.cell c))).any (s.get · == s.get c)

/-- The node, turned so that an unlisted reply lies on the earliest of its mirror images. -/
def Guide.facing {n} (G : Guide n) (mirrors : List Map) (node : Link) (reply : Fin n) : Link :=
  if mirrors.isEmpty || (G.nodes.listed node (G.cell reply)).isSome then node else
  let seen (link : Link) := link.map.inverse.apply (G.cell reply)
  mirrors.foldl (init := node) fun best m =>
    if earlier (seen (node.under m)) (seen best) then node.under m else best

end Five
