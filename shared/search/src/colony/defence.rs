//! Nodes where the defender is to move: every reply needs an answer, or a zone that covers it.

use super::choice::defence_cost;
use super::node::{EDGES, Edge, GIVEN_UP, Hints, Neighbour, Node, Status};
use super::{Nest, Walker, push_best};
use crate::bits::{Bits, Cell};
use crate::board::Side::{Attacker, Defender};
use crate::board::{Board, Fives};
use crate::prover::Proof;
use crate::store::{Answer, Answers, Plan, Store};
use crate::zone::{MOST_PASSES, Zone};

/// The evaluator's logits for replies are scaled by this.
const SHARPNESS: f32 = 0.85;
/// For a reply that the evaluator ranked too low to get an edge at first.
const LATE_PRIOR: f32 = 1e-3;

impl<const W: usize> Walker<W> {
    pub(super) fn defend(
        &mut self,
        nest: &Nest<W>,
        fives: Fives,
        hint: Answers,
        until: u64,
    ) -> Status<W> {
        let key = self.key(Defender);
        loop {
            let status = match nest
                .table
                .with(key, |node| self.next_reply(&nest.store, node))
            {
                None => {
                    let node = self.meet_defence(fives, hint);
                    nest.table.insert(key, &node);
                    if node.forced {
                        continue;
                    }
                    self.ants += 1;
                    node.status()
                }
                Some(Err(status)) => return status,
                Some(Ok((edge, hints))) => {
                    let (news, ants) = self.follow(nest, Defender, &edge, &hints, until);
                    let status = nest.table.with(key, |node| {
                        self.record_reply(&nest.store, node, edge.cell, news, ants);
                        self.learn(key, Defender, node);
                        node.status()
                    });
                    // The table may have dropped the node meanwhile, and may do so every time.
                    status.unwrap_or(Status::Open(super::HOPELESS))
                }
            };
            if self.is_home(nest, &status, until) {
                return status;
            }
        }
    }

    /// Only a bounded board lets a node list every reply, and only with no pass above is that cheap.
    fn needs_pass(&self) -> bool {
        self.prover.passes > 0 || self.prover.board.is_unbounded()
    }

    fn meet_defence(&mut self, fives: Fives, hint: Answers) -> Node<W> {
        let inherited = Plan {
            play: Cell::NONE,
            then: hint,
        };
        let mut node = Node::new(
            GIVEN_UP,
            Hints {
                inherited,
                ..Hints::NONE
            },
        );
        node.defence.pass = Edge::new(Cell::NONE, 0.0);
        node.proof.plan = Plan::NONE;
        let board = &self.prover.board;
        match fives {
            _ if self.prover.passes >= MOST_PASSES => {}
            Fives::Two(first, second) => {
                let zone = self.prover.zone_of_four(&[first, second]);
                node.finish(
                    Proof {
                        plan: Plan::NONE,
                        zone,
                        size: 1,
                    },
                    1.0,
                );
            }
            Fives::One(five) if board.can_play(five) => {
                node.force(five);
                node.defence.pass.proved = true;
                node.proof.zone = self.prover.zone_of_four(&[five]);
            }
            Fives::None if self.prover.may_be_slow() && board.finisher(Defender).is_none() => {
                self.list_replies(&mut node)
            }
            _ => {}
        }
        node
    }

