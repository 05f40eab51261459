//! The store's pages of nodes. An empty record stands for an id that is free.

use std::collections::BTreeMap;

use five_migrations::schema::{NODES_A_PAGE, PAGE};
use five_migrations::{decode, encode, key};
use serde_bytes::Bytes;

use super::changes::Records;
use super::store::Store;
use crate::error::Error;
use crate::graph::NodeId;

fn place(id: NodeId) -> ([u8; 5], usize) {
    let size = NODES_A_PAGE as NodeId;
    (key(PAGE, id / size), (id % size) as usize)
}

fn records(page: &[u8]) -> Result<Vec<&[u8]>, Error> {
    decode(page).map_err(Error::damaged)
}

pub fn read(store: &Store, id: NodeId) -> Result<Vec<u8>, Error> {
    let (key, at) = place(id);
    let Some(page) = store.get(&key)? else {
        return Ok(Vec::new());
    };
    let record = records(page.as_ref())?.get(at).copied();
    Ok(record.unwrap_or_default().to_vec())
}

/// Shows `visit` the record of each id that is in use.
pub fn scan(
    store: &Store,
    mut visit: impl FnMut(NodeId, &[u8]) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut first = 0;
    store.scan(&[PAGE], |key, page| {
        let records = records(page)?;
        if key != place(first).0 || records.len() > NODES_A_PAGE {
            return Err(Error::damaged(format!("node {first} is missing")));
        }
        for (id, record) in (first..).zip(records) {
            if !record.is_empty() {
                visit(id, record)?;
            }
        }
        first += NODES_A_PAGE as NodeId;
        Ok(())
    })
}

/// The stored pages with these nodes in place of theirs.
pub fn with_nodes(store: &Store, nodes: &BTreeMap<NodeId, Vec<u8>>) -> Result<Records, Error> {
    let (mut pages, mut nodes) = (Records::new(), nodes.iter().peekable());
    while let Some(key) = nodes.peek().map(|&(&id, _)| place(id).0) {
        let old = store.get(&key)?;
        let mut page = (old.as_ref()).map_or(Ok(Vec::new()), |old| records(old.as_ref()))?;
        while let Some((&id, record)) = nodes.next_if(|&(&id, _)| place(id).0 == key) {
            let at = place(id).1;
            page.resize(page.len().max(at + 1), &[]);
            page[at] = record;
        }
        let page: Vec<&Bytes> = page.into_iter().map(Bytes::new).collect();
        pages.insert(key.to_vec(), Some(encode(&page)));
    }
    Ok(pages)
}
