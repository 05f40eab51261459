//! `five solve`.

use std::process::ExitCode;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use five_draws::{Decider, Finding, News};
use five_game::{Colors, Point, Position};
use five_player::ShippedProofs;
use five_proof::{
    AnyCertificate, Certificate, CertificateFile, CheckOptions, DrawCertificate, Proved,
};
use five_search::{By, Forecast, Limits, Options, Progress, Solver, Unsolved, Unsupported};

use crate::args::{self, GameArgs, KindArgs, PositionArgs, SearchArgs, SideArgs};
use crate::data::{self, DataArgs};
use crate::library::{self, LibraryArgs};
use crate::progress::SearchProgress;
use crate::proofs::MIN_TIME_FOR_SHIPPED;
use crate::report::{Length, ReportArgs, Reporter};
use crate::{console, verify};

/// A quick search for the shortest win shows no steps.
const SILENCE: Duration = Duration::from_millis(500);
/// About a quarter of what it takes to unpack a shipped proof.
const ANTS_BEFORE_SHIPPED: u64 = 5000;
const TIME_TO_SHORTEN: Duration = Duration::from_secs(10);
const MIN_MEMORY_MB: u64 = 32;
const MAX_MEMORY_MB: u64 = 1 << 20;
/// The program itself, its stacks and its buffers.
const PROGRAM_MB: usize = 16;
const FROM_FOLDER: &str = "the data folder has a proof";

/// Search in this process for either side's win, or a draw. Exits 0 if proved, 3 if unknown
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    position: PositionArgs,
    #[command(flatten)]
    game: GameArgs,
    /// Give up, as unknown, after searching this long
    #[arg(long, value_name = "S", value_parser = args::seconds)]
    seconds: Option<Duration>,
    #[arg(long, value_name = "T", value_parser = args::threads, default_value_t = args::all_cores())]
    threads: usize,
    /// The most memory to use
    #[arg(long, value_name = "MB", default_value_t = 2048)]
    #[arg(value_parser = clap::value_parser!(u64).range(MIN_MEMORY_MB..=MAX_MEMORY_MB))]
    memory: u64,
    #[command(flatten)]
    search: SearchArgs,
    #[command(flatten)]
    kind: KindArgs,
    #[command(flatten)]
    side: SideArgs,
    #[command(flatten)]
    library: LibraryArgs,
    /// Then seek the win with the fewest moves against the longest defence, for the rest of
    /// --seconds or else for 10 s
    #[arg(long)]
    shortest: bool,
    #[command(flatten)]
    data: DataArgs,
    /// Do without the built-in proofs
    #[arg(long)]
    no_shipped_proofs: bool,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (position, order) = args.position.unfinished_with_order(&args.game)?;
    let favourites = library::favourites(args.library.read(position.game())?.as_ref());
    let database = args.data.open()?;
    let reporter = Reporter::new(
        &args.report,
        &[
            args.position.path(&args.game),
            args.data.folder(),
            args.library.path(),
        ],
    )?;
    let (start, memory_mb) = (Instant::now(), args.memory as usize - PROGRAM_MB);
    // A stored win may be of any kind.
    let stored = database.as_ref().filter(|_| args.kind.by == By::Any);
    let stored = stored.map(|database| database.certificate(&position, &order));
    let (stored_win, stored_draw) = match stored.transpose()?.flatten() {
        Some(CertificateFile::Win(win)) => (Some(win), None),
        Some(CertificateFile::Draw(draw)) => (None, Some(draw)),
        None => (None, None),
    };
    let known = stored_draw
        .as_ref()
        .map_or(Colors::NONE, DrawCertificate::cannot_win);
    let mut decider = match args.is_plain() {
        true => Decider::new(&position, known, memory_mb / 2),
        false => Decider::for_wins(&position),
    };
    let mut solver = Solver::new(Options {
        threads: args.threads,
        memory_mb: memory_mb / if decider.seeks_draw() { 2 } else { 1 },
        seed: args.search.seed,
        without: args.search.without.clone(),
        by: args.kind.by,
        seek: args.side.seek,
        favourites,
        ..Options::default()
    });
    let mut found = match stored_win {
        Some(certificate) => Ok((certificate, Source::Folder)),
        None if known == Colors::BOTH => {
            console::note(FROM_FOLDER);
            Err((None, None))
        }
        None => args.search(&mut solver, &mut decider, (&position, &order), start),
    };
    let mut length = None;
    if args.shortest
        && let Ok((AnyCertificate::Plain(certificate), source)) = &mut found
    {
        let time = (args.seconds).map_or(TIME_TO_SHORTEN, |limit| {
            limit.saturating_sub(start.elapsed())
        });
        (*certificate, length) = shorten(&mut solver, certificate.clone(), time);
        *source = Source::Search;
    }
    let nodes = solver.nodes() + decider.nodes();
    drop((solver, decider));
    let proof = match found {
        Ok((certificate, source)) => {
            args.accept(&certificate, source, &position)?;
            if let (Some(database), AnyCertificate::Plain(new), Source::Search) =
                (&database, &certificate, source)
            {
                database.keep(Proved::Win(new), false);
            }
            Some(CertificateFile::Win(certificate))
        }
        Err((Some(Unsolved::Unsupported(cause)), _)) => return Err(cause.into()),
        Err((cause, new)) => {
            cause.into_iter().for_each(console::note);
            let is_new = new.is_some();
            let both = stored_draw.into_iter().chain(new.map(|draw| *draw));
            let draw = both.reduce(|first, second| first.joined(&second));
            let draw = draw
                .map(|draw| args.accept_draw(draw, &position))
                .transpose()?;
            if let Some((database, draw)) = database.as_ref().zip(draw.as_ref()).filter(|_| is_new)
            {
                database.keep(Proved::Draw(draw), false);
            }
            draw.map(CertificateFile::Draw)
        }
    };
    let reporter = reporter.with_kind(args.kind.by, length);
    let status = reporter.finish(proof, nodes, start.elapsed());
    data::finish(database).and(status)
}

