//! Two counts over time.

use std::time::SystemTime;

use five_migrations::encode;
use five_migrations::schema::{HISTORY, Sample};

use crate::storage::Changes;

#[derive(Default)]
pub struct History {
    /// The oldest first. Only the last is ever changed.
    pub samples: Vec<Sample>,
    is_unsaved: bool,
}

impl History {
    pub fn new(samples: Vec<Sample>) -> History {
        History {
            samples,
            is_unsaved: false,
        }
    }

    pub fn note(&mut self, (first, second): (u64, u64), most: usize) {
        let seconds = SystemTime::UNIX_EPOCH
            .elapsed()
            .unwrap_or_default()
            .as_secs();
        self.add((seconds, first, second), most);
    }

    fn add(&mut self, (seconds, first, second): Sample, most: usize) {
        let last = self.samples.last().copied().unwrap_or_default();
        if (last.1, last.2) == (first, second) {
            return;
        }
        // The clock may be set back.
        if seconds <= last.0 {
            self.samples.pop();
        }
        self.samples.push((seconds.max(last.0), first, second));
        if self.samples.len() > most {
            let gap_without = |&at: &usize| self.samples[at + 1].0 - self.samples[at - 1].0;
            let least_missed = (1..most).min_by_key(gap_without);
            self.samples.remove(least_missed.unwrap_or(1));
        }
        // Of the changes within a second only the first is worth a write.
        self.is_unsaved |= seconds > last.0;
    }

    pub fn save(&mut self, changes: &mut Changes) {
        if std::mem::take(&mut self.is_unsaved) {
            changes.put_bytes(HISTORY, encode(&self.samples));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MAX_SAMPLES: usize = 200;

    #[test]
    fn a_long_history_keeps_its_ends_and_an_even_spread() {
        let mut history = History::default();
        (1..=20_000).for_each(|second| history.add((second, second * 3, second), MAX_SAMPLES));
        history.add((15_000, 60_001, 20_000), MAX_SAMPLES);
        let samples = &history.samples;
        assert_eq!(samples.len(), MAX_SAMPLES);
        assert_eq!(samples[0], (1, 3, 1));
        assert_eq!(samples[MAX_SAMPLES - 1], (20_000, 60_001, 20_000));
        assert!(samples.windows(2).all(|pair| pair[1].0 - pair[0].0 <= 200));
    }
}
