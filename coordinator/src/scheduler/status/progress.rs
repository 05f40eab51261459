//! What the progress page shows beyond the status: each target's replies, the history and the latest jobs.

use serde::Serialize;
use utoipa::ToSchema;

use super::place::Place;
use super::replies::Replies;
use super::target::TargetStatus;
use crate::scheduler::state::Scheduler;
use crate::scheduler::targets::Target;

const MAX_TARGETS: usize = 24;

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

impl Progress {
    pub fn of(scheduler: &Scheduler) -> Progress {
        let mut targets: Vec<&Target> = scheduler.targets.listed().rev().collect();
        targets.sort_by_cached_key(|target| scheduler.stage(target) as u8);
        let targets = targets.into_iter().take(MAX_TARGETS);
        let targets = targets.map(|target| TargetProgress {
            status: TargetStatus::of(scheduler, target),
            place: Place::of(scheduler, target, &[]),
            replies: Replies::of(scheduler, target),
        });
        let history = scheduler.history.samples.iter();
        let history = history.map(|&(time, nodes, proved)| Sample {
            time,
            open: nodes - proved,
            proved,
        });
        let jobs = scheduler.leases.latest.iter().filter_map(|job| {
            let target =
                (scheduler.targets.get(job.target)).filter(|target| !target.terms.is_removed)?;
            Some(LatestJob {
                place: Place::of(scheduler, target, &job.steps),
                winner: job.winner.to_string(),
                worker: scheduler.accounts.name(job.worker)?.to_owned(),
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
