//! A line of the log now and then, in place of one for each job.

use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use five_game::{Color, Game};
use five_protocol::{Effort, Receipt};
use tracing::info;

use crate::search_thread::Work;

const PERIOD: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Summary(Mutex<Totals>);

#[derive(Clone, Copy, Default, PartialEq)]
struct Totals {
    jobs: u64,
    moves: u64,
    proofs: u64,
    /// The win that the latest job sought, or with `None` its refutation.
    latest: Option<(Option<Color>, Game)>,
}

impl Summary {
    fn totals(&self) -> MutexGuard<'_, Totals> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn note_start(&self, work: &Work) {
        let (task, is_win) = (work.ticket().tasks.first(), matches!(work, Work::Prove(_)));
        self.totals().latest =
            task.map(|task| (is_win.then_some(task.winner), task.position.game()));
    }

    pub fn count_job(&self, effort: Effort) {
        let mut totals = self.totals();
        totals.jobs += 1;
        totals.moves += effort.nodes;
    }

    pub fn count_receipt(&self, receipt: &Receipt) {
        let mut totals = self.totals();
        totals.proofs = totals.proofs.saturating_add(receipt.accepted.into());
    }

    /// Never completes. Says nothing of a period in which nothing was done.
    pub async fn log_periodically(&self) {
        let mut told = Totals::default();
        loop {
            tokio::time::sleep(PERIOD).await;
            let totals = *self.totals();
            if let Some((winner, Game { rule, board })) = totals.latest.filter(|_| totals != told) {
                let aim = winner.map_or("a draw".to_owned(), |winner| format!("{winner}'s win"));
                info!("so far: {totals}; now seeking {aim} under {rule}, board {board}");
            }
            told = totals;
        }
    }

    pub fn log_last(&self) {
        info!("stopped. In all: {}", self.totals());
    }
}

impl fmt::Display for Totals {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = |count| if count == 1 { "" } else { "s" };
        write!(
            formatter,
            "{} job{} done, {} proof{} accepted, {:.1} million moves searched",
            self.jobs,
            plural(self.jobs),
            self.proofs,
            plural(self.proofs),
            self.moves as f64 / 1e6
        )
    }
}
