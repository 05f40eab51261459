//! The coordinator as a worker sees it: leases, heartbeats and reports.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use five_game::Map;
use five_proof::Certificate;
use five_protocol::{
    Heartbeat, Instruction, Job, LeaseRequest, MAX_FINDINGS, MAX_NAME_BYTES, ProofBytes, Receipt,
    Report, Task,
};
use tokio::time::{Instant, timeout_at};
use tracing::{debug, error, warn};

use crate::checking::Origin;
use crate::findings::{Claim, Harvest};
use crate::neighbours::{self, Loan};
use crate::node::{NodeId, PieceId, Proof, Source};
use crate::policy::{self, SETBACK};
use crate::state::Assignment;
use crate::stitch::{Pattern, reframed};
use crate::{Coordinator, Error};

/// How long a lease request is held while there is no work. Shorter than proxies' timeouts.
const LEASE_HOLD: Duration = Duration::from_secs(10);
/// How long a lease request waits for the report that it announces.
const REPORT_WAIT: Duration = Duration::from_secs(1);
const LONGEST_HEARTBEAT_HOLD: Duration = Duration::from_secs(5);
/// Reasons beyond these are counted, and not spelt out.
const MAX_REASONS: usize = 16;

impl Coordinator {
    /// Waits for work, and leases it.
    pub(crate) async fn lease(
        self: &Arc<Self>,
        request: LeaseRequest,
    ) -> Result<Option<Job>, Error> {
        let LeaseRequest {
            worker,
            name,
            after,
        } = request;
        if name.len() > MAX_NAME_BYTES {
            return Err(Error::refused(format!(
                "the name is longer than {MAX_NAME_BYTES} bytes"
            )));
        }
        let started = Instant::now();
        let mut changes = self.changes.subscribe();
        self.state().greet(worker, &name);
        while after.is_some_and(|job| self.state().leases.get(job, worker).is_some())
            && timeout_at(started + REPORT_WAIT, changes.changed())
                .await
                .is_ok()
        {}
        // Waking at least once per lease timeout finds the work that dead workers have left.
        let end = Instant::now() + LEASE_HOLD.min(self.settings.lease_timeout);
        let mut is_idle = false;
        while !self.is_closing.load(Ordering::Relaxed) {
            let assignment = self.state().assign(worker, &self.settings, is_idle);
            if let Some(assignment) = assignment {
                return self
                    .blocking(|coordinator| coordinator.job(assignment))
                    .await
                    .map(Some);
            }
            if is_idle {
                return Ok(None);
            }
            is_idle = timeout_at(end, changes.changed()).await.is_err();
        }
        Err(Error::Closing)
    }

    /// Renews a lease, and holds the answer so that a recall reaches the worker at once.
    pub(crate) async fn heartbeat(&self, Heartbeat { worker, job }: Heartbeat) -> Instruction {
        let end = Instant::now() + LONGEST_HEARTBEAT_HOLD.min(self.settings.lease_timeout / 3);
        loop {
            let now = Instant::now();
            let (recall_at, bell) = {
                let mut state = self.state();
                state
                    .roster
                    .entry(worker)
                    .and_modify(|member| member.last_seen = now.into_std());
                let Some(lease) = state.leases.get(job, worker) else {
                    return Instruction::ReportNow;
                };
                lease.last_beat = now.into_std();
                (
                    lease.recall_at.map(Instant::from_std),
                    Arc::clone(&lease.bell),
                )
            };
            if recall_at.is_some_and(|time| time <= now) {
                return Instruction::ReportNow;
            }
            if now >= end {
                return Instruction::Continue;
            }
            // Whether rung or timed out, the lease is read again.
            let _ = timeout_at(recall_at.unwrap_or(end).min(end), bell.notified()).await;
        }
    }

    /// Takes the hints at once, so that the worker's next job can be chosen; then checks the
    /// proofs, and answers when all is on disk.
    pub(crate) async fn report(self: &Arc<Self>, report: Report) -> Result<Receipt, Error> {
        if report
            .results
            .iter()
            .map(|result| result.findings.len())
            .sum::<usize>()
            > MAX_FINDINGS
        {
            return Err(Error::refused(format!(
                "the report has more than {MAX_FINDINGS} findings"
            )));
        }
        let coordinator = Arc::clone(self);
        // A handler is dropped when its client leaves, and a claim must not be left half handled.
        let handling = tokio::spawn(async move {
            let worker = report.worker;
            let harvest = coordinator
                .blocking(|coordinator| Ok(coordinator.state().absorb(report)))
                .await?;
            coordinator.changes.send_replace(());
            let slot = if harvest.claims.is_empty() {
                None
            } else {
                coordinator.check_slots.acquire().await.ok()
            };
            let receipt = coordinator
                .blocking(|coordinator| coordinator.judge(harvest))
                .await?;
            drop(slot);
            coordinator
                .state()
                .roster
                .entry(worker)
                .and_modify(|member| member.proofs += u64::from(receipt.accepted));
            for reason in &receipt.refused {
                warn!("refused a result of worker {:016x}: {reason}", worker.0);
            }
            tokio::spawn(Arc::clone(&coordinator).lend());
            Ok(receipt)
        });
        handling.await?
    }

