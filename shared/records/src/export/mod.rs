//! Proved positions as a file that players' programs open.

mod form;
mod table;
mod tree;

use five_game::{Game, Outcome, Point, Position};

pub use self::form::{Export, UnknownExport};
use crate::{Format, WriteError, yixin};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    pub position: Position,
    pub outcome: Outcome,
    /// The mover's move that wins, or that holds a draw.
    pub play: Option<Point>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdicts {
    pub game: Game,
    /// The moves that every line begins with.
    pub start: Vec<Point>,
    /// Unfinished positions that hold an image of the start, in any orientation and order.
    /// No two are equal up to symmetry.
    pub proved: Vec<Verdict>,
}

/// A file, and how many of the proved positions it holds and lacks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exported {
    pub bytes: Vec<u8>,
    pub written: usize,
    pub left_out: usize,
}

impl Verdicts {
    /// Only the table holds every position: a database needs stone counts that fit the turn, and
    /// a tree a legal order of moves.
    pub fn export(&self, form: Export) -> Result<Exported, WriteError> {
        self.check(form)?;
        let (bytes, written) = match form {
            Export::RenLib => tree::write(self, Format::RenLib)?,
            Export::Sgf => tree::write(self, Format::Sgf)?,
            Export::Yixin => yixin::write(self)?,
            Export::Table => (table::write(self), self.proved.len()),
        };
        Ok(Exported {
            bytes,
            written,
            left_out: self.proved.len() - written,
        })
    }

    fn check(&self, form: Export) -> Result<(), WriteError> {
        let refuse = |cause| Err(WriteError(cause));
        let game = self.game;
        match (form, game.board.size()) {
            (Export::Table, _) | (Export::RenLib, Some(15)) => {}
            (_, None) => return refuse("only a table (tsv) holds the unbounded board".into()),
            (Export::RenLib, Some(size)) => {
                return refuse(format!(
                    "RenLib holds only the 15x15 board, not {size}x{size}: write sgf or tsv"
                ));
            }
            _ => {}
        }
        if let Err(cause) = Position::from_moves(game, &self.start) {
            return refuse(format!("the start cannot be played: {cause}"));
        }
        match self.proved.iter().all(|at| at.position.game() == game) {
            true => Ok(()),
            false => refuse("a position has another rule or board than the rest".into()),
        }
    }
}

impl Verdict {
    /// The position after that move, which has the same outcome. A move that cannot be such gives none.
    pub(crate) fn after_play(&self) -> Option<Position> {
        let is_lost = self.outcome == Outcome::Won(self.position.turn().opponent());
        let after = self.position.after(self.play.filter(|_| !is_lost)?)?;
        (after
            .outcome()
            .is_none_or(|outcome| outcome == self.outcome))
        .then_some(after)
    }
}
