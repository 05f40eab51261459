//! A worker's messages. Fields travel in the order in which they are written here.

use std::fmt;

use five_game::{Color, Point, Position};
use serde::{Deserialize, Serialize};

use crate::fields::{self, ColorForm, at_most};

/// The most tasks in a job, and so the most results in a report.
pub const MAX_TASKS: usize = 32;
/// The most findings in a report.
pub const MAX_FINDINGS: usize = 4096;
/// The length of the longest name that a worker may give.
pub const MAX_NAME_BYTES: usize = 64;
/// The most reasons in a receipt.
pub const MAX_REASONS: usize = 16;

/// A coordinator's number for a worker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct WorkerId(pub u32);

/// Later jobs have larger ids, across restarts too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct JobId(pub u64);

/// A certificate in its compact binary form.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProofBytes(#[serde(with = "serde_bytes")] pub Vec<u8>);

/// Asks for a token. It is the only request that needs none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Registration {
    pub name: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Credentials {
    pub worker: WorkerId,
    /// Goes with every later request, as `Authorization: Bearer`.
    pub token: String,
}

impl fmt::Debug for Credentials {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "the credentials of {:?}", self.worker)
    }
}

/// Asks for a job. The coordinator may hold the request until it has one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeaseRequest {
    /// Replaces the name under which the worker is credited.
    pub name: String,
    /// A job whose report is on its way, and should bear on the choice of the next.
    pub after: Option<JobId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum LeaseReply {
    Job(Job),
    /// No job is free just now.
    Wait {
        pause_millis: u32,
    },
    /// No target is open. The operator may yet add one.
    Finished {
        pause_millis: u32,
    },
    /// A job with one task: to prove that its `winner` cannot win. Only a worker that asks at
    /// [`LEASE_ANY_PATH`](crate::LEASE_ANY_PATH) gets one.
    Refute(Ticket, Defence),
}

/// What a refutation may be made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Defence {
    Any,
    /// It is to be a part of a larger one.
    Blockade,
}

/// Positions to prove one after another, within one budget.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub ticket: Ticket,
    /// Moves that beat other siblings, the most successful first.
    #[serde(with = "fields::points")]
    pub hint_moves: Vec<Point>,
    /// Proofs of other siblings, in the tasks' frame. One for a task's own position is a model: a
    /// strategy from another board, which may need mending.
    #[serde(deserialize_with = "at_most::<MAX_TASKS, _, _>")]
    pub hint_proofs: Vec<ProofBytes>,
}

/// What a worker was asked to do. It comes back unchanged with the report, which is thus of use even
/// after the lease has gone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ticket {
    pub job: JobId,
    /// Several tasks are siblings: replies of the loser to the same move.
    #[serde(deserialize_with = "at_most::<MAX_TASKS, _, _>")]
    pub tasks: Vec<Task>,
    pub budget_millis: u32,
    /// By this the coordinator knows that it gave these tasks to this worker.
    pub seal: [u8; 16],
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

/// Keeps a lease alive. The coordinator may hold the request until it wants the report.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Heartbeat {
    pub job: JobId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Instruction {
    /// Go on, and beat again after the pause.
    Continue { pause_millis: u32 },
    /// The job has become needless, or other workers are waiting for a share of it.
    ReportNow,
}

/// What a job brought. A report with no results gives the job back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub ticket: Ticket,
    pub effort: Effort,
    /// For the ticket's tasks in their order, as far as they were started.
    #[serde(deserialize_with = "at_most::<MAX_TASKS, _, _>")]
    pub results: Vec<TaskResult>,
}

/// What a job took. The coordinator sizes the worker's next jobs by it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Effort {
    /// Moves made by the search.
    pub nodes: u64,
    pub ants: u64,
    pub millis: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TaskResult {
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
    /// This move's share among its siblings, from 0 to 1. For a refutation, 0 says that there is none.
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
    /// Why proofs or results were turned down.
    #[serde(deserialize_with = "at_most::<MAX_REASONS, _, _>")]
    pub refused: Vec<String>,
}
