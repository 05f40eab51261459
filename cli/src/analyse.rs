//! `five analyse`.

use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use anyhow::Result;
use five_coordinator::Database;
use five_game::{Point, Position};
use five_map::MoveMap;
use five_player::{
    Analysis, Engine, Level, Limits, Line, Options, Oracle, Request, Source, Verdict,
};
use five_proof::AnyCertificate;
use serde_json::{Value, json};

use crate::args::{self, GameArgs, PositionArgs};
use crate::proofs::{ProofArgs, SERVER_TIME};
use crate::{console, data, map, tune};

const DEFAULT_TIME: Duration = Duration::from_secs(5);
const PROGRESS_INTERVAL: Duration = Duration::from_secs(2);
/// For more moves than this, up to half of the time goes to their map first.
const MAX_UNMAPPED: usize = 10;
const SHOWN_MOVES: usize = 12;

/// List a position's best moves, with what is proved kept apart from estimates
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    position: PositionArgs,
    #[command(flatten)]
    game: GameArgs,
    /// How many moves to list
    #[arg(long, value_name = "N", default_value = "5")]
    best: NonZero<usize>,
    /// Stop after this long [default: 5, unless --nodes is given]
    #[arg(long, value_name = "S", value_parser = args::seconds)]
    seconds: Option<Duration>,
    /// Stop after this many nodes
    #[arg(long, value_name = "N")]
    nodes: Option<u64>,
    /// beginner, easy, classic, tuned or full
    #[arg(long, default_value_t)]
    level: Level,
    /// A table from `five tune`, for the levels below full
    #[arg(long, value_name = "FILE")]
    table: Option<PathBuf>,
    #[command(flatten)]
    proofs: ProofArgs,
    #[arg(long, value_name = "T", value_parser = args::threads, default_value_t = args::all_cores())]
    threads: usize,
    /// The most memory for tables and certificates
    #[arg(long, value_name = "MB", default_value_t = 512, value_parser = clap::value_parser!(u32).range(32..=1 << 20))]
    memory: u32,
    /// Picks among equal choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Print one JSON object: turn, moves, depth, nodes, seconds
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (position, order) = args.position.unfinished_with_order(&args.game)?;
    let database = args.proofs.data.open()?;
    let mut engine = args.engine(&position, database.as_ref())?;
    engine.set_history(&order);
    let mut limits = Limits::default();
    limits.time = (args.seconds).or(args.nodes.is_none().then_some(DEFAULT_TIME));
    limits.nodes = args.nodes;
    let mut mapped = Duration::ZERO;
    if let Some(time) = limits
        .time
        .filter(|_| args.best.get() > MAX_UNMAPPED && args.level == Level::Full)
        && let Ok(map) = MoveMap::new(&position)
    {
        let started = Instant::now();
        let options = five_search::Options {
            threads: args.threads,
            memory_mb: args.memory as usize,
            seed: args.seed,
            ..Default::default()
        };
        let uses_shipped = !args.proofs.no_shipped_proofs;
        let map = map::search(
            map,
            &order,
            &options,
            time / 2,
            database.as_ref(),
            uses_shipped,
        )?;
        engine.add_oracle(Box::new(Mapped(map)));
        mapped = started.elapsed().min(time / 2);
        limits.time = Some(time - mapped);
    }
    engine.prepare(&position, Duration::MAX);
    let mut shown = Duration::ZERO;
    let mut show = |analysis: &Analysis| {
        if analysis.time >= shown + PROGRESS_INTERVAL {
            shown = analysis.time;
            let best = analysis.best().point;
            console::note(format_args!("{}: best so far {best}", effort(analysis)));
        }
    };
    let mut request = Request::best(args.best.get(), limits).distinct();
    let (start, time) = (
        Instant::now(),
        args.seconds.map(|time| (time - mapped) / 4 * 3),
    );
    engine.consult(&position, &request, time.unwrap_or(SERVER_TIME));
    if let Some(time) = args.seconds {
        request.limits.time = Some(time.saturating_sub(mapped + start.elapsed()));
    }
    let mut analysis = engine.analyse(&position, &request, &AtomicBool::new(false), &mut show)?;
    analysis.time += mapped;
    let printed = match args.json {
        true => console::print(to_json(&analysis, &position)),
        false => console::print(describe(&analysis, &position)),
    };
    data::finish(database)
        .and(printed)
        .map(|()| ExitCode::SUCCESS)
}

