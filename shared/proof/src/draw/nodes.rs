//! The nodes of format 3, packed as the binary form holds them. There may be tens of millions.

use crate::FormatError;
use crate::certificate::invalid;
use crate::varint::{Reader, Writer};

/// A cell's number in row order: `y * size + x`.
pub type Cell = u16;

const ALL: u8 = 0;
const ANY: u8 = 1;
const SWAP: u8 = 2;
const TURN: u8 = 3;
const REPLIES: u8 = 4;

/// The defender's move, if he makes one, and the node that follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Answer {
    pub play: Option<Cell>,
    pub then: u32,
}

/// All kinds but the last are *blockades*, which hold no position and link only to blockades.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DrawNode {
    /// Pairs of cells and other blockades, side by side.
    All {
        pairs: Vec<[Cell; 2]>,
        parts: Vec<u32>,
    },
    /// Moves, each with the blockade after it. The defender takes one that the attacker has left whole.
    Any(Vec<(Cell, u32)>),
    /// A blockade with two cells exchanged.
    Swap([Cell; 2], u32),
    /// A blockade under one of the board's symmetries.
    Turn(u8, u32),
    /// An answer to each of the attacker's moves; `None` is his pass.
    Replies(Vec<(Option<Cell>, Answer)>),
}

impl DrawNode {
    /// It blocks nothing, and may stand in for a blockade that is kept elsewhere.
    pub const EMPTY: DrawNode = DrawNode::All {
        pairs: Vec::new(),
        parts: Vec::new(),
    };

    pub fn links_mut(&mut self) -> Vec<&mut u32> {
        match self {
            DrawNode::All { parts, .. } => parts.iter_mut().collect(),
            DrawNode::Any(moves) => moves.iter_mut().map(|(_, then)| then).collect(),
            DrawNode::Swap(_, of) | DrawNode::Turn(_, of) => vec![of],
            DrawNode::Replies(replies) => replies.iter_mut().map(|(_, it)| &mut it.then).collect(),
        }
    }

