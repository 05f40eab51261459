//! Saving, and riding out a disk that is full or fails, and looking for damage.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use five_migrations::decode;
use five_migrations::schema::{Entry, Piece};
use tracing::{error, info};

use super::{Repair, checkpoint};
use crate::queries::MIN_FILED_BYTES;
use crate::{Coordinator, Error, locked};

/// The reports of this long share one write.
const COMMIT_PERIOD: Duration = Duration::from_millis(20);
const LEASE_WATCH_PERIOD: Duration = Duration::from_millis(100);
const MAX_GRAPH_SAMPLES: usize = 200;
const DISK_WATCH_PERIOD: Duration = Duration::from_secs(1);
const SCRUB_PERIOD: Duration = Duration::from_secs(24 * 3600);
const SCRUB_RETRY_PERIOD: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Upkeep {
    /// Held from copying records to writing them, so that an old copy cannot replace a newer. It
    /// counts the backups that are reading the store.
    pub(super) saving: Mutex<usize>,
    /// Why the state in memory can no longer be saved.
    failure: Mutex<Option<String>>,
    pub free_bytes: AtomicU64,
    commits_begun: AtomicU64,
    /// The number of the last shared commit that succeeded, and when it began.
    last_commit: tokio::sync::Mutex<Option<(u64, Instant)>>,
}

impl Upkeep {
    pub fn fail(&self, cause: impl ToString) {
        locked(&self.failure).get_or_insert_with(|| {
            error!(
                "refusing work until the store can be loaded anew: {}",
                cause.to_string()
            );
            cause.to_string()
        });
    }

    fn ensure_sound(&self) -> Result<(), Error> {
        locked(&self.failure).as_ref().map_or(Ok(()), |cause| {
            Err(Error::Unavailable(format!(
                "the coordinator cannot save its work: {cause}"
            )))
        })
    }
}

impl Coordinator {
    /// Fails, with the reason, while the coordinator takes no work.
    pub(crate) fn ensure_ready(&self) -> Result<(), Error> {
        if self.is_closing() {
            return Err(Error::closing());
        }
        self.ensure_room()?;
        self.upkeep.ensure_sound()
    }

    pub(crate) fn ensure_room(&self) -> Result<(), Error> {
        let least = self.settings.min_free_mb;
        match self.upkeep.free_bytes.load(SeqCst) >> 20 >= least {
            true => Ok(()),
            false => Err(Error::Unavailable(format!(
                "the coordinator's disk is full: it takes no work while under {least} MB are free"
            ))),
        }
    }

    /// Returns once the journal would survive a power cut, and the hints the death of this process.
    pub(crate) fn commit(&self) -> Result<(), Error> {
        let backups = locked(&self.upkeep.saving);
        self.upkeep.ensure_sound()?;
        let written = match *backups {
            0 => self.write_changes(),
            _ => self.journal.sync().map(drop).map_err(Error::from),
        };
        written.or_else(|error| {
            self.upkeep.fail(error);
            self.upkeep.ensure_sound()
        })
    }

    fn write_changes(&self) -> Result<(), Error> {
        let (store, changes) = self.with_state(|state| {
            let changes = state.take_changes(self.journal.end(), 0);
            (state.graph.pages.store.clone(), changes)
        })?;
        self.journal.sync()?;
        store.write(changes)?;
        self.with_state(|state| state.graph.pages.note_saved())
    }

    /// Like [`Coordinator::commit`], sharing the write with others that wait.
    pub(crate) async fn commit_together(self: &Arc<Self>) -> Result<(), Error> {
        let too_early = self.upkeep.commits_begun.load(SeqCst);
        let mut last = self.upkeep.last_commit.lock().await;
        if let Some((number, began)) = *last {
            if number > too_early {
                return Ok(());
            }
            tokio::time::sleep_until((began + COMMIT_PERIOD).into()).await;
        }
        let this = (
            self.upkeep.commits_begun.fetch_add(1, SeqCst) + 1,
            Instant::now(),
        );
        self.blocking(Coordinator::commit).await?;
        *last = Some(this);
        Ok(())
    }

