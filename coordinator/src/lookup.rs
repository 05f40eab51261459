//! What is known of a position, be it a node of the graph or deep inside a proof.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::{Arc, Mutex};

use five_game::{Color, Game, Map, Outcome, Point, Position};
use five_proof::{Certificate, Cursor};

use crate::graph::{Graph, MAX_STONES};
use crate::node::{NodeId, PieceId};
use crate::stitch::{Pattern, reframed};
use crate::{Coordinator, Error};

/// Someone who browses a proof asks about the same few strategies again and again.
const SHELF_LENGTH: usize = 4;
/// The moves that may be tried in search of another order that leads to the same position.
const MAX_REORDERINGS: usize = 500;
const NEAR: i32 = 2;

/// A whole strategy for a node.
#[derive(Clone, Copy, PartialEq)]
enum Strategy {
    Proved(NodeId),
    Alternative(PieceId),
}

/// The strategies used last, stitched and in their nodes' frames.
#[derive(Default)]
pub struct Shelf(Mutex<VecDeque<(Strategy, Arc<Certificate>)>>);

#[derive(Clone, Copy, Default)]
pub struct Verdict {
    pub winner: Option<Color>,
    /// The winner's move, if he is to move.
    pub play: Option<Point>,
}

/// In the asker's frame.
#[derive(Default)]
pub struct Answer {
    pub verdict: Verdict,
    pub children: BTreeMap<Point, Verdict>,
}

impl Coordinator {
    pub(crate) fn answer(&self, game: Game, moves: &[Point]) -> Result<Answer, Error> {
        let position = Position::from_moves(game, moves).map_err(Error::refused)?;
        let mut answer = Answer::default();
        if let Some(outcome) = position.outcome() {
            answer.verdict.winner = if let Outcome::Won(color) = outcome {
                Some(color)
            } else {
                None
            };
            return Ok(answer);
        }
        answer.add_graph(&self.state().graph, &position);
        if answer.verdict.play.is_none() {
            self.in_strategy(game, moves, |winner, cursor, map| {
                answer.add_strategy(&position, winner, &cursor, map)
            })?;
        }
        if let Verdict {
            winner,
            play: Some(play),
        } = answer.verdict
        {
            answer.children.insert(play, Verdict { winner, play: None });
        }
        Ok(answer)
    }

    /// The certificate of a position that some stored strategy reaches.
    pub(crate) fn certificate_after(
        &self,
        game: Game,
        moves: &[Point],
    ) -> Result<Option<Certificate>, Error> {
        let found = self.in_strategy(game, moves, |_, cursor, map| {
            Some(reframed(cursor.certificate()?, map.inverse()))
        })?;
        found.flatten().transpose()
    }

    /// Finds a strategy that starts on the way and reaches the position after `moves`. Calls `read`
    /// with its winner, a cursor at that position, and the map from the asker's frame to the cursor's.
    fn in_strategy<T>(
        &self,
        game: Game,
        moves: &[Point],
        read: impl FnOnce(Color, Cursor, Map) -> T,
    ) -> Result<Option<T>, Error> {
        let mut prefixes = vec![Position::empty(game)];
        for &cell in moves.iter().take(MAX_STONES) {
            let mut next = prefixes[prefixes.len() - 1].clone();
            next.play(cell).map_err(Error::refused)?;
            prefixes.push(next);
        }
        // The longest prefix has the smallest strategy.
        for (length, prefix) in prefixes.iter().enumerate().rev() {
            let (canonical, to_node) = prefix.canonical();
            for strategy in self.strategies(&canonical) {
                let whole = self.shelved(strategy, &canonical)?;
                for map in canonical
                    .symmetries()
                    .into_iter()
                    .map(|symmetry| symmetry.after(to_node))
                {
                    let mut rest: Vec<Point> = moves[length..]
                        .iter()
                        .map(|&cell| map.apply(cell))
                        .collect();
                    let mut tries = rest.len() + MAX_REORDERINGS;
                    if let Some(cursor) = reach(whole.cursor(), &mut rest, &mut tries) {
                        return Ok(Some(read(whole.winner(), cursor, map)));
                    }
                }
            }
        }
        Ok(None)
    }

    fn strategies(&self, canonical: &Position) -> Vec<Strategy> {
        let state = self.state();
        let mut strategies = Vec::new();
        for id in state.graph.nodes_at(canonical) {
            strategies.extend(
                state.graph[id]
                    .proof
                    .is_some()
                    .then_some(Strategy::Proved(id)),
            );
            let others = state.alternatives.iter().filter(|other| other.node == id);
            strategies.extend(others.map(|other| Strategy::Alternative(other.piece)));
        }
        strategies
    }

