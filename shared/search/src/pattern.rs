//! What a stone does along one line, worked out once from the definition of five.
//!
//! A pattern is the four cells on each side of a centre that is taken to hold the side's own stone.
//! Cells behind an enemy stone or the edge cannot matter, which leaves 31 codes for each side.

use std::sync::LazyLock;

const SIDES: usize = 31;
pub const PATTERNS: usize = SIDES * SIDES;
const CENTRE: u16 = 1 << 4;

/// Nine-bit masks of empty cells. In the diagrams `X` is a stone, `O` a blocker and `*` the mask.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pattern {
    /// Cells that make five: `XX*XX`.
    pub fives: u16,
    /// Cells that make a four: `OXXX**`.
    pub fours: u16,
    /// Cells that make two fives at once, so the line is an open three: `.*XXX*.`.
    pub finishers: u16,
    /// The defences to that three, Allis's cost squares: `*X*XX*`.
    pub costs: u16,
    /// Cells that make an open three: `.**XX**.`.
    pub threes: u16,
    /// Cells that share a window with the centre.
    pub links: u16,
    /// Grows with the number and fullness of the windows, for move ordering.
    pub promise: u16,
}

pub struct Patterns {
    low_side: [u16; 256],
    high_side: [u16; 256],
    patterns: [Pattern; PATTERNS.next_power_of_two()],
}

pub static FREESTYLE: LazyLock<Patterns> = LazyLock::new(Patterns::freestyle);

impl Patterns {
    fn freestyle() -> Patterns {
        let mut patterns = [Pattern::default(); PATTERNS.next_power_of_two()];
        for (class, pattern) in patterns.iter_mut().enumerate().take(PATTERNS) {
            let (low, high) = (decode_side(class / SIDES), decode_side(class % SIDES));
            let join = |low: u16, high: u16| reverse(low) | CENTRE | high << 5;
            *pattern = describe(join(low.0, high.0), join(low.1, high.1));
        }
        let nibbles = |key: usize| (key as u16 & 15, key as u16 >> 4);
        Patterns {
            low_side: std::array::from_fn(|key| {
                let (own, blocked) = nibbles(key);
                encode_side(reverse(own), reverse(blocked)) * SIDES as u16
            }),
            high_side: std::array::from_fn(|key| encode_side(nibbles(key).0, nibbles(key).1)),
            patterns,
        }
    }

    /// The number of the pattern in the low nine bits of the two masks.
    #[inline(always)]
    pub fn class(&self, own: u64, blocked: u64) -> usize {
        let low = (own & 15 | blocked << 4) as u8;
        let high = (own >> 5 & 15 | blocked >> 1 & 0xf0) as u8;
        usize::from(self.low_side[usize::from(low)] + self.high_side[usize::from(high)])
    }

    #[inline(always)]
    pub fn get(&self, class: usize) -> &Pattern {
        &self.patterns[class % self.patterns.len()]
    }
}

fn reverse(nibble: u16) -> u16 {
    nibble.reverse_bits() >> 12
}

fn encode_side(own: u16, blocked: u16) -> u16 {
    let reach = (1 << (blocked | 16).trailing_zeros()) - 1;
    reach + (own & reach)
}

/// The stones and the unblocked cells of a side.
fn decode_side(code: usize) -> (u16, u16) {
    let reach = (1 << (code + 1).ilog2()) - 1;
    (code as u16 - reach, reach)
}

fn live_windows(open: u16) -> impl Iterator<Item = u16> {
    (0..5)
        .map(|first| 31 << first)
        .filter(move |window| window & !open == 0)
}

fn gaps_of_windows_with(stones: u32, own: u16, open: u16) -> u16 {
    live_windows(open)
        .filter(|window| (window & own).count_ones() >= stones)
        .fold(0, |gaps, window| gaps | window & !own)
}

fn those_of(cells: u16, test: impl Fn(u16) -> bool) -> u16 {
    (0..9)
        .map(|bit| 1 << bit)
        .filter(|&cell| cells & cell != 0 && test(cell))
        .sum()
}

fn finishers(own: u16, open: u16) -> u16 {
    those_of(gaps_of_windows_with(3, own, open), |cell| {
        gaps_of_windows_with(4, own | cell, open).count_ones() >= 2
    })
}

fn describe(own: u16, open: u16) -> Pattern {
    let fours = gaps_of_windows_with(3, own, open);
    let is_three = finishers(own, open) != 0;
    Pattern {
        fives: gaps_of_windows_with(4, own, open),
        fours,
        finishers: finishers(own, open),
        costs: those_of(fours, |cell| is_three && finishers(own, open & !cell) == 0),
        threes: those_of(gaps_of_windows_with(2, own, open), |cell| {
            finishers(own | cell, open) != 0
        }),
        links: gaps_of_windows_with(1, own, open),
        promise: live_windows(open)
            .map(|window| [0, 1, 5, 16, 24, 200][(window & own).count_ones() as usize])
            .sum(),
    }
}
