//! Which targets are proved reply by reply, in format 2, and how far that has come.

use std::sync::Arc;

use five_game::{Board, Color, Point, Position, Rule};

use crate::error::Error;
use crate::scheduler::models::Model;

/// The position after one reply that needs a search.
pub struct Part {
    pub position: Position,
    /// From the whole target.
    pub moves: Vec<Point>,
    pub model: Option<Arc<Model>>,
}

#[derive(Clone, Default)]
pub struct Progress {
    /// The near replies that are proved, and all of them. They are known once the far reply is proved.
    pub replies: Option<(usize, usize)>,
    pub failure: Option<String>,
}

/// Whether format 1 cannot hold the position's proof, since the loser has too many moves to spare.
pub fn is_needed(position: &Position) -> bool {
    is_possible(position)
        && position.stone_count() <= 1
        && position.stones(position.turn()).is_empty()
}

fn is_possible(position: &Position) -> bool {
    let game = position.game();
    (game.rule, game.board) == (Rule::Freestyle, Board::UNBOUNDED)
}

pub fn ensure_possible(position: &Position) -> Result<(), Error> {
    let refusal = || Error::refused("a far frame is for freestyle on the unbounded board");
    is_possible(position).then_some(()).ok_or_else(refusal)
}

/// The side that is not to move, or on the empty board the one that is.
pub fn winner(position: &Position) -> Color {
    match position.stone_count() {
        0 => position.turn(),
        _ => position.turn().opponent(),
    }
}
