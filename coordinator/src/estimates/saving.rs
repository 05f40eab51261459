//! Between the colony and the store's records of nodes.

use std::collections::BinaryHeap;

use five_migrations::schema;
use five_protocol::{Task, WorkerId};

use super::collection::{Room, make_leaf};
use super::colony::Colony;
use super::estimate::Choice;
use crate::error::Error;
use crate::graph::{Edge, NodeId, Proof};
use crate::storage::{Changes, Stored};

impl Colony {
    pub fn unsaved(&self) -> usize {
        self.unsaved.len()
    }

    /// The nodes that the next coordinator has to derive again, if this one dies now.
    pub fn unsettled(&self) -> Vec<NodeId> {
        let stale = self.stale.iter().map(|&(_, id)| id);
        stale.chain(self.under_check.iter().copied()).collect()
    }

    pub fn save(&mut self, changes: &mut Changes) {
        for id in std::mem::take(&mut self.unsaved) {
            match self.graph.get(id) {
                Some(node) => changes.put_node(id, node.key(), self.record_of(id)),
                None => changes.remove_node(id),
            }
        }
    }

    fn record_of(&self, id: NodeId) -> schema::Node {
        let (node, estimate) = (self.node(id), &self[id]);
        let edge = |choice: Choice| {
            let (share, edge) = (choice.share, choice.edge().to_record());
            (schema::Edge { share, ..edge }, choice.is_wanted)
        };
        let in_proof = node.proof().map_or(&[][..], |proof| proof.source.edges());
        let is_kept = |choice: &Choice| {
            !self.is_proved(id)
                || (self.is_proved(choice.child) && !in_proof.contains(&choice.edge()))
        };
        schema::Node {
            head: schema::NodeHead {
                task: node.to_task().to_record(),
                author: estimate.author.map(|worker| worker.0),
                is_proved: self.is_proved(id),
            },
            edges: self.choices(id).filter(is_kept).map(edge).collect(),
            parents: Vec::new(),
            is_listed: estimate.is_listed,
            estimate: estimate.estimate,
            remaining: estimate.remaining,
            ants: estimate.ants,
            proof: node.proof().map(Proof::to_record),
        }
    }
}

/// Makes a colony from the records of a store, which may hold more than there is room for.
#[derive(Default)]
pub struct Restorer {
    colony: Colony,
    /// The stored open nodes that are not held yet.
    is_left: Vec<bool>,
    /// Held nodes that have yet to get their edges, by their ants.
    waiting: BinaryHeap<(u64, NodeId)>,
}

impl Restorer {
    /// For each stored node, in the order of the ids.
    pub fn note(&mut self, id: NodeId, proved: Option<(&Task, bool)>) {
        self.is_left.resize(id as usize, false);
        self.is_left.push(proved.is_none());
        if let Some((task, is_piece)) = proved {
            self.colony.graph.restore_proved(id, task, is_piece);
        }
    }

    /// Holds the `named` nodes, and below them the most worked first. Returns the open nodes that
    /// found no room too: they have to leave the store before any new node enters it.
    pub fn finish(
        mut self,
        named: &[NodeId],
        room: Room,
        read: impl Fn(NodeId) -> Result<schema::Node, Error>,
    ) -> Result<(Colony, Vec<NodeId>), Error> {
        for &id in named {
            if !self.hold(id, &read)? {
                return Err(Error::damaged(format!("node {id} is missing")));
            }
        }
        let ids = self.is_left.len() as NodeId;
        let mut others = 0..ids;
        loop {
            let graph = &self.colony.graph;
            if room.load(graph.open(), graph.held_proofs(), ids) >= 1.0 {
                break;
            } else if let Some((_, id)) = self.waiting.pop() {
                self.link(id, &read)?;
            } else if let Some(id) = others.find(|&id| self.is_left[id as usize]) {
                self.hold(id, &read)?;
            } else {
                break;
            }
        }
        for (_, id) in self.waiting {
            self.colony[id].is_listed = true;
            make_leaf(&mut self.colony, id);
        }
        self.colony.graph.end_restoring();
        let left = (0..ids).filter(|&id| self.is_left[id as usize]);
        Ok((self.colony, left.collect()))
    }

    /// Returns whether there is such a node.
    fn hold(
        &mut self,
        id: NodeId,
        read: &impl Fn(NodeId) -> Result<schema::Node, Error>,
    ) -> Result<bool, Error> {
        let colony = &mut self.colony;
        let Some(is_left) = self.is_left.get_mut(id as usize) else {
            return Ok(false);
        };
        if colony.graph.get(id).is_some() {
            return Ok(true);
        } else if !std::mem::take(is_left)
            && (id >= colony.graph.id_limit() || !colony.is_proved(id))
        {
            return Ok(false);
        }
        let record = read(id)?;
        let task = Task::from_record(record.head.task)?;
        match record.proof {
            Some(proof) if record.head.is_proved => {
                colony.take_back(id, &task, Proof::from_record(proof)?)
            }
            None if !record.head.is_proved => {
                colony.graph.restore_open(id, &task);
                colony.accompany(id, record.estimate);
                colony.unsaved.remove(&id);
                colony[id].remaining = record.remaining;
                if !record.edges.is_empty() {
                    self.waiting.push((record.ants, id));
                }
            }
            _ => {
                return Err(Error::damaged(format!(
                    "node {id} both has and lacks a proof"
                )));
            }
        }
        let estimate = &mut colony[id];
        (estimate.author, estimate.is_listed) =
            (record.head.author.map(WorkerId), record.is_listed);
        estimate.add_ants(record.ants);
        Ok(true)
    }

    fn link(
        &mut self,
        id: NodeId,
        read: &impl Fn(NodeId) -> Result<schema::Node, Error>,
    ) -> Result<(), Error> {
        for (record, is_wanted) in read(id)?.edges {
            let (share, edge) = (record.share, Edge::from_record(record)?);
            // A start that was cut short may have removed only some of the nodes without room.
            if !self.hold(edge.child, read)? {
                self.colony.mark_changed(id);
                continue;
            }
            if self.colony.node(edge.child).depth() <= self.colony.node(id).depth() {
                return Err(Error::damaged(format!("an edge of node {id} leads up")));
            }
            self.colony.graph.restore_edge(id, edge);
            self.colony[id].weights.push((share, is_wanted));
        }
        Ok(())
    }
}
