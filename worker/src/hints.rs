//! What a job's tasks may learn from their siblings. The coordinator's hints are not trusted.

use five_game::Point;
use five_proof::{Certificate, Link, Node};
use five_protocol::{ProofBytes, Task};

/// The search tries only the first few.
const MAX_MOVES: usize = 32;
/// Replaying a larger proof of its own in vain costs a job more than a small sibling's search.
const MAX_OWN_NODES: usize = 25_000;
/// The search reads a node once for each map that leads to it, and cannot be stopped meanwhile.
const MAX_REPLIES: usize = 512;

pub struct Hints {
    moves: Vec<Point>,
    /// The latest, and the smallest of the others: the search replays only two.
    proofs: Vec<Certificate>,
    /// For the first task's own position.
    model: Option<Certificate>,
    bytes_each: usize,
}

impl Hints {
    /// Leaves out whatever is unreadable, too large, or of no use for `task`.
    pub fn read(
        task: &Task,
        mut moves: Vec<Point>,
        proofs: Vec<ProofBytes>,
        bytes_each: usize,
    ) -> Hints {
        moves.truncate(MAX_MOVES);
        let proofs = proofs
            .into_iter()
            .filter_map(|bytes| Certificate::from_bytes_within(&bytes.0, bytes_each).ok())
            .filter(|proof| suits(proof, task))
            .filter(|proof| {
                proof
                    .nodes()
                    .iter()
                    .all(|node| node.replies.len() <= MAX_REPLIES)
            });
        let mut model = None;
        let mut proofs = proofs.filter_map(|proof| match *proof.position() == task.position {
            true => model.replace(proof).and(None),
            false => Some(proof),
        });
        let latest = proofs.next();
        let smallest = proofs.min_by_key(|proof| proof.nodes().len());
        Hints {
            moves,
            // A model takes the memory of one of them.
            proofs: (latest
                .into_iter()
                .chain(smallest.filter(|_| model.is_none())))
            .collect(),
            model,
            bytes_each,
        }
    }

    pub fn moves_for(&self, task: &Task) -> Vec<Point> {
        let (board, moves) = (task.position.game().board, self.moves.iter().copied());
        moves.filter(|&cell| board.contains(cell)).collect()
    }

    pub fn proofs_for(&self, task: &Task) -> Vec<Certificate> {
        let suitable = self.proofs.iter().filter(|proof| suits(proof, task));
        suitable.cloned().collect()
    }

    pub fn take_model(&mut self) -> Option<Certificate> {
        self.model.take()
    }

    /// Takes in the proof of a sibling.
    pub fn learn(&mut self, proof: Certificate) {
        if let Some(play) = proof.root().play {
            self.moves.retain(|&cell| cell != play);
            self.moves.insert(0, play);
        }
        if proof.nodes().len() <= MAX_OWN_NODES && bytes_of(&proof) <= self.bytes_each {
            let smallest = self
                .proofs
                .drain(..)
                .min_by_key(|proof| proof.nodes().len());
            self.proofs.extend([proof].into_iter().chain(smallest));
        }
    }
}

fn suits(proof: &Certificate, task: &Task) -> bool {
    let (theirs, ours) = (proof.position(), &task.position);
    (theirs.game(), theirs.turn(), proof.winner()) == (ours.game(), ours.turn(), task.winner)
}

fn bytes_of(proof: &Certificate) -> usize {
    let bytes = |node: &Node| size_of::<Node>() + node.replies.len() * size_of::<(Point, Link)>();
    proof.nodes().iter().map(bytes).sum()
}
