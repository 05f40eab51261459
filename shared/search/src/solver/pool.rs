//! The search threads and the tree that they share, on one size of grid.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use rayon_core::ThreadPool;

use crate::Throttle;
use crate::board::grid::Grid;
use crate::board::{Board, Side};
use crate::colony::table::Table;
use crate::colony::{Hints, SearchThread, Tree};
use crate::evaluator::Networks;
use crate::evaluator::learning::Sample;
use crate::options::{MIN_MEMORY_MB, Options, Part};
use crate::solver::budget::Budget;
use crate::solver::findings;
use crate::solver::shares::{Goal, Shares};
use crate::solver::threads;
use crate::solver::turns::{Root, Turns};
use crate::strategies::certificates;
use crate::strategies::store::{Plan, Store};
use crate::tactics::prover::Exhaustion;
use crate::tactics::scope::Scope;
use crate::task::{Finding, Task, Unsolved};

/// A thread's buffers and the stack that it really uses, on the largest grid.
const THREAD_BYTES: usize = 1 << 20;
/// For each word of a bitboard: some thousands of positions.
const MAX_PROVER_BYTES: usize = 384 << 10;
/// Up to this the store gets most of the memory: a small table costs time, but a small
/// store the whole proof.
const AMPLE_STORE_BYTES: usize = 512 << 20;
const MAX_HINT_PROOFS: usize = 8;

pub struct Pool<const W: usize> {
    pub(super) tree: Tree<W>,
    threads: Vec<SearchThread<W>>,
    runner: ThreadPool,
    neighbours: bool,
    refutation_bytes: usize,
    throttle: Throttle,
    /// The last collection found no room.
    is_full: bool,
}

impl<const W: usize> Pool<W> {
    pub fn new(options: &Options, training: Option<&Networks>) -> Self {
        let mut bytes = options.memory_mb.max(MIN_MEMORY_MB).saturating_mul(1 << 20);
        // The option is a cap and no demand, and a failed allocation would end the process.
        while bytes > MIN_MEMORY_MB << 20
            && std::hint::black_box(&mut Vec::<u8>::new())
                .try_reserve_exact(bytes)
                .is_err()
        {
            bytes /= 2;
        }
        let count = options.threads.clamp(1, bytes / 4 / THREAD_BYTES);
        let runner = threads::start(count);
        let memory_each = (bytes / 16 / count).min(W * MAX_PROVER_BYTES);
        let thread = |index: usize| {
            let seed = options.seed.wrapping_mul(1024).wrapping_add(index as u64);
            let mut thread = SearchThread::new(Board::new(5, false), options, memory_each, seed);
            if let Some(networks) = training {
                thread.samples = Some(Vec::new());
                thread.evaluator.adopt(networks.clone());
            }
            thread
        };
        let refutation_bytes = bytes / 16;
        let shared = bytes - refutation_bytes - (memory_each + THREAD_BYTES) * count;
        let store_bytes = AMPLE_STORE_BYTES.clamp(shared / 2, shared / 4 * 3);
        let tree = || Tree::new(shared - store_bytes, store_bytes);
        let (threads, tree) = threads::make(&runner, thread, tree);
        Pool {
            tree,
            threads,
            runner,
            neighbours: options.uses(Part::Neighbours),
            refutation_bytes,
            throttle: options.throttle.clone(),
            is_full: false,
        }
    }

    /// Puts the first thread on the task's position, and returns who is to move.
    fn set_up(&mut self, task: &Task, grid: &Grid, scope: Scope) -> Side {
        let root = Root::new(Goal { task, scope }, grid);
        root.place(&mut self.threads[0]);
        root.mover
    }

