//! Strategies, kept once each in a fixed block of memory that all threads share.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};

use bytemuck::{Pod, Zeroable};

use crate::board::bits::Cell;
use crate::board::mix;
use crate::pages;

/// The attacker's answers at a node where the defender is to move. Like a certificate's node, it
/// holds no position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Answers(u32);

impl Answers {
    pub const NONE: Answers = Answers(0);

    pub fn id(self) -> u64 {
        u64::from(self.0)
    }
}

/// A move of the attacker and what follows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Zeroable)]
pub struct Plan {
    pub play: Cell,
    pub then: Answers,
}

impl Plan {
    pub const NONE: Plan = Plan::only(Cell::NONE);

    pub const fn only(play: Cell) -> Plan {
        Plan {
            play,
            then: Answers::NONE,
        }
    }

    pub fn is_some(self) -> bool {
        self.play != Cell::NONE
    }
}

/// A reply of the defender and the plan that beats it. Answers sort by reply, the pass last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Answer(u64);

impl Answer {
    pub fn new(reply: Cell, plan: Plan) -> Answer {
        Answer(u64::from(reply.0) << 48 | u64::from(plan.play.0) << 32 | plan.then.id())
    }

    pub fn reply(self) -> Cell {
        Cell((self.0 >> 48) as u16)
    }

    pub fn plan(self) -> Plan {
        Plan {
            play: Cell((self.0 >> 32) as u16),
            then: Answers(self.0 as u32),
        }
    }
}

/// Small enough to stay in the cache. A collection merges the copies that this lets in.
const MAX_INDEX_SLOTS: usize = 1 << 18;
const LOAD_TO_COLLECT_AT: f32 = 0.9;
/// For finding the copies, so many words get one slot, and a record may take any of so many.
const WORDS_PER_MERGE_SLOT: usize = 6;
const MERGE_WAYS: usize = 4;

/// Each record is a word for its length and size, then its answers, which point to earlier records.
pub struct Store {
    words: Box<[AtomicU64]>,
    used: AtomicUsize,
    /// Forgets on a collision, which costs a copy and nothing else.
    index: Box<[AtomicU32]>,
}

fn place_among(places: usize, list: impl Iterator<Item = Answer>) -> usize {
    let hash = list.fold(0, |hash, answer| mix(hash ^ answer.0));
    (((hash >> 32) * places as u64) >> 32) as usize
}

fn set(bits: &mut [u64], at: usize) {
    bits[at / 64] |= 1 << (at % 64);
}

fn is_set(bits: &[u64], at: usize) -> bool {
    bits[at / 64] >> (at % 64) & 1 != 0
}

impl Store {
    pub fn new(bytes: usize) -> Store {
        let slots = (bytes / 64).min(MAX_INDEX_SLOTS);
        // Collecting garbage needs a seventh of a word more for each word.
        let words = ((bytes - slots * 4) / 8 * 7 / 8).min(u32::MAX as usize);
        let index: Box<[AtomicU32]> = bytemuck::zeroed_slice_box(slots);
        // A fresh page that is read before it is written faults twice, and stalls all threads.
        index
            .iter()
            .step_by(1024)
            .for_each(|slot| slot.store(0, Relaxed));
        let mut words = bytemuck::zeroed_slice_box(words);
        pages::prefer_large(&mut words);
        Store {
            words,
            used: AtomicUsize::new(1),
            index,
        }
    }

    /// The share of the memory in use; above 1 once something did not fit.
    pub fn load(&self) -> f32 {
        self.used.load(Relaxed) as f32 / self.words.len() as f32
    }

    /// Whether it is time to collect.
    pub fn is_crowded(&self) -> bool {
        self.load() > LOAD_TO_COLLECT_AT
    }

    fn header(&self, answers: Answers) -> u64 {
        self.words[answers.0 as usize].load(Relaxed)
    }

    /// The positions that a check of these answers visited where they were found.
    pub fn size(&self, answers: Answers) -> u32 {
        (self.header(answers) >> 32) as u32
    }

