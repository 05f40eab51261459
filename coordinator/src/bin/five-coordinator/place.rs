//! Which coordinator an operator's command is for.

use std::path::PathBuf;

use anyhow::{Context, Result};
use five_coordinator::{Remote, local_server};

use crate::{OPERATOR_VARIABLE, secret_in};

#[derive(clap::Args)]
pub struct Place {
    /// The data folder
    #[arg(long, value_name = "DIR", required_unless_present = "server")]
    pub data: Option<PathBuf>,
    /// A running coordinator, on any machine
    #[arg(long, value_name = "URL", conflicts_with = "data")]
    server: Option<String>,
}

impl Place {
    pub fn is_served(&self) -> bool {
        self.data.as_deref().and_then(local_server).is_some()
    }

    /// The running coordinator, with the operator's token.
    pub fn remote(&self) -> Result<Remote> {
        let kept = |data: &PathBuf| five_files::read_text(data.join("admin-token")).ok();
        let server = match &self.data {
            Some(data) => local_server(data)
                .with_context(|| format!("no coordinator is serving {}", data.display()))?,
            None => self.server.clone().unwrap_or_default(),
        };
        let token = secret_in(OPERATOR_VARIABLE)?.or_else(|| self.data.as_ref().and_then(kept));
        let token = token.with_context(|| {
            format!("a running coordinator needs the operator's token; set {OPERATOR_VARIABLE}")
        })?;
        Remote::new(&server, &token, self.data.is_some())
    }
}
