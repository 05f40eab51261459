//! Goes through a game, and names the moves that provably lost and the proved wins that were missed.
//!
//! Every verdict rests on a checked certificate, or on the game having ended.

mod mistakes;
mod reviewer;
mod searching;

use five_game::{Color, Colors, Outcome, Point};
use five_proof::CheckError;
use five_search::Unsupported;

pub use mistakes::{Miss, Mistake};
pub use reviewer::Reviewer;
pub use searching::EXTRA_SEARCHES;

/// What is known of one position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Unknown,
    /// `by` is a winning move, if the winner is to move.
    Proved {
        winner: Color,
        by: Option<Point>,
    },
    /// `by` is a move that holds the draw.
    Drawn {
        by: Option<Point>,
    },
    Over(Outcome),
}

impl Standing {
    pub fn outcome(self) -> Option<Outcome> {
        match self {
            Standing::Unknown => None,
            Standing::Proved { winner, .. } => Some(Outcome::Won(winner)),
            Standing::Drawn { .. } => Some(Outcome::Draw),
            Standing::Over(outcome) => Some(outcome),
        }
    }

    pub fn winner(self) -> Option<Color> {
        self.outcome()?.winner()
    }

    /// The mover's winning or holding move.
    pub fn play(self) -> Option<Point> {
        match self {
            Standing::Proved { by, .. } | Standing::Drawn { by } => by,
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Review {
    /// After 0, 1, 2 and so on moves. They stop at the end of the game, even if the record runs on.
    pub standings: Vec<Standing>,
    /// For each of those positions.
    pub cannot_win: Vec<Colors>,
    /// In the order of play.
    pub mistakes: Vec<Mistake>,
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReviewError {
    #[error(transparent)]
    Unsupported(#[from] Unsupported),
    #[error("a certificate did not pass the checker, so there is no review: {0}")]
    Check(#[from] CheckError),
}

impl Review {
    /// The first move that loses, be it only [at the latest](Mistake::at_the_latest).
    pub fn first_loss(&self) -> Option<&Mistake> {
        self.mistakes.iter().find(|mistake| mistake.loses)
    }

    /// The number of positions without a verdict.
    pub fn unknown(&self) -> usize {
        let is_unknown = |standing: &&Standing| **standing == Standing::Unknown;
        self.standings.iter().filter(is_unknown).count()
    }

    /// The number of moves from which all positions are proved to be drawn.
    pub fn drawn_from(&self) -> Option<usize> {
        let is_drawn = |&at: &usize| self.standings[at].outcome() == Some(Outcome::Draw);
        (0..self.standings.len()).rev().take_while(is_drawn).last()
    }

    /// Where the game was lost, in one line for people.
    pub fn summary(&self) -> String {
        match (self.first_loss(), self.standings[0].winner()) {
            (Some(loss), _) if loss.at_the_latest => format!(
                "{} lost by move {} at the latest; the position before it is unknown",
                loss.play.color, loss.number
            ),
            (Some(Mistake { number, play, .. }), _) => {
                format!(
                    "first move that provably lost: {number}, {}'s {play}",
                    play.color
                )
            }
            (None, Some(winner)) => {
                format!("no move provably lost: {winner} wins from the first position")
            }
            (None, None) => match self.drawn_from() {
                Some(moves) => format!("no move provably lost; a proved draw from move {moves} on"),
                None => "no move provably lost".into(),
            },
        }
    }
}
