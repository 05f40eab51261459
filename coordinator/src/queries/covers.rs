//! The replies that a stored proof of the pass answers as it stands, since they lie outside its zone.

use five_game::{Color, Map, Point, Position};

use crate::error::Error;
use crate::graph::{NodeId, Proof};
use crate::storage::Archive;

/// For the moves of a canonical position.
pub struct Cover {
    /// That of the position after the mover's pass. It has the same frame.
    pub node: NodeId,
    pub winner: Color,
    play: Option<Point>,
    /// The legal moves that it does not answer.
    open: Vec<Point>,
    symmetries: Vec<Map>,
}

impl Cover {
    pub fn all(archive: &Archive, canonical: &Position) -> Result<Vec<Cover>, Error> {
        let (passed, mut covers) = (canonical.passed(), Vec::new());
        for node in archive.candidates(&passed) {
            if archive.is_proved(node)
                && let (task, proof) = archive.proof(node)?
                && task.position == passed
                && task.winner == passed.turn()
            {
                covers.extend(Cover::of(canonical, node, &proof));
            }
        }
        Ok(covers)
    }

    /// `proof` is the opponent's, after the mover's pass.
    pub fn of(canonical: &Position, node: NodeId, proof: &Proof) -> Option<Cover> {
        Some(Cover {
            node,
            winner: canonical.turn().opponent(),
            play: proof.play,
            open: proof.zone.open_replies(canonical)?,
            symmetries: canonical.symmetries(),
        })
    }

    /// A symmetry that takes a legal move to one that is answered.
    pub fn turn_for(&self, cell: Point) -> Option<Map> {
        (self.symmetries.iter().copied()).find(|map| !self.open.contains(&map.apply(cell)))
    }

    pub fn uncovered(&self) -> Vec<Point> {
        let cells = self.open.iter().copied();
        cells
            .filter(|&cell| self.turn_for(cell).is_none())
            .collect()
    }

    /// The winner's answer to a legal move, if it has one.
    pub fn answer(&self, cell: Point) -> Option<Point> {
        Some(self.turn_for(cell)?.inverse().apply(self.play?))
    }
}
