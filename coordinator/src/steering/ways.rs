//! From orders to marks on the graph, and to the ways along which they draw work.

use std::collections::HashMap;
use std::time::Instant;

use five_game::{Color, Map, Point, Position};

use super::{Order, Wish};
use crate::Error;
use crate::graph::{Edge, Marks, NodeId};
use crate::schedule::policy::UNSEEN_ESTIMATE;
use crate::state::{State, goal};
use crate::targets::{Stage, Target, TargetId};

/// So many pinned or raised branches are tried for one job.
const WAYS_A_JOB: usize = 4;

/// A pinned or raised branch below a target.
#[derive(Clone)]
pub struct Lead {
    order: u32,
    target: TargetId,
    /// `None` for the target's favourite.
    winner: Option<Color>,
    /// Each in the frame of the node before it.
    steps: Vec<Point>,
}

/// A lead as it lies in the graph.
pub struct Way {
    pub goal: NodeId,
    pub edges: Vec<Edge>,
}

/// A cell and its mirror images in a position.
pub fn images(position: &Position, cell: Point) -> impl Iterator<Item = Point> + use<> {
    position
        .symmetries()
        .into_iter()
        .map(move |map| map.apply(cell))
}

impl Order {
    /// The canonical positions from the empty board to its own, each with the map into it.
    pub(super) fn positions(&self) -> Vec<(Position, Map)> {
        let mut position = Position::empty(self.game);
        let start = position.canonical();
        let later = self.moves.iter().map_while(|&cell| {
            position.play(cell).ok()?;
            Some(position.canonical())
        });
        [start].into_iter().chain(later).collect()
    }

    /// Whether the two have the same effect. A pin or a raise also draws work along its own moves.
    pub(super) fn is_like(&self, other: &Order) -> bool {
        if self.game != other.game || self.moves.len() != other.moves.len() {
            return false;
        }
        let (own, others) = (self.positions(), other.positions());
        let ((position, map), (other_position, other_map)) =
            (&own[own.len() - 1], &others[others.len() - 1]);
        let is_same_move = |cell, other_cell| {
            images(position, map.apply(cell)).any(|image| image == other_map.apply(other_cell))
        };
        let is_same_way = own.iter().zip(&others).all(|(a, b)| a.0 == b.0);
        match (&self.wish, &other.wish) {
            (&Wish::Pin(a), &Wish::Pin(b)) => is_same_way && is_same_move(a, b),
            (&Wish::Ban(a), &Wish::Ban(b)) => position == other_position && is_same_move(a, b),
            (Wish::Raise, Wish::Raise) => is_same_way,
            (Wish::Pause, Wish::Pause) => position == other_position,
            _ => self == other,
        }
    }
}

impl State {
    pub(super) fn ensure_consistent(&self, order: &Order) -> Result<(), Error> {
        let positions = order.positions();
        let (position, map) = &positions[positions.len() - 1];
        let nothing = Marks::default();
        let marks = self.graph.guide.marks(position).unwrap_or(&nothing);
        let opposite = match order.wish {
            Wish::Pin(cell) if marks.bans.contains(&map.apply(cell)) => "the move is banned",
            Wish::Ban(cell) if marks.pins.contains(&map.apply(cell)) => "the move is pinned",
            Wish::Raise if marks.is_paused => "the position is paused",
            Wish::Pause if marks.is_raised => "the position is raised",
            Wish::Pin(_) | Wish::Raise => {
                let leads = self.leads_of(0, order, &positions);
                let is_open = |lead: &Lead| self.target_of(lead).is_some();
                return leads.iter().any(is_open).then_some(()).ok_or_else(|| {
                    Error::refused("these moves pass through no open target; add one first")
                });
            }
            _ => return Ok(()),
        };
        Err(Error::refused(format!("{opposite}; undo that order first")))
    }

    /// Brings the graph's marks and the leads up to date with the orders and the targets.
    pub fn mark_ways(&mut self) {
        let (mut marks, mut leads) = (HashMap::<Position, Marks>::new(), Vec::new());
        for (id, order) in self
            .steering
            .orders()
            .filter(|(_, order)| order.hint_count() == 0)
        {
            let positions = order.positions();
            leads.extend(self.leads_of(id, order, &positions));
            for (position, _) in &positions {
                marks.entry(position.clone()).or_default();
            }
            let (position, map) = &positions[positions.len() - 1];
            let own = marks.entry(position.clone()).or_default();
            match order.wish {
                Wish::Pin(cell) => own.pins.extend(images(position, map.apply(cell))),
                Wish::Ban(cell) => own.bans.extend(images(position, map.apply(cell))),
                Wish::Raise => own.is_raised = true,
                Wish::Pause => own.is_paused = true,
                Wish::Library { .. } => {}
            }
        }
        self.steering.leads = leads;
        let new: Vec<Position> = marks.keys().cloned().collect();
        let old = std::mem::replace(&mut self.graph.guide.marks, marks);
        (old.keys().chain(&new)).for_each(|position| self.graph.reconsider(position));
    }

