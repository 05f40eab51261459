//! Takes requests, and works each off in growing budgets.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use five_game::{Point, Position};
use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::sleep;

use super::attempts::{Costs, Sponsor};
use super::coordinator::Coordinator;
use super::operator::ensure_searchable;
use crate::agenda::Request;
use crate::error::Error;
use crate::locks::locked;
use crate::queries::View;
use crate::scheduler::{Probed, Queue, Urgency};
use crate::storage::Changes;
use crate::tasks::{advanced, goal, next_budget};

/// So many moves of one map are searched at once.
const MOVES_AT_ONCE: usize = 8;
/// The pass gets the budget of one open move in so many, since its proof may close them all.
const MOVES_PER_PASS: usize = 8;
const RETRY_PAUSE: Duration = Duration::from_secs(1);

struct OnRequest<'a>(&'a Coordinator, u32);

impl Sponsor for OnRequest<'_> {
    fn allow(&self, budget: Duration) -> Option<(Duration, Queue)> {
        let &OnRequest(coordinator, id) = self;
        coordinator.public_budget.ensure_room().ok()?;
        let requests = locked(&coordinator.requests);
        let &Request { asker, used, .. } = requests.get(id)?;
        let left = (coordinator.settings.request_time).saturating_sub(used);
        (!left.is_zero()).then_some((
            budget.min(left),
            Queue::Request(Urgency { asker, used, id }),
        ))
    }

    fn book(&self, probed: &Probed) {
        let &OnRequest(coordinator, id) = self;
        if probed.is_proved {
            (coordinator.public_budget).charge(&coordinator.archive(), probed.bytes);
        }
        coordinator.change_request(id, |request| request.used += probed.used);
    }
}

impl Coordinator {
    /// Returns its id, or that of an open one for the same. `admit` may refuse a new one, given the
    /// open ones of its asker.
    pub(crate) fn add_request<E: From<Error>>(
        &self,
        request: Request,
        admit: impl FnOnce(usize) -> Result<(), E>,
    ) -> Result<u32, E> {
        ensure_searchable(&request.position)?;
        let mut requests = locked(&self.requests);
        if let Some(id) = requests.twin_of(&request) {
            return Ok(id);
        }
        self.ensure_room_for_visitors()?;
        if requests.open_count() >= self.settings.max_open_requests {
            return Err(Error::Unavailable("the queue of requests is full".to_owned()).into());
        }
        admit(requests.open_of(request.asker))?;
        let mut changes = Changes::default();
        let id = requests.add(request, &mut changes);
        self.archive().publish(changes);
        self.requests_changed.notify_one();
        Ok(id)
    }

    fn change_request(&self, id: u32, change: impl FnOnce(&mut Request)) -> bool {
        let (mut requests, mut changes) = (locked(&self.requests), Changes::default());
        let is_open = requests.change(id, change, &mut changes);
        self.archive().publish(changes);
        is_open
    }

    /// Tells whether it was open.
    pub(crate) fn end_request(&self, id: u32, is_solved: bool) -> bool {
        let was_open = self.change_request(id, |request| request.is_solved = Some(is_solved));
        self.requests_changed.notify_one();
        was_open
    }

    /// Keeps a task at work for each open request, for ever.
    pub(super) async fn watch_requests(self: Arc<Self>) {
        let (mut tasks, mut running) = (JoinSet::new(), HashMap::<u32, AbortHandle>::new());
        loop {
            let open = locked(&self.requests).open_ids();
            let ids = HashSet::<&u32>::from_iter(&open);
            (running.extract_if(|id, _| !ids.contains(id))).for_each(|(_, task)| task.abort());
            for id in open {
                let start = || tasks.spawn(Arc::clone(&self).see_to_request(id));
                running.entry(id).or_insert_with(start);
            }
            while tasks.try_join_next().is_some() {}
            self.requests_changed.notified().await;
        }
    }

