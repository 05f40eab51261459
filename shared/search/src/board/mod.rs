//! The board that the search plays on: bitboards, line masks and a key, all updated move by move.

mod bans;
pub mod bits;
pub mod grid;
pub mod pattern;
pub mod vector;
pub mod windows;

use five_game::{Color, Legality, Rule};

use crate::board::bits::{Bits, Cell, DIRECTIONS};
use crate::board::pattern::{Pattern, Patterns, WinRule, pack};
use crate::board::windows::ByStones;

/// The attacker is the side whose win is sought, whatever his colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Attacker,
    Defender,
}

impl Side {
    pub fn other(self) -> Side {
        match self {
            Side::Attacker => Side::Defender,
            Side::Defender => Side::Attacker,
        }
    }
}

/// Where a side can make five. Two cells are as good as more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fives {
    None,
    One(Cell),
    Two(Cell, Cell),
}

impl Fives {
    fn and(self, cell: Cell) -> Fives {
        match self {
            Fives::None => Fives::One(cell),
            Fives::One(first) => Fives::Two(first, cell),
            two => two,
        }
    }
}

/// A pattern reaches this far from its centre.
pub const REACH: usize = 4;
/// A line and the reach at both its ends fill one word.
pub const LARGEST_SIZE: usize = 64 - 2 * REACH;
/// Format 1 leaves a symmetrical reply out only up to this many stones.
pub const MAX_SYMMETRICAL_STONES: usize = 5;

#[derive(Clone, Copy)]
struct Line {
    stones: [u64; 2],
    wall: u64,
}

#[derive(Clone)]
pub struct Board<const W: usize> {
    lines: [[Line; 128]; DIRECTIONS],
    stones: [Bits<W>; 2],
    cells: Bits<W>,
    playable: Bits<W>,
    rules: [WinRule; 2],
    patterns: [&'static Patterns; 2],
    size: usize,
    unbounded: bool,
    count: usize,
    key: u64,
    /// Stones put on the board so far: the search's count of nodes.
    pub moves_made: u64,
}

/// The finaliser of SplitMix64.
pub fn mix(value: u64) -> u64 {
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}

fn win_rules(rule: Rule, attacker: Color) -> [WinRule; 2] {
    [attacker, attacker.opponent()].map(|color| WinRule::of(rule, color))
}

fn grid_key(size: usize, unbounded: bool) -> u64 {
    mix(!(size as u64 * 2 + u64::from(unbounded)))
}

/// Against freestyle's.
fn rules_key(rules: [WinRule; 2]) -> u64 {
    let code = |rules: [WinRule; 2]| mix((rules[0] as u64 * 3 + rules[1] as u64) << 32);
    code(rules) ^ code([WinRule::FiveOrMore; 2])
}

#[inline(always)]
fn stone_key(side: Side, cell: Cell) -> u64 {
    mix(u64::from(cell.0) * 2 + side as u64 + 1)
}

/// The line through a cell, and how far along it the cell lies.
#[inline(always)]
fn locate(cell: Cell, direction: usize) -> (usize, usize) {
    let (x, y) = (cell.x(), cell.y());
    [(y, x), (x, y), (x + 63 - y, x), (x + y, x)][direction]
}

impl<const W: usize> Board<W> {
    /// Under the freestyle rule. An unbounded game is played away from the rim, so that every window of every stone fits.
    pub fn new(size: usize, unbounded: bool) -> Self {
        assert!(size < Bits::<W>::SIDE && size <= LARGEST_SIZE);
        let square = |rim: usize| -> Bits<W> {
            let inner = move || rim..size - rim;
            inner()
                .flat_map(|y| inner().map(move |x| Cell::new(x, y)))
                .collect()
        };
        let mut lines = [[Line {
            stones: [0; 2],
            wall: !0,
        }; 128]; DIRECTIONS];
        for cell in square(0).cells() {
            for (direction, lines) in lines.iter_mut().enumerate() {
                let (line, along) = locate(cell, direction);
                lines[line].wall &= !(1 << (along + REACH));
            }
        }
        Board {
            lines,
            stones: [Bits::NONE; 2],
            cells: square(0),
            playable: square(if unbounded { REACH } else { 0 }),
            rules: [WinRule::FiveOrMore; 2],
            patterns: [WinRule::FiveOrMore.patterns(); 2],
            size,
            unbounded,
            count: 0,
            key: grid_key(size, unbounded),
            moves_made: 0,
        }
    }

