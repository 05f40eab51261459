//! Tells worthless hints from honest ones. It looks only for what an honest search all but never says.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use five_protocol::{Finding, MAX_FINDINGS, Report, Task};
use five_search::{MIN_MEMORY_MB, Options, Outcome, Solver};

use crate::locks::locked;
use crate::tasks;

/// The coordinator's own search: about 10 ms.
const ANTS: u64 = 128;
/// It also sizes the look for a forcing win with which a search begins.
const NOMINAL_TIME: Duration = Duration::from_millis(8);
/// Spot checks get one part in this many of a core's time, and may save up so much.
const TIME_DIVISOR: u32 = 10;
const MAX_SAVED_TIME: Duration = Duration::from_secs(3);

/// So many ants do not overlook what ours prove.
const THOROUGH_ANTS: u32 = 4000;
/// A list of the winner's moves has to rate one of our best few at least this well, beside its own best.
const BEST_FEW: usize = 3;
/// A neighbour's move can push all others down, but no search lists one at less than a hundredth.
const MIN_RELATIVE_PRIOR: f32 = 0.009;
/// A position with no pass above is not hopeless while the winner has this many moves to try.
const MANY_MOVES: usize = 12;
/// In ants still needed.
const NEARLY_DONE: f32 = 5.0;
const FAR_FROM_DONE: f32 = 1e4;

pub enum Opinion {
    Confirmed,
    Worthless(&'static str),
    /// There was no time, or nothing to look at.
    None,
}

/// What is wrong with the form of a report, if anything.
pub fn nonsense_in(report: &Report) -> Option<&'static str> {
    let lists = || report.results.iter().map(|result| &result.findings);
    if report.results.len() > report.ticket.tasks.len() {
        return Some("the report has more results than tasks");
    }
    if lists().map(Vec::len).sum::<usize>() > MAX_FINDINGS {
        return Some("the report has too many findings");
    }
    let mut all = report.ticket.tasks.iter().zip(lists());
    all.find_map(|(task, findings)| {
        (0..findings.len()).find_map(|index| nonsense_at(task, findings, index))
    })
}

fn nonsense_at(task: &Task, findings: &[Finding], index: usize) -> Option<&'static str> {
    let finding = &findings[index];
    let is_free =
        |cell| task.position.game().board.contains(cell) && task.position.at(cell).is_none();
    match finding.parent {
        _ if !(finding.remaining >= 0.0 && (0.0..=1.001).contains(&finding.prior)) => {
            Some("a finding has a number out of range")
        }
        None if index == 0 && finding.step.is_none() => None,
        Some(parent) if (parent as usize) < index => {
            (!finding.step.is_none_or(is_free)).then_some("a finding has an illegal step")
        }
        _ => Some("the findings are not a tree"),
    }
}

pub struct SpotChecker {
    /// The time in hand is how far this lies in the past, divided by `TIME_DIVISOR`.
    paid_until: Mutex<Option<Instant>>,
}

impl SpotChecker {
    pub fn new() -> SpotChecker {
        SpotChecker {
            paid_until: Mutex::new(Instant::now().checked_sub(MAX_SAVED_TIME * TIME_DIVISOR)),
        }
    }

    /// Like [`SpotChecker::judge`], if there is time.
    pub fn opinion(&self, report: &Report) -> Opinion {
        let started = Instant::now();
        // Paid in advance, so that many reports at once cannot all get in.
        if !self.pay(NOMINAL_TIME, true) {
            return Opinion::None;
        }
        let opinion = SpotChecker::judge(report, &mut fastrand::Rng::new());
        self.pay(started.elapsed().saturating_sub(NOMINAL_TIME), false);
        opinion
    }

    fn pay(&self, time: Duration, may_refuse: bool) -> bool {
        let (now, mut paid_until) = (Instant::now(), locked(&self.paid_until));
        let earliest = now.checked_sub(MAX_SAVED_TIME * TIME_DIVISOR);
        let from = (*paid_until).max(earliest).unwrap_or(now);
        if may_refuse && from > now {
            return false;
        }
        *paid_until = Some(from + time * TIME_DIVISOR);
        true
    }

    /// Searches a position whose moves the report lists, and compares. The report has no nonsense.
    pub fn judge(report: &Report, rng: &mut fastrand::Rng) -> Opinion {
        let mut results = report.ticket.tasks.iter().zip(&report.results);
        let is_open =
            |findings: &[Finding]| findings.first().is_some_and(|root| root.proof.is_none());
        let Some((task, result)) = results.find(|(_, result)| is_open(&result.findings)) else {
            return Opinion::None;
        };
        let findings = &result.findings;
        if are_parts(task, findings) {
            return Opinion::None;
        }
        let mut listed: Vec<u32> = findings
            .iter()
            .map(|finding| finding.parent.unwrap_or(0))
            .collect();
        listed.dedup();
        let index = rng.choice(listed).filter(|_| rng.bool()).unwrap_or(0);
        let Some(task) = task_at(task, findings, index) else {
            return Opinion::None;
        };
        let Some(ours) = search(&task, ANTS) else {
            return Opinion::None;
        };
        let theirs = &findings[index as usize];
        let children = findings.iter().filter(|child| child.parent == Some(index));
        let fault = match ours {
            Outcome::Proved(_) => (theirs.ants >= THOROUGH_ANTS || theirs.remaining.is_infinite())
                .then_some("it missed an easy proof"),
            Outcome::Open(ours) => compare(&task, &ours, theirs, &children.collect::<Vec<_>>()),
        };
        fault.map_or(Opinion::Confirmed, Opinion::Worthless)
    }
}

