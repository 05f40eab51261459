//! What is known of a position, be it a node of the graph or deep inside a proof.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use five_game::{Color, Game, Map, Outcome, Point, Position};
use five_proof::{Certificate, Cursor};
use five_protocol::Task;
use quick_cache::sync::{Cache, DefaultLifecycle};
use quick_cache::{DefaultHashBuilder, OptionsBuilder, Weighter};

use crate::graph::{Graph, MAX_STONES, Node, PieceId};
use crate::state::State;
use crate::stitch::{Pattern, reframed};
use crate::{Coordinator, Error};

/// Someone who browses a proof asks about the same few strategies again and again.
const SHELF_LENGTH: usize = 256;
/// About 150 MB. A larger strategy takes nearly all of the room.
const SHELF_NODES: usize = 1_000_000;
/// The cache would not admit what fills it, and that is the dearest to stitch again.
const MAX_WEIGHT: u64 = SHELF_NODES as u64 / 20 * 19;
/// The moves that may be tried in search of another order that leads to the same position.
const MAX_REORDERINGS: usize = 500;
const NEAR: i32 = 2;

/// A whole strategy for a node.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Strategy {
    task: Arc<Task>,
    /// `None` for the node's own proof.
    alternative: Option<PieceId>,
}

/// A strategy for the position after the first `length` moves.
struct Start {
    length: usize,
    to_node: Map,
    strategy: Strategy,
}

/// What the graph alone tells of a position, which is quickly found.
pub struct Survey {
    pub position: Position,
    moves: Vec<Point>,
    pub answer: Answer,
    /// The latest first, which has the smallest strategy.
    starts: Vec<Start>,
}

impl Survey {
    /// Whether the answer needs no stored proof.
    pub fn is_complete(&self) -> bool {
        self.starts.is_empty() || self.answer.verdict.play.is_some()
    }
}

/// The strategies used last, stitched and in their nodes' frames.
pub struct Shelf(Cache<Strategy, Arc<Certificate>, ByNodes>);

#[derive(Clone)]
struct ByNodes;

impl Weighter<Strategy, Arc<Certificate>> for ByNodes {
    fn weight(&self, _: &Strategy, certificate: &Arc<Certificate>) -> u64 {
        (certificate.nodes().len().max(SHELF_NODES / SHELF_LENGTH) as u64).min(MAX_WEIGHT)
    }
}

impl Shelf {
    /// A crowd that asks for one strategy waits for the first to stitch it.
    fn get(
        &self,
        strategy: &Strategy,
        stitch: impl FnOnce() -> Result<Certificate, Error>,
    ) -> Result<Arc<Certificate>, Error> {
        self.0.get_or_insert_with(strategy, || {
            let certificate = Arc::new(stitch()?);
            // A full cache keeps what is old, and has room only for a small newcomer.
            let weight = ByNodes.weight(strategy, &certificate);
            if weight > MAX_WEIGHT / 32 && self.0.weight() + weight > MAX_WEIGHT {
                self.0.retain(|_, _| false);
            }
            Ok(certificate)
        })
    }
}

impl Default for Shelf {
    fn default() -> Shelf {
        let options = OptionsBuilder::new()
            .estimated_items_capacity(SHELF_LENGTH)
            .weight_capacity(SHELF_NODES as u64)
            // Each shard would have only its part of the room.
            .shards(1)
            .build();
        Shelf(Cache::with_options(
            options.expect("both capacities are set"),
            ByNodes,
            DefaultHashBuilder::default(),
            DefaultLifecycle::default(),
        ))
    }
}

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
    pub(crate) fn survey(&self, game: Game, moves: &[Point]) -> Result<Survey, Error> {
        let mut position = Position::empty(game);
        let mut prefixes = vec![position.canonical()];
        for &cell in moves {
            position.play(cell).map_err(Error::refused)?;
            if prefixes.len() <= MAX_STONES {
                prefixes.push(position.canonical());
            }
        }
        let (mut answer, mut starts) = (Answer::default(), Vec::new());
        match position.outcome() {
            Some(Outcome::Won(color)) => answer.verdict.winner = Some(color),
            Some(Outcome::Draw) => {}
            None => {
                self.with_state(|state| {
                    if let Some((canonical, map)) = prefixes.get(moves.len()) {
                        answer.add_graph(&state.graph, canonical, map.inverse());
                    }
                    for (length, (canonical, to_node)) in prefixes.iter().enumerate().rev() {
                        starts.extend(strategies(state, canonical).into_iter().map(|strategy| {
                            Start {
                                length,
                                to_node: *to_node,
                                strategy,
                            }
                        }));
                    }
                })?
            }
        }
        Ok(Survey {
            position,
            moves: moves.to_vec(),
            answer,
            starts,
        })
    }

    pub(crate) fn answer(&self, mut survey: Survey) -> Result<Answer, Error> {
        let is_complete = survey.is_complete();
        let mut answer = std::mem::take(&mut survey.answer);
        if !is_complete {
            self.in_strategy(&survey, |winner, cursor, map| {
                answer.add_strategy(&survey.position, winner, &cursor, map)
            })?;
        }
        answer.list_winning_move();
        Ok(answer)
    }

    /// The certificate of a position that some stored strategy reaches.
    pub(crate) fn certificate_after(&self, survey: &Survey) -> Result<Option<Certificate>, Error> {
        let found = self.in_strategy(survey, |_, cursor, map| {
            Some(reframed(cursor.certificate()?, map.inverse()))
        })?;
        found.flatten().transpose()
    }

    /// Finds a strategy that starts on the way and reaches the position. Calls `read` with its winner,
    /// a cursor at that position, and the map from the asker's frame to the cursor's.
    pub(crate) fn in_strategy<T>(
        &self,
        survey: &Survey,
        read: impl FnOnce(Color, Cursor, Map) -> T,
    ) -> Result<Option<T>, Error> {
        // Whoever walks down a proof would else have each part of it stitched anew.
        let mut starts: Vec<&Start> = survey.starts.iter().collect();
        starts.sort_by_cached_key(|start| !self.shelf.0.contains_key(&start.strategy));
        for start in starts {
            let whole = (self.shelf).get(&start.strategy, || self.stitched(&start.strategy))?;
            for symmetry in start.strategy.task.position.symmetries() {
                let map = symmetry.after(start.to_node);
                let rest = survey.moves[start.length..].iter();
                let mut rest: Vec<Point> = rest.map(|&cell| map.apply(cell)).collect();
                let mut tries = rest.len() + MAX_REORDERINGS;
                if let Some(cursor) = reach(whole.cursor(), &mut rest, &mut tries) {
                    return Ok(Some(read(whole.winner(), cursor, map)));
                }
            }
        }
        Ok(None)
    }

    fn stitched(&self, strategy: &Strategy) -> Result<Certificate, Error> {
        let Strategy { task, alternative } = strategy;
        Ok(match *alternative {
            Some(piece) => {
                let certificate = self.journal.piece(piece)?;
                let (_, map) = certificate.position().canonical();
                reframed(certificate, map)?
            }
            None => {
                let pattern =
                    |state: &mut State| Pattern::of(&state.graph, state.graph.find(task)?.0);
                let pattern = self
                    .with_state(pattern)?
                    .ok_or_else(|| Error::damaged("a proof has a gap"))?;
                pattern.stitch(&self.journal, Map::IDENTITY, task.position.clone())?
            }
        })
    }
}

