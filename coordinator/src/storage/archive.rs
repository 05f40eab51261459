//! All that is stored, as any thread may read it without a word to the scheduler.
//!
//! Changes are *published* first, which takes no disk, and written later. A proved node never changes.
//! An open one may be gone by the next read, and its id another's, so readers compare positions.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, RwLock};

use five_game::Position;
use five_migrations::schema::{self, ALTERNATIVE, FAR_PROOF, NO_WIN};
use five_migrations::{decode, decode_start, encode};
use five_proof::Promise;
use five_protocol::Task;
use quick_cache::sync::Cache;

use super::changes::{Changes, NodeChange, Records};
use super::journal::Journal;
use super::pages;
use super::records::{Stored, list_no_win};
use super::store::Store;
use crate::error::Error;
use crate::graph::{
    Catalogue, Edge, FarProof, FarProofs, Key, NoWins, NodeId, PieceId, Proof, ProvedNode,
};
use crate::locks::{for_reading, for_writing};

const KEPT_PROMISES: usize = 10_000;
/// The record of a claim that a colour cannot win, roughly.
const NO_WIN_BYTES: u64 = 400;

pub struct StoredNode {
    pub task: Task,
    /// A proved node's lead to proved children that its proof does without. If it is from schema 2,
    /// they may also lead to nodes that are gone.
    pub edges: Vec<Edge>,
    pub proof: Option<Proof>,
}

pub struct Archive {
    pub journal: Arc<Journal>,
    /// `None` once it is closed.
    pub(super) store: RwLock<Option<Store>>,
    contents: RwLock<Contents>,
    pub no_wins: Arc<NoWins>,
    pub(super) promises: Cache<PieceId, Option<Promise>>,
}

#[derive(Default)]
struct Contents {
    /// Without the open leaves, which are most nodes and hold nothing for a reader.
    catalogue: Catalogue,
    is_proved: Vec<bool>,
    proved_bytes: u64,
    alternatives: HashMap<NodeId, Vec<PieceId>>,
    alternative_count: u32,
    far_proofs: FarProofs,
    published: Unwritten,
    being_written: Arc<Unwritten>,
}

#[derive(Default)]
struct Unwritten {
    records: Records,
    nodes: BTreeMap<NodeId, Vec<u8>>,
}

impl Contents {
    fn note_proof(&mut self, id: NodeId, record: &[u8]) {
        (self.is_proved).resize(self.is_proved.len().max(id as usize + 1), false);
        self.is_proved[id as usize] = true;
        self.proved_bytes += record.len() as u64;
    }

    fn note_alternative(&mut self, (node, piece): schema::Alternative) {
        self.alternatives.entry(node).or_default().push(piece);
        self.alternative_count += 1;
    }
}

impl Archive {
    /// Reads the start of each node, and tells `note` its id. Of a proved one it tells the task too,
    /// and whether it has a certificate of its own.
    pub fn open(
        store: Store,
        journal: Arc<Journal>,
        mut note: impl FnMut(NodeId, Option<(&Task, bool)>),
    ) -> Result<Archive, Error> {
        let mut contents = Contents::default();
        pages::scan(&store, |id, record| {
            let (head, edges): schema::NodeStart = decode_start(record).map_err(Error::damaged)?;
            if !head.is_proved && edges.is_empty() {
                note(id, None);
                return Ok(());
            }
            let task = Task::from_record(head.task)?;
            contents.catalogue.insert(id, Key::of(&task.position));
            let mut is_piece = false;
            if head.is_proved {
                contents.note_proof(id, record);
                let node: schema::Node = decode(record).map_err(Error::damaged)?;
                let source = node.proof.map(|proof| proof.source);
                is_piece = matches!(source, Some(schema::Source::Piece { .. }));
            }
            note(id, head.is_proved.then_some((&task, is_piece)));
            Ok(())
        })?;
        for (_, alternative) in store.all::<schema::Alternative>(ALTERNATIVE)? {
            let node = alternative.0;
            if contents.is_proved.get(node as usize) != Some(&true) {
                return Err(Error::damaged(format!("node {node} is not in the store")));
            }
            contents.note_alternative(alternative);
        }
        for (_, record) in store.all(FAR_PROOF)? {
            contents.far_proofs.add(FarProof::from_record(record)?);
        }
        let no_wins = NoWins::default();
        store.scan(&[NO_WIN], |_, record| {
            let (claim, piece) = decode(record).map_err(Error::damaged)?;
            list_no_win(&no_wins, &claim, piece).map(drop)
        })?;
        Ok(Archive {
            no_wins: Arc::new(no_wins),
            promises: Cache::new(KEPT_PROMISES),
            journal,
            store: RwLock::new(Some(store)),
            contents: RwLock::new(contents),
        })
    }

    /// What was written; it lacks what is only published.
    pub fn with_store<T>(&self, read: impl FnOnce(&Store) -> Result<T, Error>) -> Result<T, Error> {
        read(
            for_reading(&self.store)
                .as_ref()
                .ok_or_else(Error::reloading)?,
        )
    }

    /// Lets go of the store, so that it can be opened anew.
    pub fn close(&self) {
        for_writing(&self.store).take();
    }

