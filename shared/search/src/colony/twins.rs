//! Proofs found by the shape of their stones, anywhere on the board and in any mirror image.
//!
//! A *twin* has the same stones of the attacker, and the same of the defender near them. Its plan
//! is only a hint, and is replayed like any other.

use arrayvec::ArrayVec;
use five_game::{Map, Point};

use super::node::{Hints, VISITS_PER_ANT};
use super::table::Entry;
use super::{SearchThread, Tree};
use crate::board::Side::{Attacker, Defender};
use crate::board::bits::{Bits, Cell};
use crate::board::mix;
use crate::strategies::moved::moved;
use crate::strategies::store::{Answers, Plan};
use crate::tactics::prover::{Proof, Prover};

/// Fuller boards have no twins.
const MAX_STONES: usize = 40;
/// A stone of the defender further than this from all of the attacker's is a *stray*.
const NEAR: i32 = 3;
/// A plan of fewer visits is replayed sooner than a smaller one is found.
const MIN_SIZE_TO_REPLACE: u32 = 24;

#[derive(Clone, Copy)]
struct Twin<const W: usize> {
    plan: Plan,
    size: u32,
    passes: u8,
    /// From the shape's frame to the board on which it was proved.
    placing: Map,
    /// The empty cells on which a stone of the defender might have mattered.
    critical: Bits<W>,
}

/// The proofs of one shape, the latest first.
#[derive(Clone, Copy)]
pub struct Twins<const W: usize>([Option<Twin<W>>; 4]);

impl<const W: usize> Twins<W> {
    /// Shows `visit` every record of the store that they need.
    pub fn roots(&mut self, visit: &mut dyn FnMut(&mut Answers)) {
        for twin in self.0.iter_mut().flatten() {
            visit(&mut twin.plan.then);
        }
    }
}

impl<const W: usize> Entry for Twins<W> {
    fn worth(&self) -> u32 {
        self.0[0].map_or(0, |twin| twin.size / VISITS_PER_ANT as u32)
    }
}

struct Shape {
    key: u64,
    /// From the board to a frame that all twins share.
    frame: Map,
    strays: ArrayVec<Point, MAX_STONES>,
}

impl Shape {
    fn of<const W: usize>(prover: &Prover<W>) -> Option<Shape> {
        let board = &prover.board;
        let [attackers, defenders] = [Attacker, Defender].map(|side| board.stones(side));
        if attackers.len() + defenders.len() > MAX_STONES {
            return None;
        }
        let mut stones: ArrayVec<Point, MAX_STONES> = attackers.cells().map(Cell::point).collect();
        let (count, mut strays) = (stones.len(), ArrayVec::new());
        for stone in defenders.cells().map(Cell::point) {
            let is_near =
                |own: &Point| (own.x - stone.x).abs().max((own.y - stone.y).abs()) <= NEAR;
            match stones[..count].iter().any(is_near) {
                true => stones.push(stone),
                false => strays.push(stone),
            }
        }
        let corner = |pick: fn(i32, i32) -> i32| {
            (stones.iter().copied()).reduce(|a, b| Point::new(pick(a.x, b.x), pick(a.y, b.y)))
        };
        let corners = [corner(i32::min)?, corner(i32::max)?];
        let view = |symmetry: u8| {
            let [a, b] = corners.map(|corner| Map::new(symmetry, 0, 0).apply(corner));
            let frame = Map::new(symmetry, -a.x.min(b.x), -a.y.min(b.y));
            let key = stones.iter().enumerate().fold(0, |key, (at, &stone)| {
                let Point { x, y } = frame.apply(stone);
                key ^ mix((x << 8 | y << 1 | i32::from(at < count)) as u64 + 1)
            });
            (key, frame)
        };
        let (key, frame) = (0..8).map(view).min_by_key(|&(key, _)| key)?;
        let rules = board.win_rule(Attacker) as u64 * 4 + board.win_rule(Defender) as u64;
        let key = mix(key ^ prover.scope.code() ^ rules);
        Some(Shape { key, frame, strays })
    }

    /// Whether no stray stands in the twin's zone.
    fn is_clear_of<const W: usize>(&self, twin: &Twin<W>) -> bool {
        let there = twin.placing.after(self.frame);
        let cell = |&stray: &Point| Cell::at(there.apply(stray), Bits::<W>::SIDE);
        !(self.strays.iter().filter_map(cell)).any(|cell| twin.critical.contains(cell))
    }
}

impl<const W: usize> SearchThread<W> {
    fn shape(&self) -> Option<Shape> {
        self.prover.neighbours.then(|| Shape::of(&self.prover))?
    }

    /// Keeps the proof of the position on the board, with the attacker to move.
    pub(super) fn remember_shape(&self, tree: &Tree<W>, proof: &Proof<W>) {
        let Some(shape) = self.shape() else {
            return;
        };
        let twin = Some(Twin {
            plan: proof.plan,
            size: proof.size,
            passes: self.prover.passes,
            placing: shape.frame.inverse(),
            critical: proof.zone.critical() & self.prover.board.empty(),
        });
        let add = |twins: &mut Twins<W>| {
            twins.0.rotate_right(1);
            twins.0[0] = twin;
        };
        if tree.twins.with(shape.key, add).is_none() {
            (tree.twins).insert(shape.key, &Twins([twin, None, None, None]));
        }
    }

    /// Puts a twin's plan among the hints, if it is smaller than those or much likelier to hold.
    pub(super) fn ask_twins(&self, tree: &Tree<W>, hints: &mut Hints) -> Option<()> {
        let plans = [hints.inherited, hints.safe].into_iter();
        let sizes = (plans.filter(|plan| plan.is_some())).map(|plan| tree.store.size(plan.then));
        let size_to_beat = sizes.min().unwrap_or(u32::MAX);
        if hints.has_model || size_to_beat < MIN_SIZE_TO_REPLACE {
            return None;
        }
        let shape = self.shape()?;
        let twins = tree.twins.with(shape.key, |twins| *twins)?;
        let price = |twin: &Twin<W>| twin.size >> u32::from(shape.is_clear_of(twin));
        // With fewer passes behind it, a proof may have used more than are left here.
        let twin = (twins.0.into_iter().flatten())
            .filter(|twin| twin.passes >= self.prover.passes && price(twin) < size_to_beat)
            .min_by_key(price)?;
        let here = twin.placing.after(shape.frame).inverse();
        hints.inherited = moved(&tree.store, twin.plan, here, self.prover.board.size())?;
        if shape.is_clear_of(&twin) {
            hints.safe = hints.inherited;
        }
        Some(())
    }
}
