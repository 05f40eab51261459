//! The events of one simulated proof, in the order of their virtual times.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use five_coordinator::lab::{InCheck, Lab, Pending, Reuse, fault_in};
use five_coordinator::{Coordinator, Settings, Standing, rule_on};
use five_game::Position;
use five_protocol::{CheckOrder, JobId, Report, Ruling, WorkerId};
use five_search::Options;

use super::machine::{Machine, Signal};

/// What the machine of docs/results.md takes. The scheduler does one thing at a time.
const TO_LEASE: Duration = Duration::from_micros(300);
const TO_ABSORB: Duration = Duration::from_micros(100);
const TO_ABSORB_PER_FINDING: Duration = Duration::from_micros(10);
const TO_CONCLUDE: Duration = Duration::from_micros(100);
const TO_START_A_CHECK: Duration = Duration::from_micros(200);
const NANOS_PER_VISIT: u64 = 200;

/// As in the coordinator and the worker.
const LEASE_HOLD: Duration = Duration::from_secs(2);
const MAX_UNANSWERED_REPORTS: usize = 4;
const PROGRESS_PERIOD: Duration = Duration::from_secs(20);

pub struct Setup {
    pub workers: usize,
    pub seed: u64,
    pub checkers: usize,
    pub one_way: Duration,
    pub memory_mb: usize,
    pub job_budget: Duration,
    pub spot_checks: bool,
}

impl Setup {
    /// `memory_mb` is for all workers together.
    pub fn new(workers: usize, seed: u64, memory_mb: usize) -> Setup {
        Setup {
            workers,
            seed,
            checkers: workers.max(2),
            one_way: Duration::from_micros(500),
            memory_mb: (memory_mb / workers).min(768),
            job_budget: Settings::default().job_budget,
            spot_checks: false,
        }
    }
}

/// In virtual time, but for one.
#[derive(Default)]
pub struct Run {
    pub time: Duration,
    pub search: Duration,
    pub checking: Duration,
    pub scheduling: Duration,
    pub real_scheduling: Duration,
    pub jobs: u64,
    /// Proofs that were new, and those of positions that had one.
    pub accepted: u64,
    pub known: u64,
}

struct Worker {
    id: WorkerId,
    machine: Machine,
    job: JobId,
    started: Duration,
    searched: Duration,
    unanswered: usize,
    awaits_receipt: bool,
}

enum Check {
    Claim(usize, Box<InCheck>),
    Reuse(Reuse),
}

enum Event {
    Pause(usize),
    Turn,
    Report(usize, Report),
    Ruling(Box<(Check, CheckOrder, Ruling)>),
}

pub struct World<'a> {
    lab: Lab<'a>,
    setup: Setup,
    epoch: Instant,
    now: Duration,
    /// With a serial number, for equal times.
    events: BTreeMap<(Duration, u64), Event>,
    serial: u64,
    workers: Vec<Worker>,
    arrivals: Vec<usize>,
    /// With the time since which each has waited.
    waiting: VecDeque<(usize, Duration)>,
    turn_free_at: Duration,
    is_turn_due: bool,
    checks: VecDeque<(Check, CheckOrder)>,
    free_checkers: usize,
    reuses: usize,
    scheduler_free_at: Duration,
    rng: fastrand::Rng,
    run: Run,
}

