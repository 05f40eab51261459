//! The coordinator as its operator sees it: targets, imports and certificates.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use five_game::{Color, Position, Rule};
use five_proof::Certificate;
use five_protocol::Task;
use tokio::sync::{Semaphore, watch};
use tracing::info;

use crate::checking::Origin;
use crate::lookup::Shelf;
use crate::node::{NodeId, PieceId};
use crate::policy::UNSEEN_ESTIMATE;
use crate::state::{Alternative, State, Target};
use crate::stitch::Pattern;
use crate::store::{Changes, Store};
use crate::{Error, Standing};

/// Stitching and following take memory in proportion to the proof, so only so many run at once.
const CONCURRENT_LOOKUPS: usize = 4;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The budget of the longest job. Jobs on little-tried moves get less.
    pub job_budget: Duration,
    /// How long a lease outlives its last heartbeat.
    pub lease_timeout: Duration,
    /// Seeds the ants that choose jobs.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            job_budget: Duration::from_secs(4),
            lease_timeout: Duration::from_secs(15),
            seed: 0,
        }
    }
}

/// Owns a data folder. Its plain methods may block, so keep them off an async runtime's threads.
pub struct Coordinator {
    pub(crate) settings: Settings,
    pub(crate) store: Store,
    pub(crate) shelf: Shelf,
    state: Mutex<State>,
    /// Held from copying records to writing them, so that an old copy cannot replace a newer.
    saving: Mutex<()>,
    /// Signals that there may be new work, or a new verdict.
    pub(crate) changes: watch::Sender<()>,
    pub(crate) check_slots: Semaphore,
    pub(crate) lookup_slots: Arc<Semaphore>,
    /// Cuts checks and held requests short.
    pub(crate) is_closing: Arc<AtomicBool>,
}

impl Coordinator {
    /// Opens a data folder, or makes it. Work goes on where the last coordinator left it.
    pub fn open(folder: &Path, settings: Settings) -> Result<Arc<Coordinator>, Error> {
        let (store, mut state) = Store::open(folder)?;
        state.rng.seed(settings.seed);
        Ok(Arc::new(Coordinator {
            settings,
            store,
            shelf: Shelf::default(),
            state: Mutex::new(state),
            saving: Mutex::default(),
            changes: watch::Sender::new(()),
            check_slots: Semaphore::new(cores()),
            lookup_slots: Arc::new(Semaphore::new(CONCURRENT_LOOKUPS)),
            is_closing: Arc::default(),
        }))
    }

    /// Adds a position to decide, and tells whether it is new. `moves` is its name on the pages.
    pub fn add_target(&self, position: &Position, moves: Option<String>) -> Result<bool, Error> {
        Ok(self.target_index(position, moves)?.1)
    }

    /// Adds a target if it is new, and from now on hands out no work for any other.
    pub fn focus_on(&self, position: &Position) -> Result<(), Error> {
        let (index, _) = self.target_index(position, None)?;
        self.state().focus = Some(index);
        Ok(())
    }

    /// How far the work on a target has come.
    pub fn standing(&self, position: &Position) -> Standing {
        Standing::of(&self.state(), position)
    }

    /// Completes when a target is proved, or the search has no move left to try for either side.
    pub async fn decided(&self, position: &Position) {
        let mut changes = self.changes.subscribe();
        while !self.standing(position).is_final() && changes.changed().await.is_ok() {}
    }

    /// The certificate of a proved node, stitched from checked pieces and not checked again.
    pub fn certificate(&self, position: &Position) -> Result<Option<Certificate>, Error> {
        let state = self.state();
        let found = [Color::Black, Color::White].into_iter().find_map(|winner| {
            let (id, map) = state.graph.find(&Task {
                position: position.clone(),
                winner,
                passes: 0,
            })?;
            Some((Pattern::of(&state.graph, id)?, map))
        });
        drop(state);
        found
            .map(|(pattern, map)| pattern.stitch(&self.store, map.inverse(), position.clone()))
            .transpose()
    }

