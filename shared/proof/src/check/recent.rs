//! One thread's latest results: few enough to stay in the cache, and enough for the loser's spare
//! fours, which reach the same position in many orders within a short time.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;

const FIRST_SLOTS: usize = 64;
const MAX_BYTES: usize = 3 << 19;

/// Each key has one slot. It compares whole keys, so a collision only forgets.
pub(super) struct Recent<K, V> {
    /// Fixed, so that a check on one thread counts the same visits each time.
    hasher: FixedState,
    slots: Vec<Option<(K, V)>>,
    stored: usize,
}

impl<K: Hash + Eq + Copy, V: Copy> Recent<K, V> {
    pub fn new() -> Self {
        Recent {
            hasher: FixedState::default(),
            slots: vec![None; FIRST_SLOTS],
            stored: 0,
        }
    }

    pub fn hash(&self, key: &K) -> usize {
        self.hasher.hash_one(key) as usize
    }

    pub fn get(&self, hash: usize, key: &K) -> Option<&V> {
        let (known, value) = self.slots[hash & (self.slots.len() - 1)].as_ref()?;
        (known == key).then_some(value)
    }

    pub fn put(&mut self, hash: usize, key: K, value: V) {
        self.stored += 1;
        // It starts small, since most certificates are. Each entry's new slot is one of its two copies.
        if self.stored > self.slots.len() && 2 * size_of_val(&self.slots[..]) <= MAX_BYTES {
            self.slots.extend_from_within(..);
        }
        let slot = hash & (self.slots.len() - 1);
        self.slots[slot] = Some((key, value));
    }
}
