//! How an ant draws its next move, and how what it brings back changes a node's cost.

use std::sync::LazyLock;

use super::node::{Edge, GIVEN_UP, HOPELESS, Node};
use crate::board::bits::Cell;
use crate::tactics::scope::Scope;

// In units of cost unless they are shares. The values were fitted by perturbing all at once, over
// openings and middle games that are not in the benchmark suite.

/// A move costlier by this much is drawn e times more rarely.
const TEMPERATURE: f32 = 0.05;
/// The bonus for a prior of 1, before it is spread over the ants.
const ATTACK_CURIOSITY: f32 = 4.0;
/// Where a win by threats does not come soon, its key is likely a move that the evaluator doubts.
/// So all priors gain up to this much, and half of it at so many ants.
const FORCING_PRIOR: f32 = 0.2;
const ANTS_TO_DOUBT_PRIORS: f32 = 50.0;
const DEFENCE_CURIOSITY: f32 = 10.0;
/// Beyond this the bonus grows faster than the root of the ants, since a wrong move costs more there.
const ANTS_TO_GROW_CURIOUS: f32 = 1000.0;
const ANTS_LEFT_PER_ANT_SPENT: f32 = 0.7;
/// Each unit of cost above `COST_IN_DOUBT` adds this share to the attacker's curiosity.
const DOUBT: f32 = 0.05;
const COST_IN_DOUBT: f32 = 10.0;
const UNTRIED_MOVE_PENALTY: f32 = 0.3;
const SHARE_TO_LOSE_HOPE: f32 = 0.7;
const ANTS_TO_EARN_HOPE: f32 = 100.0;
/// The most of a node's ants that go to a pass that is still open.
const PASS_SHARE: f32 = 0.5;
/// That share shrinks e times for so much cost beyond the ants spent, and so much beyond
/// `COST_IN_DOUBT`: there the replies tell sooner whether the attack is lost.
const DISTANCE_TO_SHRINK_PASS: f32 = 6.5;
const DOUBT_TO_SHRINK_PASS: f32 = 4.0;
/// Counting the ants spent as hardness keeps the colony on one reply until it is proved, so that
/// the next has a neighbour.
const HARDNESS_PER_ANT_SPENT: f32 = 1.5;
/// Following a neighbour's large proof is so much cheaper than finding another.
const FOLLOWING_DISCOUNT: f32 = 2.5;
/// Below a pass with fewer ants, a second thread would only repeat the first one's work.
const ANTS_TO_SHARE: u32 = 16;
/// For each other thread below a move.
const ATTACK_CROWDING: f32 = 30.0;
const DEFENCE_CROWDING: f32 = 6.0;
const FOUR_DELAY: f32 = 1.3;
/// A node's n-th ant weighs n to this power.
const EVAPORATION: f32 = 0.1;
/// The trails, in ants, that stand for the evaluator's guess and for a move given up.
const GUESS_TRAIL: f32 = 8.0;
const GIVEN_UP_TRAIL: f32 = 0.2;
/// An open pass has about twenty replies behind it that are as hard.
const REPLIES_OVER_PASS: f32 = 3.0;

/// Adding these to the logarithms of the weights and taking the largest draws a move by weight.
static GUMBEL: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|at| -(-((at as f32 + 0.5) / 256.0).ln()).ln()));

pub struct Chooser {
    random: fastrand::Rng,
    /// Without it moves are tried in proportion to their priors, whatever was found below them.
    feedback: bool,
}

impl Chooser {
    pub fn new(seed: u64, feedback: bool) -> Self {
        Chooser {
            random: fastrand::Rng::with_seed(seed),
            feedback,
        }
    }