/// Whether these are the parts of a proof too large for one report, which list no moves but its own.
/// At least one of them will go to the checker.
fn are_parts(task: &Task, findings: &[Finding]) -> bool {
    let losers_node = u32::from(task.position.turn() == task.winner);
    let is_in_place = |(index, finding): (u32, &Finding)| {
        finding.ants == 0
            && finding.parent == index.checked_sub(1).map(|before| before.min(losers_node))
    };
    let is_claimed = |(index, finding): (u32, &Finding)| {
        finding.proof.is_some() && task_at(task, findings, index).is_some()
    };
    (0..).zip(findings).all(is_in_place) && (0..).zip(findings).any(is_claimed)
}

fn task_at(root: &Task, findings: &[Finding], mut index: u32) -> Option<Task> {
    let mut steps = Vec::new();
    while let Some(parent) = findings[index as usize].parent {
        steps.push(findings[index as usize].step);
        index = parent;
    }
    let mut steps = steps.into_iter().rev();
    steps.try_fold(root.clone(), |task, step| tasks::advanced(&task, step))
}

fn search(task: &Task, ants: u64) -> Option<Outcome> {
    let mut solver = Solver::new(Options {
        memory_mb: MIN_MEMORY_MB,
        ..Options::default()
    });
    let task = five_search::Task {
        passes: task.passes,
        time: Some(NOMINAL_TIME),
        stride: Some(ANTS),
        ..five_search::Task::new(task.position.clone(), task.winner)
    };
    let stop = AtomicBool::new(false);
    let mut watch = |progress: &five_search::Progress| stop.store(progress.ants >= ants, Relaxed);
    solver.search(&task, &stop, &mut watch).ok()
}

fn compare(
    task: &Task,
    ours: &[five_search::Finding],
    theirs: &Finding,
    their_moves: &[&Finding],
) -> Option<&'static str> {
    let remaining = ours.first()?.remaining;
    if remaining.is_infinite() {
        return None;
    }
    let has_begun = theirs.ants as u64 >= ANTS;
    if theirs.remaining < NEARLY_DONE && remaining > FAR_FROM_DONE && has_begun {
        return Some("it calls a hard position nearly done");
    }
    let is_move = |finding: &&five_search::Finding| {
        finding.parent == Some(0) && finding.remaining.is_finite()
    };
    let mut our_moves: Vec<_> = ours.iter().filter(is_move).collect();
    if their_moves.is_empty() && theirs.remaining.is_finite() && has_begun && !our_moves.is_empty()
    {
        return Some("it lists no moves");
    }
    if task.position.turn() != task.winner || our_moves.len() < BEST_FEW {
        return None;
    }
    let is_given_up = match their_moves {
        [] => theirs.remaining.is_infinite() && theirs.ants > 0,
        moves => moves.iter().all(|child| child.remaining.is_infinite()),
    };
    if is_given_up {
        let is_rash =
            task.passes == 0 && our_moves.len() >= MANY_MOVES && remaining < FAR_FROM_DONE * 10.0;
        return is_rash.then_some("it gives up a promising position");
    }
    our_moves.sort_by(|a, b| b.prior.total_cmp(&a.prior));
    let top = their_moves
        .iter()
        .map(|child| child.prior)
        .reduce(f32::max)?;
    let is_among_best = |child: &&Finding| {
        child.prior >= top * MIN_RELATIVE_PRIOR
            && our_moves[..BEST_FEW]
                .iter()
                .any(|best| best.step == child.step)
    };
    let is_left_out = !their_moves.iter().any(is_among_best)
        && stay_open(task, &our_moves[..BEST_FEW], theirs.ants);
    is_left_out.then_some("it leaves out the best moves")
}

/// Whether these moves outlast a search longer than the worker's. A search replaces those that it gives up.
fn stay_open(task: &Task, moves: &[&five_search::Finding], their_ants: u32) -> bool {
    let ants = their_ants.saturating_mul(2).min(THOROUGH_ANTS);
    let Some(Outcome::Open(later)) = search(task, ANTS.max(ants.into())) else {
        return true;
    };
    let is_open =
        |found: &&five_search::Finding| found.parent == Some(0) && found.remaining.is_finite();
    (moves.iter()).all(|ours| later.iter().filter(is_open).any(|it| it.step == ours.step))
}

#[cfg(test)]
mod tests {
    use five_game::{Game, Position};

    use super::*;

    #[test]
    fn best_moves_are_asked_for_only_where_a_longer_search_keeps_them() {
        for (moves, are_kept) in [("h8h9", true), ("g8a1h8o1i8a15h9o15h7", false)] {
            let position = Position::parse(Game::default(), moves).unwrap();
            let task = tasks::goal(&position, position.turn());
            let Some(Outcome::Open(mut found)) = search(&task, 1) else {
                panic!("one ant proves neither");
            };
            found.retain(|it| it.parent == Some(0));
            found.sort_by(|a, b| b.prior.total_cmp(&a.prior));
            let best = Vec::from_iter(found.iter().take(BEST_FEW));
            assert_eq!(stay_open(&task, &best, 2000), are_kept, "{moves}");
        }
    }
}
