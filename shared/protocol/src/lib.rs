//! The messages between a coordinator and its workers. `docs/protocol.md` describes the exchange.
//!
//! ```
//! use five_protocol::{Instruction, decode, encode};
//!
//! let bytes = encode(&Instruction::ReportNow);
//! assert_eq!(decode::<Instruction>(&bytes)?, Instruction::ReportNow);
//! # Ok::<(), five_protocol::DecodeError>(())
//! ```

mod codec;
mod fields;
mod messages;

pub use codec::{DecodeError, MAX_MESSAGE_BYTES, Message, VERSION, decode, encode};
pub use messages::{
    Finding, Heartbeat, Instruction, Job, JobId, LeaseReply, LeaseRequest, MAX_FINDINGS,
    MAX_NAME_BYTES, MAX_TASKS, ProofBytes, Receipt, Report, Task, TaskResult, WorkerId,
};

/// Takes a [`LeaseRequest`] and answers with a [`LeaseReply`].
pub const LEASE_PATH: &str = "/work/lease";
/// Takes a [`Heartbeat`] and answers with an [`Instruction`].
pub const HEARTBEAT_PATH: &str = "/work/heartbeat";
/// Takes a [`Report`] and answers with a [`Receipt`].
pub const REPORT_PATH: &str = "/work/report";
