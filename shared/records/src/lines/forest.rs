//! Choosing a parent for each position, so that lines share as much as they can.

use std::borrow::Cow;
use std::cmp::Reverse;

use five_game::{Game, Point};
use foldhash::HashMap;

use super::Entry;
use super::hash::{Hasher, Hashes, Id};
use crate::stones::{Stones, turn_after};
use crate::{limits, order};

/// The node of the position after the start.
pub const ROOT: usize = 0;

/// A move between two nodes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Step {
    pub parent: usize,
    /// In the parent's standard form.
    pub cell: Point,
    pub child: usize,
    /// Whether the child's own moves hang under another step.
    pub is_transposition: bool,
}

/// A position up to symmetry.
#[derive(Default)]
struct Node {
    /// None for a position that only connects others.
    entry: Option<usize>,
    step: Option<Step>,
    /// Whether its steps lead back to the root, and it is an entry or on the way to one.
    is_used: bool,
}

/// The nodes with the same number of stones.
type Level<'a> = Vec<(usize, Cow<'a, Stones>)>;

/// A position less one stone of its last mover.
struct Parent {
    stone: Point,
    id: Id,
}

pub struct Forest<'a> {
    pub start: &'a [Point],
    pub hasher: Hasher,
    entries: &'a [Entry],
    entry_nodes: Vec<Option<usize>>,
    nodes: Vec<Node>,
    by_id: HashMap<Id, usize>,
}

impl<'a> Forest<'a> {
    pub fn grow(game: Game, start: &'a [Point], entries: &'a [Entry]) -> Result<Self, String> {
        let mut forest = Forest {
            start,
            hasher: Hasher::new(game.board).ok_or("a tree needs a bounded board")?,
            entries,
            entry_nodes: Vec::new(),
            nodes: Vec::new(),
            by_id: HashMap::default(),
        };
        let root = forest.node(forest.hasher.of_line(start).id());
        forest.nodes[root].is_used = true;
        let mut levels = forest.add_entries();
        while let Some(level) = levels.pop().filter(|_| levels.len() > start.len()) {
            let connectors = forest.choose_parents(&level);
            limits::check_tree(forest.nodes.len(), 0)?;
            if let Some(above) = levels.last_mut() {
                above.extend(connectors);
            }
        }
        for (index, entry) in entries.iter().enumerate() {
            if forest.entry_nodes[index].is_some_and(|node| !forest.use_line_to(node)) {
                forest.reroute(&entry.stones);
                limits::check_tree(forest.nodes.len(), 0)?;
            }
        }
        Ok(forest)
    }

