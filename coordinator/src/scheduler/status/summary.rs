//! The status of the whole coordinator.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::time::{Duration, Instant};

use serde::Serialize;
use utoipa::ToSchema;

use super::target::TargetStatus;
use crate::scheduler::state::Scheduler;
use crate::tasks::ants_in;
use crate::volunteers::Repute;

/// A worker that has been silent this long, and holds no job, is not counted as present.
const PRESENCE: Duration = Duration::from_secs(60);
const MAX_LISTED: usize = 100;

#[derive(Serialize, ToSchema)]
pub struct Status {
    pub version: &'static str,
    pub uptime_seconds: f64,
    /// The oldest first.
    pub targets: Vec<TargetStatus>,
    /// At most 100, the newest first.
    pub removed_targets: Vec<TargetStatus>,
    pub nodes: NodeCounts,
    pub jobs: JobCounts,
    pub proofs: ProofCounts,
    /// The moves that workers' searches have made. Like all counts, it is over the life of the data folder.
    pub search_nodes: u64,
    pub rates: Rates,
    pub worker_counts: WorkerCounts,
    /// Those present with the most proofs.
    pub workers: Vec<WorkerStatus>,
    /// The names with the most checked work, over the life of the data folder.
    pub credits: Vec<Credit>,
    /// The most time for one request to the engine; null if it is turned off.
    pub engine_seconds: Option<f64>,
    /// The workers' time for one request to solve a position; null if those are closed.
    pub request_seconds: Option<f64>,
    /// The games that Black wins from the empty board by a built-in proof. Asking for one unpacks it; this list does not.
    pub built_in_wins: Vec<GameName>,
    /// The places at which the journal was found damaged. Above 0, some proofs may be lost.
    pub journal_damage: usize,
    pub storage: Storage,
}

#[derive(Clone, Copy, Serialize, ToSchema)]
pub struct Storage {
    /// The graph on disk, and the most that it may take.
    pub store_bytes: u64,
    pub store_budget_bytes: u64,
    /// The proofs, which are all kept.
    pub journal_bytes: u64,
    /// What visitors' searches and requests have added, and the most that they may.
    pub public_bytes: u64,
    pub public_budget_bytes: u64,
}

#[derive(Serialize, ToSchema)]
pub struct GameName {
    rule: String,
    board: String,
}

#[derive(Default, Serialize, ToSchema)]
pub struct WorkerCounts {
    pub registered: usize,
    pub present: usize,
    pub throttled: usize,
    pub barred: usize,
}

#[derive(Default, Serialize, ToSchema)]
pub struct Credit {
    pub name: String,
    pub proofs: u64,
    /// The positions that the checks of these proofs went through.
    pub visits: u64,
    /// The time of the name's jobs, proved or not, by the coordinator's clock. A worker gets at most a second for 50,000 of its visits.
    pub search_seconds: f64,
}

#[derive(Serialize, ToSchema)]
pub struct NodeCounts {
    pub total: usize,
    pub proved: usize,
    /// The nodes with a stored certificate of their own.
    pub pieces: usize,
}

#[derive(Serialize, ToSchema)]
pub struct JobCounts {
    pub running: usize,
    pub reported: u64,
}

#[derive(Serialize, ToSchema)]
pub struct ProofCounts {
    pub accepted: u64,
    pub refused: u64,
    /// Those that wait for the checker.
    pub backlog: usize,
    pub check_seconds: f64,
}

/// Over the last minute.
#[derive(Serialize, ToSchema)]
pub struct Rates {
    pub jobs_per_second: f64,
    pub search_nodes_per_second: f64,
}

#[derive(Serialize, ToSchema)]
pub struct WorkerStatus {
    pub id: u32,
    /// `good`, `throttled` or `barred`.
    pub standing: &'static str,
    pub name: String,
    pub jobs: u64,
    pub proofs: u64,
    /// Its speed on its latest jobs, by its own word.
    pub ants_per_second: u64,
    pub silent_seconds: u64,
}

