//! What the operator's budgets leave for the open part of the graph.

use crate::error::Error;
use crate::estimates::collection::Room;
use crate::settings::Settings;
use crate::storage::Archive;

/// Records may fill one part in so many of the store's budget. Sled takes three times
/// their size at best, and a compaction needs a second copy.
const RECORD_DIVISOR: u64 = 8;
/// With its edge.
const OPEN_RECORD_BYTES: u64 = 100;
/// With less no search could go on.
const MIN_OPEN_NODES: usize = 2000;
/// The store is compacted at half of its budget, or at this and so many times its records.
const TOLERATED_BYTES: u64 = 512 << 20;
const TOLERATED_GROWTH: u64 = 8;

fn open_nodes(settings: &Settings, archive: &Archive) -> usize {
    let records = settings.store_bytes() / RECORD_DIVISOR;
    (records.saturating_sub(archive.proved_bytes()) / OPEN_RECORD_BYTES) as usize
}

pub fn room(settings: &Settings, archive: &Archive) -> Room {
    if !settings.drops_hints {
        return Room {
            bytes: usize::MAX,
            open_nodes: usize::MAX,
        };
    }
    Room {
        bytes: settings.graph_bytes(),
        open_nodes: open_nodes(settings, archive).max(MIN_OPEN_NODES),
    }
}

pub fn ensure_room_for_proofs(settings: &Settings, archive: &Archive) -> Result<(), Error> {
    match open_nodes(settings, archive) >= MIN_OPEN_NODES {
        true => Ok(()),
        false => Err(Error::Unavailable(format!(
            "proved positions fill the store's budget of {} MB: the coordinator takes no work until it gets a larger --store-mb",
            settings.store_mb
        ))),
    }
}

/// The size on disk at which the store is due to be compacted.
pub fn compaction_bytes(settings: &Settings, archive: &Archive, open_nodes: usize) -> u64 {
    let records = archive.proved_bytes() + open_nodes as u64 * OPEN_RECORD_BYTES;
    (settings.store_bytes() / 2).min(TOLERATED_BYTES + TOLERATED_GROWTH * records)
}
