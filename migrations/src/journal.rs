//! The bytes of the journal: a header with the folder's secret, then one frame for each entry.

use std::io::{self, Read, Write};
use std::path::Path;

pub const FILE_NAME: &str = "journal";
/// The magic, the secret, and a checksum of both.
pub const HEADER_BYTES: usize = MAGIC.len() + 32 + 16;
/// The mark, the entry's length as a little-endian `u32`, and its tag.
pub const FRAME_HEAD_BYTES: usize = FRAME_MARK.len() + 4 + 16;
pub const FRAME_MARK: &[u8] = b"\xf5ent";

const MAGIC: &[u8] = b"five journal 1\n";

/// Random bytes that belong to one data folder.
#[derive(Clone, Copy, PartialEq)]
pub struct Secret([u8; 32]);

impl Secret {
    /// `None` if the journal's header is damaged.
    pub fn read(mut journal: impl Read) -> io::Result<Option<Secret>> {
        let mut header = [0; HEADER_BYTES];
        match journal.read_exact(&mut header) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(None),
            read => read?,
        }
        let secret = Secret(std::array::from_fn(|at| header[MAGIC.len() + at]));
        Ok((secret.header() == header).then_some(secret))
    }

    /// A key for some other purpose than the journal's.
    pub fn derive(&self, purpose: &str) -> [u8; 32] {
        blake3::derive_key(purpose, &self.0)
    }

    /// The tag is keyed, so that no bytes inside a worker's proof can pass for a frame after damage.
    pub fn frame_head(&self, offset: u64, entry: &[u8]) -> Vec<u8> {
        let mut tag = blake3::Hasher::new_keyed(&self.0);
        tag.update(&offset.to_le_bytes()).update(entry);
        let length = (entry.len() as u32).to_le_bytes();
        [FRAME_MARK, &length, &tag.finalize().as_bytes()[..16]].concat()
    }

    fn header(&self) -> Vec<u8> {
        let start = [MAGIC, &self.0].concat();
        [&start[..], &blake3::hash(&start).as_bytes()[..16]].concat()
    }
}

/// The length of the entry, if these bytes look like the head of a frame.
pub fn entry_length(head: &[u8; FRAME_HEAD_BYTES]) -> Option<usize> {
    let length = head.strip_prefix(FRAME_MARK)?.first_chunk()?;
    Some(u32::from_le_bytes(*length) as usize)
}

/// Stands for a frame's place and bytes.
pub fn entry_tag(head: &[u8; FRAME_HEAD_BYTES]) -> u128 {
    u128::from_be_bytes(std::array::from_fn(|at| head[FRAME_HEAD_BYTES - 16 + at]))
}

/// Makes a journal of these entries, with a new secret. It appears whole or not at all.
pub fn create(folder: &Path, entries: &[Vec<u8>]) -> io::Result<()> {
    let mut secret = Secret([0; 32]);
    getrandom::fill(&mut secret.0).map_err(|cause| io::Error::other(cause.to_string()))?;
    five_files::replace_secret(&folder.join(FILE_NAME), |output| {
        output.write_all(&secret.header())?;
        let mut offset = HEADER_BYTES;
        for entry in entries {
            output.write_all(&secret.frame_head(offset as u64, entry))?;
            output.write_all(entry)?;
            offset += FRAME_HEAD_BYTES + entry.len();
        }
        Ok(())
    })
}

/// Whether a file starts like a journal.
pub fn has_magic(mut file: impl Read) -> bool {
    let mut start = [0; MAGIC.len()];
    file.read_exact(&mut start).is_ok() && start == MAGIC
}
