//! Which work looks best. Nothing here bears on a verdict, so tune freely.

use five_protocol::WorkerId;

use super::colony::Colony;
use super::estimate::{Choice, Estimate, GIVEN_UP, MAX_COST};
use crate::graph::NodeId;

/// A leaf that has resisted n ants is taken to need this many times n more, whatever is claimed.
const RESISTANCE: f32 = 0.125;
/// How much costlier a position gets when all its listed moves have failed, or a proof of it has.
pub const SETBACK: f32 = 4.0;
/// A move's own estimate counts half once it has had this part of the leading move's work.
const TRUSTED_WORK_SHARE: f32 = 0.02;
/// Twice the cost means an eighth of the weight.
const COST_EXPONENT: i32 = 3;
/// The weight of a move with all of the trail, relative to one with none.
const TRAIL_BONUS: f32 = 20.0;
/// A move has gone deep once it has had so many ants, half of them so many plies further on.
const DEEP_ANTS: u64 = 500_000;
const DEEP_PLIES: usize = 8;
/// The part of its jobs that then go to the next move drawn.
const CHALLENGE_SHARE: f32 = 0.25;
/// The weight of a move of one of the operator's libraries, relative to another.
const HINT_BONUS: f32 = 20.0;
/// Mild, since a second worker does better on another reply than on another move.
const TRAFFIC_PENALTY: f32 = 0.02;
/// The pass comes first until it has had this part of a node's work. The rest tests the hardest
/// replies, which may refute the move, or yield a proof that serves for the pass.
const PASS_WORK_SHARE: f32 = 0.5;
/// A worker stays with its last reply unless another looks this many times harder.
const LOYALTY: f32 = 8.0;

pub fn leaf_remaining(node: &Estimate) -> f32 {
    node.estimate
        .max((node.ants as f32 * RESISTANCE).min(MAX_COST))
}

pub fn winners_remaining(colony: &Colony, id: NodeId) -> f32 {
    let cheapest = move_costs(colony, id)
        .into_iter()
        .map(|(_, cost)| cost)
        .reduce(f32::min);
    cheapest.unwrap_or_else(|| match leaf_remaining(&colony[id]) {
        own if own >= GIVEN_UP || is_exhausted(colony, id) => GIVEN_UP,
        own => MAX_COST.min(own * SETBACK),
    })
}

/// Whether all moves are given up or banned at a node where no search may list more.
fn is_exhausted(colony: &Colony, id: NodeId) -> bool {
    let marks = colony.marks(id).filter(|marks| marks.is_above_closure());
    marks.is_some_and(|marks| {
        let is_out = |edge: Choice| edge.is_among(&marks.bans) || colony[edge.child].is_given_up();
        colony[id].is_vetted && colony.choices(id).all(is_out)
    })
}

pub fn losers_remaining(colony: &Colony, id: NodeId) -> f32 {
    let (mut replies, mut by_pass) = (0.0, 0.0);
    for edge in colony.wanted(id) {
        let child = &colony[edge.child];
        match edge.step {
            _ if child.is_given_up() => return GIVEN_UP,
            Some(_) => replies += child.remaining,
            None => by_pass = child.remaining / edge.share,
        }
    }
    MAX_COST.min(f32::max(replies, by_pass))
}

/// How likely an ant is to take each of the winner's moves that are still tried, in proportion.
pub fn move_weights(colony: &Colony, id: NodeId) -> Vec<(Choice, f64)> {
    let hints = colony.hints(id);
    let costs = move_costs(colony, id);
    let trails: f32 = costs.iter().map(|(edge, _)| colony[edge.child].trail).sum();
    let weigh = |(edge, cost): (Choice, f32)| {
        let child = &colony[edge.child];
        let trail = 1.0 + TRAIL_BONUS * child.trail / trails.max(1.0);
        let traffic = 1.0 + TRAFFIC_PENALTY * child.traffic as f32;
        let hint = if edge.is_among(hints) {
            HINT_BONUS
        } else {
            1.0
        };
        let appeal = edge.share.sqrt() * trail * hint / traffic;
        (
            edge,
            f64::from(appeal) / f64::from(cost).powi(COST_EXPONENT),
        )
    };
    costs.into_iter().map(weigh).collect()
}