fn strategies(state: &State, canonical: &Position) -> Vec<Strategy> {
    let mut strategies = Vec::new();
    let candidates = state.graph.candidates(canonical).into_iter();
    for id in candidates.filter(|&id| state.graph.is_proved(id)) {
        let task = state.graph.pages.peek(id, |node| Arc::clone(&node.task));
        if task.position == *canonical {
            let others = state.alternatives.iter().filter(|other| other.node == id);
            let all = [None]
                .into_iter()
                .chain(others.map(|other| Some(other.piece)));
            strategies.extend(all.map(|alternative| Strategy {
                task: Arc::clone(&task),
                alternative,
            }));
        }
    }
    strategies
}

impl Answer {
    pub fn list_winning_move(&mut self) {
        if let Verdict {
            winner,
            play: Some(play),
        } = self.verdict
        {
            self.children.insert(play, Verdict { winner, play: None });
        }
    }

    fn add_graph(&mut self, graph: &Graph, canonical: &Position, to_asker: Map) {
        let verdict = |node: &Node, to_asker: Map| {
            node.proof
                .as_ref()
                .map_or(Verdict::default(), |proof| Verdict {
                    winner: Some(node.task.winner),
                    play: proof.play.map(|cell| to_asker.apply(cell)),
                })
        };
        let mut add = |node: &Node| {
            if node.position() != canonical {
                return;
            }
            self.verdict.improve(verdict(node, to_asker));
            for edge in &node.edges {
                let Some(cell) = edge.step else { continue };
                let child = self.children.entry(to_asker.apply(cell)).or_default();
                if graph.is_proved(edge.child) {
                    let to_asker = to_asker.after(edge.map.inverse());
                    child.improve(graph.pages.peek(edge.child, |node| verdict(node, to_asker)));
                }
            }
        };
        for id in graph.candidates(canonical) {
            if !graph.is_open_leaf(id) {
                graph.pages.peek(id, &mut add);
            }
        }
    }

    pub fn add_strategy(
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
pub fn replies_to_list(position: &Position) -> BTreeSet<Point> {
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
    pub fn improve(&mut self, other: Verdict) {
        if self.winner.is_none() {
            *self = other;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_strategy_takes_the_place_of_another_at_once() {
        let text = "five-proof 1\nrule freestyle\nboard 15\nblack\nwhite\nturn black\nwinner black\n0 7,7\n";
        let small = Certificate::read(text.as_bytes()).unwrap();
        let (position, winner) = (small.position(), small.winner());
        let nodes = vec![small.nodes()[0].clone(); SHELF_NODES / 5 * 3];
        let large = Certificate::new(position.clone(), winner, nodes).unwrap();
        let shelf = Shelf::default();
        for passes in [0, 1, 0] {
            let task = Task {
                position: position.clone(),
                winner,
                passes,
            };
            let strategy = Strategy {
                task: Arc::new(task),
                alternative: None,
            };
            shelf.get(&strategy, || Ok(large.clone())).unwrap();
            let again = shelf.get(&strategy, || Err(Error::damaged("stitched twice")));
            assert!(again.is_ok());
        }
    }
}
