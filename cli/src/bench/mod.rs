//! `five bench`. docs/benchmark.md gives the method.

mod attempt;
mod json;
mod memory;
mod peer;
mod proofs;
mod suite;
mod summary;
mod table;
mod ticker;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use five_game::{Outcome, Rule};
use five_search::{Limits, Options};
use five_tables::Row;

use self::attempt::{Attempt, Verdict};
use self::peer::{Answer, Peer};
use self::proofs::ProofFolder;
use self::suite::Suite;
use self::summary::Report;
use self::table::Table;
use crate::args::{self, KindArgs, SearchArgs};
use crate::{console, status};

const LEAST_MEMORY_MB: u64 = five_search::MIN_MEMORY_MB as u64;
const MAX_MEMORY_MB: u64 = 1 << 20;

/// Time the search on a set of positions, alone or beside another engine
#[derive(clap::Args)]
pub struct Args {
    /// A table with the columns rule, size and moves (or black, white and turn), and perhaps id,
    /// winner and class; - reads standard input [default: a built-in set of openings]
    file: Option<PathBuf>,
    /// Run the built-in hard set, whose positions take seconds to minutes each
    #[arg(long, conflicts_with = "file")]
    hard: bool,
    /// Run only the rows of these classes
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    class: Vec<String>,
    /// Run only the rows of these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    rule: Vec<Rule>,
    /// The limit for each position, which is 600 by default with --hard
    #[arg(long, value_name = "S", value_parser = positive_seconds, default_value = "10")]
    #[arg(default_value_if("hard", "true", "600"))]
    seconds: Duration,
    /// Limit each position by ants instead, on one thread, and print the nodes as a fingerprint
    #[arg(long, value_name = "N", conflicts_with_all = ["seconds", "threads", "peer"])]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    ants: Option<u64>,
    /// Threads for the search, the check and the peer
    #[arg(long, value_name = "T", value_parser = args::threads, default_value_t = 1)]
    threads: usize,
    /// The most memory for the search's tables
    #[arg(long, value_name = "MB", default_value_t = 2048)]
    #[arg(value_parser = clap::value_parser!(u64).range(LEAST_MEMORY_MB..=MAX_MEMORY_MB))]
    memory: u64,
    #[command(flatten)]
    search: SearchArgs,
    #[command(flatten)]
    kind: KindArgs,
    /// Keep each text certificate in this folder, named after its row's id
    #[arg(long, value_name = "DIR")]
    proofs: Option<PathBuf>,
    /// Also run this Gomocup-protocol engine on each row, up to its first mate announcement
    #[arg(long, value_name = "PATH")]
    peer: Option<PathBuf>,
    /// The memory that the peer is told it may use
    #[arg(long, value_name = "MB", default_value_t = 64, requires = "peer")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=MAX_MEMORY_MB))]
    peer_memory: u64,
    /// Print one JSON object at the end; the rows go to standard error as they finish
    #[arg(long)]
    json: bool,
}

/// What the programs made of one row.
struct Measured<'a> {
    row: &'a Row,
    own: Attempt,
    /// The error says how the peer failed.
    peer: Option<Result<Answer, String>>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let rows = match &args.file {
        Some(path) => five_tables::read(path)?,
        None if args.hard => suite::hard_set(),
        None => suite::openings(),
    };
    let suite = Suite::select(rows, &args.class, &args.rule)?;
    let peer = args.peer.as_deref().map(|program| Peer {
        program,
        threads: args.threads,
        memory_mb: args.peer_memory,
        limit: args.seconds,
    });
    if let Some(peer) = &peer {
        peer.try_out(&suite.rows)?;
    }
    let proofs = args
        .proofs
        .as_deref()
        .map(|path| {
            ProofFolder::new(
                path,
                &suite.rows,
                &[args.file.as_deref(), args.peer.as_deref()],
            )
        })
        .transpose()?;

    let table = Table::new(&suite.rows, peer.is_some());
    let show = |line: String| {
        if args.json {
            console::note(line);
            return Ok(());
        }
        console::print(line)
    };
    show(table::settings(&args, &suite))?;
    show(table.row_heading())?;
    attempt::warm_up();
    let mut results = Vec::new();
    for row in &suite.rows {
        let result = measure(row, &args, peer.as_ref(), proofs.as_ref())?;
        show(table.row(&result))?;
        results.push(result);
    }

    let report = Report::new(&results, args.limits().time);
    if args.json {
        console::print(json::report(&args, &results, &report))?;
    } else {
        console::print(table.summary(&report))?;
    }
    Ok(exit_status(&results))
}

impl Args {
    fn options(&self) -> Options {
        Options {
            threads: self.threads,
            memory_mb: self.memory as usize,
            seed: self.search.seed,
            without: self.search.without.clone(),
            by: self.kind.by,
            ..Options::default()
        }
    }

    fn limits(&self) -> Limits {
        Limits::new(self.ants.is_none().then_some(self.seconds), self.ants)
    }
}

/// The programs take turns row by row, so that a change in the machine's load hits both.
fn measure<'a>(
    row: &'a Row,
    args: &Args,
    peer: Option<&Peer>,
    proofs: Option<&ProofFolder>,
) -> Result<Measured<'a>> {
    let (own, certificate) = ticker::during(&row.id, || {
        attempt::prove(&row.position, args.options(), args.limits())
    })
    .with_context(|| row.id.clone())?;
    if let (Some(proofs), Some(certificate)) = (proofs, certificate) {
        proofs.keep(row, &certificate)?;
    }
    let peer = peer.map(|peer| {
        // A proof outranks the row's label, so the peer is never asked for a win that is not there.
        let proved = own.proof().map(|proof| proof.outcome);
        let winner =
            (proved.or(row.outcome).and_then(Outcome::winner)).unwrap_or(row.position.turn());
        ticker::during(&format!("{}, the peer", row.id), || peer.ask(row, winner))
            .map_err(|error| format!("{error:#}"))
    });
    Ok(Measured { row, own, peer })
}

fn exit_status(results: &[Measured]) -> ExitCode {
    let mut code = 0;
    for Measured { row, peer, .. } in results {
        if let Some(Err(cause)) = peer {
            console::note(format_args!("error: {}: the peer failed: {cause}", row.id));
            code = status::BAD_INPUT;
        }
    }
    for Measured { row, own, .. } in results {
        if let Verdict::Refused(cause) = &own.verdict {
            console::note(format_args!(
                "error: {}: the certificate did not pass the checker: {cause}",
                row.id
            ));
            code = status::REJECTED;
        }
    }
    ExitCode::from(code)
}

impl Measured<'_> {
    fn contradicts_row(&self) -> bool {
        let proved = self.own.proof().map(|proof| proof.outcome);
        matches!((proved, self.row.outcome), (Some(proved), Some(listed)) if proved != listed)
    }
}

fn positive_seconds(text: &str) -> Result<Duration, String> {
    args::seconds(text)
        .ok()
        .filter(|limit| !limit.is_zero())
        .ok_or_else(|| "expected a number of seconds above 0".into())
}
