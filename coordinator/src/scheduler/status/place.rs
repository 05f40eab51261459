//! How the pages name a position at or below a target.

use five_game::{Point, format_moves};
use serde::Serialize;
use utoipa::ToSchema;

use crate::names::{line_to, step_names};
use crate::scheduler::state::Scheduler;
use crate::scheduler::targets::Target;

/// A position at or below a target.
#[derive(Clone, Serialize, ToSchema)]
pub struct Place {
    /// The target's index in the status.
    target: usize,
    rule: String,
    board: String,
    /// A move list that leads to the target; null for a diagram.
    moves: Option<String>,
    /// The cells played from there, or `pass`.
    steps: Vec<String>,
}

impl Place {
    /// Where `steps` lead from a target or a part.
    pub fn of(scheduler: &Scheduler, target: &Target, steps: &[Option<Point>]) -> Place {
        let whole = scheduler.targets.whole(target);
        let steps = target.steps_from_whole(steps);
        let (position, earlier) = (&whole.position, scheduler.targets.listed());
        Place {
            target: earlier.take_while(|other| other.id < whole.id).count(),
            rule: position.game().rule.to_string(),
            board: position.game().board.to_string(),
            moves: (whole.moves.clone()).or_else(|| Some(format_moves(&line_to(position)?))),
            steps: step_names(&steps),
        }
    }
}
