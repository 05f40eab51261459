//! The way to a data folder: opened here for a moment, or through the coordinator that serves it.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use five_migrations::encode;
use five_migrations::journal::{FILE_NAME, Secret};
use reqwest::{Method, StatusCode};

use super::remote::{Remote, local_server, refusal};
use crate::error::Error;
use crate::service::{CALL_PATH, Call, Coordinator, Repair, call_key};
use crate::settings::Settings;

const MIN_FREE_MB: u64 = 32;
/// An open folder is kept after a call, and then given up for others even while there are calls,
/// for this long or for so many times what it took to open.
const LINGER: (Duration, u32) = (Duration::from_millis(200), 4);
const HOLD: (Duration, u32) = (Duration::from_secs(2), 20);
const POLL: Duration = Duration::from_millis(20);
/// A wait for the folder is told after the first, and ends after the second.
const WAIT: (Duration, Duration) = (Duration::from_secs(3), Duration::from_secs(120));
/// After a wait in vain, the calls of this long are tried only once, so that a queue of them ends.
const IMPATIENCE: Duration = Duration::from_secs(60);
/// A server that takes no work is waited for less long, and asked less often.
const BUSY_FACTOR: u32 = 12;
/// A server's answer comes only after its check.
const SERVER_TIMEOUT: Duration = Duration::from_secs(24 * 3600);

pub struct Door {
    folder: PathBuf,
    note: fn(&str),
    /// With when it was opened, and how long that took.
    open: Option<(Arc<Coordinator>, Instant, Duration)>,
    /// With its address.
    server: Option<(String, Remote)>,
    gave_up_at: Option<Instant>,
}

impl Door {
    pub fn new(folder: &Path, note: fn(&str)) -> Door {
        Door {
            folder: folder.to_owned(),
            note,
            open: None,
            server: None,
            gave_up_at: None,
        }
    }

    /// How long to wait for the next call before [`Door::close`].
    pub fn patience(&self) -> Duration {
        (self.open.as_ref()).map_or(Duration::MAX, |(.., took)| LINGER.0.max(*took * LINGER.1))
    }

    pub fn close(&mut self) {
        self.open = None;
    }

    pub fn call(&mut self, call: Call) -> Result<Vec<u8>, Error> {
        let is_due = |(_, since, took): &mut (_, Instant, Duration)| {
            since.elapsed() > HOLD.0.max(*took * HOLD.1)
        };
        if self.open.take_if(is_due).is_some() {
            sleep(POLL * 2);
        }
        let (started, mut has_told) = (Instant::now(), false);
        loop {
            if let Some((coordinator, ..)) = &self.open {
                let reply = coordinator.answer_call(call);
                // After a failed write only a new start can go on.
                self.open
                    .take_if(|(coordinator, ..)| coordinator.ensure_ready().is_err());
                return reply;
            }
            let hindrance = match self.open_here() {
                Ok(()) => continue,
                Err(Error::InUse) => match self.call_server(&call) {
                    Err(hindrance @ (Error::InUse | Error::Unavailable(_))) => hindrance,
                    reply => return reply,
                },
                Err(error) => return Err(error),
            };
            let factor = if matches!(hindrance, Error::InUse) {
                1
            } else {
                BUSY_FACTOR
            };
            if self.gave_up_at.is_some_and(|at| at.elapsed() < IMPATIENCE) {
                return Err(hindrance);
            } else if started.elapsed() > WAIT.1 / factor {
                self.gave_up_at = Some(Instant::now());
                return Err(hindrance);
            } else if started.elapsed() > WAIT.0 && !std::mem::replace(&mut has_told, true) {
                (self.note)(&format!(
                    "waiting for {}: {hindrance}",
                    self.folder.display()
                ));
            }
            sleep(POLL * factor);
        }
    }

    fn open_here(&mut self) -> Result<(), Error> {
        let (started, mut settings) = (Instant::now(), Settings::without_budgets());
        settings.min_free_mb = MIN_FREE_MB;
        let coordinator = Coordinator::open_with(&self.folder, settings, Repair::IfDamaged)?;
        self.open = Some((coordinator, Instant::now(), started.elapsed()));
        Ok(())
    }

    fn call_server(&mut self, call: &Call) -> Result<Vec<u8>, Error> {
        let address = local_server(&self.folder).ok_or(Error::InUse)?;
        let remote = match self.server.take().filter(|(known, _)| *known == address) {
            Some((_, remote)) => remote,
            None => {
                let secret = Secret::read(File::open(self.folder.join(FILE_NAME))?)?;
                let key = call_key(&secret.ok_or(Error::DamagedJournal(0))?);
                Remote::new(&address, &key, true).map_err(Error::refused)?
            }
        };
        let request = remote
            .request(Method::POST, CALL_PATH)
            .timeout(SERVER_TIMEOUT);
        self.server = Some((address, remote));
        // It may be stopping, and the folder free in a moment. Every call may be repeated.
        let response = request
            .body(encode(call))
            .send()
            .map_err(|_| Error::InUse)?;
        match response.status() {
            StatusCode::OK => Ok(response.bytes().map_err(|_| Error::InUse)?.into()),
            StatusCode::NOT_FOUND => {
                Err(Error::refused("a coordinator of another release serves it"))
            }
            StatusCode::SERVICE_UNAVAILABLE | StatusCode::TOO_MANY_REQUESTS => {
                Err(Error::Unavailable(refusal(response).to_string()))
            }
            _ => Err(Error::refused(refusal(response))),
        }
    }
}
