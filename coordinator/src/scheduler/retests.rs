//! Jobs that test why a move was dropped. Every cost is derived from leaves, so a false one lies at
//! a leaf, where a short search by another worker puts it right.

use five_protocol::WorkerId;

use super::ant::Route;
use super::sizing::Sizing;
use crate::estimates::{Choice, Colony};
use crate::graph::NodeId;

/// The part of the jobs that are retests, where a dropped move had as much work as all others.
const RETEST_SHARE: f32 = 0.25;
/// A move or a goal counts as dropped if it looks so many times costlier than the one taken.
const DROPPED_RISE: f32 = 4.0;

/// At times, a job in place of `route`: below a move, or the other of `goals`, that it passes over.
pub fn retest(
    colony: &Colony,
    goals: [NodeId; 2],
    route: &Route,
    (worker, sizing): (WorkerId, Sizing),
    rng: &mut fastrand::Rng,
) -> Option<Route> {
    let luck = rng.f32() / RETEST_SHARE;
    if luck >= 1.0 {
        return None;
    }
    let ways = dropped_ways(colony, goals, route);
    if luck >= ways.iter().map(|(_, stake)| stake).sum() {
        return None;
    }
    let (goal, mut edges) = draw(ways, rng)?;
    let mut id = edges.last().map_or(goal, |edge| edge.child);
    while !colony.is_paused(id)
        && let Some(edge) = draw(suspects(colony, id), rng)
    {
        edges.push(edge);
        id = edge.child;
    }
    (colony.is_free(id) && colony[id].author != Some(worker))
        .then(|| Route::short(goal, edges, sizing))
}

/// Each with its part of the work at the node where it was dropped.
fn dropped_ways(
    colony: &Colony,
    goals: [NodeId; 2],
    route: &Route,
) -> Vec<((NodeId, Vec<Choice>), f32)> {
    let stake = |dropped: NodeId, taken: NodeId, all_ants: u64| {
        let (dropped, taken) = (&colony[dropped], &colony[taken]);
        (dropped.remaining > taken.remaining * DROPPED_RISE)
            .then(|| (dropped.ants as f32 / all_ants.max(1) as f32).min(1.0))
    };
    let all_ants = colony[goals[0]].ants.saturating_add(colony[goals[1]].ants);
    let other_goal = |goal| Some(((goal, Vec::new()), stake(goal, route.goal, all_ants)?));
    let mut ways: Vec<_> = goals.into_iter().filter_map(other_goal).collect();
    for (depth, id) in route.ancestors().into_iter().enumerate() {
        let node = &colony[id];
        if colony.node(id).is_winners_turn() {
            let other_move = |edge: Choice| {
                let stake = stake(edge.child, id, node.ants)?;
                let edges = [&route.edges[..depth], &[edge]].concat();
                Some(((route.goal, edges), stake))
            };
            let moves = colony.allowed(id, colony.wanted(id));
            ways.extend(moves.into_iter().filter_map(other_move));
        }
    }
    ways
}

/// The steps below which a false cost would do the most harm: the winner's likeliest moves, however
/// costly they look, and the loser's costliest replies.
fn suspects(colony: &Colony, id: NodeId) -> Vec<(Choice, f32)> {
    let node = &colony[id];
    let mut edges = colony.allowed(id, colony.wanted(id));
    if edges.is_empty() {
        edges.extend(colony.choice(id, None));
    }
    edges.retain(|edge| colony[edge.child].needs_work());
    let weigh = |edge: Choice| {
        let child = &colony[edge.child];
        let weight = match edge.step {
            None => child.remaining / edge.share,
            Some(_) if !colony.node(id).is_winners_turn() => child.remaining,
            Some(_) => edge.share + child.ants as f32 / node.ants.max(1) as f32,
        };
        (edge, weight)
    };
    edges.into_iter().map(weigh).collect()
}

fn draw<T>(weighted: Vec<(T, f32)>, rng: &mut fastrand::Rng) -> Option<T> {
    let arrival = |(item, weight): (T, f32)| (item, -(1.0 - rng.f32()).ln() / weight);
    let first = weighted
        .into_iter()
        .map(arrival)
        .min_by(|(_, a), (_, b)| a.total_cmp(b));
    first.map(|(item, _)| item)
}
