//! A node in about a fifth of its size, for the time that no ant is in it.
//!
//! Most of a node is zeros: moves that no ant has taken, and the parts for the other side's turn.
//! So its fields are listed as words, and each run of 32 is kept as a mask and those that are not zero.

use bytemuck::{Pod, Zeroable};

use super::node::{Edge, Node};
use crate::board::bits::Cell;
use crate::strategies::store::Plan;

pub fn pack<const W: usize>(node: &Node<W>, words: &mut Vec<u32>) {
    let mut node = *node;
    if node.proved {
        // Only its proof is asked for again.
        (node.edge_count, node.waiting) = (0, Zeroable::zeroed());
    }
    let mut writer = Writer {
        words,
        mask_at: 0,
        bit: 0,
    };
    list_fields(&mut node, &mut writer);
}

/// The node as it was, but for the last 16 bits of its priors.
pub fn unpack<const W: usize>(words: &[u32]) -> Node<W> {
    let mut node = Node::zeroed();
    let mut reader = Reader {
        words: words.iter(),
        mask: 0,
        bit: 0,
    };
    list_fields(&mut node, &mut reader);
    node
}

/// Writes fields or reads them, so that one list serves both ways.
trait Coder {
    /// Returns the word that the field has from now on.
    fn word(&mut self, word: u32) -> u32;

    fn plain(&mut self, value: &mut impl Pod) {
        for word in bytemuck::cast_slice_mut(std::slice::from_mut(value)) {
            *word = self.word(*word);
        }
    }

    fn plan(&mut self, plan: &mut Plan) {
        plan.play = Cell(self.word(plan.play.0.into()) as u16);
        self.plain(&mut plan.then);
    }

    fn edge(&mut self, edge: &mut Edge) {
        let rounded_prior = (edge.prior.to_bits() + 0x8000) & !0xffff;
        let word = self.word(rounded_prior | u32::from(edge.cell.0));
        (edge.prior, edge.cell) = (f32::from_bits(word & !0xffff), Cell(word as u16));
        let word = self.word(u32::from(edge.busy) << 1 | u32::from(edge.proved));
        (edge.busy, edge.proved) = ((word >> 1) as u8, word & 1 != 0);
        for value in [&mut edge.cost, &mut edge.hope, &mut edge.trail] {
            self.plain(value);
        }
        self.plain(&mut edge.ants);
    }
}

fn list_fields<const W: usize>(node: &mut Node<W>, coder: &mut impl Coder) {
    // No `..` here, so that a new field cannot be forgotten.
    let Node {
        proved,
        forced,
        is_in_use,
        edge_count,
        ants,
        searched_at,
        guess,
        cost,
        effort,
        hints,
        proof,
        edges,
        waiting,
        defence,
    } = node;
    let flags = [proved, forced, is_in_use, &mut hints.has_model];
    let word = (flags.iter()).fold(u32::from(*edge_count), |word, flag| {
        word << 1 | u32::from(**flag)
    });
    let mut word = coder.word(word);
    for flag in flags.into_iter().rev() {
        (*flag, word) = (word & 1 != 0, word >> 1);
    }
    *edge_count = word as u8;
    for count in [ants, searched_at, &mut proof.size, &mut defence.hinted] {
        coder.plain(count);
    }
    for value in [guess, cost, effort, &mut defence.proved_prior] {
        coder.plain(value);
    }
    let plans = [&mut hints.inherited, &mut hints.safe, &mut hints.latest];
    for plan in plans.into_iter().chain([&mut proof.plan]) {
        coder.plan(plan);
    }
    for edge in &mut edges[..usize::from(*edge_count)] {
        coder.edge(edge);
    }
    coder.edge(&mut defence.pass);
    coder.plain(&mut defence.answered);
    let spares = [&mut defence.resting, &mut defence.suspects];
    for cells in (proof.zone.sets_mut().chain(spares)).chain([waiting, &mut defence.fours]) {
        coder.plain(cells);
    }
    for neighbour in &mut defence.neighbours {
        coder.plain(&mut neighbour.size);
        if neighbour.size > 0 {
            coder.plan(&mut neighbour.plan);
            coder.plain(&mut neighbour.critical);
        }
    }
}

struct Writer<'a> {
    words: &'a mut Vec<u32>,
    mask_at: usize,
    /// The next word's bit in the mask, or 0 where it needs a new mask.
    bit: u32,
}

impl Coder for Writer<'_> {
    fn word(&mut self, word: u32) -> u32 {
        if self.bit == 0 {
            (self.mask_at, self.bit) = (self.words.len(), 1);
            self.words.push(0);
        }
        if word != 0 {
            self.words[self.mask_at] |= self.bit;
            self.words.push(word);
        }
        self.bit <<= 1;
        word
    }
}

struct Reader<'a> {
    words: std::slice::Iter<'a, u32>,
    mask: u32,
    bit: u32,
}

impl Reader<'_> {
    fn next(&mut self) -> u32 {
        *self.words.next().expect("it reads what was written")
    }
}

impl Coder for Reader<'_> {
    fn word(&mut self, _: u32) -> u32 {
        if self.bit == 0 {
            (self.mask, self.bit) = (self.next(), 1);
        }
        let is_kept = self.mask & self.bit != 0;
        self.bit <<= 1;
        if is_kept { self.next() } else { 0 }
    }
}
