//! What the first ant does in a position with the attacker to move.

use arrayvec::ArrayVec;

use super::node::{GIVEN_UP, Hints, Node, effort_of};
use super::{SearchThread, Tree, push_best};
use crate::board::Fives;
use crate::board::Side::{Attacker, Defender};
use crate::board::bits::{Bits, Cell};
use crate::strategies::store::{Plan, Store};
use crate::tactics::prover::{Allowance, Proof};

/// The largest proofs worth replaying, in visits, for each kind of hint.
#[derive(Clone, Copy)]
struct Sizes {
    safe: f32,
    inherited: f32,
    latest: f32,
}

/// Cheaper than a threat search.
const SMALL: Sizes = Sizes {
    safe: 250.0,
    inherited: 110.0,
    latest: 8.0,
};
/// Cheaper than the ants that the evaluator expects.
const PER_ANT_SAVED: Sizes = Sizes {
    safe: 35.0,
    inherited: 35.0,
    latest: 25.0,
};
const LARGE: Sizes = Sizes {
    safe: 20_000.0,
    inherited: 3000.0,
    latest: 3000.0,
};
/// A replay may grow by this factor and these visits, and try a threat a visit and these more.
const REPLAY_GROWTH: f32 = 4.0;
const REPLAY_SLACK: f32 = 200.0;
const REPLAY_THREATS: f32 = 60.0;
/// A model's size counts only its listed replies. Ants follow a larger one move by move.
const LARGEST_MODEL: f32 = 2000.0;
const MODEL_GROWTH: f32 = 4.0;

/// The threats tried before the evaluator is asked, and after it from the moves that it likes.
const FIRST_THREATS: f32 = 200.0;
const MORE_THREATS: f32 = 180.0;
/// Where only fours will do.
const FOUR_THREATS: f32 = 200.0;
/// The threat search overlooks fours that make a ban or lift one, so this many are tried in any order.
const FOURS: i32 = 80;
const PROMISING_COST: f32 = 7.0;
const PROMISING_PRIOR: f32 = 0.06;
/// For proving a threat sequence. One that needs more is left to the ants.
const VISITS: i32 = 4500;

/// Added to the logits of the neighbours' winning moves. All logits are then scaled by `SHARPNESS`.
const INHERITED_BONUS: f32 = 2.4;
const MODEL_BONUS: f32 = 5.0;
const SAFE_BONUS: f32 = 1.5;
const LATEST_BONUS: f32 = 0.3;
const SHARPNESS: f32 = 1.05;
/// A favourite's logit is this far above all others.
const FAVOURITE_LEAD: f32 = 3.0;
/// The search for a win by threats is there to find what the evaluator overlooks.
const FORCING_SHARPNESS: f32 = 0.65;

impl<const W: usize> SearchThread<W> {
    /// Plays a neighbour's plan, with a little search where it breaks.
    pub fn replay(&mut self, store: &Store, threats: Fives, plan: Plan) -> Option<Proof<W>> {
        self.replay_with(store, threats, plan, 1.0)
    }

