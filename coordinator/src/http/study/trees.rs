//! Reads and writes players' files whole, for the study board.

use axum::body::Body;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, State};
use axum::{Extension, Json};
use five_records::Format;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::game_tree::GameTree;
use super::records::{MAX_RECORD_BYTES, Upload, Uploaded};
use crate::error::Error;
use crate::http::app::{Routes, Shared, look_up};
use crate::http::body::{self, Object, Share};
use crate::http::guard::Client;
use crate::http::openapi::Binary;
use crate::http::problem::Problem;

/// In all games of a file.
const MAX_NODES: usize = 200_000;
/// A node, its notes and their labels.
const OBJECTS_A_NODE: usize = 3;
const MAX_GAMES: usize = 10_000;
const MAX_REMARKS: usize = 10;
/// Room for the most nodes, and for all the text of the largest file.
const MAX_TREES_BYTES: usize = 24 << 20;

#[derive(Serialize, ToSchema)]
struct FileContents {
    games: Vec<GameTree>,
    /// Why games were left out.
    remarks: Vec<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct GameTrees {
    #[schema(value_type = Vec<GameTree>)]
    games: Vec<Object<GameTree>>,
}

#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum TreeFormat {
    Sgf,
    Lib,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Wanted {
    /// SGF holds all. RenLib holds one game on 15x15, without its rule, players and details.
    #[param(inline, example = "sgf")]
    format: TreeFormat,
}

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(read_trees))
        .routes(routes!(write_trees))
}

fn too_large() -> Error {
    Error::refused(format!(
        "a study may have {MAX_NODES} moves in {MAX_GAMES} games; `five convert` can take one game out of a larger file"
    ))
}

/// Read all of a players' file: its games, variations, comments and labels
#[utoipa::path(post, path = "/api/v1/records/trees", tag = "Playing", params(Upload),
    request_body(description = "As for `records`", content = Binary, content_type = "application/octet-stream"),
    responses(
        (status = 200, description = "The games that can be read", body = FileContents),
        (status = 422, description = "No game can be read, or there are over 200,000 nodes or 10,000 games"),
    ),
)]
async fn read_trees(
    State(app): Shared,
    Extension(client): Extension<Client>,
    upload: Uploaded,
    body: Body,
) -> Result<Json<FileContents>, Problem> {
    let (upload, mut share) = (upload?.0, Share::of(&app, client));
    let (rule, options) = upload.options()?;
    let bytes = body::read(body, MAX_RECORD_BYTES, Some(&mut share)).await?;
    let contents = look_up(&app, move |_| {
        let (mut games, mut remarks, mut nodes) = (Vec::new(), Vec::new(), 0);
        for (index, record) in upload.games(bytes, &options)?.enumerate() {
            nodes += record.as_ref().map_or(0, |it| it.tree.node_count());
            match record {
                _ if nodes > MAX_NODES || index >= MAX_GAMES => return Err(too_large()),
                Ok(mut record) => {
                    record.rule = rule.or(record.rule);
                    games.push(GameTree::of(record));
                }
                Err(cause) => remarks.push(cause.to_string()),
            }
        }
        if games.is_empty() {
            let cause = remarks
                .first()
                .map_or("the file has no game", String::as_str);
            return Err(Error::refused(cause));
        }
        if remarks.len() > MAX_REMARKS {
            let more = remarks.split_off(MAX_REMARKS).len();
            remarks.push(format!("{more} more games cannot be read"));
        }
        Ok(FileContents { games, remarks })
    });
    contents.await.map(Json)
}

/// Write games with their variations as a file
#[utoipa::path(post, path = "/api/v1/records/file", tag = "Playing", params(Wanted),
    request_body(description = "The games as `records/trees` gives them; at most 24 MiB", content = GameTrees),
    responses(
        (status = 200, description = "The file", body = Binary, content_type = "application/octet-stream"),
        (status = 422, description = "A game is malformed, or the format cannot hold it"),
    ),
)]
async fn write_trees(
    State(app): Shared,
    Extension(client): Extension<Client>,
    wanted: Result<Query<Wanted>, QueryRejection>,
    body: Body,
) -> Result<Vec<u8>, Problem> {
    let (format, mut share) = (wanted?.format, Share::of(&app, client));
    let bytes = body::read(body, MAX_TREES_BYTES, Some(&mut share)).await?;
    let games = look_up(&app, move |_| {
        // Before they are built, since `{}` takes far more memory than bytes.
        let objects = bytes.iter().filter(|&&byte| byte == b'{').count();
        match objects <= OBJECTS_A_NODE * MAX_NODES {
            true => Ok(body::parse(&bytes, "games")),
            false => Err(too_large()),
        }
    });
    let GameTrees { games } = games.await??;
    let format = match (format, games.len()) {
        (_, 0) => return Err(Problem::refused("there is no game")),
        (TreeFormat::Sgf, _) => Format::Sgf,
        (TreeFormat::Lib, 1) => Format::RenLib,
        (TreeFormat::Lib, _) => return Err(Problem::refused("RenLib holds one game: write SGF")),
    };
    let file = look_up(&app, move |_| {
        let mut file = Vec::new();
        for Object(game) in games {
            let record = game.into_record().map_err(Error::refused)?;
            file.extend(record.to_bytes(format).map_err(Error::refused)?);
        }
        Ok(file)
    });
    file.await
}
