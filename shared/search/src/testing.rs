//! Boards for tests: drawn, random, and a naive one to compare the fast one with.

use std::collections::{BTreeMap, BTreeSet};

use five_game::{Color, Game, Position};
use five_proof::{CheckError, CheckOptions};

use crate::board::bits::{Cell, DIRECTIONS};
use crate::board::grid::Grid;
use crate::board::{Board, Fives, Side};
use crate::strategies::certificates;
use crate::strategies::store::{Plan, Store};

pub const SIDES: [Side; 2] = [Side::Attacker, Side::Defender];
pub const LINES: [(i32, i32); DIRECTIONS] = [(1, 0), (0, 1), (1, 1), (1, -1)];

/// Answers every question by looking at each five-cell window.
#[derive(Clone, Debug)]
pub struct Naive {
    pub size: usize,
    pub stones: BTreeMap<Cell, Side>,
}

impl Naive {
    pub fn new(size: usize) -> Naive {
        Naive {
            size,
            stones: BTreeMap::new(),
        }
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> + use<> {
        let size = self.size;
        (0..size).flat_map(move |y| (0..size).map(move |x| Cell::new(x, y)))
    }

    pub fn at(&self, cell: Cell) -> Option<Side> {
        self.stones.get(&cell).copied()
    }

    /// `None` off the board.
    pub fn step(&self, from: Cell, (dx, dy): (i32, i32), count: i32) -> Option<Cell> {
        let within = |at: i32| usize::try_from(at).ok().filter(|&at| at < self.size);
        Some(Cell::new(
            within(from.x() as i32 + dx * count)?,
            within(from.y() as i32 + dy * count)?,
        ))
    }

    /// The windows that `side` can still fill, each with the number of his stones in it.
    pub fn windows(&self, side: Side) -> Vec<(Vec<Cell>, usize)> {
        let window = |first, line| {
            let cells: Option<Vec<Cell>> = (0..5).map(|k| self.step(first, line, k)).collect();
            let cells = cells?;
            let count = |side| cells.iter().filter(|&&c| self.at(c) == Some(side)).count();
            let (own, others) = (count(side), count(side.other()));
            (others == 0).then_some((cells, own))
        };
        self.cells()
            .flat_map(|first| LINES.map(|line| window(first, line)))
            .flatten()
            .collect()
    }

    /// All cells of those windows that hold at least so many stones.
    pub fn cover(&self, side: Side, stones: usize) -> BTreeSet<Cell> {
        self.windows(side)
            .into_iter()
            .filter(|&(_, own)| own >= stones)
            .flat_map(|(cells, _)| cells)
            .collect()
    }

    /// Whether a stone of `side` on `cell` is, or would be, part of five in a row.
    pub fn makes_five(&self, side: Side, cell: Cell) -> bool {
        LINES.into_iter().any(|line| {
            let run = |sign: i32| {
                (1..)
                    .map_while(|k| self.step(cell, line, sign * k))
                    .take_while(|&next| self.at(next) == Some(side))
                    .count()
            };
            run(-1) + 1 + run(1) >= 5
        })
    }

    pub fn board<const W: usize>(&self) -> Board<W> {
        let mut board = Board::new(self.size, false);
        for (&cell, &side) in &self.stones {
            board.put(side, cell);
        }
        board
    }
}

/// Clusters of stones, thin or dense and often at an edge. Nobody has five.
pub fn random_board<const W: usize>(size: usize, seed: u64) -> (Board<W>, Naive) {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut naive = Naive::new(size);
    for _ in 0..1 + size / 8 {
        let centre = [(); 2].map(|()| [0, size - 1, random.usize(..size)][random.usize(..3)]);
        let attackers_share = random.f32();
        for _ in 0..random.usize(..50) {
            let [x, y] = centre.map(|at| random.usize(at.saturating_sub(5)..size.min(at + 6)));
            let cell = Cell::new(x, y);
            let side = SIDES[usize::from(random.f32() > attackers_share)];
            if naive.at(cell).is_none() && !naive.makes_five(side, cell) {
                naive.stones.insert(cell, side);
            }
        }
    }
    (naive.board(), naive)
}

/// Rows of cells, laid on 15x15 with the first in the corner. `X` is the attacker's stone and `O`
/// the defender's. Any other sign is an empty cell, which a test can ask for by that sign.
pub struct Diagram(pub &'static str);

impl Diagram {
    pub fn all(&self, sign: char) -> Vec<Cell> {
        let rows = self.0.trim().lines().enumerate();
        rows.flat_map(|(y, row)| {
            let signs = row.chars().filter(|sign| *sign != ' ').enumerate();
            signs.filter_map(move |(x, here)| (here == sign).then_some(Cell::new(x, y)))
        })
        .collect()
    }

    pub fn cell(&self, sign: char) -> Cell {
        let cells = self.all(sign);
        assert_eq!(cells.len(), 1, "cells marked {sign}");
        cells[0]
    }

    pub fn board(&self) -> Board<4> {
        let mut board = Board::new(15, false);
        for (side, sign) in SIDES.into_iter().zip(['X', 'O']) {
            for cell in self.all(sign) {
                board.put(side, cell);
            }
        }
        board
    }
}

/// A few stones of each side around the middle of 15x15. Nobody has a four.
pub fn middle_game(seed: u64) -> Board<4> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut board = Board::new(15, false);
    for turn in 0..random.usize(6..24) {
        let cell = Cell::new(random.usize(4..11), random.usize(4..11));
        let side = SIDES[turn % 2];
        if board.can_play(cell) && board.fives_through(side, cell) == Fives::None {
            board.put(side, cell);
        }
    }
    board
}

/// A bounded board's position, with Black as the attacker and to move.
pub fn position_of<const W: usize>(board: &Board<W>) -> Position {
    let game = Game {
        board: five_game::Board::bounded(board.size() as u8).unwrap(),
        ..Game::default()
    };
    let [black, white] =
        SIDES.map(|side| Vec::from_iter(board.stones(side).cells().map(Cell::point)));
    Position::from_stones(game, &black, &white, Color::Black).unwrap()
}

/// The checker's word on a plan for the attacker, who is to move.
pub fn check_plan(store: &Store, board: &Board<4>, plan: Plan) -> Result<(), CheckError> {
    let position = position_of(board);
    let grid = Grid::around(&position).unwrap();
    let certificate = certificates::export(store, &grid, plan, position, Color::Black);
    five_proof::check(&certificate, &CheckOptions::default()).map(drop)
}
