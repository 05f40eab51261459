//! The prover's part in a search: a win for the mover, and refutations of his best moves.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use five_game::{Color, Point, Position};
use five_proof::{Certificate, CheckError, CheckOptions, Checked, Proved, check};
use five_search::{By, Solver, Task};

use crate::Keeper;
use crate::limits::Meter;

/// Beyond this the store is emptied between moves, since collecting it takes a time that no clock allows for.
const MAX_LOAD: f32 = 0.5;
/// Writing out a proof and checking it take about this share of the search for it.
const AFTERMATH: f32 = 0.2;
const STOP_POLL: Duration = Duration::from_millis(20);

pub struct Prover {
    options: five_search::Options,
    solver: Solver,
    pub keeper: Option<Keeper>,
}

pub enum Finding {
    Checked(Certificate),
    /// The check was cut short.
    Unchecked(Certificate),
    Nothing,
}

impl Prover {
    pub fn new(threads: usize, memory_mb: usize, seed: u64) -> Prover {
        let options = five_search::Options {
            threads,
            memory_mb,
            seed,
            ..Default::default()
        };
        Prover {
            solver: Solver::new(options.clone()),
            options,
            keeper: None,
        }
    }

    pub fn make_room(&mut self) {
        if self.solver.load() > MAX_LOAD {
            self.solver = Solver::new(self.options.clone());
        }
    }

    /// Sends `ants` for a win of `winner`, perhaps by `hint`.
    pub fn seek(
        &mut self,
        (position, winner, hint): (&Position, Color, Option<Point>),
        by: By,
        ants: u64,
        meter: &Meter,
    ) -> Finding {
        let reserve = meter.elapsed().mul_f32(AFTERMATH / 4.0);
        let time =
            (meter.time_left()).map(|left| left.saturating_sub(reserve).mul_f32(1.0 - AFTERMATH));
        if meter.is_spent() || time.is_some_and(|time| time.as_millis() < 2) {
            return Finding::Nothing;
        }
        let mut task = Task::new(position.clone(), winner);
        task.hint_moves.extend(hint);
        let limits = five_search::Limits::new(time, Some(ants.min(meter.nodes_left())));
        let before = self.solver.ants();
        let result = self.solver.probe(&task, by, limits, meter.stop);
        meter.count(self.solver.ants() - before);
        let Ok(certificate) = result else {
            return Finding::Nothing;
        };
        match self.check(&certificate, meter) {
            Ok(_) => {
                self.keeper
                    .iter()
                    .for_each(|keep| keep(Proved::Win(&certificate)));
                Finding::Checked(certificate)
            }
            Err(CheckError::Undecided(_)) => Finding::Unchecked(certificate),
            Err(CheckError::Rejected { .. }) => Finding::Nothing,
        }
    }

    fn check(&self, certificate: &Certificate, meter: &Meter) -> Result<Checked, CheckError> {
        let stop = Arc::new(AtomicBool::new(false));
        let options = CheckOptions {
            threads: self.options.threads,
            memory_mb: self.options.memory_mb / 4,
            deadline: meter.deadline(),
            stop: Some(Arc::clone(&stop)),
            ..CheckOptions::default()
        };
        // The checker wants a flag of its own, so a thread passes the search's on.
        std::thread::scope(|scope| {
            let (_checking, ended) = mpsc::channel::<()>();
            scope.spawn(move || {
                while ended.recv_timeout(STOP_POLL) == Err(RecvTimeoutError::Timeout) {
                    stop.store(meter.stop.load(Relaxed), Relaxed);
                }
            });
            check(certificate, &options)
        })
    }
}
