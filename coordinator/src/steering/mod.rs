//! The operator's orders: giving, keeping and undoing them. They change where the work goes, and no verdict.

mod library;
mod ways;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use five_game::{Color, Game, Point, Position};
use five_migrations::schema::{self, Entry};

use self::ways::Lead;
pub use self::ways::Way;
use crate::Error;
use crate::graph::{MAX_STONES, NodeId};
use crate::state::State;
use crate::storage::{Changes, Stored};

const MOST_ORDERS: usize = 1000;
/// In all libraries together.
const MOST_HINTS: usize = 200_000;

#[derive(Clone, PartialEq)]
pub struct Order {
    pub game: Game,
    /// From the empty board to the position that it concerns.
    pub moves: Vec<Point>,
    pub wish: Wish,
}

#[derive(Clone, PartialEq)]
pub enum Wish {
    /// The mover tries only this move, and it gets its target's work.
    Pin(Point),
    /// The mover does not try this move as a way to win.
    Ban(Point),
    Raise,
    Pause,
    /// A tree of moves, parents first, each with the number of moves before it.
    Library {
        name: String,
        moves: Vec<(u16, Point)>,
    },
}

pub struct Steering {
    /// `None` for those undone, whose numbers are not used again.
    orders: BTreeMap<u32, Option<Order>>,
    unsaved: BTreeSet<u32>,
    leads: Vec<Lead>,
}

impl Order {
    pub fn hint_count(&self) -> usize {
        match &self.wish {
            Wish::Library { moves, .. } => moves.len(),
            _ => 0,
        }
    }

    fn ensure_playable(&self) -> Result<(), Error> {
        if self.moves.len() + 1 >= MAX_STONES {
            return Err(Error::refused(format!(
                "the search stops short of {MAX_STONES} stones"
            )));
        }
        let mut position = Position::from_moves(self.game, &self.moves).map_err(Error::refused)?;
        if let Wish::Pin(cell) | Wish::Ban(cell) = self.wish {
            position.play(cell).map_err(Error::refused)?;
        }
        position.outcome().map_or(Ok(()), |outcome| {
            Err(Error::refused(format!(
                "there is nothing to steer where {outcome}"
            )))
        })
    }

    fn mover(&self) -> Color {
        [Color::Black, Color::White][self.moves.len() % 2]
    }
}

impl Steering {
    pub fn new(records: Vec<(u32, Option<schema::Order>)>) -> Result<Steering, Error> {
        let orders = records
            .into_iter()
            .map(|(id, order)| Ok((id, Stored::from_record(order)?)));
        Ok(Steering {
            orders: orders.collect::<Result<_, Error>>()?,
            unsaved: BTreeSet::new(),
            leads: Vec::new(),
        })
    }

    /// Those in force, the oldest first.
    pub fn orders(&self) -> impl Iterator<Item = (u32, &Order)> {
        (self.orders.iter()).filter_map(|(&id, order)| Some((id, order.as_ref()?)))
    }

    pub fn save(&mut self, changes: &mut Changes) {
        for id in std::mem::take(&mut self.unsaved) {
            changes.put(schema::ORDER, id, &self.orders[&id].to_record());
        }
    }

    fn ensure_room_for(&self, order: &Order) -> Result<(), Error> {
        let hints: usize = self.orders().map(|(_, order)| order.hint_count()).sum();
        if self.orders().count() >= MOST_ORDERS {
            Err(Error::refused(format!(
                "{MOST_ORDERS} orders are in force; undo some first"
            )))
        } else if hints + order.hint_count() > MOST_HINTS {
            Err(Error::refused(format!(
                "the libraries may have {MOST_HINTS} moves together; undo one first"
            )))
        } else {
            Ok(())
        }
    }
}

impl State {
    /// The order's number, and whether it is new.
    pub fn steer(&mut self, order: Order, now: Instant) -> Result<(u32, bool), Error> {
        order.ensure_playable()?;
        if let Some((id, _)) = (self.steering.orders()).find(|(_, known)| known.is_like(&order)) {
            return Ok((id, false));
        }
        self.steering.ensure_room_for(&order)?;
        self.ensure_consistent(&order)?;
        let id = self
            .steering
            .orders
            .last_key_value()
            .map_or(1, |(id, _)| id + 1);
        self.change_order(id, Some(order), now);
        Ok((id, true))
    }

    /// Whether there was such an order in force.
    pub fn undo(&mut self, id: u32, now: Instant) -> bool {
        let is_in_force = self.steering.orders().any(|(known, _)| known == id);
        if is_in_force {
            self.change_order(id, None, now);
        }
        is_in_force
    }

    /// Gives or undoes an order that the journal has.
    pub fn note_order(&mut self, id: u32, order: Option<Order>) {
        let is_library = |order: &Order| order.hint_count() > 0;
        let adds_library = order.as_ref().is_some_and(is_library);
        let old = self.steering.orders.insert(id, order).flatten();
        self.steering.unsaved.insert(id);
        match adds_library || old.as_ref().is_some_and(is_library) {
            true => self.mark_hints(),
            false => self.mark_ways(),
        }
    }

    fn change_order(&mut self, id: u32, order: Option<Order>, now: Instant) {
        let concerned = order
            .as_ref()
            .or_else(|| self.steering.orders[&id].as_ref());
        let on_the_way = concerned.map_or(Vec::new(), Order::positions).into_iter();
        let nodes: Vec<NodeId> =
            (on_the_way.flat_map(|(position, _)| self.graph.candidates(&position))).collect();
        self.journal.append(&Entry::Order {
            id,
            order: order.to_record(),
        });
        self.note_order(id, order);
        // A job that began on the way to the order's position may be working against it.
        self.leases.recall_if(
            |lease| {
                lease
                    .ancestors
                    .iter()
                    .chain(&lease.ends)
                    .any(|id| nodes.contains(id))
            },
            now,
        );
        self.doubts = Default::default();
        self.settle(now);
    }
}
