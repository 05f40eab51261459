//! How a worker is set up.

use std::path::PathBuf;

use anyhow::ensure;
use five_protocol::MAX_NAME_BYTES;
use five_search::Options;

use crate::memory::Allowance;

#[non_exhaustive]
pub struct Settings {
    /// The coordinator's URL.
    pub server: String,
    /// Shown on the coordinator's pages.
    pub name: String,
    /// Keeps the token and the unsent reports between runs. Without it they stay in memory.
    pub state: Option<PathBuf>,
    /// Whether `state` is only a suggestion. If it is in use, the next numbered folder is taken,
    /// and if it cannot be made, the worker does without.
    pub is_state_default: bool,
    /// Certificates to trust beside the system's, in PEM form.
    pub ca_file: Option<PathBuf>,
    /// Ends the run once no target is open and all reports are delivered.
    pub exit_when_idle: bool,
    pub search: Options,
    pub(crate) allowance: Allowance,
}

impl Settings {
    pub fn new(server: &str) -> Settings {
        Settings {
            server: server.to_owned(),
            name: "anonymous".to_owned(),
            state: None,
            is_state_default: false,
            ca_file: None,
            exit_when_idle: false,
            search: Options::default(),
            allowance: Allowance::AMPLE,
        }
    }

    /// Sizes the search's tables and all else, so that a process with one worker stays within
    /// `megabytes`, or within [`MIN_PROCESS_MB`](crate::MIN_PROCESS_MB) if that is more.
    pub fn cap_process_memory(&mut self, megabytes: usize) {
        (self.search.memory_mb, self.allowance) = Allowance::beside_tables(megabytes);
    }

    pub(crate) fn check_name(&self) -> anyhow::Result<()> {
        ensure!(!self.name.trim().is_empty(), "the name is empty");
        ensure!(
            self.name.len() <= MAX_NAME_BYTES,
            "the name is longer than {MAX_NAME_BYTES} bytes"
        );
        ensure!(
            !self.name.contains(char::is_control),
            "the name {:?} has a control character",
            self.name
        );
        Ok(())
    }
}
