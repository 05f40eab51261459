//! The routes behind the explorer.

use axum::extract::State;
use axum::{Extension, Json};
use five_game::Board;
use five_opening::Opening;
use serde::Serialize;
use tokio::time::timeout;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::positions::Asked;
use crate::http::app::{Routes, Shared, look_up};
use crate::http::guard::Client;
use crate::http::position_body::{Forbidden, PositionBody};
use crate::http::position_name::{Question, opening_name};
use crate::http::problem::Problem;
use crate::http::searches::Effort;
use crate::http::snapshot::PATIENCE;
use crate::http::spot::{Tried, try_on_the_spot};
use crate::names::cell_names;
use crate::queries::with_mirrors;
use crate::scheduler::status::{Outlook, Steered, Weights};

#[derive(Serialize, ToSchema)]
#[schema(as = Study)]
struct StudyBody {
    /// Its children are all the settled moves, with mirror images and moves that make five.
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
#[utoipa::path(get, path = "/api/v1/study", tag = "Positions", params(Question), responses(
    (status = 200, description = "All that the explorer shows", body = StudyBody),
))]
async fn study(
    State(app): Shared,
    Extension(client): Extension<Client>,
    asked: Asked,
) -> Result<Json<StudyBody>, Problem> {
    let (name, may_search) = asked?.0.split();
    let (position, moves) = name.parse_short()?;
    let stored = || {
        let (game, moves) = (position.game(), moves.clone());
        look_up(&app, move |view| view.study(game, &moves))
    };
    let (mut study, mut tried) = (stored().await?, Tried::Failed);
    if may_search {
        tried = try_on_the_spot(&app, client, (&position, &study.answer), Effort::Full).await?;
    }
    if tried == Tried::Proved {
        study = stored().await?;
    }
    let asked = position.clone();
    let outlook = (app.coordinator.scheduler).ask(move |scheduler| Outlook::of(scheduler, &asked));
    let outlook = timeout(PATIENCE, outlook).await.ok().and_then(Result::ok);
    let outlook = outlook.unwrap_or_default();
    Ok(Json(StudyBody {
        position: PositionBody::of(&position, &moves, &study.answer).after(tried),
        stones: cell_names(&moves),
        line: cell_names(&study.line),
        zone: (study.zone).map(|zone| cell_names(&with_mirrors(&position, &zone))),
        forbidden: Forbidden::all(&position, &moves),
        opening: opening_name(position.game().board, &moves),
        colony: outlook.weights.filter(|_| !study.is_proved),
        steering: outlook.steered,
    }))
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
