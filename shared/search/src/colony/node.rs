//! What the colony knows of one position.
//!
//! A *cost* is the natural logarithm of the ants that a proof is thought still to need.

use bytemuck::Zeroable;

use crate::board::bits::{Bits, Cell};
use crate::colony::table::Entry;
use crate::strategies::store::{Answers, Plan};
use crate::tactics::prover::Proof;

pub const EDGES: usize = 20;
/// The evaluator's cost for a position that is not won.
pub const HOPELESS: f32 = 16.0;
/// The cost where the search has no move left to try. It proves nothing for the defender.
pub const GIVEN_UP: f32 = f32::INFINITY;

/// Small, since it is copied for each step of each ant.
#[derive(Clone, Copy, Debug, Zeroable)]
pub struct Edge {
    pub cell: Cell,
    /// Ants that are below it now.
    pub busy: u8,
    pub proved: bool,
    pub prior: f32,
    /// Unknown until an ant has come back. Once proved, what the proof took.
    pub cost: f32,
    /// What the attacker draws his move by: the cost, but slow to rise.
    pub hope: f32,
    pub ants: u32,
    /// Pheromone: the ants that came this way, with the earlier ones partly evaporated.
    pub trail: f32,
}

impl Edge {
    pub fn new(cell: Cell, prior: f32) -> Edge {
        Edge {
            cell,
            prior,
            ..Edge::zeroed()
        }
    }

    pub fn is_open(&self) -> bool {
        !self.proved && self.cost != GIVEN_UP
    }
}

/// A proved reply, whose plan may beat its siblings too.
#[derive(Clone, Copy, Zeroable)]
pub struct Neighbour<const W: usize> {
    pub plan: Plan,
    /// Zero where there is none yet.
    pub size: u32,
    /// It beats every reply outside these cells.
    pub critical: Bits<W>,
}

/// Plans that may win a position.
#[derive(Clone, Copy, Zeroable)]
pub struct Hints {
    /// From the proof that the ants followed to get here.
    pub inherited: Plan,
    /// A sibling's plan whose zone the last reply missed.
    pub safe: Plan,
    pub latest: Plan,
    /// Whether `inherited` was made for these very stones, and so is far likelier to hold.
    pub has_model: bool,
}

impl Hints {
    pub const NONE: Hints = Hints {
        inherited: Plan::NONE,
        safe: Plan::NONE,
        latest: Plan::NONE,
        has_model: false,
    };
}

#[derive(Clone, Copy, Zeroable)]
pub struct Node<const W: usize> {
    pub proved: bool,
    /// There is one move only, and no evaluator's guess.
    pub forced: bool,
    /// Whether an ant has come since the store's last collection.
    pub is_in_use: bool,
    pub edge_count: u8,
    pub ants: u32,
    /// The ants that it had at its last threat search.
    pub searched_at: u32,
    pub guess: f32,
    pub cost: f32,
    /// The ants that the proved parts would have taken with no wrong turn.
    pub effort: f32,
    pub hints: Hints,
    /// With the defender to move this grows as his replies are proved.
    pub proof: Proof<W>,
    pub edges: [Edge; EDGES],
    /// Moves for which there is no room among the edges yet.
    pub waiting: Bits<W>,
    pub defence: Defence<W>,
}

/// The part of a node that only the defender's turn needs.
#[derive(Clone, Copy, Zeroable)]
pub struct Defence<const W: usize> {
    pub pass: Edge,
    /// Where the defender makes a four.
    pub fours: Bits<W>,
    /// Spare fours that need no answer, unless another answer upsets them.
    pub resting: Bits<W>,
    /// Those of them that the evaluator takes for hard replies.
    pub suspects: Bits<W>,
    /// The share of the prior that the proved replies have.
    pub proved_prior: f32,
    /// A bit for each edge, and one for the pass, that has had the hints there are.
    pub hinted: u32,
    pub answered: Answers,
    pub neighbours: [Neighbour<W>; 4],
}

impl<const W: usize> Node<W> {
    pub fn new(guess: f32, hints: Hints) -> Self {
        Node {
            guess,
            cost: guess,
            ants: 1,
            is_in_use: true,
            hints,
            ..Node::zeroed()
        }
    }

    pub fn edges(&self) -> &[Edge] {
        &self.edges[..usize::from(self.edge_count)]
    }

    pub fn edges_mut(&mut self) -> &mut [Edge] {
        &mut self.edges[..usize::from(self.edge_count)]
    }

    pub fn push(&mut self, edge: Edge) {
        self.edges[usize::from(self.edge_count)] = edge;
        self.edge_count += 1;
    }

    /// Gives a new node its only move. The ant that made the node goes on, so it is not counted here.
    pub fn force(&mut self, block: Cell) {
        (self.forced, self.guess, self.cost, self.ants) = (true, 0.0, 0.0, 0);
        self.push(Edge::new(block, 1.0));
    }

    pub fn edge_mut(&mut self, cell: Cell) -> Option<&mut Edge> {
        if cell == Cell::NONE {
            return Some(&mut self.defence.pass);
        }
        self.edges_mut().iter_mut().find(|edge| edge.cell == cell)
    }

    pub fn status(&self) -> Status<W> {
        if self.proved {
            Status::Proved {
                proof: self.proof,
                effort: self.effort,
            }
        } else {
            Status::Open(self.cost)
        }
    }

    /// Shows `visit` every record of the store that this node needs.
    pub fn roots(&mut self, visit: &mut dyn FnMut(&mut Answers)) {
        let Hints {
            inherited,
            safe,
            latest,
            ..
        } = &mut self.hints;
        let neighbours = self
            .defence
            .neighbours
            .iter_mut()
            .map(|neighbour| &mut neighbour.plan);
        for plan in [inherited, safe, latest, &mut self.proof.plan]
            .into_iter()
            .chain(neighbours)
        {
            visit(&mut plan.then);
        }
        visit(&mut self.defence.answered);
    }

    pub fn finish(&mut self, proof: Proof<W>, effort: f32) {
        (self.proved, self.proof, self.effort) = (true, proof, effort);
        self.hints = Hints::NONE;
        self.defence = Defence::zeroed();
    }
}

impl<const W: usize> Entry for Node<W> {
    fn worth(&self) -> u32 {
        if self.proved {
            // It has told its parent, and serves only transpositions.
            return self.ants / 4;
        }
        let is_awaited = self.cost != GIVEN_UP
            && self
                .edges()
                .iter()
                .chain([&self.defence.pass])
                .any(|edge| edge.busy > 0);
        if is_awaited { u32::MAX } else { self.ants }
    }
}

/// What an ant carries back.
#[derive(Clone, Copy)]
pub enum Status<const W: usize> {
    Proved { proof: Proof<W>, effort: f32 },
    Open(f32),
}

/// The visits of a proof that, searched and checked, take as long as one ant.
pub const VISITS_PER_ANT: f32 = 120.0;

/// The effort of a proof that one ant found by itself.
pub fn effort_of<const W: usize>(proof: &Proof<W>) -> f32 {
    1.0 + proof.size as f32 / VISITS_PER_ANT
}
