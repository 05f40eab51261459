//! The search of every move of a position.

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use five_map::{Found, Mapper, MoveMap};
use five_search::Options;
use serde::Deserialize;
use utoipa::ToSchema;

use super::findings::Findings;
use super::visitor::{MEMORY_MB, Visitor};
use crate::error::Error;
use crate::http::app::{Shared, look_up};
use crate::http::body;
use crate::http::position_body::MapBody;
use crate::http::position_name::PositionName;
use crate::http::problem::Problem;
use crate::service::Coordinator;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct MapRequest {
    #[serde(default)]
    #[schema(value_type = PositionName)]
    position: body::Object<PositionName>,
    /// 1 by default, and cut to the status's `engine_seconds`.
    #[schema(exclusive_minimum = 0, example = 0.1)]
    seconds: Option<f64>,
}

/// Search the open moves of a position
///
/// What is proved is kept, so the next request goes on from there.
#[utoipa::path(post, path = "/api/v1/engine/map", tag = "Engine", request_body = MapRequest, responses(
    (status = 200, description = "Every legal move, as won, lost, drawn or open", body = MapBody),
    (status = 422, description = "The game is over, or the board is unbounded"),
))]
pub async fn map(
    State(app): Shared,
    Visitor(client): Visitor,
    body: Body,
) -> Result<Json<MapBody>, Problem> {
    let asked: MapRequest = body::json(body, "a request for a map").await?;
    let ((position, moves), time) = (
        asked.position.0.parse_short()?,
        app.engines.time(asked.seconds)?,
    );
    let (game, mut map) = (
        position.game(),
        MoveMap::new(&position).map_err(Problem::refused)?,
    );
    app.coordinator.ensure_room_for_visitors()?;
    let stored = || {
        let (position, moves) = (position.clone(), moves.clone());
        look_up(&app, move |view| {
            Ok((
                view.whole_answer(view.survey(game, &moves)?)?,
                view.is_pass_lost(&position)?,
            ))
        })
    };
    let known;
    (known, map.is_pass_lost) = stored().await?;
    (known.children.into_iter()).for_each(|(cell, child)| child.mark(&mut map, cell));
    let findings = Findings::new(&app);
    let own = findings.clone();
    let search = app.engines.threads()?.run(client, move |stop| {
        let options = Options {
            memory_mb: MEMORY_MB,
            seed: fastrand::u64(..),
            ..Options::default()
        };
        let mut keep = |found: Found| own.add(found.certificate, found.step.is_none());
        Mapper::new(map, &options)
            .run(time, time, stop, &mut keep)
            .map_err(Error::refused)
    });
    search.await?;
    findings.keep(&app).await?;
    let (answer, _) = stored().await?;
    if answer.verdict.is_open() {
        let join = move |it: &Coordinator| it.join_moves_for_visitor(&position, &answer);
        app.coordinator.blocking(join).await?;
    }
    (look_up(&app, move |view| MapBody::of(view, game, &moves)).await).map(Json)
}
