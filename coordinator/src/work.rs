//! The coordinator as a worker sees it: registration, leases, heartbeats and reports.

use std::sync::Arc;
use std::time::{Duration, Instant};

use five_game::Map;
use five_migrations::journal::Secret;
use five_protocol::{
    CheckOrder, Credentials, Heartbeat, Instruction, Job, LeaseReply, LeaseRequest, ProofBytes,
    Receipt, Registration, Report, Ruling, WorkerId,
};
use tokio::sync::{Mutex, Semaphore, watch};
use tokio::time::{timeout, timeout_at};
use tracing::{debug, error, warn};

use crate::graph::PieceId;
use crate::schedule::{Assignment, Harvest, Scrutiny};
use crate::settings::cores;
use crate::stitch::reframed;
use crate::trust::{Opinion, Sealer, SpotChecker, nonsense_in, random_secret};
use crate::{Coordinator, Error};

/// How long a lease request is held while there is no work.
const LEASE_HOLD: Duration = Duration::from_secs(2);
/// A held lease request takes a connection, so further ones are told to come back.
const MOST_HELD_LEASES: usize = 1024;
/// How long a lease request waits for the report that it announces.
const REPORT_WAIT: Duration = Duration::from_secs(1);
const HEARTBEAT_HOLD: Duration = Duration::from_secs(5);
/// A held heartbeat takes a connection, so further ones are answered at once.
const MOST_HELD_HEARTBEATS: usize = 1024;
/// Two such leave room for the tasks in the megabyte that the smallest worker reads.
const MOST_HINT_BYTES: usize = 400_000;
const LEAST_PAUSE: Duration = Duration::from_secs(1);

/// What serving the workers needs beside the state.
pub struct Desk {
    pub sealer: Sealer,
    spot_checker: SpotChecker,
    held_leases: Semaphore,
    /// After a change the held lease requests ask again in turn, until one gets nothing. If all did,
    /// they would keep the scheduler from the reports that make new work.
    turn: Mutex<watch::Receiver<()>>,
    held_heartbeats: Semaphore,
    lenders: Semaphore,
}

impl Desk {
    pub fn new(secret: &Secret, changes: watch::Receiver<()>) -> Desk {
        Desk {
            sealer: Sealer::new(secret),
            spot_checker: SpotChecker::new(),
            held_leases: Semaphore::new(MOST_HELD_LEASES),
            turn: Mutex::new(changes),
            held_heartbeats: Semaphore::new(MOST_HELD_HEARTBEATS),
            lenders: Semaphore::new(cores()),
        }
    }
}

fn millis(time: Duration) -> u32 {
    time.as_millis().try_into().unwrap_or(u32::MAX)
}

impl Coordinator {
    pub(crate) async fn register(
        self: &Arc<Self>,
        request: Registration,
    ) -> Result<Credentials, Error> {
        let token = random_secret()?;
        let worker = self.with_state(|state| state.register(&token, request.name))??;
        self.commit_together().await?;
        Ok(Credentials { worker, token })
    }

    /// Waits a little for work, and leases it.
    pub(crate) async fn lease(
        self: &Arc<Self>,
        worker: WorkerId,
        request: LeaseRequest,
    ) -> Result<LeaseReply, Error> {
        let last_lease = self.with_state(|state| {
            state.rename(worker, &request.name)?;
            let lease = request.after.and_then(|job| state.leases.get(job, worker));
            Ok::<_, Error>(lease.map(|lease| lease.recall_at.subscribe()))
        })??;
        if let Some(mut lease) = last_lease {
            drop(timeout(REPORT_WAIT, lease.wait_for(|_| false)).await);
        }
        let hold = self.desk.held_leases.try_acquire();
        let end = Instant::now() + LEASE_HOLD.min(self.settings.lease_timeout);
        let mut reply = self.ask(worker, false).await?;
        while hold.is_ok() && matches!(reply, LeaseReply::Wait { .. }) {
            let turn = async {
                let mut changes = self.desk.turn.lock().await;
                changes.changed().await.ok().map(|()| changes)
            };
            let turn = timeout_at(end.into(), turn).await.ok().flatten();
            let is_idle = turn.is_none() || Instant::now() >= end;
            let asked = self.ask(worker, is_idle).await;
            let is_in_vain = matches!(asked, Ok(LeaseReply::Wait { .. }));
            if let Some(mut changes) = turn.filter(|_| !is_in_vain) {
                changes.mark_changed();
            }
            if is_idle && is_in_vain {
                return Ok(LeaseReply::Wait { pause_millis: 0 });
            }
            reply = asked?;
        }
        Ok(reply)
    }

