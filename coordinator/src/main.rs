//! `five-coordinator`: serves a data folder, or imports a certificate into it.

use std::env::{self, VarError};
use std::fs::File;
use std::io::{self, BufReader, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, bail};
use clap::{Args, Parser, value_parser};
use five_coordinator::{Coordinator, Error, OperatorToken, Settings};
use five_proof::Certificate;
use tokio::net::TcpListener;
use tracing::info;

const TOKEN_VARIABLE: &str = "FIVE_ADMIN_TOKEN";

/// Keeps the game graph, hands positions to workers and checks their proofs
#[derive(Parser)]
#[command(name = "five-coordinator", version)]
enum Command {
    /// Serve workers and the public routes until Ctrl-C
    ///
    /// The operator's token is FIVE_ADMIN_TOKEN or, without that, the one kept in DIR/admin-token.
    Serve(Serve),
    /// Check a certificate and store it (exit 1 if it is rejected)
    Import {
        /// The data folder, made if it is missing
        #[arg(long, value_name = "DIR")]
        data: PathBuf,
        file: PathBuf,
    },
}

#[derive(Args)]
struct Serve {
    /// The data folder, made if it is missing
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    /// The address to listen on; port 0 takes a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:5055")]
    listen: String,
    /// The budget of the longest job
    #[arg(long, value_name = "MS", value_parser = value_parser!(u64).range(1..=3_600_000),
          default_value_t = Settings::default().job_budget.as_millis() as u64)]
    job_millis: u64,
    /// How long a silent worker keeps its job
    #[arg(long, value_name = "S", value_parser = value_parser!(u64).range(1..=86_400),
          default_value_t = Settings::default().lease_timeout.as_secs())]
    lease_seconds: u64,
}

fn main() -> ExitCode {
    let command = Command::parse();
    tracing_subscriber::fmt()
        .with_writer(io::stderr)
        .with_ansi(io::stderr().is_terminal())
        .with_target(false)
        .init();
    let result = match command {
        Command::Serve(arguments) => serve(arguments),
        Command::Import { data, file } => import(&data, &file),
    };
    result.unwrap_or_else(|error| {
        eprintln!("five-coordinator: {error:#}");
        ExitCode::from(2)
    })
}

#[tokio::main]
async fn serve(arguments: Serve) -> anyhow::Result<ExitCode> {
    let mut settings = Settings::default();
    settings.job_budget = Duration::from_millis(arguments.job_millis);
    settings.lease_timeout = Duration::from_secs(arguments.lease_seconds);
    let coordinator = Coordinator::open(&arguments.data, settings)?;
    let token = match env::var(TOKEN_VARIABLE) {
        Ok(secret) => OperatorToken::new(&secret).context(TOKEN_VARIABLE)?,
        Err(VarError::NotPresent) => OperatorToken::kept_in(&arguments.data)?,
        Err(VarError::NotUnicode(_)) => bail!("{TOKEN_VARIABLE} must be printable ASCII"),
    };
    let listener = TcpListener::bind(&arguments.listen).await;
    let listener = listener.with_context(|| format!("cannot listen on {}", arguments.listen))?;
    #[cfg(unix)]
    let mut terminate = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    #[cfg(windows)]
    let mut terminate = tokio::signal::windows::ctrl_close()?;
    let stop = async {
        tokio::select! {
            _ = tokio::signal::ctrl_c() => {}
            _ = terminate.recv() => {}
        }
    };
    info!("listening on http://{}", listener.local_addr()?);
    five_coordinator::serve(coordinator, listener, Some(token), stop).await?;
    info!("stopped");
    Ok(ExitCode::SUCCESS)
}

fn import(data: &Path, file: &Path) -> anyhow::Result<ExitCode> {
    let read = || anyhow::Ok(Certificate::read(BufReader::new(File::open(file)?))?);
    let certificate = read().with_context(|| format!("cannot read {}", file.display()))?;
    match Coordinator::open(data, Settings::default())?.import(certificate) {
        Ok(()) => Ok(ExitCode::SUCCESS),
        Err(Error::Refused(reason)) => {
            eprintln!("five-coordinator: {reason}");
            Ok(ExitCode::FAILURE)
        }
        Err(error) => Err(error.into()),
    }
}
