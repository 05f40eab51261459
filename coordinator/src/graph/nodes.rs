//! The nodes. Those that the open work needs are *held* in memory. Of any other proved one only a
//! hash stays, by which it is known again and asked for.

use std::collections::BTreeSet;
use std::ops::Index;

use five_game::{Map, Point};
use five_proof::Zone;
use five_protocol::Task;

use super::catalogue::{Catalogue, Key, hash_of};
use super::node::{Node, PackedTask};
use super::proof::{Edge, NodeId, Proof, justify};
use crate::tasks::{advanced, canonical};

enum Slot {
    Free,
    /// With the hash of its task.
    PutAway(u64),
    Held(Box<Node>),
}

#[derive(Default)]
pub struct Graph {
    slots: Vec<Slot>,
    catalogue: Catalogue,
    free: Vec<NodeId>,
    /// Nodes that were put away and are needed again.
    missing: BTreeSet<NodeId>,
    open: usize,
    proved: usize,
    held_proofs: usize,
    pieces: usize,
}

impl Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        self.get(id).expect("the node is held")
    }
}

impl Graph {
    pub fn get(&self, id: NodeId) -> Option<&Node> {
        match self.slots.get(id as usize)? {
            Slot::Held(node) => Some(node),
            _ => None,
        }
    }

    fn node_mut(&mut self, id: NodeId) -> &mut Node {
        match &mut self.slots[id as usize] {
            Slot::Held(node) => node,
            _ => panic!("node {id} is not held"),
        }
    }

    /// All ids are below this.
    pub fn id_limit(&self) -> NodeId {
        self.slots.len() as NodeId
    }

    pub fn held(&self) -> impl Iterator<Item = NodeId> {
        (0..self.id_limit()).filter(|&id| self.get(id).is_some())
    }

    pub fn open(&self) -> usize {
        self.open
    }

    pub fn proved(&self) -> usize {
        self.proved
    }

    pub fn held_proofs(&self) -> usize {
        self.held_proofs
    }

    /// How many nodes are proved by a stored certificate of their own.
    pub fn pieces(&self) -> usize {
        self.pieces
    }

    pub fn is_proved(&self, id: NodeId) -> bool {
        match &self.slots[id as usize] {
            Slot::Free => false,
            Slot::PutAway(_) => true,
            Slot::Held(node) => node.is_proved,
        }
    }

    /// The held node of a task in any frame, and the map to the node's frame.
    pub fn find(&self, task: &Task) -> Option<(NodeId, Map)> {
        let (task, map) = canonical(task);
        let id = self.find_canonical(&task, &PackedTask::of(&task))?;
        self.get(id).map(|_| (id, map))
    }

    /// Whether a task in any frame is proved, be its node held or not.
    pub fn has_proof_of(&self, task: &Task) -> bool {
        let (task, _) = canonical(task);
        (self.find_canonical(&task, &PackedTask::of(&task))).is_some_and(|id| self.is_proved(id))
    }

    fn find_canonical(&self, task: &Task, packed: &PackedTask) -> Option<NodeId> {
        let mut candidates = (self.catalogue.candidates(Key::of(&task.position))).into_iter();
        candidates.find(|&id| match &self.slots[id as usize] {
            Slot::Free => false,
            Slot::PutAway(hash) => *hash == hash_of(task),
            Slot::Held(node) => node.packed == *packed,
        })
    }

    /// The held nodes of a position, for either winner and any number of passes.
    pub fn at(&self, key: Key) -> Vec<NodeId> {
        let mut ids = self.catalogue.candidates(key);
        ids.retain(|&id| self.get(id).is_some_and(|node| node.key() == key));
        ids
    }

    /// Like [`Graph::find`], but holds a node that is not held.
    pub fn find_or_add(&mut self, task: &Task) -> (NodeId, Map) {
        let (task, map) = canonical(task);
        let (packed, key) = (PackedTask::of(&task), Key::of(&task.position));
        let Some(id) = self.find_canonical(&task, &packed) else {
            let id = self.free.pop().unwrap_or(self.id_limit());
            self.add_open(id, Node::new(packed, key));
            return (id, map);
        };
        if self.get(id).is_none() {
            self.hold_again(id, Node::new(packed, key));
        }
        (id, map)
    }

    fn fill(&mut self, id: NodeId, key: Key, slot: Slot) {
        let limit = self.slots.len().max(id as usize + 1);
        self.slots.resize_with(limit, || Slot::Free);
        self.slots[id as usize] = slot;
        self.catalogue.insert(id, key);
    }

    fn add_open(&mut self, id: NodeId, node: Node) {
        self.fill(id, node.key(), Slot::Held(Box::new(node)));
        self.open += 1;
    }

