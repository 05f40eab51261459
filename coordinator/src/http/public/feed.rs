//! The routes that a mirror reads.

use axum::Extension;
use axum::body::Bytes;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode};
use five_migrations::encode;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::positions::{allowance, download};
use crate::http::app::{Routes, Shared};
use crate::http::guard::Client;
use crate::http::openapi::Binary;
use crate::http::problem::Problem;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct After {
    /// The last mark of the page before. With none of this coordinator's, the feed starts anew.
    after: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Marked {
    mark: String,
}

pub fn routes() -> Routes {
    Routes::new().routes(routes!(feed)).routes(routes!(whole))
}

/// The stored proofs in the order of their arrival
///
/// It is for `five-coordinator mirror`, and its layout may change.
#[utoipa::path(get, path = "/api/v1/feed", tag = "Mirrors", params(After), responses(
    (status = 200, description = "A page of about a megabyte", body = Binary, content_type = "application/octet-stream"),
))]
async fn feed(
    State(app): Shared,
    Extension(client): Extension<Client>,
    asked: Result<Query<After>, QueryRejection>,
) -> Result<Bytes, Problem> {
    let after = asked?.0.after.unwrap_or_default();
    let page = download(&app, client.if_remote(), move |it| {
        Ok(Some(encode(&it.journal.feed_page(&after)?)))
    });
    Ok(page.await?.unwrap_or_default())
}

/// The whole certificate of one of the feed's verdicts
#[utoipa::path(get, path = "/api/v1/feed/proof", tag = "Mirrors", params(Marked), responses(
    (status = 200, description = "In binary form", body = Binary, content_type = "application/octet-stream"),
    (status = 404, description = "No verdict has this mark"),
    (status = 422, description = "It has over 2 million nodes, and the operator's token was not sent"),
))]
async fn whole(
    State(app): Shared,
    Extension(client): Extension<Client>,
    headers: HeaderMap,
    asked: Result<Query<Marked>, QueryRejection>,
) -> Result<Bytes, Problem> {
    let (mark, allowance) = (asked?.0.mark, allowance(&app, &headers));
    let whole = download(&app, client.if_remote(), move |coordinator| {
        coordinator.whole_of(&mark, allowance)
    });
    (whole.await?).ok_or_else(|| Problem::new(StatusCode::NOT_FOUND, "no verdict has this mark"))
}
