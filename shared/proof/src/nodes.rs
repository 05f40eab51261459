//! A strategy's nodes, wherever they are kept.

use std::borrow::Cow;

use five_game::{Point, Position};
use foldhash::HashMap;

use crate::builder::reachable;
use crate::{Builder, Certificate, Link, Node};

/// Nodes that can be read one at a time. No chain of links may return to a node.
#[doc(hidden)]
pub trait Nodes {
    fn node(&self, id: u32) -> Cow<'_, Node>;

    /// Tells which of two nodes has the longer lines below it.
    fn heights(&self) -> Box<dyn Fn(u32) -> u32 + '_>;

    /// Whether no reply is left out as the mirror image of another.
    fn lists_mirrors(&self) -> bool;

    /// The nodes that `root` reaches, numbered as in a certificate, and then `root`.
    fn below(&self, root: Node) -> Vec<Node> {
        let (mut builder, mut ids) = (Builder::new(), HashMap::<u32, u32>::default());
        // Each node on the way, with its id and the links that it has still to follow.
        let open = |id, node: Node| (id, node.links().collect::<Vec<_>>(), node);
        let mut path = vec![open(None, root)];
        while let Some((id, mut links, mut node)) = path.pop() {
            let mut left = std::iter::from_fn(|| links.pop());
            if let Some(next) = left.find(|link| !ids.contains_key(&link.node)) {
                path.push((id, links, node));
                path.push(open(Some(next.node), self.node(next.node).into_owned()));
                continue;
            }
            (node.links_mut()).for_each(|link| link.node = ids[&link.node]);
            let new_id = builder.add(node);
            ids.extend(id.map(|id| (id, new_id)));
        }
        builder.into_nodes()
    }
}

impl Nodes for Certificate {
    fn node(&self, id: u32) -> Cow<'_, Node> {
        Cow::Borrowed(&self.nodes()[id as usize])
    }

    fn heights(&self) -> Box<dyn Fn(u32) -> u32 + '_> {
        // Links lead only to earlier nodes.
        let mut heights: Vec<u32> = Vec::with_capacity(self.nodes().len());
        for node in self.nodes() {
            let lengths = node.links().map(|link| heights[link.node as usize] + 1);
            heights.push(lengths.max().unwrap_or(0));
        }
        Box::new(move |id| heights[id as usize])
    }

    fn lists_mirrors(&self) -> bool {
        false
    }

    fn below(&self, root: Node) -> Vec<Node> {
        reachable(self.nodes(), root)
    }
}

/// The winner's move by a link, past the nodes whose move he has made already, and its node.
/// He is to move in `position`.
pub(crate) fn next_move(
    nodes: &dyn Nodes,
    position: &Position,
    mut at: Link,
) -> Option<(Point, Link)> {
    loop {
        let node = nodes.node(at.node);
        let point = at.map.apply(node.play?);
        if position.at(point) != Some(position.turn()) {
            return Some((point, at));
        }
        at = node.other?.under(at.map);
    }
}

/// The move of a winner who cannot make five, and its node, after a reply or a pass `at` a node.
pub(crate) fn answer(
    nodes: &dyn Nodes,
    position: &Position,
    at: Link,
    reply: Option<Point>,
) -> Option<(Point, Link)> {
    let node = nodes.node(at.node);
    if let Some(link) = reply.and_then(|reply| node.listed(at.map, reply)) {
        return next_move(nodes, position, link);
    }
    let loser = position.turn().opponent();
    match position.five_points(loser).first() {
        Some(&threat) => Some((threat, at)),
        None => next_move(nodes, position, node.other?.under(at.map)),
    }
}
