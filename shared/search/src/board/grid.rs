//! Lays a position on the search's grid.

use five_game::{Color, Map, Point, Position, Rule};

use crate::board::bits::{Bits, Cell};
use crate::board::{Board, LARGEST_SIZE, REACH, Side, grid_key, rules_key, stone_key, win_rules};
use crate::task::Unsupported;

/// An unbounded game gets the smaller grid if that leaves this much room around its stones.
const ROOM: usize = 8;
const SMALLER_GRID: usize = Bits::<16>::SIDE - 1;
const WIDEST_SPREAD: usize = LARGEST_SIZE - 4 * REACH;

#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub size: usize,
    unbounded: bool,
    /// The point that lies on the grid's first cell.
    origin: Point,
}

/// Whether the search can take the position.
pub fn supports(position: &Position) -> Result<(), Unsupported> {
    Grid::around(position).map(drop)
}

impl Grid {
    pub fn around(position: &Position) -> Result<Grid, Unsupported> {
        let game = position.game();
        if game.rule == Rule::Renju && game.board.size().is_none() {
            return Err(Unsupported::UnboundedRenju);
        }
        if position.outcome().is_some() {
            return Err(Unsupported::Finished(game.rule));
        }
        if let Some(size) = game.board.size() {
            return Ok(Grid {
                size: size.into(),
                unbounded: false,
                origin: Point::new(0, 0),
            });
        }
        let stones = || {
            position
                .stones(Color::Black)
                .iter()
                .chain(position.stones(Color::White))
        };
        let span = |of: fn(&Point) -> i32| {
            (
                stones().map(of).min().unwrap_or(7),
                stones().map(of).max().unwrap_or(7),
            )
        };
        let ((left, right), (bottom, top)) = (span(|point| point.x), span(|point| point.y));
        let spread = (right - left).max(top - bottom) as usize + 1;
        if spread > WIDEST_SPREAD {
            return Err(Unsupported::Spread(WIDEST_SPREAD));
        }
        let size = if spread + 2 * (ROOM + REACH) <= SMALLER_GRID {
            SMALLER_GRID
        } else {
            LARGEST_SIZE
        };
        let first = |low: i32, high: i32| (low + high).div_euclid(2) - size as i32 / 2;
        Ok(Grid {
            size,
            unbounded: true,
            origin: Point::new(first(left, right), first(bottom, top)),
        })
    }

    /// The length of the smallest bitboard that holds the grid.
    pub fn words(&self) -> usize {
        match self.size {
            size if size < Bits::<4>::SIDE => 4,
            size if size < Bits::<16>::SIDE => 16,
            _ => 64,
        }
    }

    pub fn cell(&self, point: Point) -> Option<Cell> {
        let within = |at: i32, first: i32| {
            usize::try_from(at.checked_sub(first)?)
                .ok()
                .filter(|&at| at < self.size)
        };
        Some(Cell::new(
            within(point.x, self.origin.x)?,
            within(point.y, self.origin.y)?,
        ))
    }

    /// `None` for the pass.
    pub fn point(&self, cell: Cell) -> Option<Point> {
        (cell != Cell::NONE).then(|| {
            Point::new(
                self.origin.x + cell.x() as i32,
                self.origin.y + cell.y() as i32,
            )
        })
    }

    pub fn board<const W: usize>(&self, position: &Position, winner: Color) -> Board<W> {
        let mut board = Board::new(self.size, self.unbounded).under(position.game().rule, winner);
        for (side, cell) in self.stones(position, winner, Map::IDENTITY) {
            board.put(side, cell);
        }
        board
    }

    /// The key of that board for the mover's win in an image of the position, at a fraction of its cost.
    pub fn movers_key(&self, position: &Position, map: Map) -> u64 {
        let rules = win_rules(position.game().rule, position.turn());
        let empty = grid_key(self.size, self.unbounded) ^ rules_key(rules);
        let stones = self.stones(position, position.turn(), map);
        stones.fold(empty, |key, (side, cell)| key ^ stone_key(side, cell))
    }

    fn stones(
        &self,
        position: &Position,
        winner: Color,
        map: Map,
    ) -> impl Iterator<Item = (Side, Cell)> {
        let sides = [
            (Side::Attacker, winner),
            (Side::Defender, winner.opponent()),
        ];
        sides.into_iter().flat_map(move |(side, color)| {
            let stones = position.stones(color).iter();
            stones.filter_map(move |&stone| Some((side, self.cell(map.apply(stone))?)))
        })
    }
}
