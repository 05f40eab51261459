//! `five solve`.

use std::process::ExitCode;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use five_proof::{Certificate, CheckOptions};
use five_search::{Forecast, Limits, Options, Progress, Solver, Unsolved};

use crate::args::{self, GameArgs, KindArgs, PositionArgs, SearchArgs};
use crate::progress::SearchProgress;
use crate::report::{Length, ReportArgs, Reporter};
use crate::{console, verify};

/// A quick search for the shortest win shows no steps.
const SILENCE: Duration = Duration::from_millis(500);
const TIME_TO_SHORTEN: Duration = Duration::from_secs(10);
const LEAST_MEMORY_MB: u64 = 32;
const MAX_MEMORY_MB: u64 = 1 << 20;
/// The program itself, its stacks and its buffers.
const PROGRAM_MB: usize = 16;

/// Search in this process for either side's win. Exits 0 if proved, 3 if unknown
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    position: PositionArgs,
    #[command(flatten)]
    game: GameArgs,
    /// Give up, as unknown, after searching this long
    #[arg(long, value_name = "S", value_parser = args::seconds)]
    seconds: Option<Duration>,
    #[arg(long, value_name = "T", value_parser = args::threads, default_value_t = args::all_cores())]
    threads: usize,
    /// The most memory to use
    #[arg(long, value_name = "MB", default_value_t = 2048)]
    #[arg(value_parser = clap::value_parser!(u64).range(LEAST_MEMORY_MB..=MAX_MEMORY_MB))]
    memory: u64,
    #[command(flatten)]
    search: SearchArgs,
    #[command(flatten)]
    kind: KindArgs,
    /// Then seek the win with the fewest moves against the longest defence, for the rest of
    /// --seconds or else for 10 s
    #[arg(long)]
    shortest: bool,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let position = args.position.unfinished(&args.game)?;
    let reporter = Reporter::new(&args.report, &[args.position.path(&args.game)])?;
    let start = Instant::now();
    let memory_mb = args.memory as usize - PROGRAM_MB;
    let mut solver = Solver::new(Options {
        threads: args.threads,
        memory_mb,
        seed: args.search.seed,
        without: args.search.without,
        by: args.kind.by,
        ..Options::default()
    });
    let mut bar = SearchProgress::new();
    let result = solver.solve(
        &position,
        Limits::new(args.seconds, None),
        &AtomicBool::new(false),
        &mut |progress| show(&mut bar, progress, start.elapsed() * args.threads as u32),
    );
    drop(bar);
    let mut length = None;
    let result = result.map(|certificate| {
        if !args.shortest {
            return certificate;
        }
        let time = args.seconds.map_or(TIME_TO_SHORTEN, |limit| {
            limit.saturating_sub(start.elapsed())
        });
        let (certificate, found) = shorten(&mut solver, certificate, time);
        length = found;
        certificate
    });
    let nodes = solver.nodes();
    drop(solver);

    let proof = match result {
        Ok(certificate) => {
            let options = CheckOptions {
                threads: args.threads,
                memory_mb: memory_mb / 4,
                ..CheckOptions::default()
            };
            verify::check_with_progress(&certificate, options).context(
                "the search's certificate did not pass the checker, so there is no verdict",
            )?;
            Some(certificate.into())
        }
        Err(Unsolved::Unsupported(cause)) => return Err(cause.into()),
        Err(cause) => {
            console::note(cause);
            None
        }
    };
    reporter
        .with_kind(args.kind.by, length)
        .finish(proof.as_ref(), nodes, start.elapsed())
}

fn shorten(
    solver: &mut Solver,
    certificate: Certificate,
    time: Duration,
) -> (Certificate, Option<Length>) {
    let (limits, start) = (Limits::new(Some(time), None), Instant::now());
    let result = solver.shorten(
        certificate.clone(),
        limits,
        &AtomicBool::new(false),
        &mut |best| {
            if start.elapsed() >= SILENCE {
                console::note(format_args!(
                    "a win in {} moves; none in fewer than {}",
                    best.moves, best.at_least
                ));
            }
        },
    );
    match result {
        Ok(best) => {
            let length = Length {
                moves: best.moves,
                at_least: best.at_least,
            };
            (best.certificate, Some(length))
        }
        Err(cause) => {
            console::note(cause);
            (certificate, None)
        }
    }
}

fn show(bar: &mut SearchProgress, progress: &Progress, spent: Duration) {
    let best = (progress.best).map_or(String::new(), |point| format!(", mostly below {point}"));
    let facts = format!(
        "seeking {}'s win{best}; {} positions",
        progress.winner, progress.nodes
    );
    bar.forecast(
        Forecast::new(spent, progress.ants, progress.remaining),
        spent,
        &facts,
    );
}