    fn hold_again(&mut self, id: NodeId, mut node: Node) {
        node.is_proved = true;
        self.slots[id as usize] = Slot::Held(Box::new(node));
        self.missing.insert(id);
        self.held_proofs += 1;
    }

    /// The nodes that wait for [`Graph::take_back`].
    pub fn missing(&self) -> impl Iterator<Item = NodeId> {
        self.missing.iter().copied()
    }

    pub fn is_missing(&self, id: NodeId) -> bool {
        self.missing.contains(&id)
    }

    /// Gives a node that was put away its proof again. Only here is its whole task compared, so
    /// nothing can come to rest on a hash alone.
    pub fn take_back(&mut self, id: NodeId, task: &Task, proof: Proof) {
        let packed = PackedTask::of(task);
        if matches!(self.slots[id as usize], Slot::PutAway(_)) {
            self.hold_again(id, Node::new(PackedTask::of(task), Key::of(&task.position)));
        }
        if self.missing.remove(&id) {
            let node = self.node_mut(id);
            assert!(node.packed == packed, "node {id} is stored as another task");
            node.proof = Some(Box::new(proof));
        }
    }

    /// The edge for `step`, made last if need be. `None` if the step is illegal or ends the game.
    pub fn link(&mut self, parent: NodeId, step: Option<Point>) -> Option<Edge> {
        if let Some(edge) = self[parent].edge(step) {
            return Some(edge);
        }
        let (child, map) = self.find_or_add(&advanced(self[parent].task(), step)?);
        let edge = Edge { step, child, map };
        self.restore_edge(parent, edge);
        Some(edge)
    }

    /// Removes the edges to a child, which stays in the graph and may be linked again.
    pub fn unlink(&mut self, parent: NodeId, child: NodeId) {
        (self.node_mut(parent).edges).retain(|edge| edge.child != child);
        self.node_mut(child).parents.retain(|&id| id != parent);
    }

    pub fn unlink_all(&mut self, parent: NodeId) {
        for edge in std::mem::take(&mut self.node_mut(parent).edges) {
            (self.node_mut(edge.child).parents).retain(|&id| id != parent);
        }
    }

    /// Forgets an open node, or puts a proved one away. It may have no edges, in or out.
    pub fn release(&mut self, id: NodeId) {
        let node = &self[id];
        assert!(node.edges.is_empty() && node.parents.is_empty());
        if node.is_proved {
            self.slots[id as usize] = Slot::PutAway(hash_of(&node.to_task()));
            self.missing.remove(&id);
            self.held_proofs -= 1;
        } else {
            self.slots[id as usize] = Slot::Free;
            self.catalogue.remove(id);
            self.free.push(id);
            self.open -= 1;
        }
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
        let node = self.node_mut(id);
        (node.is_proved, node.proof) = (true, Some(Box::new(proof)));
        self.open -= 1;
        self.proved += 1;
        self.held_proofs += 1;
    }

    /// The proof that the children behind `edges` give a node, if they give one.
    pub fn justify(&self, id: NodeId, edges: &[Edge]) -> Option<Proof> {
        let child = |&edge: &Edge| Some((edge, self[edge.child].proof()?));
        let children: Option<Vec<_>> = edges.iter().map(child).collect();
        justify(self[id].task(), &children?)
    }

    /// The zone of a proved child, in its parent's frame.
    pub fn zone_through(&self, edge: Edge) -> Option<Zone> {
        Some(self[edge.child].proof()?.zone.mapped(edge.map.inverse()))
    }

    /// The replies that the proved pass of the loser's node does not answer.
    pub fn open_replies(&self, id: NodeId) -> Option<Vec<Point>> {
        let zone = self.zone_through(self[id].edge(None)?)?;
        zone.open_replies(self[id].position())
    }
}

/// For a graph that is read back.
impl Graph {
    pub fn restore_open(&mut self, id: NodeId, task: &Task) {
        self.add_open(id, Node::new(PackedTask::of(task), Key::of(&task.position)));
    }

    pub fn restore_proved(&mut self, id: NodeId, task: &Task, is_piece: bool) {
        self.fill(id, Key::of(&task.position), Slot::PutAway(hash_of(task)));
        self.proved += 1;
        self.pieces += usize::from(is_piece);
    }

    /// Both ends are held.
    pub fn restore_edge(&mut self, parent: NodeId, edge: Edge) {
        self.node_mut(parent).edges.push(edge);
        let parents = &mut self.node_mut(edge.child).parents;
        if !parents.contains(&parent) {
            parents.reserve_exact(1);
            parents.push(parent);
        }
    }

    /// Lets new nodes take the ids that are still free, the lowest first.
    pub fn end_restoring(&mut self) {
        let is_free = |&id: &NodeId| matches!(self.slots[id as usize], Slot::Free);
        self.free = (0..self.id_limit()).rev().filter(is_free).collect();
    }
}
