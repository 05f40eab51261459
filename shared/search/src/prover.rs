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
use crate::zone::{MOST_PASSES, Zone};

/// No line of play is followed further, which bounds the stack.
pub const MOST_PLIES: u16 = 240;

const SEQUENCES_TRIED: usize = 2;
/// Finding the first threats costs about as much as trying this many.
const FUEL_TO_START: i32 = 8;
/// Little, since a sequence that needs much mending makes a larger proof than the ants would.
const FUEL_TO_MEND: i32 = 10;

/// A win from the position on the board. With the defender to move, the plan has no move.
#[derive(Clone, Copy, Debug, Zeroable)]
pub struct Proof<const W: usize> {
    pub plan: Plan,
    pub zone: Zone<W>,
    /// About how many positions a check visits.
    pub size: u32,
}

/// A proof without its zone.
#[derive(Clone, Copy)]
struct Win {
    plan: Plan,
    size: u32,
}

/// The same with the defender to move: his replies' answers, and their size.
type Held = (Answers, u32);

impl<const W: usize> Proof<W> {
    fn by(prove: impl FnOnce(&mut Zone<W>) -> Option<Win>) -> Option<Self> {
        let mut zone = Zone::NOWHERE;
        prove(&mut zone).map(|Win { plan, size }| Proof { plan, zone, size })
    }

    fn count(&mut self, reply: Win) -> Plan {
        self.size = self.size.saturating_add(reply.size);
        reply.plan
    }

    /// Takes in the proof of one reply.
    pub fn absorb(&mut self, reply: &Proof<W>) {
        self.zone.join(&reply.zone);
        self.size = self.size.saturating_add(reply.size);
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

/// Any key would do, but zeros would leave their pages to be read before they are written.
const NO_KEY: u64 = 1;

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
    memory: Box<[Proof<W>]>,
    /// Apart from the proofs, so that a miss stays in the cache.
    memory_keys: Box<[u64]>,
}

impl<const W: usize> Prover<W> {
    pub fn new(board: Board<W>, bytes: usize, neighbours: bool) -> Self {
        let slots = (bytes / size_of::<(u64, Proof<W>)>()).max(1);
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
            memory: bytemuck::zeroed_slice_box(slots),
            memory_keys: vec![NO_KEY; slots].into(),
        }
    }

    /// To be called when the store has moved its records.
    pub fn forget(&mut self) {
        self.memory_keys.fill(NO_KEY);
    }

    /// Tells apart the same stones after different numbers of passes.
    pub fn key(&self) -> u64 {
        self.board.key() ^ u64::from(self.passes).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }

    /// A move other than a four takes two more passes to become a five.
    pub fn may_be_slow(&self) -> bool {
        self.passes <= MOST_PASSES - 2
    }

    /// The attacker is to move and cannot make five; `threats` are the defender's fives.
    pub fn attack(
        &mut self,
        store: &Store,
        threats: Fives,
        hint: Plan,
        gains: &[Cell],
    ) -> Option<Proof<W>> {
        Proof::by(|zone| self.win(store, threats, hint, gains, zone))
    }

    /// Makes the plan's move. The defender must have no five elsewhere.
    pub fn play(&mut self, store: &Store, plan: Plan, gains: &[Cell]) -> Option<Proof<W>> {
        Proof::by(|zone| self.win_by(store, plan, gains, zone))
    }

    /// The same, but answers that are no longer needed stay, so that a plan that holds comes back
    /// as it was.
    pub fn play_faithfully(&mut self, store: &Store, plan: Plan) -> Option<Proof<W>> {
        self.exchanges += 1;
        let proof = self.play(store, plan, &[]);
        self.exchanges -= 1;
        proof
    }

    /// Seeks a threat sequence that starts on one of `first`, and strikes out the starts that fail.
    /// Neither side can make five.
    pub fn search(&mut self, store: &Store, first: &mut Bits<W>) -> Option<Proof<W>> {
        Proof::by(|zone| self.win_by_threats(store, first, zone))
    }

    /// The zone of a node at which the attacker threatens `fives`, apart from the block's proof.
    pub fn zone_of_four(&self, fives: &[Cell]) -> Zone<W> {
        let mut zone = Zone::against_fours(self.board.cover(Defender));
        fives.iter().for_each(|&five| zone.mark(five));
        zone
    }

    // Each function below joins its proof's zone into `zone`, and leaves that alone if it fails.

