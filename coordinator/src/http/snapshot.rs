//! The scheduler's answers that are costly to gather, and hold up the workers meanwhile.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::Mutex;
use tokio::time::timeout;

use crate::error::Error;
use crate::scheduler::Scheduler;
use crate::scheduler::status::{Branch, OrderStatus, Progress, Status};
use crate::service::Coordinator;

/// One that takes longer to gather is kept, for so many times as long as it took.
const QUICK: Duration = Duration::from_millis(1);
const KEPT_FOR: u32 = 100;
/// A reader waits only this long for the scheduler, and then does with what there is.
pub const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Snapshots {
    pub status: Snapshot<Status>,
    pub progress: Snapshot<Progress>,
    pub branches: Snapshot<Vec<Branch>>,
    pub orders: Snapshot<Vec<OrderStatus>>,
}

/// The latest, with the time until which it is served.
pub struct Snapshot<T>(Mutex<Option<(Arc<T>, Instant)>>);

impl<T> Default for Snapshot<T> {
    fn default() -> Snapshot<T> {
        Snapshot(Mutex::default())
    }
}

impl<T: Send + 'static> Snapshot<T> {
    /// It is served again only if `may_keep` allows, or the scheduler is slow to answer.
    pub async fn get(
        &self,
        coordinator: &Arc<Coordinator>,
        gather: impl FnOnce(&Scheduler) -> T + Send + 'static,
        may_keep: fn(&T) -> bool,
    ) -> Result<Arc<T>, Error> {
        let mut last = self.0.lock().await;
        if let Some((kept, _)) = last.as_ref().filter(|(_, until)| Instant::now() < *until) {
            return Ok(Arc::clone(kept));
        }
        let fresh = async {
            let timed = |scheduler: &mut Scheduler| {
                let started = Instant::now();
                (gather(scheduler), started.elapsed())
            };
            let gathered = coordinator.scheduler.ask(timed).await?;
            // So that a verdict which it shows is there for the next query.
            coordinator.blocking(Coordinator::publish).await?;
            Ok::<_, Error>(gathered)
        };
        let (new, took) = match &mut *last {
            None => fresh.await?,
            Some((old, until)) => match timeout(PATIENCE, fresh).await {
                Ok(fresh) => fresh?,
                Err(_) => {
                    *until = Instant::now() + PATIENCE;
                    return Ok(Arc::clone(old));
                }
            },
        };
        let is_kept = took > QUICK && may_keep(&new);
        let until = Instant::now() + took * KEPT_FOR * u32::from(is_kept);
        Ok(Arc::clone(&last.insert((Arc::new(new), until)).0))
    }
}
