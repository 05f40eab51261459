//! Black's forbidden moves on the search's board.

use std::cell::RefCell;

use five_game::{Legality, Point, Square, black_legality};

use crate::board::Side::{Attacker, Defender};
use crate::board::bits::{Bits, Cell, DIRECTIONS};
use crate::board::pattern::{Counts, Pattern};
use crate::board::{Board, Fives, Side};
use crate::tactics::zone::Zone;

impl<const W: usize> Board<W> {
    /// Of a move on an empty cell.
    #[inline(always)]
    pub fn legality(&self, side: Side, cell: Cell) -> Legality {
        if self.has_bans(side) {
            self.legality_by(side, cell, &self.star(side, cell))
        } else {
            Legality::Legal
        }
    }

    /// The same for one who has the cell's star at hand.
    #[inline(always)]
    pub fn legality_by(&self, side: Side, cell: Cell, star: &[&Pattern; DIRECTIONS]) -> Legality {
        if !self.has_bans(side) {
            return Legality::Legal;
        }
        match Counts::of(*star) {
            Counts {
                rows: 0,
                fours: ..2,
                threes: ..2,
            } => Legality::Legal,
            _ => self.black_legality(side, cell, *star),
        }
    }

    #[inline(always)]
    pub fn is_forbidden(&self, side: Side, cell: Cell) -> bool {
        self.legality(side, cell) == Legality::Forbidden
    }

    /// The forbidden ones of some empty cells.
    pub fn forbidden_among(&self, side: Side, cells: Bits<W>) -> Bits<W> {
        if !self.has_bans(side) {
            return Bits::NONE;
        }
        (cells & self.cover(side)[1])
            .cells()
            .filter(|&cell| self.is_forbidden(side, cell))
            .collect()
    }

    /// A four of the attacker whose block is forbidden.
    pub fn trap(&mut self) -> Option<Cell> {
        let fours = self.fours(Attacker) & self.playable();
        let blocks = fours & self.cover(Defender)[1];
        if blocks.is_empty() {
            return None;
        }
        fours.cells().find(|&four| {
            let Fives::One(five) = self.fives_through(Attacker, four) else {
                return false;
            };
            blocks.contains(five) && {
                self.put(Attacker, four);
                let is_trap = self.is_forbidden(Defender, five);
                self.take(Attacker, four);
                is_trap
            }
        })
    }

    /// The cells that the rule looks at to judge a move of Black, who is `side`. Stones elsewhere
    /// cannot change the verdict.
    #[cold]
    pub fn grounds(&self, side: Side, cell: Cell) -> Bits<W> {
        let seen = RefCell::new(Bits::from_iter([cell]));
        self.ask_rule(side, cell, |cell| seen.borrow_mut().insert(cell));
        seen.into_inner()
    }

    /// Those of `cells` on which a stone of the attacker, who is Black, might forbid his legal `play`.
    #[inline]
    pub fn meddlers(&self, play: Cell, cells: Bits<W>) -> Bits<W> {
        let is_in_line = |cell: Cell| {
            let (dx, dy) = (cell.x().abs_diff(play.x()), cell.y().abs_diff(play.y()));
            dx.max(dy) <= 5 && (dx == dy || dx.min(dy) == 0)
        };
        if cells.cells().any(is_in_line) {
            cells & self.grounds(Attacker, play)
        } else {
            Bits::NONE
        }
    }

    /// Puts into `zone` what keeps the attacker's move legal, which it is in this way.
    #[inline(always)]
    pub fn keep_legal(&self, play: Cell, legality: Legality, zone: &mut Zone<W>) {
        if legality == Legality::FalseThree {
            zone.mark_all(self.grounds(Attacker, play));
        } else if self.has_bans(Attacker) {
            zone.mark_all(self.meddlers(play, zone.paired() - zone.upset()));
        }
    }

    #[inline(never)]
    fn black_legality(&self, side: Side, cell: Cell, star: [&Pattern; DIRECTIONS]) -> Legality {
        match Counts::of(star) {
            Counts { rows: 1.., .. } => self.ask_rule(side, cell, |_| {}),
            Counts { fours: 2.., .. } => Legality::Forbidden,
            _ => {
                let is_real = |&line: &usize| {
                    let mut finishers = cell.along(line, star[line].finishers);
                    star[line].fives == 0
                        && finishers.any(|finisher| self.is_plain_finisher(side, finisher, line))
                };
                match (0..DIRECTIONS).filter(is_real).count() {
                    2.. => Legality::Forbidden,
                    _ => self.ask_rule(side, cell, |_| {}),
                }
            }
        }
    }

    /// Whether a straight four along `line` on `cell` would be legal and no five, on the face of it.
    fn is_plain_finisher(&self, side: Side, cell: Cell, line: usize) -> bool {
        let others = (0..DIRECTIONS).filter(|&other| other != line);
        let counts = Counts::of(others.map(|other| self.pattern(side, cell, other)));
        counts.rows + counts.fours == 0 && counts.threes < 2
    }

    fn ask_rule(&self, side: Side, cell: Cell, note: impl Fn(Cell)) -> Legality {
        let (black, empty) = (self.stones(side), self.empty());
        let square = |point: Point| {
            let Some(cell) = Cell::at(point, self.size()) else {
                return Square::Blocked;
            };
            if empty.contains(cell) {
                note(cell);
                Square::Empty
            } else if black.contains(cell) {
                Square::Black
            } else {
                Square::Blocked
            }
        };
        black_legality(&square, cell.point())
    }
}
