//! The game in which the defender only blocks, searched depth first.
//!
//! Either side's win comes with its *carrier*, the cells that it needs. The other side's next try has to
//! lie in every carrier so far, and there is none left once they have no cell in common.

use std::time::Instant;

use five_proof::{Cell, DrawNode, DrawNodes};

use crate::cells::{Cells, PerCell};
use crate::pairing::Pairer;
use crate::table::{Entry, Table};
use crate::windows::{self, after_attack, after_defence};

/// So many of the defender's moves are ranked by the cells that a pairing would lack after them.
const TRIED_MOVES: usize = 10;
const MAX_LACK: usize = 20;
/// Of the best score, for each such cell.
const LACK_COST: f32 = 0.05;
const NODES_PER_CLOCK_READING: u64 = 64;

#[derive(Clone, Copy)]
pub enum Failure<const N: usize> {
    /// The attacker wins with these cells.
    Broken(Cells<N>),
    OutOfNodes,
}

#[derive(Clone, Copy)]
pub struct Blockade<const N: usize> {
    pub node: u32,
    pub carrier: Cells<N>,
}

/// A move of the defender, and the blockade after it. The carrier includes the move.
pub type Block<const N: usize> = (usize, Blockade<N>);

/// Its number among the board's, and each cell's image.
pub type Symmetry = (u8, Vec<usize>);

pub struct Blocker<const N: usize> {
    /// The board's number for each of its cells.
    cells: Vec<Cell>,
    pairer: Pairer<N>,
    table: Table<N>,
    pub plans: DrawNodes,
    pub nodes: u64,
    pub max_nodes: u64,
    pub deadline: Option<Instant>,
}

fn image<const N: usize>(symmetry: &Symmetry, cells: Cells<N>) -> Cells<N> {
    cells.iter().map(|cell| symmetry.1[cell]).collect()
}

/// Those that map the windows, which have this key, onto themselves.
pub fn keeping<'a, const N: usize>(
    symmetries: &[&'a Symmetry],
    open: &[Cells<N>],
    key: u64,
) -> Vec<&'a Symmetry> {
    let is_kept = |map: &&Symmetry| windows::key(open.iter().map(|&it| image(map, it))) == key;
    symmetries.iter().copied().filter(is_kept).collect()
}

impl<const N: usize> Blocker<N> {
    pub fn new(cells: Vec<Cell>, table_bytes: usize) -> Self {
        Blocker {
            cells,
            pairer: Pairer::new(),
            table: Table::new(table_bytes),
            plans: DrawNodes::default(),
            nodes: 0,
            max_nodes: 0,
            deadline: None,
        }
    }

    /// Counts one more, unless the nodes or the time are used up.
    pub fn take_node(&mut self) -> bool {
        let is_late = || self.deadline.is_some_and(|end| Instant::now() >= end);
        if self.nodes >= self.max_nodes
            || self.nodes.is_multiple_of(NODES_PER_CLOCK_READING) && is_late()
        {
            return false;
        }
        self.nodes += 1;
        true
    }

    /// With the attacker to move. The carrier keeps out of `avoided` where that is easy.
    pub fn blockade(
        &mut self,
        mut open: Vec<Cells<N>>,
        symmetries: &[&Symmetry],
        avoided: Cells<N>,
    ) -> Result<Blockade<N>, Failure<N>> {
        if !self.take_node() {
            return Err(Failure::OutOfNodes);
        }
        let reduction = windows::reduce(&mut open).map_err(Failure::Broken)?;
        let (mut pairs, mut parts, mut carrier) = (reduction.pairs, Vec::new(), Cells::NONE);
        while let Some(part) = windows::take_part(&mut open) {
            let mut found = Vec::new();
            if self.pairer.pair(&part, avoided, 1) == 0 {
                self.pairer.spare();
                pairs.extend(self.pairer.pairs());
                for ring in Vec::from_iter(self.pairer.rings()) {
                    found.push(self.of_ring(&ring));
                }
            } else {
                let whole = self.of_part(&part, &reduction.betters, symmetries);
                found.push(whole.map_err(|failure| failure.with(reduction.forced))?);
            }
            for blockade in found {
                parts.push(blockade.node);
                carrier |= blockade.carrier;
            }
        }
        carrier |= Cells::union(&pairs);
        if let ([], &[node]) = (&pairs[..], &parts[..]) {
            return Ok(Blockade { node, carrier });
        }
        let node = self.all(pairs, parts);
        Ok(Blockade { node, carrier })
    }

