//! Zobrist hashes of a position's eight images, which tell a parent without building it.

use five_game::{Board, Color, Map, Point};

use crate::stones::{Stones, turn_after};

/// The least of a position's hashes. The image that has it is the position's *standard form*.
pub type Id = u128;

/// By symmetry of the board.
#[derive(Clone, Copy, Default)]
pub struct Hashes([u128; 8]);

impl Hashes {
    pub fn id(&self) -> Id {
        self.0.into_iter().fold(Id::MAX, Id::min)
    }
}

pub struct Hasher {
    size: usize,
    maps: [Map; 8],
    /// By cell in row order, and colour.
    stones: Vec<[Hashes; 2]>,
}

impl Hasher {
    /// The keys are drawn anew each time, so that no collision can be prepared. Nothing that is
    /// written may depend on them.
    pub fn new(board: Board) -> Option<Hasher> {
        let mut hasher = Hasher {
            size: board.size()?.into(),
            maps: board.symmetries()?,
            stones: Vec::new(),
        };
        let draw = |_| [fastrand::u128(..), fastrand::u128(..)];
        let keys: Vec<[u128; 2]> = board.cells()?.map(draw).collect();
        let images = |cell| {
            let keys = hasher.maps.map(|map| keys[hasher.index(map.apply(cell))]);
            [0, 1].map(|color| Hashes(keys.map(|key| key[color])))
        };
        hasher.stones = board.cells()?.map(images).collect();
        Some(hasher)
    }

    pub fn of(&self, stones: &Stones) -> Hashes {
        let mut hashes = Hashes::default();
        for color in [Color::Black, Color::White] {
            for &stone in stones.side(color) {
                hashes = self.toggled(&hashes, color, stone);
            }
        }
        hashes
    }

    pub fn of_line(&self, moves: &[Point]) -> Hashes {
        let play = |hashes, (index, &stone)| self.toggled(&hashes, turn_after(index), stone);
        moves.iter().enumerate().fold(Hashes::default(), play)
    }

    /// With a stone put on the board, or taken off it.
    pub fn toggled(&self, hashes: &Hashes, color: Color, stone: Point) -> Hashes {
        let keys = &self.stones[self.index(stone)][color as usize];
        Hashes(std::array::from_fn(|image| hashes.0[image] ^ keys.0[image]))
    }

    /// Where a cell of a position lies in its standard form.
    pub fn standard_cell(&self, hashes: &Hashes, cell: Point) -> Point {
        let images = self.standard_maps(hashes).map(|map| map.apply(cell));
        images.min().unwrap_or(cell)
    }

    /// Where a cell of the standard form lies in a position: in several places, if it is symmetric.
    pub fn own_cells(&self, hashes: &Hashes, cell: Point) -> impl Iterator<Item = Point> {
        (self.standard_maps(hashes)).map(move |map| map.inverse().apply(cell))
    }

    fn standard_maps(&self, hashes: &Hashes) -> impl Iterator<Item = Map> {
        let id = hashes.id();
        let images = self.maps.iter().zip(&hashes.0);
        images.filter_map(move |(&map, &hash)| (hash == id).then_some(map))
    }

    fn index(&self, cell: Point) -> usize {
        cell.y as usize * self.size + cell.x as usize
    }
}