impl Status {
    pub fn of(scheduler: &Scheduler, storage: Storage, journal_damage: usize) -> Status {
        let graph = scheduler.colony.graph();
        let (now, totals) = (Instant::now(), &scheduler.totals.counts);
        let status = |target| TargetStatus::of(scheduler, target);
        let removed = scheduler
            .targets
            .added()
            .rev()
            .filter(|target| target.terms.is_removed);
        let (worker_counts, workers) = workers(scheduler);
        Status {
            version: env!("CARGO_PKG_VERSION"),
            uptime_seconds: (now - scheduler.totals.started).as_secs_f64(),
            journal_damage,
            storage,
            targets: scheduler.targets.listed().map(status).collect(),
            removed_targets: removed.take(MAX_LISTED).map(status).collect(),
            nodes: NodeCounts {
                total: graph.open() + graph.proved(),
                proved: graph.proved(),
                pieces: graph.pieces(),
            },
            jobs: JobCounts {
                running: scheduler.leases.len(),
                reported: totals.jobs,
            },
            proofs: ProofCounts {
                accepted: totals.accepted,
                refused: totals.refused,
                backlog: scheduler.backlog,
                check_seconds: totals.check_micros as f64 / 1e6,
            },
            search_nodes: totals.search_nodes,
            rates: Rates {
                jobs_per_second: scheduler.totals.rate(|totals| totals.jobs, now),
                search_nodes_per_second: scheduler.totals.rate(|totals| totals.search_nodes, now),
            },
            worker_counts,
            workers,
            credits: credits(scheduler),
            built_in_wins: (five_shipped::all().iter())
                .filter(|it| {
                    scheduler.settings.has_shipped_proofs() && it.position.stone_count() == 0
                })
                .map(|it| GameName {
                    rule: it.position.game().rule.to_string(),
                    board: it.position.game().board.to_string(),
                })
                .collect(),
            request_seconds: Some(scheduler.settings.request_time.as_secs_f64())
                .filter(|&it| it > 0.0),
            engine_seconds: (scheduler.settings.engine_threads > 0)
                .then_some(scheduler.settings.engine_time.as_secs_f64()),
        }
    }
}

fn workers(scheduler: &Scheduler) -> (WorkerCounts, Vec<WorkerStatus>) {
    let (now, mut counts, mut present) = (Instant::now(), WorkerCounts::default(), Vec::new());
    for (worker, account) in scheduler.accounts.iter() {
        let (repute, silence) = (account.repute(), account.last_seen.map(|seen| now - seen));
        counts.registered += 1;
        counts.barred += usize::from(repute == Repute::Barred);
        if let Some(silence) =
            silence.filter(|&silence| silence < PRESENCE || account.job.is_some())
        {
            counts.throttled += usize::from(repute == Repute::Throttled);
            present.push((worker, account, silence));
        }
    }
    counts.present = present.len();
    present.sort_by_key(|(_, account, _)| Reverse(account.record.proofs));
    let listed = present.into_iter().take(MAX_LISTED);
    let listed = listed.map(|(worker, account, silence)| WorkerStatus {
        id: worker.0,
        standing: match account.repute() {
            Repute::Good => "good",
            Repute::Throttled => "throttled",
            Repute::Barred => "barred",
        },
        name: account.record.name.clone(),
        jobs: account.record.jobs,
        proofs: account.record.proofs,
        ants_per_second: (ants_in(Duration::from_secs(1)) as f32 * account.speed) as u64,
        silent_seconds: silence.as_secs(),
    });
    (counts, listed.collect())
}

fn credits(scheduler: &Scheduler) -> Vec<Credit> {
    let mut sums: HashMap<&str, Credit> = HashMap::new();
    let accounts = scheduler.accounts.iter().map(|(_, account)| account);
    for account in accounts.filter(|account| account.record.proofs > 0 && !account.record.is_barred)
    {
        let sum = sums.entry(&account.record.name).or_default();
        sum.visits = sum.visits.saturating_add(account.record.visits);
        sum.proofs += account.record.proofs;
        sum.search_seconds += account.credited_seconds();
    }
    let mut sums: Vec<_> = sums.into_iter().collect();
    sums.sort_unstable_by_key(|(name, sum)| (Reverse((sum.visits, sum.proofs)), *name));
    let named = |(name, sum): (&str, Credit)| Credit {
        name: name.to_owned(),
        ..sum
    };
    sums.into_iter().take(MAX_LISTED).map(named).collect()
}
