//! The database that holds the graph. No other module of the coordinator touches sled.
//!
//! Sled's flush is no fsync, so after a power cut the store may be behind the journal. It is never ahead.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::Duration;

use five_migrations::schema::{CHECKPOINT, Checkpoint};
use five_migrations::{MigrationError, decode};
use serde::de::DeserializeOwned;

use super::layout::{NEW_STORE, STORE};
use crate::error::Error;

/// Sled takes about so many times the cache that it is told to.
const CACHE_OVERHEAD: u64 = 4;
const READ_BUFFER_BYTES: usize = 1 << 20;
const REOPEN_ATTEMPTS: u32 = 50;
const REOPEN_PAUSE: Duration = Duration::from_millis(100);

pub struct Store(sled::Db);

impl From<sled::Error> for Error {
    fn from(error: sled::Error) -> Error {
        match error {
            sled::Error::Io(cause) => Error::Disk(cause),
            _ => Error::damaged(error),
        }
    }
}

impl Store {
    /// Opens or makes the store of a data folder, and brings the folder's schema up to date.
    pub fn open(folder: &Path, cache_bytes: u64) -> Result<Store, Error> {
        let (path, new) = (folder.join(STORE), folder.join(NEW_STORE));
        // A compaction takes the old store away only once the new one is whole.
        match (new.try_exists()?, path.try_exists()?) {
            (true, true) => fs::remove_dir_all(new)?,
            (true, false) => {
                fs::rename(new, &path)?;
                five_files::sync_parent(&path)?;
            }
            (false, _) => {}
        }
        let store = Store::at(&path, cache_bytes)?;
        five_migrations::upgrade(&store.0, folder).map_err(|error| match error {
            MigrationError::Database(cause) => cause.into(),
            MigrationError::File(cause) => cause.into(),
            MigrationError::Newer(_) | MigrationError::Unreleased(_) => Error::refused(error),
            _ => Error::damaged(error),
        })?;
        Ok(store)
    }

    /// With the schema that it has.
    pub fn at(path: &Path, cache_bytes: u64) -> Result<Store, Error> {
        remove_leftovers(path)?;
        // Sled takes a read that fails for the end of its log, and overwrites the rest. This way the
        // error comes first, and sled then reads from the system's cache.
        read_through(path)?;
        let open = || {
            sled::Config::new()
                .path(path)
                .cache_capacity(cache_bytes / CACHE_OVERHEAD)
                .open()
        };
        // Sled's background threads may hold its lock for a moment after this process closed it.
        for _ in 0..REOPEN_ATTEMPTS {
            match open() {
                Err(error) if error.to_string().contains("WouldBlock") => {
                    std::thread::sleep(REOPEN_PAUSE)
                }
                opened => return Ok(Store(opened?)),
            }
        }
        Ok(Store(open()?))
    }

    /// Returns once sled's threads have let go of the files at `path`.
    pub fn close(self, path: &Path) -> Result<(), Error> {
        self.0.flush()?;
        drop(self);
        let file = File::open(path.join("db"))?;
        for _ in 0..REOPEN_ATTEMPTS {
            if file.try_lock().is_ok() {
                return Ok(());
            }
            std::thread::sleep(REOPEN_PAUSE);
        }
        Err(io::Error::other("the store stays in use").into())
    }

    /// Returns once the records would survive the death of this process.
    pub(super) fn write_records<'a>(
        &self,
        records: impl Iterator<Item = (&'a Vec<u8>, &'a Option<Vec<u8>>)>,
    ) -> Result<(), Error> {
        let mut batch = sled::Batch::default();
        for (key, value) in records {
            match value {
                Some(value) => batch.insert(&key[..], &value[..]),
                None => batch.remove(&key[..]),
            }
        }
        self.0.apply_batch(batch)?;
        self.0.flush()?;
        Ok(())
    }

    /// Takes the keys and values that `list` gives its argument. It is for a store that is of no use
    /// until it is whole.
    pub fn fill<T>(
        &self,
        list: impl FnOnce(&mut dyn FnMut(&[u8], &[u8]) -> Result<(), Error>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let listed = list(&mut |key, value| Ok(self.0.insert(key, value).map(drop)?))?;
        self.0.flush()?;
        Ok(listed)
    }

    pub fn get(&self, key: &[u8]) -> Result<Option<impl AsRef<[u8]> + use<>>, Error> {
        Ok(self.0.get(key)?)
    }

    /// A record that may be missing.
    pub fn record<T: DeserializeOwned + Default>(&self, key: &[u8]) -> Result<T, Error> {
        let record = self.get(key)?.map(|value| decode(value.as_ref()));
        (record.unwrap_or_else(|| Ok(T::default()))).map_err(Error::damaged)
    }

    pub fn checkpoint(&self) -> Result<Checkpoint, Error> {
        let missing = || Error::damaged("its checkpoint is missing");
        decode(self.get(CHECKPOINT)?.ok_or_else(missing)?.as_ref()).map_err(Error::damaged)
    }

    /// Shows `visit` each key that starts with `prefix`, and its value. This is no snapshot.
    pub fn scan(
        &self,
        prefix: &[u8],
        mut visit: impl FnMut(&[u8], &[u8]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.0.scan_prefix(prefix).try_for_each(|record| {
            let (key, value) = record?;
            visit(&key, &value)
        })
    }

    /// The records of one kind, with their indices.
    pub fn all<T: DeserializeOwned>(&self, prefix: u8) -> Result<Vec<(u32, T)>, Error> {
        let mut records = Vec::new();
        self.scan(&[prefix], |key, value| {
            let index = key[1..].try_into().map_err(Error::damaged)?;
            let record = decode(value).map_err(Error::damaged)?;
            records.push((u32::from_be_bytes(index), record));
            Ok(())
        })?;
        Ok(records)
    }
}

/// Removes what sled was writing when a start of it failed, and would now take for corruption.
fn remove_leftovers(store: &Path) -> io::Result<()> {
    if !store.try_exists()? {
        return Ok(());
    }
    // It writes its settings before it makes the file for its data.
    let has_data = store.join("db").try_exists()?;
    for entry in fs::read_dir(store)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        // The snapshot before it is still there, with the log since.
        let is_draft = name.starts_with("snap.") && name.ends_with(".generating");
        if is_draft || name == "conf" && !has_data {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

/// Fails unless all bytes of a file, or of a folder's files, can be read.
fn read_through(path: &Path) -> io::Result<()> {
    let read = || match path.is_dir() {
        true => fs::read_dir(path)?.try_for_each(|entry| read_through(&entry?.path())),
        false => {
            let mut file = io::BufReader::with_capacity(READ_BUFFER_BYTES, File::open(path)?);
            io::copy(&mut file, &mut io::sink()).map(drop)
        }
    };
    match read() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        read => read,
    }
}
