//! The stored proofs as one strategy, of which a request reads only the nodes that it comes to.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::VecDeque;

use five_game::{Color, Point, Position};
use five_proof::{FormatError, Link, Node, Nodes};
use foldhash::HashMap;
use indexmap::IndexSet;

use super::indexes::PieceIndex;
use super::view::View;
use crate::error::Error;
use crate::graph::{Edge, NodeId, PieceId, Source};

const MAX_OPEN_FILES: usize = 16;
/// A node with so many replies is asked for once for each of them, and is kept meanwhile.
const MIN_REPLIES_TO_KEEP: usize = 8;
const MAX_KEPT_NODES: usize = 256;

/// What one request may cost.
#[derive(Clone, Copy)]
pub struct Allowance {
    pub nodes: usize,
    /// Of the journal, for the indexes that are missing. The last one may go beyond it.
    pub bytes: usize,
    /// The error for a request that needs more.
    pub refusal: fn() -> Error,
}

/// Where a node is found.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Address {
    Graph(NodeId),
    Stored {
        piece: PieceId,
        node: u32,
        /// Under format 2.
        far_stone: Option<Point>,
    },
    /// An index into [`Reading::far_roots`].
    FarRoot(usize),
}

/// A stored certificate's claim.
pub struct Claim {
    pub position: Position,
    pub winner: Color,
    /// Under format 2, the winner's first move if he has one, and the position after it.
    pub far_start: Option<(Option<Point>, Position)>,
    /// Under format 1.
    pub root: Link,
}

/// After a failure every node reads as empty, so nothing may be believed before [`Reader::finish`].
pub struct Reader<'a>(RefCell<Reading<'a>>);

struct Reading<'a> {
    view: &'a View,
    left: Allowance,
    /// A node's id is its place in here.
    addresses: IndexSet<Address, foldhash::fast::RandomState>,
    far_roots: Vec<Node>,
    kept: HashMap<u32, Node>,
    /// The one used last comes first.
    open: VecDeque<(PieceId, PieceIndex)>,
    failure: Option<Error>,
}

impl<'a> Reader<'a> {
    pub fn new(view: &'a View, allowance: Allowance) -> Reader<'a> {
        Reader(RefCell::new(Reading {
            view,
            left: allowance,
            addresses: IndexSet::default(),
            far_roots: Vec::new(),
            kept: HashMap::default(),
            open: VecDeque::new(),
            failure: None,
        }))
    }

    /// The strategy of a proved node of the graph, in that node's frame.
    pub fn link_to(&self, id: NodeId) -> Link {
        Link::to(self.0.borrow_mut().id(Address::Graph(id)))
    }

    pub fn claim(&self, piece: PieceId) -> Result<Claim, Error> {
        let reading = &mut *self.0.borrow_mut();
        let index = reading.index(piece)?;
        let (position, winner, node) = (index.position().clone(), index.winner(), index.root());
        let far_start = (index.far_start()).map(|(play, start)| (play, start.clone()));
        Ok(Claim {
            position,
            winner,
            far_start,
            root: reading.stored(piece, Link::to(node), None),
        })
    }

    /// Format 2 has a first reply on every cell. This is a root with just those on `replies`.
    pub fn far_root(
        &self,
        piece: PieceId,
        play: Option<Point>,
        replies: impl IntoIterator<Item = Point>,
    ) -> Result<Link, Error> {
        let reading = &mut *self.0.borrow_mut();
        let mut root = Node {
            play,
            ..Node::default()
        };
        for reply in replies {
            if let Some((link, stone)) = reading.index(piece)?.after_reply(reply) {
                (root.replies).push((reply, reading.stored(piece, link, Some(stone))));
            }
        }
        let id = reading.id(Address::FarRoot(reading.far_roots.len()));
        reading.far_roots.push(root);
        Ok(Link::to(id))
    }

    pub fn finish(&self) -> Result<(), Error> {
        self.0.borrow_mut().failure.take().map_or(Ok(()), Err)
    }

    fn attempt<T: Default>(&self, read: impl FnOnce(&mut Reading) -> Result<T, Error>) -> T {
        let reading = &mut *self.0.borrow_mut();
        if reading.failure.is_some() {
            return T::default();
        }
        read(reading).unwrap_or_else(|error| {
            reading.failure = Some(error);
            T::default()
        })
    }
}

impl Nodes for Reader<'_> {
    fn node(&self, id: u32) -> Cow<'_, Node> {
        Cow::Owned(self.attempt(|reading| reading.node(id)))
    }

    fn heights(&self) -> Box<dyn Fn(u32) -> u32 + '_> {
        Box::new(|id| self.attempt(|reading| reading.height(id)))
    }

    /// The check of each certificate has seen to that.
    fn lists_mirrors(&self) -> bool {
        true
    }
}

