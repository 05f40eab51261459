//! Progress bars on standard error.

use std::io::{self, IsTerminal};
use std::sync::{Mutex, mpsc};
use std::time::{Duration, Instant};

use five_search::Forecast;
use indicatif::{ProgressBar, ProgressStyle};

use crate::console;

/// Between the plain lines that a log gets in place of a bar.
const LINE_INTERVAL: Duration = Duration::from_secs(10);

pub struct Progress {
    bar: ProgressBar,
    total: usize,
    last_line: Mutex<Instant>,
}

impl Progress {
    pub fn of_games(total: usize) -> Progress {
        let style =
            ProgressStyle::with_template("{bar:24} {pos}/{len} games, {eta} left {wide_msg}");
        Progress {
            bar: ProgressBar::new(total as u64).with_style(style.expect("the template is right")),
            total,
            last_line: Mutex::new(Instant::now()),
        }
    }

    pub fn set(&self, games: usize, remark: &str) {
        self.bar.set_position(games as u64);
        self.bar.set_message(five_files::printable(remark));
        if !io::stderr().is_terminal()
            && let Ok(mut last_line) = self.last_line.lock()
            && last_line.elapsed() >= LINE_INTERVAL
        {
            *last_line = Instant::now();
            console::note(format!("{games}/{} games {remark}", self.total).trim_end());
        }
    }

    /// On standard output.
    pub fn print(&self, line: &str) -> anyhow::Result<()> {
        self.bar.suspend(|| console::print(line))
    }

    pub fn note(&self, line: &str) {
        self.bar.suspend(|| console::note(line));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// A search's progress: a bar on a terminal, and else a line now and then.
pub struct SearchProgress {
    bar: ProgressBar,
    started: Instant,
    last_line: Instant,
}

impl SearchProgress {
    const STEPS: u64 = 1000;
    /// A quick search shows nothing.
    const SILENCE: Duration = Duration::from_secs(1);
    const LINE_INTERVAL: Duration = Duration::from_secs(2);

    pub fn new() -> SearchProgress {
        let style = ProgressStyle::with_template("{bar:12} {wide_msg}");
        SearchProgress {
            bar: ProgressBar::new(Self::STEPS).with_style(style.expect("the template is right")),
            started: Instant::now(),
            last_line: Instant::now(),
        }
    }

    /// For a search that has taken `spent` of CPU time.
    pub fn forecast(&mut self, forecast: Option<Forecast>, spent: Duration, facts: &str) {
        match forecast {
            Some(forecast) => self.show(forecast.share_done(spent), &forecast.to_string(), facts),
            None => self.show(0.0, "cannot tell the time left", facts),
        }
    }

    pub fn show(&mut self, share_done: f64, outlook: &str, facts: &str) {
        let time = self.started.elapsed();
        let line = format!("{} s: {outlook}; {facts}", time.as_secs());
        if !self.bar.is_hidden() && time >= Self::SILENCE {
            self.bar
                .set_position((share_done * Self::STEPS as f64) as u64);
            self.bar.set_message(line);
        } else if self.last_line.elapsed() >= Self::LINE_INTERVAL {
            self.last_line = Instant::now();
            console::note(line);
        }
    }
}

impl Drop for SearchProgress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// Shows that long work which tells nothing of itself is alive.
pub fn while_waiting<T>(doing: &str, work: impl FnOnce() -> T) -> T {
    let ((working, ended), started) = (mpsc::channel::<()>(), Instant::now());
    std::thread::scope(|scope| {
        let _working = working;
        scope.spawn(move || {
            while ended.recv_timeout(LINE_INTERVAL) == Err(mpsc::RecvTimeoutError::Timeout) {
                console::note(format_args!(
                    "{} s: still {doing}",
                    started.elapsed().as_secs()
                ));
            }
        });
        work()
    })
}
