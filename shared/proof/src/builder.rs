//! Assembling certificates from nodes and from other certificates.

use five_game::{Color, Position};
use indexmap::IndexSet;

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
        let nodes = self.nodes.into_iter().take(count).collect();
        Certificate::new(position, winner, reachable(nodes))
    }
}

/// The nodes that the last one reaches, renumbered. A bad link stays bad.
pub(crate) fn reachable(mut nodes: Vec<Node>) -> Vec<Node> {
    let mut is_reached = vec![false; nodes.len()];
    for (id, node) in nodes.iter().enumerate().rev() {
        is_reached[id] |= id + 1 == nodes.len();
        if is_reached[id] {
            for link in node.links().filter(|link| (link.node as usize) < id) {
                is_reached[link.node as usize] = true;
            }
        }
    }
    let mut new_ids = Vec::with_capacity(nodes.len());
    let mut kept = 0;
    nodes.retain_mut(|node| {
        let keep = is_reached[new_ids.len()];
        for link in node.links_mut() {
            link.node = new_ids.get(link.node as usize).copied().unwrap_or(u32::MAX);
        }
        new_ids.push(kept);
        kept += u32::from(keep);
        keep
    });
    nodes
}
