//! Opening a data folder, and rebuilding its store if need be.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use five_migrations::journal::{FILE_NAME, HEADER_BYTES};
use five_migrations::schema::{HISTORY, LEDGER, ORDER, TARGET, TOTALS};
use tracing::warn;

use super::budget;
use super::replay::replay;
use crate::error::Error;
use crate::estimates::Restorer;
use crate::scheduler::{Saved, Scheduler};
use crate::settings::Settings;
use crate::storage::{Appender, Archive, Changes, Folder, Journal, Store};
use crate::volunteers::Accounts;

const REMOVALS_PER_WRITE: usize = 100_000;

/// When the store is rebuilt from the journal.
#[derive(Clone, Copy, PartialEq)]
pub enum Repair {
    Never,
    IfDamaged,
    Always,
}

/// Reads the store, and applies what the journal has beyond it. `journal` is the open one, if any.
pub fn load(
    folder: &Folder,
    journal: Option<&Arc<Journal>>,
    settings: &Settings,
    repair: Repair,
) -> Result<(Scheduler, Archive), Error> {
    let load = || {
        catch_unwind(AssertUnwindSafe(|| {
            load_as_it_is(folder, journal, settings)
        }))
        .unwrap_or_else(|panic| Err(Error::from_panic(&*panic)))
    };
    let has_journal = || folder.path.join(FILE_NAME).exists();
    if repair == Repair::Always && has_journal() {
        // A journal that cannot be opened is no reason to put a good store aside.
        Journal::open(&folder.path, HEADER_BYTES as u64)?;
    } else {
        // Sled reports some errors of the system as corruption, so damage has to show twice,
        // on a disk that works.
        let loaded = load().or_else(|error| match error {
            Error::Damaged(_) => {
                folder.probe_disk()?;
                load()
            }
            _ => Err(error),
        });
        match loaded {
            Err(error @ Error::Damaged(_)) if repair != Repair::Never && has_journal() => {
                warn!("{error}; rebuilding it from the journal")
            }
            loaded => return loaded,
        }
    }
    folder.probe_disk()?;
    folder.put_store_aside()?;
    load()
}

fn load_as_it_is(
    folder: &Folder,
    journal: Option<&Arc<Journal>>,
    settings: &Settings,
) -> Result<(Scheduler, Archive), Error> {
    let store = Store::open(&folder.path, settings.cache_bytes())?;
    let checkpoint = store.checkpoint()?;
    let (applied, recheck_until) = (checkpoint.applied, checkpoint.recheck_until);
    let journal = match journal {
        Some(journal) => Arc::clone(journal),
        None => Arc::new(Journal::open(&folder.path, applied)?),
    };
    let (appender, mut restorer) = (Appender::to(&journal), Restorer::default());
    let archive = Archive::open(store, journal, |id, proved| restorer.note(id, proved))?;
    let saved = archive.with_store(|store| {
        Ok(Saved {
            checkpoint,
            targets: store.all(TARGET)?,
            ledgers: store.all(LEDGER)?,
            orders: store.all(ORDER)?,
            history: store.record(HISTORY)?,
            totals: store.record(TOTALS)?,
            accounts: Accounts::load(store)?,
            far_proofs: archive.far_proofs(),
            no_wins: Arc::clone(&archive.no_wins),
        })
    })?;
    let room = budget::room(settings, &archive);
    let read = |id| (archive.record(id)?).ok_or_else(|| Error::damaged("a node is missing"));
    let (colony, left) = restorer.finish(&saved.goals(), room, read)?;
    let mut scheduler = Scheduler::new(saved, (colony, room), appender, settings)?;
    if !left.is_empty() {
        let count = left.len();
        warn!(
            "the budgets have no room for the {count} least searched open positions; dropping them"
        );
        archive.publish(scheduler.take_changes_at(applied, recheck_until));
    }
    for ids in left.chunks(REMOVALS_PER_WRITE) {
        let mut changes = Changes::default();
        ids.iter().for_each(|&id| changes.remove_node(id));
        archive.publish(changes);
        archive.write()?;
    }
    replay(&mut scheduler, &archive, applied, recheck_until)?;
    Ok((scheduler, archive))
}
