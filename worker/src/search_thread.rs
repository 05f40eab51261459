//! The thread that owns the solver. Nothing waits for it to end, so it cannot hold up an exit.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use five_protocol::{Defence, Effort, Job, Report, Ticket};
use five_search::{Options, Solver};
use tokio::sync::oneshot;
use tracing::warn;

/// Hints and proofs are walked recursively.
const STACK_BYTES: usize = 8 << 20;

pub struct SearchThread(mpsc::Sender<Order>);

pub enum Work {
    Prove(Job),
    Refute(Ticket, Defence),
}

impl Work {
    pub fn ticket(&self) -> &Ticket {
        match self {
            Work::Prove(Job { ticket, .. }) | Work::Refute(ticket, _) => ticket,
        }
    }
}

struct Order {
    job: Work,
    stop: Arc<AtomicBool>,
    report: oneshot::Sender<Report>,
}

/// A job under way. Dropping it ends the search.
pub struct Search {
    ticket: Ticket,
    stop: Arc<AtomicBool>,
    report: oneshot::Receiver<Report>,
}

impl SearchThread {
    pub fn start(
        options: Options,
        work: impl Fn(&mut Solver, Work, &AtomicBool) -> Report + Send + 'static,
    ) -> io::Result<SearchThread> {
        let (orders, queue) = mpsc::channel();
        let serve = move || {
            let mut solver = Solver::new(options.clone());
            for Order { job, stop, report } in queue {
                match catch_unwind(AssertUnwindSafe(|| work(&mut solver, job, &stop))) {
                    Ok(finished) => _ = report.send(finished),
                    // Its tables may be half changed.
                    Err(_) => solver = Solver::new(options.clone()),
                }
            }
        };
        let thread = thread::Builder::new().name("search".into());
        thread.stack_size(STACK_BYTES).spawn(serve)?;
        Ok(SearchThread(orders))
    }

    pub fn begin(&self, job: Work) -> Search {
        let (sender, report) = oneshot::channel();
        let search = Search {
            ticket: job.ticket().clone(),
            stop: Arc::default(),
            report,
        };
        let stop = Arc::clone(&search.stop);
        // Were the thread gone, the order would be dropped, which reads as a crash.
        _ = self.0.send(Order {
            job,
            stop,
            report: sender,
        });
        search
    }
}

impl Search {
    pub fn stop(&self) {
        self.stop.store(true, Relaxed);
    }

    /// May be dropped and called again, until it has completed.
    pub async fn report(&mut self) -> Report {
        let report = (&mut self.report).await;
        report.unwrap_or_else(|_| self.given_back("the search crashed"))
    }

    /// Stops the search, and waits only so long for what it has learned.
    pub async fn stop_within(mut self, patience: Duration) -> Report {
        self.stop();
        let report = tokio::time::timeout(patience, self.report()).await;
        report.unwrap_or_else(|_| self.given_back("the search did not stop in time"))
    }

    fn given_back(&self, cause: &str) -> Report {
        warn!(
            "job {:016x}: {cause}, so the job is given back",
            self.ticket.job.0
        );
        Report {
            ticket: self.ticket.clone(),
            effort: Effort::default(),
            results: Vec::new(),
        }
    }
}

impl Drop for Search {
    fn drop(&mut self) {
        self.stop();
    }
}

#[cfg(test)]
mod tests {
    use five_protocol::{JobId, TaskResult};

    use super::*;

    const CRASHES: u64 = 1;
    const HANGS: u64 = 2;

    fn job(id: u64) -> Work {
        let ticket = Ticket {
            job: JobId(id),
            tasks: Vec::new(),
            budget_millis: 0,
            seal: [7; 16],
        };
        Work::Refute(ticket, Defence::Any)
    }

    fn faulty_search() -> SearchThread {
        let work = |_: &mut Solver, job: Work, _: &AtomicBool| {
            assert_ne!(job.ticket().job.0, CRASHES);
            while job.ticket().job == JobId(HANGS) {
                thread::park();
            }
            Report {
                ticket: job.ticket().clone(),
                effort: Effort::default(),
                results: vec![TaskResult {
                    findings: Vec::new(),
                }],
            }
        };
        SearchThread::start(Options::default(), work).unwrap()
    }

    #[tokio::test]
    async fn a_crash_gives_the_job_back_and_the_next_is_searched() {
        let thread = faulty_search();
        let report = thread.begin(job(CRASHES)).report().await;
        assert_eq!(
            (report.ticket, report.results.len()),
            (job(CRASHES).ticket().clone(), 0)
        );
        assert_eq!(thread.begin(job(9)).report().await.results.len(), 1);
    }

    #[tokio::test]
    async fn a_search_that_does_not_stop_is_left_behind() {
        let search = faulty_search().begin(job(HANGS));
        let report = search.stop_within(Duration::from_millis(10)).await;
        assert_eq!(
            (report.ticket, report.results.len()),
            (job(HANGS).ticket().clone(), 0)
        );
    }
}
