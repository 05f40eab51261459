//! The `five` command.

mod analyse;
mod args;
mod bench;
mod certificate_file;
mod convert;
mod data;
mod export;
mod forbidden;
mod game;
mod library;
mod map;
mod matches;
mod play;
mod progress;
mod proofs;
mod prove;
mod record_file;
mod report;
mod review;
mod shrink;
mod solve;
mod tune;
mod verify;

use std::process::ExitCode;

use clap::Parser;
use five_console as console;

/// Proves, checks and studies five-in-a-row positions.
#[derive(Parser)]
#[command(name = "five", version)]
enum Command {
    Solve(solve::Args),
    Map(map::Args),
    Prove(prove::Args),
    Verify(verify::Args),
    Forbidden(forbidden::Args),
    Review(review::Args),
    #[command(alias = "analyze")]
    Analyse(analyse::Args),
    Play(play::Args),
    Game(game::Args),
    Match(matches::Args),
    Tune(tune::Args),
    Convert(convert::Args),
    Export(export::Args),
    Shrink(shrink::Args),
    Bench(bench::Args),
}

/// The exit statuses that scripts rely on, besides 0.
mod status {
    pub const REJECTED: u8 = 1;
    pub const BAD_INPUT: u8 = 2;
    pub const UNKNOWN: u8 = 3;
}

fn main() -> ExitCode {
    let result = match console::arguments() {
        Command::Solve(args) => solve::run(args),
        Command::Map(args) => map::run(args),
        Command::Export(args) => export::run(args),
        Command::Prove(args) => prove::run(args),
        Command::Verify(args) => verify::run(args),
        Command::Forbidden(args) => forbidden::run(args),
        Command::Review(args) => review::run(args),
        Command::Analyse(args) => analyse::run(args),
        Command::Play(args) => play::run(args),
        Command::Game(args) => game::run(args),
        Command::Match(args) => matches::run(args),
        Command::Tune(args) => tune::run(args),
        Command::Convert(args) => convert::run(args),
        Command::Shrink(args) => shrink::run(args),
        Command::Bench(args) => bench::run(args),
    };
    result.unwrap_or_else(|error| {
        console::note(format_args!("error: {error:#}"));
        ExitCode::from(status::BAD_INPUT)
    })
}
