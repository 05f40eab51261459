//! Frees what no open target needs and, where that is not enough, the hints that took the least work.
//! A proved node is only put away.

use std::collections::BinaryHeap;

use super::colony::Colony;
use super::estimate::{GIVEN_UP, MAX_COST};
use crate::graph::NodeId;

/// In memory: an open node with its estimate and its edge, a held proof with its zone, and any id.
pub(super) const OPEN_NODE_BYTES: usize = 360;
pub(super) const HELD_PROOF_BYTES: usize = 2000;
pub(super) const ID_BYTES: usize = 60;
/// A collection leaves this share of the room free.
const HEADROOM: f64 = 0.3;
/// Work counts for a quarter after each collection that finds it untouched, so that what was left
/// behind makes room for the present line.
const AGEING: f64 = 0.25;
const MAX_AGE: u8 = 4;

/// What the held nodes may take.
#[derive(Clone, Copy)]
pub struct Room {
    pub bytes: usize,
    /// What the store has room for.
    pub open_nodes: usize,
}

impl Room {
    /// The share of it that so many nodes fill.
    pub(super) fn load(self, open: usize, held_proofs: usize, ids: NodeId) -> f64 {
        let bytes = open * OPEN_NODE_BYTES + held_proofs * HELD_PROOF_BYTES;
        // The ids cannot be freed, and must not leave the work without any room.
        let room = (self.bytes.saturating_sub(ids as usize * ID_BYTES)).max(self.bytes / 8);
        f64::max(
            bytes as f64 / room as f64,
            open as f64 / self.open_nodes as f64,
        )
    }

    pub fn is_exceeded_by(self, colony: &Colony) -> bool {
        let graph = colony.graph();
        self.load(graph.open(), graph.held_proofs(), graph.id_limit()) > 1.0
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Released,
    Leaf,
    Whole,
}

/// Keeps as much below `roots` as fits, the most worked first, and the `named` nodes themselves. The
/// colony is refreshed afterwards.
pub fn collect(colony: &mut Colony, roots: &[NodeId], named: &[NodeId], room: Room) {
    let mut fates = choose(colony, roots, room);
    let held: Vec<NodeId> = colony.graph.held().collect();
    for &id in &held {
        let estimate = &mut colony[id];
        estimate.idle_collections = MAX_AGE.min(estimate.idle_collections + 1);
        let is_in_use = estimate.is_busy() || estimate.other_checks > 0;
        // Until it is saved a proof is nowhere else, and its edges are saved with it.
        let is_unsaved_proof = colony.is_proved(id) && colony.unsaved.contains(&id);
        if is_unsaved_proof {
            fates[id as usize] = Fate::Whole;
            let children = colony.node(id).edges().iter().map(|edge| edge.child);
            children.for_each(|child| keep(&mut fates, child));
        } else if is_in_use {
            keep(&mut fates, id);
        }
    }
    named.iter().for_each(|&id| keep(&mut fates, id));
    for &id in held.iter().filter(|&&id| fates[id as usize] != Fate::Whole) {
        make_leaf(colony, id);
    }
    // The lowest id is then used first.
    for &id in (held.iter().rev()).filter(|&&id| fates[id as usize] == Fate::Released) {
        colony.stale.remove(&(colony.node(id).depth(), id));
        colony.reusable.remove(&id);
        colony.mark_unsaved(id);
        colony.graph.release(id);
        colony.estimates[id as usize] = None;
    }
}

fn keep(fates: &mut [Fate], id: NodeId) {
    if fates[id as usize] == Fate::Released {
        fates[id as usize] = Fate::Leaf;
    }
}

fn choose(colony: &Colony, roots: &[NodeId], room: Room) -> Vec<Fate> {
    let ids = colony.graph.id_limit();
    let mut fates = vec![Fate::Released; ids as usize];
    let (mut open, mut proved, mut waiting) = (0, 0, BinaryHeap::new());
    let mut reached = roots.to_vec();
    loop {
        for id in reached.drain(..) {
            if fates[id as usize] != Fate::Released {
                continue;
            }
            fates[id as usize] = Fate::Leaf;
            if colony.is_proved(id) {
                proved += 1;
                continue;
            }
            open += 1;
            if !colony.node(id).edges().is_empty() {
                waiting.push((worth(colony, id), id));
            }
        }
        let Some((worth, id)) = waiting.pop() else {
            return fates;
        };
        if worth < u64::MAX && room.load(open, proved, ids) > 1.0 - HEADROOM {
            return fates;
        }
        fates[id as usize] = Fate::Whole;
        reached.extend(colony.node(id).edges().iter().map(|edge| edge.child));
    }
}

/// What it would cost to list a node's children again.
fn worth(colony: &Colony, id: NodeId) -> u64 {
    let estimate = &colony[id];
    match estimate.is_busy() {
        true => u64::MAX,
        false => (estimate.ants as f64 * AGEING.powi(estimate.idle_collections.into())) as u64,
    }
}

/// It keeps its ants, and the cost that its children gave it.
pub(super) fn make_leaf(colony: &mut Colony, id: NodeId) {
    if colony.node(id).edges().is_empty() && !colony[id].is_listed {
        return;
    }
    colony.graph.unlink_all(id);
    let node = &mut colony[id];
    if node.needs_work() {
        // The cost is no longer one worker's word.
        node.author = None;
        node.estimate = match node.is_given_up() {
            true => GIVEN_UP,
            false => node.remaining.min(MAX_COST),
        };
    }
    (node.weights, node.is_planned) = (Vec::new(), false);
    (node.is_listed, node.is_vetted) = (false, false);
    colony.mark_changed(id);
}
