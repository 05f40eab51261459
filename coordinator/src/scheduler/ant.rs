//! Ants walk from a goal to the position that a worker should search next.

use std::collections::HashSet;
use std::time::Duration;

use five_protocol::{JobId, MAX_TASKS, WorkerId};

use super::sizing::Sizing;
use crate::estimates::{Choice, Colony, policy};
use crate::graph::NodeId;

/// The inner nodes that one walk may look at, so that a crowded graph cannot hold a request up.
const MAX_STEPS: usize = 200;
/// Among thousands of jobs the needed work is nearly all taken, and each request would seek it in
/// vain. So a forager gives up after this many dead ends divided by the jobs, though not before the least.
const DEAD_ENDS_BY_JOBS: usize = 32_000;
const MIN_DEAD_ENDS: usize = 8;

/// The chance that a scout stops at an inner node, which lets a search list new moves there.
const SCOUT_STOP_CHANCE: f32 = 0.15;

/// Where an ant went.
#[derive(Debug)]
pub struct Route {
    /// The ant knows only the goal.
    pub target: Option<u32>,
    pub goal: NodeId,
    pub edges: Vec<Choice>,
    /// Siblings of the last edge that are small enough to go into the same job.
    pub companions: Vec<Choice>,
    pub budget: Duration,
    /// Whether it only fills a worker's time.
    pub is_spare: bool,
}

impl Route {
    pub fn short(goal: NodeId, edges: Vec<Choice>, sizing: Sizing) -> Route {
        Route {
            target: None,
            goal,
            edges,
            companions: Vec::new(),
            budget: sizing.shortest,
            is_spare: false,
        }
    }

    /// The nodes that the ant passed through.
    pub fn ancestors(&self) -> Vec<NodeId> {
        let nodes = [self.goal]
            .into_iter()
            .chain(self.edges.iter().map(|edge| edge.child));
        nodes.take(self.edges.len()).collect()
    }

    /// The nodes to search.
    pub fn ends(&self) -> Vec<NodeId> {
        let first = self.edges.last().map_or(self.goal, |edge| edge.child);
        [first]
            .into_iter()
            .chain(self.companions.iter().map(|edge| edge.child))
            .collect()
    }
}

pub struct Ant<'a> {
    pub colony: &'a Colony,
    rng: &'a mut fastrand::Rng,
    worker: WorkerId,
    sizing: Sizing,
    /// Whether other workers want a share of the small replies.
    has_company: bool,
    /// Whether to go on to a lesser move when all work under the drawn one is taken.
    is_speculating: bool,
    edges: Vec<Choice>,
    seen: HashSet<NodeId>,
    /// The dead ends that this walk may still meet.
    patience: usize,
    /// The jobs that turned this ant back.
    pub obstacles: Vec<JobId>,
    /// The nodes that did so, since the coordinator has yet to list their moves itself.
    pub unlisted: Vec<NodeId>,
}

