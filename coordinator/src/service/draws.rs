//! Seeks the proofs that a colour cannot win a target: in one job, or as a blockade in many parts.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use five_draws::Claims;
use five_game::{Color, Game, Position, Rule};
use five_protocol::Defence;
use futures_util::future::BoxFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::sleep;
use tracing::warn;

use super::attempts::Sponsor;
use super::coordinator::Coordinator;
use crate::error::Error;
use crate::scheduler::{Probed, Queue, Scheduler, TargetId};
use crate::tasks::{goal, next_budget};

/// A part that takes longer is split. The job that shows this is wasted, and so is more of each that
/// is small, since parts do not share their transpositions.
const PART_BUDGET: Duration = Duration::from_millis(3200);
/// A less promising claim is not split: its parts would fill the disk long before they were enough.
const MIN_SHARE_TO_SPLIT: f32 = 1.0;
/// So many of the attacker's moves in one position are sought at once. The later ones may prove needless.
const MOVES_AT_ONCE: usize = 3;
/// A second opinion waits so long for another worker, who may be at a job or unable to refute.
const OTHERS_TIME: Duration = Duration::from_secs(40);
const WATCH_PERIOD: Duration = Duration::from_millis(100);
const RETRY_PAUSE: Duration = Duration::from_secs(1);

impl Coordinator {
    /// Keeps a search running for each claim that is sought, for ever.
    pub(super) async fn watch_draws(self: Arc<Self>) {
        let (mut searches, mut running) = (JoinSet::new(), HashMap::<_, AbortHandle>::new());
        loop {
            while searches.try_join_next().is_some() {}
            if let Ok(due) = self.scheduler.ask(|it| it.claims_to_seek()).await {
                let keys = HashSet::<_>::from_iter(due.iter().map(|&(id, color, _)| (id, color)));
                let over = running.extract_if(|key, it| !keys.contains(key) || it.is_finished());
                over.for_each(|(_, search)| search.abort());
                for (target, attacker, position) in due {
                    let coordinator = Arc::clone(&self);
                    let search = Search {
                        coordinator,
                        target,
                        attacker,
                    };
                    (running.entry((target, attacker)))
                        .or_insert_with(|| searches.spawn(search.run(position)));
                }
            }
            sleep(WATCH_PERIOD).await;
        }
    }
}

struct Search {
    coordinator: Arc<Coordinator>,
    target: TargetId,
    attacker: Color,
}

struct OnTarget(Queue);

impl Sponsor for OnTarget {
    fn allow(&self, budget: Duration) -> Option<(Duration, Queue)> {
        Some((budget, self.0))
    }

    /// The lease does that.
    fn book(&self, _: &Probed) {}
}

impl Search {
    async fn run(self, position: Position) {
        let (id, color) = (self.target, self.attacker);
        match self.seek(&position.canonical().0).await {
            Ok(true) => return,
            Ok(false) => {}
            // After a full disk or the like it starts again by itself.
            Err(Error::Unavailable(_) | Error::Disk(_)) => return sleep(RETRY_PAUSE).await,
            Err(error) => warn!("target {id}: gave up showing that {color} cannot win: {error}"),
        }
        drop(
            (self.coordinator.scheduler)
                .ask(move |it| it.give_up_claim(id, color))
                .await,
        );
        self.coordinator.announce_change();
    }

    fn part_budget(&self) -> Duration {
        PART_BUDGET.min(self.coordinator.settings.job_budget)
    }

