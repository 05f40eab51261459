//! The search as its users see it.

use std::io::{self, Write};
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use five_game::Position;
use five_proof::Certificate;

use crate::certificates;
use crate::colony::GIVEN_UP;
use crate::engine::{AnyEngine, End, Engine, Stretch};
use crate::frame::Frame;
use crate::options::Options;
use crate::task::{Limits, Outcome, Progress, Task, Unsolved, Unsupported};

/// When both sides are searched, the first turn's ants. Later turns grow with the search.
const FIRST_TURN: u64 = 400;
/// The side whose win looks dearer gets one ant in at most this many.
const LEAST_SHARE: f32 = 40.0;

/// Keeps its tables between tasks, so a task at or below an earlier one goes on where that stopped.
pub struct Solver {
    options: Options,
    learning: bool,
    /// With the words in its bitboards. Made at first use, and anew for another size of grid.
    engine: Option<(usize, Box<dyn AnyEngine>)>,
    /// Moves made and ants sent by engines that are gone.
    earlier: (u64, u64),
}

impl Solver {
    pub fn new(options: Options) -> Solver {
        Solver {
            options,
            learning: false,
            engine: None,
            earlier: (0, 0),
        }
    }

    /// A solver that also collects samples for the evaluator, beyond its cap on memory.
    #[doc(hidden)]
    pub fn learning(options: Options) -> Solver {
        Solver {
            learning: true,
            ..Solver::new(options)
        }
    }

    /// Writes the samples collected since the last call, and returns their number.
    #[doc(hidden)]
    pub fn write_lessons(&mut self, output: &mut dyn Write) -> io::Result<usize> {
        self.engine
            .as_mut()
            .map_or(Ok(0), |(_, engine)| engine.take_lessons(output))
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
        let now = self
            .engine
            .as_ref()
            .map_or((0, 0), |(_, engine)| engine.counts());
        (self.earlier.0 + now.0, self.earlier.1 + now.1)
    }

    fn engine(&mut self, frame: &Frame) -> &mut dyn AnyEngine {
        let words = frame.words();
        if self.engine.as_ref().is_some_and(|&(held, _)| held != words) {
            self.earlier = self.counts();
            self.engine = None;
        }
        self.engine
            .get_or_insert_with(|| {
                let (options, learning) = (&self.options, self.learning);
                let engine: Box<dyn AnyEngine> = match words {
                    4 => Box::new(Engine::<4>::new(options, learning)),
                    16 => Box::new(Engine::<16>::new(options, learning)),
                    _ => Box::new(Engine::<64>::new(options, learning)),
                };
                (words, engine)
            })
            .1
            .as_mut()
    }

    /// Seeks one side's win until it is proved, the task's time is up or `stop` is set.
    pub fn search(
        &mut self,
        task: &Task,
        stop: &AtomicBool,
        progress: &mut dyn FnMut(&Progress),
    ) -> Result<Outcome, Unsupported> {
        let frame = Frame::around(&task.position)?;
        let engine = self.engine(&frame);
        let mut progress = counted_from(engine.counts(), progress);
        let mut stretch = Stretch {
            deadline: deadline(task.time),
            ants: u64::MAX,
            stop,
            progress: &mut progress,
        };
        Ok(match engine.run(task, &frame, &mut stretch) {
            End::Proved(plan) => Outcome::Proved(certificates::export(
                engine.store(),
                &frame,
                plan,
                task.position.clone(),
                task.winner,
            )),
            End::Open(..) => Outcome::Open(engine.findings(task, &frame)),
        })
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
        let frame = Frame::around(position)?;
        let engine = self.engine(&frame);
        let start = engine.counts();
        let mut progress = counted_from(start, progress);
        let last_ant = limits
            .ants
            .map_or(u64::MAX, |ants| start.1.saturating_add(ants));
        let mut stretch = Stretch {
            deadline: deadline(limits.time),
            ants: 0,
            stop,
            progress: &mut progress,
        };
        let tasks = [position.turn(), position.turn().opponent()]
            .map(|side| Task::new(position.clone(), side));
        let (mut costs, mut spent) = ([0.0f32; 2], [0u64; 2]);
        loop {
            let lead = (costs[1] - costs[0])
                .exp()
                .clamp(1.0 / LEAST_SHARE, LEAST_SHARE);
            let side = match costs {
                [GIVEN_UP, GIVEN_UP] => return Err(Unsolved::NoMoves),
                [GIVEN_UP, _] => 1,
                [_, GIVEN_UP] => 0,
                _ => usize::from(spent[0] as f32 > spent[1] as f32 * lead),
            };
            let before = engine.counts().1;
            let turn = if side == 1 && spent[1] == 0 {
                FIRST_TURN / 8
            } else {
                FIRST_TURN.max(spent[side] / 8)
            };
            stretch.ants = last_ant.min(before + turn);
            match engine.run(&tasks[side], &frame, &mut stretch) {
                End::Proved(plan) => {
                    engine.shrink();
                    let certificate = certificates::export(
                        engine.store(),
                        &frame,
                        plan,
                        position.clone(),
                        tasks[side].winner,
                    );
                    (self.earlier, self.engine) = (self.counts(), None);
                    return Ok(certificate);
                }
                End::Open(cost, Unsolved::Limit | Unsolved::NoMoves) => costs[side] = cost,
                End::Open(_, reason) => return Err(reason),
            }
            spent[side] += engine.counts().1 - before;
            if engine.counts().1 >= last_ant
                || stretch.deadline.is_some_and(|end| Instant::now() >= end)
            {
                return Err(Unsolved::Limit);
            }
        }
    }
}

fn deadline(time: Option<Duration>) -> Option<Instant> {
    Instant::now().checked_add(time?)
}

fn counted_from(
    (nodes, ants): (u64, u64),
    progress: &mut dyn FnMut(&Progress),
) -> impl FnMut(&Progress) {
    move |total| {
        progress(&Progress {
            nodes: total.nodes - nodes,
            ants: total.ants - ants,
            ..*total
        })
    }
}