    /// The same board under another rule.
    pub fn under(mut self, rule: Rule, attacker: Color) -> Self {
        let rules = win_rules(rule, attacker);
        self.key ^= rules_key(self.rules) ^ rules_key(rules);
        (self.rules, self.patterns) = (rules, rules.map(WinRule::patterns));
        self
    }

    #[inline(always)]
    pub fn win_rule(&self, side: Side) -> WinRule {
        self.rules[side as usize]
    }

    #[inline(always)]
    pub fn has_bans(&self, side: Side) -> bool {
        self.win_rule(side) == WinRule::ExactlyFiveWithBans
    }

    /// Only freestyle lets a certificate leave the pass out. Under the other rules the pass against
    /// the first stone is therefore proved like any reply, and not counted.
    pub fn is_pass_free(&self) -> bool {
        !self.is_freestyle() && !self.unbounded && self.stones(Side::Attacker).len() < 2
    }

    pub fn is_freestyle(&self) -> bool {
        self.rules == [WinRule::FiveOrMore; 2]
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn is_unbounded(&self) -> bool {
        self.unbounded
    }

    pub fn key(&self) -> u64 {
        self.key
    }

    pub fn stones(&self, side: Side) -> Bits<W> {
        self.stones[side as usize]
    }

    /// The board without the other side's stones.
    pub fn open_to(&self, side: Side) -> Bits<W> {
        self.cells - self.stones(side.other())
    }

    pub fn empty(&self) -> Bits<W> {
        self.cells - self.stones[0] - self.stones[1]
    }

    pub fn playable(&self) -> Bits<W> {
        self.playable - self.stones[0] - self.stones[1]
    }

    #[inline(always)]
    pub fn can_play(&self, cell: Cell) -> bool {
        cell != Cell::NONE
            && self.playable.contains(cell)
            && !self.stones[0].contains(cell)
            && !self.stones[1].contains(cell)
    }

    #[inline(always)]
    fn toggle(&mut self, side: Side, cell: Cell) {
        for direction in 0..DIRECTIONS {
            let (line, along) = locate(cell, direction);
            self.lines[direction][line].stones[side as usize] ^= 1 << REACH << along;
        }
        self.stones[side as usize].toggle(cell);
        self.key ^= stone_key(side, cell);
    }

    #[inline]
    pub fn put(&mut self, side: Side, cell: Cell) {
        debug_assert!(self.empty().contains(cell));
        self.toggle(side, cell);
        self.count += 1;
        self.moves_made += 1;
    }

    #[inline]
    pub fn take(&mut self, side: Side, cell: Cell) {
        debug_assert!(self.stones(side).contains(cell));
        self.toggle(side, cell);
        self.count -= 1;
    }

    #[inline(always)]
    pub fn class(&self, side: Side, cell: Cell, direction: usize) -> usize {
        let (line, along) = locate(cell, direction);
        let line = &self.lines[direction][line];
        let blocked = line.stones[side.other() as usize] | line.wall;
        self.patterns[side as usize]
            .class(line.stones[side as usize] << 1 >> along, blocked >> along)
    }

    #[inline(always)]
    pub fn pattern(&self, side: Side, cell: Cell, direction: usize) -> &'static Pattern {
        self.patterns[side as usize].get(self.class(side, cell, direction))
    }

    /// What a stone of `side` on `cell` does, or would do, along each line.
    #[inline(always)]
    pub fn star(&self, side: Side, cell: Cell) -> [&'static Pattern; DIRECTIONS] {
        let along = |direction| self.pattern(side, cell, direction);
        [along(0), along(1), along(2), along(3)]
    }

    /// The fives that a stone on `cell` threatens, or would threaten.
    #[inline(always)]
    pub fn fives_through(&self, side: Side, cell: Cell) -> Fives {
        fives_of(&self.star(side, cell), cell)
    }

    /// How much a stone on `cell` adds to the windows of `side`, which is also what an enemy stone
    /// there blocks.
    pub fn promise(&self, side: Side, cell: Cell) -> u16 {
        self.star(side, cell)
            .iter()
            .map(|pattern| pattern.promise)
            .sum()
    }

    pub fn all_fives(&self, side: Side) -> Fives {
        let threatened = self.stones(side).cells().flat_map(|stone| {
            (0..DIRECTIONS)
                .flat_map(move |line| stone.along(line, self.pattern(side, stone, line).fives))
        });
        threatened
            .collect::<Bits<W>>()
            .cells()
            .fold(Fives::None, Fives::and)
    }

