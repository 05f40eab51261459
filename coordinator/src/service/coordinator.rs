//! The parts of a running coordinator, and the ways to reach them.

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex, RwLock};
use std::thread::sleep;
use std::time::{Duration, Instant};

use five_game::Position;
use five_migrations::schema::REQUEST;
use tokio::sync::{Notify, Semaphore, watch};

use super::budget;
use super::health::Health;
use super::holds::Holds;
use super::loading::{Repair, load};
use super::public_budget::PublicBudget;
use crate::agenda::{Campaigns, Requests, load_campaigns};
use crate::checking::Pool;
use crate::error::Error;
use crate::locks::{for_reading, locked};
use crate::queries::{Indexes, Unstored, View};
use crate::scheduler::{Change, Model, Scheduler, SchedulerTask};
use crate::settings::{Settings, cores};
use crate::storage::layout::ADDRESS_FILE;
use crate::storage::{Archive, Folder, Journal};
use crate::volunteers::{Sealer, SpotChecker};

/// A program that uses the folder as its database lets go of it for a moment every few seconds.
const GUEST_WAIT: Duration = Duration::from_secs(10);
const GUEST_POLL: Duration = Duration::from_millis(5);

/// Owns a data folder. Its plain methods may block, so keep them off an async runtime's threads.
pub struct Coordinator {
    pub(crate) settings: Settings,
    pub(crate) scheduler: SchedulerTask,
    /// After a failure it is replaced, together with the scheduler.
    pub(super) archive: RwLock<Arc<Archive>>,
    /// Kept apart from the scheduler for that reason.
    pub(super) focus: Mutex<Option<Focus>>,
    pub(crate) journal: Arc<Journal>,
    pub(crate) health: Arc<Health>,
    pub(super) writes: Writes,
    pub(crate) checkers: Pool,
    /// For the checks of neighbours' proofs.
    pub(super) reuses: Semaphore,
    pub(crate) sealer: Sealer,
    pub(super) refutation_sealer: Sealer,
    /// For the checks of workers' refutations, which other machines do not take.
    pub(super) refutation_checks: Semaphore,
    pub(super) spot_checker: SpotChecker,
    pub(super) holds: Holds,
    indexes: Arc<Indexes>,
    pub(super) unstored: Arc<Unstored>,
    pub(crate) public_budget: PublicBudget,
    pub(crate) requests: Mutex<Requests>,
    pub(super) requests_changed: Notify,
    pub(super) campaigns: Mutex<Campaigns>,
    /// Held while one is added or changed.
    pub(super) campaign_changes: Mutex<()>,
    pub(super) campaigns_changed: Notify,
    /// Signals that there may be new work, or a new verdict.
    pub(super) changes: watch::Sender<()>,
    /// Last, so that its lock outlives the store.
    pub(crate) folder: Folder,
}

/// The only target to work on, what it aims at, and its model.
pub(super) type Focus = (Position, Change, Option<Arc<Model>>);

#[derive(Default)]
pub(super) struct Writes {
    /// Held from taking changes to publishing them, so that old ones cannot replace newer.
    pub publishing: Mutex<()>,
    /// Held for a write. It counts the copies that are being made of the store, during which there is none.
    pub writing: Mutex<usize>,
    /// Backups share it, and a compaction holds it alone.
    pub copying: RwLock<()>,
    pub commits_begun: AtomicU64,
    /// The number of the last shared commit that succeeded, and when it began.
    pub last_commit: tokio::sync::Mutex<Option<(u64, Instant)>>,
}

impl Coordinator {
    /// Opens a data folder, or makes it. Work goes on where the last coordinator left it.
    pub fn open(folder: &Path, settings: Settings) -> Result<Arc<Coordinator>, Error> {
        let started = Instant::now();
        loop {
            let is_served = folder.join(ADDRESS_FILE).exists();
            match Coordinator::open_with(folder, settings.clone(), Repair::IfDamaged) {
                Err(Error::InUse) if !is_served && started.elapsed() < GUEST_WAIT => {
                    sleep(GUEST_POLL)
                }
                opened => return opened.map_err(|error| error.in_folder(folder)),
            }
        }
    }

