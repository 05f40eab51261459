//! The certificates that queries read by an index: the journal's, and those built into the program.

use std::sync::{Arc, LazyLock};

use five_proof::AnyCertificate;
use five_shipped::ShippedProof;

use crate::error::Error;
use crate::graph::PieceId;
use crate::storage::Journal;

/// The shipped proofs have the ids from here on, which no journal reaches.
const FIRST_SHIPPED: PieceId = 1 << 63;

pub struct Pieces(pub Arc<Journal>);

pub fn shipped_pieces() -> impl Iterator<Item = (PieceId, &'static ShippedProof)> {
    (FIRST_SHIPPED..).zip(five_shipped::all())
}

pub fn is_shipped(piece: PieceId) -> bool {
    piece >= FIRST_SHIPPED
}

fn shipped_index(piece: PieceId) -> Option<usize> {
    piece.checked_sub(FIRST_SHIPPED).map(|index| index as usize)
}

impl Pieces {
    /// Its bytes, and a checksum that no other piece has.
    pub fn length_and_tag(&self, piece: PieceId) -> Result<(usize, u128), Error> {
        static TAGS: LazyLock<Vec<u128>> = LazyLock::new(|| {
            let tag = |proof: &ShippedProof| {
                let hash = blake3::hash(proof.bytes);
                u128::from_be_bytes(std::array::from_fn(|at| hash.as_bytes()[at]))
            };
            five_shipped::all().iter().map(tag).collect()
        });
        match shipped_index(piece) {
            Some(index) => Ok((five_shipped::all()[index].bytes.len(), TAGS[index])),
            None => self.0.length_and_tag(piece),
        }
    }

    pub fn certificate(&self, piece: PieceId) -> Result<AnyCertificate, Error> {
        let read = match shipped_index(piece) {
            Some(index) => AnyCertificate::read(five_shipped::all()[index].bytes),
            None => AnyCertificate::read(&self.0.piece_bytes(piece)?[..]),
        };
        read.map_err(Error::damaged)
    }
}
