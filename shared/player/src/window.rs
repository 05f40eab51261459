//! The part of the unbounded board that the engine's search sees: the largest bounded board, around the play.

use five_game::{Board, Color, Game, Map, Point, Position};

use crate::analysis::Line;

const SIZE: u8 = 26;
/// A stone this near to another belongs to the same fight.
const REACH: u32 = 4;

pub struct Window {
    /// Without the stones outside.
    pub position: Position,
    to_window: Map,
}

impl Window {
    /// Around the largest group of stones. `None` if they cannot be laid out.
    pub fn around(position: &Position) -> Option<Window> {
        let stones = [Color::Black, Color::White].map(|color| position.stones(color));
        let all = stones.concat();
        let is_near = |a: Point, b: Point| a.x.abs_diff(b.x).max(a.y.abs_diff(b.y)) <= REACH;
        let company = |&stone: &Point| all.iter().filter(|&&other| is_near(stone, other)).count();
        let centre = (all.iter().copied().max_by_key(company)).unwrap_or(Point::new(7, 7));
        let middle = i32::from(SIZE / 2);
        let to_window = Map::new(0, middle - centre.x, middle - centre.y);
        let board = Board::bounded(SIZE).ok()?;
        let [black, white] = stones.map(|side| {
            let moved = side.iter().map(|&stone| to_window.apply(stone));
            Vec::from_iter(moved.filter(|&cell| board.contains(cell)))
        });
        let game = Game {
            board,
            ..position.game()
        };
        Some(Window {
            position: Position::from_stones(game, &black, &white, position.turn()).ok()?,
            to_window,
        })
    }

    pub fn cells_within(&self, cells: &[Point]) -> Vec<Point> {
        cells
            .iter()
            .map(|&cell| self.to_window.apply(cell))
            .collect()
    }

    /// What is proved in the window rests on its edges and on the missing stones, so it is only an estimate.
    pub fn line_outside(&self, line: &Line) -> Line {
        let back = self.to_window.inverse();
        let score = line.score.clamp(1 - Line::PROVED, Line::PROVED - 1);
        Line {
            moves: line.moves.iter().map(|&cell| back.apply(cell)).collect(),
            ..Line::estimate(back.apply(line.point), score)
        }
    }
}