    fn win(
        &mut self,
        store: &Store,
        threats: Fives,
        hint: Plan,
        gains: &[Cell],
        zone: &mut Zone<W>,
    ) -> Option<Win> {
        let rest_after = |play: Cell| gains.strip_prefix(&[play]).unwrap_or(gains);
        match threats {
            Fives::Two(..) => None,
            Fives::One(block) => {
                let then = if hint.play == block {
                    hint.then
                } else {
                    Answers::NONE
                };
                self.win_by(store, Plan { play: block, then }, rest_after(block), zone)
            }
            Fives::None => self
                .win_by(store, hint, rest_after(hint.play), zone)
                .or_else(|| self.finish(store, zone))
                .or_else(|| self.go_on(store, hint.play, gains, zone)),
        }
    }

    fn finish(&mut self, store: &Store, zone: &mut Zone<W>) -> Option<Win> {
        self.win_by(store, Plan::only(self.board.finisher(Attacker)?), &[], zone)
    }

    /// Goes on with the threat sequence, or else with a new one.
    fn go_on(
        &mut self,
        store: &Store,
        tried: Cell,
        gains: &[Cell],
        zone: &mut Zone<W>,
    ) -> Option<Win> {
        let mut first = Bits::ALL;
        if let &[gain, ref rest @ ..] = gains {
            if gain != tried
                && let Some(win) = self.win_by(store, Plan::only(gain), rest, zone)
            {
                return Some(win);
            }
            first.remove(gain);
        }
        self.win_by_threats(store, &mut first, zone)
    }

    fn win_by_threats(
        &mut self,
        store: &Store,
        first: &mut Bits<W>,
        zone: &mut Zone<W>,
    ) -> Option<Win> {
        for _ in 0..SEQUENCES_TRIED {
            if self.fuel.threats <= 0 || self.fuel.visits <= 0 {
                break;
            }
            self.fuel.threats -= FUEL_TO_START;
            let threes = self.may_be_slow();
            let gains =
                self.threats
                    .find(&mut self.board, *first, threes, &mut self.fuel.threats)?;
            self.fuel.threats += FUEL_TO_MEND;
            if let Some(win) = self.win_by(store, Plan::only(gains[0]), &gains[1..], zone) {
                return Some(win);
            }
            self.fuel.threats -= FUEL_TO_MEND;
            first.remove(gains[0]);
        }
        None
    }

    #[inline]
    fn win_by(
        &mut self,
        store: &Store,
        plan: Plan,
        gains: &[Cell],
        zone: &mut Zone<W>,
    ) -> Option<Win> {
        self.fuel.visits -= 1;
        let within_limits =
            self.fuel.visits >= 0 && self.plies <= MOST_PLIES && self.passes < MOST_PASSES;
        if !within_limits || !self.board.can_play(plan.play) {
            return None;
        }
        let held = match self.board.fives_through(Attacker, plan.play) {
            // The commonest node by far needs no move made: the stone could only shrink the zone.
            Fives::Two(first, second) => {
                self.board.moves_made += 1;
                zone.join(&self.zone_of_four(&[first, second]));
                (
                    if self.exchanges > 0 {
                        plan.then
                    } else {
                        Answers::NONE
                    },
                    1,
                )
            }
            Fives::None if !self.may_be_slow() => return None,
            fives => {
                self.board.put(Attacker, plan.play);
                self.plies += 2;
                let held = match fives {
                    Fives::One(five) => self.hold_four(store, five, plan.then, gains, zone),
                    _ => self.hold_remembered(store, plan.then, gains, zone),
                };
                self.plies -= 2;
                self.board.take(Attacker, plan.play);
                held?
            }
        };
        zone.mark(plan.play);
        Some(Win {
            plan: Plan {
                play: plan.play,
                then: held.0,
            },
            size: held.1,
        })
    }

    #[inline]
    fn reply(
        &mut self,
        store: &Store,
        reply: Cell,
        hint: Plan,
        gains: &[Cell],
        zone: &mut Zone<W>,
    ) -> Option<Win> {
        if !self.board.can_play(reply) {
            return None;
        }
        let threats = self.board.fives_through(Defender, reply);
        self.board.put(Defender, reply);
        let win = self.win(store, threats, hint, gains, zone);
        self.board.take(Defender, reply);
        win
    }

    /// The defender has to block `five`.
    fn hold_four(
        &mut self,
        store: &Store,
        five: Cell,
        hint: Answers,
        gains: &[Cell],
        zone: &mut Zone<W>,
    ) -> Option<Held> {
        let planned = store.plan_for(hint, five);
        let win = self.reply(store, five, planned, gains, zone)?;
        zone.join(&self.zone_of_four(&[five]));
        let size = win.size.saturating_add(1);
        let same = win.plan == planned && (self.exchanges > 0 || store.read(hint).count() == 1);
        // A full store fails every attempt, so it does not matter that the zone has grown.
        Some((
            if same {
                hint
            } else {
                store.keep(&mut [Answer::new(five, win.plan)], size)?
            },
            size,
        ))
    }

