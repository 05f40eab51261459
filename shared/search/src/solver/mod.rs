//! The search as its users see it.

mod budget;
mod findings;
mod parts;
mod pool;
mod search;
mod shares;
mod shortest;
#[cfg(test)]
mod tests;
mod threads;
pub(crate) mod throttle;
mod turns;

use std::sync::atomic::AtomicBool;

use five_game::Position;
use five_proof::Certificate;

use crate::board::grid::Grid;
use crate::evaluator::Networks;
use crate::evaluator::learning::Sample;
use crate::options::{By, Options};
use crate::solver::pool::Pool;
use crate::solver::search::{End, Search};
pub use crate::solver::shares::Bookmark;
use crate::solver::shares::Shares;
pub use crate::solver::shortest::Shortest;
use crate::tactics::scope::Scope;
use crate::task::{Limits, Outcome, Progress, Task, Unsolved, Unsupported};

/// Keeps its tables between tasks, so a task at or below an earlier one goes on where that stopped.
pub struct Solver {
    options: Options,
    /// In training, the weights to start from.
    training: Option<Networks>,
    /// Made at first use, and anew for another size of grid.
    pool: Option<AnyPool>,
    /// Moves made and ants sent by pools that are gone.
    earlier: (u64, u64),
}

enum AnyPool {
    Small(Box<Pool<4>>),
    Large(Box<Pool<16>>),
    Huge(Box<Pool<64>>),
}

/// Runs `$body` on the pool, whatever its size.
macro_rules! with_pool {
    ($any:expr, $pool:ident => $body:expr) => {
        match $any {
            AnyPool::Small($pool) => $body,
            AnyPool::Large($pool) => $body,
            AnyPool::Huge($pool) => $body,
        }
    };
}

/// Runs `$body` on a search of the position, or gives the reason why there can be none.
macro_rules! with_search {
    ($solver:expr, $position:expr, $limits:expr, $stop:expr, $progress:expr, $search:ident => $body:expr) => {
        Grid::around($position).map(|grid| {
            with_pool!($solver.pool_for(&grid), pool => {
                let mut progress = counted_from(pool.counts(), $progress);
                let mut $search = Search::new(pool, grid, $position, $limits, $stop, &mut progress);
                $body
            })
        })
    };
}

impl Solver {
    pub fn new(options: Options) -> Solver {
        Solver {
            options,
            training: None,
            pool: None,
            earlier: (0, 0),
        }
    }

    /// A solver that also keeps its samples for the evaluator, beyond its cap on memory.
    pub(crate) fn training(options: Options, networks: Networks) -> Solver {
        Solver {
            training: Some(networks),
            ..Solver::new(options)
        }
    }

    /// Those kept since the last call.
    pub(crate) fn take_samples(&mut self) -> Vec<Sample> {
        (self.pool.as_mut()).map_or(
            Vec::new(),
            |any| with_pool!(any, pool => pool.take_samples()),
        )
    }

    /// Moves made so far.
    pub fn nodes(&self) -> u64 {
        self.counts().0
    }

    /// Ants sent so far.
    pub fn ants(&self) -> u64 {
        self.counts().1
    }

    fn counts(&self) -> (u64, u64) {
        let now = (self.pool.as_ref()).map_or((0, 0), |any| with_pool!(any, pool => pool.counts()));
        (self.earlier.0 + now.0, self.earlier.1 + now.1)
    }

    fn pool_for(&mut self, grid: &Grid) -> &mut AnyPool {
        let words = grid.words();
        if !matches!(
            (&self.pool, words),
            (Some(AnyPool::Small(_)), 4)
                | (Some(AnyPool::Large(_)), 16)
                | (Some(AnyPool::Huge(_)), 64)
        ) {
            self.free_tables();
        }
        let (options, training) = (&self.options, self.training.as_ref());
        self.pool.get_or_insert_with(|| match words {
            4 => AnyPool::Small(Box::new(Pool::new(options, training))),
            16 => AnyPool::Large(Box::new(Pool::new(options, training))),
            _ => AnyPool::Huge(Box::new(Pool::new(options, training))),
        })
    }

