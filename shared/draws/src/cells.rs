//! Sets of the cells that can still be part of a five, numbered from 0.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Index, IndexMut, Sub};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Cells<const N: usize>([u64; N]);

impl<const N: usize> Cells<N> {
    pub const NONE: Self = Cells([0; N]);
    pub const ALL: Self = Cells([u64::MAX; N]);

    pub fn one(cell: usize) -> Self {
        Cells(std::array::from_fn(|word| {
            u64::from(word == cell / 64) << (cell % 64)
        }))
    }

    pub fn with(self, cell: usize) -> Self {
        self | Self::one(cell)
    }

    pub fn without(self, cell: usize) -> Self {
        self - Self::one(cell)
    }

    pub fn union(sets: &[Self]) -> Self {
        sets.iter().fold(Self::NONE, |all, &set| all | set)
    }

    pub fn has(self, cell: usize) -> bool {
        self.0[cell / 64 % N] >> (cell % 64) & 1 == 1
    }

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    pub fn meets(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    pub fn is_within(self, other: Self) -> bool {
        (self - other).is_empty()
    }

    pub fn len(self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn first(self) -> Option<usize> {
        let word = self.0.iter().position(|&word| word != 0)?;
        Some(word * 64 + self.0[word].trailing_zeros() as usize)
    }

    pub fn iter(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let cell = self.first()?;
            let word = &mut self.0[cell / 64 % N];
            *word &= *word - 1;
            Some(cell)
        })
    }

    pub fn hash(self) -> u64 {
        self.0.iter().fold(0, |hash, &word| {
            let product = u128::from(hash ^ word ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
            let half = (product >> 64) as u64 ^ product as u64;
            (half ^ half >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9)
        })
    }

    fn zip(self, other: Self, join: impl Fn(u64, u64) -> u64) -> Self {
        Cells(std::array::from_fn(|at| join(self.0[at], other.0[at])))
    }
}

impl<const N: usize> FromIterator<usize> for Cells<N> {
    fn from_iter<I: IntoIterator<Item = usize>>(cells: I) -> Self {
        (cells.into_iter()).fold(Self::NONE, Self::with)
    }
}

impl<const N: usize> BitAnd for Cells<N> {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        self.zip(other, |a, b| a & b)
    }
}

impl<const N: usize> BitOr for Cells<N> {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.zip(other, |a, b| a | b)
    }
}

impl<const N: usize> Sub for Cells<N> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.zip(other, |a, b| a & !b)
    }
}

impl<const N: usize> BitAndAssign for Cells<N> {
    fn bitand_assign(&mut self, other: Self) {
        *self = *self & other;
    }
}

impl<const N: usize> BitOrAssign for Cells<N> {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

#[derive(Clone)]
pub struct PerCell<T, const N: usize>([[T; 64]; N]);

impl<T: Copy, const N: usize> PerCell<T, N> {
    pub fn filled(value: T) -> Self {
        PerCell([[value; 64]; N])
    }
}

impl<const N: usize> PerCell<f32, N> {
    pub fn highest(&self, among: Cells<N>) -> Option<usize> {
        among.iter().max_by(|&a, &b| self[a].total_cmp(&self[b]))
    }
}

impl<T, const N: usize> Index<usize> for PerCell<T, N> {
    type Output = T;

    fn index(&self, cell: usize) -> &T {
        &self.0.as_flattened()[cell]
    }
}

impl<T, const N: usize> IndexMut<usize> for PerCell<T, N> {
    fn index_mut(&mut self, cell: usize) -> &mut T {
        &mut self.0.as_flattened_mut()[cell]
    }
}
