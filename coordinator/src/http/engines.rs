//! The threads on which visitors use the engine: few, of low priority, and each for a bounded time.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use axum::http::StatusCode;
use tokio::sync::{Semaphore, oneshot};

use super::guard::{Client, Gate};
use super::problem::Problem;
use crate::error::Error;
use crate::settings::Settings;

const WAITING_PER_THREAD: usize = 4;
const REQUESTS_AN_ADDRESS: usize = 2;
const DEFAULT_TIME: Duration = Duration::from_secs(1);

pub struct Engines {
    /// `None` if the engine is turned off.
    threads: Option<Arc<Semaphore>>,
    visitors: Gate<Client>,
    most_time: Duration,
}

/// Tells the work that its visitor has left. An analysis or a review then ends; a decision runs out its time.
struct StopOnDrop(Arc<AtomicBool>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

impl Engines {
    pub fn new(settings: &Settings) -> Engines {
        let threads = settings.engine_threads;
        Engines {
            threads: (threads > 0).then(|| Arc::new(Semaphore::new(threads))),
            visitors: Gate::new(threads * (1 + WAITING_PER_THREAD), REQUESTS_AN_ADDRESS),
            most_time: settings.engine_time,
        }
    }

    pub fn ensure_on(&self) -> Result<&Arc<Semaphore>, Problem> {
        let off = || {
            Problem::new(
                StatusCode::FORBIDDEN,
                "this coordinator's engine is turned off",
            )
        };
        self.threads.as_ref().ok_or_else(off)
    }

    /// The time that a visitor gets who asks for `seconds`.
    pub fn time(&self, seconds: Option<f64>) -> Result<Duration, Problem> {
        let asked = match seconds {
            None => DEFAULT_TIME,
            Some(seconds) if seconds > 0.0 => {
                Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)
            }
            Some(_) => return Err(Problem::bad_request("the seconds have to be above 0")),
        };
        Ok(asked.min(self.most_time))
    }

    /// `work` must take no lock that the coordinator needs, as its thread may be kept waiting for long.
    pub async fn run<T: Send + 'static>(
        &self,
        client: Client,
        work: impl FnOnce(&AtomicBool) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Problem> {
        let threads = Arc::clone(self.ensure_on()?);
        let pass = self
            .visitors
            .enter(client.if_remote(), "requests to the engine")?;
        let thread = threads.acquire_owned().await;
        let (stop, (done, result)) = (Arc::<AtomicBool>::default(), oneshot::channel());
        let _stop_on_drop = StopOnDrop(Arc::clone(&stop));
        let spawned = std::thread::Builder::new()
            .name("engine".into())
            .spawn(move || {
                lower_priority();
                let result = work(&stop);
                drop((pass, thread));
                drop(done.send(result));
            });
        spawned.map_err(Problem::busy)?;
        Ok(result
            .await
            .map_err(|_| Problem::busy("the engine failed"))??)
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
