//! The transposition table: a fixed number of entries, shared by all threads.
//!
//! Keys are 64 bits. A collision can at worst spoil a certificate, which the checker then rejects.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::pages;

const SHARDS: usize = 16;
/// A shard is held for a few microseconds, which is less than a sleeping thread takes to wake.
const SPINS: usize = 1000;
const WAYS: usize = 4;
/// A shard starts with about this many buckets, and quadruples them up to its fixed size.
const FIRST_BUCKETS: usize = 64;
/// A shard asks for all its memory once it has outgrown this. Asking takes as long as many searches.
const FIRST_ENTRY_BYTES: usize = 32 << 10;

/// What an unused entry's worth loses while as many others arrive as the table holds.
pub const AGEING: u64 = 16;

pub trait Entry: Copy {
    /// What finding it again would cost. When a bucket is full, the entry worth least makes room.
    fn worth(&self) -> u32;
}

/// Takes the entries that have to make room, and gives them back when they are asked for.
pub trait Overflow<T> {
    /// Of the table's memory.
    const SHARE: f64;

    fn new(bytes: usize) -> Self;
    fn put(&mut self, key: u64, entry: &T);
    fn take(&mut self, key: u64) -> Option<T>;
    fn retain(&mut self, keep: &mut impl FnMut(&mut T) -> bool);
}

/// The overflow of a table that forgets what it has no room for.
pub struct Forget;

impl<T> Overflow<T> for Forget {
    const SHARE: f64 = 0.0;

    fn new(_: usize) -> Self {
        Forget
    }

    fn put(&mut self, _: u64, _: &T) {}

    fn take(&mut self, _: u64) -> Option<T> {
        None
    }

    fn retain(&mut self, _: &mut impl FnMut(&mut T) -> bool) {}
}

#[derive(Clone, Copy)]
struct Slot {
    key: u64,
    /// One more than the entry's index, or 0 for a slot never used.
    place: u32,
    /// With the clock at its last use, or 0 for a free slot.
    worth: u32,
}

/// Not all zeros, so that its memory is written before it is read: else each page faults twice.
const UNUSED: Slot = Slot {
    key: 1,
    place: 0,
    worth: 0,
};

/// Entries are packed in order of arrival, so that a short search touches little memory.
struct Shard<T, O> {
    /// None before the first entry.
    buckets: Box<[[Slot; WAYS]]>,
    max_buckets: usize,
    entries: Vec<T>,
    growths_left: u32,
    /// The entries that have had to make room.
    evictions: u64,
    /// Adding this to the worth of each entry in use ages all others (Young's GreedyDual, 1994).
    clock: u32,
    overflow: O,
}

impl<T: Entry, O: Overflow<T>> Shard<T, O> {
    /// Each bucket splits in four, so no slot is lost.
    fn grow(&mut self) {
        let larger = vec![[UNUSED; WAYS]; self.buckets.len() * 4].into();
        let old = std::mem::replace(&mut self.buckets, larger);
        self.growths_left -= 1;
        for slot in old.as_flattened().iter().filter(|slot| slot.place != 0) {
            let bucket = self.bucket(slot.key);
            if let Some(free) = self.buckets[bucket].iter_mut().find(|free| free.place == 0) {
                *free = *slot;
            }
        }
    }

    /// Makes sure of buckets, and of room for one more entry.
    fn prepare(&mut self) {
        if self.buckets.is_empty() {
            self.buckets = vec![[UNUSED; WAYS]; self.max_buckets >> (2 * self.growths_left)].into();
        }
        // Early, while a full bucket is still rare.
        if self.growths_left > 0 && self.entries.len() * 2 > self.buckets.len() {
            self.grow();
        }
        let (count, most) = (self.entries.len(), self.max_buckets * WAYS);
        if count == 0 {
            (self.entries).reserve_exact((FIRST_ENTRY_BYTES / size_of::<T>()).min(most));
        }
        if count == self.entries.capacity() && count < most {
            self.entries.reserve_exact(most - count);
            pages::prefer_large(self.entries.spare_capacity_mut());
        }
    }

    fn bucket(&self, key: u64) -> usize {
        (((key >> 32) * self.buckets.len() as u64) >> 32) as usize
    }

    /// The bucket and the way of an entry, which is fetched back from the overflow if it is there.
    fn find(&mut self, key: u64) -> Option<(usize, usize)> {
        let bucket = self.bucket(key);
        let is_wanted = |slot: &Slot| slot.key == key && slot.place != 0;
        if let Some(way) = self.buckets.get(bucket)?.iter().position(is_wanted) {
            return Some((bucket, way));
        }
        let entry = self.overflow.take(key)?;
        Some(self.add(key, &entry))
    }