    fn job(&self, assignment: Assignment) -> Result<Job, Error> {
        let Assignment {
            job,
            tasks,
            budget,
            hints,
        } = assignment;
        let load = |&(piece, map): &(PieceId, Map)| {
            let proof = reframed(self.store.piece(piece)?, map)?;
            Ok(ProofBytes(proof.to_bytes()))
        };
        debug!(tasks = tasks.len(), ?budget, "leased job {:016x}", job.0);
        Ok(Job {
            id: job,
            tasks,
            budget_millis: budget.as_millis().try_into().unwrap_or(u32::MAX),
            hint_moves: hints.moves,
            hint_proofs: hints
                .proofs
                .iter()
                .map(load)
                .collect::<Result<_, Error>>()?,
        })
    }

    fn judge(&self, harvest: Harvest) -> Result<Receipt, Error> {
        let mut receipt = Receipt {
            accepted: 0,
            known: harvest.known,
            refused: harvest.refused,
        };
        let mut failure = None;
        for claim in harvest.claims {
            match self.judge_claim(claim) {
                Ok(true) => receipt.accepted += 1,
                Ok(false) => receipt.known += 1,
                Err(Error::Refused(reason)) => receipt.refused.push(reason),
                Err(error) => failure = Some(error),
            }
        }
        let mut state = self.state();
        state.totals.accepted += u64::from(receipt.accepted);
        state.totals.refused += receipt.refused.len() as u64;
        drop(state);
        receipt.refused.truncate(MAX_REASONS);
        self.commit()?;
        failure.map_or(Ok(receipt), Err)
    }

    /// Returns whether the claim gave its node its first proof.
    fn judge_claim(&self, Claim { node, proof }: Claim) -> Result<bool, Error> {
        let Some(task) = self.open_task(node) else {
            return Ok(self.conclude(node, None));
        };
        let stored = Certificate::from_bytes(&proof.0)
            .map_err(|cause| Error::refused(format!("the proof is unreadable: {cause}")))
            .and_then(|certificate| self.admit(&task, certificate, Origin::Worker));
        if let Err(Error::Refused(_)) = stored {
            // The worker would only send the same proof again.
            let node = &mut self.state().graph[node];
            node.estimate = policy::tamed(node.estimate * SETBACK);
            node.is_resumable = false;
        }
        let is_first = self.conclude(node, stored.as_ref().ok().cloned());
        if let (false, Some(piece)) = (is_first, stored?.source.piece()) {
            self.store.remove_piece(piece)?;
        }
        Ok(is_first)
    }

    /// Tries proved replies on their open siblings, for as long as that looks worthwhile.
    async fn lend(self: Arc<Self>) {
        let _slot = self.check_slots.acquire().await;
        let lent = self.blocking(|coordinator| {
            let mut has_lent = false;
            while !coordinator.is_closing.load(Ordering::Relaxed) {
                let Some(loan) = neighbours::take_loan(&mut coordinator.state().graph) else {
                    break;
                };
                let proof = coordinator.borrowed(&loan);
                debug!(
                    accepted = proof.is_ok(),
                    "lent node {} to node {}", loan.lender, loan.borrower
                );
                has_lent |= coordinator.conclude(loan.borrower, proof.as_ref().ok().cloned());
                match proof {
                    Ok(_) | Err(Error::Refused(_)) => {}
                    Err(error) => return Err(error),
                }
            }
            if has_lent {
                coordinator.commit()
            } else {
                Ok(())
            }
        });
        if let Err(error @ (Error::Store(_) | Error::Damaged(_))) = lent.await {
            error!("{error}");
        }
    }

    fn borrowed(
        &self,
        &Loan {
            borrower,
            lender,
            map,
        }: &Loan,
    ) -> Result<Proof, Error> {
        let pattern = Pattern::of(&self.state().graph, lender);
        let (task, pattern) = self
            .open_task(borrower)
            .zip(pattern)
            .ok_or_else(|| Error::refused("needless"))?;
        let certificate = pattern.stitch(&self.store, map, task.position.clone())?;
        self.confirm(&task, &certificate, Source::Borrowed { lender, map })
    }

    fn open_task(&self, node: NodeId) -> Option<Arc<Task>> {
        let node = &self.state().graph[node];
        node.proof.is_none().then(|| Arc::clone(&node.task))
    }

    /// Ends one check of a node, and returns whether it gave the node its first proof.
    fn conclude(&self, node: NodeId, proof: Option<Proof>) -> bool {
        let mut state = self.state();
        state.graph[node].checks -= 1;
        state.graph.mark_stale(node);
        let is_first = proof.is_some_and(|proof| state.graph.prove(node, proof));
        state.settle();
        self.changes.send_replace(());
        is_first
    }
}
