//! All that a query reads.

use std::sync::Arc;

use five_game::Position;
use five_proof::AnyCertificate;

use super::indexes::{Indexes, PieceIndex};
use super::unstored::Unstored;
use crate::error::Error;
use crate::graph::PieceId;
use crate::storage::Archive;

pub struct View {
    pub archive: Arc<Archive>,
    pub indexes: Arc<Indexes>,
    /// Whether a new index may be written.
    pub has_disk_room: bool,
    pub unstored: Arc<Unstored>,
    pub uses_shipped_proofs: bool,
}

impl View {
    /// Makes a stored certificate's index unless it is there, and tells how many bytes that took.
    pub fn index(&self, piece: PieceId) -> Result<(PieceIndex, usize), Error> {
        self.indexes.make(piece, self.has_disk_room)
    }

    /// A stored certificate of format 2, for a position that it proves.
    pub fn far_certificate(
        &self,
        piece: PieceId,
        position: &Position,
    ) -> Result<AnyCertificate, Error> {
        let far = match self.indexes.pieces.certificate(piece)? {
            whole if whole.position() == position => return Ok(whole),
            AnyCertificate::Far(far) => far,
            _ => return Err(Error::damaged("a far proof is of another format")),
        };
        far.shifted_to(position).map(Into::into).ok_or_else(|| {
            Error::refused(
                "its proof is of format 2, and is served only for the mirror image that it was made for; every branch of it is served for any",
            )
        })
    }
}
