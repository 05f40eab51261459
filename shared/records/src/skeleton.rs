//! A certificate's *skeleton*: the moves above its largest branches, as a library of hints.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use five_game::{Color, Outcome, Point};
use five_proof::{Certificate, Cursor};
use foldhash::HashSet;

use crate::format::size_of;
use crate::limits::{MAX_LIBRARY_MOVES, MAX_LIBRARY_PLIES};
use crate::proof_tree::replies;
use crate::stones::Stones;
use crate::tree::{LOST_LABEL, WON_LABEL};
use crate::{Move, NodeId, Record, Tree, WriteError, order};

/// A reply, or the pass, that is not yet in the skeleton.
struct Branch<'a> {
    parent: NodeId,
    reply: Option<Point>,
    /// After the reply.
    cursor: Cursor<'a>,
    ply: usize,
}

struct Builder<'a> {
    tree: Tree,
    winner: Color,
    /// For each node of the certificate, the nodes of its tree once all links are written out.
    sizes: Vec<u64>,
    branches: Vec<Option<Branch<'a>>>,
    /// Sizes and indexes of the branches. Of equal ones, the first found comes first.
    largest: BinaryHeap<(u64, Reverse<usize>)>,
}

impl Record {
    /// At most `moves` moves of a certificate, of both sides together, after a line that leads to its
    /// position. The record claims a win, so check the certificate first.
    pub fn skeleton(certificate: &Certificate, moves: usize) -> Result<Record, WriteError> {
        let (position, winner) = (certificate.position(), certificate.winner());
        size_of(position.game().board)?;
        let (start, _) = Stones::of(position)
            .and_then(|stones| order::find(&stones, &[]))
            .ok_or_else(|| {
                WriteError("a library starts from the empty board, and no game leads to the certificate's position".into())
            })?;
        let room = MAX_LIBRARY_MOVES - start.len();
        if !(1..=room).contains(&moves) {
            return Err(WriteError(format!(
                "a skeleton may have from 1 to {room} moves"
            )));
        }
        // The verdict holds for the last move of the line, and says nothing of those before.
        let before = &start[..start.len().saturating_sub(1)];
        let mut record = Record::from_moves(position.game(), before);
        let mut root = record.tree.main_line().last().unwrap_or(NodeId::ROOT);
        let mut builder = Builder {
            tree: record.tree,
            winner,
            sizes: sizes(certificate),
            branches: Vec::new(),
            largest: BinaryHeap::new(),
        };
        if let Some(&last) = start.last() {
            root = builder.add(root, position.turn().opponent(), Some(last));
        }
        builder.go_on(root, certificate.cursor(), start.len());
        builder.grow(start.len() + moves);
        record.tree = builder.tree;
        record.result = Some(Outcome::Won(winner));
        Ok(record)
    }
}

fn sizes(certificate: &Certificate) -> Vec<u64> {
    let mut sizes: Vec<u64> = Vec::with_capacity(certificate.nodes().len());
    for node in certificate.nodes() {
        let below = node.links().map(|link| sizes[link.node as usize]);
        sizes.push(below.fold(1, u64::saturating_add));
    }
    sizes
}

impl<'a> Builder<'a> {
    /// Takes the largest branches first. Another order of the same moves, or their mirror image, is left out.
    fn grow(&mut self, moves: usize) {
        let (mut seen, mut count) = (HashSet::default(), self.tree.move_count());
        while count + 2 <= moves
            && let Some((_, Reverse(index))) = self.largest.pop()
            && let Some(branch) = self.branches[index].take()
        {
            if seen.insert(branch.cursor.position().canonical().0) {
                let node = self.add(branch.parent, self.winner.opponent(), branch.reply);
                self.go_on(node, branch.cursor, branch.ply + 1);
                count += 2;
            }
        }
    }

    /// Adds the winner's move if it is his turn, and lists the replies.
    fn go_on(&mut self, mut node: NodeId, mut cursor: Cursor<'a>, mut ply: usize) {
        if let Some(cell) = cursor.winner_move() {
            cursor.play(cell);
            (node, ply) = (self.add(node, self.winner, Some(cell)), ply + 1);
        }
        let position = cursor.position();
        if ply + 2 > MAX_LIBRARY_PLIES || position.outcome().is_some() {
            return;
        }
        for (reply, cursor) in replies(&cursor, position.five_points(self.winner)) {
            if cursor.winner_move().is_some() {
                let size = self.sizes[cursor.node_id() as usize];
                self.largest.push((size, Reverse(self.branches.len())));
                self.branches.push(Some(Branch {
                    parent: node,
                    reply,
                    cursor,
                    ply,
                }));
            }
        }
    }

    fn add(&mut self, parent: NodeId, color: Color, point: Option<Point>) -> NodeId {
        let label = if color == self.winner {
            WON_LABEL
        } else {
            LOST_LABEL
        };
        let labels = &mut self.tree.notes_mut(parent).labels;
        labels.extend(point.map(|cell| (cell, label.into())));
        self.tree.add(parent, Some(Move { color, point }))
    }
}
