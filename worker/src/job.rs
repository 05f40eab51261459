//! Searches the tasks of one job and puts the outcomes into wire form.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use five_proof::{Certificate, MAX_PASSES};
use five_protocol::{Effort, Finding, Job, MAX_FINDINGS, ProofBytes, Report, TaskResult, Ticket};
use five_search::{Outcome, Solver, Task, Unsupported};
use tracing::warn;

use crate::hints::Hints;
use crate::memory::{Allowance, MEMORY_PER_PROOF_BYTE};

/// Whatever a coordinator asks for, a job's budget lies between these.
pub(crate) const SHORTEST_JOB: Duration = Duration::from_millis(10);
const LONGEST_JOB: Duration = Duration::from_secs(3600);
/// The guess for a position whose proof found no room in the report.
const NEARLY_PROVED: f32 = 1.0;

/// A solver with its clock, which a simulation replaces.
pub trait Searcher {
    fn solver(&self) -> &Solver;
    fn search(&mut self, task: Task) -> Result<Outcome, Unsupported>;
    /// Since the job began.
    fn elapsed(&self) -> Duration;
    fn is_stopped(&self) -> bool;
}

pub struct RealTime<'a> {
    pub solver: &'a mut Solver,
    pub stop: &'a AtomicBool,
    pub started: Instant,
}

impl Searcher for RealTime<'_> {
    fn solver(&self) -> &Solver {
        self.solver
    }

    fn search(&mut self, task: Task) -> Result<Outcome, Unsupported> {
        self.solver.search(&task, self.stop, &mut |_| {})
    }

    fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}

/// Works through the tasks until one stays open, the budget is spent or the searcher is stopped.
pub fn work(searcher: &mut impl Searcher, job: Job) -> Report {
    work_within(searcher, job, Allowance::AMPLE)
}

pub(crate) fn work_within(searcher: &mut impl Searcher, job: Job, allowance: Allowance) -> Report {
    let counts = |solver: &Solver| (solver.nodes(), solver.ants());
    let before = counts(searcher.solver());
    let results = job.ticket.tasks.first().map_or(Vec::new(), |first| {
        let hints = Hints::read(first, job.hint_moves, job.hint_proofs, allowance.hint());
        search(searcher, &job.ticket, hints, allowance.report_proofs())
    });
    let after = counts(searcher.solver());
    Report {
        ticket: job.ticket,
        effort: Effort {
            nodes: after.0 - before.0,
            ants: after.1 - before.1,
            millis: searcher
                .elapsed()
                .as_millis()
                .try_into()
                .unwrap_or(u32::MAX),
        },
        results,
    }
}

fn search(
    searcher: &mut impl Searcher,
    ticket: &Ticket,
    mut hints: Hints,
    proof_bytes: usize,
) -> Vec<TaskResult> {
    let budget = budget_of(ticket);
    let (mut results, mut room) = (Vec::new(), proof_bytes);
    for task in &ticket.tasks {
        let request = Task {
            passes: task.passes,
            time: Some(budget.saturating_sub(searcher.elapsed())),
            hint_moves: hints.moves_for(task),
            hint_proofs: hints.proofs_for(task),
            model: hints.take_model(),
            proof_memory: room * MEMORY_PER_PROOF_BYTE,
            ..Task::new(task.position.clone(), task.winner)
        };
        let ants_before = searcher.solver().ants();
        let outcome = match task.passes {
            ..=MAX_PASSES => searcher.search(request).map_err(|cause| cause.to_string()),
            passes => Err(format!("no proof has room for {passes} passes")),
        };
        let (findings, proof) = match outcome {
            Ok(Outcome::Proved(proof)) => {
                let ants = searcher.solver().ants() - ants_before;
                (
                    vec![with_proof(lone_finding(0.0, ants), &proof, &mut room)],
                    Some(proof),
                )
            }
            Ok(Outcome::Open(findings)) => {
                let findings = findings.into_iter().take(MAX_FINDINGS - results.len());
                (
                    findings
                        .map(|finding| wire_form(finding, &mut room))
                        .collect(),
                    None,
                )
            }
            Err(cause) => {
                warn!("job {:016x}: cannot search a task: {cause}", ticket.job.0);
                (vec![lone_finding(f32::INFINITY, 0)], None)
            }
        };
        results.push(TaskResult { findings });
        // With little room left, the next proof would be split although it fits a report of its own.
        let may_go_on =
            room > proof_bytes / 2 && !searcher.is_stopped() && searcher.elapsed() < budget;
        match proof {
            Some(proof) if may_go_on => hints.learn(proof),
            _ => break,
        }
    }
    results
}

pub(crate) fn budget_of(ticket: &Ticket) -> Duration {
    Duration::from_millis(ticket.budget_millis.into()).clamp(SHORTEST_JOB, LONGEST_JOB)
}

pub(crate) fn lone_finding(remaining: f32, ants: u64) -> Finding {
    Finding {
        parent: None,
        step: None,
        prior: 1.0,
        remaining,
        ants: ants.try_into().unwrap_or(u32::MAX),
        proof: None,
    }
}

fn wire_form(finding: five_search::Finding, room: &mut usize) -> Finding {
    let plain = Finding {
        parent: finding.parent,
        step: finding.step,
        prior: finding.prior,
        remaining: finding.remaining,
        ants: finding.ants,
        proof: None,
    };
    match finding.proof {
        Some(proof) => with_proof(plain, &proof, room),
        None => plain,
    }
}

/// A proof that finds no room stays in the solver's tables, and goes out with a later job.
fn with_proof(mut finding: Finding, proof: &Certificate, room: &mut usize) -> Finding {
    let bytes = proof.to_bytes();
    match room.checked_sub(bytes.len()) {
        Some(left) => (finding.proof, *room) = (Some(ProofBytes(bytes)), left),
        None => finding.remaining = NEARLY_PROVED,
    }
    finding
}

#[cfg(test)]
mod tests {
    use five_game::{Color, Game, Position};
    use five_proof::{CheckOptions, check};
    use five_protocol::JobId;
    use five_search::Options;

    use super::*;

    #[test]
    fn a_proof_that_does_not_fit_its_report_goes_in_parts() {
        let task = five_protocol::Task {
            position: Position::parse(Game::default(), "h8a1").unwrap(),
            winner: Color::Black,
            passes: 0,
        };
        let hints = Hints::read(&task, Vec::new(), Vec::new(), 0);
        let ticket = Ticket {
            job: JobId(1),
            tasks: vec![task],
            budget_millis: u32::MAX,
            seal: [0; 16],
        };
        let mut searcher = RealTime {
            solver: &mut Solver::new(Options::default()),
            stop: &AtomicBool::new(false),
            started: Instant::now(),
        };
        let findings = &search(&mut searcher, &ticket, hints, 200_000)[0].findings;
        let [root, play, replies @ ..] = &findings[..] else {
            panic!("{findings:?}")
        };
        assert!(root.proof.is_none() && play.proof.is_none() && play.step.is_some());
        assert!(
            replies
                .iter()
                .all(|reply| reply.parent == Some(1) && reply.remaining <= NEARLY_PROVED)
        );
        let proofs: Vec<&ProofBytes> = replies.iter().flat_map(|reply| &reply.proof).collect();
        assert!((1..replies.len()).contains(&proofs.len()));
        for bytes in proofs {
            check(
                &Certificate::from_bytes(&bytes.0).unwrap(),
                &CheckOptions::default(),
            )
            .unwrap();
        }
    }
}
