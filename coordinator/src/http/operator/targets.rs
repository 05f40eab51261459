//! The routes on targets.

use std::time::Instant;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use five_game::format_moves;
use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::replies::{Id, created_if, decree};
use crate::http::app::{App, Routes, Shared};
use crate::http::body;
use crate::http::position_name::{BoardName, PositionName};
use crate::http::problem::Problem;
use crate::names::{ColorName, VerdictName};
use crate::scheduler::status::TargetStatus;
use crate::scheduler::{Change, Stage, TargetId};

/// What is missing has its default, or stays as it is if the position is a target already.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewTarget {
    /// `freestyle` (the default), `standard` or `renju`.
    #[schema(example = "freestyle")]
    rule: Option<String>,
    /// A size from 5 to 26 (15 by default), or `unbounded`.
    board: Option<BoardName>,
    /// A move list, Black first, or a link that holds one.
    #[schema(example = "h8h9i9")]
    moves: Option<String>,
    /// At most 64 bytes.
    name: Option<String>,
    /// Its part of the workers' time, relative to the others'; 1 by default.
    share: Option<f32>,
    /// It gets no more jobs once it has had so much CPU time in all.
    budget_seconds: Option<f64>,
    /// The only side whose win is sought.
    seek: Option<ColorName>,
    /// On the unbounded board, prove the loss of the side to move reply by reply. Before White's
    /// first stone that is done anyway.
    far_frame: Option<bool>,
}

/// What is missing stays as it is.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct TargetChange {
    name: Option<String>,
    is_paused: Option<bool>,
    share: Option<f32>,
    /// Null takes the budget away.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<f64>)]
    budget_seconds: Option<Option<f64>>,
    /// The only side whose win is sought; null for both.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<ColorName>)]
    seek: Option<Option<ColorName>>,
}

fn present<'a, D: Deserializer<'a>, T: Deserialize<'a>>(
    input: D,
) -> Result<Option<Option<T>>, D::Error> {
    Option::deserialize(input).map(Some)
}

#[derive(Serialize, ToSchema)]
#[schema(as = Target)]
struct Added {
    id: TargetId,
    rule: String,
    board: String,
    moves: String,
    verdict: VerdictName,
    state: Stage,
}

#[derive(Serialize, ToSchema)]
struct TargetSample {
    /// Seconds since 1970.
    time: u64,
    cpu_seconds: u64,
    proofs: u64,
}

pub fn public_routes() -> Routes {
    Routes::new().routes(routes!(history))
}

pub fn operator_routes() -> Routes {
    Routes::new()
        .routes(routes!(add_target))
        .routes(routes!(change_target, remove_target))
}

fn no_such_target() -> Problem {
    Problem::new(StatusCode::NOT_FOUND, "no target has this id")
}

/// A target's work over time
#[utoipa::path(get, path = "/api/v1/targets/{id}/history", tag = "Progress", params(("id" = u32, Path)), responses(
    (status = 200, description = "At most 48 points at which the counts had changed, the oldest first", body = [TargetSample]),
    (status = 404, description = "No target has ever had this id"),
))]
async fn history(State(app): Shared, id: Id) -> Result<Json<Vec<TargetSample>>, Problem> {
    let id = id?.0;
    let samples = (app
        .coordinator
        .scheduler
        .ask(move |scheduler| scheduler.history_of(id)))
    .await?;
    let sample = |(time, cpu_seconds, proofs)| TargetSample {
        time,
        cpu_seconds,
        proofs,
    };
    let samples = samples.ok_or_else(no_such_target)?;
    Ok(Json(samples.into_iter().map(sample).collect()))
}

/// Add a position to prove
#[utoipa::path(post, path = "/api/v1/targets", tag = "Operator", request_body = NewTarget, responses(
    (status = 200, description = "It, or a mirror image, was a target already", body = Added),
    (status = 201, description = "Added and stored", body = Added),
    (status = 422, description = "The game has ended, it is Renju on the unbounded board, or a term is out of range"),
))]
async fn add_target(State(app): Shared, body: Body) -> Result<impl IntoResponse, Problem> {
    let new: NewTarget = body::json(body, "a target").await?;
    let name = PositionName {
        rule: new.rule,
        board: new.board,
        moves: new.moves,
    };
    let (position, moves) = name.parse()?;
    let line = format_moves(&moves);
    let change = Change {
        name: new.name,
        share: new.share,
        budget_seconds: new.budget_seconds.map(Some),
        by_far_frame: new.far_frame,
        seek: new.seek.map(|side| Some(side.into())),
        ..Change::default()
    };
    let label = Some(line.clone());
    let added = (app.coordinator)
        .blocking(move |coordinator| coordinator.add_target_with(position, label, change));
    let (id, is_new) = added.await?;
    let status = status_of(&app, id).await?;
    let body = Added {
        id,
        rule: status.rule,
        board: status.board,
        moves: line,
        verdict: status.verdict,
        state: status.state,
    };
    Ok((created_if(is_new), Json(body)))
}

/// Name, pause or resume a target, or give it a share, a budget or a side
#[utoipa::path(patch, path = "/api/v1/targets/{id}", tag = "Operator", params(("id" = u32, Path)), request_body = TargetChange, responses(
    (status = 200, description = "Changed and stored", body = TargetStatus),
    (status = 404, description = "No target has this id"),
    (status = 422, description = "A term is out of range"),
))]
async fn change_target(
    State(app): Shared,
    id: Id,
    body: Body,
) -> Result<Json<TargetStatus>, Problem> {
    let id = id?.0;
    let new: TargetChange = body::json(body, "a change of a target").await?;
    let change = Change {
        name: new.name,
        is_paused: new.is_paused,
        share: new.share,
        budget_seconds: new.budget_seconds,
        seek: new.seek.map(|side| side.map(Into::into)),
        ..Change::default()
    };
    apply(&app, id, change).await?;
    status_of(&app, id).await.map(Json)
}

/// Remove a target, and keep what was proved
#[utoipa::path(delete, path = "/api/v1/targets/{id}", tag = "Operator", params(("id" = u32, Path)), responses(
    (status = 204, description = "Removed, and stored"),
    (status = 404, description = "No target has this id"),
))]
async fn remove_target(State(app): Shared, id: Id) -> Result<StatusCode, Problem> {
    let change = Change {
        is_removed: Some(true),
        ..Change::default()
    };
    apply(&app, id?.0, change).await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn apply(app: &App, id: TargetId, change: Change) -> Result<(), Problem> {
    let changed = decree(app, move |scheduler| {
        scheduler.change_target(id, change, Instant::now())
    });
    changed.await?.then_some(()).ok_or_else(no_such_target)
}

async fn status_of(app: &App, id: TargetId) -> Result<TargetStatus, Problem> {
    let status =
        (app.coordinator.scheduler).ask(move |scheduler| TargetStatus::with_id(scheduler, id));
    status.await?.ok_or_else(no_such_target)
}
