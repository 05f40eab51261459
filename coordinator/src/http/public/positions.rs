//! The routes on positions, which anyone may read.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Json;
use axum::body::{Body, Bytes};
use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::IntoResponse;
use five_game::{Point, Position};
use serde::{Deserialize, Serialize};
use tokio::sync::OwnedSemaphorePermit;
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::error::Error;
use crate::http::app::{Routes, Shared, look_up};
use crate::http::body;
use crate::http::position_body::PositionBody;
use crate::http::position_name::PositionName;
use crate::http::problem::Problem;
use crate::names::VerdictName;
use crate::queries::{Allowance, Answer, Verdict};

/// The survey of a longer move list takes too long for a thread that serves connections.
const MAX_QUICK_MOVES: usize = 60;
const MAX_BATCH: usize = 100;
/// A batch starts no further look-up once its others have run for so long.
const BATCH_TIME: Duration = Duration::from_secs(2);

pub type Asked = Result<Query<PositionName>, QueryRejection>;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Batch {
    #[schema(value_type = Vec<PositionName>, max_items = 100)]
    positions: Vec<body::Object<PositionName>>,
}

#[derive(Serialize, ToSchema)]
struct Finding {
    verdict: VerdictName,
    /// The winner's move, if he is to move.
    r#move: Option<String>,
    error: Option<String>,
}

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(positions))
        .routes(routes!(lookups))
        .routes(routes!(proof))
}

/// What is known of a position
#[utoipa::path(get, path = "/api/v1/positions", tag = "Positions", params(PositionName), responses(
    (status = 200, description = "The verdict, which may be unknown", body = PositionBody),
))]
async fn positions(State(app): Shared, asked: Asked) -> Result<impl IntoResponse, Problem> {
    let (position, moves) = asked?.parse()?;
    let json = [(header::CONTENT_TYPE, "application/json")];
    let key = (position.game(), moves);
    if let Some(body) = app.lookups.kept.get(&key) {
        return Ok((json, body));
    }
    let ((game, moves), view) = (&key, app.coordinator.view());
    let survey = (moves.len() <= MAX_QUICK_MOVES).then(|| view.survey(*game, moves));
    let survey = match survey.transpose()? {
        Some(survey) if survey.is_complete() => {
            return Ok((json, body(&position, moves, &view.answer(survey)?)));
        }
        survey => survey,
    };
    let (game, moves) = key.clone();
    let answer = look_up(&app, move |view| {
        view.answer(survey.map_or_else(|| view.survey(game, &moves), Ok)?)
    });
    let answer = answer.await?;
    let body = body(&position, &key.1, &answer);
    if answer.verdict.winner.is_some() {
        app.lookups.kept.insert(key, body.clone());
    }
    Ok((json, body))
}

fn body(position: &Position, moves: &[Point], answer: &Answer) -> Bytes {
    let body = serde_json::to_vec(&PositionBody::of(position, moves, answer));
    body.expect("it is plain data").into_boxed_slice().into()
}

/// Verdicts of many positions
///
/// A position that is malformed or illegal gets an `error`, and the others their answers. So do those
/// that are left once the batch has taken two seconds.
#[utoipa::path(post, path = "/api/v1/lookups", tag = "Positions", request_body = Batch, responses(
    (status = 200, description = "An answer for each position, in their order", body = [Finding]),
    (status = 422, description = "There are too many positions"),
))]
async fn lookups(State(app): Shared, body: Body) -> Result<Json<Vec<Finding>>, Problem> {
    let Batch { positions } = body::json(body, "a batch").await?;
    if positions.len() > MAX_BATCH {
        return Err(Problem::refused(format!(
            "a batch may have {MAX_BATCH} positions"
        )));
    }
    let (mut findings, mut spent) = (Vec::new(), Duration::ZERO);
    // Each waits its own turn, so that a batch keeps nobody out.
    for body::Object(name) in positions {
        let (verdict, error) = match name.parse() {
            Ok(_) if spent > BATCH_TIME => {
                let cause = "the batch has had its time; ask for this position again";
                (Verdict::default(), Some(cause.to_owned()))
            }
            Ok((position, moves)) => {
                let found = look_up(&app, move |view| {
                    let started = Instant::now();
                    let verdict = view.verdict(view.survey(position.game(), &moves)?);
                    Ok((verdict?, started.elapsed()))
                });
                let (verdict, time) = found.await?;
                spent += time;
                (verdict, None)
            }
            Err(problem) => (Verdict::default(), Some(problem.detail().to_owned())),
        };
        let r#move = verdict.play.map(|cell| cell.to_string());
        findings.push(Finding {
            verdict: verdict.winner.into(),
            r#move,
            error,
        });
    }
    Ok(Json(findings))
}

/// A certificate that keeps its place among the downloads until it is sent.
struct Download {
    bytes: Vec<u8>,
    _place: OwnedSemaphorePermit,
}

impl AsRef<[u8]> for Download {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

const BINARY: &str = "application/octet-stream";

/// A position's certificate
///
/// In text form, or with `Accept: application/octet-stream` in the smaller binary form. Before the
/// first reply on the unbounded board it may be of format 2.
#[utoipa::path(get, path = "/api/v1/proof", tag = "Positions", params(PositionName), responses(
    (status = 200, description = "The certificate", content((String = "text/plain"), ("application/octet-stream"))),
    (status = 404, description = "No proof is known"),
    (status = 422, description = "It has over 2 million nodes, and the operator's token was not sent"),
))]
async fn proof(
    State(app): Shared,
    headers: HeaderMap,
    asked: Asked,
) -> Result<impl IntoResponse, Problem> {
    let (position, moves) = asked?.parse()?;
    let not_found = |detail: &str| Problem::new(StatusCode::NOT_FOUND, detail);
    if let Some(outcome) = position.outcome() {
        let rule = position.game().rule;
        return Err(not_found(&format!(
            "the game is already over under the {rule} rule; {outcome}"
        )));
    }
    let is_binary = headers
        .get(header::ACCEPT)
        .is_some_and(|accepted| accepted == BINARY);
    let place = Arc::clone(&app.lookups.downloads).try_acquire_owned();
    let _place = place.map_err(|_| Problem::busy("too many certificates are being downloaded"))?;
    let allowance = match app.is_operator(&headers) {
        true => Allowance::UNLIMITED,
        false => Allowance::PUBLIC_DOWNLOAD,
    };
    let turn = Arc::clone(&app.lookups.exporting).acquire_owned().await;
    let download = app.coordinator.blocking(move |coordinator| {
        let _turn = turn;
        let view = coordinator.view();
        let survey = view.survey(position.game(), &moves)?;
        let Some(certificate) = view.certificate_after(&survey, allowance)? else {
            return Ok(None);
        };
        let mut bytes = Vec::new();
        match is_binary {
            true => bytes = certificate.to_bytes(),
            false => certificate.write(&mut bytes).map_err(Error::damaged)?,
        }
        Ok(Some(Download { bytes, _place }))
    });
    let download = download
        .await?
        .ok_or_else(|| not_found("no proof of this position is known"))?;
    let form = if is_binary {
        BINARY
    } else {
        "text/plain; charset=utf-8"
    };
    Ok((
        [(header::CONTENT_TYPE, form), (header::VARY, "accept")],
        Bytes::from_owner(download),
    ))
}
