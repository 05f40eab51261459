//! A target's stages, and the changes that the operator may make to its terms.

use std::time::Duration;

use five_game::{Color, Position};
use five_migrations::schema::{Aim, Terms};
use serde::Serialize;
use utoipa::ToSchema;

use super::far_frame;
use crate::error::Error;
use crate::volunteers::ensure_showable;

const SHARES: std::ops::RangeInclusive<f32> = 0.001..=1000.0;
/// Thirty thousand years.
const MAX_BUDGET_SECONDS: f64 = 1e12;

/// `spent` has used up its budget. `given_up` has no move left to try, and gets only the jobs that test that.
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
    /// The only side whose win is sought.
    pub seek: Option<Option<Color>>,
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
    pub fn ensure_fits(&self, position: &Position) -> Result<(), Error> {
        self.name.as_deref().map_or(Ok(()), ensure_showable)?;
        let is_budget = |seconds: f64| (0.001..=MAX_BUDGET_SECONDS).contains(&seconds);
        if self.share.is_some_and(|share| !SHARES.contains(&share)) {
            Err(Error::refused("a share is from 0.001 to 1000"))
        } else if !self.budget_seconds.flatten().is_none_or(is_budget) {
            Err(Error::refused("a budget is from 0.001 to 1e12 seconds"))
        } else if self.seek.flatten().is_some()
            && (self.by_far_frame == Some(true) || far_frame::is_needed(position))
        {
            Err(Error::refused(
                "a proof by a far frame leaves no side to choose",
            ))
        } else if self.by_far_frame == Some(true) {
            far_frame::ensure_possible(position)
        } else {
            Ok(())
        }
    }

    pub(super) fn applied_to(self, old: &Terms) -> Terms {
        let millis = |seconds| Duration::from_secs_f64(seconds).as_millis() as u64;
        let aim = match (self.by_far_frame, self.seek, old.aim) {
            (Some(true), ..) => Aim::FarFrame,
            (_, Some(Some(Color::Black)), _) => Aim::BlackWin,
            (_, Some(Some(Color::White)), _) => Aim::WhiteWin,
            (Some(false), _, Aim::FarFrame) => Aim::EitherWin,
            (_, Some(None), Aim::BlackWin | Aim::WhiteWin) => Aim::EitherWin,
            (.., aim) => aim,
        };
        Terms {
            name: self.name.unwrap_or_else(|| old.name.clone()),
            is_paused: self.is_paused.unwrap_or(old.is_paused),
            is_removed: self.is_removed.unwrap_or(old.is_removed),
            share: self.share.unwrap_or(old.share),
            budget_millis: (self.budget_seconds).map_or(old.budget_millis, |new| new.map(millis)),
            aim,
        }
    }
}
