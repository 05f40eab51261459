//! The coordinator as its operator sees it: targets, imports and certificates.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use five_game::{Color, Position, Rule};
use five_proof::Certificate;
use tokio::sync::watch;

use crate::checking::Pool;
use crate::error::panic_message;
use crate::queries::Indexes;
use crate::schedule::Model;
use crate::state::{State, goal};
use crate::stitch::Pattern;
use crate::storage::{Folder, Journal, Repair, Upkeep};
use crate::targets::{Change, TargetId, far_frame};
use crate::work::Desk;
use crate::{Error, Settings, Standing, locked};

/// Owns a data folder. Its plain methods may block, so keep them off an async runtime's threads.
pub struct Coordinator {
    pub(crate) settings: Settings,
    /// `None` between a failure and the next load.
    pub(crate) state: Mutex<Option<State>>,
    pub(crate) focus: Mutex<Option<Focus>>,
    pub(crate) journal: Arc<Journal>,
    pub(crate) upkeep: Upkeep,
    pub(crate) checkers: Pool,
    pub(crate) desk: Desk,
    pub(crate) indexes: Indexes,
    /// Signals that there may be new work, or a new verdict.
    pub(crate) changes: watch::Sender<()>,
    /// Cuts checks and held requests short.
    pub(crate) is_closing: Arc<AtomicBool>,
    /// Last, so that its lock outlives the store.
    pub(crate) folder: Folder,
}

/// How the target in focus is to be proved.
pub enum Method {
    /// By a far frame only where format 1 could not hold the proof.
    Search,
    /// The jobs follow a certificate for the position as far as it holds. It need not be right, and
    /// is not stored.
    Model(Certificate),
    FarFrame,
}

impl Method {
    pub fn ensure_fits(&self, position: &Position) -> Result<(), Error> {
        match self {
            Method::Model(model) if model.position() != position => {
                Err(Error::refused("the model is for another position"))
            }
            Method::Model(_) if far_frame::is_needed(position) => {
                Err(Error::refused("a proof by a far frame takes no hint"))
            }
            Method::FarFrame => far_frame::ensure_possible(position),
            _ => Ok(()),
        }
    }
}

/// Kept apart from the state, which may be loaded anew.
pub struct Focus {
    position: Position,
    by_far_frame: bool,
    model: Option<Arc<Model>>,
}

impl Focus {
    pub fn apply(&self, state: &mut State) -> Result<(), Error> {
        let terms = Change {
            is_paused: Some(false),
            budget_seconds: Some(None),
            by_far_frame: Some(self.by_far_frame),
            ..Change::default()
        };
        let (id, _) = state.add_target(&self.position, None, terms)?;
        state.targets.focus = Some(id);
        // A model is of use only in its own frame, and a mirror image may have been the target first.
        if let Some(target) = state.targets.get_mut(id) {
            target.model = (self.model.clone()).filter(|_| target.position == self.position);
        }
        Ok(())
    }
}

impl Coordinator {
    /// Opens a data folder, or makes it. Work goes on where the last coordinator left it.
    pub fn open(folder: &Path, settings: Settings) -> Result<Arc<Coordinator>, Error> {
        Coordinator::open_with(folder, settings, Repair::IfDamaged)
            .map_err(|error| error.in_folder(folder))
    }

    pub(crate) fn open_with(
        folder: &Path,
        settings: Settings,
        repair: Repair,
    ) -> Result<Arc<Coordinator>, Error> {
        let folder = Folder::lock(folder)?;
        folder.ensure_complete()?;
        let state = folder.load(None, &settings, repair)?;
        let (is_closing, changes) = (Arc::default(), watch::Sender::new(()));
        let coordinator = Coordinator {
            journal: Arc::clone(&state.journal),
            desk: Desk::new(&state.journal.secret, changes.subscribe()),
            indexes: Indexes::new(&folder.path, Arc::clone(&state.journal)),
            state: Mutex::new(Some(state)),
            focus: Mutex::default(),
            upkeep: Upkeep::default(),
            checkers: Pool::new(settings.check_threads, Arc::clone(&is_closing)),
            changes,
            is_closing,
            settings,
            folder,
        };
        coordinator.measure_disk();
        Ok(Arc::new(coordinator))
    }

