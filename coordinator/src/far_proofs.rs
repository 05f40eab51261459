//! The stored certificates of format 2. They stand beside the graph, since no certificate could
//! hold one of them below its root.

use five_game::{Color, Point, Position};
use five_migrations::schema::{self, FAR_PROOF};
use five_proof::FarCertificate;
use five_protocol::Task;

use crate::Error;
use crate::graph::PieceId;
use crate::storage::{Changes, Store, Stored};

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

pub struct FarProofs {
    proofs: Vec<FarProof>,
    saved: usize,
}

impl FarProof {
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

impl Stored for FarProof {
    type Record = schema::FarProof;

    fn to_record(&self) -> schema::FarProof {
        (self.task.to_record(), self.play.to_record(), self.piece)
    }

    fn from_record((task, play, piece): schema::FarProof) -> Result<FarProof, Error> {
        let (task, play) = (Task::from_record(task)?, Option::from_record(play)?);
        let mut start = task.position.clone();
        if let Some(play) = play {
            start.play(play).map_err(Error::damaged)?;
        }
        Ok(FarProof {
            task,
            play,
            piece,
            start: start.canonical().0,
        })
    }
}

impl FarProofs {
    pub fn load(store: &Store) -> Result<FarProofs, Error> {
        let records = store.all(FAR_PROOF)?.into_iter().map(|(_, record)| record);
        let proofs = Vec::from_record(records.collect())?;
        Ok(FarProofs {
            saved: proofs.len(),
            proofs,
        })
    }

    pub fn save(&mut self, changes: &mut Changes) {
        for (index, proof) in (0..).zip(&self.proofs).skip(self.saved) {
            changes.put(FAR_PROOF, index, &proof.to_record());
        }
        self.saved = self.proofs.len();
    }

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
