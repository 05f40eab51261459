//! The status in Prometheus's text format. It has no labels, so no worker's text gets in.

use crate::status::Status;

pub fn render(status: &Status) -> String {
    let open_targets = status
        .targets
        .iter()
        .filter(|target| target.verdict == "unknown")
        .count();
    let metrics = [
        (
            "uptime_seconds",
            "Time since the start.",
            status.uptime_seconds,
        ),
        (
            "targets",
            "Positions to decide.",
            status.targets.len() as f64,
        ),
        (
            "open_targets",
            "Targets without a verdict.",
            open_targets as f64,
        ),
        (
            "graph_nodes",
            "Nodes of the game graph.",
            status.nodes.total as f64,
        ),
        (
            "proved_nodes",
            "Nodes with a checked proof.",
            status.nodes.proved as f64,
        ),
        (
            "workers",
            "Workers heard from in the last minute.",
            status.workers.len() as f64,
        ),
        (
            "running_jobs",
            "Jobs under lease.",
            status.jobs.running as f64,
        ),
        (
            "jobs_total",
            "Jobs reported under their lease.",
            status.jobs.reported as f64,
        ),
        (
            "search_nodes_total",
            "Moves that workers say they searched.",
            status.search_nodes as f64,
        ),
        (
            "proofs_accepted_total",
            "Proofs checked and stored.",
            status.proofs.accepted as f64,
        ),
        (
            "proofs_refused_total",
            "Results turned down.",
            status.proofs.refused as f64,
        ),
        (
            "check_seconds_total",
            "Time spent checking workers' proofs.",
            status.proofs.check_seconds,
        ),
    ];
    let lines = metrics.map(|(name, help, value)| {
        let kind = if name.ends_with("_total") {
            "counter"
        } else {
            "gauge"
        };
        format!("# HELP five_{name} {help}\n# TYPE five_{name} {kind}\nfive_{name} {value}\n")
    });
    lines.concat()
}
