//! Cells and sets of cells.

use std::ops::{BitAnd, BitOr, BitOrAssign, BitXor, Sub};

use bytemuck::{Pod, Zeroable};
use five_game::Point;

/// A cell of the search's grid: six bits of column below six bits of row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Cell(pub u16);

pub const DIRECTIONS: usize = 4;

impl Cell {
    /// No cell. As a reply of the defender it is his pass.
    pub const NONE: Cell = Cell(u16::MAX);
    const STEPS: [i32; DIRECTIONS] = [1, 64, 65, -63];

    pub fn new(x: usize, y: usize) -> Cell {
        Cell((y * 64 + x) as u16)
    }

    /// `None` off a grid of this size.
    pub fn at(point: Point, size: usize) -> Option<Cell> {
        let (x, y) = (point.x as usize, point.y as usize);
        (x < size && y < size).then(|| Cell::new(x, y))
    }

    /// In the grid's own coordinates, which are the game's on a bounded board.
    pub fn point(self) -> Point {
        Point::new(self.x() as i32, self.y() as i32)
    }

    pub fn x(self) -> usize {
        usize::from(self.0 & 63)
    }

    pub fn y(self) -> usize {
        usize::from(self.0 >> 6 & 63)
    }

    #[inline(always)]
    pub fn step(self, direction: usize, distance: i32) -> Cell {
        Cell((i32::from(self.0) + distance * Self::STEPS[direction]) as u16)
    }

    /// The first cell of four masks as for `along`, sixteen bits for each line.
    #[inline(always)]
    pub fn first_of(self, masks: u64) -> Cell {
        const OFFSETS: [i16; 64] = {
            let (mut offsets, mut bit) = ([0; 64], 0);
            while bit < 64 {
                offsets[bit] = ((bit as i32 % 16 - 4) * Cell::STEPS[bit / 16]) as i16;
                bit += 1;
            }
            offsets
        };
        Cell(
            self.0
                .wrapping_add_signed(OFFSETS[masks.trailing_zeros() as usize % 64]),
        )
    }

    /// All cells of such masks, each with its line.
    #[inline(always)]
    pub fn around(self, mut masks: u64) -> impl Iterator<Item = (usize, Cell)> {
        std::iter::from_fn(move || {
            (masks != 0).then(|| {
                let next = (masks.trailing_zeros() as usize / 16, self.first_of(masks));
                masks &= masks - 1;
                next
            })
        })
    }

    /// The cells that a nine-bit mask, centred on this cell, names along a line.
    pub fn along(self, direction: usize, mut mask: u16) -> impl Iterator<Item = Cell> {
        std::iter::from_fn(move || {
            (mask != 0).then(|| {
                let distance = mask.trailing_zeros() as i32 - 4;
                mask &= mask - 1;
                self.step(direction, distance)
            })
        })
    }
}

/// A bitboard of `W` words, row after row. The last column stays off the board, so that no line
/// wraps around.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Bits<const W: usize>([u64; W]);

impl<const W: usize> Bits<W> {
    pub const SIDE: usize = (W * 64).isqrt();
    pub const NONE: Self = Bits([0; W]);
    pub const ALL: Self = Bits([!0; W]);
    /// From a bit to the next one along each line.
    pub const STEPS: [usize; DIRECTIONS] = [1, Self::SIDE, Self::SIDE + 1, Self::SIDE - 1];

    #[cfg(target_arch = "x86_64")]
    pub fn words(&self) -> &[u64; W] {
        &self.0
    }

    #[cfg(target_arch = "x86_64")]
    pub fn words_mut(&mut self) -> &mut [u64; W] {
        &mut self.0
    }

    pub fn index(cell: Cell) -> usize {
        (cell.y() * Self::SIDE + cell.x()) % (W * 64)
    }

    pub fn cell(index: usize) -> Cell {
        Cell::new(index % Self::SIDE, index / Self::SIDE)
    }

    pub fn contains(&self, cell: Cell) -> bool {
        self.has_index(Self::index(cell))
    }

    /// Keeps those cells of the masks around `centre` that are in this set.
    #[inline(always)]
    pub fn among(&self, centre: Cell, mut masks: u64) -> u64 {
        let mut kept = 0;
        while masks != 0 {
            kept |= u64::from(self.contains(centre.first_of(masks))) << masks.trailing_zeros();
            masks &= masks - 1;
        }
        kept
    }

    pub fn has_index(&self, index: usize) -> bool {
        self.0[index / 64] >> (index % 64) & 1 != 0
    }

    pub fn insert(&mut self, cell: Cell) {
        let index = Self::index(cell);
        self.0[index / 64] |= 1 << (index % 64);
    }

    pub fn remove(&mut self, cell: Cell) {
        let index = Self::index(cell);
        self.0[index / 64] &= !(1 << (index % 64));
    }

    pub fn toggle(&mut self, cell: Cell) {
        let index = Self::index(cell);
        self.0[index / 64] ^= 1 << (index % 64);
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |all, word| all | word) == 0
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    #[inline(always)]
    pub fn indices(self) -> impl Iterator<Item = usize> {
        let (mut at, mut word) = (0, self.0[0]);
        std::iter::from_fn(move || {
            while word == 0 {
                at += 1;
                word = *self.0.get(at)?;
            }
            let bit = word.trailing_zeros() as usize;
            word &= word - 1;
            Some(at * 64 + bit)
        })
    }

    #[inline(always)]
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        self.indices().map(Self::cell)
    }

    /// Bit `i` of the result is bit `i + by`.
    #[inline(always)]
    pub fn down(self, by: usize) -> Self {
        let word = |at: usize| if at < W { self.0[at] } else { 0 };
        let mut moved = Self::NONE;
        for at in 0..W {
            let (low, high) = (word(at + by / 64), word(at + by / 64 + 1));
            moved.0[at] = low >> (by % 64) | high << 1 << (63 - by % 64);
        }
        moved
    }

    /// Bit `i + by` of the result is bit `i`.
    #[inline(always)]
    pub fn up(self, by: usize) -> Self {
        let word = |at: usize, back: usize| if at >= back { self.0[at - back] } else { 0 };
        let mut moved = Self::NONE;
        for at in 0..W {
            let (low, high) = (word(at, by / 64 + 1), word(at, by / 64));
            moved.0[at] = high << (by % 64) | low >> 1 >> (63 - by % 64);
        }
        moved
    }
}

macro_rules! wordwise {
    ($trait:ident, $method:ident, |$a:ident, $b:ident| $word:expr) => {
        impl<const W: usize> $trait for Bits<W> {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                for at in 0..W {
                    let ($a, $b) = (self.0[at], other.0[at]);
                    self.0[at] = $word;
                }
                self
            }
        }
    };
}
wordwise!(BitAnd, bitand, |a, b| a & b);
wordwise!(BitOr, bitor, |a, b| a | b);
wordwise!(BitXor, bitxor, |a, b| a ^ b);
wordwise!(Sub, sub, |a, b| a & !b);

impl<const W: usize> BitOrAssign for Bits<W> {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl<const W: usize> FromIterator<Cell> for Bits<W> {
    fn from_iter<I: IntoIterator<Item = Cell>>(cells: I) -> Self {
        let mut set = Self::NONE;
        cells.into_iter().for_each(|cell| set.insert(cell));
        set
    }
}
