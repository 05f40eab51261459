//! The forms of an export, and their names.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Export {
    RenLib,
    Sgf,
    /// The database of Yixin-Board and Rapfi.
    Yixin,
    /// Tab-separated, with a row for each position.
    Table,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown form {0:?}: expected lib, sgf, db or tsv")]
pub struct UnknownExport(String);

impl Export {
    /// The form that a name's extension stands for, in any letter case.
    pub fn of_path(path: &Path) -> Option<Export> {
        path.extension()?.to_str()?.parse().ok()
    }

    fn extension(self) -> &'static str {
        match self {
            Export::RenLib => "lib",
            Export::Sgf => "sgf",
            Export::Yixin => "db",
            Export::Table => "tsv",
        }
    }
}

impl FromStr for Export {
    type Err = UnknownExport;

    fn from_str(text: &str) -> Result<Export, UnknownExport> {
        [Export::RenLib, Export::Sgf, Export::Yixin, Export::Table]
            .into_iter()
            .find(|form| text.eq_ignore_ascii_case(form.extension()))
            .ok_or_else(|| UnknownExport(text.to_owned()))
    }
}

impl fmt::Display for Export {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.extension())
    }
}
