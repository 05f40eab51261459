//! What is proved of one position.

use five_game::{Color, Colors, Map, Outcome, Point, Position};
use five_map::{Mark, MoveMap};
use five_proof::Cursor;

use crate::graph::NoWins;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    pub winner: Option<Color>,
    /// The winner's move, if he is to move, or the move that holds a draw.
    pub play: Option<Point>,
    pub cannot_win: Colors,
}

impl Verdict {
    pub fn of(outcome: Outcome, play: Option<Point>) -> Verdict {
        Verdict {
            winner: outcome.winner(),
            play,
            cannot_win: outcome.cannot_win(),
        }
    }

    pub(crate) fn won(winner: Color, play: Option<Point>) -> Verdict {
        Verdict::of(Outcome::Won(winner), play)
    }

    pub(super) fn at(cursor: &Cursor, winner: Color, to_cursor: Map) -> Verdict {
        Verdict::won(winner, cursor.winner_move()).mapped(to_cursor.inverse())
    }

    /// By the stored claims that a colour cannot win.
    pub(super) fn by_claims(claims: &NoWins, position: &Position) -> Verdict {
        match claims.cannot_win(position) {
            Colors::BOTH => Verdict::of(Outcome::Draw, claims.hold(position)),
            cannot_win => Verdict {
                cannot_win,
                ..Verdict::default()
            },
        }
    }

    pub fn outcome(self) -> Option<Outcome> {
        let draw = (self.cannot_win == Colors::BOTH).then_some(Outcome::Draw);
        self.winner.map(Outcome::Won).or(draw)
    }

    pub(crate) fn is_open(self) -> bool {
        self.outcome().is_none()
    }

    /// As that of the position after a move.
    pub(crate) fn for_move_of(self, mover: Color) -> Option<five_player::Verdict> {
        Some(five_player::Verdict::of(self.outcome()?, mover))
    }

    /// The same.
    pub(crate) fn mark(self, map: &mut MoveMap, cell: Point) {
        match self.outcome() {
            Some(outcome) => map.mark(
                cell,
                Mark {
                    outcome,
                    answer: self.play,
                },
            ),
            None => map.mark_no_win(cell, self.cannot_win, None),
        }
    }

    pub(super) fn mapped(self, map: Map) -> Verdict {
        let play = self.play.map(|cell| map.apply(cell));
        Verdict { play, ..self }
    }

    pub(super) fn improve(&mut self, other: Verdict) {
        if self.is_open() && !other.cannot_win.is_empty() {
            *self = other;
        }
    }
}
