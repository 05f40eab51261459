//! `five play`: the coordinator's pages, on this machine alone.

use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use five_coordinator::{Coordinator, Settings, Token, Tokens};
use five_game::Position;
use five_proof::Certificate;
use tokio::net::TcpListener;

use crate::{args, console};

const ENGINE_TIME: Duration = Duration::from_secs(30);
const MIN_FREE_MB: u64 = 32;

/// Play and study in the browser, until Ctrl-C
#[derive(clap::Args)]
pub struct Args {
    /// The port on this machine. The browser keeps games apart by it; 0 takes a free one
    #[arg(long, value_name = "N", default_value_t = 5056)]
    port: u16,
    /// A data folder to explore, such as one of `five prove` [default: one in the user's data folder]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Only print the address
    #[arg(long)]
    no_browser: bool,
    /// Do not add the built-in proofs of the empty 15x15 board to the data folder
    #[arg(long)]
    no_shipped_proofs: bool,
}

#[tokio::main]
pub async fn run(args: Args) -> Result<ExitCode> {
    let default = || Some(dirs::data_local_dir()?.join("five").join("play"));
    let data = args
        .data
        .or_else(default)
        .context("there is no home folder, so give --data")?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, args.port)).await;
    let listener =
        listener.with_context(|| format!("cannot listen on port {}; try --port", args.port))?;
    let mut settings = Settings::without_budgets();
    settings.engine_threads = args::all_cores();
    settings.engine_time = ENGINE_TIME;
    settings.min_free_mb = MIN_FREE_MB;
    settings.is_private = true;
    let coordinator = Coordinator::open(&data, settings)?;
    let mut tokens = Tokens::default();
    tokens.operator = Some(Token::kept_in(&data)?);
    let stop = five_worker::stop_signal()?;
    let url = format!("http://{}/play", listener.local_addr()?);
    console::print(format_args!("the playing page is {url}"))?;
    if !args.no_browser && open::that_detached(&url).is_err() {
        console::note("no browser was found, so open it yourself");
    }
    if !args.no_shipped_proofs {
        let coordinator = Arc::clone(&coordinator);
        std::thread::spawn(move || {
            if let Err(error) = import_shipped_proofs(&coordinator) {
                console::note(format_args!(
                    "the built-in proofs were not added: {error:#}"
                ));
            }
        });
    }
    five_coordinator::serve(coordinator, listener, tokens, stop).await?;
    Ok(ExitCode::SUCCESS)
}

fn import_shipped_proofs(coordinator: &Coordinator) -> Result<()> {
    for (game, bytes) in five_player::shipped_proofs() {
        let start = Position::empty(game);
        if coordinator.standing(&start)?.winner.is_none() {
            console::note(format_args!(
                "checking the built-in {} proof, this once",
                game.rule
            ));
            coordinator.import(Certificate::read(bytes)?)?;
            coordinator.add_target(&start, Some(String::new()))?;
            console::note(format_args!("the {} proof is ready", game.rule));
        }
    }
    Ok(())
}
