//! Messages to the coordinator, over HTTP.

use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use five_protocol::{DecodeError, MAX_MESSAGE_BYTES, Message, decode, encode};
use reqwest::{StatusCode, Url, redirect};
use tracing::warn;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Far longer than the coordinator holds a lease request or a heartbeat.
pub const POLL_TIMEOUT: Duration = Duration::from_secs(60);
/// A receipt comes only after the upload and the checks.
pub const REPORT_TIMEOUT: Duration = Duration::from_secs(30 * 60);
const FIRST_BACKOFF: Duration = Duration::from_millis(100);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
const QUOTED_CHARS: usize = 300;

enum Failure {
    /// The network, a proxy or a restart: the same request may succeed later.
    Passing(anyhow::Error),
    Lasting(anyhow::Error),
}

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    server: String,
}

impl Client {
    pub fn new(server: &str) -> anyhow::Result<Client> {
        let url = Url::parse(server)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.with_context(|| {
            format!("the server {server:?} is not a URL that starts with http:// or https://")
        })?;
        let mut builder = reqwest::Client::builder()
            .connect_timeout(CONNECT_TIMEOUT)
            .redirect(redirect::Policy::none());
        if matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")) {
            builder = builder.no_proxy();
            if url.scheme() == "http" {
                // Loading the system's certificates takes time, and fails where there are none.
                builder = builder.tls_certs_only([]);
            }
        }
        let http = builder.build().context("cannot set up the HTTP client")?;
        Ok(Client {
            http,
            server: url.as_str().trim_end_matches('/').to_owned(),
        })
    }

    /// Sends `request` until it is answered, or fails in a way that waiting will not cure.
    pub async fn call<Reply: Message>(
        &self,
        path: &str,
        request: &impl Message,
        timeout: Duration,
    ) -> anyhow::Result<Reply> {
        let mut backoff = FIRST_BACKOFF;
        loop {
            match self.call_once(path, encode(request), timeout).await {
                Ok(reply) => return Ok(reply),
                Err(Failure::Lasting(error)) => return Err(error),
                Err(Failure::Passing(error)) => {
                    // Jitter keeps workers from coming back all at once after an outage.
                    let pause = backoff.mul_f64(0.5 + fastrand::f64() / 2.0);
                    warn!("no answer to {path}, trying again in {pause:.1?}: {error:#}");
                    tokio::time::sleep(pause).await;
                    backoff = LONGEST_BACKOFF.min(backoff * 2);
                }
            }
        }
    }

    async fn call_once<Reply: Message>(
        &self,
        path: &str,
        body: Vec<u8>,
        timeout: Duration,
    ) -> Result<Reply, Failure> {
        let request = self
            .http
            .post(format!("{}{path}", self.server))
            .timeout(timeout)
            .body(body);
        let (status, body) = fetch(request).await.map_err(Failure::Passing)?;
        if status.is_success() {
            return decode(&body).map_err(|error| match error {
                DecodeError::Version(_) => Failure::Lasting(anyhow!("please update: {error}")),
                _ => Failure::Passing(error.into()),
            });
        }
        let text: String = String::from_utf8_lossy(&body)
            .chars()
            .take(QUOTED_CHARS)
            .collect();
        let error = anyhow!("the server answered {status}: {text:?}");
        Err(match status {
            StatusCode::UPGRADE_REQUIRED => Failure::Lasting(error.context("please update")),
            StatusCode::REQUEST_TIMEOUT | StatusCode::TOO_MANY_REQUESTS => Failure::Passing(error),
            _ if status.is_server_error() => Failure::Passing(error),
            _ => Failure::Lasting(error),
        })
    }
}

async fn fetch(request: reqwest::RequestBuilder) -> anyhow::Result<(StatusCode, Vec<u8>)> {
    // The URL may hold a password.
    let mut response = request.send().await.map_err(reqwest::Error::without_url)?;
    let mut body = Vec::new();
    while let Some(chunk) = response
        .chunk()
        .await
        .map_err(reqwest::Error::without_url)?
    {
        body.extend_from_slice(&chunk);
        ensure!(body.len() <= MAX_MESSAGE_BYTES, DecodeError::TooLarge);
    }
    Ok((response.status(), body))
}
