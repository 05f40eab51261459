//! The graph with an estimate beside each held node. Every change goes through here, so that the
//! two stay in step.

use std::collections::BTreeSet;
use std::ops::{Index, IndexMut};

use five_game::{Map, Point};
use five_protocol::{Task, WorkerId};

use super::estimate::{Choice, Estimate, UNSEEN_PASS_SHARE};
use super::guide::{Guide, Marks};
use crate::graph::{Graph, Key, Node, NodeId, Proof};

#[derive(Default)]
pub struct Colony {
    pub(super) graph: Graph,
    pub(super) estimates: Vec<Option<Box<Estimate>>>,
    pub guide: Guide,
    /// Nodes to derive afresh, by depth.
    pub(super) stale: BTreeSet<(u32, NodeId)>,
    /// Those that differ from the store, where a proved one is written once.
    pub(super) unsaved: BTreeSet<NodeId>,
    /// Nodes of which a proof is being checked.
    pub(super) under_check: BTreeSet<NodeId>,
    /// Nodes proved since this was last emptied, in their order.
    pub newly_proved: Vec<NodeId>,
    /// The loser's nodes at which one reply's proof may by now serve another.
    pub reusable: BTreeSet<NodeId>,
}

impl Index<NodeId> for Colony {
    type Output = Estimate;

    fn index(&self, id: NodeId) -> &Estimate {
        (self.estimates[id as usize].as_deref()).expect("the node is held")
    }
}

impl IndexMut<NodeId> for Colony {
    fn index_mut(&mut self, id: NodeId) -> &mut Estimate {
        (self.estimates[id as usize].as_deref_mut()).expect("the node is held")
    }
}

