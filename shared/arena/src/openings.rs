//! Where the games of a match start.

use std::sync::atomic::AtomicBool;

use anyhow::Result;
use five_game::{Game, Point, Position};
use five_player::{Engine, Limits, Options};

/// About 45% to 55%.
const EVEN: i32 = 40;
/// A small board may have no even opening, and then the best of so many has to do.
const MAX_TRIES: usize = 20;

#[derive(Clone, Debug)]
pub enum Openings {
    /// Three to six random stones that the engine finds even after so many nodes.
    Balanced { nodes: u64 },
    /// In turn, and again from the first if they run out. There is at least one.
    Listed(Vec<Vec<Point>>),
}

impl Openings {
    pub(crate) fn get(&self, game: Game, number: usize, seed: u64) -> Result<Vec<Point>> {
        match self {
            Openings::Listed(list) => {
                anyhow::ensure!(!list.is_empty(), "the list of openings is empty");
                Ok(list[number % list.len()].clone())
            }
            Openings::Balanced { nodes } => balanced(game, 3 + number % 4, *nodes, seed),
        }
    }
}

fn balanced(game: Game, stones: usize, nodes: u64, seed: u64) -> Result<Vec<Point>> {
    let mut engine = Engine::new(Options {
        seed,
        memory_mb: 0,
        ..Options::default()
    });
    let (limits, stop) = (Limits::nodes(nodes), AtomicBool::new(false));
    let mut best = (i32::MAX, Vec::new());
    for _ in 0..MAX_TRIES {
        let (moves, mut score) = engine.even_opening(game, stones, limits.divided(2), &stop)?;
        if score.abs() <= EVEN {
            // The most even of many rough scores is often so by chance.
            score = engine
                .choose(&Position::from_moves(game, &moves)?, limits)?
                .score;
        }
        best = best.min((score.abs(), moves));
        if best.0 <= EVEN {
            break;
        }
    }
    Ok(best.1)
}
