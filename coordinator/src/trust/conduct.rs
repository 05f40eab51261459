//! Admitting workers, and what follows from their offences.

use std::time::Instant;

use five_migrations::schema::Entry;
use five_protocol::{MAX_NAME_BYTES, WorkerId};
use tracing::warn;

use super::accounts::STRIKES_TO_BAR;
use super::{Account, hash_of};
use crate::Error;
use crate::schedule::policy::{LEAST_SHARE, UNSEEN_ESTIMATE, UNSEEN_PASS_SHARE};
use crate::state::State;

/// So many overturned costs discredit a worker, where two that hold make up for one.
const MOST_DISCREDIT: f32 = 3.0;
const CREDIT_A_COST: f32 = 0.5;

#[derive(Clone, Copy, Debug)]
pub enum Offence {
    WrongProof,
    /// Findings that no search makes.
    Nonsense,
    /// Hints that a search of the coordinator belies.
    Worthless,
    /// A proof that takes too long to check.
    OverBudget,
    /// Another worker has proved what this one called hopeless, or others keep finding its costs
    /// far too high.
    Contradicted,
}

impl Offence {
    /// The likelier an honest worker is to commit it, the less it counts.
    fn strikes(self) -> f32 {
        match self {
            Offence::WrongProof | Offence::Nonsense => 4.5,
            Offence::Worthless => 2.5,
            Offence::OverBudget => 1.5,
            Offence::Contradicted => 1.0,
        }
    }
}

pub fn ensure_showable(name: &str) -> Result<(), Error> {
    let reverses_text =
        |letter| matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if name.len() > MAX_NAME_BYTES {
        Err(Error::refused(format!(
            "the name is longer than {MAX_NAME_BYTES} bytes"
        )))
    } else if name
        .chars()
        .any(|letter| letter.is_control() || reverses_text(letter))
    {
        Err(Error::refused("the name has a control character"))
    } else {
        Ok(())
    }
}

impl State {
    pub fn register(&mut self, token: &str, name: String) -> Result<WorkerId, Error> {
        ensure_showable(&name)?;
        let (id, token_hash) = (self.accounts.next_id(), hash_of(token));
        self.accounts.enrol(WorkerId(id), token_hash, name.clone());
        self.journal.append(&Entry::Worker {
            id,
            token_hash,
            name,
        });
        Ok(WorkerId(id))
    }

    /// The journal is not told, or a worker could fill it with names.
    pub fn rename(&mut self, worker: WorkerId, name: &str) -> Result<(), Error> {
        let record = &self.admitted(worker)?.record;
        if record.name != name {
            ensure_showable(name)?;
            let token_hash = record.token_hash;
            self.accounts.enrol(worker, token_hash, name.to_owned());
        }
        Ok(())
    }

    pub fn identify(&mut self, token_hash: &[u8; 32], now: Instant) -> Result<WorkerId, Error> {
        let worker = self
            .accounts
            .with_token(token_hash)
            .ok_or(Error::Stranger)?;
        self.admitted(worker)?.last_seen = Some(now);
        Ok(worker)
    }

    /// The account of a worker that is not barred.
    pub fn admitted(&mut self, worker: WorkerId) -> Result<&mut Account, Error> {
        match self.accounts.get(worker) {
            None => Err(Error::Stranger),
            Some(account) if account.record.is_barred => Err(Error::Barred),
            Some(account) => Ok(account),
        }
    }

    pub fn punish(&mut self, worker: WorkerId, offence: Offence) {
        let account = self.accounts.change(worker);
        let Some(account) =
            account.filter(|account| !self.settings.trusts_hints && !account.record.is_barred)
        else {
            return;
        };
        let was_suspect = account.is_suspect();
        account.record.strikes += offence.strikes();
        (account.record.streak, account.record.confirmed) = (0, 0);
        if account.record.strikes >= STRIKES_TO_BAR {
            warn!(
                ?offence,
                "barred worker {} ({:?})", worker.0, account.record.name
            );
            self.bar(worker, true);
        } else if account.is_suspect() && !was_suspect {
            warn!(
                ?offence,
                "throttled worker {} ({:?})", worker.0, account.record.name
            );
            self.forget_hints(worker);
        }
    }

    /// One report can hold hundreds of false costs: too many to put right one by one.
    pub fn note_test(&mut self, worker: WorkerId, is_overturned: bool) {
        let Some(account) = self.accounts.get(worker) else {
            return;
        };
        let change = if is_overturned { 1.0 } else { -CREDIT_A_COST };
        account.discredit = (account.discredit + change).max(0.0);
        if account.discredit >= MOST_DISCREDIT {
            account.discredit = 0.0;
            warn!(
                "dropped the hints of worker {} ({:?}): its costs are far too high",
                worker.0, account.record.name
            );
            self.forget_hints(worker);
            self.punish(worker, Offence::Contradicted);
        }
    }

    /// Bars a worker, or pardons it.
    pub fn bar(&mut self, worker: WorkerId, is_barred: bool) {
        self.journal.append(&Entry::Bar {
            worker: worker.0,
            is_barred,
        });
        self.note_bar(worker, is_barred);
    }

    /// Like [`State::bar`], for one that the journal has.
    pub fn note_bar(&mut self, worker: WorkerId, is_barred: bool) {
        let Some(account) = self.accounts.change(worker) else {
            return;
        };
        account.record.is_barred = is_barred;
        if !is_barred {
            (account.record.strikes, account.silences) = (0.0, 0.0);
            return;
        }
        if let Some(job) = account.job.take() {
            self.leases.end(&mut self.graph, job);
        }
        self.forget_hints(worker);
    }

    /// Makes all that a worker has touched look new, so that it is handed out again. Proofs stay, and
    /// so does what others have found below.
    fn forget_hints(&mut self, worker: WorkerId) {
        let graph = &mut self.graph;
        let touched = graph.written_by(worker);
        for &id in &touched {
            for edge in graph[id].edges.clone() {
                if !graph.is_proved(edge.child) && graph[edge.child].author == Some(worker) {
                    graph.unlink(id, edge.child);
                }
            }
        }
        for id in touched {
            let below = graph[id].edges.iter().map(|edge| graph[edge.child].ants);
            let ants = below.fold(0, u64::saturating_add);
            graph.set_author(id, None);
            let node = &mut graph[id];
            (node.estimate, node.ants, node.trail) = (UNSEEN_ESTIMATE, ants, ants as f32);
            (node.is_listed, node.is_resumable) = (false, false);
            for edge in &mut node.edges {
                edge.share = edge.step.map_or(UNSEEN_PASS_SHARE, |_| LEAST_SHARE);
            }
        }
    }
}