    fn root<'a>(&self, goal: Goal<'a>, grid: &Grid) -> Root<'a, W> {
        let mut root = Root::new(goal, grid);
        if self.neighbours {
            let plans = self.hints(goal.task, grid);
            root.hints.inherited = plans.first().copied().unwrap_or(Plan::NONE);
            root.hints.latest = plans.get(1).copied().unwrap_or(Plan::NONE);
        }
        if let Some(model) = &goal.task.model {
            root.hints.inherited = certificates::import(&self.tree.store, grid, model);
            root.hints.has_model = true;
        }
        root
    }

    /// The smallest of the task's proofs, and the move that it names first.
    fn hints(&self, task: &Task, grid: &Grid) -> Vec<Plan> {
        let store = &self.tree.store;
        let proofs = task.hint_proofs.iter().take(MAX_HINT_PROOFS);
        let mut plans: Vec<Plan> = proofs
            .map(|proof| certificates::import(store, grid, proof))
            .collect();
        plans.sort_by_key(|plan| store.size(plan.then));
        plans.truncate(2);
        plans.extend(
            task.hint_moves
                .iter()
                .filter_map(|&point| grid.cell(point))
                .map(Plan::only),
        );
        plans
    }

    /// Runs all threads until a goal is won, the shares or a limit end it, or the store is crowded.
    fn take_turns(
        &mut self,
        roots: &[Root<W>],
        shares: &mut Shares,
        grid: &Grid,
        budget: &mut Budget,
    ) -> Option<(usize, Plan)> {
        let place = |root: &Root<W>| root.place(&mut self.threads[0]);
        let keys: Vec<u64> = roots.iter().map(place).collect();
        let turns = Turns::new(&self.tree, roots, shares, self.counts(), budget.ants);
        let report = |budget: &mut Budget| {
            if let Some(progress) = turns.progress(&keys, grid) {
                (budget.progress)(&progress);
            }
        };
        let work = |thread: &mut SearchThread<W>| turns.work(thread, &self.throttle);
        let wins = threads::watch(
            &self.runner,
            &mut self.threads,
            &self.tree.halt,
            budget,
            work,
            report,
        );
        wins.into_iter().flatten().next()
    }

    /// Returns whether there is room. If not, the tree stays for its findings to be read.
    fn collect(&mut self) -> bool {
        self.threads
            .iter_mut()
            .for_each(|thread| thread.prover.forget());
        self.is_full = !self.tree.collect();
        !self.is_full
    }

    fn clear_if_full(&mut self) {
        if std::mem::take(&mut self.is_full) {
            self.tree.clear();
        }
    }

    /// Returns the goal that was won, by its index. `NoMoves` says that no turn is left.
    pub fn run(
        &mut self,
        goals: &[Goal],
        shares: &mut Shares,
        grid: &Grid,
        budget: &mut Budget,
    ) -> Result<(usize, Plan), Unsolved> {
        self.clear_if_full();
        let mut roots: Vec<_> = goals.iter().map(|&goal| self.root(goal, grid)).collect();
        loop {
            if let Some(win) = self.take_turns(&roots, shares, grid, budget) {
                return Ok(win);
            }
            let crowded = self.tree.store.is_crowded();
            if crowded {
                roots.iter_mut().for_each(|root| root.hints = Hints::NONE);
            }
            return Err(if crowded && !self.collect() {
                Unsolved::Memory
            } else if !shares.has_turn() {
                Unsolved::NoMoves
            } else if budget.stop.load(Relaxed) {
                Unsolved::Stopped
            } else if self.counts().1 >= budget.ants || budget.is_late() {
                Unsolved::Limit
            } else {
                continue;
            });
        }
    }

    /// Tries every move within `scope` on one thread, and remembers what fails for the next call.
    pub fn exhaust(
        &mut self,
        task: &Task,
        grid: &Grid,
        scope: Scope,
        visits: i32,
        budget: &mut Budget,
    ) -> Exhaustion<Plan> {
        let mover = self.set_up(task, grid, scope);
        if self.tree.store.is_crowded() {
            self.collect();
        }
        self.clear_if_full();
        let (tree, thread) = (&self.tree, &mut self.threads[..1]);
        thread[0]
            .prover
            .make_room_for_refutations(visits as usize, self.refutation_bytes);
        tree.halt.store(false, Relaxed);
        let work = |thread: &mut SearchThread<W>| {
            thread
                .prover
                .exhaust(&tree.store, mover, visits, Arc::clone(&tree.halt))
        };
        threads::watch(&self.runner, thread, &tree.halt, budget, work, |_| {})
            .pop()
            .unwrap_or(Exhaustion::Unfinished)
    }

    pub fn findings(&mut self, task: &Task, grid: &Grid, scope: Scope) -> Vec<Finding> {
        let mover = self.set_up(task, grid, scope);
        findings::gather(&self.tree, &mut self.threads[0], task, grid, mover)
    }

    pub fn store(&self) -> &Store {
        &self.tree.store
    }

    /// For a solver that has only its proof left to write.
    pub fn free_table(&mut self) {
        (self.tree.table, self.tree.twins) = (Table::new(0), Table::new(0));
    }

    /// Moves made and ants sent.
    pub fn counts(&self) -> (u64, u64) {
        let sum = |count: fn(&SearchThread<W>) -> u64| self.threads.iter().map(count).sum();
        (
            sum(|thread| thread.prover.board.moves_made),
            sum(|thread| thread.ants),
        )
    }

    pub fn take_samples(&mut self) -> Vec<Sample> {
        let kept = self
            .threads
            .iter_mut()
            .filter_map(|thread| thread.samples.as_mut());
        kept.flat_map(std::mem::take).collect()
    }
}
