//! The work done over the life of a data folder, and of late.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use five_migrations::encode;
use five_migrations::schema::{self, TOTALS};

use crate::storage::Changes;

const RATE_PERIOD: Duration = Duration::from_secs(60);
const SAMPLE_PERIOD: Duration = Duration::from_secs(1);

pub struct Totals {
    pub counts: schema::Totals,
    pub started: Instant,
    /// The counts when this process started.
    pub at_start: schema::Totals,
    /// The oldest first.
    recent: VecDeque<(Instant, schema::Totals)>,
}

impl Totals {
    pub fn new(counts: schema::Totals, started: Instant) -> Totals {
        Totals {
            counts,
            started,
            at_start: counts,
            recent: VecDeque::from([(started, counts)]),
        }
    }

    pub fn save(&self, changes: &mut Changes) {
        changes.put_bytes(TOTALS, encode(&self.counts));
    }

    /// To be called at least once a second.
    pub fn sample(&mut self, now: Instant) {
        if (self.recent.back()).is_some_and(|&(time, _)| now >= time + SAMPLE_PERIOD) {
            self.recent.push_back((now, self.counts));
            self.recent.retain(|&(time, _)| now - time <= RATE_PERIOD);
        }
    }

    /// How fast a count has grown over the last minute, by the second.
    pub fn rate(&self, count: fn(&schema::Totals) -> u64, now: Instant) -> f64 {
        let (time, earlier) = &self.recent[0];
        (count(&self.counts) - count(earlier)) as f64
            / (now - *time).max(SAMPLE_PERIOD).as_secs_f64()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rate_forgets_what_is_over_a_minute_ago() {
        let start = Instant::now();
        let mut totals = Totals::new(schema::Totals::default(), start);
        let mut rates = Vec::new();
        for second in 1..=200 {
            let now = start + Duration::from_secs(second);
            totals.counts.jobs += if second <= 100 { 10 } else { 0 };
            totals.sample(now);
            rates.push(totals.rate(|counts| counts.jobs, now));
        }
        assert_eq!(
            [rates[9], rates[99], rates[129], rates[199]],
            [10.0, 10.0, 5.0, 0.0]
        );
    }
}
