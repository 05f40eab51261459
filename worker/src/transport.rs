//! One exchange over HTTP, and what its answer means.

use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::{Context, ensure};
use bytes::Bytes;
use five_protocol::{DecodeError, Message, VERSION, decode};
use reqwest::header::{CONTENT_TYPE, DATE, HeaderName, LOCATION, RETRY_AFTER};
use reqwest::{Certificate, Response, StatusCode, redirect};

use crate::clock;
use crate::server::Server;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// The coordinator closes a connection that has been idle for 10 s.
const IDLE_TIMEOUT: Duration = Duration::from_secs(5);
/// A connection that has died without a word is found within about four of these.
const KEEPALIVE: Duration = Duration::from_secs(10);
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(600);
const MAX_EXCERPT_CHARS: usize = 300;
const MAX_PROBLEM_BYTES: usize = 16 << 10;
/// A position of very many stones takes long to set up, so larger frames are decoded on the side.
const MAX_QUICK_FRAME_BYTES: usize = 8 << 10;

pub struct Request {
    pub path: &'static str,
    pub frame: Bytes,
    pub timeout: Duration,
    pub most_reply_bytes: usize,
}

#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct Failure {
    pub kind: Kind,
    /// Fit for a terminal.
    pub cause: String,
    /// The least pause that the server asked for.
    pub retry_after: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The network, a proxy or a restart.
    Outage,
    /// Something answered that is no coordinator: a captive portal, or the URL is wrong.
    Foreign,
    /// A proxy's limit, which its operator may yet raise.
    TooLargeForProxy,
    Busy,
    UnknownToken,
    /// The coordinator could not read the request, which may have been damaged on the way.
    Unreadable,
    /// The coordinator will never take this request.
    Refused,
    /// The coordinator will take no request of this worker.
    Dismissed,
}

impl Failure {
    pub fn new(kind: Kind, cause: impl ToString) -> Failure {
        Failure {
            kind,
            cause: cause.to_string(),
            retry_after: Duration::ZERO,
        }
    }
}

pub struct Transport {
    http: reqwest::Client,
    pub server: Server,
}

impl Transport {
    pub fn new(server: Server, ca_file: Option<&Path>) -> anyhow::Result<Transport> {
        let roots = ca_file.map_or(Ok(Vec::new()), |path| {
            certificates_in(path)
                .with_context(|| format!("cannot use the CA file {}", path.display()))
        })?;
        let builder = || {
            let builder = reqwest::Client::builder()
                .user_agent(concat!("five-worker/", env!("CARGO_PKG_VERSION")))
                .connect_timeout(CONNECT_TIMEOUT)
                .pool_idle_timeout(IDLE_TIMEOUT)
                .tcp_keepalive(KEEPALIVE)
                .tcp_keepalive_interval(KEEPALIVE)
                .tcp_keepalive_retries(3)
                .redirect(redirect::Policy::none());
            match server.is_loopback() {
                true => builder.no_proxy(),
                false => builder,
            }
        };
        // Loading the system's certificates takes time, and fails where there are none.
        let trusting_none = || builder().tls_certs_only([]).build();
        let trusting_all = || builder().tls_certs_merge(roots).build();
        let http = match (server.is_encrypted(), server.is_loopback()) {
            (true, _) => trusting_all(),
            (false, true) => trusting_none(),
            // The proxy may speak TLS.
            (false, false) => trusting_all().or_else(|_| trusting_none()),
        };
        let http =
            http.context("cannot set up HTTPS: are the system's CA certificates installed?")?;
        Ok(Transport { http, server })
    }

    pub async fn exchange<Reply: Message + Send + 'static>(
        &self,
        request: &Request,
        token: Option<&str>,
    ) -> Result<Reply, Failure> {
        let frame = tokio::select! {
            frame = self.fetch(request, token) => frame?,
            // The other end has long since dropped the connection.
            () = clock::woken() => return Err(Failure::new(Kind::Outage, "this machine was asleep")),
        };
        let reply = match frame.len() {
            ..=MAX_QUICK_FRAME_BYTES => decode(&frame),
            _ => tokio::task::spawn_blocking(move || decode(&frame))
                .await
                .map_err(|error| Failure::new(Kind::Outage, error))?,
        };
        reply.map_err(|error| match error {
            DecodeError::Version(_) => outdated(&error.to_string()),
            DecodeError::Foreign => {
                Failure::new(Kind::Foreign, "the answer is not in five's protocol")
            }
            _ => Failure::new(Kind::Outage, excerpt(&error.to_string())),
        })
    }

    async fn fetch(&self, request: &Request, token: Option<&str>) -> Result<Vec<u8>, Failure> {
        let mut post = self
            .http
            .post(format!("{}{}", self.server, request.path))
            .header(CONTENT_TYPE, "application/octet-stream")
            .timeout(request.timeout)
            .body(request.frame.clone());
        if let Some(token) = token {
            post = post.bearer_auth(token);
        }
        let response = post.send().await.map_err(broken)?;
        if !response.status().is_success() {
            return Err(turned_away(response, token).await);
        }
        if header(&response, CONTENT_TYPE).starts_with("text/html") {
            return Err(Failure::new(Kind::Foreign, "the answer is a web page"));
        }
        body(response, request.most_reply_bytes).await
    }
}

