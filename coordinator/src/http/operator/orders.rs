//! The routes on the operator's orders.

use std::time::Instant;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use five_game::Game;
use five_records::Library;
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::replies::{Id, created_if, decree};
use crate::error::Error;
use crate::http::app::{App, Routes, Shared};
use crate::http::body;
use crate::http::openapi::Binary;
use crate::http::position_name::{PositionName, named};
use crate::http::problem::Problem;
use crate::http::study::records::{Upload, Uploaded};
use crate::scheduler::status::{OrderAction, OrderStatus};
use crate::scheduler::{Order, Wish};

const MAX_LIBRARY_BYTES: usize = 16 << 20;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewOrder {
    /// A library has a route of its own.
    action: OrderAction,
    #[serde(default)]
    #[schema(value_type = PositionName)]
    position: body::Object<PositionName>,
    /// The move to pin or to ban.
    #[schema(example = "i8")]
    r#move: Option<String>,
}

type Given = Result<(StatusCode, Json<OrderStatus>), Problem>;

pub fn public_routes() -> Routes {
    Routes::new().routes(routes!(orders))
}

pub fn operator_routes() -> Routes {
    Routes::new()
        .routes(routes!(add_order))
        .routes(routes!(add_library))
        .routes(routes!(undo))
}

/// The operator's orders that are in force
#[utoipa::path(get, path = "/api/v1/steering", tag = "Progress", responses(
    (status = 200, description = "The oldest first", body = [OrderStatus]),
))]
async fn orders(State(app): Shared) -> Result<Response, Problem> {
    let are_many = |orders: &Vec<OrderStatus>| orders.len() > 100;
    let orders = (app.snapshots.orders).get(&app.coordinator, OrderStatus::all, are_many);
    Ok(Json(&*orders.await?).into_response())
}

/// Pin or ban a winner's move; raise or pause a branch
#[utoipa::path(post, path = "/api/v1/orders", tag = "Operator", request_body = NewOrder, responses(
    (status = 200, description = "It was in force already", body = OrderStatus),
    (status = 201, description = "In force, and stored", body = OrderStatus),
    (status = 422, description = "The move cannot be played, the order goes against another, or no open target is above it"),
))]
async fn add_order(State(app): Shared, body: Body) -> Given {
    let new: NewOrder = body::json(body, "an order").await?;
    let (position, moves) = new.position.0.parse_short()?;
    let wish = match (new.action, named(new.r#move.as_deref())?) {
        (OrderAction::Pin, Some(cell)) => Wish::Pin(cell),
        (OrderAction::Ban, Some(cell)) => Wish::Ban(cell),
        (OrderAction::Raise, None) => Wish::Raise,
        (OrderAction::Pause, None) => Wish::Pause,
        (OrderAction::Library, _) => {
            return Err(Problem::bad_request("send a library to /api/v1/libraries"));
        }
        _ => {
            return Err(Problem::bad_request(
                "pin and ban need a move, and raise and pause take none",
            ));
        }
    };
    give(
        &app,
        Order {
            game: position.game(),
            moves,
            wish,
        },
    )
    .await
}

/// Load an opening library as hints
#[utoipa::path(post, path = "/api/v1/libraries", tag = "Operator", params(Upload),
    request_body(description = "A players' file of at most 16 MiB", content = Binary, content_type = "application/octet-stream"),
    responses(
        (status = 200, description = "It was in force already", body = OrderStatus),
        (status = 201, description = "In force, and stored", body = OrderStatus),
        (status = 422, description = "The file is unreadable, or has no moves or too many"),
    ),
)]
async fn add_library(State(app): Shared, upload: Uploaded, body: Body) -> Given {
    let (upload, bytes) = (upload?.0, body::read(body, MAX_LIBRARY_BYTES, None).await?);
    let (rule, options) = upload.options()?;
    let order = app.coordinator.blocking(move |_| {
        let mut records = upload.games(bytes, &options)?;
        let first = (records.next())
            .ok_or_else(|| Error::refused("the file has no game"))?
            .map_err(Error::refused)?;
        let rule = rule.or(first.rule).unwrap_or(Game::default().rule);
        let game = Game {
            rule,
            board: first.board,
        };
        let library = Library::read(game, [Ok(first)].into_iter().chain(records));
        Ok(Order::library(
            upload.name(),
            &library.map_err(Error::refused)?,
        ))
    });
    give(&app, order.await?).await
}

async fn give(app: &App, order: Order) -> Given {
    let given = decree(app, move |scheduler| {
        let (id, is_new) = scheduler.steer(order.clone(), Instant::now())?;
        Ok((OrderStatus::of(scheduler, (id, &order)), is_new))
    });
    let (body, is_new) = given.await?;
    Ok((created_if(is_new), Json(body)))
}

/// Undo an order
#[utoipa::path(delete, path = "/api/v1/orders/{id}", tag = "Operator", params(("id" = u32, Path)), responses(
    (status = 204, description = "Undone, and stored"),
    (status = 404, description = "No such order is in force"),
))]
async fn undo(State(app): Shared, id: Id) -> Result<StatusCode, Problem> {
    let id = id?.0;
    if !decree(
        &app,
        move |scheduler| Ok(scheduler.undo(id, Instant::now())),
    )
    .await?
    {
        return Err(Problem::new(
            StatusCode::NOT_FOUND,
            "no such order is in force",
        ));
    }
    Ok(StatusCode::NO_CONTENT)
}
