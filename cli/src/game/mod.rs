//! `five game`.

pub mod diagram;
mod save;
mod table;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use five_game::{Board, Color, Rule};
use five_opening::{Computer, EngineJudge, OpeningRule, Referee, Seat, Terms};
use five_player::{Level, Limits, Options};
use five_records::Record;

use self::save::SaveFile;
use self::table::{Player, Table};
use crate::args;

/// How the computer's name starts in a record. Its level follows.
const COMPUTER_NAME: &str = "five (";

/// Play a game in the terminal under an opening rule, and save its record
#[derive(clap::Args)]
pub struct Args {
    /// competition, rif, yamaguchi, taraguchi-10, swap2 or none
    #[arg(long, value_name = "RULE", default_value = "competition")]
    opening: OpeningRule,
    /// freestyle, standard or renju [default: standard for swap2, freestyle for none, else renju]
    #[arg(long)]
    rule: Option<Rule>,
    /// A size from 5 to 26; the opening rules of Renju need an odd one from 9
    #[arg(long, default_value_t)]
    board: Board,
    /// Let the first three stones stand anywhere (competition)
    #[arg(long)]
    free_start: bool,
    /// Fix the number of fifth moves before the game (competition, yamaguchi)
    #[arg(long, value_name = "N")]
    offers: Option<u8>,
    /// Who opens
    #[arg(long, default_value = "person", ignore_case = true)]
    first: Player,
    /// Who takes the other seat
    #[arg(long, default_value = "computer", ignore_case = true)]
    second: Player,
    /// The computer's strength: beginner, easy, classic, tuned or full
    #[arg(long, default_value_t)]
    level: Level,
    /// The computer's time for each move or decision
    #[arg(long, value_name = "S", default_value = "2", value_parser = args::seconds)]
    seconds: Duration,
    /// The computer's threads
    #[arg(long, value_name = "N", default_value = "1", value_parser = args::threads)]
    threads: usize,
    /// Picks among the computer's equal choices [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The SGF file to keep the record in [default: the first free one of game-1.sgf, game-2.sgf, ...]
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Go on with a saved game, on its own terms
    #[arg(long, value_name = "FILE", conflicts_with_all = ["opening", "rule", "board", "free_start", "offers"])]
    resume: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let file = SaveFile::new(args.save.clone(), args.resume.as_deref())?;
    let referee = args.referee(file.stored.as_ref())?;
    let seed = args.seed.unwrap_or_else(|| fastrand::u64(..));
    let options = Options {
        level: args.level,
        threads: args.threads,
        seed,
        ..Options::default()
    };
    let mut judge = EngineJudge::new(options, Limits::time(args.seconds));
    judge.player().use_shipped_proofs();
    judge.player().prepare(referee.position(), Duration::MAX);
    let table = Table {
        names: args.names(&referee, file.stored.as_ref()),
        referee,
        players: [args.first, args.second],
        computer: Computer::new(judge, seed),
        file,
    };
    table.play()?;
    Ok(ExitCode::SUCCESS)
}

impl Args {
    /// By seat. A resumed game keeps the names that people gave.
    fn names(&self, referee: &Referee, stored: Option<&Record>) -> [String; 2] {
        [(Seat::First, self.first), (Seat::Second, self.second)].map(|(seat, player)| {
            let given = stored.map(|record| match referee.seat(Color::Black) == seat {
                true => &record.black,
                false => &record.white,
            });
            let given = given.filter(|name| !name.is_empty() && !name.starts_with(COMPUTER_NAME));
            given.cloned().unwrap_or_else(|| match player {
                Player::Person => String::new(),
                Player::Computer => format!("{COMPUTER_NAME}{})", self.level),
            })
        })
    }

    fn referee(&self, stored: Option<&Record>) -> Result<Referee> {
        if let Some((path, record)) = self.resume.as_ref().zip(stored) {
            let referee = Referee::from_record(record);
            return referee.with_context(|| format!("cannot resume {}", path.display()));
        }
        ensure!(
            self.board.size().is_some(),
            "the terminal needs a bounded board: `five play` has the unbounded one"
        );
        let mut terms = Terms::new(self.opening);
        terms.game.rule = self.rule.unwrap_or(terms.game.rule);
        terms.game.board = self.board;
        terms.free_start = self.free_start;
        terms.fixed_offers = self.offers;
        Ok(Referee::new(terms)?)
    }
}