    async fn see_to_request(self: Arc<Self>, id: u32) {
        let Some(request) = locked(&self.requests).get(id).cloned().map(Arc::new) else {
            return;
        };
        loop {
            match self.work_off(id, &request).await {
                Err(Error::Unavailable(_) | Error::Disk(_)) => sleep(RETRY_PAUSE).await,
                ended => {
                    self.end_request(id, ended.unwrap_or(false));
                    return;
                }
            }
        }
    }

    /// Tells whether it is solved.
    async fn work_off(self: &Arc<Self>, id: u32, request: &Arc<Request>) -> Result<bool, Error> {
        let (sponsor, mut budget) = (OnRequest(self, id), Duration::ZERO);
        let (mut costs, mut moves_costs) = (Costs::default(), HashMap::new());
        let mut last_rounds = 0;
        loop {
            let asked = Arc::clone(request);
            if self
                .blocking(move |it| is_answered(&it.view(), &asked))
                .await?
            {
                return Ok(true);
            }
            // Where both sides' searches give up at once, the budget would never be spent.
            last_rounds += usize::from(budget >= self.settings.job_budget);
            budget = next_budget(budget).min(self.settings.job_budget);
            let most_rounds =
                (self.settings.request_time).div_duration_f64(self.settings.job_budget);
            if sponsor.allow(budget).is_none() || last_rounds as f64 > most_rounds {
                return Ok(false);
            } else if request.is_map {
                self.map_a_round(request, &mut moves_costs, budget, &sponsor)
                    .await?;
            } else {
                self.attempt(&request.position, &mut costs, budget, &sponsor)
                    .await?;
            }
        }
    }

    async fn map_a_round(
        self: &Arc<Self>,
        request: &Arc<Request>,
        costs: &mut HashMap<Point, Costs>,
        budget: Duration,
        sponsor: &OnRequest<'_>,
    ) -> Result<(), Error> {
        let still_open = || {
            let request = Arc::clone(request);
            self.blocking(move |coordinator| open_moves(&coordinator.view(), &request))
        };
        let position = &request.position;
        if let Some(pass) = advanced(&goal(position, position.turn().opponent()), None) {
            let share = (still_open().await?.len() / MOVES_PER_PASS).max(1);
            self.probe(pass, None, budget * share as u32, sponsor)
                .await?;
        }
        let moves = still_open().await?.into_iter();
        let moves = Vec::from_iter(
            moves.map(|(cell, after)| (cell, after, costs.get(&cell).copied().unwrap_or_default())),
        );
        let attempts = stream::iter(moves).map(|(cell, after, mut costs)| async move {
            self.attempt(&after, &mut costs, budget, sponsor).await?;
            Ok::<_, Error>((cell, costs))
        });
        *costs = attempts
            .buffer_unordered(MOVES_AT_ONCE)
            .try_collect()
            .await?;
        let request = Arc::clone(request);
        let join = self.blocking(move |coordinator| {
            let view = coordinator.view();
            let answer = view.whole_answer(view.survey(request.game, &request.moves)?)?;
            Ok(answer.verdict.is_open()
                && coordinator.join_moves_for_visitor(&request.position, &answer)?)
        });
        join.await.map(drop)
    }
}

/// Whether the store has all that it asks for.
pub fn is_answered(view: &View, request: &Request) -> Result<bool, Error> {
    if request.is_map && request.position.outcome().is_none() {
        return Ok(open_moves(view, request)?.is_empty());
    }
    Ok(!view
        .verdict(view.survey(request.game, &request.moves)?)?
        .is_open())
}

/// Without mirror images, each with the position after it.
fn open_moves(view: &View, request: &Request) -> Result<Vec<(Point, Position)>, Error> {
    let position = &request.position;
    let moves = position
        .legal_moves()
        .ok_or_else(|| Error::refused(five_map::MapError::Unbounded))?;
    let known = view
        .whole_answer(view.survey(request.game, &request.moves)?)?
        .children;
    let open = (position.distinct(moves).into_iter())
        .filter(|cell| known.get(cell).is_none_or(|child| child.is_open()));
    let after = |cell| {
        Some((
            cell,
            position.after(cell).filter(|it| it.outcome().is_none())?,
        ))
    };
    Ok(open.filter_map(after).collect())
}
