//! How much CPU time a proof may still take. docs/results.md says how well that holds.

use std::fmt;
use std::time::Duration;

use crate::colony::HOPELESS;

/// Before this the estimates are little more than the evaluator's first guess.
const MIN_ANTS: u64 = 10_000;
/// A search this far from its end has seen too little of its proof.
const MAX_ESTIMATE_OVER_WORK: f64 = 30.0;
/// The time left over the time spent, as `factor * sqrt(estimate / work + floor)`. The curves follow
/// the tenth and the ninetieth percentile of long proofs, with most room below: short ones end sooner.
const LOW: Curve = Curve {
    factor: 0.25,
    floor: 0.001,
};
const HIGH: Curve = Curve {
    factor: 4.5,
    floor: 0.01,
};

struct Curve {
    factor: f64,
    floor: f64,
}

/// A range of CPU time that most often holds the time left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Forecast {
    pub least: Duration,
    pub most: Duration,
}

impl Forecast {
    /// From the CPU time and the ants spent, and the estimate of the ants still needed. `None` stands
    /// for "cannot tell".
    pub fn new(spent: Duration, ants: u64, remaining: f32) -> Option<Forecast> {
        let ratio = f64::from(remaining) / ants as f64;
        let time = |curve: Curve| spent.mul_f64(curve.factor * (ratio + curve.floor).sqrt());
        // The evaluator says no more than this of any position, won or not.
        let is_in_sight = remaining < HOPELESS.exp();
        (ants >= MIN_ANTS && is_in_sight && (0.0..=MAX_ESTIMATE_OVER_WORK).contains(&ratio)).then(
            || Forecast {
                least: time(LOW),
                most: time(HIGH),
            },
        )
    }

    /// The share of the work that is done, if the time left lies in the middle of the range.
    pub fn share_done(self, spent: Duration) -> f64 {
        let left = (self.least.as_secs_f64() * self.most.as_secs_f64()).sqrt();
        spent.as_secs_f64() / (spent.as_secs_f64() + left)
    }
}

impl fmt::Display for Forecast {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} to {} of CPU time left",
            rough(self.least),
            rough(self.most)
        )
    }
}

fn rough(time: Duration) -> String {
    let seconds = time.as_secs_f64();
    let units = [(86_400.0, "days"), (3600.0, "h"), (60.0, "min")];
    let (size, name) =
        (units.into_iter().find(|&(size, _)| seconds >= 2.0 * size)).unwrap_or((1.0, "s"));
    format!("{:.0} {name}", seconds / size)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_low_estimate_late_in_a_long_search_promises_no_instant_end() {
        let forecast = Forecast::new(Duration::from_secs(600), 15_000_000, 300.0).unwrap();
        assert!(forecast.most > Duration::from_secs(120), "{forecast}");
        assert!(forecast.least < forecast.most);
    }

    #[test]
    fn it_cannot_tell_at_the_start_or_with_no_win_in_sight() {
        let minute = Duration::from_secs(60);
        for (ants, remaining) in [
            (0, 1e3),
            (100, 1e3),
            (1_000_000, 1e9),
            (30_000_000, 8e7),
            (1_000_000, f32::INFINITY),
        ] {
            assert_eq!(Forecast::new(minute, ants, remaining), None);
        }
    }

    #[test]
    fn it_speaks_in_round_units() {
        let [least, most] = [90, 7300].map(Duration::from_secs);
        assert_eq!(
            Forecast { least, most }.to_string(),
            "90 s to 2 h of CPU time left"
        );
    }
}
