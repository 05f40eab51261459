//! Rigid motions of the grid.

use crate::Point;

/// One of the eight symmetries of the square, followed by a shift.
///
/// Bit 2 of the symmetry swaps x and y; then bit 0 negates x and bit 1 negates y.
/// Coordinates wrap on overflow, so code that composes untrusted maps must bound their shifts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Map {
    symmetry: u8,
    dx: i32,
    dy: i32,
}

impl Map {
    pub const IDENTITY: Map = Map::new(0, 0, 0);

    /// Only the low three bits of `symmetry` count.
    #[inline]
    pub const fn new(symmetry: u8, dx: i32, dy: i32) -> Map {
        Map {
            symmetry: symmetry & 7,
            dx,
            dy,
        }
    }

    pub const fn symmetry(self) -> u8 {
        self.symmetry
    }

    /// `(dx, dy)`.
    pub const fn shift(self) -> (i32, i32) {
        (self.dx, self.dy)
    }

    #[inline]
    pub const fn apply(self, point: Point) -> Point {
        let (x, y) = if self.symmetry & 4 == 0 {
            (point.x, point.y)
        } else {
            (point.y, point.x)
        };
        let x = if self.symmetry & 1 == 0 {
            x
        } else {
            x.wrapping_neg()
        };
        let y = if self.symmetry & 2 == 0 {
            y
        } else {
            y.wrapping_neg()
        };
        Point::new(x.wrapping_add(self.dx), y.wrapping_add(self.dy))
    }

    /// The map that applies `inner` first and then this one.
    #[inline]
    pub const fn after(self, inner: Map) -> Map {
        let shift = self.apply(Point::new(inner.dx, inner.dy));
        Map::new(
            self.symmetry ^ self.through_swap(inner.symmetry),
            shift.x,
            shift.y,
        )
    }

    #[inline]
    pub const fn inverse(self) -> Map {
        let turn = Map::new(self.through_swap(self.symmetry), 0, 0);
        turn.after(Map::new(0, self.dx.wrapping_neg(), self.dy.wrapping_neg()))
    }

    /// Swapping the axes exchanges the two negations of an earlier symmetry.
    #[inline]
    const fn through_swap(self, symmetry: u8) -> u8 {
        if self.symmetry & 4 == 0 {
            symmetry
        } else {
            (symmetry & 4) | ((symmetry & 1) << 1) | ((symmetry & 2) >> 1)
        }
    }
}
