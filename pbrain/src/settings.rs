//! What the manager has said by `INFO`.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Result, bail};
use five_game::Rule;
use five_player::{Clock, Level, Limits, MIN_MEMORY_MB};

use crate::output::quoted;

pub const MAX_THREADS: usize = 256;
pub const MAX_HASH_MB: usize = 1 << 14;
/// For a manager that names no limit at all.
const DEFAULT_TURN: Duration = Duration::from_secs(5);
const DEFAULT_MEMORY_MB: usize = 320;
/// The program itself, its stacks and its buffers.
const PROGRAM_MB: usize = 16;
const ENDLESS_MS: i64 = i32::MAX as i64;
const KEYS: [&str; 13] = [
    "timeout_turn",
    "timeout_match",
    "time_left",
    "time_increment",
    "max_memory",
    "hash_size",
    "thread_num",
    "max_depth",
    "max_node",
    "rule",
    "strength",
    "show_detail",
    "nbestsym",
];

#[derive(Default)]
pub struct Settings {
    /// The value of `rule`, whose meaning depends on the manager.
    rule: i64,
    /// Known by its `YXSHOWINFO`. It shows the search, and sends the row before the column.
    pub is_yixin_board: bool,
    /// Whether the manager has used any of Yixin-Board's commands, and so numbers the rules its way.
    pub speaks_yixin: bool,
    pub threads: usize,
    /// The highest that `strength` allows.
    pub level: Option<Level>,
    pub detail: i64,
    pub lists_mirrors: bool,
    max_memory_mb: Option<usize>,
    hash_mb: Option<usize>,
    turn: Option<Duration>,
    game: Option<Duration>,
    /// The last that the manager has told, less what has been used since.
    left: Option<Duration>,
    /// Whether `left` was told since the last move, and so is meant for the next.
    is_left_fresh: bool,
    /// Set by a `timeout_match` of 0, which some managers follow with a `time_left` of 0.
    has_no_clock: bool,
    increment: Duration,
    depth: Option<u32>,
    nodes: Option<u64>,
    /// By key. `INFO` gets no answer, so these wait for the next request of a move.
    objections: BTreeMap<&'static str, String>,
}

impl Settings {
    pub fn set(&mut self, arguments: &str) {
        let (name, text) = arguments
            .split_once(char::is_whitespace)
            .unwrap_or((arguments, ""));
        let Some(key) = KEYS.into_iter().find(|key| key.eq_ignore_ascii_case(name)) else {
            return;
        };
        self.objections.remove(key);
        match text.trim().parse::<i128>() {
            Ok(value) => self.set_number(key, value.clamp(-1, i64::MAX.into()) as i64),
            Err(_) => {
                let cause = format!("{} is no whole number", quoted(text));
                self.objections.insert(key, cause);
            }
        }
    }

    fn set_number(&mut self, key: &str, value: i64) {
        let time = Duration::from_millis(value.clamp(0, ENDLESS_MS) as u64);
        let positive = (value > 0).then_some(value as u64);
        let megabytes =
            |bits: u32| positive.map(|amount| (amount >> bits).min(MAX_HASH_MB as u64) as usize);
        match key {
            "timeout_turn" => self.turn = Some(time),
            "timeout_match" => {
                self.game = positive.map(|_| time);
                self.has_no_clock = value <= 0;
                self.is_left_fresh &= self.left.is_some() && !self.has_no_clock;
                self.restart_clock();
            }
            "time_left" => {
                self.left = (value < ENDLESS_MS && !self.has_no_clock).then_some(time);
                self.is_left_fresh = true;
            }
            "time_increment" => self.increment = time,
            "max_memory" => self.max_memory_mb = megabytes(20),
            "hash_size" => self.hash_mb = megabytes(10),
            "thread_num" => self.threads = value.clamp(1, MAX_THREADS as i64) as usize,
            "max_depth" => self.depth = positive.and_then(|depth| depth.try_into().ok()),
            "max_node" => self.nodes = positive,
            "show_detail" => self.detail = value,
            "nbestsym" => self.lists_mirrors = value != 0,
            "strength" => {
                let levels = [Level::Beginner, Level::Easy, Level::Classic, Level::Tuned];
                self.level = levels.get(value.max(0) as usize / 25).copied();
            }
            _ => self.rule = value,
        }
    }

