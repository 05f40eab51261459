//! What the progress page shows beyond the status: each target's replies, the history and the latest jobs.

mod branches;
mod replies;
mod solved;

use five_game::{Point, format_moves};
use serde::Serialize;
use utoipa::ToSchema;

pub use self::branches::Branch;
use self::replies::Replies;
pub use self::solved::SolvedPage;
use crate::names::{line_to, step_names};
use crate::state::State;
use crate::status::TargetStatus;
use crate::targets::Target;

const MOST_TARGETS: usize = 24;

#[derive(Serialize, ToSchema)]
pub struct Progress {
    /// At most 24: the open ones first and the proved last, and of each the newest first.
    targets: Vec<TargetProgress>,
    /// At most 200 points at which the counts had changed, the oldest first.
    history: Vec<Sample>,
    /// The last jobs handed out, the newest first.
    jobs: Vec<LatestJob>,
}

#[derive(Serialize, ToSchema)]
struct TargetProgress {
    status: TargetStatus,
    place: Place,
    /// The defender's replies at the target, or after `status.move` if that is given.
    replies: Replies,
}

/// A position at or below a target.
#[derive(Clone, Serialize, ToSchema)]
struct Place {
    /// The target's index in the status.
    target: usize,
    rule: String,
    board: String,
    /// A move list that leads to the target; null for a diagram.
    moves: Option<String>,
    /// The cells played from there, or `pass`.
    steps: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct Sample {
    /// Seconds since 1970.
    time: u64,
    open: u64,
    proved: u64,
}

#[derive(Serialize, ToSchema)]
struct LatestJob {
    place: Place,
    /// The side whose win is sought.
    winner: String,
    worker: String,
    budget_seconds: f64,
}

impl Place {
    /// Where `steps` lead from a target or a part.
    fn of(state: &State, target: &Target, steps: &[Option<Point>]) -> Place {
        let whole = state.targets.whole(target);
        let lead_in = (target.part_of.iter()).flat_map(|(_, moves)| moves.iter().copied());
        let steps: Vec<_> = lead_in.map(Some).chain(steps.iter().copied()).collect();
        let (position, earlier) = (&whole.position, state.targets.listed());
        Place {
            target: earlier.take_while(|other| other.id < whole.id).count(),
            rule: position.game().rule.to_string(),
            board: position.game().board.to_string(),
            moves: (whole.moves.clone()).or_else(|| Some(format_moves(&line_to(position)?))),
            steps: step_names(&steps),
        }
    }
}

impl Progress {
    pub fn of(state: &State) -> Progress {
        let mut targets: Vec<&Target> = state.targets.listed().rev().collect();
        targets.sort_by_cached_key(|target| state.stage(target) as u8);
        let targets = targets.into_iter().take(MOST_TARGETS);
        let targets = targets.map(|target| TargetProgress {
            status: TargetStatus::of(state, target),
            place: Place::of(state, target, &[]),
            replies: Replies::of(state, target),
        });
        let history = state.history.samples.iter();
        let history = history.map(|&(time, nodes, proved)| Sample {
            time,
            open: nodes - proved,
            proved,
        });
        let jobs = state.leases.latest.iter().filter_map(|job| {
            let target =
                (state.targets.get(job.target)).filter(|target| !target.terms.is_removed)?;
            Some(LatestJob {
                place: Place::of(state, target, &job.steps),
                winner: job.winner.to_string(),
                worker: state.accounts.name(job.worker)?.to_owned(),
                budget_seconds: job.budget.as_secs_f64(),
            })
        });
        Progress {
            targets: targets.collect(),
            history: history.collect(),
            jobs: jobs.collect(),
        }
    }
}
