//! The choice of a worker's next job, and the end of leases that bring nothing.

use std::time::{Duration, Instant};

use five_game::{Point, Position};
use five_protocol::{JobId, Task, WorkerId};

use super::ant::{Ant, Route};
use super::assignment::{Assignment, Taker};
use super::leases::{Latest, Leases, Recall};
use super::neighbours::{self, Hints};
use super::probes::Probes;
use super::retests::retest;
use super::sizing::{self, Sizing};
use super::state::Scheduler;
use super::steering::Way;
use super::targets::{Stage, Target, TargetId};
use crate::error::Error;
use crate::estimates::{Choice, Colony};
use crate::tasks::advanced;

/// A lease outlasts its budget by half of it, this, and a few of the worker's round trips.
const GRACE: Duration = Duration::from_millis(500);
const GRACE_OVERHEADS: u32 = 8;
/// A model mostly holds, so its job gets this part of the longest at once.
const MODEL_BUDGET_DIVISOR: u32 = 2;
/// So many targets are asked for needed work before any worker gets a lesser move.
const RIVAL_TARGETS: usize = 8;

/// The part of all jobs that ignore every estimate, so that no hint can starve a branch.
const SCOUT_SHARE: f32 = 0.01;
/// The most of all jobs that ask a second worker about bad news.
const SECOND_OPINION_SHARE: f32 = 0.1;

impl Scheduler {
    pub fn is_finished(&self) -> bool {
        let mut targets = self.targets.listed();
        let is_over = |target| matches!(self.stage(target), Stage::Proved | Stage::Spent);
        targets.all(|target| is_over(target) || !self.targets.is_in_focus(target))
    }

    /// Leases the best job that is free, and a refutation only to a worker that `refutes`. One that
    /// `is_idle` has waited long, and may as well scout.
    pub fn assign(
        &mut self,
        (worker, refutes): (WorkerId, bool),
        is_idle: bool,
        now: Instant,
    ) -> Result<Option<Assignment>, Error> {
        // A worker that asks for work has none.
        if let Some(job) = self.accounts.admitted(worker)?.job {
            self.abandon(job);
        }
        let (least, is_trusted) = (self.least_budget(), self.settings.trusts_hints);
        let (longest, timeout) = (self.settings.job_budget, self.settings.lease_timeout);
        let account = self.accounts.admitted(worker)?;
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
        let taker = Taker {
            worker,
            sizing,
            grace,
            refutes,
        };
        let mut assignment = self.assign_probe(Probes::take_request, taker, now);
        if assignment.is_none() && self.probes.is_campaigns_turn() {
            assignment = self.assign_probe(Probes::take_standing, taker, now);
        }
        let assignment = assignment
            .or_else(|| self.assign_refutation(taker, false, now))
            .or_else(|| self.assign_for_target(taker, is_idle, now))
            .or_else(|| self.assign_refutation(taker, true, now))
            .or_else(|| self.assign_probe(Probes::take_standing, taker, now));
        if let Some(Assignment { job, .. }) = assignment {
            (self.accounts.change(worker).ok_or(Error::Stranger)?).note_lease(job, now);
        }
        Ok(assignment)
    }

    fn assign_for_target(
        &mut self,
        Taker {
            worker,
            sizing,
            grace,
            ..
        }: Taker,
        is_idle: bool,
        now: Instant,
    ) -> Option<Assignment> {
        let found = self.choose(worker, sizing, is_idle, now);
        let way = found.as_ref().map(|(route, ..)| route.ancestors());
        let assignment = found.map(|(route, tasks, hints)| {
            self.probes.charge(None, route.budget.as_secs_f64());
            let grace = grace + route.budget / 2;
            Assignment {
                job: (self.leases).grant(&mut self.colony, worker, &route, grace, now),
                tasks,
                defence: None,
                budget: route.budget,
                hints,
            }
        });
        self.pick_for_vetting(&way.unwrap_or_default(), now);
        assignment
    }

    /// The shortest job that the coordinator can afford just now.
    pub fn least_budget(&self) -> Duration {
        let checkers = self.settings.check_threads;
        sizing::least_budget(
            self.settings.shortest_job,
            self.leases.len() - self.leases.spare(),
            self.backlog,
            checkers,
        )
    }

    /// Ends the leases that are overdue, and tells whether there were any.
    pub(super) fn expire(&mut self, now: Instant) -> bool {
        let overdue = self.leases.overdue(self.settings.lease_timeout, now);
        overdue.iter().for_each(|&job| self.abandon(job));
        !overdue.is_empty()
    }

    /// Renews a lease, and gives the time from which it is recalled. That closes with the lease.
    pub fn renew(&mut self, worker: WorkerId, job: JobId, now: Instant) -> Option<Recall> {
        self.leases.get(job, worker)?.last_beat = now;
        self.recall_of(worker, job)
    }

    pub fn recall_of(&mut self, worker: WorkerId, job: JobId) -> Option<Recall> {
        Some(self.leases.get(job, worker)?.recall_at.subscribe())
    }

    pub fn running_jobs(&self) -> usize {
        self.leases.len()
    }

    /// For a ticket without a lease.
    pub fn new_job_id(&mut self) -> JobId {
        self.leases.new_id()
    }

