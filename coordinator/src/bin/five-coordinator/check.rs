//! `five-coordinator check`.

use std::io::Read;
use std::panic::catch_unwind;
use std::process::ExitCode;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Error, Result};
use clap::builder::RangedU64ValueParser;
use five_coordinator::{Settings, rule_on};
use five_protocol::{
    CHECK_PATH, CheckOrder, CheckReply, CheckRequest, MAX_MESSAGE_BYTES, Ruling, decode, encode,
};
use reqwest::{Method, StatusCode};
use tracing::{info, warn};

use crate::{CHECKER_VARIABLE, secret_in, stop_signal};
use five_coordinator::{Remote, refusal, send};

const FIRST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(20);
const CHECKS_A_LOG_LINE: u64 = 1000;

/// Check proofs for a coordinator on another machine, until Ctrl-C
///
/// Both need the same FIVE_CHECKER_TOKEN. The coordinator believes this machine's rulings.
#[derive(clap::Args)]
pub struct Args {
    /// The coordinator; use https beyond a network that you trust
    #[arg(long, value_name = "URL")]
    server: String,
    /// Proofs checked at once, each with up to 700 MB
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=256),
          default_value_t = Settings::default().check_threads)]
    threads: usize,
}

enum Failure {
    Passing(Error),
    Lasting(Error),
}

pub fn run(args: Args) -> Result<ExitCode> {
    let token = secret_in(CHECKER_VARIABLE)?;
    let token = token
        .with_context(|| format!("set {CHECKER_VARIABLE} as it is set for the coordinator"))?;
    let remote = Remote::new(&args.server, &token, false)?;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let stop = runtime.block_on(async { stop_signal() })?;
    // The coordinator gives an order that gets no ruling to another, so the threads may just be left.
    let (sender, ends) = mpsc::channel();
    for _ in 0..args.threads {
        let (remote, sender) = (remote.clone(), sender.clone());
        thread::spawn(move || sender.send(Err(check_for(&remote))));
    }
    thread::spawn(move || {
        runtime.block_on(stop);
        sender.send(Ok(ExitCode::SUCCESS))
    });
    info!("checking on {} threads", args.threads);
    ends.recv()?
}

/// Returns what waiting will not cure.
fn check_for(remote: &Remote) -> Error {
    let (mut request, mut pause, mut checks) = (CheckRequest { ruling: None }, FIRST_PAUSE, 0);
    loop {
        match exchange(remote, &request) {
            Ok(order) => {
                request.ruling = order.map(|order| (order.id, ruling_on(&order)));
                pause = FIRST_PAUSE;
                checks += u64::from(request.ruling.is_some());
                if request.ruling.is_some() && checks % CHECKS_A_LOG_LINE == 1 {
                    info!("proofs checked by this thread: {checks}");
                }
            }
            Err(Failure::Passing(error)) => {
                warn!("{error:#}");
                thread::sleep(pause.mul_f32(0.5 + fastrand::f32() / 2.0));
                pause = LONGEST_PAUSE.min(pause * 2);
            }
            Err(Failure::Lasting(error)) => return error,
        }
    }
}

fn ruling_on(order: &CheckOrder) -> Ruling {
    let too_large = |ruling: &Ruling| match ruling {
        Ruling::Right(approval) => approval
            .amended
            .as_ref()
            .is_some_and(|proof| proof.0.len() > MAX_MESSAGE_BYTES / 8 * 7),
        _ => false,
    };
    match catch_unwind(|| rule_on(order, None)) {
        Ok(ruling) if too_large(&ruling) => {
            Ruling::Undecided("with its mirrored replies the proof is too large".to_owned())
        }
        Ok(ruling) => ruling,
        Err(_) => Ruling::Undecided("the checker crashed on the proof".to_owned()),
    }
}

fn exchange(remote: &Remote, request: &CheckRequest) -> Result<Option<CheckOrder>, Failure> {
    let request = remote
        .request(Method::POST, CHECK_PATH)
        .body(encode(request));
    let response = send(request).map_err(Failure::Passing)?;
    match response.status() {
        StatusCode::OK => {}
        StatusCode::UNAUTHORIZED => return Err(Failure::Lasting(refusal(response))),
        StatusCode::UPGRADE_REQUIRED => {
            return Err(Failure::Lasting(refusal(response).context("please update")));
        }
        _ => return Err(Failure::Passing(refusal(response))),
    }
    let mut body = Vec::new();
    let read = response
        .take(MAX_MESSAGE_BYTES as u64 + 1)
        .read_to_end(&mut body);
    read.map_err(|cause| Failure::Passing(cause.into()))?;
    let reply: CheckReply = decode(&body).map_err(|cause| Failure::Passing(cause.into()))?;
    Ok(reply.order)
}
