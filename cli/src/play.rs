//! `five play`: the coordinator's pages, on this machine alone.

use std::net::Ipv4Addr;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use five_coordinator::{Coordinator, Settings, Token, Tokens};
use tokio::net::TcpListener;

use crate::data::DataArgs;
use crate::{args, console};

const ENGINE_TIME: Duration = Duration::from_secs(30);
const MIN_FREE_MB: u64 = 32;

/// Play and study in the browser, until Ctrl-C
#[derive(clap::Args)]
#[command(mut_arg("data", |data| data.help("A data folder to explore and to add to [default: one in the user's data folder]")))]
pub struct Args {
    /// The port on this machine. The browser keeps games apart by it; 0 takes a free one
    #[arg(long, value_name = "N", default_value_t = 5056)]
    port: u16,
    #[command(flatten)]
    data: DataArgs,
    /// Only print the address
    #[arg(long)]
    no_browser: bool,
    /// Do not answer from the built-in proofs
    #[arg(long)]
    no_shipped_proofs: bool,
}

#[tokio::main]
pub async fn run(args: Args) -> Result<ExitCode> {
    let default = || Some(dirs::data_local_dir()?.join("five").join("play"));
    let data = args.data.folder().map(Path::to_owned).or_else(default);
    let data = data.context("there is no home folder, so give --data")?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, args.port)).await;
    let listener =
        listener.with_context(|| format!("cannot listen on port {}; try --port", args.port))?;
    let mut settings = Settings::without_budgets();
    settings.engine_threads = args::all_cores();
    settings.engine_time = ENGINE_TIME;
    settings.min_free_mb = MIN_FREE_MB;
    settings.is_private = true;
    settings.uses_shipped_proofs = !args.no_shipped_proofs;
    // No worker comes here.
    settings.request_time = Duration::ZERO;
    settings.spot_threads = args::all_cores();
    let coordinator = Coordinator::open(&data, settings)?;
    let mut tokens = Tokens::default();
    tokens.operator = Some(Token::kept_in(&data)?);
    let stop = five_worker::stop_signal()?;
    let url = format!("http://{}/play", listener.local_addr()?);
    console::print(format_args!("the playing page is {url}"))?;
    if !args.no_browser && open::that_detached(&url).is_err() {
        console::note("no browser was found, so open it yourself");
    }
    five_coordinator::serve(coordinator, listener, tokens, stop).await?;
    Ok(ExitCode::SUCCESS)
}
