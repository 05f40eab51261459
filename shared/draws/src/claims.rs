//! A position's two claims, that Black and that White cannot win, and the time that each is due.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use five_game::{Color, Colors, Point, Position};
use five_proof::DrawCertificate;
use five_search::{Limits, Unsolved};

use crate::search::{AnySearch, search_of};
use crate::split::{Part, Split};

/// The nodes that take as long as one ant.
const NODES_PER_ANT: u64 = 4;
/// At this weight a claim gets as much time as both wins. Each unit less gives it eight times that.
const EVEN_WEIGHT: f32 = 3.7;
const SHARE_PER_WEIGHT: f32 = 8.0;
const MIN_SHARE: f32 = 1.0 / 50.0;
const MAX_SHARE: f32 = 16.0;
/// A turn first has to find its place again, so a claim saves up for one of this part of all nodes so far.
const TURN_DIVISOR: u64 = 8;
/// About half a second. The stop flag and the memory are looked at in between.
const MAX_TURN: u64 = 40_000;

pub struct Claims {
    search: Box<dyn AnySearch>,
    sought: Colors,
    /// By colour, the nodes that are due to the claim that he cannot win.
    saved: [u64; 2],
}

impl Claims {
    /// `None` unless one of those that are `sought` is worth any time.
    pub fn new(position: &Position, sought: Colors, memory_mb: usize) -> Option<Claims> {
        Claims::at_any_cost(position, sought, memory_mb).filter(Claims::has_work)
    }

    /// For [`Claims::seek`].
    pub fn at_any_cost(position: &Position, sought: Colors, memory_mb: usize) -> Option<Claims> {
        Some(Claims {
            search: search_of(position, memory_mb.max(1) << 20)?,
            sought,
            saved: [0; 2],
        })
    }

    /// By colour, [`Claims::share`] at the start, or 0.
    pub fn shares_at(position: &Position) -> [f32; 2] {
        let claims = Claims::new(position, Colors::BOTH, 1);
        [Color::Black, Color::White].map(|color| {
            claims
                .as_ref()
                .and_then(|it| it.share(color))
                .unwrap_or(0.0)
        })
    }

    /// Joins the `parts` after some moves of a freestyle position, or tells which are lacking.
    pub fn split(position: &Position, attacker: Color, parts: &[(Point, Part)]) -> Split {
        (search_of(position, 1 << 20)).map_or(Split::Open(Vec::new()), |mut search| {
            search.split(attacker, parts)
        })
    }

    /// Its proofs will serve as parts.
    pub fn keep_to_blockades(&mut self) {
        self.search.keep_to_blockades();
    }

    /// Of the time that the wins get, for the claim that this colour cannot win.
    pub fn share(&self, color: Color) -> Option<f32> {
        let share = SHARE_PER_WEIGHT.powf(EVEN_WEIGHT - self.search.weight(color)?);
        (share >= MIN_SHARE && self.sought.has(color)).then_some(share.min(MAX_SHARE))
    }

    pub fn has_work(&self) -> bool {
        self.sought.iter().any(|color| self.share(color).is_some())
    }

    pub fn is_full(&self) -> bool {
        self.search.is_full()
    }

    pub fn nodes(&self) -> u64 {
        self.search.nodes()
    }

    /// As many as take the time that it has had.
    pub fn ants(&self) -> u64 {
        self.nodes() / NODES_PER_ANT
    }

    /// Not yet checked.
    pub fn proved(&self) -> Colors {
        Colors::BOTH.filter(|&color| self.search.is_proved(color))
    }

    /// Of those of these claims that are proved.
    pub fn certificate(&self, colors: Colors) -> Option<DrawCertificate> {
        self.search.certificate(colors)
    }

    /// Gives each claim its share beside so many more ants for the wins.
    pub fn keep_pace(&mut self, ants: u64, deadline: Option<Instant>, stop: &AtomicBool) {
        for color in self.sought.iter() {
            let due = (ants * NODES_PER_ANT) as f32 * self.share(color).unwrap_or(0.0);
            let least = MAX_TURN.min(self.nodes() / TURN_DIVISOR).max(1);
            let saved = &mut self.saved[color as usize];
            *saved += due.ceil() as u64;
            if *saved >= least {
                let nodes = std::mem::take(saved);
                _ = self.run(color, nodes, deadline, stop);
            }
        }
    }

    /// Gives one claim all the time. The error `NoMoves` says that the defence fails.
    pub fn seek(
        &mut self,
        color: Color,
        limits: Limits,
        stop: &AtomicBool,
    ) -> Result<(), Unsolved> {
        let nodes = (limits.ants).map_or(u64::MAX, |ants| ants.saturating_mul(NODES_PER_ANT));
        let deadline = limits
            .time
            .and_then(|time| Instant::now().checked_add(time));
        self.run(color, nodes, deadline, stop)
    }

    fn run(
        &mut self,
        color: Color,
        mut nodes: u64,
        deadline: Option<Instant>,
        stop: &AtomicBool,
    ) -> Result<(), Unsolved> {
        while !self.search.is_proved(color) {
            if self.search.weight(color).is_none() {
                return Err(match self.is_full() {
                    true => Unsolved::Memory,
                    false => Unsolved::NoMoves,
                });
            } else if stop.load(Relaxed) {
                return Err(Unsolved::Stopped);
            } else if nodes == 0 || deadline.is_some_and(|end| Instant::now() >= end) {
                return Err(Unsolved::Limit);
            }
            self.search.search(color, nodes.min(MAX_TURN), deadline);
            nodes = nodes.saturating_sub(MAX_TURN);
        }
        Ok(())
    }
}
