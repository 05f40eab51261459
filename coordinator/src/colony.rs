//! Ants walk from a goal to the position that a worker should search next.

use std::collections::HashSet;
use std::time::Duration;

use five_protocol::{MAX_TASKS, WorkerId};

use crate::graph::Graph;
use crate::node::{Edge, NodeId};
use crate::policy::{self, SCOUT_STOP_CHANCE};

/// Where an ant went.
#[derive(Debug)]
pub struct Route {
    pub goal: NodeId,
    pub edges: Vec<Edge>,
    /// Siblings of the last edge that are small enough to go into the same job.
    pub companions: Vec<Edge>,
    pub budget: Duration,
}

impl Route {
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
    graph: &'a Graph,
    rng: &'a mut fastrand::Rng,
    worker: WorkerId,
    longest_job: Duration,
    /// Whether other workers want a share of the small replies.
    has_company: bool,
    /// Whether to go on to a lesser move when all work under the drawn one is taken.
    is_speculating: bool,
    edges: Vec<Edge>,
    dead_ends: HashSet<NodeId>,
    /// The leased nodes that turned this ant back.
    pub obstacles: Vec<NodeId>,
}

impl<'a> Ant<'a> {
    pub fn new(
        graph: &'a Graph,
        rng: &'a mut fastrand::Rng,
        worker: WorkerId,
        longest_job: Duration,
        has_company: bool,
    ) -> Ant<'a> {
        Ant {
            graph,
            rng,
            worker,
            longest_job,
            has_company,
            is_speculating: false,
            edges: Vec::new(),
            dead_ends: HashSet::new(),
            obstacles: Vec::new(),
        }
    }

    /// Work that the proof needs if the drawn moves are right.
    pub fn forage(&mut self, goal: NodeId) -> Option<Route> {
        self.is_speculating = false;
        let mut route = self.walk(goal)?;
        let choices = route
            .ancestors()
            .into_iter()
            .zip(&route.edges)
            .filter(|&(parent, _)| {
                self.graph[parent].is_winners_turn() && self.graph[parent].edges.len() > 1
            });
        let sunk = choices
            .map(|(_, edge)| self.graph[edge.child].ants)
            .fold(self.graph[goal].ants, u64::min);
        route.budget = policy::budget(sunk, self.longest_job);
        route.companions = self.companions(&route);
        Some(route)
    }

    /// A short job on a lesser move, to fill the time until better work is free.
    pub fn speculate(&mut self, goal: NodeId) -> Option<Route> {
        self.is_speculating = true;
        self.walk(goal)
    }

    /// A short job on any open node at all.
    pub fn scout(&mut self, goal: NodeId) -> Option<Route> {
        let graph = self.graph;
        let mut route = self.short_route(goal, Vec::new());
        let mut node = &graph[goal];
        while node.needs_work() && self.rng.f32() >= SCOUT_STOP_CHANCE {
            let is_open = |edge: &&Edge| {
                (edge.is_wanted || edge.step.is_none()) && graph[edge.child].needs_work()
            };
            let open: Vec<&Edge> = node.edges.iter().filter(is_open).collect();
            let Some(&edge) = self.rng.choice(open) else {
                break;
            };
            route.edges.push(edge);
            node = &graph[edge.child];
        }
        // A lease above the other workers would keep them from their next jobs.
        (node.needs_work() && node.leases == 0 && node.traffic == 0).then_some(route)
    }

    fn short_route(&self, goal: NodeId, edges: Vec<Edge>) -> Route {
        Route {
            goal,
            edges,
            companions: Vec::new(),
            budget: policy::budget(0, self.longest_job),
        }
    }

    fn walk(&mut self, goal: NodeId) -> Option<Route> {
        self.dead_ends.clear();
        let is_found = self.descend(goal);
        let edges = std::mem::take(&mut self.edges);
        is_found.then(|| self.short_route(goal, edges))
    }

    fn descend(&mut self, id: NodeId) -> bool {
        let node = &self.graph[id];
        if !node.needs_work() || node.is_hopeless() || !self.dead_ends.insert(id) {
            return false;
        }
        if node.leases > 0 {
            self.obstacles.push(id);
            return false;
        }
        if self.is_whole_task(id) {
            return true;
        }
        let mut choices = if node.is_winners_turn() {
            policy::drawn_moves(self.graph, id, self.rng)
        } else {
            policy::ranked_replies(self.graph, id, self.worker)
        };
        // Every listed move has failed, and only a search of this node can list more.
        if choices.is_empty() {
            return true;
        }
        if node.is_winners_turn() && !self.is_speculating {
            choices.truncate(1);
        }
        for edge in choices {
            self.edges.push(edge);
            if self.descend(edge.child) {
                return true;
            }
            self.edges.pop();
        }
        false
    }

    /// A leaf, or a small subtree that this worker has in its tables: there its own ants, which
    /// choose thousands of times a second, choose better than ours.
    fn is_whole_task(&self, id: NodeId) -> bool {
        let node = &self.graph[id];
        let is_ours = node.is_resumable && node.visitor == Some(self.worker) && node.traffic == 0;
        node.edges.is_empty() || (is_ours && node.ants <= policy::ants_in(self.longest_job))
    }

    fn companions(&self, route: &Route) -> Vec<Edge> {
        let (Some(last), Some(&parent)) = (route.edges.last(), route.ancestors().last()) else {
            return Vec::new();
        };
        if last.step.is_none() || self.graph[parent].is_winners_turn() {
            return Vec::new();
        }
        let mut siblings = policy::ranked_replies(self.graph, parent, self.worker);
        // A pass that has to be proved anyway will answer most small replies.
        if !self.graph[parent].may_list_every_reply()
            && siblings.iter().any(|edge| edge.step.is_none())
        {
            return Vec::new();
        }
        siblings.retain(|edge| {
            let sibling = &self.graph[edge.child];
            let is_free = edge.child != last.child && sibling.needs_work() && sibling.leases == 0;
            edge.step.is_some() && is_free && self.is_whole_task(edge.child)
        });
        let fair_share = if self.has_company {
            siblings.len() / 2
        } else {
            siblings.len()
        };
        let mut room = policy::ants_in(route.budget) as f32 - self.graph[last.child].remaining;
        siblings.retain(|edge| {
            let cost = self.graph[edge.child].remaining;
            let fits = cost <= room;
            room -= if fits { cost } else { 0.0 };
            fits
        });
        siblings.truncate(fair_share.min(MAX_TASKS - 1));
        siblings
    }
}
