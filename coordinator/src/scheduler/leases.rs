//! Who is working on what. Leases are not stored: after a restart the work is simply free again.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant, SystemTime};

use five_game::{Color, Point};
use five_protocol::{JobId, WorkerId};
use tokio::sync::watch;

use super::ant::Route;
use crate::estimates::Colony;
use crate::graph::NodeId;
use crate::settings::SHORTEST_JOB;

/// A job id is at least the time in milliseconds, shifted by this.
const JOB_BITS: u32 = 20;
/// The coordinator takes itself to have several workers for so long after it has seen two.
const COMPANY_MEMORY: Duration = Duration::from_secs(60);
const MAX_LATEST: usize = 12;

/// A job is not recalled for an idle worker's sake before this part of its budget is spent.
const UNDISTURBED_SHARE: f32 = 0.125;
/// A job with less time left is not recalled for a request.
const MIN_TIME_TO_RECALL: Duration = Duration::from_secs(1);
/// What is left of the trails at a node each time that a job is sent through it.
const EVAPORATION: f32 = 0.95;

pub type Recall = watch::Receiver<Option<Instant>>;

/// A job as the pages show it.
pub struct Latest {
    pub target: u32,
    pub winner: Color,
    /// From the target, in its frame.
    pub steps: Vec<Option<Point>>,
    pub worker: WorkerId,
    pub budget: Duration,
}

pub struct Lease {
    pub worker: WorkerId,
    pub target: Option<u32>,
    pub ancestors: Vec<NodeId>,
    pub ends: Vec<NodeId>,
    pub budget: Duration,
    is_spare: bool,
    pub started: Instant,
    pub last_beat: Instant,
    /// However often the worker beats, the lease ends then. A later report is still used.
    pub limit: Instant,
    /// From this time on the worker is told to report. It closes with the lease.
    pub recall_at: watch::Sender<Option<Instant>>,
}

impl Lease {
    pub fn is_recalled(&self) -> bool {
        self.recall_at.borrow().is_some()
    }

    /// The clock counts the work, since a worker's own count is only a hint.
    pub fn time_used(&self, now: Instant) -> Duration {
        (now - self.started).min(self.budget)
    }

    fn recall(&self, time: Instant) {
        self.recall_at.send_if_modified(|earlier| {
            let is_sooner = earlier.is_none_or(|earlier| time < earlier);
            *earlier = if is_sooner { Some(time) } else { *earlier };
            is_sooner
        });
    }
}

pub struct Leases {
    running: BTreeMap<JobId, Lease>,
    spare: usize,
    /// The newest first.
    pub latest: VecDeque<Latest>,
    next_job: u64,
    last_asker: Option<WorkerId>,
    company_until: Option<Instant>,
}

impl Leases {
    /// `stored` may be behind the ids that the last coordinator gave out, and so may the clock.
    pub fn new(stored: u64) -> Leases {
        let millis = SystemTime::UNIX_EPOCH
            .elapsed()
            .unwrap_or_default()
            .as_millis() as u64;
        Leases {
            running: BTreeMap::new(),
            spare: 0,
            latest: VecDeque::new(),
            next_job: (stored + (1 << JOB_BITS)).max(millis << JOB_BITS),
            last_asker: None,
            company_until: None,
        }
    }

    pub fn len(&self) -> usize {
        self.running.len()
    }

    /// How many of the jobs only fill a worker's time.
    pub fn spare(&self) -> usize {
        self.spare
    }

    pub fn note_latest(&mut self, job: Latest) {
        self.latest.truncate(MAX_LATEST - 1);
        self.latest.push_front(job);
    }

    pub fn next_job(&self) -> u64 {
        self.next_job
    }

    pub fn new_id(&mut self) -> JobId {
        self.next_job += 1;
        JobId(self.next_job - 1)
    }

    /// Notes a request for work, and tells whether other workers have asked lately.
    pub fn has_company(&mut self, asker: WorkerId, now: Instant) -> bool {
        if self
            .last_asker
            .replace(asker)
            .is_some_and(|last| last != asker)
        {
            self.company_until = Some(now + COMPANY_MEMORY);
        }
        self.company_until.is_some_and(|until| now < until)
    }

    pub fn get(&mut self, job: JobId, worker: WorkerId) -> Option<&mut Lease> {
        self.running
            .get_mut(&job)
            .filter(|lease| lease.worker == worker)
    }

