//! `five-coordinator import`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use five_coordinator::{Coordinator, Error, Remote, Settings, refusal, send};
use five_proof::CertificateFile;
use reqwest::{Method, StatusCode};
use tracing::info;
use walkdir::WalkDir;

use crate::place::Place;

const EXTENSIONS: [&str; 2] = ["five", "proof"];
const PROGRESS_PERIOD: Duration = Duration::from_secs(5);
/// The answer comes only after the check.
const SERVER_TIMEOUT: Duration = Duration::from_secs(24 * 3600);
const REJECTED: u8 = 1;
const UNREADABLE: u8 = 2;

/// Check certificates and store them, also while the coordinator serves (exit 1 if one is rejected)
///
/// A missing data folder is made. A running coordinator asks for the operator's token:
/// FIVE_ADMIN_TOKEN, or the one in DIR/admin-token.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    place: Place,
    /// Certificates, and folders in which all *.five and *.proof are taken, at any depth
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

enum Destination {
    Folder(Arc<Coordinator>),
    Server(Remote),
}

pub fn run(args: Args) -> Result<ExitCode> {
    let files = args.paths.iter().map(|path| certificates_in(path));
    let files = files.collect::<Result<Vec<_>>>()?.concat();
    let destination = match &args.place.data {
        Some(data) if !args.place.is_served() => {
            Destination::Folder(Coordinator::open(data, Settings::without_budgets())?)
        }
        _ => Destination::Server(args.place.remote()?),
    };
    let (mut status, mut stored) = (0, 0);
    for (number, file) in (1..).zip(&files) {
        let name = file.display();
        info!("checking {name}, {number} of {}", files.len());
        let (failure, cause) = match read(file) {
            Err(cause) => (UNREADABLE, format!("cannot read {name}: {cause:#}")),
            Ok(certificate) => match destination.take(&certificate)? {
                Some(reason) => (REJECTED, format!("{name}: {reason}")),
                None => {
                    stored += 1;
                    continue;
                }
            },
        };
        five_console::note(format_args!("five-coordinator: {cause}"));
        status = failure.max(status);
    }
    info!("stored {stored} of {}", files.len());
    Ok(ExitCode::from(status))
}

fn certificates_in(path: &Path) -> Result<Vec<PathBuf>> {
    let unreadable = || format!("cannot read {}", path.display());
    if !fs::metadata(path).with_context(unreadable)?.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in WalkDir::new(path).sort_by_file_name() {
        let file = entry.with_context(unreadable)?.into_path();
        let extension = file.extension().unwrap_or_default().to_ascii_lowercase();
        if EXTENSIONS.iter().any(|known| extension == *known) && !file.is_dir() {
            files.push(file);
        }
    }
    ensure!(
        !files.is_empty(),
        "{} has no file whose name ends in .five or .proof",
        path.display()
    );
    Ok(files)
}

fn read(file: &Path) -> Result<CertificateFile> {
    let input = std::io::BufReader::new(fs::File::open(file)?);
    Ok(CertificateFile::read(input)?)
}

impl Destination {
    /// Returns the reason if the certificate is rejected.
    fn take(&self, certificate: &CertificateFile) -> Result<Option<String>> {
        let (visits, started) = (Arc::<AtomicU64>::default(), Instant::now());
        let (working, done) = mpsc::channel::<()>();
        thread::scope(|scope| {
            let counted = Arc::clone(&visits);
            scope.spawn(move || {
                while done.recv_timeout(PROGRESS_PERIOD) == Err(mpsc::RecvTimeoutError::Timeout) {
                    let seconds = started.elapsed().as_secs();
                    match counted.load(Relaxed) {
                        0 => info!("{seconds} s: still checking"),
                        visits => info!("{seconds} s: {visits} positions checked"),
                    }
                }
            });
            let _working = working;
            match self {
                Destination::Folder(coordinator) => {
                    match coordinator.import_counting(certificate, visits) {
                        Err(Error::Refused(reason)) => Ok(Some(reason)),
                        imported => Ok(imported.map(|()| None)?),
                    }
                }
                Destination::Server(remote) => upload(remote, certificate),
            }
        })
    }
}

fn upload(remote: &Remote, certificate: &CertificateFile) -> Result<Option<String>> {
    let request = remote.request(Method::POST, "/api/v1/imports");
    let response = send(request.timeout(SERVER_TIMEOUT).body(certificate.to_bytes()))?;
    match response.status() {
        status if status.is_success() => Ok(None),
        StatusCode::UNPROCESSABLE_ENTITY => Ok(Some(refusal(response).to_string())),
        _ => Err(refusal(response)),
    }
}
