//! `five verify`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use anyhow::Result;
use five_game::{Color, Colors, Game, Position};
use five_proof::{Certificate, CertificateFile, CheckError, CheckOptions, Checked, check};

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
    /// The most memory for what the check remembers
    #[arg(long, value_name = "MB", default_value_t = 1024)]
    memory: usize,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let certificate = certificate_file::read_any(&args.file)?;
    let start = Instant::now();
    let options = CheckOptions {
        threads: args.threads,
        memory_mb: args.memory,
        deadline: args.seconds.map(|seconds| start + seconds),
        ..CheckOptions::default()
    };
    let checked = with_progress(options, |options| match &certificate {
        CertificateFile::Win(win) => (win.check(options)).map(|checked| {
            (
                format!("{} wins", win.winner()),
                checked.visits,
                remarks(&checked),
            )
        }),
        CertificateFile::Draw(draw) => {
            (draw.check(options)).map(|visits| (no_win(draw.cannot_win()), visits, String::new()))
        }
    });
    let (line, status) = match checked {
        Ok((claim, visits, remarks)) => {
            let (nodes, seconds) = (certificate.node_count(), start.elapsed().as_secs_f64());
            let position = describe(certificate.position());
            let counts = format!("{nodes} nodes, {visits} visits, {seconds:.2} s");
            (
                format!("verified: {claim}\n{position}\n{counts}{remarks}"),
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

fn remarks(checked: &Checked) -> String {
    let mirrors = match checked.omits_mirrors {
        true => "; mirrored replies are left out",
        false => "",
    };
    format!(
        "; the longest walk has {} moves of the winner{mirrors}",
        checked.longest
    )
}

/// For one or both colours that cannot win.
pub fn no_win(colors: Colors) -> String {
    match colors.names().as_slice() {
        [color] => format!("{color} cannot win"),
        _ => "draw".to_owned(),
    }
}

pub fn check_with_progress(
    certificate: &Certificate,
    options: CheckOptions,
) -> Result<Checked, CheckError> {
    with_progress(options, |options| check(certificate, options))
}

/// Runs a check, and shows on standard error that a long one is alive.
pub fn with_progress<T>(options: CheckOptions, check: impl FnOnce(&CheckOptions) -> T) -> T {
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

/// A right certificate of another position is worth nothing to the reader.
fn describe(position: &Position) -> String {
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
        "{rule}, board {board}, black {}, white {}, {} to move",
        stones(Color::Black),
        stones(Color::White),
        position.turn(),
    )
}
