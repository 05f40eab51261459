//! What a coordinator's data folder holds in each schema version.
//! It serves the coordinator alone, and is no interface for other programs.

pub mod journal;
pub mod schema;

use std::io;
use std::path::Path;

use bincode::Options;
use serde::{Deserialize, Serialize};
use sled::{Batch, Db};

/// The schema that this build reads and writes.
pub const SCHEMA_VERSION: u32 = 3;

/// Holds the version as a big-endian `u32`, in every schema.
const VERSION_KEY: &[u8] = b"version";

#[derive(Debug, thiserror::Error)]
pub enum MigrationError {
    #[error(
        "it has schema version {0}, from a newer release; \
         this one reads versions up to {SCHEMA_VERSION}, so please update"
    )]
    Newer(u32),
    #[error("it has schema version {0}, which no release has written")]
    Unreleased(u32),
    #[error("it holds a database that is not a coordinator's")]
    Foreign,
    #[error(transparent)]
    Database(#[from] sled::Error),
    #[error(transparent)]
    File(#[from] io::Error),
}

pub type Decoded<T> = bincode::Result<T>;

pub fn encode(record: &impl Serialize) -> Vec<u8> {
    bincode::options()
        .serialize(record)
        .expect("records are plain data")
}

pub fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Decoded<T> {
    bincode::options().deserialize(bytes)
}

/// Reads the first fields of a record.
pub fn decode_start<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Decoded<T> {
    bincode::options().allow_trailing_bytes().deserialize(bytes)
}

pub fn key(prefix: u8, index: u32) -> [u8; 5] {
    let [a, b, c, d] = index.to_be_bytes();
    [prefix, a, b, c, d]
}

/// Brings the store of the data `folder` to the current schema. If it is interrupted it can be run again.
pub fn upgrade(db: &Db, folder: &Path) -> Result<(), MigrationError> {
    let found = match db.get(VERSION_KEY)? {
        Some(bytes) => {
            u32::from_be_bytes(bytes[..].try_into().map_err(|_| MigrationError::Foreign)?)
        }
        None => 0,
    };
    let record = (db.iter().keys()).find(|key| key.as_deref().ok() != Some(VERSION_KEY));
    match (found, record.transpose()?) {
        (SCHEMA_VERSION, _) => Ok(()),
        (SCHEMA_VERSION.., _) => Err(MigrationError::Newer(found)),
        (_, None) => create(db, folder),
        // Nothing has to change, but an older release would take the new entries for damage.
        (2, _) => {
            db.insert(VERSION_KEY, &SCHEMA_VERSION.to_be_bytes())?;
            Ok(db.flush().map(drop)?)
        }
        (0, _) => Err(MigrationError::Foreign),
        _ => Err(MigrationError::Unreleased(found)),
    }
}

fn create(db: &Db, folder: &Path) -> Result<(), MigrationError> {
    // A journal that is there already is that of a lost store.
    if !folder.join(journal::FILE_NAME).try_exists()? {
        journal::create(folder, &[])?;
    }
    let checkpoint = schema::Checkpoint {
        applied: journal::HEADER_BYTES as u64,
        ..schema::Checkpoint::default()
    };
    let mut batch = Batch::default();
    batch.insert(schema::CHECKPOINT, encode(&checkpoint));
    batch.insert(VERSION_KEY, &SCHEMA_VERSION.to_be_bytes());
    db.apply_batch(batch)?;
    db.flush()?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn upgraded(records: &[(&str, &[u8])]) -> Result<Vec<u8>, MigrationError> {
        let folder = tempfile::tempdir().unwrap();
        let db = sled::open(folder.path())?;
        for &(key, value) in records {
            db.insert(key, value)?;
        }
        upgrade(&db, folder.path())?;
        upgrade(&db, folder.path())?;
        Ok(db.get(b"version")?.unwrap().to_vec())
    }

    #[test]
    fn an_empty_store_gets_the_current_version() {
        assert_eq!(upgraded(&[]).unwrap(), [0, 0, 0, 3]);
        // What a first start that was cut short may have left.
        let begun = upgraded(&[("version", &[0, 0, 0, 1])]);
        assert_eq!(begun.unwrap(), [0, 0, 0, 3]);
    }

    #[test]
    fn other_stores_are_refused() {
        let refusal = |records: &[(&str, &[u8])]| upgraded(records).unwrap_err().to_string();
        assert!(refusal(&[("version", &[0, 0, 0, 4])]).contains("newer release"));
        assert!(refusal(&[("version", &[0, 0, 0, 1]), ("n", b"node")]).contains("no release"));
        assert!(refusal(&[("version", b"1.0")]).contains("not a coordinator's"));
        assert!(refusal(&[("recipe", b"soup")]).contains("not a coordinator's"));
    }
}
