//! Ask your neighbour: what the proved replies to a move can do for the open ones.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use five_game::{Map, Point};

use crate::graph::Graph;
use crate::node::{Edge, NodeId, PieceId, Proof, Source};

const MAX_HINT_MOVES: usize = 8;
const MAX_HINT_PROOFS: usize = 2;
/// Larger proofs cost more to send and to replay than they are likely to save.
const MAX_HINT_NODES: u32 = 25_000;
/// Checking a loan of this many visits, twice, costs about as much as one ant.
const VISITS_PER_ANT: f32 = 10.0;
/// After this many loans have failed the check, a node is left to the search.
const MAX_LENDERS: usize = 2;

/// Hints for a job, in the job's frame.
#[derive(Default)]
pub struct Hints {
    pub moves: Vec<Point>,
    pub proofs: Vec<(PieceId, Map)>,
}

/// A sibling's proof that is worth checking for `borrower`, whose `checks` counts it.
pub struct Loan {
    pub borrower: NodeId,
    pub lender: NodeId,
    /// From the lender's frame to the borrower's.
    pub map: Map,
}

/// Hints for the reply `step` at the loser's node `parent`, whose frame `to_job` maps to the job's.
pub fn hints(graph: &Graph, parent: NodeId, step: Option<Point>, to_job: Map) -> Hints {
    let mut siblings = proved_children(graph, parent);
    // The pass comes first, as the proof that the reply only just spoils.
    siblings.sort_by_key(|(edge, _)| {
        let (theirs, ours) = edge.step.zip(step)?;
        Some(theirs.x.abs_diff(ours.x).max(theirs.y.abs_diff(ours.y)))
    });
    let mut hints = Hints::default();
    let mut wins: BTreeMap<Point, usize> = BTreeMap::new();
    for (edge, proof) in siblings {
        let map = to_job.after(edge.map.inverse());
        if let Some(play) = proof.play {
            *wins.entry(map.apply(play)).or_default() += 1;
        }
        if let Source::Piece {
            piece,
            size: ..=MAX_HINT_NODES,
            map: to_node,
        } = proof.source
        {
            hints.proofs.push((piece, map.after(to_node)));
        }
    }
    hints.moves = wins.keys().copied().collect();
    hints.moves.sort_by_key(|cell| Reverse(wins[cell]));
    hints.moves.truncate(MAX_HINT_MOVES);
    hints.proofs.truncate(MAX_HINT_PROOFS);
    hints
}

/// Finds an open reply outside the zone of a proved sibling. The sibling's
/// strategy nearly always wins there as it stands, and a check is far cheaper than a search.
pub fn take_loan(graph: &mut Graph) -> Option<Loan> {
    while let Some(&parent) = graph.lending.last() {
        if let Some(loan) = loan_at(graph, parent) {
            graph[loan.borrower].lenders.push(loan.lender);
            graph[loan.borrower].checks += 1;
            graph.mark_stale(loan.borrower);
            graph.refresh();
            return Some(loan);
        }
        graph.lending.pop_last();
    }
    None
}

fn loan_at(graph: &Graph, parent: NodeId) -> Option<Loan> {
    let node = &graph[parent];
    if node.proof.is_some() {
        return None;
    }
    let mut lenders = proved_children(graph, parent);
    lenders.retain(|(edge, proof)| {
        edge.step.is_some() && !matches!(proof.source, Source::Borrowed { .. })
    });
    lenders.sort_by_key(|(_, proof)| proof.visits);
    let may_borrow = |edge: &Edge, lender: NodeId| {
        let child = &graph[edge.child];
        child.needs_work() && child.lenders.len() < MAX_LENDERS && !child.lenders.contains(&lender)
    };
    let pass = node.edge(None).filter(|_| node.may_list_every_reply());
    if pass.is_some_and(|pass| graph[pass.child].checks > 0) {
        return None;
    }
    for reply in node.edges.iter().filter(|edge| edge.is_wanted) {
        let (Some(cell), child) = (reply.step, &graph[reply.child]) else {
            continue;
        };
        let worth = VISITS_PER_ANT * child.remaining.max(child.ants as f32);
        for (lender, proof) in lenders
            .iter()
            .take_while(|(_, proof)| proof.visits as f32 <= worth)
        {
            if may_borrow(reply, lender.child) && proof.zone.level(lender.map.apply(cell)) > 1 {
                // As the proof of the pass, it answers all such replies with one check.
                let borrower = pass
                    .filter(|pass| may_borrow(pass, lender.child))
                    .unwrap_or(*reply);
                let map = borrower.map.after(lender.map.inverse());
                return Some(Loan {
                    borrower: borrower.child,
                    lender: lender.child,
                    map,
                });
            }
        }
    }
    None
}

fn proved_children(graph: &Graph, parent: NodeId) -> Vec<(Edge, &Proof)> {
    let edges = graph[parent].edges.iter();
    edges
        .filter_map(|&edge| Some((edge, graph[edge.child].proof.as_ref()?)))
        .collect()
}
