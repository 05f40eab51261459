//! What is thought of one node, and of its edges.
//! Work is counted in ants: one walk of a worker's search from its root to a leaf.

use five_game::{Map, Point};
use five_protocol::{JobId, WorkerId};

use crate::graph::{Edge, NodeId};

/// The estimate of a position in which the search has no move left to try. It still only means "unknown".
pub const GIVEN_UP: f32 = 1e15;
/// Other estimates stay below this, however they are summed.
pub const MAX_COST: f32 = 1e14;
/// A reply that a zone calls for and no search has listed is usually easy.
pub const UNSEEN_ESTIMATE: f32 = 30.0;
/// The pass's part of the cost of the loser's node, until a search says better.
pub const UNSEEN_PASS_SHARE: f32 = 0.1;
pub const MIN_SHARE: f32 = 0.001;

/// Makes a worker's estimate safe to compute with.
pub fn tamed(remaining: f32) -> f32 {
    match remaining {
        f32::INFINITY => GIVEN_UP,
        _ if remaining.is_nan() => UNSEEN_ESTIMATE,
        _ => remaining.clamp(1.0, MAX_COST),
    }
}

#[derive(Default)]
pub struct Estimate {
    /// What a worker last said of the ants still needed here.
    pub estimate: f32,
    /// Ants still needed, derived from the children; 0 once proved or while a proof is checked.
    pub remaining: f32,
    /// Ants spent here and below.
    pub ants: u64,
    /// The worker whose hints it holds.
    pub author: Option<WorkerId>,
    /// Whether the edges are a search's list of moves, and not just the way to some proofs.
    pub is_listed: bool,
    /// For each edge, its share and whether it is wanted.
    pub(super) weights: Vec<(f32, bool)>,

    // The store keeps none of what follows.
    /// Like `ants`, but it evaporates.
    pub trail: f32,
    /// The worker that came here last.
    pub visitor: Option<WorkerId>,
    /// Whether the visitor's tables hold the work below, so that it can go on here for free.
    pub is_resumable: bool,
    /// Whether the coordinator has looked at the latest list of moves itself.
    pub is_vetted: bool,
    /// The running job for this very node.
    pub lease: Option<JobId>,
    /// Running jobs that were reached through this node.
    pub traffic: u32,
    /// Proofs of this node that are being checked, and that it counts on.
    pub checks: u32,
    /// Other proofs that are being checked.
    pub other_checks: u32,
    /// The neighbours whose proofs have been tried here.
    pub tried: [Option<NodeId>; 2],
    /// At the loser's node: whether the wanted edges are all that it will ever need.
    pub(super) is_planned: bool,
    /// Whether it is known that neither side has a five to make.
    pub(super) is_quiet: bool,
    /// Its proved children, its edges and the bits of its ants, when proofs to reuse were last sought.
    pub(super) reuse_mark: (u16, u16, u8),
    /// The collections since the last work here.
    pub(super) idle_collections: u8,
}

impl Estimate {
    /// Neither proved nor waiting for the checker.
    pub fn needs_work(&self) -> bool {
        self.remaining > 0.0
    }

    /// Whether a job or a check counts on it.
    pub fn is_busy(&self) -> bool {
        self.traffic > 0 || self.checks > 0
    }

    pub fn is_given_up(&self) -> bool {
        self.remaining >= GIVEN_UP
    }

    pub fn add_ants(&mut self, ants: u64) {
        self.ants = self.ants.saturating_add(ants);
        self.trail += ants as f32;
        self.idle_collections = 0;
    }
}

/// An edge with what is thought of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Choice {
    /// `None` is the loser's pass.
    pub step: Option<Point>,
    pub child: NodeId,
    /// From the parent's frame to the child's.
    pub map: Map,
    /// A move's prior; for the pass, its part of the parent's whole cost.
    pub share: f32,
    /// Whether the parent's proof, as now planned, may go this way.
    pub is_wanted: bool,
}

impl Choice {
    pub(super) fn of((edge, &(share, is_wanted)): (&Edge, &(f32, bool))) -> Choice {
        let Edge { step, child, map } = *edge;
        Choice {
            step,
            child,
            map,
            share,
            is_wanted,
        }
    }

    pub fn edge(self) -> Edge {
        let Choice {
            step, child, map, ..
        } = self;
        Edge { step, child, map }
    }

    pub fn is_among(&self, cells: &[Point]) -> bool {
        self.step.is_some_and(|cell| cells.contains(&cell))
    }
}
