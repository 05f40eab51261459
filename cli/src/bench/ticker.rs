//! Signs of life during a long row.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use crate::console;

/// Longer than the default limit, which keeps the usual table unbroken.
const INTERVAL: Duration = Duration::from_secs(15);

pub fn during<T>(label: &str, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    std::thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            while ended.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                let seconds = start.elapsed().as_secs();
                console::note(format_args!("{label}: running for {seconds} s"));
            }
        });
        work()
    })
}
