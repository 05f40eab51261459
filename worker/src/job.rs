//! Searches the tasks of one job and puts the outcomes into wire form.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use five_proof::Certificate;
use five_protocol::{Finding, Job, MAX_FINDINGS, MAX_MESSAGE_BYTES, ProofBytes, TaskResult};
use five_search::{Outcome, Solver, Task};
use tracing::warn;

/// Whatever a coordinator asks for, a job ends within this time.
const LONGEST_JOB: Duration = Duration::from_secs(3600);
/// Replaying a larger proof in vain costs more than a small sibling's own search.
const MAX_HINT_NODES: usize = 25_000;
/// The rest of a message is for the findings themselves.
const MAX_PROOF_BYTES: usize = MAX_MESSAGE_BYTES / 4 * 3;

/// Works through the tasks until one stays open, the budget is spent or `stop` is set.
pub fn search(solver: &mut Solver, job: Job, stop: &AtomicBool) -> Vec<TaskResult> {
    let deadline =
        Instant::now() + LONGEST_JOB.min(Duration::from_millis(job.budget_millis.into()));
    let mut hint_moves = job.hint_moves;
    let readable = job
        .hint_proofs
        .iter()
        .filter_map(|bytes| Certificate::from_bytes(&bytes.0).ok());
    let mut hint_proofs: Vec<Certificate> = readable.collect();
    let mut room = MAX_PROOF_BYTES;
    let mut results = Vec::new();
    for task in job.tasks {
        let fits = |proof: &&Certificate| {
            let (theirs, ours) = (proof.position(), &task.position);
            (theirs.game(), theirs.turn(), proof.winner())
                == (ours.game(), ours.turn(), task.winner)
        };
        let request = Task {
            passes: task.passes,
            time: Some(deadline.saturating_duration_since(Instant::now())),
            hint_moves: hint_moves
                .iter()
                .copied()
                .filter(|&cell| task.position.game().board.contains(cell))
                .collect(),
            hint_proofs: latest_and_smallest(hint_proofs.iter().filter(fits)),
            ..Task::new(task.position.clone(), task.winner)
        };
        let ants_before = solver.ants();
        let proof = match solver.search(&request, stop, &mut |_| {}) {
            Ok(Outcome::Proved(proof)) => proof,
            Err(unsupported) => {
                warn!("cannot search a task: {unsupported}");
                results.push(TaskResult {
                    task,
                    findings: vec![lone_finding(f32::INFINITY, 0, None)],
                });
                break;
            }
            Ok(Outcome::Open(findings)) => {
                let findings = findings.into_iter().take(MAX_FINDINGS - results.len());
                let findings = findings
                    .map(|finding| wire_form(finding, &mut room))
                    .collect();
                results.push(TaskResult { task, findings });
                break;
            }
        };
        let finding = lone_finding(0.0, solver.ants() - ants_before, packed(&proof, &mut room));
        results.push(TaskResult {
            task,
            findings: vec![finding],
        });
        if stop.load(Ordering::Relaxed) || Instant::now() >= deadline {
            break;
        }
        // The tasks that follow are this one's siblings.
        if let Some(play) = proof.root().play {
            hint_moves.retain(|&cell| cell != play);
            hint_moves.insert(0, play);
        }
        if proof.nodes().len() <= MAX_HINT_NODES {
            hint_proofs.insert(0, proof);
        }
    }
    results
}

/// The search reads in every hint that it is given, for every task, and replays only two.
fn latest_and_smallest<'a>(mut proofs: impl Iterator<Item = &'a Certificate>) -> Vec<Certificate> {
    let latest = proofs.next();
    let smallest = proofs.min_by_key(|proof| proof.nodes().len());
    latest.into_iter().chain(smallest).cloned().collect()
}

fn lone_finding(remaining: f32, ants: u64, proof: Option<ProofBytes>) -> Finding {
    let ants = ants.try_into().unwrap_or(u32::MAX);
    Finding {
        parent: None,
        step: None,
        prior: 1.0,
        remaining,
        ants,
        proof,
    }
}

fn wire_form(finding: five_search::Finding, room: &mut usize) -> Finding {
    Finding {
        parent: finding.parent,
        step: finding.step,
        prior: finding.prior,
        remaining: finding.remaining,
        ants: finding.ants,
        proof: finding.proof.and_then(|proof| packed(&proof, room)),
    }
}

/// A proof that finds no room stays in the solver's tables, and goes out with a later job.
fn packed(proof: &Certificate, room: &mut usize) -> Option<ProofBytes> {
    let bytes = proof.to_bytes();
    *room = room.checked_sub(bytes.len())?;
    Some(ProofBytes(bytes))
}