impl World<'_> {
    /// `watch` sees the first target's standing after each report.
    pub fn run(
        positions: &[Position],
        setup: Setup,
        watch: &mut dyn FnMut(Standing),
    ) -> Result<Run> {
        let (folder, first) = (
            tempfile::tempdir()?,
            positions.first().context("there is no target")?,
        );
        let mut settings = Settings::default();
        (settings.seed, settings.check_threads) = (setup.seed, setup.checkers);
        settings.job_budget = setup.job_budget;
        let coordinator = Coordinator::open(folder.path(), settings)?;
        for position in positions {
            coordinator.add_target(position, None)?;
        }
        let mut world = World::new(Lab(&coordinator), setup)?;
        let (mut shown, before) = (Instant::now(), world.lab.scheduler_time());
        world.hand_out()?;
        loop {
            let ((time, _), event) = world.events.pop_first().context("no work is left")?;
            let (is_report, is_ruling) = (
                matches!(event, Event::Report(..)),
                matches!(event, Event::Ruling(_)),
            );
            world.now = time;
            world.handle(event)?;
            if is_report {
                watch(coordinator.standing(first)?);
            }
            if (is_report || is_ruling) && world.lab.is_finished()? {
                break;
            }
            if shown.elapsed() > PROGRESS_PERIOD {
                shown = Instant::now();
                let standing = coordinator.standing(first)?;
                let Standing {
                    jobs,
                    graph_nodes,
                    proved_nodes,
                    remaining,
                    ..
                } = standing;
                eprintln!(
                    "at {time:.2?}: {jobs} jobs, {proved_nodes} of {graph_nodes} nodes proved, {} proofs known; estimate {remaining:.0}",
                    world.run.known
                );
                world.lab.commit()?;
            }
        }
        Ok(Run {
            time: world.now,
            real_scheduling: world.lab.scheduler_time() - before,
            ..world.run
        })
    }

    fn new(lab: Lab<'_>, setup: Setup) -> Result<World<'_>> {
        let worker = |index: usize| {
            let options = Options {
                memory_mb: setup.memory_mb,
                seed: setup.seed * 10_000 + index as u64,
                ..Options::default()
            };
            Ok(Worker {
                id: lab.register("simulated")?,
                machine: Machine::new(options),
                job: JobId(0),
                started: Duration::ZERO,
                searched: Duration::ZERO,
                unanswered: 0,
                awaits_receipt: false,
            })
        };
        Ok(World {
            workers: (0..setup.workers).map(worker).collect::<Result<_>>()?,
            lab,
            epoch: Instant::now(),
            now: Duration::ZERO,
            events: BTreeMap::new(),
            serial: 0,
            arrivals: (0..setup.workers).collect(),
            waiting: VecDeque::new(),
            turn_free_at: Duration::ZERO,
            is_turn_due: false,
            checks: VecDeque::new(),
            free_checkers: setup.checkers,
            reuses: 0,
            scheduler_free_at: Duration::ZERO,
            rng: fastrand::Rng::with_seed(setup.seed),
            run: Run::default(),
            setup,
        })
    }

    fn clock(&self) -> Instant {
        self.epoch + self.now
    }

    fn at(&mut self, time: Duration, event: Event) {
        self.serial += 1;
        self.events.insert((time.max(self.now), self.serial), event);
    }

    /// Returns when the scheduler will have done it.
    fn occupy_scheduler(&mut self, time: Duration) -> Duration {
        self.run.scheduling += time;
        self.scheduler_free_at = self.scheduler_free_at.max(self.now) + time;
        self.scheduler_free_at
    }

    fn handle(&mut self, event: Event) -> Result<()> {
        let clock = self.clock();
        match event {
            Event::Pause(index) => {
                let worker = &self.workers[index];
                let recall_at = self.lab.recall_at(worker.id, worker.job)?;
                let is_recalled = recall_at.is_some_and(|time| time + self.setup.one_way <= clock);
                let signal = worker.machine.go_on(is_recalled)?;
                self.note(index, signal);
                return Ok(());
            }
            Event::Turn => self.is_turn_due = false,
            Event::Report(index, report) => self.take_report(index, report)?,
            Event::Ruling(parts) => {
                let (check, order, ruling) = *parts;
                self.free_checkers += 1;
                self.occupy_scheduler(TO_CONCLUDE);
                match check {
                    Check::Claim(index, in_check) => {
                        let pending = self.lab.conclude(*in_check, order, ruling, clock)?;
                        self.go_on_with(index, pending)?;
                    }
                    Check::Reuse(reuse) => {
                        self.lab.end_reuse(reuse, ruling, clock)?;
                        self.reuses -= 1;
                    }
                }
            }
        }
        self.start_checks()?;
        self.hand_out()
    }

    fn note(&mut self, index: usize, signal: Signal) {
        let (elapsed, delay, event) = match signal {
            Signal::Paused(elapsed) => (elapsed, Duration::ZERO, Event::Pause(index)),
            Signal::Done(elapsed, report) => {
                (elapsed, self.setup.one_way, Event::Report(index, report))
            }
        };
        let worker = &mut self.workers[index];
        self.run.search += elapsed - std::mem::replace(&mut worker.searched, elapsed);
        let time = worker.started + elapsed + delay;
        self.at(time, event);
    }

    fn take_report(&mut self, index: usize, report: Report) -> Result<()> {
        if self.setup.spot_checks
            && let Some(fault) = fault_in(&report, &mut self.rng)
        {
            println!("job {}: {fault}", self.run.jobs);
        }
        let findings: usize = report
            .results
            .iter()
            .map(|result| result.findings.len())
            .sum();
        self.occupy_scheduler(TO_ABSORB + TO_ABSORB_PER_FINDING * findings as u32);
        self.run.jobs += 1;
        let pending = self
            .lab
            .absorb(self.workers[index].id, report, self.clock())?;
        let worker = &mut self.workers[index];
        worker.unanswered += 1;
        worker.awaits_receipt = worker.unanswered > MAX_UNANSWERED_REPORTS;
        if !worker.awaits_receipt {
            self.arrivals.push(index);
        }
        self.go_on_with(index, pending)
    }

    fn go_on_with(&mut self, index: usize, pending: Pending) -> Result<()> {
        match self.lab.next_order(pending, self.clock())? {
            Ok((in_check, order)) => self
                .checks
                .push_back((Check::Claim(index, Box::new(in_check)), order)),
            Err(receipt) => {
                ensure!(
                    receipt.refused.is_empty(),
                    "an honest result was refused: {receipt:?}"
                );
                self.run.accepted += u64::from(receipt.accepted);
                self.run.known += u64::from(receipt.known);
                let worker = &mut self.workers[index];
                worker.unanswered -= 1;
                if std::mem::take(&mut worker.awaits_receipt) {
                    self.arrivals.push(index);
                }
            }
        }
        Ok(())
    }

    fn start_checks(&mut self) -> Result<()> {
        while self.reuses < self.setup.checkers
            && let Some((reuse, order)) = self.lab.take_reuse(self.clock())?
        {
            self.reuses += 1;
            self.checks.push_back((Check::Reuse(reuse), order));
        }
        while self.free_checkers > 0
            && let Some((check, order)) = self.checks.pop_front()
        {
            let ruling = rule_on(&order, None);
            let visits = match &ruling {
                Ruling::Right(approval) => approval.visits,
                // Where it failed is not told. A byte of a proof stands for a few visits.
                _ => order.proof.0.len() as u64,
            };
            let time = TO_START_A_CHECK + Duration::from_nanos(visits * NANOS_PER_VISIT);
            self.free_checkers -= 1;
            self.run.checking += time;
            self.at(
                self.now.max(self.scheduler_free_at) + time,
                Event::Ruling(Box::new((check, order, ruling))),
            );
        }
        Ok(())
    }

    /// Those that have just come ask at once. The others take turns, until one gets nothing.
    fn hand_out(&mut self) -> Result<()> {
        for index in std::mem::take(&mut self.arrivals) {
            if !self.ask(index, self.now)? {
                self.waiting.push_back((index, self.now));
            }
        }
        let mut is_wanted = self.now < self.turn_free_at;
        if !is_wanted {
            for _ in 0..self.waiting.len() {
                let (index, since) = self.waiting.pop_front().context("nobody waits")?;
                is_wanted = self.ask(index, since)?;
                self.waiting.extend((!is_wanted).then_some((index, since)));
                self.turn_free_at = self.scheduler_free_at;
                if !self.events.is_empty() {
                    break;
                }
            }
        }
        if is_wanted && !std::mem::replace(&mut self.is_turn_due, true) {
            self.at(self.turn_free_at, Event::Turn);
        }
        Ok(())
    }

    /// Tells whether the worker got a job.
    fn ask(&mut self, index: usize, since: Duration) -> Result<bool> {
        let is_idle =
            self.now - since >= LEASE_HOLD || (self.events.is_empty() && self.run.jobs > 0);
        let job = self
            .lab
            .lease(self.workers[index].id, is_idle, self.clock())?;
        let ready = self.occupy_scheduler(TO_LEASE);
        let Some(job) = job else {
            return Ok(false);
        };
        let worker = &mut self.workers[index];
        (worker.job, worker.searched) = (job.ticket.job, Duration::ZERO);
        worker.started = ready + self.setup.one_way;
        let signal = worker.machine.start(job)?;
        self.note(index, signal);
        Ok(true)
    }
}
