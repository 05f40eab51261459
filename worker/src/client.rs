//! Requests to the coordinator: the token that they carry, and when they are tried again.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use five_protocol::{Credentials, Message, REGISTER_PATH, Registration, encode};
use tokio::sync::watch;
use tracing::{debug, info, warn};

use crate::backoff::{Backoff, Pace};
use crate::outage::OutageLog;
use crate::transport::{Failure, Kind, Request, Transport};
use crate::{clock, disk};

/// Far longer than the coordinator holds a lease request or a heartbeat.
const POLL_TIMEOUT: Duration = Duration::from_secs(60);
/// For all replies but jobs.
pub const MAX_REPLY_BYTES: usize = 128 << 10;
const FIRST_BACKOFF: Duration = Duration::from_millis(100);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
const LONGEST_REGISTRATION_SPACING: Duration = Duration::from_secs(600);
/// A request that arrives unreadable this often was not damaged on the way.
const MAX_UNREADABLE: u32 = 4;
const MAX_TOKEN_BYTES: usize = 1024;

pub struct Client {
    transport: Transport,
    name: String,
    token_file: Option<PathBuf>,
    /// Locked while registering, so that all requests in flight share one registration.
    identity: tokio::sync::Mutex<Identity>,
    /// Whether a coordinator has ever answered at this URL.
    is_known: AtomicBool,
    outages: Mutex<OutageLog>,
    /// Why the coordinator will take no more requests.
    dismissal: watch::Sender<Option<String>>,
}

struct Identity {
    token: Option<Arc<str>>,
    registrations: Pace,
}

impl Client {
    pub fn new(transport: Transport, name: &str, folder: Option<&Path>) -> Client {
        let token_file = folder.map(|folder| folder.join("token"));
        Client {
            transport,
            name: name.to_owned(),
            identity: tokio::sync::Mutex::new(Identity {
                token: token_file.as_deref().and_then(kept_token),
                registrations: Pace::new(1, LONGEST_REGISTRATION_SPACING),
            }),
            is_known: token_file.as_deref().is_some_and(Path::exists).into(),
            token_file,
            outages: Mutex::default(),
            dismissal: watch::Sender::new(None),
        }
    }

