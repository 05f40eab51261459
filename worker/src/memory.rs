//! Divides a cap on the process's memory.

use five_protocol::MAX_MESSAGE_BYTES;
use five_search::MIN_MEMORY_MB;

/// Code, evaluator, stacks, TLS and buffers.
const PROGRAM_MB: usize = 20;
const MIN_ALLOWANCE_MB: usize = 12;
/// A process that is given less memory than this may take this much.
pub const MIN_PROCESS_MB: usize = PROGRAM_MB + MIN_ALLOWANCE_MB + MIN_MEMORY_MB;

/// By the search's reckoning, writing out a proof takes at least this much for each byte written.
pub const MEMORY_PER_PROOF_BYTE: usize = 6;

/// The bytes beside the search's tables. Its shares that are in use at one time add up to the whole.
#[derive(Clone, Copy, Debug)]
pub struct Allowance(usize);

impl Allowance {
    /// The most that is of use. A report's proofs then leave room in a frame, and none has more than
    /// the 8 million bytes of moves that a coordinator reads.
    pub const AMPLE: Allowance = Allowance(240 << 20);

    /// The megabytes for the tables, and what is left of the process's.
    pub fn beside_tables(process_mb: usize) -> (usize, Allowance) {
        let free = process_mb.max(MIN_PROCESS_MB) - PROGRAM_MB;
        let allowance = (free / 4).clamp(MIN_ALLOWANCE_MB, Allowance::AMPLE.0 >> 20);
        (free - allowance, Allowance(allowance << 20))
    }

    /// A job's frame. It is decoded between searches, in the room that proofs take during one.
    pub fn job_frame(self) -> usize {
        (self.0 / 12).min(MAX_MESSAGE_BYTES)
    }

    /// One hint, once read. Two are kept, and the search gets copies.
    pub fn hint(self) -> usize {
        self.0 / 24
    }

    /// The proofs of one report, in wire form. Writing them out takes half of the allowance.
    pub fn report_proofs(self) -> usize {
        self.0 / 2 / MEMORY_PER_PROOF_BYTE
    }

    /// The search of a refutation. It has no hints, and writes its proof out within this.
    pub fn claims_mb(self) -> usize {
        (self.0 / 4 * 3) >> 20
    }

    /// The reports that wait in memory, and again those that are being sent.
    pub fn reports(self) -> usize {
        self.0 / 12
    }
}