    /// `grace` is what the lease may last beyond its budget.
    pub fn grant(
        &mut self,
        colony: &mut Colony,
        worker: WorkerId,
        route: &Route,
        grace: Duration,
        now: Instant,
    ) -> JobId {
        let (ancestors, ends) = (route.ancestors(), route.ends());
        let job = self.grant_bare(worker, route.budget, grace, now);
        for &id in &ancestors {
            for edge in colony.wanted(id) {
                colony[edge.child].trail *= EVAPORATION;
            }
            let node = &mut colony[id];
            node.is_resumable &= node.visitor == Some(worker);
            node.visitor = Some(worker);
        }
        ends.iter().for_each(|&id| colony[id].lease = Some(job));
        ancestors
            .iter()
            .chain(&ends)
            .for_each(|&id| colony[id].traffic += 1);
        let lease = self.running.get_mut(&job).expect("it was just granted");
        (lease.ancestors, lease.ends) = (ancestors, ends);
        (lease.target, lease.is_spare) = (route.target, route.is_spare);
        self.spare += usize::from(route.is_spare);
        job
    }

    /// A lease on no node.
    pub fn grant_bare(
        &mut self,
        worker: WorkerId,
        budget: Duration,
        grace: Duration,
        now: Instant,
    ) -> JobId {
        let lease = Lease {
            worker,
            target: None,
            ancestors: Vec::new(),
            ends: Vec::new(),
            budget,
            is_spare: false,
            started: now,
            last_beat: now,
            limit: now + budget + grace,
            recall_at: watch::Sender::new(None),
        };
        let job = self.new_id();
        self.running.insert(job, lease);
        job
    }

    pub fn end(&mut self, colony: &mut Colony, job: JobId) -> Option<Lease> {
        let lease = self.running.remove(&job)?;
        self.spare -= usize::from(lease.is_spare);
        lease.ends.iter().for_each(|&id| colony[id].lease = None);
        lease
            .ancestors
            .iter()
            .chain(&lease.ends)
            .for_each(|&id| colony[id].traffic -= 1);
        Some(lease)
    }

    /// The leases that have reached their limit, or gone silent for `timeout`.
    pub fn overdue(&self, timeout: Duration, now: Instant) -> Vec<JobId> {
        let is_over = |lease: &Lease| now > lease.limit.min(lease.last_beat + timeout);
        let over = self.running.iter().filter(|(_, lease)| is_over(lease));
        over.map(|(&job, _)| job).collect()
    }

    /// Asks for the report of the oldest of some jobs, which splits it for idle workers.
    pub fn recall_oldest(&self, jobs: &[JobId]) {
        let leases = jobs.iter().filter_map(|job| self.running.get(job));
        let leases = leases.filter(|lease| !lease.is_recalled());
        if let Some(lease) = leases.min_by_key(|lease| lease.started) {
            let share = if lease.is_spare {
                0.0
            } else {
                UNDISTURBED_SHARE
            };
            let undisturbed = lease.budget.mul_f32(share);
            lease.recall(lease.started + undisturbed.max(SHORTEST_JOB));
        }
    }

    /// Recalls the job with the most time left, of those that `may_end` allows, if that is much.
    pub fn recall_longest(&self, may_end: impl Fn(JobId) -> bool, now: Instant) {
        let leases = (self.running.iter()).filter(|&(&job, it)| may_end(job) && !it.is_recalled());
        let left = |lease: &&Lease| lease.budget - lease.time_used(now);
        let longest = leases.map(|(_, lease)| lease).max_by_key(left);
        if let Some(lease) = longest.filter(|lease| left(lease) > MIN_TIME_TO_RECALL) {
            lease.recall(now.max(lease.started + SHORTEST_JOB));
        }
    }

    pub fn recall_if(&self, is_due: impl Fn(&Lease) -> bool, now: Instant) {
        let due = self.running.values().filter(|lease| is_due(lease));
        due.for_each(|lease| lease.recall(now));
    }

    /// Recalls the jobs whose answer no longer matters, such as those for `decided` goals.
    pub fn recall_needless(&self, colony: &Colony, decided: &[NodeId], now: Instant) {
        let is_proved = |&id: &NodeId| colony.is_proved(id);
        let is_needless = |lease: &Lease| {
            (lease.ancestors.first().or(lease.ends.first())).is_some_and(|goal| {
                decided.contains(goal)
                    || lease.ancestors.iter().any(is_proved)
                    || lease.ends.iter().all(is_proved)
            })
        };
        self.recall_if(is_needless, now);
    }
}
