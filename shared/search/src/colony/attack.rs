//! Nodes where the attacker is to move: one winning move is enough.

use super::choice::{attack_cost, lay_trail};
use super::node::{Edge, GIVEN_UP, Hints, Node, Status, visits_per_ant};
use super::{Nest, Walker, push_best};
use crate::bits::Cell;
use crate::board::Fives;
use crate::board::Side::{Attacker, Defender};
use crate::prover::{Fuel, Proof};
use crate::store::{Plan, Store};
use crate::tune::*;

enum Next<const W: usize> {
    Home(Status<W>),
    Along(Edge, Plan),
    Replay(Plan),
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
                    node.status()
                }
                Some(Next::Home(status)) => return status,
                Some(Next::Replay(plan)) => {
                    let Some(proof) = self.replay(&nest.store, threats, plan) else {
                        continue;
                    };
                    let status = Status::at_once(proof);
                    nest.table
                        .with(key, |node| node.finish(proof, effort_of(&proof)));
                    status
                }
                Some(Next::Along(edge, plan)) => {
                    let hints = Hints {
                        inherited: plan,
                        ..Hints::NONE
                    };
                    let (news, ants) = self.follow(nest, Attacker, &edge, &hints, until);
                    let status = nest.table.with(key, |node| {
                        record(node, edge.cell, news, ants);
                        if let Some(lessons) = &mut self.lessons {
                            lessons.note(key, &self.prover.board, Attacker, node);
                        }
                        node.status()
                    });
                    match (status, news) {
                        (Some(status), _) => status,
                        (None, Status::Proved { proof, effort }) => Status::Proved {
                            proof: proof.after(edge.cell),
                            effort,
                        },
                        (None, Status::Open(_)) => continue,
                    }
                }
            };
            if self.is_home(nest, &status, until) {
                return status;
            }
        }
    }

    fn next_attack(&mut self, store: &Store, node: &mut Node<W>) -> Next<W> {
        if node.proved {
            return Next::Home(node.status());
        }
        // A sure but large proof becomes worth replaying once the search has cost as much.
        let safe = node.hints.safe;
        if safe.is_some() && (store.size(safe.then) as f32) < node.ants as f32 * t(20, 200.0) {
            node.hints.safe = Plan::NONE;
            return Next::Replay(safe);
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
            Fives::One(block) if block != plan.play => None,
            _ => self.prover.play(store, plan, &[]),
        }
    }

    fn meet_attack(&mut self, store: &Store, threats: Fives, hints: &Hints) -> Node<W> {
        let mut node = Node::new(GIVEN_UP, *hints);
        if let Fives::Two(..) = threats {
            return node;
        }
        let plans = [hints.safe, hints.inherited, hints.latest];
        let plans = |sizes: std::ops::Range<f32>| {
            let distinct = (0..plans.len())
                .filter(move |&at| !plans[..at].contains(&plans[at]))
                .map(move |at| plans[at]);
            distinct.filter(move |plan| {
                plan.is_some() && sizes.contains(&(store.size(plan.then) as f32))
            })
        };

        // In order of cost: small proofs of neighbours, the threat search, their larger proofs.
        let small = t(25, 30.0);
        let mut proof = plans(0.0..small).find_map(|plan| self.replay(store, threats, plan));
        if proof.is_none() {
            let threat_fuel = if self.threat_space {
                t(27, 300.0) as i32
            } else {
                0
            };
            self.prover.fuel = Fuel {
                visits: t(26, 3000.0) as i32,
                threats: threat_fuel,
            };
            proof = self.prover.attack(store, threats, Plan::NONE, &[]);
        }
        if proof.is_none() {
            let affordable = match threats {
                Fives::One(block) => {
                    if self.prover.board.can_play(block) {
                        (node.forced, node.guess, node.cost, node.ants) = (true, 0.0, 0.0, 0);
                        node.push(Edge::new(block, 1.0));
                    }
                    t(28, 20000.0)
                }
                // After so many passes only fours will do, and the threat search has tried them.
                _ if !self.prover.may_be_slow() && self.threat_space => small,
                _ => {
                    self.list_attacks(&mut node);
                    (node.guess.exp() * t(29, 40.0)).min(t(30, 20000.0))
                }
            };
            proof = plans(small..affordable).find_map(|plan| self.replay(store, threats, plan));
            if plans(0.0..affordable).any(|plan| plan == hints.safe) {
                node.hints.safe = Plan::NONE;
            }
        }
        if let Some(proof) = proof {
            node.forced = false;
            node.finish(proof, effort_of(&proof));
        }
        node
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
        push_best(node, moves, t(34, 0.8));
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
