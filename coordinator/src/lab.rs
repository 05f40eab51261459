//! The coordinator without HTTP and without a clock, for tests, simulations and benchmarks.
//! It is no interface for other programs, and changes with the code.

use std::time::{Duration, Instant};

use five_game::Position;
use five_protocol::{
    CheckOrder, Finding, Job, JobId, Receipt, Report, Ruling, Task, Ticket, WorkerId,
};

use crate::error::Error;
use crate::graph::NodeId;
pub use crate::scheduler::Reuse;
use crate::scheduler::{Claim, OpenReport, Scheduler, Scrutiny};
use crate::service::Coordinator;
use crate::storage::Stored;
pub use crate::tasks::advanced;
use crate::volunteers::{Opinion, SpotChecker, hash_of, nonsense_in, random_secret};

/// A report whose proofs are being checked.
pub struct Pending(OpenReport);

/// The same while one of them is in the checker.
pub struct InCheck(OpenReport, Claim);

pub struct Lab<'a>(pub &'a Coordinator);

impl Lab<'_> {
    pub fn register(&self, name: &str) -> Result<WorkerId, Error> {
        let (hash, name) = (hash_of(&random_secret()?), name.to_owned());
        (self.0).change_blocking(move |scheduler| scheduler.register(hash, name))
    }

    /// A ticket for any tasks, with no lease.
    pub fn ticket(
        &self,
        worker: WorkerId,
        tasks: Vec<Task>,
        budget: Duration,
    ) -> Result<Ticket, Error> {
        let job = self.0.scheduler.ask_blocking(Scheduler::new_job_id)?;
        Ok(self.0.sealer.ticket(worker, job, tasks, budget))
    }

    pub fn lease(
        &self,
        worker: WorkerId,
        is_idle: bool,
        now: Instant,
    ) -> Result<Option<Job>, Error> {
        let (assignment, wants_vetting) = self.0.change_blocking(move |scheduler| {
            Ok((
                scheduler.assign((worker, false), is_idle, now)?,
                scheduler.wants_vetting(),
            ))
        })?;
        if wants_vetting {
            self.0.vet(now)?;
        }
        (assignment.map(|assignment| self.0.job(worker, assignment))).transpose()
    }

    /// The time from which a heartbeat for this job is told to report.
    pub fn recall_at(&self, worker: WorkerId, job: JobId) -> Result<Option<Instant>, Error> {
        (self.0.scheduler)
            .ask_blocking(move |scheduler| *scheduler.recall_of(worker, job)?.borrow())
    }

    /// Takes in the hints of a report as they are.
    pub fn absorb(&self, worker: WorkerId, report: Report, now: Instant) -> Result<Pending, Error> {
        let absorb = move |scheduler: &mut Scheduler| {
            scheduler.absorb(worker, report, Scrutiny::Unchecked, now)
        };
        let report = self.0.change_blocking(absorb)?;
        self.0.publish().map(|()| Pending(report))
    }

    /// The next check of a report, or else its receipt.
    pub fn next_order(
        &self,
        Pending(mut report): Pending,
        now: Instant,
    ) -> Result<Result<(InCheck, CheckOrder), Receipt>, Error> {
        self.0.change_blocking(move |scheduler| {
            Ok(match scheduler.next_claim(&mut report, now)? {
                Some((claim, order)) => Ok((InCheck(report, claim), order)),
                None => Err(report.receipt),
            })
        })
    }

    pub fn conclude(
        &self,
        InCheck(mut report, claim): InCheck,
        order: CheckOrder,
        ruling: Ruling,
        now: Instant,
    ) -> Result<Pending, Error> {
        self.0.change_blocking(move |scheduler| {
            scheduler.conclude(&mut report, claim, Some((order.proof, ruling)), now)?;
            Ok(Pending(report))
        })
    }

    pub fn take_reuse(&self, now: Instant) -> Result<Option<(Reuse, CheckOrder)>, Error> {
        let taken = (self.0).change_blocking(move |scheduler| Ok(scheduler.take_reuse(now)))?;
        (taken.map(|reuse| self.0.order_for(&reuse).map(|order| (reuse, order)))).transpose()
    }

    pub fn end_reuse(&self, reuse: Reuse, ruling: Ruling, now: Instant) -> Result<bool, Error> {
        (self.0).change_blocking(move |scheduler| scheduler.end_reuse(&reuse, Some(ruling), now))
    }

    /// Collects the graph, whether or not that is due.
    pub fn collect(&self) -> Result<(), Error> {
        self.commit()?;
        self.0.decree(|scheduler| {
            scheduler.collect(Instant::now());
            scheduler.settle(Instant::now());
            Ok(())
        })
    }

    pub fn commit(&self) -> Result<(), Error> {
        self.0.commit()
    }

    /// By the real clock.
    pub fn scheduler_time(&self) -> Duration {
        self.0.scheduler.busy_time()
    }

    /// Keeps the scheduler busy for as long as `work` runs.
    pub fn occupy_scheduler(&self, work: impl FnOnce() + Send + 'static) -> Result<(), Error> {
        self.0.scheduler.ask_blocking(|_| work())
    }

    pub fn is_finished(&self) -> Result<bool, Error> {
        (self.0.scheduler).ask_blocking(|scheduler| scheduler.is_finished())
    }

    pub fn pieces(&self) -> Result<usize, Error> {
        (self.0.scheduler).ask_blocking(|scheduler| scheduler.colony().graph().pieces())
    }

    pub fn is_proved(&self, task: &Task) -> Result<bool, Error> {
        let task = task.clone();
        (self.0.scheduler)
            .ask_blocking(move |scheduler| scheduler.colony().graph().has_proof_of(&task))
    }

    /// Gives the nodes from `next` on, in their order, the children that `list` makes up, until the
    /// graph has `nodes` open nodes. Returns where to go on.
    pub fn grow(
        &self,
        mut next: NodeId,
        nodes: usize,
        mut list: impl FnMut(&Task) -> Vec<Finding> + Send + 'static,
    ) -> Result<NodeId, Error> {
        self.0.change_blocking(move |scheduler| {
            let colony = scheduler.colony_mut();
            while colony.graph().open() < nodes && next < colony.graph().id_limit() {
                let children = list(&colony.node(next).to_task());
                for child in &children {
                    colony.link(next, child.step, child.remaining);
                }
                colony[next].is_listed = !children.is_empty();
                colony.set_shares(next, |step, share| {
                    let child = children.iter().find(|child| child.step == step);
                    child.map_or(share, |child| child.prior)
                });
                next += 1;
            }
            scheduler.settle(Instant::now());
            scheduler.colony_mut().reusable.clear();
            Ok(next)
        })
    }

    /// The position of a saved node, unless the loser has passed on the way.
    pub fn position(&self, id: NodeId) -> Result<Option<Position>, Error> {
        let task = self.0.archive().record(id)?.map(|node| node.head.task);
        let task = task.filter(|task| task.passes == 0);
        Stored::from_record(task.map(|task| task.position))
    }
}

/// What the coordinator would hold against a report that it looked into.
pub fn fault_in(report: &Report, rng: &mut fastrand::Rng) -> Option<&'static str> {
    nonsense_in(report).or_else(|| match SpotChecker::judge(report, rng) {
        Opinion::Worthless(cause) => Some(cause),
        Opinion::Confirmed | Opinion::None => None,
    })
}
