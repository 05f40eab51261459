//! All that a coordinator holds in memory, and the choice of the next job.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use five_game::Position;
use five_protocol::{JobId, Report, Task, WorkerId};

use crate::Settings;
use crate::colony::{Ant, Route};
use crate::findings::Harvest;
use crate::graph::{self, Graph};
use crate::leases::Leases;
use crate::neighbours::{self, Hints};
use crate::node::{Edge, NodeId, PieceId};
use crate::policy::{self, SCOUT_SHARE};
use crate::status::Totals;

/// A worker that has been silent this long is dropped from the roster.
const ROSTER_MEMORY: Duration = Duration::from_secs(60);
/// Further workers get jobs, but no line on the roster.
const MAX_ROSTER: usize = 10_000;

/// A position that the operator wants decided.
#[derive(Clone)]
pub struct Target {
    /// In the operator's frame, which all jobs below it use too.
    pub position: Position,
    /// The move list that the operator gave, if any.
    pub moves: Option<String>,
    /// The nodes that seek a win for Black and for White.
    pub goals: [NodeId; 2],
}

/// An imported certificate for a node that had a proof already.
#[derive(Clone, Copy)]
pub struct Alternative {
    pub node: NodeId,
    pub piece: PieceId,
}

pub struct Member {
    pub name: String,
    pub last_seen: Instant,
    pub jobs: u64,
    pub proofs: u64,
}

/// A leased job whose hinted proofs have yet to be read from the store.
pub struct Assignment {
    pub job: JobId,
    pub tasks: Vec<Task>,
    pub budget: Duration,
    pub hints: Hints,
}

#[derive(Default)]
pub struct State {
    pub graph: Graph,
    pub targets: Vec<Target>,
    pub alternatives: Vec<Alternative>,
    /// How many of the targets and of the alternatives the store has.
    pub saved: (usize, usize),
    /// The only target to work on, if there is such a one.
    pub focus: Option<usize>,
    pub leases: Leases,
    pub roster: HashMap<WorkerId, Member>,
    pub totals: Totals,
    pub rng: fastrand::Rng,
}

impl State {
    pub fn greet(&mut self, worker: WorkerId, name: &str) {
        if !self.roster.contains_key(&worker) {
            self.forget_absent();
            if self.roster.len() >= MAX_ROSTER {
                return;
            }
        }
        let last_seen = Instant::now();
        let new = Member {
            name: String::new(),
            last_seen,
            jobs: 0,
            proofs: 0,
        };
        let member = self.roster.entry(worker).or_insert(new);
        (member.name, member.last_seen) = (name.to_owned(), last_seen);
    }

    pub fn forget_absent(&mut self) {
        self.roster
            .retain(|_, member| member.last_seen.elapsed() < ROSTER_MEMORY);
    }

    /// Leases the best job that is free. A worker that `is_idle` has waited long, and may as well scout.
    pub fn assign(
        &mut self,
        worker: WorkerId,
        settings: &Settings,
        is_idle: bool,
    ) -> Option<Assignment> {
        self.leases
            .expire(&mut self.graph, worker, settings.lease_timeout);
        let graph = &self.graph;
        let mut targets: Vec<&Target> = match self.focus {
            Some(index) => vec![&self.targets[index]],
            None => self.targets.iter().collect(),
        };
        targets.retain(|target| target.goals.iter().all(|&goal| graph[goal].needs_work()));
        // Targets share the workers, and the newest catches up first.
        targets.sort_by_key(|target| {
            let [black, white] = target.goals.map(|goal| &graph[goal]);
            (
                black.traffic + white.traffic,
                black.ants.saturating_add(white.ants),
            )
        });
        let is_scout = is_idle || self.rng.f32() < SCOUT_SHARE;
        let scouted = self
            .rng
            .choice(&targets)
            .filter(|_| is_scout)
            .map(|&target| (target, self.rng.usize(..2)));
        let mut ant = Ant::new(
            graph,
            &mut self.rng,
            worker,
            settings.job_budget,
            self.roster.len() > 1,
        );
        let mut found =
            scouted.and_then(|(target, side)| Some((target, ant.scout(target.goals[side])?)));
        for target in targets {
            found = found
                .or_else(|| Some((target, route_in(graph, target, &mut ant, &mut self.leases)?)));
        }
        let (target, route) = found?;
        let (tasks, hints) = tasks_along(graph, &target.position, &route)?;
        let job = self.leases.grant(&mut self.graph, worker, &route);
        Some(Assignment {
            job,
            tasks,
            budget: route.budget,
            hints,
        })
    }