    fn all(&mut self, pairs: Vec<Cells<N>>, parts: Vec<u32>) -> u32 {
        let on_board = |pair: Cells<N>| {
            let mut cells = pair.iter().map(|cell| self.cells[cell]);
            [(); 2].map(|()| cells.next().expect("a pair has two cells"))
        };
        let pairs = pairs.into_iter().map(on_board).collect();
        self.plans.push(DrawNode::All { pairs, parts })
    }

    /// It takes no `swap`, and so no other part's entry: the real windows hold more of its cells than these do.
    fn of_ring(&mut self, ring: &[Cells<N>]) -> Blockade<N> {
        let key = !windows::key(ring.iter().copied());
        if let Some(Entry {
            blockade: Some(node),
            carrier,
            ..
        }) = self.table.get(key)
        {
            return Blockade { node, carrier };
        }
        let (mut left, mut blocks) = (Cells::union(ring), Vec::new());
        while let Some(attack) = left.first() {
            let open = Vec::from_iter(ring.iter().map(|window| window.without(attack)));
            let holds = |&cell: &usize| self.pairer.pair_each(&after_defence(&open, cell), left);
            let cell = (Cells::union(&open).iter().find(holds))
                .expect("a corner blocks two, and the rest is a chain");
            let pairs = Vec::from_iter(self.pairer.pairs());
            let (carrier, node) = (Cells::union(&pairs).with(cell), self.all(pairs, Vec::new()));
            left &= carrier;
            blocks.push((cell, Blockade { node, carrier }));
        }
        let found @ Blockade { node, carrier } = self.any(blocks);
        let (blockade, work) = (Some(node), ring.len() as u32);
        self.table.add(Entry {
            key,
            blockade,
            carrier,
            work,
        });
        found
    }

    fn of_part(
        &mut self,
        open: &[Cells<N>],
        betters: &PerCell<Cells<N>, N>,
        symmetries: &[&Symmetry],
    ) -> Result<Blockade<N>, Failure<N>> {
        let (key, start) = (windows::key(open.iter().copied()), self.nodes);
        if let Some(Entry {
            blockade, carrier, ..
        }) = self.table.get(key)
        {
            return (blockade.map(|node| Blockade { node, carrier }))
                .ok_or(Failure::Broken(carrier));
        }
        let found = self.against_each_move(open, betters, &keeping(symmetries, open, key));
        let (blockade, carrier) = match found {
            Ok(Blockade { node, carrier }) => (Some(node), carrier),
            Err(Failure::Broken(carrier)) => (None, carrier),
            Err(Failure::OutOfNodes) => return found,
        };
        let work = u32::try_from(self.nodes - start + 1).unwrap_or(u32::MAX);
        self.table.add(Entry {
            key,
            blockade,
            carrier,
            work,
        });
        found
    }

    fn against_each_move(
        &mut self,
        open: &[Cells<N>],
        betters: &PerCell<Cells<N>, N>,
        symmetries: &[&Symmetry],
    ) -> Result<Blockade<N>, Failure<N>> {
        let (scores, mut left) = (windows::attack_scores(open), Cells::union(open));
        let mut blocks: Vec<Block<N>> = Vec::new();
        while let Some(attack) = scores.highest(left) {
            let adapt = |&block| self.adapted(block, attack, betters[attack], symmetries);
            let block = match blocks.iter().find_map(adapt) {
                Some(block) => block,
                None => (self.block(&after_attack(open, attack), symmetries, left))
                    .map_err(|failure| failure.with(Cells::one(attack)))?,
            };
            left &= block.1.carrier;
            blocks.push(block);
        }
        Ok(self.any(blocks))
    }

