//! The `five-worker` program against a scripted server.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use five_game::{Color, Game, Position};
use five_proof::{Certificate, CheckOptions, check};
use five_protocol::*;

struct Worker(Child);

impl Worker {
    fn start(server: &str, rest: &[&str]) -> Worker {
        let mut command = Command::new(env!("CARGO_BIN_EXE_five-worker"));
        command
            .args(["--server", server, "--threads", "1", "--memory", "16"])
            .args(rest);
        Worker(command.stderr(Stdio::piped()).spawn().unwrap())
    }

    #[track_caller]
    fn assert_exit(mut self, status: i32, cause: &str) {
        let mut message = String::new();
        self.0
            .stderr
            .take()
            .unwrap()
            .read_to_string(&mut message)
            .unwrap();
        assert!(
            self.0.wait().unwrap().code() == Some(status) && message.contains(cause),
            "{message}"
        );
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

struct Script {
    listener: TcpListener,
    url: String,
    /// Requests that the test has no interest in wait here, as long polls do.
    held: Vec<TcpStream>,
}

impl Script {
    fn new() -> Script {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        Script {
            url: format!("http://{}", listener.local_addr().unwrap()),
            listener,
            held: Vec::new(),
        }
    }

    /// Waits for a message of one kind, and answers it.
    fn answer<M: Message>(&mut self, status: u16, reply: &[u8]) -> M {
        loop {
            let (mut stream, _) = self.listener.accept().unwrap();
            let Some(message) = read_body(&stream).and_then(|body| decode(&body).ok()) else {
                self.held.push(stream);
                continue;
            };
            let head = format!(
                "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {}\r\n\r\n",
                reply.len()
            );
            stream
                .write_all(&[head.as_bytes(), reply].concat())
                .unwrap();
            return message;
        }
    }

    fn lease(&mut self, moves: &[&str], budget_millis: u32) {
        let task = |moves: &&str| Task {
            position: Position::parse(Game::default(), moves).unwrap(),
            winner: Color::Black,
            passes: 0,
        };
        let hint_proofs = vec![ProofBytes(b"junk".to_vec())];
        let job = Job {
            id: JobId(7),
            tasks: moves.iter().map(task).collect(),
            budget_millis,
            hint_moves: Vec::new(),
            hint_proofs,
        };
        self.answer::<LeaseRequest>(200, &encode(&LeaseReply { job: Some(job) }));
    }
}

/// `None` if the worker has dropped the request.
fn read_body(stream: &TcpStream) -> Option<Vec<u8>> {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> = (&mut reader)
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    let length = head
        .iter()
        .find_map(|line| line.strip_prefix("content-length: "))?;
    let mut body = vec![0; length.parse().unwrap()];
    reader.read_exact(&mut body).ok()?;
    Some(body)
}

#[test]
fn a_report_is_sent_again_until_it_is_answered() {
    let mut script = Script::new();
    let _worker = Worker::start(&script.url, &[]);
    script.answer::<LeaseRequest>(502, b"<html>Bad Gateway</html>");
    script.lease(&["g8a1h8a3i8a5", "g8a1h8a3i8j8h9a5h10c1"], 600_000);
    let report: Report = script.answer(503, b"");
    assert_eq!(
        script.answer::<Report>(200, &encode(&Receipt::default())),
        report
    );
    assert_eq!((report.job, report.results.len()), (JobId(7), 2));
    for result in report.results {
        let proof = Certificate::from_bytes(&result.findings[0].proof.as_ref().unwrap().0).unwrap();
        assert_eq!(proof.position(), &result.task.position);
        check(&proof, &CheckOptions::default()).unwrap();
    }
}

#[test]
fn a_recalled_job_reports_what_it_has_learned() {
    let mut script = Script::new();
    let _worker = Worker::start(&script.url, &[]);
    script.lease(&[""], 600_000);
    script.answer::<Heartbeat>(200, &encode(&Instruction::Continue));
    script.answer::<Heartbeat>(200, &encode(&Instruction::ReportNow));
    let report: Report = script.answer(200, &encode(&Receipt::default()));
    assert!(report.results[0].findings[0].proof.is_none());
}

#[cfg(unix)]
#[test]
fn sigterm_ends_the_job_with_a_report() {
    let mut script = Script::new();
    let worker = Worker::start(&script.url, &[]);
    script.lease(&[""], 600_000);
    script.answer::<Heartbeat>(200, &encode(&Instruction::Continue));
    assert!(
        Command::new("sh")
            .arg("-c")
            .arg(format!("kill {}", worker.0.id()))
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(
        script
            .answer::<Report>(200, &encode(&Receipt::default()))
            .job,
        JobId(7)
    );
    worker.assert_exit(0, "ended");
}

#[test]
fn a_state_folder_keeps_the_identity_of_one_worker() {
    let (mut script, folder) = (Script::new(), tempfile::tempdir().unwrap());
    let state = ["--state", folder.path().to_str().unwrap(), "--name", "ann"];
    let first = Worker::start(&script.url, &state);
    let request: LeaseRequest = script.answer(503, b"");
    Worker::start(&script.url, &state).assert_exit(2, "in use by another worker");
    drop(first);
    let mut script = Script::new();
    let _second = Worker::start(&script.url, &state);
    assert_eq!(script.answer::<LeaseRequest>(503, b""), request);
    assert_eq!(request.name, "ann");
}

#[test]
fn what_waiting_cannot_cure_is_an_error() {
    let mut script = Script::new();
    Worker::start("not a url", &[]).assert_exit(2, "not a URL");
    Worker::start(&script.url, &["--name", &"n".repeat(65)]).assert_exit(2, "longer than 64 bytes");
    let worker = Worker::start(&script.url, &[]);
    script.answer::<LeaseRequest>(426, b"version 2");
    worker.assert_exit(2, "please update");
}
