//! Nodes where the defender is to move: every reply needs an answer, or a zone that covers it.

use super::choice::defence_cost;
use super::neighbours::{answers_so_far, hints_for, inherit_answers, remember};
use super::node::{EDGES, Edge, GIVEN_UP, Hints, Node, Status, effort_of};
use super::{SearchThread, Tree, push_best};
use crate::board::Fives;
use crate::board::Side::{Attacker, Defender};
use crate::board::bits::Cell;
use crate::strategies::store::{Answer, Answers, Plan, Store};
use crate::tactics::prover::Proof;
use crate::tactics::zone::Zone;

/// The evaluator's logits for replies are scaled by this.
const SHARPNESS: f32 = 0.75;
/// For a reply that the evaluator ranked too low to get an edge at first.
const LATE_PRIOR: f32 = 1e-3;

impl<const W: usize> SearchThread<W> {
    pub(super) fn defend(
        &mut self,
        tree: &Tree<W>,
        fives: Fives,
        hints: &Hints,
        until: u64,
    ) -> Status<W> {
        let key = self.key(Defender);
        let mut offer = hints.inherited.then;
        loop {
            let next = |node: &mut Node<W>| {
                inherit_answers(node, std::mem::replace(&mut offer, Answers::NONE));
                self.next_reply(&tree.store, node)
            };
            let status = match tree.table.with(key, next) {
                None => {
                    let node = self.meet_defence(&tree.store, fives, hints);
                    // Most moves that a search by threats tries are no threats. The parent notes that.
                    if node.proved || node.forced || node.cost != GIVEN_UP {
                        tree.table.insert(key, &node);
                    }
                    if node.forced {
                        continue;
                    }
                    self.ants += 1;
                    node.status()
                }
                Some(Err(status)) => return status,
                Some(Ok((edge, hints))) => {
                    let (news, ants) = self.follow(tree, Defender, &edge, &hints, until);
                    let status = tree.table.with(key, |node| {
                        let before = node.ants;
                        if !node.proved {
                            self.record_reply(&tree.store, node, edge.cell, news, ants);
                            self.take_sample(key, Defender, node, before);
                        }
                        node.status()
                    });
                    // The table may have dropped the node meanwhile, and may do so every time.
                    status.unwrap_or(Status::Open(super::HOPELESS))
                }
            };
            if self.is_home(tree, &status, until) {
                return status;
            }
        }
    }

    /// Only bounded freestyle lets a node list every reply in place of the pass, and only with no
    /// pass above is that cheap.
    fn needs_pass(&self) -> bool {
        let (prover, board) = (&self.prover, &self.prover.board);
        prover.passes > 0
            || prover.scope.is_forcing()
            || board.is_unbounded()
            || !board.is_freestyle()
    }

    fn meet_defence(&mut self, store: &Store, fives: Fives, hints: &Hints) -> Node<W> {
        let inherited = Plan {
            play: Cell::NONE,
            then: hints.inherited.then,
        };
        let mut node = Node::new(
            GIVEN_UP,
            Hints {
                inherited,
                has_model: hints.has_model,
                ..Hints::NONE
            },
        );
        node.defence.pass = Edge::new(Cell::NONE, 0.0);
        node.proof.plan = Plan::NONE;
        let at_once = |zone| Proof {
            plan: Plan::NONE,
            zone,
            size: 1,
        };
        if fives != Fives::None {
            self.prover.note_spares();
        }
        let board = &self.prover.board;
        match fives {
            _ if self.prover.passes > self.prover.scope.max_passes => {}
            Fives::Two(first, second) => {
                node.finish(at_once(self.prover.zone_of_four(&[first, second])), 1.0)
            }
            Fives::One(five) if board.can_play(five) => match self.prover.zone_of_ban(five) {
                Some(zone) => node.finish(at_once(zone), 1.0),
                None => {
                    node.force(five);
                    node.defence.pass.proved = true;
                    node.proof.zone = self.prover.zone_of_four(&[five]);
                }
            },
            Fives::None if self.prover.may_be_slow() && board.finisher(Defender).is_none() => {
                self.list_replies(store, &mut node)
            }
            _ => {}
        }
        node
    }

