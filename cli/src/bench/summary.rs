//! Figures over sets of rows.

use std::time::Duration;

use super::Measured;
use super::attempt::Proof;
use super::peer::Answer;
use super::suite::class_names;

/// Shorter times count as this, or timer noise on trivial rows would sway a geometric mean.
const MIN_TIME: Duration = Duration::from_millis(1);

pub struct Report<'a> {
    pub classes: Vec<(&'a str, Summary)>,
    pub total: Summary,
    /// The total of nodes, where no clock had a say in it.
    pub fingerprint: Option<u64>,
}

pub struct Summary {
    pub rows: usize,
    pub solved: usize,
    pub against_row: usize,
    pub search_time: Duration,
    /// The search's time on the solved rows, which is what the check's compares with.
    pub solved_search_time: Duration,
    pub check_time: Duration,
    pub means: Means,
    pub nodes: u64,
    pub certificate_nodes: u64,
    pub certificate_bytes: u64,
    pub peak_bytes: Option<u64>,
    /// `None` without a peer, or if it failed on all these rows.
    pub peer: Option<Comparison>,
}

/// Geometric means in seconds, an unsolved row counting as the limit.
pub struct Means {
    pub search: f64,
    pub with_check: f64,
}

/// Both programs, over the rows on which the peer did not fail.
pub struct Comparison {
    pub rows: usize,
    pub announced: usize,
    pub time: Duration,
    pub mean: f64,
    pub peak_bytes: Option<u64>,
    /// The peer's mean over ours: above 1, ours is the faster.
    pub ratio: f64,
    pub ratio_with_check: f64,
}

impl<'a> Report<'a> {
    pub fn new(results: &[Measured<'a>], limit: Option<Duration>) -> Report<'a> {
        let of_class = |class| {
            let members = results.iter().filter(|result| result.row.is_in(class));
            (class, Summary::new(&members.collect::<Vec<_>>(), limit))
        };
        let classes = class_names(results.iter().map(|result| result.row));
        let total = Summary::new(&results.iter().collect::<Vec<_>>(), limit);
        Report {
            classes: classes.into_iter().map(of_class).collect(),
            fingerprint: limit.is_none().then_some(total.nodes),
            total,
        }
    }
}

impl Summary {
    fn new(results: &[&Measured], limit: Option<Duration>) -> Summary {
        let attempts = || results.iter().map(|result| &result.own);
        let proofs: Vec<&Proof> = attempts().filter_map(|own| own.proof()).collect();
        let solved = attempts().filter(|own| own.proof().is_some());
        let against_row = results.iter().filter(|result| result.contradicts_row());
        Summary {
            rows: results.len(),
            solved: proofs.len(),
            against_row: against_row.count(),
            search_time: attempts().map(|own| own.search_time).sum(),
            solved_search_time: solved.map(|own| own.search_time).sum(),
            check_time: proofs.iter().map(|proof| proof.check_time).sum(),
            means: Means::new(results, limit),
            nodes: attempts().map(|own| own.nodes).sum(),
            certificate_nodes: proofs.iter().map(|proof| proof.nodes).sum(),
            certificate_bytes: proofs.iter().map(|proof| proof.bytes).sum(),
            peak_bytes: attempts().filter_map(|own| own.peak_bytes).max(),
            peer: limit.and_then(|limit| Comparison::new(results, limit)),
        }
    }
}

impl Means {
    /// Without a limit on time, an unsolved row counts as the time that it took.
    fn new(results: &[&Measured], limit: Option<Duration>) -> Means {
        let mean = |extra: fn(&Proof) -> Duration| {
            geometric_mean(results.iter().map(|result| match result.own.proof() {
                Some(proof) => result.own.search_time + extra(proof),
                None => limit.unwrap_or(result.own.search_time),
            }))
        };
        Means {
            search: mean(|_| Duration::ZERO),
            with_check: mean(|proof| proof.check_time),
        }
    }
}

impl Comparison {
    fn new(results: &[&Measured], limit: Duration) -> Option<Comparison> {
        let (compared, answers): (Vec<&Measured>, Vec<&Answer>) = results
            .iter()
            .filter_map(|&result| Some((result, result.peer.as_ref()?.as_ref().ok()?)))
            .unzip();
        if answers.is_empty() {
            return None;
        }
        let own = Means::new(&compared, Some(limit));
        let mean = geometric_mean(answers.iter().map(|answer| match answer.announced {
            true => answer.time,
            false => limit,
        }));
        Some(Comparison {
            rows: answers.len(),
            announced: answers.iter().filter(|answer| answer.announced).count(),
            time: answers.iter().map(|answer| answer.time).sum(),
            mean,
            peak_bytes: answers.iter().filter_map(|answer| answer.peak_bytes).max(),
            ratio: mean / own.search,
            ratio_with_check: mean / own.with_check,
        })
    }
}

fn geometric_mean(times: impl ExactSizeIterator<Item = Duration>) -> f64 {
    let count = times.len() as f64;
    let logarithms = times.map(|time| time.max(MIN_TIME).as_secs_f64().ln());
    (logarithms.sum::<f64>() / count).exp()
}