#[derive(Clone, Copy)]
enum Source {
    Search,
    Folder,
    Shipped,
}

/// Why the search has ended, unless by a draw, and its proof of who cannot win.
type NoWin = (Option<Unsolved>, Option<Box<DrawCertificate>>);

impl Args {
    /// Whether any verdict will do, by any means.
    fn is_plain(&self) -> bool {
        self.kind.by == By::Any && self.search.without.is_empty()
    }

    fn time_left(&self, start: Instant) -> Option<Duration> {
        (self.seconds).map(|limit| limit.saturating_sub(start.elapsed()))
    }

    /// Turns to the shipped proofs once a short search has failed, if the time allows for their unpacking.
    fn search(
        &self,
        solver: &mut Solver,
        decider: &mut Decider,
        (position, order): (&Position, &[Point]),
        start: Instant,
    ) -> Result<(AnyCertificate, Source), NoWin> {
        let (mut bar, stop) = (SearchProgress::new(), AtomicBool::new(false));
        let mut search = |ants| {
            let limits = Limits::new(self.time_left(start), ants);
            let mut show = |news: News| match news {
                News::OfWins(progress) => {
                    show(&mut bar, progress, start.elapsed() * self.threads as u32)
                }
                News::OfBoth(nodes) => {
                    let facts = format!("seeking a win or a draw; {nodes} positions");
                    bar.forecast(None, start.elapsed(), &facts)
                }
            };
            match decider.run(solver, limits, &stop, &mut show) {
                Finding::Win(win) => Ok((win.into(), Source::Search)),
                Finding::Draw(draw) => Err((None, Some(Box::new(draw)))),
                Finding::Unknown(cause, draw) => Err((Some(cause), draw.map(Box::new))),
            }
        };
        let mut shipped = ShippedProofs::new(self.memory as usize / 2);
        let has_time = self
            .seconds
            .is_none_or(|limit| limit >= MIN_TIME_FOR_SHIPPED);
        if self.is_plain() && has_time && !self.no_shipped_proofs && shipped.may_reach(position) {
            match search(Some(ANTS_BEFORE_SHIPPED)) {
                Err((
                    Some(
                        Unsolved::Limit
                        | Unsolved::NoMoves
                        | Unsolved::Unsupported(Unsupported::Spread(_)),
                    ),
                    _,
                )) => {}
                ended => return ended,
            }
            if let Some(certificate) = shipped.certificate(position, order) {
                return Ok((certificate, Source::Shipped));
            }
        }
        drop(shipped);
        search(None)
    }

    fn accept_draw(&self, draw: DrawCertificate, position: &Position) -> Result<DrawCertificate> {
        ensure!(
            draw.position() == position,
            "the certificate is of another position"
        );
        let options = CheckOptions {
            memory_mb: (self.memory as usize - PROGRAM_MB) / 4 * 3,
            ..CheckOptions::default()
        };
        verify::with_progress(options, |options| draw.check(options))
            .context("the certificate did not pass the checker, so there is no verdict")?;
        Ok(draw)
    }

    /// The shipped proofs were checked before they were built in.
    fn accept(
        &self,
        certificate: &AnyCertificate,
        source: Source,
        position: &Position,
    ) -> Result<()> {
        ensure!(
            certificate.position() == position,
            "the certificate is of another position"
        );
        let whose = match source {
            Source::Search => "search's",
            Source::Folder => {
                console::note(FROM_FOLDER);
                "data folder's"
            }
            Source::Shipped => {
                console::note("a built-in proof covers it; --no-shipped-proofs searches instead");
                return Ok(());
            }
        };
        let options = CheckOptions {
            threads: self.threads,
            memory_mb: (self.memory as usize - PROGRAM_MB) / 4,
            ..CheckOptions::default()
        };
        let checked = verify::with_progress(options, |options| certificate.check(options));
        (checked.map(drop)).with_context(|| {
            format!("the {whose} certificate did not pass the checker, so there is no verdict")
        })
    }
}

fn shorten(
    solver: &mut Solver,
    certificate: Certificate,
    time: Duration,
) -> (Certificate, Option<Length>) {
    let (limits, start) = (Limits::new(Some(time), None), Instant::now());
    let result = solver.shorten(
        certificate.clone(),
        limits,
        &AtomicBool::new(false),
        &mut |best| {
            if start.elapsed() >= SILENCE {
                console::note(format_args!(
                    "a win in {} moves; none in fewer than {}",
                    best.moves, best.at_least
                ));
            }
        },
    );
    match result {
        Ok(best) => {
            let length = Length {
                moves: best.moves,
                at_least: best.at_least,
            };
            (best.certificate, Some(length))
        }
        Err(cause) => {
            console::note(cause);
            (certificate, None)
        }
    }
}

fn show(bar: &mut SearchProgress, progress: &Progress, spent: Duration) {
    let best = (progress.best).map_or(String::new(), |point| format!(", mostly below {point}"));
    let facts = format!(
        "seeking {}'s win{best}; {} positions",
        progress.winner, progress.nodes
    );
    bar.forecast(
        Forecast::new(spent, progress.ants, progress.remaining),
        spent,
        &facts,
    );
}
