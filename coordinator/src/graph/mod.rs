//! The top of the game graph, in which transposed and mirrored lines meet.

mod catalogue;
mod guide;
mod node;
mod pages;
mod verdicts;

use std::collections::BTreeSet;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use five_game::{Map, Point, Position, Rule};
use five_migrations::schema::{self, NODES_A_PAGE};
use five_migrations::{decode, decode_start, key};
use five_protocol::{Task, WorkerId};

use self::catalogue::Catalogue;
pub use self::guide::{Guide, Marks};
pub use self::node::{Edge, Node, NodeId, PieceId, Proof, Source};
use self::pages::Pages;
use crate::Error;
use crate::schedule::policy::UNSEEN_PASS_SHARE;
use crate::storage::{Store, Stored};

/// With a fifth pass the loser makes five somewhere far away.
const MAX_PASSES: u8 = 4;
/// Bounds the recursion of every walk. No bounded board has as many cells.
pub const MAX_STONES: usize = 700;

pub struct Graph {
    pub pages: Pages,
    pub guide: Guide,
    catalogue: Catalogue,
    /// Nodes to derive afresh, by depth.
    stale: BTreeSet<(usize, NodeId)>,
    /// Nodes of which a proof is being checked.
    under_check: BTreeSet<NodeId>,
    /// Nodes proved since this was last emptied, in their order.
    pub newly_proved: Vec<NodeId>,
    /// The loser's nodes at which one reply's proof may by now serve another.
    pub lending: BTreeSet<NodeId>,
    pieces: usize,
}

impl Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        self.pages.get(id)
    }
}

impl IndexMut<NodeId> for Graph {
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        self.pages.get_mut(id)
    }
}

/// `task` as the graph keeps it, and the map from its frame to the node's.
pub fn canonical(task: &Task) -> (Task, Map) {
    let (position, map) = task.position.canonical();
    (Task { position, ..*task }, map)
}

/// The task after a move or the loser's pass, if there is such a task.
pub fn advanced(task: &Task, step: Option<Point>) -> Option<Task> {
    let mut next = task.clone();
    match step {
        Some(point) => next.position.play(point).ok()?,
        None if task.position.turn() == task.winner || task.passes >= MAX_PASSES => return None,
        None => {
            next.position.pass();
            next.passes += u8::from(!is_pass_free(task));
        }
    }
    (next.position.outcome().is_none() && next.position.stone_count() < MAX_STONES).then_some(next)
}

/// Only freestyle lets a certificate leave the pass out. Under the other rules the pass against the
/// first stone is therefore proved like any reply, and not counted.
fn is_pass_free(task: &Task) -> bool {
    let game = task.position.game();
    game.rule != Rule::Freestyle
        && game.board.size().is_some()
        && task.position.stones(task.winner).len() < 2
}

impl Graph {
    /// Reads the start of each stored node. `cache_bytes` is for the nodes in use.
    pub fn open(store: Store, cache_bytes: usize) -> Result<Graph, Error> {
        let (mut catalogue, mut pieces) = (Catalogue::default(), 0);
        store.scan(&[schema::PAGE], |found, value| {
            let nodes = catalogue.len();
            if nodes % NODES_A_PAGE != 0
                || found != key(schema::PAGE, (nodes / NODES_A_PAGE) as u32)
            {
                return Err(Error::damaged(format!("node {nodes} is missing")));
            }
            for record in decode::<Vec<&[u8]>>(value).map_err(Error::damaged)? {
                let (head, edges): schema::NodeStart =
                    decode_start(record).map_err(Error::damaged)?;
                let id = catalogue.add(&head.task.position);
                catalogue.note_author(id, head.author.map(WorkerId));
                if !edges.is_empty() {
                    catalogue.note_edge(id);
                }
                if head.is_proved {
                    catalogue.note_proof(id);
                    let node: schema::Node = decode(record).map_err(Error::damaged)?;
                    let source = node.proof.map(|proof| proof.source);
                    pieces += usize::from(matches!(source, Some(schema::Source::Piece { .. })));
                }
            }
            Ok(())
        })?;
        Ok(Graph {
            pages: Pages::new(store, catalogue.len(), cache_bytes),
            guide: Guide::default(),
            catalogue,
            stale: BTreeSet::new(),
            under_check: BTreeSet::new(),
            newly_proved: Vec::new(),
            lending: BTreeSet::new(),
            pieces,
        })
    }

    pub fn len(&self) -> usize {
        self.catalogue.len()
    }

    pub fn proved(&self) -> usize {
        self.catalogue.proved()
    }

    /// How many nodes are proved by a stored certificate of their own.
    pub fn pieces(&self) -> usize {
        self.pieces
    }

    /// Needs no read of the store.
    pub fn is_proved(&self, id: NodeId) -> bool {
        self.catalogue.is_proved(id)
    }

    /// Most nodes are, and hold nothing for a visitor. Needs no read of the store.
    pub fn is_open_leaf(&self, id: NodeId) -> bool {
        self.catalogue.is_open_leaf(id)
    }

    /// The node of a task in any frame, and the map to the node's frame.
    pub fn find(&self, task: &Task) -> Option<(NodeId, Map)> {
        let (task, map) = canonical(task);
        Some((self.find_canonical(&task)?, map))
    }