    pub(crate) fn open_with(
        folder: &Path,
        settings: Settings,
        repair: Repair,
    ) -> Result<Arc<Coordinator>, Error> {
        let folder = Folder::lock(folder)?;
        folder.ensure_complete()?;
        let (scheduler, archive) = load(&folder, None, &settings, repair)?;
        let (health, changes) = (Arc::<Health>::default(), watch::Sender::new(()));
        let (journal, told) = (Arc::clone(&archive.journal), Arc::clone(&health));
        let (threads, is_closing) = (settings.check_threads, Arc::clone(&health.is_closing));
        let indexes = Indexes::new(
            &folder.path,
            Arc::clone(&journal),
            settings.cache_bytes() / 2,
        );
        let coordinator = Coordinator {
            scheduler: SchedulerTask::start(scheduler, move |cause| told.fail(cause))?,
            unstored: Arc::new(Unstored::new(settings.cache_bytes())),
            public_budget: PublicBudget::load(&archive, settings.public_bytes())?,
            requests: Mutex::new(Requests::new(
                archive.with_store(|store| store.all(REQUEST))?,
            )?),
            requests_changed: Notify::new(),
            campaigns: Mutex::new(archive.with_store(load_campaigns)?),
            campaign_changes: Mutex::default(),
            campaigns_changed: Notify::new(),
            archive: RwLock::new(Arc::new(archive)),
            focus: Mutex::default(),
            writes: Writes::default(),
            checkers: Pool::new(threads, settings.checker_mb(), is_closing),
            reuses: Semaphore::new(threads.max(cores())),
            sealer: Sealer::new(&journal.secret),
            refutation_sealer: Sealer::for_refutations(&journal.secret),
            refutation_checks: Semaphore::new(threads.max(1)),
            spot_checker: SpotChecker::new(),
            holds: Holds::new(changes.subscribe()),
            indexes: Arc::new(indexes),
            journal,
            health,
            changes,
            settings,
            folder,
        };
        coordinator.measure_disk();
        Ok(Arc::new(coordinator))
    }

    pub(crate) fn archive(&self) -> Arc<Archive> {
        Arc::clone(&for_reading(&self.archive))
    }

    /// For queries, which never wait for the scheduler.
    pub(crate) fn view(&self) -> View {
        View {
            archive: self.archive(),
            indexes: Arc::clone(&self.indexes),
            unstored: Arc::clone(&self.unstored),
            has_disk_room: self.ensure_disk_room().is_ok(),
            uses_shipped_proofs: self.settings.has_shipped_proofs(),
        }
    }

    /// Fails, with the reason, while the coordinator takes no work.
    pub(crate) fn ensure_ready(&self) -> Result<(), Error> {
        self.health.ensure_running()?;
        self.ensure_disk_room()?;
        self.health.ensure_sound()
    }

    /// The same for the workers, who also need room in the store.
    pub(crate) fn ensure_ready_for_jobs(&self) -> Result<(), Error> {
        self.ensure_ready()?;
        budget::ensure_room_for_proofs(&self.settings, &self.archive())
    }

    pub(super) fn ensure_disk_room(&self) -> Result<(), Error> {
        self.health.ensure_free_mb(self.settings.min_free_mb)
    }

    pub(super) fn measure_disk(&self) {
        // Some file systems do not tell.
        let free = fs4::available_space(&self.folder.path).unwrap_or(u64::MAX);
        self.health.free_bytes.store(free, SeqCst);
        (self.health.store_bytes).store(self.folder.store_bytes(), SeqCst);
    }

    pub(crate) fn announce_change(&self) {
        self.changes.send_replace(());
    }

    pub(crate) fn close(&self) {
        self.health.is_closing.store(true, SeqCst);
        self.checkers.close();
        self.announce_change();
    }

    /// Runs blocking work to its end, even if the caller goes away.
    pub(crate) async fn blocking<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Coordinator) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let coordinator = Arc::clone(self);
        tokio::task::spawn_blocking(move || work(&coordinator)).await?
    }

    /// For work that may change the graph. It then brings the scheduler the proofs that it asks for.
    pub(crate) async fn change<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&mut Scheduler) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let asked = (self.scheduler).ask(|scheduler| (work(scheduler), scheduler.missing()));
        let (result, missing) = asked.await?;
        if !missing.is_empty() {
            self.blocking(Coordinator::fetch_missing).await?;
        }
        result
    }

    pub(crate) fn change_blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Scheduler) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let (result, missing) =
            (self.scheduler).ask_blocking(|scheduler| (work(scheduler), scheduler.missing()))?;
        if !missing.is_empty() {
            self.fetch_missing()?;
        }
        result
    }

    fn fetch_missing(&self) -> Result<(), Error> {
        let (epoch, mut missing) =
            (self.scheduler).ask_blocking(|scheduler| (scheduler.epoch(), scheduler.missing()))?;
        // The changes with which they were put away may still be on their way.
        drop(locked(&self.writes.publishing));
        while !missing.is_empty() {
            let proofs = self.archive().proofs(&missing).map_err(|error| {
                self.health.fail(error);
                Error::reloading()
            })?;
            missing = self.scheduler.ask_blocking(move |scheduler| {
                scheduler.ensure_epoch(epoch)?;
                scheduler.take_back(proofs);
                scheduler.settle(Instant::now());
                Ok::<_, Error>(scheduler.missing())
            })??;
            drop(locked(&self.writes.publishing));
        }
        self.announce_change();
        Ok(())
    }
}
