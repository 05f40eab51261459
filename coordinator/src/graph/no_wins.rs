//! The stored claims that a colour cannot win. They stand beside the graph, whose nodes are for wins.

use std::collections::{HashMap, HashSet};
use std::sync::RwLock;

use five_game::{Color, Colors, Game, Point, Position};

use super::proof::PieceId;
use crate::locks::{for_reading, for_writing};

/// A checked one. A position keeps its first for each colour, so that others can rest on it.
#[derive(Clone, Copy, PartialEq)]
pub struct NoWin {
    pub piece: PieceId,
    /// The defender's move in the canonical position.
    pub play: Option<Point>,
    /// With those of its parts.
    pub nodes: u64,
}

/// The scheduler adds to it, and any thread reads it.
#[derive(Default)]
pub struct NoWins(RwLock<Contents>);

#[derive(Default)]
struct Contents {
    /// By a cryptographic hash, since a late position is larger than all else here.
    claims: HashMap<(blake3::Hash, Color), NoWin>,
    /// The games and stone counts that have any, by which most positions need no look-up.
    sizes: HashSet<(Game, usize)>,
}

impl NoWins {
    /// Returns its number, unless there is one already.
    pub fn add(&self, position: &Position, attacker: Color, claim: NoWin) -> Option<u32> {
        let key = (blake3::hash(&position.key()), attacker);
        let contents = &mut *for_writing(&self.0);
        (!contents.claims.contains_key(&key)).then(|| {
            contents
                .sizes
                .insert((position.game(), position.stone_count()));
            contents.claims.insert(key, claim);
            contents.claims.len() as u32 - 1
        })
    }

    pub fn count(&self) -> usize {
        for_reading(&self.0).claims.len()
    }

    pub fn has_any(&self, game: Game, stones: usize) -> bool {
        for_reading(&self.0).sizes.contains(&(game, stones))
    }

    /// For any image of the position.
    pub fn get(&self, position: &Position, attacker: Color) -> Option<NoWin> {
        self.has_any(position.game(), position.stone_count())
            .then_some(())?;
        let key = (blake3::hash(&position.key()), attacker);
        for_reading(&self.0).claims.get(&key).copied()
    }

    pub fn cannot_win(&self, position: &Position) -> Colors {
        Colors::BOTH.filter(|&color| self.get(position, color).is_some())
    }

    /// The mover's move by which his opponent cannot win, in the position's own frame.
    pub fn hold(&self, position: &Position) -> Option<Point> {
        let play = self.get(position, position.turn().opponent())?.play?;
        Some(position.canonical().1.inverse().apply(play))
    }
}