    /// Ends the report's lease and takes its hints. A late or repeated report is taken as well.
    pub fn absorb(&mut self, report: Report) -> Harvest {
        let is_live = self.leases.get(report.job, report.worker).is_some();
        let lease = is_live
            .then(|| self.leases.end(&mut self.graph, report.job))
            .flatten();
        let may_resume = lease
            .as_ref()
            .is_some_and(|lease| lease.recall_at.is_none());
        let ants_before = lease
            .as_ref()
            .map_or(0, |lease| self.graph[lease.ends[0]].ants);
        let share = report.results.len().max(1) as u64;
        let mut harvest = Harvest::default();
        for result in report.results {
            harvest.absorb(&mut self.graph, report.worker, result, may_resume);
        }
        if let Some(lease) = lease {
            // The clock counts the work, since a worker's own count is only a hint.
            let spent = policy::ants_in(lease.started.elapsed().min(lease.budget)).max(1);
            for &id in &lease.ancestors {
                self.graph[id].add_ants(spent);
                self.graph.mark_changed(id);
            }
            let first = &mut self.graph[lease.ends[0]];
            first.add_ants(
                ants_before
                    .saturating_add(spent.div_ceil(share))
                    .saturating_sub(first.ants),
            );
            self.graph.mark_changed(lease.ends[0]);
            self.totals.jobs += 1;
            self.totals.search_nodes = self.totals.search_nodes.saturating_add(report.nodes);
            self.roster
                .entry(report.worker)
                .and_modify(|member| member.jobs += 1);
        }
        self.settle();
        harvest
    }

    /// Carries changes up the graph, and recalls the jobs that they make needless.
    pub fn settle(&mut self) {
        self.graph.refresh();
        let (graph, targets) = (&self.graph, &self.targets);
        self.leases.recall_needless(graph, |goal| {
            let target = targets.iter().find(|target| target.goals.contains(&goal));
            target
                .is_some_and(|target| target.goals.iter().any(|&goal| graph[goal].proof.is_some()))
        });
    }
}

fn route_in(graph: &Graph, target: &Target, ant: &mut Ant, leases: &mut Leases) -> Option<Route> {
    let mut goals = target.goals;
    goals.sort_by(|&a, &b| graph[a].remaining.total_cmp(&graph[b].remaining));
    let [favourite, underdog] = goals;
    if policy::is_underdog_due(&graph[favourite], &graph[underdog])
        && let Some(route) = ant.forage(underdog)
    {
        return Some(route);
    }
    ant.obstacles.clear();
    ant.forage(favourite).or_else(|| {
        leases.recall_oldest(&ant.obstacles);
        ant.speculate(favourite).or_else(|| ant.speculate(underdog))
    })
}

/// Plays a route from the target. The same line thus always comes in the same frame, and a worker
/// finds its earlier work in its tables.
fn tasks_along(graph: &Graph, start: &Position, route: &Route) -> Option<(Vec<Task>, Hints)> {
    let mut task = Task {
        position: start.clone(),
        ..*graph[route.goal].task
    };
    let Some((last, path)) = route.edges.split_last() else {
        return Some((vec![task], Hints::default()));
    };
    let to_job = |task: &Task| task.position.canonical().1.inverse();
    let play = |task: &Task, edge: &Edge| {
        graph::advanced(task, edge.step.map(|cell| to_job(task).apply(cell)))
    };
    for edge in path {
        task = play(&task, edge)?;
    }
    let ends = [last].into_iter().chain(&route.companions);
    let tasks = ends.map(|edge| play(&task, edge)).collect::<Option<_>>()?;
    let parent = path.last().map_or(route.goal, |edge| edge.child);
    if graph[parent].is_winners_turn() {
        return Some((tasks, Hints::default()));
    }
    Some((
        tasks,
        neighbours::hints(graph, parent, last.step, to_job(&task)),
    ))
}
