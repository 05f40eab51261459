//! The status for Prometheus. Its labels are ids and fixed words, so nobody's text gets in.

use std::sync::atomic::Ordering::Relaxed;

use prometheus::{
    Registry, TextEncoder, register_counter_vec_with_registry, register_counter_with_registry,
    register_gauge_vec_with_registry, register_gauge_with_registry,
};

use crate::http::app::App;
use crate::locks::locked;
use crate::scheduler::Stage;
use crate::scheduler::status::Status;

/// Each has a few series of its own.
const MAX_TARGETS: usize = 1000;

pub fn render(app: &App, status: &Status) -> prometheus::Result<String> {
    let registry = Registry::new_custom(Some("five".into()), None)?;
    let gauge = |name: &str, help: &str| register_gauge_with_registry!(name, help, registry);
    let counter = |name: &str, help: &str| register_counter_with_registry!(name, help, registry);
    let (workers, proofs, guard) = (&status.worker_counts, &status.proofs, &app.guard);
    let stages = status.targets.iter().map(|target| target.state);
    let open_targets =
        (stages.filter(|stage| matches!(stage, Stage::Open | Stage::GivenUp))).count();

    gauge("uptime_seconds", "Time since the start.")?.set(status.uptime_seconds);
    gauge("targets", "Positions to decide.")?.set(status.targets.len() as f64);
    gauge(
        "open_targets",
        "Targets that are not proved, paused or spent.",
    )?
    .set(open_targets as f64);
    gauge("graph_nodes", "Nodes of the game graph.")?.set(status.nodes.total as f64);
    gauge("proved_nodes", "Nodes with a checked proof.")?.set(status.nodes.proved as f64);
    gauge("workers", "Workers heard from in the last minute.")?.set(workers.present as f64);
    gauge("throttled_workers", "Workers present that are throttled.")?
        .set(workers.throttled as f64);
    gauge("barred_workers", "Workers that are barred.")?.set(workers.barred as f64);
    gauge("accepting_work", "0 while work is refused.")?
        .set(f64::from(app.coordinator.ensure_ready_for_jobs().is_ok()));
    gauge("journal_damage", "Places at which the journal is damaged.")?
        .set(status.journal_damage as f64);
    gauge("free_disk_bytes", "Free space for the data folder.")?
        .set(app.coordinator.health.free_bytes.load(Relaxed) as f64);
    gauge(
        "check_backlog",
        "Proofs that wait for a check or are in one.",
    )?
    .set(proofs.backlog as f64);
    let storage = &status.storage;
    gauge("store_bytes", "What the graph takes on the disk.")?.set(storage.store_bytes as f64);
    gauge("store_budget_bytes", "The most that it may take.")?
        .set(storage.store_budget_bytes as f64);
    gauge("journal_bytes", "What the proofs take on the disk.")?.set(storage.journal_bytes as f64);
    gauge("public_bytes", "What visitors have added to the disk.")?
        .set(storage.public_bytes as f64);
    gauge("public_budget_bytes", "The most that they may add.")?
        .set(storage.public_budget_bytes as f64);
    gauge(
        "open_requests",
        "Requests to solve a position that are open.",
    )?
    .set(locked(&app.coordinator.requests).open_count() as f64);
    let campaigns = app.coordinator.campaign_statuses();
    gauge("campaign_positions", "Positions of all campaigns.")?
        .set(campaigns.iter().map(|it| it.positions as f64).sum());
    gauge(
        "campaign_settled_positions",
        "Those of them with a verdict.",
    )?
    .set(campaigns.iter().map(|it| it.settled as f64).sum());
    counter(
        "scheduler_seconds_total",
        "Time that the scheduler's task was busy.",
    )?
    .inc_by(app.coordinator.scheduler.busy_time().as_secs_f64());
    gauge("connections", "Open connections.")?.set(guard.connections.total() as f64);
    counter(
        "requests_refused_total",
        "Requests and connections turned away by a limit.",
    )?
    .inc_by(guard.refused.load(Relaxed) as f64);
    gauge("running_jobs", "Jobs under lease.")?.set(status.jobs.running as f64);
    counter("jobs_total", "Jobs reported.")?.inc_by(status.jobs.reported as f64);
    counter(
        "search_nodes_total",
        "Moves that workers say they searched.",
    )?
    .inc_by(status.search_nodes as f64);
    counter("proofs_accepted_total", "Proofs checked and stored.")?.inc_by(proofs.accepted as f64);
    counter("proofs_refused_total", "Results turned down.")?.inc_by(proofs.refused as f64);
    counter(
        "check_seconds_total",
        "Time that proofs have spent in checks and waiting for them.",
    )?
    .inc_by(proofs.check_seconds);
    add_targets(&registry, status)?;
    TextEncoder::new().encode_to_string(&registry.gather())
}

fn add_targets(registry: &Registry, status: &Status) -> prometheus::Result<()> {
    let gauge = |name: &str, help: &str, labels: &[&str]| {
        register_gauge_vec_with_registry!(name, help, labels, registry)
    };
    let counts = gauge("targets_by_state", "Targets in each state.", &["state"])?;
    for (stage, name) in Stage::ALL
        .into_iter()
        .filter(|&(stage, _)| stage != Stage::Removed)
    {
        let targets = status.targets.iter().filter(|target| target.state == stage);
        counts
            .with_label_values(&[name])
            .set(targets.count() as f64);
    }
    let help = "1 for each target without a verdict, with the side whose win is sought.";
    let info = gauge("target_info", help, &["id", "state", "seeking"])?;
    let shares = gauge("target_share", "A target's part of the time.", &["id"])?;
    let budgets = gauge(
        "target_budget_seconds",
        "A target's most CPU time.",
        &["id"],
    )?;
    let (name, help) = ("target_cpu_seconds_total", "The time of a target's jobs.");
    let times = register_counter_vec_with_registry!(name, help, &["id"], registry)?;
    let help = "The ends of the range of CPU time that a target may still take.";
    let forecasts = gauge("target_forecast_seconds", help, &["id", "end"])?;
    let undecided = status
        .targets
        .iter()
        .filter(|target| target.state != Stage::Proved);
    for target in undecided.take(MAX_TARGETS) {
        let id = [&*target.id.to_string()];
        let seeking = target.favourite.as_deref().unwrap_or("neither");
        info.with_label_values(&[id[0], target.state.name(), seeking])
            .set(1.0);
        shares.with_label_values(&id).set(target.share.into());
        times.with_label_values(&id).inc_by(target.cpu_seconds);
        if let Some(range) = &target.forecast {
            for (end, seconds) in [("least", range.least_seconds), ("most", range.most_seconds)] {
                forecasts.with_label_values(&[id[0], end]).set(seconds);
            }
        }
        if let Some(budget) = target.budget_seconds {
            budgets.with_label_values(&id).set(budget);
        }
    }
    Ok(())
}
