//! Arguments that several commands share.

use std::ffi::OsString;
use std::num::NonZero;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use five_game::{Board, Color, Foul, Game, Point, Position, Rule, parse_cells};
use five_search::{By, Part};

use crate::record_file::{self, FileArgs};

/// More than any machine that this runs on has cores; a typing slip should not start a million threads.
const MAX_THREADS: usize = 1024;

/// About thirty years, which can be added to any clock reading.
const MAX_SECONDS: f64 = 1e9;

#[derive(clap::Args)]
pub struct GameArgs {
    /// freestyle (five or more wins), standard (exactly five) or renju [default: freestyle, unless a file names one]
    #[arg(long)]
    pub rule: Option<Rule>,
    /// A size from 5 to 26, or unbounded [default: 15, unless a file names one]
    #[arg(long)]
    pub board: Option<Board>,
}

impl GameArgs {
    pub fn game(&self) -> Game {
        Game {
            rule: self.rule.unwrap_or_default(),
            board: self.board.unwrap_or_default(),
        }
    }
}

#[derive(clap::Args)]
pub struct PositionArgs {
    /// Moves with Black first, such as h8i9g7 ("" is the empty board), a link that holds them, or a file such as .sgf, .psq, .lib or .txt
    #[arg(value_name = "POSITION", required_unless_present_any = ["black", "white"], conflicts_with_all = ["black", "white", "turn"])]
    moves: Vec<OsString>,
    /// Take the position after N moves [default: after the last]
    #[arg(long = "move", value_name = "N", conflicts_with_all = ["black", "white"])]
    count: Option<usize>,
    #[command(flatten)]
    file: FileArgs,
    /// Black's stones, such as h8,i9, instead of moves
    #[arg(long, value_name = "CELLS", conflicts_with = "FileArgs")]
    black: Option<String>,
    /// White's stones, instead of moves
    #[arg(long, value_name = "CELLS", conflicts_with = "FileArgs")]
    white: Option<String>,
    /// The side to move among those stones [default: white if Black has more stones, else black]
    #[arg(long, value_name = "black|white")]
    turn: Option<Color>,
}

impl PositionArgs {
    /// The position, and the forbidden move that ended it.
    pub fn read(&self, game: &GameArgs) -> Result<(Position, Option<(Point, Foul)>)> {
        let (position, played) = self.with_moves(game)?;
        let foul = foul_in(&position, &played);
        Ok((position, foul))
    }

    /// The position, and the stones that were played on the way to it.
    fn with_moves(&self, game: &GameArgs) -> Result<(Position, Vec<Point>)> {
        if self.moves.is_empty() {
            return Ok((self.diagram(game.game())?, Vec::new()));
        }
        let (record, rule) = self.file.record(&self.moves, game)?;
        let line = record.main_line();
        let count = self.count.unwrap_or(line.len());
        let position = record
            .position(rule, count)
            .map_err(|cause| record_file::line_error(cause, &self.moves, record.board))?;
        let played = line[..count].iter().filter_map(|play| play.point);
        Ok((position, played.collect()))
    }

    /// The file that the position comes from.
    pub fn path(&self, game: &GameArgs) -> Option<&Path> {
        record_file::named_file(&self.moves, game.game().board)
    }

    fn diagram(&self, game: Game) -> Result<Position> {
        let cells = |list: &Option<String>| parse_cells(list.as_deref().unwrap_or(""), game.board);
        let black = cells(&self.black).context("--black")?;
        let white = cells(&self.white).context("--white")?;
        let by_count = if black.len() > white.len() {
            Color::White
        } else {
            Color::Black
        };
        Ok(Position::from_stones(
            game,
            &black,
            &white,
            self.turn.unwrap_or(by_count),
        )?)
    }

    /// A position to search. If the game is over, the error gives its result.
    pub fn unfinished(&self, game: &GameArgs) -> Result<Position> {
        Ok(self.unfinished_with_order(game)?.0)
    }

    /// The same with its stones, as far as possible in the order of play.
    pub fn unfinished_with_order(&self, game: &GameArgs) -> Result<(Position, Vec<Point>)> {
        let (position, played) = self.with_moves(game)?;
        let Some(outcome) = position.outcome() else {
            let order = position.stones_in_order(&played);
            return Ok((position, order));
        };
        let reason = foul_in(&position, &played).map_or(String::new(), |(point, foul)| {
            format!(": black's {point} is forbidden ({foul})")
        });
        let hint = match record_file::named_file(&self.moves, position.game().board) {
            Some(_) => "; --move N stops after N moves",
            None => "",
        };
        let rule = position.game().rule;
        bail!("the game is already over under the {rule} rule; {outcome}{reason}{hint}")
    }
}

fn foul_in(position: &Position, played: &[Point]) -> Option<(Point, Foul)> {
    let &last = played.last().filter(|_| position.outcome().is_some())?;
    Some((last, position.foul(last)?))
}

#[derive(clap::Args)]
pub struct SearchArgs {
    /// Seeds the ants. Runs repeat exactly only with one thread and nothing cut by the clock
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Turn parts of the search off: ants, neighbours, threat-space, zones, evaluator
    #[arg(long, value_name = "PART", value_delimiter = ',')]
    pub without: Vec<Part>,
}

#[derive(clap::Args)]
pub struct SideArgs {
    /// Seek only this side's win, which saves time where both look far off
    #[arg(long, value_name = "black|white")]
    pub seek: Option<Color>,
}

#[derive(clap::Args)]
pub struct KindArgs {
    /// What each of the winner's moves has to be: fours (VCF), threats of a win by fours (VCT), or any
    #[arg(long, value_name = "fours|threats|any", default_value_t)]
    pub by: By,
}

/// Reads the value of `--seconds`.
pub fn seconds(text: &str) -> Result<Duration, String> {
    match text.parse::<f64>() {
        Ok(seconds) if seconds >= 0.0 => {
            Ok(Duration::from_secs_f64(seconds.abs().min(MAX_SECONDS)))
        }
        _ => Err("expected a number of seconds, 0 or more".into()),
    }
}

/// Reads the value of `--threads`.
pub fn threads(text: &str) -> Result<usize, String> {
    match text.parse() {
        Ok(threads @ 1..=MAX_THREADS) => Ok(threads),
        _ => Err(format!("expected a number from 1 to {MAX_THREADS}")),
    }
}

/// The default for `--threads`.
pub fn all_cores() -> usize {
    std::thread::available_parallelism()
        .map_or(1, NonZero::get)
        .min(MAX_THREADS)
}