    /// Checks a certificate of any rule and board, and stores it if it is right.
    pub fn import(&self, certificate: Certificate) -> Result<(), Error> {
        let (position, _) = certificate.position().canonical();
        let (winner, size) = (certificate.winner(), certificate.nodes().len());
        let task = Task {
            position,
            winner,
            passes: 0,
        };
        let proof = self.admit(&task, certificate, Origin::Operator)?;
        let piece = proof.source.piece();
        let mut state = self.state();
        let (node, _) = state.graph.find_or_add(&task, UNSEEN_ESTIMATE);
        let is_first = state.graph.prove(node, proof);
        state.settle();
        drop(state);
        // Another strategy for a proved position still answers positions that the first does not.
        if let (false, Some(piece)) = (is_first, piece) {
            if self.has_twin(node, piece)? {
                self.store.remove_piece(piece)?;
            } else {
                self.state().alternatives.push(Alternative { node, piece });
            }
        }
        self.changes.send_replace(());
        self.commit()?;
        info!(nodes = size, "imported a win for {winner}");
        Ok(())
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.state
            .lock()
            .expect("a panic has left the graph half changed")
    }

    pub(crate) fn has_crashed(&self) -> bool {
        self.state.is_poisoned()
    }

    /// Writes all changes so far, and returns once they would survive the death of this process.
    pub(crate) fn commit(&self) -> Result<(), Error> {
        let saving = self
            .saving
            .lock()
            .unwrap_or_else(|poisoned| poisoned.into_inner());
        let mut state = self.state();
        let mut changes = Changes::default();
        let nodes = std::mem::take(&mut state.graph.unsaved);
        nodes
            .iter()
            .for_each(|&id| changes.put(id as usize, &state.graph[id]));
        let counts = (state.targets.len(), state.alternatives.len());
        (state.saved.0..counts.0).for_each(|index| changes.put(index, &state.targets[index]));
        (state.saved.1..counts.1).for_each(|index| changes.put(index, &state.alternatives[index]));
        drop(state);
        if let Err(error) = self.store.write(changes) {
            self.state().graph.unsaved.extend(nodes);
            return Err(error);
        }
        self.state().saved = counts;
        drop(saving);
        self.store.flush()
    }

    pub(crate) fn close(&self) {
        self.is_closing.store(true, Ordering::Relaxed);
        self.changes.send_replace(());
    }

    /// Runs blocking work to its end, even if the caller goes away.
    pub(crate) async fn blocking<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Coordinator) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let coordinator = Arc::clone(self);
        tokio::task::spawn_blocking(move || work(&coordinator)).await?
    }

    /// Whether a node has another piece that is the same certificate.
    fn has_twin(&self, node: NodeId, piece: PieceId) -> Result<bool, Error> {
        let state = self.state();
        let own = state.graph[node]
            .proof
            .as_ref()
            .and_then(|proof| proof.source.piece());
        let others = state
            .alternatives
            .iter()
            .filter(|other| other.node == node)
            .map(|other| other.piece);
        let others: Vec<PieceId> = others.chain(own).collect();
        drop(state);
        let certificate = self.store.piece(piece)?;
        others.into_iter().try_fold(false, |found, other| {
            Ok(found || self.store.piece(other)? == certificate)
        })
    }

    fn target_index(
        &self,
        position: &Position,
        moves: Option<String>,
    ) -> Result<(usize, bool), Error> {
        if position.outcome().is_some() {
            return Err(Error::refused(
                "the game has ended, so there is nothing to prove",
            ));
        }
        let game = position.game();
        if game.rule == Rule::Renju && game.board.size().is_none() {
            return Err(Error::refused(
                "renju is not supported on the unbounded board: give the board a size",
            ));
        }
        let mut state = self.state();
        let goals = [Color::Black, Color::White].map(|winner| {
            let task = Task {
                position: position.clone(),
                winner,
                passes: 0,
            };
            state.graph.find_or_add(&task, UNSEEN_ESTIMATE).0
        });
        let known = state
            .targets
            .iter()
            .position(|target| target.goals == goals);
        let index = known.unwrap_or(state.targets.len());
        if known.is_none() {
            state.targets.push(Target {
                position: position.clone(),
                moves,
                goals,
            });
            state.settle();
        }
        drop(state);
        self.changes.send_replace(());
        self.commit()?;
        Ok((index, known.is_none()))
    }
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZeroUsize::get)
}
