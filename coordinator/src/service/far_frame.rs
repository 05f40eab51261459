//! Proves a target of the unbounded board reply by reply: a far one first, then each near one.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use five_game::{Color, Point, Position};
use five_proof::{Certificate, CheckError, CheckOptions, FarCertificate, check};
use tokio::sync::Semaphore;
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::sleep;
use tracing::{info, warn};

use super::coordinator::Coordinator;
use crate::error::Error;
use crate::scheduler::far_frame::Progress;
use crate::scheduler::{Model, Part, Scheduler, TargetId};
use crate::tasks::goal;

/// Along a diagonal, which leaves both footprints the most room on the search's grid.
const FAR_DISTANCES: [i32; 3] = [20, 24, 28];
/// A reply this near to a stone calls for other moves than the far proof's.
const CONTACT: u32 = 2;
/// Where the search puts the first stone.
const FIRST_STONE: Point = Point::new(7, 7);
/// The replies in hand at a time: these beyond the running jobs, so that no worker waits while a
/// proof is checked. Each holds a model in memory.
const SPARE_REPLIES: usize = 2;
const MAX_REPLIES: usize = 24;
const TARGET_WATCH_PERIOD: Duration = Duration::from_millis(250);
const PART_WATCH_PERIOD: Duration = Duration::from_millis(25);

impl Coordinator {
    /// Keeps a search running for each target that has a far frame, for ever.
    pub(super) async fn watch_far_frames(self: Arc<Self>) {
        let (mut searches, mut running) = (JoinSet::new(), HashMap::<_, AbortHandle>::new());
        let checkers = Arc::new(Semaphore::new(self.settings.check_threads.max(1)));
        loop {
            while searches.try_join_next().is_some() {}
            let due = self
                .change(|scheduler| Ok(scheduler.far_frames_to_seek()))
                .await;
            if let Ok(due) = self.ensure_ready().and(due) {
                running.retain(|id, search| {
                    if !due.contains_key(id) {
                        search.abort();
                    }
                    !search.is_finished()
                });
                for (id, position) in due {
                    let search = Search {
                        coordinator: Arc::clone(&self),
                        checkers: Arc::clone(&checkers),
                        id,
                    };
                    (running.entry(id)).or_insert_with(|| searches.spawn(search.run(position)));
                }
            }
            sleep(TARGET_WATCH_PERIOD).await;
        }
    }
}

#[derive(Clone)]
struct Search {
    coordinator: Arc<Coordinator>,
    checkers: Arc<Semaphore>,
    id: TargetId,
}

impl Search {
    async fn run(self, position: Position) {
        let Err(error) = self.prove(position).await else {
            return;
        };
        // After a full disk or the like it starts again by itself.
        if !matches!(error, Error::Unavailable(_)) && self.coordinator.ensure_ready().is_ok() {
            warn!("gave up target {}: {error}", self.id);
            drop(
                self.note(move |progress| progress.failure = Some(error.to_string()))
                    .await,
            );
            self.coordinator.announce_change();
        }
    }

    async fn note(&self, change: impl FnOnce(&mut Progress) + Send + 'static) -> Result<(), Error> {
        let id = self.id;
        let note = move |scheduler: &mut Scheduler| scheduler.far_frame_progress(id).map(change);
        self.coordinator.scheduler.ask(note).await.map(drop)
    }

