//! The result of `solve` and `prove`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use five_game::Point;
use five_proof::Certificate;

use crate::certificate_file::Destination;
use crate::{console, status};

#[derive(clap::Args)]
pub struct ReportArgs {
    /// Write the certificate here: binary if the name ends in .five, else text
    #[arg(long, value_name = "FILE")]
    proof: Option<PathBuf>,
    /// Print one JSON object: verdict, move, line, nodes, seconds
    #[arg(long)]
    json: bool,
}

pub struct Reporter {
    destination: Option<Destination>,
    json: bool,
}

impl Reporter {
    /// Call it before the search: it fails if the certificate could not be written.
    pub fn new(args: &ReportArgs) -> Result<Reporter> {
        Ok(Reporter {
            destination: args.proof.as_deref().map(Destination::new).transpose()?,
            json: args.json,
        })
    }

    /// Saves and reports a checked certificate, or reports `unknown`.
    pub fn finish(
        self,
        proof: Option<&Certificate>,
        nodes: u64,
        time: Duration,
    ) -> Result<ExitCode> {
        if let (Some(destination), Some(proof)) = (&self.destination, proof) {
            destination.write(proof)?;
        }
        let first_move = proof.and_then(|proof| proof.cursor().winner_move());
        let line: Vec<String> = proof
            .iter()
            .flat_map(|proof| proof.main_line())
            .map(|point| point.to_string())
            .collect();
        let seconds = time.as_millis() as f64 / 1000.0;
        if self.json {
            console::print(serde_json::json!({
                "verdict": proof.map_or("unknown".into(), |proof| proof.winner().to_string()),
                "move": first_move.as_ref().map(Point::to_string),
                "line": line,
                "nodes": nodes,
                "seconds": seconds,
            }))?;
        } else if let Some(proof) = proof {
            let by = first_move.map_or(String::new(), |point| format!(" by {point}"));
            console::print(format_args!(
                "{} wins{by}\nline: {}",
                proof.winner(),
                line.join(" ")
            ))?;
            let size = proof.nodes().len();
            console::print(format_args!(
                "searched {nodes} nodes in {seconds} s; the certificate has {size}"
            ))?;
        } else {
            console::print(format_args!(
                "unknown: no win found for either side\nsearched {nodes} nodes in {seconds} s"
            ))?;
        }
        Ok(proof.map_or(ExitCode::from(status::UNKNOWN), |_| ExitCode::SUCCESS))
    }
}
