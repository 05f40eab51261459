//! What the scheduler knows of one position: where the ants go from it, and the orders in force.

use std::collections::{BTreeMap, BTreeSet};

use five_game::{Color, Map, Point, Position};
use serde::Serialize;
use utoipa::ToSchema;

use crate::estimates::{Choice, Colony, policy};
use crate::graph::{Key, NodeId};
use crate::names::{cell_names, mapped};
use crate::scheduler::state::Scheduler;
use crate::tasks::{goal, seconds_of};

/// In the asker's frame.
#[derive(Default)]
pub struct Outlook {
    pub weights: Option<Weights>,
    pub steered: Steered,
}

impl Outlook {
    pub fn of(scheduler: &Scheduler, position: &Position) -> Outlook {
        let colony = &scheduler.colony;
        let busiest = busiest(colony, position);
        Outlook {
            weights: busiest.map(|(id, map)| Weights::of(colony, id, map.inverse())),
            steered: Steered::of(scheduler, position),
        }
    }
}

/// Where the ants go from an open position.
#[derive(Serialize, ToSchema)]
#[schema(as = Colony)]
pub struct Weights {
    /// The side whose win has had the most work here.
    winner: String,
    ants_spent: u64,
    /// About the CPU time of those.
    cpu_seconds: f64,
    moves: Vec<Weight>,
}

#[derive(Clone, Serialize, ToSchema)]
struct Weight {
    r#move: String,
    /// From 0 to 1, and the same for mirrored moves: the chance that an ant draws this move of the
    /// winner, or this reply's share of the estimated work.
    weight: f64,
    ants_spent: u64,
    /// About the CPU time of those.
    cpu_seconds: f64,
    is_working: bool,
}

/// The orders in force at a position.
#[derive(Default, Serialize, ToSchema)]
pub struct Steered {
    pins: Vec<String>,
    bans: Vec<String>,
    /// The moves of libraries.
    hints: Vec<String>,
    is_raised: bool,
    is_paused: bool,
    is_target: bool,
}

/// Of the position's open nodes, the one with the most work that is not given up.
fn busiest(colony: &Colony, position: &Position) -> Option<(NodeId, Map)> {
    let nodes =
        [Color::Black, Color::White].map(|winner| colony.graph().find(&goal(position, winner)));
    let open = nodes
        .into_iter()
        .flatten()
        .filter(|&(id, _)| !colony.is_proved(id));
    open.max_by_key(|&(id, _)| (!colony[id].is_given_up(), colony[id].ants))
}

impl Weights {
    fn of(colony: &Colony, id: NodeId, to_asker: Map) -> Weights {
        let node = colony.node(id);
        let cost = |edge: Choice| (edge, f64::from(colony[edge.child].remaining));
        let mut weights: Vec<(Choice, f64)> = match node.is_winners_turn() {
            true => policy::move_weights(colony, id),
            false => colony.wanted(id).into_iter().map(cost).collect(),
        };
        // A move whose proof is being checked costs nothing.
        weights.retain(|(edge, _)| edge.step.is_some() && colony[edge.child].needs_work());
        let total: f64 = weights.iter().map(|(_, weight)| weight).sum();
        let (mut moves, symmetries) = (BTreeMap::new(), node.position().symmetries());
        for (edge, weight) in weights {
            let images = symmetries
                .iter()
                .filter_map(|map| Some(map.apply(edge.step?)));
            for cell in images.map(|image| to_asker.apply(image)) {
                let weight = Weight {
                    r#move: cell.to_string(),
                    weight: weight / total,
                    ants_spent: colony[edge.child].ants,
                    cpu_seconds: seconds_of(colony[edge.child].ants),
                    is_working: colony[edge.child].is_busy(),
                };
                moves.insert(cell, weight);
            }
        }
        Weights {
            winner: node.winner().to_string(),
            ants_spent: colony[id].ants,
            cpu_seconds: seconds_of(colony[id].ants),
            moves: moves.into_values().collect(),
        }
    }
}

impl Steered {
    fn of(scheduler: &Scheduler, position: &Position) -> Steered {
        let ((canonical, map), colony) = (position.canonical(), &scheduler.colony);
        let names = |cells: &[Point]| {
            let cells = BTreeSet::from_iter(mapped(cells.to_vec(), map.inverse()));
            cell_names(&Vec::from_iter(cells))
        };
        let node = colony
            .graph()
            .find(&goal(position, Color::Black))
            .map(|(id, _)| id);
        let marks = colony.guide.marks(Key::of(&canonical));
        Steered {
            pins: marks.map_or(Vec::new(), |marks| names(&marks.pins)),
            bans: marks.map_or(Vec::new(), |marks| names(&marks.bans)),
            hints: names(colony.guide.hints(Key::of(&canonical))),
            is_raised: marks.is_some_and(|marks| marks.is_raised),
            is_paused: marks.is_some_and(|marks| marks.is_paused),
            is_target: scheduler
                .targets
                .listed()
                .any(|target| Some(target.goals[0]) == node),
        }
    }
}
