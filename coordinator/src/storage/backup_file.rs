//! A data folder as one file: the magic, the store's records, the journal, and a BLAKE3 hash of all that.
//!
//! A record is its key and its value, each after its length as a little-endian `u64`. An empty key ends
//! the records. The journal follows in the same way.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;

use five_migrations::decode;
use five_migrations::journal::{HEADER_BYTES, Secret};
use five_migrations::schema::{self, Checkpoint};

use super::frames::{Damage, Frames, covers};
use crate::error::Error;

pub const MAGIC: &[u8] = b"five backup 1\n";

/// A backup that is as it was written.
pub struct BackupFile {
    file: File,
}

/// What is wrong with the journal inside a backup.
pub struct Flaws {
    /// Damage that no audit has passed.
    pub damage: Damage,
    /// Whether the store rests on a proof that the journal lacks.
    pub lacks_proofs: bool,
}

impl BackupFile {
    pub fn open(mut file: File) -> Result<BackupFile, Error> {
        let mut magic = Vec::new();
        file.rewind()?;
        (&file).take(MAGIC.len() as u64).read_to_end(&mut magic)?;
        if magic != MAGIC {
            return Err(Error::refused(match magic.starts_with(b"five backup ") {
                true => "the backup is from a newer release, so please update",
                false => "it is not a coordinator's backup",
            }));
        }
        let body = (file.metadata()?.len()).saturating_sub((MAGIC.len() + blake3::OUT_LEN) as u64);
        let (mut hash, mut stated) = (blake3::Hasher::new(), Vec::new());
        hash.update(MAGIC).update_reader((&file).take(body))?;
        file.read_to_end(&mut stated)?;
        match hash.finalize() == stated[..] {
            true => Ok(BackupFile { file }),
            false => Err(Error::refused("the backup is cut short or damaged")),
        }
    }

    /// Shows `visit` the store's keys and values. Returns the journal, and its length.
    pub fn read(
        &self,
        mut visit: impl FnMut(&[u8], Vec<u8>) -> Result<(), Error>,
    ) -> Result<(Frames<'_>, u64), Error> {
        let mut input = BufReader::new(&self.file);
        input.seek(SeekFrom::Start(MAGIC.len() as u64))?;
        loop {
            let key = read_part(&mut input)?;
            if key.is_empty() {
                break;
            }
            visit(&key, read_part(&mut input)?)?;
        }
        let length = read_length(&mut input)?;
        let base = input.stream_position()?;
        let held = (self.file.metadata()?.len()).saturating_sub(base + blake3::OUT_LEN as u64);
        let secret = Secret::read(input)?.ok_or(Error::DamagedJournal(0))?;
        let file = &self.file;
        Ok((Frames { file, base, secret }, length.min(held)))
    }

    /// The hash tells nothing of damage that was there before the copy, so this reads every node and entry.
    pub fn flaws(&self) -> Result<Flaws, Error> {
        let (mut pieces, mut passed, mut applied) = (Vec::new(), Damage::new(), 0);
        let mut note = |key: &[u8], value: &[u8]| -> five_migrations::Decoded<()> {
            match key {
                schema::CHECKPOINT => applied = decode::<Checkpoint>(value)?.applied,
                schema::PASSED_DAMAGE => passed = decode(value)?,
                [schema::ALTERNATIVE, _, _, _, _] => {
                    pieces.push(decode::<schema::Alternative>(value)?.1)
                }
                [schema::FAR_PROOF, _, _, _, _] => {
                    pieces.push(decode::<schema::FarProof>(value)?.2)
                }
                [schema::NO_WIN, _, _, _, _] => pieces.push(decode::<(schema::NoWin, _)>(value)?.1),
                [schema::PAGE, _, _, _, _] => {
                    let records = decode::<Vec<&[u8]>>(value)?.into_iter();
                    for record in records.filter(|record| !record.is_empty()) {
                        let source = decode::<schema::Node>(record)?
                            .proof
                            .map(|proof| proof.source);
                        if let Some(schema::Source::Piece { piece, .. }) = source {
                            pieces.push(piece);
                        }
                    }
                }
                _ => {}
            }
            Ok(())
        };
        let (journal, length) =
            self.read(|key, value| note(key, &value).map_err(Error::damaged))?;
        let mut damage = journal.scan(HEADER_BYTES as u64..length, |_, _| Ok(()))?;
        let is_short = length < applied;
        damage.extend(is_short.then_some(length..applied));
        let has_piece = |bytes: &Range<u64>| pieces.iter().any(|piece| bytes.contains(piece));
        let lacks_proofs = is_short || damage.iter().any(has_piece);
        damage.retain(|bytes| !covers(&passed, bytes) || has_piece(bytes));
        Ok(Flaws {
            damage,
            lacks_proofs,
        })
    }
}

fn read_length(input: &mut impl Read) -> io::Result<u64> {
    let mut length = [0; 8];
    input.read_exact(&mut length)?;
    Ok(u64::from_le_bytes(length))
}

fn read_part(input: &mut impl Read) -> io::Result<Vec<u8>> {
    let (length, mut bytes) = (read_length(input)?, Vec::new());
    input.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}
