//! Seeks the proof that a task's winner cannot win.

use std::sync::atomic::AtomicBool;
use std::time::Instant;

use five_draws::Claims;
use five_protocol::{
    Defence, Effort, Finding, MAX_REFUTATION_BYTES, ProofBytes, Report, TaskResult, Ticket,
};
use five_search::{Limits, Unsolved};

use crate::job::{budget_of, lone_finding};
use crate::memory::Allowance;

/// A test may limit it by `ants`, in place of the ticket's budget.
pub fn refute(ticket: Ticket, defence: Defence, ants: Option<u64>) -> Report {
    let limits = Limits::new(ants.is_none().then(|| budget_of(&ticket)), ants);
    refute_within(
        ticket,
        defence,
        limits,
        Allowance::AMPLE,
        &AtomicBool::new(false),
    )
}

pub(crate) fn refute_within(
    ticket: Ticket,
    defence: Defence,
    limits: Limits,
    allowance: Allowance,
    stop: &AtomicBool,
) -> Report {
    let (started, mut effort) = (Instant::now(), Effort::default());
    let result = ticket.tasks.first().map(|task| {
        let claims = Claims::at_any_cost(&task.position, task.winner.into(), allowance.claims_mb());
        let found = claims.map_or(Err(Unsolved::Memory), |mut claims| {
            if defence == Defence::Blockade {
                claims.keep_to_blockades();
            }
            let sought = claims.seek(task.winner, limits, stop);
            (effort.nodes, effort.ants) = (claims.nodes(), claims.ants());
            sought?;
            (claims.certificate(task.winner.into()))
                .filter(|it| it.nodes().memory() <= MAX_REFUTATION_BYTES)
                .map(|certificate| certificate.to_bytes())
                .filter(|bytes| bytes.len() <= allowance.report_proofs())
                .ok_or(Unsolved::Memory)
        });
        let findings = vec![finding_of(found, effort.ants)];
        TaskResult { findings }
    });
    effort.millis = started.elapsed().as_millis().try_into().unwrap_or(u32::MAX);
    Report {
        results: Vec::from_iter(result),
        ticket,
        effort,
    }
}

fn finding_of(found: Result<Vec<u8>, Unsolved>, ants: u64) -> Finding {
    let ended = lone_finding(f32::INFINITY, ants);
    match found {
        Ok(bytes) => Finding {
            proof: Some(ProofBytes(bytes)),
            ..lone_finding(0.0, ants)
        },
        Err(Unsolved::NoMoves) => Finding {
            prior: 0.0,
            ..ended
        },
        Err(Unsolved::Memory) => ended,
        Err(_) => lone_finding(ants.max(1) as f32, ants),
    }
}
