//! Turns candidates into proofs: the null move made safe by zones.
//!
//! The prover plays a hint (a threat sequence, or a neighbour's proof) against every reply that the
//! pass's zone leaves open, and searches only where the hint breaks.

use bytemuck::Zeroable;

use crate::bits::{Bits, Cell};
use crate::board::Side::{Attacker, Defender};
use crate::board::{Board, Fives, mix};
use crate::store::{Answer, Answers, Plan, Store};
use crate::threats::ThreatSearch;
use crate::tune::*;
use crate::zone::{MOST_PASSES, Zone};

/// No line of play is followed further, which bounds the stack.
pub const MOST_PLIES: u16 = 240;

/// A win from the position on the board. With the defender to move, the plan has no move.
#[derive(Clone, Copy, Debug, Zeroable)]
pub struct Proof<const W: usize> {
    pub plan: Plan,
    pub zone: Zone<W>,
    /// About how many positions a check visits.
    pub size: u32,
}

impl<const W: usize> Proof<W> {
    fn held(then: Answers, zone: Zone<W>, size: u32) -> Self {
        Proof {
            plan: Plan {
                play: Cell::NONE,
                then,
            },
            zone,
            size,
        }
    }

    /// The proof of the position before the attacker's move.
    pub fn after(mut self, play: Cell) -> Self {
        self.plan.play = play;
        self.zone.mark(play);
        self
    }
}

/// How much one attempt may cost.
#[derive(Clone, Copy)]
pub struct Fuel {
    pub visits: i32,
    pub threats: i32,
}

#[derive(Clone, Copy, Zeroable)]
struct Remembered<const W: usize> {
    key: u64,
    proof: Proof<W>,
}

pub struct Prover<const W: usize> {
    pub board: Board<W>,
    /// The defender's passes on the way to this position.
    pub passes: u8,
    pub plies: u16,
    pub fuel: Fuel,
    /// Whether one reply's proof is tried on the next.
    pub neighbours: bool,
    /// Above zero after a spare four, where answers that still hold are kept as they are.
    exchanges: u16,
    threats: ThreatSearch,
    /// The answers found so far at every node on the way here.
    found: Vec<Answer>,
    /// Spare fours reach the same position in many orders.
    memory: Box<[Remembered<W>]>,
}

impl<const W: usize> Prover<W> {
    pub fn new(board: Board<W>, bytes: usize, neighbours: bool) -> Self {
        Prover {
            board,
            passes: 0,
            plies: 0,
            fuel: Fuel {
                visits: 0,
                threats: 0,
            },
            neighbours,
            exchanges: 0,
            threats: ThreatSearch::new(),
            found: Vec::with_capacity(1 << 14),
            memory: bytemuck::zeroed_slice_box((bytes / size_of::<Remembered<W>>()).max(1)),
        }
    }

    /// To be called when the store has moved its records.
    pub fn forget(&mut self) {
        self.memory.iter_mut().for_each(|entry| entry.key = 0);
    }

    /// Tells apart the same stones after different numbers of passes.
    pub fn key(&self) -> u64 {
        self.board.key() ^ u64::from(self.passes).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }

    /// A move other than a four takes two more passes to become a five.
    pub fn may_be_slow(&self) -> bool {
        self.passes + 2 <= MOST_PASSES
    }

    /// The attacker is to move and cannot make five; `threats` are the defender's fives.
    pub fn attack(
        &mut self,
        store: &Store,
        threats: Fives,
        hint: Plan,
        gains: &[Cell],
    ) -> Option<Proof<W>> {
        let rest_after = |play: Cell| gains.strip_prefix(&[play]).unwrap_or(gains);
        match threats {
            Fives::Two(..) => return None,
            Fives::One(block) => {
                let then = if hint.play == block {
                    hint.then
                } else {
                    Answers::NONE
                };
                return self.play(store, Plan { play: block, then }, rest_after(block));
            }
            Fives::None => {}
        }
        if let Some(proof) = self.play(store, hint, rest_after(hint.play)) {
            return Some(proof);
        }
        if let Some(finisher) = self.board.finisher(Attacker) {
            return self.play(store, Plan::only(finisher), &[]);
        }
        let mut first = Bits::ALL;
        if let [gain, rest @ ..] = gains {
            if *gain != hint.play
                && let Some(proof) = self.play(store, Plan::only(*gain), rest)
            {
                return Some(proof);
            }
            first.remove(*gain);
        }
        for _ in 0..t(3, 2.0) as u32 {
            if self.fuel.threats <= 0 || self.fuel.visits <= 0 {
                break;
            }
            // Finding the first threats costs about as much as trying a few.
            self.fuel.threats -= 8;
            let threes = self.may_be_slow();
            let gains =
                self.threats
                    .find(&mut self.board, first, threes, &mut self.fuel.threats)?;
            if let Some(proof) = self.play(store, Plan::only(gains[0]), &gains[1..]) {
                return Some(proof);
            }
            first.remove(gains[0]);
        }
        None
    }