    pub fn read(&self, answers: Answers) -> impl DoubleEndedIterator<Item = Answer> + '_ {
        let length = self.header(answers) as u32 as usize;
        self.words[answers.0 as usize + 1..][..length]
            .iter()
            .map(|word| Answer(word.load(Relaxed)))
    }

    pub fn plan_for(&self, answers: Answers, reply: Cell) -> Plan {
        self.read(answers)
            .rfind(|answer| answer.reply() == reply)
            .map_or(Plan::NONE, Answer::plan)
    }

    fn append(&self, list: &[Answer], size: u32) -> Option<Answers> {
        let start = self.used.fetch_add(list.len() + 1, Relaxed);
        let record = self.words.get(start..=start + list.len())?;
        record[0].store(u64::from(size) << 32 | list.len() as u64, Relaxed);
        for (word, answer) in record[1..].iter().zip(list) {
            word.store(answer.0, Relaxed);
        }
        Some(Answers(start as u32))
    }

    fn slot(&self, list: impl Iterator<Item = Answer>) -> &AtomicU32 {
        &self.index[place_among(self.index.len(), list)]
    }

    /// Sorts and keeps a list. `None` means that the store is full.
    pub fn keep(&self, list: &mut [Answer], size: u32) -> Option<Answers> {
        if list.is_empty() {
            return Some(Answers::NONE);
        }
        list.sort_unstable();
        let slot = self.slot(list.iter().copied());
        let known = Answers(slot.load(Acquire));
        if self.read(known).eq(list.iter().copied()) {
            return Some(known);
        }
        let kept = self.append(list, size)?;
        slot.store(kept.0, Release);
        Some(kept)
    }

    /// Adds an answer to a chain, in which an unfinished node collects them.
    pub fn chain(&self, earlier: Answers, answer: Answer) -> Option<Answers> {
        self.append(
            &[
                answer,
                Answer::new(
                    Cell::NONE,
                    Plan {
                        play: Cell::NONE,
                        then: earlier,
                    },
                ),
            ],
            0,
        )
    }

    pub fn unchain(&self, mut chain: Answers) -> impl Iterator<Item = Answer> + '_ {
        std::iter::from_fn(move || {
            let mut link = self.read(chain);
            let answer = link.next()?;
            chain = link.next()?.plan().then;
            Some(answer)
        })
    }

    /// Marks the words of the records at `starts` as `live`, except for those that equal an earlier
    /// one. Their headers then name that.
    fn merge_copies(&self, starts: &[u64], live: &mut [u64]) {
        let mut known = vec![
            [Answers::NONE; MERGE_WAYS];
            1 + self.words.len() / WORDS_PER_MERGE_SLOT / MERGE_WAYS
        ];
        set(live, 0);
        for at in (1..self.words.len()).filter(|&at| is_set(starts, at)) {
            let record = Answers(at as u32);
            let length = self.read(record).count();
            for word in &self.words[at + 1..][..length] {
                let old = word.load(Relaxed);
                let then = self.original(Answers(old as u32), live);
                word.store(old >> 32 << 32 | then.id(), Relaxed);
            }
            let place = place_among(known.len(), self.read(record));
            let earlier = &mut known[place];
            match earlier
                .iter()
                .find(|&&other| self.read(other).eq(self.read(record)))
            {
                Some(original) => self.words[at].store(original.id(), Relaxed),
                None => {
                    earlier.rotate_right(1);
                    earlier[0] = record;
                    (at..=at + length).for_each(|word| set(live, word));
                }
            }
        }
    }

    /// For a record that [`Store::merge_copies`] has passed.
    fn original(&self, record: Answers, live: &[u64]) -> Answers {
        match is_set(live, record.0 as usize) {
            true => record,
            false => Answers(self.header(record) as u32),
        }
    }

    /// Frees all that no root leads to, and nearly all copies. `roots` shows its argument each root, and is called twice:
    /// to find them, and to give them their new places.
    pub fn collect(&mut self, mut roots: impl FnMut(&mut dyn FnMut(&mut Answers))) {
        let blocks = self.words.len().div_ceil(64);
        let (mut starts, mut live) = (vec![0u64; blocks], vec![0u64; blocks]);
        set(&mut starts, 0);
        roots(&mut |root| set(&mut starts, root.0 as usize));
        for at in (0..self.words.len()).rev() {
            if is_set(&starts, at) {
                for answer in self.read(Answers(at as u32)) {
                    set(&mut starts, answer.plan().then.0 as usize);
                }
            }
        }
        self.merge_copies(&starts, &mut live);
        for (starts, live) in starts.iter_mut().zip(&live) {
            *starts &= live;
        }

        let mut total = 0;
        let before: Vec<u32> = live
            .iter()
            .map(|block| {
                total += block.count_ones();
                total - block.count_ones()
            })
            .collect();
        let moved = |at: u32| {
            let block = at as usize / 64;
            before[block] + (live[block] & ((1 << (at % 64)) - 1)).count_ones()
        };
        roots(&mut |root| root.0 = moved(self.original(*root, &live).0));
        for at in (0..self.words.len()).filter(|&at| is_set(&live, at)) {
            let mut word = *self.words[at].get_mut();
            if !is_set(&starts, at) {
                word = word >> 32 << 32 | u64::from(moved(word as u32));
            }
            *self.words[moved(at as u32) as usize].get_mut() = word;
        }
        *self.used.get_mut() = total as usize;

        self.index.iter_mut().for_each(|slot| *slot.get_mut() = 0);
        for at in (1..self.words.len()).filter(|&at| is_set(&starts, at)) {
            let record = Answers(moved(at as u32));
            self.slot(self.read(record)).store(record.0, Relaxed);
        }
    }
}
