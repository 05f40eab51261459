//! Records that are written together or not at all.

use std::collections::BTreeMap;

use five_migrations::{encode, key, schema};
use serde::Serialize;

use crate::graph::{FarProof, Key, NodeId, PieceId};

/// `None` removes a record.
pub(super) type Records = BTreeMap<Vec<u8>, Option<Vec<u8>>>;

/// `None` frees the id.
pub(super) type NodeChange = (NodeId, Option<(Key, Box<schema::Node>)>);

#[derive(Default)]
pub struct Changes {
    pub(super) records: Records,
    /// They are encoded by the writer, which has more time than the scheduler.
    pub(super) nodes: Vec<NodeChange>,
    /// New imported certificates for nodes that had a proof already.
    pub alternatives: Vec<(NodeId, PieceId)>,
    pub far_proofs: Vec<FarProof>,
}

impl Changes {
    pub fn put(&mut self, prefix: u8, index: u32, record: &impl Serialize) {
        self.put_bytes(&key(prefix, index), encode(record));
    }

    pub fn put_bytes(&mut self, key: &[u8], value: Vec<u8>) {
        self.records.insert(key.to_vec(), Some(value));
    }

    pub fn remove(&mut self, prefix: u8, index: u32) {
        self.records.insert(key(prefix, index).to_vec(), None);
    }

    pub fn put_node(&mut self, id: NodeId, key: Key, node: schema::Node) {
        self.nodes.push((id, Some((key, Box::new(node)))));
    }

    pub fn remove_node(&mut self, id: NodeId) {
        self.nodes.push((id, None));
    }
}
