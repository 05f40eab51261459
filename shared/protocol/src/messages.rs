//! The messages of version 1. Fields travel in the order in which they are written here.

use five_game::{Color, Point, Position};
use serde::{Deserialize, Serialize};

use crate::fields::{self, ColorForm, at_most};

/// The most tasks in a job, and so the most results in a report.
pub const MAX_TASKS: usize = 32;
/// The most findings in a report.
pub const MAX_FINDINGS: usize = 4096;
/// The length of the longest name that a worker may give.
pub const MAX_NAME_BYTES: usize = 64;

/// A random number that a worker draws for itself. It tells workers apart and proves nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct WorkerId(pub u64);

/// Random, so that a restarted coordinator does not take an old job for a new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct JobId(pub u64);

/// A certificate in its compact binary form.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProofBytes(#[serde(with = "serde_bytes")] pub Vec<u8>);

/// Asks for a job. The coordinator holds the request until it has one, or for some seconds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeaseRequest {
    pub worker: WorkerId,
    pub name: String,
    /// A job whose report is on its way, and should bear on the choice of the next.
    pub after: Option<JobId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeaseReply {
    /// `None`: there is no work now, ask again.
    pub job: Option<Job>,
}

/// Positions to prove one after another, within one budget.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub id: JobId,
    /// Several tasks are siblings: replies of the loser to the same move.
    #[serde(deserialize_with = "at_most::<MAX_TASKS, _, _>")]
    pub tasks: Vec<Task>,
    pub budget_millis: u32,
    /// Moves that beat other siblings, the most successful first.
    #[serde(with = "fields::points")]
    pub hint_moves: Vec<Point>,
    /// Proofs of other siblings, in the tasks' frame.
    #[serde(deserialize_with = "at_most::<MAX_TASKS, _, _>")]
    pub hint_proofs: Vec<ProofBytes>,
}

/// The claim to prove: `winner` wins `position`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Task {
    #[serde(with = "fields::position")]
    pub position: Position,
    #[serde(with = "ColorForm")]
    pub winner: Color,
    /// The loser's passes on the way here, for which the proof should leave room.
    pub passes: u8,
}

/// Keeps a lease alive. The coordinator holds the request until it wants the report, or briefly.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Heartbeat {
    pub worker: WorkerId,
    pub job: JobId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Instruction {
    Continue,
    /// The job has become needless, or other workers are waiting for a share of it.
    ReportNow,
}

/// What a job brought. It repeats its tasks, so it is of use even after the lease has gone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub worker: WorkerId,
    pub job: JobId,
    /// Moves made by the search.
    pub nodes: u64,
    /// One for each task that was started.
    #[serde(deserialize_with = "at_most::<MAX_TASKS, _, _>")]
    pub results: Vec<TaskResult>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TaskResult {
    pub task: Task,
    /// A flat tree: the first is the task's own position, and parents come before children.
    #[serde(deserialize_with = "at_most::<MAX_FINDINGS, _, _>")]
    pub findings: Vec<Finding>,
}

/// What the search knows of one position. All but a checked proof is a hint.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// An index into the same list; `None` for the first finding.
    pub parent: Option<u32>,
    /// The move from the parent; `None` for the loser's pass and for the first finding.
    #[serde(with = "fields::step")]
    pub step: Option<Point>,
    /// This move's share among its siblings, from 0 to 1.
    pub prior: f32,
    /// Ants still needed for a proof; infinite if the search has no move left to try.
    pub remaining: f32,
    /// Ants spent here and below.
    pub ants: u32,
    pub proof: Option<ProofBytes>,
}

/// Sent once all that was taken from a report is on disk.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    /// Proofs that were checked and stored.
    pub accepted: u32,
    /// Proofs of positions that were proved already.
    pub known: u32,
    /// The reason for each proof or result that was turned down.
    pub refused: Vec<String>,
}
