//! The routes behind the explorer.

use axum::Json;
use axum::extract::State;
use five_game::Board;
use five_opening::Opening;
use serde::Serialize;
use tokio::time::timeout;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::positions::Asked;
use crate::http::app::{Routes, Shared, look_up};
use crate::http::position_body::{Forbidden, PositionBody};
use crate::http::position_name::{PositionName, opening_name};
use crate::http::problem::Problem;
use crate::http::snapshot::PATIENCE;
use crate::names::cell_names;
use crate::queries::with_mirrors;
use crate::scheduler::status::{Outlook, Steered, Weights};

#[derive(Serialize, ToSchema)]
#[schema(as = Study)]
struct StudyBody {
    /// Its children include mirror images, and moves that make five.
    position: PositionBody,
    /// The moves so far, one by one.
    stones: Vec<String>,
    /// One game from here to the five, if the position is proved.
    line: Vec<String>,
    /// If the defender is to move and a threat against him is proved, the replies that it does not
    /// answer by itself.
    zone: Option<Vec<String>>,
    forbidden: Vec<Forbidden>,
    /// The named opening of the first three moves.
    opening: Option<String>,
    colony: Option<Weights>,
    steering: Steered,
}

#[derive(Serialize, ToSchema)]
struct NamedOpening {
    code: String,
    name: &'static str,
    kanji: &'static str,
    /// On 15x15.
    moves: Vec<String>,
}

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(study))
        .routes(routes!(openings))
}

/// A position with its line, zone, forbidden cells and the ants' weights
#[utoipa::path(get, path = "/api/v1/study", tag = "Positions", params(PositionName), responses(
    (status = 200, description = "All that the explorer shows", body = StudyBody),
))]
async fn study(State(app): Shared, asked: Asked) -> Result<Json<StudyBody>, Problem> {
    let (position, moves) = asked?.parse_short()?;
    let asked = position.clone();
    let outlook = (app.coordinator.scheduler).ask(move |scheduler| Outlook::of(scheduler, &asked));
    let outlook = timeout(PATIENCE, outlook).await.ok().and_then(Result::ok);
    let outlook = outlook.unwrap_or_default();
    let body = look_up(&app, move |view| {
        let study = view.study(position.game(), &moves)?;
        let zone = if study.is_proved {
            study.zone
        } else {
            outlook.zone
        };
        Ok(StudyBody {
            position: PositionBody::of(&position, &moves, &study.answer),
            stones: cell_names(&moves),
            line: cell_names(&study.line),
            zone: zone.map(|zone| cell_names(&with_mirrors(&position, &zone))),
            forbidden: Forbidden::all(&position, &moves),
            opening: opening_name(position.game().board, &moves),
            colony: outlook.weights.filter(|_| !study.is_proved),
            steering: outlook.steered,
        })
    });
    body.await.map(Json)
}

/// The 26 named openings
#[utoipa::path(get, path = "/api/v1/openings", tag = "Playing", responses(
    (status = 200, description = "The direct ones first", body = [NamedOpening]),
))]
async fn openings() -> Json<Vec<NamedOpening>> {
    let named = Opening::all().map(|opening| NamedOpening {
        code: opening.code(),
        name: opening.name(),
        kanji: opening.kanji(),
        moves: opening
            .moves(Board::default())
            .map_or(Vec::new(), |moves| cell_names(&moves)),
    });
    Json(named.collect())
}
