//! The options that name proofs to go by.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use five_game::Game;
use five_player::{Coordinator, Options};
use five_proof::{AnyCertificate, CertificateFile, CheckOptions, DrawBook};

use crate::data::DataArgs;
use crate::{certificate_file, console, verify};

/// To fetch and check a coordinator's proof of one position. That of the empty board takes 10 s.
pub const SERVER_TIME: Duration = Duration::from_secs(60);

/// A search with less time does not wait for a shipped proof to be unpacked.
pub const MIN_TIME_FOR_SHIPPED: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct ProofArgs {
    /// A certificate to go by, which is checked first. May be repeated
    #[arg(long, value_name = "FILE")]
    proof: Vec<PathBuf>,
    /// Do without the built-in proofs
    #[arg(long)]
    pub no_shipped_proofs: bool,
    /// A coordinator to ask for proofs, which are checked here
    #[arg(long, value_name = "URL")]
    server: Option<String>,
    #[command(flatten)]
    pub data: DataArgs,
}

impl ProofArgs {
    /// The certificates of `--proof` that are of this game, or of any, checked.
    pub fn named(
        &self,
        game: Option<Game>,
        threads: usize,
    ) -> Result<(Vec<AnyCertificate>, Vec<DrawBook>)> {
        let (mut wins, mut draws) = (Vec::new(), Vec::new());
        for path in &self.proof {
            let (certificate, name) = (certificate_file::read_any(path)?, path.display());
            let proved @ Game { rule, board } = certificate.position().game();
            let is_used = game.is_none_or(|game| proved == game);
            let options = CheckOptions {
                threads,
                ..CheckOptions::default()
            };
            let checked = verify::with_progress(options, |options| match certificate {
                CertificateFile::Win(win) => {
                    (win.check(options)).map(|_| wins.extend(is_used.then_some(win)))
                }
                CertificateFile::Draw(draw) => {
                    // Its nodes decide what it takes.
                    let options = CheckOptions {
                        memory_mb: usize::MAX,
                        ..options.clone()
                    };
                    DrawBook::new(draw, &options).map(|book| draws.extend(is_used.then_some(book)))
                }
            });
            checked.with_context(|| format!("cannot use {name}"))?;
            if !is_used {
                console::note(format_args!(
                    "{name} is not used: it is for {rule}, board {board}"
                ));
            }
        }
        Ok((wins, draws))
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.proof.iter().map(PathBuf::as_path)
    }

    pub fn coordinator(&self, options: &Options) -> Result<Option<Coordinator>> {
        let connect =
            |address| Coordinator::new(address, options, |warning| console::note(warning));
        Ok(self.server.as_deref().map(connect).transpose()?)
    }
}
