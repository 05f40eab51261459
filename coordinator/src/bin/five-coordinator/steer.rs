//! `five-coordinator steer`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use five_coordinator::Remote;
use five_search::Forecast;
use reqwest::Method;
use serde_json::{Value, json};

use crate::answers::{succeed, text};
use crate::place::Place;

/// Tell a running coordinator where the work should go
///
/// It asks for the operator's token: FIVE_ADMIN_TOKEN, or the one in DIR/admin-token.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    place: Place,
    /// freestyle, standard or renju [default: a library's own, or freestyle]
    #[arg(long, global = true)]
    rule: Option<String>,
    /// A size from 5 to 26, or unbounded [default: a library's own, or 15]
    #[arg(long, global = true)]
    board: Option<String>,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Add a position to prove
    Target {
        moves: String,
        #[command(flatten)]
        terms: Terms,
        /// On the unbounded board, prove the loss of the side to move reply by reply
        #[arg(long)]
        far_frame: bool,
    },
    /// Show the targets, with their ids
    Targets,
    /// Name, pause or resume a target, or give it a share, a budget or a side
    Set {
        id: u32,
        #[command(flatten)]
        terms: Terms,
        /// Take its budget away
        #[arg(long, conflicts_with = "budget")]
        no_budget: bool,
        /// Hand out no work for it
        #[arg(long)]
        pause: bool,
        /// End the pause
        #[arg(long, conflicts_with = "pause")]
        resume: bool,
    },
    /// Remove a target, and keep what was proved
    Remove { id: u32 },
    /// Show a target's CPU time and proofs over time
    History { id: u32 },
    /// Try only this move after MOVES, and work on it first
    Pin { moves: String, r#move: String },
    /// Do not try this move after MOVES as a way to win
    Ban { moves: String, r#move: String },
    /// Work on the branch after MOVES first
    Raise { moves: String },
    /// Hand out no work on the branch after MOVES
    Pause { moves: String },
    /// Take the moves of a players' file as hints
    Library { file: PathBuf },
    /// Show visitors' open requests, with their ids
    Requests,
    /// End a visitor's request
    EndRequest { id: u32 },
    /// Show the orders in force
    List,
    /// Undo the order of this number
    Undo { id: u32 },
}

#[derive(clap::Args)]
struct Terms {
    /// What the pages and the lists call it
    #[arg(long)]
    name: Option<String>,
    /// Its part of the workers' time, relative to the others' [at first: 1]
    #[arg(long, value_name = "N", value_parser = number)]
    share: Option<f64>,
    /// It gets no more jobs once it has had so many CPU seconds in all
    #[arg(long, value_name = "S", value_parser = number)]
    budget: Option<f64>,
    /// The side whose win is sought [at first: both]
    #[arg(long, value_name = "SIDE", value_parser = ["black", "white", "both"])]
    seek: Option<String>,
}

/// JSON would take an infinite one for none.
fn number(text: &str) -> Result<f64> {
    let number: f64 = text.parse()?;
    ensure!(number.is_finite(), "it has to be finite");
    Ok(number)
}

impl Terms {
    fn body(&self) -> Value {
        let mut body = json!({"name": self.name, "share": self.share});
        if let Some(budget) = self.budget {
            body["budget_seconds"] = budget.into();
        }
        if let Some(side) = &self.seek {
            body["seek"] = json!((side != "both").then_some(side));
        }
        body
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let remote = args.place.remote()?;
    for line in args.carry_out(&remote)? {
        five_console::print(line)?;
    }
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn carry_out(&self, remote: &Remote) -> Result<Vec<String>> {
        let post = |path| remote.request(Method::POST, path);
        let get = |path: &str| remote.request(Method::GET, path);
        let position = |moves| json!({"rule": self.rule, "board": self.board, "moves": moves});
        let order = |action, moves, cell: Option<&String>| {
            let body = json!({"action": action, "position": position(moves), "move": cell});
            post("/api/v1/orders").json(&body)
        };
        let request = match &self.command {
            Command::Pin { moves, r#move } => order("pin", moves, Some(r#move)),
            Command::Ban { moves, r#move } => order("ban", moves, Some(r#move)),
            Command::Raise { moves } => order("raise", moves, None),
            Command::Pause { moves } => order("pause", moves, None),
            Command::Library { file } => {
                let bytes = std::fs::read(file)
                    .with_context(|| format!("cannot read {}", file.display()))?;
                let name = file
                    .file_name()
                    .map(|name| name.to_string_lossy().into_owned());
                let query = [
                    ("name", &name),
                    ("rule", &self.rule),
                    ("board", &self.board),
                ];
                post("/api/v1/libraries").query(&query).body(bytes)
            }
            Command::Target {
                moves,
                terms,
                far_frame,
            } => {
                let mut body = terms.body();
                for (key, value) in [("rule", &self.rule), ("board", &self.board)] {
                    body[key] = json!(value);
                }
                (body["moves"], body["far_frame"]) =
                    (json!(moves), json!(far_frame.then_some(true)));
                let target: Value = succeed(post("/api/v1/targets").json(&body))?.json()?;
                return Ok(vec![format!(
                    "target {}: {}",
                    place(&target),
                    text(&target["verdict"])
                )]);
            }
            Command::Targets => {
                let status: Value = succeed(get("/api/v1/status"))?.json()?;
                let lists = ["targets", "removed_targets"].map(|key| status[key].as_array());
                return Ok(lists
                    .into_iter()
                    .flatten()
                    .flatten()
                    .map(describe_target)
                    .collect());
            }
            Command::Set {
                id,
                terms,
                no_budget,
                pause,
                resume,
            } => {
                let mut body = terms.body();
                body["is_paused"] = json!((*pause || *resume).then_some(pause));
                if *no_budget {
                    body["budget_seconds"] = Value::Null;
                }
                let request = remote.request(Method::PATCH, &format!("/api/v1/targets/{id}"));
                return Ok(vec![describe_target(
                    &succeed(request.json(&body))?.json()?,
                )]);
            }
            Command::Remove { id } => {
                succeed(remote.request(Method::DELETE, &format!("/api/v1/targets/{id}")))?;
                return Ok(vec![format!("target {id} is removed")]);
            }
            Command::History { id } => {
                let samples: Vec<Value> =
                    succeed(get(&format!("/api/v1/targets/{id}/history")))?.json()?;
                return Ok(samples.iter().map(describe_sample).collect());
            }
            Command::Requests => {
                let queue: Value = succeed(get("/api/v1/requests"))?.json()?;
                let items = queue["items"].as_array().into_iter().flatten();
                let open = format!("{} open", queue["open"].as_u64().unwrap_or(0));
                return Ok(items.map(describe_request).chain([open]).collect());
            }
            Command::EndRequest { id } => {
                succeed(remote.request(Method::DELETE, &format!("/api/v1/requests/{id}")))?;
                return Ok(vec![format!("request {id} is ended")]);
            }
            Command::List => {
                let orders: Vec<Value> = succeed(get("/api/v1/steering"))?.json()?;
                return Ok(orders.iter().map(describe).collect());
            }
            Command::Undo { id } => {
                succeed(remote.request(Method::DELETE, &format!("/api/v1/orders/{id}")))?;
                return Ok(vec![format!("order {id} is undone")]);
            }
        };
        Ok(vec![describe(&succeed(request)?.json()?)])
    }
}

fn place(named: &Value) -> String {
    let [moves, rule, board] = ["moves", "rule", "board"].map(|key| text(&named[key]));
    format!("\"{moves}\" ({rule}, board {board})")
}

fn describe_target(target: &Value) -> String {
    let seconds = |key: &str| target[key].as_f64();
    let name = Some(text(&target["name"])).filter(|name| !name.is_empty());
    let place = match target["moves"].is_string() {
        true => place(target),
        false => format!(
            "a diagram ({}, board {})",
            text(&target["rule"]),
            text(&target["board"])
        ),
    };
    let state = text(&target["state"]).replace('_', " ");
    let mut facts = vec![match (&*state, target["favourite"].is_string()) {
        ("proved", _) if target["verdict"] == "draw" => "draw".to_owned(),
        ("open", _) if target["seeks_draw"] == true => "open, seeking a win or a draw".to_owned(),
        ("proved", _) => format!("{} wins", text(&target["verdict"])),
        ("open", true) if target["seek"] == target["favourite"] => {
            format!("open, seeking only {}'s win", text(&target["seek"]))
        }
        ("open", true) => format!("open, seeking {}'s win", text(&target["favourite"])),
        _ => state,
    }];
    facts.extend(
        target["failure"]
            .is_string()
            .then(|| text(&target["failure"])),
    );
    if let Some(near) = target["near_replies"].as_object() {
        let count = |key| near.get(key).and_then(Value::as_u64).unwrap_or(0);
        facts.push(format!(
            "{} of {} near replies",
            count("proved"),
            count("total")
        ));
    }
    let budget = seconds("budget_seconds").map_or(String::new(), |budget| format!(" of {budget}"));
    facts.push(format!(
        "{:.0}{budget} CPU seconds",
        seconds("cpu_seconds").unwrap_or(0.0)
    ));
    let end = |key: &str| Duration::try_from_secs_f64(target["forecast"][key].as_f64()?).ok();
    if let Some((least, most)) = end("least_seconds").zip(end("most_seconds")) {
        facts.push(Forecast { least, most }.to_string());
    }
    facts.push(format!("share {}", seconds("share").unwrap_or(1.0)));
    let name = name.map_or(String::new(), |name| format!("{name}, "));
    format!(
        "target {}: {name}{place}: {}",
        target["id"],
        facts.join("; ")
    )
}

fn describe_request(request: &Value) -> String {
    let what = if request["map"] == true {
        "the map of "
    } else {
        ""
    };
    format!(
        "request {}: {what}{}: {}; {:.0} CPU seconds",
        request["id"].as_u64().unwrap_or(0),
        place(request),
        text(&request["state"]),
        request["cpu_seconds"].as_f64().unwrap_or(0.0)
    )
}

fn describe_sample(sample: &Value) -> String {
    let now = SystemTime::UNIX_EPOCH
        .elapsed()
        .unwrap_or_default()
        .as_secs();
    let ago = now.saturating_sub(sample["time"].as_u64().unwrap_or(0));
    let (hours, minutes, seconds) = (ago / 3600, ago / 60 % 60, ago % 60);
    format!(
        "{hours}:{minutes:02}:{seconds:02} ago: {} CPU seconds, {} proofs",
        sample["cpu_seconds"], sample["proofs"]
    )
}

fn describe(order: &Value) -> String {
    let what = match (order["move"].is_string(), order["name"].is_string()) {
        (true, _) => format!("{} after ", text(&order["move"])),
        (_, true) => format!(
            "{} with {} moves after ",
            text(&order["name"]),
            order["hints"]
        ),
        _ => String::new(),
    };
    let idle = match order["idle"].is_string() {
        true => format!("; it has no effect, since {}", text(&order["idle"])),
        false => String::new(),
    };
    format!(
        "order {}: {} {what}{}{idle}",
        order["id"],
        text(&order["action"]),
        place(order)
    )
}
