//! The data folder. No other module of the coordinator touches sled.

use std::fs::{self, File, TryLockError};
use std::path::Path;
use std::time::Duration;

use five_proof::Certificate;

use crate::Error;
use crate::graph::Graph;
use crate::node::{Node, NodeId, PieceId, Source};
use crate::records::Stored;
use crate::state::{Alternative, State, Target};

const PIECE_PREFIX: u8 = b'p';
/// The graph is in memory anyway, so the cache serves only pieces.
const CACHE_BYTES: u64 = 64 << 20;
const REOPEN_ATTEMPTS: u32 = 50;
const REOPEN_PAUSE: Duration = Duration::from_millis(100);

pub struct Store {
    db: sled::Db,
    /// Unlike sled's own lock, this one fails with an error that can be told from others.
    _lock: File,
}

/// Records that are written together or not at all.
#[derive(Default)]
pub struct Changes(sled::Batch);

impl Changes {
    pub fn put<T: Stored>(&mut self, index: usize, value: &T) {
        self.0.insert(
            [&[T::PREFIX][..], &(index as u32).to_be_bytes()].concat(),
            value.encode(),
        );
    }
}

impl Store {
    /// Opens or makes the folder, brings its schema up to date, and reads all but the pieces.
    pub fn open(folder: &Path) -> Result<(Store, State), Error> {
        let open = || -> anyhow::Result<(Store, State)> {
            fs::create_dir_all(folder)?;
            let lock = File::create(folder.join("lock"))?;
            match lock.try_lock() {
                Err(TryLockError::WouldBlock) => anyhow::bail!("it is in use by another process"),
                locked => locked?,
            }
            let db = open_database(&folder.join("store"))?;
            five_migrations::upgrade(&db)?;
            let store = Store { db, _lock: lock };
            let state = store.load()?;
            Ok((store, state))
        };
        open().map_err(|cause| Error::Folder {
            folder: folder.to_owned(),
            cause: cause.to_string(),
        })
    }

    pub fn write(&self, changes: Changes) -> Result<(), Error> {
        Ok(self.db.apply_batch(changes.0)?)
    }

    /// Makes all that was written survive the death of this process.
    pub fn flush(&self) -> Result<(), Error> {
        self.db.flush()?;
        Ok(())
    }

    /// Sled recovers writes in their order, so a record never outlives the piece that it names.
    pub fn add_piece(&self, certificate: &Certificate) -> Result<PieceId, Error> {
        let piece = self.db.generate_id()?;
        self.db.insert(piece_key(piece), certificate.to_bytes())?;
        Ok(piece)
    }

    pub fn remove_piece(&self, piece: PieceId) -> Result<(), Error> {
        self.db.remove(piece_key(piece))?;
        Ok(())
    }

    pub fn piece(&self, piece: PieceId) -> Result<Certificate, Error> {
        let bytes = self.db.get(piece_key(piece))?;
        let bytes = bytes.ok_or_else(|| Error::damaged(format!("piece {piece} is missing")))?;
        Certificate::from_bytes(&bytes).map_err(Error::damaged)
    }

    fn load(&self) -> Result<State, Error> {
        let (nodes, targets, alternatives): (Vec<Node>, Vec<Target>, Vec<Alternative>) =
            (self.all()?, self.all()?, self.all()?);
        let roots = targets
            .iter()
            .flat_map(|target| target.goals)
            .chain(alternatives.iter().map(|other| other.node));
        if let Some(id) = roots
            .chain(nodes.iter().flat_map(references))
            .find(|&id| id as usize >= nodes.len())
        {
            return Err(Error::damaged(format!("node {id} is missing")));
        }
        Ok(State {
            graph: Graph::restore(nodes),
            saved: (targets.len(), alternatives.len()),
            targets,
            alternatives,
            ..State::default()
        })
    }

    fn all<T: Stored>(&self) -> Result<Vec<T>, Error> {
        let decode = |(record, index): (sled::Result<(sled::IVec, sled::IVec)>, u32)| {
            let (key, value) = record?;
            if key[1..] != index.to_be_bytes() {
                return Err(Error::damaged(format!(
                    "record {}{index} is missing",
                    char::from(T::PREFIX)
                )));
            }
            T::decode(&value)
        };
        self.db
            .scan_prefix([T::PREFIX])
            .zip(0..)
            .map(decode)
            .collect()
    }
}

/// Sled's background threads may hold its lock for a moment after this process closed it.
fn open_database(path: &Path) -> sled::Result<sled::Db> {
    let open = || {
        sled::Config::new()
            .path(path)
            .cache_capacity(CACHE_BYTES)
            .open()
    };
    for _ in 0..REOPEN_ATTEMPTS {
        match open() {
            Err(error) if error.to_string().contains("WouldBlock") => {
                std::thread::sleep(REOPEN_PAUSE)
            }
            opened => return opened,
        }
    }
    open()
}

fn piece_key(piece: PieceId) -> Vec<u8> {
    [&[PIECE_PREFIX][..], &piece.to_be_bytes()].concat()
}

fn references(node: &Node) -> Vec<NodeId> {
    let mut ids: Vec<NodeId> = node.edges.iter().map(|edge| edge.child).collect();
    match node.proof.as_ref().map(|proof| &proof.source) {
        Some(Source::Borrowed { lender, .. }) => ids.push(*lender),
        Some(Source::Children(edges)) => ids.extend(edges.iter().map(|edge| edge.child)),
        Some(Source::Piece { .. }) | None => {}
    }
    ids
}
