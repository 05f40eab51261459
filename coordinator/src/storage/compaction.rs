//! Sled's file keeps much that was overwritten, and hardly shrinks, so a large store is copied anew.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use walkdir::WalkDir;

use super::archive::Archive;
use super::layout::{NEW_STORE, OLD_STORE, STORE, remove_if_there};
use super::store::Store;
use crate::error::Error;
use crate::locks::for_writing;

impl Archive {
    /// No write may run meanwhile. Readers wait only for the last step, and after a failure in that
    /// the archive is closed.
    pub fn compact(&self, folder: &Path, cache_bytes: u64) -> Result<(), Error> {
        let [path, new, old] = [STORE, NEW_STORE, OLD_STORE].map(|name| folder.join(name));
        remove_if_there(&new)?;
        let copy = Store::at(&new, cache_bytes)?;
        self.with_store(|store| copy.fill(|put| store.scan(b"", put)))?;
        copy.close(&new)?;
        for entry in WalkDir::new(&new) {
            let entry = entry.map_err(io::Error::from)?;
            if entry.file_type().is_file() {
                File::options().write(true).open(entry.path())?.sync_all()?;
                five_files::sync_parent(entry.path())?;
            }
        }
        remove_if_there(&old)?;
        let mut store = for_writing(&self.store);
        store.take().ok_or_else(Error::reloading)?.close(&path)?;
        fs::rename(&path, &old)?;
        *store = Some(Store::open(folder, cache_bytes)?);
        drop(store);
        Ok(remove_if_there(&old)?)
    }
}
