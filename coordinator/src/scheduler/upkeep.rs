//! What the scheduler does as time goes by, and how it gets proofs back that it has put away.

use std::time::{Duration, Instant};

use tracing::debug;

use super::state::{Collection, Scheduler};
use super::targets::{Stage, Target};
use crate::estimates::collection::{Room, collect};
use crate::graph::{NodeId, ProvedNode};

const MAX_GRAPH_SAMPLES: usize = 200;
/// A graph is also collected when it has doubled, and grown by this. So a node costs little on average.
const MIN_GROWTH: usize = 100_000;
/// After a collection none comes for a target's end alone for this long, and so many times what it took.
const MIN_REST: Duration = Duration::from_secs(1);
const REST_FACTOR: u32 = 100;
/// Nor for fewer nodes than this.
const MIN_NODES_TO_COLLECT: usize = 1000;

impl Scheduler {
    /// To be called several times a second. Tells whether leases have ended, and whether it has collected.
    pub fn tick(&mut self, room: Room, now: Instant) -> (bool, bool) {
        let graph = self.colony.graph();
        let counts = (graph.open() + graph.proved(), graph.proved());
        (self.history).note((counts.0 as u64, counts.1 as u64), MAX_GRAPH_SAMPLES);
        self.totals.sample(now);
        self.room = room;
        let (last, open) = (&self.last_collection, graph.open());
        let is_due = now >= last.rest_until
            && open >= MIN_NODES_TO_COLLECT
            && self.ended_targets() != last.ended_targets;
        let is_due = is_due || open > last.open_nodes * 2 + MIN_GROWTH || self.is_crowded();
        if is_due {
            self.collect(now);
            self.settle(now);
        }
        self.hurry_requests(now);
        (self.expire(now), is_due)
    }

    pub fn is_crowded(&self) -> bool {
        self.room.is_exceeded_by(&self.colony)
    }

    fn has_ended(&self, target: &Target) -> bool {
        matches!(self.stage(target), Stage::Proved | Stage::Removed)
    }

    pub(super) fn ended_targets(&self) -> usize {
        (self.targets.added().filter(|target| self.has_ended(target))).count()
    }

    /// It has to be settled afterwards.
    pub fn collect(&mut self, now: Instant) {
        let (started, before) = (Instant::now(), self.colony.graph().open());
        let (mut roots, mut named) = (Vec::new(), Vec::new());
        for target in self.targets.all() {
            match self.has_ended(target) {
                true => named.extend(target.goals),
                false => roots.extend(target.goals),
            }
        }
        collect(&mut self.colony, &roots, &named, self.room);
        // The ids in these may now go to other nodes.
        let graph = self.colony.graph();
        self.unvetted.retain(|&id| graph.get(id).is_some());
        self.second_opinions.retain(|id| graph.get(id).is_some());
        self.rivalries.retain(|id| graph.get(id).is_some());
        let (took, open_nodes) = (started.elapsed(), graph.open());
        debug!(before, open_nodes, ?took, "collected the graph");
        self.last_collection = Collection {
            rest_until: now + MIN_REST.max(took * REST_FACTOR),
            open_nodes,
            ended_targets: self.ended_targets(),
        };
    }

    /// The proved nodes that have to be read from the store.
    pub fn missing(&self) -> Vec<NodeId> {
        self.colony.graph().missing().collect()
    }

    /// It has to be settled afterwards.
    pub fn take_back(&mut self, proofs: Vec<ProvedNode>) {
        for (id, (task, proof)) in proofs {
            // Another caller may have been first.
            if self.colony.graph().is_missing(id) {
                self.colony.take_back(id, &task, proof);
            }
        }
    }

    pub fn epoch(&self) -> u64 {
        self.epoch
    }
}
