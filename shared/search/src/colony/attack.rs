//! Nodes where the attacker is to move: one winning move is enough.

use super::choice::{attack_cost, hope_after, lay_trail};
use super::node::{EDGES, Edge, GIVEN_UP, Hints, Node, Status, VISITS_PER_ANT, effort_of};
use super::{SearchThread, Tree};
use crate::board::Side::Attacker;
use crate::board::bits::{Bits, Cell};
use crate::board::{Board, Fives};
use crate::strategies::store::{Plan, Store};
use crate::tactics::prover::Proof;

/// A node gets a new threat search at this many ants, and each time that they have grown so much.
const ANTS_TO_SEARCH_AGAIN: u32 = 12;
const GROWTH_TO_SEARCH_AGAIN: u32 = 8;
/// Of a node's edges. So many free ones are worth asking the evaluator again.
const GIVEN_UP_TO_WIDEN: usize = EDGES / 2;
/// In a search by threats, fours that lead nowhere can hold most edges for good, while the key waits.
/// So after this many ants each free edge is filled.
const ANTS_TO_WIDEN_AT_ONCE: u32 = 300;
const THREATS_PER_ANT: f32 = 30.0;
/// Neither a replay nor a threat search can be interrupted, so they are kept to a fraction of a second.
const LARGEST_REPLAY: f32 = 500_000.0;
const MAX_THREATS: f32 = 50_000.0;
/// A first ant's proof of so few visits gets no place in the table. Most nodes are such, and few
/// are met again.
const MAX_FORGOTTEN_PROOF: u32 = 120;
/// A smaller plan that has failed its replay is not followed move by move.
const MIN_SIZE_TO_FOLLOW: u32 = 500;
/// A node that follows one plan takes up another only while it has had this share of that one's ants.
const SHARE_TO_CHANGE_PLANS: f32 = 0.3;

enum Next<const W: usize> {
    Home(Status<W>),
    /// Start again with the hints that have come since the first ant.
    Renew,
    Along(Edge, Hints),
    Replay(Plan),
    /// With this much allowance for threats.
    Search(f32),
    /// With these moves that have had no edge yet.
    Widen(Bits<W>),
}

impl<const W: usize> SearchThread<W> {
    pub(super) fn attack(
        &mut self,
        tree: &Tree<W>,
        threats: Fives,
        hints: &Hints,
        until: u64,
    ) -> Status<W> {
        let key = self.key(Attacker);
        let mut offer = Some(hints);
        loop {
            let next = |node: &mut Node<W>| match offer.take() {
                Some(hints) if take_hints(&tree.store, node, hints) => Next::Renew,
                _ => self.next_attack(&tree.store, node),
            };
            let status = match tree.table.with(key, next) {
                None => {
                    offer = None;
                    let node = self.meet_attack(tree, threats, hints);
                    if !node.proved || node.proof.size > MAX_FORGOTTEN_PROOF {
                        tree.table.insert(key, &node);
                    }
                    if node.forced {
                        continue;
                    }
                    self.ants += 1;
                    if node.proved && node.edge_count > 0 && node.guess > 0.0 {
                        self.take_sample(key, Attacker, &node, 0);
                    }
                    node.status()
                }
                Some(Next::Home(status)) => return status,
                Some(Next::Renew) => {
                    let mut new = self.meet_attack(tree, threats, hints);
                    self.ants += 1;
                    tree.table.with(key, |node| {
                        if !node.proved {
                            (new.ants, new.searched_at) = (node.ants + 1, node.searched_at);
                            *node = new;
                        }
                    });
                    new.status()
                }
                Some(Next::Replay(plan)) => {
                    let Some(proof) = self.replay(&tree.store, threats, plan) else {
                        continue;
                    };
                    self.finish(tree, key, proof)
                }
                Some(Next::Search(allowance)) => {
                    self.allow(allowance);
                    let Some(proof) = self.prover.attack(&tree.store, threats, Plan::NONE, &[])
                    else {
                        continue;
                    };
                    self.finish(tree, key, proof)
                }
                Some(Next::Widen(waiting)) => {
                    self.evaluate(Attacker);
                    let moves = &mut self.evaluator.moves;
                    moves.retain(|&(cell, _)| waiting.contains(cell));
                    moves.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
                    tree.table.with(key, |node| widen(node, moves));
                    continue;
                }
                Some(Next::Along(edge, hints)) => {
                    let (news, ants) = self.follow(tree, Attacker, &edge, &hints, until);
                    let status = tree.table.with(key, |node| {
                        if !node.proved {
                            let before = node.ants;
                            record(node, &self.prover.board, edge.cell, news, ants);
                            self.take_sample(key, Attacker, node, before);
                        }
                        node.status()
                    });
                    if let (Some(Status::Proved { proof, .. }), Fives::None) = (&status, threats) {
                        self.remember_shape(tree, proof);
                    }
                    match (status, news) {
                        (Some(status), _) => status,
                        (None, Status::Proved { proof, effort }) => Status::Proved {
                            proof: proof.after(&self.prover.board, edge.cell),
                            effort,
                        },
                        (None, Status::Open(_)) => Status::Open(super::HOPELESS),
                    }
                }
            };
            if self.is_home(tree, &status, until) {
                return status;
            }
        }
    }

