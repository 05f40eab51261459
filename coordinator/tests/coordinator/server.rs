//! A coordinator on a loopback port, and a client for it.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use five_coordinator::lab::Lab;
use five_coordinator::{Coordinator, Settings, Token, Tokens, serve};
use five_game::{Color, Game, Point, Position, format_moves};
use five_proof::{Certificate, CheckOptions, check};
use five_protocol::*;
use reqwest::Method;
use reqwest::blocking::{Client, RequestBuilder};
use serde_json::Value;
use tokio::sync::oneshot;

pub const TOKEN: &str = "open-sesame";
pub const CHECKER_TOKEN: &str = "shibboleth";
/// The tests' own number for a worker.
pub const WORKER: u32 = 1;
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
    pub url: String,
    pub workers: Mutex<HashMap<u32, Credentials>>,
    client: Client,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Server {
    /// It believes hints, which the tests make up to steer it.
    pub fn start(folder: &Path) -> Server {
        Server::with_lease_timeout(folder, Duration::from_secs(600))
    }

    pub fn with_lease_timeout(folder: &Path, timeout: Duration) -> Server {
        Server::with(folder, |settings| {
            (settings.lease_timeout, settings.trusts_hints) = (timeout, true)
        })
    }

    pub fn with(folder: &Path, change: impl FnOnce(&mut Settings)) -> Server {
        let mut settings = Settings::default();
        settings.min_free_mb = 1;
        settings.answer_only_from_the_store();
        change(&mut settings);
        let coordinator = Coordinator::open(folder, settings).unwrap();
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let listener = runtime
            .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
            .unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (stop, stopped) = oneshot::channel();
        let mut tokens = Tokens::default();
        (tokens.operator, tokens.checker) =
            (Token::new(TOKEN).ok(), Token::new(CHECKER_TOKEN).ok());
        let serving = serve(Arc::clone(&coordinator), listener, tokens, async {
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
            workers: Mutex::default(),
            client,
            running: Some((stop, thread)),
        }
    }

    pub fn send(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.url))
    }

    pub fn get(&self, path: &str) -> RequestBuilder {
        self.send(Method::GET, path)
    }

    pub fn post(&self, path: &str) -> RequestBuilder {
        self.send(Method::POST, path)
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

    pub fn import(&self, text: &str) {
        let certificate = Certificate::read(text.as_bytes()).unwrap();
        self.coordinator.import(certificate).unwrap();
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

    /// Registers a worker when it is first named.
    pub fn credentials(&self, worker: u32) -> Credentials {
        let register = || {
            let name = "test".to_owned();
            reply(
                self.post(REGISTER_PATH)
                    .body(encode(&Registration { name })),
            )
        };
        self.workers
            .lock()
            .unwrap()
            .entry(worker)
            .or_insert_with(register)
            .clone()
    }

    pub fn request(&self, worker: u32, path: &str, message: &impl Message) -> RequestBuilder {
        self.post(path)
            .bearer_auth(self.credentials(worker).token)
            .body(encode(message))
    }

    pub fn call<Reply: Message>(&self, worker: u32, path: &str, message: &impl Message) -> Reply {
        reply(self.request(worker, path, message))
    }

    pub fn lease_request(&self, worker: u32, name: &str) -> RequestBuilder {
        let name = name.to_owned();
        self.request(worker, LEASE_PATH, &LeaseRequest { name, after: None })
    }

    pub fn try_lease(&self, worker: u32, name: &str) -> Option<Job> {
        match reply(self.lease_request(worker, name)) {
            LeaseReply::Job(job) => Some(job),
            _ => None,
        }
    }

    pub fn lease(&self, worker: u32) -> Job {
        (0..100)
            .find_map(|_| self.try_lease(worker, "test"))
            .unwrap()
    }

    /// The report of a job whose lease has long gone.
    pub fn late_report(&self, worker: u32, task: &Task, findings: Vec<Finding>) -> Report {
        let (worker, tasks) = (self.credentials(worker).worker, vec![task.clone()]);
        let ticket = Lab(&self.coordinator).ticket(worker, tasks, Duration::from_secs(1));
        report_on(ticket.unwrap(), findings)
    }

    pub fn report_as(&self, worker: u32, task: &Task, findings: Vec<Finding>) -> Receipt {
        self.call(
            worker,
            REPORT_PATH,
            &self.late_report(worker, task, findings),
        )
    }

    pub fn report(&self, task: &Task, findings: Vec<Finding>) -> Receipt {
        self.report_as(WORKER, task, findings)
    }

    /// Does a job honestly, but with so many ants in place of its budget.
    pub fn search(&self, worker: u32, job: Job, ants: u64) -> Receipt {
        let Task {
            position,
            winner,
            passes,
        } = job.ticket.tasks[0].clone();
        let task = five_search::Task {
            passes,
            ..five_search::Task::new(position, winner)
        };
        let (limits, stop) = (
            five_search::Limits::new(None, Some(ants)),
            Default::default(),
        );
        let mut solver = five_search::Solver::new(Default::default());
        let found = match solver.probe(&task, five_search::By::Any, limits, &stop) {
            Ok(certificate) => proved(&certificate),
            Err(_) => finding(None, None, f32::INFINITY),
        };
        self.call(worker, REPORT_PATH, &report_on(job.ticket, vec![found]))
    }

    /// Does jobs in that way until `is_done`.
    pub fn work_until(&self, ants: u64, mut is_done: impl FnMut() -> bool) {
        wait_until(|| {
            if let Some(job) = self.try_lease(WORKER, "test") {
                assert_eq!(self.search(WORKER, job, ants).refused, [""; 0]);
            }
            is_done()
        });
    }

    pub fn verdict(&self, moves: &str) -> Value {
        self.json(&format!("/api/v1/positions?moves={moves}"))["verdict"].clone()
    }

    /// Stops it, does something to its folder, and starts another for the same workers.
    pub fn restart(self, folder: &Path, meanwhile: impl FnOnce()) -> Server {
        let workers = self.workers.lock().unwrap().clone();
        drop(self);
        meanwhile();
        let server = Server::with(folder, |_| {});
        *server.workers.lock().unwrap() = workers;
        server
    }
}

pub fn task(moves: &str, winner: Color) -> Task {
    Task {
        position: position(moves),
        winner,
        passes: 0,
    }
}

pub fn open_three(play: &str) -> Finding {
    proved(&Certificate::read(open_three_text(play).as_bytes()).unwrap())
}

pub fn report_on(ticket: Ticket, findings: Vec<Finding>) -> Report {
    Report {
        ticket,
        effort: Effort::default(),
        results: vec![TaskResult { findings }],
    }
}

#[track_caller]
pub fn reply<Reply: Message>(request: RequestBuilder) -> Reply {
    let response = request.send().unwrap();
    let (status, body) = (response.status(), response.bytes().unwrap());
    assert_eq!(status, 200, "{body:?}");
    decode(&body).unwrap()
}

#[track_caller]
pub fn assert_problem(request: RequestBuilder, status: u16, cause: &str) {
    let response = request.send().unwrap();
    assert_eq!(response.status(), status);
    assert_eq!(
        response.headers()["content-type"],
        "application/problem+json"
    );
    assert_eq!(
        response.headers().contains_key("retry-after"),
        matches!(status, 408 | 429 | 503)
    );
    let problem: Value = response.json().unwrap();
    assert_eq!(problem["status"], status);
    assert!(
        problem["detail"].as_str().unwrap().contains(cause),
        "{problem}"
    );
}

/// The limit is only so that a test which has gone wrong ends.
#[track_caller]
pub fn wait_until(mut is_so: impl FnMut() -> bool) {
    let start = std::time::Instant::now();
    while !is_so() {
        assert!(start.elapsed() < Duration::from_secs(120));
        thread::sleep(Duration::from_millis(10));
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

pub struct Process(pub std::process::Child);

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}