/// Those moves, drawn by weight without replacement.
pub fn drawn_moves(colony: &Colony, id: NodeId, rng: &mut fastrand::Rng) -> Vec<Choice> {
    // Of exponential clocks, each rings first in proportion to its rate.
    let arrival = |(edge, weight): (Choice, f64)| (edge, -(1.0 - rng.f64()).ln() / weight);
    let mut moves = by_rising_key(move_weights(colony, id).into_iter().map(arrival).collect());
    if moves.len() > 1 && has_gone_deep(colony, moves[0].child) && rng.f32() < CHALLENGE_SHARE {
        moves.swap(0, 1);
    }
    moves
}

/// Whether most of a move's long work has gone down one open line. The estimate at the end of such
/// a line can stay low for ever, and the other moves, which are guessed from it, would never be tried.
fn has_gone_deep(colony: &Colony, id: NodeId) -> bool {
    let work = colony[id].ants;
    let deeper = |id: &NodeId| {
        let mut children = colony.choices(*id).map(|edge| edge.child);
        children.find(|&child| !colony.is_proved(child) && colony[child].ants >= work / 2)
    };
    work >= DEEP_ANTS
        && std::iter::successors(Some(id), deeper)
            .nth(DEEP_PLIES)
            .is_some()
}

/// Of the winner's moves that are still tried, the one with the most work.
pub fn leading_move(colony: &Colony, id: NodeId) -> Option<Choice> {
    let moves = colony.moves_to_try(id).into_iter();
    moves.max_by_key(|edge| colony[edge.child].ants)
}

/// A scout's next step: any open one at all.
pub fn scouted_step(colony: &Colony, id: NodeId, rng: &mut fastrand::Rng) -> Option<Choice> {
    let mut steps = colony.allowed(id, colony.choices(id).collect());
    steps.retain(|edge| (edge.is_wanted || edge.step.is_none()) && colony[edge.child].needs_work());
    rng.choice(steps)
}

pub fn is_pass_due(node: &Estimate, pass: &Estimate) -> bool {
    pass.ants as f32 <= PASS_WORK_SHARE * node.ants as f32
}

/// The loser's wanted answers: the pass if it is due, then the hardest of those that nobody is working on.
pub fn ranked_replies(colony: &Colony, id: NodeId, worker: WorkerId) -> Vec<Choice> {
    let rank = |edge: Choice| {
        let child = &colony[edge.child];
        let loyalty = if child.visitor == Some(worker) {
            LOYALTY
        } else {
            1.0
        };
        let ease = match edge.step {
            None if is_pass_due(&colony[id], child) => 0.0,
            None => 1.0,
            Some(_) => {
                1.0 / (1.0 + f64::from(child.remaining * loyalty)) + f64::from(child.traffic)
            }
        };
        (edge, ease)
    };
    by_rising_key(colony.wanted(id).into_iter().map(rank).collect())
}

/// The estimate of a move that has had little work is little more than a guess from its prior,
/// and such guesses are low. So it is drawn towards the cost of the move with the most work.
fn move_costs(colony: &Colony, id: NodeId) -> Vec<(Choice, f32)> {
    let mut moves = colony.moves_to_try(id);
    let hints = colony.hints(id);
    for edge in moves.iter_mut().filter(|edge| edge.is_among(hints)) {
        edge.share = 1.0;
    }
    let Some(lead) = moves
        .iter()
        .copied()
        .max_by_key(|edge| colony[edge.child].ants)
    else {
        return Vec::new();
    };
    let leader = &colony[lead.child];
    let cost = |edge: Choice| {
        let child = &colony[edge.child];
        let guess = leader.remaining * (lead.share / edge.share).sqrt().max(1.0);
        if child.remaining >= guess || !child.needs_work() || edge.child == lead.child {
            return (edge, child.remaining);
        }
        let work = child.ants as f32;
        let trust = work / (work + TRUSTED_WORK_SHARE * leader.ants as f32).max(1.0);
        (
            edge,
            MAX_COST.min(guess * (child.remaining / guess).powf(trust)),
        )
    };
    moves.into_iter().map(cost).collect()
}

fn by_rising_key(mut keyed: Vec<(Choice, f64)>) -> Vec<Choice> {
    keyed.sort_by(|(_, a), (_, b)| a.total_cmp(b));
    keyed.into_iter().map(|(edge, _)| edge).collect()
}
