//! The little that stays in memory of every node: about 16 bytes.

use std::hash::{BuildHasher, RandomState};

use five_migrations::schema;
use five_protocol::WorkerId;
use hashbrown::HashTable;

use super::NodeId;

/// One table would hold everything up while it doubles.
const SHARDS: usize = 256;
const NOBODY: u32 = u32::MAX;
/// Takes the place of the author, whose hints no longer matter.
const PROVED: u32 = u32::MAX - 1;

pub struct Catalogue {
    /// Randomly seeded, so nobody can crowd a table. A hash only proposes; positions are then compared.
    hasher: RandomState,
    shards: Vec<HashTable<NodeId>>,
    hashes: Vec<u32>,
    authors: Vec<u32>,
    /// It stays set when edges go.
    has_had_edges: Vec<bool>,
    proved: usize,
}

impl Default for Catalogue {
    fn default() -> Catalogue {
        Catalogue {
            hasher: RandomState::new(),
            shards: vec![HashTable::new(); SHARDS],
            hashes: Vec::new(),
            authors: Vec::new(),
            has_had_edges: Vec::new(),
            proved: 0,
        }
    }
}

/// The table reads both ends of a 64-bit hash.
fn spread(hash: u32) -> u64 {
    (u64::from(hash) / SHARDS as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl Catalogue {
    pub fn len(&self) -> usize {
        self.hashes.len()
    }

    pub fn proved(&self) -> usize {
        self.proved
    }

    pub fn add(&mut self, position: &schema::Position) -> NodeId {
        let (id, hash) = (self.len() as NodeId, self.hasher.hash_one(position) as u32);
        self.hashes.push(hash);
        self.authors.push(NOBODY);
        self.has_had_edges.push(false);
        let rehash = |&id: &NodeId| spread(self.hashes[id as usize]);
        self.shards[hash as usize % SHARDS].insert_unique(spread(hash), id, rehash);
        id
    }

    /// The nodes of a canonical position, and seldom another, in the order of their ids.
    pub fn candidates(&self, position: &schema::Position) -> Vec<NodeId> {
        let hash = self.hasher.hash_one(position) as u32;
        let near = self.shards[hash as usize % SHARDS].iter_hash(spread(hash));
        let mut ids: Vec<NodeId> = near
            .copied()
            .filter(|&id| self.hashes[id as usize] == hash)
            .collect();
        ids.sort_unstable();
        ids
    }

    pub fn is_proved(&self, id: NodeId) -> bool {
        self.authors[id as usize] == PROVED
    }

    pub fn is_open_leaf(&self, id: NodeId) -> bool {
        !self.has_had_edges[id as usize] && !self.is_proved(id)
    }

    pub fn note_edge(&mut self, id: NodeId) {
        self.has_had_edges[id as usize] = true;
    }

    pub fn note_proof(&mut self, id: NodeId) {
        self.proved += usize::from(!self.is_proved(id));
        self.authors[id as usize] = PROVED;
    }

    pub fn note_author(&mut self, id: NodeId, author: Option<WorkerId>) {
        if !self.is_proved(id) {
            self.authors[id as usize] = author.map_or(NOBODY, |worker| worker.0);
        }
    }

    /// The open nodes that hold a worker's hints.
    pub fn written_by(&self, worker: WorkerId) -> Vec<NodeId> {
        let authors = (0..).zip(&self.authors);
        authors
            .filter_map(|(id, &author)| (author == worker.0).then_some(id))
            .collect()
    }
}
