//! The orders in force, each with why it has no effect, if it has none.

use five_game::format_moves;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::scheduler::state::Scheduler;
use crate::scheduler::steering::{Order, Wish};

#[derive(Clone, Copy, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum OrderAction {
    Pin,
    Ban,
    Raise,
    Pause,
    Library,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Order)]
pub struct OrderStatus {
    id: u32,
    action: OrderAction,
    rule: String,
    board: String,
    moves: String,
    r#move: Option<String>,
    /// A library's name.
    name: Option<String>,
    /// A library's number of moves; else 0.
    hints: usize,
    /// Why it has no effect just now; else null.
    idle: Option<&'static str>,
}

impl OrderStatus {
    /// The oldest first.
    pub fn all(scheduler: &Scheduler) -> Vec<OrderStatus> {
        let orders = scheduler.steering.orders();
        orders
            .map(|order| OrderStatus::of(scheduler, order))
            .collect()
    }

    pub fn of(scheduler: &Scheduler, (id, order): (u32, &Order)) -> OrderStatus {
        let (action, cell, name) = match &order.wish {
            Wish::Pin(cell) => (OrderAction::Pin, Some(cell), None),
            Wish::Ban(cell) => (OrderAction::Ban, Some(cell), None),
            Wish::Raise => (OrderAction::Raise, None, None),
            Wish::Pause => (OrderAction::Pause, None, None),
            Wish::Library { name, .. } => (OrderAction::Library, None, Some(name.clone())),
        };
        OrderStatus {
            id,
            action,
            rule: order.game.rule.to_string(),
            board: order.game.board.to_string(),
            moves: format_moves(&order.moves),
            r#move: cell.map(|cell| cell.to_string()),
            name,
            hints: order.hint_count(),
            idle: scheduler.idleness(id, order),
        }
    }
}
