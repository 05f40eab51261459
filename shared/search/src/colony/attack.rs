//! Nodes where the attacker is to move: one winning move is enough.

use arrayvec::ArrayVec;

use super::choice::{attack_cost, lay_trail};
use super::node::{Edge, GIVEN_UP, Hints, Node, Status, visits_per_ant};
use super::{Nest, Walker, push_best};
use crate::bits::{Bits, Cell};
use crate::board::Fives;
use crate::board::Side::{Attacker, Defender};
use crate::prover::{Fuel, Proof};
use crate::store::{Plan, Store};
use crate::tune::*;

/// A replay cannot be interrupted, so it is kept to a fraction of a second.
const LARGEST_REPLAY: f32 = 500_000.0;

const MOST_THREATS: f32 = 50_000.0;

enum Next<const W: usize> {
    Home(Status<W>),
    Along(Edge, Plan),
    Replay(Plan),
    /// With this much fuel for threats.
    Search(f32),
}

impl<const W: usize> Walker<W> {
    pub(super) fn attack(
        &mut self,
        nest: &Nest<W>,
        threats: Fives,
        hints: &Hints,
        until: u64,
    ) -> Status<W> {
        let key = self.key(Attacker);
        loop {
            let status = match nest
                .table
                .with(key, |node| self.next_attack(&nest.store, node))
            {
                None => {
                    let node = self.meet_attack(&nest.store, threats, hints);
                    nest.table.insert(key, &node);
                    if node.forced {
                        continue;
                    }
                    self.ants += 1;
                    if node.proved && node.edge_count > 0 && node.guess > 0.0 {
                        self.learn(key, Attacker, &node);
                    }
                    node.status()
                }
                Some(Next::Home(status)) => return status,
                Some(Next::Replay(plan)) => {
                    let Some(proof) = self.replay(&nest.store, threats, plan) else {
                        continue;
                    };
                    self.finish(nest, key, proof)
                }
                Some(Next::Search(fuel)) => {
                    self.refuel(fuel);
                    let Some(proof) = self.prover.attack(&nest.store, threats, Plan::NONE, &[])
                    else {
                        continue;
                    };
                    self.finish(nest, key, proof)
                }
                Some(Next::Along(edge, plan)) => {
                    let hints = Hints {
                        inherited: plan,
                        ..Hints::NONE
                    };
                    let (news, ants) = self.follow(nest, Attacker, &edge, &hints, until);
                    let status = nest.table.with(key, |node| {
                        record(node, edge.cell, news, ants);
                        self.learn(key, Attacker, node);
                        node.status()
                    });
                    match (status, news) {
                        (Some(status), _) => status,
                        (None, Status::Proved { proof, effort }) => Status::Proved {
                            proof: proof.after(edge.cell),
                            effort,
                        },
                        (None, Status::Open(_)) => Status::Open(super::HOPELESS),
                    }
                }
            };
            if self.is_home(nest, &status, until) {
                return status;
            }
        }
    }

    /// A single ant has proved a node that others had left open.
    fn finish(&mut self, nest: &Nest<W>, key: u64, proof: Proof<W>) -> Status<W> {
        let effort = effort_of(&proof);
        nest.table.with(key, |node| {
            node.finish(proof, effort);
            self.learn(key, Attacker, node);
        });
        Status::Proved { proof, effort }
    }

    fn next_attack(&mut self, store: &Store, node: &mut Node<W>) -> Next<W> {
        if node.proved {
            return Next::Home(node.status());
        }
        // A sure but large proof becomes worth replaying once the search has cost as much.
        let safe = node.hints.safe;
        if safe.is_some()
            && (store.size(safe.then) as f32)
                < (node.ants as f32 * t(20, 120.0)).min(LARGEST_REPLAY)
        {
            node.hints.safe = Plan::NONE;
            return Next::Replay(safe);
        }
        // The evaluator overlooks some long threat sequences, so the search for them grows with the node.
        if self.threat_space
            && !node.forced
            && node.ants >= (t(49, 12.0) as u32).max(node.searched_at.saturating_mul(8))
        {
            node.searched_at = node.ants;
            return Next::Search((node.ants as f32 * t(50, 30.0)).min(MOST_THREATS));
        }
        let Some(edge) = self.chooser.attack(node) else {
            return Next::Home(Status::Open(GIVEN_UP));
        };
        if let Some(edge) = node.edge_mut(edge.cell) {
            edge.busy = edge.busy.saturating_add(1);
        }
        let Hints {
            inherited,
            safe,
            latest,
        } = node.hints;
        let plan = [inherited, safe, latest]
            .into_iter()
            .find(|plan| plan.play == edge.cell);
        Next::Along(edge, plan.unwrap_or(Plan::NONE))
    }

    /// Plays a neighbour's plan, with a little search where it breaks.
    pub fn replay(&mut self, store: &Store, threats: Fives, plan: Plan) -> Option<Proof<W>> {
        let size = store.size(plan.then) as f32;
        self.prover.fuel = Fuel {
            visits: (size * t(21, 4.0) + t(22, 200.0)) as i32,
            threats: if self.threat_space {
                (size * t(23, 1.0) + t(24, 60.0)) as i32
            } else {
                0
            },
        };
        match threats {
            Fives::Two(..) => None,
            Fives::One(block) if block != plan.play => None,
            _ => self.prover.play(store, plan, &[]),
        }
    }

    fn meet_attack(&mut self, store: &Store, threats: Fives, hints: &Hints) -> Node<W> {
        let mut node = Node::new(GIVEN_UP, *hints);
        if !matches!(threats, Fives::Two(..))
            && let Some(proof) = self.prove_at_once(store, threats, &mut node)
        {
            node.forced = false;
            node.finish(proof, effort_of(&proof));
        }
        node
    }

