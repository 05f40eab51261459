//! `five prove`: a coordinator and its workers in one process, over loopback HTTP.

mod model;

use std::future::pending;
use std::net::Ipv4Addr;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::pin::{Pin, pin};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use five_coordinator::{Coordinator, Method, Settings, Token, Tokens};
use five_game::Position;
use five_proof::{AnyCertificate, CertificateFile, CheckOptions};
use five_search::{Favourites, MIN_MEMORY_MB, Options};
use tokio::net::TcpListener;
use tokio::sync::{oneshot, watch};
use tokio::task::{JoinSet, block_in_place, spawn_blocking};
use tracing_subscriber::filter::{LevelFilter, Targets};

use crate::args::{self, GameArgs, PositionArgs, SearchArgs, SideArgs};
use crate::library::{self, LibraryArgs};
use crate::progress::SearchProgress;
use crate::report::{Proof, ReportArgs, Reporter};
use crate::{certificate_file, console, verify};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);
/// A job that is split loses its tables, and one that is killed loses its work.
const LONGEST_JOB: Duration = Duration::from_secs(12);
/// A small proof should not be refused on a small disk.
const MIN_FREE_MB: u64 = 32;
/// The coordinator's graph, store and checks get one part in this many of the memory.
const COORDINATOR_PARTS: usize = 4;

/// Prove either side's win, or a draw, with a coordinator and workers. Exits 0 if proved, 3 if unknown
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    position: PositionArgs,
    #[command(flatten)]
    game: GameArgs,
    /// The coordinator's data folder. A run goes on where the last one in it stopped
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    /// Give up, as unknown, after searching this long
    #[arg(long, value_name = "S", value_parser = args::seconds)]
    seconds: Option<Duration>,
    /// Workers, each with one search thread
    #[arg(long, value_name = "T", value_parser = args::threads, default_value_t = args::all_cores())]
    threads: usize,
    /// The workers' tables share three quarters of this; the rest is left for the coordinator
    #[arg(long, value_name = "MB", default_value_t = 2048, value_parser = clap::value_parser!(u32).range(32..=1 << 20))]
    memory: u32,
    /// A certificate from another board or rule. It is replayed, and searched only where it breaks
    #[arg(long, value_name = "FILE", conflicts_with = "far_frame")]
    hint: Option<PathBuf>,
    #[command(flatten)]
    side: SideArgs,
    #[command(flatten)]
    library: LibraryArgs,
    /// On the unbounded board, prove the loss of the side to move reply by reply, in format 2. Before
    /// White's first stone this is the default
    #[arg(long)]
    far_frame: bool,
    /// The port on this machine for the pages [default: a free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    #[command(flatten)]
    search: SearchArgs,
    #[command(flatten)]
    report: ReportArgs,
}

