//! The routes on positions, which anyone may read.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::IntoResponse;
use axum::{Extension, Json};
use five_game::{Game, Point};
use tokio::sync::OwnedSemaphorePermit;
use utoipa_axum::routes;

use crate::error::Error;
use crate::http::app::{App, Routes, Shared, look_up};
use crate::http::guard::{Client, Pass};
use crate::http::position_body::{MapBody, PositionBody};
use crate::http::position_name::{PositionName, Question};
use crate::http::problem::Problem;
use crate::http::searches::Effort;
use crate::http::spot::{Tried, try_on_the_spot};
use crate::queries::{Allowance, Answer};
use crate::service::Coordinator;

/// The survey of a longer move list takes too long for a thread that serves connections.
const MAX_QUICK_MOVES: usize = 60;

pub type Asked = Result<Query<Question>, QueryRejection>;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(positions))
        .routes(routes!(map))
        .routes(routes!(proof))
}

/// What is known of a position
///
/// Where nothing is stored, a short search is tried, and its proof is kept.
#[utoipa::path(get, path = "/api/v1/positions", tag = "Positions", params(Question), responses(
    (status = 200, description = "The verdict, which may be unknown", body = PositionBody),
))]
async fn positions(
    State(app): Shared,
    Extension(client): Extension<Client>,
    asked: Asked,
) -> Result<impl IntoResponse, Problem> {
    let (name, may_search) = asked?.0.split();
    let (position, moves) = name.parse()?;
    let json = [(header::CONTENT_TYPE, "application/json")];
    let key = (position.game(), moves);
    if let Some(body) = app.lookups.kept.get(&key) {
        return Ok((json, body));
    }
    let ((mut answer, mut is_costly), mut tried) =
        (stored(&app, key.0, &key.1).await?, Tried::Failed);
    if may_search {
        tried = try_on_the_spot(&app, client, (&position, &answer), Effort::Full).await?;
    }
    if tried == Tried::Proved {
        (answer, is_costly) = stored(&app, key.0, &key.1).await?;
    }
    let body = serde_json::to_vec(&PositionBody::of(&position, &key.1, &answer).after(tried));
    let body = Bytes::from(body.expect("it is plain data").into_boxed_slice());
    // A proof that is only in memory may be gone before the answer is.
    if is_costly && answer.verdict.winner.is_some() && !answer.is_unstored {
        app.lookups.kept.insert(key, body.clone());
    }
    Ok((json, body))
}

/// With whether it took a look into the proofs.
async fn stored(app: &App, game: Game, moves: &[Point]) -> Result<(Answer, bool), Problem> {
    let view = app.coordinator.view();
    let survey = (moves.len() <= MAX_QUICK_MOVES).then(|| view.survey(game, moves));
    let survey = match survey.transpose()? {
        Some(survey) if survey.is_complete() => return Ok((view.answer(survey)?, false)),
        survey => survey,
    };
    let moves = moves.to_vec();
    let answer = look_up(app, move |view| {
        view.answer(survey.map_or_else(|| view.survey(game, &moves), Ok)?)
    });
    Ok((answer.await?, true))
}

/// Every legal move of a position, as won, lost, drawn or open
///
/// It tells what is stored. `POST engine/map` and a request for a map search the open moves.
#[utoipa::path(get, path = "/api/v1/map", tag = "Positions", params(PositionName), responses(
    (status = 200, description = "The moves in row order; none once the game is over", body = MapBody),
    (status = 422, description = "The board is unbounded"),
))]
async fn map(
    State(app): Shared,
    name: Result<Query<PositionName>, QueryRejection>,
) -> Result<Json<MapBody>, Problem> {
    let (position, moves) = name?.parse_short()?;
    (look_up(&app, move |view| MapBody::of(view, position.game(), &moves)).await).map(Json)
}

/// A certificate that keeps its place among the downloads until it is sent.
struct Download {
    bytes: Vec<u8>,
    _place: (OwnedSemaphorePermit, Pass<Client>),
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
/// first reply on the unbounded board it may be of format 2. That of a draw, or of one colour that cannot
/// win, is of format 3.
#[utoipa::path(get, path = "/api/v1/proof", tag = "Positions", params(Question), responses(
    (status = 200, description = "The certificate", content((String = "text/plain"), ("application/octet-stream"))),
    (status = 404, description = "No proof is known"),
    (status = 422, description = "It has over 2 million nodes, and the operator's token was not sent"),
))]
async fn proof(
    State(app): Shared,
    Extension(client): Extension<Client>,
    headers: HeaderMap,
    asked: Asked,
) -> Result<impl IntoResponse, Problem> {
    let (name, may_search) = asked?.0.split();
    let (position, moves) = name.parse()?;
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
    let allowance = allowance(&app, &headers);
    let fetch = || {
        let (game, moves) = (position.game(), moves.clone());
        download(&app, None, move |coordinator| {
            let view = coordinator.view();
            match view.any_certificate(&view.survey(game, &moves)?, allowance)? {
                Some(certificate) if !is_binary => {
                    let mut text = Vec::new();
                    certificate.write(&mut text).map_err(Error::damaged)?;
                    Ok(Some(text))
                }
                certificate => Ok(certificate.map(|certificate| certificate.to_bytes())),
            }
        })
    };
    let mut certificate = fetch().await?;
    // Where one colour cannot win, a search may still find the verdict.
    let is_half = app
        .coordinator
        .archive()
        .no_wins
        .cannot_win(&position)
        .iter()
        .count()
        == 1;
    if (certificate.is_none() || is_half) && may_search {
        let (answer, _) = stored(&app, position.game(), &moves).await?;
        match try_on_the_spot(&app, client, (&position, &answer), Effort::Full).await? {
            Tried::Proved => certificate = fetch().await?,
            Tried::Failed | Tried::Skipped => {}
        }
    }
    let certificate = certificate.ok_or_else(|| not_found("no proof of this position is known"))?;
    let form = if is_binary {
        BINARY
    } else {
        "text/plain; charset=utf-8"
    };
    Ok((
        [(header::CONTENT_TYPE, form), (header::VARY, "accept")],
        certificate,
    ))
}

pub fn allowance(app: &App, headers: &HeaderMap) -> Allowance {
    match app.is_operator(headers) {
        true => Allowance::UNLIMITED,
        false => Allowance::PUBLIC_DOWNLOAD,
    }
}

/// Makes a large answer in its turn. With a `client`, it counts among those of his address.
pub async fn download(
    app: &App,
    client: Option<Client>,
    make: impl FnOnce(&Coordinator) -> Result<Option<Vec<u8>>, Error> + Send + 'static,
) -> Result<Option<Bytes>, Problem> {
    let place = Arc::clone(&app.lookups.downloads).try_acquire_owned();
    let _place = place.map_err(|_| Problem::busy("too many certificates are being downloaded"))?;
    let _place = (_place, app.guard.downloads.enter(client, "downloads")?);
    let turn = Arc::clone(&app.lookups.exporting).acquire_owned().await;
    let download = app.coordinator.blocking(move |coordinator| {
        let _turn = turn;
        Ok(make(coordinator)?.map(|bytes| Download { bytes, _place }))
    });
    Ok(download.await?.map(Bytes::from_owner))
}