    fn list_replies(&mut self, node: &mut Node<W>) {
        let board = &self.prover.board;
        let mirrored = board.mirrored();
        if !mirrored.is_empty() {
            // A checker finds no zone here, so a pass above would cover nothing.
            if self.prover.passes > 0 {
                return;
            }
            node.proof.zone = Zone::EVERYWHERE;
        }
        // With one stone, a pass leaves too few passes for the rest of the win.
        if board.stones(Attacker).len() < 2 {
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
        node.guess = self.evaluate(Defender);
        node.cost = node.guess;
        push_best(node, &mut self.evaluator.moves, SHARPNESS);
        node.defence.waiting = replies - node.edges().iter().map(|edge| edge.cell).collect();
        refill(node);
        node.defence.fours = self.prover.board.cover(Defender)[2];
    }

    fn next_reply(
        &mut self,
        store: &Store,
        node: &mut Node<W>,
    ) -> Result<(Edge, Hints), Status<W>> {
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
        let wanted = self.prover.neighbours && edge.ants == 0;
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
                }
                refill(node);
            }
        }

        self.settle(store, node);
    }

    /// Proves the node if nothing is left open, and else renews its cost.
    fn settle(&self, store: &Store, node: &mut Node<W>) {
        let pass = node.defence.pass;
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
        zone.join(&Zone::against_fours(board.cover(Defender)));
        node.proof.absorb(&Proof {
            zone: zone.lowered(),
            ..*pass
        });
        let open = zone.critical();
        if !((open & board.empty()) - board.playable()).is_empty() {
            // Play has reached the rim of the grid that stands for the unbounded board.
            node.cost = GIVEN_UP;
        }
        node.defence.waiting = node.defence.waiting & open;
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
fn refill<const W: usize>(node: &mut Node<W>) {
    for reply in node.defence.waiting.cells() {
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
        node.defence.waiting.remove(reply);
    }
}

/// Keeps the latest proof first, and behind it those that beat most open replies for their size.
fn remember<const W: usize>(node: &mut Node<W>, proof: &Proof<W>) {
    let open = node.defence.waiting
        | node
            .edges()
            .iter()
            .filter(|edge| !edge.proved)
            .map(|edge| edge.cell)
            .collect::<Bits<W>>();
    let worth = |neighbour: &Neighbour<W>| match neighbour.size {
        0 => -1.0,
        size => (open - neighbour.critical).len() as f32 / (size as f32 + 20.0).sqrt(),
    };
    let [latest, earlier @ ..] = &mut node.defence.neighbours;
    if latest.plan != proof.plan
        && let Some(least) = earlier
            .iter_mut()
            .min_by(|a, b| worth(a).total_cmp(&worth(b)))
        && worth(least) < worth(latest)
    {
        *least = *latest;
    }
    *latest = Neighbour {
        plan: proof.plan,
        size: proof.size,
        critical: proof.zone.critical(),
    };
}

fn answers_so_far<const W: usize>(store: &Store, node: &Node<W>) -> Option<Answers> {
    let mut list: arrayvec::ArrayVec<Answer, { 56 * 56 }> =
        store.unchain(node.defence.answered).collect();
    store.keep(&mut list, node.proof.size.saturating_add(1))
}

fn hints_for<const W: usize>(
    store: &Store,
    board: &Board<W>,
    node: &Node<W>,
    reply: Cell,
) -> Hints {
    let mut hints = Hints::NONE;
    hints.inherited = store.plan_for(node.hints.inherited.then, reply);
    if reply == Cell::NONE || node.forced {
        return hints;
    }
    if let Fives::One(block) = board.fives_through(Defender, reply) {
        // A spare four mostly changes nothing, so this node's own answers should hold after it.
        if !hints.inherited.is_some() {
            let own = answers_so_far(store, node).unwrap_or(Answers::NONE);
            let mentor = node.hints.inherited.then;
            hints.inherited = Plan {
                play: block,
                then: if mentor == Answers::NONE { own } else { mentor },
            };
        }
        return hints;
    }
    let known = || {
        node.defence
            .neighbours
            .iter()
            .filter(|neighbour| neighbour.size > 0)
    };
    let safe = known().filter(|neighbour| !neighbour.critical.contains(reply));
    hints.safe = safe
        .min_by_key(|neighbour| neighbour.size)
        .map_or(Plan::NONE, |neighbour| neighbour.plan);
    hints.latest = known()
        .next()
        .map_or(Plan::NONE, |neighbour| neighbour.plan);
    hints
}
