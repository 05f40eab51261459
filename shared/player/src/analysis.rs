//! What the engine is asked, and what it answers.

use std::collections::BTreeSet;
use std::fmt;
use std::time::Duration;

use five_game::{Color, Outcome, Point, Position};

use crate::Limits;

/// Which moves of a position are to be rated, and how hard.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    pub limits: Limits,
    /// How many of the best moves are wanted.
    pub lines: usize,
    /// The moves to choose among, if not all. Illegal ones are ignored.
    pub among: Option<Vec<Point>>,
    /// Of moves that mirror each other, list only one.
    pub distinct: bool,
    /// Answer as soon as the move is clear, even if its score is not.
    pub only_to_play: bool,
}

impl Request {
    /// The best `lines` moves.
    pub fn best(lines: usize, limits: Limits) -> Request {
        Request {
            limits,
            lines,
            among: None,
            distinct: false,
            only_to_play: false,
        }
    }

    /// A move to play.
    pub fn play(limits: Limits) -> Request {
        Request {
            only_to_play: true,
            ..Request::best(1, limits)
        }
    }

    pub fn among(self, moves: Vec<Point>) -> Request {
        Request {
            among: Some(moves),
            ..self
        }
    }

    pub fn distinct(self) -> Request {
        Request {
            distinct: true,
            ..self
        }
    }

    /// The legal moves that it asks about, from the middle of the board outwards. There is at least one.
    pub(crate) fn moves(&self, position: &Position) -> Result<Vec<Point>, NoMove> {
        if let Some(outcome) = position.outcome() {
            return Err(NoMove::Finished(position.game().rule, outcome));
        }
        let cells = cells_to_consider(position).into_iter();
        let forbidden = match position.turn() {
            Color::Black => position.forbidden_points(),
            Color::White => Vec::new(),
        };
        let mut moves: Vec<Point> = cells
            .filter(|&cell| position.at(cell).is_none() && !forbidden.contains(&cell))
            .collect();
        if moves.is_empty() {
            return Err(NoMove::AllForbidden);
        }
        if let Some(among) = &self.among {
            moves.retain(|cell| among.contains(cell));
        }
        let middle = position
            .game()
            .board
            .size()
            .map_or(7, |size| i64::from(size) / 2);
        moves.sort_by_key(|cell| {
            (i64::from(cell.x) - middle).pow(2) + (i64::from(cell.y) - middle).pow(2)
        });
        if self.distinct {
            moves = position.distinct(moves);
        }
        match moves.is_empty() {
            true => Err(NoMove::NoneAllowed),
            false => Ok(moves),
        }
    }
}

/// All cells, or on the unbounded board those within four of a stone, and at first h8.
pub(crate) fn cells_to_consider(position: &Position) -> Vec<Point> {
    let board = position.game().board;
    if let Some(cells) = board.cells() {
        return cells.collect();
    }
    let stones = [Color::Black, Color::White].map(|color| position.stones(color));
    let around = |Point { x, y }| {
        (-4..=4).flat_map(move |dy| (-4..=4).map(move |dx| Point::new(x + dx, y + dy)))
    };
    let near = stones.concat().into_iter().flat_map(around);
    let first = (position.stone_count() == 0).then_some(Point::new(7, 7));
    Vec::from_iter(BTreeSet::from_iter(
        near.chain(first).filter(|&cell| board.contains(cell)),
    ))
}

/// Why the engine has no move to give.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NoMove {
    #[error("the game is already over under the {0} rule; {1}")]
    Finished(five_game::Rule, Outcome),
    #[error("a balanced opening needs a board with a size")]
    Unbounded,
    #[error("every empty cell is forbidden to black")]
    AllForbidden,
    #[error("none of the moves to choose among is legal")]
    NoneAllowed,
}

/// What a move is proved to do for the side that plays it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Win,
    Draw,
    Loss,
}

impl Verdict {
    /// For a move of `mover`, after which this is the outcome.
    pub fn of(outcome: Outcome, mover: Color) -> Verdict {
        match outcome {
            Outcome::Won(winner) if winner == mover => Verdict::Win,
            Outcome::Won(_) => Verdict::Loss,
            Outcome::Draw => Verdict::Draw,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Verdict::Win => "win",
            Verdict::Draw => "draw",
            Verdict::Loss => "loss",
        })
    }
}

/// Where a move and its verdict come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    Search,
    /// A certificate that the engine was given, or found on an earlier move.
    Certificate,
    /// A certificate that an [`Oracle`](crate::Oracle) got from a coordinator.
    Coordinator,
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Source::Search => "search",
            Source::Certificate => "certificate",
            Source::Coordinator => "coordinator",
        })
    }
}

/// A move, as its player sees it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Line {
    pub point: Point,
    /// Only for a five, or on a certificate that the checker has accepted.
    pub verdict: Option<Verdict>,
    /// An estimate, 0 being even. It is [`Line::PROVED`] or its negative just for a proved win or loss.
    pub score: i32,
    /// The play that is expected, from `point` on.
    pub moves: Vec<Point>,
    pub source: Source,
}

impl Line {
    /// The score of a proved win.
    pub const PROVED: i32 = 30_000;
    /// From here on, a score means that the search has seen a win, checked or not.
    pub const DECISIVE: i32 = 20_000;
    /// The score that multiplies the odds of winning by e.
    pub(crate) const SCALE: f32 = 200.0;

    /// A rough guess at the share of the points that the move brings, for scores at full strength.
    pub fn chance(&self) -> f32 {
        1.0 / (1.0 + (-self.score as f32 / Line::SCALE).exp())
    }

    pub(crate) fn estimate(point: Point, score: i32) -> Line {
        Line {
            point,
            verdict: None,
            score,
            moves: vec![point],
            source: Source::Search,
        }
    }

    pub(crate) fn proved(point: Point, verdict: Verdict, source: Source) -> Line {
        let score = match verdict {
            Verdict::Win => Line::PROVED,
            Verdict::Draw => 0,
            Verdict::Loss => -Line::PROVED,
        };
        Line {
            verdict: Some(verdict),
            source,
            ..Line::estimate(point, score)
        }
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Analysis {
    /// The best first, and at least one.
    pub lines: Vec<Line>,
    /// Rounds of deepening at full strength, and else plies.
    pub depth: u32,
    /// Positions evaluated, and the prover's ants.
    pub nodes: u64,
    pub time: Duration,
}

impl Analysis {
    pub fn best(&self) -> &Line {
        &self.lines[0]
    }
}
