//! How the work stands, for `five prove`, the status route and the metrics.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::time::{Duration, Instant};

use five_game::{Color, Point, Position};
use serde::Serialize;
use utoipa::ToSchema;

use crate::names::{VerdictName, cell_names};
use crate::schedule::policy;
use crate::state::{State, Target, goal};
use crate::trust::Repute;

/// A worker that has been silent this long, and holds no job, is not counted as present.
const PRESENCE: Duration = Duration::from_secs(60);
const MOST_LISTED: usize = 100;

/// Counts since this process started.
#[derive(Clone)]
pub struct Totals {
    pub started: Instant,
    pub jobs: u64,
    pub search_nodes: u64,
    pub accepted: u64,
    pub refused: u64,
    pub checking: Duration,
}

impl Default for Totals {
    fn default() -> Totals {
        Totals {
            started: Instant::now(),
            jobs: 0,
            search_nodes: 0,
            accepted: 0,
            refused: 0,
            checking: Duration::ZERO,
        }
    }
}

/// How far the work on one target has come.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Standing {
    /// The side with a checked win.
    pub winner: Option<Color>,
    /// The side whose win looks cheaper to prove; `None` once the search has given up both.
    pub favourite: Option<Color>,
    /// An estimate of the ants that the favourite's proof still needs.
    pub remaining: f32,
    /// The favourite's move with the most work, if he is to move.
    pub best: Option<Point>,
    /// Nodes of the whole graph, and how many of them are proved.
    pub graph_nodes: usize,
    pub proved_nodes: usize,
    /// Jobs reported since the coordinator was opened, and the moves that their searches made.
    pub jobs: u64,
    pub search_nodes: u64,
}

impl Standing {
    pub(crate) fn of(state: &State, position: &Position) -> Standing {
        let graph = &state.graph;
        let goals = [Color::Black, Color::White]
            .into_iter()
            .filter_map(|winner| {
                let (id, map) = graph.find(&goal(position, winner))?;
                Some((&graph[id], (id, map)))
            });
        let hopeful = goals.filter(|(goal, _)| !goal.is_hopeless());
        let favourite =
            hopeful.min_by_key(|(goal, _)| (goal.proof.is_none(), goal.remaining as u64));
        let best = favourite
            .filter(|(goal, _)| goal.is_winners_turn())
            .and_then(|(goal, (id, map))| {
                let leading = || policy::leading_move(graph, id)?.step;
                let play = goal
                    .proof
                    .as_ref()
                    .map_or_else(leading, |proof| proof.play)?;
                Some(map.inverse().apply(play))
            });
        let favourite = favourite.map(|(goal, _)| goal);
        let standing = Standing {
            winner: favourite
                .filter(|goal| goal.proof.is_some())
                .map(|goal| goal.task.winner),
            favourite: favourite.map(|goal| goal.task.winner),
            remaining: favourite.map_or(f32::INFINITY, |goal| goal.remaining),
            best,
            graph_nodes: graph.len(),
            proved_nodes: graph.proved(),
            jobs: state.totals.jobs,
            search_nodes: state.totals.search_nodes,
        };
        match state.far_proofs.verdict(position) {
            Some((winner, best)) if standing.winner.is_none() => Standing {
                winner: Some(winner),
                favourite: Some(winner),
                remaining: 0.0,
                best,
                ..standing
            },
            _ => standing,
        }
    }

    pub(crate) fn is_final(&self) -> bool {
        self.winner.is_some() || self.favourite.is_none()
    }
}

#[derive(Serialize, ToSchema)]
pub struct Status {
    pub version: &'static str,
    pub uptime_seconds: f64,
    pub targets: Vec<TargetStatus>,
    pub nodes: NodeCounts,
    pub jobs: JobCounts,
    pub proofs: ProofCounts,
    /// The moves that workers' searches have made since the start.
    pub search_nodes: u64,
    pub rates: Rates,
    pub worker_counts: WorkerCounts,
    /// Those present with the most proofs.
    pub workers: Vec<WorkerStatus>,
    /// The names with the most checked work, over the life of the data folder.
    pub credits: Vec<Credit>,
    /// The most time for one request to the engine; null if it is turned off.
    pub engine_seconds: Option<f64>,
    /// The places at which the journal was found damaged. Above 0, some proofs may be lost.
    pub journal_damage: usize,
}

#[derive(Default, Serialize, ToSchema)]
pub struct WorkerCounts {
    pub registered: usize,
    pub present: usize,
    pub throttled: usize,
    pub barred: usize,
}

