//! Zones: which extra stones of the defender a proof survives. docs/search.md has the argument.

use bytemuck::Zeroable;

use crate::board::bits::{Bits, Cell};
use crate::board::windows::ByStones;

/// A proof survives extra stones so long as, for every j, fewer than j of them have level j or less.
/// On top of those it survives the exchange of any spare fours that it has not [upset](Zone::upset).
#[derive(Clone, Copy, Debug, Zeroable)]
pub struct Zone<const W: usize> {
    /// A cell's level is the number of the first set that holds it, from 1, or else 4.
    levels: [Bits<W>; 3],
    /// Cells of spare fours. For an extra stone they have level 1.
    paired: Bits<W>,
}

impl<const W: usize> Zone<W> {
    pub const NOWHERE: Self = Zone {
        levels: [Bits::NONE; 3],
        paired: Bits::NONE,
    };
    pub const EVERYWHERE: Self = Zone {
        levels: [Bits::ALL; 3],
        paired: Bits::NONE,
    };

    /// The zone that keeps the defender from having a four. His windows were counted with `paired`.
    pub fn against_fours([one, two, three]: ByStones<W>, paired: Bits<W>) -> Self {
        Zone {
            levels: [three, two, one],
            paired,
        }
    }

    /// Where a single extra stone may matter.
    pub fn critical(&self) -> Bits<W> {
        self.levels[0] | self.paired
    }

    /// A spare four with a cell among these may matter.
    pub fn upset(&self) -> Bits<W> {
        self.levels[0]
    }

    pub fn paired(&self) -> Bits<W> {
        self.paired
    }

    pub fn sets_mut(&mut self) -> impl Iterator<Item = &mut Bits<W>> {
        self.levels.iter_mut().chain([&mut self.paired])
    }

    pub fn mark(&mut self, cell: Cell) {
        self.levels[0].insert(cell);
    }

    pub fn mark_all(&mut self, cells: Bits<W>) {
        self.levels[0] |= cells;
    }

    /// Notes that the proof has been shown to survive the exchanges on these cells.
    pub fn tolerate(&mut self, cells: Bits<W>) {
        self.levels[0] = self.levels[0] - cells;
        self.paired |= cells;
    }

    #[inline(always)]
    pub fn join(&mut self, other: &Self) {
        for (set, other) in self.levels.iter_mut().zip(other.levels) {
            *set |= other;
        }
        self.paired |= other.paired;
    }

    /// What is left after one unanswered move of the defender, which is never on a paired cell.
    pub fn lowered(&self) -> Self {
        let [first, second, third] = self.levels;
        Zone {
            levels: [first | (second - self.paired), third, Bits::ALL],
            paired: self.paired,
        }
    }
}
