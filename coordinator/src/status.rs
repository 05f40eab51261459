//! How the work stands, for `five prove`, the status route and the metrics.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::time::{Duration, Instant};

use five_game::{Color, Map, Point, Position};
use serde::Serialize;
use utoipa::ToSchema;

use crate::graph::NodeId;
use crate::names::{VerdictName, cell_names};
use crate::schedule::policy;
use crate::state::{State, goal};
use crate::targets::{Stage, Target, TargetId, far_frame};
use crate::trust::Repute;

/// A worker that has been silent this long, and holds no job, is not counted as present.
const PRESENCE: Duration = Duration::from_secs(60);
const MOST_LISTED: usize = 100;

/// How far the work on one target has come.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Standing {
    /// The side with a checked win.
    pub winner: Option<Color>,
    /// The side whose win is sought: a pin's, or the one that looks cheaper to prove. `None` once the search has given up both.
    pub favourite: Option<Color>,
    /// An estimate of the ants that the favourite's proof still needs.
    pub remaining: f32,
    /// The favourite's move with the most work, if he is to move.
    pub best: Option<Point>,
    /// Whether it is a target that is proved, removed or given up.
    pub is_final: bool,
    /// Whether it is a target that is proved reply by reply, in format 2.
    pub has_far_frame: bool,
    /// Once its far reply is proved: the near ones that are, and all of them.
    pub near_replies: Option<(usize, usize)>,
    /// Nodes of the whole graph, and how many of them are proved.
    pub graph_nodes: usize,
    pub proved_nodes: usize,
    /// Jobs reported since the coordinator was opened, and the moves that their searches made.
    pub jobs: u64,
    pub search_nodes: u64,
}

impl Standing {
    pub(crate) fn of(state: &State, position: &Position) -> Standing {
        let node = state.graph.find(&goal(position, Color::Black));
        let target = node.and_then(|(id, _)| state.targets.with_goal(id));
        Standing::at(state, position, target)
    }

    pub(crate) fn at(state: &State, position: &Position, target: Option<&Target>) -> Standing {
        let (graph, totals) = (&state.graph, &state.totals);
        let mut standing = Standing {
            winner: None,
            favourite: None,
            remaining: f32::INFINITY,
            best: None,
            is_final: target.is_some_and(|target| state.stage(target).is_final()),
            has_far_frame: target.is_some_and(Target::has_far_frame),
            near_replies: target.and_then(|target| target.frame.replies),
            graph_nodes: graph.len(),
            proved_nodes: graph.proved(),
            jobs: totals.counts.jobs - totals.at_start.jobs,
            search_nodes: totals.counts.search_nodes - totals.at_start.search_nodes,
        };
        let pinned = target.and_then(|target| state.pinned_goal(target.id));
        let goals = [Color::Black, Color::White].map(|winner| graph.find(&goal(position, winner)));
        let hopeful = (goals.into_iter().flatten())
            .filter(|&(id, _)| !graph[id].is_hopeless() || pinned == Some(id));
        let rank = |&(id, _): &(NodeId, Map)| {
            (
                !graph.is_proved(id),
                pinned != Some(id),
                graph[id].remaining as u64,
            )
        };
        if let Some((id, map)) = hopeful.min_by_key(rank) {
            let (goal, leading) = (&graph[id], || policy::leading_move(graph, id)?.step);
            let play = (goal.proof.as_ref()).map_or_else(leading, |proof| proof.play);
            standing.best =
                (play.filter(|_| goal.is_winners_turn())).map(|play| map.inverse().apply(play));
            (standing.favourite, standing.remaining) = (Some(goal.task.winner), goal.remaining);
            standing.winner = standing.favourite.filter(|_| goal.proof.is_some());
        }
        if standing.winner.is_some() {
            return standing;
        }
        if let Some((winner, best)) = state.far_proofs.verdict(position) {
            (standing.winner, standing.favourite) = (Some(winner), Some(winner));
            (standing.best, standing.remaining) = (best, 0.0);
        } else if standing.has_far_frame {
            standing.favourite = (!standing.is_final).then(|| far_frame::winner(position));
            (standing.best, standing.remaining) = (None, f32::INFINITY);
        }
        standing
    }
}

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
    pub id: TargetId,
    /// Empty unless the operator gave one.
    pub name: String,
    pub state: Stage,
    /// Its part of the workers' time, relative to the other open targets'.
    pub share: f32,
    /// It gets no more jobs once `cpu_seconds` has reached this.
    pub budget_seconds: Option<f64>,
    /// The time of its reported jobs, by the coordinator's clock.
    pub cpu_seconds: f64,
    /// Those that its jobs have brought.
    pub proofs: u64,
    /// For a far frame whose far reply is proved.
    pub near_replies: Option<ReplyCounts>,
    /// Why the search for a far frame was given up.
    pub failure: Option<String>,
    pub rule: String,
    pub board: String,
    /// The move list that the operator gave, if any.
    pub moves: Option<String>,
    pub black: Vec<String>,
    pub white: Vec<String>,
    pub turn: String,
    pub verdict: VerdictName,
    /// The side whose win is sought: a pin's, or the one that looks cheaper to prove. Null once the search has given up both.
    pub favourite: Option<String>,
    /// The favourite's winning or leading move, if he is to move.
    #[serde(rename = "move")]
    pub best: Option<String>,
    pub ants_spent: u64,
    /// A rough estimate.
    pub ants_remaining: Option<u64>,
}

