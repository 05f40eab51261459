//! The operator's orders, as the ants meet them. They bear on estimates and edges, and on no proof.

use std::collections::HashMap;

use five_game::Point;

use crate::graph::Key;

/// Cells are in the canonical frame, and come with their mirror images.
#[derive(Default)]
pub struct Guide {
    /// Also of each position on the way to an order's.
    pub marks: HashMap<Key, Marks>,
    /// The moves of the libraries.
    pub hints: HashMap<Key, Vec<Point>>,
}

#[derive(Default)]
pub struct Marks {
    pub pins: Vec<Point>,
    pub bans: Vec<Point>,
    pub is_raised: bool,
    pub is_paused: bool,
    /// The moves on the way to a ban or a pause.
    pub ways_to_closures: Vec<Point>,
}

impl Marks {
    /// Whether a search from here could come to a banned move or a paused position.
    pub fn is_above_closure(&self) -> bool {
        !self.bans.is_empty() || !self.ways_to_closures.is_empty()
    }
}

impl Guide {
    pub fn marks(&self, key: Key) -> Option<&Marks> {
        self.marks.get(&key)
    }

    pub fn hints(&self, key: Key) -> &[Point] {
        self.hints.get(&key).map_or(&[], Vec::as_slice)
    }
}
