//! The routes that workers and checking machines use, in the frames of `five_protocol`.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{FromRequestParts, RawQuery, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use axum::{Extension, Router};
use five_protocol::{
    CHECK_PATH, HEARTBEAT_PATH, LEASE_ANY_PATH, LEASE_PATH, MAX_MESSAGE_BYTES, Message,
    REGISTER_PATH, REPORT_PATH, WorkerId, decode, encode,
};

use super::app::{App, Shared, bearer};
use super::body;
use super::body::Share;
use super::guard::Client;
use super::problem::Problem;
use crate::error::Error;

const MAX_SMALL_MESSAGE_BYTES: usize = 4096;

type Reply = Result<Vec<u8>, Problem>;

pub fn routes() -> Router<Arc<App>> {
    Router::new()
        .route(REGISTER_PATH, post(register))
        .route(LEASE_PATH, post(lease))
        .route(HEARTBEAT_PATH, post(heartbeat))
        .route(REPORT_PATH, post(report))
        .route(CHECK_PATH, post(check))
}

/// A registered worker that is not barred.
struct Known(WorkerId);

impl FromRequestParts<Arc<App>> for Known {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Known, Problem> {
        let token = bearer(&parts.headers).ok_or(Error::Stranger)?;
        Ok(Known(app.coordinator.identify(token).await?))
    }
}

async fn small<M: Message>(body: Body) -> Result<M, Problem> {
    Ok(decode(
        &body::read(body, MAX_SMALL_MESSAGE_BYTES, None).await?,
    )?)
}

async fn register(State(app): Shared, Extension(client): Extension<Client>, body: Body) -> Reply {
    let request = small(body).await?;
    app.coordinator.ensure_ready()?;
    app.guard.count_registration(client)?;
    Ok(encode(&app.coordinator.register(request).await?))
}

async fn lease(
    State(app): Shared,
    RawQuery(query): RawQuery,
    worker: Result<Known, Problem>,
    body: Body,
) -> Reply {
    // A worker of another version should hear that first, and may have no token.
    let request = small(body).await?;
    app.coordinator.ensure_ready()?;
    let refutes = query.is_some_and(|query| format!("{LEASE_PATH}?{query}") == LEASE_ANY_PATH);
    Ok(encode(
        &app.coordinator.lease(worker?.0, request, refutes).await?,
    ))
}

async fn heartbeat(State(app): Shared, Known(worker): Known, body: Body) -> Reply {
    Ok(encode(
        &app.coordinator
            .heartbeat(worker, small(body).await?)
            .await?,
    ))
}

async fn report(
    State(app): Shared,
    Known(worker): Known,
    Extension(client): Extension<Client>,
    body: Body,
) -> Reply {
    app.coordinator.ensure_ready()?;
    let own = app.guard.reports_of_worker.enter(Some(worker), "reports")?;
    let common = app.guard.reports.enter(client.if_remote(), "reports")?;
    let mut share = Share::of(&app, client);
    let report = decode(&body::read(body, MAX_MESSAGE_BYTES, Some(&mut share)).await?)?;
    // A handler is dropped when its client leaves.
    let handling = tokio::spawn(async move {
        let _held = (own, common, share);
        app.coordinator.report(worker, report).await
    });
    Ok(encode(&handling.await.map_err(Error::from)??))
}

async fn check(State(app): Shared, headers: HeaderMap, body: Body) -> Reply {
    let token = app.tokens.checker.as_ref().zip(bearer(&headers));
    if !token.is_some_and(|(token, offered)| token.matches(offered)) {
        let detail = "this route needs the token that the coordinator has as FIVE_CHECKER_TOKEN";
        return Err(Problem::new(StatusCode::UNAUTHORIZED, detail));
    }
    let request = decode(&body::read(body, MAX_MESSAGE_BYTES, None).await?)?;
    Ok(encode(&app.coordinator.checkers.exchange(request).await))
}
