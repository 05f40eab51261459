//! The short search for a position that a query finds nothing for.

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use five_draws::{Decider, Finding};
use five_game::{Color, Colors, Position};
use five_proof::{CheckOptions, DrawBook, DrawCertificate, Proved};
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

#[derive(Default)]
pub struct Spot {
    pub checked: Vec<Checked>,
    /// If not, the same search would come to no more.
    pub is_cut_short: bool,
}

/// Mirror images get the same search, since the position is canonical. The colours that are not `known`
/// to be unable to win may have `earlier` certificates of that, which are followed first.
pub fn search_on_the_spot(
    (canonical, mut known): (&Position, Colors),
    earlier: Vec<(Color, DrawCertificate)>,
    time: Duration,
    mut options: CheckOptions,
    stop: &AtomicBool,
) -> Spot {
    let (ants, longest) = (ants_in(time).max(1), time * SLOWNESS + GRACE);
    options.max_visits = Some(FREE_CHECK_VISITS + ants * CHECK_VISITS_PER_ANT);
    let (started, mut spot) = (Instant::now(), Spot::default());
    let checked = |proved: Proved| Checked::all_of(proved, false, &options).unwrap_or_default();
    for (color, certificate) in earlier {
        if let Ok(book) = DrawBook::new(certificate, &options)
            && let Some(followed) = book.follow(canonical, color, &options)
        {
            spot.checked
                .extend(checked(Proved::Draw(&book.whole(&followed))));
            known |= color.into();
        }
    }
    if known == Colors::BOTH {
        return spot;
    }
    let mut solver = Solver::new(Options {
        memory_mb: MEMORY_MB,
        ..Options::default()
    });
    let limits = Limits::new(Some(longest), Some(ants));
    match Decider::new(canonical, known, MEMORY_MB / 2).run(&mut solver, limits, stop, &mut |_| {})
    {
        Finding::Win(win) => spot.checked.extend(checked(Proved::Win(&win))),
        Finding::Draw(draw) => spot.checked.extend(checked(Proved::Draw(&draw))),
        Finding::Unknown(cause, half) => {
            spot.checked
                .extend(half.iter().flat_map(|it| checked(Proved::Draw(it))));
            spot.is_cut_short = matches!(cause, Unsolved::Stopped) || started.elapsed() >= longest;
        }
    }
    spot
}