    async fn ask(self: &Arc<Self>, worker: WorkerId, is_idle: bool) -> Result<LeaseReply, Error> {
        self.ensure_ready()?;
        self.blocking(move |coordinator| coordinator.offer(worker, is_idle))
            .await
    }

    fn offer(&self, worker: WorkerId, is_idle: bool) -> Result<LeaseReply, Error> {
        let (assignment, is_finished, pause) = self.with_state(|state| {
            let assignment = state.assign(worker, is_idle, Instant::now());
            (
                assignment,
                state.is_finished(),
                state.least_budget().max(LEAST_PAUSE),
            )
        })?;
        let pause_millis = millis(pause);
        match assignment {
            _ if is_finished => Ok(LeaseReply::Finished { pause_millis }),
            Ok(Some(assignment)) => self.job(worker, assignment).map(LeaseReply::Job),
            Ok(None) => Ok(LeaseReply::Wait { pause_millis }),
            Err(error) => Err(error),
        }
    }

    pub(crate) fn job(&self, worker: WorkerId, assignment: Assignment) -> Result<Job, Error> {
        let Assignment {
            job,
            tasks,
            budget,
            hints,
        } = assignment;
        let load = |&(piece, map): &(PieceId, Map)| {
            let proof = reframed(self.journal.piece(piece)?, map)?;
            Ok(ProofBytes(proof.to_bytes()))
        };
        let mut hint_proofs: Vec<ProofBytes> = hints
            .proofs
            .iter()
            .map(load)
            // The journal has raised the alarm, and a job can do without.
            .filter(|hint| !matches!(hint, Err(Error::DamagedJournal(_))))
            .collect::<Result<_, Error>>()?;
        if let Some(model) = hints.model.and_then(|model| model.certificate()) {
            hint_proofs.truncate(1);
            hint_proofs.push(ProofBytes(model.to_bytes()));
        }
        hint_proofs.retain(|proof| proof.0.len() <= MOST_HINT_BYTES);
        debug!(tasks = tasks.len(), ?budget, "leased job {:016x}", job.0);
        Ok(Job {
            ticket: self.desk.sealer.ticket(worker, job, tasks, budget),
            hint_moves: hints.moves,
            hint_proofs,
        })
    }

    /// Renews a lease, and holds the answer so that a recall reaches the worker at once.
    pub(crate) async fn heartbeat(
        &self,
        worker: WorkerId,
        Heartbeat { job }: Heartbeat,
    ) -> Result<Instruction, Error> {
        let now = Instant::now();
        let recall = self.with_state(|state| {
            let lease = state.leases.get(job, worker)?;
            lease.last_beat = now;
            Some(lease.recall_at.subscribe())
        })?;
        let Some(mut recall) = recall else {
            return Ok(Instruction::ReportNow);
        };
        let period = self.settings.lease_timeout / 3;
        let hold = self.desk.held_heartbeats.try_acquire();
        let (end, pause) = match hold {
            Ok(_) => (now + HEARTBEAT_HOLD.min(period), Duration::ZERO),
            Err(_) => (now, period),
        };
        loop {
            let (now, recall_at) = (Instant::now(), *recall.borrow_and_update());
            let wake = recall_at.map_or(end, |time| time.min(end));
            match recall_at {
                Some(time) if time <= now => return Ok(Instruction::ReportNow),
                _ if now >= end => {
                    let pause_millis =
                        millis(recall_at.map_or(pause, |time| pause.min(time - now)));
                    return Ok(Instruction::Continue { pause_millis });
                }
                _ => {}
            }
            if let Ok(Err(_)) = timeout_at(wake.into(), recall.changed()).await {
                return Ok(Instruction::ReportNow);
            }
        }
    }

