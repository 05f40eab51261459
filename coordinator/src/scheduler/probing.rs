//! The way of a probe: from its queue to a worker, and back with its proof.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use five_protocol::{Report, WorkerId};

use super::assign::Assignment;
use super::findings::OpenReport;
use super::leases::Lease;
use super::neighbours::Hints;
use super::probes::{Probe, Probed, Probes};
use super::sizing::Sizing;
use super::state::Scheduler;
use crate::tasks::ants_in;

/// A request that has waited so long for a worker cuts standing work short.
const MAX_WAIT: Duration = Duration::from_millis(500);

impl Scheduler {
    pub fn add_probe(&mut self, probe: Probe, now: Instant) {
        self.probes.add(probe, now);
    }

    pub fn running_requests(&self) -> HashSet<u32> {
        self.probes.running_requests()
    }

    /// Leases the next probe that `take` gives, and whose task is still open.
    pub(super) fn assign_probe(
        &mut self,
        take: fn(&mut Probes) -> Option<Probe>,
        (worker, sizing, grace): (WorkerId, Sizing, Duration),
        now: Instant,
    ) -> Option<Assignment> {
        loop {
            let probe = take(&mut self.probes)?;
            if self.colony.graph().has_proof_of(&probe.task) {
                let is_proved = true;
                let _ = probe.done.send(Probed {
                    is_proved,
                    ..Probed::default()
                });
                continue;
            }
            let budget = probe.budget.clamp(sizing.shortest, sizing.longest);
            let job = (self.leases).grant_bare(worker, budget, grace + budget / 2, now);
            let tasks = vec![probe.task.clone()];
            self.probes.charge(Some(&probe), budget.as_secs_f64());
            self.probes.begin(job, probe);
            return Some(Assignment {
                job,
                tasks,
                budget,
                hints: Hints::default(),
            });
        }
    }

    /// Takes only the proof of the task itself. The report's other findings are left out.
    pub(super) fn absorb_probe(
        &mut self,
        (probe, lease): (Probe, &Lease),
        report: Report,
        is_believed: bool,
        open_report: &mut OpenReport,
        now: Instant,
    ) {
        let root =
            (report.results.into_iter().next()).and_then(|it| it.findings.into_iter().next());
        let used = lease.time_used(now);
        (self.probes).charge(Some(&probe), -(lease.budget - used).as_secs_f64());
        let had_its_time =
            lease.budget >= probe.budget.min(self.settings.job_budget) && !lease.is_recalled();
        let probed = Probed {
            is_proved: false,
            used,
            is_whole: is_believed && root.is_some() && had_its_time,
            remaining: root.as_ref().map_or(0.0, |root| root.remaining),
            bytes: (root.iter().flat_map(|root| &root.proof))
                .map(|proof| proof.0.len())
                .sum(),
        };
        let task = (probe.task.clone(), true);
        open_report.absorb_proofs(&mut self.colony, task, Vec::from_iter(root));
        open_report.ants = open_report.ants.max(ants_in(lease.budget));
        open_report.probe = Some((probe, probed));
    }

    pub(super) fn hurry_requests(&mut self, now: Instant) {
        if now
            .checked_sub(MAX_WAIT)
            .is_some_and(|time| self.probes.tidy(time))
        {
            (self.leases).recall_longest(|job| !self.probes.is_request(job), now);
        }
    }
}
