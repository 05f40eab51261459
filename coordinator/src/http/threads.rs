//! Threads for visitors' searches: few, and of low priority.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use tokio::sync::{Semaphore, oneshot};

use super::guard::{Client, Gate};
use super::problem::Problem;
use crate::error::Error;

pub struct Threads {
    threads: Arc<Semaphore>,
    visitors: Gate<Client>,
    /// What they run, in the plural.
    what: &'static str,
}

/// Tells the work that its visitor has left. A search then ends; a decision runs out its time.
struct StopOnDrop(Arc<AtomicBool>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

impl Threads {
    pub fn new(
        count: usize,
        waiting_per_thread: usize,
        per_address: usize,
        what: &'static str,
    ) -> Threads {
        Threads {
            threads: Arc::new(Semaphore::new(count)),
            visitors: Gate::new(count * (1 + waiting_per_thread), per_address),
            what,
        }
    }

    /// `work` must take no lock that the coordinator needs, as its thread may be kept waiting for long.
    pub async fn run<T: Send + 'static>(
        &self,
        client: Client,
        work: impl FnOnce(&AtomicBool) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Problem> {
        let threads = Arc::clone(&self.threads);
        let pass = self.visitors.enter(client.if_remote(), self.what)?;
        let thread = threads.acquire_owned().await;
        let (stop, (done, result)) = (Arc::<AtomicBool>::default(), oneshot::channel());
        let _stop_on_drop = StopOnDrop(Arc::clone(&stop));
        let spawned = std::thread::Builder::new()
            .name("visitor".into())
            .spawn(move || {
                lower_priority();
                let result = work(&stop);
                drop((pass, thread));
                drop(done.send(result));
            });
        spawned.map_err(Problem::busy)?;
        Ok(result
            .await
            .map_err(|_| Problem::busy("the search failed"))??)
    }
}

/// Only on Linux is a niceness one thread's own. The threads that it starts inherit it.
fn lower_priority() {
    #[cfg(target_os = "linux")]
    {
        const NICER_BY: i32 = 10;
        let _ = rustix::process::nice(NICER_BY);
    }
}