    /// Takes the hints at once, so that the worker's next job can be chosen; then checks the proofs,
    /// and answers when all is on disk. It must run to its end, or claims would stay half handled.
    pub(crate) async fn report(
        self: &Arc<Self>,
        worker: WorkerId,
        report: Report,
    ) -> Result<Receipt, Error> {
        let mut harvest = self
            .blocking(move |coordinator| {
                let scrutiny = coordinator.scrutinise(worker, &report)?;
                coordinator
                    .with_state(|state| state.absorb(worker, report, scrutiny, Instant::now()))?
            })
            .await?;
        self.changes.send_replace(());
        while !harvest.claims.is_empty() {
            harvest = self.judge_next(worker, harvest).await?;
            self.changes.send_replace(());
        }
        for reason in &harvest.receipt.refused {
            warn!("refused a result of worker {}: {reason}", worker.0);
        }
        tokio::spawn(Arc::clone(self).lend());
        self.commit_together().await?;
        // A state that was loaded meanwhile has the proofs, but not the hints.
        self.with_state(|state| state.ensure_epoch(harvest.epoch))??;
        Ok(harvest.receipt)
    }

    fn scrutinise(&self, worker: WorkerId, report: &Report) -> Result<Scrutiny, Error> {
        if !self.desk.sealer.is_genuine(worker, &report.ticket) {
            return nonsense_in(report)
                .map_or(Ok(Scrutiny::Unsealed), |cause| Err(Error::refused(cause)));
        }
        if let Some(cause) = nonsense_in(report) {
            return Ok(Scrutiny::Nonsense(cause));
        }
        if !self.with_state(|state| state.wants_spot_check(worker, report))?? {
            return Ok(Scrutiny::Unchecked);
        }
        Ok(match self.desk.spot_checker.opinion(report) {
            Opinion::Confirmed => Scrutiny::Confirmed,
            Opinion::Worthless(cause) => Scrutiny::Worthless(cause),
            Opinion::None => Scrutiny::Unchecked,
        })
    }

    async fn judge_next(
        self: &Arc<Self>,
        worker: WorkerId,
        mut harvest: Harvest,
    ) -> Result<Harvest, Error> {
        let Some(mut claim) = harvest.claims.pop_front() else {
            return Ok(harvest);
        };
        let checked = match self.with_state(|state| state.order_for(&harvest, &mut claim))?? {
            Some(order) => self.check(order).await.map(Some),
            None => Ok(None),
        };
        self.change(move |state| match checked {
            Ok(checked) => {
                state.conclude(worker, &mut harvest, claim, checked, Instant::now())?;
                Ok(harvest)
            }
            Err(error) => {
                harvest.claims.push_front(claim);
                state.release(&mut harvest, Instant::now()).and(Err(error))
            }
        })
        .await
    }

    async fn check(&self, order: CheckOrder) -> Result<(ProofBytes, Ruling), Error> {
        let (order, started) = (Arc::new(order), Instant::now());
        let ruling = self.checkers.check(&order).await?;
        let micros = started.elapsed().as_micros() as u64;
        self.with_state(|state| state.totals.counts.check_micros += micros)?;
        Ok((Arc::unwrap_or_clone(order).proof, ruling))
    }

    /// Tries proved replies on their open siblings, for as long as that looks worthwhile.
    async fn lend(self: Arc<Self>) {
        let Ok(_lender) = self.desk.lenders.try_acquire() else {
            return;
        };
        let lend_all = async {
            let mut has_lent = false;
            while self.ensure_ready().is_ok()
                && let (epoch, Some((loan, papers))) = self
                    .change(|state| Ok((state.epoch, state.take_loan(Instant::now()))))
                    .await?
            {
                let checked = match self
                    .blocking(|coordinator| papers.order(&coordinator.journal))
                    .await
                {
                    Ok(order) => self.check(order).await,
                    Err(error) => Err(error),
                };
                has_lent |= self
                    .change(move |state| {
                        state.ensure_epoch(epoch)?;
                        let ruling = checked.as_ref().ok().map(|(_, ruling)| ruling.clone());
                        let is_proved = state.end_loan(loan, ruling, Instant::now());
                        checked.map(|_| is_proved)
                    })
                    .await?;
                self.changes.send_replace(());
            }
            if has_lent {
                self.commit_together().await
            } else {
                Ok(())
            }
        };
        if let Err(error @ (Error::Disk(_) | Error::Damaged(_))) = lend_all.await {
            error!("{error}");
        }
    }
}
