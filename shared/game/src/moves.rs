//! The moves into and out of a position.

use std::collections::HashSet;

use crate::{Color, Point, Position};

impl Position {
    /// The position after a move; `None` if the cell cannot be played.
    pub fn after(&self, point: Point) -> Option<Position> {
        let mut next = self.clone();
        next.play(point).ok().map(|()| next)
    }

    /// The position from which a move on `point` leads here, if there is one.
    pub fn before(&self, point: Point) -> Option<Position> {
        let [black, white] = [Color::Black, Color::White].map(|color| {
            Vec::from_iter((self.stones(color).iter().copied()).filter(|&stone| stone != point))
        });
        let before = Position::from_stones(self.game(), &black, &white, self.turn().opponent());
        (before.ok()).filter(|before| before.after(point).as_ref() == Some(self))
    }

    /// All its stones: first those that were set up, in turn, and then those that were `played`.
    pub fn stones_in_order(&self, played: &[Point]) -> Vec<Point> {
        let mut seen = HashSet::new();
        let mut last: Vec<Point> = played.iter().rev().copied().collect();
        last.retain(|&stone| self.at(stone).is_some() && seen.insert(stone));
        let [black, white] = [Color::Black, Color::White].map(|color| {
            Vec::from_iter((self.stones(color).iter()).filter(|stone| !seen.contains(stone)))
        });
        let pairs = (0..black.len().max(white.len())).flat_map(|at| [black.get(at), white.get(at)]);
        (pairs.flatten().map(|&&stone| stone))
            .chain(last.into_iter().rev())
            .collect()
    }

    /// The position after a pass.
    pub fn passed(&self) -> Position {
        let mut next = self.clone();
        next.pass();
        next
    }

    /// The empty cells that the mover may play, the nearest to the stones first. `None` on the
    /// unbounded board.
    pub fn legal_moves(&self) -> Option<Vec<Point>> {
        let board = self.game().board;
        let is_legal = |&cell: &Point| {
            let is_foul = || self.turn() == Color::Black && self.is_forbidden(cell);
            self.outcome().is_none() && self.at(cell).is_none() && !is_foul()
        };
        let mut moves: Vec<Point> = board.cells()?.filter(is_legal).collect();
        let middle = i32::from(board.size()?) / 2;
        let stones = [self.stones(Color::Black), self.stones(Color::White)].concat();
        moves.sort_by_cached_key(|cell| {
            let gap = |to: &Point| (cell.x - to.x).pow(2) + (cell.y - to.y).pow(2);
            (
                stones.iter().map(gap).min(),
                gap(&Point::new(middle, middle)),
            )
        });
        Some(moves)
    }

    /// Of the moves that mirror each other here, the first.
    pub fn distinct(&self, moves: impl IntoIterator<Item = Point>) -> Vec<Point> {
        let (symmetries, mut kept) = (self.symmetries(), Vec::new());
        for cell in moves {
            if !(symmetries[1..].iter()).any(|map| kept.contains(&map.apply(cell))) {
                kept.push(cell);
            }
        }
        kept
    }
}