    /// The same for a plan whose visits may be `growth` times its size.
    fn replay_with(
        &mut self,
        store: &Store,
        threats: Fives,
        plan: Plan,
        growth: f32,
    ) -> Option<Proof<W>> {
        let size = store.size(plan.then) as f32 * growth;
        self.prover.allowance = Allowance {
            visits: (size * REPLAY_GROWTH + REPLAY_SLACK) as i32,
            threats: if self.threat_space {
                (size + REPLAY_THREATS) as i32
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

    pub(super) fn meet_attack(&mut self, tree: &Tree<W>, threats: Fives, hints: &Hints) -> Node<W> {
        let mut node = Node::new(GIVEN_UP, *hints);
        if threats == Fives::None {
            self.ask_twins(tree, &mut node.hints);
        }
        if !matches!(threats, Fives::Two(..))
            && let Some(proof) = self.prove_at_once(&tree.store, threats, &mut node)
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
            has_model,
        } = node.hints;
        let mut tried = Plan::NONE;
        if has_model && store.size(inherited.then) as f32 <= LARGEST_MODEL {
            tried = inherited;
            if let Some(proof) = self.replay_with(store, threats, inherited, MODEL_GROWTH) {
                return Some(proof);
            }
        }
        let mut plans: ArrayVec<Plan, 3> = ArrayVec::new();
        for plan in [safe, inherited, latest] {
            if plan.is_some() && plan != tried && !plans.contains(&plan) {
                plans.push(plan);
            }
        }
        let mut replay_up_to = |thread: &mut Self, node: &mut Node<W>, sizes: Sizes| {
            let mut proof = None;
            plans.retain(|plan| {
                let limit = if *plan == safe {
                    sizes.safe
                } else if *plan == inherited {
                    sizes.inherited * thread.reliability.bonus().exp()
                } else {
                    sizes.latest
                };
                let size = store.size(plan.then);
                let due = proof.is_none() && size as f32 <= limit;
                if due {
                    proof = thread.replay(store, threats, *plan);
                    if *plan == inherited && *plan != safe {
                        thread.reliability.note(size, proof.is_some());
                    }
                }
                !due
            });
            if !plans.contains(&safe) {
                node.hints.safe = Plan::NONE;
            }
            proof
        };
        if let Some(proof) = replay_up_to(self, node, SMALL) {
            return Some(proof);
        }

        let mut first = Bits::ALL;
        if let Fives::One(block) = threats {
            self.allow(FIRST_THREATS);
            let proof = self.prover.attack(store, threats, Plan::NONE, &[]);
            if self.prover.board.can_play(block) && !self.prover.board.is_forbidden(Attacker, block)
            {
                node.force(block);
            }
            return proof.or_else(|| {
                replay_up_to(
                    self,
                    node,
                    Sizes {
                        inherited: LARGE.safe,
                        ..LARGE
                    },
                )
            });
        }
        // After so many passes only fours will do.
        if !self.threat_space || !self.prover.may_be_slow() {
            if self.threat_space {
                return self.win_by_fours(store, threats);
            }
            self.allow(FOUR_THREATS);
            let proof = self.prover.attack(store, threats, Plan::NONE, &[]);
            if proof.is_some() {
                return proof;
            }
        }
        self.allow(FIRST_THREATS);
        if let Some(proof) = self.prover.search(store, &mut first) {
            return Some(proof);
        }
        let unfinished = self.prover.allowance.threats <= 0;
        if self.threat_space
            && !self.prover.board.is_freestyle()
            && let Some(proof) = self.prover.attack_by_fours(store, threats, FOURS)
        {
            return Some(proof);
        }

        self.list_attacks(node);
        if unfinished && node.guess < PROMISING_COST {
            first = first
                & node
                    .edges()
                    .iter()
                    .filter(|edge| edge.prior > PROMISING_PRIOR)
                    .map(|edge| edge.cell)
                    .collect();
            self.allow(MORE_THREATS);
            if let Some(proof) = self.prover.search(store, &mut first) {
                return Some(proof);
            }
        }
        let affordable = node.guess.exp();
        replay_up_to(
            self,
            node,
            Sizes {
                safe: (affordable * PER_ANT_SAVED.safe).min(LARGE.safe),
                inherited: (affordable * PER_ANT_SAVED.inherited).min(LARGE.inherited),
                latest: (affordable * PER_ANT_SAVED.latest).min(LARGE.latest),
            },
        )
    }

    pub(super) fn win_by_fours(&mut self, store: &Store, threats: Fives) -> Option<Proof<W>> {
        self.allow(FOUR_THREATS);
        let proof = self.prover.attack(store, threats, Plan::NONE, &[]);
        if self.prover.board.is_freestyle() && !self.prover.scope.is_forcing() {
            // Without bans the threat search finds nearly all such wins.
            return proof;
        }
        proof.or_else(|| self.prover.attack_by_fours(store, threats, FOURS))
    }

    pub(super) fn allow(&mut self, threats: f32) {
        let threats = if self.threat_space { threats as i32 } else { 0 };
        self.prover.allowance = Allowance {
            visits: VISITS,
            threats,
        };
    }

    fn list_attacks(&mut self, node: &mut Node<W>) {
        node.guess = self.evaluate(Attacker);
        let mirrored = match self.favourites.at(self.prover.board.key()) {
            [] => Bits::NONE,
            _ => self.mirrored(),
        };
        let (board, moves) = (&mut self.prover.board, &mut self.evaluator.moves);
        if let Some(danger) = board.finisher(Defender) {
            // The defender has an open three: only a four or a block can win.
            let fours = board.fours(Attacker);
            let blocks = board.fours(Defender);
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
            has_model,
        } = node.hints;
        let inherited_bonus = match has_model {
            true => MODEL_BONUS,
            false => INHERITED_BONUS + self.reliability.bonus(),
        };
        for (cell, logit) in moves.iter_mut() {
            let bonuses = [
                (inherited, inherited_bonus),
                (safe, SAFE_BONUS),
                (latest, LATEST_BONUS),
            ];
            *logit += bonuses
                .iter()
                .find(|(plan, _)| plan.play == *cell)
                .map_or(0.0, |&(_, bonus)| bonus);
        }
        // The evaluator lists only the cells in line with a stone, and a favourite may be another.
        let top = (moves.iter().map(|&(_, logit)| logit)).reduce(f32::max);
        for &cell in self.favourites.at(board.key()) {
            if board.can_play(cell)
                && !mirrored.contains(cell)
                && !board.is_forbidden(Attacker, cell)
            {
                moves.retain(|&(other, _)| other != cell);
                moves.push((cell, top.unwrap_or(0.0) + FAVOURITE_LEAD));
            }
        }
        let sharpness = match self.prover.scope.is_forcing() {
            true => FORCING_SHARPNESS,
            false => SHARPNESS,
        };
        push_best(node, moves, sharpness);
        node.waiting = moves[node.edges().len()..]
            .iter()
            .map(|&(cell, _)| cell)
            .collect();
        node.cost = if moves.is_empty() {
            GIVEN_UP
        } else {
            node.guess
        };
    }
}
