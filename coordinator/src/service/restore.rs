//! From a backup to a data folder: a new one, or one whose journal is damaged.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use five_migrations::journal::{FILE_NAME, HEADER_BYTES, Secret};
use tracing::{info, warn};

use super::loading::{Repair, load};
use crate::error::Error;
use crate::settings::Settings;
use crate::storage::backup_file::BackupFile;
use crate::storage::frames::{Frames, covers};
use crate::storage::layout::{STORE, UNFINISHED_RESTORE};
use crate::storage::{Folder, Store};

/// Makes a data folder from a backup. It never replaces a store or a journal.
pub fn restore(backup: &Path, folder: &Path) -> Result<(), Error> {
    let file = open(backup)?;
    let fault = match file.flaws() {
        Ok(flaws) if flaws.lacks_proofs => "its journal has lost proofs".to_owned(),
        Ok(flaws) => {
            for bytes in flaws.damage {
                warn!("the journal's bytes {bytes:?} are damaged, but no verdict rests on them");
            }
            return unpack(&file, folder, true);
        }
        Err(error @ Error::Damaged(_)) => error.to_string(),
        Err(error) => return Err(unreadable(backup, error)),
    };
    Err(Error::refused(format!(
        "{} is the backup of a damaged folder: {fault}. Take an earlier one, or keep the proofs that are whole with --rebuild",
        backup.display()
    )))
}

/// Like [`restore`], but makes the graph anew from the backup's proofs that pass the checker.
pub fn restore_proofs(backup: &Path, folder: &Path) -> Result<(), Error> {
    unpack(&open(backup)?, folder, false)
}

fn open(backup: &Path) -> Result<BackupFile, Error> {
    let open = || BackupFile::open(File::open(backup)?);
    open().map_err(|cause| unreadable(backup, cause))
}

fn unreadable(backup: &Path, cause: Error) -> Error {
    Error::refused(format!("cannot read {}: {cause}", backup.display()))
}

fn unpack(backup: &BackupFile, path: &Path, with_store: bool) -> Result<(), Error> {
    let unpack = || {
        let (folder, mark) = (Folder::lock(path)?, path.join(UNFINISHED_RESTORE));
        if mark.try_exists()? {
            remove_data(path)?;
        } else if Folder::exists(path) {
            return Err(Error::refused(
                "it holds a coordinator's data already; restore to a new folder",
            ));
        }
        five_files::replace(&mark, |_| io::Result::Ok(()))?;
        let unpacked = copy_data(backup, path, with_store).and_then(|()| {
            let loaded = load(&folder, None, &Settings::without_budgets(), Repair::Never);
            loaded.map(drop)
        });
        // After a failure the mark stays only if the data does.
        if unpacked.is_ok() || remove_data(path).is_ok() {
            fs::remove_file(&mark)?;
            five_files::sync_parent(&mark)?;
        }
        unpacked
    };
    unpack().map_err(|error| error.in_folder(path))
}

fn copy_data(backup: &BackupFile, folder: &Path, with_store: bool) -> Result<(), Error> {
    let path = folder.join(STORE);
    let store = Store::at(&path, Settings::default().cache_bytes())?;
    let (Frames { mut file, base, .. }, length) = store.fill(|put| {
        backup.read(|key, value| match with_store {
            true => put(key, &value),
            false => Ok(()),
        })
    })?;
    store.close(&path)?;
    file.seek(SeekFrom::Start(base))?;
    five_files::replace_secret(&folder.join(FILE_NAME), |journal| {
        io::copy(&mut file.take(length), journal)
    })?;
    Ok(())
}

fn remove_data(folder: &Path) -> io::Result<()> {
    let removals = [
        fs::remove_dir_all(folder.join(STORE)),
        fs::remove_file(folder.join(FILE_NAME)),
    ];
    let mut errors = removals.into_iter().filter_map(Result::err);
    (errors.find(|error| error.kind() != io::ErrorKind::NotFound)).map_or(Ok(()), Err)
}

/// Copies the entries that a stopped coordinator's journal has lost from a backup of the same folder.
/// A journal only grows, so they have the same place in both.
pub fn mend(backup: &Path, folder: &Path) -> Result<(), Error> {
    let backup = open(backup)?;
    let mend = || {
        let path = folder.join(FILE_NAME);
        let mut file = &File::options().read(true).write(true).open(path)?;
        let _folder = Folder::lock(folder)?;
        let (theirs, their_length) = backup.read(|_, _| Ok(()))?;
        let foreign = || Error::refused("the backup is of another folder, so nothing was mended");
        let secret = Secret::read(file)?.ok_or(Error::DamagedJournal(0))?;
        if secret != theirs.secret {
            return Err(foreign());
        }
        let (start, base) = (HEADER_BYTES as u64, 0);
        let (ours, length) = (Frames { file, base, secret }, file.metadata()?.len());
        let damage = ours.scan(start..length.max(their_length), |_, _| Ok(()))?;
        let mut lost = Vec::new();
        theirs.scan(start..their_length, |frame, entry| {
            if covers(&damage, &frame) {
                lost.push(frame);
            } else if ours.read(frame)?.as_deref() != Some(entry) {
                // Two folders that were restored from one backup share their secret.
                return Err(foreign());
            }
            Ok(())
        })?;
        for frame in &lost {
            let entry = theirs.read(frame.clone())?;
            let entry = entry.ok_or_else(|| Error::refused("the backup changed meanwhile"))?;
            file.seek(SeekFrom::Start(frame.start))?;
            file.write_all(&[secret.frame_head(frame.start, &entry), entry].concat())?;
        }
        file.sync_all()?;
        info!("entries mended from the backup: {}", lost.len());
        Ok(())
    };
    mend().map_err(|error| error.in_folder(folder))
}
