//! The best moves of a position.

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use five_player::{Engine, Level, Limits, Line, Request};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::findings::Findings;
use super::visitor::{Known, Visitor, options};
use crate::error::Error;
use crate::http::app::Shared;
use crate::http::body;
use crate::http::position_name::PositionName;
use crate::http::problem::Problem;
use crate::names::cell_names;

const MAX_LINES: usize = 10;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AnalysisRequest {
    #[serde(default)]
    #[schema(value_type = PositionName)]
    position: body::Object<PositionName>,
    /// How many moves to list; 1 by default.
    #[schema(minimum = 1, maximum = 10)]
    best: Option<usize>,
    /// 1 by default, and cut to the status's `engine_seconds`.
    #[schema(exclusive_minimum = 0, example = 0.1)]
    seconds: Option<f64>,
}

#[derive(Serialize, ToSchema)]
pub struct Analysis {
    /// The best first.
    moves: Vec<RatedMove>,
    depth: u32,
    nodes: u64,
}

#[derive(Serialize, ToSchema)]
struct RatedMove {
    r#move: String,
    /// `win`, `draw` or `loss` for its player, by a checked certificate.
    proved: Option<String>,
    /// Only if it is not proved. 0 is even.
    estimate: Option<i32>,
    line: Vec<String>,
}

/// The best moves of a position
#[utoipa::path(post, path = "/api/v1/engine/analysis", tag = "Engine", request_body = AnalysisRequest, responses(
    (status = 200, description = "Proved results apart from estimates", body = Analysis),
    (status = 422, description = "The game is over"),
))]
pub async fn analysis(
    State(app): Shared,
    Visitor(client): Visitor,
    body: Body,
) -> Result<Json<Analysis>, Problem> {
    let asked: AnalysisRequest = body::json(body, "a request for an analysis").await?;
    let best @ 1..=MAX_LINES = asked.best.unwrap_or(1) else {
        return Err(Problem::bad_request(format!(
            "best is from 1 to {MAX_LINES}"
        )));
    };
    let ((position, moves), time) = (
        asked.position.0.parse_short()?,
        app.engines.time(asked.seconds)?,
    );
    let known = Known::of(&app, &position, &moves).await?;
    let findings = Findings::new(&app);
    let keeper = findings.keeper();
    let found = app.engines.threads()?.run(client, move |stop| {
        let mut engine = Engine::new(options(Level::Full));
        known.teach(&mut engine);
        engine.set_keeper(keeper);
        let request = Request::best(best, Limits::time(time)).distinct();
        engine
            .analyse(&position, &request, stop, &mut |_| {})
            .map_err(Error::refused)
    });
    let found = found.await?;
    findings.keep(&app).await?;
    let rated = |line: &Line| RatedMove {
        r#move: line.point.to_string(),
        proved: line.verdict.map(|verdict| verdict.to_string()),
        estimate: line.verdict.is_none().then_some(line.score),
        line: cell_names(&line.moves),
    };
    Ok(Json(Analysis {
        moves: found.lines.iter().map(rated).collect(),
        depth: found.depth,
        nodes: found.nodes,
    }))
}
