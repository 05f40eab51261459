//! What the search threads share, and how room is made in it.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::node::Node;
use super::overflow::PackedNodes;
use super::table::{Entry, Table};
use super::twins::Twins;
use crate::strategies::store::Store;

/// A collection aims at the first. Beyond the second the next would follow at once.
const LOAD_AFTER_COLLECTION: f32 = 0.75;
const MAX_LOAD_AFTER_COLLECTION: f32 = 0.85;
/// The nodes with more ants are given up only once ants have ceased to come: findings are read from them.
pub const ANTS_TO_BE_KEPT: u32 = 2000;
/// Twins get one part in so many of the tables' memory.
const TWINS_DIVISOR: usize = 16;

pub struct Tree<const W: usize> {
    pub table: Table<Node<W>, PackedNodes<W>>,
    pub twins: Table<Twins<W>>,
    pub store: Store,
    /// Calls all ants home.
    pub halt: Arc<AtomicBool>,
}

impl<const W: usize> Tree<W> {
    pub fn new(table_bytes: usize, store_bytes: usize) -> Self {
        let twin_bytes = table_bytes / TWINS_DIVISOR;
        Tree {
            table: Table::new(table_bytes - twin_bytes),
            twins: Table::new(twin_bytes),
            store: Store::new(store_bytes),
            halt: Arc::default(),
        }
    }

    /// Frees the store's garbage, giving up the nodes that are cheapest to find again until there
    /// is room. Returns `false` if what the largest nodes in use have proved fills the store by itself.
    pub fn collect(&mut self) -> bool {
        // A proved node has told its parent, and serves only transpositions.
        let limits = [
            (0, 16),
            (0, u32::MAX),
            (16, u32::MAX),
            (256, u32::MAX),
            (ANTS_TO_BE_KEPT - 1, u32::MAX),
        ];
        let is_roomy = limits.into_iter().any(|(open, proved)| {
            self.twins.retain(|twins| twins.worth() > proved);
            self.keep_only(|node| match node.proved {
                true => node.ants > proved,
                false => node.ants >= open,
            });
            self.store.load() < LOAD_AFTER_COLLECTION
        });
        if !is_roomy {
            // Attacks that were left for better ones hold proofs that nothing needs.
            self.keep_only(|node| node.is_in_use);
        }
        self.table.retain(|node| {
            node.is_in_use = false;
            true
        });
        self.store.load() < MAX_LOAD_AFTER_COLLECTION
    }

    pub fn clear(&mut self) {
        self.twins.retain(|_| false);
        self.keep_only(|_| false);
    }

    fn keep_only(&mut self, keep: impl Fn(&Node<W>) -> bool) {
        self.store.collect(|visit| {
            self.table.retain(|node| {
                let is_kept = keep(node);
                if is_kept {
                    node.roots(visit);
                }
                is_kept
            });
            self.twins.retain(|twins| {
                twins.roots(visit);
                true
            });
        });
    }
}
