//! From the scheduler to the readers, and on to the disk.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use super::coordinator::Coordinator;
use crate::error::Error;
use crate::locks::locked;
use crate::scheduler::Scheduler;

/// The reports of this long share one write.
const COMMIT_PERIOD: Duration = Duration::from_millis(20);

/// Keeps writes away from the store, whose scans are no snapshots.
pub struct Freeze<'a>(&'a Coordinator);

impl<'a> Freeze<'a> {
    pub fn new(coordinator: &'a Coordinator) -> Freeze<'a> {
        *locked(&coordinator.writes.writing) += 1;
        Freeze(coordinator)
    }
}

impl Drop for Freeze<'_> {
    fn drop(&mut self) {
        *locked(&self.0.writes.writing) -= 1;
    }
}

impl Coordinator {
    /// Lets queries see all that the scheduler knows.
    pub(crate) fn publish(&self) -> Result<(), Error> {
        let _publishing = locked(&self.writes.publishing);
        let changes = self.scheduler.ask_blocking(Scheduler::take_changes)?;
        self.archive().publish(changes);
        Ok(())
    }

    /// Returns once the journal would survive a power cut, and the hints the death of this process.
    pub(crate) fn commit(&self) -> Result<(), Error> {
        let copies = locked(&self.writes.writing);
        self.health.ensure_sound()?;
        let written = self.publish().and_then(|()| match *copies {
            0 => self.archive().write(),
            _ => Ok(self.journal.sync().map(drop)?),
        });
        written.or_else(|error| {
            self.health.fail(error);
            self.health.ensure_sound()
        })
    }

    /// Like [`Coordinator::commit`], sharing the write with others that wait.
    pub(crate) async fn commit_together(self: &Arc<Self>) -> Result<(), Error> {
        let too_early = self.writes.commits_begun.load(SeqCst);
        let mut last = self.writes.last_commit.lock().await;
        if let Some((number, began)) = *last {
            if number > too_early {
                return Ok(());
            }
            tokio::time::sleep_until((began + COMMIT_PERIOD).into()).await;
        }
        let this = (
            self.writes.commits_begun.fetch_add(1, SeqCst) + 1,
            Instant::now(),
        );
        self.blocking(Coordinator::commit).await?;
        *last = Some(this);
        Ok(())
    }
}
