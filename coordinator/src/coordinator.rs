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
use crate::state::{Focus, State, goal};
use crate::stitch::Pattern;
use crate::storage::{Folder, Journal, Repair, Upkeep};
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
        ensure_searchable(position)?;
        self.ensure_ready()?;
        let (_, is_new) = self.with_state(|state| state.add_target(position, moves))?;
        self.changes.send_replace(());
        self.commit()?;
        Ok(is_new)
    }

    /// Adds a target if it is new. From now on work is handed out only for the targets given to
    /// this. The jobs follow `model` as far as it holds: a certificate for the position that need not
    /// be right, such as one taken from another board. Neither is stored.
    pub fn focus_on(&self, position: &Position, model: Option<Certificate>) -> Result<(), Error> {
        if (model.as_ref()).is_some_and(|model| model.position() != position) {
            return Err(Error::refused("the model is for another position"));
        }
        ensure_searchable(position)?;
        self.ensure_ready()?;
        let model = model.map(|model| Arc::new(Model::new(model)));
        let mut focus = locked(&self.focus);
        let targets = focus.get_or_insert_default();
        self.with_state(|state| {
            targets
                .retain(|(other, _)| other != position && !Standing::of(state, other).is_final());
            targets.push((position.clone(), model));
            state.set_focus(targets);
        })?;
        drop(focus);
        self.changes.send_replace(());
        self.commit()
    }

    /// How far the work on a target has come.
    pub fn standing(&self, position: &Position) -> Result<Standing, Error> {
        self.with_state(|state| Standing::of(state, position))
    }

    /// Completes when a target is proved, or the search has no move left to try for either side.
    pub async fn decided(&self, position: &Position) {
        let mut changes = self.changes.subscribe();
        let is_final = || {
            self.standing(position)
                .is_ok_and(|standing| standing.is_final())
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
