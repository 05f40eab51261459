//! The stored certificates of format 2. They stand beside the graph, since no certificate could
//! hold one of them below its root.

use five_game::{Color, Point, Position};
use five_proof::FarCertificate;
use five_protocol::Task;

use super::proof::PieceId;

/// A checked one.
#[derive(Clone, PartialEq)]
pub struct FarProof {
    /// Its position is canonical.
    pub task: Task,
    /// The winner's first move there, if he is to move.
    pub play: Option<Point>,
    pub piece: PieceId,
    /// The canonical position in which the loser is to reply.
    start: Position,
}

#[derive(Clone, Default)]
pub struct FarProofs {
    proofs: Vec<FarProof>,
}

impl FarProof {
    /// `None` if the move cannot be played.
    pub fn new(task: Task, play: Option<Point>, piece: PieceId) -> Option<FarProof> {
        let mut start = task.position.clone();
        play.map(|play| start.play(play)).transpose().ok()?;
        Some(FarProof {
            task,
            play,
            piece,
            start: start.canonical().0,
        })
    }

    pub fn of(certificate: &FarCertificate, piece: PieceId) -> FarProof {
        let (position, map) = certificate.position().canonical();
        FarProof {
            task: Task {
                position,
                winner: certificate.winner(),
                passes: 0,
            },
            play: certificate.play().map(|cell| map.apply(cell)),
            piece,
            start: certificate.start().canonical().0,
        }
    }
}

impl FarProofs {
    pub fn add(&mut self, proof: FarProof) {
        self.proofs.push(proof);
    }

    pub fn all(&self) -> &[FarProof] {
        &self.proofs
    }

    /// Those of a canonical position, be it before the winner's first move or after it.
    pub fn of(&self, canonical: &Position) -> impl Iterator<Item = &FarProof> {
        let proofs = self.proofs.iter();
        proofs.filter(move |proof| proof.task.position == *canonical || proof.start == *canonical)
    }

    /// The winner, and his move if he is to move.
    pub fn verdict(&self, position: &Position) -> Option<(Color, Option<Point>)> {
        if self.proofs.is_empty() || position.game().board.size().is_some() {
            return None;
        }
        let (canonical, map) = position.canonical();
        let proof = self.of(&canonical).next()?;
        let play = proof.play.filter(|_| position.turn() == proof.task.winner);
        Some((
            proof.task.winner,
            play.map(|cell| map.inverse().apply(cell)),
        ))
    }
}