    /// Tries what one ant can do, the cheapest first, and lists the node's moves on the way.
    fn prove_at_once(
        &mut self,
        store: &Store,
        threats: Fives,
        node: &mut Node<W>,
    ) -> Option<Proof<W>> {
        let Hints {
            inherited,
            safe,
            latest,
        } = node.hints;
        let mut plans: ArrayVec<Plan, 3> = ArrayVec::new();
        for plan in [safe, inherited, latest] {
            if plan.is_some() && !plans.contains(&plan) {
                plans.push(plan);
            }
        }
        let mut replay_up_to =
            |walker: &mut Self, node: &mut Node<W>, safe_size: f32, other_size: f32| {
                let mut proof = None;
                plans.retain(|plan| {
                    let limit = if *plan == safe { safe_size } else { other_size };
                    let due = proof.is_none() && store.size(plan.then) as f32 <= limit;
                    if due {
                        proof = walker.replay(store, threats, *plan);
                    }
                    !due
                });
                if !plans.contains(&safe) {
                    node.hints.safe = Plan::NONE;
                }
                proof
            };
        if let Some(proof) = replay_up_to(self, node, t(41, 150.0), t(25, 15.0)) {
            return Some(proof);
        }

        let mut first = Bits::ALL;
        if let Fives::One(block) = threats {
            self.refuel(t(42, 150.0));
            let proof = self.prover.attack(store, threats, Plan::NONE, &[]);
            if self.prover.board.can_play(block) {
                (node.forced, node.guess, node.cost, node.ants) = (true, 0.0, 0.0, 0);
                node.push(Edge::new(block, 1.0));
            }
            return proof.or_else(|| replay_up_to(self, node, t(28, 20000.0), t(28, 20000.0)));
        }
        // After so many passes only fours will do, and the threat search finds nearly all of those wins.
        if !self.threat_space || !self.prover.may_be_slow() {
            self.refuel(t(38, 200.0));
            let proof = self.prover.attack(store, threats, Plan::NONE, &[]);
            if proof.is_some() || self.threat_space {
                return proof;
            }
        }
        self.refuel(t(27, 130.0));
        if let Some(proof) = self.prover.search(store, &mut first) {
            return Some(proof);
        }
        let unfinished = self.prover.fuel.threats <= 0;

        self.list_attacks(node);
        if unfinished && node.guess < t(37, 7.0) {
            first = first
                & node
                    .edges()
                    .iter()
                    .filter(|edge| edge.prior > t(39, 0.06))
                    .map(|edge| edge.cell)
                    .collect();
            self.refuel(t(38, 200.0));
            if let Some(proof) = self.prover.search(store, &mut first) {
                return Some(proof);
            }
        }
        let affordable = node.guess.exp();
        replay_up_to(
            self,
            node,
            (affordable * t(43, 60.0)).min(t(30, 20000.0)),
            (affordable * t(29, 30.0)).min(t(44, 3000.0)),
        )
    }

    fn refuel(&mut self, threats: f32) {
        let threats = if self.threat_space { threats as i32 } else { 0 };
        self.prover.fuel = Fuel {
            visits: t(26, 4500.0) as i32,
            threats,
        };
    }

    fn list_attacks(&mut self, node: &mut Node<W>) {
        node.guess = self.evaluate(Attacker);
        let (board, moves) = (&mut self.prover.board, &mut self.evaluator.moves);
        if let Some(danger) = board.finisher(Defender) {
            // The defender has an open three: only a four or a block can win.
            let fours = board.cover(Attacker)[2];
            let blocks = board.cover(Defender)[2];
            moves.retain(|&(cell, _)| {
                fours.contains(cell)
                    || blocks.contains(cell) && {
                        board.put(Attacker, cell);
                        let blocked = !board.is_finisher(Defender, danger);
                        board.take(Attacker, cell);
                        blocked
                    }
            });
        } else if board.stones(Attacker).is_empty() {
            let middle = board.size() / 2;
            let from_middle =
                |cell: &Cell| cell.x().abs_diff(middle).pow(2) + cell.y().abs_diff(middle).pow(2);
            let first = board.playable().cells().min_by_key(from_middle);
            let top = moves.iter().map(|&(_, logit)| logit).fold(0.0, f32::max);
            moves.retain(|&(cell, _)| Some(cell) != first);
            moves.extend(first.map(|cell| (cell, top)));
        }

        let Hints {
            inherited,
            safe,
            latest,
        } = node.hints;
        for (cell, logit) in moves.iter_mut() {
            let bonuses = [
                (inherited, t(31, 2.0)),
                (safe, t(32, 1.0)),
                (latest, t(33, 0.3)),
            ];
            *logit += bonuses
                .iter()
                .find(|(plan, _)| plan.play == *cell)
                .map_or(0.0, |&(_, bonus)| bonus);
        }
        push_best(node, moves, t(34, 1.1));
        node.cost = if moves.is_empty() {
            GIVEN_UP
        } else {
            node.guess
        };
    }
}

fn effort_of<const W: usize>(proof: &Proof<W>) -> f32 {
    1.0 + proof.size as f32 / visits_per_ant()
}

fn record<const W: usize>(node: &mut Node<W>, cell: Cell, news: Status<W>, ants: u32) {
    if node.proved {
        return;
    }
    lay_trail(node, cell, ants);
    node.ants = node.ants.saturating_add(ants);
    match news {
        Status::Proved { proof, effort } => node.finish(proof.after(cell), effort + 1.0),
        Status::Open(cost) => {
            if let Some(edge) = node.edge_mut(cell) {
                edge.busy = edge.busy.saturating_sub(1);
                edge.ants = edge.ants.saturating_add(ants);
                edge.cost = cost;
            }
            node.cost = attack_cost(node);
        }
    }
}