    fn draw(&mut self, edges: &[Edge], log_weight: impl Fn(&Edge) -> f32) -> Option<Edge> {
        let gumbel = &*GUMBEL;
        let mut dice = self.random.u128(..);
        let mut best = (f32::NEG_INFINITY, None);
        for edge in edges.iter().filter(|edge| edge.is_open()) {
            let score = if self.feedback {
                dice = dice.rotate_right(6);
                log_weight(edge) + TEMPERATURE * gumbel[usize::from(dice as u8)]
            } else {
                edge.prior / (1 + edge.ants + u32::from(edge.busy)) as f32
            };
            if best.1.is_none() || score > best.0 {
                best = (score, Some(*edge));
            }
        }
        best.1
    }

    /// The attacker's move: the cheapest, with a bonus for a good prior that few ants have tested.
    /// The inherited plan's move is favoured for as many as `patience` ants, and the `favourites` for good.
    pub fn attack<const W: usize>(
        &mut self,
        node: &Node<W>,
        scope: Scope,
        patience: u32,
        favourites: &[Cell],
    ) -> Option<Edge> {
        let ants = node.ants as f32;
        let floor = match scope.is_forcing() {
            true => FORCING_PRIOR * ants / (ants + ANTS_TO_DOUBT_PRIORS),
            false => 0.0,
        };
        let growth = 1.0 + ants / ANTS_TO_GROW_CURIOUS;
        let curiosity = ATTACK_CURIOSITY * (ants * growth.sqrt()).sqrt();
        // Where no win is in sight the costs say little, and only a surprise can help.
        let doubt = 1.0 + DOUBT * (node.cost - COST_IN_DOUBT).max(0.0);
        let curiosity = curiosity * doubt;
        let unvisited = node.cost + UNTRIED_MOVE_PENALTY;
        self.draw(node.edges(), |edge| {
            let cost = if edge.ants == 0 { unvisited } else { edge.hope };
            // Company matters only near the leaves, where there is no work to share.
            let crowding = f32::from(edge.busy) * ATTACK_CROWDING / (1 + edge.ants) as f32;
            let is_favoured = (edge.cell == node.hints.inherited.play && edge.ants < patience)
                || favourites.contains(&edge.cell);
            let discount = f32::from(is_favoured) * FOLLOWING_DISCOUNT;
            curiosity * (edge.prior + floor) / (1 + edge.ants) as f32 - cost - crowding + discount
        })
    }

    /// The defender's move: his pass, which rules most replies out, or else the hardest reply.
    pub fn defend<const W: usize>(&mut self, node: &Node<W>) -> Option<Edge> {
        let pass = node.defence.pass;
        let pass_is_due = pass.is_open()
            && (pass.busy == 0 || pass.ants > ANTS_TO_SHARE)
            && (pass.ants as f32) < pass_share(node) * node.ants as f32 + 1.0;
        if pass_is_due {
            return Some(pass);
        }
        let curiosity = DEFENCE_CURIOSITY * (node.ants as f32).sqrt();
        let unvisited = unvisited_replies_cost(node);
        let reply = self.draw(node.edges(), |edge| {
            let hardness = match edge.ants {
                0 => unvisited + edge.prior.ln(),
                ants => (edge.cost.exp() + HARDNESS_PER_ANT_SPENT * ants as f32).ln(),
            };
            // A four mostly repeats this whole node, which is cheap once the other replies are proved.
            let delay = if node.defence.fours.contains(edge.cell) {
                FOUR_DELAY
            } else {
                0.0
            };
            hardness - delay + curiosity * edge.prior / (1 + edge.ants) as f32
                - f32::from(edge.busy) * DEFENCE_CROWDING
        });
        reply.or(pass.is_open().then_some(pass))
    }
}

fn pass_share<const W: usize>(node: &Node<W>) -> f32 {
    let distance = (node.cost - (node.ants as f32 + 1.0).ln() - REPLIES_OVER_PASS).clamp(0.0, 6.0);
    let doubt = (node.cost - COST_IN_DOUBT).clamp(0.0, 4.0);
    PASS_SHARE * (-distance / DISTANCE_TO_SHRINK_PASS - doubt / DOUBT_TO_SHRINK_PASS).exp()
}

