//! `five shrink`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use five_proof::{AnyCertificate, CheckOptions};

use crate::certificate_file::{self, Destination};
use crate::{args, console, verify};

const PROGRESS_INTERVAL: Duration = Duration::from_secs(5);

/// Write a smaller certificate of the same position. Both are checked
#[derive(clap::Args)]
pub struct Args {
    /// A certificate in the text or the binary form
    input: PathBuf,
    /// Binary if the name ends in .five, else text
    output: PathBuf,
    /// For the checks
    #[arg(long, value_name = "T", value_parser = args::threads, default_value_t = args::all_cores())]
    threads: usize,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let destination = Destination::new(&args.output, &[Some(&args.input)])?;
    let given = certificate_file::read(&args.input)?;
    five_search::supports(given.position())?;
    let check = |certificate: &AnyCertificate| {
        let options = CheckOptions {
            threads: args.threads,
            ..CheckOptions::default()
        };
        verify::with_progress(options, |options| certificate.check(options))
    };
    let before = check(&given)
        .with_context(|| format!("{} did not pass the checker", args.input.display()))?;
    let shrunk = shrink(&given)?;
    let after = check(&shrunk)
        .context("the smaller certificate did not pass the checker, so nothing was written")?;
    let count = shrunk.node_count();
    destination.write(&five_proof::CertificateFile::Win(shrunk))?;
    console::print(format_args!(
        "{} nodes and {} visits became {} nodes and {} visits",
        given.node_count(),
        before.visits,
        count,
        after.visits
    ))?;
    Ok(ExitCode::SUCCESS)
}

fn shrink(given: &AnyCertificate) -> Result<AnyCertificate> {
    let mut shown = Instant::now();
    let mut show = |progress: std::fmt::Arguments| {
        if shown.elapsed() >= PROGRESS_INTERVAL {
            shown = Instant::now();
            console::note(format_args!("shrinking: {progress}"));
        }
    };
    let mut far = match given.clone() {
        AnyCertificate::Far(far) => *far,
        whole => {
            let mut progress = |positions| show(format_args!("{positions} positions"));
            return Ok(five_search::shrink(&whole.plain()?, &mut progress)?.into());
        }
    };
    // The far nodes stay as they are, since all replies share them.
    let replies = far.listed_replies();
    for (done, &reply) in replies.iter().enumerate() {
        let mut progress = |_| show(format_args!("{done} of {} replies", replies.len()));
        // A reply beyond the search's grid keeps its proof.
        if let Ok(smaller) = five_search::shrink(&far.after_reply(reply)?, &mut progress) {
            far.improve_reply(&smaller)?;
        }
    }
    Ok(far.into())
}
