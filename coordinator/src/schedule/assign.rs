//! The choice of a worker's next job, and the end of leases that bring nothing.

use std::time::{Duration, Instant};

use five_game::{Point, Position};
use five_protocol::{JobId, Task, WorkerId};

use super::appeals::appeal;
use super::colony::{Ant, Route};
use super::leases::{Latest, Leases};
use super::neighbours::{self, Hints};
use super::policy::{self, DOUBT_SHARE, SCOUT_SHARE, Sizing};
use crate::Error;
use crate::graph::{self, Edge, Graph};
use crate::state::State;
use crate::steering::Way;
use crate::targets::{Stage, Target, TargetId};

/// A lease outlasts its budget by half of it, this, and a few of the worker's round trips.
const GRACE: Duration = Duration::from_millis(500);
const GRACE_OVERHEADS: u32 = 8;
/// A model mostly holds, so its job gets this part of the longest at once.
const MODEL_BUDGET_DIVISOR: u32 = 2;
/// So many targets are asked for needed work before any worker gets a lesser move.
const RIVAL_TARGETS: usize = 8;

/// A leased job whose hinted proofs have yet to be read from the journal.
pub struct Assignment {
    pub job: JobId,
    pub tasks: Vec<Task>,
    pub budget: Duration,
    pub hints: Hints,
}

impl State {
    pub fn is_finished(&self) -> bool {
        let mut targets = self.targets.listed();
        let is_over = |target| matches!(self.stage(target), Stage::Proved | Stage::Spent);
        targets.all(|target| is_over(target) || !self.targets.is_in_focus(target))
    }

    /// Leases the best job that is free. A worker that `is_idle` has waited long, and may as well scout.
    pub fn assign(
        &mut self,
        worker: WorkerId,
        is_idle: bool,
        now: Instant,
    ) -> Result<Option<Assignment>, Error> {
        // A worker that asks for work has none.
        if let Some(job) = self.admitted(worker)?.job {
            self.abandon(job);
        }
        let (least, is_trusted) = (self.least_budget(), self.settings.trusts_hints);
        let (longest, timeout) = (self.settings.job_budget, self.settings.lease_timeout);
        let account = self.admitted(worker)?;
        let due = account
            .last_lease
            .map_or(now, |last| last + account.pause());
        if due > now && !is_trusted {
            return Err(Error::Throttled(due - now));
        }
        let streak = if is_trusted {
            u32::MAX
        } else {
            account.record.streak
        };
        let sizing = Sizing::new(account.speed, account.overhead, streak, least, longest);
        let grace = if is_trusted {
            timeout
        } else {
            GRACE + account.overhead * GRACE_OVERHEADS
        };
        let found = self.choose(worker, sizing, is_idle, now);
        let way = found.as_ref().map(|(route, ..)| route.ancestors());
        let assignment = found.map(|(route, tasks, hints)| Assignment {
            job: self.leases.grant(
                &mut self.graph,
                worker,
                &route,
                grace + route.budget / 2,
                now,
            ),
            tasks,
            budget: route.budget,
            hints,
        });
        if let Some(Assignment { job, .. }) = assignment {
            self.accounts
                .change(worker)
                .ok_or(Error::Stranger)?
                .note_lease(job, now);
        }
        self.vet_first(&way.unwrap_or_default(), now);
        self.graph.pages.trim();
        Ok(assignment)
    }

    /// The shortest job that the coordinator can afford just now.
    pub fn least_budget(&self) -> Duration {
        let checkers = self.settings.check_threads;
        policy::least_budget(
            self.settings.shortest_job,
            self.leases.len() - self.leases.spare(),
            self.backlog,
            checkers,
        )
    }

    /// Ends the leases that are overdue, and tells whether there were any.
    pub fn expire(&mut self, now: Instant) -> bool {
        let overdue = self.leases.overdue(self.settings.lease_timeout, now);
        overdue.iter().for_each(|&job| self.abandon(job));
        !overdue.is_empty()
    }

    fn abandon(&mut self, job: JobId) {
        if let Some(lease) = self.leases.end(&mut self.graph, job)
            && let Some(account) = self.accounts.get(lease.worker)
        {
            (account.job, account.lapsed) = (None, Some((job, lease.started)));
            account.note_silence();
        }
    }

