//! What a solver is asked, and what it answers.

use std::time::Duration;

use five_game::{Color, Point, Position, Rule};
use five_proof::Certificate;

/// A position, and the side whose win is sought.
#[derive(Clone, Debug)]
pub struct Task {
    pub position: Position,
    pub winner: Color,
    /// The loser's passes on the way here. Together with those in the proof they will be at most four.
    pub passes: u8,
    pub time: Option<Duration>,
    /// Moves that beat this position's siblings.
    pub hint_moves: Vec<Point>,
    /// Proofs of siblings, with the same side to move.
    pub hint_proofs: Vec<Certificate>,
    /// A strategy for this very position, say from another board. The search replays it, and
    /// searches only where it breaks.
    pub model: Option<Certificate>,
    /// About the most bytes that writing out the outcome's proofs may take, beside the tables. A proof
    /// that needs more is told in parts, as findings.
    pub proof_memory: usize,
    /// For simulations: the search stands still after each so many ants, and only then shows its
    /// progress. The clock is the caller's, who has to stop the search when `time` is up.
    #[doc(hidden)]
    pub stride: Option<u64>,
}

impl Task {
    pub fn new(position: Position, winner: Color) -> Task {
        Task {
            position,
            winner,
            passes: 0,
            time: None,
            hint_moves: Vec::new(),
            hint_proofs: Vec::new(),
            model: None,
            proof_memory: usize::MAX,
            stride: None,
        }
    }
}

/// When to give up. The default is never.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Limits {
    pub time: Option<Duration>,
    /// Unlike a limit on time, this one gives the same search on every machine.
    pub ants: Option<u64>,
}

impl Limits {
    pub fn new(time: Option<Duration>, ants: Option<u64>) -> Limits {
        Limits { time, ants }
    }
}

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The side whose win is being sought.
    pub winner: Color,
    /// Moves made in this search.
    pub nodes: u64,
    pub ants: u64,
    /// The move that most ants are taking.
    pub best: Option<Point>,
    /// A guess at the ants still needed; infinite where there is none.
    pub remaining: f32,
}

#[derive(Debug)]
pub enum Outcome {
    /// Not yet a verdict: that takes the checker.
    Proved(Certificate),
    /// The top of the search as a flat tree: the task's position first, parents before children.
    Open(Vec<Finding>),
}

/// One position of an unfinished search. If its children are listed, they are all of the winner's
/// candidate moves, or the loser's pass and his replies that are proved or open. Of mirror images
/// only one is listed, against a four only the block, and at a node given up perhaps no reply.
/// Of a proof told in parts, only the moves of that proof are listed.
#[derive(Clone, Debug)]
pub struct Finding {
    pub parent: Option<u32>,
    /// The move from the parent; `None` for the loser's pass and for the root.
    pub step: Option<Point>,
    /// The evaluator's share for this move among its siblings.
    pub prior: f32,
    /// A guess at the ants still needed. Infinite where the search has no move left to try, which
    /// is still no more than "unknown".
    pub remaining: f32,
    pub ants: u32,
    /// For the position after the step.
    pub proof: Option<Certificate>,
}

/// Why a search for either side ended without a proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Unsolved {
    #[error("the search reached its limit")]
    Limit,
    #[error("the search was stopped")]
    Stopped,
    #[error("the unfinished proof filled the memory")]
    Memory,
    #[error("the search has no move left to try")]
    NoMoves,
    #[error("the checker could not count the moves of the win")]
    Unmeasured,
    #[error(transparent)]
    Unsupported(#[from] Unsupported),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Unsupported {
    #[error("renju is not supported on the unbounded board: give the board a size")]
    UnboundedRenju,
    #[error("the game is already over under the {0} rule")]
    Finished(Rule),
    #[error("the search needs all stones within {0} columns and {0} rows")]
    Spread(usize),
}