impl Reading<'_> {
    fn id(&mut self, address: Address) -> u32 {
        self.addresses.insert_full(address).0 as u32
    }

    /// From a link within a certificate to one of this reader's.
    fn stored(&mut self, piece: PieceId, link: Link, far_stone: Option<Point>) -> Link {
        let node = self.id(Address::Stored {
            piece,
            node: link.node,
            far_stone,
        });
        Link { node, ..link }
    }

    fn node(&mut self, id: u32) -> Result<Node, Error> {
        if let Some(node) = self.kept.get(&id) {
            return Ok(node.clone());
        }
        self.left.nodes = (self.left.nodes.checked_sub(1)).ok_or_else(self.left.refusal)?;
        let node = match self.addresses[id as usize] {
            Address::Graph(id) => self.graph_node(id)?,
            Address::Stored {
                piece,
                node,
                far_stone,
            } => self.stored_node(piece, node, far_stone)?,
            Address::FarRoot(at) => self.far_roots[at].clone(),
        };
        if node.replies.len() >= MIN_REPLIES_TO_KEEP {
            if self.kept.len() == MAX_KEPT_NODES {
                self.kept.clear();
            }
            self.kept.insert(id, node.clone());
        }
        Ok(node)
    }

    /// The graph does not know its lines' lengths, so there a harder proof counts as higher.
    fn height(&mut self, id: u32) -> Result<u32, Error> {
        match self.addresses[id as usize] {
            Address::Graph(id) => {
                let visits = self.view.archive.proof(id)?.1.visits;
                Ok(visits.try_into().unwrap_or(u32::MAX))
            }
            Address::Stored { piece, node, .. } => self.read(piece, |index| index.height(node)),
            Address::FarRoot(_) => Ok(u32::MAX),
        }
    }

    fn stored_node(
        &mut self,
        piece: PieceId,
        node: u32,
        far_stone: Option<Point>,
    ) -> Result<Node, Error> {
        let mut node = self.read(piece, |index| index.node(node, far_stone))?;
        for link in node.links_mut() {
            *link = self.stored(piece, *link, far_stone);
        }
        Ok(node)
    }

    /// In the frame of the graph's node.
    fn graph_node(&mut self, id: NodeId) -> Result<Node, Error> {
        let (task, proof) = self.view.archive.proof(id)?;
        Ok(match proof.source {
            Source::Piece { piece, map, .. } => {
                let root = self.index(piece)?.root();
                self.stored_node(piece, root, None)?.mapped(map)
            }
            Source::Reused { neighbour, map } => self.graph_node(neighbour)?.mapped(map),
            // In a certificate the winner's move and the answers to it are one node.
            Source::Children(edges) if task.position.turn() == task.winner => Node {
                play: edges[0].step,
                ..(self.graph_node(edges[0].child)?).mapped(edges[0].map.inverse())
            },
            Source::Children(edges) => {
                let mut node = Node::default();
                for Edge { step, child, map } in edges {
                    let link = Link::to(self.id(Address::Graph(child))).under(map.inverse());
                    match step {
                        Some(reply) => node.replies.push((reply, link)),
                        None => node.other = Some(link),
                    }
                }
                node
            }
        })
    }

    /// An index that is made anew has the same ids, so a damaged one costs only time.
    fn read<T>(
        &mut self,
        piece: PieceId,
        read: impl Fn(&mut PieceIndex) -> Result<T, FormatError>,
    ) -> Result<T, Error> {
        read(self.index(piece)?).or_else(|_| {
            self.open.pop_front();
            self.view.indexes.discard(piece)?;
            read(self.index(piece)?).map_err(Error::damaged)
        })
    }

    fn index(&mut self, piece: PieceId) -> Result<&mut PieceIndex, Error> {
        let place = self.open.iter().position(|(open, _)| *open == piece);
        if place != Some(0) {
            let index = match place.and_then(|place| self.open.remove(place)) {
                Some((_, index)) => index,
                None => self.open_index(piece)?,
            };
            self.open.truncate(MAX_OPEN_FILES - 1);
            self.open.push_front((piece, index));
        }
        Ok(&mut self.open[0].1)
    }

    fn open_index(&mut self, piece: PieceId) -> Result<PieceIndex, Error> {
        if let Some(index) = self.view.indexes.find(piece)? {
            return Ok(index);
        }
        if self.left.bytes == 0 {
            return Err((self.left.refusal)());
        }
        let (index, bytes) = self.view.index(piece)?;
        self.left.bytes = self.left.bytes.saturating_sub(bytes);
        Ok(index)
    }
}