    pub fn entry(&self, node: usize) -> Option<&'a Entry> {
        Some(&self.entries[self.nodes[node].entry?])
    }

    pub fn reached_entries(&self) -> Vec<bool> {
        let is_reached = |node: &Option<usize>| node.is_some_and(|node| self.nodes[node].is_used);
        self.entry_nodes.iter().map(is_reached).collect()
    }

    /// The tree's steps, and every other move from a position in it to an entry. Sorted by parent.
    pub fn steps(&self) -> Result<Vec<Step>, String> {
        let mut steps = Vec::new();
        for (child, node) in self.nodes.iter().enumerate() {
            let Some(own) = node.step.filter(|_| node.is_used) else {
                continue;
            };
            steps.push(own);
            let Some(Entry { stones, .. }) = self.entry(child) else {
                continue;
            };
            let hashes = self.hasher.of(stones);
            for Parent { stone, id } in self.parents(stones, &hashes) {
                let known = self.by_id.get(&id).filter(|&&at| self.nodes[at].is_used);
                let step = known.map(|&parent| self.step(parent, stone, child, stones, &hashes));
                if let Some(step) = step.filter(|&step| step != own && stones.can_be_last(stone)) {
                    steps.push(Step {
                        is_transposition: true,
                        ..step
                    });
                }
            }
            limits::check_tree(steps.len(), 0)?;
        }
        steps.sort_unstable_by_key(|step| step.parent);
        Ok(steps)
    }

    fn node(&mut self, id: Id) -> usize {
        *self.by_id.entry(id).or_insert_with(|| {
            self.nodes.push(Node::default());
            self.nodes.len() - 1
        })
    }

    /// Returns the levels, by their number of stones.
    fn add_entries(&mut self) -> Vec<Level<'a>> {
        let mut levels = Vec::new();
        for (index, Entry { stones, .. }) in self.entries.iter().enumerate() {
            let holds_start = !order::placements(stones, self.start).is_empty();
            let node = holds_start.then(|| self.node(self.hasher.of(stones).id()));
            self.entry_nodes.push(node);
            if let Some(node) = node.filter(|&node| self.nodes[node].entry.is_none()) {
                self.nodes[node].entry = Some(index);
                levels.resize_with(levels.len().max(stones.count() + 1), Level::new);
                levels[stones.count()].push((node, Cow::Borrowed(stones)));
            }
        }
        levels
    }

    /// An entry is the best parent, and then the position that most of the level could follow.
    /// Returns the parents that are new.
    fn choose_parents(&mut self, level: &Level) -> Level<'a> {
        let mut votes = HashMap::<Id, u32>::default();
        let mut orphans = Vec::new();
        for (child, stones) in level {
            let hashes = self.hasher.of(stones);
            let parents = self.parents(stones, &hashes);
            let listed = parents.iter().find_map(|&Parent { stone, id }| {
                let parent = *self.by_id.get(&id)?;
                let is_fit = self.nodes[parent].entry.is_some() && stones.can_be_last(stone);
                is_fit.then(|| self.step(parent, stone, *child, stones, &hashes))
            });
            self.nodes[*child].step = listed;
            if listed.is_none() {
                for parent in parents {
                    *votes.entry(parent.id).or_default() += 1;
                }
                orphans.push((*child, stones));
            }
        }
        let mut connectors = Level::new();
        for (child, stones) in orphans {
            let hashes = self.hasher.of(stones);
            let mut parents = self.parents(stones, &hashes);
            parents.sort_by_cached_key(|Parent { id, .. }| {
                let count = votes[id];
                Reverse((count, count > 1 && self.by_id.contains_key(id)))
            });
            let legal = parents.iter().find(|at| stones.can_be_last(at.stone));
            let Some(&Parent { stone, id }) = legal else {
                continue;
            };
            let new = self.nodes.len();
            let parent = self.node(id);
            self.nodes[child].step = Some(self.step(parent, stone, child, stones, &hashes));
            if parent == new {
                let mut before = Stones::clone(stones);
                before.take_back(stone);
                connectors.push((parent, Cow::Owned(before)));
            }
        }
        connectors
    }

    /// Those that still hold the start, whether the move is legal or not. The likeliest is first.
    fn parents(&self, stones: &Stones, hashes: &Hashes) -> Vec<Parent> {
        let (color, maps) = (stones.last_mover(), order::placements(stones, self.start));
        let is_of_start = |stone| {
            (maps.iter()).all(|map| self.start.iter().any(|&point| map.apply(point) == stone))
        };
        let mut free = stones.side(color).to_vec();
        free.retain(|&stone| !is_of_start(stone));
        free.sort_by_key(|&stone| Reverse(stones.remoteness(stone)));
        let parent = |stone| Parent {
            stone,
            id: self.hasher.toggled(hashes, color, stone).id(),
        };
        free.into_iter().map(parent).collect()
    }

    /// `stones` and `hashes` are the child's.
    fn step(
        &self,
        parent: usize,
        stone: Point,
        child: usize,
        stones: &Stones,
        hashes: &Hashes,
    ) -> Step {
        let before = self.hasher.toggled(hashes, stones.last_mover(), stone);
        Step {
            parent,
            cell: self.hasher.standard_cell(&before, stone),
            child,
            is_transposition: false,
        }
    }

    /// Fails if the node's steps end in a position that no legal move leads to.
    fn use_line_to(&mut self, mut node: usize) -> bool {
        let mut line = Vec::new();
        while !self.nodes[node].is_used {
            line.push(node);
            match self.nodes[node].step {
                Some(step) => node = step.parent,
                None => return false,
            }
        }
        for node in line {
            self.nodes[node].is_used = true;
        }
        true
    }

    /// Looks for a line to one position alone, and joins it to the tree as late as it can.
    fn reroute(&mut self, stones: &Stones) {
        let Some((moves, _)) = order::find(stones, self.start) else {
            return;
        };
        let mut hashes = self.hasher.of(stones);
        let mut child = self.node(hashes.id());
        for (index, &stone) in moves.iter().enumerate().rev() {
            if std::mem::replace(&mut self.nodes[child].is_used, true) {
                return;
            }
            hashes = self.hasher.toggled(&hashes, turn_after(index), stone);
            let parent = self.node(hashes.id());
            self.nodes[child].step = Some(Step {
                parent,
                cell: self.hasher.standard_cell(&hashes, stone),
                child,
                is_transposition: false,
            });
            child = parent;
        }
    }
}
