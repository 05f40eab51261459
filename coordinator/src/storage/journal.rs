//! The file that holds all that must not be lost: proofs, targets and workers. It only grows.

use std::collections::{BTreeSet, VecDeque};
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use five_migrations::journal::{
    FILE_NAME, FRAME_HEAD_BYTES, HEADER_BYTES, Secret, entry_length, entry_tag,
};
use five_migrations::schema::Entry;
use five_migrations::{decode, encode};
use five_proof::Certificate;
use tracing::{error, warn};

use super::frames::{Damage, Frames, covers};
use super::layout::TORN_PREFIX;
use crate::error::Error;
use crate::graph::PieceId;
use crate::locks::locked;

pub struct Journal {
    path: PathBuf,
    pub secret: Secret,
    writer: Mutex<File>,
    reader: Mutex<File>,
    tail: Mutex<Tail>,
    /// The offsets at which this process has met damage.
    damage: Mutex<BTreeSet<u64>>,
}

/// The part of the journal that never touches the disk, and all that the scheduler gets.
pub struct Appender(Arc<Journal>);

impl Appender {
    pub fn to(journal: &Arc<Journal>) -> Appender {
        Appender(Arc::clone(journal))
    }

    /// Returns the entry's offset. It is safe only after the next [`Journal::sync`].
    pub fn append(&self, entry: &Entry) -> u64 {
        let bytes = Arc::new(encode(entry));
        let mut tail = locked(&self.0.tail);
        let offset = tail.end;
        tail.end += (FRAME_HEAD_BYTES + bytes.len()) as u64;
        tail.waiting.push_back((offset, bytes));
        offset
    }

    pub fn end(&self) -> u64 {
        locked(&self.0.tail).end
    }
}

/// Entries wait here until they are on disk, so appending never fails and never waits.
struct Tail {
    synced: u64,
    waiting: VecDeque<(u64, Arc<Vec<u8>>)>,
    end: u64,
}