#[derive(Serialize, ToSchema)]
pub struct ReplyCounts {
    pub proved: usize,
    pub total: usize,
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
    pub fn of(state: &State) -> Status {
        let (now, totals) = (Instant::now(), &state.totals.counts);
        let status = |target| TargetStatus::of(state, target);
        let removed = state
            .targets
            .added()
            .rev()
            .filter(|target| target.terms.is_removed);
        let (worker_counts, workers) = workers(state);
        Status {
            version: env!("CARGO_PKG_VERSION"),
            uptime_seconds: (now - state.totals.started).as_secs_f64(),
            journal_damage: state.journal.damaged_places(),
            targets: state.targets.listed().map(status).collect(),
            removed_targets: removed.take(MOST_LISTED).map(status).collect(),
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
                check_seconds: totals.check_micros as f64 / 1e6,
            },
            search_nodes: totals.search_nodes,
            rates: Rates {
                jobs_per_second: state.totals.rate(|totals| totals.jobs, now),
                search_nodes_per_second: state.totals.rate(|totals| totals.search_nodes, now),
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
    pub fn of(state: &State, target: &Target) -> TargetStatus {
        let (position, terms) = (&target.position, &target.terms);
        let standing = Standing::at(state, position, Some(target));
        let names = |color| cell_names(position.stones(color));
        let [black, white] = target.goals.map(|goal| state.graph[goal].ants);
        TargetStatus {
            id: target.id,
            name: terms.name.clone(),
            state: state.stage(target),
            share: terms.share,
            budget_seconds: terms.budget_millis.map(|millis| millis as f64 / 1e3),
            cpu_seconds: target.cpu_time.as_secs_f64(),
            proofs: target.proofs,
            near_replies: (standing.near_replies)
                .map(|(proved, total)| ReplyCounts { proved, total }),
            failure: target.frame.failure.clone(),
            rule: position.game().rule.to_string(),
            board: position.game().board.to_string(),
            moves: target.moves.clone(),
            black: names(Color::Black),
            white: names(Color::White),
            turn: position.turn().to_string(),
            verdict: standing.winner.into(),
            favourite: standing.favourite.map(|color| color.to_string()),
            best: standing.best.map(|cell| cell.to_string()),
            ants_spent: black.saturating_add(white),
            ants_remaining: (standing.remaining.is_finite()).then_some(standing.remaining as u64),
        }
    }
}