    fn abandon(&mut self, job: JobId) {
        self.probes.end(job);
        if let Some(lease) = self.leases.end(&mut self.colony, job)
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
        let is_second_opinion = is_idle || self.rng.f32() < SECOND_OPINION_SHARE;
        let has_work = |scheduler: &Scheduler| {
            (scheduler.targets.listed()).any(|target| scheduler.gets_jobs(target.id))
        };
        if is_second_opinion
            && has_work(self)
            && let Some(news) = self.second_opinions.take(&self.colony, worker)
            && news.target.is_none_or(|id| self.gets_jobs(id))
        {
            let mut route = Route::short(news.node, Vec::new(), sizing);
            route.target = news.target;
            if let Some(id) = news.target {
                self.targets.charge(id, route.budget, false);
            }
            return Some((route, vec![news.task], Hints::default()));
        }
        loop {
            let (id, mut route, in_turn) = self.find_route(worker, sizing, is_idle, now)?;
            let target = self.targets.get(id)?;
            let (mut tasks, mut hints, steps) =
                tasks_along(&self.colony, &target.position, &route)?;
            let whole = self.targets.whole(target);
            let (whole, time_left) = (whole.id, whole.time_left().unwrap_or(Duration::MAX));
            let all_steps = target.steps_from_whole(&steps);
            let winner = tasks[0].winner;
            if let Some(model) = (target.model.clone()).filter(|model| model.winner() == winner) {
                if model.split(&mut self.colony, route.ends()[0], &steps) {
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
        let colony = &self.colony;
        let open = self.targets.with_parts().filter(|target| {
            !target.has_far_frame()
                && self.gets_jobs(target.id)
                && target.goals.iter().all(|&goal| colony[goal].needs_work())
        });
        // Of one target's parts, which are all needed, a worker keeps to the one that its tables know.
        let rank = |target: &Target| {
            let [black, white] = target.goals.map(|goal| &colony[goal]);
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
        let (colony, ids) = (&self.colony, self.targets_in_turn(worker));
        let open: Vec<&Target> = ids.iter().filter_map(|&id| self.targets.get(id)).collect();
        let is_scout = is_idle || rng.f32() < SCOUT_SHARE;
        let scouted = rng.choice(&open).filter(|_| is_scout);
        let scouted = scouted.map(|&target| (target, target.open_goals()[rng.usize(..2)]));
        let mut ant = Ant::new(colony, &mut rng, worker, sizing, has_company);
        let is_trusted = self.settings.trusts_hints;
        let scouted = scouted.and_then(|(target, goal)| Some((target, ant.scout(goal)?)));
        let in_turn = scouted.is_none();
        // Another target's needed work comes before this one's lesser moves.
        let rivals = if open.len() > 1 { RIVAL_TARGETS } else { 0 };
        let first_tries = open.iter().take(rivals).map(|&target| (target, false));
        let mut tries = first_tries.chain(open.iter().map(|&target| (target, true)));
        let forage = |(target, may_speculate): (_, bool)| {
            self.rivalries.note_favourite(colony, target);
            let is_underdog_due = self.rivalries.is_underdog_due(colony, target, is_trusted);
            let route = needed_route((target, is_underdog_due), &ways, &mut ant, &self.leases);
            let spare = || may_speculate.then(|| spare_route(target, &mut ant, &self.leases))?;
            Some((target, route.or_else(spare)?))
        };
        let found = scouted.or_else(|| tries.find_map(forage));
        self.unvetted.extend(ant.unlisted);
        let (target, mut route) = found?;
        if !is_trusted && ways.is_empty() {
            let retest = retest(
                colony,
                target.open_goals(),
                &route,
                (worker, sizing),
                &mut rng,
            );
            route = retest.unwrap_or(route);
        }
        if route.is_spare {
            let budget = sizing::spare_budget(self.leases.spare());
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
    let mut own_ways = ways
        .iter()
        .filter(|way| target.open_goals().contains(&way.goal));
    if let Some(route) = own_ways.find_map(|way| ant.forage(way.goal, &way.edges)) {
        return Some(route);
    }
    leases.recall_oldest(&ant.obstacles);
    let [favourite, underdog] = target.goals_by_cost(ant.colony);
    if is_underdog_due && let Some(route) = ant.forage(underdog, &[]) {
        return Some(route);
    }
    ant.obstacles.clear();
    ant.forage(favourite, &[])
}

/// For an ant that has just found all needed work taken.
fn spare_route(target: &Target, ant: &mut Ant, leases: &Leases) -> Option<Route> {
    leases.recall_oldest(&ant.obstacles);
    let [favourite, underdog] = target.goals_by_cost(ant.colony);
    ant.speculate(favourite).or_else(|| ant.speculate(underdog))
}

/// Plays a route from the target. The same line thus always comes in the same frame, and a worker
/// finds its earlier work in its tables. The steps are those to the first task, in that frame.
fn tasks_along(
    colony: &Colony,
    start: &Position,
    route: &Route,
) -> Option<(Vec<Task>, Hints, Vec<Option<Point>>)> {
    let mut task = Task {
        position: start.clone(),
        ..*colony.node(route.goal).task()
    };
    let Some((last, path)) = route.edges.split_last() else {
        return Some((vec![task], Hints::default(), Vec::new()));
    };
    let to_job = |task: &Task| task.position.canonical().1.inverse();
    let step = |task: &Task, edge: &Choice| edge.step.map(|cell| to_job(task).apply(cell));
    let mut steps = Vec::with_capacity(route.edges.len());
    for edge in path {
        steps.push(step(&task, edge));
        task = advanced(&task, *steps.last()?)?;
    }
    steps.push(step(&task, last));
    let ends = [last].into_iter().chain(&route.companions);
    let tasks = ends.map(|edge| advanced(&task, step(&task, edge)));
    let parent = path.last().map_or(route.goal, |edge| edge.child);
    let hints = match colony.node(parent).is_winners_turn() {
        true => Hints::default(),
        false => neighbours::hints(colony, parent, last.step, to_job(&task)),
    };
    Some((tasks.collect::<Option<_>>()?, hints, steps))
}