    fn find_canonical(&self, task: &Task) -> Option<NodeId> {
        let mut candidates = self.candidates(&task.position).into_iter();
        candidates.find(|&id| *self[id].task == *task)
    }

    /// The nodes of a canonical position, for either winner and any number of passes. Seldom there
    /// is a node of another position among them.
    pub fn candidates(&self, canonical: &Position) -> Vec<NodeId> {
        self.catalogue.candidates(&canonical.to_record())
    }

    /// Like [`Graph::find`], but makes a missing node, with the given estimate.
    pub fn find_or_add(&mut self, task: &Task, estimate: f32) -> (NodeId, Map) {
        let (task, map) = canonical(task);
        if let Some(id) = self.find_canonical(&task) {
            return (id, map);
        }
        let id = self.catalogue.add(&task.position.to_record());
        self.pages.push(id, Node::new(Arc::new(task), estimate));
        (id, map)
    }

    /// The edge for `step`, made if need be. `None` if the step is illegal or ends the game.
    pub fn link(&mut self, parent: NodeId, step: Option<Point>, estimate: f32) -> Option<Edge> {
        if let Some(edge) = self[parent].edge(step) {
            return Some(edge);
        }
        let (child, map) = self.find_or_add(&advanced(&self[parent].task, step)?, estimate);
        let edge = Edge {
            step,
            child,
            map,
            share: UNSEEN_PASS_SHARE,
            is_wanted: false,
        };
        self[parent].edges.push(edge);
        self.catalogue.note_edge(parent);
        if !self[child].parents.contains(&parent) {
            self[child].parents.push(parent);
            self.pages.mark_unsaved(child);
        }
        self.mark_changed(parent);
        Some(edge)
    }

    /// The wanted edges of a node, with one edge for each set of mirrored moves.
    pub fn wanted(&self, id: NodeId) -> Vec<Edge> {
        let mut edges: Vec<Edge> = self[id]
            .edges
            .iter()
            .filter(|edge| edge.is_wanted)
            .copied()
            .collect();
        // The sort is stable, so the first edge listed stays: a worker's tables know that one.
        edges.sort_by_key(|edge| edge.child);
        edges.dedup_by_key(|edge| edge.child);
        edges
    }

    /// Removes the edges to an open child, which stays in the graph and may be linked again.
    pub fn unlink(&mut self, parent: NodeId, child: NodeId) {
        self[parent].edges.retain(|edge| edge.child != child);
        self[child].parents.retain(|&id| id != parent);
        self.pages.mark_unsaved(child);
        self.mark_changed(parent);
    }

    /// The node at the top of the first parents, and the steps from there down to `id`.
    pub fn line_to(&self, mut id: NodeId) -> (NodeId, Vec<Option<Point>>) {
        let mut steps = Vec::new();
        while let Some(&parent) = self[id].parents.first()
            && let Some(edge) = self[parent].edges.iter().find(|edge| edge.child == id)
        {
            steps.push(edge.step);
            id = parent;
        }
        steps.reverse();
        (id, steps)
    }

    /// Records a proof that the checker has accepted, or that follows from such proofs, for a node
    /// that has none.
    pub fn prove(&mut self, id: NodeId, proof: Proof) {
        assert!(!self.is_proved(id), "other proofs rest on the first one");
        self.pieces += usize::from(proof.source.piece().is_some());
        self[id].proof = Some(proof);
        self.catalogue.note_proof(id);
        self.newly_proved.push(id);
        self.mark_changed(id);
    }

    pub fn set_author(&mut self, id: NodeId, author: Option<WorkerId>) {
        self[id].author = author;
        self.catalogue.note_author(id, author);
        self.mark_changed(id);
    }

    /// The open nodes that hold a worker's hints.
    pub fn written_by(&self, worker: WorkerId) -> Vec<NodeId> {
        self.catalogue.written_by(worker)
    }

    /// Until the check ends, the node is planned with as if it were proved.
    pub fn begin_check(&mut self, id: NodeId) {
        self[id].checks += 1;
        self.under_check.insert(id);
        self.mark_stale(id);
    }

    pub fn end_check(&mut self, id: NodeId) {
        self[id].checks -= 1;
        if self[id].checks == 0 {
            self.under_check.remove(&id);
        }
        self.mark_stale(id);
    }

    /// The nodes that the next coordinator has to derive again, if this one dies now.
    pub fn unsettled(&self) -> Vec<NodeId> {
        let stale = self.stale.iter().map(|&(_, id)| id);
        stale.chain(self.under_check.iter().copied()).collect()
    }

    /// Notes a change to something that is stored.
    pub fn mark_changed(&mut self, id: NodeId) {
        self.pages.mark_unsaved(id);
        self.mark_stale(id);
    }

    pub fn mark_stale(&mut self, id: NodeId) {
        self.stale.insert((self[id].depth(), id));
    }

    /// Carries all changes up to the roots, deepest first, so each node is derived about once.
    pub fn refresh(&mut self) {
        while let Some((_, id)) = self.stale.pop_last() {
            let derived = self.derive(id);
            self[id].remaining = if self[id].checks > 0 { 0.0 } else { derived };
            self.pages.mark_unsaved(id);
            for parent in self[id].parents.clone() {
                if !self.is_proved(parent) {
                    self.mark_stale(parent);
                }
            }
        }
    }
}
