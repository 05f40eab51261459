//! The coordinator as a worker sees it: registration, leases, heartbeats and reports.

use std::sync::Arc;
use std::time::{Duration, Instant};

use five_game::Map;
use five_protocol::{
    Credentials, Heartbeat, Instruction, Job, LeaseReply, LeaseRequest, ProofBytes, Receipt,
    Registration, Report, WorkerId,
};
use tokio::time::{timeout, timeout_at};
use tracing::{debug, warn};

use super::coordinator::Coordinator;
use crate::agenda::CampaignStatus;
use crate::error::Error;
use crate::graph::PieceId;
use crate::locks::locked;
use crate::scheduler::{Assignment, OpenReport, Probed, Scheduler, Scrutiny};
use crate::storage::reframed;
use crate::volunteers::{Opinion, hash_of, nonsense_in, random_secret};

/// How long a lease request is held while there is no work.
const LEASE_HOLD: Duration = Duration::from_secs(2);
/// How long a lease request waits for the report that it announces.
const REPORT_WAIT: Duration = Duration::from_secs(1);
const HEARTBEAT_HOLD: Duration = Duration::from_secs(5);
/// Two such leave room for the tasks in the megabyte that the smallest worker reads.
const MAX_HINT_BYTES: usize = 400_000;
const MIN_PAUSE: Duration = Duration::from_secs(1);

fn millis(time: Duration) -> u32 {
    time.as_millis().try_into().unwrap_or(u32::MAX)
}

impl Coordinator {
    pub(crate) async fn register(
        self: &Arc<Self>,
        request: Registration,
    ) -> Result<Credentials, Error> {
        let token = random_secret()?;
        let hash = hash_of(&token);
        let register = move |scheduler: &mut Scheduler| scheduler.register(hash, request.name);
        let worker = self.scheduler.ask(register).await??;
        self.commit_together().await?;
        Ok(Credentials { worker, token })
    }

    pub(crate) async fn identify(&self, token: &str) -> Result<WorkerId, Error> {
        let hash = hash_of(token);
        let identify =
            move |scheduler: &mut Scheduler| scheduler.accounts().identify(&hash, Instant::now());
        self.scheduler.ask(identify).await?
    }

