//! The routes that anyone may read.

use std::sync::Arc;

use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, State};
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse};
use axum::routing::get;
use axum::{Json, Router};
use five_game::{Color, Game, Point, Position, format_moves, parse_moves};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Problem, metrics, page};
use crate::status::{Status, verdict_name};
use crate::{Coordinator, Error};

type Shared = State<Arc<Coordinator>>;

/// A position as a query or a JSON body names it. What is missing or empty has its default.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PositionName {
    rule: Option<String>,
    /// A string, or in JSON also a number.
    board: Option<Value>,
    moves: Option<String>,
}

impl PositionName {
    pub fn parse(&self) -> Result<(Position, Vec<Point>), Problem> {
        let mut game = Game::default();
        if let Some(rule) = self.rule.as_ref().filter(|rule| !rule.is_empty()) {
            game.rule = rule.parse().map_err(Problem::bad_request)?;
        }
        let board = self.board.as_ref().map(|board| {
            board
                .as_str()
                .map_or_else(|| board.to_string(), str::to_owned)
        });
        if let Some(board) = board.filter(|board| !board.is_empty()) {
            game.board = board.parse().map_err(Problem::bad_request)?;
        }
        let moves = parse_moves(self.moves.as_deref().unwrap_or(""), game.board)
            .map_err(Problem::bad_request)?;
        Ok((
            Position::from_moves(game, &moves).map_err(Problem::bad_request)?,
            moves,
        ))
    }
}

pub fn routes() -> Router<Arc<Coordinator>> {
    let status = |coordinator: Shared| Status::of(&mut coordinator.state());
    let json = [(header::CONTENT_TYPE, "application/json")];
    let prometheus = [(header::CONTENT_TYPE, "text/plain; version=0.0.4")];
    Router::new()
        .route(
            "/",
            get(async move |shared| Html(page::render(&status(shared)))),
        )
        .route("/healthz", get(health))
        .route(
            "/metrics",
            get(async move |shared| (prometheus, metrics::render(&status(shared)))),
        )
        .route(
            "/api/v1/openapi.json",
            get((json, include_str!("openapi.json"))),
        )
        .route(
            "/api/v1/status",
            get(async move |shared| Json(status(shared))),
        )
        .route("/api/v1/positions", get(positions))
        .route("/api/v1/proof", get(proof))
}

async fn health(State(coordinator): Shared) -> Result<&'static str, Problem> {
    if coordinator.has_crashed() {
        return Err(Problem::new(
            StatusCode::INTERNAL_SERVER_ERROR,
            "the coordinator needs a restart",
        ));
    }
    Ok("ok\n")
}

async fn positions(
    State(coordinator): Shared,
    query: Result<Query<PositionName>, QueryRejection>,
) -> Result<Json<Value>, Problem> {
    let (position, moves) = query?.parse()?;
    let (game, line) = (position.game(), format_moves(&moves));
    let last = moves
        .last()
        .filter(|_| position.outcome().is_some() && position.turn() == Color::White);
    let foul = last.and_then(|&last| position.foul(last));
    let answer = look_up(&coordinator, move |coordinator| {
        coordinator.answer(game, &moves)
    })
    .await?;
    let name = |cell: Option<Point>| cell.map(|cell| cell.to_string());
    let children = answer.children.iter().map(|(cell, child)| {
        json!({"move": cell.to_string(), "verdict": verdict_name(child.winner), "answer": name(child.play)})
    });
    Ok(Json(json!({
        "rule": game.rule.to_string(),
        "board": game.board.to_string(),
        "moves": line,
        "turn": position.turn().to_string(),
        "finished": position.outcome().is_some(),
        "foul": foul.map(|foul| foul.to_string()),
        "verdict": verdict_name(answer.verdict.winner),
        "move": name(answer.verdict.play),
        "children": children.collect::<Vec<_>>(),
    })))
}

async fn proof(
    State(coordinator): Shared,
    query: Result<Query<PositionName>, QueryRejection>,
) -> Result<impl IntoResponse, Problem> {
    let (position, moves) = query?.parse()?;
    if position.outcome().is_some() {
        return Err(Problem::new(
            StatusCode::NOT_FOUND,
            "the game has ended, and needs no proof",
        ));
    }
    let text = look_up(&coordinator, move |coordinator| {
        let Some(certificate) = coordinator.certificate_after(position.game(), &moves)? else {
            return Ok(None);
        };
        let mut text = Vec::new();
        certificate.write(&mut text).map_err(Error::damaged)?;
        Ok(Some(text))
    });
    let text = text
        .await?
        .ok_or_else(|| Problem::new(StatusCode::NOT_FOUND, "no proof of this position is known"))?;
    Ok(([(header::CONTENT_TYPE, "text/plain; charset=utf-8")], text))
}

async fn look_up<T: Send + 'static>(
    coordinator: &Arc<Coordinator>,
    work: impl FnOnce(&Coordinator) -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    let slot = Arc::clone(&coordinator.lookup_slots).acquire_owned().await;
    // The work outlives a client that leaves, and so must its slot.
    let work = move |coordinator: &Coordinator| {
        let _slot = slot;
        work(coordinator)
    };
    coordinator.blocking(work).await
}
