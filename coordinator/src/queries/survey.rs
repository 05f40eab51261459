//! The first step of each query: what the graph alone tells, and which stored strategies may reach the position.

use five_game::{Color, Game, Map, Outcome, Point, Position};

use super::Answer;
use crate::graph::{MAX_STONES, NodeId, PieceId};
use crate::state::State;
use crate::{Coordinator, Error};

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
    /// That of the state whose nodes it names.
    pub(super) epoch: u64,
}

impl Survey {
    /// Whether the answer needs no stored proof.
    pub fn is_complete(&self) -> bool {
        self.starts.is_empty() || self.answer.verdict.play.is_some()
    }

    fn look_at(&mut self, state: &State, prefixes: &[(Position, Map)]) {
        self.epoch = state.epoch;
        if let Some((canonical, map)) = prefixes.get(self.moves.len()) {
            (self.answer).add_graph(&state.graph, canonical, map.inverse());
        }
        for (length, (canonical, map)) in prefixes.iter().enumerate().rev() {
            let start = |strategy| Start {
                length,
                canonical: canonical.clone(),
                to_canonical: *map,
                strategy,
            };
            (self.starts).extend(strategies(state, canonical).into_iter().map(start));
        }
    }
}

impl Coordinator {
    pub(crate) fn survey(&self, game: Game, moves: &[Point]) -> Result<Survey, Error> {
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
            epoch: 0,
        };
        match survey.position.outcome() {
            Some(Outcome::Won(color)) => survey.answer.verdict.winner = Some(color),
            Some(Outcome::Draw) => {}
            None => self.with_state(|state| survey.look_at(state, &prefixes))?,
        }
        Ok(survey)
    }
}

fn strategies(state: &State, canonical: &Position) -> Vec<Strategy> {
    let mut strategies = Vec::new();
    let candidates = state.graph.candidates(canonical).into_iter();
    for id in candidates.filter(|&id| state.graph.is_proved(id)) {
        let winner = state.graph.pages.peek(id, |node| {
            (node.position() == canonical).then_some(node.task.winner)
        });
        if let Some(winner) = winner {
            let others = state.alternatives.iter().filter(|other| other.node == id);
            strategies.push(Strategy::Node(id, winner));
            strategies.extend(others.map(|other| Strategy::Alternative(other.piece)));
        }
    }
    let far_proofs = state.far_proofs.of(canonical);
    strategies.extend(far_proofs.map(|proof| Strategy::Far(proof.piece)));
    strategies
}
