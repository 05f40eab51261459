//! *Probes*: single searches for requests, campaigns and draws. Unlike a target's jobs they leave no hints,
//! so a million of them cost the graph only their proofs.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::time::{Duration, Instant};

use five_protocol::{Defence, JobId, Task, WorkerId};
use tokio::sync::oneshot;

use super::targets::TargetId;

/// Targets and campaigns share the time evenly, but neither saves up more than this, in seconds.
const MAX_LEAD: f64 = 60.0;

pub struct Probe {
    pub task: Task,
    /// If the task is to be refuted.
    pub defence: Option<Defence>,
    pub budget: Duration,
    pub queue: Queue,
    /// Closed if nobody waits any more. It is dropped if the job is lost.
    pub done: oneshot::Sender<Probed>,
}

#[derive(Clone, Copy)]
pub enum Queue {
    Request(Urgency),
    /// With its id.
    Campaign(u32),
    /// With a worker who should leave it to others, and until when.
    Target(TargetId, Option<(WorkerId, Instant)>),
}

/// A request's place among those of its asker: the least searched first, and then the oldest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Urgency {
    pub asker: u64,
    pub used: Duration,
    pub id: u32,
}

/// What came of a probe.
#[derive(Clone, Copy, Default)]
pub struct Probed {
    pub is_proved: bool,
    pub used: Duration,
    /// Whether it had all the time that it wanted.
    pub is_whole: bool,
    /// The worker's guess at the ants that a proof still needs.
    pub remaining: f32,
    /// Of its proof.
    pub bytes: usize,
    /// For a refutation, who has given it up, and whether he says that there is none.
    pub given_up_by: Option<(WorkerId, bool)>,
}

#[derive(Default)]
struct Asker {
    /// His CPU seconds, as in start-time fair queueing. The least comes next.
    turn: f64,
    waiting: BTreeMap<(Urgency, u64), (Probe, Instant)>,
}

/// A campaign's probes. They share the time and not the jobs, since a late round's are 600 times as long.
#[derive(Default)]
struct Standing {
    /// As an asker's.
    turn: f64,
    waiting: VecDeque<Probe>,
}

#[derive(Default)]
pub struct Probes {
    askers: HashMap<u64, Asker>,
    /// The turn at which the latest request's job began.
    clock: f64,
    arrivals: u64,
    standing: BTreeMap<u32, Standing>,
    /// The turn at which the latest campaign's job began.
    standing_clock: f64,
    of_targets: BTreeMap<TargetId, VecDeque<Probe>>,
    /// The seconds that campaigns have had more than targets.
    lead: f64,
    running: HashMap<JobId, Probe>,
}

impl Probes {
    pub fn add(&mut self, probe: Probe, now: Instant) {
        let urgency = match probe.queue {
            Queue::Request(urgency) => urgency,
            Queue::Campaign(id) => {
                let campaign = self.standing.entry(id).or_default();
                campaign.turn = campaign.turn.max(self.standing_clock);
                return campaign.waiting.push_back(probe);
            }
            Queue::Target(id, _) => return self.of_targets.entry(id).or_default().push_back(probe),
        };
        self.arrivals += 1;
        let asker = self.askers.entry(urgency.asker).or_default();
        asker.turn = asker.turn.max(self.clock);
        asker.waiting.insert((urgency, self.arrivals), (probe, now));
    }

    pub fn take_request(&mut self) -> Option<Probe> {
        loop {
            let askers = self.askers.values_mut();
            let first = |asker: &Asker| asker.waiting.keys().next().map(|(it, _)| it.id);
            let asker = (askers.filter(|asker| !asker.waiting.is_empty()))
                .min_by(|a, b| a.turn.total_cmp(&b.turn).then(first(a).cmp(&first(b))))?;
            let (_, (probe, _)) = asker.waiting.pop_first()?;
            if !probe.done.is_closed() {
                self.clock = self.clock.max(asker.turn);
                return Some(probe);
            }
        }
    }

    pub fn take_standing(&mut self) -> Option<Probe> {
        loop {
            let campaign = (self.standing.values_mut())
                .filter(|campaign| !campaign.waiting.is_empty())
                .min_by(|a, b| a.turn.total_cmp(&b.turn))?;
            let probe = campaign.waiting.pop_front()?;
            if !probe.done.is_closed() {
                self.standing_clock = self.standing_clock.max(campaign.turn);
                return Some(probe);
            }
        }
    }