    /// The cells just beyond the rows of exactly five that `side` would make on `five`.
    #[inline]
    pub fn beyond_five(&self, side: Side, five: Cell) -> Bits<W> {
        let mut ends = Bits::NONE;
        for direction in 0..DIRECTIONS {
            let (line, along) = locate(five, direction);
            let (line, at) = (&self.lines[direction][line], (along + REACH) as u32);
            let stones = line.stones[side as usize];
            let behind = (stones << (64 - at)).leading_ones();
            let ahead = (stones >> (at + 1)).trailing_ones();
            if behind + ahead == 4 {
                for by in [-(behind as i32) - 1, ahead as i32 + 1] {
                    if line.wall >> at.wrapping_add_signed(by) & 1 == 0 {
                        ends.insert(five.step(direction, by));
                    }
                }
            }
        }
        ends
    }

    /// Where another stone of the defender would turn the five that his `four` threatens into six.
    pub fn cancelling(&mut self, four: Cell, five: Cell) -> Bits<W> {
        if !self.win_rule(Side::Defender).is_exact() {
            return Bits::NONE;
        }
        self.toggle(Side::Defender, four);
        let ends = self.beyond_five(Side::Defender, five);
        self.toggle(Side::Defender, four);
        ends
    }

    /// The windows are counted as under freestyle, which can only overstate what a side may do.
    pub fn cover(&self, side: Side) -> ByStones<W> {
        windows::cover(&self.stones[side as usize], &self.open_to(side))
    }

    /// The last set of `cover`, whose empty cells make a four under freestyle.
    #[inline]
    pub fn fours(&self, side: Side) -> Bits<W> {
        windows::cover_of_threes(&self.stones[side as usize], &self.open_to(side))
    }

    #[inline(always)]
    pub fn is_finisher(&self, side: Side, cell: Cell) -> bool {
        self.can_play(cell)
            && has_two_fives(&self.star(side, cell))
            && !self.is_forbidden(side, cell)
    }

    /// A legal move that threatens two fives: a straight four or a double four.
    pub fn finisher(&self, side: Side) -> Option<Cell> {
        let finishes = |&cell: &Cell| {
            let star = self.star(side, cell);
            has_two_fives(&star) && self.legality_by(side, cell, &star) != Legality::Forbidden
        };
        (self.fours(side) & self.playable()).cells().find(finishes)
    }

    /// Those of the cells in windows with three stones that really threaten five.
    pub fn real_fours(&self, side: Side, cells: Bits<W>) -> Bits<W> {
        if !self.win_rule(side).is_exact() {
            return cells;
        }
        let cells = cells.cells();
        cells
            .filter(|&cell| self.fives_through(side, cell) != Fives::None)
            .collect()
    }

    /// The empty cells that a symmetry of the position maps to a cell earlier in row order, as far
    /// as a certificate may leave them out.
    pub fn mirrored(&self) -> Bits<W> {
        let mut later = Bits::NONE;
        if self.unbounded || self.count > MAX_SYMMETRICAL_STONES {
            return later;
        }
        for symmetry in 1..8 {
            let image = |cell: Cell| {
                let (x, y) = if symmetry & 4 == 0 {
                    (cell.x(), cell.y())
                } else {
                    (cell.y(), cell.x())
                };
                let flip = |bit: u8, at: usize| {
                    if symmetry & bit == 0 {
                        at
                    } else {
                        self.size - 1 - at
                    }
                };
                Cell::new(flip(1, x), flip(2, y))
            };
            if self
                .stones
                .iter()
                .all(|stones| stones.cells().all(|stone| stones.contains(image(stone))))
            {
                later |= self
                    .empty()
                    .cells()
                    .filter(|&cell| image(cell) < cell)
                    .collect();
            }
        }
        later
    }
}

#[inline(always)]
fn has_two_fives(star: &[&Pattern; DIRECTIONS]) -> bool {
    let fives = pack(star, |pattern| pattern.fives);
    fives & fives.wrapping_sub(1) != 0
}

#[inline(always)]
pub fn fives_of(star: &[&Pattern; DIRECTIONS], cell: Cell) -> Fives {
    let fives = pack(star, |pattern| pattern.fives);
    match (fives, fives & fives.wrapping_sub(1)) {
        (0, _) => Fives::None,
        (_, 0) => Fives::One(cell.first_of(fives)),
        (_, rest) => Fives::Two(cell.first_of(fives), cell.first_of(rest)),
    }
}
