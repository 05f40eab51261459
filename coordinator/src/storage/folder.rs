//! A data folder as a whole.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use five_migrations::journal::FILE_NAME;
use tracing::warn;
use walkdir::WalkDir;

use super::layout::{
    ADDRESS_FILE, LOCK, NEW_STORE, OLD_STORE, STORE, UNFINISHED_RESTORE, check_outside_data,
    remove_if_there,
};
use crate::error::Error;

const PROBE_BYTES: usize = 1 << 20;

/// A data folder that no other process uses.
pub struct Folder {
    pub path: PathBuf,
    /// Unlike sled's own lock, this one fails with an error that can be told from others.
    _lock: File,
}

impl Folder {
    pub fn lock(path: &Path) -> Result<Folder, Error> {
        if !Folder::exists(path) {
            check_outside_data(path, None)?;
        }
        if !path.try_exists()? {
            fs::create_dir_all(path)?;
            five_files::sync_parent(path)?;
        }
        let lock =
            (File::options().write(true).create(true).truncate(false)).open(path.join(LOCK))?;
        match lock.try_lock() {
            Ok(()) => {
                // A killed server leaves it behind, and it would now pass for this process's.
                drop(fs::remove_file(path.join(ADDRESS_FILE)));
                Ok(Folder {
                    path: path.to_owned(),
                    _lock: lock,
                })
            }
            Err(TryLockError::WouldBlock) => Err(Error::InUse),
            Err(TryLockError::Error(cause)) => Err(cause.into()),
        }
    }

    /// Whether there is something to open at `path`, of any schema version.
    pub fn exists(path: &Path) -> bool {
        path.join(FILE_NAME).exists() || path.join(STORE).exists()
    }

    pub fn ensure_exists(path: &Path) -> Result<(), Error> {
        match Folder::exists(path) {
            true => Ok(()),
            false => Err(Error::refused("it holds no coordinator's data").in_folder(path)),
        }
    }

    /// Fails if the folder holds only a part of a backup.
    pub fn ensure_complete(&self) -> Result<(), Error> {
        match self.path.join(UNFINISHED_RESTORE).try_exists()? {
            true => Err(Error::refused(
                "a restore to it was cut short; run `five-coordinator restore` again",
            )),
            false => Ok(()),
        }
    }

    /// Fails while the disk takes no writes.
    pub fn probe_disk(&self) -> io::Result<()> {
        let mut file = tempfile::tempfile_in(&self.path)?;
        file.write_all(&vec![1; PROBE_BYTES])?;
        file.sync_all()
    }

    /// What the store takes on the disk.
    pub fn store_bytes(&self) -> u64 {
        let entries = WalkDir::new(self.path.join(STORE)).into_iter().flatten();
        let sizes = entries.filter_map(|entry| Some(entry.metadata().ok()?.len()));
        sizes.sum()
    }

    pub fn put_store_aside(&self) -> Result<(), Error> {
        let (store, aside) = (self.path.join(STORE), self.path.join(OLD_STORE));
        // It would take the place of the one that goes.
        remove_if_there(&self.path.join(NEW_STORE))?;
        if store.try_exists()? {
            remove_if_there(&aside)?;
            fs::rename(store, &aside)?;
            warn!(
                "the old store is now {}, and may be deleted",
                aside.display()
            );
        }
        Ok(())
    }
}