    pub fn waiting_targets(&mut self) -> Vec<TargetId> {
        self.of_targets.retain(|_, waiting| {
            waiting.retain(|probe| !probe.done.is_closed());
            !waiting.is_empty()
        });
        self.of_targets.keys().copied().collect()
    }

    /// `worker` is `None` where there is no other.
    pub fn take_for(
        &mut self,
        target: TargetId,
        worker: Option<WorkerId>,
        now: Instant,
    ) -> Option<Probe> {
        let waiting = self.of_targets.get_mut(&target)?;
        let shuns = |probe: &Probe| matches!(probe.queue, Queue::Target(_, Some((it, end))) if Some(it) == worker && now < end);
        waiting.remove(waiting.iter().position(|probe| !shuns(probe))?)
    }

    /// Whether a campaign's probe goes before a target's job.
    pub fn is_campaigns_turn(&self) -> bool {
        self.lead <= 0.0
    }

    /// Books seconds, which are negative for a part of a budget that was not used. `None` is a target.
    pub fn charge(&mut self, probe: Option<&Probe>, seconds: f64) {
        match probe.map(|probe| probe.queue) {
            Some(Queue::Request(Urgency { asker, .. })) => {
                self.askers.entry(asker).or_default().turn += seconds
            }
            Some(Queue::Campaign(id)) => {
                self.standing.entry(id).or_default().turn += seconds;
                self.lead = (self.lead + seconds).min(MAX_LEAD);
            }
            Some(Queue::Target(..)) | None => self.lead = (self.lead - seconds).max(-MAX_LEAD),
        }
    }

    pub fn begin(&mut self, job: JobId, probe: Probe) {
        self.running.insert(job, probe);
    }

    pub fn end(&mut self, job: JobId) -> Option<Probe> {
        self.running.remove(&job)
    }

    pub fn is_request(&self, job: JobId) -> bool {
        (self.running.get(&job)).is_some_and(|probe| matches!(probe.queue, Queue::Request(_)))
    }

    pub fn running_requests(&self) -> HashSet<u32> {
        (self.running.values().filter_map(|probe| match probe.queue {
            Queue::Request(urgency) => Some(urgency.id),
            _ => None,
        }))
        .collect()
    }

    /// Forgets the askers who are done, and tells whether a request's probe has waited since `time`.
    pub fn tidy(&mut self, time: Instant) -> bool {
        for asker in self.askers.values_mut() {
            asker
                .waiting
                .retain(|_, (probe, _)| !probe.done.is_closed());
        }
        let is_busy = self.askers.values().any(|asker| !asker.waiting.is_empty());
        let is_busy = is_busy || !self.running_requests().is_empty();
        let clock = self.clock;
        (self.askers).retain(|_, asker| !asker.waiting.is_empty() || is_busy && asker.turn > clock);
        let mut waiting = self
            .askers
            .values()
            .flat_map(|asker| asker.waiting.values());
        waiting.any(|&(_, since)| since <= time)
    }
}

#[cfg(test)]
mod tests {
    use five_game::{Color, Game, Position};

    use super::*;
    use crate::tasks::goal;

    #[test]
    fn campaigns_share_the_time_whatever_their_rounds_and_a_newcomer_starves_none() {
        let (mut probes, mut waiters) = (Probes::default(), Vec::new());
        let mut add = |probes: &mut Probes, id, budget| {
            let (done, waiter) = oneshot::channel();
            waiters.push(waiter);
            let probe = Probe {
                task: goal(&Position::empty(Game::default()), Color::Black),
                defence: None,
                budget,
                queue: Queue::Campaign(id),
                done,
            };
            probes.add(probe, Instant::now());
        };
        let mut seconds_after = |id, millis, jobs| {
            add(&mut probes, id, Duration::from_millis(millis));
            let mut seconds = [0.0; 2];
            for _ in 0..jobs {
                let probe = probes.take_standing().unwrap();
                let Queue::Campaign(id) = probe.queue else {
                    unreachable!()
                };
                probes.charge(Some(&probe), probe.budget.as_secs_f64());
                seconds[id as usize] += probe.budget.as_secs_f64();
                add(&mut probes, id, probe.budget);
            }
            seconds.map(f64::round)
        };
        assert_eq!(seconds_after(0, 1000, 100), [100.0, 0.0]);
        let [long, short] = seconds_after(1, 50, 2100);
        assert!(
            (long - 100.0).abs() <= 1.0 && (short - 100.0).abs() <= 1.0,
            "{long} {short}"
        );
    }
}
