//! The two public routes of a coordinator that the engine reads. Nothing that comes from here is checked yet.

use std::error::Error;
use std::io::Read;
use std::net::IpAddr;
use std::time::Instant;

use five_game::{Color, Game, Point, format_moves};
use five_proof::{Certificate, DrawCertificate, FormatError};
use reqwest::blocking::{Client, Response};
use reqwest::{Url, header, redirect};
use serde::Deserialize;

/// Each route, with the form that its answer should have.
const CLAIMS: (&str, &str) = ("positions", "application/json");
const CERTIFICATE: (&str, &str) = ("proof", "application/octet-stream");
/// Ten times what the largest board's moves take.
const MAX_CLAIMS_BYTES: u64 = 1 << 19;
/// What [`Certificate::from_bytes_within`] allows for.
const MEMORY_A_BYTE: usize = 16;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("no answer from the coordinator: {0}")]
    NoAnswer(String),
    #[error(
        "the coordinator's proof is not used: it needs over {0} MB, its share of the memory limit"
    )]
    TooLarge(usize),
    #[error("the coordinator's proof is not used: there was no time to fetch and check it")]
    TooSlow,
    #[error("the coordinator's proof is refused: {0}")]
    Wrong(String),
}

/// What the coordinator says of a position.
#[derive(Deserialize)]
pub struct Claims {
    #[serde(default)]
    verdict: String,
    #[serde(default)]
    cannot_win: Vec<String>,
    children: Vec<Child>,
}

#[derive(Deserialize)]
struct Child {
    #[serde(rename = "move")]
    point: String,
    verdict: String,
}

impl Claims {
    pub fn winner(&self) -> Option<Color> {
        self.verdict.parse().ok()
    }

    /// Whether its certificate is said to be of format 3.
    pub fn has_draw(&self) -> bool {
        self.winner().is_none() && !self.cannot_win.is_empty()
    }

    /// The moves that are said to be decided, each with the winner after it.
    pub fn moves(&self) -> impl Iterator<Item = (Point, Color)> {
        (self.children.iter())
            .filter_map(|child| child.point.parse().ok().zip(child.verdict.parse().ok()))
    }
}

pub struct Api {
    client: Client,
    base: Url,
}

impl Api {
    pub fn new(address: &str) -> Result<Api, String> {
        let url = Url::parse(&format!("{}/api/v1/", address.trim().trim_end_matches('/')));
        let base = (url.ok())
            .filter(|url| matches!(url.scheme(), "http" | "https") && url.path().ends_with("/v1/"))
            .ok_or("a coordinator's address is like http://127.0.0.1:5055")?;
        let host = base.host_str().unwrap_or_default().trim_matches(['[', ']']);
        let mut builder = Client::builder().redirect(redirect::Policy::none());
        if host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback()) {
            builder = builder.no_proxy();
        }
        if base.scheme() == "http" {
            // Loading the system's certificates takes time, and fails where there are none.
            builder = builder.tls_certs_only([]);
        }
        let client = (builder.build())
            .map_err(|error| format!("cannot set up HTTP: {}", root_cause(&error)))?;
        Ok(Api { client, base })
    }

    pub fn claims(
        &self,
        game: Game,
        moves: &[Point],
        deadline: Instant,
    ) -> Result<Claims, Failure> {
        let read = || -> Result<Claims, Box<dyn Error>> {
            let mut body = Vec::new();
            let response = self.get(CLAIMS, game, moves, deadline)?;
            response.take(MAX_CLAIMS_BYTES).read_to_end(&mut body)?;
            Ok(serde_json::from_slice(&body).map_err(|_| "that is not a coordinator's answer")?)
        };
        read().map_err(|error| Failure::NoAnswer(root_cause(&*error)))
    }

    pub fn certificate(
        &self,
        game: Game,
        moves: &[Point],
        memory_mb: usize,
        deadline: Instant,
    ) -> Result<Certificate, Failure> {
        self.fetch(
            (game, moves),
            memory_mb,
            deadline,
            Certificate::from_bytes_within,
        )
    }

    pub fn draw_certificate(
        &self,
        game: Game,
        moves: &[Point],
        memory_mb: usize,
        deadline: Instant,
    ) -> Result<DrawCertificate, Failure> {
        self.fetch((game, moves), memory_mb, deadline, |bytes, memory| {
            DrawCertificate::from_bytes_within(bytes, memory / MEMORY_A_BYTE)
        })
    }

    fn fetch<T>(
        &self,
        (game, moves): (Game, &[Point]),
        memory_mb: usize,
        deadline: Instant,
        decode: impl Fn(&[u8], usize) -> Result<T, FormatError>,
    ) -> Result<T, Failure> {
        let memory = memory_mb.saturating_mul(1 << 20);
        let (max_bytes, mut body) = (memory / MEMORY_A_BYTE, Vec::new());
        let response = self.get(CERTIFICATE, game, moves, deadline);
        let read = response
            .and_then(|response| Ok(response.take(max_bytes as u64 + 1).read_to_end(&mut body)?));
        match read {
            _ if Instant::now() >= deadline => Err(Failure::TooSlow),
            Err(error) => Err(Failure::NoAnswer(root_cause(&*error))),
            Ok(length) if length > max_bytes => Err(Failure::TooLarge(memory_mb)),
            Ok(_) => decode(&body, memory).map_err(|error| match error {
                FormatError::TooLarge(..) => Failure::TooLarge(memory_mb),
                _ => Failure::Wrong(error.to_string()),
            }),
        }
    }

    /// The deadline holds for the body too.
    fn get(
        &self,
        (route, form): (&str, &str),
        game: Game,
        moves: &[Point],
        deadline: Instant,
    ) -> Result<Response, Box<dyn Error>> {
        let mut url = self.base.join(route)?;
        (url.query_pairs_mut())
            .append_pair("rule", &game.rule.to_string())
            .append_pair("board", &game.board.to_string())
            .append_pair("moves", &format_moves(moves));
        let time = deadline.saturating_duration_since(Instant::now());
        let request = self.client.get(url).header(header::ACCEPT, form);
        let response = request.timeout(time).send()?;
        if !response.status().is_success() {
            return Err(format!("status {}", response.status()).into());
        }
        Ok(response)
    }
}

/// The outer errors repeat the address, which may hold a password.
fn root_cause(error: &dyn Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