impl<'a> Ant<'a> {
    pub fn new(
        colony: &'a Colony,
        rng: &'a mut fastrand::Rng,
        worker: WorkerId,
        sizing: Sizing,
        has_company: bool,
    ) -> Ant<'a> {
        Ant {
            colony,
            rng,
            worker,
            sizing,
            has_company,
            is_speculating: false,
            edges: Vec::new(),
            seen: HashSet::new(),
            patience: 0,
            obstacles: Vec::new(),
            unlisted: Vec::new(),
        }
    }

    /// Work that the proof needs if the drawn moves are right, at or below the end of `way`.
    pub fn forage(&mut self, goal: NodeId, way: &[Choice]) -> Option<Route> {
        self.is_speculating = false;
        let jobs = self.colony[goal].traffic.max(1) as usize;
        self.patience = (DEAD_ENDS_BY_JOBS / jobs).max(MIN_DEAD_ENDS);
        let mut route = self.walk(goal, way)?;
        let choices = route
            .ancestors()
            .into_iter()
            .zip(&route.edges)
            .filter(|&(parent, _)| {
                self.colony.node(parent).is_winners_turn()
                    && self.colony.node(parent).edges().len() > 1
            });
        let sunk = choices
            .map(|(_, edge)| self.colony[edge.child].ants)
            .fold(self.colony[goal].ants, u64::min);
        route.budget = self.sizing.budget(sunk);
        if route.edges.len() > way.len() {
            route.companions = self.companions(&route);
        }
        Some(route)
    }

    /// A job on a lesser move, to fill the time until better work is free.
    pub fn speculate(&mut self, goal: NodeId) -> Option<Route> {
        (self.is_speculating, self.patience) = (true, MAX_STEPS);
        let route = self.walk(goal, &[])?;
        Some(Route {
            is_spare: true,
            ..route
        })
    }

    /// A short job on any open node at all.
    pub fn scout(&mut self, goal: NodeId) -> Option<Route> {
        let colony = self.colony;
        if colony.is_paused(goal) {
            return None;
        }
        let mut route = Route::short(goal, Vec::new(), self.sizing);
        let mut id = goal;
        while colony[id].needs_work() && self.rng.f32() >= SCOUT_STOP_CHANCE {
            let Some(edge) = policy::scouted_step(colony, id, self.rng) else {
                break;
            };
            route.edges.push(edge);
            id = edge.child;
        }
        // No forager comes to one that is given up.
        let is_unlisted = colony.is_above_closure(id) && !colony[id].is_vetted;
        self.unlisted.extend(is_unlisted.then_some(id));
        colony.is_free(id).then_some(route)
    }

    fn walk(&mut self, goal: NodeId, way: &[Choice]) -> Option<Route> {
        self.seen.clear();
        self.edges = way.to_vec();
        let is_found = self.descend(way.last().map_or(goal, |edge| edge.child));
        let edges = std::mem::take(&mut self.edges);
        is_found.then(|| Route::short(goal, edges, self.sizing))
    }

    fn descend(&mut self, id: NodeId) -> bool {
        let node = &self.colony[id];
        if !node.needs_work() || node.is_given_up() || self.colony.is_paused(id) {
            return false;
        }
        if let Some(job) = node.lease {
            self.obstacles.push(job);
            return false;
        }
        let is_above_closure = self.colony.is_above_closure(id);
        if is_above_closure && !node.is_vetted {
            self.unlisted.push(id);
            return false;
        } else if self.is_whole_task(id) {
            return true;
        }
        let is_winners_turn = self.colony.node(id).is_winners_turn();
        if self.patience == 0 || self.seen.len() >= MAX_STEPS || !self.seen.insert(id) {
            return false;
        }
        let mut choices = if is_winners_turn {
            policy::drawn_moves(self.colony, id, self.rng)
        } else {
            policy::ranked_replies(self.colony, id, self.worker)
        };
        // Every listed move has failed, and only a search of this node can list more.
        if choices.is_empty() {
            return !is_above_closure;
        }
        if is_winners_turn && !self.is_speculating {
            choices.truncate(1);
        }
        for edge in choices {
            self.edges.push(edge);
            if self.descend(edge.child) {
                return true;
            }
            self.edges.pop();
        }
        self.patience = self.patience.saturating_sub(1);
        false
    }

    /// A leaf, a node whose moves have yet to be listed, or a small subtree that this worker has in its tables: there its own ants, which
    /// choose thousands of times a second, choose better than ours.
    fn is_whole_task(&self, id: NodeId) -> bool {
        let node = &self.colony[id];
        let is_ours = node.is_resumable && node.visitor == Some(self.worker) && node.traffic == 0;
        let marks = self.colony.marks(id);
        let is_pinned = marks.is_some_and(|marks| !marks.pins.is_empty());
        let shape = self.colony.node(id);
        let is_small = node.ants as f32 <= self.sizing.ants_in(self.sizing.longest);
        let is_unlisted = shape.is_winners_turn() && !node.is_listed && !is_pinned;
        (shape.edges().is_empty() || is_unlisted || (is_ours && marks.is_none() && is_small))
            && !self.colony.is_above_closure(id)
    }

    fn companions(&self, route: &Route) -> Vec<Choice> {
        let (Some(last), Some(&parent)) = (route.edges.last(), route.ancestors().last()) else {
            return Vec::new();
        };
        if last.step.is_none() || self.colony.node(parent).is_winners_turn() {
            return Vec::new();
        }
        let mut siblings = policy::ranked_replies(self.colony, parent, self.worker);
        // A pass that has to be proved anyway will answer most small replies.
        if !self.colony.node(parent).may_list_every_reply()
            && siblings.iter().any(|edge| edge.step.is_none())
        {
            return Vec::new();
        }
        siblings.retain(|edge| {
            let sibling = &self.colony[edge.child];
            let is_free =
                edge.child != last.child && sibling.needs_work() && sibling.lease.is_none();
            edge.step.is_some()
                && is_free
                && self.is_whole_task(edge.child)
                && !self.colony.is_paused(edge.child)
        });
        let fair_share = if self.has_company {
            siblings.len() / 2
        } else {
            siblings.len()
        };
        let mut room = self.sizing.ants_in(route.budget) - self.colony[last.child].remaining;
        siblings.retain(|edge| {
            let cost = self.colony[edge.child].remaining;
            let fits = cost <= room;
            room -= if fits { cost } else { 0.0 };
            fits
        });
        siblings.truncate(fair_share.min(MAX_TASKS - 1));
        siblings
    }
}
