//! A server whose every answer the test gives. Requests that it does not take wait, as long polls do.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex};
use std::thread;
use std::time::Duration;

use five_game::{Color, Game, Position};
use five_protocol::*;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

/// Only a test that fails waits this long.
pub const PATIENCE: Duration = Duration::from_secs(120);
pub const TOKEN: &str = "first-secret-token";
/// Black wins these at once.
pub const EASY: [&str; 2] = ["g8a1h8a3i8a5", "g8a1h8a3i8j8h9a5h10c1"];
/// Black's win takes far longer than any test.
pub const HARD: [&str; 1] = ["h8h9a1i9"];

type Queue = Arc<(Mutex<Vec<Call>>, Condvar)>;

pub struct Mock {
    pub url: String,
    pub port: u16,
    queue: Queue,
}

pub struct Call {
    pub target: String,
    pub headers: HashMap<String, String>,
    body: Vec<u8>,
    stream: Box<dyn Write + Send>,
}

impl Mock {
    pub fn new() -> Mock {
        Mock::serving(None, false)
    }

    /// A tunnel is a proxy that turns into the server when it is asked to connect.
    pub fn serving(tls: Option<Arc<ServerConfig>>, is_tunnel: bool) -> Mock {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let queue = Queue::default();
        let arrivals = Arc::clone(&queue);
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (arrivals, tls) = (Arc::clone(&arrivals), tls.clone());
                thread::spawn(move || receive(stream, tls, is_tunnel, &arrivals));
            }
        });
        let url = format!("http://127.0.0.1:{port}");
        Mock { url, port, queue }
    }

    /// Waits for a request whose target ends with `path`.
    #[track_caller]
    pub fn take(&self, path: &str) -> Call {
        let place = |calls: &[Call]| calls.iter().position(|call| call.is_for(path));
        let (calls, arrival) = &*self.queue;
        let waited = arrival.wait_timeout_while(calls.lock().unwrap(), PATIENCE, |calls| {
            place(calls).is_none()
        });
        let mut calls = waited.unwrap().0;
        let place = place(&calls).expect(path);
        calls.remove(place)
    }

    pub fn waiting(&self, path: &str) -> usize {
        let calls = self.queue.0.lock().unwrap();
        calls.iter().filter(|call| call.is_for(path)).count()
    }

    #[track_caller]
    pub fn register(&self, token: &str) -> Registration {
        self.take(REGISTER_PATH).answer(&Credentials {
            worker: WorkerId(1),
            token: token.to_owned(),
        })
    }

    #[track_caller]
    pub fn lease(&self, id: u64, positions: &[&str]) -> LeaseRequest {
        self.take(LEASE_PATH)
            .answer(&LeaseReply::Job(job(id, positions)))
    }

    #[track_caller]
    pub fn acknowledge(&self) -> Report {
        self.take(REPORT_PATH).acknowledge()
    }

    #[track_caller]
    pub fn finish(&self) {
        let finished = LeaseReply::Finished {
            pause_millis: 600_000,
        };
        self.take(LEASE_PATH).answer::<LeaseRequest>(&finished);
    }
}

pub fn job(id: u64, positions: &[&str]) -> Job {
    let task = |moves: &&str| Task {
        position: Position::parse(Game::default(), moves).unwrap(),
        winner: Color::Black,
        passes: 0,
    };
    Job {
        ticket: Ticket {
            job: JobId(id),
            tasks: positions.iter().map(task).collect(),
            budget_millis: 600_000,
            seal: [id as u8; 16],
        },
        hint_moves: Vec::new(),
        hint_proofs: vec![ProofBytes(b"junk".to_vec())],
    }
}

fn receive(
    stream: TcpStream,
    tls: Option<Arc<ServerConfig>>,
    is_tunnel: bool,
    queue: &Queue,
) -> io::Result<()> {
    let arrive = |call| {
        queue.0.lock().unwrap().push(call);
        queue.1.notify_all();
    };
    if is_tunnel {
        let mut connect = read_call(stream.try_clone()?)?;
        connect.stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
        arrive(connect);
    }
    arrive(match tls {
        Some(tls) => read_call(StreamOwned::new(
            ServerConnection::new(tls).unwrap(),
            stream,
        ))?,
        None => read_call(stream)?,
    });
    Ok(())
}

fn read_call(mut stream: impl Read + Write + Send + 'static) -> io::Result<Call> {
    let mut reader = BufReader::new(&mut stream);
    let mut lines = (&mut reader).lines().map_while(Result::ok);
    let first = lines.next().ok_or(io::ErrorKind::UnexpectedEof)?;
    let header = |line: String| {
        let (name, value) = line.split_once(": ")?;
        Some((name.to_lowercase(), value.to_owned()))
    };
    let headers: HashMap<String, String> = lines.map_while(header).collect();
    let length = headers.get("content-length");
    let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body)?;
    Ok(Call {
        target: first.split(' ').nth(1).unwrap().to_owned(),
        headers,
        body,
        stream: Box::new(stream),
    })
}

impl Call {
    fn is_for(&self, path: &str) -> bool {
        self.target.split('?').next().unwrap().ends_with(path)
    }

    pub fn message<Request: Message>(&self) -> Request {
        decode(&self.body).unwrap()
    }

    pub fn token(&self) -> Option<&str> {
        self.headers.get("authorization")?.strip_prefix("Bearer ")
    }

    pub fn answer<Request: Message>(self, reply: &impl Message) -> Request {
        let request = self.message();
        self.respond(200, "", &encode(reply));
        request
    }

    pub fn acknowledge(self) -> Report {
        self.answer(&Receipt {
            accepted: 1,
            ..Receipt::default()
        })
    }

    /// An error of the coordinator's own.
    pub fn problem(self, status: u16, detail: &str) {
        let body = serde_json::json!({ "status": status, "detail": detail }).to_string();
        self.respond(
            status,
            "content-type: application/problem+json\r\n",
            body.as_bytes(),
        );
    }

    /// What a proxy or a captive portal sends.
    pub fn page(self, status: u16) {
        self.respond(
            status,
            "content-type: text/html\r\n",
            b"<html>Sign in</html>",
        );
    }

    pub fn respond(mut self, status: u16, headers: &str, body: &[u8]) {
        let length = body.len();
        let head = format!(
            "HTTP/1.1 {status} X\r\nconnection: close\r\n{headers}content-length: {length}\r\n\r\n"
        );
        // The worker may have hung up.
        _ = self.stream.write_all(&[head.as_bytes(), body].concat());
        _ = self.stream.flush();
    }
}
