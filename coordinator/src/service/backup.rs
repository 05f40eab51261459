//! Making backups. Nothing damaged ever becomes one.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use super::coordinator::Coordinator;
use super::loading::Repair;
use super::saving::Freeze;
use crate::error::Error;
use crate::locks::for_reading;
use crate::settings::Settings;
use crate::storage::backup_file::{BackupFile, MAGIC};
use crate::storage::{Folder, check_outside_data};

/// Hashes what goes through it.
struct Hashing<W>(W, blake3::Hasher);

impl<W: Write> Write for Hashing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.0.write(bytes)?;
        self.1.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl Coordinator {
    /// Writes a backup with all that was acknowledged before the call. Work goes on meanwhile.
    /// If it meets damage it fails, and leaves the backup without its hash.
    pub fn back_up(&self, output: impl Write) -> Result<(), Error> {
        let mut output = BufWriter::with_capacity(1 << 16, Hashing(output, blake3::Hasher::new()));
        output.write_all(MAGIC)?;
        self.copy_store(&mut output).inspect_err(|error| {
            if matches!(error, Error::Damaged(_)) {
                self.health.fail(error);
            }
        })?;
        let length = self.journal.synced();
        output.write_all(&[0, length].map(u64::to_le_bytes).concat())?;
        let mut journal = File::open(self.journal.path())?.take(length);
        // Side by side, so that a client never waits long for bytes.
        std::thread::scope(|scope| {
            let scrub = scope.spawn(|| self.scrub(|_, _| {}));
            io::copy(&mut journal, &mut output)?;
            (scrub.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })?;
        self.journal.ensure_whole()?;
        let Hashing(mut output, hash) = output.into_inner().map_err(io::Error::from)?;
        output.write_all(hash.finalize().as_bytes())?;
        Ok(output.flush()?)
    }

    fn copy_store(&self, output: &mut impl Write) -> Result<(), Error> {
        let (_copying, _freeze) = (for_reading(&self.writes.copying), Freeze::new(self));
        self.archive().with_store(|store| {
            store.scan(b"", |key, value| {
                for part in [key, value] {
                    output.write_all(&(part.len() as u64).to_le_bytes())?;
                    output.write_all(part)?;
                }
                Ok(())
            })
        })
    }
}

/// Writes a backup of a folder that is not being served. A damaged store is left as it is, since a
/// rebuilt one holds less than the last backup may.
pub fn back_up_stopped(folder: &Path, output: impl Write) -> Result<(), Error> {
    Folder::ensure_exists(folder)?;
    match Coordinator::open_with(folder, Settings::without_budgets(), Repair::Never) {
        Ok(coordinator) => coordinator.back_up(output),
        Err(error) => Err(error.in_folder(folder)),
    }
}

/// Replaces `file` with the backup that `write` makes, once that has been read back and found sound.
pub fn save_backup(
    file: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    check_outside_data(file, None)?;
    five_files::check_output(file, &[])?;
    if file.exists() && !file.is_file() {
        return Err(io::Error::other(
            "it is no plain file, and a backup has to be read back",
        ));
    }
    five_files::replace_secret(file, |draft| {
        write(draft)?;
        let flaws = BackupFile::open(draft.try_clone()?).and_then(|backup| backup.flaws());
        match flaws.map_err(io::Error::other)?.damage.first() {
            Some(bytes) => Err(io::Error::other(Error::DamagedJournal(bytes.start))),
            None => Ok(()),
        }
    })
}
