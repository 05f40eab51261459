//! Adding, changing and removing targets.

use std::time::{Duration, Instant};

use five_game::{Color, Position};
use five_migrations::schema::{Entry, Terms};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Target, TargetId, far_frame};
use crate::Error;
use crate::graph::NodeId;
use crate::schedule::policy::UNSEEN_ESTIMATE;
use crate::state::{State, goal};
use crate::storage::Stored;
use crate::trust::ensure_showable;

const SHARES: std::ops::RangeInclusive<f32> = 0.001..=1000.0;
/// Thirty thousand years.
const MAX_BUDGET_SECONDS: f64 = 1e12;

/// Only an `open` target gets jobs. `spent` has used up its budget, and `given_up` has no move left to try.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = TargetState)]
pub enum Stage {
    Open,
    Paused,
    Spent,
    GivenUp,
    Proved,
    Removed,
}

/// What is `None` stays as it is.
#[derive(Clone, Default)]
pub struct Change {
    pub name: Option<String>,
    pub is_paused: Option<bool>,
    pub share: Option<f32>,
    pub budget_seconds: Option<Option<f64>>,
    pub by_far_frame: Option<bool>,
    pub is_removed: Option<bool>,
}

impl Stage {
    pub const ALL: [(Stage, &str); 6] = [
        (Stage::Open, "open"),
        (Stage::Paused, "paused"),
        (Stage::Spent, "spent"),
        (Stage::GivenUp, "given_up"),
        (Stage::Proved, "proved"),
        (Stage::Removed, "removed"),
    ];

    pub fn name(self) -> &'static str {
        Stage::ALL[self as usize].1
    }

    /// Whether more of the workers' time could change nothing.
    pub fn is_final(self) -> bool {
        matches!(self, Stage::GivenUp | Stage::Proved | Stage::Removed)
    }
}

impl Change {
    fn ensure_fits(&self, position: &Position) -> Result<(), Error> {
        self.name.as_deref().map_or(Ok(()), ensure_showable)?;
        let is_budget = |seconds: f64| (0.001..=MAX_BUDGET_SECONDS).contains(&seconds);
        if self.share.is_some_and(|share| !SHARES.contains(&share)) {
            Err(Error::refused("a share is from 0.001 to 1000"))
        } else if !self.budget_seconds.flatten().is_none_or(is_budget) {
            Err(Error::refused("a budget is from 0.001 to 1e12 seconds"))
        } else if self.by_far_frame == Some(true) {
            far_frame::ensure_possible(position)
        } else {
            Ok(())
        }
    }

    fn applied_to(self, old: &Terms) -> Terms {
        let millis = |seconds| Duration::from_secs_f64(seconds).as_millis() as u64;
        Terms {
            name: self.name.unwrap_or_else(|| old.name.clone()),
            is_paused: self.is_paused.unwrap_or(old.is_paused),
            is_removed: self.is_removed.unwrap_or(old.is_removed),
            share: self.share.unwrap_or(old.share),
            budget_millis: (self.budget_seconds).map_or(old.budget_millis, |new| new.map(millis)),
            by_far_frame: self.by_far_frame.unwrap_or(old.by_far_frame),
        }
    }
}

impl State {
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

    /// Like [`State::add_target`], for one that the journal has.
    pub fn note_target(&mut self, position: &Position, moves: Option<String>) -> (TargetId, bool) {
        let goals = self.goals_of(position);
        if let Some(known) = self.targets.with_goal(goals[0]) {
            return (known.id, false);
        }
        let id = self.targets.add(position.clone(), moves, goals);
        self.mark_ways();
        (id, true)
    }

    pub(super) fn goals_of(&mut self, position: &Position) -> [NodeId; 2] {
        [Color::Black, Color::White].map(|winner| {
            let task = goal(position, winner);
            self.graph.find_or_add(&task, UNSEEN_ESTIMATE).0
        })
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
        let terms = change.applied_to(&target.terms);
        if terms == target.terms {
            return;
        }
        self.journal.append(&Entry::Terms {
            position: target.position.to_record(),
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
    pub fn is_decided(&self, target: &Target) -> bool {
        let is_proved = || target.goals.iter().any(|&goal| self.graph.is_proved(goal));
        (!target.terms.by_far_frame && is_proved())
            || self.far_proofs.verdict(&target.position).is_some()
    }

    pub fn stage(&self, target: &Target) -> Stage {
        let (whole, graph) = (self.targets.whole(target), &self.graph);
        let is_given_up = || match target.has_far_frame() {
            true => target.frame.failure.is_some(),
            false => target.goals.iter().all(|&goal| graph[goal].is_hopeless()),
        };
        if whole.terms.is_removed {
            Stage::Removed
        } else if self.is_decided(target) || self.is_decided(whole) {
            Stage::Proved
        } else if whole.terms.is_paused || graph.is_paused(whole.goals[0]) {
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
