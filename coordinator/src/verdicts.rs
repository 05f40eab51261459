//! When the proofs of a node's children prove the node, and with what zone.

use std::collections::BTreeSet;
use std::sync::Arc;

use five_game::{Color, Point};
use five_proof::{Certificate, CheckOptions, Zone, check};
use five_protocol::Task;

use crate::graph::Graph;
use crate::node::{Edge, NodeId, Proof, Source};
use crate::policy::{self, HOPELESS, UNSEEN_ESTIMATE};

/// How the loser's node is to be proved.
enum Plan {
    /// By a proof for each of these replies, and the cover for all others.
    Answer(Cover, Vec<Point>),
    /// The pass's zone will tell.
    AwaitPass,
    /// In no way that is known.
    Stuck,
}

/// What beats the replies that have no proof of their own.
enum Cover {
    Pass(Edge, Zone),
    /// The five that the winner threatens.
    Five(Zone),
    /// There are no such replies.
    None,
}

impl Graph {
    /// Proves the node if its children allow it, and returns the ants that it still needs.
    pub fn derive(&mut self, id: NodeId) -> f32 {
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

    fn derive_winners(&mut self, id: NodeId) -> f32 {
        let proved = self[id]
            .edges
            .iter()
            .filter_map(|&edge| Some((edge, self[edge.child].proof.as_ref()?)));
        if let Some((edge, below)) = proved.min_by_key(|(_, below)| below.visits) {
            let play = edge.step.expect("the winner never passes");
            let proof = Proof {
                zone: below
                    .zone
                    .mapped(edge.map.inverse())
                    .with_winner_move(self[id].position(), play),
                play: Some(play),
                visits: below.visits,
                source: Source::Children(vec![edge]),
            };
            self.prove(id, proof);
            return 0.0;
        }
        self.want(id, |_| true);
        policy::winners_remaining(self, id)
    }

    fn derive_losers(&mut self, id: NodeId) -> f32 {
        self.lending.insert(id);
        let (cover, cells) = match self.plan(id) {
            Plan::Answer(cover, cells) => (cover, cells),
            Plan::AwaitPass => {
                self.want(id, |_| true);
                return policy::losers_remaining(self, id);
            }
            Plan::Stuck => {
                self.want(id, |_| false);
                return HOPELESS;
            }
        };
        // A needed reply that can have no edge ends the game, and not with the winner's five.
        let replies = cells
            .iter()
            .map(|&cell| self.link(id, Some(cell), UNSEEN_ESTIMATE));
        let Some(mut edges) = replies.collect::<Option<Vec<Edge>>>() else {
            self.want(id, |_| false);
            return HOPELESS;
        };
        if edges.iter().any(|edge| self[edge.child].proof.is_none()) {
            let cells = BTreeSet::from_iter(cells);
            self.want(id, |step| step.is_some_and(|cell| cells.contains(&cell)));
            return policy::losers_remaining(self, id);
        }

        let position = self[id].position();
        let zones: Vec<Zone> = edges
            .iter()
            .filter_map(|&edge| self.zone_through(edge))
            .collect();
        let zone = match cover {
            Cover::Pass(pass, zone) => {
                edges.push(pass);
                Zone::of_loser_node(position, &zone, &zones)
            }
            Cover::Five(zone) => Zone::of_loser_node(position, &zone, &zones),
            Cover::None => Zone::everywhere(),
        };
        let proofs = edges
            .iter()
            .filter_map(|edge| self[edge.child].proof.as_ref());
        let visits = proofs.fold(0, |sum: u64, proof| sum.saturating_add(proof.visits));
        self.prove(
            id,
            Proof {
                source: Source::Children(edges),
                zone,
                play: None,
                visits,
            },
        );
        0.0
    }

    /// Decides which of the loser's replies need proofs of their own.
    fn plan(&mut self, id: NodeId) -> Plan {
        let task = Arc::clone(&self[id].task);
        let position = &task.position;
        if !position.five_points(position.turn()).is_empty() {
            return Plan::Stuck;
        }
        // Of two fives the first in row order, which is also the one in the checker's zone.
        if let Some(&five) = position.five_points(task.winner).first() {
            let may_block = position.turn() == Color::White || !position.is_forbidden(five);
            return zone_of_five(&task, five).map_or(Plan::Stuck, |zone| {
                Plan::Answer(Cover::Five(zone), Vec::from_iter(may_block.then_some(five)))
            });
        }
        let pass = self.link(id, None, UNSEEN_ESTIMATE);
        if let Some((pass, zone)) = pass.and_then(|pass| Some((pass, self.zone_through(pass)?))) {
            let cells = zone.open_replies(position);
            return cells.map_or(Plan::Stuck, |cells| {
                Plan::Answer(Cover::Pass(pass, zone), cells)
            });
        }
        let is_pass_hopeful = pass.is_some_and(|pass| !self[pass.child].is_hopeless());
        if self[id].may_list_every_reply() && (!is_pass_hopeful || self.has_outgrown_pass(id)) {
            let cells = position.game().board.cells().into_iter().flatten();
            return Plan::Answer(
                Cover::None,
                cells.filter(|&cell| position.at(cell).is_none()).collect(),
            );
        }
        if is_pass_hopeful {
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
        replies.iter().all(|edge| self[edge.child].proof.is_some())
            && (is_complete || passes.iter().any(drags_on))
    }
}

/// The checker's zone for the position in which the loser has passed and the winner makes five.
fn zone_of_five(task: &Task, five: Point) -> Option<Zone> {
    let mut position = task.position.clone();
    position.pass();
    let nodes = vec![five_proof::Node {
        play: Some(five),
        ..Default::default()
    }];
    let certificate = Certificate::new(position, task.winner, nodes).ok()?;
    Some(check(&certificate, &CheckOptions::default()).ok()?.zone)
}