    /// Seeks one side's win until it is proved, the task's time is up or `stop` is set.
    pub fn search(
        &mut self,
        task: &Task,
        stop: &AtomicBool,
        progress: &mut dyn FnMut(&Progress),
    ) -> Result<Outcome, Unsupported> {
        let limits = Limits::new(task.time.filter(|_| task.stride.is_none()), None);
        self.search_within(task, limits, stop, progress)
    }

    pub(crate) fn search_within(
        &mut self,
        task: &Task,
        limits: Limits,
        stop: &AtomicBool,
        progress: &mut dyn FnMut(&Progress),
    ) -> Result<Outcome, Unsupported> {
        let options = self.options.clone();
        with_search!(self, &task.position, limits, stop, &mut *progress, search => {
            search.outcome(task, &options)
        })
    }

    /// For a playing engine: one more stretch of the search for a task's win, which keeps the tables.
    /// Without a proof, it returns the logarithm of the ants that one is thought to need.
    #[doc(hidden)]
    pub fn probe(
        &mut self,
        task: &Task,
        by: By,
        limits: Limits,
        stop: &AtomicBool,
    ) -> Result<Certificate, f32> {
        let end = with_search!(self, &task.position, limits, stop, |_| {}, search => {
            match search.send(task, Scope::new(by), u64::MAX) {
                End::Proved(plan) => Ok(search.export(task.winner, plan)),
                End::Open(cost, _) => Err(cost),
            }
        });
        end.unwrap_or(Err(f32::INFINITY))
    }

    /// For one of many related positions: one more stretch of the search for either side's win, which
    /// keeps the tables. The mover's task comes first.
    #[doc(hidden)]
    pub fn resume(
        &mut self,
        [own, other]: [&Task; 2],
        bookmark: &mut Bookmark,
        limits: Limits,
        stop: &AtomicBool,
    ) -> Result<Certificate, Unsolved> {
        let options = self.options.clone();
        let (mut shares, goals) = Shares::of_sides(own, other, &options);
        shares.resume(bookmark);
        let found = with_search!(self, &own.position, limits, stop, |_| {}, search => {
            let found = search.run_goals(&goals, &mut shares, &options);
            found.map(|(winner, plan)| search.export(winner, plan))
        })?;
        *bookmark = shares.bookmark();
        found
    }

    /// The share of the store that is in use. Near 1, a search will pause to collect garbage.
    #[doc(hidden)]
    pub fn load(&self) -> f32 {
        (self.pool.as_ref()).map_or(0.0, |any| with_pool!(any, pool => pool.store().load()))
    }

    /// Seeks a win for either side, mostly for the one that looks cheaper to prove. The certificate
    /// is not yet a verdict: that takes the checker, for which the solver's tables are freed.
    pub fn solve(
        &mut self,
        position: &Position,
        limits: Limits,
        stop: &AtomicBool,
        progress: &mut dyn FnMut(&Progress),
    ) -> Result<Certificate, Unsolved> {
        let options = self.options.clone();
        let certificate = with_search!(self, position, limits, stop, &mut *progress, search => {
            let (winner, plan) = search.run(&options)?;
            search.pool.free_table();
            Ok::<_, Unsolved>(search.export(winner, plan))
        })??;
        self.free_tables();
        Ok(certificate)
    }

    /// Seeks the shortest win for the winner of a right certificate, which has to be of the kind that
    /// the options ask for. `found` is told of each step.
    pub fn shorten(
        &mut self,
        certificate: Certificate,
        limits: Limits,
        stop: &AtomicBool,
        found: &mut dyn FnMut(&Shortest),
    ) -> Result<Shortest, Unsolved> {
        let (position, by) = (certificate.position().clone(), self.options.by);
        let best = with_search!(self, &position, limits, stop, |_| {}, search => {
            search.shorten(certificate, by, found)
        })?;
        self.free_tables();
        best.map_err(|_| Unsolved::Unmeasured)
    }

    fn free_tables(&mut self) {
        (self.earlier, self.pool) = (self.counts(), None);
    }
}

fn counted_from(
    (nodes, ants): (u64, u64),
    mut progress: impl FnMut(&Progress),
) -> impl FnMut(&Progress) {
    move |total| {
        progress(&Progress {
            nodes: total.nodes - nodes,
            ants: total.ants - ants,
            ..*total
        })
    }
}
