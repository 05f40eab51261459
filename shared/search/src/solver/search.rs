//! Shares the search of one position among both sides, and among the kinds of win.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use five_game::{Color, Position};
use five_proof::Certificate;

use crate::board::grid::Grid;
use crate::colony::HOPELESS;
use crate::options::{By, Options, Part};
use crate::solver::budget::Budget;
use crate::solver::parts;
use crate::solver::pool::Pool;
use crate::solver::shares::{EARLY_FORCING_ANTS, Goal, Shares, may_force};
use crate::strategies::certificates;
use crate::strategies::store::Plan;
use crate::tactics::prover::Exhaustion;
use crate::tactics::scope::Scope;
use crate::task::{Limits, Outcome, Progress, Task, Unsolved};

/// A thorough search visits about so many positions in the time of one ant.
pub const THOROUGH_VISITS_PER_ANT: u64 = 200;
/// Enough to settle most positions' fours.
const FIRST_VISITS: u64 = 4000;
/// About an eighth of the time.
const QUICK_ANTS_PER_MILLISECOND: u64 = 4;
/// Where the limit is on ants.
const QUICK_SHARE_DIVISOR: u64 = 16;

/// A pool at work on one position, within limits.
pub struct Search<'a, const W: usize> {
    pub pool: &'a mut Pool<W>,
    pub grid: Grid,
    pub position: &'a Position,
    pub budget: Budget<'a>,
    /// Ants that may still be sent. A thorough search is charged by its visits.
    pub ants_left: u64,
}

pub enum End {
    Proved(Plan),
    /// With the cost that remains.
    Open(f32, Unsolved),
}

impl<'a, const W: usize> Search<'a, W> {
    pub fn new(
        pool: &'a mut Pool<W>,
        grid: Grid,
        position: &'a Position,
        limits: Limits,
        stop: &'a AtomicBool,
        progress: &'a mut dyn FnMut(&Progress),
    ) -> Self {
        Search {
            pool,
            grid,
            position,
            budget: Budget {
                deadline: limits
                    .time
                    .and_then(|time| Instant::now().checked_add(time)),
                ants: 0,
                stop,
                progress,
            },
            ants_left: limits.ants.unwrap_or(u64::MAX),
        }
    }

    /// One side's win, or else the top of its unfinished search.
    pub fn outcome(&mut self, task: &Task, options: &Options) -> Outcome {
        let scope = Scope::new(options.by);
        let tries_threats = options.by == By::Any && options.uses(Part::ThreatSpace);
        let forcing = tries_threats.then(|| self.try_threats(task)).flatten();
        match forcing.map_or_else(|| self.send(task, scope, u64::MAX), End::Proved) {
            End::Proved(plan) => parts::outcome(self.pool.store(), &self.grid, task, plan),
            End::Open(cost, reason) => {
                let mut findings = self.pool.findings(task, &self.grid, scope);
                if reason == Unsolved::Memory {
                    // The root may be gone, or may have been given up for want of room alone.
                    findings[0].remaining = cost.min(HOPELESS).exp();
                }
                Outcome::Open(findings)
            }
        }
    }

    /// A win for either side.
    pub fn run(&mut self, options: &Options) -> Result<(Color, Plan), Unsolved> {
        let mover = self.position.turn();
        let [own, other] =
            [mover, mover.opponent()].map(|winner| Task::new(self.position.clone(), winner));
        let (mut shares, goals) = Shares::of_sides(&own, &other, options);
        self.run_goals(&goals, &mut shares, options)
    }

    /// The same for the goals of [`Shares::of_sides`].
    pub fn run_goals(
        &mut self,
        goals: &[Goal; 3],
        shares: &mut Shares,
        options: &Options,
    ) -> Result<(Color, Plan), Unsolved> {
        let (mover, own) = (self.position.turn(), goals[0].task);
        // The next thorough search of the mover's fours, until they are refuted.
        let is_wanted = options.by == By::Fours || options.uses(Part::ThreatSpace);
        let mut visits = (is_wanted && options.seeks(mover)).then_some(FIRST_VISITS);
        loop {
            shares.pause_at = visits.map_or(u64::MAX, |visits| {
                (visits - FIRST_VISITS).div_ceil(THOROUGH_VISITS_PER_ANT)
            });
            if shares.has_turn() {
                match self.send_by_shares(goals, shares, u64::MAX) {
                    Ok((goal, plan)) => return Ok((goals[goal].task.winner, plan)),
                    Err(Unsolved::Limit | Unsolved::NoMoves) => {}
                    Err(reason) => return Err(reason),
                }
            } else {
                let due = visits.ok_or(Unsolved::NoMoves)?;
                visits = match self.exhaust(own, Scope::new(By::Fours), due) {
                    Exhaustion::Proved(plan) => return Ok((mover, plan)),
                    Exhaustion::Refuted => None,
                    Exhaustion::Unfinished => Some(due.saturating_mul(2)),
                };
                if options.by == By::Fours {
                    self.report_without_guess(mover);
                }
            }
            self.may_go_on()?;
        }
    }

