//! How long jobs last.

use std::time::Duration;

use crate::tasks::{ANTS_PER_SECOND, ants_in};

/// A job lasts at least so many times what the worker loses on it besides.
const SEARCH_TO_OVERHEAD: u32 = 4;
/// What the coordinator handles with ease. With more workers, jobs get longer.
const JOBS_PER_SECOND: f32 = 1000.0;
/// The same for spare jobs, which should not stand in the way of the needed ones.
const SPARE_JOBS_PER_SECOND: f32 = 200.0;
/// So many waiting proofs for each checking thread double the shortest job.
const BACKLOG_PER_THREAD: f32 = 64.0;

/// The least budget for any worker, given the needed jobs that run and the proofs that wait to be checked.
pub fn least_budget(set: Duration, jobs: usize, backlog: usize, checkers: usize) -> Duration {
    let for_load = Duration::from_secs_f32(jobs as f32 / JOBS_PER_SECOND);
    let pressure = backlog as f32 / (BACKLOG_PER_THREAD * checkers.max(1) as f32);
    let least = set.max(for_load);
    least + least.mul_f32(pressure)
}

/// The least budget of a job on a lesser move, given the running ones of that kind.
pub fn spare_budget(spare_jobs: usize) -> Duration {
    Duration::from_secs_f32(spare_jobs as f32 / SPARE_JOBS_PER_SECOND)
}

/// How large one worker's job may be.
#[derive(Clone, Copy)]
pub struct Sizing {
    speed: f32,
    pub shortest: Duration,
    pub longest: Duration,
}

impl Sizing {
    /// The longest job doubles with each good report in the worker's `streak`, so a stranger holds
    /// nothing up for long.
    pub fn new(
        speed: f32,
        overhead: Duration,
        streak: u32,
        least: Duration,
        most: Duration,
    ) -> Sizing {
        let shortest = least.max(overhead * SEARCH_TO_OVERHEAD).min(most);
        Sizing {
            speed,
            shortest,
            longest: shortest.saturating_mul(1 << streak.min(31)).min(most),
        }
    }

    pub fn ants_in(self, time: Duration) -> f32 {
        ants_in(time) as f32 * self.speed
    }

    /// A job may double the work `sunk` in the least tried choice on its path.
    pub fn budget(self, sunk: u64) -> Duration {
        Duration::from_secs_f32((sunk as f32 / ANTS_PER_SECOND / self.speed).min(1e6))
            .clamp(self.shortest, self.longest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::SHORTEST_JOB;

    #[test]
    fn jobs_grow_with_the_workers_and_with_the_backlog() {
        let millis =
            |jobs, backlog| least_budget(SHORTEST_JOB, jobs, backlog, 2).as_secs_f32() * 1e3;
        let budgets = [millis(3, 0), millis(3, 128), millis(10_000, 0)];
        assert_eq!(budgets.map(f32::round), [40.0, 80.0, 10_000.0]);
    }
}
