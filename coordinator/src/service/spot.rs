//! The short search for a position that a query finds nothing for.

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use five_game::Position;
use five_proof::CheckOptions;
use five_search::{Limits, Options, Solver, Unsolved};

use super::keeping::Checked;
use crate::tasks::ants_in;

const MEMORY_MB: usize = 64;
/// A search is limited by its ants, so that it ends alike for every route and on every machine.
/// The clock ends it only after so many times its nominal time, and this.
const SLOWNESS: u32 = 10;
const GRACE: Duration = Duration::from_secs(3);
const CHECK_VISITS_PER_ANT: u64 = 2000;
const FREE_CHECK_VISITS: u64 = 1_000_000;

pub enum Spot {
    Proved(Box<Checked>),
    /// The same search would fail again.
    Failed,
    CutShort,
}

/// Mirror images get the same search, since the position is canonical.
pub fn search_on_the_spot(
    canonical: &Position,
    time: Duration,
    mut options: CheckOptions,
    stop: &AtomicBool,
) -> Spot {
    let mut solver = Solver::new(Options {
        memory_mb: MEMORY_MB,
        ..Options::default()
    });
    let (ants, longest) = (ants_in(time).max(1), time * SLOWNESS + GRACE);
    let started = Instant::now();
    match solver.solve(
        canonical,
        Limits::new(Some(longest), Some(ants)),
        stop,
        &mut |_| {},
    ) {
        Ok(certificate) => {
            options.max_visits = Some(FREE_CHECK_VISITS + ants * CHECK_VISITS_PER_ANT);
            let checked = Checked::of(&certificate, false, &options);
            checked.map_or(Spot::Failed, |checked| Spot::Proved(Box::new(checked)))
        }
        Err(Unsolved::Stopped) => Spot::CutShort,
        Err(Unsolved::Limit) if started.elapsed() >= longest => Spot::CutShort,
        Err(_) => Spot::Failed,
    }
}
