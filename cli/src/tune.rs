//! `five tune`.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use five_arena::{Contest, Entrant, Openings, Terms, Tuning};
use five_player::ScoreTable;

use crate::args::{self, GameArgs};
use crate::certificate_file::Destination;
use crate::console;
use crate::matches::even_games;
use crate::progress::Progress;

/// These players are too weak to gain from finer balance.
const BALANCING_NODES: u64 = 300;

/// Improve the classic level's table of scores by self-play
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    game: GameArgs,
    /// The games to learn from
    #[arg(long, value_name = "N", default_value = "2000", value_parser = even_games)]
    games: usize,
    /// The games against the old table afterwards
    #[arg(long, value_name = "N", default_value = "400", value_parser = even_games)]
    test_games: usize,
    /// The table to start from [default: the classic one]
    #[arg(long, value_name = "FILE")]
    table: Option<PathBuf>,
    /// Write the new table here too, for --table and `five match`
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The plies of search in all games
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u32).range(1..=4))]
    depth: u32,
    /// Games at once
    #[arg(long, value_name = "T", value_parser = args::threads, default_value_t = args::all_cores())]
    threads: usize,
    /// With one thread, equal seeds give equal tables
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

pub fn read_table(path: &Path) -> Result<ScoreTable> {
    let read = || anyhow::Ok(ScoreTable::read(File::open(path)?)?);
    read().with_context(|| format!("cannot read {}", path.display()))
}

pub fn run(args: Args) -> Result<ExitCode> {
    let start = (args.table.as_deref()).map_or(Ok(ScoreTable::CLASSIC), read_table)?;
    let destination = (args.output.as_deref())
        .map(|path| Destination::new(path, &[args.table.as_deref()]))
        .transpose()?;
    let tuning = Tuning {
        game: args.game.game(),
        start,
        steps: args.games / 2,
        depth: args.depth,
        threads: args.threads,
        seed: args.seed,
    };
    let progress = Progress::of_games(args.games + args.test_games);
    let table = tuning.run(|steps| progress.set(2 * steps, "tuning"))?;
    if let Some(destination) = destination {
        destination.fill(|mut file| writeln!(file, "{table}"))?;
    }
    let test = Contest {
        entrants: [table, start].map(Entrant::Table),
        terms: Terms {
            depth: Some(args.depth),
            ..Terms::new(tuning.game)
        },
        openings: Openings::Balanced {
            nodes: BALANCING_NODES,
        },
        pairs: args.test_games / 2,
        parallel: args.threads,
        seed: args.seed,
    };
    let score = test.run(|_, score| {
        progress.set(args.games + score.games() as usize, &score.to_string());
        Ok(())
    })?;
    drop(progress);
    // A comment, so that the output is a table file too.
    console::print(format_args!("{table}\n# against the old table: {score}"))?;
    Ok(ExitCode::SUCCESS)
}
