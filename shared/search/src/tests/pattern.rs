//! The table of patterns against their definitions, for every line.

use crate::pattern::{FREESTYLE, Pattern};

const CENTRE: u16 = 1 << 4;

#[derive(Clone, Copy, Debug)]
struct Line {
    own: u16,
    blocked: u16,
}

impl Line {
    fn all() -> impl Iterator<Item = Line> {
        let pairs = (0..512).flat_map(|own| (0..512).map(move |blocked| Line { own, blocked }));
        pairs.filter(|line| line.own & CENTRE != 0 && line.own & line.blocked == 0)
    }

    fn pattern(self) -> &'static Pattern {
        FREESTYLE.get(FREESTYLE.class(self.own.into(), self.blocked.into()))
    }

    fn with(mut self, stone: u16) -> Line {
        self.own |= stone;
        self
    }

    fn blocked_at(mut self, cell: u16) -> Line {
        self.blocked |= cell;
        self
    }

    fn gaps_where(self, test: impl Fn(u16) -> bool) -> u16 {
        let gaps = (0..9)
            .map(|at| 1 << at)
            .filter(|cell| (self.own | self.blocked) & cell == 0);
        gaps.filter(|&cell| test(cell)).sum()
    }

    fn is_five(self) -> bool {
        (0..5).any(|first| self.own >> first & 31 == 31)
    }

    fn fives(self) -> u16 {
        self.gaps_where(|cell| self.with(cell).is_five())
    }

    fn fours(self) -> u16 {
        self.gaps_where(|cell| self.with(cell).fives() != 0)
    }

    fn finishers(self) -> u16 {
        self.gaps_where(|cell| self.with(cell).fives().count_ones() >= 2)
    }
}

#[test]
fn fives_complete_a_row() {
    for line in Line::all().filter(|line| !line.is_five()) {
        assert_eq!(line.pattern().fives, line.fives(), "{line:?}");
    }
}

#[test]
fn fours_threaten_a_five_and_finishers_two() {
    for line in Line::all().filter(|line| !line.is_five() && line.fives() == 0) {
        assert_eq!(line.pattern().fours, line.fours(), "{line:?}");
        assert_eq!(line.pattern().finishers, line.finishers(), "{line:?}");
    }
}

#[test]
fn costs_are_the_blocks_that_leave_no_finisher() {
    for line in Line::all().filter(|line| !line.is_five() && line.fives() == 0) {
        let stops = |cell| line.finishers() != 0 && line.blocked_at(cell).finishers() == 0;
        assert_eq!(line.pattern().costs, line.gaps_where(stops), "{line:?}");
    }
}

#[test]
fn threes_threaten_a_finisher() {
    for line in Line::all().filter(|line| !line.is_five() && line.fours() | line.fives() == 0) {
        let threes = line.gaps_where(|cell| line.with(cell).finishers() != 0);
        assert_eq!(line.pattern().threes, threes, "{line:?}");
    }
}

#[test]
fn links_share_an_open_window_with_the_centre() {
    for line in Line::all() {
        let shares = |cell| {
            (0..5)
                .map(|first| 31 << first)
                .any(|window| window & cell != 0 && window & line.blocked == 0)
        };
        assert_eq!(line.pattern().links, line.gaps_where(shares), "{line:?}");
    }
}