    /// Sends a small message until it is answered, or fails in a way that waiting will not cure.
    pub async fn call<Reply: Message + Send + 'static>(
        &self,
        path: &'static str,
        message: &impl Message,
        most_reply_bytes: usize,
    ) -> Result<Reply, Failure> {
        let request = small_request(path, message, most_reply_bytes);
        let mut retries = Retries::new();
        loop {
            match self.attempt(&request).await {
                Ok(reply) => return Ok(reply),
                Err(failure) => retries.pause_after(failure).await?,
            }
        }
    }

    /// Sends a request once, after registering if need be.
    pub async fn attempt<Reply: Message + Send + 'static>(
        &self,
        request: &Request,
    ) -> Result<Reply, Failure> {
        let token = self.token().await?;
        let reply = self.exchange(request, Some(&token)).await;
        if let Err(Failure {
            kind: Kind::UnknownToken,
            ..
        }) = reply
        {
            let mut identity = self.identity.lock().await;
            if identity
                .token
                .take_if(|held| Arc::ptr_eq(held, &token))
                .is_some()
            {
                info!("the coordinator no longer knows this worker");
            }
        }
        reply
    }

    /// Completes when the coordinator will take no more requests.
    pub async fn dismissed(&self) {
        _ = self.dismissal.subscribe().wait_for(Option::is_some).await;
    }

    pub fn check_dismissal(&self) -> Result<(), Failure> {
        match &*self.dismissal.borrow() {
            Some(cause) => Err(Failure::new(Kind::Dismissed, cause)),
            None => Ok(()),
        }
    }

    pub fn dismiss(&self, cause: String) -> Failure {
        let failure = Failure::new(Kind::Dismissed, &cause);
        self.dismissal
            .send_modify(|first| _ = first.get_or_insert(cause));
        failure
    }

    async fn token(&self) -> Result<Arc<str>, Failure> {
        let mut identity = self.identity.lock().await;
        if let Some(token) = &identity.token {
            return Ok(Arc::clone(token));
        }
        clock::time_passed(identity.registrations.pause(Duration::ZERO)).await;
        let Credentials { worker, token } =
            self.register()
                .await
                .map_err(|failure| match failure.kind {
                    Kind::Dismissed => failure,
                    _ => self.dismiss(format!("cannot register: {failure}")),
                })?;
        info!("registered as {:?}, worker number {}", self.name, worker.0);
        if let Some(path) = &self.token_file
            && let Err(error) = disk::write(path, &[token.as_bytes(), b"\n"])
        {
            warn!("cannot keep the token in {}: {error}", path.display());
        }
        Ok(Arc::clone(identity.token.insert(token.into())))
    }

    async fn register(&self) -> Result<Credentials, Failure> {
        let name = self.name.clone();
        let request = small_request(REGISTER_PATH, &Registration { name }, MAX_REPLY_BYTES);
        let mut retries = Retries::new();
        loop {
            let failure = match self.exchange::<Credentials>(&request, None).await {
                Ok(credentials) if is_token(&credentials.token) => return Ok(credentials),
                Ok(_) => Failure::new(Kind::Unreadable, "the coordinator's token is unusable"),
                Err(failure) => failure,
            };
            retries.pause_after(failure).await?;
        }
    }

    async fn exchange<Reply: Message + Send + 'static>(
        &self,
        request: &Request,
        token: Option<&str>,
    ) -> Result<Reply, Failure> {
        self.check_dismissal()?;
        let reply = self.transport.exchange(request, token).await;
        let mut outages = self.outages.lock().unwrap_or_else(PoisonError::into_inner);
        let Err(Failure { kind, cause, .. }) = &reply else {
            self.is_known.store(true, Relaxed);
            outages.answered();
            return reply;
        };
        match kind {
            Kind::Dismissed => return Err(self.dismiss(cause.clone())),
            Kind::Foreign if !self.is_known.load(Relaxed) => {
                let server = &self.transport.server;
                return Err(self.dismiss(format!("found no coordinator at {server}: {cause}")));
            }
            Kind::Outage | Kind::Foreign => outages.failed(cause),
            _ => debug!("{}: {cause}", request.path),
        }
        reply
    }
}

fn small_request(path: &'static str, message: &impl Message, most_reply_bytes: usize) -> Request {
    Request {
        path,
        frame: encode(message).into(),
        timeout: POLL_TIMEOUT,
        most_reply_bytes,
    }
}

/// Whether it can travel in a header.
fn is_token(text: &str) -> bool {
    (1..=MAX_TOKEN_BYTES).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_graphic())
}

fn kept_token(path: &Path) -> Option<Arc<str>> {
    match five_files::read_text(path) {
        Ok(text) if is_token(text.trim()) => return Some(text.trim().into()),
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        _ => warn!("{} is damaged, so registering again", path.display()),
    }
    None
}

/// The failures of one request so far.
pub struct Retries {
    backoff: Backoff,
    unreadable: u32,
}

impl Retries {
    pub fn new() -> Retries {
        Retries {
            backoff: Backoff::new(FIRST_BACKOFF, LONGEST_BACKOFF),
            unreadable: 0,
        }
    }

    /// Waits until the next try is due, or gives the failure back if there is to be none.
    pub async fn pause_after(&mut self, failure: Failure) -> Result<(), Failure> {
        self.unreadable += u32::from(failure.kind == Kind::Unreadable);
        if matches!(failure.kind, Kind::Refused | Kind::Dismissed)
            || self.unreadable == MAX_UNREADABLE
        {
            return Err(failure);
        }
        // Many workers are told the same time, and should not all keep to the second.
        let asked = failure.retry_after.mul_f64(1.0 + fastrand::f64() / 4.0);
        clock::time_passed(asked.max(self.backoff.pause())).await;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::Instant;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn retry_after_outweighs_a_shorter_backoff() {
        let (started, retry_after) = (Instant::now(), Duration::from_secs(100));
        let failure = Failure {
            retry_after,
            ..Failure::new(Kind::Busy, "")
        };
        Retries::new().pause_after(failure).await.unwrap();
        assert!((retry_after..retry_after * 2).contains(&started.elapsed()));
    }
}
