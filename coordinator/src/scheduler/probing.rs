//! The way of a probe: from its queue to a worker, and back with its proof.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use five_protocol::Report;

use super::assignment::{Assignment, Taker};
use super::findings::OpenReport;
use super::leases::Lease;
use super::neighbours::Hints;
use super::probes::{Probe, Probed, Probes, Queue};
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
        take: impl Fn(&mut Probes) -> Option<Probe>,
        taker: Taker,
        now: Instant,
    ) -> Option<Assignment> {
        loop {
            let probe = take(&mut self.probes)?;
            if let Some(probed) = self.foregone(&probe, taker) {
                let _ = probe.done.send(probed);
                continue;
            }
            let budget = probe
                .budget
                .clamp(taker.sizing.shortest, taker.sizing.longest);
            let job = (self.leases).grant_bare(taker.worker, budget, taker.grace + budget / 2, now);
            if let Queue::Target(id, _) = probe.queue {
                self.leases.get(job, taker.worker)?.target = Some(id);
                self.targets.charge_refutation(id, budget);
            }
            let (tasks, defence) = (vec![probe.task.clone()], probe.defence);
            self.probes.charge(Some(&probe), budget.as_secs_f64());
            self.probes.begin(job, probe);
            return Some(Assignment {
                job,
                tasks,
                defence,
                budget,
                hints: Hints::default(),
            });
        }
    }

    /// What comes of a probe that needs no job, or that this worker cannot do.
    fn foregone(&self, probe: &Probe, taker: Taker) -> Option<Probed> {
        let is_won = self.colony.graph().has_proof_of(&probe.task);
        let is_refuted = (self.no_wins.get(&probe.task.position, probe.task.winner)).is_some();
        let is_beyond_it = probe.defence.is_some() && !taker.refutes;
        (is_won || is_refuted || is_beyond_it).then(|| Probed {
            is_proved: if probe.defence.is_some() {
                is_refuted
            } else {
                is_won
            },
            // The next worker may be able to.
            is_whole: is_won || is_refuted,
            remaining: f32::INFINITY,
            ..Probed::default()
        })
    }

    /// For a target whose refutations are due, or with `is_idle` for any.
    pub(super) fn assign_refutation(
        &mut self,
        taker: Taker,
        is_idle: bool,
        now: Instant,
    ) -> Option<Assignment> {
        let waiting = taker.refutes.then(|| self.probes.waiting_targets())?;
        let targets = waiting.into_iter().filter_map(|id| self.targets.get(id));
        let due =
            targets.filter(|it| self.gets_jobs(it.id) && (is_idle || self.is_refutation_due(it)));
        let id = due
            .min_by(|a, b| self.targets.turn(a).total_cmp(&self.targets.turn(b)))?
            .id;
        let worker = (self.leases.has_company(taker.worker, now)).then_some(taker.worker);
        self.assign_probe(|probes| probes.take_for(id, worker, now), taker, now)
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
        if lease.target.is_none() {
            (self.probes).charge(Some(&probe), -(lease.budget - used).as_secs_f64());
        }
        let had_its_time =
            lease.budget >= probe.budget.min(self.settings.job_budget) && !lease.is_recalled();
        let ended = root
            .as_ref()
            .filter(|it| probe.defence.is_some() && it.remaining.is_infinite());
        let probed = Probed {
            is_proved: false,
            used,
            is_whole: is_believed && root.is_some() && (had_its_time || ended.is_some()),
            given_up_by: (ended.filter(|_| is_believed)).map(|it| (lease.worker, it.prior == 0.0)),
            remaining: root.as_ref().map_or(0.0, |root| root.remaining),
            bytes: (root.iter().flat_map(|root| &root.proof))
                .map(|proof| proof.0.len())
                .sum(),
        };
        if probe.defence.is_none() {
            let task = (probe.task.clone(), true);
            open_report.absorb_proofs(&mut self.colony, task, Vec::from_iter(root));
        }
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