#[tokio::main]
pub async fn run(args: Args) -> Result<ExitCode> {
    let position = args.position.unfinished(&args.game)?;
    five_search::supports(&position)?;
    let inputs = [
        Some(&*args.data),
        args.position.path(&args.game),
        args.hint.as_deref(),
        args.library.path(),
    ];
    let reporter = Reporter::new(&args.report, &inputs)?;
    let start = Instant::now();
    let model = args.hint.as_ref().map(|path| {
        model::laid_on(&position, certificate_file::read(path)?)
            .with_context(|| format!("{} is no hint for this position", path.display()))
    });
    let method = match model.transpose()? {
        Some(model) => Method::Model(model),
        None if args.far_frame => Method::FarFrame,
        None => Method::Search,
    };
    method.ensure_fits(&position, args.side.seek)?;
    let library = args.library.read(position.game())?;
    let mut interrupt = pin!(five_worker::stop_signal()?);
    console::start_log(Targets::new().with_default(LevelFilter::WARN));

    let mut settings = Settings::default();
    settings.job_budget = LONGEST_JOB;
    settings.seed = args.search.seed;
    settings.trusts_hints = true;
    settings.min_free_mb = MIN_FREE_MB;
    settings.memory_mb = args.memory as usize / COORDINATOR_PARTS;
    settings.store_mb = u64::MAX;
    settings.is_private = true;
    // Its pages show what this run has proved, and its cores are for that.
    settings.answer_only_from_the_store();
    settings.registrations_per_hour = NonZeroU32::MAX;
    let coordinator = Coordinator::open(&args.data, settings)?;
    if let Some((path, library)) = args.library.path().zip(library.as_ref()) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        coordinator.add_library(&name, library)?;
    }
    coordinator.focus_on(&position, method, args.side.seek)?;
    let favourites = library::favourites(library.as_ref());
    let (proof, is_checked) = prove(
        &args,
        &coordinator,
        &position,
        &favourites,
        interrupt.as_mut(),
    )
    .await?;
    let standing = coordinator.standing(&position)?;
    let nodes = standing.search_nodes;
    let note_kept = || {
        console::note(format_args!(
            "the work so far is kept in {}",
            args.data.display()
        ))
    };
    if proof.is_none() && !standing.cannot_win.is_empty() {
        let own = (Arc::clone(&coordinator), position.clone());
        let recheck = move |options: &CheckOptions| Ok(own.0.recheck_draw(&own.1, options)?);
        let Some((cannot_win, size)) = checked(&args, recheck, interrupt).await? else {
            note_kept();
            return reporter.finish(None, nodes, start.elapsed());
        };
        if standing.outcome().is_none() {
            note_kept();
        }
        if reporter.wants_file() {
            let whole = block_in_place(|| coordinator.draw_certificate(&position))?;
            return reporter.finish(whole.map(CertificateFile::Draw), nodes, start.elapsed());
        }
        let proof = Proof {
            outcome: standing.outcome(),
            cannot_win,
            play: standing.outcome().and(standing.best),
            line: Vec::new(),
            nodes: size,
            position,
        };
        return reporter.report(Some(proof), nodes, start.elapsed());
    }
    drop(coordinator);
    let proof = match proof {
        Some(proof) if !is_checked => {
            let check = move |options: &CheckOptions| Ok(proof.check(options).map(|_| proof)?);
            checked(&args, check, interrupt).await?
        }
        proof => proof,
    };
    if proof.is_none() {
        note_kept();
    }
    reporter.finish(proof.map(CertificateFile::Win), nodes, start.elapsed())
}

/// The certificate of one target, and whether this run has checked it as a whole.
async fn prove(
    args: &Args,
    coordinator: &Arc<Coordinator>,
    position: &Position,
    favourites: &Favourites,
    interrupt: Pin<&mut impl Future<Output = ()>>,
) -> Result<(Option<AnyCertificate>, bool)> {
    let before = coordinator.standing(position)?;
    if !before.is_final {
        let work = async {
            tokio::select! {
                () = coordinator.decided(position) => {}
                () = show_progress(coordinator, position) => {}
            }
        };
        if with_workers(args, coordinator, favourites, work, interrupt)
            .await?
            .is_none()
        {
            return Ok((None, false));
        }
    }
    let after = coordinator.standing(position)?;
    if after.favourite.is_none() && after.outcome().is_none() && !before.has_far_frame {
        console::note("the search has no move left to try");
    }
    block_in_place(|| {
        let stitched = (!before.has_far_frame).then(|| coordinator.certificate(position));
        Ok(match stitched.transpose()?.flatten() {
            Some(proof) => (Some(proof.into()), false),
            None => (coordinator.far_certificate_of(position)?, !before.is_final),
        })
    })
}

