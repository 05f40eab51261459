//! What strangers may add to the disk, by searches on the spot and by requests.

use std::sync::Mutex;

use five_migrations::encode;
use five_migrations::schema::PUBLIC_BYTES;

use crate::error::Error;
use crate::locks::locked;
use crate::queries::MIN_FILED_BYTES;
use crate::storage::{Archive, Changes};

/// For a verdict's entry and its record in the store.
const BYTES_PER_VERDICT: u64 = 1024;
/// A large certificate and its index together take about so many times its bytes.
const INDEXED_FACTOR: u64 = 4;

pub struct PublicBudget {
    pub bytes: u64,
    used: Mutex<u64>,
}

impl PublicBudget {
    pub fn load(archive: &Archive, bytes: u64) -> Result<PublicBudget, Error> {
        let used = archive.with_store(|store| store.record(PUBLIC_BYTES))?;
        let used = Mutex::new(used);
        Ok(PublicBudget { bytes, used })
    }

    pub fn used(&self) -> u64 {
        *locked(&self.used)
    }

    pub fn ensure_room(&self) -> Result<(), Error> {
        match self.used() < self.bytes {
            true => Ok(()),
            false => Err(Error::Unavailable(
                "visitors' positions have filled their share of this coordinator's disk".to_owned(),
            )),
        }
    }

    /// For one verdict, whose certificate has so many bytes.
    pub fn charge(&self, archive: &Archive, certificate_bytes: usize) {
        let factor = match certificate_bytes >= MIN_FILED_BYTES {
            true => INDEXED_FACTOR,
            false => 1,
        };
        let (mut used, mut changes) = (locked(&self.used), Changes::default());
        *used = used.saturating_add(certificate_bytes as u64 * factor + BYTES_PER_VERDICT);
        changes.put_bytes(PUBLIC_BYTES, encode(&*used));
        archive.publish(changes);
    }
}
