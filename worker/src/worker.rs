//! The loop: lease, search, and report while the next job is already running.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context;
use five_protocol::{
    HEARTBEAT_PATH, Heartbeat, Instruction, JobId, LEASE_ANY_PATH, LeaseReply, LeaseRequest, Report,
};
use five_search::Limits;
use tracing::{debug, info, warn};

use crate::backoff::Pace;
use crate::client::{Client, MAX_REPLY_BYTES};
use crate::clock::time_passed;
use crate::job::{self, RealTime, SHORTEST_JOB};
use crate::outbox::Outbox;
use crate::refutation::refute_within;
use crate::search_thread::{Search, SearchThread, Work};
use crate::server::Server;
use crate::settings::Settings;
use crate::spool::Spool;
use crate::state::State;
use crate::summary::Summary;
use crate::transport::{Failure, Transport};

/// How long a stopping worker waits for the search, and for that and the last receipts.
const SEARCH_PATIENCE: Duration = Duration::from_millis(2500);
const FAREWELL: Duration = Duration::from_secs(4);
/// Whatever pause the coordinator asks for.
const LONGEST_LEASE_PAUSE: Duration = Duration::from_secs(300);
/// A shorter wait for a job is usual, and not worth a line in the log.
const LONG_WAIT: Duration = Duration::from_secs(10);
const LONGEST_BEAT_PAUSE: Duration = Duration::from_secs(60);
/// Between requests that are answered at once, again and again, with no pause asked for.
const POLL_SPACING: Duration = Duration::from_secs(1);
const FREE_POLLS: u32 = 4;
/// The same for jobs that end at once and prove nothing.
const BARREN_JOB_SPACING: Duration = Duration::from_secs(30);
const FREE_BARREN_JOBS: u32 = 16;
/// Between jobs while all threads are held back. Setting up and ending a job is work too.
const THROTTLED_JOB_SPACING: Duration = Duration::from_millis(500);

/// Works until `shutdown` completes, then reports what the current job has learned.
/// Outages are waited out; an error is something that waiting will not cure.
pub async fn run(settings: Settings, shutdown: impl Future<Output = ()>) -> anyhow::Result<()> {
    settings.check_name()?;
    let server = Server::parse(&settings.server)?;
    let state = State::open(&settings, &server)?;
    let folder = state.as_ref().map(|state| state.folder.as_path());
    let transport = Transport::new(server, settings.ca_file.as_deref())?;
    announce(&transport.server, state.as_ref());

    let client = Arc::new(Client::new(transport, &settings.name, folder));
    let (summary, allowance) = (Arc::<Summary>::default(), settings.allowance);
    let searches = SearchThread::start(settings.search.clone(), move |solver, job, stop| {
        let started = Instant::now();
        match job {
            Work::Prove(job) => job::work_within(
                &mut RealTime {
                    solver,
                    stop,
                    started,
                },
                job,
                allowance,
            ),
            Work::Refute(ticket, defence) => {
                let limits = Limits::new(Some(job::budget_of(&ticket)), None);
                refute_within(ticket, defence, limits, allowance, stop)
            }
        }
    });
    let spool = folder.map(Spool::within);
    let mut worker = Worker {
        settings: &settings,
        client: &client,
        summary: &summary,
        searches: searches.context("cannot start the search")?,
        outbox: Outbox::open(Arc::clone(&client), spool, Arc::clone(&summary), allowance),
        search: None,
    };
    tokio::select! {
        biased;
        () = shutdown => {}
        () = client.dismissed() => {}
        ended = worker.work() => if let Err(failure) = ended {
            client.dismiss(format!("cannot get a job: {failure}"));
        },
        () = summary.log_periodically() => {}
    }
    worker.wind_down().await;
    client.check_dismissal()?;
    summary.log_last();
    Ok(())
}

fn announce(server: &Server, state: Option<&State>) {
    match state {
        Some(state) => info!(
            "working for {server}, with state in {}",
            state.folder.display()
        ),
        None => info!("working for {server}"),
    }
    info!("its page shows what is being proved, and your credit");
    if !server.is_encrypted() && !server.is_loopback() {
        warn!("plain http lets others on the way read this worker's token: use https if you can");
    }
}

struct Worker<'a> {
    settings: &'a Settings,
    client: &'a Client,
    summary: &'a Summary,
    searches: SearchThread,
    outbox: Outbox,
    /// Kept here, so that its report outlives [`Worker::work`].
    search: Option<Search>,
}