    /// A single ant has proved a node that others had left open.
    fn finish(&mut self, tree: &Tree<W>, key: u64, proof: Proof<W>) -> Status<W> {
        let effort = effort_of(&proof);
        self.remember_shape(tree, &proof);
        tree.table.with(key, |node| {
            node.finish(proof, effort);
            self.take_sample(key, Attacker, node, 0);
        });
        Status::Proved { proof, effort }
    }

    fn next_attack(&mut self, store: &Store, node: &mut Node<W>) -> Next<W> {
        node.is_in_use = true;
        if node.proved {
            return Next::Home(node.status());
        }
        // A sure but large proof becomes worth replaying once the search has cost as much.
        let safe = node.hints.safe;
        if safe.is_some()
            && (store.size(safe.then) as f32)
                < (node.ants as f32 * VISITS_PER_ANT).min(LARGEST_REPLAY)
        {
            node.hints.safe = Plan::NONE;
            return Next::Replay(safe);
        }
        // The evaluator overlooks some long threat sequences, so the search for them grows with the node.
        if self.threat_space
            && !node.forced
            && node.ants
                >= ANTS_TO_SEARCH_AGAIN.max(node.searched_at.saturating_mul(GROWTH_TO_SEARCH_AGAIN))
        {
            node.searched_at = node.ants;
            return Next::Search((node.ants as f32 * THREATS_PER_ANT).min(MAX_THREATS));
        }
        let given_up = node.edges().iter().filter(|edge| !edge.is_open()).count();
        let is_stuck = self.prover.scope.is_forcing() && node.ants >= ANTS_TO_WIDEN_AT_ONCE;
        let enough = if is_stuck { 1 } else { GIVEN_UP_TO_WIDEN };
        if given_up >= enough && !node.waiting.is_empty() {
            return Next::Widen(node.waiting);
        }
        let patience = match store.size(node.hints.inherited.then) {
            ..MIN_SIZE_TO_FOLLOW => 0,
            size => size / VISITS_PER_ANT as u32,
        };
        let (scope, favourites) = (
            self.prover.scope,
            self.favourites.at(self.prover.board.key()),
        );
        let Some(edge) = self.chooser.attack(node, scope, patience, favourites) else {
            return Next::Home(Status::Open(GIVEN_UP));
        };
        if let Some(edge) = node.edge_mut(edge.cell) {
            edge.busy = edge.busy.saturating_add(1);
        }
        let Hints {
            inherited,
            safe,
            latest,
            has_model,
        } = node.hints;
        let plan = [inherited, safe, latest]
            .into_iter()
            .find(|plan| plan.play == edge.cell);
        let hints = Hints {
            inherited: plan.unwrap_or(Plan::NONE),
            has_model: has_model && inherited.play == edge.cell,
            ..Hints::NONE
        };
        Next::Along(edge, hints)
    }
}

/// Hard replies get their first ants before any sibling is proved, so the best hints come late.
/// Returns whether the node had better start again with them.
fn take_hints<const W: usize>(store: &Store, node: &mut Node<W>, hints: &Hints) -> bool {
    if node.proved {
        return false;
    }
    if hints.safe.is_some() {
        node.hints.safe = hints.safe;
    }
    let (old, new) = (node.hints.inherited, hints.inherited);
    if !new.is_some() || new == old || node.hints.has_model {
        return false;
    }
    let share = if old.is_some() {
        SHARE_TO_CHANGE_PLANS
    } else {
        1.0
    };
    let is_early = (node.ants as f32) < share * store.size(new.then) as f32 / VISITS_PER_ANT;
    if is_early && !node.forced && node.edges().iter().all(|edge| edge.busy == 0) {
        return true;
    }
    if is_early || !old.is_some() {
        node.hints.inherited = new;
    }
    false
}

/// Gives the edges of moves that were given up to the best of the waiting ones.
fn widen<const W: usize>(node: &mut Node<W>, moves: &[(Cell, f32)]) {
    let unlisted = node.waiting;
    let prior = node
        .edges()
        .iter()
        .map(|edge| edge.prior)
        .fold(1.0, f32::min);
    let mut moves = moves
        .iter()
        .map(|&(cell, _)| cell)
        .filter(|&cell| unlisted.contains(cell));
    let count = usize::from(node.edge_count);
    for edge in node.edges[..count]
        .iter_mut()
        .filter(|edge| !edge.is_open())
    {
        if let Some(cell) = moves.next() {
            *edge = Edge::new(cell, prior);
        }
    }
    node.waiting = moves.collect();
}

fn record<const W: usize>(
    node: &mut Node<W>,
    board: &Board<W>,
    cell: Cell,
    news: Status<W>,
    ants: u32,
) {
    lay_trail(node, cell, ants);
    node.ants = node.ants.saturating_add(ants);
    match news {
        Status::Proved { proof, effort } => node.finish(proof.after(board, cell), effort + 1.0),
        Status::Open(cost) => {
            if let Some(edge) = node.edge_mut(cell) {
                edge.busy = edge.busy.saturating_sub(1);
                edge.hope = hope_after(edge, cost, ants);
                edge.ants = edge.ants.saturating_add(ants);
                edge.cost = cost;
            }
            node.cost = attack_cost(node);
        }
    }
}