#[derive(Serialize, ToSchema)]
pub struct Credit {
    pub name: String,
    pub proofs: u64,
    /// The positions that the checks of these proofs went through.
    pub visits: u64,
}

#[derive(Serialize, ToSchema)]
pub struct TargetStatus {
    pub rule: String,
    pub board: String,
    /// The move list that the operator gave, if any.
    pub moves: Option<String>,
    pub black: Vec<String>,
    pub white: Vec<String>,
    pub turn: String,
    pub verdict: VerdictName,
    /// The side whose win looks cheaper to prove; null once the search has given up both.
    pub favourite: Option<String>,
    /// The favourite's winning or leading move, if he is to move.
    #[serde(rename = "move")]
    pub best: Option<String>,
    pub ants_spent: u64,
    /// A rough estimate.
    pub ants_remaining: Option<u64>,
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

/// Averages since the start.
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
    pub fn of(state: &State) -> Status {
        let totals = &state.totals;
        let uptime = totals.started.elapsed().as_secs_f64();
        let (worker_counts, workers) = workers(state);
        Status {
            version: env!("CARGO_PKG_VERSION"),
            uptime_seconds: uptime,
            journal_damage: state.journal.damaged_places(),
            targets: state
                .targets
                .iter()
                .map(|target| TargetStatus::of(state, target))
                .collect(),
            nodes: NodeCounts {
                total: state.graph.len(),
                proved: state.graph.proved(),
                pieces: state.graph.pieces(),
            },
            jobs: JobCounts {
                running: state.leases.len(),
                reported: totals.jobs,
            },
            proofs: ProofCounts {
                accepted: totals.accepted,
                refused: totals.refused,
                backlog: state.backlog,
                check_seconds: totals.checking.as_secs_f64(),
            },
            search_nodes: totals.search_nodes,
            rates: Rates {
                jobs_per_second: totals.jobs as f64 / uptime,
                search_nodes_per_second: totals.search_nodes as f64 / uptime,
            },
            worker_counts,
            workers,
            credits: credits(state),
            engine_seconds: (state.settings.engine_threads > 0)
                .then_some(state.settings.engine_time.as_secs_f64()),
        }
    }
}

fn workers(state: &State) -> (WorkerCounts, Vec<WorkerStatus>) {
    let (now, mut counts, mut present) = (Instant::now(), WorkerCounts::default(), Vec::new());
    for (worker, account) in state.accounts.iter() {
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
    let listed = present.into_iter().take(MOST_LISTED);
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
        ants_per_second: (policy::ants_in(Duration::from_secs(1)) as f32 * account.speed) as u64,
        silent_seconds: silence.as_secs(),
    });
    (counts, listed.collect())
}

fn credits(state: &State) -> Vec<Credit> {
    let mut sums: HashMap<&str, (u64, u64)> = HashMap::new();
    let records = state.accounts.iter().map(|(_, account)| &account.record);
    for record in records.filter(|record| record.proofs > 0 && !record.is_barred) {
        let (visits, proofs) = sums.entry(&record.name).or_default();
        (*visits, *proofs) = (
            visits.saturating_add(record.visits),
            *proofs + record.proofs,
        );
    }
    let mut sums: Vec<_> = sums.into_iter().collect();
    sums.sort_unstable_by_key(|&(name, sums)| (Reverse(sums), name));
    let best = sums.into_iter().take(MOST_LISTED);
    best.map(|(name, (visits, proofs))| Credit {
        name: name.to_owned(),
        proofs,
        visits,
    })
    .collect()
}

impl TargetStatus {
    pub fn of(
        state: &State,
        Target {
            position,
            moves,
            goals,
        }: &Target,
    ) -> TargetStatus {
        let standing = Standing::of(state, position);
        let names = |color| cell_names(position.stones(color));
        TargetStatus {
            rule: position.game().rule.to_string(),
            board: position.game().board.to_string(),
            moves: moves.clone(),
            black: names(Color::Black),
            white: names(Color::White),
            turn: position.turn().to_string(),
            verdict: standing.winner.into(),
            favourite: standing.favourite.map(|color| color.to_string()),
            best: standing.best.map(|cell| cell.to_string()),
            ants_spent: state.graph[goals[0]]
                .ants
                .saturating_add(state.graph[goals[1]].ants),
            ants_remaining: standing.favourite.map(|_| standing.remaining as u64),
        }
    }
}
