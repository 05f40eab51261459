//! Assembling certificates from nodes and from other certificates.

use five_game::{Color, Position};
use indexmap::IndexSet;

use crate::certificate::invalid;
use crate::{Certificate, FormatError, Node};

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
        let count = self.root.map_or(0, |root| root as usize + 1);
        let mut nodes: Vec<Node> = self.nodes.into_iter().take(count).collect();
        let root = nodes.pop().ok_or_else(|| invalid("there are no nodes"))?;
        Certificate::new(position, winner, reachable(&nodes, root))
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