    /// Adds a position to decide, and tells whether it is new. `moves` is its name on the pages.
    pub fn add_target(&self, position: &Position, moves: Option<String>) -> Result<bool, Error> {
        Ok(self.add_target_with(position, moves, Change::default())?.1)
    }

    /// The same with terms, and it tells the target's id too.
    pub(crate) fn add_target_with(
        &self,
        position: &Position,
        moves: Option<String>,
        terms: Change,
    ) -> Result<(TargetId, bool), Error> {
        ensure_searchable(position)?;
        self.ensure_ready()?;
        let added = self.with_state(|state| state.add_target(position, moves, terms))??;
        self.changes.send_replace(());
        self.commit().map(|()| added)
    }

    /// Makes a position an open target without a budget, and from now on hands out work for no other.
    pub fn focus_on(&self, position: &Position, method: Method) -> Result<(), Error> {
        ensure_searchable(position)?;
        self.ensure_ready()?;
        method.ensure_fits(position)?;
        let by_far_frame = matches!(method, Method::FarFrame);
        let model = match method {
            Method::Model(model) => Some(Arc::new(Model::new(model))),
            Method::Search | Method::FarFrame => None,
        };
        let new = Focus {
            position: position.clone(),
            by_far_frame,
            model,
        };
        let mut focus = locked(&self.focus);
        self.with_state(|state| new.apply(state))??;
        *focus = Some(new);
        drop(focus);
        self.changes.send_replace(());
        self.commit()
    }

    /// How far the work on a target has come.
    pub fn standing(&self, position: &Position) -> Result<Standing, Error> {
        self.with_state(|state| Standing::of(state, position))
    }

    /// Completes when a target is proved or removed, or the search has no move left to try.
    pub async fn decided(&self, position: &Position) {
        let mut changes = self.changes.subscribe();
        let is_final = || {
            self.standing(position)
                .is_ok_and(|standing| standing.is_final)
        };
        while !is_final() && changes.changed().await.is_ok() {}
    }

    /// The certificate of a proved node, stitched from checked pieces and not checked again.
    pub fn certificate(&self, position: &Position) -> Result<Option<Certificate>, Error> {
        let found = self.with_state(|state| {
            [Color::Black, Color::White].into_iter().find_map(|winner| {
                let (id, map) = state.graph.find(&goal(position, winner))?;
                Some((Pattern::of(&state.graph, id)?, map))
            })
        })?;
        found
            .map(|(pattern, map)| pattern.stitch(&self.journal, map.inverse(), position.clone()))
            .transpose()
    }

    /// A panic may leave the state half changed, so it is then thrown away and loaded anew.
    pub(crate) fn with_state<T>(&self, work: impl FnOnce(&mut State) -> T) -> Result<T, Error> {
        let mut held = locked(&self.state);
        let state = held.as_mut().ok_or_else(Error::reloading)?;
        catch_unwind(AssertUnwindSafe(|| work(state))).map_err(|panic| {
            *held = None;
            self.upkeep.fail(panic_message(&*panic));
            Error::reloading()
        })
    }

    pub(crate) fn close(&self) {
        self.is_closing.store(true, Ordering::Relaxed);
        self.checkers.close();
        self.changes.send_replace(());
    }

    pub(crate) fn is_closing(&self) -> bool {
        self.is_closing.load(Ordering::Relaxed)
    }

    /// Runs blocking work to its end, even if the caller goes away.
    pub(crate) async fn blocking<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Coordinator) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let coordinator = Arc::clone(self);
        tokio::task::spawn_blocking(move || work(&coordinator)).await?
    }

    /// For changes that may have to read the store.
    pub(crate) async fn change<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&mut State) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        self.blocking(|coordinator| coordinator.with_state(work)?)
            .await
    }
}

fn ensure_searchable(position: &Position) -> Result<(), Error> {
    let game = position.game();
    if position.outcome().is_some() {
        Err(Error::refused(format!(
            "the game is already over under the {} rule, so there is nothing to prove",
            game.rule
        )))
    } else if game.rule == Rule::Renju && game.board.size().is_none() {
        Err(Error::refused(five_search::Unsupported::UnboundedRenju))
    } else {
        Ok(())
    }
}