    fn add(&mut self, key: u64, entry: &T) -> (usize, usize) {
        self.prepare();
        let (bucket, slots) = (self.bucket(key), (self.buckets.len() * WAYS) as u64);
        let ways = self.buckets[bucket].iter_mut().enumerate();
        let (way, slot) = (ways.min_by_key(|(_, slot)| slot.worth)).expect("a bucket has slots");
        if slot.place == 0 {
            self.entries.push(*entry);
            slot.place = self.entries.len() as u32;
        } else {
            let old = &mut self.entries[slot.place as usize - 1];
            if slot.worth != 0 {
                self.overflow.put(slot.key, old);
            }
            *old = *entry;
            self.evictions += 1;
            self.clock = (1 + self.evictions * AGEING / slots)
                .try_into()
                .unwrap_or(u32::MAX);
        }
        (slot.key, slot.worth) = (key, entry.worth().saturating_add(self.clock));
        (bucket, way)
    }
}

pub struct Table<T, O = Forget> {
    shards: [Mutex<Shard<T, O>>; SHARDS],
}

impl<T: Entry, O: Overflow<T>> Table<T, O> {
    pub fn new(bytes: usize) -> Self {
        let overflow_bytes = (bytes as f64 * O::SHARE) as usize;
        let bytes = bytes - overflow_bytes;
        let buckets = (bytes / SHARDS / WAYS / (size_of::<T>() + size_of::<Slot>())).max(1);
        let growths = (buckets / FIRST_BUCKETS).max(1).ilog(4);
        let shard = || Shard {
            buckets: Box::default(),
            max_buckets: buckets,
            entries: Vec::new(),
            growths_left: growths,
            evictions: 0,
            clock: 1,
            overflow: O::new(overflow_bytes / SHARDS),
        };
        Table {
            shards: std::array::from_fn(|_| Mutex::new(shard())),
        }
    }

    fn shard(&self, key: u64) -> MutexGuard<'_, Shard<T, O>> {
        let shard = &self.shards[key as usize % SHARDS];
        for _ in 0..SPINS {
            match shard.try_lock() {
                Ok(guard) => return guard,
                Err(_) => std::hint::spin_loop(),
            }
        }
        shard.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs `change` on the entry, if it is still there.
    pub fn with<R>(&self, key: u64, change: impl FnOnce(&mut T) -> R) -> Option<R> {
        let shard = &mut *self.shard(key);
        let (bucket, way) = shard.find(key)?;
        let slot = &mut shard.buckets[bucket][way];
        let entry = &mut shard.entries[slot.place as usize - 1];
        let result = change(entry);
        slot.worth = entry.worth().saturating_add(shard.clock);
        Some(result)
    }

    /// Keeps the entry, unless another thread was first.
    pub fn insert(&self, key: u64, entry: &T) {
        let shard = &mut *self.shard(key);
        if shard.find(key).is_none() {
            shard.add(key, entry);
        }
    }

    /// The share of the slots that have been used.
    pub fn load(&self) -> f32 {
        let shard = self.shard(0);
        shard.entries.len() as f32 / (shard.max_buckets * WAYS) as f32
    }

    /// Lets the entries so far count for half, until they are used again.
    pub fn halve_worth(&mut self) {
        for shard in &mut self.shards {
            let shard = shard.get_mut().unwrap_or_else(PoisonError::into_inner);
            for slot in shard.buckets.as_flattened_mut() {
                slot.worth -= slot.worth.saturating_sub(shard.clock).div_ceil(2);
            }
        }
    }

    /// Shows each entry to `keep`, and forgets those that it declines.
    pub fn retain(&mut self, mut keep: impl FnMut(&mut T) -> bool) {
        for shard in &mut self.shards {
            let shard = shard.get_mut().unwrap_or_else(PoisonError::into_inner);
            for slot in shard
                .buckets
                .as_flattened_mut()
                .iter_mut()
                .filter(|slot| slot.worth != 0)
            {
                if !keep(&mut shard.entries[slot.place as usize - 1]) {
                    // The key keeps its bucket, and is no longer that of a position.
                    (slot.key, slot.worth) = (slot.key ^ 1, 0);
                }
            }
            shard.overflow.retain(&mut keep);
        }
    }
}