/// Serves the workers until `work` is done. `None` if there was a reason to stop before.
async fn with_workers<T>(
    args: &Args,
    coordinator: &Arc<Coordinator>,
    favourites: &Favourites,
    work: impl Future<Output = T>,
    interrupt: Pin<&mut impl Future<Output = ()>>,
) -> Result<Option<T>> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, args.port.unwrap_or(0)))
        .await
        .context("cannot listen on loopback")?;
    let mut tokens = Tokens::default();
    tokens.operator = Some(Token::kept_in(&args.data)?);
    let url = format!("http://{}", listener.local_addr()?);
    let (stop_server, server_stopped) = oneshot::channel::<()>();
    let server = five_coordinator::serve(Arc::clone(coordinator), listener, tokens, async {
        drop(server_stopped.await)
    });
    let server = tokio::spawn(server);
    let stop_workers = watch::Sender::new(());
    let mut workers = JoinSet::new();
    for settings in worker_settings(args, favourites, &url) {
        let mut stopped = stop_workers.subscribe();
        workers.spawn(five_worker::run(settings, async move {
            drop(stopped.changed().await)
        }));
    }
    console::note(format_args!(
        "workers: {}; the coordinator's page: {url}",
        workers.len()
    ));

    let time_up = async {
        match args.seconds {
            Some(time) => tokio::time::sleep(time).await,
            None => pending().await,
        }
    };
    let (mut result, mut ended_early) = (None, None);
    tokio::select! {
        done = work => result = Some(done),
        () = time_up => console::note("the time is up"),
        () = interrupt => {}
        ended = workers.join_next() => ended_early = ended,
    }
    // The workers go first, so that what their last jobs learned reaches the store.
    drop(stop_workers);
    let ends = workers.join_all().await;
    drop(stop_server);
    server.await??;
    ended_early
        .transpose()?
        .into_iter()
        .chain(ends)
        .collect::<Result<()>>()
        .context("a worker failed")?;
    Ok(result)
}

fn worker_settings(args: &Args, favourites: &Favourites, url: &str) -> Vec<five_worker::Settings> {
    let memory = args.memory as usize;
    let tables = memory - memory / COORDINATOR_PARTS;
    let count = args.threads.min(tables / MIN_MEMORY_MB);
    let settings = |index: usize| {
        let mut settings = five_worker::Settings::new(url);
        settings.name = format!("local {}", index + 1);
        settings.search = Options {
            threads: 1,
            memory_mb: tables / count,
            seed: args
                .search
                .seed
                .wrapping_mul(count as u64)
                .wrapping_add(index as u64),
            without: args.search.without.clone(),
            favourites: favourites.clone(),
            ..Options::default()
        };
        settings
    };
    (0..count).map(settings).collect()
}

async fn show_progress(coordinator: &Coordinator, position: &Position) {
    let mut bar = SearchProgress::new();
    loop {
        tokio::time::sleep(PROGRESS_INTERVAL).await;
        let Ok(standing) = coordinator.standing(position) else {
            continue;
        };
        if standing.seeks_draw {
            let (jobs, proofs) = (standing.jobs, standing.proofs);
            let facts = format!("seeking a win or a draw; {jobs} jobs, {proofs} proofs");
            bar.forecast(None, standing.cpu_time, &facts);
            continue;
        }
        let Some(favourite) = standing.favourite else {
            continue;
        };
        let best = (standing.best).map_or(String::new(), |point| format!(", mostly below {point}"));
        let facts = format!(
            "seeking {favourite}'s win{best}; {} jobs, {} positions proved",
            standing.jobs, standing.proved_nodes
        );
        match standing.near_replies {
            Some((proved, total)) if proved == total => {
                bar.show(1.0, "checking the whole proof", &facts)
            }
            Some((proved, total)) => {
                let outlook = format!("{proved} of {total} near replies");
                bar.show(proved as f64 / total as f64, &outlook, &facts)
            }
            None if standing.has_far_frame => bar.show(0.0, "proving the far reply", &facts),
            None => bar.forecast(standing.forecast, standing.cpu_time, &facts),
        }
    }
}

/// Runs the check of the whole proof. `None` if it is interrupted.
async fn checked<T: Send + 'static>(
    args: &Args,
    check: impl FnOnce(&CheckOptions) -> Result<T> + Send + 'static,
    interrupt: Pin<&mut impl Future<Output = ()>>,
) -> Result<Option<T>> {
    let stop = Arc::new(AtomicBool::new(false));
    let options = CheckOptions {
        threads: args.threads,
        memory_mb: args.memory as usize / COORDINATOR_PARTS,
        stop: Some(Arc::clone(&stop)),
        ..CheckOptions::default()
    };
    let checking = spawn_blocking(move || {
        (verify::with_progress(options, check).map(Some))
            .context("the stitched certificate did not pass the checker, so there is no verdict")
    });
    tokio::select! {
        checked = checking => checked?,
        () = interrupt => {
            stop.store(true, Ordering::Relaxed);
            Ok(None)
        }
    }
}
