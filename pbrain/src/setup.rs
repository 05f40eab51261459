//! What the command line settles, for managers can pass on little else.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use five_player::{Engine, Level, MIN_MEMORY_MB, Options, ScoreTable};
use five_proof::{Certificate, CertificateFile, CheckOptions, DrawBook, check};

use crate::output::say;
use crate::settings::Settings;

/// Plays five in a row through the Gomocup protocol, on standard input and output.
#[derive(clap::Parser)]
#[command(name = "pbrain-five", version)]
pub struct Args {
    /// beginner, easy, classic, tuned or full
    #[arg(long, env = "FIVE_LEVEL", default_value_t)]
    level: Level,
    /// A table from `five tune`, for the levels below full
    #[arg(long, value_name = "FILE")]
    table: Option<PathBuf>,
    /// A certificate to play from, which is checked first. May be repeated
    #[arg(long, value_name = "FILE", env = "FIVE_PROOF")]
    proof: Vec<PathBuf>,
    /// Do without the built-in proofs
    #[arg(long)]
    no_shipped_proofs: bool,
    /// A coordinator to ask for proofs, which are checked here
    #[cfg(feature = "coordinator")]
    #[arg(long, value_name = "URL", env = "FIVE_PLAY_SERVER")]
    server: Option<String>,
    /// A data folder to play from and to add to, made if it is missing. It may be in use
    #[cfg(feature = "data")]
    #[arg(long, value_name = "DIR", env = "FIVE_DATA")]
    data: Option<std::ffi::OsString>,
    /// Seeds the random choices [default: another each time]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Changes nothing, as all text is UTF-8. Yixin-Board passes it on Windows
    #[arg(long)]
    force_utf8: bool,
}

pub struct Setup {
    args: Args,
    table: Option<ScoreTable>,
    certificates: Vec<Checked>,
    #[cfg(feature = "data")]
    database: Option<five_coordinator::Database>,
}

enum Checked {
    Win(Arc<Certificate>),
    Draw(Arc<DrawBook>),
}

impl Setup {
    pub fn load(args: Args) -> Result<Setup> {
        let table = args.table.as_deref().map(|path| {
            let read = || Ok::<_, anyhow::Error>(ScoreTable::read(File::open(path)?)?);
            read().with_context(|| format!("cannot read {}", path.display()))
        });
        let certificates = args.proof.iter().map(|path| {
            checked(path).with_context(|| format!("cannot play from {}", path.display()))
        });
        let setup = Setup {
            table: table.transpose()?,
            certificates: certificates.collect::<Result<_>>()?,
            #[cfg(feature = "data")]
            database: (args.data.as_deref().filter(|name| !name.is_empty()))
                .map(|folder| five_coordinator::Database::open(Path::new(folder), warn))
                .transpose()?,
            args,
        };
        #[cfg(feature = "coordinator")]
        setup.coordinator(&Options::default())?;
        Ok(setup)
    }

    #[cfg(feature = "coordinator")]
    fn coordinator(&self, options: &Options) -> Result<Option<five_player::Coordinator>> {
        let server = self.args.server.as_deref();
        Ok(server
            .map(|url| five_player::Coordinator::new(url, options, warn))
            .transpose()?)
    }

    /// Waits until all that was proved is stored.
    pub fn finish(&self) -> Result<()> {
        #[cfg(feature = "data")]
        self.database
            .iter()
            .try_for_each(|database| database.finish())?;
        Ok(())
    }

    /// For full strength.
    pub fn options(&self, settings: &Settings) -> Options {
        Options {
            level: Level::Full,
            table: self.table,
            threads: settings.threads,
            memory_mb: settings.memory_mb(),
            seed: self.args.seed.unwrap_or_else(|| fastrand::u64(..)),
        }
    }

    pub fn engine(&self, settings: &Settings) -> Result<Engine> {
        let mut level = settings.level.unwrap_or(Level::Full).min(self.args.level);
        if level == Level::Full && settings.memory_mb() < MIN_MEMORY_MB {
            say("MESSAGE the memory limit is too low for full strength");
            level = Level::Tuned;
        }
        let options = Options {
            level,
            ..self.options(settings)
        };
        let mut engine = Engine::new(options.clone());
        for certificate in &self.certificates {
            match certificate {
                Checked::Win(win) => engine.add_certificate(Arc::clone(win)),
                Checked::Draw(book) => engine.add_draw_book(Arc::clone(book)),
            }
        }
        let wants_shipped = cfg!(feature = "proofs") && !self.args.no_shipped_proofs;
        if wants_shipped && level == Level::Full && !engine.use_shipped_proofs() {
            say("MESSAGE the memory limit leaves no room for the built-in proofs");
        }
        #[cfg(feature = "data")]
        if let Some(database) = &self.database {
            engine.add_oracle(Box::new(database.clone()));
            engine.set_keeper(database.keeper());
        }
        #[cfg(feature = "coordinator")]
        if let Some(coordinator) = self.coordinator(&options)? {
            engine.add_oracle(Box::new(coordinator));
        }
        Ok(engine)
    }
}

#[cfg(any(feature = "coordinator", feature = "data"))]
fn warn(warning: &str) {
    say(format_args!("MESSAGE {warning}"));
}

fn checked(path: &Path) -> Result<Checked> {
    let certificate = CertificateFile::read(BufReader::new(File::open(path)?))?;
    say(format_args!("MESSAGE checking {}", path.display()));
    let options = |memory_mb| CheckOptions {
        memory_mb,
        ..CheckOptions::default()
    };
    Ok(match certificate {
        CertificateFile::Win(win) => {
            let win = win.plain()?;
            check(&win, &options(64))?;
            Checked::Win(Arc::new(win))
        }
        // Its nodes decide what it takes.
        CertificateFile::Draw(draw) => {
            Checked::Draw(Arc::new(DrawBook::new(draw, &options(4096))?))
        }
    })
}
