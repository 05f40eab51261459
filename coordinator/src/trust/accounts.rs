//! What the coordinator knows of each worker.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::{Duration, Instant};

use five_migrations::schema;
use five_protocol::{Effort, JobId, Report, WorkerId};

use crate::schedule::policy;
use crate::storage::Changes;

/// Beyond these, a new worker takes the place of the oldest that has proved nothing.
const MOST_ACCOUNTS: usize = 200_000;
/// As many as a worker keeps unsent.
const REMEMBERED_JOBS: usize = 32;

const STRIKES_TO_THROTTLE: f32 = 4.0;
pub(super) const STRIKES_TO_BAR: f32 = 12.0;
/// Machines crash and sleep, so a few lost jobs in a row are no fault, and no number bars a worker.
const SILENCES_TO_THROTTLE: f32 = 4.0;
/// The pause between a throttled worker's jobs doubles with each strike or silence.
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(600);
const FORGIVEN_A_GOOD_REPORT: f32 = 0.1;

/// A shorter job says little of a worker's speed.
const SHORTEST_MEASURE: Duration = Duration::from_millis(20);
/// The weight of the latest job in the running means.
const NOVELTY: f32 = 0.2;
const SPEEDS: (f32, f32) = (1.0 / 16.0, 256.0);
const LONGEST_OVERHEAD: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repute {
    Good,
    Throttled,
    Barred,
}

pub struct Account {
    pub record: schema::Account,

    // The store keeps none of what follows.
    /// Jobs that it took and did not work on.
    pub silences: f32,
    /// It rises when others find its costs far too high, and falls when they do not.
    pub discredit: f32,
    /// Relative to the thread that `policy` counts with.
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
    fn new(record: schema::Account) -> Account {
        Account {
            record,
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
        self.record.strikes = (self.record.strikes - FORGIVEN_A_GOOD_REPORT).max(0.0);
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
            let speed = effort.ants as f32 / policy::ants_in(searched) as f32;
            let change = (speed / self.speed).clamp(1.0 / 32.0, 32.0).powf(NOVELTY);
            self.speed = (self.speed * change).clamp(SPEEDS.0, SPEEDS.1);
        }
    }
}

pub struct Accounts {
    all: BTreeMap<WorkerId, Account>,
    by_token: HashMap<[u8; 32], WorkerId>,
    unsaved: BTreeSet<WorkerId>,
    next_id: u32,
}

impl Accounts {
    pub fn new(records: Vec<(u32, schema::Account)>, next_id: u32) -> Accounts {
        let tokens = records
            .iter()
            .map(|(id, record)| (record.token_hash, WorkerId(*id)));
        let account = |(id, record)| (WorkerId(id), Account::new(record));
        Accounts {
            by_token: tokens.collect(),
            all: records.into_iter().map(account).collect(),
            unsaved: BTreeSet::new(),
            next_id,
        }
    }

    pub fn next_id(&self) -> u32 {
        self.next_id
    }

    pub fn iter(&self) -> impl Iterator<Item = (WorkerId, &Account)> {
        self.all.iter().map(|(&worker, account)| (worker, account))
    }

    pub fn name(&self, worker: WorkerId) -> Option<&str> {
        Some(&self.all.get(&worker)?.record.name)
    }

    pub fn with_token(&self, token_hash: &[u8; 32]) -> Option<WorkerId> {
        self.by_token.get(token_hash).copied()
    }

    /// For what is not stored.
    pub fn get(&mut self, worker: WorkerId) -> Option<&mut Account> {
        self.all.get_mut(&worker)
    }

    pub fn change(&mut self, worker: WorkerId) -> Option<&mut Account> {
        self.unsaved.insert(worker);
        self.get(worker)
    }

    /// Makes an account, or renames it.
    pub fn enrol(&mut self, worker: WorkerId, token_hash: [u8; 32], name: String) {
        if self.all.len() >= MOST_ACCOUNTS && !self.all.contains_key(&worker) {
            self.drop_oldest_idler();
        }
        let account = self
            .all
            .entry(worker)
            .or_insert_with(|| Account::new(Default::default()));
        (account.record.token_hash, account.record.name) = (token_hash, name);
        self.by_token.insert(token_hash, worker);
        self.unsaved.insert(worker);
        self.next_id = self.next_id.max(worker.0 + 1);
    }

    pub fn save(&mut self, changes: &mut Changes) {
        for worker in std::mem::take(&mut self.unsaved) {
            match self.all.get(&worker) {
                Some(account) => changes.put(schema::ACCOUNT, worker.0, &account.record),
                None => changes.remove(schema::ACCOUNT, worker.0),
            }
        }
    }

    fn drop_oldest_idler(&mut self) {
        let idler = self.iter().find(|(_, account)| account.record.proofs == 0);
        if let Some((worker, token_hash)) =
            idler.map(|(worker, account)| (worker, account.record.token_hash))
        {
            self.all.remove(&worker);
            self.by_token.remove(&token_hash);
            self.unsaved.insert(worker);
        }
    }
}
