//! `five-coordinator serve`.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::builder::RangedU64ValueParser;
use clap::value_parser;
use five_coordinator::{Coordinator, Settings, Token, Tokens};
use tokio::net::{TcpListener, TcpSocket, lookup_host};
use tracing::info;

use crate::{CHECKER_VARIABLE, OPERATOR_VARIABLE, secret_in, stop_signal};

/// After a restart all workers come back within seconds.
const WAITING_CONNECTIONS: u32 = 4096;
/// For blocking work that cannot be cut short, such as stitching a large proof for a client that is gone.
const LAST_WAIT: Duration = Duration::from_secs(2);

/// Serve workers and the public routes until Ctrl-C
///
/// The operator's token is FIVE_ADMIN_TOKEN or, without that, the one made in DIR/admin-token.
/// Machines that know FIVE_CHECKER_TOKEN, if it is set, may check proofs.
#[derive(clap::Args)]
pub struct Args {
    /// The data folder, made if it is missing
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    /// The address to listen on; port 0 takes a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:5055")]
    listen: String,
    /// Take a client's address from the last entry of X-Forwarded-For. Only the proxy may reach the port
    #[arg(long)]
    behind_proxy: bool,
    /// The budget of the longest job
    #[arg(long, value_name = "MS", value_parser = value_parser!(u64).range(1..=3_600_000),
          default_value_t = Settings::default().job_budget.as_millis() as u64)]
    job_millis: u64,
    /// The budget of the shortest job, which grows by itself with the load
    #[arg(long, value_name = "MS", value_parser = value_parser!(u64).range(1..=3_600_000),
          default_value_t = Settings::default().shortest_job.as_millis() as u64)]
    shortest_job_millis: u64,
    /// How long a silent worker keeps its job
    #[arg(long, value_name = "S", value_parser = value_parser!(u64).range(1..=86_400),
          default_value_t = Settings::default().lease_timeout.as_secs())]
    lease_seconds: u64,
    /// Proofs checked at once on this machine; 0 leaves them all to other machines
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(..=256),
          default_value_t = Settings::default().check_threads)]
    check_threads: usize,
    /// Refuse work while less is free on the data folder's disk
    #[arg(long, value_name = "MB", default_value_t = Settings::default().min_free_mb)]
    min_free_mb: u64,
    /// For the open part of the graph, the caches and the checker. The least searched hints make room
    #[arg(long, value_name = "MB", value_parser = RangedU64ValueParser::<usize>::new().range(32..=1 << 24),
          default_value_t = Settings::default().memory_mb)]
    memory_mb: usize,
    /// For the graph on disk, in the same way. The journal, which keeps every proof, is not counted
    #[arg(long, value_name = "MB", value_parser = value_parser!(u64).range(32..=1 << 30),
          default_value_t = Settings::default().store_mb)]
    store_mb: u64,
    /// Connections open at once
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=1 << 24),
          default_value_t = Settings::default().max_connections)]
    max_connections: usize,
    /// From one address other than loopback
    #[arg(long, value_name = "N", default_value_t = Settings::default().requests_per_second)]
    requests_per_second: NonZeroU32,
    /// New workers from one address
    #[arg(long, value_name = "N", default_value_t = Settings::default().registrations_per_hour)]
    registrations_per_hour: NonZeroU32,
    /// Threads on which visitors may play and analyse; 0 turns the engine off
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(..=256),
          default_value_t = Settings::default().engine_threads)]
    engine_threads: usize,
    /// The most time for a visitor's move, analysis or review
    #[arg(long, value_name = "S", value_parser = value_parser!(u64).range(1..=60),
          default_value_t = Settings::default().engine_time.as_secs())]
    engine_seconds: u64,
    /// Give a folder that has never had a campaign one, so that workers have something to do
    #[arg(long)]
    starter: bool,
    /// Do not answer from the built-in proofs
    #[arg(long)]
    no_shipped_proofs: bool,
    /// About how long a query may search where nothing is stored; 0 turns that off
    #[arg(long, value_name = "MS", value_parser = value_parser!(u64).range(..=10_000),
        default_value_t = Settings::default().spot_time.as_millis() as u64)]
    spot_millis: u64,
    /// Threads for those searches
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=256),
        default_value_t = Settings::default().spot_threads)]
    spot_threads: usize,
    /// Such searches for one address other than loopback
    #[arg(long, value_name = "N", default_value_t = Settings::default().spot_searches_per_hour)]
    spot_searches_per_hour: NonZeroU32,
    /// The workers' time for one request to solve a position; 0 closes requests
    #[arg(long, value_name = "S", value_parser = value_parser!(u64).range(..=86_400),
        default_value_t = Settings::default().request_time.as_secs())]
    request_seconds: u64,
    /// Such requests that may be open at once
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=100_000),
        default_value_t = Settings::default().max_open_requests)]
    max_open_requests: usize,
    /// Such requests from one address other than loopback
    #[arg(long, value_name = "N", default_value_t = Settings::default().requests_per_hour)]
    solve_requests_per_hour: NonZeroU32,
    /// The most that visitors' searches and requests may add to the disk
    #[arg(long, value_name = "MB", default_value_t = Settings::default().public_mb)]
    public_mb: u64,
}

