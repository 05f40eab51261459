//! One measured search and check.

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use anyhow::Result;
use five_draws::{Decider, Finding};
use five_game::{Colors, Game, Outcome, Position};
use five_proof::{CertificateFile, CheckError, CheckOptions};
use five_search::{By, Limits, MIN_MEMORY_MB, Options, Solver, Unsolved};

use super::memory::Watch;

pub struct Attempt {
    pub verdict: Verdict,
    /// From making the solver to holding the certificate.
    pub search_time: Duration,
    pub nodes: u64,
    pub ants: u64,
    pub peak_bytes: Option<u64>,
}

pub enum Verdict {
    Proved(Proof),
    Unknown(Unsolved),
    Refused(CheckError),
}

/// The measures of a checked certificate.
pub struct Proof {
    pub outcome: Outcome,
    pub check_time: Duration,
    pub nodes: u64,
    /// Its size as a `.five` file.
    pub bytes: u64,
}

impl Attempt {
    pub fn proof(&self) -> Option<&Proof> {
        match &self.verdict {
            Verdict::Proved(proof) => Some(proof),
            _ => None,
        }
    }

    pub fn verdict_name(&self) -> String {
        match &self.verdict {
            Verdict::Proved(proof) => Outcome::verdict_name(Some(proof.outcome)).into(),
            Verdict::Unknown(_) => "unknown".into(),
            Verdict::Refused(_) => "refused".into(),
        }
    }
}

/// Builds the tables that a process makes once, which are start-up and not the first row's work.
pub fn warm_up() {
    let options = Options {
        memory_mb: MIN_MEMORY_MB,
        ..Options::default()
    };
    let _ = Solver::new(options).solve(
        &Position::empty(Game::default()),
        Limits::new(None, Some(10)),
        &AtomicBool::new(false),
        &mut |_| {},
    );
}

/// Searches with a fresh solver. The certificate comes back only if it passed the checker.
pub fn prove(
    position: &Position,
    mut options: Options,
    limits: Limits,
) -> Result<(Attempt, Option<CertificateFile>)> {
    let check_options = CheckOptions {
        threads: options.threads,
        memory_mb: options.memory_mb / 4,
        ..CheckOptions::default()
    };
    let watch = Watch::start();
    let start = Instant::now();
    let mut decider = match options.by == By::Any && options.without.is_empty() {
        true => Decider::new(position, Colors::NONE, options.memory_mb / 2),
        false => Decider::for_wins(position),
    };
    options.memory_mb /= if decider.seeks_draw() { 2 } else { 1 };
    let mut solver = Solver::new(options);
    let found = match decider.run(&mut solver, limits, &AtomicBool::new(false), &mut |_| {}) {
        Finding::Win(win) => Ok(CertificateFile::from(win)),
        Finding::Draw(draw) => Ok(CertificateFile::Draw(draw)),
        Finding::Unknown(cause, _) => Err(cause),
    };
    let search_time = start.elapsed();
    let (nodes, ants) = (solver.nodes() + decider.nodes(), decider.ants());
    drop((solver, decider));

    let (verdict, certificate) = match found {
        Err(cause) => (Verdict::Unknown(cause), None),
        // The peer is cut off at the limit, so a late proof does not count either.
        Ok(_) if limits.time.is_some_and(|limit| search_time > limit) => {
            (Verdict::Unknown(Unsolved::Limit), None)
        }
        Ok(certificate) => judge(certificate, &check_options)?,
    };
    let attempt = Attempt {
        verdict,
        search_time,
        nodes,
        ants,
        peak_bytes: watch.and_then(Watch::peak_bytes),
    };
    Ok((attempt, certificate))
}

fn judge(
    certificate: CertificateFile,
    options: &CheckOptions,
) -> Result<(Verdict, Option<CertificateFile>)> {
    let start = Instant::now();
    let checked = match &certificate {
        CertificateFile::Win(win) => win.check(options).map(drop),
        CertificateFile::Draw(draw) => draw.check(options).map(drop),
    };
    if let Err(cause) = checked {
        return Ok((Verdict::Refused(cause), None));
    }
    let check_time = start.elapsed();
    let mut packed = Vec::new();
    certificate.write_packed(&mut packed)?;
    let proof = Proof {
        outcome: certificate.outcome().expect("it is a win or a draw"),
        check_time,
        nodes: certificate.node_count() as u64,
        bytes: packed.len() as u64,
    };
    Ok((Verdict::Proved(proof), Some(certificate)))
}
