//! Reads players' files for the pages.

use axum::Extension;
use axum::Json;
use axum::body::Body;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, State};
use five_game::{Game, Position, Rule};
use five_records::{Games, ReadOptions, Record};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use crate::error::Error;
use crate::http::app::{Routes, Shared, look_up};
use crate::http::body;
use crate::http::body::Share;
use crate::http::guard::Client;
use crate::http::openapi::Binary;
use crate::http::position_name::named;
use crate::http::problem::Problem;
use crate::names::{cell_names, line_to};
use crate::tasks::MAX_STONES;

pub const MAX_RECORD_BYTES: usize = 2 << 20;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Upload {
    /// The file's name, whose ending tells some formats.
    #[param(example = "game.sgf")]
    name: Option<String>,
    /// In place of the file's rule; freestyle if neither names one.
    rule: Option<String>,
    /// For a file that does not say.
    board: Option<String>,
}

pub type Uploaded = Result<Query<Upload>, QueryRejection>;

/// The main line of a file's first game.
#[derive(Serialize, ToSchema)]
struct MainLine {
    /// Null if neither the file nor the request names one.
    rule: Option<String>,
    board: String,
    black: String,
    white: String,
    /// Set-up stones come first, in turn.
    moves: Vec<String>,
    /// One for the start, and one for each move.
    comments: Vec<String>,
    /// What was left out, and why.
    remarks: Vec<String>,
}

impl Upload {
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or("the file")
    }

    pub fn options(&self) -> Result<(Option<Rule>, ReadOptions), Problem> {
        let mut options = ReadOptions::default();
        options.board = named(self.board.as_deref())?;
        Ok((named(self.rule.as_deref())?, options))
    }

    pub fn games(&self, bytes: Vec<u8>, options: &ReadOptions) -> Result<Games, Error> {
        Games::from_bytes(bytes, self.name(), options).map_err(Error::refused)
    }
}

pub fn routes() -> Routes {
    Routes::new().routes(routes!(read_record))
}

/// Read a game from a players' file
#[utoipa::path(post, path = "/api/v1/records", tag = "Playing", params(Upload),
    request_body(description = "SGF, RenLib, psq, rec, pos, XML, PGN, C5, moves or a link; at most 2 MiB", content = Binary, content_type = "application/octet-stream"),
    responses(
        (status = 200, description = "The game", body = MainLine),
        (status = 422, description = "The file is unreadable, or starts from a diagram that no moves lead to"),
    ),
)]
async fn read_record(
    State(app): Shared,
    Extension(client): Extension<Client>,
    upload: Uploaded,
    body: Body,
) -> Result<Json<MainLine>, Problem> {
    let (upload, mut share) = (upload?.0, Share::of(&app, client));
    let (rule, options) = upload.options()?;
    let bytes = body::read(body, MAX_RECORD_BYTES, Some(&mut share)).await?;
    let line = look_up(&app, move |_| {
        let mut games = upload.games(bytes, &options)?;
        let mut line = MainLine::of(&games.pick(1).map_err(Error::refused)?, rule)?;
        if games.next().is_some() {
            line.remarks
                .push("The file has more games; this is the first.".to_owned());
        }
        Ok(line)
    });
    line.await.map(Json)
}

impl MainLine {
    fn of(record: &Record, rule: Option<Rule>) -> Result<MainLine, Error> {
        let rule = rule.or(record.rule);
        let mut positions = record.positions(rule.unwrap_or(Game::default().rule));
        let no_start = || Error::refused("no moves lead to the diagram that the game starts from");
        let mut position: Position = positions
            .next()
            .ok_or_else(no_start)?
            .map_err(Error::refused)?;
        let mut moves = line_to(&position).ok_or_else(no_start)?;
        let (mut comments, mut remarks) = (vec![String::new(); moves.len() + 1], Vec::new());
        for node in record.tree.main_line() {
            if let Some(play) = record.tree.play(node) {
                let cell = play.point.filter(|&cell| position.play(cell).is_ok());
                let cause = match (positions.next(), cell) {
                    _ if moves.len() >= MAX_STONES => format!("only {MAX_STONES} moves are shown"),
                    (Some(Ok(next)), Some(cell)) if next == position => {
                        moves.push(cell);
                        comments.push(String::new());
                        String::new()
                    }
                    (Some(Err(cause)), _) => cause.to_string(),
                    _ => "a pass, a move out of turn or a set-up stone follows".to_owned(),
                };
                if !cause.is_empty() {
                    remarks.push(format!(
                        "The line stops after move {}: {cause}.",
                        moves.len()
                    ));
                    break;
                }
            }
            let (notes, comment) = (record.tree.notes(node), &mut comments[moves.len()]);
            for text in [&notes.title, &notes.comment]
                .into_iter()
                .filter(|text| !text.is_empty())
            {
                comment.push_str(if comment.is_empty() { "" } else { "\n" });
                comment.push_str(text);
            }
        }
        Ok(MainLine {
            rule: rule.map(|rule| rule.to_string()),
            board: record.board.to_string(),
            black: record.black.clone(),
            white: record.white.clone(),
            moves: cell_names(&moves),
            comments,
            remarks,
        })
    }
}
