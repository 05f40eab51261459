//! Ask your neighbour: what the proved replies to a move can do for the open ones.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Instant;

use five_game::{Map, Point};
use five_protocol::{Ruling, Task};

use super::models::Excerpt;
use super::state::Scheduler;
use crate::approved::Approved;
use crate::error::Error;
use crate::estimates::Colony;
use crate::graph::{Edge, NodeId, PieceId, Proof, Source};

const MAX_HINT_MOVES: usize = 8;
const MAX_HINT_PROOFS: usize = 2;
/// Larger proofs cost more to send and to replay than they are likely to save.
const MAX_HINT_NODES: u32 = 25_000;
/// Checking a neighbour's proof of this many visits, twice, costs about as much as one ant.
const VISITS_PER_ANT: f32 = 10.0;
/// Its check may take so many times the visits that it took for the neighbour, and these more.
const REUSE_GROWTH: u64 = 8;
const REUSE_SLACK: u64 = 100_000;

/// Hints for a job, in the job's frame.
#[derive(Default)]
pub struct Hints {
    pub moves: Vec<Point>,
    pub proofs: Vec<(PieceId, Map)>,
    pub model: Option<Excerpt>,
}

/// A neighbour's proof that is worth checking for another node.
#[derive(Clone)]
pub struct Reuse {
    epoch: u64,
    node: NodeId,
    pub task: Task,
    pub neighbour: NodeId,
    /// From the neighbour's frame to the node's.
    pub map: Map,
    pub max_visits: u64,
}

/// Hints for the reply `step` at the loser's node `parent`, whose frame `to_job` maps to the job's.
pub fn hints(colony: &Colony, parent: NodeId, step: Option<Point>, to_job: Map) -> Hints {
    let mut siblings = proved_children(colony, parent);
    // The pass comes first, as the proof that the reply only just spoils.
    siblings.sort_by_key(|(edge, _)| {
        let (theirs, ours) = edge.step.zip(step)?;
        Some(theirs.x.abs_diff(ours.x).max(theirs.y.abs_diff(ours.y)))
    });
    let mut hints = Hints::default();
    let mut wins: BTreeMap<Point, usize> = BTreeMap::new();
    for (edge, proof) in siblings {
        let map = to_job.after(edge.map.inverse());
        if let Some(play) = proof.play {
            *wins.entry(map.apply(play)).or_default() += 1;
        }
        if let Source::Piece {
            piece,
            size: ..=MAX_HINT_NODES,
            map: to_node,
        } = proof.source
        {
            hints.proofs.push((piece, map.after(to_node)));
        }
    }
    hints.moves = wins.keys().copied().collect();
    hints.moves.sort_by_key(|cell| Reverse(wins[cell]));
    hints.moves.truncate(MAX_HINT_MOVES);
    hints.proofs.truncate(MAX_HINT_PROOFS);
    hints
}

impl Scheduler {
    /// Finds an open reply outside the zone of a proved sibling. The sibling's strategy nearly always
    /// wins there as it stands, and a check is far cheaper than a search. It has to be ended.
    pub fn take_reuse(&mut self, now: Instant) -> Option<Reuse> {
        let colony = &mut self.colony;
        while let Some(&parent) = colony.reusable.last() {
            let Some((node, neighbour, map)) = reuse_at(colony, parent) else {
                colony.reusable.pop_last();
                continue;
            };
            let visits = colony.node(neighbour).proof()?.visits;
            let tried = &mut colony[node].tried;
            *tried = [Some(neighbour), tried[0]];
            // The journal will name it by its task.
            colony[neighbour].other_checks += 1;
            colony.begin_check(node);
            let reuse = Reuse {
                epoch: self.epoch,
                node,
                task: colony.node(node).to_task(),
                neighbour,
                map,
                max_visits: (visits.saturating_mul(REUSE_GROWTH)).saturating_add(REUSE_SLACK),
            };
            self.settle(now);
            return Some(reuse);
        }
        None
    }

    /// Returns whether it has proved its node.
    pub fn end_reuse(
        &mut self,
        reuse: &Reuse,
        ruling: Option<Ruling>,
        now: Instant,
    ) -> Result<bool, Error> {
        self.ensure_epoch(reuse.epoch)?;
        self.colony.end_check(reuse.node);
        self.colony[reuse.neighbour].other_checks -= 1;
        // After a failure another neighbour may serve, and the replies that waited for the pass.
        let parents = self.colony.node(reuse.node).parents().to_vec();
        self.colony.reusable.extend(parents);
        let proof = match ruling {
            Some(Ruling::Right(approval)) if !self.colony.is_proved(reuse.node) => {
                let approved = Approved::new(approval, Vec::new());
                (approved.and_then(|approved| approved.reused(reuse.neighbour, reuse.map))).ok()
            }
            _ => None,
        };
        let is_proved = (proof.map(|proof| self.colony.prove(reuse.node, proof))).is_some();
        self.settle(now);
        Ok(is_proved)
    }
}

/// An open child of the loser's node, a proved one, and the map from that to the first.
fn reuse_at(colony: &Colony, parent: NodeId) -> Option<(NodeId, NodeId, Map)> {
    if colony.is_proved(parent) {
        return None;
    }
    let mut neighbours = proved_children(colony, parent);
    neighbours.retain(|(edge, proof)| {
        edge.step.is_some() && !matches!(proof.source, Source::Reused { .. })
    });
    neighbours.sort_by_key(|(_, proof)| proof.visits);
    // After two have failed the check, a node is left to the search.
    let may_try = |edge: &Edge, neighbour: NodeId| {
        let child = &colony[edge.child];
        child.needs_work() && child.tried[1].is_none() && child.tried[0] != Some(neighbour)
    };
    let node = colony.node(parent);
    let pass = node.edge(None).filter(|_| node.may_list_every_reply());
    if pass.is_some_and(|pass| colony[pass.child].checks > 0) {
        return None;
    }
    for reply in colony.choices(parent).filter(|edge| edge.is_wanted) {
        let (Some(cell), child, reply) = (reply.step, &colony[reply.child], reply.edge()) else {
            continue;
        };
        let worth = VISITS_PER_ANT * child.remaining.max(child.ants as f32);
        let cheap = (neighbours.iter()).take_while(|(_, proof)| proof.visits as f32 <= worth);
        for (other, proof) in cheap {
            if may_try(&reply, other.child) && proof.zone.level(other.map.apply(cell)) > 1 {
                // As the proof of the pass, it answers all such replies with one check.
                let open = (pass.filter(|pass| may_try(pass, other.child))).unwrap_or(reply);
                return Some((open.child, other.child, open.map.after(other.map.inverse())));
            }
        }
    }
    None
}

fn proved_children(colony: &Colony, parent: NodeId) -> Vec<(Edge, &Proof)> {
    let edges = colony.node(parent).edges().iter();
    (edges.filter_map(|&edge| Some((edge, colony.node(edge.child).proof()?)))).collect()
}
