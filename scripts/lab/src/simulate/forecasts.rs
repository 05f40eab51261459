//! Holds the coordinator's forecasts against the time that proofs really take.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use five_coordinator::Standing;

use super::world::{Setup, World};

/// Prove targets one by one in virtual time, and test the forecasts
#[derive(clap::Args)]
pub struct Args {
    /// A table as for `five bench`
    targets: PathBuf,
    #[arg(long, default_value_t = 1)]
    workers: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Print each report's CPU seconds, ants and estimate too
    #[arg(long)]
    trace: bool,
}

pub fn run(args: Args) -> Result<()> {
    let (mut hits, mut shares) = (0, Vec::new());
    let targets = five_tables::read(&args.targets)?;
    println!("target  CPU seconds  left at half-way  forecast");
    for (number, target) in (1..).zip(&targets) {
        let mut setup = Setup::new(args.workers, args.seed, 2048);
        // So that there is a report near half-way.
        setup.job_budget = Duration::from_secs(1);
        let mut trace: Vec<Standing> = Vec::new();
        World::run(
            std::slice::from_ref(&target.position),
            setup,
            &mut |standing| trace.push(standing),
        )?;
        let total = trace.last().context("no job was done")?.cpu_time;
        let holds = |standing: &Standing| {
            let left = total - standing.cpu_time;
            (standing.forecast).map(|forecast| (forecast.least..=forecast.most).contains(&left))
        };
        let (mut told, mut right) = (0.0, 0.0);
        for pair in trace.windows(2) {
            let share = (pair[1].cpu_time - pair[0].cpu_time).div_duration_f64(total);
            told += share * f64::from(holds(&pair[0]).is_some());
            right += share * f64::from(holds(&pair[0]) == Some(true));
            if args.trace {
                let Standing {
                    ants, remaining, ..
                } = pair[0];
                println!(
                    "trace {number} {:.3} {ants} {remaining}",
                    pair[0].cpu_time.as_secs_f64()
                );
            }
        }
        shares.push((told, right));
        let half = trace
            .iter()
            .min_by_key(|standing| standing.cpu_time.abs_diff(total / 2));
        let half = half.context("no job was done")?;
        hits += usize::from(holds(half) == Some(true));
        println!(
            "{number:6} {:12.1} {:17.1}  {}",
            total.as_secs_f64(),
            (total - half.cpu_time).as_secs_f64(),
            (half.forecast).map_or("cannot tell".to_owned(), |forecast| forecast.to_string()),
        );
    }
    let (told, right) = (shares.iter()).fold((0.0, 0.0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
    println!(
        "at half-way {hits} of {} hold; there is a forecast {:.0}% of the time, and {:.0}% of those hold",
        targets.len(),
        100.0 * told / targets.len() as f64,
        100.0 * right / told,
    );
    Ok(())
}
