//! Giving and undoing orders.

use std::time::Instant;

use five_migrations::schema::Entry;

use super::order::Order;
use crate::error::Error;
use crate::graph::{Key, NodeId};
use crate::scheduler::state::Scheduler;
use crate::storage::Stored;

impl Scheduler {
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
        let nodes: Vec<NodeId> = (on_the_way
            .flat_map(|(position, _)| self.colony.graph().at(Key::of(&position))))
        .collect();
        self.journal.append(&Entry::Order {
            id,
            order: order.to_record(),
        });
        self.note_order(id, order);
        nodes
            .iter()
            .for_each(|&id| self.colony[id].is_vetted = false);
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
        self.second_opinions = Default::default();
        self.settle(now);
    }
}
