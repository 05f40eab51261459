//! What the operator's routes have in common.

use axum::extract::Path;
use axum::extract::rejection::PathRejection;
use axum::http::StatusCode;

use crate::error::Error;
use crate::http::app::App;
use crate::scheduler::Scheduler;

pub type Id = Result<Path<u32>, PathRejection>;

pub fn created_if(is_new: bool) -> StatusCode {
    if is_new {
        StatusCode::CREATED
    } else {
        StatusCode::OK
    }
}

/// Makes a change, and returns once that is stored.
pub async fn decree<T: Send + 'static>(
    app: &App,
    change: impl FnOnce(&mut Scheduler) -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    (app.coordinator
        .blocking(|coordinator| coordinator.decree(change)))
    .await
}
