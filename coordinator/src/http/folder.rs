//! The route by which this machine's programs use the data folder while it is served.

use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use five_migrations::decode;

use super::app::{App, Shared, bearer};
use super::body;
use super::problem::Problem;
use crate::service::{CALL_PATH, call_key};
use crate::volunteers::Token;

const MAX_CALL_BYTES: usize = 1 << 30;

pub fn routes() -> Router<Arc<App>> {
    Router::new().route(CALL_PATH, post(call))
}

async fn call(State(app): Shared, headers: HeaderMap, body: Body) -> Result<Vec<u8>, Problem> {
    let key = Token::new(&call_key(&app.coordinator.journal.secret))?;
    if !bearer(&headers).is_some_and(|offered| key.matches(offered)) {
        let detail = "this route is for programs that can read the data folder";
        return Err(Problem::new(StatusCode::UNAUTHORIZED, detail));
    }
    let bytes = body::read(body, MAX_CALL_BYTES, None).await?;
    let call =
        decode(&bytes).map_err(|_| Problem::bad_request("the call is not one of this release"))?;
    Ok(app
        .coordinator
        .blocking(|coordinator| coordinator.answer_call(call))
        .await?)
}
