//! One campaign: its terms, its positions and how far it has come.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use five_game::Outcome;
use five_migrations::schema::{CAMPAIGN, CAMPAIGN_TERMS, CampaignTerms, SWEEP, Sweep};
use serde::Serialize;
use tokio::sync::watch;
use utoipa::ToSchema;

use super::family::Positions;
use crate::error::Error;
use crate::locks::locked;
use crate::storage::Store;
use crate::tasks::next_budget;

pub struct Campaign {
    pub id: u32,
    /// Of its entry in the journal.
    pub offset: u64,
    pub terms: watch::Sender<CampaignTerms>,
    /// Its kind and its positions once they are listed, or why they cannot be.
    listing: OnceLock<Result<(&'static str, Arc<Positions>), String>>,
    pub progress: Mutex<Progress>,
}

#[derive(Default)]
pub struct Progress {
    pub sweep: Sweep,
    /// For each position.
    pub outcomes: Vec<Option<Outcome>>,
    /// Black's wins, White's, and the draws.
    counts: [usize; 3],
    /// Whether all positions have been looked up since the start.
    pub is_counted: bool,
}

/// `finished` has settled every position, or given each the longest job.
#[derive(Clone, Copy, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum CampaignState {
    Open,
    Paused,
    Finished,
    Failed,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Campaign)]
pub struct CampaignStatus {
    pub id: u32,
    pub name: String,
    /// `openings`, `fifths` or `games`; null for a moment after a start.
    pub kind: Option<&'static str>,
    pub state: CampaignState,
    pub failure: Option<String>,
    pub positions: usize,
    /// Those with a verdict: `black`, `white` and `drawn` together.
    pub settled: usize,
    pub black: usize,
    pub white: usize,
    pub drawn: usize,
    /// False while the verdicts are being counted after a start, so that there may be more.
    pub is_counted: bool,
    /// What each side of an open position gets in this round, and how many positions the round has passed.
    pub round_seconds: f64,
    pub round_positions: usize,
    pub cpu_seconds: f64,
}

impl Progress {
    pub fn settle(&mut self, index: usize, outcome: Outcome) {
        if self.outcomes[index].replace(outcome).is_none() {
            self.counts[outcome.winner().map_or(2, |winner| winner as usize)] += 1;
        }
    }

    /// `None` once the last round is over.
    pub fn budget(&self, longest: Duration) -> Option<Duration> {
        let done = Duration::from_millis(self.sweep.done_millis);
        let is_settled =
            !self.outcomes.is_empty() && self.counts.iter().sum::<usize>() == self.outcomes.len();
        (done < longest && !is_settled).then(|| next_budget(done).min(longest))
    }
}

impl Campaign {
    pub fn new(id: u32, offset: u64, terms: CampaignTerms, sweep: Sweep) -> Campaign {
        Campaign {
            id,
            offset,
            terms: watch::Sender::new(terms),
            listing: OnceLock::new(),
            progress: Mutex::new(Progress {
                sweep,
                ..Progress::default()
            }),
        }
    }

    /// Takes its kind and its positions from `list`, unless it has them.
    pub fn list(
        &self,
        list: impl FnOnce() -> Result<(&'static str, Positions), String>,
    ) -> Option<Arc<Positions>> {
        self.listing.get_or_init(|| {
            let (kind, positions) = list()?;
            locked(&self.progress).outcomes = vec![None; positions.len()];
            Ok((kind, Arc::new(positions)))
        });
        self.positions()
    }

    pub fn positions(&self) -> Option<Arc<Positions>> {
        Some(Arc::clone(&self.listing.get()?.as_ref().ok()?.1))
    }

    /// `longest` is the budget of the longest job.
    pub fn status(&self, longest: Duration) -> CampaignStatus {
        let (terms, listing) = (self.terms.borrow().clone(), self.listing.get());
        let progress = locked(&self.progress);
        let (budget, [black, white, drawn]) = (progress.budget(longest), progress.counts);
        let failure = listing.and_then(|listing| listing.as_ref().err()).cloned();
        CampaignStatus {
            id: self.id,
            name: terms.name,
            kind: listing.and_then(|listing| Some(listing.as_ref().ok()?.0)),
            state: match budget {
                _ if failure.is_some() => CampaignState::Failed,
                None => CampaignState::Finished,
                Some(_) if terms.is_paused => CampaignState::Paused,
                Some(_) => CampaignState::Open,
            },
            failure,
            positions: progress.outcomes.len(),
            settled: black + white + drawn,
            black,
            white,
            drawn,
            is_counted: progress.is_counted,
            round_seconds: budget.unwrap_or_default().as_secs_f64(),
            round_positions: progress.sweep.next as usize,
            cpu_seconds: progress.sweep.cpu_millis as f64 / 1000.0,
        }
    }
}

impl CampaignStatus {
    pub fn is_open(&self) -> bool {
        self.state == CampaignState::Open
    }
}

/// With the removed ones, whose ids are not used again.
pub type Campaigns = BTreeMap<u32, Arc<Campaign>>;

pub fn load_campaigns(store: &Store) -> Result<Campaigns, Error> {
    let mut terms = HashMap::<u32, CampaignTerms>::from_iter(store.all(CAMPAIGN_TERMS)?);
    let mut sweeps = HashMap::<u32, _>::from_iter(store.all(SWEEP)?);
    let campaign = |(id, offset)| {
        let terms = terms
            .remove(&id)
            .ok_or_else(|| Error::damaged("a campaign has no terms"))?;
        let sweep = sweeps.remove(&id).unwrap_or_default();
        Ok((id, Arc::new(Campaign::new(id, offset, terms, sweep))))
    };
    store.all(CAMPAIGN)?.into_iter().map(campaign).collect()
}
