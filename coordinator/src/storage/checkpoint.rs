//! Between the state in memory and the store.

use std::sync::Arc;

use five_migrations::schema::{self, CHECKPOINT, Checkpoint};
use five_migrations::{decode, encode};

use super::frames::Damage;
use super::{Changes, Journal, Store};
use crate::far_proofs::FarProofs;
use crate::graph::Graph;
use crate::history::History;
use crate::schedule::Leases;
use crate::state::{Alternative, State};
use crate::steering::Steering;
use crate::targets::Targets;
use crate::totals::Totals;
use crate::trust::Accounts;
use crate::{Error, Settings};

pub fn last(store: &Store) -> Result<Checkpoint, Error> {
    decode(store.get(CHECKPOINT)?.as_ref()).map_err(Error::damaged)
}

pub fn passed_damage(store: &Store) -> Result<Damage, Error> {
    let mut passed = Damage::new();
    store.scan(schema::PASSED_DAMAGE, |_, value| {
        passed = decode(value).map_err(Error::damaged)?;
        Ok(())
    })?;
    Ok(passed)
}

impl State {
    /// The state at the store's checkpoint. It is not settled.
    pub fn load(store: Store, journal: Arc<Journal>, settings: &Settings) -> Result<State, Error> {
        let checkpoint = last(&store)?;
        let (targets, totals) = (Targets::load(&store)?, Totals::load(&store)?);
        let alternatives = store
            .all::<schema::Alternative>(schema::ALTERNATIVE)?
            .into_iter();
        let alternatives: Vec<Alternative> = alternatives
            .map(|(_, (node, piece))| Alternative { node, piece })
            .collect();
        let accounts = Accounts::new(store.all(schema::ACCOUNT)?, checkpoint.next_worker);
        let steering = Steering::new(store.all(schema::ORDER)?)?;
        let far_proofs = FarProofs::load(&store)?;
        let history = History::load(&store)?;
        let mut graph = Graph::open(store, settings.graph_cache_mb << 20)?;
        let mut named = targets
            .added()
            .flat_map(|target| target.goals)
            .chain(alternatives.iter().map(|other| other.node))
            .chain(checkpoint.stale.iter().copied());
        if let Some(id) = named.find(|&id| id as usize >= graph.len()) {
            return Err(Error::damaged(format!("node {id} is missing")));
        }
        drop(named);
        checkpoint.stale.iter().for_each(|&id| graph.mark_stale(id));
        let mut state = State {
            settings: settings.clone(),
            journal,
            epoch: fastrand::u64(..),
            graph,
            saved_alternatives: alternatives.len(),
            targets,
            alternatives,
            far_proofs,
            steering,
            history,
            accounts,
            leases: Leases::new(checkpoint.next_job),
            doubts: Default::default(),
            rivalries: Default::default(),
            last_vetting: None,
            backlog: 0,
            totals,
            rng: fastrand::Rng::with_seed(settings.seed),
        };
        state.mark_ways();
        state.mark_hints();
        Ok(state)
    }

    /// All that changed since the last call, for a state that holds the journal up to `applied`. If
    /// they cannot be written, this state must never be saved again.
    pub fn take_changes(&mut self, applied: u64, recheck_until: u64) -> Changes {
        let mut changes = Changes::default();
        self.graph.pages.save(&mut changes);
        self.accounts.save(&mut changes);
        self.steering.save(&mut changes);
        self.far_proofs.save(&mut changes);
        self.history.save(&mut changes);
        self.targets.save(&mut changes);
        self.totals.save(&mut changes);
        for (index, other) in (0..).zip(&self.alternatives).skip(self.saved_alternatives) {
            changes.put(schema::ALTERNATIVE, index, &(other.node, other.piece));
        }
        self.saved_alternatives = self.alternatives.len();
        let checkpoint = Checkpoint {
            applied,
            recheck_until,
            next_job: self.leases.next_job(),
            next_worker: self.accounts.next_id(),
            stale: self.graph.unsettled(),
        };
        changes.put_bytes(CHECKPOINT, encode(&checkpoint));
        changes
    }

    /// Saves a state that nothing else uses yet.
    pub fn save(&mut self, applied: u64, recheck_until: u64) -> Result<(), Error> {
        let changes = self.take_changes(applied, recheck_until);
        self.journal.sync()?;
        self.graph.pages.store.write(changes)?;
        self.graph.pages.note_saved();
        self.graph.pages.trim();
        Ok(())
    }
}
