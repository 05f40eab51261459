//! `five export`.

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use five_coordinator::{Database, EXPORT_DEPTH};
use five_game::{Game, Position};
use five_records::Export;

use crate::args::GameArgs;
use crate::certificate_file::Destination;
use crate::console;
use crate::data::DataArgs;
use crate::progress::while_waiting;
use crate::record_file::{FileArgs, named_file};

/// Write a data folder's verdicts for one rule and board as a file for other programs
#[derive(clap::Args)]
#[command(mut_arg("data", |data| data.help("The data folder. It may be in use")))]
pub struct Args {
    /// .lib for RenLib, .sgf, .db for Yixin and Rapfi, or .tsv for a table
    #[arg(value_name = "FILE")]
    output: PathBuf,
    /// Only the positions that hold these stones: moves, a link or a file [default: all]
    #[arg(value_name = "POSITION")]
    moves: Vec<OsString>,
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    file: FileArgs,
    #[command(flatten)]
    game: GameArgs,
    /// If that position is proved, add so many moves of its proof
    #[arg(long, value_name = "N", default_value_t = EXPORT_DEPTH)]
    depth: usize,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let folder = args
        .data
        .folder()
        .context("name the data folder with --data, or set FIVE_DATA")?;
    let name = args.output.display();
    let form = Export::of_path(&args.output)
        .with_context(|| format!("{name} has to end in .lib, .sgf, .db or .tsv"))?;
    let (record, rule) = args.file.record(&args.moves, &args.game)?;
    let moves = record
        .plain_moves()
        .context("the position has to come from moves, with no pass or set-up stone")?;
    let game = Game {
        rule,
        board: record.board,
    };
    Position::from_moves(game, &moves)?;
    let input = named_file(&args.moves, game.board);
    let destination = Destination::new(&args.output, &[Some(folder), input])?;
    let database = Database::open_existing(folder, |line| console::note(line))?;
    let file = while_waiting("exporting", || {
        database.export(game, &moves, args.depth, form)
    })?;
    database.finish()?;
    ensure!(
        file.written + file.left_out > 0,
        "{} has no verdict there under {rule} on board {}; see --rule and --board",
        folder.display(),
        game.board
    );
    destination.fill(|mut output| output.write_all(&file.bytes))?;
    if file.left_out > 0 {
        let count = file.left_out;
        console::note(format_args!(
            "{count} positions that no moves lead to are left out; a .tsv holds them"
        ));
    }
    console::print(format_args!("wrote {} verdicts to {name}", file.written))?;
    Ok(ExitCode::SUCCESS)
}
