//! `five match`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};
use five_arena::{Contest, Entrant, Openings, Played, Score, Terms};
use five_game::Game;
use five_player::Clock;
use five_records::{Format, NodeId, Record};
use serde_json::{Value, json};

use crate::args::{self, GameArgs};
use crate::certificate_file::{Destination, has_extension};
use crate::progress::Progress;
use crate::{console, tune};

const BALANCING_NODES: u64 = 5000;
const DEFAULT_TURN: Duration = Duration::from_secs(1);

/// Play two engines against each other from even openings, and report the difference in Elo
#[derive(clap::Args)]
pub struct Args {
    /// A Gomocup program with any arguments, a level such as classic or full, or a .table file
    first: String,
    /// Its opponent, in the same way
    second: String,
    #[command(flatten)]
    game: GameArgs,
    /// An even number: each opening is played with both colours
    #[arg(long, value_name = "N", default_value = "100", value_parser = even_games)]
    games: usize,
    /// The time for a move [default: 1, unless another limit is given]
    #[arg(long, value_name = "S", value_parser = args::seconds)]
    seconds: Option<Duration>,
    /// Each side's time for a game
    #[arg(long, value_name = "S", value_parser = args::seconds)]
    game_seconds: Option<Duration>,
    /// Added to that after each move
    #[arg(long, value_name = "S", value_parser = args::seconds, requires = "game_seconds")]
    increment: Option<Duration>,
    /// The nodes for a move, as each engine counts them
    #[arg(long, value_name = "N")]
    nodes: Option<u64>,
    /// How late a move may be
    #[arg(long, value_name = "S", value_parser = args::seconds, default_value = "0.1")]
    grace: Duration,
    /// For each engine
    #[arg(long, value_name = "T", value_parser = args::threads, default_value = "1")]
    threads: usize,
    /// For each engine
    #[arg(long, value_name = "MB", default_value_t = 350, value_parser = clap::value_parser!(u32).range(32..=1 << 20))]
    memory: u32,
    /// Games at once
    #[arg(long, value_name = "N", value_parser = args::threads, default_value = "1")]
    parallel: usize,
    /// An opening a line, as moves or Piskvork's offsets, or a file of games [default: random even ones]
    #[arg(long, value_name = "FILE")]
    openings: Option<PathBuf>,
    /// Seeds the openings
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Keep all games in this SGF file
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// Reads the value of `--games`.
pub fn even_games(text: &str) -> Result<usize, String> {
    match text.parse() {
        Ok(games @ 2..=10_000_000) if games % 2 == 0 => Ok(games),
        _ => Err("expected an even number from 2 to 10000000".into()),
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (game, names) = (args.game.game(), [&*args.first, &*args.second]);
    let destination = (args.record.as_deref())
        .map(|path| sgf_destination(path, &args))
        .transpose()?;
    let contest = Contest {
        entrants: [entrant(names[0])?, entrant(names[1])?],
        terms: args.terms(game),
        openings: match &args.openings {
            Some(path) => Openings::Listed(five_records::read_openings(path, game)?),
            None => Openings::Balanced {
                nodes: BALANCING_NODES,
            },
        },
        pairs: args.games / 2,
        parallel: args.parallel,
        seed: args.seed,
    };
    let progress = Progress::of_games(args.games);
    let (mut tally, mut sgf) = (Tally::default(), Vec::new());
    let score = contest.run(|pair, score| {
        for played in pair {
            tally.add(played);
            if let Some(fault) = fault(played, names) {
                progress.note(&fault);
            }
        }
        if let Some(destination) = &destination {
            for played in pair {
                sgf.extend(record(played, game, names).to_bytes(Format::Sgf)?);
            }
            // After each opening, so that a match that is stopped keeps its games.
            destination.fill(|mut file| file.write_all(&sgf))?;
        }
        progress.set(score.games() as usize, &score.to_string());
        Ok(())
    })?;
    drop(progress);
    match args.json {
        true => console::print(tally.to_json(&score, names))?,
        false => console::print(tally.describe(&score, names))?,
    }
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn terms(&self, game: Game) -> Terms {
        let is_unlimited = self.game_seconds.is_none() && self.nodes.is_none();
        Terms {
            clock: Clock {
                turn: self.seconds.or(is_unlimited.then_some(DEFAULT_TURN)),
                left: self.game_seconds,
                increment: self.increment.unwrap_or_default(),
            },
            grace: self.grace,
            nodes: self.nodes,
            threads: self.threads,
            memory_mb: self.memory as usize,
            ..Terms::new(game)
        }
    }
}

fn sgf_destination(path: &Path, args: &Args) -> Result<Destination> {
    ensure!(
        has_extension(path, "sgf"),
        "only SGF holds several games: end {path:?} in .sgf"
    );
    let [first, second] = [&args.first, &args.second].map(|name| Some(Path::new(name)));
    Destination::new(path, &[args.openings.as_deref(), first, second])
}

fn entrant(name: &str) -> Result<Entrant> {
    let path = Path::new(name);
    let is_table = has_extension(path, "table") && (path.is_file() || !name.contains(' '));
    Ok(match is_table {
        true => Entrant::Table(tune::read_table(path)?),
        false => Entrant::named(name),
    })
}

fn fault(played: &Played, names: [&str; 2]) -> Option<String> {
    let (fault, loser) = (played.fault.as_ref()?, names[1 - played.winner()?]);
    let moves = played.moves.len();
    Some(format!("{loser} loses after {moves} moves: {fault}"))
}

fn record(played: &Played, game: Game, names: [&str; 2]) -> Record {
    let mut record = Record::from_moves(game, &played.moves);
    record.black = names[played.black].into();
    record.white = names[1 - played.black].into();
    record.result = Some(played.outcome);
    if let Some(fault) = fault(played, names) {
        record.tree.notes_mut(NodeId::ROOT).comment = fault;
    }
    record
}

/// For each engine.
#[derive(Default)]
struct Tally {
    faults: [u32; 2],
    slowest: [Duration; 2],
}

impl Tally {
    fn add(&mut self, played: &Played) {
        if let Some(winner) = played.winner().filter(|_| played.fault.is_some()) {
            self.faults[1 - winner] += 1;
        }
        self.slowest = [0, 1].map(|seat| self.slowest[seat].max(played.slowest[seat]));
    }

    fn describe(&self, score: &Score, names: [&str; 2]) -> String {
        let [first, second] = [0, 1].map(|seat| {
            let (name, faults, slowest) = (names[seat], self.faults[seat], self.slowest[seat]);
            let seconds = slowest.as_secs_f64();
            format!("{name}: {faults} lost by a fault; slowest move {seconds:.3} s")
        });
        format!(
            "{} against {}: {score}\n{first}\n{second}",
            names[0], names[1]
        )
    }

    fn to_json(&self, score: &Score, names: [&str; 2]) -> Value {
        let elo = score.elo();
        json!({
            "engines": names,
            "wins": score.wins,
            "draws": score.draws,
            "losses": score.losses,
            "elo": elo.estimate,
            "elo_low": elo.low,
            "elo_high": elo.high,
            "faults": self.faults,
            "slowest_move_seconds": self.slowest.map(|time| time.as_secs_f64()),
        })
    }
}
