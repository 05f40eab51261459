//! A set of positions as a tree of legal moves. Databases and stores keep no orders of moves.

mod forest;
mod hash;
mod tree;

use five_game::{Game, Point};

use self::forest::Forest;
use crate::Tree;
use crate::stones::Stones;

/// What a position is worth to the player who has just moved.
pub enum Mark {
    Won,
    Lost,
    Drawn,
    /// Any other label, or none.
    Other(String),
}

/// A position in any orientation, and what is to be said of it.
pub struct Entry {
    pub stones: Stones,
    pub mark: Mark,
    pub comment: String,
    /// Text on its empty cells.
    pub texts: Vec<(Point, String)>,
}

pub struct Lines {
    pub tree: Tree,
    /// For each entry, whether the tree has its position.
    pub is_reached: Vec<bool>,
}

/// A tree that begins with the legal moves `start`, on a bounded board. Of entries that are equal
/// up to symmetry the first counts. Fails if the tree would be too large to be read again.
pub fn through(game: Game, start: &[Point], entries: &[Entry]) -> Result<Lines, String> {
    let forest = Forest::grow(game, start, entries)?;
    Ok(Lines {
        tree: tree::build(&forest)?,
        is_reached: forest.reached_entries(),
    })
}
