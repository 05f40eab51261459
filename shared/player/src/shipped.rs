//! The built-in proofs, each unpacked when it is first needed.

use std::sync::atomic::Ordering::Relaxed;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use five_game::{Point, Position};
use five_proof::{AnyCertificate, Certificate};
use five_shipped::ShippedProof;

use crate::book::{FarBook, Win, follow, look_up};
use crate::limits::Meter;

const POLL: Duration = Duration::from_millis(1);

pub struct ShippedProofs {
    /// The most for all that are unpacked.
    memory_mb: usize,
    taken: Vec<(&'static ShippedProof, State)>,
}

enum State {
    /// On a thread of its own, since that may outlast a move.
    Unpacking(JoinHandle<State>),
    Plain(Certificate),
    Far(Box<FarBook>),
    Unreadable,
}

impl State {
    fn unpacked(bytes: &[u8]) -> State {
        match AnyCertificate::read(bytes) {
            Ok(AnyCertificate::Plain(certificate)) => State::Plain(certificate),
            Ok(AnyCertificate::Far(far)) => State::Far(Box::new(FarBook::new(*far))),
            _ => State::Unreadable,
        }
    }

    /// Waits for the unpacking.
    fn finish(&mut self) {
        *self = match std::mem::replace(self, State::Unreadable) {
            State::Unpacking(thread) => thread.join().unwrap_or(State::Unreadable),
            state => state,
        };
    }
}

impl ShippedProofs {
    /// The most stones in the position of one.
    pub const LATEST_START: usize = 3;

    pub fn new(memory_mb: usize) -> ShippedProofs {
        ShippedProofs {
            memory_mb,
            taken: Vec::new(),
        }
    }

    /// Whether any that fits the memory may reach the position.
    pub fn may_reach(&self, position: &Position) -> bool {
        let mut all = five_shipped::all().iter();
        all.any(|proof| proof.memory_mb() <= self.memory_mb && proof.may_reach(position))
    }

    /// Whether the memory is too small for one that may reach the position.
    pub fn lacks_room_for(&self, position: &Position) -> bool {
        let mut all = five_shipped::all().iter();
        all.any(|proof| proof.memory_mb() > self.memory_mb && proof.may_reach(position))
    }

    /// What they prove of a position. `order` is as for [`look_up`].
    pub fn win(&mut self, position: &Position, order: &[Point]) -> Option<Win> {
        self.unpack_for(position, order);
        self.win_so_far(position, order)
    }

    /// The part of one that proves a position.
    pub fn certificate(&mut self, position: &Position, order: &[Point]) -> Option<AnyCertificate> {
        self.unpack_for(position, order);
        self.taken.iter_mut().find_map(|(_, state)| match state {
            State::Plain(certificate) => follow(certificate, position, order).map(Into::into),
            State::Far(book) => book.certificate(position, order),
            _ => None,
        })
    }

    fn unpack_for(&mut self, position: &Position, order: &[Point]) {
        self.take_up(position, order);
        self.taken.iter_mut().for_each(|(_, state)| state.finish());
    }

    /// Begins to unpack those that are likely to reach the position. Others make room if need be.
    pub(crate) fn take_up(&mut self, position: &Position, order: &[Point]) {
        for proof in five_shipped::likely_for(position, order) {
            let is_taken = (self.taken.iter()).any(|&(taken, _)| std::ptr::eq(taken, proof));
            if is_taken {
                continue;
            }
            if self.held_mb() + proof.memory_mb() > self.memory_mb {
                self.keep_only_for(position);
            }
            if self.held_mb() + proof.memory_mb() <= self.memory_mb {
                let thread = thread::spawn(|| State::unpacked(proof.bytes));
                self.taken.push((proof, State::Unpacking(thread)));
            }
        }
    }

    pub(crate) fn keep_only_for(&mut self, position: &Position) {
        self.taken.retain(|(proof, _)| proof.may_reach(position));
    }

    pub(crate) fn held_mb(&self) -> usize {
        self.taken.iter().map(|(proof, _)| proof.memory_mb()).sum()
    }

    /// Waits for those that were taken up, as long as `meter` has time.
    pub(crate) fn wait(&mut self, meter: &Meter) {
        for (_, state) in &mut self.taken {
            while matches!(state, State::Unpacking(thread) if !thread.is_finished()) {
                if meter.stop.load(Relaxed) || meter.time_left() == Some(Duration::ZERO) {
                    return;
                }
                thread::sleep(POLL);
            }
            state.finish();
        }
    }

    /// By those that are unpacked.
    pub(crate) fn win_so_far(&mut self, position: &Position, order: &[Point]) -> Option<Win> {
        self.taken.iter_mut().find_map(|(_, state)| match state {
            State::Plain(certificate) => look_up(certificate, position, order),
            State::Far(book) => book.look_up(position, order),
            _ => None,
        })
    }
}

impl Default for ShippedProofs {
    /// With room for none.
    fn default() -> ShippedProofs {
        ShippedProofs::new(0)
    }
}
