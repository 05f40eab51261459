//! A position's *map*: each of its legal moves as won, lost, drawn or still open.
//!
//! Every mark rests on a checked certificate, or on the move ending the game. The proof after the mover's
//! pass marks all cells outside its zone at once. The other moves are searched in turn, with growing
//! budgets and their neighbours' proofs as hints.

mod marks;
mod queue;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use five_draws::Claims;
use five_game::{Point, Position};
use five_proof::{Certificate, CheckError, CheckOptions, DrawCertificate, Proved, check};
use five_search::{Bookmark, Limits, MIN_MEMORY_MB, Options, Solver};

pub use self::marks::{Mark, MoveMap};
use self::queue::{Queue, Turn};

/// A thread with nothing to search looks at the clock this often.
const POLL: Duration = Duration::from_millis(20);
/// The other threads wait for a turn that goes beyond the stretch.
const MAX_OVERRUN: Duration = Duration::from_millis(50);
/// A proof that was found in time may take so much longer to check.
const CHECK_GRACE: Duration = Duration::from_millis(250);

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MapError {
    #[error("a map needs a board with a size")]
    Unbounded,
    #[error("the game is already over, so there are no moves to map")]
    Finished,
    #[error("a certificate did not pass the checker, so there is no map: {0}")]
    Check(CheckError),
}

/// A checked certificate of the position after one step.
pub struct Found<'a> {
    /// `None` for the pass.
    pub step: Option<Point>,
    pub certificate: Proved<'a>,
}

/// Keeps its searches from one [`Mapper::run`] to the next.
pub struct Mapper {
    queue: Queue,
    solvers: Vec<Solver>,
    checker_mb: usize,
    /// For the claims of each move.
    claims_mb: usize,
}

/// The queue, and who is told of each proof.
type State<'a> = (&'a mut Queue, &'a mut (dyn FnMut(Found) + Send));

/// What the threads of one run share.
struct Run<'a> {
    state: Mutex<State<'a>>,
    turn_ended: Condvar,
    deadline: Instant,
    last_start: Instant,
    stop: &'a AtomicBool,
    checker_mb: usize,
    /// For the claims of each move.
    claims_mb: usize,
}

impl Mapper {
    /// Goes on from the marks that `map` has.
    pub fn new(map: MoveMap, options: &Options) -> Mapper {
        let threads = (options.threads).clamp(1, (options.memory_mb / 2 / MIN_MEMORY_MB).max(1));
        let memory_mb = options.memory_mb / threads;
        // Short searches gain more from a thread each than from sharing one.
        let solver = |index| {
            Solver::new(Options {
                threads: 1,
                memory_mb: memory_mb / 4 * 3,
                seed: options.seed.wrapping_add(index as u64),
                ..options.clone()
            })
        };
        Mapper {
            claims_mb: options.memory_mb / 8 / map.count(None).max(1),
            queue: Queue::new(map),
            solvers: (0..threads).map(solver).collect(),
            checker_mb: memory_mb / 8,
        }
    }

    pub fn map(&self) -> &MoveMap {
        &self.queue.map
    }

    /// False once every move has its mark, or no search has a move left to try.
    pub fn has_work(&self) -> bool {
        self.queue.has_work()
    }

    /// For marks from elsewhere.
    pub fn map_mut(&mut self) -> &mut MoveMap {
        &mut self.queue.map
    }

    /// Searches until every move has its mark, none can be found, the time is up or `stop` is set.
    /// After `stretch` it begins no further turn, so that its caller can look in.
    pub fn run(
        &mut self,
        time: Duration,
        stretch: Duration,
        stop: &AtomicBool,
        found: &mut (dyn FnMut(Found) + Send),
    ) -> Result<(), MapError> {
        let run = &Run {
            state: Mutex::new((&mut self.queue, found)),
            turn_ended: Condvar::new(),
            deadline: Instant::now() + time,
            last_start: Instant::now() + time.min(stretch),
            stop,
            checker_mb: self.checker_mb,
            claims_mb: self.claims_mb,
        };
        std::thread::scope(|scope| {
            let start = |(index, solver)| scope.spawn(move || run.work(index, solver));
            let threads: Vec<_> = self.solvers.iter_mut().enumerate().map(start).collect();
            (threads.into_iter()).try_for_each(|thread| thread.join().expect("no thread panics"))
        })
    }
}