impl Journal {
    /// Opens the journal, of which all before `known_good` is taken to be whole. An entry that a crash
    /// has cut short is moved to a file of its own.
    pub fn open(folder: &Path, known_good: u64) -> Result<Journal, Error> {
        let path = folder.join(FILE_NAME);
        let lost =
            |cause: &str| Error::refused(format!("{cause}; restore the folder from a backup"));
        let writer = File::options().read(true).write(true).open(&path);
        let mut writer = writer.map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound => lost("its journal is missing"),
            _ => cause.into(),
        })?;
        let secret = Secret::read(&writer)?;
        let secret = secret.ok_or_else(|| lost("the start of the journal is damaged"))?;
        let length = writer.metadata()?.len();
        if length < known_good {
            return Err(Error::refused(
                "its journal is shorter than it was; mend it with `five-coordinator audit --mend-from BACKUP`, or keep what is left with `five-coordinator audit --rebuild`",
            ));
        }
        let damage = frames(&writer, secret).scan(known_good..length, |_, _| Ok(()))?;
        let torn = damage.last().filter(|damage| damage.end == length);
        let end = torn.map_or(length, |torn| torn.start);
        if end < length {
            let aside = folder.join(format!("{TORN_PREFIX}{end}"));
            writer.seek(SeekFrom::Start(end))?;
            five_files::replace_secret(&aside, |output| io::copy(&mut writer, output))?;
            writer.set_len(end)?;
            warn!("the journal's unfinished end is now {}", aside.display());
        }
        // A killed process may have written entries that it never synced.
        writer.sync_all()?;
        Ok(Journal {
            reader: Mutex::new(File::open(&path)?),
            path,
            secret,
            writer: Mutex::new(writer),
            tail: Mutex::new(Tail {
                synced: end,
                waiting: VecDeque::new(),
                end,
            }),
            damage: Mutex::default(),
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Where the entries end that are on disk.
    pub fn synced(&self) -> u64 {
        locked(&self.tail).synced
    }

    pub fn has_unsynced(&self) -> bool {
        !locked(&self.tail).waiting.is_empty()
    }

    /// Makes all entries so far survive a power cut, and returns where they end. After a failure the
    /// next call writes them anew, since a failed fsync may have dropped them.
    pub fn sync(&self) -> io::Result<u64> {
        let mut file = locked(&self.writer);
        let tail = locked(&self.tail);
        let (start, entries, end) = (tail.synced, tail.waiting.clone(), tail.end);
        drop(tail);
        if entries.is_empty() {
            return Ok(end);
        }
        file.seek(SeekFrom::Start(start))?;
        let mut output = BufWriter::with_capacity(1 << 16, &mut *file);
        for (offset, entry) in &entries {
            output.write_all(&self.secret.frame_head(*offset, entry))?;
            output.write_all(entry)?;
        }
        output.into_inner()?.sync_data()?;
        let mut tail = locked(&self.tail);
        tail.waiting.drain(..entries.len());
        tail.synced = end;
        Ok(end)
    }

    /// An entry that is not on disk yet, and where those end that are.
    fn waiting(&self, piece: PieceId) -> (Option<Arc<Vec<u8>>>, u64) {
        let tail = locked(&self.tail);
        let waiting = tail.waiting.iter().find(|(offset, _)| *offset == piece);
        (waiting.map(|(_, bytes)| Arc::clone(bytes)), tail.synced)
    }

    /// Of an entry, whose bytes are not read.
    pub fn length_and_tag(&self, piece: PieceId) -> Result<(usize, u128), Error> {
        let head = self.head(piece)?;
        let length = entry_length(&head).ok_or_else(|| self.note_damage(piece))?;
        Ok((length, entry_tag(&head)))
    }

    /// The bytes at an offset, which are a frame's head if an entry starts there.
    pub(super) fn head(&self, piece: PieceId) -> io::Result<[u8; FRAME_HEAD_BYTES]> {
        let mut head = [0; FRAME_HEAD_BYTES];
        if let (Some(bytes), _) = self.waiting(piece) {
            head.copy_from_slice(&self.secret.frame_head(piece, &bytes));
        } else {
            let mut file = locked(&self.reader);
            file.seek(SeekFrom::Start(piece))?;
            // A file that has lost its end leaves zeros, which are no head.
            io::copy(&mut (&*file).take(head.len() as u64), &mut &mut head[..])?;
        }
        Ok(head)
    }

    pub fn entry(&self, offset: u64) -> Result<Entry, Error> {
        let (waiting, end) = self.waiting(offset);
        let bytes = match waiting {
            Some(bytes) => Some(bytes),
            None => {
                let file = locked(&self.reader);
                frames(&file, self.secret).read(offset..end)?.map(Arc::new)
            }
        };
        (bytes.and_then(|bytes| decode(&bytes).ok())).ok_or_else(|| self.note_damage(offset))
    }

    pub fn piece_bytes(&self, piece: PieceId) -> Result<Vec<u8>, Error> {
        match self.entry(piece)? {
            Entry::Piece(piece) => Ok(piece.certificate),
            Entry::FarProof { certificate, .. } => Ok(certificate),
            _ => Err(self.note_damage(piece)),
        }
    }

    pub fn piece(&self, piece: PieceId) -> Result<Certificate, Error> {
        Certificate::read(&self.piece_bytes(piece)?[..]).map_err(Error::damaged)
    }

    /// Shows `visit` each entry from `start` on, with the bytes of its frame. Returns the damaged ranges.
    pub fn read_from(
        &self,
        start: u64,
        mut visit: impl FnMut(Range<u64>, Entry) -> Result<(), Error>,
    ) -> Result<Damage, Error> {
        frames(&File::open(&self.path)?, self.secret).scan(start..self.sync()?, |frame, bytes| {
            visit(frame, decode(bytes).map_err(Error::damaged)?)
        })
    }

    /// Reads all that is on disk, and notes the damage outside `passed`. It shows `visit` each whole
    /// entry with its offset, and ends at the first error of that.
    pub fn scrub(
        &self,
        passed: &[Range<u64>],
        mut visit: impl FnMut(u64, &[u8]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let file = File::open(&self.path)?;
        if Secret::read(&file)? != Some(self.secret) {
            self.note_damage(0);
        }
        let all = HEADER_BYTES as u64..self.synced();
        let damage =
            frames(&file, self.secret).scan(all, |frame, entry| visit(frame.start, entry))?;
        for bytes in damage.iter().filter(|bytes| !covers(passed, bytes)) {
            self.note_damage(bytes.start);
        }
        Ok(())
    }

    fn note_damage(&self, offset: u64) -> Error {
        let error = Error::DamagedJournal(offset);
        if locked(&self.damage).insert(offset) {
            error!("{error}");
        }
        error
    }

    /// At how many places damage has been met.
    pub fn damaged_places(&self) -> usize {
        locked(&self.damage).len()
    }

    /// Fails once damage has been met.
    pub fn ensure_whole(&self) -> Result<(), Error> {
        (locked(&self.damage).first()).map_or(Ok(()), |&offset| Err(Error::DamagedJournal(offset)))
    }
}

pub(super) fn frames(file: &File, secret: Secret) -> Frames<'_> {
    let base = 0;
    Frames { file, base, secret }
}
