//! Between the scheduler and the store.

use std::sync::Arc;
use std::time::Instant;

use five_migrations::encode;
use five_migrations::schema::{self, CHECKPOINT, Checkpoint};

use super::history::History;
use super::leases::Leases;
use super::state::{Collection, Scheduler};
use super::steering::Steering;
use super::targets::Targets;
use super::totals::Totals;
use crate::error::Error;
use crate::estimates::Colony;
use crate::estimates::collection::Room;
use crate::graph::{FarProofs, NoWins, NodeId};
use crate::settings::Settings;
use crate::storage::{Appender, Changes};
use crate::volunteers::Accounts;

/// The store's records, but for those of nodes.
pub struct Saved {
    pub checkpoint: Checkpoint,
    pub targets: Vec<(u32, schema::Target)>,
    pub ledgers: Vec<(u32, schema::Ledger)>,
    pub orders: Vec<(u32, Option<schema::Order>)>,
    pub history: Vec<schema::Sample>,
    pub totals: schema::Totals,
    pub accounts: Accounts,
    pub far_proofs: FarProofs,
    pub no_wins: Arc<NoWins>,
}

impl Saved {
    /// The nodes that have to be held.
    pub fn goals(&self) -> Vec<NodeId> {
        (self.targets.iter().flat_map(|(_, (.., goals))| *goals)).collect()
    }
}

impl Scheduler {
    /// As it was at the checkpoint. It is not settled.
    pub fn new(
        saved: Saved,
        (mut colony, room): (Colony, Room),
        journal: Appender,
        settings: &Settings,
    ) -> Result<Scheduler, Error> {
        for id in saved.checkpoint.stale {
            if colony.graph().get(id).is_some() {
                colony.mark_stale(id);
            }
        }
        let mut scheduler = Scheduler {
            settings: settings.clone(),
            journal,
            epoch: fastrand::u64(..),
            last_collection: Collection {
                rest_until: Instant::now(),
                open_nodes: colony.graph().open(),
                ended_targets: 0,
            },
            colony,
            room,
            far_proofs: saved.far_proofs,
            no_wins: saved.no_wins,
            changes: Changes::default(),
            targets: Targets::new(saved.targets, saved.ledgers)?,
            steering: Steering::new(saved.orders)?,
            accounts: saved.accounts,
            leases: Leases::new(saved.checkpoint.next_job),
            probes: Default::default(),
            second_opinions: Default::default(),
            rivalries: Default::default(),
            unvetted: Default::default(),
            last_vetting: None,
            backlog: 0,
            history: History::new(saved.history),
            totals: Totals::new(saved.totals, Instant::now()),
            rng: fastrand::Rng::with_seed(settings.seed),
        };
        for id in Vec::from_iter(scheduler.targets.added().map(|target| target.id)) {
            scheduler.weigh_claims(id);
        }
        scheduler.last_collection.ended_targets = scheduler.ended_targets();
        scheduler.mark_ways();
        scheduler.mark_hints();
        Ok(scheduler)
    }

    /// For one that takes the place of another in the same process.
    pub fn succeed(&mut self, old: Succession) {
        self.totals = old.0;
    }

    pub fn into_succession(self) -> Succession {
        Succession(self.totals)
    }

    /// All that changed since the last call. They have to be published before the next.
    pub fn take_changes(&mut self) -> Changes {
        self.take_changes_at(self.journal.end(), 0)
    }

    /// The same during a replay, which has come to `applied` in the journal.
    pub fn take_changes_at(&mut self, applied: u64, recheck_until: u64) -> Changes {
        let mut changes = std::mem::take(&mut self.changes);
        self.colony.save(&mut changes);
        self.accounts.save(&mut changes);
        self.steering.save(&mut changes);
        self.history.save(&mut changes);
        self.targets.save(&mut changes);
        self.totals.save(&mut changes);
        let checkpoint = Checkpoint {
            applied,
            recheck_until,
            next_job: self.leases.next_job(),
            next_worker: self.accounts.next_id(),
            stale: self.colony.unsettled(),
        };
        changes.put_bytes(CHECKPOINT, encode(&checkpoint));
        changes
    }
}

/// What outlasts a new load.
pub struct Succession(Totals);
