//! The registered workers.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

use five_migrations::schema;
use five_protocol::WorkerId;

use super::account::Account;
use crate::error::Error;
use crate::storage::{Changes, Store};

/// Beyond these, a new worker takes the place of the oldest that has proved nothing.
const MAX_ACCOUNTS: usize = 200_000;

pub struct Accounts {
    all: BTreeMap<WorkerId, Account>,
    by_token: HashMap<[u8; 32], WorkerId>,
    unsaved: BTreeSet<WorkerId>,
    next_id: u32,
}

impl Accounts {
    pub fn load(store: &Store) -> Result<Accounts, Error> {
        let (mut all, mut by_token) = (BTreeMap::new(), HashMap::new());
        for (id, record) in store.all::<schema::Account>(schema::ACCOUNT)? {
            by_token.insert(record.token_hash, WorkerId(id));
            all.insert(WorkerId(id), Account::new(record));
        }
        for (id, millis) in store.all(schema::SEARCH_TIME)? {
            if let Some(account) = all.get_mut(&WorkerId(id)) {
                account.search_time = Duration::from_millis(millis);
            }
        }
        Ok(Accounts {
            all,
            by_token,
            unsaved: BTreeSet::new(),
            next_id: store.checkpoint()?.next_worker,
        })
    }

    pub fn next_id(&self) -> u32 {
        self.next_id
    }

    pub fn iter(&self) -> impl Iterator<Item = (WorkerId, &Account)> {
        self.all.iter().map(|(&worker, account)| (worker, account))
    }

    pub fn name(&self, worker: WorkerId) -> Option<&str> {
        Some(&self.all.get(&worker)?.record.name)
    }

    pub fn with_token(&self, token_hash: &[u8; 32]) -> Option<WorkerId> {
        self.by_token.get(token_hash).copied()
    }

    /// For what is not stored.
    pub fn get(&mut self, worker: WorkerId) -> Option<&mut Account> {
        self.all.get_mut(&worker)
    }

    pub fn change(&mut self, worker: WorkerId) -> Option<&mut Account> {
        self.unsaved.insert(worker);
        self.get(worker)
    }

    /// Makes an account, or renames it.
    pub fn enrol(&mut self, worker: WorkerId, token_hash: [u8; 32], name: String) {
        if self.all.len() >= MAX_ACCOUNTS && !self.all.contains_key(&worker) {
            self.drop_oldest_idler();
        }
        let account = self
            .all
            .entry(worker)
            .or_insert_with(|| Account::new(Default::default()));
        (account.record.token_hash, account.record.name) = (token_hash, name);
        self.by_token.insert(token_hash, worker);
        self.unsaved.insert(worker);
        self.next_id = self.next_id.max(worker.0 + 1);
    }

    pub fn save(&mut self, changes: &mut Changes) {
        for worker in std::mem::take(&mut self.unsaved) {
            let Some(account) = self.all.get(&worker) else {
                changes.remove(schema::ACCOUNT, worker.0);
                changes.remove(schema::SEARCH_TIME, worker.0);
                continue;
            };
            let millis = account.search_time.as_millis() as u64;
            changes.put(schema::ACCOUNT, worker.0, &account.record);
            changes.put(schema::SEARCH_TIME, worker.0, &millis);
        }
    }

    fn drop_oldest_idler(&mut self) {
        let idler = self.iter().find(|(_, account)| account.record.proofs == 0);
        if let Some((worker, token_hash)) =
            idler.map(|(worker, account)| (worker, account.record.token_hash))
        {
            self.all.remove(&worker);
            self.by_token.remove(&token_hash);
            self.unsaved.insert(worker);
        }
    }
}
