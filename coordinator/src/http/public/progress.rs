//! The routes on the coordinator and its work that anyone may read.

use axum::Json;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::metrics;
use crate::http::app::{Routes, Shared, look_up};
use crate::http::problem::Problem;
use crate::queries::SolvedPage;
use crate::scheduler::status::{Branch, Progress, Status};

const MAX_PER_PAGE: usize = 100;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// The `next` of the page before; 0 by default.
    from: Option<u32>,
    /// The most items; 100 by default.
    #[param(minimum = 1, maximum = 100)]
    limit: Option<usize>,
}

pub type Paged = Result<Query<Paging>, QueryRejection>;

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
    pub fn bounds(&self) -> Result<(u32, usize), Problem> {
        match self.limit.unwrap_or(MAX_PER_PAGE) {
            limit @ 1..=MAX_PER_PAGE => Ok((self.from.unwrap_or(0), limit)),
            _ => Err(Problem::bad_request(format!(
                "the limit is from 1 to {MAX_PER_PAGE}"
            ))),
        }
    }
}

/// Targets, counts, workers, credit and rates
#[utoipa::path(get, path = "/api/v1/status", tag = "Progress", responses(
    (status = 200, description = "The status", body = Status),
))]
async fn status(State(app): Shared) -> Result<Response, Problem> {
    Ok(Json(&*app.status().await?).into_response())
}

/// Each target's replies, the counts over time, and the latest jobs
#[utoipa::path(get, path = "/api/v1/progress", tag = "Progress", responses(
    (status = 200, description = "The progress", body = Progress),
))]
async fn progress(State(app): Shared) -> Result<Response, Problem> {
    let progress = (app.snapshots.progress).get(&app.coordinator, Progress::of, |_| true);
    Ok(Json(&*progress.await?).into_response())
}

/// The hardest open branches
///
/// These are positions that the proofs need as they are planned now, the costliest first. The
/// hardest line below a branch is not listed again. The list has at most 1,000, and changes as the work goes on.
#[utoipa::path(get, path = "/api/v1/branches", tag = "Progress", params(Paging), responses(
    (status = 200, description = "One page", body = BranchPage),
))]
async fn branches(State(app): Shared, paged: Paged) -> Result<Json<BranchPage>, Problem> {
    let (from, limit) = paged?.bounds()?;
    let all = (app.snapshots.branches).get(&app.coordinator, Branch::hardest, |_| true);
    let (all, from) = (all.await?, from as usize);
    Ok(Json(BranchPage {
        items: all.iter().skip(from).take(limit).cloned().collect(),
        next: Some(from + limit).filter(|&next| next < all.len()),
    }))
}

/// The proved positions of the graph
///
/// They come in a fixed order, in which one that is proved later may have any place. The positions inside their certificates are not listed.
#[utoipa::path(get, path = "/api/v1/solved", tag = "Positions", params(Paging), responses(
    (status = 200, description = "One page", body = SolvedPage),
))]
async fn solved(State(app): Shared, paged: Paged) -> Result<Json<SolvedPage>, Problem> {
    let (from, limit) = paged?.bounds()?;
    let page = look_up(&app, move |view| SolvedPage::of(&view.archive, from, limit));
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
    app.coordinator.ensure_ready_for_jobs()?;
    (app.coordinator.journal.ensure_whole()).map_err(Problem::busy)?;
    Ok("ok\n")
}

/// Metrics for Prometheus
#[utoipa::path(get, path = "/metrics", tag = "Monitoring", responses(
    (status = 200, description = "In its text format", body = String),
))]
async fn prometheus(State(app): Shared) -> Result<impl IntoResponse, Problem> {
    let text =
        metrics::render(&app, &*app.status().await?).expect("the names are valid and differ");
    Ok(([(header::CONTENT_TYPE, prometheus::TEXT_FORMAT)], text))
}
