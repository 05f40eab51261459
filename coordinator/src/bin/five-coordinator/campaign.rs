//! `five-coordinator campaign`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use five_console::print;
use reqwest::Method;
use serde_json::{Value, json};

use crate::answers::{succeed, text};
use crate::place::Place;

/// Give a running coordinator's workers a family of positions to go through
///
/// It asks for the operator's token: FIVE_ADMIN_TOKEN, or the one in DIR/admin-token.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    place: Place,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Every opening of up to so many stones in the middle of the board
    Openings {
        stones: u8,
        /// The side of the square that holds them [default: 5, or 6 on an even board]
        #[arg(long, value_name = "N")]
        area: Option<u8>,
        #[command(flatten)]
        game: GameArgs,
        /// What the pages and the lists call it
        #[arg(long)]
        name: Option<String>,
    },
    /// Each fourth move after three moves under Renju, with each fifth move
    Fifths {
        /// Such as h8h9h10
        moves: String,
        /// The side of the middle square that holds the fourth move [default: the whole board]
        #[arg(long, value_name = "N")]
        area: Option<u8>,
        /// A size from 5 to 26 [default: 15]
        #[arg(long)]
        board: Option<String>,
        /// What the pages and the lists call it
        #[arg(long)]
        name: Option<String>,
    },
    /// Every position of a players' file, or of a .tsv or .csv table with the columns rule, size and moves
    Games {
        file: PathBuf,
        #[command(flatten)]
        game: GameArgs,
    },
    /// Show how much of each is settled
    List,
    /// Print a campaign's positions with their verdicts, as a table
    Table { id: u32 },
    /// Print, for each fourth move of a campaign of fifths, the fifth moves that win
    Offers { id: u32 },
    /// Hand out no work for it
    Pause { id: u32 },
    /// End the pause
    Resume { id: u32 },
    /// Remove it, and keep what was proved
    Remove { id: u32 },
}

#[derive(clap::Args)]
struct GameArgs {
    /// freestyle, standard or renju [default: a file's own, or freestyle]
    #[arg(long)]
    rule: Option<String>,
    /// A size from 5 to 26 [default: a file's own, or 15]
    #[arg(long)]
    board: Option<String>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let remote = args.place.remote()?;
    let request = |method, path: &str| remote.request(method, &format!("/api/v1/campaigns{path}"));
    let get = |path: &str| Ok::<Value, anyhow::Error>(succeed(request(Method::GET, path))?.json()?);
    let change = |id, is_paused| {
        request(Method::PATCH, &format!("/{id}")).json(&json!({"is_paused": is_paused}))
    };
    let request = match args.command {
        Command::Openings {
            stones,
            area,
            game: GameArgs { rule, board },
            name,
        } => {
            let body = json!({"kind": "openings", "stones": stones, "area": area, "rule": rule, "board": board, "name": name});
            request(Method::POST, "").json(&body)
        }
        Command::Fifths {
            moves,
            area,
            board,
            name,
        } => {
            let body = json!({"kind": "fifths", "moves": moves, "area": area, "board": board, "name": name});
            request(Method::POST, "").json(&body)
        }
        Command::Games { file, game } => {
            let bytes =
                std::fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
            let name = file
                .file_name()
                .map(|name| name.to_string_lossy().into_owned());
            let query = [("name", name), ("rule", game.rule), ("board", game.board)];
            request(Method::POST, "/games").query(&query).body(bytes)
        }
        Command::Pause { id } => change(id, true),
        Command::Resume { id } => change(id, false),
        Command::Remove { id } => {
            succeed(request(Method::DELETE, &format!("/{id}")))?;
            return done(print(format_args!("campaign {id} is removed")));
        }
        Command::List => return done(items(&get("")?).try_for_each(|it| print(describe(it)))),
        Command::Offers { id } => {
            let rows = get(&format!("/{id}/fifths"))?;
            print("fourth\twinner\toffers\tlosing\topen\twinning")?;
            return done(items(&rows).try_for_each(|row| print(fourth_move(row))));
        }
        Command::Table { id } => {
            return done(print_table(|from| {
                get(&format!("/{id}/positions?from={from}"))
            }));
        }
    };
    done(print(describe(&succeed(request)?.json()?)))
}

fn done(result: Result<()>) -> Result<ExitCode> {
    result.map(|()| ExitCode::SUCCESS)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Empty while it is unknown, as `five bench` reads it.
fn winner(row: &Value) -> String {
    text(&row["verdict"]).replace("unknown", "")
}

fn print_table(page_from: impl Fn(u64) -> Result<Value>) -> Result<()> {
    let mut next = Some(0);
    while let Some(from) = next {
        let page = page_from(from)?;
        let header = (from == 0).then(|| "rule\tsize\tmoves\twinner\tmove".to_owned());
        let row = |row: &Value| {
            let [rule, board, moves, play] =
                ["rule", "board", "moves", "move"].map(|key| text(&row[key]));
            [rule, board, moves, winner(row), play].join("\t")
        };
        print(Vec::from_iter(header.into_iter().chain(items(&page["items"]).map(row))).join("\n"))?;
        next = page["next"].as_u64().filter(|&next| next > from);
    }
    Ok(())
}

fn fourth_move(row: &Value) -> String {
    let [offers, losing, open] = ["offers", "losing", "open"].map(|key| count(&row[key]));
    let winning = Vec::from_iter(items(&row["winning"]).map(text)).join(",");
    format!(
        "{}\t{}\t{offers}\t{losing}\t{open}\t{winning}",
        text(&row["move"]),
        winner(row)
    )
}

fn count(value: &Value) -> u64 {
    value.as_f64().unwrap_or(0.0) as u64
}

fn describe(campaign: &Value) -> String {
    let [id, positions, settled, black, white, seconds] = [
        "id",
        "positions",
        "settled",
        "black",
        "white",
        "cpu_seconds",
    ]
    .map(|key| count(&campaign[key]));
    let state = match text(&campaign["state"]) {
        state if state == "open" => format!(
            "at position {} of the round with {} s each",
            count(&campaign["round_positions"]),
            campaign["round_seconds"].as_f64().unwrap_or(0.0)
        ),
        state if state == "failed" => format!("failed: {}", text(&campaign["failure"])),
        state => state,
    };
    let counting = if campaign["is_counted"] == true {
        ""
    } else {
        ", still counting"
    };
    let drawn = match count(&campaign["drawn"]) {
        0 => String::new(),
        drawn => format!(", {drawn} drawn"),
    };
    format!(
        "campaign {id}: {}: {settled} of {positions} settled ({black} black, {white} white{drawn}{counting}); {state}; {seconds} CPU seconds",
        text(&campaign["name"])
    )
}
