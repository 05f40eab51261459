//! A worker whose search stands still until the simulation lets it go on.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use five_protocol::{Job, Report};
use five_search::{Options, Outcome, Progress, Solver, Task, Unsupported};
use five_worker::job::{Searcher, work};

/// What one thread takes on the machine of docs/results.md.
const NANOS_PER_MOVE: u64 = 150;
const TO_START_A_TASK: Duration = Duration::from_micros(200);
const TO_WRITE_A_NODE: Duration = Duration::from_micros(1);
/// About 2 ms.
const STRIDE: u64 = 64;

enum Command {
    Start(Job),
    GoOn { is_recalled: bool },
}

/// With the time since the job began.
pub enum Signal {
    Paused(Duration),
    Done(Duration, Report),
}

pub struct Machine {
    commands: Sender<Command>,
    signals: Receiver<Signal>,
}

impl Machine {
    pub fn new(options: Options) -> Machine {
        let ((commands, inbox), (outbox, signals)) = (mpsc::channel(), mpsc::channel());
        let mut paced = Paced {
            solver: Solver::new(options),
            inbox,
            outbox,
            elapsed: Duration::ZERO,
            is_recalled: false,
        };
        thread::spawn(move || {
            while let Ok(Command::Start(job)) = paced.inbox.recv() {
                (paced.elapsed, paced.is_recalled) = (Duration::ZERO, false);
                let report = work(&mut paced, job);
                drop(paced.outbox.send(Signal::Done(paced.elapsed, report)));
            }
        });
        Machine { commands, signals }
    }

    pub fn start(&self, job: Job) -> Result<Signal> {
        self.tell(Command::Start(job))
    }

    pub fn go_on(&self, is_recalled: bool) -> Result<Signal> {
        self.tell(Command::GoOn { is_recalled })
    }

    fn tell(&self, command: Command) -> Result<Signal> {
        // If the thread has died, the next line says so.
        drop(self.commands.send(command));
        Ok(self.signals.recv()?)
    }
}

struct Paced {
    solver: Solver,
    inbox: Receiver<Command>,
    outbox: Sender<Signal>,
    elapsed: Duration,
    is_recalled: bool,
}

impl Searcher for Paced {
    fn solver(&self) -> &Solver {
        &self.solver
    }

    fn search(&mut self, mut task: Task) -> Result<Outcome, Unsupported> {
        task.stride = Some(STRIDE);
        let (start, nodes) = (self.elapsed + TO_START_A_TASK, self.solver.nodes());
        let after = |moves: u64| start + Duration::from_nanos(moves * NANOS_PER_MOVE);
        let end = self.elapsed + task.time.unwrap_or_default();
        let stop = AtomicBool::new(false);
        let mut pause = |progress: &Progress| {
            let now = after(progress.nodes);
            drop(self.outbox.send(Signal::Paused(now)));
            self.is_recalled |=
                !matches!(self.inbox.recv(), Ok(Command::GoOn { is_recalled: false }));
            stop.store(self.is_recalled || now >= end, Relaxed);
        };
        let outcome = self.solver.search(&task, &stop, &mut pause)?;
        let written = match &outcome {
            Outcome::Proved(proof) => proof.nodes().len(),
            Outcome::Open(findings) => {
                let proofs = findings.iter().filter_map(|finding| finding.proof.as_ref());
                proofs.map(|proof| proof.nodes().len()).sum()
            }
        };
        self.elapsed = after(self.solver.nodes() - nodes) + TO_WRITE_A_NODE * written as u32;
        Ok(outcome)
    }

    fn elapsed(&self) -> Duration {
        self.elapsed
    }

    fn is_stopped(&self) -> bool {
        self.is_recalled
    }
}