    /// Ends overdue leases and keeps the history, for ever.
    pub(crate) async fn watch_leases(self: Arc<Self>) {
        loop {
            tokio::time::sleep(LEASE_WATCH_PERIOD).await;
            let expire = |coordinator: &Coordinator| {
                coordinator.with_state(|state| {
                    let counts = (state.graph.len() as u64, state.graph.proved() as u64);
                    state.history.note(counts, MAX_GRAPH_SAMPLES);
                    state.totals.sample(Instant::now());
                    state.expire(Instant::now())
                })
            };
            if let Ok(true) = self.blocking(expire).await {
                self.changes.send_replace(());
            }
        }
    }

    /// Follows the free space, and recovers from a failure, for ever.
    pub(crate) async fn watch_disk(self: Arc<Self>) {
        let mut said = None;
        loop {
            let health = self.blocking(|coordinator| {
                coordinator.measure_disk();
                coordinator.ensure_room()?;
                coordinator
                    .upkeep
                    .ensure_sound()
                    .or_else(|_| coordinator.recover())
            });
            let trouble = health.await.err().map(|error| error.to_string());
            match &trouble {
                _ if trouble == said => {}
                Some(trouble) => error!("{trouble}"),
                None => info!("taking work again"),
            }
            said = trouble;
            tokio::time::sleep(DISK_WATCH_PERIOD).await;
        }
    }

    /// Looks for damage now and then daily, since most proofs are never read again.
    pub(crate) async fn watch_journal(self: Arc<Self>) {
        loop {
            let pause = match self.blocking(Coordinator::scrub_and_index).await {
                Ok(()) => SCRUB_PERIOD,
                Err(Error::Unavailable(_)) => DISK_WATCH_PERIOD,
                Err(error) => {
                    error!("cannot read the journal through: {error}");
                    SCRUB_RETRY_PERIOD
                }
            };
            tokio::time::sleep(pause).await;
        }
    }

    /// Reads the whole journal, which notes the damage that no audit has passed.
    pub(super) fn scrub(&self, mut visit: impl FnMut(u64, &[u8])) -> Result<(), Error> {
        let passed =
            self.with_state(|state| checkpoint::passed_damage(&state.graph.pages.store))??;
        self.journal.scrub(&passed, |offset, entry| {
            visit(offset, entry);
            (!self.is_closing())
                .then_some(())
                .ok_or_else(Error::closing)
        })
    }

    /// An imported certificate has no index after a restore, or if an earlier release took it in.
    fn scrub_and_index(&self) -> Result<(), Error> {
        let mut imports = Vec::new();
        self.scrub(|offset, entry| {
            let large = (entry.len() >= MIN_FILED_BYTES).then(|| decode(entry).ok());
            if let Some(Entry::Piece(Piece { worker: None, .. }) | Entry::FarProof { .. }) =
                large.flatten()
            {
                imports.push(offset);
            }
        })?;
        (imports
            .into_iter()
            .take_while(|_| self.ensure_ready().is_ok()))
        .try_for_each(|piece| self.index(piece).map(drop))
    }

    pub(crate) fn measure_disk(&self) {
        // Some file systems do not tell.
        let free = fs4::available_space(&self.folder.path).unwrap_or(u64::MAX);
        self.upkeep.free_bytes.store(free, SeqCst);
    }

    /// Sled takes no more writes after one has failed, so it is opened anew. The journal has kept
    /// every proof, in memory if need be.
    fn recover(&self) -> Result<(), Error> {
        let _saving = locked(&self.upkeep.saving);
        // Until there is hope, the old state goes on answering queries.
        self.folder.probe_disk()?;
        self.journal.sync()?;
        let old = locked(&self.state).take();
        let totals = old.map(|old| old.totals);
        let mut state = self
            .folder
            .load(Some(&self.journal), &self.settings, Repair::IfDamaged)?;
        state.totals = totals.unwrap_or(state.totals);
        let focus = locked(&self.focus);
        if let Some(focus) = &*focus {
            focus.apply(&mut state)?;
        }
        *locked(&self.state) = Some(state);
        *locked(&self.upkeep.failure) = None;
        self.changes.send_replace(());
        Ok(())
    }
}
