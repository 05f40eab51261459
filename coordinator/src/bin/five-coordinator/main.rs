//! `five-coordinator`: serves a data folder, looks after one, or checks proofs for one.

mod answers;
mod campaign;
mod check;
mod import;
mod maintenance;
mod merge;
mod place;
mod serve;
mod steer;

use std::env::{self, VarError};
use std::io;
use std::process::ExitCode;

use clap::Parser;
use tracing_subscriber::filter::{LevelFilter, Targets};

/// Sled makes and frees many small blocks for each read, on which the system's spends a fifth of a query.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const OPERATOR_VARIABLE: &str = "FIVE_ADMIN_TOKEN";
const CHECKER_VARIABLE: &str = "FIVE_CHECKER_TOKEN";

/// Keeps the game graph, hands positions to workers and checks their proofs
#[derive(Parser)]
#[command(name = "five-coordinator", version)]
enum Command {
    Serve(serve::Args),
    Steer(steer::Args),
    Campaign(campaign::Args),
    Import(import::Args),
    Merge(merge::Merge),
    Mirror(merge::Mirror),
    Backup(maintenance::Backup),
    Restore(maintenance::Restore),
    Audit(maintenance::Audit),
    Check(check::Args),
}

fn main() -> ExitCode {
    let command = five_console::arguments();
    five_console::start_log(Targets::new().with_default(LevelFilter::INFO));
    let result = match command {
        Command::Serve(args) => serve::run(args),
        Command::Steer(args) => steer::run(args),
        Command::Campaign(args) => campaign::run(args),
        Command::Import(args) => import::run(args),
        Command::Merge(args) => args.run(),
        Command::Mirror(args) => args.run(),
        Command::Backup(args) => args.run(),
        Command::Restore(args) => args.run(),
        Command::Audit(args) => args.run(),
        Command::Check(args) => check::run(args),
    };
    result.unwrap_or_else(|error| {
        five_console::note(format_args!("five-coordinator: {error:#}"));
        ExitCode::from(2)
    })
}

fn secret_in(variable: &str) -> anyhow::Result<Option<String>> {
    match env::var(variable) {
        // It is often filled from a file, as that was saved.
        Ok(secret) => Ok(Some(five_files::text(secret.as_bytes()).into_owned())),
        Err(VarError::NotPresent) => Ok(None),
        Err(VarError::NotUnicode(_)) => anyhow::bail!("{variable} must be printable ASCII"),
    }
}

/// Catches Ctrl-C and SIGTERM from now on. The future completes at the first of them.
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let (mut interrupt, mut terminate) = {
        use tokio::signal::unix::{SignalKind, signal};
        (
            signal(SignalKind::interrupt())?,
            signal(SignalKind::terminate())?,
        )
    };
    #[cfg(windows)]
    let (mut interrupt, mut terminate) = {
        use tokio::signal::windows::{ctrl_c, ctrl_close};
        (ctrl_c()?, ctrl_close()?)
    };
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}