    /// Runs a check, or other work of that size.
    async fn compute<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Coordinator, &CheckOptions) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let checker = Arc::clone(&self.checkers).acquire_owned().await;
        let work = move |coordinator: &Coordinator| {
            let _checker = checker;
            let options = CheckOptions {
                stop: Some(Arc::clone(&coordinator.health.is_closing)),
                ..CheckOptions::default()
            };
            work(coordinator, &options)
        };
        self.coordinator.blocking(work).await
    }

    async fn prove(&self, position: Position) -> Result<(), Error> {
        self.note(move |progress| progress.replies = None).await?;
        let (far, near) = self.prove_far_reply(&position).await?;
        let (mut whole, far) = (far.clone(), Arc::new(far));
        let replies = least_entangled(far.start(), &near);
        let (total, mut left) = (replies.len(), replies.into_iter());
        let (mut running, mut open, mut done) = (JoinSet::new(), Vec::new(), 0);
        while done + open.len() < total {
            self.note(move |progress| progress.replies = Some((done, total)))
                .await?;
            let jobs = self
                .coordinator
                .scheduler
                .ask(|scheduler| scheduler.running_jobs())
                .await?;
            let width = (jobs + SPARE_REPLIES).min(MAX_REPLIES);
            for reply in left.by_ref().take(width.saturating_sub(running.len())) {
                let proof =
                    (self.clone()).prove_reply(Arc::clone(&far), reply, near.contains_key(&reply));
                running.spawn(async move { (reply, proof.await) });
            }
            let Ok(Some(ended)) =
                tokio::time::timeout(TARGET_WATCH_PERIOD, running.join_next()).await
            else {
                continue;
            };
            let (reply, proof) = ended?;
            let Some(proof) = proof? else {
                open.push(reply.to_string());
                continue;
            };
            let add = move |_: &Coordinator| {
                whole.add_reply(&proof).map_err(Error::refused)?;
                Ok(whole)
            };
            whole = self.coordinator.blocking(add).await?;
            done += 1;
        }
        self.note(move |progress| progress.replies = Some((done, total)))
            .await?;
        if !open.is_empty() {
            return Err(no_win_after(&open.join(", ")));
        }
        info!("checking the whole proof of target {}", self.id);
        (self.compute(|coordinator, _| coordinator.import(whole))).await
    }

    /// The far proof, and the replies that it leaves.
    async fn prove_far_reply(
        &self,
        position: &Position,
    ) -> Result<(FarCertificate, BTreeMap<Point, u32>), Error> {
        let play = (position.stone_count() == 0).then_some(FIRST_STONE);
        let start = play.map_or_else(|| Ok(position.clone()), |play| played(position, play))?;
        let top = |axis: fn(&Point) -> i32| stones(&start).map(axis).max().unwrap_or(0);
        let mut last_cause = String::new();
        for distance in FAR_DISTANCES {
            let far_stone = Point::new(top(|p| p.x) + distance, top(|p| p.y) + distance);
            let part = Part {
                position: played(&start, far_stone)?,
                moves: play.into_iter().chain([far_stone]).collect(),
                model: None,
            };
            five_search::supports(&part.position).map_err(Error::refused)?;
            let proof = self.win_for_mover(part).await?;
            let proof = proof.ok_or_else(|| no_win_after(&far_stone.to_string()))?;
            let position = position.clone();
            let measured = self.compute(move |_, options| {
                let far = FarCertificate::new(position, play, &proof).map_err(Error::refused)?;
                Ok(far.near_replies(options).map(|near| (far, near)))
            });
            match measured.await? {
                Err(CheckError::Undecided(cause)) => last_cause = cause,
                measured => return measured.map_err(Error::refused),
            }
            self.coordinator.ensure_ready()?;
        }
        Err(Error::Refused(last_cause))
    }

    async fn prove_reply(
        self,
        far: Arc<FarCertificate>,
        reply: Point,
        is_near: bool,
    ) -> Result<Option<Certificate>, Error> {
        let moves = far.play().into_iter().chain([reply]).collect();
        let is_in_contact = distance(far.start(), reply) <= CONTACT;
        let tried = self.compute(move |coordinator, options| {
            let model = far.far_proof_at(reply).map_err(Error::refused)?;
            // It was searched before a restart only if the far proof had failed there.
            let task = goal(model.position(), model.winner());
            let was_searched = coordinator.scheduler.ask_blocking(move |scheduler| {
                let graph = scheduler.colony().graph();
                graph.find(&task).is_some() || graph.has_proof_of(&task)
            })?;
            let holds = !is_near || !was_searched && check(&model, options).is_ok();
            Ok((holds, model))
        });
        let (holds, model) = tried.await?;
        self.coordinator.ensure_ready()?;
        if holds {
            return Ok(Some(model));
        }
        let part = Part {
            position: model.position().clone(),
            moves,
            model: (!is_in_contact).then(|| Arc::new(Model::new(model))),
        };
        self.win_for_mover(part).await
    }

    async fn win_for_mover(&self, part: Part) -> Result<Option<Certificate>, Error> {
        let (id, part) = (self.id, Arc::new(part));
        let tend = || {
            let part = Arc::clone(&part);
            (self.coordinator).change(move |scheduler| Ok(scheduler.tend_part(id, &part)))
        };
        let mut is_over = tend().await?;
        self.coordinator.announce_change();
        while !is_over {
            sleep(PART_WATCH_PERIOD).await;
            is_over = tend().await?;
        }
        let mover = part.position.turn();
        let proof = self.compute(move |coordinator, _| coordinator.certificate(&part.position));
        Ok(proof.await?.filter(|proof| proof.winner() == mover))
    }
}

fn no_win_after(replies: &str) -> Error {
    Error::refused(format!("no win was found after {replies}"))
}

/// For each near reply the mirror image at which the footprints overlap least, the hardest first.
fn least_entangled(start: &Position, near: &BTreeMap<Point, u32>) -> Vec<Point> {
    let symmetries = start.symmetries();
    let overlap = |cell: &Point| (near.get(cell).copied().unwrap_or(0), *cell);
    let images = |cell: Point| symmetries.iter().map(move |map| map.apply(cell));
    // An unlisted reply stands for its earliest image, so the others need nothing.
    let earliest = (near.keys()).filter(|&&cell| images(cell).all(|image| cell <= image));
    let mut replies: Vec<Point> = earliest
        .filter_map(|&cell| images(cell).min_by_key(overlap))
        .collect();
    replies.sort_by_key(|&reply| distance(start, reply));
    replies
}

fn played(position: &Position, cell: Point) -> Result<Position, Error> {
    let mut next = position.clone();
    next.play(cell).map_err(Error::refused)?;
    Ok(next)
}

fn stones(position: &Position) -> impl Iterator<Item = &Point> {
    (position.stones(Color::Black).iter()).chain(position.stones(Color::White))
}

/// In king's moves to the nearest stone.
fn distance(position: &Position, cell: Point) -> u32 {
    let apart = |stone: &Point| stone.x.abs_diff(cell.x).max(stone.y.abs_diff(cell.y));
    stones(position).map(apart).min().unwrap_or(0)
}
