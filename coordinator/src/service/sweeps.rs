//! Goes through a campaign's positions round after round, and counts their verdicts.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use five_game::{Outcome, Position};
use five_migrations::schema::{Entry, SWEEP, Sweep};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::time::{sleep, timeout};
use tracing::{info, warn};

use super::attempts::{Costs, Sponsor};
use super::coordinator::Coordinator;
use crate::agenda::{Campaign, Family, Positions};
use crate::error::Error;
use crate::locks::locked;
use crate::scheduler::{Probed, Queue};
use crate::storage::{Changes, Stored};
use crate::tasks::{ants_in, goal, next_budget};

/// So many positions wait for a worker, beside two for each job that runs.
const MIN_WINDOW: usize = 16;
const RETRY_PAUSE: Duration = Duration::from_secs(1);
/// Positions may be settled from elsewhere, so they are counted again after this long, and after so
/// many times what a count takes, for each campaign that there is.
const MIN_COUNT_PAUSE: Duration = Duration::from_secs(2);
const COUNT_PAUSE_FACTOR: u32 = 30;
const POSITIONS_PER_LOOK_UP: usize = 256;
/// A win sits a round out if it is thought to need more than so many times the round's budget.
const REACH_FACTOR: f32 = 10.0;

struct OnCampaign<'a> {
    campaign: &'a Campaign,
    /// The ants of the costliest win that this round tries.
    reach: f32,
}

impl Sponsor for OnCampaign<'_> {
    fn allow(&self, budget: Duration) -> Option<(Duration, Queue)> {
        Some((budget, Queue::Campaign(self.campaign.id)))
    }

    fn is_in_reach(&self, cost: f32) -> bool {
        cost <= self.reach
    }

    fn book(&self, probed: &Probed) {
        locked(&self.campaign.progress).sweep.cpu_millis += probed.used.as_millis() as u64;
    }
}

impl Coordinator {
    /// Runs until it is dropped.
    pub(super) async fn see_to_campaign(self: Arc<Self>, campaign: Arc<Campaign>) {
        let own = Arc::clone(&campaign);
        if let Ok(Some(positions)) = self.blocking(move |it| Ok(it.list_positions(&own))).await {
            tokio::join!(
                self.keep_count(&campaign),
                self.keep_sweeping(&campaign, &positions)
            );
        }
    }

    /// `None` if its entry is damaged.
    pub(super) fn list_positions(&self, campaign: &Campaign) -> Option<Arc<Positions>> {
        campaign.list(|| {
            self.positions_at(campaign.offset)
                .map_err(|cause| cause.to_string())
        })
    }

    fn positions_at(&self, offset: u64) -> Result<(&'static str, Positions), Error> {
        let Entry::Campaign { family, .. } = self.journal.entry(offset)? else {
            return Err(Error::damaged("a campaign is not in the journal"));
        };
        let family = Family::from_record(family)?;
        Ok((family.kind(), family.positions()?))
    }

    /// Notes the stored verdicts of the open positions in `range`.
    async fn look_up(
        self: &Arc<Self>,
        campaign: &Arc<Campaign>,
        range: Range<usize>,
    ) -> Result<(), Error> {
        let campaign = Arc::clone(campaign);
        let look_up = self.blocking(move |coordinator| {
            let (view, positions) = (coordinator.view(), campaign.positions().unwrap_or_default());
            for index in range.filter(|&index| locked(&campaign.progress).outcomes[index].is_none())
            {
                let (game, moves) = positions.line(index);
                if let Some(outcome) = view.verdict(view.survey(game, moves)?)?.outcome() {
                    locked(&campaign.progress).settle(index, outcome);
                }
            }
            Ok(())
        });
        look_up.await
    }

    async fn keep_count(self: &Arc<Self>, campaign: &Arc<Campaign>) {
        let (mut terms, mut counted_at) = (campaign.terms.subscribe(), None);
        let count = locked(&campaign.progress).outcomes.len();
        loop {
            let (started, proofs) = (Instant::now(), Some(self.archive().proved_bytes()));
            for start in (0..count)
                .step_by(POSITIONS_PER_LOOK_UP)
                .filter(|_| proofs != counted_at)
            {
                let range = start..count.min(start + POSITIONS_PER_LOOK_UP);
                while self.look_up(campaign, range.clone()).await.is_err() {
                    sleep(RETRY_PAUSE).await;
                }
            }
            (counted_at, locked(&campaign.progress).is_counted) = (proofs, true);
            let factor = COUNT_PAUSE_FACTOR * self.listed_campaigns().len() as u32;
            let pause = MIN_COUNT_PAUSE.max(started.elapsed() * factor);
            drop(timeout(pause, terms.changed()).await);
        }
    }

