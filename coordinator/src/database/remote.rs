//! Requests to a coordinator that is running.

use std::fs::{self, File};
use std::io::Read;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use reqwest::blocking::{Client, RequestBuilder, Response};
use reqwest::{Method, Url, redirect};

use crate::storage::layout::{ADDRESS_FILE, LOCK};
use crate::volunteers::Token;

/// For connecting, for the answer's head, and for each read of its body.
const TIMEOUT: Duration = Duration::from_secs(120);
/// The coordinator closes an idle connection after 10 s.
const IDLE_TIME: Duration = Duration::from_secs(5);
const MAX_PROBLEM_BYTES: u64 = 4096;

#[derive(Clone)]
pub struct Remote {
    http: Client,
    server: String,
    token: Option<String>,
}

impl Remote {
    /// `is_local`: whether the server is known to be this machine, which no proxy should come between.
    pub fn new(server: &str, token: &str, is_local: bool) -> Result<Remote> {
        Token::new(token)?;
        Ok(Remote {
            token: Some(token.trim().to_owned()),
            ..Remote::public(server, is_local)?
        })
    }

    /// Without a token.
    pub fn public(server: &str, is_local: bool) -> Result<Remote> {
        let url = Url::parse(server)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.context("the server is not a URL that starts with http:// or https://")?;
        let mut builder = Client::builder()
            .timeout(TIMEOUT)
            .pool_idle_timeout(IDLE_TIME)
            .redirect(redirect::Policy::none());
        if is_local || matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")) {
            builder = builder.no_proxy();
        }
        if url.scheme() == "http" {
            // Loading the system's certificates fails where there are none.
            builder = builder.tls_certs_only([]);
        }
        Ok(Remote {
            http: builder.build().context("cannot set up the HTTP client")?,
            server: url.as_str().trim_end_matches('/').to_owned(),
            token: None,
        })
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("{}{path}", self.server));
        match &self.token {
            Some(token) => request.bearer_auth(token),
            None => request,
        }
    }

    pub(super) fn address(&self) -> &str {
        &self.server
    }
}

/// The URL may hold a password.
pub fn send(request: RequestBuilder) -> Result<Response> {
    request
        .send()
        .map_err(reqwest::Error::without_url)
        .context("no answer from the coordinator")
}

/// What an answer that is no success says.
pub fn refusal(response: Response) -> anyhow::Error {
    let status = response.status();
    let problem = serde_json::from_reader::<_, serde_json::Value>(response.take(MAX_PROBLEM_BYTES));
    match problem
        .as_ref()
        .ok()
        .and_then(|problem| problem["detail"].as_str())
    {
        Some(detail) => anyhow!("the coordinator answered {status}: {detail:?}"),
        None => anyhow!("the server answered {status}"),
    }
}

/// The URL of the server that holds a data folder. A killed one leaves its address behind, and the
/// token must not go to whatever has that port now.
pub fn local_server(data: &Path) -> Option<String> {
    File::open(data.join(LOCK)).ok()?.try_lock().err()?;
    let address = fs::read_to_string(data.join(ADDRESS_FILE)).ok()?;
    let mut address: SocketAddr = address.trim().parse().ok()?;
    if address.ip().is_unspecified() {
        address.set_ip(match address {
            SocketAddr::V4(_) => Ipv4Addr::LOCALHOST.into(),
            SocketAddr::V6(_) => Ipv6Addr::LOCALHOST.into(),
        });
    }
    Some(format!("http://{address}"))
}