impl Args {
    fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        settings.job_budget = Duration::from_millis(self.job_millis);
        settings.shortest_job = Duration::from_millis(self.shortest_job_millis);
        settings.lease_timeout = Duration::from_secs(self.lease_seconds);
        settings.seed = fastrand::u64(..);
        settings.check_threads = self.check_threads;
        settings.min_free_mb = self.min_free_mb;
        (settings.memory_mb, settings.store_mb) = (self.memory_mb, self.store_mb);
        settings.max_connections = self.max_connections;
        settings.requests_per_second = self.requests_per_second;
        settings.registrations_per_hour = self.registrations_per_hour;
        settings.is_behind_proxy = self.behind_proxy;
        settings.engine_threads = self.engine_threads;
        settings.engine_time = Duration::from_secs(self.engine_seconds);
        settings.uses_shipped_proofs = !self.no_shipped_proofs;
        settings.spot_time = Duration::from_millis(self.spot_millis);
        settings.spot_threads = self.spot_threads;
        settings.spot_searches_per_hour = self.spot_searches_per_hour;
        settings.request_time = Duration::from_secs(self.request_seconds);
        settings.max_open_requests = self.max_open_requests;
        settings.requests_per_hour = self.solve_requests_per_hour;
        settings.public_mb = self.public_mb;
        settings
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let runtime = tokio::runtime::Runtime::new()?;
    let served = runtime.block_on(serve(args));
    runtime.shutdown_timeout(LAST_WAIT);
    served.map(|()| ExitCode::SUCCESS)
}

async fn serve(args: Args) -> Result<()> {
    let token_in = |variable: &'static str| {
        let token = secret_in(variable)?.map(|secret| Token::new(&secret));
        token.transpose().context(variable)
    };
    let mut tokens = Tokens::default();
    (tokens.operator, tokens.checker) = (token_in(OPERATOR_VARIABLE)?, token_in(CHECKER_VARIABLE)?);
    ensure!(
        args.check_threads > 0 || tokens.checker.is_some(),
        "with --check-threads 0 other machines have to check the proofs, so set {CHECKER_VARIABLE}"
    );
    let coordinator = Coordinator::open(&args.data, args.settings())?;
    if args.starter {
        tokio::task::block_in_place(|| coordinator.add_starter_campaign())?;
    }
    if tokens.operator.is_none() {
        tokens.operator = Some(Token::kept_in(&args.data)?);
    }
    let listener = listen(&args.listen).await;
    let listener = listener.with_context(|| format!("cannot listen on {}", args.listen))?;
    let (address, stop) = (listener.local_addr()?, stop_signal()?);
    info!("listening on http://{address}");
    five_coordinator::serve(coordinator, listener, tokens, stop).await?;
    info!("stopped");
    Ok(())
}

async fn listen(address: &str) -> Result<TcpListener> {
    let address = lookup_host(address)
        .await?
        .next()
        .context("the name has no address")?;
    let socket = if address.is_ipv4() {
        TcpSocket::new_v4()?
    } else {
        TcpSocket::new_v6()?
    };
    // On Windows this would let another program take the port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    Ok(socket.listen(WAITING_CONNECTIONS)?)
}
