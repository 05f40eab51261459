//! The messages between a coordinator and its workers. `docs/protocol.md` describes the exchange.
//!
//! ```
//! use five_protocol::{Instruction, decode, encode};
//!
//! let bytes = encode(&Instruction::ReportNow);
//! assert_eq!(decode::<Instruction>(&bytes)?, Instruction::ReportNow);
//! # Ok::<(), five_protocol::DecodeError>(())
//! ```

mod checks;
mod codec;
mod fields;
mod messages;

pub use checks::{Approval, CheckOrder, CheckReply, CheckRequest, Ruling};
pub use codec::{DecodeError, MAX_MESSAGE_BYTES, Message, VERSION, decode, encode};
pub use messages::{
    Credentials, Defence, Effort, Finding, Heartbeat, Instruction, Job, JobId, LeaseReply,
    LeaseRequest, MAX_FINDINGS, MAX_NAME_BYTES, MAX_REASONS, MAX_TASKS, ProofBytes, Receipt,
    Registration, Report, Task, TaskResult, Ticket, WorkerId,
};

/// Takes a [`Registration`] and answers with [`Credentials`].
pub const REGISTER_PATH: &str = "/work/register";
/// Takes a [`LeaseRequest`] and answers with a [`LeaseReply`].
pub const LEASE_PATH: &str = "/work/lease";
/// The same for a worker that takes refutations too.
pub const LEASE_ANY_PATH: &str = "/work/lease?refutations";
/// The most that a refutation in a report may unpack to.
pub const MAX_REFUTATION_BYTES: usize = 32 << 20;
/// Takes a [`Heartbeat`] and answers with an [`Instruction`].
pub const HEARTBEAT_PATH: &str = "/work/heartbeat";
/// Takes a [`Report`] and answers with a [`Receipt`].
pub const REPORT_PATH: &str = "/work/report";
/// Takes a [`CheckRequest`] and answers with a [`CheckReply`].
pub const CHECK_PATH: &str = "/work/check";