    /// The choice among blocks whose carriers have no cell in common.
    pub fn any(&mut self, mut blocks: Vec<Block<N>>) -> Blockade<N> {
        // A later block may serve for all that an earlier one was made for.
        for at in (0..blocks.len()).rev() {
            let others = blocks[..at].iter().chain(&blocks[at + 1..]);
            if others
                .fold(Cells::ALL, |all, it| all & it.1.carrier)
                .is_empty()
            {
                blocks.remove(at);
            }
        }
        let carrier = blocks
            .iter()
            .fold(Cells::NONE, |all, it| all | it.1.carrier);
        let moves = blocks
            .iter()
            .map(|&(cell, then)| (self.cells[cell], then.node));
        let node = self.plans.push(DrawNode::Any(moves.collect()));
        Blockade { node, carrier }
    }

    /// The answer to another move, changed so that it does without `attack`.
    pub fn adapted(
        &mut self,
        (cell, Blockade { node, carrier }): Block<N>,
        attack: usize,
        betters: Cells<N>,
        symmetries: &[&Symmetry],
    ) -> Option<Block<N>> {
        if let Some(better) = (betters - carrier).first() {
            let carrier = carrier.without(attack).with(better);
            if cell == attack {
                return Some((better, Blockade { node, carrier }));
            }
            let swapped = [attack, better].map(|cell| self.cells[cell]);
            let node = self.plans.push(DrawNode::Swap(swapped, node));
            return Some((cell, Blockade { node, carrier }));
        }
        let map = symmetries
            .iter()
            .find(|map| !image(map, carrier).has(attack))?;
        let (node, carrier) = (
            self.plans.push(DrawNode::Turn(map.0, node)),
            image(map, carrier),
        );
        Some((map.1[cell], Blockade { node, carrier }))
    }

    /// With the defender to move, and a window to block.
    pub fn block(
        &mut self,
        open: &[Cells<N>],
        symmetries: &[&Symmetry],
        avoided: Cells<N>,
    ) -> Result<Block<N>, Failure<N>> {
        let (mut left, mut needed) = windows::urgent_cells(open);
        let scores = self.ranking(open, left, avoided);
        while let Some(cell) = scores.highest(left) {
            match self.blockade(after_defence(open, cell), symmetries, avoided) {
                Ok(Blockade { node, carrier }) => {
                    let carrier = carrier.with(cell);
                    return Ok((cell, Blockade { node, carrier }));
                }
                Err(Failure::Broken(win)) => (left, needed) = (left & win, needed | win),
                Err(failure) => return Err(failure),
            }
        }
        Err(Failure::Broken(needed))
    }

    pub fn ranking(
        &mut self,
        open: &[Cells<N>],
        mut moves: Cells<N>,
        avoided: Cells<N>,
    ) -> PerCell<f32, N> {
        if moves.len() < 2 {
            return PerCell::filled(0.0);
        }
        let mut scores = windows::defence_scores(open);
        let step = scores
            .highest(moves)
            .map_or(0.0, |best| scores[best] * LACK_COST);
        for _ in 0..TRIED_MOVES {
            let Some(cell) = scores.highest(moves) else {
                break;
            };
            moves = moves.without(cell);
            let lack = self
                .pairer
                .pair(&after_defence(open, cell), avoided, MAX_LACK);
            if lack == 0 {
                scores[cell] = f32::INFINITY;
                break;
            }
            scores[cell] += step * (MAX_LACK - lack) as f32;
        }
        scores
    }
}

impl<const N: usize> Failure<N> {
    fn with(self, cells: Cells<N>) -> Self {
        match self {
            Failure::Broken(carrier) => Failure::Broken(carrier | cells),
            other => other,
        }
    }
}
