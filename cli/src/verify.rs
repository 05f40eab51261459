//! `five verify`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use anyhow::Result;
use five_game::{Color, Game};
use five_proof::{AnyCertificate, Certificate, CheckError, CheckOptions, Checked, check};

use crate::{args, certificate_file, console, status};

const PROGRESS_INTERVAL: Duration = Duration::from_secs(5);

/// Check a certificate. Exits 0 if verified, 1 if rejected, 2 if unreadable, 3 if undecided
#[derive(clap::Args)]
pub struct Args {
    /// A certificate in the text or the binary form; - reads standard input
    file: PathBuf,
    #[arg(long, value_name = "T", value_parser = args::threads, default_value_t = args::all_cores())]
    threads: usize,
    /// Give up, as undecided, after checking this long
    #[arg(long, value_name = "S", value_parser = args::seconds)]
    seconds: Option<Duration>,
    /// The most memory for remembered positions
    #[arg(long, value_name = "MB", default_value_t = 1024)]
    memory: usize,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let certificate = certificate_file::read(&args.file)?;
    let start = Instant::now();
    let options = CheckOptions {
        threads: args.threads,
        memory_mb: args.memory,
        deadline: args.seconds.map(|seconds| start + seconds),
        ..CheckOptions::default()
    };
    let (line, status) = match with_progress(options, |options| certificate.check(options)) {
        Ok(checked) => {
            let (nodes, seconds) = (certificate.node_count(), start.elapsed().as_secs_f64());
            let Checked {
                visits,
                longest,
                omits_mirrors,
                ..
            } = checked;
            let mirrors = if omits_mirrors {
                "; mirrored replies are left out"
            } else {
                ""
            };
            (
                format!(
                    "verified: {}\n{nodes} nodes, {visits} visits, {seconds:.2} s; the longest walk has {longest} moves of the winner{mirrors}",
                    claim(&certificate)
                ),
                0,
            )
        }
        Err(error @ CheckError::Rejected { .. }) => {
            (format!("rejected: {error}"), status::REJECTED)
        }
        Err(error @ CheckError::Undecided(_)) => (format!("undecided: {error}"), status::UNKNOWN),
    };
    console::print(line)?;
    Ok(ExitCode::from(status))
}

pub fn check_with_progress(
    certificate: &Certificate,
    options: CheckOptions,
) -> Result<Checked, CheckError> {
    with_progress(options, |options| check(certificate, options))
}

/// Runs a check, and shows on standard error that a long one is alive.
pub fn with_progress(
    options: CheckOptions,
    check: impl FnOnce(&CheckOptions) -> Result<Checked, CheckError>,
) -> Result<Checked, CheckError> {
    let visits = Arc::new(AtomicU64::new(0));
    let options = CheckOptions {
        progress: Some(visits.clone()),
        ..options
    };
    let (running, ended) = mpsc::channel::<()>();
    let start = Instant::now();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while ended.recv_timeout(PROGRESS_INTERVAL) == Err(mpsc::RecvTimeoutError::Timeout) {
                let (seconds, visits) = (start.elapsed().as_secs(), visits.load(Ordering::Relaxed));
                console::note(format_args!("checking: {visits} visits in {seconds} s"));
            }
        });
        let result = check(&options);
        drop(running);
        result
    })
}

/// What was proved: a right certificate of another position is worth nothing to the reader.
fn claim(certificate: &AnyCertificate) -> String {
    let position = certificate.position();
    let Game { rule, board } = position.game();
    let stones = |color| match position.stones(color) {
        [] => "none".into(),
        stones => stones
            .iter()
            .map(ToString::to_string)
            .collect::<Vec<_>>()
            .join(","),
    };
    format!(
        "{} wins\n{rule}, board {board}, black {}, white {}, {} to move",
        certificate.winner(),
        stones(Color::Black),
        stones(Color::White),
        position.turn(),
    )
}
