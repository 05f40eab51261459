//! Finds nodes by their positions, in about 10 bytes for each.

use std::hash::{BuildHasher, Hash, RandomState};
use std::sync::LazyLock;

use five_game::Position;
use hashbrown::HashTable;

use super::proof::NodeId;

/// One table would hold everything up while it doubles.
const SHARDS: usize = 256;

/// Randomly seeded, so nobody can crowd a table or make two hashes equal.
pub(super) fn hash_of(value: &impl Hash) -> u64 {
    static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    HASHER.hash_one(value)
}

/// The hash of a canonical position, within one process. It is enough for a hint, but only proposes
/// a verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key(u64);

impl Key {
    pub fn of(canonical: &Position) -> Key {
        Key(hash_of(canonical))
    }
}

pub struct Catalogue {
    shards: Vec<HashTable<NodeId>>,
    hashes: Vec<u32>,
}

impl Default for Catalogue {
    fn default() -> Catalogue {
        Catalogue {
            shards: vec![HashTable::new(); SHARDS],
            hashes: Vec::new(),
        }
    }
}

/// The table reads both ends of a 64-bit hash.
fn spread(hash: u32) -> u64 {
    (u64::from(hash) / SHARDS as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl Catalogue {
    /// For an id that it does not have.
    pub fn insert(&mut self, id: NodeId, key: Key) {
        let hash = key.0 as u32;
        self.hashes
            .resize(self.hashes.len().max(id as usize + 1), 0);
        self.hashes[id as usize] = hash;
        let rehash = |&id: &NodeId| spread(self.hashes[id as usize]);
        self.shards[hash as usize % SHARDS].insert_unique(spread(hash), id, rehash);
    }

    pub fn remove(&mut self, id: NodeId) {
        if let Some(&hash) = self.hashes.get(id as usize)
            && let shard = &mut self.shards[hash as usize % SHARDS]
            && let Ok(entry) = shard.find_entry(spread(hash), |&other| other == id)
        {
            entry.remove();
        }
    }

    /// The nodes of a position, and seldom another, in the order of their ids.
    pub fn candidates(&self, key: Key) -> Vec<NodeId> {
        let hash = key.0 as u32;
        let near = self.shards[hash as usize % SHARDS].iter_hash(spread(hash));
        let mut ids: Vec<NodeId> = near
            .copied()
            .filter(|&id| self.hashes[id as usize] == hash)
            .collect();
        ids.sort_unstable();
        ids
    }
}
