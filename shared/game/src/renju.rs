//! Black's forbidden moves, by section 9 of the International Rules of Renju.

use std::fmt;

use crate::point::{DIRECTIONS, Point};

/// What a cell holds, as far as Black's moves are concerned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Square {
    Empty,
    Black,
    /// A white stone, or a cell off the board.
    Blocked,
}

/// Whether Black may play a cell under Renju.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Legality {
    /// Legal, and still legal after any further white stones.
    Legal,
    /// Legal only because a three cannot become a straight four by a legal move.
    /// A white stone elsewhere may change that.
    FalseThree,
    Forbidden,
}

/// What makes a black move forbidden. A move that is several of these goes by the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Foul {
    Overline,
    DoubleFour,
    DoubleThree,
}

impl fmt::Display for Foul {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Foul::Overline => "overline",
            Foul::DoubleFour => "double four",
            Foul::DoubleThree => "double three",
        })
    }
}

/// Judges a black stone on the empty cell `point` of the board that `square` describes.
pub fn black_legality(square: &impl Fn(Point) -> Square, point: Point) -> Legality {
    Trial::new(square).legality(point)
}

/// False if `point` stays legal whichever further stones are played. `at_most` is `Black` on each cell
/// that Black has or may get, `point` included, and `Empty` on the others that White has not.
pub fn may_become_forbidden(at_most: &impl Fn(Point) -> Square, point: Point) -> bool {
    let (mut fours, mut threes) = (0, 0);
    for direction in DIRECTIONS {
        let count = |square, from: i32, length: i32| {
            let line = (from..from + length).map(|at| at_most(point.step(direction, at)));
            line.filter(|&found| found == square).count()
        };
        let is_free = |from, length| count(Square::Blocked, from, length) == 0;
        if (-5..=0).any(|from| count(Square::Black, from, 6) == 6) {
            return true;
        }
        let is_four = |&from: &i32| is_free(from, 5) && count(Square::Black, from, 5) >= 4;
        if let Some((first, last)) = (-4..=0).find(is_four).zip((-4..=0).rfind(is_four)) {
            // Fours in two windows next to each other are one straight four.
            fours += if last - first > 1 { 2 } else { 1 };
        }
        let is_three = |from: i32| is_free(from - 1, 6) && count(Square::Black, from, 4) >= 3;
        threes += usize::from((-3..=0).any(is_three));
    }
    fours > 1 || threes > 1
}

/// A board with some black stones tried on it, as a list on the stack.
pub(crate) struct Trial<'a, F> {
    square: &'a F,
    added: Option<(Point, &'a Trial<'a, F>)>,
}

impl<'a, F: Fn(Point) -> Square> Trial<'a, F> {
    pub(crate) fn new(square: &'a F) -> Trial<'a, F> {
        Trial {
            square,
            added: None,
        }
    }

    fn at(&self, point: Point) -> Square {
        match self.added {
            Some((stone, _)) if stone == point => Square::Black,
            Some((_, earlier)) => earlier.at(point),
            None => (self.square)(point),
        }
    }

    pub(crate) fn with(&self, point: Point) -> Trial<'_, F> {
        Trial {
            square: self.square,
            added: Some((point, self)),
        }
    }

    pub(crate) fn run(&self, point: Point, direction: (i32, i32)) -> (i32, i32) {
        point.run(direction, |cell| self.at(cell) == Square::Black)
    }

    /// The length of the row that a black stone on `point` is part of.
    pub(crate) fn length(&self, point: Point, direction: (i32, i32)) -> i32 {
        let (behind, ahead) = self.run(point, direction);
        behind + 1 + ahead
    }

    fn makes_five(&self, point: Point) -> bool {
        DIRECTIONS
            .iter()
            .any(|&direction| self.length(point, direction) == 5)
    }

