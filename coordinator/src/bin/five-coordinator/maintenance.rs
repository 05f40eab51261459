//! The commands that look after a data folder.

use std::fs;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use five_coordinator::{back_up_stopped, check_outside_data, save_backup};
use reqwest::{Method, StatusCode};
use tracing::info;

use crate::place::Place;
use five_coordinator::{Remote, refusal, send};

/// Write all of a coordinator's data to one file, also while it serves
///
/// A running coordinator asks for the operator's token: FIVE_ADMIN_TOKEN, or the one in DIR/admin-token.
#[derive(clap::Args)]
pub struct Backup {
    #[command(flatten)]
    place: Place,
    /// Replaced only by a whole and sound backup
    file: PathBuf,
}

impl Backup {
    pub fn run(self) -> Result<ExitCode> {
        let name = self.file.display();
        self.save()
            .with_context(|| format!("cannot back up to {name}"))?;
        info!("wrote {} bytes to {name}", fs::metadata(&self.file)?.len());
        Ok(ExitCode::SUCCESS)
    }

    fn save(&self) -> Result<()> {
        check_outside_data(&self.file, self.place.data.as_deref())?;
        Ok(save_backup(&self.file, |output| {
            info!("writing {}", self.file.display());
            let written = match &self.place.data {
                Some(data) if !self.place.is_served() => {
                    back_up_stopped(data, output).map_err(Into::into)
                }
                _ => (self.place.remote()).and_then(|remote| download(&remote, output)),
            };
            written.map_err(|error| io::Error::other(format!("{error:#}")))
        })?)
    }
}

fn download(remote: &Remote, output: &mut dyn io::Write) -> Result<()> {
    let get = |path| send(remote.request(Method::GET, path));
    let copied = match get("/api/v1/backup") {
        Ok(response) if !response.status().is_success() => return Err(refusal(response)),
        Ok(mut response) => io::copy(&mut response, output).map_err(Into::into),
        Err(error) => Err(error),
    };
    // An answer that has begun cannot say why it breaks off.
    copied.map(drop).map_err(|error| match get("/readyz") {
        Ok(answer) if answer.status() == StatusCode::SERVICE_UNAVAILABLE => {
            refusal(answer).context(error)
        }
        _ => error,
    })
}

/// Make a new data folder from a backup
#[derive(clap::Args)]
pub struct Restore {
    /// A folder that holds no coordinator's data, made if it is missing
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    file: PathBuf,
    /// Make the graph anew from the backup's proofs that pass the checker. Workers' estimates are lost
    #[arg(long)]
    rebuild: bool,
}

impl Restore {
    pub fn run(self) -> Result<ExitCode> {
        info!("reading {}", self.file.display());
        match self.rebuild {
            true => five_coordinator::restore_proofs(&self.file, &self.data)?,
            false => five_coordinator::restore(&self.file, &self.data)?,
        }
        info!("restored to {}", self.data.display());
        match self.rebuild {
            true => report(&five_coordinator::audit(&self.data, false)?),
            false => Ok(ExitCode::SUCCESS),
        }
    }
}

/// Check a stopped coordinator's store against its proofs (exit 1 if it has faults)
#[derive(clap::Args)]
pub struct Audit {
    /// The data folder
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    /// First make the graph anew from the proofs that pass the checker. Workers' estimates are lost
    #[arg(long)]
    rebuild: bool,
    /// First copy the entries that the journal has lost from a backup of this folder
    #[arg(long, value_name = "BACKUP")]
    mend_from: Option<PathBuf>,
}

impl Audit {
    pub fn run(self) -> Result<ExitCode> {
        if let Some(backup) = &self.mend_from {
            five_coordinator::mend(backup, &self.data)?;
        }
        report(&five_coordinator::audit(&self.data, self.rebuild)?)
    }
}

fn report(audit: &five_coordinator::Audit) -> Result<ExitCode> {
    for remark in &audit.remarks {
        five_console::print(format_args!("note: {remark}"))?;
    }
    for fault in &audit.faults {
        five_console::print(format_args!("fault: {fault}"))?;
    }
    if audit.faults.is_empty() {
        five_console::print(format_args!(
            "sound: {} nodes, {} of them proved",
            audit.nodes, audit.proved
        ))?;
        return Ok(ExitCode::SUCCESS);
    }
    five_console::print(
        "faulty: `five-coordinator audit --rebuild` makes the graph anew from the right proofs. If the journal is damaged, first try `--mend-from BACKUP`, which loses nothing",
    )?;
    Ok(ExitCode::FAILURE)
}