fn certificates_in(path: &Path) -> anyhow::Result<Vec<Certificate>> {
    let certificates = Certificate::from_pem_bundle(&fs::read(path)?)?;
    ensure!(
        !certificates.is_empty(),
        "it holds no certificate in PEM form"
    );
    Ok(certificates)
}

async fn body(mut response: Response, most_bytes: usize) -> Result<Vec<u8>, Failure> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(broken)? {
        if body.len() + chunk.len() > most_bytes {
            let cause =
                format!("the answer is larger than the {most_bytes} bytes that there is room for");
            return Err(Failure::new(Kind::Outage, cause));
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

fn header(response: &Response, name: HeaderName) -> &str {
    let value = response.headers().get(name);
    value.and_then(|value| value.to_str().ok()).unwrap_or("")
}

fn broken(error: reqwest::Error) -> Failure {
    let cause = excerpt(&anyhow::Error::from(error).root_cause().to_string());
    // The type of the TLS library's error is lost on its way up through the others.
    if cause.contains("certificate") {
        let advice = "Check this machine's date; for a private CA, give --ca-file";
        let cause = format!("the server's certificate is not trusted ({cause}). {advice}");
        return Failure::new(Kind::Foreign, cause);
    }
    Failure::new(Kind::Outage, cause)
}

fn outdated(detail: &str) -> Failure {
    let cause = format!("please update five-worker, which speaks protocol {VERSION}: {detail}");
    Failure::new(Kind::Dismissed, cause)
}

/// Only the coordinator's own errors are `application/problem+json`.
async fn turned_away(response: Response, token: Option<&str>) -> Failure {
    let status = response.status();
    let retry_after = pause_asked(header(&response, RETRY_AFTER), header(&response, DATE));
    let is_own = header(&response, CONTENT_TYPE).starts_with("application/problem+json");
    let mut cause = format!("the server answered {status}");
    if status.is_redirection() {
        cause += &format!(", to {}", excerpt(header(&response, LOCATION)));
    } else if is_own && let Some(detail) = detail(response).await {
        let detail = token.map_or(detail.clone(), |token| detail.replace(token, "(the token)"));
        cause += &format!(": {}", excerpt(&detail));
    }
    let kind = match status {
        StatusCode::UPGRADE_REQUIRED => return outdated(&cause),
        StatusCode::FORBIDDEN if is_own => {
            return Failure::new(Kind::Dismissed, format!("this worker is barred: {cause}"));
        }
        StatusCode::UNAUTHORIZED if is_own && token.is_some() => Kind::UnknownToken,
        StatusCode::BAD_REQUEST if is_own => Kind::Unreadable,
        StatusCode::PAYLOAD_TOO_LARGE | StatusCode::UNPROCESSABLE_ENTITY if is_own => Kind::Refused,
        StatusCode::PAYLOAD_TOO_LARGE => Kind::TooLargeForProxy,
        StatusCode::TOO_MANY_REQUESTS if is_own && token.is_some() => Kind::Busy,
        StatusCode::TOO_MANY_REQUESTS | StatusCode::REQUEST_TIMEOUT => Kind::Outage,
        _ if status.is_server_error() => Kind::Outage,
        _ => Kind::Foreign,
    };
    Failure {
        retry_after,
        ..Failure::new(kind, cause)
    }
}

/// `Retry-After` has seconds or a date. A date goes by the server's clock, since this machine's may be off.
fn pause_asked(retry_after: &str, server_date: &str) -> Duration {
    let until_date = || {
        let now = httpdate::parse_http_date(server_date).unwrap_or_else(|_| SystemTime::now());
        httpdate::parse_http_date(retry_after)
            .ok()?
            .duration_since(now)
            .ok()
    };
    let seconds = retry_after.trim().parse().map(Duration::from_secs);
    LONGEST_RETRY_AFTER.min(seconds.ok().or_else(until_date).unwrap_or_default())
}

/// The start of a server's words, fit for a terminal.
pub fn excerpt(text: &str) -> String {
    five_files::printable(format_args!("{text:.MAX_EXCERPT_CHARS$}"))
}

async fn detail(response: Response) -> Option<String> {
    let body = body(response, MAX_PROBLEM_BYTES).await.ok()?;
    let problem: serde_json::Value = serde_json::from_slice(&body).ok()?;
    Some(problem["detail"].as_str()?.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date_in_any_of_its_forms() {
        let pauses = [
            ("7", 7),
            ("86400", 600),
            ("Sun, 06 Nov 1994 08:49:37 GMT", 37),
            ("Sunday, 06-Nov-94 08:49:37 GMT", 37),
            ("Sun Nov  6 08:49:37 1994", 37),
            ("Mon, 07 Nov 1994 08:49:37 GMT", 600),
            ("Sun, 06 Nov 1994 08:48:00 GMT", 0),
            ("-1", 0),
            ("", 0),
        ];
        for (header, seconds) in pauses {
            let pause = pause_asked(header, "Sun, 06 Nov 1994 08:49:00 GMT");
            assert_eq!(pause, Duration::from_secs(seconds), "{header}");
        }
        let without_date = pause_asked("Fri, 31 Dec 9999 23:59:59 GMT", "");
        assert_eq!(without_date, LONGEST_RETRY_AFTER);
    }
}
