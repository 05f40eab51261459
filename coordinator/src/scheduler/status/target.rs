//! One target, as the status shows it.

use five_game::{Color, Outcome};
use five_search::Forecast;
use serde::Serialize;
use utoipa::ToSchema;

use super::standing::Standing;
use crate::names::{ColorName, VerdictName, cell_names};
use crate::scheduler::state::Scheduler;
use crate::scheduler::targets::{Stage, Target, TargetId};

#[derive(Serialize, ToSchema)]
pub struct TargetStatus {
    pub id: TargetId,
    /// Empty unless the operator gave one.
    pub name: String,
    pub state: Stage,
    /// Its part of the workers' time, relative to the other open targets'.
    pub share: f32,
    /// It gets no more jobs once `cpu_seconds` has reached this.
    pub budget_seconds: Option<f64>,
    /// The only side whose win is sought, if the operator has named one.
    pub seek: Option<ColorName>,
    /// The time of its reported jobs, by the coordinator's clock.
    pub cpu_seconds: f64,
    /// The CPU time that it may still take; null where there is no telling.
    pub forecast: Option<ForecastRange>,
    /// Those that its jobs have brought.
    pub proofs: u64,
    /// For a far frame whose far reply is proved.
    pub near_replies: Option<ReplyCounts>,
    /// Why the search for a far frame was given up.
    pub failure: Option<String>,
    pub rule: String,
    pub board: String,
    /// The move list that the operator gave, if any.
    pub moves: Option<String>,
    pub black: Vec<String>,
    pub white: Vec<String>,
    pub turn: String,
    pub verdict: VerdictName,
    /// The colours that are proved unable to win.
    pub cannot_win: Vec<String>,
    /// Whether such a proof is sought.
    pub seeks_draw: bool,
    /// The side whose win is sought: a pin's, or the one that looks cheaper to prove. Null once the search has given up both.
    pub favourite: Option<String>,
    /// The favourite's winning or leading move, if he is to move, or the move that holds a draw.
    #[serde(rename = "move")]
    pub best: Option<String>,
    pub ants_spent: u64,
    /// A rough estimate.
    pub ants_remaining: Option<u64>,
}

/// It most often holds the time left.
#[derive(Clone, Serialize, ToSchema)]
#[schema(as = Forecast)]
pub struct ForecastRange {
    pub least_seconds: f64,
    pub most_seconds: f64,
}

impl From<Forecast> for ForecastRange {
    fn from(forecast: Forecast) -> ForecastRange {
        ForecastRange {
            least_seconds: forecast.least.as_secs_f64(),
            most_seconds: forecast.most.as_secs_f64(),
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct ReplyCounts {
    pub proved: usize,
    pub total: usize,
}

impl TargetStatus {
    pub fn with_id(scheduler: &Scheduler, id: TargetId) -> Option<TargetStatus> {
        Some(TargetStatus::of(scheduler, scheduler.targets.get(id)?))
    }

    pub(super) fn of(scheduler: &Scheduler, target: &Target) -> TargetStatus {
        let (position, terms) = (&target.position, &target.terms);
        let standing = Standing::at(scheduler, position, Some(target));
        let names = |color| cell_names(position.stones(color));
        TargetStatus {
            id: target.id,
            name: terms.name.clone(),
            state: scheduler.stage(target),
            share: terms.share,
            budget_seconds: terms.budget_millis.map(|millis| millis as f64 / 1e3),
            seek: target.seek().map(ColorName::from),
            cpu_seconds: target.cpu_time.as_secs_f64(),
            forecast: standing.forecast.map(ForecastRange::from),
            proofs: target.proofs,
            near_replies: (standing.near_replies)
                .map(|(proved, total)| ReplyCounts { proved, total }),
            failure: target.frame.failure.clone(),
            rule: position.game().rule.to_string(),
            board: position.game().board.to_string(),
            moves: target.moves.clone(),
            black: names(Color::Black),
            white: names(Color::White),
            turn: position.turn().to_string(),
            verdict: standing.outcome().into(),
            cannot_win: (standing.outcome())
                .map_or(standing.cannot_win, Outcome::cannot_win)
                .names(),
            seeks_draw: standing.seeks_draw,
            favourite: standing.favourite.map(|color| color.to_string()),
            best: standing.best.map(|cell| cell.to_string()),
            ants_spent: standing.ants,
            ants_remaining: (standing.remaining.is_finite()).then_some(standing.remaining as u64),
        }
    }
}
