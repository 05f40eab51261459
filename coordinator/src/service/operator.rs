//! The coordinator as its operator sees it: targets and their certificates.

use std::sync::Arc;
use std::time::Instant;

use five_game::{Color, Position, Rule};
use five_proof::{AnyCertificate, Certificate};
use five_records::Library;

use super::coordinator::Coordinator;
use crate::error::Error;
use crate::locks::locked;
use crate::scheduler::{Change, Model, Order, Scheduler, Standing, TargetId, far_frame};
use crate::storage::stitch;
use crate::tasks::goal;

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
    /// `seek` is the only side whose win is to be sought.
    pub fn ensure_fits(&self, position: &Position, seek: Option<Color>) -> Result<(), Error> {
        match self {
            Method::Model(model) if model.position() != position => {
                Err(Error::refused("the model is for another position"))
            }
            Method::Model(_) if far_frame::is_needed(position) => {
                Err(Error::refused("a proof by a far frame takes no hint"))
            }
            _ => self.aim(seek).ensure_fits(position),
        }
    }

    fn aim(&self, seek: Option<Color>) -> Change {
        Change {
            by_far_frame: Some(matches!(self, Method::FarFrame)),
            seek: Some(seek),
            ..Change::default()
        }
    }
}

impl Coordinator {
    /// Adds a position to decide, and tells whether it is new. `moves` is its name on the pages.
    pub fn add_target(&self, position: &Position, moves: Option<String>) -> Result<bool, Error> {
        Ok(self
            .add_target_with(position.clone(), moves, Change::default())?
            .1)
    }

    /// The same with terms, and it tells the target's id too.
    pub(crate) fn add_target_with(
        &self,
        position: Position,
        moves: Option<String>,
        terms: Change,
    ) -> Result<(TargetId, bool), Error> {
        ensure_searchable(&position)?;
        self.decree(move |scheduler| scheduler.add_target(&position, moves, terms))
    }

    /// Makes a change, and returns once that is stored.
    pub(crate) fn decree<T: Send + 'static>(
        &self,
        change: impl FnOnce(&mut Scheduler) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        self.ensure_ready()?;
        let result = self.change_blocking(change)?;
        self.announce_change();
        self.commit().map(|()| result)
    }

    /// Makes a position an open target without a budget, and from now on hands out work for no other.
    pub fn focus_on(
        &self,
        position: &Position,
        method: Method,
        seek: Option<Color>,
    ) -> Result<(), Error> {
        ensure_searchable(position)?;
        method.ensure_fits(position, seek)?;
        let aim = method.aim(seek);
        let model = match method {
            Method::Model(model) => Some(Arc::new(Model::new(model))),
            Method::Search | Method::FarFrame => None,
        };
        *locked(&self.focus) = Some((position.clone(), aim.clone(), model.clone()));
        let position = position.clone();
        self.decree(move |scheduler| scheduler.focus_on(&position, aim, model))
    }

    /// Has the library's moves tried first, until its order is undone.
    pub fn add_library(&self, name: &str, library: &Library) -> Result<(), Error> {
        let order = Order::library(name, library);
        self.decree(move |scheduler| scheduler.steer(order, Instant::now()).map(drop))
    }

    /// How far the work on a target has come.
    pub fn standing(&self, position: &Position) -> Result<Standing, Error> {
        let position = position.clone();
        (self.scheduler).ask_blocking(move |scheduler| Standing::of(scheduler, &position))
    }

    /// Completes when a target is proved or removed, or the search has no move left to try.
    pub async fn decided(&self, position: &Position) {
        let mut changes = self.changes.subscribe();
        loop {
            let position = position.clone();
            let asked = (self.scheduler).ask(move |scheduler| Standing::of(scheduler, &position));
            if asked.await.is_ok_and(|standing| standing.is_final)
                || changes.changed().await.is_err()
            {
                return;
            }
        }
    }

    /// The certificate of a proved node, stitched from checked pieces and not checked again.
    pub fn certificate(&self, position: &Position) -> Result<Option<Certificate>, Error> {
        self.publish()?;
        let (archive, (canonical, map)) = (self.archive(), position.canonical());
        for winner in [Color::Black, Color::White] {
            if let Some((id, _)) = archive.proof_of(&goal(&canonical, winner))? {
                return stitch(&archive, id, map.inverse(), position.clone()).map(Some);
            }
        }
        Ok(None)
    }

    /// The stored certificate of format 2 of a position. It was checked when it came.
    pub fn far_certificate_of(&self, position: &Position) -> Result<Option<AnyCertificate>, Error> {
        self.publish()?;
        let (view, (canonical, _)) = (self.view(), position.canonical());
        let piece = view.archive.far_pieces(&canonical).first().copied();
        (piece.map(|piece| view.far_certificate(piece, position))).transpose()
    }
}

pub(super) fn ensure_searchable(position: &Position) -> Result<(), Error> {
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