    pub(super) fn last_cell(&self) -> Option<Cell> {
        match self {
            DrawNode::All { pairs, .. } => pairs.iter().flatten().copied().max(),
            DrawNode::Any(moves) => moves.iter().map(|&(cell, _)| cell).max(),
            DrawNode::Swap(cells, _) => cells.iter().copied().max(),
            DrawNode::Turn(..) => None,
            DrawNode::Replies(replies) => (replies.iter())
                .filter_map(|&(reply, answer)| reply.max(answer.play))
                .max(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DrawNodes {
    bytes: Vec<u8>,
    starts: Vec<usize>,
}

impl DrawNodes {
    pub fn len(&self) -> usize {
        self.starts.len()
    }

    pub fn is_empty(&self) -> bool {
        self.starts.is_empty()
    }

    pub fn memory(&self) -> usize {
        self.bytes.len() + size_of_val(&self.starts[..])
    }

    /// Returns its id. Pairs are put in order.
    pub fn push(&mut self, node: DrawNode) -> u32 {
        let id = u32::try_from(self.len()).expect("the memory ends before the ids");
        self.starts.push(self.bytes.len());
        let mut output = Writer(std::mem::take(&mut self.bytes));
        encode(node, id, &mut output);
        self.bytes = output.0;
        id
    }

    pub fn get(&self, id: u32) -> DrawNode {
        let mut input = Reader(&self.bytes[self.starts[id as usize]..]);
        decode(&mut input, id).expect("it was encoded here")
    }

    pub fn iter(&self) -> impl Iterator<Item = DrawNode> {
        (0..self.len() as u32).map(|id| self.get(id))
    }

    pub(super) fn is_blockade(&self, id: u32) -> bool {
        self.bytes[self.starts[id as usize]] != REPLIES
    }

    pub(super) fn replies(&self, id: u32) -> Option<Vec<(Option<Cell>, Answer)>> {
        match (!self.is_blockade(id)).then(|| self.get(id))? {
            DrawNode::Replies(replies) => Some(replies),
            _ => None,
        }
    }

    /// Adds the other's nodes, of which the first stand in for `parts`. Returns the new id of its `root`.
    pub fn append(&mut self, other: &DrawNodes, parts: &[u32], root: u32) -> u32 {
        let (first, skipped) = (self.len() as u32, parts.len() as u32);
        let renewed =
            |id: u32| (parts.get(id as usize)).map_or_else(|| first + (id - skipped), |&it| it);
        if parts.is_empty() {
            let base = self.bytes.len();
            (self.starts).extend(other.starts.iter().map(|start| base + start));
            self.bytes.extend(&other.bytes);
        } else {
            for mut node in other.iter().skip(parts.len()) {
                (node.links_mut().into_iter()).for_each(|link| *link = renewed(*link));
                self.push(node);
            }
        }
        renewed(root)
    }

    /// For each node, whether `roots` lead to it.
    pub fn reached(&self, roots: impl IntoIterator<Item = u32>) -> Vec<bool> {
        let mut reached = vec![false; self.len()];
        (roots.into_iter()).for_each(|root| reached[root as usize] = true);
        for id in (0..self.len()).rev() {
            if reached[id] {
                let mut node = self.get(id as u32);
                (node.links_mut().into_iter()).for_each(|link| reached[*link as usize] = true);
            }
        }
        reached
    }

    /// Only the nodes that `roots` lead to, which get their new ids.
    pub fn reached_from(&self, roots: &mut [&mut u32]) -> DrawNodes {
        let reached = self.reached(roots.iter().map(|root| **root));
        let mut ids = vec![0; self.len()];
        let mut kept = DrawNodes::default();
        for id in (0..self.len()).filter(|&id| reached[id]) {
            let mut node = self.get(id as u32);
            (node.links_mut().into_iter()).for_each(|link| *link = ids[*link as usize]);
            ids[id] = kept.push(node);
        }
        (roots.iter_mut()).for_each(|root| **root = ids[**root as usize]);
        kept
    }

    pub(super) fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(super) fn from_bytes(bytes: &[u8]) -> Result<DrawNodes, FormatError> {
        let (mut input, mut nodes) = (Reader(bytes), DrawNodes::default());
        while !input.0.is_empty() {
            let id = u32::try_from(nodes.len()).map_err(|_| invalid("there are too many nodes"))?;
            nodes.push(decode(&mut input, id)?);
        }
        Ok(nodes)
    }
}

pub(super) fn write_cell(cell: Option<Cell>, output: &mut Writer) {
    output.number(cell.map_or(0, |cell| u64::from(cell) + 1));
}

pub(super) fn read_cell(input: &mut Reader) -> Result<Option<Cell>, FormatError> {
    input.number()?.checked_sub(1).map(as_cell).transpose()
}

fn as_cell(number: u32) -> Result<Cell, FormatError> {
    Cell::try_from(number).map_err(|_| invalid("a cell is off the board"))
}

/// Links and pairs are written as differences, which are small and repeat.
fn encode(node: DrawNode, id: u32, output: &mut Writer) {
    let back = |link: u32| u64::from(id.wrapping_sub(link));
    match node {
        DrawNode::All { mut pairs, parts } => {
            output.0.push(ALL);
            pairs.iter_mut().for_each(|pair| pair.sort_unstable());
            pairs.sort_unstable();
            output.number(pairs.len() as u64);
            let mut last = 0;
            for [low, high] in pairs {
                output.number((low - std::mem::replace(&mut last, low)).into());
                output.number((high - low).into());
            }
            output.number(parts.len() as u64);
            parts.into_iter().for_each(|part| output.number(back(part)));
        }
        DrawNode::Any(moves) => {
            output.0.push(ANY);
            output.number(moves.len() as u64);
            for (cell, then) in moves {
                output.number(cell.into());
                output.number(back(then));
            }
        }
        DrawNode::Swap(cells, of) => {
            output.0.push(SWAP);
            cells.into_iter().for_each(|it| output.number(it.into()));
            output.number(back(of));
        }
        DrawNode::Turn(symmetry, of) => {
            output.0.extend([TURN, symmetry]);
            output.number(back(of));
        }
        DrawNode::Replies(replies) => {
            output.0.push(REPLIES);
            output.number(replies.len() as u64);
            for (reply, answer) in replies {
                write_cell(reply, output);
                write_cell(answer.play, output);
                output.number(back(answer.then));
            }
        }
    }
}

fn decode(input: &mut Reader, id: u32) -> Result<DrawNode, FormatError> {
    fn list<T>(
        input: &mut Reader,
        mut item: impl FnMut(&mut Reader) -> Result<T, FormatError>,
    ) -> Result<Vec<T>, FormatError> {
        (0..input.number()?).map(|_| item(input)).collect()
    }
    let link = |input: &mut Reader| Ok(id.wrapping_sub(input.number()?));
    let after =
        |from: Cell, input: &mut Reader| as_cell(input.number()?.saturating_add(from.into()));
    let mut low = 0;
    Ok(match input.byte()? {
        ALL => DrawNode::All {
            pairs: list(input, |input| {
                low = after(low, input)?;
                Ok([low, after(low, input)?])
            })?,
            parts: list(input, link)?,
        },
        ANY => DrawNode::Any(list(input, |input| Ok((after(0, input)?, link(input)?)))?),
        SWAP => DrawNode::Swap([after(0, input)?, after(0, input)?], link(input)?),
        TURN => DrawNode::Turn(input.byte()?, link(input)?),
        REPLIES => DrawNode::Replies(list(input, |input| {
            let (reply, play, then) = (read_cell(input)?, read_cell(input)?, link(input)?);
            Ok((reply, Answer { play, then }))
        })?),
        _ => return Err(invalid("a node is of an unknown kind")),
    })
}