/// For a band of `ants` that has come back with `cost`. One new reply that looks hopeless must not
/// end a long search at once, so bad news sinks in over a share of the ants that the move has had.
pub fn hope_after(edge: &Edge, cost: f32, ants: u32) -> f32 {
    if edge.ants == 0 || cost <= edge.hope || cost == GIVEN_UP {
        return cost;
    }
    let spent = edge.ants.saturating_add(ants) as f32;
    let memory = SHARE_TO_LOSE_HOPE * spent * spent / (spent + ANTS_TO_EARN_HOPE);
    cost + (edge.hope - cost) * (-(ants as f32) / memory).exp()
}

/// Lays the trail of `ants` that came back along `edge`, and lets the others evaporate.
pub fn lay_trail<const W: usize>(node: &mut Node<W>, cell: Cell, ants: u32) {
    // The longer a node has been searched, the longer its memory.
    let kept = (node.ants as f32 / (node.ants + ants) as f32).powf(EVAPORATION);
    for edge in node.edges_mut() {
        edge.trail = edge.trail * kept + if edge.cell == cell { ants as f32 } else { 0.0 };
    }
}

/// A mean over the trails and not a minimum, since the cheapest of many guesses is too cheap.
pub fn attack_cost<const W: usize>(node: &Node<W>) -> f32 {
    let open = || node.edges().iter().filter(|edge| edge.is_open());
    if open().next().is_none() {
        return if node.waiting.is_empty() {
            GIVEN_UP
        } else {
            HOPELESS
        };
    }
    let own_weight = if node.forced {
        1e-6
    } else {
        GUESS_TRAIL / (node.ants as f32).powf(EVAPORATION)
    };
    let (mut total, mut weight) = (node.guess * own_weight, own_weight);
    for edge in node.edges() {
        // A move given up is bad news for its siblings too.
        let (cost, trail) = if edge.is_open() {
            (edge.cost, edge.trail)
        } else {
            (HOPELESS, edge.trail.min(1.0) * GIVEN_UP_TRAIL)
        };
        total += cost * trail;
        weight += trail;
    }
    // A search that has gone on for long is not about to end, however near its leaves look.
    ((total / weight).exp() + ANTS_LEFT_PER_ANT_SPENT * node.ants as f32).ln()
}

/// What all replies together would cost, going by the evaluator and by the replies visited.
fn unvisited_replies_cost<const W: usize>(node: &Node<W>) -> f32 {
    let (mut prior, mut ants) = (node.defence.proved_prior, node.effort);
    for edge in node
        .edges()
        .iter()
        .filter(|edge| edge.ants > 0 && edge.is_open())
    {
        prior += edge.prior;
        ants += edge.cost.exp();
    }
    let prior = prior.min(1.0);
    if prior <= 0.0 {
        node.guess
    } else {
        (1.0 - prior) * node.guess + prior * (ants / prior).ln()
    }
}

/// The ants that each reply still needs.
pub fn reply_ants<const W: usize>(node: &Node<W>) -> impl Fn(&Edge) -> f32 {
    let unvisited = unvisited_replies_cost(node).exp();
    move |edge| {
        if edge.ants == 0 {
            1.0 + unvisited * edge.prior
        } else {
            edge.cost.exp()
        }
    }
}

/// The sum over the open replies: one that holds outweighs any number that fall.
pub fn defence_cost<const W: usize>(node: &Node<W>) -> f32 {
    let ants = reply_ants(node);
    let open = node.edges().iter().filter(|edge| !edge.proved);
    let replies = open.map(ants).sum::<f32>() + node.waiting.len() as f32;
    let pass = node.defence.pass;
    // No reply is easier than the pass.
    let floor = if pass.is_open() && pass.ants > 0 {
        (pass.cost + REPLIES_OVER_PASS).min(HOPELESS)
    } else {
        0.0
    };
    replies.ln().max(floor)
}