    /// A short look for a forcing win, before a longer search of a task that comes with no hint.
    fn try_threats(&mut self, task: &Task) -> Option<Plan> {
        let is_plain = task.passes == 0 && task.hint_proofs.is_empty() && task.model.is_none();
        if !is_plain || task.winner != task.position.turn() || !may_force(&task.position) {
            return None;
        }
        let ants = task.time.map_or(EARLY_FORCING_ANTS, |time| {
            (time.as_millis() as u64)
                .saturating_mul(QUICK_ANTS_PER_MILLISECOND)
                .min(EARLY_FORCING_ANTS)
        });
        let ants = ants.min(self.ants_left / QUICK_SHARE_DIVISOR);
        let visits = FIRST_VISITS + ants * THOROUGH_VISITS_PER_ANT;
        if let Exhaustion::Proved(plan) = self.exhaust(task, Scope::new(By::Fours), visits) {
            return Some(plan);
        }
        match self.send(task, Scope::new(By::Threats), ants) {
            End::Proved(plan) => Some(plan),
            End::Open(..) => None,
        }
    }

    pub fn send(&mut self, task: &Task, scope: Scope, ants: u64) -> End {
        static NEVER: AtomicBool = AtomicBool::new(false);
        let Some(stride) = task.stride else {
            return self.send_at_once(task, scope, ants);
        };
        let (mut task, last_ant) = (task.clone(), self.pool.counts().1.saturating_add(ants));
        loop {
            let left = last_ant - self.pool.counts().1;
            // A stop within a stride would come at a moment that the machine's load decides.
            let stop = std::mem::replace(&mut self.budget.stop, &NEVER);
            let end = self.send_at_once(&task, scope, stride.min(left));
            self.budget.stop = stop;
            self.report_without_guess(task.winner);
            let is_paused = matches!(end, End::Open(_, Unsolved::Limit));
            if !is_paused || self.pool.counts().1 >= last_ant || self.may_go_on().is_err() {
                return end;
            }
            // The root has taken them in.
            task.hint_proofs.clear();
            task.model = None;
        }
    }

    fn send_at_once(&mut self, task: &Task, scope: Scope, ants: u64) -> End {
        let mut shares = Shares::single();
        match self.send_by_shares(&[Goal { task, scope }], &mut shares, ants) {
            Ok((_, plan)) => End::Proved(plan),
            Err(reason) => End::Open(shares.first_cost(), reason),
        }
    }

    fn send_by_shares(
        &mut self,
        goals: &[Goal],
        shares: &mut Shares,
        ants: u64,
    ) -> Result<(usize, Plan), Unsolved> {
        let before = self.pool.counts().1;
        self.budget.ants = before.saturating_add(ants.min(self.ants_left));
        let end = self.pool.run(goals, shares, &self.grid, &mut self.budget);
        self.ants_left = self.ants_left.saturating_sub(self.pool.counts().1 - before);
        end
    }

    pub fn exhaust(&mut self, task: &Task, scope: Scope, visits: u64) -> Exhaustion<Plan> {
        let visits = visits.min(self.ants_left.saturating_mul(THOROUGH_VISITS_PER_ANT));
        let allowed = visits.try_into().unwrap_or(i32::MAX);
        let result = self
            .pool
            .exhaust(task, &self.grid, scope, allowed, &mut self.budget);
        if matches!(result, Exhaustion::Unfinished) {
            self.ants_left = self
                .ants_left
                .saturating_sub(visits / THOROUGH_VISITS_PER_ANT);
        }
        result
    }

    fn report_without_guess(&mut self, winner: Color) {
        let (nodes, ants) = self.pool.counts();
        (self.budget.progress)(&Progress {
            winner,
            nodes,
            ants,
            best: None,
            remaining: f32::INFINITY,
        });
    }

    pub fn may_go_on(&self) -> Result<(), Unsolved> {
        if self.budget.stop.load(Relaxed) {
            Err(Unsolved::Stopped)
        } else if self.ants_left == 0 || self.budget.is_late() {
            Err(Unsolved::Limit)
        } else {
            Ok(())
        }
    }

    pub fn export(&self, winner: Color, plan: Plan) -> Certificate {
        certificates::export(
            self.pool.store(),
            &self.grid,
            plan,
            self.position.clone(),
            winner,
        )
    }
}
