//! Zones: which extra stones of the defender a proof survives. docs/search.md has the argument.

use bytemuck::Zeroable;

use crate::bits::{Bits, Cell};
use crate::windows::ByStones;

/// A line of play with more passes than this leaves no cell safe, however far away.
pub const MOST_PASSES: u8 = 4;

/// A cell's level is the number of the first set that holds it, from 1, or else 5. The proof
/// survives extra stones so long as, for every j, fewer than j of them have level j or less.
#[derive(Clone, Copy, Debug, Zeroable)]
pub struct Zone<const W: usize>([Bits<W>; 4]);

impl<const W: usize> Zone<W> {
    pub const NOWHERE: Self = Zone([Bits::NONE; 4]);
    pub const EVERYWHERE: Self = Zone([Bits::ALL; 4]);

    /// The zone that keeps the defender, whose windows these are, from having a four.
    pub fn against_fours([one, two, three]: ByStones<W>) -> Self {
        Zone([three, two, one, Bits::ALL])
    }

    /// Where a single extra stone may matter.
    pub fn critical(&self) -> Bits<W> {
        self.0[0]
    }

    pub fn mark(&mut self, cell: Cell) {
        self.0[0].insert(cell);
    }

    pub fn join(&mut self, other: &Self) {
        for (set, other) in self.0.iter_mut().zip(other.0) {
            *set |= other;
        }
    }

    /// What is left after one unanswered move of the defender.
    pub fn lowered(&self) -> Self {
        let [first, second, third, fourth] = self.0;
        Zone([first | second, third, fourth, Bits::ALL])
    }
}