impl Colony {
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.graph[id]
    }

    pub fn is_proved(&self, id: NodeId) -> bool {
        self.graph.is_proved(id)
    }

    /// The node of a task in any frame, and the map to the node's frame. A new one gets the `estimate`.
    pub fn find_or_add(&mut self, task: &Task, estimate: f32) -> (NodeId, Map) {
        let (id, map) = self.graph.find_or_add(task);
        self.accompany(id, estimate);
        (id, map)
    }

    /// Gives a node its estimate, unless it has one.
    pub(super) fn accompany(&mut self, id: NodeId, estimate: f32) {
        let limit = self.graph.id_limit() as usize;
        self.estimates.resize_with(limit, || None);
        if self.estimates[id as usize].is_none() {
            let remaining = if self.is_proved(id) { 0.0 } else { estimate };
            self.estimates[id as usize] = Some(Box::new(Estimate {
                estimate,
                remaining,
                ..Estimate::default()
            }));
            self.mark_unsaved(id);
        }
    }

    /// For a node of [`Graph::missing`].
    pub fn take_back(&mut self, id: NodeId, task: &Task, proof: Proof) {
        self.graph.take_back(id, task, proof);
        self.accompany(id, 0.0);
        self.mark_stale(id);
    }

    /// The edge for `step`, made if need be. `None` if the step is illegal or ends the game.
    pub fn link(&mut self, parent: NodeId, step: Option<Point>, estimate: f32) -> Option<Choice> {
        if let Some(choice) = self.choice(parent, step) {
            return Some(choice);
        }
        let edge = self.graph.link(parent, step)?;
        self.accompany(edge.child, estimate);
        let weight = (UNSEEN_PASS_SHARE, false);
        self[parent].weights.push(weight);
        self.mark_changed(parent);
        Some(Choice::of((&edge, &weight)))
    }

    pub fn unlink(&mut self, parent: NodeId, child: NodeId) {
        let kept = self.choices(parent).filter(|choice| choice.child != child);
        self[parent].weights = (kept.map(|choice| (choice.share, choice.is_wanted))).collect();
        self[parent].is_planned = false;
        self.graph.unlink(parent, child);
        self.mark_changed(parent);
    }

    pub fn choices(&self, id: NodeId) -> impl Iterator<Item = Choice> {
        (self.graph[id].edges().iter().zip(&self[id].weights)).map(Choice::of)
    }

    pub fn choice(&self, id: NodeId, step: Option<Point>) -> Option<Choice> {
        self.choices(id).find(|choice| choice.step == step)
    }

    /// Sets each edge's share from its step and its share so far.
    pub fn set_shares(&mut self, id: NodeId, new: impl Fn(Option<Point>, f32) -> f32) {
        self.change_weights(id, |step, (share, _)| *share = new(step, *share));
    }

    pub(super) fn want(&mut self, id: NodeId, is_wanted: impl Fn(Option<Point>) -> bool) {
        self.change_weights(id, |step, weight| weight.1 = is_wanted(step));
    }

    fn change_weights(&mut self, id: NodeId, change: impl Fn(Option<Point>, &mut (f32, bool))) {
        let estimate = (self.estimates[id as usize].as_mut()).expect("the node is held");
        for (edge, weight) in self.graph[id].edges().iter().zip(&mut estimate.weights) {
            change(edge.step, weight);
        }
    }

    /// The wanted edges of a node, with one edge for each set of mirrored moves.
    pub fn wanted(&self, id: NodeId) -> Vec<Choice> {
        let mut edges: Vec<Choice> = self.choices(id).filter(|edge| edge.is_wanted).collect();
        // The sort is stable, so the first edge listed stays: a worker's tables know that one.
        edges.sort_by_key(|edge| edge.child);
        edges.dedup_by_key(|edge| edge.child);
        edges
    }

    pub fn prove(&mut self, id: NodeId, proof: Proof) {
        self.graph.prove(id, proof);
        self.newly_proved.push(id);
        self.unsaved.insert(id);
        self.mark_stale(id);
    }

    pub fn set_author(&mut self, id: NodeId, author: Option<WorkerId>) {
        self[id].author = author;
        self.mark_changed(id);
    }

    /// The open nodes that hold a worker's hints.
    pub fn written_by(&self, worker: WorkerId) -> Vec<NodeId> {
        let is_his = |&id: &NodeId| self[id].author == Some(worker) && !self.is_proved(id);
        self.graph.held().filter(is_his).collect()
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

    /// Notes a change to something that is stored.
    pub fn mark_changed(&mut self, id: NodeId) {
        self.mark_unsaved(id);
        self.mark_stale(id);
    }

    pub(super) fn mark_unsaved(&mut self, id: NodeId) {
        if !self.is_proved(id) {
            self.unsaved.insert(id);
        }
    }

    pub fn mark_stale(&mut self, id: NodeId) {
        self.stale.insert((self.graph[id].depth(), id));
    }

    /// Has the open nodes of a position derived afresh.
    pub fn reconsider(&mut self, key: Key) {
        for id in self.graph.at(key) {
            if !self.is_proved(id) {
                self.mark_stale(id);
            }
        }
    }

    pub fn marks(&self, id: NodeId) -> Option<&Marks> {
        self.guide.marks(self.graph[id].key())
    }

    pub fn hints(&self, id: NodeId) -> &[Point] {
        self.guide.hints(self.graph[id].key())
    }

    pub fn is_paused(&self, id: NodeId) -> bool {
        self.marks(id).is_some_and(|marks| marks.is_paused)
    }

    /// A worker knows nothing of orders, so no job may begin at such a node.
    pub fn is_above_closure(&self, id: NodeId) -> bool {
        self.marks(id).is_some_and(Marks::is_above_closure)
    }

    /// Whether a short job may begin here. A lease above other workers would keep them from their next jobs.
    pub fn is_free(&self, id: NodeId) -> bool {
        let is_closed = self.is_paused(id) || self.is_above_closure(id);
        self[id].needs_work() && self[id].traffic == 0 && !is_closed
    }

    /// Those of a node's `edges` that the orders leave. A pin lapses when the search gives its move up.
    pub fn allowed(&self, id: NodeId, mut edges: Vec<Choice>) -> Vec<Choice> {
        if self.guide.marks.is_empty() {
            return edges;
        }
        edges.retain(|edge| !self.is_paused(edge.child));
        if let Some(marks) = self.marks(id).filter(|_| self.graph[id].is_winners_turn()) {
            edges.retain(|edge| !edge.is_among(&marks.bans));
            let is_forced =
                |edge: &Choice| edge.is_among(&marks.pins) && !self[edge.child].is_given_up();
            if edges.iter().any(is_forced) {
                edges.retain(is_forced);
            }
        }
        edges
    }

    /// The winner's moves that are allowed and not given up.
    pub fn moves_to_try(&self, id: NodeId) -> Vec<Choice> {
        let mut moves = self.wanted(id);
        moves.retain(|edge| !self[edge.child].is_given_up());
        self.allowed(id, moves)
    }
}
