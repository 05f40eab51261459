//! Who is working on what. Leases are not stored: after a restart the work is simply free again.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use five_protocol::{JobId, WorkerId};
use tokio::sync::Notify;

use crate::colony::Route;
use crate::graph::Graph;
use crate::node::NodeId;
use crate::policy::{self, EVAPORATION, UNDISTURBED_SHARE};

pub struct Lease {
    pub worker: WorkerId,
    pub ancestors: Vec<NodeId>,
    pub ends: Vec<NodeId>,
    pub budget: Duration,
    pub started: Instant,
    pub last_beat: Instant,
    /// From this time on the worker is told to report.
    pub recall_at: Option<Instant>,
    /// Wakes the heartbeat that is being held.
    pub bell: Arc<Notify>,
}

impl Lease {
    fn recall(&mut self, time: Instant) {
        self.recall_at = Some(self.recall_at.map_or(time, |earlier| earlier.min(time)));
        self.bell.notify_one();
    }
}

#[derive(Default)]
pub struct Leases(HashMap<JobId, Lease>);

impl Leases {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn get(&mut self, job: JobId, worker: WorkerId) -> Option<&mut Lease> {
        self.0.get_mut(&job).filter(|lease| lease.worker == worker)
    }

    pub fn grant(&mut self, graph: &mut Graph, worker: WorkerId, route: &Route) -> JobId {
        let (ancestors, ends, now) = (route.ancestors(), route.ends(), Instant::now());
        for &id in &ancestors {
            for edge in graph.wanted(id) {
                graph[edge.child].trail *= EVAPORATION;
            }
            let node = &mut graph[id];
            node.is_resumable &= node.visitor == Some(worker);
            node.visitor = Some(worker);
        }
        ends.iter().for_each(|&id| graph[id].leases += 1);
        ancestors
            .iter()
            .chain(&ends)
            .for_each(|&id| graph[id].traffic += 1);
        let lease = Lease {
            worker,
            ancestors,
            ends,
            budget: route.budget,
            started: now,
            last_beat: now,
            recall_at: None,
            bell: Arc::default(),
        };
        let job = JobId(fastrand::u64(..));
        self.0.insert(job, lease);
        job
    }

    pub fn end(&mut self, graph: &mut Graph, job: JobId) -> Option<Lease> {
        let lease = self.0.remove(&job)?;
        lease.ends.iter().for_each(|&id| graph[id].leases -= 1);
        lease
            .ancestors
            .iter()
            .chain(&lease.ends)
            .for_each(|&id| graph[id].traffic -= 1);
        lease.bell.notify_one();
        Some(lease)
    }

    /// Ends the leases that have gone silent or far beyond their budget, and any that `asker`
    /// still holds: a worker that asks for work has none.
    pub fn expire(&mut self, graph: &mut Graph, asker: WorkerId, timeout: Duration) {
        let is_over = |lease: &Lease| {
            lease.worker == asker
                || lease.last_beat.elapsed() > timeout
                || lease.started.elapsed() > 2 * lease.budget + timeout
        };
        let over: Vec<JobId> = self
            .0
            .iter()
            .filter(|(_, lease)| is_over(lease))
            .map(|(&job, _)| job)
            .collect();
        for job in over {
            self.end(graph, job);
        }
    }

    /// Asks for the report of the oldest job on `obstacles`, which splits it for idle workers.
    pub fn recall_oldest(&mut self, obstacles: &[NodeId]) {
        let in_the_way = self
            .0
            .values_mut()
            .filter(|lease| lease.ends.iter().any(|id| obstacles.contains(id)));
        if let Some(lease) = in_the_way.min_by_key(|lease| lease.started) {
            let undisturbed = lease
                .budget
                .mul_f32(UNDISTURBED_SHARE)
                .max(policy::budget(0, lease.budget));
            lease.recall(lease.started + undisturbed);
        }
    }

    /// Recalls the jobs whose answer no longer matters.
    pub fn recall_needless(&mut self, graph: &Graph, is_settled: impl Fn(NodeId) -> bool) {
        let is_proved = |&id: &NodeId| graph[id].proof.is_some();
        for lease in self.0.values_mut() {
            let goal = lease.ancestors.first().unwrap_or(&lease.ends[0]);
            if is_settled(*goal)
                || lease.ancestors.iter().any(is_proved)
                || lease.ends.iter().all(is_proved)
            {
                lease.recall(Instant::now());
            }
        }
    }
}
