//! The speed-up from many workers.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use five_game::{Game, Position};

use super::world::{Run, Setup, World};

/// Measure the speed-up from many workers, in virtual time
#[derive(clap::Args)]
pub struct Args {
    /// The target, under freestyle on 15x15
    #[arg(default_value = "")]
    moves: String,
    /// In its place, a table of targets as for `five bench`, which are all proved together
    #[arg(long, value_name = "FILE", conflicts_with = "moves")]
    targets: Option<PathBuf>,
    /// The numbers of workers, each with one thread. Ratios are to the first
    #[arg(long, value_delimiter = ',', default_value = "1,4,16,64,256,1000")]
    workers: Vec<usize>,
    /// The figures are medians over these
    #[arg(long, value_delimiter = ',', default_value = "1")]
    seeds: Vec<u64>,
    /// Threads that check proofs [default: one for each worker, and at least two]
    #[arg(long)]
    checkers: Option<usize>,
    #[arg(long, default_value_t = 1)]
    round_trip_millis: u64,
    /// For the tables of all workers together; none gets over 768
    #[arg(long, value_name = "MB", default_value_t = 8192)]
    memory: usize,
    /// Spot check every report, and print those that would be held against their honest workers
    #[arg(long)]
    spot_check: bool,
}

pub fn run(args: Args) -> Result<()> {
    let positions: Vec<Position> = match &args.targets {
        Some(path) => (five_tables::read(path)?.into_iter())
            .map(|row| row.position)
            .collect(),
        None => vec![Position::parse(Game::default(), &args.moves)?],
    };
    println!(
        "workers  seconds  speed-up  efficiency  search work  busy   jobs  proofs  known  check work  scheduler busy"
    );
    let mut first = None;
    for &workers in &args.workers {
        let run = |&seed: &u64| {
            let mut setup = Setup::new(workers, seed, args.memory);
            setup.checkers = args.checkers.unwrap_or(setup.checkers);
            setup.one_way = Duration::from_millis(args.round_trip_millis) / 2;
            setup.spot_checks = args.spot_check;
            let run = World::run(&positions, setup, &mut drop)?;
            eprintln!(
                "{workers} workers, seed {seed}: {:.2?}. The scheduler is charged {:.2?}, and took {:.2?} here",
                run.time, run.scheduling, run.real_scheduling
            );
            Ok(run)
        };
        let runs: Vec<Run> = args.seeds.iter().map(run).collect::<Result<_>>()?;
        let median = |value: fn(&Run) -> f64| {
            let mut values: Vec<f64> = runs.iter().map(value).collect();
            values.sort_by(f64::total_cmp);
            f64::midpoint(values[values.len() / 2], values[(values.len() - 1) / 2])
        };
        let time = median(|run| run.time.as_secs_f64());
        let (base_workers, base_time) = *first.get_or_insert((workers, time));
        let speed_up = base_time / time;
        println!(
            "{workers:7} {time:8.2} {speed_up:9.1} {:10.0}% {:10.1} s {:4.0}% {:6.0} {:7.0} {:6.0} {:9.1} s {:14.0}%",
            100.0 * speed_up * base_workers as f64 / workers as f64,
            median(|run| run.search.as_secs_f64()),
            100.0 * median(|run| run.search.div_duration_f64(run.time)) / workers as f64,
            median(|run| run.jobs as f64),
            median(|run| run.accepted as f64),
            median(|run| run.known as f64),
            median(|run| run.checking.as_secs_f64()),
            100.0 * median(|run| run.scheduling.div_duration_f64(run.time)),
        );
    }
    Ok(())
}
