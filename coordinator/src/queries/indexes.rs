//! The stored certificates, laid out to be read node by node. All of it can be made anew from the journal.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use five_proof::Index;
use quick_cache::sync::{Cache, DefaultLifecycle};
use quick_cache::{DefaultHashBuilder, OptionsBuilder, Weighter};
use tracing::warn;

use super::pieces::Pieces;
use crate::error::Error;
use crate::graph::PieceId;
use crate::locks::locked;
use crate::storage::Journal;
use crate::storage::layout::INDEXES;

/// A smaller entry of the journal is indexed in about a millisecond, and gets no file.
pub const MIN_FILED_BYTES: usize = 16 << 10;
const EXPECTED_INDEXES: usize = 10_000;

pub trait Input: Read + Seek {}

impl<T: Read + Seek> Input for T {}

pub type PieceIndex = Index<Box<dyn Input>>;

pub struct Indexes {
    folder: PathBuf,
    pub(super) pieces: Pieces,
    in_memory: Cache<PieceId, Arc<[u8]>, ByLength>,
    /// A large certificate takes much memory while it is indexed, so only one is at a time.
    making: Mutex<()>,
}

#[derive(Clone)]
struct ByLength;

impl Weighter<PieceId, Arc<[u8]>> for ByLength {
    fn weight(&self, _: &PieceId, bytes: &Arc<[u8]>) -> u64 {
        bytes.len() as u64 + 128
    }
}

impl Indexes {
    /// The memory is for the indexes without a file, and for the others while the disk is full.
    pub fn new(data: &Path, journal: Arc<Journal>, memory_bytes: u64) -> Indexes {
        let options = OptionsBuilder::new()
            .estimated_items_capacity(EXPECTED_INDEXES)
            .weight_capacity(memory_bytes)
            // Each shard would have only its part of the room.
            .shards(1)
            .build();
        Indexes {
            folder: data.join(INDEXES),
            pieces: Pieces(journal),
            in_memory: Cache::with_options(
                options.expect("both capacities are set"),
                ByLength,
                DefaultHashBuilder::default(),
                DefaultLifecycle::default(),
            ),
            making: Mutex::default(),
        }
    }

    /// `None` if it has yet to be made, or is damaged.
    pub fn find(&self, piece: PieceId) -> Result<Option<PieceIndex>, Error> {
        let input: Box<dyn Input> = match self.in_memory.get(&piece) {
            Some(bytes) => Box::new(io::Cursor::new(bytes)),
            None => match self.path(piece)?.and_then(|path| File::open(path).ok()) {
                Some(file) => Box::new(file),
                None => return Ok(None),
            },
        };
        Ok(Index::open(input).ok())
    }

    /// Finds an index or else makes it, and tells how many bytes of the journal that took.
    pub fn make(&self, piece: PieceId, has_room: bool) -> Result<(PieceIndex, usize), Error> {
        let path = self.path(piece)?;
        let _making = path.is_some().then(|| locked(&self.making));
        if let Some(index) = self.find(piece)? {
            return Ok((index, 0));
        }
        let mut bytes = Vec::new();
        self.pieces.certificate(piece)?.write_index(&mut bytes)?;
        let bytes: Arc<[u8]> = bytes.into();
        let save = |path: PathBuf| {
            let saved = fs::create_dir_all(&self.folder)
                .and_then(|()| five_files::replace(&path, |file| file.write_all(&bytes)));
            saved.map_err(|cause| warn!("cannot write {}: {cause}", path.display()))
        };
        if path.filter(|_| has_room).map(save) != Some(Ok(())) {
            self.in_memory.insert(piece, Arc::clone(&bytes));
        }
        let input: Box<dyn Input> = Box::new(io::Cursor::new(bytes));
        let (length, _) = self.pieces.length_and_tag(piece)?;
        Ok((Index::open(input).map_err(Error::damaged)?, length))
    }

    /// For an index that has turned out to be damaged.
    pub fn discard(&self, piece: PieceId) -> Result<(), Error> {
        if let Some(path) = self.path(piece)? {
            warn!("{} is damaged, and is made anew", path.display());
            // Another request may have been first.
            drop(fs::remove_file(path));
        }
        Ok(())
    }

    /// Named by the entry's checksum, so that a file left from another journal is never taken for it.
    fn path(&self, piece: PieceId) -> Result<Option<PathBuf>, Error> {
        let (length, tag) = self.pieces.length_and_tag(piece)?;
        Ok((length >= MIN_FILED_BYTES).then(|| self.folder.join(format!("{tag:032x}"))))
    }
}
