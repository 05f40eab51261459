//! The routes that need the operator's token.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use five_game::format_moves;
use five_proof::Certificate;
use serde_json::json;

use super::Problem;
use super::public::PositionName;
use crate::status::verdict_name;
use crate::{Coordinator, Error, OperatorToken};

const MAX_TARGET_BYTES: usize = 64 << 10;
const MAX_IMPORT_BYTES: usize = 512 << 20;

type Body = Result<Bytes, BytesRejection>;

pub fn routes(token: Option<OperatorToken>) -> Router<Arc<Coordinator>> {
    Router::new()
        .route(
            "/api/v1/targets",
            post(add_target).layer(DefaultBodyLimit::max(MAX_TARGET_BYTES)),
        )
        .route(
            "/api/v1/imports",
            post(import).layer(DefaultBodyLimit::max(MAX_IMPORT_BYTES)),
        )
        .route_layer(middleware::from_fn_with_state(Arc::new(token), authorize))
}

/// Runs before the body is read, so a stranger cannot make the coordinator buffer one.
async fn authorize(
    State(token): State<Arc<Option<OperatorToken>>>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let credentials = request
        .headers()
        .get(header::AUTHORIZATION)
        .and_then(|value| value.to_str().ok()?.split_once(' '));
    match (&*token, credentials) {
        (Some(token), Some((scheme, offered)))
            if scheme.eq_ignore_ascii_case("bearer") && token.matches(offered.trim()) =>
        {
            Ok(next.run(request).await)
        }
        _ => Err(Problem::new(
            StatusCode::UNAUTHORIZED,
            "this route needs the header `Authorization: Bearer` with the operator's token",
        )),
    }
}

async fn add_target(
    State(coordinator): State<Arc<Coordinator>>,
    body: Body,
) -> Result<impl IntoResponse, Problem> {
    let name: PositionName = serde_json::from_slice(&body?)
        .map_err(|cause| Problem::bad_request(format!("the body is not a target: {cause}")))?;
    let (position, moves) = name.parse()?;
    let (game, line) = (position.game(), format_moves(&moves));
    let label = Some(line.clone());
    let (is_new, standing) = coordinator
        .blocking(move |coordinator| {
            Ok((
                coordinator.add_target(&position, label)?,
                coordinator.standing(&position),
            ))
        })
        .await?;
    let body = json!({
        "rule": game.rule.to_string(),
        "board": game.board.to_string(),
        "moves": line,
        "verdict": verdict_name(standing.winner),
    });
    Ok((
        if is_new {
            StatusCode::CREATED
        } else {
            StatusCode::OK
        },
        Json(body),
    ))
}

async fn import(
    State(coordinator): State<Arc<Coordinator>>,
    body: Body,
) -> Result<impl IntoResponse, Problem> {
    let body = body?;
    let imported = coordinator.blocking(move |coordinator| {
        let certificate = Certificate::read(&body[..]).map_err(|cause| Error::refused(format!("the certificate is unreadable: {cause}")))?;
        let summary = json!({"verdict": certificate.winner().to_string(), "nodes": certificate.nodes().len()});
        coordinator.import(certificate).map(|()| summary)
    });
    Ok((StatusCode::CREATED, Json(imported.await?)))
}
