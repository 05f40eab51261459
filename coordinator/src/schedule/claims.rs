//! A report's proofs: the budget of their checks, and what each ruling does to the state.

use std::time::{Duration, Instant};

use five_protocol::{CheckOrder, ProofBytes, Ruling, Task, WorkerId};

use super::findings::{Claim, Harvest};
use super::policy::{self, HOPELESS, SETBACK};
use crate::Error;
use crate::checking::Approved;
use crate::graph::NodeId;
use crate::state::State;
use crate::trust::{Account, Offence};

/// The checks of a report get these visits, more for each ant that its worker may have spent on its
/// tasks, and as many as his earlier proofs took. So nobody wastes much more checking than he has earned.
const FREE_VISITS: u64 = 5_000_000;
const VISITS_FOR_AN_ANT: u64 = 400;
pub const MOST_VISITS: u64 = 3_000_000_000;
/// Far slower than any machine, so that it is the visits that run out.
const SLOWEST_VISITS_A_MILLISECOND: u64 = 200;
const LONGEST_CHECK: Duration = Duration::from_secs(600);
/// A larger proof is mostly parts that no game reaches, and would only fill the disk.
const FREE_PROOF_BYTES: u64 = 256 << 10;
const PROOF_BYTES_A_VISIT: u64 = 200;

/// `ants` are those that the tasks have had, from anyone.
pub fn visits_for(account: &Account, ants: u64) -> u64 {
    let for_ants = ants
        .min(account.record.ants)
        .saturating_mul(VISITS_FOR_AN_ANT);
    for_ants
        .saturating_add(account.record.visits)
        .saturating_add(FREE_VISITS)
        .min(MOST_VISITS)
}

impl State {
    /// The check to make of a claim, within the visits that its report has left; `None` if there is no need.
    pub fn order_for(
        &self,
        harvest: &Harvest,
        claim: &mut Claim,
    ) -> Result<Option<CheckOrder>, Error> {
        self.ensure_epoch(harvest.epoch)?;
        let proof = ProofBytes(std::mem::take(&mut claim.proof.0));
        let is_open = !self.graph.is_proved(claim.node);
        Ok(is_open.then(|| {
            order(
                (*self.graph[claim.node].task).clone(),
                proof,
                harvest.visits,
            )
        }))
    }

    /// Ends a claim with the ruling on its order, if there was one. A proof that is turned down ends
    /// the report's other claims too.
    pub fn conclude(
        &mut self,
        worker: WorkerId,
        harvest: &mut Harvest,
        claim: Claim,
        checked: Option<(ProofBytes, Ruling)>,
        now: Instant,
    ) -> Result<(), Error> {
        self.ensure_epoch(harvest.epoch)?;
        let node = claim.node;
        self.end_claim(&claim);
        match checked.map(|(proof, ruling)| sift(proof, ruling)) {
            Some(Err((offence, reason))) => {
                if claim.is_awaited {
                    self.set_back(node, offence);
                }
                harvest.refuse(reason);
                self.totals.counts.refused += 1;
                self.punish(worker, offence);
                self.release(harvest, now)?;
            }
            Some(Ok(approved)) if !self.graph.is_proved(node) => {
                harvest.visits = harvest
                    .visits
                    .saturating_sub(approved.visits)
                    .max(FREE_VISITS / 10);
                let open = &self.graph[node];
                let sceptic = open.author.filter(|&author| {
                    author != worker && open.edges.is_empty() && open.estimate >= HOPELESS
                });
                self.add_piece(node, approved, Some(worker));
                if let Some(target) = harvest.target {
                    self.targets.book_proof(target);
                }
                harvest.receipt.accepted += 1;
                self.totals.counts.accepted += 1;
                if let Some(sceptic) = sceptic {
                    self.punish(sceptic, Offence::Contradicted);
                }
            }
            _ => harvest.receipt.known += 1,
        }
        self.settle(now);
        Ok(())
    }

    /// Ends the claims that are left, unchecked.
    pub fn release(&mut self, harvest: &mut Harvest, now: Instant) -> Result<(), Error> {
        self.ensure_epoch(harvest.epoch)?;
        for claim in harvest.claims.drain(..) {
            self.end_claim(&claim);
        }
        self.settle(now);
        Ok(())
    }

    fn end_claim(&mut self, claim: &Claim) {
        self.backlog -= 1;
        if claim.is_awaited {
            self.graph.end_check(claim.node);
        }
    }

    /// Else the worker would only send the same proof again.
    fn set_back(&mut self, node: NodeId, offence: Offence) {
        let open = &mut self.graph[node];
        open.estimate = policy::tamed(open.estimate * SETBACK);
        open.is_resumable = false;
        if matches!(offence, Offence::OverBudget) {
            open.add_ants(open.ants);
        }
        self.graph.mark_changed(node);
    }

    pub fn ensure_epoch(&self, epoch: u64) -> Result<(), Error> {
        (self.epoch == epoch)
            .then_some(())
            .ok_or_else(Error::reloading)
    }
}

pub fn order(task: Task, proof: ProofBytes, max_visits: u64) -> CheckOrder {
    let millis = (max_visits.max(FREE_VISITS) / SLOWEST_VISITS_A_MILLISECOND)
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
                .saturating_mul(PROOF_BYTES_A_VISIT)
                .saturating_add(FREE_PROOF_BYTES);
            if proof.0.len() as u64 > most_bytes {
                return Err(over_budget("the proof is mostly padding".to_owned()));
            }
            Approved::new(approval, proof.0).map_err(|cause| over_budget(cause.to_string()))
        }
    }
}
