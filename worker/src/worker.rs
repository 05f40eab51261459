//! The loop: lease, search, and report while the next job is already running.

use std::path::PathBuf;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use five_game::Color;
use five_protocol::{
    HEARTBEAT_PATH, Heartbeat, Instruction, Job, JobId, LEASE_PATH, LeaseReply, LeaseRequest,
    MAX_NAME_BYTES, REPORT_PATH, Receipt, Report, WorkerId,
};
use five_search::{Options, Solver};
use tokio::task::JoinSet;
use tracing::{info, warn};

use crate::client::{Client, POLL_TIMEOUT, REPORT_TIMEOUT};
use crate::identity::Identity;
use crate::job;

/// With more reports unanswered than this, the coordinator's checking is what limits the work.
const MAX_UNANSWERED_REPORTS: usize = 4;
/// How long a stopping worker waits for its last receipts.
const FAREWELL: Duration = Duration::from_secs(3);

pub struct Settings {
    /// The coordinator's URL.
    pub server: String,
    /// Shown on the coordinator's pages.
    pub name: String,
    /// Where the worker keeps its identity between runs.
    pub state: Option<PathBuf>,
    pub search: Options,
}

/// Works until `shutdown` completes, then reports what the current job has learned.
/// Outages are waited out; an error is something that waiting will not cure.
pub async fn run(settings: Settings, shutdown: impl Future<Output = ()>) -> anyhow::Result<()> {
    let Settings {
        server,
        name,
        state,
        search,
    } = settings;
    ensure!(
        name.len() <= MAX_NAME_BYTES,
        "the name is longer than {MAX_NAME_BYTES} bytes"
    );
    let client = Client::new(&server)?;
    let identity = Identity::open(state.as_deref())?;
    let worker = identity.id;
    let mut solver = Solver::new(search);
    let mut shutdown = pin!(shutdown);
    let mut deliveries = JoinSet::new();
    let mut request = LeaseRequest {
        worker,
        name,
        after: None,
    };
    let mut is_stopping = false;
    while !is_stopping {
        let job = tokio::select! {
            biased;
            () = &mut shutdown => break,
            job = next_job(&client, &request, &mut deliveries) => job?,
        };
        let id = job.id;
        let stop = StopOnDrop(Arc::default());
        let flag = Arc::clone(&stop.0);
        let mut searching = tokio::task::spawn_blocking(move || {
            let report = work(&mut solver, worker, job, &flag);
            (solver, report)
        });
        let finished = tokio::select! {
            finished = &mut searching => Some(finished),
            () = recalled(&client, worker, id) => None,
            () = &mut shutdown => { is_stopping = true; None }
        };
        drop(stop);
        let finished = match finished {
            Some(finished) => finished,
            None => searching.await,
        };
        let report;
        (solver, report) = finished.context("the search crashed")?;
        deliveries.spawn(deliver(client.clone(), report?));
        request.after = Some(id);
    }
    if tokio::time::timeout(FAREWELL, deliveries.join_all())
        .await
        .is_err()
    {
        warn!("stopping without a receipt for the last results");
    }
    Ok(())
}

/// Ends the search also when the future of [`run`] is dropped.
struct StopOnDrop(Arc<AtomicBool>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

async fn next_job(
    client: &Client,
    request: &LeaseRequest,
    deliveries: &mut JoinSet<()>,
) -> anyhow::Result<Job> {
    while deliveries.try_join_next().is_some() {}
    while deliveries.len() > MAX_UNANSWERED_REPORTS {
        deliveries.join_next().await;
    }
    loop {
        let reply: LeaseReply = client.call(LEASE_PATH, request, POLL_TIMEOUT).await?;
        if let Some(job) = reply.job {
            return Ok(job);
        }
    }
}

fn work(
    solver: &mut Solver,
    worker: WorkerId,
    job: Job,
    stop: &AtomicBool,
) -> anyhow::Result<Report> {
    let (id, started, nodes_before) = (job.id, Instant::now(), solver.nodes());
    let first = job
        .tasks
        .first()
        .context("the coordinator sent a job without tasks")?;
    info!(
        tasks = job.tasks.len(),
        budget_ms = job.budget_millis,
        black = ?first.position.stones(Color::Black),
        white = ?first.position.stones(Color::White),
        "job {:016x} started, for {}",
        id.0,
        first.winner,
    );
    let results = job::search(solver, job, stop);
    let nodes = solver.nodes() - nodes_before;
    let proofs = results
        .iter()
        .flat_map(|result| &result.findings)
        .filter(|finding| finding.proof.is_some());
    info!(
        proofs = proofs.count(),
        nodes,
        "job {:016x} ended after {:.1?}",
        id.0,
        started.elapsed()
    );
    Ok(Report {
        worker,
        job: id,
        nodes,
        results,
    })
}

/// Keeps the lease alive, and completes when the coordinator wants the report.
async fn recalled(client: &Client, worker: WorkerId, job: JobId) {
    let beat = Heartbeat { worker, job };
    while let Ok(Instruction::Continue) = client.call(HEARTBEAT_PATH, &beat, POLL_TIMEOUT).await {}
}

async fn deliver(client: Client, report: Report) {
    let job = report.job.0;
    match client
        .call::<Receipt>(REPORT_PATH, &report, REPORT_TIMEOUT)
        .await
    {
        Ok(receipt) => {
            for reason in &receipt.refused {
                warn!("job {job:016x}: the coordinator refused a result: {reason:?}");
            }
            info!(accepted = receipt.accepted, "job {job:016x} acknowledged");
        }
        Err(error) => warn!("job {job:016x}: the report was turned down: {error:#}"),
    }
}
