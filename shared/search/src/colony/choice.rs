//! How an ant draws its next move, and how what it brings back changes a node's cost.

use std::sync::LazyLock;

use super::node::{Edge, GIVEN_UP, HOPELESS, Node};
use crate::tune::*;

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
        let temperature = t(5, 0.05);
        let mut best = (f32::NEG_INFINITY, None);
        for edge in edges.iter().filter(|edge| edge.is_open()) {
            let score = if self.feedback {
                dice = dice.rotate_right(6);
                log_weight(edge) + temperature * gumbel[usize::from(dice as u8)]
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
    pub fn attack<const W: usize>(&mut self, node: &Node<W>) -> Option<Edge> {
        let curiosity = t(6, 7.5) * (node.ants as f32).powf(t(7, 0.5));
        // Where no win is in sight the costs say little, and only a surprise can help.
        let doubt = 1.0 + t(47, 0.2) * (node.cost - t(48, 10.0)).max(0.0);
        let curiosity = curiosity * doubt;
        let unvisited = node.cost + t(8, 0.35);
        self.draw(node.edges(), |edge| {
            let cost = if edge.ants == 0 { unvisited } else { edge.cost };
            // Company matters only near the leaves, where there is no work to share.
            let crowding = f32::from(edge.busy) * t(9, 8.0) / (1 + edge.ants) as f32;
            curiosity * edge.prior / (1 + edge.ants) as f32 - cost - crowding
        })
    }

    /// The defender's move: his pass, which rules most replies out, or else the hardest reply.
    pub fn defend<const W: usize>(&mut self, node: &Node<W>) -> Option<Edge> {
        let pass = node.defence.pass;
        let pass_is_due = pass.is_open()
            && (pass.busy == 0 || pass.ants > 16)
            && (pass.ants as f32) < t(10, 0.5) * node.ants as f32 + t(11, 1.0);
        if pass_is_due {
            return Some(pass);
        }
        let curiosity = t(12, 5.0) * (node.ants as f32).sqrt();
        let unvisited = unvisited_replies_cost(node);
        let reply = self.draw(node.edges(), |edge| {
            // Counting the ants spent keeps the colony on one reply until it is proved.
            let hardness = match edge.ants {
                0 => unvisited + edge.prior.ln(),
                ants => (edge.cost.exp() + t(13, 1.0) * ants as f32).ln(),
            };
            // A four mostly repeats this whole node, which is cheap once the other replies are proved.
            let delay = if node.defence.fours.contains(edge.cell) {
                t(45, 1.3)
            } else {
                0.0
            };
            hardness - delay + curiosity * edge.prior / (1 + edge.ants) as f32
                - f32::from(edge.busy) * t(14, 3.0)
        });
        reply.or(pass.is_open().then_some(pass))
    }
}

/// Lays the trail of `ants` that came back along `edge`, and lets the others evaporate.
pub fn lay_trail<const W: usize>(node: &mut Node<W>, cell: crate::bits::Cell, ants: u32) {
    // The longer a node has been searched, the longer its memory.
    let kept = (node.ants as f32 / (node.ants + ants) as f32).powf(t(15, 0.8));
    for edge in node.edges_mut() {
        edge.trail = edge.trail * kept + if edge.cell == cell { ants as f32 } else { 0.0 };
    }
}

/// A mean over the trails and not a minimum, since the cheapest of many guesses is too cheap.
pub fn attack_cost<const W: usize>(node: &Node<W>) -> f32 {
    let open = || node.edges().iter().filter(|edge| edge.is_open());
    if open().next().is_none() {
        return GIVEN_UP;
    }
    let own_weight = if node.forced {
        1e-6
    } else {
        t(16, 2.3) / (node.ants as f32).powf(t(15, 0.8))
    };
    let (mut total, mut weight) = (node.guess * own_weight, own_weight);
    for edge in node.edges() {
        // A move given up is bad news for its siblings too.
        let (cost, trail) = if edge.is_open() {
            (edge.cost, edge.trail)
        } else {
            (HOPELESS, edge.trail.min(1.0) * t(17, 0.2))
        };
        total += cost * trail;
        weight += trail;
    }
    total / weight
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
    let replies = open.map(ants).sum::<f32>() + node.defence.waiting.len() as f32;
    let pass = node.defence.pass;
    // No reply is easier than the pass.
    let floor = if pass.is_open() && pass.ants > 0 {
        (pass.cost + t(18, 3.0)).min(HOPELESS)
    } else {
        0.0
    };
    replies.ln().max(floor)
}
