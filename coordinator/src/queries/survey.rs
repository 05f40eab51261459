//! The first step of each query: what the graph alone tells, and which stored strategies may reach the position.

use five_game::{Color, Game, Map, Outcome, Point, Position};

use super::answer::Answer;
use super::view::View;
use crate::error::Error;
use crate::graph::{NodeId, PieceId};
use crate::storage::Archive;
use crate::tasks::MAX_STONES;

/// A whole strategy for a canonical position.
#[derive(Clone, Copy)]
pub enum Strategy {
    /// A node's own proof, with its winner.
    Node(NodeId, Color),
    /// An imported certificate that the graph does not rest on.
    Alternative(PieceId),
    /// One of format 2.
    Far(PieceId),
}

/// A strategy for the position after the first `length` moves.
pub struct Start {
    pub length: usize,
    pub canonical: Position,
    pub to_canonical: Map,
    pub strategy: Strategy,
}

pub struct Survey {
    pub position: Position,
    pub answer: Answer,
    pub(super) moves: Vec<Point>,
    /// The latest first, which has the smallest strategy.
    pub(super) starts: Vec<Start>,
}

impl Survey {
    /// Whether the answer needs no stored proof.
    pub fn is_complete(&self) -> bool {
        self.starts.is_empty() || self.answer.verdict.play.is_some()
    }

    fn look_at(&mut self, archive: &Archive, prefixes: &[(Position, Map)]) -> Result<(), Error> {
        if let Some((canonical, map)) = prefixes.get(self.moves.len()) {
            (self.answer).add_graph(archive, canonical, map.inverse())?;
        }
        for (length, (canonical, map)) in prefixes.iter().enumerate().rev() {
            let start = |strategy| Start {
                length,
                canonical: canonical.clone(),
                to_canonical: *map,
                strategy,
            };
            (self.starts).extend(strategies(archive, canonical)?.into_iter().map(start));
        }
        Ok(())
    }
}

impl View {
    pub fn survey(&self, game: Game, moves: &[Point]) -> Result<Survey, Error> {
        let mut position = Position::empty(game);
        let mut prefixes = vec![position.canonical()];
        for &cell in moves {
            position.play(cell).map_err(Error::refused)?;
            if prefixes.len() <= MAX_STONES {
                prefixes.push(position.canonical());
            }
        }
        let mut survey = Survey {
            position,
            answer: Answer::default(),
            moves: moves.to_vec(),
            starts: Vec::new(),
        };
        match survey.position.outcome() {
            Some(Outcome::Won(color)) => survey.answer.verdict.winner = Some(color),
            Some(Outcome::Draw) => {}
            None => survey.look_at(&self.archive, &prefixes)?,
        }
        Ok(survey)
    }
}

fn strategies(archive: &Archive, canonical: &Position) -> Result<Vec<Strategy>, Error> {
    let mut strategies = Vec::new();
    for id in archive.candidates(canonical) {
        if let Some(task) = archive
            .proved_task(id)?
            .filter(|task| task.position == *canonical)
        {
            strategies.push(Strategy::Node(id, task.winner));
            strategies.extend(
                archive
                    .alternatives(id)
                    .into_iter()
                    .map(Strategy::Alternative),
            );
        }
    }
    strategies.extend(archive.far_pieces(canonical).into_iter().map(Strategy::Far));
    Ok(strategies)
}