    /// Makes the plan's move. The defender must have no five elsewhere.
    pub fn play(&mut self, store: &Store, plan: Plan, gains: &[Cell]) -> Option<Proof<W>> {
        if !self.board.can_play(plan.play) {
            return None;
        }
        self.board.put(Attacker, plan.play);
        self.plies += 2;
        let fives = self.board.fives_through(Attacker, plan.play);
        let proof = self.hold(store, fives, plan.then, gains);
        self.plies -= 2;
        self.board.take(Attacker, plan.play);
        proof.map(|proof| proof.after(plan.play))
    }

    fn reply(
        &mut self,
        store: &Store,
        reply: Cell,
        hint: Plan,
        gains: &[Cell],
    ) -> Option<Proof<W>> {
        if !self.board.can_play(reply) {
            return None;
        }
        self.board.put(Defender, reply);
        let proof = self.attack(
            store,
            self.board.fives_through(Defender, reply),
            hint,
            gains,
        );
        self.board.take(Defender, reply);
        proof
    }

    /// The zone of a node at which the attacker threatens `fives`, apart from the block's proof.
    pub fn zone_of_four(&self, fives: &[Cell]) -> Zone<W> {
        let mut zone = Zone::against_fours(self.board.cover(Defender));
        fives.iter().for_each(|&five| zone.mark(five));
        zone
    }

    /// The defender is to move and cannot make five; `fives` are the attacker's.
    pub fn hold(
        &mut self,
        store: &Store,
        fives: Fives,
        hint: Answers,
        gains: &[Cell],
    ) -> Option<Proof<W>> {
        self.fuel.visits -= 1;
        if self.fuel.visits < 0 || self.plies > MOST_PLIES || self.passes >= MOST_PASSES {
            return None;
        }
        match fives {
            Fives::Two(first, second) => {
                let then = if self.exchanges > 0 {
                    hint
                } else {
                    Answers::NONE
                };
                Some(Proof::held(then, self.zone_of_four(&[first, second]), 1))
            }
            Fives::One(five) => {
                let planned = store.plan_for(hint, five);
                let mut proof = self.reply(store, five, planned, gains)?;
                proof.zone.join(&self.zone_of_four(&[five]));
                let size = proof.size.saturating_add(1);
                let same =
                    proof.plan == planned && (self.exchanges > 0 || store.read(hint).count() == 1);
                let then = if same {
                    hint
                } else {
                    store.keep(&mut [Answer::new(five, proof.plan)], size)?
                };
                Some(Proof::held(then, proof.zone, size))
            }
            Fives::None if self.may_be_slow() => self.hold_remembered(store, hint, gains),
            Fives::None => None,
        }
    }

    fn hold_remembered(
        &mut self,
        store: &Store,
        hint: Answers,
        gains: &[Cell],
    ) -> Option<Proof<W>> {
        let key = self.key() ^ mix(!hint.id());
        let slot = (((key >> 32) * self.memory.len() as u64) >> 32) as usize;
        if self.memory[slot].key == key {
            // A checker remembers it too.
            let proof = self.memory[slot].proof;
            return Some(Proof {
                size: if self.exchanges > 0 { 1 } else { proof.size },
                ..proof
            });
        }
        let start = self.found.len();
        let proof = self.hold_slow(store, hint, gains);
        self.found.truncate(start);
        if let Some(proof) = proof {
            self.memory[slot] = Remembered { key, proof };
        }
        proof
    }

