//! What the coordinator knows of one worker.

use std::time::{Duration, Instant};

use five_migrations::schema;
use five_protocol::{Effort, JobId, Report};

use crate::tasks::ants_in;

/// As many as a worker keeps unsent.
const REMEMBERED_JOBS: usize = 32;

const STRIKES_TO_THROTTLE: f32 = 4.0;
pub(super) const STRIKES_TO_BAR: f32 = 12.0;
/// Machines crash and sleep, so a few lost jobs in a row are no fault, and no number bars a worker.
const SILENCES_TO_THROTTLE: f32 = 4.0;
/// The pause between a throttled worker's jobs doubles with each strike or silence.
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(600);
const FORGIVEN_PER_GOOD_REPORT: f32 = 0.1;

/// A shorter job says little of a worker's speed.
const SHORTEST_MEASURE: Duration = Duration::from_millis(20);
/// The weight of the latest job in the running means.
const NOVELTY: f32 = 0.2;
const SPEEDS: (f32, f32) = (1.0 / 16.0, 256.0);
const LONGEST_OVERHEAD: Duration = Duration::from_millis(500);

/// A second of search is credited only against so many checked visits: a sixth of what it yields in
/// an easy proof. Nothing else shows that a worker did not sleep through its jobs.
const VISITS_PER_CREDITED_SECOND: f64 = 50_000.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repute {
    Good,
    Throttled,
    Barred,
}

pub struct Account {
    pub record: schema::Account,
    /// That of its believed jobs, by the coordinator's clock.
    pub search_time: Duration,

    // The store keeps none of what follows.
    /// Jobs that it took and did not work on.
    pub silences: f32,
    /// It rises when others find its costs far too high, and falls when they do not.
    pub discredit: f32,
    /// Relative to the thread that `ants_in` counts with.
    pub speed: f32,
    /// What a job takes it beyond the search: the network and its disk.
    pub overhead: Duration,
    pub job: Option<JobId>,
    /// The last job whose lease ended without a report, and its start.
    pub lapsed: Option<(JobId, Instant)>,
    pub last_lease: Option<Instant>,
    pub last_seen: Option<Instant>,
}

impl Account {
    pub(super) fn new(record: schema::Account) -> Account {
        Account {
            record,
            search_time: Duration::ZERO,
            silences: 0.0,
            discredit: 0.0,
            speed: 1.0,
            overhead: Duration::ZERO,
            job: None,
            lapsed: None,
            last_lease: None,
            last_seen: None,
        }
    }

    pub fn repute(&self) -> Repute {
        match self.pause() {
            _ if self.record.is_barred => Repute::Barred,
            Duration::ZERO => Repute::Good,
            _ => Repute::Throttled,
        }
    }

    /// Its search time, proved or not, as far as its checked proofs vouch for it.
    pub fn credited_seconds(&self) -> f64 {
        let vouched = self.record.visits as f64 / VISITS_PER_CREDITED_SECOND;
        self.search_time.as_secs_f64().min(vouched)
    }

    /// Whether its hints are taken only once they are confirmed.
    pub fn is_suspect(&self) -> bool {
        self.record.strikes >= STRIKES_TO_THROTTLE
    }

    /// The least time from one of its leases to the next.
    pub fn pause(&self) -> Duration {
        let excess = f32::max(
            self.record.strikes - STRIKES_TO_THROTTLE,
            self.silences - SILENCES_TO_THROTTLE,
        );
        match excess < 0.0 {
            true => Duration::ZERO,
            false => FIRST_PAUSE
                .mul_f32(excess.min(16.0).exp2())
                .min(LONGEST_PAUSE),
        }
    }

    pub fn note_silence(&mut self) {
        self.silences += 1.0;
        self.record.streak /= 2;
    }

    pub fn note_good_report(&mut self) {
        self.silences /= 2.0;
        self.record.streak = self.record.streak.saturating_add(1);
        self.record.strikes = (self.record.strikes - FORGIVEN_PER_GOOD_REPORT).max(0.0);
    }

    pub fn note_lease(&mut self, job: JobId, now: Instant) {
        (self.job, self.last_lease) = (Some(job), Some(now));
        let open = &mut self.record.unreported;
        open.push(job.0);
        open.drain(..open.len().saturating_sub(REMEMBERED_JOBS));
    }

    pub fn note_late_report(&mut self, report: &Report, now: Instant) {
        // It was counted as lost.
        self.silences = (self.silences - 1.0).max(0.0);
        // On a slow link every lease lapses until this is learned.
        if let Some((_, started)) = self.lapsed.take_if(|(job, _)| *job == report.ticket.job) {
            self.measure(report.effort, now - started);
        }
    }

    /// A crash may forget a lease, so an unknown job counts as new unless it is older than all that
    /// are remembered.
    pub fn has_reported(&self, JobId(job): JobId) -> bool {
        let known = &self.record.reported;
        let is_forgotten = known.len() >= REMEMBERED_JOBS && job < known[0];
        known.contains(&job) || (is_forgotten && !self.record.unreported.contains(&job))
    }

    pub fn note_report(&mut self, JobId(job): JobId) {
        let known = &mut self.record.reported;
        known.insert(known.partition_point(|&other| other < job), job);
        if known.len() > REMEMBERED_JOBS {
            known.remove(0);
        }
        self.record.unreported.retain(|&other| other != job);
        self.record.jobs += 1;
    }

    /// `elapsed` is the time from the lease to the report.
    pub fn measure(&mut self, effort: Effort, elapsed: Duration) {
        let searched = Duration::from_millis(effort.millis.into()).min(elapsed);
        let overhead = (elapsed - searched).min(LONGEST_OVERHEAD);
        self.overhead = self.overhead.mul_f32(1.0 - NOVELTY) + overhead.mul_f32(NOVELTY);
        if searched >= SHORTEST_MEASURE {
            let speed = effort.ants as f32 / ants_in(searched) as f32;
            let change = (speed / self.speed).clamp(1.0 / 32.0, 32.0).powf(NOVELTY);
            self.speed = (self.speed * change).clamp(SPEEDS.0, SPEEDS.1);
        }
    }
}
