//! The open positions that the proofs need, as they are planned now.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use five_game::{Map, Point};
use serde::Serialize;
use utoipa::ToSchema;

use super::place::Place;
use crate::estimates::{Colony, policy};
use crate::graph::NodeId;
use crate::scheduler::state::Scheduler;
use crate::scheduler::targets::{Stage, Target};
use crate::tasks::seconds_of;

const MAX_BRANCHES: usize = 1000;
/// The edges that one listing may look at, since it holds up the workers.
const MAX_LOOKS: usize = 5000;

/// An open position after a reply to the favourite's leading move.
#[derive(Clone, Serialize, ToSchema)]
pub struct Branch {
    place: Place,
    /// The side whose win is sought.
    winner: String,
    ants_spent: u64,
    /// A rough estimate.
    ants_remaining: u64,
    /// About the CPU time of the ants spent.
    cpu_seconds: f64,
    /// The jobs that are running here or below.
    jobs: u32,
}

/// A node, and how it was reached.
struct Trail<'a> {
    target: &'a Target,
    node: NodeId,
    steps: Vec<Option<Point>>,
    to_target: Map,
    /// Whether it lies on the hardest line of a branch that is listed, and so would only repeat that.
    is_shown: bool,
}

impl Branch {
    /// The costliest first, down to where the limits end the walk.
    pub fn hardest(scheduler: &Scheduler) -> Vec<Branch> {
        let colony = &scheduler.colony;
        let open = (scheduler.targets.with_parts())
            .filter(|target| !target.has_far_frame() && scheduler.stage(target) == Stage::Open);
        let starts = open.map(|target| Trail {
            target,
            node: (scheduler.pinned_goal(target.id))
                .unwrap_or_else(|| target.goals_by_cost(colony)[0]),
            steps: Vec::new(),
            to_target: target.position.canonical().1.inverse(),
            is_shown: false,
        });
        let mut trails: Vec<Trail> = starts.collect();
        let mut waiting: BinaryHeap<(u64, usize)> =
            (0..trails.len()).map(|at| (u64::MAX, at)).collect();
        let (mut branches, mut seen, mut looks) = (Vec::new(), HashSet::new(), 0);
        while let Some((_, at)) = waiting.pop().filter(|_| branches.len() < MAX_BRANCHES) {
            let (trail, node) = (&trails[at], &colony[trails[at].node]);
            if !node.needs_work() || node.is_given_up() || !seen.insert(trail.node) {
                continue;
            }
            let shape = colony.node(trail.node);
            let is_branch = shape.is_winners_turn() && !trail.steps.is_empty();
            if is_branch && !trail.is_shown {
                branches.push(Branch {
                    cpu_seconds: seconds_of(node.ants),
                    place: Place::of(scheduler, trail.target, &trail.steps),
                    winner: shape.winner().to_string(),
                    ants_spent: node.ants,
                    ants_remaining: node.remaining as u64,
                    jobs: node.traffic,
                });
            }
            looks += shape.edges().len();
            if looks <= MAX_LOOKS {
                for next in trail.continuations(colony, is_branch || trail.is_shown) {
                    waiting.push((colony[next.node].remaining as u64, trails.len()));
                    trails.push(next);
                }
            }
        }
        branches.sort_by_key(|branch| Reverse(branch.ants_remaining));
        branches
    }
}

impl<'a> Trail<'a> {
    fn continuations(&self, colony: &Colony, is_shown: bool) -> Vec<Trail<'a>> {
        let edges = match colony.node(self.node).is_winners_turn() {
            true => Vec::from_iter(policy::leading_move(colony, self.node)),
            false => colony.wanted(self.node),
        };
        let children = edges.iter().map(|edge| edge.child);
        let hardest = children.max_by_key(|&child| colony[child].remaining as u64);
        let trails = edges.into_iter().map(|edge| Trail {
            is_shown: is_shown && Some(edge.child) == hardest,
            target: self.target,
            node: edge.child,
            steps: [
                &self.steps[..],
                &[edge.step.map(|cell| self.to_target.apply(cell))],
            ]
            .concat(),
            to_target: self.to_target.after(edge.map.inverse()),
        });
        trails.collect()
    }
}
