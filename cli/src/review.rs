//! `five review`.

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use five_game::{Game, Outcome};
use five_player::{FarBook, Win, look_up};
use five_proof::{AnyCertificate, Certificate};
use five_review::{Mistake, Review, Reviewer, Standing};
use five_search::{Limits, Options};
use serde_json::{Value, json};

use crate::args::{self, GameArgs};
use crate::console;
use crate::proofs::{ProofArgs, SERVER_TIME};
use crate::record_file::{self, FileArgs};

const PROGRESS_INTERVAL: Duration = Duration::from_secs(2);

/// Name a game's first move that provably lost, and each proved win that was missed
#[derive(clap::Args)]
pub struct Args {
    /// A .sgf, .psq, .rec, .pos, .lib or RIF XML file, or moves such as h8i9g7
    #[arg(value_name = "FILE", required = true)]
    words: Vec<OsString>,
    /// Review only the first N moves
    #[arg(long = "move", value_name = "N")]
    moves: Option<usize>,
    #[command(flatten)]
    file: FileArgs,
    #[command(flatten)]
    game: GameArgs,
    #[command(flatten)]
    proofs: ProofArgs,
    /// Search each position this long; time that is saved goes to where the game was lost
    #[arg(long, value_name = "S", value_parser = args::seconds, default_value = "1")]
    seconds: Duration,
    #[arg(long, value_name = "T", value_parser = args::threads, default_value_t = args::all_cores())]
    threads: usize,
    /// The most memory for the search's tables
    #[arg(long, value_name = "MB", default_value_t = 512, value_parser = clap::value_parser!(u32).range(32..=1 << 20))]
    memory: u32,
    /// Print one JSON object: rule, board, first_loss, at_the_latest, mistakes, positions
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (record, rule) = args.file.record(&args.words, &args.game)?;
    let length = record.main_line().len();
    let moves = args.moves.unwrap_or(length);
    ensure!(
        moves <= length,
        "there is no move {moves}: the main line has {length}"
    );
    let game = Game {
        rule,
        board: record.board,
    };
    let mut reviewer = Reviewer::new(&record, rule, moves)
        .map_err(|cause| record_file::line_error(cause, &args.words, record.board))?;
    args.add_proofs(game, &mut reviewer)?;
    let options = Options {
        threads: args.threads,
        memory_mb: args.memory as usize,
        ..Options::default()
    };
    let mut shown = Instant::now();
    let mut show = |count| {
        if shown.elapsed() >= PROGRESS_INTERVAL {
            shown = Instant::now();
            console::note(format_args!(
                "searching the position after move {count} of {moves}"
            ));
        }
    };
    let limits = Limits::new(Some(args.seconds), None);
    let review = reviewer.search(options, limits, &AtomicBool::new(false), &mut show)?;
    let played = review.standings.len() - 1;
    if played < moves {
        console::note(format_args!(
            "the game ends at move {played}; the record runs on to {moves}"
        ));
    }
    match args.json {
        true => console::print(to_json(&review, game))?,
        false => console::print(describe(&review, game))?,
    }
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn add_proofs(&self, game: Game, reviewer: &mut Reviewer) -> Result<()> {
        let options = five_player::Options {
            threads: self.threads,
            memory_mb: self.memory as usize,
            ..Default::default()
        };
        let mut coordinator = self.proofs.coordinator(&options)?;
        let (mut certificates, mut far_books) = (Vec::new(), Vec::new());
        for certificate in self.proofs.named(game, self.threads)? {
            match certificate {
                AnyCertificate::Far(far) => far_books.push(FarBook::new(*far)),
                other => certificates.push(other.plain()?),
            }
        }
        for (proved, bytes) in five_player::shipped_proofs() {
            if proved == game && !self.proofs.no_shipped_proofs {
                certificates.push(Certificate::read(bytes)?);
            }
        }
        for index in 0..reviewer.positions().len() {
            let (position, order) = (&reviewer.positions()[index], reviewer.stones_of(index));
            if position.outcome().is_some() {
                break;
            }
            let held = (certificates.iter()).find_map(|proof| look_up(proof, position, &order));
            let far = || (far_books.iter_mut()).find_map(|far| far.look_up(position, &order));
            let win = held.or_else(far).or_else(|| {
                let time = self.seconds.max(SERVER_TIME);
                coordinator
                    .as_mut()?
                    .win(game, &reviewer.moves_to(index)?, time)
            });
            if let Some(Win { winner, by }) = win {
                reviewer.learn(index, winner, by);
            }
        }
        Ok(())
    }
}

fn describe(review: &Review, Game { rule, board }: Game) -> String {
    let standings = &review.standings;
    let played = standings.len() - 1;
    let end = match standings[played] {
        Standing::Over(outcome) => outcome.to_string(),
        Standing::Proved { winner, .. } => format!("{winner} wins from the last position"),
        Standing::Unknown => "the last position is unknown".into(),
    };
    let mut lines = vec![format!("{rule}, board {board}, {played} moves; {end}")];
    lines.extend(review.mistakes.iter().map(Mistake::to_string));
    lines.push(review.summary());
    let unknown = review.unknown();
    if unknown > 0 {
        lines.push(format!(
            "{unknown} of {} positions are unknown; more --seconds may find more",
            standings.len()
        ));
    }
    lines.join("\n")
}

fn to_json(review: &Review, Game { rule, board }: Game) -> Value {
    let position = |standing: &Standing| {
        let (verdict, by) = match *standing {
            Standing::Unknown => ("unknown".into(), None),
            Standing::Proved { winner, by } => (winner.to_string(), by),
            Standing::Over(Outcome::Won(winner)) => (winner.to_string(), None),
            Standing::Over(Outcome::Draw) => ("draw".into(), None),
        };
        json!({"verdict": verdict, "move": by.map(|by| by.to_string())})
    };
    let mistake = |mistake: &Mistake| {
        json!({
            "number": mistake.number,
            "side": mistake.play.color.to_string(),
            "move": mistake.play.to_string(),
            "loses": mistake.loses,
            "at_the_latest": mistake.at_the_latest,
            "missed": mistake.miss.map(|miss| miss.by.to_string()),
        })
    };
    json!({
        "rule": rule.to_string(),
        "board": board.to_string(),
        "first_loss": review.first_loss().map(|mistake| mistake.number),
        "at_the_latest": review.first_loss().is_some_and(|mistake| mistake.at_the_latest),
        "mistakes": review.mistakes.iter().map(mistake).collect::<Value>(),
        "positions": review.standings.iter().map(position).collect::<Value>(),
    })
}
