//! The results that the threads of one check share.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, MutexGuard};

use foldhash::fast::RandomState;

/// Enough that threads seldom wait for each other, and that growing one shard takes little memory.
const SHARDS: usize = 64;

pub(super) enum Entry<V> {
    Known(V),
    /// Another thread is working on it.
    Busy,
    /// The caller must now work on it, and then [`Memo::settle`] it.
    Claimed,
}

/// A table of bounded size. It compares whole keys, so no collision can be forged.
pub(super) struct Memo<K, V> {
    hasher: RandomState,
    shard_capacity: usize,
    shards: Vec<Mutex<Shard<K, V>>>,
}

struct Shard<K, V> {
    /// With the cost of each result.
    known: HashMap<K, (V, u32), RandomState>,
    /// The hashes of the keys being worked on. A collision here only changes the order of work.
    busy: Vec<u64>,
}

impl<K: Hash + Eq, V: Copy> Memo<K, V> {
    pub fn new(bytes: usize) -> Self {
        // A hash map has a power of two of slots and fills 7/8 of them. Two shards' worth is kept
        // back for the copies made while growing and evicting.
        let slots = (bytes / (SHARDS + 2) / (size_of::<(K, (V, u32))>() + 1)).max(8);
        let shard = || {
            Mutex::new(Shard {
                known: HashMap::default(),
                busy: Vec::new(),
            })
        };
        Memo {
            hasher: RandomState::default(),
            shard_capacity: (1 << slots.ilog2()) / 8 * 7,
            shards: std::iter::repeat_with(shard).take(SHARDS).collect(),
        }
    }

    /// Looks a key up. Only a caller that `can_wait` is turned away from a busy one.
    pub fn claim(&self, key: &K, can_wait: bool) -> Entry<V> {
        let (hash, mut shard) = self.shard(key);
        if let Some(&(value, _)) = shard.known.get(key) {
            return Entry::Known(value);
        }
        if can_wait && shard.busy.contains(&hash) {
            return Entry::Busy;
        }
        shard.busy.push(hash);
        Entry::Claimed
    }

    /// Stores the result for a claimed key. A full shard first forgets its cheaper half.
    pub fn settle(&self, key: K, value: V, cost: u64) {
        let (hash, mut shard) = self.shard(&key);
        if let Some(index) = shard.busy.iter().position(|&busy| busy == hash) {
            shard.busy.swap_remove(index);
        }
        if shard.known.len() >= self.shard_capacity {
            // Draining, unlike removing, leaves no tombstones that could make the map grow.
            let mut entries: Vec<_> = shard.known.drain().collect();
            let half = entries.len() / 2;
            entries.select_nth_unstable_by_key(half, |(_, (_, cost))| *cost);
            shard.known.extend(entries.drain(half..));
        }
        let entry = shard.known.entry(key).or_insert((value, 0));
        entry.1 = entry
            .1
            .saturating_add(u32::try_from(cost).unwrap_or(u32::MAX));
    }

    fn shard(&self, key: &K) -> (u64, MutexGuard<'_, Shard<K, V>>) {
        let hash = self.hasher.hash_one(key);
        (
            hash,
            self.shards[hash as usize % SHARDS]
                .lock()
                .expect("no thread panics holding a shard"),
        )
    }
}
