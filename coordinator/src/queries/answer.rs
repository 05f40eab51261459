//! The verdicts on a position and on its moves.

use std::collections::{BTreeMap, BTreeSet};

use five_game::{Color, Map, Point, Position};
use five_proof::Cursor;

use crate::graph::{Graph, Node};

const NEAR: i32 = 2;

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

    pub(super) fn add_graph(&mut self, graph: &Graph, canonical: &Position, to_asker: Map) {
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
        let verdict = |cursor: &Cursor| Verdict::at(cursor, winner, to_cursor);
        self.verdict = verdict(cursor);
        if position.turn() == winner {
            return;
        }
        let known: Vec<Point> = self.children.keys().copied().collect();
        for cell in replies_to_list(position).into_iter().chain(known) {
            // The graph's word saves the opening of a proof.
            if (self.children.get(&cell)).is_some_and(|child| child.winner.is_some()) {
                continue;
            }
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
    pub(super) fn at(cursor: &Cursor, winner: Color, to_cursor: Map) -> Verdict {
        Verdict {
            winner: Some(winner),
            play: (cursor.winner_move()).map(|cell| to_cursor.inverse().apply(cell)),
        }
    }

    pub fn improve(&mut self, other: Verdict) {
        if self.winner.is_none() {
            *self = other;
        }
    }
}
