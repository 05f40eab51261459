//! Certificates on disk.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use five_proof::{AnyCertificate, CertificateFile};

/// Reads either form. The path `-` is standard input.
pub fn read_any(path: &Path) -> Result<CertificateFile> {
    let certificate = match path.to_str() {
        Some("-") => CertificateFile::read(io::stdin().lock()),
        _ => File::open(path)
            .map_err(Into::into)
            .and_then(|file| CertificateFile::read(BufReader::new(file))),
    };
    certificate.with_context(|| format!("cannot read {}", path.display()))
}

/// The same for the certificate of a win.
pub fn read(path: &Path) -> Result<AnyCertificate> {
    (read_any(path)?.win()).with_context(|| format!("cannot use {}", path.display()))
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// A place for a certificate, or for what is made of one.
pub struct Destination(PathBuf);

impl Destination {
    /// Fails now, and not after a long search, if the path cannot be written, is one of the command's
    /// `inputs`, or belongs to a data folder. A folder among the inputs is taken to be one.
    pub fn new(path: &Path, inputs: &[Option<&Path>]) -> Result<Destination> {
        let destination = Destination(path.to_owned());
        let inputs: Vec<&Path> = inputs.iter().flatten().copied().collect();
        let data = inputs.iter().copied().find(|input| input.is_dir());
        five_coordinator::check_outside_data(path, data)
            .and_then(|()| five_files::check_output(path, &inputs))
            .with_context(|| destination.failure())?;
        Ok(destination)
    }

    /// Binary if the name ends in `.five`, else text.
    pub fn write(&self, certificate: &CertificateFile) -> Result<()> {
        self.fill(|file| match has_extension(&self.0, "five") {
            true => certificate.write_packed(file),
            false => certificate.write(file),
        })
    }

    /// Replaces the file in one step, so that a crash never leaves half of it.
    pub fn fill(&self, write_to: impl FnOnce(&File) -> io::Result<()>) -> Result<()> {
        five_files::replace(&self.0, |file| write_to(file)).with_context(|| self.failure())
    }

    fn failure(&self) -> String {
        format!("cannot write {}", self.0.display())
    }
}
