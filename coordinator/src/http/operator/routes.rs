//! The routes that need the operator's token.

use std::io;
use std::sync::Arc;
use std::time::Instant;

use axum::Json;
use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use five_proof::CertificateFile;
use five_protocol::WorkerId;
use futures_util::{StreamExt, stream};
use serde::Serialize;
use tokio_util::io::{ReaderStream, SyncIoBridge};
use tracing::warn;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::replies::Id;
use super::targets;
use super::{campaigns, export, orders};
use crate::error::Error;
use crate::http::app::{App, Routes, Shared};
use crate::http::body;
use crate::http::openapi::Binary;
use crate::http::problem::Problem;
use crate::http::public::requests;
use crate::names::VerdictName;

const MAX_IMPORT_BYTES: usize = 512 << 20;
const BACKUP_BUFFER_BYTES: usize = 256 << 10;

#[derive(Serialize, ToSchema)]
struct Import {
    verdict: VerdictName,
    cannot_win: Vec<String>,
    nodes: usize,
}

/// The OpenAPI document asks for the token by their tag.
pub fn routes(app: &Arc<App>) -> Routes {
    Routes::new()
        .routes(routes!(try_token))
        .merge(targets::operator_routes())
        .merge(orders::operator_routes())
        .merge(campaigns::operator_routes())
        .merge(requests::operator_routes())
        .merge(export::routes())
        .routes(routes!(import))
        .routes(routes!(backup))
        .routes(routes!(bar, pardon))
        .route_layer(middleware::from_fn_with_state(Arc::clone(app), authorize))
}

/// Runs before the body is read, so a stranger cannot make the coordinator buffer one.
async fn authorize(State(app): Shared, request: Request, next: Next) -> Result<Response, Problem> {
    match app.is_operator(request.headers()) {
        true => Ok(next.run(request).await),
        false => Err(Problem::new(
            StatusCode::UNAUTHORIZED,
            "this route needs the header `Authorization: Bearer` with the operator's token",
        )),
    }
}

/// Try the token
#[utoipa::path(get, path = "/api/v1/operator", tag = "Operator", responses(
    (status = 204, description = "It is the operator's"),
))]
async fn try_token() -> StatusCode {
    StatusCode::NO_CONTENT
}

/// Check a certificate and store it
#[utoipa::path(post, path = "/api/v1/imports", tag = "Operator",
    request_body(description = "In either form, at most 512 MiB", content = Binary, content_type = "application/octet-stream"),
    responses(
        (status = 201, description = "Checked and stored", body = Import),
        (status = 422, description = "The certificate is unreadable or wrong"),
    ),
)]
async fn import(State(app): Shared, body: Body) -> Result<impl IntoResponse, Problem> {
    app.coordinator.ensure_ready()?;
    let body = body::read(body, MAX_IMPORT_BYTES, None).await?;
    let imported = app.coordinator.blocking(move |coordinator| {
        let unreadable = |cause| Error::refused(format!("the certificate is unreadable: {cause}"));
        let certificate = CertificateFile::read(&body[..]).map_err(unreadable)?;
        let import = Import {
            verdict: certificate.outcome().into(),
            cannot_win: certificate.cannot_win().names(),
            nodes: certificate.node_count(),
        };
        coordinator.import(certificate).map(|()| import)
    });
    Ok((StatusCode::CREATED, Json(imported.await?)))
}

/// All of the coordinator's data
///
/// `five-coordinator restore` reads it. If the journal is known to be damaged, the answer is 503. A backup that fails on the way ends in a broken connection, and lacks its hash.
#[utoipa::path(get, path = "/api/v1/backup", tag = "Operator", responses(
    (status = 200, description = "The backup", body = Binary, content_type = "application/octet-stream"),
))]
async fn backup(State(app): Shared) -> Result<impl IntoResponse, Problem> {
    (app.coordinator.journal.ensure_whole()).map_err(Problem::busy)?;
    let (writer, reader) = tokio::io::duplex(BACKUP_BUFFER_BYTES);
    let writer = SyncIoBridge::new(writer);
    let writing = tokio::task::spawn_blocking(move || {
        let written = app.coordinator.back_up(writer);
        written.inspect_err(|error| warn!("a backup was cut short: {error}"))
    });
    // An error here breaks the connection, so that no client takes a part for the whole.
    let end = stream::once(async {
        writing.await?.map_err(io::Error::other)?;
        Ok(Bytes::new())
    });
    let stream = ReaderStream::with_capacity(reader, BACKUP_BUFFER_BYTES).chain(end);
    Ok((
        [(header::CONTENT_TYPE, "application/octet-stream")],
        Body::from_stream(stream),
    ))
}

/// Bar a worker, and hand out again what it touched
#[utoipa::path(put, path = "/api/v1/workers/{id}/bar", tag = "Operator", params(("id" = u32, Path)), responses(
    (status = 204, description = "Done and stored"),
    (status = 404, description = "No worker has this id"),
))]
async fn bar(State(app): Shared, id: Id) -> Result<StatusCode, Problem> {
    set_bar(&app, id, true).await
}

/// Pardon a worker
#[utoipa::path(delete, path = "/api/v1/workers/{id}/bar", tag = "Operator", params(("id" = u32, Path)), responses(
    (status = 204, description = "Done and stored"),
    (status = 404, description = "No worker has this id"),
))]
async fn pardon(State(app): Shared, id: Id) -> Result<StatusCode, Problem> {
    set_bar(&app, id, false).await
}

async fn set_bar(app: &App, id: Id, is_barred: bool) -> Result<StatusCode, Problem> {
    let worker = WorkerId(id?.0);
    let is_known = app.coordinator.change(move |scheduler| {
        let is_known = scheduler.bar(worker, is_barred);
        scheduler.settle(Instant::now());
        Ok(is_known)
    });
    if !is_known.await? {
        return Err(Problem::new(StatusCode::NOT_FOUND, "no worker has this id"));
    }
    app.coordinator.commit_together().await?;
    Ok(StatusCode::NO_CONTENT)
}
