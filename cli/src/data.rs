//! The option that names the personal database.

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;
use five_coordinator::Database;

use crate::console;

#[derive(clap::Args)]
pub struct DataArgs {
    /// A data folder to answer from and to add to, made if it is missing. It may be in use
    #[arg(long, value_name = "DIR", env = "FIVE_DATA")]
    data: Option<OsString>,
}

impl DataArgs {
    /// An empty name stands for none, so that FIVE_DATA can be set aside.
    pub fn folder(&self) -> Option<&Path> {
        (self.data.as_deref().filter(|name| !name.is_empty())).map(Path::new)
    }

    pub fn open(&self) -> Result<Option<Database>> {
        let open = |folder| Database::open(folder, |line| console::note(line));
        Ok(self.folder().map(open).transpose()?)
    }
}

/// Waits until all is stored. It comes after the result is shown, which a full disk must not cost.
pub fn finish(database: Option<Database>) -> Result<()> {
    Ok(database.map_or(Ok(()), |database| database.finish())?)
}