    fn choose(
        &mut self,
        worker: WorkerId,
        sizing: Sizing,
        is_idle: bool,
        now: Instant,
    ) -> Option<(Route, Vec<Task>, Hints)> {
        let is_second_opinion = is_idle || self.rng.f32() < DOUBT_SHARE;
        let has_work =
            |state: &State| (state.targets.listed()).any(|target| state.gets_jobs(target.id));
        if is_second_opinion
            && has_work(self)
            && let Some(doubt) = self.doubts.take(&self.graph, worker)
            && doubt.target.is_none_or(|id| self.gets_jobs(id))
        {
            let mut route = Route::short(doubt.node, Vec::new(), sizing);
            route.target = doubt.target;
            if let Some(id) = doubt.target {
                self.targets.charge(id, route.budget, false);
            }
            return Some((route, vec![doubt.task], Hints::default()));
        }
        loop {
            let (id, mut route, in_turn) = self.find_route(worker, sizing, is_idle, now)?;
            let target = self.targets.get(id)?;
            let (mut tasks, mut hints, steps) = tasks_along(&self.graph, &target.position, &route)?;
            let whole = self.targets.whole(target);
            let (whole, time_left) = (whole.id, whole.time_left().unwrap_or(Duration::MAX));
            let lead_in = (target.part_of.iter()).flat_map(|(_, moves)| moves.iter().copied());
            let all_steps = lead_in.map(Some).chain(steps.iter().copied()).collect();
            let winner = tasks[0].winner;
            if let Some(model) = (target.model.clone()).filter(|model| model.winner() == winner) {
                if model.split(&mut self.graph, route.ends()[0], &steps) {
                    self.settle(now);
                    continue;
                }
                hints.model = model.excerpt(&steps);
            }
            if hints.model.is_some() {
                // The others will get their own.
                route.companions.clear();
                tasks.truncate(1);
                route.budget = route.budget.max(sizing.longest / MODEL_BUDGET_DIVISOR);
            }
            route.budget = route.budget.min(time_left.max(sizing.shortest));
            // A part may be gone by the time that its job is reported.
            route.target = Some(whole);
            self.targets.charge(whole, route.budget, in_turn);
            self.leases.note_latest(Latest {
                target: whole,
                winner,
                steps: all_steps,
                worker,
                budget: route.budget,
            });
            return Some((route, tasks, hints));
        }
    }

    /// The targets and parts that need jobs, the one whose turn it is first.
    fn targets_in_turn(&self, worker: WorkerId) -> Vec<TargetId> {
        let graph = &self.graph;
        let open = self.targets.with_parts().filter(|target| {
            !target.has_far_frame()
                && self.gets_jobs(target.id)
                && target.goals.iter().all(|&goal| graph[goal].needs_work())
        });
        // Of one target's parts, which are all needed, a worker keeps to the one that its tables know.
        let rank = |target: &Target| {
            let [black, white] = target.goals.map(|goal| &graph[goal]);
            let is_new = ![black.visitor, white.visitor].contains(&Some(worker));
            let ants = black.ants.saturating_add(white.ants);
            let among_equals = (black.traffic + white.traffic, is_new, ants, target.id);
            (self.targets.turn(target), among_equals)
        };
        let mut ranked: Vec<_> = open.map(rank).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        ranked.into_iter().map(|(_, (.., id))| id).collect()
    }

