//! The one thread that owns the scheduler, and the bounded channel to it.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use flume::{Receiver, Sender};

use super::state::Scheduler;
use crate::error::{Error, panic_message};

/// Further callers wait for room.
const MAX_MESSAGES: usize = 1024;
/// Walks recurse as deep as a game is long.
const STACK_BYTES: usize = 8 << 20;

/// The scheduler is `None` between a failure and the next load.
type Message = Box<dyn FnOnce(&mut Option<Scheduler>) + Send>;

/// The thread ends with it.
pub struct SchedulerTask {
    messages: Sender<Message>,
    busy_nanos: Arc<AtomicU64>,
}

impl SchedulerTask {
    /// A panic may leave the scheduler half changed, so it is then thrown away, and `on_panic` told.
    pub fn start(
        scheduler: Scheduler,
        on_panic: impl Fn(&str) + Send + 'static,
    ) -> io::Result<SchedulerTask> {
        let (messages, inbox) = flume::bounded::<Message>(MAX_MESSAGES);
        let busy_nanos = Arc::<AtomicU64>::default();
        let busy = Arc::clone(&busy_nanos);
        let run = move || {
            let mut scheduler = Some(scheduler);
            for message in inbox {
                let started = Instant::now();
                if let Err(panic) = catch_unwind(AssertUnwindSafe(|| message(&mut scheduler))) {
                    scheduler = None;
                    on_panic(panic_message(&*panic));
                }
                busy.fetch_add(started.elapsed().as_nanos() as u64, Relaxed);
            }
        };
        let thread = std::thread::Builder::new().name("scheduler".to_owned());
        thread.stack_size(STACK_BYTES).spawn(run)?;
        Ok(SchedulerTask {
            messages,
            busy_nanos,
        })
    }

    /// Once sent, the work is done even if the caller goes away.
    pub async fn ask<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Scheduler) -> T + Send + 'static,
    ) -> Result<T, Error> {
        let (message, answer) = message(|scheduler| scheduler.as_mut().map(work));
        drop(self.messages.send_async(message).await);
        answer.recv_async().await.map_err(|_| Error::reloading())
    }

    pub fn ask_blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Scheduler) -> T + Send + 'static,
    ) -> Result<T, Error> {
        let (message, answer) = message(|scheduler| scheduler.as_mut().map(work));
        drop(self.messages.send(message));
        answer.recv().map_err(|_| Error::reloading())
    }

    /// Returns the one that it had.
    pub fn replace(&self, new: Option<Scheduler>) -> Option<Scheduler> {
        let (message, answer) = message(|old| std::mem::replace(old, new));
        drop(self.messages.send(message));
        answer.recv().ok()
    }

    /// Since it started.
    pub fn busy_time(&self) -> Duration {
        Duration::from_nanos(self.busy_nanos.load(Relaxed))
    }
}

/// The answer's channel closes empty if there is none, as after a panic.
fn message<T: Send + 'static>(
    work: impl FnOnce(&mut Option<Scheduler>) -> Option<T> + Send + 'static,
) -> (Message, Receiver<T>) {
    let (reply, answer) = flume::bounded(1);
    let message = move |scheduler: &mut Option<Scheduler>| {
        if let Some(result) = work(scheduler) {
            drop(reply.send(result));
        }
    };
    (Box::new(message), answer)
}
