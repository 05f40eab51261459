//! `five-lab`: experiments on the coordinator and its workers. `docs/lab.md` describes them.

mod chaos;
mod load;
mod processes;
mod quick_search;
mod simulate;

use clap::Parser;

#[derive(Parser)]
#[command(name = "five-lab")]
enum Command {
    Chaos(chaos::Args),
    Forecast(simulate::forecasts::Args),
    Load(load::Args),
    Simulate(simulate::scaling::Args),
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Chaos(args) => chaos::run(args),
        Command::Forecast(args) => simulate::forecasts::run(args),
        Command::Load(args) => load::run(args),
        Command::Simulate(args) => simulate::scaling::run(args),
    }
}
