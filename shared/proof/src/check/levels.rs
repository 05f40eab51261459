//! Zones as the checker holds them.

use five_game::{Map, Point};

use super::plane::{Plane, Row};
use crate::zone::TOP_LEVEL;

/// A [`Zone`](crate::Zone) on the checker's grid.
#[derive(Clone, Copy)]
pub(super) struct Levels<R, const N: usize> {
    /// A cell's level is the number, from 1, of the first plane that holds it; in none, the top level.
    pub planes: [Plane<R, N>; 3],
    /// Cells of spare fours, which have level 1. The win survives the exchange of any of them that
    /// have no cell in the first plane.
    pub paired: Plane<R, N>,
    /// The winner's moves from the certificate's position to his latest five.
    pub longest: u16,
    /// Whether the win relies on a reply that is left out by symmetry.
    pub omits_mirrors: bool,
}

impl<R: Row, const N: usize> Levels<R, N> {
    pub const TOP: Self = Levels {
        planes: [Plane::EMPTY; 3],
        paired: Plane::EMPTY,
        longest: 0,
        omits_mirrors: false,
    };

    pub fn level(&self, cell: Point) -> u8 {
        if self.paired.contains(cell) {
            return 1;
        }
        let plane = self.planes.iter().position(|plane| plane.contains(cell));
        plane.map_or(TOP_LEVEL, |index| index as u8 + 1)
    }

    pub fn level_one(&self) -> Plane<R, N> {
        self.planes[0] | self.paired
    }

    /// A spare four with a cell among these may matter.
    pub fn upset(&self) -> Plane<R, N> {
        self.planes[0]
    }

    /// Notes that the win has been shown to survive the exchanges on these cells.
    pub fn tolerate(&mut self, cells: Plane<R, N>) {
        self.planes[0] = self.planes[0] & !cells;
        self.paired |= cells;
    }

    /// Sets a cell to level 1.
    pub fn mark(&mut self, cell: Point) {
        self.planes[0].insert(cell);
    }

    pub fn mark_all(&mut self) {
        self.planes[0] = Plane::FULL;
    }

    /// Takes the lower level on each cell.
    #[inline(always)]
    pub fn join(&mut self, other: &Self) {
        for (plane, &other) in self.planes.iter_mut().zip(&other.planes) {
            *plane |= other;
        }
        self.paired |= other.paired;
        self.longest = self.longest.max(other.longest);
        self.omits_mirrors |= other.omits_mirrors;
    }

    /// Every level less one, but not below 1. The unanswered move is never on a paired cell.
    pub fn lowered(&self) -> Self {
        let [one, two, three] = self.planes;
        Levels {
            planes: [one | (two & !self.paired), three, Plane::FULL],
            ..*self
        }
    }

    /// Joins the images of the `board`'s cells under its `symmetries`.
    pub fn join_images(&mut self, symmetries: &[Map], board: Plane<R, N>) {
        self.planes[0] |= self.paired;
        for plane in &mut self.planes {
            let cells = *plane & board;
            for symmetry in symmetries {
                *plane |= cells.cells().map(|cell| symmetry.apply(cell)).collect();
            }
        }
    }
}
