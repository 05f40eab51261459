//! Runs the checker, and says what it found.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use five_game::Map;
use five_proof::{
    AnyCertificate, Certificate, CheckError, CheckOptions, FarCertificate, check, check_far,
};
use five_protocol::{Approval, CheckOrder, ProofBytes, Ruling, Task};

use crate::approved::{Approved, OMITS_MIRRORS};
use crate::error::Error;
use crate::graph::{FarProof, NodeId, PieceId, Proof};
use crate::settings::cores;
use crate::storage::{Archive, Stored, stitch};

/// For a worker's certificate, beside the checker's own.
const CERTIFICATE_MEMORY: usize = 384 << 20;
const MAX_REASON_CHARS: usize = 400;

/// Checks a proof from anyone, on one thread and within the order's limits.
pub fn rule_on(order: &CheckOrder, stop: Option<Arc<AtomicBool>>) -> Ruling {
    rule_within(order, CheckOptions::default().memory_mb, stop)
}

/// The same with so much memory for the checker.
pub fn rule_within(order: &CheckOrder, memory_mb: usize, stop: Option<Arc<AtomicBool>>) -> Ruling {
    let options = CheckOptions {
        memory_mb,
        deadline: Some(Instant::now() + Duration::from_millis(order.max_millis.into())),
        max_visits: Some(order.max_visits),
        stop,
        ..CheckOptions::default()
    };
    match Certificate::from_bytes_within(&order.proof.0, CERTIFICATE_MEMORY) {
        Ok(certificate) => examine(&order.task, &certificate, &options),
        Err(cause) => Ruling::Wrong(format!("the proof is unreadable: {cause}")),
    }
}

/// Checks a certificate, in any frame, for the canonical `task`.
fn examine(task: &Task, certificate: &Certificate, options: &CheckOptions) -> Ruling {
    let (position, map) = certificate.position().canonical();
    if position != task.position || certificate.winner() != task.winner {
        return Ruling::Wrong("the proof is of another position or winner".to_owned());
    }
    let (mut checked, mut amended) = (check(certificate, options), None);
    // Listing mirrors runs the checker without limits, so it comes after a check within them.
    if checked.as_ref().is_ok_and(|checked| checked.omits_mirrors) {
        checked = check(amended.insert(certificate.with_mirrors_listed()), options);
    }
    let checked = match checked {
        Ok(checked) => checked,
        Err(error @ CheckError::Undecided(_)) => return Ruling::Undecided(reason(error)),
        Err(error) => return Ruling::Wrong(reason(error)),
    };
    if checked.omits_mirrors {
        return Ruling::Undecided(OMITS_MIRRORS.to_owned());
    }
    // Each pass above lowers the far cells by one level, and at level 1 they all need answers.
    if task.position.game().board.size().is_none() && checked.zone.far_level() <= task.passes {
        return Ruling::Undecided(format!(
            "the proof leaves no room for {} passes",
            task.passes
        ));
    }
    let kept = amended.as_ref().unwrap_or(certificate);
    Ruling::Right(Approval {
        zone: checked.zone.mapped(map).to_bytes(),
        play: kept.cursor().winner_move().map(|cell| map.apply(cell)),
        map: map.to_record(),
        visits: checked.visits,
        nodes: kept.nodes().len() as u32,
        amended: amended
            .as_ref()
            .map(|amended| ProofBytes(amended.to_bytes())),
    })
}

pub fn reason(error: CheckError) -> String {
    let reason = match error {
        CheckError::Undecided(cause) => format!("the proof could not be checked: {cause}"),
        cause => format!("the proof fails its check: {cause}"),
    };
    reason.chars().take(MAX_REASON_CHARS).collect()
}

pub fn approve_far(certificate: &FarCertificate, options: &CheckOptions) -> Result<(), Error> {
    (check_far(certificate, options).map(drop)).map_err(|error| Error::Refused(reason(error)))
}

pub fn recheck_far(proof: &FarProof, bytes: &[u8]) -> Result<(), Error> {
    let options = CheckOptions {
        threads: cores(),
        ..CheckOptions::default()
    };
    match AnyCertificate::read(bytes).map_err(Error::refused)? {
        AnyCertificate::Far(found) if FarProof::of(&found, proof.piece) == *proof => {
            approve_far(&found, &options)
        }
        _ => Err(Error::refused("the proof is of another position or winner")),
    }
}

/// For the operator's certificates and the stored ones, which get all the time that they need.
pub fn approve(
    task: &Task,
    certificate: &Certificate,
    options: &CheckOptions,
) -> Result<Approved, Error> {
    match examine(task, certificate, options) {
        Ruling::Right(approval) => Approved::new(approval, certificate.to_bytes()),
        Ruling::Wrong(reason) | Ruling::Undecided(reason) => Err(Error::Refused(reason)),
    }
}

pub fn recheck_piece(task: &Task, piece: PieceId, bytes: Vec<u8>) -> Result<Proof, Error> {
    let certificate = Certificate::read(&bytes[..]).map_err(Error::refused)?;
    let approved = approve(task, &certificate, &CheckOptions::default())?;
    Ok(approved.as_it_was()?.proof(piece))
}

pub fn recheck_reuse(
    archive: &Archive,
    task: &Task,
    neighbour: NodeId,
    map: Map,
) -> Result<Proof, Error> {
    let certificate = stitch(archive, neighbour, map, task.position.clone())?;
    approve(task, &certificate, &CheckOptions::default())?.reused(neighbour, map)
}