impl<'a> Run<'a> {
    fn state(&self) -> MutexGuard<'_, State<'a>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn next_turn(&self, thread: usize) -> Option<Turn> {
        let mut state = self.state();
        while Instant::now() < self.last_start && !self.stop.load(Relaxed) && state.0.has_work() {
            if let Some(turn) = state.0.next_turn(thread) {
                return Some(turn);
            }
            state = self.turn_ended.wait_timeout(state, POLL).ok()?.0;
        }
        None
    }

    fn work(&self, thread: usize, solver: &mut Solver) -> Result<(), MapError> {
        while let Some(mut turn) = self.next_turn(thread) {
            let end = self.deadline.min(self.last_start + MAX_OVERRUN);
            let time = end.saturating_duration_since(Instant::now());
            let (limits, [own, other]) = (Limits::new(Some(time), Some(turn.ants)), &turn.tasks);
            let ants_before = solver.ants();
            let mut bookmark = Bookmark::new(turn.costs);
            for side in (0..2).filter(|&side| turn.cannot_win.has(turn.tasks[side].winner)) {
                bookmark.give_up(side);
            }
            let found = solver.resume([own, other], &mut bookmark, limits, self.stop);
            let proof = found.map(|certificate| {
                let checked = self.check(&certificate, &own.position);
                checked.map(|zone| (certificate, zone))
            });
            let draw = proof.is_err().then(|| self.seek_draw(&mut turn, end));
            turn.costs = bookmark.costs;
            // A thorough search takes time and sends no ants.
            turn.ants = (solver.ants() - ants_before).max(turn.ants / 8);
            let (queue, tell) = &mut *self.state();
            self.turn_ended.notify_all();
            match (proof, draw.flatten()) {
                (Ok(Ok((certificate, zone))), _) => {
                    let step = queue.prove(turn, &certificate, &zone);
                    let certificate = Proved::Win(&certificate);
                    tell(Found { step, certificate });
                }
                (Ok(Err(rejection @ CheckError::Rejected { .. })), _)
                | (_, Some(Err(rejection @ CheckError::Rejected { .. }))) => {
                    queue.clear();
                    return Err(MapError::Check(rejection));
                }
                (Err(reason), Some(Ok(draw))) => {
                    let step = queue.put_back(turn, Some(reason));
                    let cell = step.expect("a pass has no claims");
                    queue.map.mark_no_win(cell, draw.cannot_win(), draw.play());
                    let certificate = Proved::Draw(&draw);
                    tell(Found { step, certificate });
                }
                (proof, _) => _ = queue.put_back(turn, proof.err()),
            }
        }
        Ok(())
    }

    /// Gives a move's claims their share of its turn. Returns a certificate if that says something new.
    fn seek_draw(
        &self,
        turn: &mut Turn,
        end: Instant,
    ) -> Option<Result<DrawCertificate, CheckError>> {
        if turn.is_first {
            turn.claims = Claims::new(&turn.tasks[0].position, !turn.cannot_win, self.claims_mb);
        }
        let claims = turn.claims.as_mut()?;
        claims.keep_pace(turn.ants, Some(end), self.stop);
        let is_new = !(claims.proved() - turn.cannot_win).is_empty();
        let draw = is_new.then(|| claims.certificate(claims.proved()))??;
        Some(draw.check(&self.check_options()).map(|_| draw))
    }

    fn check_options(&self) -> CheckOptions {
        CheckOptions {
            memory_mb: self.checker_mb,
            deadline: Some(self.deadline + CHECK_GRACE),
            ..CheckOptions::default()
        }
    }

    fn check(
        &self,
        certificate: &Certificate,
        position: &Position,
    ) -> Result<five_proof::Zone, CheckError> {
        assert_eq!(certificate.position(), position);
        let checked = check(certificate, &self.check_options())?;
        // An extra stone ends the symmetry by which replies were left out.
        Ok(match checked.omits_mirrors {
            true => five_proof::Zone::everywhere(),
            false => checked.zone,
        })
    }
}