    async fn keep_sweeping(self: &Arc<Self>, campaign: &Arc<Campaign>, positions: &Positions) {
        let (mut terms, mut costs) = (
            campaign.terms.subscribe(),
            vec![Costs::default(); positions.len()],
        );
        loop {
            drop(terms.wait_for(|terms| !terms.is_paused).await);
            let Some(budget) = locked(&campaign.progress).budget(self.settings.job_budget) else {
                // For a last count.
                campaign.terms.send_modify(|_| {});
                return info!("campaign {} is finished", campaign.id);
            };
            let paused = async { drop(terms.wait_for(|terms| terms.is_paused).await) };
            let round = tokio::select! {
                round = self.sweep(campaign, positions, &mut costs, budget) => round,
                () = paused => Ok(()),
            };
            if let Err(cause) = round {
                if !matches!(cause, Error::Unavailable(_)) {
                    warn!("campaign {}: {cause}", campaign.id);
                }
                sleep(RETRY_PAUSE).await;
            }
        }
    }

    /// The rest of a round.
    async fn sweep(
        self: &Arc<Self>,
        campaign: &Arc<Campaign>,
        positions: &Positions,
        costs: &mut [Costs],
        budget: Duration,
    ) -> Result<(), Error> {
        let mut next = locked(&campaign.progress).sweep.next as usize;
        let (mut visits, mut unfinished) = (FuturesUnordered::new(), BTreeSet::new());
        loop {
            let jobs = self
                .scheduler
                .ask(|scheduler| scheduler.running_jobs())
                .await?;
            while next < positions.len() && visits.len() < MIN_WINDOW + 2 * jobs {
                let (index, mut own) = (next, costs[next]);
                next += 1;
                if locked(&campaign.progress).outcomes[index].is_none() {
                    unfinished.insert(index);
                    visits.push(async move {
                        self.visit(campaign, positions, index, &mut own, budget)
                            .await?;
                        Ok::<_, Error>((index, own))
                    });
                }
            }
            let Some((index, own)) = visits.next().await.transpose()? else {
                let done_millis = budget.as_micros().div_ceil(1000) as u64;
                self.note_sweep(campaign, |sweep| {
                    (sweep.done_millis, sweep.next) = (done_millis, 0)
                });
                return self.commit_together().await;
            };
            costs[index] = own;
            unfinished.remove(&index);
            let first_unfinished = unfinished.first().copied().unwrap_or(next);
            self.note_sweep(campaign, |sweep| sweep.next = first_unfinished as u32);
        }
    }

    /// The next commit stores it.
    fn note_sweep(&self, campaign: &Campaign, change: impl FnOnce(&mut Sweep)) {
        let (sweep, mut changes) = (&mut locked(&campaign.progress).sweep, Changes::default());
        change(sweep);
        changes.put(SWEEP, campaign.id, sweep);
        self.archive().publish(changes);
    }

    async fn visit(
        self: &Arc<Self>,
        campaign: &Arc<Campaign>,
        positions: &Positions,
        index: usize,
        costs: &mut Costs,
        budget: Duration,
    ) -> Result<(), Error> {
        let (game, moves) = positions.line(index);
        let outcome = || locked(&campaign.progress).outcomes[index];
        self.look_up(campaign, index..index + 1).await?;
        let position = Position::from_moves(game, moves).map_err(Error::refused)?;
        // The estimate may be wrong, so the last round tries all.
        let is_last = budget >= self.settings.job_budget;
        let reach = if is_last {
            f32::INFINITY
        } else {
            ants_in(budget) as f32 * REACH_FACTOR
        };
        // A restart loses the estimates, and a short try brings them back.
        let first = next_budget(Duration::ZERO);
        let renewal = (*costs == Costs::default() && budget > first && !is_last).then_some(first);
        let sponsor = OnCampaign { campaign, reach };
        for budget in renewal.into_iter().chain([budget]) {
            if outcome().is_none() && self.attempt(&position, costs, budget, &sponsor).await? {
                self.look_up(campaign, index..index + 1).await?;
            }
        }
        // A move into a won position wins the one before it, which then needs no search.
        if let Some(&last) = moves
            .last()
            .filter(|_| outcome() == Some(Outcome::Won(position.turn().opponent())))
            && let Some(before) = position.before(last)
        {
            let task = goal(&before, before.turn());
            self.blocking(move |coordinator| coordinator.join(&task, &[Some(last)]))
                .await?;
        }
        Ok(())
    }
}
