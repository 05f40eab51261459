//! Where a review's time goes: to each open position in turn, and then to the borders of what is known.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use five_draws::{Decider, Finding};
use five_proof::{CheckOptions, Proved, check};
use five_search::{Limits, Options, Solver, Unsolved};

use crate::{ReviewError, Reviewer, Standing};

/// The borders get so many positions' limits even if none was saved.
pub const EXTRA_SEARCHES: u32 = 4;

pub struct Search<'a> {
    game: &'a mut Reviewer,
    solver: Solver,
    checking: CheckOptions,
    limits: Limits,
    /// What is left for the whole game, as a multiple of `limits`.
    budget: f64,
    stop: &'a AtomicBool,
    progress: &'a mut dyn FnMut(usize),
    keep: &'a mut dyn FnMut(Proved),
}

impl<'a> Search<'a> {
    pub fn new(
        game: &'a mut Reviewer,
        options: Options,
        limits: Limits,
        stop: &'a AtomicBool,
        progress: &'a mut dyn FnMut(usize),
        keep: &'a mut dyn FnMut(Proved),
    ) -> Search<'a> {
        Search {
            budget: game.positions.len() as f64 + f64::from(EXTRA_SEARCHES),
            game,
            checking: CheckOptions {
                threads: options.threads,
                memory_mb: options.memory_mb / 4,
                ..CheckOptions::default()
            },
            solver: Solver::new(options),
            limits,
            stop,
            progress,
            keep,
        }
    }

    pub fn run(mut self) -> Result<(), ReviewError> {
        let count = self.game.positions.len();
        // From the end, where the proofs are cheap.
        for index in (0..count).rev() {
            self.search(index, 1.0)?;
        }
        let mut tried = vec![false; count];
        loop {
            let is_known = |index: usize| {
                (self.game.standings.get(index)).is_some_and(|known| known.outcome().is_some())
            };
            let is_border = |&index: &usize| {
                let is_unknown = self.game.standings[index] == Standing::Unknown;
                is_unknown
                    && !tried[index]
                    && (is_known(index + 1) || index > 0 && is_known(index - 1))
            };
            let borders: Vec<usize> = (0..count).filter(is_border).collect();
            // The later ones first: their proofs are cheaper, and each moves its border back.
            let Some(&index) = borders.last().filter(|_| self.budget > 0.0) else {
                return Ok(());
            };
            tried[index] = true;
            self.search(index, self.budget / borders.len() as f64)?;
        }
    }

    /// Searches a position, if it is open, with `share` times the limits.
    fn search(&mut self, index: usize, share: f64) -> Result<(), ReviewError> {
        if !self.game.is_open(index) || self.stop.load(Relaxed) {
            return Ok(());
        }
        (self.progress)(index);
        let Limits { time, ants, .. } = self.limits;
        let scaled = |time: Duration| {
            Duration::try_from_secs_f64(time.as_secs_f64() * share).unwrap_or(Duration::MAX)
        };
        let limits = Limits::new(
            time.map(scaled),
            ants.map(|ants| (ants as f64 * share) as u64),
        );
        let (start, position) = (Instant::now(), &self.game.positions[index]);
        // Of a won position only the move is lacking.
        let is_won = self.game.standings[index] != Standing::Unknown;
        let mut decider = match is_won {
            true => Decider::for_wins(position),
            false => Decider::new(
                position,
                self.game.cannot_win_at(index),
                self.checking.memory_mb,
            ),
        };
        match decider.run(&mut self.solver, limits, self.stop, &mut |_| {}) {
            Finding::Win(proof) => {
                assert_eq!(proof.position(), position);
                check(&proof, &self.checking)?;
                (self.keep)(Proved::Win(&proof));
                self.game.follow(index, &proof);
            }
            Finding::Draw(draw) | Finding::Unknown(_, Some(draw)) => {
                assert_eq!(draw.position(), position);
                draw.check(&self.checking)?;
                (self.keep)(Proved::Draw(&draw));
                self.game
                    .learn_no_win(index, draw.cannot_win(), draw.play());
            }
            Finding::Unknown(Unsolved::Unsupported(cause), _) => return Err(cause.into()),
            Finding::Unknown(..) => {}
        }
        let by_time = time.map_or(0.0, |time| start.elapsed().div_duration_f64(time));
        let by_ants = ants.map_or(0.0, |ants| decider.ants() as f64 / ants as f64);
        self.budget -= by_time.max(by_ants.min(share));
        Ok(())
    }
}
