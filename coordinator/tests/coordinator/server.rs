//! A coordinator on a loopback port, and a client for it.

use std::path::Path;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use five_coordinator::{Coordinator, OperatorToken, Settings, serve};
use five_game::{Game, Point, Position, format_moves};
use five_proof::{Certificate, CheckOptions, check};
use five_protocol::*;
use reqwest::blocking::{Client, RequestBuilder};
use serde_json::Value;
use tokio::sync::oneshot;

pub const TOKEN: &str = "open-sesame";
pub const WORKER: WorkerId = WorkerId(1);
/// Black has an open three and the move.
pub const OPEN_THREE: &str = "g8a1h8a3i8a5";

pub fn position(moves: &str) -> Position {
    Position::parse(Game::default(), moves).unwrap()
}

/// A certificate of [`OPEN_THREE`] with one move, which is right for `9,7` and `5,7`.
pub fn open_three_text(play: &str) -> String {
    format!(
        "five-proof 1\nrule freestyle\nboard 15\nblack 6,7 7,7 8,7\nwhite 0,0 0,2 0,4\nturn black\nwinner black\n0 {play}\n"
    )
}

pub fn finding(parent: Option<u32>, step: Option<Point>, remaining: f32) -> Finding {
    Finding {
        parent,
        step,
        prior: 1.0,
        remaining,
        ants: 1,
        proof: None,
    }
}

pub fn proved(certificate: &Certificate) -> Finding {
    Finding {
        proof: Some(ProofBytes(certificate.to_bytes())),
        ..finding(None, None, 0.0)
    }
}

pub struct Server {
    pub coordinator: Arc<Coordinator>,
    url: String,
    client: Client,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Server {
    pub fn start(folder: &Path) -> Server {
        Server::with_lease_timeout(folder, Duration::from_secs(600))
    }

    pub fn with_lease_timeout(folder: &Path, timeout: Duration) -> Server {
        let mut settings = Settings::default();
        settings.lease_timeout = timeout;
        let coordinator = Coordinator::open(folder, settings).unwrap();
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let listener = runtime
            .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
            .unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (stop, stopped) = oneshot::channel();
        let token = OperatorToken::new(TOKEN).ok();
        let serving = serve(Arc::clone(&coordinator), listener, token, async {
            drop(stopped.await)
        });
        let thread = thread::spawn(move || runtime.block_on(serving).unwrap());
        let client = Client::builder()
            .no_proxy()
            .tls_certs_only([])
            .timeout(Duration::from_secs(120))
            .build()
            .unwrap();
        Server {
            coordinator,
            url,
            client,
            running: Some((stop, thread)),
        }
    }

    pub fn get(&self, path: &str) -> RequestBuilder {
        self.client.get(format!("{}{path}", self.url))
    }

    pub fn post(&self, path: &str) -> RequestBuilder {
        self.client.post(format!("{}{path}", self.url))
    }

    pub fn json(&self, path: &str) -> Value {
        self.get(path)
            .send()
            .unwrap()
            .error_for_status()
            .unwrap()
            .json()
            .unwrap()
    }

    pub fn ask(&self, game: Game, moves: &[Point]) -> Value {
        self.json(&format!("/api/v1/positions?{}", query(game, moves)))
    }

    /// Fetches a certificate, and asserts that it is a right one for the position.
    pub fn checked_proof(&self, game: Game, moves: &[Point]) -> Certificate {
        let response = self
            .get(&format!("/api/v1/proof?{}", query(game, moves)))
            .send()
            .unwrap();
        let certificate =
            Certificate::read(&response.error_for_status().unwrap().bytes().unwrap()[..]).unwrap();
        assert_eq!(
            certificate.position(),
            &Position::from_moves(game, moves).unwrap()
        );
        check(&certificate, &CheckOptions::default()).unwrap();
        certificate
    }

    pub fn call<Reply: Message>(&self, path: &str, message: &impl Message) -> Reply {
        let response = self.post(path).body(encode(message)).send().unwrap();
        decode(&response.error_for_status().unwrap().bytes().unwrap()).unwrap()
    }

    pub fn try_lease(&self, worker: WorkerId, name: &str) -> Option<Job> {
        self.call::<LeaseReply>(
            LEASE_PATH,
            &LeaseRequest {
                worker,
                name: name.to_owned(),
                after: None,
            },
        )
        .job
    }

    /// Reports on a task without a lease, as a worker does after a restart of the coordinator.
    pub fn report(&self, task: &Task, findings: Vec<Finding>) -> Receipt {
        let results = vec![TaskResult {
            task: task.clone(),
            findings,
        }];
        self.call(
            REPORT_PATH,
            &Report {
                worker: WORKER,
                job: JobId(0),
                nodes: 1,
                results,
            },
        )
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            assert!(thread.join().is_ok() || thread::panicking());
        }
    }
}

fn query(game: Game, moves: &[Point]) -> String {
    format!(
        "rule={}&board={}&moves={}",
        game.rule,
        game.board,
        format_moves(moves)
    )
}