    fn list_replies(&mut self, store: &Store, node: &mut Node<W>) {
        let board = &self.prover.board;
        let mirrored = self.mirrored();
        if !mirrored.is_empty() {
            // A checker finds no zone here, so a pass above would cover nothing.
            if self.prover.passes > 0 {
                return;
            }
            node.proof.zone = Zone::EVERYWHERE;
        }
        // With one stone, a pass leaves too few passes for the rest of the win.
        if board.stones(Attacker).len() < 2 && !board.is_pass_free() {
            if self.needs_pass() {
                return;
            }
            node.defence.pass.cost = GIVEN_UP;
        }
        if !self.zones && !self.needs_pass() {
            node.defence.pass.cost = GIVEN_UP;
        }
        let replies = board.playable() - mirrored;
        if replies.is_empty() {
            return;
        }
        let replies = replies - board.forbidden_among(Defender, replies);
        // Where only fours may follow the pass, its proof is cheaper than the evaluator.
        let mut pass = None;
        if self.threat_space && self.prover.passes + 1 == self.prover.scope.max_passes {
            pass = self.step(Defender, Cell::NONE, |thread, fives| {
                thread.win_by_fours(store, fives)
            });
            if pass.is_none() {
                return;
            }
        }
        node.guess = self.evaluate(Defender);
        node.cost = node.guess;
        node.defence.resting = self.rest_spare_fours(node);
        push_best(node, &mut self.evaluator.moves, SHARPNESS);
        node.waiting =
            replies - node.defence.resting - node.edges().iter().map(|edge| edge.cell).collect();
        refill(node);
        node.defence.fours = self.prover.board.fours(Defender);
        if let Some(proof) = pass {
            let effort = effort_of(&proof);
            self.record_reply(store, node, Cell::NONE, Status::Proved { proof, effort }, 1);
        }
    }

    fn next_reply(
        &mut self,
        store: &Store,
        node: &mut Node<W>,
    ) -> Result<(Edge, Hints), Status<W>> {
        node.is_in_use = true;
        if node.proved || node.cost == GIVEN_UP {
            return Err(node.status());
        }
        let Some(edge) = self.chooser.defend(node) else {
            // The store was full when the last reply was proved.
            self.settle(store, node);
            return Err(node.status());
        };
        if let Some(edge) = node.edge_mut(edge.cell) {
            edge.busy = edge.busy.saturating_add(1);
        }
        let place = node
            .edges()
            .iter()
            .position(|other| other.cell == edge.cell);
        let bit = 1 << place.unwrap_or(EDGES);
        let is_news = edge.ants == 0 || node.defence.hinted & bit == 0;
        node.defence.hinted |= bit;
        let wanted = (self.prover.neighbours || node.hints.has_model) && is_news;
        Ok((
            edge,
            if wanted {
                hints_for(store, &self.prover.board, node, edge.cell)
            } else {
                Hints::NONE
            },
        ))
    }

