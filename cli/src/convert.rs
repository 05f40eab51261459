//! `five convert`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use crate::certificate_file::{self, Destination, has_extension};

/// Convert a certificate between the text form (.proof) and the binary form (.five), without checking it
#[derive(clap::Args)]
pub struct Args {
    /// A certificate in either form; - reads standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// Its extension chooses the form
    #[arg(value_name = "OUT")]
    output: PathBuf,
}

pub fn run(args: Args) -> Result<ExitCode> {
    ensure!(
        has_extension(&args.output, "proof") || has_extension(&args.output, "five"),
        "cannot tell which form {} should have: end its name in .proof (text) or .five (binary)",
        args.output.display()
    );
    Destination::new(&args.output)?.write(&certificate_file::read(&args.input)?)?;
    Ok(ExitCode::SUCCESS)
}