    pub fn rule(&self) -> Result<Rule> {
        Ok(match self.rule {
            0 => Rule::Freestyle,
            1 => Rule::Standard,
            2 if self.speaks_yixin => Rule::Renju,
            4 | 5 => Rule::Renju,
            value @ (2 | 3 | 6 | 7) => bail!(
                "INFO rule: {value} is a continuous game, which is not supported: use 0, 1, or 4 for Renju"
            ),
            value => bail!("INFO rule: {value} is not supported: use 0, 1 or 4"),
        })
    }

    /// The rule, if all the settings allow a move.
    pub fn check(&self) -> Result<Rule> {
        if let Some((key, cause)) = self.objections.first_key_value() {
            bail!("INFO {key}: {cause}");
        }
        self.rule()
    }

    pub fn knows_memory(&self) -> bool {
        self.max_memory_mb.or(self.hash_mb).is_some()
    }

    pub fn memory_mb(&self) -> usize {
        let allowed = self
            .max_memory_mb
            .map(|most| most.saturating_sub(PROGRAM_MB));
        let wanted = self.hash_mb.map(|hash| hash.max(MIN_MEMORY_MB));
        [allowed, wanted]
            .into_iter()
            .flatten()
            .min()
            .unwrap_or(DEFAULT_MEMORY_MB)
    }

    /// What an engine is built from.
    pub fn build(&self) -> (Option<Level>, usize, usize) {
        (self.level, self.threads.max(1), self.memory_mb())
    }

    pub fn limits(&self) -> Limits {
        let is_limited = self.left.is_some() || self.depth.is_some() || self.nodes.is_some();
        let clock = Clock {
            turn: self.turn.or((!is_limited).then_some(DEFAULT_TURN)),
            left: self.left,
            increment: self.increment,
        };
        let mut limits = clock.limits();
        (limits.depth, limits.nodes) = (self.depth, self.nodes);
        limits
    }

    /// For a new game, unless the manager has just told the time left.
    pub fn restart_clock(&mut self) {
        if !self.is_left_fresh {
            self.left = self.game;
        }
    }

    /// For managers that do not tell the time left before each move.
    pub fn charge(&mut self, time: Duration) {
        self.left = self.left.map(|left| left.saturating_sub(time));
    }

    pub fn end_turn(&mut self, time: Duration) {
        self.charge(time);
        self.left = self.left.map(|left| left + self.increment);
        self.is_left_fresh = false;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn told(lines: &[&str]) -> Settings {
        let mut settings = Settings::default();
        lines.iter().for_each(|line| settings.set(line));
        settings
    }

    #[test]
    fn the_time_left_holds_for_the_next_move_whatever_comes_between() {
        let second = Some(Duration::from_secs(1));
        for lines in [
            &["time_left 1000"][..],
            &["timeout_match 60000", "time_left 1000"],
            &["time_left 1000", "timeout_match 60000"],
        ] {
            let mut settings = told(lines);
            settings.set("time_increment 500");
            settings.restart_clock();
            settings.charge(Duration::ZERO);
            assert_eq!(settings.left, second, "{lines:?}");
        }
    }

    #[test]
    fn a_new_game_gets_a_new_clock() {
        let mut settings = told(&["timeout_match 60000", "time_left 1000"]);
        settings.end_turn(Duration::from_millis(100));
        assert_eq!(settings.left, Some(Duration::from_millis(900)));
        settings.restart_clock();
        assert_eq!(settings.left, Some(Duration::from_secs(60)));
        assert_eq!(told(&["time_left 1000", "timeout_match 0"]).left, None);
    }
}
