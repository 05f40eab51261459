//! Whether the coordinator can take work.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use tracing::error;

use crate::error::Error;
use crate::locks::locked;

#[derive(Default)]
pub struct Health {
    /// Why what is in memory can no longer be saved.
    failure: Mutex<Option<String>>,
    pub free_bytes: AtomicU64,
    /// What the store takes on the disk.
    pub store_bytes: AtomicU64,
    /// Cuts checks and held requests short.
    pub is_closing: Arc<AtomicBool>,
}

impl Health {
    pub fn fail(&self, cause: impl ToString) {
        locked(&self.failure).get_or_insert_with(|| {
            let cause = cause.to_string();
            error!("refusing work until the store can be loaded anew: {cause}");
            cause
        });
    }

    pub fn recover(&self) {
        *locked(&self.failure) = None;
    }

    pub fn ensure_sound(&self) -> Result<(), Error> {
        locked(&self.failure).as_ref().map_or(Ok(()), |cause| {
            Err(Error::Unavailable(format!(
                "the coordinator cannot save its work: {cause}"
            )))
        })
    }

    pub fn ensure_running(&self) -> Result<(), Error> {
        (!self.is_closing.load(SeqCst))
            .then_some(())
            .ok_or_else(Error::closing)
    }

    pub fn ensure_free_mb(&self, least: u64) -> Result<(), Error> {
        match self.free_bytes.load(SeqCst) >> 20 >= least {
            true => Ok(()),
            false => Err(Error::Unavailable(format!(
                "the coordinator's disk is full: it takes no work while under {least} MB are free"
            ))),
        }
    }
}
