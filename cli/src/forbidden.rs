//! `five forbidden`.

use std::process::ExitCode;

use anyhow::Result;

use crate::args::{GameArgs, PositionArgs};
use crate::console;

/// List the cells that Black may not play under Renju
#[derive(clap::Args)]
#[command(mut_arg("rule", |rule| rule.default_value("renju")))]
pub struct Args {
    #[command(flatten)]
    position: PositionArgs,
    #[command(flatten)]
    game: GameArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let cells = args.position.position(args.game.game())?.forbidden_points();
    console::print(
        cells
            .iter()
            .map(ToString::to_string)
            .collect::<Vec<_>>()
            .join(","),
    )?;
    Ok(ExitCode::SUCCESS)
}
