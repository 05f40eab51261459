//! The folder of `--proofs`.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use five_proof::CertificateFile;
use five_tables::Row;

use crate::certificate_file::Destination;

/// Keeps a name of four-byte characters within the usual 255 bytes.
const LONGEST_NAME: usize = 60;

pub struct ProofFolder<'a>(&'a Path);

impl<'a> ProofFolder<'a> {
    /// Fails before any search if some row's certificate could not be kept.
    pub fn new(path: &'a Path, rows: &[Row], inputs: &[Option<&Path>]) -> Result<ProofFolder<'a>> {
        let mut owners = HashMap::new();
        for row in rows {
            let name = file_name(row);
            // Many file systems ignore case.
            if let Some(earlier) = owners.insert(name.to_lowercase(), &row.id) {
                bail!(
                    "the rows `{earlier}` and `{}` would both be kept as {name}; give them distinct ids",
                    row.id
                );
            }
        }
        five_coordinator::check_outside_data(path, None)
            .and_then(|()| fs::create_dir_all(path))
            .with_context(|| format!("cannot make the folder {}", path.display()))?;
        let folder = ProofFolder(path);
        for row in rows {
            folder.destination(row, inputs)?;
        }
        Ok(folder)
    }

    pub fn keep(&self, row: &Row, certificate: &CertificateFile) -> Result<()> {
        self.destination(row, &[])?.write(certificate)
    }

    fn destination(&self, row: &Row, inputs: &[Option<&Path>]) -> Result<Destination> {
        Destination::new(&self.0.join(file_name(row)), inputs)
    }
}

/// An id is free text, and must not lead out of the folder.
fn file_name(row: &Row) -> String {
    let safe = |c: char| match c.is_alphanumeric() || c == '-' {
        true => c,
        false => '_',
    };
    let stem: String = row.id.chars().take(LONGEST_NAME).map(safe).collect();
    format!("{stem}.txt")
}
