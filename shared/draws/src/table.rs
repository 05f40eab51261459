//! What is known of sets of windows, by a 64-bit key. A collision can only spoil a certificate.

use crate::cells::Cells;

const FIRST_LENGTH: usize = 1 << 8;

#[derive(Clone, Copy)]
pub struct Entry<const N: usize> {
    pub key: u64,
    /// `None` if the attacker wins.
    pub blockade: Option<u32>,
    /// The cells that the winning side needs.
    pub carrier: Cells<N>,
    /// The nodes that it took; 0 in a free place.
    pub work: u32,
}

/// Each bucket keeps its costliest entry and its latest.
pub struct Table<const N: usize> {
    buckets: Vec<[Entry<N>; 2]>,
    max_length: usize,
    added: usize,
}

impl<const N: usize> Table<N> {
    const FREE: Entry<N> = Entry {
        key: 0,
        blockade: None,
        carrier: Cells::NONE,
        work: 0,
    };

    pub fn new(bytes: usize) -> Self {
        Table {
            buckets: vec![[Self::FREE; 2]; FIRST_LENGTH],
            max_length: bytes / size_of::<[Entry<N>; 2]>(),
            added: 0,
        }
    }

    fn place(&self, key: u64) -> usize {
        (key >> 32) as usize & (self.buckets.len() - 1)
    }

    pub fn get(&self, key: u64) -> Option<Entry<N>> {
        let mut bucket = self.buckets[self.place(key)].into_iter();
        bucket.find(|entry| entry.key == key && entry.work > 0)
    }

    pub fn add(&mut self, entry: Entry<N>) {
        self.added += 1;
        let length = self.buckets.len();
        if self.added > length && length * 3 <= self.max_length {
            let old = std::mem::replace(&mut self.buckets, vec![[Self::FREE; 2]; length * 2]);
            (old.into_iter().flatten().filter(|it| it.work > 0)).for_each(|it| self.put(it));
        }
        self.put(entry);
    }

    fn put(&mut self, entry: Entry<N>) {
        let place = self.place(entry.key);
        let bucket = &mut self.buckets[place];
        *bucket = match entry.work >= bucket[0].work {
            true => [entry, bucket[0]],
            false => [bucket[0], entry],
        };
    }
}