    fn shelved(&self, strategy: Strategy, canonical: &Position) -> Result<Arc<Certificate>, Error> {
        let shelf = || {
            self.shelf
                .0
                .lock()
                .unwrap_or_else(|poisoned| poisoned.into_inner())
        };
        let shelved = shelf()
            .iter()
            .find(|(theirs, _)| *theirs == strategy)
            .cloned();
        let certificate = match (shelved, strategy) {
            (Some((_, certificate)), _) => certificate,
            (None, Strategy::Alternative(piece)) => {
                let certificate = self.store.piece(piece)?;
                let (_, map) = certificate.position().canonical();
                Arc::new(reframed(certificate, map)?)
            }
            (None, Strategy::Proved(id)) => {
                let pattern = Pattern::of(&self.state().graph, id);
                let pattern = pattern
                    .ok_or_else(|| Error::damaged(format!("the proof of node {id} has a gap")))?;
                Arc::new(pattern.stitch(&self.store, Map::IDENTITY, canonical.clone())?)
            }
        };
        let mut shelf = shelf();
        shelf.retain(|(theirs, _)| *theirs != strategy);
        shelf.push_front((strategy, Arc::clone(&certificate)));
        shelf.truncate(SHELF_LENGTH);
        Ok(certificate)
    }
}

impl Answer {
    fn add_graph(&mut self, graph: &Graph, position: &Position) {
        let verdict = |id: NodeId, to_asker: Map| {
            graph[id]
                .proof
                .as_ref()
                .map_or(Verdict::default(), |proof| Verdict {
                    winner: Some(graph[id].task.winner),
                    play: proof.play.map(|cell| to_asker.apply(cell)),
                })
        };
        let (canonical, map) = position.canonical();
        let to_asker = map.inverse();
        for id in graph.nodes_at(&canonical) {
            self.verdict.improve(verdict(id, to_asker));
            for edge in &graph[id].edges {
                let Some(cell) = edge.step else { continue };
                let child = self.children.entry(to_asker.apply(cell)).or_default();
                child.improve(verdict(edge.child, to_asker.after(edge.map.inverse())));
            }
        }
    }

    fn add_strategy(
        &mut self,
        position: &Position,
        winner: Color,
        cursor: &Cursor,
        to_cursor: Map,
    ) {
        let verdict = |cursor: &Cursor| Verdict {
            winner: Some(winner),
            play: cursor
                .winner_move()
                .map(|cell| to_cursor.inverse().apply(cell)),
        };
        self.verdict = verdict(cursor);
        if position.turn() == winner {
            return;
        }
        let known: Vec<Point> = self.children.keys().copied().collect();
        for cell in replies_to_list(position).into_iter().chain(known) {
            let mut next = cursor.clone();
            if next.play(to_cursor.apply(cell)) {
                self.children
                    .entry(cell)
                    .or_default()
                    .improve(verdict(&next));
            }
        }
    }
}

/// Plays `moves`, whose colours alternate, in any order that the strategy allows: their own first.
fn reach<'a>(cursor: Cursor<'a>, moves: &mut [Point], tries: &mut usize) -> Option<Cursor<'a>> {
    if moves.is_empty() {
        return Some(cursor);
    }
    for index in (0..moves.len()).step_by(2) {
        if cursor
            .winner_move()
            .is_some_and(|play| play != moves[index])
        {
            continue;
        }
        *tries = tries.checked_sub(1)?;
        moves.swap(0, index);
        let mut next = cursor.clone();
        if next.play(moves[0])
            && let Some(end) = reach(next, &mut moves[1..], tries)
        {
            return Some(end);
        }
        moves.swap(0, index);
    }
    None
}

/// Every cell, or on the unbounded board those near a stone.
fn replies_to_list(position: &Position) -> BTreeSet<Point> {
    if let Some(cells) = position.game().board.cells() {
        return cells.collect();
    }
    let around = |stone: &Point| {
        let Point { x, y } = *stone;
        (-NEAR..=NEAR).flat_map(move |dy| (-NEAR..=NEAR).map(move |dx| Point::new(x + dx, y + dy)))
    };
    position
        .stones(Color::Black)
        .iter()
        .chain(position.stones(Color::White))
        .flat_map(around)
        .collect()
}

impl Verdict {
    fn improve(&mut self, other: Verdict) {
        if self.winner.is_none() {
            *self = other;
        }
    }
}