    /// Changes have to come in the order in which they were taken.
    pub fn publish(&self, mut changes: Changes) {
        let encoded = |(id, node): NodeChange| match node {
            Some((key, node)) => {
                let is_listed = node.head.is_proved || !node.edges.is_empty();
                (
                    id,
                    is_listed.then_some(key),
                    node.head.is_proved,
                    encode(&node),
                )
            }
            None => (id, None, false, Vec::new()),
        };
        let nodes: Vec<_> = changes.nodes.drain(..).map(encoded).collect();
        let contents = &mut *for_writing(&self.contents);
        for (id, key, is_proved, record) in nodes {
            contents.catalogue.remove(id);
            if let Some(key) = key {
                contents.catalogue.insert(id, key);
            }
            if is_proved {
                contents.note_proof(id, &record);
            }
            contents.published.nodes.insert(id, record);
        }
        for alternative in std::mem::take(&mut changes.alternatives) {
            changes.put(ALTERNATIVE, contents.alternative_count, &alternative);
            contents.note_alternative(alternative);
        }
        for proof in std::mem::take(&mut changes.far_proofs) {
            let index = contents.far_proofs.all().len() as u32;
            changes.put(FAR_PROOF, index, &proof.to_record());
            contents.far_proofs.add(proof);
        }
        contents.published.records.extend(changes.records);
    }

    /// Writes all that is published, after the journal, so that the store is never ahead of that.
    /// One call at a time, and none after one has failed.
    pub fn write(&self) -> Result<(), Error> {
        let unwritten = {
            let contents = &mut *for_writing(&self.contents);
            contents.being_written = Arc::new(std::mem::take(&mut contents.published));
            Arc::clone(&contents.being_written)
        };
        self.journal.sync()?;
        self.with_store(|store| {
            let pages = pages::with_nodes(store, &unwritten.nodes)?;
            store.write_records(pages.iter().chain(&unwritten.records))
        })?;
        for_writing(&self.contents).being_written = Arc::default();
        Ok(())
    }

    pub fn is_proved(&self, id: NodeId) -> bool {
        for_reading(&self.contents).is_proved.get(id as usize) == Some(&true)
    }

    /// All proved nodes have ids below this.
    pub fn proved_limit(&self) -> NodeId {
        for_reading(&self.contents).is_proved.len() as NodeId
    }

    /// What the records of all that is proved take.
    pub fn proved_bytes(&self) -> u64 {
        for_reading(&self.contents).proved_bytes + self.no_wins.count() as u64 * NO_WIN_BYTES
    }

    /// `None` for a free id.
    pub fn record(&self, id: NodeId) -> Result<Option<schema::Node>, Error> {
        let unwritten = {
            let contents = for_reading(&self.contents);
            let layers = [&contents.published, &contents.being_written];
            layers
                .iter()
                .find_map(|layer| layer.nodes.get(&id))
                .cloned()
        };
        let bytes =
            unwritten.map_or_else(|| self.with_store(|store| pages::read(store, id)), Ok)?;
        let record = (!bytes.is_empty()).then(|| decode(&bytes));
        record.transpose().map_err(Error::damaged)
    }

    pub fn node(&self, id: NodeId) -> Result<Option<StoredNode>, Error> {
        let node = |record: schema::Node| {
            let edges = record.edges.into_iter().map(|(edge, _)| edge);
            Ok(StoredNode {
                task: Task::from_record(record.head.task)?,
                edges: Vec::from_record(edges.collect())?,
                proof: Stored::from_record(record.proof)?,
            })
        };
        self.record(id)?.map(node).transpose()
    }

    /// Of a node that is known to be proved.
    pub fn proof(&self, id: NodeId) -> Result<(Task, Proof), Error> {
        let parts = (self.record(id)?).and_then(|node| Some((node.head.task, node.proof?)));
        let (task, proof) = parts.ok_or_else(|| Error::damaged("a proof has a gap"))?;
        Ok((Task::from_record(task)?, Proof::from_record(proof)?))
    }

    pub fn proofs(&self, ids: &[NodeId]) -> Result<Vec<ProvedNode>, Error> {
        ids.iter().map(|&id| Ok((id, self.proof(id)?))).collect()
    }

    /// The nodes of a canonical position that are proved or have edges, and seldom another.
    pub fn candidates(&self, canonical: &Position) -> Vec<NodeId> {
        let key = Key::of(canonical);
        for_reading(&self.contents).catalogue.candidates(key)
    }

    /// `None` unless the node is proved.
    pub fn proved_task(&self, id: NodeId) -> Result<Option<Task>, Error> {
        let record = self.is_proved(id).then(|| self.record(id)).transpose()?;
        (record
            .flatten()
            .map(|node| Task::from_record(node.head.task)))
        .transpose()
    }

    /// The proved node of a canonical task.
    pub fn proof_of(&self, task: &Task) -> Result<Option<(NodeId, Proof)>, Error> {
        for id in self.candidates(&task.position) {
            if self.proved_task(id)?.as_ref() == Some(task) {
                return Ok(Some((id, self.proof(id)?.1)));
            }
        }
        Ok(None)
    }

    /// A node's imported certificates that the graph does not rest on.
    pub fn alternatives(&self, id: NodeId) -> Vec<PieceId> {
        let contents = for_reading(&self.contents);
        contents.alternatives.get(&id).cloned().unwrap_or_default()
    }

    pub fn far_proofs(&self) -> FarProofs {
        for_reading(&self.contents).far_proofs.clone()
    }

    /// The certificates of format 2 of a canonical position.
    pub fn far_pieces(&self, canonical: &Position) -> Vec<PieceId> {
        let contents = for_reading(&self.contents);
        (contents.far_proofs.of(canonical).map(|proof| proof.piece)).collect()
    }
}
