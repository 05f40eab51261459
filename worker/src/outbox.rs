//! Delivers reports, each on its own, while the next job is already running.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use five_protocol::{REPORT_PATH, Receipt, Report, encode};
use tokio::sync::{Semaphore, watch};
use tokio::task::{JoinSet, spawn_blocking};
use tracing::{debug, info, warn};

use crate::backoff::Backoff;
use crate::client::{Client, MAX_REPLY_BYTES, Retries};
use crate::memory::Allowance;
use crate::spool::{Key, Spool};
use crate::summary::Summary;
use crate::transport::{Failure, Kind, Request, excerpt};

/// The coordinator handles no more of one worker's reports at once.
const MAX_AT_ONCE: usize = 4;
/// With this much undelivered, no new job is taken.
const MAX_REPORTS: usize = 32;
const MAX_BYTES: usize = 256 << 20;
/// A receipt comes only after the checks, which may take ten minutes.
const RECEIPT_TIMEOUT: Duration = Duration::from_secs(11 * 60);
const SLOWEST_BYTES_A_SECOND: usize = 8 << 10;
/// Each try at a proxy's limit wastes a large upload.
const OVERSIZE_BACKOFF: Backoff = Backoff::new(Duration::from_secs(1), Duration::from_secs(3600));

pub struct Outbox {
    post: Arc<Post>,
    deliveries: JoinSet<()>,
}

/// What the deliveries share.
struct Post {
    client: Arc<Client>,
    spool: Option<Arc<Spool>>,
    summary: Arc<Summary>,
    allowance: Allowance,
    /// In bytes. Each upload takes at least its share, so this limits their number too.
    uploads: Semaphore,
    backlog: watch::Sender<BTreeMap<Key, Progress>>,
}

#[derive(Clone, Copy)]
struct Progress {
    bytes: usize,
    stage: Stage,
    is_on_disk: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Saving,
    FirstTry,
    Retrying,
}

impl Outbox {
    /// Starts on the reports that earlier runs left in the spool.
    pub fn open(
        client: Arc<Client>,
        spool: Option<Spool>,
        summary: Arc<Summary>,
        allowance: Allowance,
    ) -> Outbox {
        let leftovers = spool.as_ref().map_or(Vec::new(), Spool::leftovers);
        if !leftovers.is_empty() {
            info!("reports left from an earlier run: {}", leftovers.len());
        }
        let mut outbox = Outbox {
            post: Arc::new(Post {
                client,
                spool: spool.map(Arc::new),
                summary,
                allowance,
                uploads: Semaphore::new(allowance.reports()),
                backlog: watch::Sender::default(),
            }),
            deliveries: JoinSet::new(),
        };
        for (key, bytes) in leftovers {
            outbox.start(key, bytes, None);
        }
        outbox
    }

    pub fn send(&mut self, report: Report) {
        let frame = Bytes::from(encode(&report));
        self.start(Key::new(report.ticket.job), frame.len(), Some(frame));
    }

    fn start(&mut self, key: Key, bytes: usize, frame: Option<Bytes>) {
        while self.deliveries.try_join_next().is_some() {}
        let progress = Progress {
            bytes,
            stage: if frame.is_some() {
                Stage::Saving
            } else {
                Stage::FirstTry
            },
            is_on_disk: frame.is_none(),
        };
        let post = Arc::clone(&self.post);
        post.backlog
            .send_modify(|backlog| _ = backlog.insert(key, progress));
        let delivery = Delivery {
            post,
            key,
            progress,
            frame,
        };
        self.deliveries.spawn(delivery.run());
    }

    async fn until(&self, holds: impl FnMut(&BTreeMap<Key, Progress>) -> bool) {
        _ = self.post.backlog.subscribe().wait_for(holds).await;
    }

    /// Completes when there is room for another job's report.
    pub async fn has_room(&self) {
        let is_full = |backlog: &BTreeMap<Key, Progress>| {
            let bytes: usize = backlog.values().map(|report| report.bytes).sum();
            backlog.len() >= MAX_REPORTS || bytes >= MAX_BYTES
        };
        if is_full(&self.post.backlog.borrow()) {
            warn!("too many reports are undelivered: taking no job until half of them are");
            let half = self.post.backlog.borrow().len() / 2;
            self.until(|backlog| backlog.len() <= half && !is_full(backlog))
                .await;
        }
        self.until(|backlog| {
            // These wait for the coordinator's checks, which more jobs would not hasten.
            let is_new = |report: &&Progress| report.stage != Stage::Retrying;
            let in_memory = backlog
                .values()
                .filter(|report| is_new(report) || !report.is_on_disk);
            backlog.values().filter(is_new).count() < MAX_AT_ONCE
                && in_memory.map(|report| report.bytes).sum::<usize>()
                    < self.post.allowance.reports()
        })
        .await;
    }

    /// Completes when no report is on its way to the disk.
    pub async fn saved(&self) {
        self.until(|backlog| backlog.values().all(|report| report.stage != Stage::Saving))
            .await;
    }

