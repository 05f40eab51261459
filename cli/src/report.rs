//! The result of `solve` and `prove`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use five_game::{Color, Colors, Outcome, Point, Position};
use five_proof::CertificateFile;
use five_search::By;

use crate::certificate_file::Destination;
use crate::{console, status, verify};

#[derive(clap::Args)]
pub struct ReportArgs {
    /// Write the certificate here: binary if the name ends in .five, else text
    #[arg(long, value_name = "FILE")]
    proof: Option<PathBuf>,
    /// Print one JSON object: verdict, cannot_win, move, line, nodes, seconds
    #[arg(long)]
    json: bool,
}

/// What `--shortest` came to, in the winner's moves.
#[derive(Clone, Copy)]
pub struct Length {
    pub moves: u32,
    pub at_least: u32,
}

impl Length {
    fn describe(self, by: By) -> String {
        let (Length { moves, at_least }, kind) = (self, kind(by));
        let unit = if moves == 1 { "move" } else { "moves" };
        let counted =
            format!("{moves} {unit} of the winner against the longest defence, the five included");
        if at_least >= moves {
            format!("shortest: {counted}; proved, as every shorter win{kind} was ruled out")
        } else {
            format!(
                "best found: {counted}; not proved shortest, but there is no win{kind} in fewer than {at_least}"
            )
        }
    }
}

/// What a checked certificate says.
pub struct Proof {
    pub position: Position,
    pub outcome: Option<Outcome>,
    pub cannot_win: Colors,
    pub play: Option<Point>,
    pub line: Vec<Point>,
    pub nodes: u64,
}

impl Proof {
    pub fn of(certificate: &CertificateFile) -> Proof {
        Proof {
            position: certificate.position().clone(),
            outcome: certificate.outcome(),
            cannot_win: certificate.cannot_win(),
            play: certificate.play(),
            line: match certificate {
                CertificateFile::Win(win) => win.main_line(),
                CertificateFile::Draw(_) => Vec::new(),
            },
            nodes: certificate.node_count() as u64,
        }
    }
}

pub struct Reporter {
    destination: Option<Destination>,
    json: bool,
    by: By,
    length: Option<Length>,
}

impl Reporter {
    /// Call it before the search: it fails if the certificate could not be written.
    pub fn new(args: &ReportArgs, inputs: &[Option<&Path>]) -> Result<Reporter> {
        Ok(Reporter {
            destination: (args.proof.as_deref())
                .map(|path| Destination::new(path, inputs))
                .transpose()?,
            json: args.json,
            by: By::Any,
            length: None,
        })
    }

    pub fn with_kind(self, by: By, length: Option<Length>) -> Reporter {
        Reporter { by, length, ..self }
    }

    pub fn wants_file(&self) -> bool {
        self.destination.is_some()
    }

    /// Saves and reports a checked certificate, or reports `unknown`.
    pub fn finish(
        self,
        certificate: Option<CertificateFile>,
        nodes: u64,
        time: Duration,
    ) -> Result<ExitCode> {
        if let (Some(destination), Some(certificate)) = (&self.destination, &certificate) {
            destination.write(certificate)?;
        }
        self.report(certificate.as_ref().map(Proof::of), nodes, time)
    }

    pub fn report(self, proof: Option<Proof>, nodes: u64, time: Duration) -> Result<ExitCode> {
        let settled = proof.as_ref().filter(|proof| proof.outcome.is_some());
        let seconds = time.as_millis() as f64 / 1000.0;
        if self.json {
            let mut report = serde_json::json!({
                "verdict": Outcome::verdict_name(settled.and_then(|proof| proof.outcome)),
                "cannot_win": proof.as_ref().map_or(Vec::new(), |proof| proof.cannot_win.names()),
                "move": settled.and_then(|proof| proof.play).map(|point| point.to_string()),
                "line": settled.map_or(Vec::new(), |proof| names(&proof.line)),
                "nodes": nodes,
                "seconds": seconds,
            });
            if let Some(Length { moves, at_least }) = self.length {
                report["shortest"] = serde_json::json!({"moves": moves, "at_least": at_least, "proved": at_least >= moves});
            }
            console::print(report)?;
        } else {
            let size = (proof.as_ref()).map_or(String::new(), |proof| {
                format!("; the certificate has {}", proof.nodes)
            });
            let result = self.describe(proof.as_ref());
            console::print(format_args!(
                "{result}\nsearched {nodes} nodes in {seconds} s{size}"
            ))?;
        }
        Ok(settled.map_or(ExitCode::from(status::UNKNOWN), |_| ExitCode::SUCCESS))
    }

    fn describe(&self, proof: Option<&Proof>) -> String {
        let Some(Proof {
            position,
            outcome,
            play,
            line,
            cannot_win,
            ..
        }) = proof
        else {
            return format!("unknown: no win{} found for either side", kind(self.by));
        };
        let Some(Outcome::Won(winner)) = outcome else {
            let (open, mover) = (outcome.map_or("unknown, but ", |_| ""), position.turn());
            let by = play.map_or(String::new(), |point| format!("; {mover} holds by {point}"));
            return format!("{open}{}{by}", verify::no_win(*cannot_win));
        };
        let by = play.map_or(String::new(), |point| format!(" by {point}"));
        let mut lines = vec![
            format!("{winner} wins{by}"),
            format!("line: {}", names(line).join(" ")),
        ];
        lines.extend(forbidden_block(position, line));
        lines.extend(self.length.map(|length| length.describe(self.by)));
        lines.join("\n")
    }
}

fn names(items: &[impl ToString]) -> Vec<String> {
    items.iter().map(ToString::to_string).collect()
}

fn kind(by: By) -> String {
    match by {
        By::Any => String::new(),
        by => format!(" by {by}"),
    }
}

/// Why Black does not block the five that ends `line`, if it is a ban.
fn forbidden_block(start: &Position, line: &[Point]) -> Option<String> {
    let [before @ .., _, _] = line else {
        return None;
    };
    let mut position = start.clone();
    before
        .iter()
        .try_for_each(|&point| position.play(point))
        .ok()?;
    let [block] = position.five_points(Color::White)[..] else {
        return None;
    };
    let foul = position
        .foul(block)
        .filter(|_| position.turn() == Color::Black)?;
    Some(format!(
        "black's only block, {block}, is forbidden ({foul})"
    ))
}