    /// The empty cells at the ends of the row through `stone`. Only they can lengthen it.
    pub(crate) fn ends(&self, stone: Point, direction: (i32, i32)) -> impl Iterator<Item = Point> {
        let (behind, ahead) = self.run(stone, direction);
        [
            stone.step(direction, -behind - 1),
            stone.step(direction, ahead + 1),
        ]
        .into_iter()
        .filter(|&end| self.at(end) == Square::Empty)
    }

    fn five_ends(&self, stone: Point, direction: (i32, i32)) -> usize {
        self.ends(stone, direction)
            .filter(|&end| self.length(end, direction) == 5)
            .count()
    }

    pub(crate) fn is_straight_four(&self, stone: Point, direction: (i32, i32)) -> bool {
        self.length(stone, direction) == 4 && self.five_ends(stone, direction) == 2
    }

    fn fours(&self, stone: Point, direction: (i32, i32)) -> usize {
        if self.is_straight_four(stone, direction) {
            1
        } else {
            self.five_ends(stone, direction)
        }
    }

    /// The cells that turn the row through `stone` into a straight four without making five.
    fn straight_four_points(
        &self,
        stone: Point,
        direction: (i32, i32),
    ) -> impl Iterator<Item = Point> {
        self.ends(stone, direction).filter(move |&end| {
            self.with(end).is_straight_four(end, direction) && !self.makes_five(end)
        })
    }

    fn makes_overline(&self, point: Point) -> bool {
        DIRECTIONS
            .iter()
            .any(|&direction| self.length(point, direction) > 5)
    }

    fn fours_through(&self, stone: Point) -> usize {
        DIRECTIONS
            .iter()
            .map(|&direction| self.fours(stone, direction))
            .sum()
    }

    pub(crate) fn foul(&self, point: Point) -> Option<Foul> {
        if self.legality(point) != Legality::Forbidden {
            None
        } else if self.makes_overline(point) {
            Some(Foul::Overline)
        } else if self.with(point).fours_through(point) > 1 {
            Some(Foul::DoubleFour)
        } else {
            Some(Foul::DoubleThree)
        }
    }

    /// Most moves are seen to be legal in one look along each line.
    fn is_plainly_legal(&self, point: Point) -> bool {
        let (mut strong_lines, mut five_ends) = (0, 0);
        for direction in DIRECTIONS {
            let (behind, ahead) = self.run(point, direction);
            let length = behind + 1 + ahead;
            let with_end = |sign: i32, run: i32| {
                let cell =
                    |further: i32| self.at(point.step(direction, sign * (run + 1 + further)));
                if cell(0) != Square::Empty {
                    return 0;
                }
                length
                    + 1
                    + (1..)
                        .take_while(|&further| cell(further) == Square::Black)
                        .count() as i32
            };
            let lengths = [with_end(-1, behind), with_end(1, ahead)];
            strong_lines += usize::from(lengths[0].max(lengths[1]) >= 4);
            five_ends += lengths.iter().filter(|&&length| length == 5).count();
            if length > 5 || strong_lines.max(five_ends) > 1 {
                return false;
            }
        }
        true
    }

    pub(crate) fn legality(&self, point: Point) -> Legality {
        if self.is_plainly_legal(point) || self.makes_five(point) {
            return Legality::Legal;
        }
        let after = self.with(point);
        let overline = self.makes_overline(point);
        let fours = after.fours_through(point);
        if overline || fours > 1 {
            return Legality::Forbidden;
        }
        let has_two_threes = |is_playable: &dyn Fn(Point) -> bool| {
            let mut threes = DIRECTIONS.iter().filter(|&&direction| {
                after
                    .straight_four_points(point, direction)
                    .any(is_playable)
            });
            threes.nth(1).is_some()
        };
        if !has_two_threes(&|_| true) {
            Legality::Legal
        } else if has_two_threes(&|cell| after.legality(cell) != Legality::Forbidden) {
            Legality::Forbidden
        } else {
            Legality::FalseThree
        }
    }
}