struct Mapped(MoveMap);

impl Oracle for Mapped {
    fn verdicts(
        &mut self,
        position: &Position,
        _: Option<&[Point]>,
        _: Duration,
    ) -> Vec<(Point, Verdict)> {
        assert_eq!(position, self.0.position());
        map::verdicts(&self.0)
    }

    fn source(&self) -> Source {
        Source::Search
    }
}

impl Args {
    fn engine(&self, position: &Position, database: Option<&Database>) -> Result<Engine> {
        let options = Options {
            level: self.level,
            table: self.table.as_deref().map(tune::read_table).transpose()?,
            threads: self.threads,
            memory_mb: self.memory as usize,
            seed: self.seed,
        };
        let mut engine = Engine::new(options.clone());
        let (wins, draws) = self.proofs.named(Some(position.game()), self.threads)?;
        (draws.into_iter()).for_each(|book| engine.add_draw_book(Arc::new(book)));
        for certificate in wins {
            match certificate {
                AnyCertificate::Far(far) => engine.add_far_certificate(*far),
                other => engine.add_certificate(Arc::new(other.plain()?)),
            }
        }
        let wants_shipped = !self.proofs.no_shipped_proofs && self.level == Level::Full;
        if wants_shipped && !engine.use_shipped_proofs() {
            console::note("--memory leaves no room for the built-in proofs");
        }
        if let Some(database) = database {
            engine.add_oracle(Box::new(database.clone()));
            engine.set_keeper(database.keeper());
        }
        if let Some(coordinator) = self.proofs.coordinator(&options)? {
            engine.add_oracle(Box::new(coordinator));
        }
        Ok(engine)
    }
}

fn effort(analysis: &Analysis) -> String {
    let (depth, nodes, seconds) = (analysis.depth, analysis.nodes, analysis.time.as_secs_f64());
    format!("depth {depth}, {nodes} nodes, {seconds:.1} s")
}

fn cells(line: &Line) -> Vec<String> {
    line.moves.iter().map(Point::to_string).collect()
}

fn describe(analysis: &Analysis, position: &Position) -> String {
    let mut text = format!("{} to move; {}", position.turn(), effort(analysis));
    for line in &analysis.lines {
        let rating = match line.verdict {
            Some(verdict) => format!("proved {verdict} ({})", line.source),
            None if line.score >= Line::DECISIVE => "likely win".into(),
            None if line.score <= -Line::DECISIVE => "likely loss".into(),
            None => format!("estimate {:+}", line.score),
        };
        let (point, cells) = (line.point.to_string(), cells(line));
        let play = cells[..cells.len().min(SHOWN_MOVES)].join(" ");
        text += &format!("\n{point:4} {rating:26} {play}");
    }
    text
}

fn to_json(analysis: &Analysis, position: &Position) -> Value {
    let line = |line: &Line| {
        json!({
            "move": line.point.to_string(),
            "proved": line.verdict.map(|verdict| verdict.to_string()),
            "estimate": line.verdict.is_none().then_some(line.score),
            "source": line.source.to_string(),
            "line": cells(line),
        })
    };
    json!({
        "turn": position.turn().to_string(),
        "moves": analysis.lines.iter().map(line).collect::<Value>(),
        "depth": analysis.depth,
        "nodes": analysis.nodes,
        "seconds": analysis.time.as_secs_f64(),
    })
}
