//! The top of the game graph, in which transposed and mirrored lines meet.

use std::collections::{BTreeSet, HashMap};
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use five_game::{Color, Map, Point, Position, Rule};
use five_protocol::Task;

use crate::node::{Edge, Node, NodeId, Proof};
use crate::policy::UNSEEN_PASS_SHARE;

/// With a fifth pass the loser makes five somewhere far away.
const MAX_PASSES: u8 = 4;
/// Bounds the recursion of every walk. No bounded board has as many cells.
pub const MAX_STONES: usize = 700;

#[derive(Default)]
pub struct Graph {
    nodes: Vec<Node>,
    /// Exact positions under a randomly seeded hash, so nobody can make two of them meet.
    ids: HashMap<Arc<Task>, NodeId>,
    /// Nodes to derive afresh, by depth.
    stale: BTreeSet<(usize, NodeId)>,
    /// Nodes that differ from their stored records.
    pub unsaved: BTreeSet<NodeId>,
    /// The loser's nodes at which one reply's proof may by now serve another.
    pub lending: BTreeSet<NodeId>,
    proved: usize,
    pieces: usize,
}

impl Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }
}

impl IndexMut<NodeId> for Graph {
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id as usize]
    }
}

/// `task` as the graph keeps it, and the map from its frame to the node's.
fn canonical(task: &Task) -> (Task, Map) {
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
    /// Takes stored nodes, in the order of their ids, and derives what is not stored.
    pub fn restore(nodes: Vec<Node>) -> Graph {
        let mut graph = Graph {
            nodes,
            ..Graph::default()
        };
        for id in 0..graph.len() as NodeId {
            graph.ids.insert(Arc::clone(&graph[id].task), id);
            graph.count_proof(id);
            graph[id].trail = graph[id].ants as f32;
            for edge in graph[id].edges.clone() {
                graph.adopt(id, edge.child);
            }
            graph.mark_stale(id);
        }
        graph.refresh();
        graph
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn proved(&self) -> usize {
        self.proved
    }

    /// How many nodes are proved by a stored certificate of their own.
    pub fn pieces(&self) -> usize {
        self.pieces
    }

    /// The node of a task in any frame, and the map to the node's frame.
    pub fn find(&self, task: &Task) -> Option<(NodeId, Map)> {
        let (task, map) = canonical(task);
        Some((*self.ids.get(&task)?, map))
    }

    /// The nodes of a canonical position, for either winner and any number of passes.
    pub fn nodes_at(&self, canonical: &Position) -> Vec<NodeId> {
        let mut task = Task {
            position: canonical.clone(),
            winner: Color::Black,
            passes: 0,
        };
        let kinds =
            (0..=MAX_PASSES).flat_map(|passes| [(Color::Black, passes), (Color::White, passes)]);
        let find = |kind| {
            (task.winner, task.passes) = kind;
            self.ids.get(&task).copied()
        };
        kinds.filter_map(find).collect()
    }

    /// Like [`Graph::find`], but makes a missing node, with the given estimate.
    pub fn find_or_add(&mut self, task: &Task, estimate: f32) -> (NodeId, Map) {
        let (task, map) = canonical(task);
        if let Some(&id) = self.ids.get(&task) {
            return (id, map);
        }
        let (id, task) = (self.len() as NodeId, Arc::new(task));
        self.ids.insert(Arc::clone(&task), id);
        self.nodes.push(Node::new(task, estimate));
        self.mark_changed(id);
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
        self.adopt(parent, child);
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

    /// Records a proof that the checker has accepted, or that follows from such proofs.
    /// Returns false, and keeps the old one, if the node has a proof already.
    pub fn prove(&mut self, id: NodeId, proof: Proof) -> bool {
        if self[id].proof.is_some() {
            return false;
        }
        self[id].proof = Some(proof);
        self.count_proof(id);
        self.mark_changed(id);
        true
    }

    /// Notes a change to something that is stored.
    pub fn mark_changed(&mut self, id: NodeId) {
        self.unsaved.insert(id);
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
            for parent in self[id].parents.clone() {
                self.mark_stale(parent);
            }
        }
    }

    fn count_proof(&mut self, id: NodeId) {
        if let Some(proof) = &self.nodes[id as usize].proof {
            self.proved += 1;
            self.pieces += usize::from(proof.source.piece().is_some());
        }
    }

    fn adopt(&mut self, parent: NodeId, child: NodeId) {
        if !self[child].parents.contains(&parent) {
            self[child].parents.push(parent);
        }
    }
}
