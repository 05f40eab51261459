//! Carries changes up the graph: which replies each node needs, what it costs, and whether it is proved.

use std::collections::BTreeSet;

use five_game::{Color, Point};
use five_proof::{Demand, Zone};

use super::colony::Colony;
use super::estimate::{Choice, GIVEN_UP, UNSEEN_ESTIMATE};
use super::policy;
use crate::graph::{Edge, Node, NodeId};

/// How the loser's node is to be proved.
enum Plan {
    /// By a proof for each of these replies, and perhaps that of the pass.
    Answer(Option<Edge>, Vec<Point>),
    /// The pass's zone will tell.
    AwaitPass,
    /// In no way that is known.
    Stuck,
}

/// Goes from the deepest change to the roots, so each node is derived about once.
pub fn refresh(colony: &mut Colony) {
    while let Some((_, id)) = colony.stale.pop_last() {
        let derived = derive(colony, id);
        colony[id].remaining = if colony[id].checks > 0 { 0.0 } else { derived };
        colony.mark_unsaved(id);
        for parent in colony.node(id).parents().to_vec() {
            if !colony.is_proved(parent) {
                colony.mark_stale(parent);
            }
        }
    }
}

/// Proves the node if its children allow it, and returns the ants that it still needs.
fn derive(colony: &mut Colony, id: NodeId) -> f32 {
    if colony.is_proved(id) {
        return 0.0;
    }
    link_favoured(colony, id);
    if colony.node(id).edges().is_empty() {
        policy::leaf_remaining(&colony[id])
    } else if colony.node(id).is_winners_turn() {
        derive_winners(colony, id)
    } else {
        derive_losers(colony, id)
    }
}

/// Gives the winner's node its pinned moves and, once a search has been there, its hinted ones.
fn link_favoured(colony: &mut Colony, id: NodeId) {
    if !colony.node(id).is_winners_turn() {
        return;
    }
    let mut cells = (colony.marks(id)).map_or(Vec::new(), |marks| marks.pins.clone());
    if colony[id].is_listed {
        cells.extend(colony.hints(id));
    }
    for cell in cells {
        colony.link(id, Some(cell), UNSEEN_ESTIMATE);
    }
}

fn derive_winners(colony: &mut Colony, id: NodeId) -> f32 {
    let edges = colony.node(id).edges().iter();
    let proved = edges.filter_map(|&edge| Some((edge, colony.node(edge.child).proof()?.visits)));
    let cheapest = proved.min_by_key(|&(_, visits)| visits);
    if let Some(proof) = cheapest.and_then(|(edge, _)| colony.graph.justify(id, &[edge])) {
        colony.prove(id, proof);
        return 0.0;
    }
    colony.want(id, |_| true);
    policy::winners_remaining(colony, id)
}

fn derive_losers(colony: &mut Colony, id: NodeId) -> f32 {
    offer_reuse(colony, id);
    let is_open = |edge: Choice| edge.is_wanted && !colony.is_proved(edge.child);
    if colony[id].is_planned && colony.choices(id).any(is_open) {
        return policy::losers_remaining(colony, id);
    }
    let (pass, cells) = match plan(colony, id) {
        Plan::Answer(pass, cells) => (pass, cells),
        Plan::AwaitPass => {
            colony.want(id, |_| true);
            return policy::losers_remaining(colony, id);
        }
        Plan::Stuck => return give_up(colony, id),
    };
    let cells = BTreeSet::from_iter(cells);
    let is_needed = |step: Option<Point>| step.is_some_and(|cell| cells.contains(&cell));
    let needed = |colony: &Colony| -> Vec<Edge> {
        let edges = colony.node(id).edges().iter().copied();
        edges.filter(|edge| is_needed(edge.step)).collect()
    };
    let mut edges = needed(colony);
    if edges.len() < cells.len() {
        // A needed reply that can have no edge ends the game, and not with the winner's five.
        if !(cells.iter()).all(|&cell| colony.link(id, Some(cell), UNSEEN_ESTIMATE).is_some()) {
            return give_up(colony, id);
        }
        edges = needed(colony);
    }
    if (edges.iter()).any(|edge| colony.node(edge.child).proof().is_none()) {
        colony.want(id, is_needed);
        // Without a four or a proved pass, the pass may yet make most replies needless.
        colony[id].is_planned = pass.is_some() || !colony[id].is_quiet;
        return policy::losers_remaining(colony, id);
    }
    edges.sort_by_key(|edge| edge.step);
    edges.extend(pass);
    let Some(proof) = colony.graph.justify(id, &edges) else {
        return give_up(colony, id);
    };
    colony.prove(id, proof);
    0.0
}

/// A look for proofs to reuse compares all replies with all proofs, so it waits for something new.
fn offer_reuse(colony: &mut Colony, id: NodeId) {
    let edges = colony.node(id).edges();
    let proved = edges
        .iter()
        .filter(|edge| colony.node(edge.child).proof().is_some())
        .count();
    let mark = (
        proved as u16,
        edges.len() as u16,
        colony[id].ants.leading_zeros() as u8,
    );
    if std::mem::replace(&mut colony[id].reuse_mark, mark) != mark && proved > 0 {
        colony.reusable.insert(id);
    }
}

fn give_up(colony: &mut Colony, id: NodeId) -> f32 {
    colony.want(id, |_| false);
    colony[id].is_planned = false;
    GIVEN_UP
}

/// Decides which of the loser's replies need proofs of their own.
fn plan(colony: &mut Colony, id: NodeId) -> Plan {
    let answer = |node: &Node, pass: Option<Edge>, zone: Option<Zone>| {
        let demand = Demand::of(node.position(), zone);
        demand.map_or(Plan::Stuck, |demand| {
            Plan::Answer(pass, demand.replies().to_vec())
        })
    };
    let position = colony.node(id).position();
    let has_five = |color| !position.five_points(color).is_empty();
    if !colony[id].is_quiet && (has_five(Color::Black) || has_five(Color::White)) {
        return answer(colony.node(id), None, None);
    }
    colony[id].is_quiet = true;
    let pass = colony.link(id, None, UNSEEN_ESTIMATE).map(Choice::edge);
    let node = colony.node(id);
    if let Some(zone) = pass.and_then(|pass| colony.graph.zone_through(pass)) {
        return answer(node, pass, Some(zone));
    }
    let is_pass_hopeful = pass.is_some_and(|pass| !colony[pass.child].is_given_up());
    if node.may_list_every_reply() && (!is_pass_hopeful || has_outgrown_pass(colony, id)) {
        answer(node, None, None)
    } else if is_pass_hopeful {
        Plan::AwaitPass
    } else {
        Plan::Stuck
    }
}

/// Whether all replies known so far are proved, and they are all there are or the pass drags on.
fn has_outgrown_pass(colony: &Colony, id: NodeId) -> bool {
    let (node, position) = (colony.node(id), colony.node(id).position());
    let replies = || node.edges().iter().filter(|edge| edge.step.is_some());
    let filled = position.stone_count() + replies().count();
    let is_complete =
        (position.game().board.size()).is_some_and(|size| filled == usize::from(size).pow(2));
    let drags_on = |pass: Edge| {
        colony[pass.child].needs_work() && !policy::is_pass_due(&colony[id], &colony[pass.child])
    };
    replies().all(|edge| colony.is_proved(edge.child))
        && (is_complete || node.edge(None).is_some_and(drags_on))
}
