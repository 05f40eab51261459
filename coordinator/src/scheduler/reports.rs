//! What a report does to the scheduler: it ends a lease, counts for or against its worker, and brings hints.

use std::time::{Duration, Instant};

use five_protocol::{JobId, Report, WorkerId};

use super::claims::{MAX_VISITS, visits_for};
use super::findings::{OpenReport, Terms};
use super::leases::Lease;
use super::second_opinions::BadNews;
use super::state::Scheduler;
use crate::error::Error;
use crate::settings::SHORTEST_JOB;
use crate::tasks::ants_in;
use crate::volunteers::Offence;

/// A worker's hints are all spot checked until so many have held, and then this share of them.
const PROBATION: u32 = 4;
const SPOT_CHECK_SHARE: f32 = 1.0 / 16.0;
/// A report may claim so many times the ants that its budget should have bought.
const MAX_ANTS_FACTOR: u64 = 16;
/// The moves that one ant makes, roughly.
const NODES_PER_ANT: u64 = 200;

/// What was learned of a report before it is taken in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scrutiny {
    /// The ticket is not one that this worker was given.
    Unsealed,
    Unchecked,
    /// The ticket is that of a refutation, whose proof is checked apart.
    Refutation,
    Confirmed,
    Nonsense(&'static str),
    Worthless(&'static str),
}

impl Scheduler {
    pub fn wants_spot_check(&mut self, worker: WorkerId, job: JobId) -> Result<bool, Error> {
        let (is_drawn, is_trusted) = (
            self.rng.f32() < SPOT_CHECK_SHARE,
            self.settings.trusts_hints,
        );
        let account = self.accounts.admitted(worker)?;
        let is_due = is_drawn || account.is_suspect() || account.record.confirmed < PROBATION;
        Ok(is_due && !is_trusted && !account.has_reported(job))
    }

    /// Ends the report's lease and takes its hints. A late report is as good as any; of a repeated
    /// one only the proofs are taken. Each claim has to be concluded.
    pub fn absorb(
        &mut self,
        worker: WorkerId,
        report: Report,
        scrutiny: Scrutiny,
        now: Instant,
    ) -> Result<OpenReport, Error> {
        let job = report.ticket.job;
        let is_sealed = scrutiny != Scrutiny::Unsealed;
        let is_new = !self.accounts.admitted(worker)?.has_reported(job) && is_sealed;
        let is_live = is_new && self.leases.get(job, worker).is_some();
        let lease = is_live
            .then(|| self.leases.end(&mut self.colony, job))
            .flatten();
        let probe = is_live.then(|| self.probes.end(job)).flatten();
        let mut open_report = OpenReport::new(self.epoch, worker);
        open_report.target = lease.as_ref().and_then(|lease| lease.target);
        if let Some((lease, target)) = lease.as_ref().zip(open_report.target) {
            self.targets
                .book(target, lease.budget, lease.time_used(now), probe.is_some());
            (self.probes).charge(None, -(lease.budget - lease.time_used(now)).as_secs_f64());
        }
        let terms = match is_new {
            true => self.account_for(
                worker,
                &report,
                scrutiny,
                lease.as_ref(),
                now,
                &mut open_report,
            )?,
            false => None,
        };
        let first = lease.as_ref().and_then(|lease| lease.ends.first().copied());
        let ants_before = first.map_or(0, |first| self.colony[first].ants);
        let (effort, share) = (report.effort, report.results.len().max(1) as u64);
        let is_nonsense = matches!(scrutiny, Scrutiny::Nonsense(_));
        if let Some(probe) = probe.zip(lease.as_ref()).filter(|_| !is_nonsense) {
            let is_believed = terms.is_some_and(|terms| terms.may_resume);
            self.absorb_probe(probe, report, is_believed, &mut open_report, now);
        } else if !is_nonsense && scrutiny != Scrutiny::Refutation {
            for (task, result) in report.ticket.tasks.into_iter().zip(report.results) {
                match terms {
                    Some(terms) => {
                        open_report.absorb(&mut self.colony, terms, task, result.findings)
                    }
                    None => open_report.absorb_proofs(
                        &mut self.colony,
                        (task, is_sealed),
                        result.findings,
                    ),
                }
            }
        }
        let account = self.accounts.get(worker).ok_or(Error::Stranger)?;
        open_report.visits = match self.settings.trusts_hints {
            true => MAX_VISITS,
            false if scrutiny == Scrutiny::Unsealed => visits_for(account, 0),
            false => visits_for(account, open_report.ants),
        };
        if let (Some(lease), Some(terms)) = (lease, terms) {
            let time = lease.time_used(now);
            let spent = ((ants_in(time) as f32 * account.speed) as u64).max(1);
            for &id in &lease.ancestors {
                self.colony[id].add_ants(spent);
                self.colony.mark_changed(id);
            }
            if let Some(first) = first {
                let due = ants_before.saturating_add(spent.div_ceil(share));
                let node = &mut self.colony[first];
                node.add_ants(due.saturating_sub(node.ants));
                self.colony.mark_changed(first);
            }
            let most_nodes = terms.most_new_ants.saturating_mul(NODES_PER_ANT);
            let total = &mut self.totals.counts.search_nodes;
            *total = total.saturating_add(effort.nodes.min(most_nodes));
        }
        for (node, task) in open_report
            .bad_news
            .drain(..)
            .filter(|_| !self.settings.trusts_hints)
        {
            self.second_opinions.add(BadNews {
                node,
                author: worker,
                task,
                target: open_report.target,
            });
        }
        for (author, is_overturned) in open_report.tested.drain(..) {
            let sanction = self.accounts.note_test(author, is_overturned);
            self.impose(author, sanction);
        }
        self.backlog += open_report.claims.len();
        self.totals.counts.refused += open_report.receipt.refused.len() as u64;
        self.settle(now);
        Ok(open_report)
    }

    /// Books a job's first report to its worker. Returns the terms for its hints, if they are taken.
    fn account_for(
        &mut self,
        worker: WorkerId,
        report: &Report,
        scrutiny: Scrutiny,
        lease: Option<&Lease>,
        now: Instant,
        open_report: &mut OpenReport,
    ) -> Result<Option<Terms>, Error> {
        self.totals.counts.jobs += 1;
        let account = self.accounts.change(worker).ok_or(Error::Stranger)?;
        account.note_report(report.ticket.job);
        account.job.take_if(|job| *job == report.ticket.job);
        match lease {
            Some(lease) => account.measure(report.effort, now - lease.started),
            None => account.note_late_report(report, now),
        }
        account.record.ants = account
            .record
            .ants
            .saturating_add(bought(report, account.speed));
        let (offence, reason) = match scrutiny {
            Scrutiny::Nonsense(reason) => (Offence::Nonsense, reason.to_owned()),
            Scrutiny::Worthless(reason) => (
                Offence::Worthless,
                format!("the hints are worthless: {reason}"),
            ),
            _ if is_given_back(report, lease, now) => {
                account.note_silence();
                return (!account.is_suspect())
                    .then(|| self.terms(worker, report, None))
                    .transpose();
            }
            _ => {
                let is_confirmed = scrutiny == Scrutiny::Confirmed;
                let is_believed = is_confirmed || !account.is_suspect();
                account.record.confirmed =
                    account.record.confirmed.saturating_add(is_confirmed.into());
                account.note_good_report();
                if let Some(lease) = lease.filter(|_| is_believed) {
                    account.search_time += lease.time_used(now);
                }
                return is_believed
                    .then(|| self.terms(worker, report, lease))
                    .transpose();
            }
        };
        open_report.refuse(reason);
        self.punish(worker, offence);
        Ok(None)
    }

    fn terms(
        &mut self,
        worker: WorkerId,
        report: &Report,
        lease: Option<&Lease>,
    ) -> Result<Terms, Error> {
        let bought = bought(report, self.accounts.admitted(worker)?.speed);
        Ok(Terms {
            worker,
            may_resume: lease.is_some_and(|lease| !lease.is_recalled()),
            tests_others: !self.settings.trusts_hints,
            most_new_ants: match self.settings.trusts_hints {
                true => u64::MAX,
                false => bought * MAX_ANTS_FACTOR,
            },
        })
    }
}

/// Whether the worker has stopped early with nothing to show, and was not asked to.
fn is_given_back(report: &Report, lease: Option<&Lease>, now: Instant) -> bool {
    let findings = || report.results.iter().flat_map(|result| &result.findings);
    let is_early = |lease: &Lease| !lease.is_recalled() && now - lease.started < lease.budget / 2;
    match findings().next() {
        None => lease.is_none_or(|lease| !lease.is_recalled()),
        Some(root) => {
            findings().all(|finding| finding.proof.is_none())
                && root.remaining.is_finite()
                && lease.is_some_and(is_early)
        }
    }
}

/// The ants that a job's budget should have been enough for.
fn bought(report: &Report, speed: f32) -> u64 {
    let budget = Duration::from_millis(report.ticket.budget_millis.into());
    (ants_in(budget.max(SHORTEST_JOB)) as f32 * speed.max(1.0)) as u64
}
