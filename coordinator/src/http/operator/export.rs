//! The route that gives the verdicts as a file.

use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, State};
use axum::http::header;
use axum::response::IntoResponse;
use five_records::Export;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use crate::http::app::{Routes, Shared};
use crate::http::openapi::Binary;
use crate::http::position_name::{BoardName, PositionName};
use crate::http::problem::Problem;
use crate::http::public::positions::download;
use crate::queries::EXPORT_DEPTH;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Wanted {
    /// `lib` for RenLib, `sgf`, `db` for Yixin and Rapfi, or `tsv` for a table.
    #[param(example = "tsv")]
    format: String,
    /// `freestyle` (the default), `standard` or `renju`.
    rule: Option<String>,
    /// A size from 5 to 26 (15 by default), or for a table `unbounded`.
    #[param(value_type = Option<String>, example = "15")]
    board: Option<BoardName>,
    /// Only positions that hold these stones.
    moves: Option<String>,
    /// So many moves of that position's own proof are added; 3 by default.
    depth: Option<u8>,
}

pub fn routes() -> Routes {
    Routes::new().routes(routes!(export))
}

/// All verdicts of one game, or those below a position, as a file
#[utoipa::path(get, path = "/api/v1/export", tag = "Operator", params(Wanted), responses(
    (status = 200, description = "The file", body = Binary, content_type = "application/octet-stream"),
    (status = 422, description = "There are over 2 million positions, or the format cannot hold this board"),
))]
async fn export(
    State(app): Shared,
    wanted: Result<Query<Wanted>, QueryRejection>,
) -> Result<impl IntoResponse, Problem> {
    let Wanted {
        format,
        rule,
        board,
        moves,
        depth,
    } = wanted?.0;
    let form: Export = format.parse().map_err(Problem::bad_request)?;
    let (position, moves) = PositionName { rule, board, moves }.parse_short()?;
    let file = download(&app, None, move |coordinator| {
        let depth = depth.map_or(EXPORT_DEPTH, usize::from);
        Ok(Some(
            coordinator
                .export(position.game(), &moves, depth, form)?
                .bytes,
        ))
    });
    let name = [(
        header::CONTENT_DISPOSITION,
        format!("attachment; filename=five.{form}"),
    )];
    Ok((name, file.await?.unwrap_or_default()))
}
