//! When the proofs of a node's children prove the node, and with what zone.

use std::collections::{BTreeMap, BTreeSet};

use five_game::{Color, Point};
use five_proof::{Demand, Zone};

use super::{Edge, Graph, Node, NodeId, Proof, Source};
use crate::schedule::policy::{self, HOPELESS, UNSEEN_ESTIMATE};

/// How the loser's node is to be proved.
enum Plan {
    /// By a proof for each of these replies, and perhaps that of the pass.
    Answer(Option<Edge>, Vec<Point>),
    /// The pass's zone will tell.
    AwaitPass,
    /// In no way that is known.
    Stuck,
}

impl Graph {
    /// Proves the node if its children allow it, and returns the ants that it still needs.
    pub fn derive(&mut self, id: NodeId) -> f32 {
        self.link_favoured(id);
        let node = &self[id];
        if node.proof.is_some() {
            0.0
        } else if node.edges.is_empty() {
            policy::leaf_remaining(node)
        } else if node.is_winners_turn() {
            self.derive_winners(id)
        } else {
            self.derive_losers(id)
        }
    }

    /// The proof that the children behind `edges` give a node, if they give one. Every verdict that
    /// does not come from the checker comes from here.
    pub fn justify(&self, id: NodeId, edges: Vec<Edge>) -> Option<Proof> {
        let node = &self[id];
        let position = node.position();
        let (mut visits, mut pass, mut replies) = (0u64, None, BTreeMap::new());
        for edge in &edges {
            let below = self[edge.child].proof.as_ref()?;
            visits = visits.saturating_add(below.visits);
            let zone = below.zone.mapped(edge.map.inverse());
            match edge.step {
                Some(cell) => drop(replies.insert(cell, zone)),
                None => pass = Some(zone),
            }
        }
        let (zone, play) = if node.is_winners_turn() {
            let (&play, below) = replies.first_key_value().filter(|_| edges.len() == 1)?;
            (below.with_winner_move(position, play), Some(play))
        } else {
            (Demand::of(position, pass)?.met_by(&replies)?, None)
        };
        Some(Proof {
            source: Source::Children(edges),
            zone,
            play,
            visits,
        })
    }

    fn derive_winners(&mut self, id: NodeId) -> f32 {
        let proved = self[id]
            .edges
            .iter()
            .filter(|edge| self.is_proved(edge.child));
        let cheapest =
            proved.min_by_key(|edge| self[edge.child].proof.as_ref().map(|proof| proof.visits));
        if let Some(proof) = cheapest.and_then(|&edge| self.justify(id, vec![edge])) {
            self.prove(id, proof);
            return 0.0;
        }
        self.want(id, |_| true);
        policy::winners_remaining(self, id)
    }

    fn derive_losers(&mut self, id: NodeId) -> f32 {
        self.lending.insert(id);
        let (pass, cells) = match self.plan(id) {
            Plan::Answer(pass, cells) => (pass, cells),
            Plan::AwaitPass => {
                self.want(id, |_| true);
                return policy::losers_remaining(self, id);
            }
            Plan::Stuck => return self.give_up(id),
        };
        // A needed reply that can have no edge ends the game, and not with the winner's five.
        let replies = cells
            .iter()
            .map(|&cell| self.link(id, Some(cell), UNSEEN_ESTIMATE));
        let Some(mut edges) = replies.collect::<Option<Vec<Edge>>>() else {
            return self.give_up(id);
        };
        if edges.iter().any(|edge| !self.is_proved(edge.child)) {
            let cells = BTreeSet::from_iter(cells);
            self.want(id, |step| step.is_some_and(|cell| cells.contains(&cell)));
            return policy::losers_remaining(self, id);
        }
        edges.extend(pass);
        let Some(proof) = self.justify(id, edges) else {
            return self.give_up(id);
        };
        self.prove(id, proof);
        0.0
    }

    fn give_up(&mut self, id: NodeId) -> f32 {
        self.want(id, |_| false);
        HOPELESS
    }

    /// Decides which of the loser's replies need proofs of their own.
    fn plan(&mut self, id: NodeId) -> Plan {
        let answer = |node: &Node, pass: Option<Edge>, zone: Option<Zone>| {
            let demand = Demand::of(node.position(), zone);
            demand.map_or(Plan::Stuck, |demand| {
                Plan::Answer(pass, demand.replies().to_vec())
            })
        };
        let position = self[id].position();
        let has_five = |color| !position.five_points(color).is_empty();
        if has_five(Color::Black) || has_five(Color::White) {
            return answer(&self[id], None, None);
        }
        let pass = self.link(id, None, UNSEEN_ESTIMATE);
        if let Some(zone) = pass.and_then(|pass| self.zone_through(pass)) {
            return answer(&self[id], pass, Some(zone));
        }
        let is_pass_hopeful = pass.is_some_and(|pass| !self[pass.child].is_hopeless());
        if self[id].may_list_every_reply() && (!is_pass_hopeful || self.has_outgrown_pass(id)) {
            answer(&self[id], None, None)
        } else if is_pass_hopeful {
            Plan::AwaitPass
        } else {
            Plan::Stuck
        }
    }

    fn want(&mut self, id: NodeId, is_wanted: impl Fn(Option<Point>) -> bool) {
        self[id]
            .edges
            .iter_mut()
            .for_each(|edge| edge.is_wanted = is_wanted(edge.step));
    }

    /// The replies that the proved pass of the loser's node does not answer.
    pub fn open_replies(&self, id: NodeId) -> Option<Vec<Point>> {
        let zone = self.zone_through(self[id].edge(None)?)?;
        zone.open_replies(self[id].position())
    }

    /// The zone of a proved child, in its parent's frame.
    fn zone_through(&self, edge: Edge) -> Option<Zone> {
        Some(
            self[edge.child]
                .proof
                .as_ref()?
                .zone
                .mapped(edge.map.inverse()),
        )
    }

    /// Whether all replies known so far are proved, and they are all there are or the pass drags on.
    fn has_outgrown_pass(&self, id: NodeId) -> bool {
        let node = &self[id];
        let (passes, replies): (Vec<Edge>, Vec<Edge>) =
            node.edges.iter().partition(|edge| edge.step.is_none());
        let filled = node.position().stone_count() + replies.len();
        let is_complete = node
            .position()
            .game()
            .board
            .size()
            .is_some_and(|size| filled == usize::from(size).pow(2));
        let drags_on = |pass: &Edge| {
            self[pass.child].needs_work() && !policy::is_pass_due(node, &self[pass.child])
        };
        replies.iter().all(|edge| self.is_proved(edge.child))
            && (is_complete || passes.iter().any(drags_on))
    }
}
