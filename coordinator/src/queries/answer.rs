//! The verdicts on a position and on its moves.

use std::collections::BTreeMap;

use five_game::{Color, Map, Point, Position};
use five_proof::Cursor;
use five_protocol::Task;

use super::covers::Cover;
use crate::error::Error;
use crate::graph::Edge;
use crate::names::replies_to_list;
use crate::storage::{Archive, Stored, StoredNode};
use crate::tasks::advanced;

#[derive(Clone, Copy, Default)]
pub struct Verdict {
    pub winner: Option<Color>,
    /// The winner's move, if he is to move.
    pub play: Option<Point>,
}

/// In the asker's frame.
#[derive(Clone, Default)]
pub struct Answer {
    pub verdict: Verdict,
    pub children: BTreeMap<Point, Verdict>,
    /// Whether workers have searched it for a target, and listed its moves.
    pub is_under_study: bool,
    /// Whether it may rest on a proof that is only in memory.
    pub is_unstored: bool,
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

    pub(super) fn add_graph(
        &mut self,
        archive: &Archive,
        canonical: &Position,
        to_asker: Map,
    ) -> Result<(), Error> {
        for id in archive.candidates(canonical) {
            let node = archive.node(id)?;
            let Some(node) = node.filter(|node| node.task.position == *canonical) else {
                continue;
            };
            if let Some(proof) = &node.proof {
                self.verdict.improve(Verdict {
                    winner: Some(node.task.winner),
                    play: proof.play.map(|cell| to_asker.apply(cell)),
                });
            }
            self.is_under_study |= node.proof.is_none() && !node.edges.is_empty();
            let in_proof = node.proof.iter().flat_map(|proof| proof.source.edges());
            for edge in node.edges.iter().chain(in_proof) {
                if let Some(cell) = edge.step {
                    let child = self.children.entry(to_asker.apply(cell)).or_default();
                    child.improve(
                        verdict_after(archive, &node, edge, to_asker)?.unwrap_or_default(),
                    );
                }
            }
        }
        if self.verdict.winner.is_none() {
            self.add_covers(archive, canonical, to_asker)?;
        }
        Ok(())
    }

    /// Adds the moves that lose as the mover's pass does.
    pub(super) fn add_covers(
        &mut self,
        archive: &Archive,
        canonical: &Position,
        to_asker: Map,
    ) -> Result<(), Error> {
        for cover in Cover::all(archive, canonical)? {
            let goes_on = |cell| (canonical.after(cell)).is_some_and(|it| it.outcome().is_none());
            let listed = self
                .children
                .keys()
                .map(|&cell| to_asker.inverse().apply(cell));
            for cell in Vec::from_iter(replies_to_list(canonical).into_iter().chain(listed)) {
                if let Some(answer) = cover.answer(cell).filter(|_| goes_on(cell)) {
                    let child = self.children.entry(to_asker.apply(cell)).or_default();
                    child.improve(Verdict {
                        winner: Some(cover.winner),
                        play: Some(to_asker.apply(answer)),
                    });
                }
            }
        }
        Ok(())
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

/// The edge's child may have been collected since, and its id be another node's.
fn verdict_after(
    archive: &Archive,
    parent: &StoredNode,
    edge: &Edge,
    to_asker: Map,
) -> Result<Option<Verdict>, Error> {
    if !archive.is_proved(edge.child) {
        return Ok(None);
    }
    let Some(child) = archive.record(edge.child)? else {
        return Ok(None);
    };
    let task = Task::from_record(child.head.task)?;
    let after = advanced(&parent.task, edge.step);
    let after = after.and_then(|after| after.position.mapped(edge.map).ok());
    let play = child.proof.and_then(|proof| proof.findings.play);
    let to_asker = to_asker.after(edge.map.inverse());
    Ok((after == Some(task.position)).then(|| Verdict {
        winner: Some(task.winner),
        play: play.map(|(x, y)| to_asker.apply(Point::new(x, y))),
    }))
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
