//! The routes by which anyone asks for a position to be solved, and follows that.

use std::collections::HashSet;
use std::time::Duration;

use axum::body::Body;
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use tokio::time::timeout;
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::agenda::{Request, RequestStatus};
use crate::http::app::{App, Routes, Shared, look_up};
use crate::http::body;
use crate::http::guard::Client;
use crate::http::position_name::{BoardName, PositionName};
use crate::http::problem::Problem;
use crate::http::snapshot::PATIENCE;
use crate::locks::locked;
use crate::names::VerdictName;
use crate::service::is_answered;

const MAX_OPEN_PER_ADDRESS: usize = 256;
const MAX_LISTED: usize = 100;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewRequest {
    /// `freestyle` (the default), `standard` or `renju`.
    #[schema(example = "freestyle")]
    rule: Option<String>,
    /// A size from 5 to 26 (15 by default), or `unbounded`.
    board: Option<BoardName>,
    /// A move list, Black first, or a link that holds one.
    #[schema(example = "h8h9i9")]
    moves: Option<String>,
    /// With true, each of the position's moves is to be solved.
    map: Option<bool>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = RequestAndVerdict)]
struct RequestBody {
    #[serde(flatten)]
    status: RequestStatus,
    /// That of the position.
    verdict: VerdictName,
}

#[derive(Serialize, ToSchema)]
struct Queue {
    open: usize,
    /// The oldest 100 of them.
    items: Vec<RequestStatus>,
}

pub fn public_routes() -> Routes {
    Routes::new().routes(routes!(queue)).routes(routes!(one))
}

/// Not for other sites' pages, which would ask in their visitors' names.
pub fn asking_routes() -> Routes {
    Routes::new().routes(routes!(ask))
}

pub fn operator_routes() -> Routes {
    Routes::new().routes(routes!(end))
}

fn no_such_request() -> Problem {
    Problem::new(
        StatusCode::NOT_FOUND,
        "no request has this id, or it ended long ago",
    )
}

async fn running(app: &App) -> HashSet<u32> {
    let running = (app.coordinator.scheduler).ask(|scheduler| scheduler.running_requests());
    (timeout(PATIENCE, running).await.ok().and_then(Result::ok)).unwrap_or_default()
}

async fn with_verdict(
    app: &App,
    request: Request,
    status: RequestStatus,
) -> Result<Json<RequestBody>, Problem> {
    let verdict = look_up(app, move |view| {
        view.verdict(view.survey(request.game, &request.moves)?)
    });
    let verdict = verdict.await?.outcome().into();
    Ok(Json(RequestBody { status, verdict }))
}

async fn body_of(app: &App, id: u32) -> Result<Json<RequestBody>, Problem> {
    let (running, budget) = (running(app).await, app.coordinator.settings.request_time);
    let found = {
        let requests = locked(&app.coordinator.requests);
        requests
            .get(id)
            .cloned()
            .zip(requests.status(id, &running, budget))
    };
    let (request, status) = found.ok_or_else(no_such_request)?;
    with_verdict(app, request, status).await
}

/// Ask for a position, or for its map, to be solved
///
/// Workers take requests ahead of all other work, and the askers' addresses in turn. `GET positions`
/// and `GET map` then show the result.
#[utoipa::path(post, path = "/api/v1/requests", tag = "Requests", request_body = NewRequest, responses(
    (status = 200, description = "It is known already", body = RequestBody),
    (status = 202, description = "It is in the queue, by this request or an earlier one", body = RequestBody),
    (status = 403, description = "Requests are closed, or this one comes from another site's page"),
    (status = 422, description = "The board is unbounded under Renju or for a map"),
))]
async fn ask(
    State(app): Shared,
    Extension(client): Extension<Client>,
    body: Body,
) -> Result<Response, Problem> {
    let NewRequest {
        rule,
        board,
        moves,
        map,
    } = body::json(body, "a request").await?;
    let (position, moves) = PositionName { rule, board, moves }.parse_short()?;
    let request = Request {
        game: position.game(),
        moves,
        position,
        is_map: map == Some(true),
        asker: client.alias(&app.coordinator.journal.secret),
        used: Duration::ZERO,
        is_solved: None,
    };
    let (asked, budget) = (request.clone(), app.coordinator.settings.request_time);
    if look_up(&app, move |view| is_answered(view, &asked)).await? {
        let status = request.status_if_known(budget);
        return Ok(with_verdict(&app, request, status).await?.into_response());
    } else if budget.is_zero() {
        return Err(Problem::new(
            StatusCode::FORBIDDEN,
            "this coordinator takes no requests",
        ));
    }
    let id = app.coordinator.add_request(request, |open| {
        if open >= MAX_OPEN_PER_ADDRESS && client.if_remote().is_some() {
            return Err(Problem::too_many(
                format!("you have {open} requests open"),
                budget,
            ));
        }
        app.guard.count_request_to_solve(client)
    })?;
    app.coordinator.commit_together().await?;
    let location = [(header::LOCATION, format!("/api/v1/requests/{id}"))];
    Ok((StatusCode::ACCEPTED, location, body_of(&app, id).await?).into_response())
}

/// The open requests
#[utoipa::path(get, path = "/api/v1/requests", tag = "Requests", responses(
    (status = 200, description = "Their number, and the oldest", body = Queue),
))]
async fn queue(State(app): Shared) -> Json<Queue> {
    let (running, budget) = (running(&app).await, app.coordinator.settings.request_time);
    let requests = locked(&app.coordinator.requests);
    let ids = requests.open_ids().into_iter().take(MAX_LISTED);
    Json(Queue {
        open: requests.open_count(),
        items: (ids.filter_map(|id| requests.status(id, &running, budget))).collect(),
    })
}

/// A request's place and state
#[utoipa::path(get, path = "/api/v1/requests/{id}", tag = "Requests", params(("id" = u32, Path)), responses(
    (status = 200, description = "The request", body = RequestBody),
    (status = 404, description = "No request has this id, or 10,000 have ended since"),
))]
async fn one(
    State(app): Shared,
    id: Result<Path<u32>, PathRejection>,
) -> Result<Json<RequestBody>, Problem> {
    body_of(&app, id?.0).await
}

/// End a request
#[utoipa::path(delete, path = "/api/v1/requests/{id}", tag = "Operator", params(("id" = u32, Path)), responses(
    (status = 204, description = "It is ended; what it has proved stays"),
    (status = 404, description = "No open request has this id"),
))]
async fn end(
    State(app): Shared,
    id: Result<Path<u32>, PathRejection>,
) -> Result<StatusCode, Problem> {
    if !app.coordinator.end_request(id?.0, false) {
        return Err(Problem::new(
            StatusCode::NOT_FOUND,
            "no open request has this id",
        ));
    }
    app.coordinator.commit_together().await?;
    Ok(StatusCode::NO_CONTENT)
}