    /// The attacker threatens no five, so the pass's zone tells which replies need an answer.
    fn hold_slow(&mut self, store: &Store, hint: Answers, gains: &[Cell]) -> Option<Proof<W>> {
        let cover = self.board.cover(Defender);
        let empty = self.board.empty();
        let fours = cover[2] & empty;
        if fours
            .cells()
            .any(|cell| self.board.is_finisher(Defender, cell))
        {
            return None;
        }

        let planned_pass = store.plan_for(hint, Cell::NONE);
        self.passes += 1;
        let pass = self.attack(store, Fives::None, planned_pass, &[]);
        self.passes -= 1;
        let mut pass = pass?;
        pass.zone.join(&Zone::against_fours(cover));
        let mut open = pass.zone.critical() & empty;
        let mut node = Proof::held(hint, pass.zone.lowered(), pass.size.saturating_add(1));
        let mut changed = pass.plan != planned_pass;
        let start = self.found.len();
        self.found.push(Answer::new(Cell::NONE, pass.plan));

        let mut neighbour = Plan::NONE;
        for listed in store.read(hint) {
            let reply = listed.reply();
            if reply == Cell::NONE || !empty.contains(reply) {
                continue;
            }
            // A listed reply is followed whether it was needed or not, so it is proved or dropped.
            let needed = open.contains(reply);
            let wanted = needed || (self.exchanges > 0 && !changed);
            match wanted
                .then(|| self.reply(store, reply, listed.plan(), gains))
                .flatten()
            {
                Some(proof) => {
                    changed |= proof.plan != listed.plan();
                    node.absorb(&proof);
                    self.found.push(Answer::new(reply, proof.plan));
                    open.remove(reply);
                    neighbour = proof.plan;
                }
                None if needed => return None,
                None => changed = true,
            }
        }

        for reply in (open - fours).cells() {
            let proof = self.unlisted_reply(store, reply, pass.plan, neighbour, gains)?;
            node.absorb(&proof);
            if proof.plan != pass.plan {
                self.found.push(Answer::new(reply, proof.plan));
                changed = true;
                if proof.size > 1 {
                    neighbour = proof.plan;
                }
            }
        }
        if changed {
            node.plan.then = store.keep(&mut self.found[start..], node.size)?;
        }
        if self.answer_spare_fours(store, open & fours, &mut node, gains)? {
            node.plan.then = store.keep(&mut self.found[start..], node.size)?;
        }
        Some(node)
    }

    /// A reply that makes no four and for which the hint has nothing.
    fn unlisted_reply(
        &mut self,
        store: &Store,
        reply: Cell,
        pass: Plan,
        neighbour: Plan,
        gains: &[Cell],
    ) -> Option<Proof<W>> {
        if !self.board.can_play(reply) {
            return None;
        }
        self.board.put(Defender, reply);
        // The pass's plan counts only as it stands: mending it is seldom the cheapest way.
        let threats = std::mem::take(&mut self.fuel.threats);
        let mut proof = self.play(store, pass, &[]);
        self.fuel.threats = threats;
        if proof.is_none() {
            let hint = match self.board.finisher(Attacker) {
                Some(finisher) => Plan::only(finisher),
                None if self.neighbours => neighbour,
                None => Plan::NONE,
            };
            proof = self.attack(store, Fives::None, hint, gains);
        }
        if let Some(proof) = &mut proof
            && proof.plan == pass
        {
            // It stays unlisted, so extra stones must not make a four of it.
            proof
                .zone
                .join(&Zone::against_fours(self.board.cover(Defender)));
        }
        self.board.take(Defender, reply);
        proof
    }

    /// A certificate blocks an unlisted four and stays at its node. That serves only if the node's
    /// answers hold unchanged after every such four; if not, all of them are listed, and the result
    /// is `true`.
    fn answer_spare_fours(
        &mut self,
        store: &Store,
        fours: Bits<W>,
        node: &mut Proof<W>,
        gains: &[Cell],
    ) -> Option<bool> {
        let then = node.plan.then;
        let mut listed = false;
        for four in fours.cells() {
            let Fives::One(block) = self.board.fives_through(Defender, four) else {
                return None;
            };
            self.exchanges += 1;
            let proof = self.reply(store, four, Plan { play: block, then }, gains);
            self.exchanges -= 1;
            let proof = proof?;
            listed |= proof.plan.then != then;
            node.absorb(&proof);
            self.found.push(Answer::new(four, proof.plan));
        }
        Some(listed)
    }
}

impl<const W: usize> Proof<W> {
    /// Takes in the proof of one reply.
    pub fn absorb(&mut self, reply: &Proof<W>) {
        self.zone.join(&reply.zone);
        self.size = self.size.saturating_add(reply.size);
    }
}
