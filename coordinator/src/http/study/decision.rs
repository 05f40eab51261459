//! The routes on which visitors use the playing engine.

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use five_opening::{Action, Computer, EngineJudge};
use five_player::Limits;
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::analysis;
use super::games::GameSoFar;
use super::visitor::{Known, Visitor, options};
use super::{map, review};
use crate::http::app::{Routes, Shared};
use crate::http::body;
use crate::http::position_name::named;
use crate::http::problem::Problem;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct DecisionRequest {
    #[serde(default)]
    #[schema(value_type = GameSoFar)]
    game: body::Object<GameSoFar>,
    /// `beginner`, `easy`, `classic`, `tuned` or `full` (the default).
    level: Option<String>,
    /// 1 by default, and cut to the status's `engine_seconds`.
    #[schema(exclusive_minimum = 0, example = 0.1)]
    seconds: Option<f64>,
}

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(decision))
        .routes(routes!(analysis::analysis))
        .routes(routes!(map::map))
        .routes(routes!(review::review))
}

/// The computer's next move or opening decision
#[utoipa::path(post, path = "/api/v1/engine/decision", tag = "Engine", request_body = DecisionRequest, responses(
    (status = 200, description = "The actions of the player on turn, in order; none once the game is over", body = [String]),
    (status = 422, description = "The terms or an action are refused"),
))]
async fn decision(
    State(app): Shared,
    Visitor(client): Visitor,
    body: Body,
) -> Result<Json<Vec<String>>, Problem> {
    let asked: DecisionRequest = body::json(body, "a request for a decision").await?;
    let (referee, time) = (asked.game.0.referee()?, app.engines.time(asked.seconds)?);
    let options = options(named(asked.level.as_deref())?.unwrap_or_default());
    let known = Known::of(&app, referee.position(), referee.moves()).await?;
    let actions = app.engines.threads()?.run(client, move |_| {
        let mut judge = EngineJudge::new(options, Limits::time(time));
        known.teach(judge.player());
        Ok(Computer::new(judge, fastrand::u64(..)).decide(&referee))
    });
    Ok(Json(actions.await?.iter().map(Action::to_string).collect()))
}
