//! The nodes that are in memory: pages of the store, read when they are first needed.
//!
//! A page that cannot be read is a panic, after which the coordinator loads its state anew.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeSet, VecDeque};

use five_migrations::schema::{NODES_A_PAGE, PAGE};
use five_migrations::{decode, encode, key};

use super::{Node, NodeId};
use crate::Error;
use crate::storage::{Changes, Store, Stored};

/// A page in memory takes about so many times its stored size.
const UNPACKING: usize = 8;

struct Page {
    nodes: Vec<Node>,
    bytes: usize,
    /// Whether its bytes count against the limit. They do not while it has to stay.
    is_counted: bool,
    is_recent: Cell<bool>,
}

impl Page {
    fn counted_bytes(&self) -> usize {
        if self.is_counted { self.bytes } else { 0 }
    }
}

pub struct Pages {
    pub store: Store,
    slots: Vec<OnceCell<Box<Page>>>,
    /// The pages in memory, in the order in which they are asked to leave.
    present: RefCell<VecDeque<usize>>,
    bytes: Cell<usize>,
    most_bytes: usize,
    unsaved: BTreeSet<usize>,
    /// Taken for a write that has not ended.
    saving: BTreeSet<usize>,
}

fn place(id: NodeId) -> (usize, usize) {
    (id as usize / NODES_A_PAGE, id as usize % NODES_A_PAGE)
}

fn unpack(record: &[u8]) -> Result<Node, Error> {
    Node::from_record(decode(record).map_err(Error::damaged)?)
}

impl Pages {
    pub fn new(store: Store, nodes: usize, most_bytes: usize) -> Pages {
        let slots = std::iter::repeat_with(OnceCell::new);
        Pages {
            store,
            slots: slots.take(nodes.div_ceil(NODES_A_PAGE)).collect(),
            present: RefCell::default(),
            bytes: Cell::new(0),
            most_bytes,
            unsaved: BTreeSet::new(),
            saving: BTreeSet::new(),
        }
    }

    pub fn get(&self, id: NodeId) -> &Node {
        let (index, at) = place(id);
        &self.page(index).nodes[at]
    }

    pub fn get_mut(&mut self, id: NodeId) -> &mut Node {
        let (index, at) = place(id);
        &mut self.page_mut(index).nodes[at]
    }

    /// Reads a node without keeping its page, so that visitors do not push out the scheduler's.
    pub fn peek<T>(&self, id: NodeId, read: impl FnOnce(&Node) -> T) -> T {
        let (index, at) = place(id);
        match self.slots[index].get() {
            Some(page) => read(&page.nodes[at]),
            None => read(&self.stored(index, |records| unpack(records[at]))),
        }
    }

    pub fn push(&mut self, id: NodeId, node: Node) {
        let (index, at) = place(id);
        if at == 0 {
            let page = self.admit(index, Vec::with_capacity(NODES_A_PAGE), 0);
            self.slots.push(OnceCell::from(page));
        }
        self.page_mut(index).nodes.push(node);
        self.mark_unsaved(id);
    }

    pub fn mark_unsaved(&mut self, id: NodeId) {
        self.unsaved.insert(place(id).0);
    }

    pub fn unsaved(&self) -> usize {
        self.unsaved.len()
    }

    /// The changed pages stay in memory until [`Pages::note_saved`].
    pub fn save(&mut self, changes: &mut Changes) {
        for index in std::mem::take(&mut self.unsaved) {
            let page = self.page_mut(index);
            let nodes = page.nodes.iter();
            let records: Vec<_> = nodes
                .map(|node| serde_bytes::ByteBuf::from(encode(&node.to_record())))
                .collect();
            let value = encode(&records);
            let before = page.counted_bytes();
            (page.bytes, page.is_counted) = (value.len() * UNPACKING, true);
            *self.bytes.get_mut() = self.bytes.get() + value.len() * UNPACKING - before;
            changes.put_bytes(&key(PAGE, index as u32), value);
            self.saving.insert(index);
        }
    }

    pub fn note_saved(&mut self) {
        self.saving.clear();
    }

    /// Drops pages that were not used lately, until the rest fit. Those that hold what the store
    /// does not have stay.
    pub fn trim(&mut self) {
        let (present, bytes) = (self.present.get_mut(), self.bytes.get_mut());
        while *bytes > self.most_bytes
            && let Some(index) = present.pop_front()
            && let Some(page) = self.slots[index].get_mut()
        {
            *bytes -= page.counted_bytes();
            page.is_counted = !page.nodes.iter().any(Node::is_busy)
                && !self.unsaved.contains(&index)
                && !self.saving.contains(&index);
            if page.is_recent.replace(false) || !page.is_counted {
                *bytes += page.counted_bytes();
                present.push_back(index);
            } else {
                self.slots[index].take();
            }
        }
    }

    fn page(&self, index: usize) -> &Page {
        let page = self.slots[index].get_or_init(|| {
            self.stored(index, |records| {
                let bytes: usize = records.iter().map(|record| record.len()).sum();
                let nodes = records.iter().copied().map(unpack);
                Ok(self.admit(index, nodes.collect::<Result<_, _>>()?, bytes * UNPACKING))
            })
        });
        page.is_recent.set(true);
        page
    }

    fn page_mut(&mut self, index: usize) -> &mut Page {
        self.page(index);
        self.slots[index].get_mut().expect("it was just read")
    }

    fn admit(&self, index: usize, nodes: Vec<Node>, bytes: usize) -> Box<Page> {
        self.present.borrow_mut().push_back(index);
        self.bytes.set(self.bytes.get() + bytes);
        let is_recent = Cell::new(true);
        Box::new(Page {
            nodes,
            bytes,
            is_counted: true,
            is_recent,
        })
    }

    fn stored<T>(&self, index: usize, read: impl FnOnce(&[&[u8]]) -> Result<T, Error>) -> T {
        let value = self.store.get(&key(PAGE, index as u32));
        let result = value
            .and_then(|value| read(&decode::<Vec<&[u8]>>(value.as_ref()).map_err(Error::damaged)?));
        result.unwrap_or_else(|error| panic!("cannot read page {index} of the graph: {error}"))
    }
}
