//! Chores that go on for ever: the scheduler's clock, the disk and its budget, and the search for damage.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use five_migrations::decode;
use five_migrations::schema::{Entry, PASSED_DAMAGE, Piece};
use tokio::task::JoinSet;
use tokio::time::sleep;
use tracing::{debug, error, info};

use super::budget;
use super::coordinator::Coordinator;
use super::loading::{Repair, load};
use super::saving::Freeze;
use crate::error::Error;
use crate::locks::{for_writing, locked};
use crate::queries::MIN_FILED_BYTES;
use crate::storage::frames::Damage;

const TICK_PERIOD: Duration = Duration::from_millis(100);
const DISK_WATCH_PERIOD: Duration = Duration::from_millis(250);
const RECOVERY_PAUSE: Duration = Duration::from_secs(1);
const SCRUB_PERIOD: Duration = Duration::from_secs(24 * 3600);
const SCRUB_RETRY_PERIOD: Duration = Duration::from_secs(60);

impl Coordinator {
    pub(crate) fn start_chores(self: &Arc<Self>, chores: &mut JoinSet<()>) {
        chores.spawn(Arc::clone(self).keep_time());
        chores.spawn(Arc::clone(self).watch_disk());
        chores.spawn(Arc::clone(self).watch_journal());
        chores.spawn(Arc::clone(self).watch_far_frames());
        chores.spawn(Arc::clone(self).watch_draws());
        chores.spawn(Arc::clone(self).watch_requests());
        chores.spawn(Arc::clone(self).watch_campaigns());
    }

    async fn keep_time(self: Arc<Self>) {
        loop {
            sleep(TICK_PERIOD).await;
            drop(
                self.blocking(|coordinator| coordinator.tick(Instant::now()))
                    .await,
            );
        }
    }

    /// Ends overdue leases, collects the graph if that is due, and saves what no report has.
    pub(crate) fn tick(&self, now: Instant) -> Result<(), Error> {
        let room = budget::room(&self.settings, &self.archive());
        let (has_work, has_collected) =
            self.change_blocking(move |scheduler| Ok(scheduler.tick(room, now)))?;
        if has_work || has_collected {
            self.announce_change();
        }
        match has_collected || self.journal.has_unsynced() {
            true => self.commit(),
            false => Ok(()),
        }
    }

    async fn watch_disk(self: Arc<Self>) {
        let (mut said, mut compacted_bytes) = (None, 0);
        loop {
            let health = self.blocking(move |coordinator| {
                coordinator.measure_disk();
                coordinator.ensure_disk_room()?;
                (coordinator.health.ensure_sound()).or_else(|_| coordinator.recover())?;
                coordinator.compact_if_due(compacted_bytes)
            });
            let health = (health.await.map(|bytes| compacted_bytes = bytes))
                .and_then(|()| budget::ensure_room_for_proofs(&self.settings, &self.archive()));
            let trouble = health.err().map(|error| error.to_string());
            match &trouble {
                _ if trouble == said => {}
                Some(trouble) => error!("{trouble}"),
                None => info!("taking work again"),
            }
            sleep(
                trouble
                    .as_ref()
                    .map_or(DISK_WATCH_PERIOD, |_| RECOVERY_PAUSE),
            )
            .await;
            said = trouble;
        }
    }

    /// Takes and returns the store's size after its last compaction.
    fn compact_if_due(&self, last_bytes: u64) -> Result<u64, Error> {
        let (archive, bytes) = (self.archive(), self.health.store_bytes.load(SeqCst));
        let open = (self.scheduler).ask_blocking(|scheduler| scheduler.colony().graph().open())?;
        let due = budget::compaction_bytes(&self.settings, &archive, open);
        // One that would gain little is not repeated, and none may fill the disk.
        let is_due = bytes > due.max(last_bytes + last_bytes / 4)
            && (self.health)
                .ensure_free_mb(self.settings.min_free_mb + (bytes >> 20))
                .is_ok();
        let Some(_copying) = is_due
            .then(|| self.writes.copying.try_write().ok())
            .flatten()
        else {
            return Ok(last_bytes);
        };
        let freeze = Freeze::new(self);
        let compacted = archive.compact(&self.folder.path, self.settings.cache_bytes());
        compacted.inspect_err(|error| self.health.fail(error))?;
        drop(freeze);
        let after = self.folder.store_bytes();
        debug!(before = bytes, after, "compacted the store");
        self.commit().map(|()| after)
    }

    /// Looks for damage now and then daily, since most proofs are never read again.
    async fn watch_journal(self: Arc<Self>) {
        loop {
            let pause = match self.blocking(Coordinator::scrub_and_index).await {
                Ok(()) => SCRUB_PERIOD,
                Err(Error::Unavailable(_)) => RECOVERY_PAUSE,
                Err(error) => {
                    error!("cannot read the journal through: {error}");
                    SCRUB_RETRY_PERIOD
                }
            };
            sleep(pause).await;
        }
    }

    /// Reads the whole journal, which notes the damage that no audit has passed.
    pub(super) fn scrub(&self, mut visit: impl FnMut(u64, &[u8])) -> Result<(), Error> {
        let passed: Damage = (self.archive()).with_store(|store| store.record(PASSED_DAMAGE))?;
        self.journal.scrub(&passed, |offset, entry| {
            visit(offset, entry);
            self.health.ensure_running()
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
        .try_for_each(|piece| self.view().index(piece).map(drop))
    }

    /// Sled takes no more writes after one has failed, so it is opened anew. The journal has kept
    /// every proof, in memory if need be.
    fn recover(&self) -> Result<(), Error> {
        let _writing = locked(&self.writes.writing);
        // Until there is hope, the old archive goes on answering queries.
        self.folder.probe_disk()?;
        self.journal.sync()?;
        let (focus, _publishing) = (locked(&self.focus), locked(&self.writes.publishing));
        let old = self
            .scheduler
            .replace(None)
            .map(|old| old.into_succession());
        self.archive().close();
        let journal = Some(&self.journal);
        let (mut scheduler, archive) =
            load(&self.folder, journal, &self.settings, Repair::IfDamaged)?;
        if let Some(old) = old {
            scheduler.succeed(old);
        }
        if let Some((position, aim, model)) = focus.clone() {
            scheduler.focus_on(&position, aim, model)?;
        }
        *for_writing(&self.archive) = Arc::new(archive);
        // First, so that a failure of the new one is not forgotten.
        self.health.recover();
        self.scheduler.replace(Some(scheduler));
        self.announce_change();
        Ok(())
    }
}
