//! Sets of cells, one bit each and one integer a row.

use std::hash::Hash;
use std::ops::{BitAnd, BitOr, BitOrAssign, Not, Shl, Shr};

use five_game::Point;

/// An unsigned integer that holds one row.
pub(super) trait Row:
    Copy
    + Eq
    + Hash
    + Send
    + Sync
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + Not<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    const ZERO: Self;
    const ONE: Self;
    const FULL: Self;

    fn lowest_bit(self) -> u32;
    fn bit_count(self) -> u32;

    /// The row as seen from `dx` columns to the left: bit `x` tells of column `x + dx`.
    #[inline(always)]
    fn ahead(self, dx: i32) -> Self {
        if dx >= 0 {
            self >> dx as u32
        } else {
            self << dx.unsigned_abs()
        }
    }
}

macro_rules! rows {
    ($($row:ty),*) => {$(
        impl Row for $row {
            const ZERO: Self = 0;
            const ONE: Self = 1;
            const FULL: Self = Self::MAX;

            fn lowest_bit(self) -> u32 {
                self.trailing_zeros()
            }

            fn bit_count(self) -> u32 {
                self.count_ones()
            }
        }
    )*};
}
rows!(u16, u32, u64, u128);

/// A set of cells of an `N` by `N` grid, where `N` is the width of `R`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Plane<R, const N: usize>(pub [R; N]);

impl<R: Row, const N: usize> Plane<R, N> {
    pub const EMPTY: Self = Plane([R::ZERO; N]);
    pub const FULL: Self = Plane([R::FULL; N]);

    /// The row and the bit of a cell of the grid.
    pub fn address(cell: Point) -> (usize, R) {
        debug_assert!((cell.x as usize) < N && (cell.y as usize) < N);
        (cell.y as usize % N, R::ONE << (cell.x as u32 % N as u32))
    }

    pub fn contains(&self, cell: Point) -> bool {
        let (y, bit) = Self::address(cell);
        self.0[y] & bit != R::ZERO
    }

    pub fn insert(&mut self, cell: Point) {
        let (y, bit) = Self::address(cell);
        self.0[y] = self.0[y] | bit;
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(R::ZERO, |all, &row| all | row) == R::ZERO
    }

    pub fn len(&self) -> u32 {
        self.0.iter().map(|row| row.bit_count()).sum()
    }

    /// The cells in row order.
    #[inline(always)]
    pub fn cells(&self) -> impl Iterator<Item = Point> {
        let mut rows = R::ZERO;
        for y in 0..N {
            rows = rows
                | if self.0[y] == R::ZERO {
                    R::ZERO
                } else {
                    R::ONE << y as u32
                };
        }
        let (mut y, mut row) = (0, R::ZERO);
        std::iter::from_fn(move || {
            if row == R::ZERO {
                y = take_lowest_bit(&mut rows)?;
                row = self.0[y as usize % N];
            }
            Some(Point::new(take_lowest_bit(&mut row)?, y))
        })
    }
}

#[inline(always)]
fn take_lowest_bit<R: Row>(row: &mut R) -> Option<i32> {
    let bit = (*row != R::ZERO).then(|| row.lowest_bit())?;
    *row = *row & !(R::ONE << bit);
    Some(bit as i32)
}

impl<R: Row, const N: usize> FromIterator<Point> for Plane<R, N> {
    fn from_iter<I: IntoIterator<Item = Point>>(cells: I) -> Self {
        let mut plane = Self::EMPTY;
        cells.into_iter().for_each(|cell| plane.insert(cell));
        plane
    }
}

impl<R: Row, const N: usize> BitOrAssign for Plane<R, N> {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        for y in 0..N {
            self.0[y] = self.0[y] | other.0[y];
        }
    }
}

impl<R: Row, const N: usize> BitOr for Plane<R, N> {
    type Output = Self;

    #[inline(always)]
    fn bitor(mut self, other: Self) -> Self {
        self |= other;
        self
    }
}

impl<R: Row, const N: usize> BitAnd for Plane<R, N> {
    type Output = Self;

    #[inline(always)]
    fn bitand(mut self, other: Self) -> Self {
        for y in 0..N {
            self.0[y] = self.0[y] & other.0[y];
        }
        self
    }
}

impl<R: Row, const N: usize> Not for Plane<R, N> {
    type Output = Self;

    #[inline(always)]
    fn not(mut self) -> Self {
        for y in 0..N {
            self.0[y] = !self.0[y];
        }
        self
    }
}