    pub async fn delivered(&self) {
        self.until(BTreeMap::is_empty).await;
    }

    /// Gives up the deliveries, and says what becomes of their reports.
    pub fn close(self) {
        let backlog = self.post.backlog.borrow();
        let kept = backlog.values().filter(|report| report.is_on_disk).count();
        if kept > 0 {
            info!("reports kept for the next start: {kept}");
        }
        if backlog.len() > kept {
            warn!(
                "reports with no receipt and no copy on disk: {}",
                backlog.len() - kept
            );
        }
    }
}

/// One report's way to the coordinator.
struct Delivery {
    post: Arc<Post>,
    key: Key,
    progress: Progress,
    /// Dropped after the first try, if it is on disk.
    frame: Option<Bytes>,
}

impl Delivery {
    async fn run(mut self) {
        let job = self.key.job.0;
        match self.until_answered().await {
            Ok(receipt) => {
                self.on_file(Spool::remove).await;
                for reason in &receipt.refused {
                    warn!(
                        "job {job:016x}: the coordinator refused a result: {}",
                        excerpt(reason)
                    );
                }
                debug!("job {job:016x} acknowledged accepted={}", receipt.accepted);
                self.post.summary.count_receipt(&receipt);
            }
            // It stays in the spool, for an updated worker.
            Err(failure) if failure.kind == Kind::Dismissed => return,
            Err(failure) => {
                let fate = match self.on_file(Spool::set_aside).await {
                    Some(Ok(place)) => format!("It is set aside as {}", place.display()),
                    Some(Err(error)) => format!("It cannot be set aside: {error}"),
                    None => "It is dropped".to_owned(),
                };
                warn!("job {job:016x}: the report cannot be delivered: {failure}. {fate}");
            }
        }
        self.post
            .backlog
            .send_modify(|backlog| _ = backlog.remove(&self.key));
    }

    async fn until_answered(&mut self) -> Result<Receipt, Failure> {
        let (mut retries, mut oversize) = (Retries::new(), None);
        self.save().await;
        self.reach(Stage::FirstTry);
        loop {
            let mut failure = match self.attempt().await {
                Ok(receipt) => return Ok(receipt),
                Err(failure) => failure,
            };
            self.save().await;
            self.frame.take_if(|_| self.progress.is_on_disk);
            self.reach(Stage::Retrying);
            if failure.kind == Kind::TooLargeForProxy {
                let backoff = oversize.get_or_insert_with(|| {
                    warn!(
                        "job {:016x}: a proxy finds the report's {} bytes too many. It is kept and \
                         will be tried again; please tell the coordinator's operator",
                        self.key.job.0, self.progress.bytes
                    );
                    OVERSIZE_BACKOFF
                });
                failure.retry_after = backoff.pause();
            }
            retries.pause_after(failure).await?;
        }
    }

    async fn attempt(&self) -> Result<Receipt, Failure> {
        let (bytes, all) = (self.progress.bytes, self.post.allowance.reports());
        let share = bytes.clamp(all / MAX_AT_ONCE, all);
        let _upload = self.post.uploads.acquire_many(share as u32).await;
        let request = Request {
            path: REPORT_PATH,
            frame: self.frame().await?,
            timeout: RECEIPT_TIMEOUT + Duration::from_secs((bytes / SLOWEST_BYTES_A_SECOND) as u64),
            most_reply_bytes: MAX_REPLY_BYTES,
        };
        self.post.client.attempt(&request).await
    }

    async fn frame(&self) -> Result<Bytes, Failure> {
        if let Some(frame) = &self.frame {
            return Ok(frame.clone());
        }
        let loaded = self.on_file(Spool::load).await;
        let loaded = loaded.unwrap_or_else(|| Err(io::Error::from(ErrorKind::NotFound)));
        loaded.map(Bytes::from).map_err(|error| {
            let kind = match error.kind() {
                ErrorKind::InvalidData | ErrorKind::NotFound => Kind::Refused,
                _ => Kind::Unreadable,
            };
            Failure::new(kind, format!("cannot read its file: {error}"))
        })
    }

    async fn save(&mut self) {
        let unsaved = self.frame.clone().filter(|_| !self.progress.is_on_disk);
        if let (Some(spool), Some(frame), key) = (self.post.spool.clone(), unsaved, self.key) {
            let saving = spawn_blocking(move || spool.save(key, &frame));
            self.progress.is_on_disk = saving.await.unwrap_or(false);
        }
    }

    /// `None` if the report has no file.
    async fn on_file<T: Send + 'static>(&self, act: fn(&Spool, Key) -> T) -> Option<T> {
        let spool = self
            .post
            .spool
            .clone()
            .filter(|_| self.progress.is_on_disk)?;
        let key = self.key;
        spawn_blocking(move || act(&spool, key)).await.ok()
    }

    fn reach(&mut self, stage: Stage) {
        self.progress.stage = stage;
        let (key, progress) = (self.key, self.progress);
        self.post
            .backlog
            .send_modify(|backlog| _ = backlog.insert(key, progress));
    }
}
