//! `five map`.

mod board;

use std::process::ExitCode;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use anyhow::Result;
use five_coordinator::Database;
use five_game::{Outcome, Point};
use five_map::{Found, Mapper, Mark, MoveMap};
use five_player::{ShippedProofs, Verdict};
use five_search::Options;
use serde_json::{Value, json};

use crate::args::{self, GameArgs, PositionArgs};
use crate::console;
use crate::data::{self, DataArgs};
use crate::library::{self, LibraryArgs};
use crate::progress::SearchProgress;
use crate::proofs::MIN_TIME_FOR_SHIPPED;

/// The progress is shown, and the shipped proofs are first turned to, after so long.
const STRETCH: Duration = Duration::from_secs(1);

/// Show every move of a position as won, lost, drawn or still open
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    position: PositionArgs,
    #[command(flatten)]
    game: GameArgs,
    /// Stop after this long, unless every move is settled sooner
    #[arg(long, value_name = "S", value_parser = args::seconds, default_value = "10")]
    seconds: Duration,
    #[arg(long, value_name = "T", value_parser = args::threads, default_value_t = args::all_cores())]
    threads: usize,
    /// The most memory for tables and certificates
    #[arg(long, value_name = "MB", default_value_t = 2048, value_parser = clap::value_parser!(u32).range(32..=1 << 20))]
    memory: u32,
    /// Seeds the ants
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    library: LibraryArgs,
    #[command(flatten)]
    data: DataArgs,
    /// Do without the built-in proofs
    #[arg(long)]
    no_shipped_proofs: bool,
    /// Print one JSON object: turn, moves (each with move, verdict, cannot_win, answer), seconds
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (position, order) = args.position.unfinished_with_order(&args.game)?;
    let (start, map) = (Instant::now(), MoveMap::new(&position)?);
    let favourites = library::favourites(args.library.read(position.game())?.as_ref());
    let database = args.data.open()?;
    let options = Options {
        threads: args.threads,
        memory_mb: args.memory as usize,
        seed: args.seed,
        favourites,
        ..Options::default()
    };
    let time = args.seconds.saturating_sub(start.elapsed());
    let uses_shipped = !args.no_shipped_proofs && args.seconds >= MIN_TIME_FOR_SHIPPED;
    let map = search(map, &order, &options, time, database.as_ref(), uses_shipped)?;
    let seconds = start.elapsed().as_millis() as f64 / 1000.0;
    let printed = match args.json {
        true => console::print(to_json(&map, seconds)),
        false => console::print(format_args!(
            "{}\nsearched for {seconds} s",
            board::draw(&map)
        )),
    };
    data::finish(database)
        .and(printed)
        .map(|()| ExitCode::SUCCESS)
}

/// Goes on from what the folder knows, and adds to it.
pub fn search(
    mut map: MoveMap,
    order: &[Point],
    options: &Options,
    time: Duration,
    database: Option<&Database>,
    mut uses_shipped: bool,
) -> Result<MoveMap> {
    let (start, position, mut bar) = (
        Instant::now(),
        map.position().clone(),
        SearchProgress::new(),
    );
    if let Some(database) = database {
        database.mark(&mut map, order)?;
    }
    let (mut mapper, stop) = (Mapper::new(map, options), AtomicBool::new(false));
    let mut keep = |found: Found| {
        (database.iter())
            .for_each(|database| database.keep(found.certificate, found.step.is_none()));
    };
    loop {
        mapper.run(
            time.saturating_sub(start.elapsed()),
            STRETCH,
            &stop,
            &mut keep,
        )?;
        if mapper.map().count(None) > 0 && std::mem::take(&mut uses_shipped) {
            add_shipped(
                mapper.map_mut(),
                order,
                ShippedProofs::new(options.memory_mb / 2),
            );
        }
        if !mapper.has_work() || start.elapsed() >= time {
            break;
        }
        let map = mapper.map();
        let share_open = map.count(None) as f64 / map.moves().count() as f64;
        bar.show(
            1.0 - share_open,
            &board::counts(map),
            "searching the open moves",
        );
    }
    (database.iter()).for_each(|database| database.join(&position, order));
    Ok(mapper.map().clone())
}

fn add_shipped(map: &mut MoveMap, order: &[Point], mut shipped: ShippedProofs) {
    let position = map.position().clone();
    let open = Vec::from_iter(
        map.moves()
            .map(|(cell, _)| cell)
            .filter(|&cell| map.is_open(cell)),
    );
    // A proof may also begin one move later, but each that is looked into has to be unpacked.
    let is_early = position.stone_count() < ShippedProofs::LATEST_START;
    if !is_early && shipped.win(&position, order).is_none() {
        return;
    }
    for cell in open {
        let win = (position.after(cell))
            .and_then(|after| shipped.win(&after, &[order, &[cell]].concat()));
        if let Some(win) = win {
            let (outcome, answer) = (Outcome::Won(win.winner), win.by);
            map.mark(cell, Mark { outcome, answer });
        }
    }
}

/// The marks as an engine takes them.
pub fn verdicts(map: &MoveMap) -> Vec<(Point, Verdict)> {
    let verdict = |mark: Mark| Verdict::of(mark.outcome, map.position().turn());
    (map.moves()
        .filter_map(|(cell, mark)| Some((cell, verdict(mark?)))))
    .collect()
}

fn to_json(map: &MoveMap, seconds: f64) -> Value {
    let marked = |(cell, mark): (Point, Option<Mark>)| {
        json!({
            "move": cell.to_string(),
            "verdict": Outcome::verdict_name(mark.map(|mark| mark.outcome)),
            "cannot_win": map.cannot_win(cell).names(),
            "answer": mark.and_then(|mark| mark.answer).map(|answer| answer.to_string()),
        })
    };
    json!({
        "turn": map.position().turn().to_string(),
        "moves": map.moves().map(marked).collect::<Value>(),
        "seconds": seconds,
    })
}
