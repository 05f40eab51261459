//! `five-worker`: lends this machine to a coordinator.

use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use clap::builder::RangedU64ValueParser;
use five_search::{MIN_MEMORY_MB, Options};
use five_worker::{Settings, run, stop_signal};

/// Proves five-in-a-row positions for a coordinator, until Ctrl-C
#[derive(Parser)]
#[command(name = "five-worker", version)]
struct Arguments {
    /// The coordinator, such as http://127.0.0.1:5055
    #[arg(long, value_name = "URL")]
    server: String,
    /// Search threads [default: all cores but one]
    #[arg(long, value_name = "T", value_parser = RangedU64ValueParser::<usize>::new().range(1..=1024))]
    threads: Option<usize>,
    /// Megabytes for the search's tables
    #[arg(long, value_name = "MB", default_value_t = 1024,
          value_parser = RangedU64ValueParser::<usize>::new().range(MIN_MEMORY_MB as u64..=1 << 20))]
    memory: usize,
    /// The name shown on the coordinator's pages
    #[arg(long, default_value = "anonymous")]
    name: String,
    /// A folder in which to keep this worker's identity between runs
    #[arg(long, value_name = "DIR")]
    state: Option<PathBuf>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let arguments = Arguments::parse();
    tracing_subscriber::fmt()
        .with_writer(io::stderr)
        .with_ansi(io::stderr().is_terminal())
        .with_target(false)
        .init();
    match work(arguments).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("five-worker: {error:#}");
            ExitCode::from(2)
        }
    }
}

async fn work(arguments: Arguments) -> anyhow::Result<()> {
    let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let search = Options {
        threads: arguments.threads.unwrap_or((cores - 1).max(1)),
        memory_mb: arguments.memory,
        seed: fastrand::u64(..),
        ..Options::default()
    };
    let Arguments {
        server,
        name,
        state,
        ..
    } = arguments;
    run(
        Settings {
            server,
            name,
            state,
            search,
        },
        stop_signal()?,
    )
    .await
}