    async fn seek(&self, position: &Position) -> Result<bool, Error> {
        let (longest, mut budget) = (self.coordinator.settings.job_budget, Duration::ZERO);
        let twin = freestyle_twin(position, self.attacker);
        while budget < longest {
            budget = next_budget(budget).min(longest);
            if let Some(is_proved) = self.in_one_job(position, Defence::Any, budget).await? {
                return Ok(is_proved);
            }
            if let Some(twin) = twin.clone().filter(|_| budget >= self.part_budget())
                && self.blockade(twin.clone(), true).await?
            {
                let (position, attacker) = (position.clone(), self.attacker);
                let join = move |it: &Coordinator| {
                    Ok(position == twin || it.join_twin(&position, &twin, attacker)?)
                };
                if self.coordinator.blocking(join).await? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// `None` if it is too large. Nothing checks a worker who gives up, so that takes a second opinion.
    async fn in_one_job(
        &self,
        position: &Position,
        defence: Defence,
        budget: Duration,
    ) -> Result<Option<bool>, Error> {
        let probe = async |shunned| {
            let (task, sponsor) = (
                goal(position, self.attacker),
                OnTarget(Queue::Target(self.target, shunned)),
            );
            (self
                .coordinator
                .probe(task, Some(defence), budget, &sponsor))
            .await
        };
        let first = probe(None).await?;
        let Some((worker, is_lost)) = first.given_up_by else {
            return Ok(first.is_proved.then_some(true));
        };
        let second = probe(Some((worker, Instant::now() + OTHERS_TIME))).await?;
        // With no bytes it came from elsewhere, and may be of another kind.
        if is_lost && second.is_proved && second.bytes > 0 {
            let blame =
                move |scheduler: &mut Scheduler| scheduler.contradict(worker, Instant::now());
            self.coordinator.scheduler.ask(blame).await?;
        }
        let is_lost = is_lost && second.given_up_by.is_some_and(|(_, is_lost)| is_lost);
        Ok((second.is_proved || is_lost).then_some(second.is_proved))
    }

    /// For a canonical position. One that `is_large` is split at once.
    fn blockade(
        &self,
        position: Position,
        mut is_large: bool,
    ) -> BoxFuture<'_, Result<bool, Error>> {
        let seek = async move {
            let is_stored = (self.coordinator.archive().no_wins)
                .get(&position, self.attacker)
                .is_some();
            if is_stored || position.outcome().is_some() {
                return Ok(is_stored);
            } else if !is_large
                && let Some(ended) = self
                    .in_one_job(&position, Defence::Blockade, self.part_budget())
                    .await?
            {
                return Ok(ended);
            }
            let is_attackers_turn = position.turn() == self.attacker;
            let (mut tried, mut running) = (HashSet::new(), FuturesUnordered::new());
            // The job that was too short has spent its time under the defender's first move.
            is_large = !is_attackers_turn;
            loop {
                let (own, attacker) = (position.clone(), self.attacker);
                let Some(moves) = (self
                    .coordinator
                    .blocking(move |it| it.join_parts(&own, attacker)))
                .await?
                else {
                    return Ok(true);
                };
                let width = if is_attackers_turn { MOVES_AT_ONCE } else { 1 };
                let after = moves
                    .into_iter()
                    .filter_map(|cell| Some(position.after(cell)?.canonical().0));
                for after in after
                    .filter(|it| tried.insert(it.clone()))
                    .take(width - running.len())
                {
                    running.push(self.blockade(after, std::mem::take(&mut is_large)));
                }
                match running.next().await.transpose()? {
                    Some(is_held) if is_held || !is_attackers_turn => {}
                    _ => return Ok(false),
                }
            }
        };
        seek.boxed()
    }
}

/// The same stones under freestyle, if they are worth a split. A part's move may spoil a window under
/// another rule, and its blockade would then serve for no other move.
fn freestyle_twin(position: &Position, attacker: Color) -> Option<Position> {
    let (game, stones) = (position.game(), |color| position.stones(color));
    let freestyle = Game {
        rule: Rule::Freestyle,
        ..game
    };
    let twin = Position::from_stones(
        freestyle,
        stones(Color::Black),
        stones(Color::White),
        position.turn(),
    )
    .ok()?;
    // Black could hardly be sure of all the cells of a large blockade.
    let has_bans = (game.rule, attacker) == (Rule::Renju, Color::White);
    (!has_bans && Claims::shares_at(&twin)[attacker as usize] >= MIN_SHARE_TO_SPLIT).then_some(twin)
}
