//! The report as text.

use std::time::Duration;

use five_search::Unsolved;
use five_tables::Row;

use super::attempt::Verdict;
use super::suite::Suite;
use super::summary::{Report, Summary};
use super::{Args, Measured};

const COLUMN_WIDTH: usize = 10;
const ABSENT: &str = "-";

pub struct Table {
    id_width: usize,
    class_width: usize,
    has_peer: bool,
}

pub fn settings(args: &Args, suite: &Suite) -> String {
    let limit = match args.ants {
        Some(ants) => format!("{ants} ants"),
        None => format!("{} s", args.seconds.as_secs_f64()),
    };
    let mut text = format!(
        "rows: {}, limit: {limit}, threads: {}, memory: {} MB, seed: {}",
        suite.rows.len(),
        args.threads,
        args.memory,
        args.search.seed,
    );
    if args.kind.by != five_search::By::Any {
        text += &format!(", by {}", args.kind.by);
    }
    for part in &args.search.without {
        text += &format!(", without {part}");
    }
    if let Some(peer) = &args.peer {
        text += &format!(
            "\npeer: {}, memory: {} MB",
            peer.display(),
            args.peer_memory
        );
    }
    text + "\n"
}

impl Table {
    /// The widths are fixed beforehand, since each row is printed as it finishes.
    pub fn new(rows: &[Row], has_peer: bool) -> Table {
        let ids = rows.iter().map(|row| row.id.chars().count());
        let classes = rows.iter().filter_map(|row| row.class.as_ref());
        let classes = classes.map(|class| class.chars().count());
        Table {
            id_width: ids.fold("id".len(), usize::max),
            class_width: classes.fold("class".len(), usize::max),
            has_peer,
        }
    }

    pub fn row_heading(&self) -> String {
        let mut names = vec![
            "verdict",
            "search s",
            "check s",
            "nodes",
            "cert nodes",
            "cert bytes",
            "peak MB",
        ];
        if self.has_peer {
            names.extend(["peer", "peer s", "peer nodes"]);
        }
        format!("{:1$} {2}", "id", self.id_width, self.line("class", &names))
    }

    pub fn row(&self, result: &Measured) -> String {
        let Measured { row, own, peer } = result;
        let proof = own.proof();
        let mut cells = vec![
            own.verdict_name(),
            seconds(own.search_time),
            or_absent(proof.map(|proof| seconds(proof.check_time))),
            own.nodes.to_string(),
            or_absent(proof.map(|proof| proof.nodes)),
            or_absent(proof.map(|proof| proof.bytes)),
            megabytes(own.peak_bytes),
        ];
        match peer {
            Some(Ok(answer)) => cells.extend([
                if answer.announced { "mate" } else { "no mate" }.into(),
                seconds(answer.time),
                or_absent(answer.nodes),
            ]),
            Some(Err(_)) => cells.extend(["failed", ABSENT, ABSENT].map(String::from)),
            None => {}
        }
        let class = row.class.as_deref().unwrap_or(ABSENT);
        let mut text = format!("{:1$} {2}", row.id, self.id_width, self.line(class, &cells));
        for remark in remarks(result) {
            text += &format!("  ({remark})");
        }
        text
    }

    pub fn summary(&self, report: &Report) -> String {
        let classes = report.classes.iter().map(|(name, class)| (*name, class));
        let groups: Vec<_> = classes.chain([("total", &report.total)]).collect();
        let names = [
            "solved",
            "mean s",
            "+check s",
            "search s",
            "check s",
            "nodes",
            "cert nodes",
            "cert bytes",
            "peak MB",
        ];
        let mut lines = vec![String::new(), self.line("class", &names)];
        for (name, summary) in &groups {
            lines.push(self.line(name, &own_cells(summary)));
        }
        if self.has_peer {
            let names = [
                "peer mates",
                "mean s",
                "search s",
                "peak MB",
                "ratio",
                "+check",
            ];
            lines.extend([String::new(), self.line("class", &names)]);
            for (name, summary) in &groups {
                lines.push(self.line(name, &peer_cells(summary)));
            }
        }
        lines.push(String::new());
        lines.extend(conclusions(report));
        lines.join("\n")
    }

    fn line(&self, class: &str, cells: &[impl AsRef<str>]) -> String {
        let mut text = format!("{class:0$}", self.class_width);
        for cell in cells {
            text += &format!(" {:>1$}", cell.as_ref(), COLUMN_WIDTH);
        }
        text
    }
}

fn remarks(result: &Measured) -> Vec<String> {
    let mut remarks = Vec::new();
    match &result.own.verdict {
        Verdict::Proved(_) if result.contradicts_row() => {
            let listed = five_game::Outcome::verdict_name(result.row.outcome);
            remarks.push(format!("the row says {listed}"));
        }
        Verdict::Proved(_) | Verdict::Unknown(Unsolved::Limit) => {}
        Verdict::Unknown(cause) => remarks.push(cause.to_string()),
        Verdict::Refused(cause) => remarks.push(format!("the checker: {cause}")),
    }
    if let Some(Err(cause)) = &result.peer {
        remarks.push(format!("the peer: {cause}"));
    }
    remarks
}

fn own_cells(summary: &Summary) -> [String; 9] {
    [
        format!("{}/{}", summary.solved, summary.rows),
        format!("{:.3}", summary.means.search),
        format!("{:.3}", summary.means.with_check),
        seconds(summary.search_time),
        seconds(summary.check_time),
        summary.nodes.to_string(),
        summary.certificate_nodes.to_string(),
        summary.certificate_bytes.to_string(),
        megabytes(summary.peak_bytes),
    ]
}

fn peer_cells(summary: &Summary) -> Vec<String> {
    let Some(peer) = &summary.peer else {
        return vec!["failed".into()];
    };
    vec![
        format!("{}/{}", peer.announced, peer.rows),
        format!("{:.3}", peer.mean),
        seconds(peer.time),
        megabytes(peer.peak_bytes),
        format!("{:.2}", peer.ratio),
        format!("{:.2}", peer.ratio_with_check),
    ]
}

fn conclusions(report: &Report) -> Vec<String> {
    let total = &report.total;
    let unsolved = match report.fingerprint {
        Some(_) => "the time it took",
        None => "the limit",
    };
    let mut lines = vec![format!(
        "mean: geometric, of the search alone, an unsolved row counting as {unsolved}; +check adds the check"
    )];
    if let Some(peer) = &total.peer {
        lines.push("ratio: the peer's mean over five's, so above 1 five is faster".into());
        if peer.rows < total.rows {
            let failed = total.rows - peer.rows;
            lines.push(format!(
                "rows left out of the comparison, as the peer failed: {failed}"
            ));
        }
    }
    if total.solved > 0 {
        let share = 100.0 * total.check_time.div_duration_f64(total.solved_search_time);
        lines.push(format!(
            "checking took {share:.0}% of the search time of the solved rows"
        ));
    }
    if total.against_row > 0 {
        lines.push(format!(
            "verdicts against the row's winner: {}",
            total.against_row
        ));
    }
    lines.extend(
        report
            .fingerprint
            .map(|nodes| format!("fingerprint: {nodes}")),
    );
    lines
}

fn seconds(time: Duration) -> String {
    format!("{:.3}", time.as_secs_f64())
}

fn megabytes(bytes: Option<u64>) -> String {
    or_absent(bytes.map(|bytes| bytes.div_ceil(1 << 20)))
}

fn or_absent(value: Option<impl ToString>) -> String {
    value.map_or(ABSENT.into(), |value| value.to_string())
}
