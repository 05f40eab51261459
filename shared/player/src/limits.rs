//! How long the engine may think.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

/// Kept back from every limit of a clock, for the pipes and for a busy machine.
const RESERVE: Duration = Duration::from_millis(30);
/// And this share of it, for the pauses in which large tables are tidied.
const RESERVE_SHARE: f32 = 0.05;
/// A move aims at one part in so many of the time left, and may take one in so many.
const MOVES_PLANNED: u32 = 22;
const MOVES_AT_WORST: u32 = 6;

/// When to stop. The default is never.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Limits {
    pub time: Option<Duration>,
    /// After this, a move that has stayed the best is played.
    pub aim: Option<Duration>,
    /// With one thread, this limit gives the same search on every machine.
    pub nodes: Option<u64>,
    pub depth: Option<u32>,
}

impl Limits {
    pub fn time(time: Duration) -> Limits {
        Limits {
            time: Some(time),
            ..Limits::default()
        }
    }

    pub fn nodes(nodes: u64) -> Limits {
        Limits {
            nodes: Some(nodes),
            ..Limits::default()
        }
    }

    /// For one of `parts` searches that together keep to these limits.
    pub fn divided(self, parts: u32) -> Limits {
        let parts = parts.max(1);
        Limits {
            time: self.time.map(|time| time / parts),
            aim: self.aim.map(|aim| aim / parts),
            nodes: self.nodes.map(|nodes| nodes / u64::from(parts)),
            depth: self.depth,
        }
    }
}

/// The times that a player must not overstep.
#[derive(Clone, Copy, Debug, Default)]
pub struct Clock {
    pub turn: Option<Duration>,
    /// For the rest of the game.
    pub left: Option<Duration>,
    /// Added to that after each move.
    pub increment: Duration,
}

impl Clock {
    pub fn limits(&self) -> Limits {
        let usable = |time: Duration| {
            time.saturating_sub(RESERVE.min(time / 2) + time.mul_f32(RESERVE_SHARE))
        };
        let left = self.left.map(usable);
        let share =
            |moves| left.map(|left| (left / moves).saturating_add(self.increment).min(left));
        let most = [self.turn.map(usable), share(MOVES_AT_WORST)];
        Limits {
            time: most.into_iter().flatten().min(),
            aim: share(MOVES_PLANNED),
            ..Limits::default()
        }
    }
}

/// One search's count of its work, against its limits.
pub struct Meter<'a> {
    pub limits: Limits,
    pub stop: &'a AtomicBool,
    start: Instant,
    nodes: AtomicU64,
}

impl<'a> Meter<'a> {
    pub fn start(limits: Limits, stop: &'a AtomicBool) -> Meter<'a> {
        Meter {
            limits,
            stop,
            start: Instant::now(),
            nodes: AtomicU64::new(0),
        }
    }

    /// A new one for one of so many parts of what is left.
    pub fn part(&self, parts: u32) -> Meter<'a> {
        let time = self.time_left();
        Meter::start(
            Limits {
                time,
                ..self.limits
            }
            .divided(parts),
            self.stop,
        )
    }

    /// One that ends an eighth of the time sooner.
    pub fn shortened(&self) -> Meter<'a> {
        let time = self.limits.time.map(|time| time / 8 * 7);
        Meter {
            limits: Limits {
                time,
                ..self.limits
            },
            nodes: AtomicU64::new(self.nodes()),
            ..*self
        }
    }

    pub fn count(&self, nodes: u64) {
        self.nodes.fetch_add(nodes, Relaxed);
    }

    pub fn nodes(&self) -> u64 {
        self.nodes.load(Relaxed)
    }

    pub fn nodes_left(&self) -> u64 {
        (self.limits.nodes).map_or(u64::MAX, |most| most.saturating_sub(self.nodes()))
    }

    pub fn elapsed(&self) -> Duration {
        self.start.elapsed()
    }

    pub fn time_left(&self) -> Option<Duration> {
        Some(self.limits.time?.saturating_sub(self.elapsed()))
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.start.checked_add(self.limits.time?)
    }

    pub fn is_late(&self) -> bool {
        self.time_left() == Some(Duration::ZERO)
    }

    pub fn is_spent(&self) -> bool {
        self.stop.load(Relaxed) || self.nodes_left() == 0 || self.is_late()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clock_lasts_for_the_longest_game_and_no_turn_is_overstepped() {
        for (turn, game) in [(5_000, 120_000), (30_000, 180_000), (100, 1_000), (0, 50)] {
            let (turn, mut left) = (Duration::from_millis(turn), Duration::from_millis(game));
            for _ in 0..338 {
                let clock = Clock {
                    turn: Some(turn),
                    left: Some(left),
                    ..Clock::default()
                };
                let time = clock.limits().time.unwrap();
                assert!(time <= turn.mul_f32(0.96) && time <= left);
                left -= time;
            }
        }
    }

    #[test]
    fn an_increment_is_not_spent_before_it_is_given() {
        let clock = Clock {
            turn: None,
            left: Some(Duration::from_millis(200)),
            increment: Duration::from_secs(5),
        };
        assert!(clock.limits().time < clock.left);
    }
}