impl Worker<'_> {
    /// Completes without an error only for a worker that exits when idle.
    async fn work(&mut self) -> Result<(), Failure> {
        let fresh_pace = || Pace::new(FREE_BARREN_JOBS, BARREN_JOB_SPACING);
        let (mut last_job, mut barren_jobs) = (None, fresh_pace());
        while let Some(job) = self.next_job(last_job).await? {
            last_job = Some(job.ticket().job);
            let report = self.search(job).await;
            let is_barren = is_barren(&report);
            self.hand_in(report);
            match is_barren {
                true => time_passed(barren_jobs.pause(Duration::ZERO)).await,
                false => barren_jobs = fresh_pace(),
            }
            if self.settings.search.throttle.allowed() == 0 {
                time_passed(THROTTLED_JOB_SPACING).await;
            }
        }
        Ok(())
    }

    async fn next_job(&self, after: Option<JobId>) -> Result<Option<Work>, Failure> {
        let name = self.settings.name.clone();
        let request = LeaseRequest { name, after };
        let most_bytes = self.settings.allowance.job_frame();
        let (mut pace, mut was_finished) = (Pace::new(FREE_POLLS, POLL_SPACING), false);
        self.outbox.has_room().await;
        let mut waiting_since = Some(Instant::now());
        loop {
            let reply = self
                .client
                .call(LEASE_ANY_PATH, &request, most_bytes)
                .await?;
            let (asked, is_finished) = match reply {
                LeaseReply::Job(job) => return Ok(Some(Work::Prove(job))),
                LeaseReply::Refute(ticket, defence) => {
                    return Ok(Some(Work::Refute(ticket, defence)));
                }
                LeaseReply::Wait { pause_millis } => (pause_millis, false),
                LeaseReply::Finished { pause_millis } => (pause_millis, true),
            };
            if is_finished && !was_finished {
                info!("the coordinator has nothing left to prove for now");
            }
            was_finished = is_finished;
            let has_waited_long = |since: &mut Instant| since.elapsed() >= LONG_WAIT;
            if !is_finished && waiting_since.take_if(has_waited_long).is_some() {
                info!(
                    "waiting for a job: the coordinator's targets are paused or given up, or other workers have all their work"
                );
            }
            let asked = LONGEST_LEASE_PAUSE.min(Duration::from_millis(asked.into()));
            tokio::select! {
                biased;
                () = self.outbox.delivered(), if is_finished && self.settings.exit_when_idle => {
                    return Ok(None);
                }
                () = time_passed(pace.pause(asked)) => {}
            }
        }
    }

    async fn search(&mut self, job: Work) -> Report {
        let (id, tasks) = (job.ticket().job, job.ticket().tasks.len());
        self.summary.note_start(&job);
        debug!(
            "job {:016x} started tasks={tasks} budget_ms={}",
            id.0,
            job.ticket().budget_millis
        );
        let search = self.search.insert(self.searches.begin(job));
        let report = tokio::select! {
            biased;
            report = search.report() => report,
            () = recalled(self.client, id) => {
                search.stop();
                search.report().await
            }
        };
        self.search = None;
        report
    }

    fn hand_in(&mut self, report: Report) {
        let (job, effort) = (report.ticket.job.0, report.effort);
        debug!(
            "job {job:016x} ended proofs={} ms={}",
            proofs_in(&report),
            effort.millis
        );
        self.summary.count_job(effort);
        self.outbox.send(report);
    }

    async fn wind_down(mut self) {
        let farewell = async {
            if let Some(search) = self.search.take() {
                self.hand_in(search.stop_within(SEARCH_PATIENCE).await);
            }
            self.outbox.saved().await;
            tokio::select! {
                () = self.outbox.delivered() => {}
                () = self.client.dismissed() => {}
            }
        };
        _ = tokio::time::timeout(FAREWELL, farewell).await;
        self.outbox.close();
    }
}

/// Keeps the lease alive, and completes when the coordinator wants the report.
async fn recalled(client: &Client, job: JobId) {
    let mut pace = Pace::new(FREE_POLLS, POLL_SPACING);
    loop {
        let asked = match client
            .call(HEARTBEAT_PATH, &Heartbeat { job }, MAX_REPLY_BYTES)
            .await
        {
            Ok(Instruction::ReportNow) => return,
            Ok(Instruction::Continue { pause_millis }) => {
                Duration::from_millis(pause_millis.into())
            }
            // The report is of use even if the lease is lost.
            Err(_) => LONGEST_BEAT_PAUSE,
        };
        time_passed(pace.pause(asked.min(LONGEST_BEAT_PAUSE))).await;
    }
}

fn proofs_in(report: &Report) -> usize {
    let findings = report.results.iter().flat_map(|result| &result.findings);
    findings.filter(|finding| finding.proof.is_some()).count()
}

fn is_barren(report: &Report) -> bool {
    proofs_in(report) == 0 && Duration::from_millis(report.effort.millis.into()) < SHORTEST_JOB / 2
}
