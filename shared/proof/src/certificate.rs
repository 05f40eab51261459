//! A winner's whole strategy from one position.

use std::io;

use five_game::{Color, Map, Outcome, Point, Position};

/// No coordinate or shift in a certificate is larger, so that applying one map cannot overflow.
pub(crate) const MAX_MAGNITUDE: u32 = 1 << 24;

/// A way on to an earlier node, whose cells and all below it go through `map`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Link {
    pub node: u32,
    pub map: Map,
}

impl Link {
    /// A link that maps nothing.
    pub const fn to(node: u32) -> Link {
        Link {
            node,
            map: Map::IDENTITY,
        }
    }

    /// The same link seen from outside `outer`.
    #[inline]
    pub const fn under(self, outer: Map) -> Link {
        Link {
            node: self.node,
            map: outer.after(self.map),
        }
    }
}

/// A move of the winner, and how he goes on after each answer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Node {
    /// `None` at the root when the loser is to move.
    pub play: Option<Point>,
    pub replies: Vec<(Point, Link)>,
    /// The `*` link: for the pass, and for unlisted replies that do not threaten five.
    pub other: Option<Link>,
}

impl Node {
    pub fn links(&self) -> impl Iterator<Item = Link> {
        self.replies.iter().map(|&(_, link)| link).chain(self.other)
    }

    /// Its move and its replies.
    pub(crate) fn cells(&self) -> impl Iterator<Item = Point> {
        self.replies.iter().map(|&(cell, _)| cell).chain(self.play)
    }

    #[doc(hidden)]
    pub fn links_mut(&mut self) -> impl Iterator<Item = &mut Link> {
        self.replies
            .iter_mut()
            .map(|(_, link)| link)
            .chain(&mut self.other)
    }

    /// The link for a listed reply, both seen from outside `map`.
    #[inline(always)]
    pub(crate) fn listed(&self, map: Map, reply: Point) -> Option<Link> {
        let find = |reply| self.replies.iter().find(|&&(cell, _)| cell == reply);
        if map == Map::IDENTITY {
            return find(reply).map(|&(_, link)| link);
        }
        find(map.inverse().apply(reply)).map(|&(_, link)| link.under(map))
    }

    /// The node that does, unmapped, what this one does under `map`.
    pub fn mapped(&self, map: Map) -> Node {
        Node {
            play: self.play.map(|point| map.apply(point)),
            replies: self
                .replies
                .iter()
                .map(|&(cell, link)| (map.apply(cell), link.under(map)))
                .collect(),
            other: self.other.map(|link| link.under(map)),
        }
    }

    /// For a strategy of which every node is moved by `map`, and not just the root.
    pub(crate) fn moved(&self, map: Map) -> Node {
        let mut node = self.mapped(map);
        (node.links_mut()).for_each(|link| link.map = link.map.after(map.inverse()));
        node
    }
}

/// Why some bytes or nodes are no certificate.
#[derive(Debug, thiserror::Error)]
pub enum FormatError {
    #[error("{0}")]
    Invalid(String),
    /// From [`Certificate::from_bytes_within`].
    #[error("the certificate has more than {0} bytes of {1}")]
    TooLarge(usize, &'static str),
    #[error(transparent)]
    Io(#[from] io::Error),
}

pub(crate) fn invalid(cause: impl ToString) -> FormatError {
    FormatError::Invalid(cause.to_string())
}

/// A well-formed claim that `winner` wins `position`. Only `check` tells whether it is right.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Certificate {
    position: Position,
    winner: Color,
    nodes: Vec<Node>,
}

impl Certificate {
    /// Validates the structure. The last node is the root. Replies are put in row order.
    pub fn new(
        position: Position,
        winner: Color,
        mut nodes: Vec<Node>,
    ) -> Result<Certificate, FormatError> {
        if let Some(Outcome::Won(color)) = position.outcome() {
            return Err(invalid(format!(
                "{color} has won already in the starting position"
            )));
        }
        let root = nodes.last().ok_or_else(|| invalid("there are no nodes"))?;
        if root.play.is_some() != (position.turn() == winner) {
            return Err(invalid(
                "the root's move must be `-` exactly when the loser is to move",
            ));
        }
        if u32::try_from(nodes.len()).is_err() {
            return Err(invalid("there are too many nodes"));
        }
        for (id, node) in nodes.iter_mut().enumerate() {
            validate(id, node).map_err(invalid)?;
        }
        Ok(Certificate {
            position,
            winner,
            nodes,
        })
    }

    pub fn position(&self) -> &Position {
        &self.position
    }

    pub fn winner(&self) -> Color {
        self.winner
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn root(&self) -> &Node {
        self.node(self.root_link())
    }

    pub(crate) fn root_link(&self) -> Link {
        Link::to(self.nodes.len() as u32 - 1)
    }

    #[inline]
    pub(crate) fn node(&self, at: Link) -> &Node {
        &self.nodes[at.node as usize]
    }

    /// The link for a reply that is listed `at` a node, both seen from outside that node's map.
    #[inline(always)]
    pub(crate) fn listed(&self, at: Link, reply: Point) -> Option<Link> {
        self.node(at).listed(at.map, reply)
    }

    pub(crate) fn into_nodes(self) -> Vec<Node> {
        self.nodes
    }
}

/// Also puts the replies in row order.
pub(crate) fn validate(id: usize, node: &mut Node) -> Result<(), String> {
    node.replies.sort_unstable_by_key(|&(cell, _)| cell);
    if let Some(link) = node.links().find(|link| link.node as usize >= id) {
        return Err(format!(
            "node {id}: the link to {} does not point to an earlier node",
            link.node
        ));
    }
    if let Some(pair) = node.replies.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        return Err(format!(
            "node {id}: the reply {},{} is listed twice",
            pair[0].0.x, pair[0].0.y
        ));
    }
    let mut pairs = node
        .cells()
        .map(|cell| (cell.x, cell.y))
        .chain(node.links().map(|link| link.map.shift()));
    match pairs.find(|(x, y)| x.unsigned_abs().max(y.unsigned_abs()) > MAX_MAGNITUDE) {
        Some((x, y)) => Err(format!("node {id}: {x},{y} is beyond ±{MAX_MAGNITUDE}")),
        None => Ok(()),
    }
}
