//! Adding, changing and removing targets.

use std::sync::Arc;
use std::time::{Duration, Instant};

use five_game::{Color, Colors, Position};
use five_migrations::schema::{Aim, Entry, Sample, Terms};

use super::list::{Target, TargetId};
use super::terms::{Change, Stage};
use crate::error::Error;
use crate::estimates::UNSEEN_ESTIMATE;
use crate::graph::NodeId;
use crate::scheduler::models::Model;
use crate::scheduler::state::Scheduler;
use crate::storage::Stored;
use crate::tasks::goal;

impl Scheduler {
    /// The target's id, and whether it is new. One that was removed is as good as new.
    pub fn add_target(
        &mut self,
        position: &Position,
        moves: Option<String>,
        mut change: Change,
    ) -> Result<(TargetId, bool), Error> {
        change.ensure_fits(position)?;
        let (id, is_new) = self.note_target(position, moves.clone());
        if is_new {
            let position = position.to_record();
            self.journal.append(&Entry::Target { position, moves });
        }
        let was_removed = (self.targets.get(id)).is_some_and(|target| target.terms.is_removed);
        if was_removed {
            change.is_removed = Some(false);
            change.is_paused.get_or_insert(false);
        }
        self.apply_change(id, change, Instant::now());
        Ok((id, is_new || was_removed))
    }

    /// Like [`Scheduler::add_target`], for one that the journal has.
    pub fn note_target(&mut self, position: &Position, moves: Option<String>) -> (TargetId, bool) {
        let goals = self.goals_of(position);
        if let Some(known) = self.targets.with_goal(goals[0]) {
            return (known.id, false);
        }
        let id = self.targets.add(position.clone(), moves, goals);
        self.weigh_claims(id);
        self.mark_ways();
        (id, true)
    }

    pub(super) fn goals_of(&mut self, position: &Position) -> [NodeId; 2] {
        [Color::Black, Color::White].map(|winner| {
            let task = goal(position, winner);
            self.colony.find_or_add(&task, UNSEEN_ESTIMATE).0
        })
    }

    /// Makes a position an open target without a budget, and from now on hands out work for no other.
    pub fn focus_on(
        &mut self,
        position: &Position,
        aim: Change,
        model: Option<Arc<Model>>,
    ) -> Result<(), Error> {
        let terms = Change {
            is_paused: Some(false),
            budget_seconds: Some(None),
            ..aim
        };
        let (id, _) = self.add_target(position, None, terms)?;
        self.targets.focus = Some(id);
        // A model is of use only in its own frame, and a mirror image may have been the target first.
        if let Some(target) = self.targets.get_mut(id) {
            target.model = model.filter(|_| target.position == *position);
        }
        Ok(())
    }

    pub fn history_of(&self, id: TargetId) -> Option<Vec<Sample>> {
        let target = self
            .targets
            .get(id)
            .filter(|target| target.part_of.is_none())?;
        Some(target.history.samples.clone())
    }

    /// Returns whether there is such a target.
    pub fn change_target(
        &mut self,
        id: TargetId,
        change: Change,
        now: Instant,
    ) -> Result<bool, Error> {
        let Some(target) = self.targets.listed().find(|target| target.id == id) else {
            return Ok(false);
        };
        change.ensure_fits(&target.position)?;
        self.apply_change(id, change, now);
        Ok(true)
    }

    fn apply_change(&mut self, id: TargetId, change: Change, now: Instant) {
        let Some(target) = self.targets.get_mut(id) else {
            return;
        };
        // A search that has failed gets another try.
        target.frame.failure = None;
        let (terms, position) = (
            change.applied_to(&target.terms),
            target.position.to_record(),
        );
        let is_same = terms == target.terms;
        self.weigh_claims(id);
        if is_same {
            return;
        }
        self.journal.append(&Entry::Terms {
            position,
            terms: terms.clone(),
        });
        self.note_terms(id, terms);
        let is_stopped = |id| !self.gets_jobs(id);
        (self.leases).recall_if(|lease| lease.target.is_some_and(is_stopped), now);
        self.settle(now);
    }

    pub fn note_terms(&mut self, id: TargetId, terms: Terms) {
        if let Some(target) = self.targets.get_mut(id) {
            target.terms = terms;
            self.targets.unsaved.insert(id);
            self.mark_ways();
        }
    }

    /// One that was asked for in format 2 is not decided by any other proof.
    pub(in crate::scheduler) fn is_decided(&self, target: &Target) -> bool {
        let is_proved = || target.goals.iter().any(|&goal| self.colony.is_proved(goal));
        (target.terms.aim != Aim::FarFrame && is_proved())
            || target.cannot_win == Colors::BOTH
            || self.far_proofs.verdict(&target.position).is_some()
    }

    pub(in crate::scheduler) fn stage(&self, target: &Target) -> Stage {
        let (whole, colony) = (self.targets.whole(target), &self.colony);
        let is_given_up = || match target.has_far_frame() {
            true => target.frame.failure.is_some(),
            false => {
                target.sought_claims().is_empty()
                    && (target.open_goals().iter()).all(|&goal| colony[goal].is_given_up())
            }
        };
        if whole.terms.is_removed {
            Stage::Removed
        } else if self.is_decided(target) || (whole.id != target.id && self.is_decided(whole)) {
            Stage::Proved
        } else if whole.terms.is_paused || colony.is_paused(whole.goals[0]) {
            Stage::Paused
        } else if whole.time_left() == Some(Duration::ZERO) {
            Stage::Spent
        } else if is_given_up() {
            Stage::GivenUp
        } else {
            Stage::Open
        }
    }

    /// One that is given up still gets scouts and second opinions, since the workers may have lied.
    pub fn gets_jobs(&self, id: TargetId) -> bool {
        self.targets.get(id).is_some_and(|target| {
            self.targets.is_in_focus(target)
                && matches!(self.stage(target), Stage::Open | Stage::GivenUp)
        })
    }
}
