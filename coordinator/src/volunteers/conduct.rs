//! Admitting workers, and what follows from their offences.

use std::time::{Duration, Instant};

use five_protocol::{MAX_NAME_BYTES, WorkerId};
use tracing::warn;

use super::account::{Account, STRIKES_TO_BAR};
use super::accounts::Accounts;
use crate::error::Error;

/// So many overturned costs discredit a worker, where two that hold make up for one.
const MAX_DISCREDIT: f32 = 3.0;
const CREDIT_PER_COST: f32 = 0.5;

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

/// What has to follow from an offence.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sanction {
    None,
    DropHints,
    Bar,
}

impl Accounts {
    /// The journal is not told, or a worker could fill it with names.
    pub fn rename(&mut self, worker: WorkerId, name: &str) -> Result<(), Error> {
        let record = &self.admitted(worker)?.record;
        if record.name != name {
            ensure_showable(name)?;
            let token_hash = record.token_hash;
            self.enrol(worker, token_hash, name.to_owned());
        }
        Ok(())
    }

    pub fn identify(&mut self, token_hash: &[u8; 32], now: Instant) -> Result<WorkerId, Error> {
        let worker = self.with_token(token_hash).ok_or(Error::Stranger)?;
        self.admitted(worker)?.last_seen = Some(now);
        Ok(worker)
    }

    /// The account of a worker that is not barred.
    pub fn admitted(&mut self, worker: WorkerId) -> Result<&mut Account, Error> {
        match self.get(worker) {
            None => Err(Error::Stranger),
            Some(account) if account.record.is_barred => Err(Error::Barred),
            Some(account) => Ok(account),
        }
    }

    pub fn punish(&mut self, worker: WorkerId, offence: Offence) -> Sanction {
        let account = self.change(worker);
        let Some(account) = account.filter(|account| !account.record.is_barred) else {
            return Sanction::None;
        };
        let was_suspect = account.is_suspect();
        account.record.strikes += offence.strikes();
        (account.record.streak, account.record.confirmed) = (0, 0);
        let name = &account.record.name;
        if account.record.strikes >= STRIKES_TO_BAR {
            warn!(?offence, "barred worker {} ({name:?})", worker.0);
            Sanction::Bar
        } else if account.is_suspect() && !was_suspect {
            warn!(?offence, "throttled worker {} ({name:?})", worker.0);
            // It was credited for hints that are no longer believed.
            account.search_time = Duration::ZERO;
            Sanction::DropHints
        } else {
            Sanction::None
        }
    }

    /// One report can hold hundreds of false costs: too many to put right one by one.
    pub fn note_test(&mut self, worker: WorkerId, is_overturned: bool) -> Sanction {
        let Some(account) = self.get(worker) else {
            return Sanction::None;
        };
        let change = if is_overturned { 1.0 } else { -CREDIT_PER_COST };
        account.discredit = (account.discredit + change).max(0.0);
        if account.discredit < MAX_DISCREDIT {
            return Sanction::None;
        }
        account.discredit = 0.0;
        warn!(
            "dropped the hints of worker {} ({:?}): its costs are far too high",
            worker.0, account.record.name
        );
        (self.punish(worker, Offence::Contradicted)).max(Sanction::DropHints)
    }
}