    fn hold_remembered(
        &mut self,
        store: &Store,
        hint: Answers,
        gains: &[Cell],
        zone: &mut Zone<W>,
    ) -> Option<Held> {
        let key = self.key() ^ mix(1 << 32 | hint.id());
        let slot = (((key >> 32) * self.memory.len() as u64) >> 32) as usize;
        if self.memory_keys[slot] == key {
            let proof = &self.memory[slot];
            zone.join(&proof.zone);
            // A checker remembers it too.
            return Some((
                proof.plan.then,
                if self.exchanges > 0 { 1 } else { proof.size },
            ));
        }
        let start = self.found.len();
        let mut proof = Proof {
            plan: Plan {
                play: Cell::NONE,
                then: hint,
            },
            zone: Zone::NOWHERE,
            size: 1,
        };
        let held = self.hold_slow(store, gains, &mut proof);
        self.found.truncate(start);
        held?;
        zone.join(&proof.zone);
        (self.memory_keys[slot], self.memory[slot]) = (key, proof);
        Some((proof.plan.then, proof.size))
    }

    /// The attacker threatens no five, so the pass's zone tells which replies need an answer. `node`
    /// comes with the hint and leaves with the proof.
    fn hold_slow(&mut self, store: &Store, gains: &[Cell], node: &mut Proof<W>) -> Option<()> {
        let hint = node.plan.then;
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
        node.zone = Zone::against_fours(cover);
        self.passes += 1;
        let pass = self.win(store, Fives::None, planned_pass, &[], &mut node.zone);
        self.passes -= 1;
        let pass = node.count(pass?);
        let mut open = node.zone.critical() & empty;
        node.zone = node.zone.lowered();
        let mut changed = pass != planned_pass;
        let start = self.found.len();
        self.found.push(Answer::new(Cell::NONE, pass));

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
                .then(|| self.reply(store, reply, listed.plan(), gains, &mut node.zone))
                .flatten()
            {
                Some(win) => {
                    neighbour = node.count(win);
                    changed |= neighbour != listed.plan();
                    self.found.push(Answer::new(reply, neighbour));
                    open.remove(reply);
                }
                None if needed => return None,
                None => changed = true,
            }
        }

        for reply in (open - fours).cells() {
            let win = self.unlisted_reply(store, reply, pass, neighbour, gains, &mut node.zone)?;
            if node.count(win) != pass {
                self.found.push(Answer::new(reply, win.plan));
                changed = true;
                if win.size > 1 && self.neighbours {
                    neighbour = win.plan;
                }
            }
        }
        if changed {
            node.plan.then = store.keep(&mut self.found[start..], node.size)?;
        }
        if self.answer_spare_fours(store, open & fours, node, gains)? {
            node.plan.then = store.keep(&mut self.found[start..], node.size)?;
        }
        Some(())
    }

    /// A reply that makes no four and for which the hint has nothing.
    fn unlisted_reply(
        &mut self,
        store: &Store,
        reply: Cell,
        pass: Plan,
        neighbour: Plan,
        gains: &[Cell],
        zone: &mut Zone<W>,
    ) -> Option<Win> {
        if !self.board.can_play(reply) {
            return None;
        }
        self.board.put(Defender, reply);
        let mut win = None;
        if pass.then != Answers::NONE || self.board.is_finisher(Attacker, pass.play) {
            // The pass's plan counts only as it stands: mending it is seldom the cheapest way.
            let threats = std::mem::take(&mut self.fuel.threats);
            win = self.win_by(store, pass, &[], zone);
            self.fuel.threats = threats;
        }
        let rest = gains.strip_prefix(&[neighbour.play]).unwrap_or(gains);
        let win = win
            .or_else(|| self.finish(store, zone))
            .or_else(|| self.win_by(store, neighbour, rest, zone))
            .or_else(|| self.go_on(store, neighbour.play, gains, zone));
        if win.is_some_and(|win| win.plan == pass) {
            // It stays unlisted, so extra stones must not make a four of it.
            zone.join(&Zone::against_fours(self.board.cover(Defender)));
        }
        self.board.take(Defender, reply);
        win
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
            let win = self.reply(
                store,
                four,
                Plan { play: block, then },
                gains,
                &mut node.zone,
            );
            self.exchanges -= 1;
            let plan = node.count(win?);
            listed |= plan.then != then;
            self.found.push(Answer::new(four, plan));
        }
        Some(listed)
    }
}