    fn leads_of(&self, id: u32, order: &Order, positions: &[(Position, Map)]) -> Vec<Lead> {
        let (winner, last) = match order.wish {
            Wish::Pin(cell) => (Some(order.mover()), Some(cell)),
            Wish::Raise => (None, None),
            _ => return Vec::new(),
        };
        let line = positions.iter().zip(order.moves.iter().chain(&last));
        let steps: Vec<Point> = line.map(|((_, map), &cell)| map.apply(cell)).collect();
        let lead = |target: &Target| {
            let start = self.graph[target.goals[0]].position();
            let ply = positions
                .iter()
                .position(|(position, _)| position == start)?;
            let steps = steps.get(ply..)?.to_vec();
            Some(Lead {
                order: id,
                target: target.id,
                winner,
                steps,
            })
        };
        self.targets.with_parts().filter_map(lead).collect()
    }

    /// `None` once it is decided.
    fn target_of(&self, lead: &Lead) -> Option<&Target> {
        (self.targets.get(lead.target)).filter(|target| !self.is_decided(target))
    }

    /// The lead's goal, unless its branch is proved, given up or closed by another order.
    fn open_goal(&self, lead: &Lead) -> Option<NodeId> {
        let (target, graph) = (self.target_of(lead)?, &self.graph);
        let goal = match lead.winner {
            Some(winner) => target.goals[usize::from(winner == Color::White)],
            None => target.goals_by_cost(graph)[0],
        };
        let mut id = goal;
        for &step in &lead.steps {
            let node = &graph[id];
            if graph.is_proved(id) || graph.is_paused(id) {
                return None;
            }
            let Some(edge) = node.edge(Some(step)) else {
                return Some(goal);
            };
            if !graph.allowed(node, node.edges.clone()).contains(&edge) {
                return None;
            }
            id = edge.child;
        }
        (!graph.is_proved(id) && !graph[id].is_hopeless()).then_some(goal)
    }

    /// The goal to which a pin draws a target's work.
    pub fn pinned_goal(&self, target: TargetId) -> Option<NodeId> {
        let leads = self.steering.leads.iter();
        let mut pins = leads.filter(|lead| lead.target == target && lead.winner.is_some());
        pins.find_map(|lead| self.open_goal(lead))
    }

    /// Why an order has no effect just now.
    pub fn idleness(&self, id: u32, order: &Order) -> Option<&'static str> {
        let is_open = |target: &Target| self.stage(target) == Stage::Open;
        let position = Position::from_moves(order.game, &order.moves).ok()?;
        let is_proved = |winner| {
            let node = self.graph.find(&goal(&position, winner));
            node.is_some_and(|(node, _)| self.graph.is_proved(node))
        };
        // A pause of a target's own position is at work, though that target is not open.
        let is_above = |target: &Target| {
            target.position.game() == order.game
                && !self.stage(target).is_final()
                && (order.hint_count() > 0 || target.position.stone_count() <= order.moves.len())
        };
        if order.hint_count() == 0 && [Color::Black, Color::White].into_iter().any(is_proved) {
            return Some("its position is proved");
        } else if !self.targets.listed().any(is_above) {
            return Some("no undecided target is above it");
        } else if !matches!(order.wish, Wish::Pin(_) | Wish::Raise) {
            return None;
        }
        let leads = self.steering.leads.iter().filter(|lead| lead.order == id);
        let leads: Vec<&Lead> =
            (leads.filter(|lead| self.target_of(lead).is_some_and(is_open))).collect();
        if leads.is_empty() {
            Some("no open target is on its way")
        } else if leads.iter().all(|lead| self.open_goal(lead).is_none()) {
            Some("its branch is proved, given up, or closed by another order")
        } else {
            None
        }
    }

    /// A few of the pinned and raised branches that still need work, in a random order.
    pub fn open_ways(&mut self, now: Instant) -> Vec<Way> {
        if self.steering.leads.is_empty() {
            return Vec::new();
        }
        let mut leads = self.steering.leads.clone();
        self.rng.shuffle(&mut leads);
        let ways = leads.iter().filter_map(|lead| self.way_of(lead));
        let ways = ways.take(WAYS_A_JOB).collect();
        self.settle(now);
        ways
    }

    /// Links the steps, since no search may have listed them.
    fn way_of(&mut self, lead: &Lead) -> Option<Way> {
        let goal = self
            .open_goal(lead)
            .filter(|_| self.gets_jobs(lead.target))?;
        let graph = &mut self.graph;
        let (mut id, mut edges) = (goal, Vec::new());
        for &step in &lead.steps {
            if !graph[id].needs_work() || graph.is_paused(id) {
                return None;
            }
            let edge = graph.link(id, Some(step), UNSEEN_ESTIMATE)?;
            let allowed = graph.allowed(&graph[id], graph[id].edges.clone());
            if !allowed.contains(&edge) {
                return None;
            }
            edges.push(edge);
            id = edge.child;
        }
        (graph[id].needs_work() && !graph[id].is_hopeless()).then_some(Way { goal, edges })
    }
}
