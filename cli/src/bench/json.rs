//! The report as JSON.

use five_game::{Color, format_moves};
use serde_json::{Value, json};

use super::attempt::Verdict;
use super::summary::{Report, Summary};
use super::{Args, Measured};

pub fn report(args: &Args, results: &[Measured], report: &Report) -> Value {
    let class = |(name, class): &(&str, Summary)| {
        let mut value = summary(class);
        value["class"] = json!(name);
        value
    };
    json!({
        "settings": settings(args),
        "rows": results.iter().map(row).collect::<Value>(),
        "classes": report.classes.iter().map(class).collect::<Value>(),
        "total": summary(&report.total),
        "fingerprint": report.fingerprint,
    })
}

fn settings(args: &Args) -> Value {
    json!({
        "seconds": args.limits().time.map(|limit| limit.as_secs_f64()),
        "ants": args.ants,
        "threads": args.threads,
        "memory_mb": args.memory,
        "seed": args.search.seed,
        "by": args.kind.by.to_string(),
        "without": args.search.without.iter().map(ToString::to_string).collect::<Value>(),
        "peer": args.peer.as_ref().map(|path| path.to_string_lossy()),
        "peer_memory_mb": args.peer.as_ref().map(|_| args.peer_memory),
    })
}

fn row(result: &Measured) -> Value {
    let Measured { row, own, peer } = result;
    let (game, proof) = (row.position.game(), own.proof());
    let cause = match &own.verdict {
        Verdict::Proved(_) => None,
        Verdict::Unknown(cause) => Some(cause.to_string()),
        Verdict::Refused(cause) => Some(cause.to_string()),
    };
    let peer = peer.as_ref().map(|peer| match peer {
        Ok(answer) => json!({
            "announced": answer.announced,
            "seconds": answer.time.as_secs_f64(),
            "nodes": answer.nodes,
            "peak_bytes": answer.peak_bytes,
        }),
        Err(cause) => json!({ "error": cause }),
    });
    json!({
        "id": row.id,
        "class": row.class,
        "rule": game.rule.to_string(),
        "size": game.board.size(),
        "moves": row.moves.as_deref().map(format_moves),
        "black": format_moves(row.position.stones(Color::Black)),
        "white": format_moves(row.position.stones(Color::White)),
        "turn": row.position.turn().to_string(),
        "winner": row.outcome.map(|it| five_game::Outcome::verdict_name(Some(it))),
        "verdict": own.verdict_name(),
        "cause": cause,
        "against_row": result.contradicts_row(),
        "search_seconds": own.search_time.as_secs_f64(),
        "check_seconds": proof.map(|proof| proof.check_time.as_secs_f64()),
        "nodes": own.nodes,
        "ants": own.ants,
        "certificate_nodes": proof.map(|proof| proof.nodes),
        "certificate_bytes": proof.map(|proof| proof.bytes),
        "peak_bytes": own.peak_bytes,
        "peer": peer,
    })
}

fn summary(summary: &Summary) -> Value {
    let peer = summary.peer.as_ref().map(|peer| {
        json!({
            "rows": peer.rows,
            "announced": peer.announced,
            "seconds": peer.time.as_secs_f64(),
            "mean_seconds": peer.mean,
            "peak_bytes": peer.peak_bytes,
            "ratio": peer.ratio,
            "ratio_with_check": peer.ratio_with_check,
        })
    });
    json!({
        "rows": summary.rows,
        "solved": summary.solved,
        "against_row": summary.against_row,
        "search_seconds": summary.search_time.as_secs_f64(),
        "solved_search_seconds": summary.solved_search_time.as_secs_f64(),
        "check_seconds": summary.check_time.as_secs_f64(),
        "mean_seconds": summary.means.search,
        "mean_seconds_with_check": summary.means.with_check,
        "nodes": summary.nodes,
        "certificate_nodes": summary.certificate_nodes,
        "certificate_bytes": summary.certificate_bytes,
        "peak_bytes": summary.peak_bytes,
        "peer": peer,
    })
}
