//! From orders to marks on the graph, and to the ways along which they draw work.

use std::collections::HashMap;
use std::time::Instant;

use five_game::{Color, Map, Point, Position};

use super::order::{Order, Wish, images};
use super::orders::{Lead, Way};
use crate::error::Error;
use crate::estimates::{Marks, UNSEEN_ESTIMATE};
use crate::graph::{Key, NodeId};
use crate::scheduler::state::Scheduler;
use crate::scheduler::targets::{Stage, Target, TargetId};
use crate::tasks::goal;

/// So many pinned or raised branches are tried for one job.
const WAYS_PER_JOB: usize = 4;

impl Scheduler {
    pub(super) fn ensure_consistent(&self, order: &Order) -> Result<(), Error> {
        let positions = order.positions();
        let (position, map) = &positions[positions.len() - 1];
        let nothing = Marks::default();
        let marks = self
            .colony
            .guide
            .marks(Key::of(position))
            .unwrap_or(&nothing);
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
        let (mut marks, mut leads) = (HashMap::<Key, Marks>::new(), Vec::new());
        for (id, order) in self
            .steering
            .orders()
            .filter(|(_, order)| order.hint_count() == 0)
        {
            let positions = order.positions();
            leads.extend(self.leads_of(id, order, &positions));
            let closes = matches!(order.wish, Wish::Ban(_) | Wish::Pause);
            for ((position, map), &cell) in positions.iter().zip(&order.moves) {
                let ways = &mut marks.entry(Key::of(position)).or_default().ways_to_closures;
                ways.extend(closes.then(|| map.apply(cell)));
            }
            let (position, map) = &positions[positions.len() - 1];
            let own = marks.entry(Key::of(position)).or_default();
            match order.wish {
                Wish::Pin(cell) => own.pins.extend(images(position, map.apply(cell))),
                Wish::Ban(cell) => own.bans.extend(images(position, map.apply(cell))),
                Wish::Raise => own.is_raised = true,
                Wish::Pause => own.is_paused = true,
                Wish::Library { .. } => {}
            }
        }
        self.steering.leads = leads;
        let new: Vec<Key> = marks.keys().copied().collect();
        let old = std::mem::replace(&mut self.colony.guide.marks, marks);
        (old.keys().chain(&new)).for_each(|&key| self.colony.reconsider(key));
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
            let start = self.colony.node(target.goals[0]).position();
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
        let (target, colony) = (self.target_of(lead)?, &self.colony);
        let goal = match lead.winner {
            Some(winner) => target.goals[usize::from(winner == Color::White)],
            None => target.goals_by_cost(colony)[0],
        };
        let mut id = goal;
        for &step in &lead.steps {
            if colony.is_proved(id) || colony.is_paused(id) {
                return None;
            }
            let Some(edge) = colony.choice(id, Some(step)) else {
                return Some(goal);
            };
            if !colony
                .allowed(id, colony.choices(id).collect())
                .contains(&edge)
            {
                return None;
            }
            id = edge.child;
        }
        (!colony.is_proved(id) && !colony[id].is_given_up()).then_some(goal)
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
        let is_proved = |winner| self.colony.graph().has_proof_of(&goal(&position, winner));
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
        let ways = ways.take(WAYS_PER_JOB).collect();
        self.settle(now);
        ways
    }

    /// Links the steps, since no search may have listed them.
    fn way_of(&mut self, lead: &Lead) -> Option<Way> {
        let goal = self
            .open_goal(lead)
            .filter(|_| self.gets_jobs(lead.target))?;
        let colony = &mut self.colony;
        let (mut id, mut edges) = (goal, Vec::new());
        for &step in &lead.steps {
            if !colony[id].needs_work() || colony.is_paused(id) {
                return None;
            }
            let edge = colony.link(id, Some(step), UNSEEN_ESTIMATE)?;
            let allowed = colony.allowed(id, colony.choices(id).collect());
            if !allowed.contains(&edge) {
                return None;
            }
            edges.push(edge);
            id = edge.child;
        }
        (colony[id].needs_work() && !colony[id].is_given_up()).then_some(Way { goal, edges })
    }
}
