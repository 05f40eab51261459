//! Assembling certificates from nodes and from other certificates.

use five_game::{Color, Position};
use foldhash::HashMap;
use indexmap::IndexSet;

use crate::certificate::invalid;
use crate::{Certificate, FormatError, Link, Node};

/// A node may have a copy for each symmetry. Shifts could multiply it without end.
const MAX_COPIES: usize = 8;

/// Collects nodes, children first, and stores equal ones once.
#[derive(Clone, Debug, Default)]
pub struct Builder {
    nodes: IndexSet<Node, foldhash::fast::RandomState>,
    /// The node added last, which may equal an early one.
    root: Option<u32>,
}

impl Builder {
    pub fn new() -> Builder {
        Builder::default()
    }

    /// Adds a node whose links are ids that this builder gave out, and returns its id.
    pub fn add(&mut self, mut node: Node) -> u32 {
        node.replies.sort_unstable_by_key(|&(cell, _)| cell);
        let id = self.nodes.insert_full(node).0 as u32;
        self.root = Some(id);
        id
    }

    /// Adds all of a certificate's nodes and returns the id of its root.
    pub fn import(&mut self, certificate: &Certificate) -> u32 {
        let mut ids: Vec<u32> = Vec::with_capacity(certificate.nodes().len());
        for node in certificate.nodes() {
            let mut node = node.clone();
            node.links_mut()
                .for_each(|link| link.node = ids[link.node as usize]);
            ids.push(self.add(node));
        }
        ids[ids.len() - 1]
    }

    /// The node with an id that this builder gave out.
    pub fn node(&self, id: u32) -> &Node {
        &self.nodes[id as usize]
    }

    /// Makes the node added or imported last the root, and drops what it does not reach.
    pub fn finish(self, position: Position, winner: Color) -> Result<Certificate, FormatError> {
        let mut nodes = self.into_nodes();
        let root = nodes.pop().ok_or_else(|| invalid("there are no nodes"))?;
        Certificate::new(position, winner, reachable(&nodes, root))
    }

    /// Up to the one added last.
    pub(crate) fn into_nodes(self) -> Vec<Node> {
        let count = self.root.map_or(0, |root| root as usize + 1);
        self.nodes.into_iter().take(count).collect()
    }
}

impl Certificate {
    /// The same strategy with no map on any link, unless that takes too many nodes.
    pub(crate) fn unfolded(&self) -> Option<Certificate> {
        let (mut builder, mut ids) = (Builder::new(), HashMap::<Link, u32>::default());
        let mut due = vec![self.root_link()];
        while let Some(&at) = due.last() {
            if ids.contains_key(&at) {
                due.pop();
                continue;
            }
            let (mut node, waiting) = (self.node(at).mapped(at.map), due.len());
            due.extend(node.links().filter(|link| !ids.contains_key(link)));
            if due.len() == waiting {
                node.links_mut()
                    .for_each(|link| *link = Link::to(ids[link]));
                ids.insert(at, builder.add(node));
            }
            if ids.len() > self.nodes().len() * MAX_COPIES {
                return None;
            }
        }
        builder.finish(self.position().clone(), self.winner()).ok()
    }
}

/// The `nodes` that `root` reaches, renumbered in the order in which a depth-first walk leaves them,
/// and then `root`. That order keeps relatives close, which suits caches and compression.
/// A link that does not point to an earlier node stays invalid.
pub(crate) fn reachable(nodes: &[Node], root: Node) -> Vec<Node> {
    const UNSEEN: u32 = u32::MAX;
    let mut new_ids = vec![UNSEEN; nodes.len()];
    let mut kept = Vec::new();
    let mut path = vec![(nodes.len(), &root, root.links())];
    while let Some((id, node, links)) = path.last_mut() {
        let earlier = &new_ids[..*id];
        if let Some(link) = links.find(|link| earlier.get(link.node as usize) == Some(&UNSEEN)) {
            let child = &nodes[link.node as usize];
            path.push((link.node as usize, child, child.links()));
            continue;
        }
        let mut node = node.clone();
        for link in node.links_mut() {
            link.node = earlier.get(link.node as usize).copied().unwrap_or(UNSEEN);
        }
        if let Some(new_id) = new_ids.get_mut(*id) {
            *new_id = kept.len() as u32;
        }
        kept.push(node);
        path.pop();
    }
    kept
}
