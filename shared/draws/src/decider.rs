//! The sharing of time among a position's four claims: each colour's win, and that he cannot win.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use five_game::{Colors, Position};
use five_proof::{Certificate, DrawCertificate};
use five_search::{Bookmark, Limits, Progress, Solver, Task, Unsolved};

use crate::claims::Claims;

/// The search for wins goes first, with so many ants. Each round has half as many more, up to the limit.
const FIRST_ANTS: u64 = 40;
const MAX_ANTS: u64 = 2000;

/// No certificate here has been checked.
pub enum Finding {
    Win(Certificate),
    /// With the claims that were not known before.
    Draw(DrawCertificate),
    /// It may come with the proof that one colour cannot win.
    Unknown(Unsolved, Option<DrawCertificate>),
}

/// How far a search has come.
pub enum News<'a> {
    OfWins(&'a Progress),
    /// Where a draw is sought too, with the nodes of that search.
    OfBoth(u64),
}

pub struct Decider {
    claims: Option<Claims>,
    known: Colors,
    /// The mover's win, and his opponent's.
    tasks: [Task; 2],
    /// Of the wins, in the last run.
    ants: u64,
}

impl Decider {
    /// At most one colour may be `known` not to win. The memory is for the claims alone.
    pub fn new(position: &Position, known: Colors, memory_mb: usize) -> Decider {
        Decider {
            claims: Claims::new(position, !known, memory_mb),
            known,
            ..Decider::for_wins(position)
        }
    }

    /// It seeks no draw.
    pub fn for_wins(position: &Position) -> Decider {
        let sides = [position.turn(), position.turn().opponent()];
        Decider {
            claims: None,
            known: Colors::NONE,
            tasks: sides.map(|winner| Task::new(position.clone(), winner)),
            ants: 0,
        }
    }

    /// If not, it takes no memory.
    pub fn seeks_draw(&self) -> bool {
        self.claims.is_some()
    }

    /// Beside the solver's.
    pub fn nodes(&self) -> u64 {
        self.claims.as_ref().map_or(0, Claims::nodes)
    }

    /// As its limits count them.
    pub fn ants(&self) -> u64 {
        self.ants + self.claims.as_ref().map_or(0, Claims::ants)
    }

    fn cannot_win(&self) -> Colors {
        self.known | self.claims.as_ref().map_or(Colors::NONE, Claims::proved)
    }

    /// Goes on until there is a verdict, a limit is reached or `stop` is set.
    pub fn run(
        &mut self,
        solver: &mut Solver,
        limits: Limits,
        stop: &AtomicBool,
        progress: &mut dyn FnMut(News),
    ) -> Finding {
        let before = solver.ants();
        let found = match self.seeks_draw() || !self.known.is_empty() {
            true => self.take_turns(solver, limits, stop, progress),
            false => (solver.solve(&self.tasks[0].position, limits, stop, &mut |it| {
                progress(News::OfWins(it))
            }))
            .map(Some),
        };
        self.ants = solver.ants() - before;
        let claims = || self.claims.as_ref()?.certificate(Colors::BOTH);
        match found {
            Ok(Some(win)) => Finding::Win(win),
            Ok(None) => Finding::Draw(claims().expect("one was not known")),
            Err(reason) => Finding::Unknown(reason, claims()),
        }
    }

    /// `None` is a draw.
    fn take_turns(
        &mut self,
        solver: &mut Solver,
        limits: Limits,
        stop: &AtomicBool,
        progress: &mut dyn FnMut(News),
    ) -> Result<Option<Certificate>, Unsolved> {
        let (start, before) = (Instant::now(), solver.ants());
        let left = || limits.time.map(|time| time.saturating_sub(start.elapsed()));
        let (mut bookmark, mut ants) = (Bookmark::new([0.0; 2]), FIRST_ANTS);
        // Why the search for wins has ended for good.
        let mut ended = self.tasks[0].position.outcome().map(|_| Unsolved::NoMoves);
        loop {
            for side in (0..2).filter(|&side| self.cannot_win().has(self.tasks[side].winner)) {
                bookmark.give_up(side);
            }
            if ended.is_none() {
                let turn = Limits::new(left(), Some(ants));
                match solver.resume(self.tasks.each_ref(), &mut bookmark, turn, stop) {
                    Ok(win) => return Ok(Some(win)),
                    Err(Unsolved::Limit | Unsolved::Stopped) => {}
                    Err(reason) => ended = Some(reason),
                }
            }
            if let Some(claims) = &mut self.claims {
                claims.keep_pace(ants, limits.time.and_then(|it| start.checked_add(it)), stop);
            }
            self.ants = solver.ants() - before;
            let ants_left = limits
                .ants
                .map_or(u64::MAX, |it| it.saturating_sub(self.ants()));
            if self.cannot_win() == Colors::BOTH {
                return Ok(None);
            } else if stop.load(Relaxed) {
                return Err(Unsolved::Stopped);
            } else if left() == Some(Duration::ZERO) || ants_left == 0 {
                return Err(Unsolved::Limit);
            }
            let claims = self.claims.as_ref();
            match ended.filter(|_| !claims.is_some_and(Claims::has_work)) {
                Some(Unsolved::NoMoves) if claims.is_some_and(Claims::is_full) => {
                    return Err(Unsolved::Memory);
                }
                Some(reason) => return Err(reason),
                None => progress(News::OfBoth(self.nodes())),
            }
            ants = MAX_ANTS
                .min(ants * 3 / 2)
                .min(FIRST_ANTS.max(ants_left / 16));
        }
    }
}
