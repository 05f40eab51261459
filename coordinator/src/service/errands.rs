//! What the scheduler leaves for the checker and the evaluator, beside the workers' proofs.

use std::sync::Arc;
use std::time::Instant;

use five_protocol::{CheckOrder, ProofBytes, Ruling};
use tracing::error;

use super::coordinator::Coordinator;
use super::priors::priors;
use crate::error::Error;
use crate::scheduler::{Reuse, Scheduler, order};
use crate::storage::stitch;

impl Coordinator {
    pub(super) async fn check(&self, order: CheckOrder) -> Result<(ProofBytes, Ruling), Error> {
        let (order, started) = (Arc::new(order), Instant::now());
        let ruling = self.checkers.check(&order).await?;
        let time = started.elapsed();
        (self
            .scheduler
            .ask(move |scheduler| scheduler.note_check_time(time)))
        .await?;
        Ok((Arc::unwrap_or_clone(order).proof, ruling))
    }

    /// Gives the scheduler all the priors that it waits for.
    pub(crate) fn vet(&self, now: Instant) -> Result<(), Error> {
        while let Some(vetting) = self.scheduler.ask_blocking(Scheduler::take_vetting)? {
            let priors = priors(&vetting.task.position, vetting.is_listing);
            self.change_blocking(move |scheduler| {
                scheduler.end_vetting(&vetting, &priors, now);
                Ok(())
            })?;
        }
        Ok(())
    }

    pub(crate) fn order_for(&self, reuse: &Reuse) -> Result<CheckOrder, Error> {
        if !self.archive().is_proved(reuse.neighbour) {
            self.publish()?;
        }
        let position = reuse.task.position.clone();
        let certificate = stitch(&self.archive(), reuse.neighbour, reuse.map, position)?;
        let proof = ProofBytes(certificate.to_bytes());
        Ok(order(reuse.task.clone(), proof, reuse.max_visits))
    }

    /// Tries proved replies on their open siblings, for as long as that looks worthwhile.
    pub(super) async fn reuse_proofs(self: Arc<Self>) {
        let Ok(_place) = self.reuses.try_acquire() else {
            return;
        };
        if let Err(error @ (Error::Disk(_) | Error::Damaged(_))) = self.reuse_all().await {
            error!("{error}");
        }
    }

    async fn reuse_all(self: &Arc<Self>) -> Result<(), Error> {
        let take = |scheduler: &mut Scheduler| Ok(scheduler.take_reuse(Instant::now()));
        let mut has_proved = false;
        while self.ensure_ready().is_ok()
            && let Some(reuse) = self.change(take).await?
        {
            let own = reuse.clone();
            let checked = match self
                .blocking(move |coordinator| coordinator.order_for(&own))
                .await
            {
                Ok(order) => self.check(order).await,
                Err(error) => Err(error),
            };
            let end = move |scheduler: &mut Scheduler| {
                let ruling = checked.as_ref().ok().map(|(_, ruling)| ruling.clone());
                let is_proved = scheduler.end_reuse(&reuse, ruling, Instant::now())?;
                checked.map(|_| is_proved)
            };
            has_proved |= self.change(end).await?;
            self.announce_change();
        }
        match has_proved {
            true => self.commit_together().await,
            false => Ok(()),
        }
    }
}
