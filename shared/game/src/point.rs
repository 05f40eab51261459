//! Cells of a board.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use crate::{Board, NameError, parse_cells};

/// A cell: `(0,0)` is a1 and `(7,7)` is h8. Points sort in row order: by `y`, then by `x`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

/// One step along each of the four lines through a cell.
pub(crate) const DIRECTIONS: [(i32, i32); 4] = [(1, 0), (0, 1), (1, 1), (1, -1)];

impl Point {
    pub const fn new(x: i32, y: i32) -> Point {
        Point { x, y }
    }

    pub(crate) const fn step(self, (dx, dy): (i32, i32), count: i32) -> Point {
        Point::new(
            self.x.wrapping_add(dx * count),
            self.y.wrapping_add(dy * count),
        )
    }

    /// How many cells in a row belong to the run just behind this one, and just ahead of it.
    pub(crate) fn run(self, direction: (i32, i32), belongs: impl Fn(Point) -> bool) -> (i32, i32) {
        let count = |sign: i32| {
            let cells = (1..).map(|distance| self.step(direction, sign * distance));
            cells.take_while(|&cell| belongs(cell)).count() as i32
        };
        (count(-1), count(1))
    }
}

impl Ord for Point {
    #[inline]
    fn cmp(&self, other: &Point) -> Ordering {
        (self.y, self.x).cmp(&(other.y, other.x))
    }
}

impl PartialOrd for Point {
    fn partial_cmp(&self, other: &Point) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Point {
    /// Writes `h8`, or `(x,y)` beyond the 26x26 lettered cells.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if (0..26).contains(&self.x) && (0..26).contains(&self.y) {
            write!(f, "{}{}", char::from(b'a' + self.x as u8), self.y + 1)
        } else {
            write!(f, "({},{})", self.x, self.y)
        }
    }
}

impl fmt::Debug for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Point {
    type Err = NameError;

    fn from_str(text: &str) -> Result<Point, NameError> {
        match parse_cells(text, Board::UNBOUNDED).as_deref() {
            Ok(&[point]) => Ok(point),
            _ => Err(NameError::new("cell", text, "a name such as h8, or (x,y)")),
        }
    }
}
