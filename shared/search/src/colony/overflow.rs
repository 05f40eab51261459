//! Where the nodes go that a full table has no room for: packed, in buckets of a fixed size.

use bytemuck::Zeroable;

use super::node::Node;
use super::packing::{pack, unpack};
use super::table::{AGEING, Entry, Overflow};
use crate::pages;

const WAYS: usize = 16;

#[derive(Clone, Copy, Zeroable)]
struct Slot {
    key: u64,
    /// With the clock at its arrival.
    worth: u32,
    /// In words, or 0 for a free slot. The nodes lie one behind the other, in the order of the slots.
    length: u32,
}

pub struct PackedNodes<const W: usize> {
    bucket_count: usize,
    /// Both are empty before the first node, so that a short search touches little memory.
    slots: Box<[[Slot; WAYS]]>,
    words: Box<[u32]>,
    evictions: u64,
    packed: Vec<u32>,
}

struct Bucket<'a> {
    slots: &'a mut [Slot; WAYS],
    words: &'a mut [u32],
}

impl Bucket<'_> {
    fn len(&self) -> usize {
        self.slots.iter().filter(|slot| slot.length > 0).count()
    }

    fn start_of(&self, way: usize) -> usize {
        (self.slots[..way].iter().map(|slot| slot.length as usize)).sum()
    }

    fn read<const W: usize>(&self, way: usize) -> Node<W> {
        unpack(&self.words[self.start_of(way)..])
    }

    fn remove(&mut self, way: usize) {
        let (start, later) = (self.start_of(way), self.start_of(way + 1));
        let end = self.start_of(WAYS);
        self.words.copy_within(later..end, start);
        self.slots.copy_within(way + 1.., way);
        self.slots[WAYS - 1] = Slot::zeroed();
    }

    /// Returns how many nodes had to make room.
    fn push(&mut self, key: u64, worth: u32, packed: &[u32]) -> u64 {
        let mut evictions = 0;
        while self.len() == WAYS || self.start_of(WAYS) + packed.len() > self.words.len() {
            let least = (0..self.len()).min_by_key(|&way| self.slots[way].worth);
            self.remove(least.expect("an empty bucket holds any node"));
            evictions += 1;
        }
        let (start, length) = (self.start_of(WAYS), packed.len() as u32);
        self.words[start..][..packed.len()].copy_from_slice(packed);
        self.slots[self.len()] = Slot { key, worth, length };
        evictions
    }
}

impl<const W: usize> PackedNodes<W> {
    /// Room for nearly as many usual nodes as a bucket has slots, and for the largest.
    const BUCKET_WORDS: usize = 600 + 50 * W;

    fn clock(&self) -> u32 {
        (self.evictions * AGEING / (self.bucket_count * WAYS) as u64)
            .try_into()
            .unwrap_or(u32::MAX)
    }

    fn place_of(&self, key: u64) -> usize {
        (((key >> 32) * self.bucket_count as u64) >> 32) as usize
    }

    fn bucket(&mut self, place: usize) -> Bucket<'_> {
        Bucket {
            slots: &mut self.slots[place],
            words: &mut self.words[place * Self::BUCKET_WORDS..][..Self::BUCKET_WORDS],
        }
    }

    fn keep(&mut self, key: u64, worth: u32, node: &Node<W>) {
        let mut packed = std::mem::take(&mut self.packed);
        packed.clear();
        pack(node, &mut packed);
        self.evictions += self.bucket(self.place_of(key)).push(key, worth, &packed);
        self.packed = packed;
    }
}

impl<const W: usize> Overflow<Node<W>> for PackedNodes<W> {
    const SHARE: f64 = 0.85;

    fn new(bytes: usize) -> Self {
        let bucket_bytes = size_of::<[Slot; WAYS]>() + Self::BUCKET_WORDS * size_of::<u32>();
        PackedNodes {
            bucket_count: (bytes / bucket_bytes).max(1),
            slots: Box::default(),
            words: Box::default(),
            evictions: 0,
            packed: Vec::new(),
        }
    }

    fn put(&mut self, key: u64, node: &Node<W>) {
        if self.slots.is_empty() {
            self.slots = bytemuck::zeroed_slice_box(self.bucket_count);
            self.words = bytemuck::zeroed_slice_box(self.bucket_count * Self::BUCKET_WORDS);
            pages::prefer_large(&mut self.slots);
            pages::prefer_large(&mut self.words);
        }
        self.keep(key, node.worth().saturating_add(self.clock()), node);
    }

    fn take(&mut self, key: u64) -> Option<Node<W>> {
        let place = self.place_of(key);
        let slots = self.slots.get(place)?;
        let way = (slots.iter()).position(|slot| slot.key == key && slot.length > 0)?;
        let mut bucket = self.bucket(place);
        let node = bucket.read(way);
        bucket.remove(way);
        Some(node)
    }

    fn retain(&mut self, keep: &mut impl FnMut(&mut Node<W>) -> bool) {
        let mut kept = Vec::with_capacity(WAYS);
        for place in 0..self.slots.len() {
            let bucket = self.bucket(place);
            for way in 0..bucket.len() {
                let mut node = bucket.read(way);
                if keep(&mut node) {
                    kept.push((bucket.slots[way], node));
                }
            }
            *bucket.slots = Zeroable::zeroed();
            for (slot, node) in kept.drain(..) {
                self.keep(slot.key, slot.worth, &node);
            }
        }
    }
}