    /// Waits a little for work, and leases it.
    pub(crate) async fn lease(
        self: &Arc<Self>,
        worker: WorkerId,
        request: LeaseRequest,
        refutes: bool,
    ) -> Result<LeaseReply, Error> {
        let last_lease = self.scheduler.ask(move |scheduler| {
            scheduler.accounts().rename(worker, &request.name)?;
            Ok::<_, Error>(
                request
                    .after
                    .and_then(|job| scheduler.recall_of(worker, job)),
            )
        });
        if let Some(mut lease) = last_lease.await?? {
            drop(timeout(REPORT_WAIT, lease.wait_for(|_| false)).await);
        }
        let hold = self.holds.leases.try_acquire();
        let end = Instant::now() + LEASE_HOLD.min(self.settings.lease_timeout);
        let mut reply = self.ask((worker, refutes), false).await?;
        while hold.is_ok() && matches!(reply, LeaseReply::Wait { .. }) {
            let turn = async {
                let mut changes = self.holds.turn.lock().await;
                changes.changed().await.ok().map(|()| changes)
            };
            let turn = timeout_at(end.into(), turn).await.ok().flatten();
            let is_idle = turn.is_none() || Instant::now() >= end;
            let asked = self.ask((worker, refutes), is_idle).await;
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

    async fn ask(
        self: &Arc<Self>,
        taker @ (worker, _): (WorkerId, bool),
        is_idle: bool,
    ) -> Result<LeaseReply, Error> {
        self.ensure_ready_for_jobs()?;
        let assign = move |scheduler: &mut Scheduler| {
            let assignment = scheduler.assign(taker, is_idle, Instant::now());
            let pause_millis = millis(scheduler.least_budget().max(MIN_PAUSE));
            let answer = match assignment {
                Ok(Some(assignment)) => Ok(assignment),
                _ if scheduler.is_finished() => Err(LeaseReply::Finished { pause_millis }),
                Ok(None) => Err(LeaseReply::Wait { pause_millis }),
                Err(error) => return Err(error),
            };
            Ok((answer, scheduler.wants_vetting()))
        };
        let (answer, wants_vetting) = self.change(assign).await?;
        if wants_vetting {
            let coordinator = Arc::clone(self);
            tokio::task::spawn_blocking(move || {
                coordinator
                    .vet(Instant::now())
                    .map(|()| coordinator.announce_change())
            });
        }
        match answer {
            Ok(Assignment {
                job,
                tasks,
                budget,
                defence: Some(defence),
                ..
            }) => {
                let ticket = self.refutation_sealer.ticket(worker, job, tasks, budget);
                Ok(LeaseReply::Refute(ticket, defence))
            }
            Ok(assignment) => (self
                .blocking(move |coordinator| coordinator.job(worker, assignment))
                .await)
                .map(LeaseReply::Job),
            Err(LeaseReply::Finished { pause_millis }) if self.has_agenda() => {
                Ok(LeaseReply::Wait { pause_millis })
            }
            Err(reply) => Ok(reply),
        }
    }

    fn has_agenda(&self) -> bool {
        let has_requests = locked(&self.requests).open_count() > 0;
        has_requests || self.campaign_statuses().iter().any(CampaignStatus::is_open)
    }

    pub(crate) fn job(&self, worker: WorkerId, assignment: Assignment) -> Result<Job, Error> {
        let Assignment {
            job,
            tasks,
            budget,
            hints,
            ..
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
        hint_proofs.retain(|proof| proof.0.len() <= MAX_HINT_BYTES);
        debug!(tasks = tasks.len(), ?budget, "leased job {:016x}", job.0);
        Ok(Job {
            ticket: self.sealer.ticket(worker, job, tasks, budget),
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
        let recall = (self.scheduler).ask(move |scheduler| scheduler.renew(worker, job, now));
        let Some(mut recall) = recall.await? else {
            return Ok(Instruction::ReportNow);
        };
        let period = self.settings.lease_timeout / 3;
        let hold = self.holds.heartbeats.try_acquire();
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
        mut report: Report,
    ) -> Result<Receipt, Error> {
        let refutation = self.take_refutation(worker, &mut report);
        let mut open_report = self
            .blocking(move |coordinator| {
                let scrutiny = coordinator.scrutinise(worker, &report)?;
                coordinator.change_blocking(move |scheduler| {
                    scheduler.absorb(worker, report, scrutiny, Instant::now())
                })
            })
            .await?;
        self.announce_change();
        if let Some(refutation) = refutation.filter(|_| open_report.receipt.refused.is_empty()) {
            open_report = self.judge_refutation(open_report, refutation).await?;
            self.announce_change();
        }
        while !open_report.claims.is_empty() {
            open_report = self.judge_next(open_report).await?;
            self.announce_change();
        }
        for reason in &open_report.receipt.refused {
            warn!("refused a result of worker {}: {reason}", worker.0);
        }
        tokio::spawn(Arc::clone(self).reuse_proofs());
        self.commit_together().await?;
        // A scheduler that was loaded meanwhile has the proofs, but not the hints.
        let epoch = open_report.epoch;
        (self
            .scheduler
            .ask(move |scheduler| scheduler.ensure_epoch(epoch)))
        .await??;
        if let Some((probe, probed)) = open_report.probe {
            let is_proved = open_report.receipt.accepted + open_report.receipt.known > 0;
            let is_whole = probed.is_whole && open_report.receipt.refused.is_empty();
            let _ = probe.done.send(Probed {
                is_proved,
                is_whole,
                ..probed
            });
        }
        Ok(open_report.receipt)
    }

    fn scrutinise(&self, worker: WorkerId, report: &Report) -> Result<Scrutiny, Error> {
        if self.refutation_sealer.is_genuine(worker, &report.ticket) {
            return Ok(nonsense_in(report).map_or(Scrutiny::Refutation, Scrutiny::Nonsense));
        } else if !self.sealer.is_genuine(worker, &report.ticket) {
            return nonsense_in(report)
                .map_or(Ok(Scrutiny::Unsealed), |cause| Err(Error::refused(cause)));
        }
        if let Some(cause) = nonsense_in(report) {
            return Ok(Scrutiny::Nonsense(cause));
        }
        let job = report.ticket.job;
        if !(self.scheduler)
            .ask_blocking(move |scheduler| scheduler.wants_spot_check(worker, job))??
        {
            return Ok(Scrutiny::Unchecked);
        }
        Ok(match self.spot_checker.opinion(report) {
            Opinion::Confirmed => Scrutiny::Confirmed,
            Opinion::Worthless(cause) => Scrutiny::Worthless(cause),
            Opinion::None => Scrutiny::Unchecked,
        })
    }

    async fn judge_next(
        self: &Arc<Self>,
        mut open_report: OpenReport,
    ) -> Result<OpenReport, Error> {
        let next = self.change(move |scheduler| {
            Ok((
                scheduler.next_claim(&mut open_report, Instant::now())?,
                open_report,
            ))
        });
        let (next, mut open_report) = next.await?;
        let Some((claim, order)) = next else {
            return Ok(open_report);
        };
        let (checked, failure) = match self.check(order).await {
            Ok(checked) => (Some(checked), None),
            Err(error) => (None, Some(error)),
        };
        self.change(move |scheduler| {
            scheduler.conclude(&mut open_report, claim, checked, Instant::now())?;
            failure.map_or(Ok(open_report), Err)
        })
        .await
    }
}
