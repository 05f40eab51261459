//! The verdicts on a position and on its moves.

use std::collections::BTreeMap;

use five_game::{Color, Map, Point, Position};
use five_proof::Cursor;
use five_protocol::Task;

use super::covers::Cover;
use super::verdict::Verdict;
use crate::error::Error;
use crate::graph::Edge;
use crate::names::replies_to_list;
use crate::storage::{Archive, Stored, StoredNode};
use crate::tasks::advanced;

/// In the asker's frame.
#[derive(Clone, Default)]
pub struct Answer {
    pub verdict: Verdict,
    pub children: BTreeMap<Point, Verdict>,
    /// Whether workers have searched it for a target, and listed its moves.
    pub is_under_study: bool,
    /// Whether it may rest on a proof that is only in memory.
    pub is_unstored: bool,
    /// By colour, the latest position on the way that he is proved unable to win.
    pub last_refuted: [Option<Position>; 2],
}

impl Answer {
    pub fn list_winning_move(&mut self) {
        if let Some((winner, play)) = self.verdict.winner.zip(self.verdict.play) {
            self.children.insert(play, Verdict::won(winner, None));
        }
    }

    /// Adds the moves that fill the board, and those after which a colour is proved unable to win.
    pub(super) fn add_drawn_moves(&mut self, archive: &Archive, position: &Position) {
        let (game, stones) = (position.game(), position.stone_count() + 1);
        let is_last = (game.board.size()).is_some_and(|size| usize::from(size).pow(2) == stones);
        if !is_last && !archive.no_wins.has_any(game, stones) {
            return;
        }
        for cell in position.legal_moves().unwrap_or_default() {
            let verdict = position.after(cell).map(|after| match after.outcome() {
                Some(outcome) => Verdict::of(outcome, None),
                None => Verdict::by_claims(&archive.no_wins, &after),
            });
            if let Some(verdict) = verdict.filter(|it| !it.cannot_win.is_empty()) {
                self.children.entry(cell).or_default().improve(verdict);
            }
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
                self.verdict
                    .improve(Verdict::won(node.task.winner, proof.play).mapped(to_asker));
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
                    child.improve(Verdict::won(cover.winner, Some(answer)).mapped(to_asker));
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
    Ok((after == Some(task.position))
        .then(|| Verdict::won(task.winner, play.map(|(x, y)| Point::new(x, y))).mapped(to_asker)))
}