    /// A route with its target or part, and whether it was that one's turn.
    fn find_route(
        &mut self,
        worker: WorkerId,
        sizing: Sizing,
        is_idle: bool,
        now: Instant,
    ) -> Option<(TargetId, Route, bool)> {
        let has_company = self.leases.has_company(worker, now);
        let ways = self.open_ways(now);
        let mut rng = self.rng.fork();
        let (graph, ids) = (&self.graph, self.targets_in_turn(worker));
        let open: Vec<&Target> = ids.iter().filter_map(|&id| self.targets.get(id)).collect();
        let is_scout = is_idle || rng.f32() < SCOUT_SHARE;
        let scouted = rng.choice(&open).filter(|_| is_scout);
        let scouted = scouted.map(|&target| (target, target.goals[rng.usize(..2)]));
        let mut ant = Ant::new(graph, &mut rng, worker, sizing, has_company);
        let is_trusted = self.settings.trusts_hints;
        let scouted = scouted.and_then(|(target, goal)| Some((target, ant.scout(goal)?)));
        let in_turn = scouted.is_none();
        // Another target's needed work comes before this one's lesser moves.
        let rivals = if open.len() > 1 { RIVAL_TARGETS } else { 0 };
        let first_tries = open.iter().take(rivals).map(|&target| (target, false));
        let mut tries = first_tries.chain(open.iter().map(|&target| (target, true)));
        let forage = |(target, may_speculate): (_, bool)| {
            self.rivalries.note_favourite(graph, target);
            let is_underdog_due = self.rivalries.is_underdog_due(graph, target, is_trusted);
            let route = needed_route((target, is_underdog_due), &ways, &mut ant, &self.leases);
            let spare = || may_speculate.then(|| spare_route(target, &mut ant, &self.leases))?;
            Some((target, route.or_else(spare)?))
        };
        let (target, mut route) = scouted.or_else(|| tries.find_map(forage))?;
        if !is_trusted && ways.is_empty() {
            let appeal = appeal(graph, target.goals, &route, (worker, sizing), &mut rng);
            route = appeal.unwrap_or(route);
        }
        if route.is_spare {
            let budget = policy::spare_budget(self.leases.spare());
            route.budget = route.budget.max(budget.min(self.settings.job_budget));
        }
        Some((target.id, route, in_turn))
    }
}

fn needed_route(
    (target, is_underdog_due): (&Target, bool),
    ways: &[Way],
    ant: &mut Ant,
    leases: &Leases,
) -> Option<Route> {
    ant.obstacles.clear();
    let mut own_ways = ways.iter().filter(|way| target.goals.contains(&way.goal));
    if let Some(route) = own_ways.find_map(|way| ant.forage(way.goal, &way.edges)) {
        return Some(route);
    }
    leases.recall_oldest(&ant.obstacles);
    let [favourite, underdog] = target.goals_by_cost(ant.graph);
    if is_underdog_due && let Some(route) = ant.forage(underdog, &[]) {
        return Some(route);
    }
    ant.obstacles.clear();
    ant.forage(favourite, &[])
}

/// For an ant that has just found all needed work taken.
fn spare_route(target: &Target, ant: &mut Ant, leases: &Leases) -> Option<Route> {
    leases.recall_oldest(&ant.obstacles);
    let [favourite, underdog] = target.goals_by_cost(ant.graph);
    ant.speculate(favourite).or_else(|| ant.speculate(underdog))
}

/// Plays a route from the target. The same line thus always comes in the same frame, and a worker
/// finds its earlier work in its tables. The steps are those to the first task, in that frame.
fn tasks_along(
    graph: &Graph,
    start: &Position,
    route: &Route,
) -> Option<(Vec<Task>, Hints, Vec<Option<Point>>)> {
    let mut task = Task {
        position: start.clone(),
        ..*graph[route.goal].task
    };
    let Some((last, path)) = route.edges.split_last() else {
        return Some((vec![task], Hints::default(), Vec::new()));
    };
    let to_job = |task: &Task| task.position.canonical().1.inverse();
    let step = |task: &Task, edge: &Edge| edge.step.map(|cell| to_job(task).apply(cell));
    let mut steps = Vec::with_capacity(route.edges.len());
    for edge in path {
        steps.push(step(&task, edge));
        task = graph::advanced(&task, *steps.last()?)?;
    }
    steps.push(step(&task, last));
    let ends = [last].into_iter().chain(&route.companions);
    let tasks = ends.map(|edge| graph::advanced(&task, step(&task, edge)));
    let parent = path.last().map_or(route.goal, |edge| edge.child);
    let hints = match graph[parent].is_winners_turn() {
        true => Hints::default(),
        false => neighbours::hints(graph, parent, last.step, to_job(&task)),
    };
    Some((tasks.collect::<Option<_>>()?, hints, steps))
}
