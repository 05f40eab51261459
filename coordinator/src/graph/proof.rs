//! What a node's verdict rests on, and when the proofs of its children prove it.

use std::collections::BTreeMap;

use five_game::{Map, Point};
use five_proof::{Demand, Zone};
use five_protocol::Task;

/// That of a proved node is for good. That of an open one is used again once it is collected.
pub type NodeId = u32;
/// Names a stored certificate: its entry's offset in the journal.
pub type PieceId = u64;

pub type ProvedNode = (NodeId, (Task, Proof));

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edge {
    /// `None` is the loser's pass.
    pub step: Option<Point>,
    pub child: NodeId,
    /// From the parent's frame to the child's.
    pub map: Map,
}

#[derive(Clone, Debug)]
pub struct Proof {
    pub source: Source,
    /// From the checker, or derived from the children's zones.
    pub zone: Zone,
    /// The winner's move, if he is to move.
    pub play: Option<Point>,
    /// What it costs to check the whole proof.
    pub visits: u64,
}

#[derive(Clone, Debug)]
pub enum Source {
    /// A stored certificate of `size` nodes, which `map` takes to the node's frame. It stays in the
    /// frame that it came in, where it has the most nodes in common with the target's other pieces.
    Piece { piece: PieceId, size: u32, map: Map },
    /// A neighbour's strategy under `map`, which the checker accepted here too.
    Reused { neighbour: NodeId, map: Map },
    /// The winner's move, or all the answers of the loser that need a link.
    Children(Vec<Edge>),
}

impl Source {
    pub fn edges(&self) -> &[Edge] {
        match self {
            Source::Children(edges) => edges,
            _ => &[],
        }
    }

    pub fn piece(&self) -> Option<PieceId> {
        match *self {
            Source::Piece { piece, .. } => Some(piece),
            _ => None,
        }
    }
}

/// The proof that these children give a canonical task, if they give one. Every verdict that does
/// not come from the checker comes from here.
pub fn justify(task: &Task, children: &[(Edge, &Proof)]) -> Option<Proof> {
    let position = &task.position;
    let (mut visits, mut pass, mut replies) = (0u64, None, BTreeMap::new());
    for (edge, below) in children {
        visits = visits.saturating_add(below.visits);
        let zone = below.zone.mapped(edge.map.inverse());
        match edge.step {
            Some(cell) => drop(replies.insert(cell, zone)),
            None => pass = Some(zone),
        }
    }
    let (zone, play) = if position.turn() == task.winner {
        let (&play, below) = replies.first_key_value().filter(|_| children.len() == 1)?;
        (below.with_winner_move(position, play), Some(play))
    } else {
        (Demand::of(position, pass)?.met_by(&replies)?, None)
    };
    Some(Proof {
        source: Source::Children(children.iter().map(|&(edge, _)| edge).collect()),
        zone,
        play,
        visits,
    })
}
