//! The orders that are in force.

use std::collections::{BTreeMap, BTreeSet};

use five_game::{Color, Point};
use five_migrations::schema;

use super::order::{MAX_HINTS, Order};
use crate::error::Error;
use crate::estimates::Choice;
use crate::graph::NodeId;
use crate::storage::{Changes, Stored};

const MAX_ORDERS: usize = 1000;

/// A pinned or raised branch below a target.
#[derive(Clone)]
pub struct Lead {
    pub order: u32,
    pub target: u32,
    /// `None` for the target's favourite.
    pub winner: Option<Color>,
    /// Each in the frame of the node before it.
    pub steps: Vec<Point>,
}

/// A lead as it lies in the graph.
pub struct Way {
    pub goal: NodeId,
    pub edges: Vec<Choice>,
}

pub struct Steering {
    /// `None` for those undone, whose numbers are not used again.
    pub(super) orders: BTreeMap<u32, Option<Order>>,
    pub(super) unsaved: BTreeSet<u32>,
    pub(super) leads: Vec<Lead>,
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

    pub(super) fn ensure_room_for(&self, order: &Order) -> Result<(), Error> {
        let hints: usize = self.orders().map(|(_, order)| order.hint_count()).sum();
        if self.orders().count() >= MAX_ORDERS {
            Err(Error::refused(format!(
                "{MAX_ORDERS} orders are in force; undo some first"
            )))
        } else if hints + order.hint_count() > MAX_HINTS {
            Err(Error::refused(format!(
                "the libraries may have {MAX_HINTS} moves together; undo one first"
            )))
        } else {
            Ok(())
        }
    }
}
