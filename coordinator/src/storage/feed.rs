//! The journal's proofs in their order, without all that is private, for another folder to take.

use std::fs::File;

use five_migrations::decode;
use five_migrations::journal::{FRAME_HEAD_BYTES, HEADER_BYTES, entry_length};
use five_migrations::schema::{Entry, Piece, Refutation};
use serde::{Deserialize, Serialize};
use subtle::ConstantTimeEq;

use super::journal::{Journal, frames};
use crate::error::Error;

/// Of the journal. A page ends with the entry that goes beyond it.
const PAGE_BYTES: u64 = 1 << 20;
/// Changes with the layout of a page.
pub const FEED_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct FeedPage {
    pub version: u32,
    /// Each with its mark. A verdict comes after those that it rests on.
    pub entries: Vec<(String, Entry)>,
    /// The mark after which the next page starts.
    pub last: String,
    /// Of the journal, after this page.
    pub bytes_left: u64,
}

impl Journal {
    /// Names an entry. It cannot be forged, and fits no journal that has another entry there.
    fn mark(&self, offset: u64) -> Result<String, Error> {
        let key = self.secret.derive("five coordinator: marks in the feed");
        let mut seal = blake3::Hasher::new_keyed(&key);
        seal.update(&offset.to_le_bytes())
            .update(&self.head(offset)?);
        Ok(format!("{offset}-{}", &seal.finalize().to_hex()[..32]))
    }

    /// The offset of the entry with this mark.
    pub fn marked(&self, mark: &str) -> Result<Option<u64>, Error> {
        let offset = mark
            .split_once('-')
            .and_then(|(offset, _)| offset.parse().ok());
        let Some(offset) = offset.filter(|&offset| offset < self.synced()) else {
            return Ok(None);
        };
        let is_ours = self.mark(offset)?.as_bytes().ct_eq(mark.as_bytes());
        Ok(bool::from(is_ours).then_some(offset))
    }

    /// After a mark that is not this journal's, the feed begins anew.
    pub fn feed_page(&self, after: &str) -> Result<FeedPage, Error> {
        let (end, mut last) = (self.synced(), self.marked(after)?);
        let mut next = match last {
            Some(at) => at + (FRAME_HEAD_BYTES + entry_length(&self.head(at)?).unwrap_or(0)) as u64,
            None => HEADER_BYTES as u64,
        };
        let (file, limit, mut entries) = (File::open(self.path())?, next + PAGE_BYTES, Vec::new());
        frames(&file, self.secret).scan_while(next..end, |frame, bytes| {
            if let Some(entry) = public_part(decode(bytes).map_err(Error::damaged)?) {
                entries.push((self.mark(frame.start)?, entry));
            }
            (last, next) = (Some(frame.start), frame.end);
            Ok(next < limit)
        })?;
        Ok(FeedPage {
            version: FEED_VERSION,
            entries,
            last: last.map_or(Ok(String::new()), |at| self.mark(at))?,
            // Damage at the end is not left for a next page.
            bytes_left: if next < limit { 0 } else { end - next },
        })
    }
}

fn public_part(entry: Entry) -> Option<Entry> {
    match entry {
        Entry::Piece(piece) => Some(Entry::Piece(Piece {
            line: None,
            worker: piece.worker.map(|_| 0),
            ..piece
        })),
        Entry::Refutation(refutation) => Some(Entry::Refutation(Refutation {
            worker: None,
            ..refutation
        })),
        Entry::Borrowed { .. } | Entry::Derived { .. } | Entry::FarProof { .. } => Some(entry),
        _ => None,
    }
}
