//! Who asks for a job, and what he gets.

use std::time::Duration;

use five_protocol::{Defence, JobId, Task, WorkerId};

use super::neighbours::Hints;
use super::sizing::Sizing;

#[derive(Clone, Copy)]
pub(super) struct Taker {
    pub worker: WorkerId,
    pub sizing: Sizing,
    /// What his lease may last beyond one and a half budgets.
    pub grace: Duration,
    /// Whether he takes refutations.
    pub refutes: bool,
}

/// A leased job whose hinted proofs have yet to be read from the journal.
pub struct Assignment {
    pub job: JobId,
    pub tasks: Vec<Task>,
    /// If its task is to be refuted.
    pub defence: Option<Defence>,
    pub budget: Duration,
    pub hints: Hints,
}