    fn record_reply(
        &mut self,
        store: &Store,
        node: &mut Node<W>,
        reply: Cell,
        news: Status<W>,
        ants: u32,
    ) {
        node.ants = node.ants.saturating_add(ants);
        if node.proved || node.cost == GIVEN_UP {
            return;
        }
        // Another thread may have proved the reply, or a pass that covers it.
        let Some(edge) = node.edge_mut(reply).filter(|edge| !edge.proved) else {
            return;
        };
        edge.busy = edge.busy.saturating_sub(1);
        edge.ants = edge.ants.saturating_add(ants);
        match news {
            Status::Open(cost) => edge.cost = cost,
            Status::Proved { proof, effort } => {
                let answer = Answer::new(reply, proof.plan);
                let prior = edge.prior;
                let Some(answered) = store.chain(node.defence.answered, answer) else {
                    return;
                };
                if let Some(edge) = node.edge_mut(reply) {
                    (edge.proved, edge.cost) = (true, effort.ln());
                }
                node.defence.answered = answered;
                node.defence.proved_prior += prior;
                node.effort += effort;
                remember(node, &proof);
                if reply == Cell::NONE {
                    self.narrow(node, &proof);
                } else {
                    node.proof.absorb(&proof);
                    // The reply is listed, so it is no exchange.
                    node.proof.zone.mark(reply);
                }
                refill(node);
            }
        }

        self.settle(store, node);
    }

    /// Proves the node if nothing is left open, and else renews its cost.
    fn settle(&self, store: &Store, node: &mut Node<W>) {
        let pass = node.defence.pass;
        if !pass.proved && !self.needs_pass() && node.edges().iter().all(|edge| edge.proved) {
            // Without the pass every reply has to be listed.
            node.proof.zone.mark_all(node.defence.resting);
        }
        self.wake_spare_fours(node);
        if node.cost == GIVEN_UP || (pass.cost == GIVEN_UP && self.needs_pass()) {
            node.cost = GIVEN_UP;
        } else if node.edges().iter().any(|edge| !edge.proved)
            || (!pass.proved && self.needs_pass())
        {
            node.cost = defence_cost(node);
        } else {
            let mut proof = node.proof;
            proof.size = proof.size.saturating_add(1);
            if !pass.proved {
                proof.zone = Zone::EVERYWHERE;
            }
            if let Some(then) = answers_so_far(store, node) {
                proof.plan.then = then;
                node.finish(proof, node.effort + if node.forced { 0.0 } else { 1.0 });
            }
        }
    }

    /// The pass is proved: only the replies in its zone stay open.
    fn narrow(&self, node: &mut Node<W>, pass: &Proof<W>) {
        let board = &self.prover.board;
        let mut zone = pass.zone;
        zone.join(&self.prover.find_spares().1);
        node.proof.absorb(&Proof {
            zone: zone.lowered(),
            ..*pass
        });
        let open = zone.critical();
        self.prover.strike_bans(
            (open & board.empty()) - node.defence.resting,
            &mut node.proof.zone,
        );
        if !((open & board.empty()) - board.playable()).is_empty() {
            // Play has reached the rim of the grid that stands for the unbounded board.
            node.cost = GIVEN_UP;
        }
        node.waiting = node.waiting & open;
        let (edges, count) = (node.edges, usize::from(node.edge_count));
        node.edge_count = 0;
        for edge in edges[..count]
            .iter()
            .filter(|edge| edge.proved || open.contains(edge.cell))
        {
            node.push(*edge);
        }
        let total: f32 = node.edges().iter().map(|edge| edge.prior).sum();
        node.edges_mut()
            .iter_mut()
            .for_each(|edge| edge.prior /= total);
        node.defence.proved_prior = node
            .edges()
            .iter()
            .filter(|edge| edge.proved)
            .map(|edge| edge.prior)
            .sum();
    }
}

/// Gives waiting replies the free edges, and those of the proved replies that were easiest.
pub fn refill<const W: usize>(node: &mut Node<W>) {
    for reply in node.waiting.cells() {
        let edge = Edge::new(reply, LATE_PRIOR);
        if node.edges().len() < EDGES {
            node.push(edge);
        } else if node.edges().iter().filter(|edge| !edge.proved).count() < EDGES / 2
            && let Some(easiest) = node
                .edges_mut()
                .iter_mut()
                .filter(|edge| edge.proved)
                .min_by(|a, b| a.cost.total_cmp(&b.cost))
        {
            *easiest = edge;
        } else {
            return;
        }
        node.waiting.remove(reply);
    }
}
