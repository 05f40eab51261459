//! A report's proofs: the budget of their checks, and what each ruling does to the state.

use std::time::{Duration, Instant};

use five_protocol::{CheckOrder, ProofBytes, Ruling, Task};

use super::findings::{Claim, OpenReport};
use super::state::Scheduler;
use crate::approved::Approved;
use crate::error::Error;
use crate::estimates::policy::SETBACK;
use crate::estimates::{GIVEN_UP, tamed};
use crate::graph::NodeId;
use crate::volunteers::{Account, Offence};

/// The checks of a report get these visits, more for each ant that its worker may have spent on its
/// tasks, and as many as his earlier proofs took. So nobody wastes much more checking than he has earned.
const FREE_VISITS: u64 = 5_000_000;
const VISITS_PER_ANT: u64 = 400;
pub const MAX_VISITS: u64 = 3_000_000_000;
/// Far slower than any machine, so that it is the visits that run out.
const SLOWEST_VISITS_PER_MILLISECOND: u64 = 200;
const LONGEST_CHECK: Duration = Duration::from_secs(600);
/// A larger proof is mostly parts that no game reaches, and would only fill the disk.
const FREE_PROOF_BYTES: u64 = 256 << 10;
const PROOF_BYTES_PER_VISIT: u64 = 200;

/// `ants` are those that the tasks have had, from anyone.
pub fn visits_for(account: &Account, ants: u64) -> u64 {
    let for_ants = ants.min(account.record.ants).saturating_mul(VISITS_PER_ANT);
    for_ants
        .saturating_add(account.record.visits)
        .saturating_add(FREE_VISITS)
        .min(MAX_VISITS)
}

impl Scheduler {
    /// The next claim of a report that needs a check, within the visits that the report has left.
    pub fn next_claim(
        &mut self,
        open_report: &mut OpenReport,
        now: Instant,
    ) -> Result<Option<(Claim, CheckOrder)>, Error> {
        self.ensure_epoch(open_report.epoch)?;
        while let Some(mut claim) = open_report.claims.pop_front() {
            if !self.colony.is_proved(claim.node) {
                let proof = ProofBytes(std::mem::take(&mut claim.proof.0));
                let task = self.colony.node(claim.node).to_task();
                return Ok(Some((claim, order(task, proof, open_report.visits))));
            }
            self.end_claim(&claim);
            open_report.receipt.known += 1;
            self.settle(now);
        }
        Ok(None)
    }

    /// Ends a claim with the ruling on its order. A proof that is turned down, or gets no ruling, ends
    /// the report's other claims too.
    pub fn conclude(
        &mut self,
        open_report: &mut OpenReport,
        claim: Claim,
        checked: Option<(ProofBytes, Ruling)>,
        now: Instant,
    ) -> Result<(), Error> {
        self.ensure_epoch(open_report.epoch)?;
        let (node, worker) = (claim.node, open_report.worker);
        self.end_claim(&claim);
        match checked.map(|(proof, ruling)| sift(proof, ruling)) {
            None => self.release(open_report),
            Some(Err((offence, reason))) => {
                if claim.is_awaited {
                    self.set_back(node, offence);
                }
                open_report.refuse(reason);
                self.totals.counts.refused += 1;
                self.punish(worker, offence);
                self.release(open_report);
            }
            Some(Ok(approved)) if !self.colony.is_proved(node) => {
                open_report.visits = open_report
                    .visits
                    .saturating_sub(approved.visits)
                    .max(FREE_VISITS / 10);
                let (open, is_leaf) = (
                    &self.colony[node],
                    self.colony.node(node).edges().is_empty(),
                );
                let sceptic = open
                    .author
                    .filter(|&author| author != worker && is_leaf && open.estimate >= GIVEN_UP);
                self.add_piece(node, approved, Some(worker));
                if let Some(target) = open_report.target {
                    self.targets.book_proof(target);
                }
                open_report.receipt.accepted += 1;
                self.totals.counts.accepted += 1;
                if let Some(sceptic) = sceptic {
                    self.punish(sceptic, Offence::Contradicted);
                }
            }
            Some(Ok(_)) => open_report.receipt.known += 1,
        }
        self.settle(now);
        Ok(())
    }

    /// Ends the claims that are left, unchecked.
    fn release(&mut self, open_report: &mut OpenReport) {
        for claim in open_report.claims.drain(..) {
            self.end_claim(&claim);
        }
    }

    fn end_claim(&mut self, claim: &Claim) {
        self.backlog -= 1;
        if claim.is_awaited {
            self.colony.end_check(claim.node);
        } else {
            self.colony[claim.node].other_checks -= 1;
        }
    }

    /// Else the worker would only send the same proof again.
    fn set_back(&mut self, node: NodeId, offence: Offence) {
        let open = &mut self.colony[node];
        open.estimate = tamed(open.estimate * SETBACK);
        open.is_resumable = false;
        if matches!(offence, Offence::OverBudget) {
            open.add_ants(open.ants);
        }
        self.colony.mark_changed(node);
    }

    pub fn note_check_time(&mut self, time: Duration) {
        self.totals.counts.check_micros += time.as_micros() as u64;
    }
}

pub fn order(task: Task, proof: ProofBytes, max_visits: u64) -> CheckOrder {
    let millis = (max_visits.max(FREE_VISITS) / SLOWEST_VISITS_PER_MILLISECOND)
        .min(LONGEST_CHECK.as_millis() as u64);
    CheckOrder {
        id: fastrand::u64(..),
        task,
        proof,
        max_visits,
        max_millis: millis as u32,
    }
}

fn sift(proof: ProofBytes, ruling: Ruling) -> Result<Approved, (Offence, String)> {
    let over_budget = |reason: String| (Offence::OverBudget, reason);
    match ruling {
        Ruling::Wrong(reason) => Err((Offence::WrongProof, reason)),
        Ruling::Undecided(reason) => Err(over_budget(reason)),
        Ruling::Right(approval) => {
            let most_bytes = approval
                .visits
                .saturating_mul(PROOF_BYTES_PER_VISIT)
                .saturating_add(FREE_PROOF_BYTES);
            if proof.0.len() as u64 > most_bytes {
                return Err(over_budget("the proof is mostly padding".to_owned()));
            }
            Approved::new(approval, proof.0).map_err(|cause| over_budget(cause.to_string()))
        }
    }
}
