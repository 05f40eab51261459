//! The routes on the coordinator and its work that anyone may read.

use std::sync::Arc;

use axum::Json;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::positions::look_up;
use super::snapshot::Snapshot;
use super::{App, Problem, Routes, Shared, metrics};
use crate::progress::{Branch, Progress, SolvedPage};
use crate::status::Status;

const MOST_A_PAGE: usize = 100;

#[derive(Default)]
pub struct Snapshots {
    status: Snapshot<Status>,
    progress: Snapshot<Progress>,
    branches: Snapshot<Vec<Branch>>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Paging {
    /// The `next` of the page before; 0 by default.
    from: Option<u32>,
    /// The most items; 100 by default.
    #[param(minimum = 1, maximum = 100)]
    limit: Option<usize>,
}

type Paged = Result<Query<Paging>, QueryRejection>;

#[derive(Serialize, ToSchema)]
struct BranchPage {
    items: Vec<Branch>,
    /// The `from` of the next page; null after the last.
    next: Option<usize>,
}

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(status))
        .routes(routes!(progress))
        .routes(routes!(branches))
        .routes(routes!(solved))
        .routes(routes!(healthz))
        .routes(routes!(readyz))
        .routes(routes!(prometheus))
}

impl Paging {
    fn bounds(&self) -> Result<(u32, usize), Problem> {
        match self.limit.unwrap_or(MOST_A_PAGE) {
            limit @ 1..=MOST_A_PAGE => Ok((self.from.unwrap_or(0), limit)),
            _ => Err(Problem::bad_request(format!(
                "the limit is from 1 to {MOST_A_PAGE}"
            ))),
        }
    }
}

fn status_of(app: &App) -> Result<Arc<Status>, Problem> {
    let is_large = |status: &Status| {
        status.worker_counts.registered + status.targets.len() + status.removed_targets.len() > 100
    };
    Ok(app
        .snapshots
        .status
        .get(&app.coordinator, Status::of, is_large)?)
}

/// Targets, counts, workers, credit and rates
#[utoipa::path(get, path = "/api/v1/status", tag = "Progress", responses(
    (status = 200, description = "The status", body = Status),
))]
async fn status(State(app): Shared) -> Result<Response, Problem> {
    Ok(Json(&*status_of(&app)?).into_response())
}

/// Each target's replies, the counts over time, and the latest jobs
#[utoipa::path(get, path = "/api/v1/progress", tag = "Progress", responses(
    (status = 200, description = "The progress", body = Progress),
))]
async fn progress(State(app): Shared) -> Result<Response, Problem> {
    let own = Arc::clone(&app);
    let progress = look_up(&app, move |coordinator| {
        own.snapshots
            .progress
            .get(coordinator, Progress::of, |_| true)
    });
    Ok(Json(&*progress.await?).into_response())
}

/// The hardest open branches
///
/// These are positions that the proofs need as they are planned now, the dearest first. The
/// hardest line below a branch is not listed again. The list has at most 1,000, and changes as the work goes on.
#[utoipa::path(get, path = "/api/v1/branches", tag = "Progress", params(Paging), responses(
    (status = 200, description = "One page", body = BranchPage),
))]
async fn branches(State(app): Shared, paged: Paged) -> Result<Json<BranchPage>, Problem> {
    let ((from, limit), own) = (paged?.bounds()?, Arc::clone(&app));
    let all = look_up(&app, move |coordinator| {
        own.snapshots
            .branches
            .get(coordinator, Branch::hardest, |_| true)
    });
    let (all, from) = (all.await?, from as usize);
    Ok(Json(BranchPage {
        items: all.iter().skip(from).take(limit).cloned().collect(),
        next: Some(from + limit).filter(|&next| next < all.len()),
    }))
}

/// The proved positions of the graph
///
/// They come in the order in which they entered it. The positions inside their certificates are not listed.
#[utoipa::path(get, path = "/api/v1/solved", tag = "Positions", params(Paging), responses(
    (status = 200, description = "One page", body = SolvedPage),
))]
async fn solved(State(app): Shared, paged: Paged) -> Result<Json<SolvedPage>, Problem> {
    let (from, limit) = paged?.bounds()?;
    let page = look_up(&app, move |coordinator| {
        coordinator.with_state(|state| SolvedPage::of(&state.graph, from, limit))
    });
    page.await.map(Json)
}

/// Whether it is alive
#[utoipa::path(get, path = "/healthz", tag = "Monitoring", responses(
    (status = 200, description = "It is", body = String),
))]
async fn healthz() -> &'static str {
    "ok\n"
}

/// Whether it takes work, and has met no damage
#[utoipa::path(get, path = "/readyz", tag = "Monitoring", responses(
    (status = 200, description = "All is well; otherwise it answers 503 with the cause", body = String),
))]
async fn readyz(State(app): Shared) -> Result<&'static str, Problem> {
    app.coordinator.ensure_ready()?;
    (app.coordinator.journal.ensure_whole()).map_err(Problem::busy)?;
    Ok("ok\n")
}

/// Metrics for Prometheus
#[utoipa::path(get, path = "/metrics", tag = "Monitoring", responses(
    (status = 200, description = "In its text format", body = String),
))]
async fn prometheus(State(app): Shared) -> Result<impl IntoResponse, Problem> {
    let text = metrics::render(&app, &*status_of(&app)?).expect("the names are valid and differ");
    Ok(([(header::CONTENT_TYPE, prometheus::TEXT_FORMAT)], text))
}
