//! Moves and their variations.

use std::collections::BTreeMap;
use std::fmt;
use std::iter::successors;
use std::num::NonZeroU32;

use five_game::{Color, Point};

/// Rapfi imports these labels as the mover's result. What it makes of `a` and `c` is a setting.
pub(crate) const WON_LABEL: &str = "W";
pub(crate) const DRAWN_LABEL: &str = "D";
pub(crate) const LOST_LABEL: &str = "L";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    pub color: Color,
    /// `None` for a pass.
    pub point: Option<Point>,
}

impl fmt::Display for Move {
    /// Writes `h8`, or `--` for a pass.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.point {
            Some(point) => point.fmt(f),
            None => f.write_str("--"),
        }
    }
}

/// All that a node holds besides its move.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Notes {
    /// Stones put on the board, or with `None` taken off it, before the node's move.
    pub setup: BTreeMap<Point, Option<Color>>,
    /// The side to move next, where the file names one.
    pub turn: Option<Color>,
    pub title: String,
    pub comment: String,
    /// Text shown on cells after the node's move.
    pub labels: BTreeMap<Point, String>,
    pub is_marked: bool,
    /// The SGF properties that five has no use for, by name, with their values still escaped.
    pub(crate) others: BTreeMap<String, Vec<String>>,
}

impl Notes {
    /// The SGF properties that five has no use for, by name, with their values still escaped.
    pub fn other_properties(&self) -> &BTreeMap<String, Vec<String>> {
        &self.others
    }

    /// Takes back one of [`Notes::other_properties`].
    pub fn set_other_property(&mut self, name: String, values: Vec<String>) -> Result<(), String> {
        let is_escaped = |value: &String| {
            let mut letters = value.chars();
            while let Some(letter) = letters.next() {
                if letter == ']' || letter == '\\' && letters.next().is_none() {
                    return false;
                }
            }
            true
        };
        let is_name = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_uppercase());
        if !is_name || !values.iter().all(is_escaped) {
            return Err("an SGF property has a name of capitals, and escaped values".into());
        }
        self.others.insert(name, values);
        Ok(())
    }
}

static NO_NOTES: Notes = Notes {
    setup: BTreeMap::new(),
    turn: None,
    title: String::new(),
    comment: String::new(),
    labels: BTreeMap::new(),
    is_marked: false,
    others: BTreeMap::new(),
};

/// A node of one tree. Another tree may panic at it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeId(NonZeroU32);

impl NodeId {
    /// The start of the game. It holds no move.
    pub const ROOT: NodeId = NodeId(NonZeroU32::MIN);

    pub(crate) fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// Small, as libraries have millions.
#[derive(Clone, Debug, Default)]
struct Node {
    play: Option<Move>,
    first_child: Option<NodeId>,
    last_child: Option<NodeId>,
    next_sibling: Option<NodeId>,
    notes: Option<Box<Notes>>,
}

/// Kept flat, so that nothing recurses on a deep line. Equality ignores the order of building.
#[derive(Clone, Debug)]
pub struct Tree {
    nodes: Vec<Node>,
}

impl Default for Tree {
    fn default() -> Tree {
        Tree {
            nodes: vec![Node::default()],
        }
    }
}

impl Tree {
    /// Adds a last child to `parent`. A node needs no move.
    pub fn add(&mut self, parent: NodeId, play: Option<Move>) -> NodeId {
        let id = self.push(play);
        match self.nodes[parent.index()].last_child.replace(id) {
            Some(sibling) => self.nodes[sibling.index()].next_sibling = Some(id),
            None => self.nodes[parent.index()].first_child = Some(id),
        }
        id
    }

    /// Adds a child that takes over the main line.
    pub(crate) fn add_first(&mut self, parent: NodeId, play: Option<Move>) -> NodeId {
        let id = self.push(play);
        let parent = &mut self.nodes[parent.index()];
        parent.last_child.get_or_insert(id);
        self.nodes[id.index()].next_sibling = parent.first_child.replace(id);
        id
    }

    fn push(&mut self, play: Option<Move>) -> NodeId {
        self.nodes.push(Node {
            play,
            ..Node::default()
        });
        let number = u32::try_from(self.nodes.len()).ok();
        NodeId(number.and_then(NonZeroU32::new).expect("ids suffice"))
    }

    pub fn play(&self, node: NodeId) -> Option<Move> {
        self.nodes[node.index()].play
    }

    pub(crate) fn set_play(&mut self, node: NodeId, play: Move) {
        self.nodes[node.index()].play = Some(play);
    }

    pub fn notes(&self, node: NodeId) -> &Notes {
        let notes = self.nodes[node.index()].notes.as_deref();
        notes.unwrap_or(&NO_NOTES)
    }

    pub fn notes_mut(&mut self, node: NodeId) -> &mut Notes {
        self.nodes[node.index()].notes.get_or_insert_default()
    }

    pub fn children(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        successors(self.nodes[node.index()].first_child, |child| {
            self.nodes[child.index()].next_sibling
        })
    }

    pub(crate) fn has_next_sibling(&self, node: NodeId) -> bool {
        self.nodes[node.index()].next_sibling.is_some()
    }

    /// The first child that holds `play`, which is added if there is none.
    pub(crate) fn follow_or_add(&mut self, parent: NodeId, play: Move) -> NodeId {
        let known = self
            .children(parent)
            .find(|&child| self.play(child) == Some(play));
        known.unwrap_or_else(|| self.add(parent, Some(play)))
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The root, and each first child from there.
    pub fn main_line(&self) -> impl Iterator<Item = NodeId> {
        successors(Some(NodeId::ROOT), |&node| self.children(node).next())
    }

    /// The moves and passes in all variations.
    pub fn move_count(&self) -> usize {
        self.nodes.iter().filter(|node| node.play.is_some()).count()
    }

    /// Every node with its depth, parents first and variations in order.
    pub fn walk(&self) -> impl Iterator<Item = (NodeId, usize)> {
        let mut waiting = vec![(NodeId::ROOT, 0)];
        std::iter::from_fn(move || {
            let (id, depth) = waiting.pop()?;
            let node = &self.nodes[id.index()];
            waiting.extend(node.next_sibling.map(|sibling| (sibling, depth)));
            waiting.extend(node.first_child.map(|child| (child, depth + 1)));
            Some((id, depth))
        })
    }

    fn contents(&self) -> impl Iterator<Item = (usize, Option<Move>, &Notes)> {
        self.walk()
            .map(|(node, depth)| (depth, self.play(node), self.notes(node)))
    }
}

impl PartialEq for Tree {
    fn eq(&self, other: &Tree) -> bool {
        self.contents().eq(other.contents())
    }
}

impl Eq for Tree {}
