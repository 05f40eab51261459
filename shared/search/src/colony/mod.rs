//! Ant-colony search over the moves above the threat sequences.
//!
//! Ants walk down from the root, drawing each move by a weight (`choice`). At the first position
//! that is new, an ant asks the neighbours and the threat search for a proof, or else the evaluator
//! for a guess, and carries the outcome back. Where many have gone before, ants travel in bands.

mod attack;
mod choice;
mod defence;
mod leaf;
mod neighbours;
mod node;
mod overflow;
mod packing;
mod samples;
mod spare_fours;
pub mod table;
#[cfg(test)]
mod tests;
mod tree;
mod twins;

use std::sync::atomic::Ordering::Relaxed;

use self::choice::Chooser;
pub use self::choice::reply_ants;
use self::neighbours::Reliability;
pub use self::node::{Edge, GIVEN_UP, HOPELESS, Hints, Node, Status};
pub use self::tree::{ANTS_TO_BE_KEPT, Tree};
use crate::board::bits::{Bits, Cell};
use crate::board::{Board, Fives, Side};
use crate::evaluator::learning::Sample;
use crate::evaluator::{Evaluator, likeliest, plain};
use crate::favourites::Favourites;
use crate::options::{Options, Part};
use crate::tactics::prover::Prover;

/// One thread's state. It plays the part of each ant in turn.
pub struct SearchThread<const W: usize> {
    pub prover: Prover<W>,
    /// Ants that have reached a leaf.
    pub ants: u64,
    /// Only in training.
    pub samples: Option<Vec<Sample>>,
    pub evaluator: Evaluator<W>,
    chooser: Chooser,
    favourites: Favourites,
    reliability: Reliability,
    threat_space: bool,
    zones: bool,
    learned: bool,
}

/// Relative to the best move's, so that no move is ruled out by the evaluator alone.
const MIN_PRIOR: f32 = 0.025;
/// One band is at most this share of the ants that took its edge before.
const BAND_DIVISOR: u32 = 6;

impl<const W: usize> SearchThread<W> {
    pub fn new(board: Board<W>, options: &Options, bytes: usize, seed: u64) -> Self {
        SearchThread {
            prover: Prover::new(board, bytes, options.uses(Part::Neighbours)),
            ants: 0,
            samples: None,
            evaluator: Evaluator::new(),
            favourites: options.favourites.clone(),
            reliability: Reliability::default(),
            chooser: Chooser::new(seed, options.uses(Part::Ants)),
            threat_space: options.uses(Part::ThreatSpace),
            zones: options.uses(Part::Zones),
            learned: options.uses(Part::Evaluator),
        }
    }

    pub fn key(&self, mover: Side) -> u64 {
        match mover {
            Side::Attacker => self.prover.key(),
            Side::Defender => !self.prover.key(),
        }
    }

    /// Sends ants down from the position on the board until their count reaches `until` or the
    /// position is settled. `fives` are those of the side that is not to move.
    pub fn walk(
        &mut self,
        tree: &Tree<W>,
        mover: Side,
        fives: Fives,
        hints: &Hints,
        until: u64,
    ) -> Status<W> {
        if self.prover.plies > self.prover.scope.last_ply + u16::from(mover == Side::Defender) {
            self.ants += 1;
            return Status::Open(GIVEN_UP);
        }
        match mover {
            Side::Attacker => self.attack(tree, fives, hints, until),
            Side::Defender => self.defend(tree, fives, hints, until),
        }
    }

    /// Takes a band along an edge, and returns its news and its size.
    fn follow(
        &mut self,
        tree: &Tree<W>,
        mover: Side,
        edge: &Edge,
        hints: &Hints,
        until: u64,
    ) -> (Status<W>, u32) {
        let before = self.ants;
        let until = until.min(before + 1 + u64::from(edge.ants / BAND_DIVISOR));
        let status = self.step(mover, edge.cell, |thread, fives| {
            thread.walk(tree, mover.other(), fives, hints, until)
        });
        // An ant that only finds a transposition has been somewhere too.
        self.ants = self.ants.max(before + 1);
        (status, (self.ants - before) as u32)
    }

    /// Runs `then` after a move or a pass, giving it the fives that the move threatens.
    pub fn step<R>(
        &mut self,
        mover: Side,
        cell: Cell,
        then: impl FnOnce(&mut Self, Fives) -> R,
    ) -> R {
        self.prover.plies += 1;
        let result;
        if cell == Cell::NONE {
            let passes =
                u8::from(self.prover.scope.is_forcing() || !self.prover.board.is_pass_free());
            self.prover.passes += passes;
            result = then(self, Fives::None);
            self.prover.passes -= passes;
        } else {
            self.prover.board.put(mover, cell);
            result = then(self, self.prover.board.fives_through(mover, cell));
            self.prover.board.take(mover, cell);
        }
        self.prover.plies -= 1;
        result
    }

    fn passes_left(&self) -> u8 {
        (self.prover.scope.max_passes).saturating_sub(self.prover.passes)
    }

    fn is_home(&self, tree: &Tree<W>, status: &Status<W>, until: u64) -> bool {
        !matches!(*status, Status::Open(cost) if cost != GIVEN_UP)
            || self.ants >= until
            || tree.halt.load(Relaxed)
    }

    /// Asks the evaluator, and leaves its moves with priors for logits. Mirror images are merged.
    fn evaluate(&mut self, mover: Side) -> f32 {
        let guess = if self.learned {
            self.evaluator
                .evaluate(&self.prover.board, mover, self.passes_left())
        } else {
            plain::evaluate(&self.prover.board, mover, &mut self.evaluator.moves)
        };
        let board = &self.prover.board;
        let left_out = self.mirrored() | board.forbidden_among(mover, board.empty());
        self.evaluator
            .moves
            .retain(|&(cell, _)| board.can_play(cell) && !left_out.contains(cell));
        guess.clamp(0.5, HOPELESS)
    }

    /// The moves that are left out as mirror images of others.
    fn mirrored(&self) -> Bits<W> {
        // With three stones the defender may have a four, whose mirror image no link would answer.
        if self.prover.scope.is_forcing() || self.prover.board.stones(Side::Defender).len() >= 3 {
            Bits::NONE
        } else {
            self.prover.board.mirrored()
        }
    }
}

/// Makes edges of the moves with the highest logits.
fn push_best<const W: usize>(node: &mut Node<W>, moves: &mut [(Cell, f32)], sharpness: f32) {
    let best = likeliest(moves, node::EDGES);
    for &(cell, logit) in &*best {
        node.push(Edge::new(
            cell,
            ((logit - best[0].1) * sharpness).exp() + MIN_PRIOR,
        ));
    }
    let total: f32 = node.edges().iter().map(|edge| edge.prior).sum();
    node.edges_mut()
        .iter_mut()
        .for_each(|edge| edge.prior /= total);
}
