//! `five-coordinator merge` and `five-coordinator mirror`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use five_coordinator::{Database, Error, Merged, Origin, Remote};
use tracing::{info, warn};

const PROGRESS_PERIOD: Duration = Duration::from_secs(5);
const REJECTED: u8 = 1;

/// Check the proofs of other data folders and add them to one (exit 1 if one is rejected)
///
/// Any of the folders may be in use. A second run takes only what is new.
#[derive(clap::Args)]
pub struct Merge {
    /// The folder to add to, made if it is missing
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    #[arg(required = true, value_name = "FOLDER")]
    others: Vec<PathBuf>,
}

/// Fetch, check and store the proofs of a coordinator (exit 1 if one is rejected)
///
/// It needs no token. A second run fetches only what is new.
#[derive(clap::Args)]
pub struct Mirror {
    /// The folder to add to, made if it is missing
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    #[arg(value_name = "URL")]
    server: String,
    /// Go on for ever, with pauses of this long
    #[arg(long, value_name = "S", value_parser = clap::value_parser!(u64).range(1..=86_400))]
    every: Option<u64>,
}

fn note(line: &str) {
    info!("{line}");
}

impl Merge {
    pub fn run(self) -> Result<ExitCode> {
        let mut origins = Vec::new();
        for other in &self.others {
            let is_same = (other.canonicalize())
                .is_ok_and(|other| self.data.canonicalize().is_ok_and(|own| own == other));
            ensure!(!is_same, "{} is the folder to add to", other.display());
            origins.push((other, Origin::Folder(Database::open_existing(other, note)?)));
        }
        let (database, mut is_whole) = (Database::open(&self.data, note)?, true);
        for (other, origin) in origins {
            let name = other.display();
            is_whole &= take(&database, &origin, &name.to_string())
                .with_context(|| format!("cannot merge {name}"))?;
        }
        database.finish()?;
        Ok(ExitCode::from(if is_whole { 0 } else { REJECTED }))
    }
}

impl Mirror {
    pub fn run(self) -> Result<ExitCode> {
        let origin = Origin::Server(Remote::public(&self.server, false)?);
        let database = Database::open(&self.data, note)?;
        loop {
            let taken = take(&database, &origin, "the coordinator");
            database.finish()?;
            match (taken, self.every) {
                (Ok(false), _) => return Ok(ExitCode::from(REJECTED)),
                (Ok(true), None) => return Ok(ExitCode::SUCCESS),
                (Ok(true), Some(_)) => {}
                (Err(cause @ (Error::Unavailable(_) | Error::Disk(_))), Some(_)) => {
                    warn!("{cause}")
                }
                (Err(cause), _) => return Err(cause).context("cannot mirror the coordinator"),
            }
            std::thread::sleep(Duration::from_secs(self.every.unwrap_or(0)));
        }
    }
}

/// Tells whether all was taken.
fn take(database: &Database, origin: &Origin, name: &str) -> Result<bool, Error> {
    let counts = |merged: &Merged| {
        format!(
            "{} new, {} known, {} rejected",
            merged.new, merged.known, merged.rejected
        )
    };
    let mut shown = Instant::now();
    let merged = database.merge(origin, &mut |merged| {
        if shown.elapsed() > PROGRESS_PERIOD {
            shown = Instant::now();
            info!(
                "{} so far; {} MB are left",
                counts(merged),
                merged.bytes_left >> 20
            );
        }
    })?;
    if let Some(reason) = &merged.reason {
        warn!(
            "the first that was rejected: {}",
            five_files::printable(reason)
        );
    }
    info!("verdicts from {name}: {}", counts(&merged));
    Ok(merged.rejected == 0)
}
