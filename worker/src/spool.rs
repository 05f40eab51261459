//! Reports on disk, from the end of their job until their receipt. A file is a frame and its CRC-32.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use five_protocol::{DecodeError, JobId, MAX_MESSAGE_BYTES, Report, decode};
use tracing::{info, warn};

use crate::disk;

const EXTENSION: &str = "report";
/// The first release wrote a report under this extension first, and a spool may still hold one.
const UNFINISHED: &str = "part";
const CHECKSUM_BYTES: usize = 4;
/// The magic, the version and the kind of message.
const FRAME_HEAD_BYTES: usize = 7;
const MAX_SET_ASIDE: usize = 16;

pub struct Spool {
    folder: PathBuf,
    aside: PathBuf,
    is_failing: AtomicBool,
}

/// A report's place in the spool.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub job: JobId,
    /// A coordinator that was restored from a backup may give out an id twice.
    tag: u32,
}

impl Key {
    pub fn new(job: JobId) -> Key {
        let tag = fastrand::u32(..);
        Key { job, tag }
    }

    fn of(path: &Path) -> Option<Key> {
        let (job, tag) = path.file_stem()?.to_str()?.split_once('-')?;
        Some(Key {
            job: JobId(u64::from_str_radix(job, 16).ok()?),
            tag: u32::from_str_radix(tag, 16).ok()?,
        })
    }

    fn file_name(self) -> String {
        format!("{:016x}-{:08x}.{EXTENSION}", self.job.0, self.tag)
    }
}

impl Spool {
    pub fn within(server_folder: &Path) -> Spool {
        Spool {
            folder: server_folder.join("spool"),
            aside: server_folder.join("set-aside"),
            is_failing: AtomicBool::new(false),
        }
    }

    fn path(&self, key: Key) -> PathBuf {
        self.folder.join(key.file_name())
    }

    /// What earlier runs left, the oldest first, with the sizes.
    pub fn leftovers(&self) -> Vec<(Key, usize)> {
        let mut reports = Vec::new();
        for (path, metadata) in files_in(&self.folder) {
            let Some(key) = Key::of(&path) else { continue };
            // An unfinished file may lack only its name. If it lacks more, loading it will tell.
            let is_unfinished = path == self.path(key).with_extension(UNFINISHED);
            if path == self.path(key) || is_unfinished && fs::rename(&path, self.path(key)).is_ok()
            {
                reports.push((key, metadata.len() as usize));
            }
        }
        reports.sort();
        reports.dedup_by_key(|&mut (key, _)| key);
        reports
    }

    /// Returns whether the report is safely on disk.
    pub fn save(&self, key: Key, frame: &[u8]) -> bool {
        let checksum = crc32fast::hash(frame).to_le_bytes();
        let saved = disk::write(&self.path(key), &[frame, &checksum]);
        let was_failing = self.is_failing.swap(saved.is_err(), Relaxed);
        let folder = self.folder.display();
        match &saved {
            Err(error) if !was_failing => warn!(
                "cannot write to {folder}: {error}. Reports are kept in memory until they are sent"
            ),
            Ok(()) if was_failing => info!("{folder} can be written to again"),
            _ => {}
        }
        saved.is_ok()
    }

    pub fn load(&self, key: Key) -> io::Result<Vec<u8>> {
        let invalid = |cause: &str| io::Error::new(ErrorKind::InvalidData, cause);
        let path = self.path(key);
        if fs::metadata(&path)?.len() > (MAX_MESSAGE_BYTES + CHECKSUM_BYTES) as u64 {
            return Err(invalid("it is damaged"));
        }
        let mut frame = fs::read(path)?;
        let checksum = frame.split_off(frame.len().saturating_sub(CHECKSUM_BYTES));
        if frame.len() < FRAME_HEAD_BYTES || checksum != crc32fast::hash(&frame).to_le_bytes() {
            return Err(invalid("it is damaged"));
        }
        // Sending it would get an updated worker told to update.
        if let Err(DecodeError::Version(_)) = decode::<Report>(&frame[..FRAME_HEAD_BYTES]) {
            return Err(invalid("it is in another version of the protocol"));
        }
        Ok(frame)
    }

    pub fn remove(&self, key: Key) {
        // A report that stays is sent again at the next start, which does no harm.
        if let Err(error) = fs::remove_file(self.path(key))
            && !self.is_failing.swap(true, Relaxed)
        {
            warn!("cannot delete from {}: {error}", self.folder.display());
        }
    }

    /// Moves a report out of the way, and returns its new place.
    pub fn set_aside(&self, key: Key) -> io::Result<PathBuf> {
        disk::make_folder(&self.aside)?;
        let mut earlier = files_in(&self.aside);
        let place = self.aside.join(key.file_name());
        fs::rename(self.path(key), &place)?;
        earlier.sort_by_key(|(_, metadata)| metadata.modified().ok());
        for (oldest, _) in earlier.iter().rev().skip(MAX_SET_ASIDE - 1) {
            if fs::remove_file(oldest).is_ok() {
                info!("deleted {} to make room", oldest.display());
            }
        }
        Ok(place)
    }
}

fn files_in(folder: &Path) -> Vec<(PathBuf, fs::Metadata)> {
    let entries = fs::read_dir(folder).inspect_err(|error| {
        if error.kind() != ErrorKind::NotFound {
            warn!("cannot read {}: {error}", folder.display());
        }
    });
    let entries = entries.into_iter().flatten().flatten();
    entries
        .filter_map(|entry| Some((entry.path(), entry.metadata().ok()?)))
        .collect()
}
