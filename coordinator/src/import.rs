//! Whole certificates that come in, and those of format 2 that go out.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Instant;

use five_game::Position;
use five_migrations::schema::Entry;
use five_proof::{AnyCertificate, Certificate, CheckOptions, FarCertificate};
use five_protocol::Task;
use tracing::info;

use crate::checking::{approve, approve_far};
use crate::far_proofs::FarProof;
use crate::graph::PieceId;
use crate::queries::MIN_FILED_BYTES;
use crate::schedule::policy::UNSEEN_ESTIMATE;
use crate::settings::cores;
use crate::state::{State, goal};
use crate::storage::Stored;
use crate::{Coordinator, Error};

impl Coordinator {
    /// Checks a certificate of any format, rule and board, and stores it if it is right.
    pub fn import(&self, certificate: impl Into<AnyCertificate>) -> Result<(), Error> {
        self.import_counting(&certificate.into(), Arc::default())
    }

    /// The same, and the check adds its visits to `visits` as it goes.
    pub fn import_counting(
        &self,
        certificate: &AnyCertificate,
        visits: Arc<AtomicU64>,
    ) -> Result<(), Error> {
        self.ensure_ready()?;
        let options = CheckOptions {
            threads: cores(),
            stop: Some(Arc::clone(&self.is_closing)),
            progress: Some(visits),
            ..CheckOptions::default()
        };
        let stored = match certificate {
            AnyCertificate::Plain(plain) => self.import_plain(plain, &options),
            AnyCertificate::Far(far) => self.import_far(far, certificate.to_bytes(), &options),
            _ => Err(Error::refused("the certificate's format is unknown")),
        };
        // A check that a shutdown cut short says nothing of the proof.
        let piece = stored.or_else(|error| self.ensure_ready().and(Err(error)))?;
        self.changes.send_replace(());
        self.commit()?;
        if self.journal.length_and_tag(piece)?.0 >= MIN_FILED_BYTES {
            self.index(piece)?;
        }
        let (nodes, winner) = (certificate.node_count(), certificate.winner());
        info!(nodes, "imported a win for {winner}");
        Ok(())
    }

    fn import_plain(
        &self,
        certificate: &Certificate,
        options: &CheckOptions,
    ) -> Result<PieceId, Error> {
        let task = goal(&certificate.position().canonical().0, certificate.winner());
        let approved = approve(&task, certificate, options)?;
        self.ensure_ready()?;
        let known = self.with_state(|state| pieces_of(state, &task))?;
        if let Some(piece) = self.among(known, &approved.bytes)? {
            return Ok(piece);
        }
        self.with_state(|state| {
            let (node, _) = state.graph.find_or_add(&task, UNSEEN_ESTIMATE);
            let piece = state.add_piece(node, approved, None);
            state.settle(Instant::now());
            piece
        })
    }

    fn import_far(
        &self,
        far: &FarCertificate,
        certificate: Vec<u8>,
        options: &CheckOptions,
    ) -> Result<PieceId, Error> {
        let proof = FarProof::of(far, 0);
        let known = self.with_state(|state| {
            let known = state.far_proofs.of(&proof.task.position);
            known.map(|known| known.piece).collect()
        })?;
        if let Some(piece) = self.among(known, &certificate)? {
            return Ok(piece);
        }
        approve_far(far, options)?;
        self.ensure_ready()?;
        self.with_state(|state| {
            let piece = state.journal.append(&Entry::FarProof {
                task: proof.task.to_record(),
                play: proof.play.to_record(),
                certificate,
            });
            state.far_proofs.add(FarProof::of(far, piece));
            piece
        })
    }

    /// The one of `pieces` that has these very bytes.
    fn among(&self, pieces: Vec<PieceId>, bytes: &[u8]) -> Result<Option<PieceId>, Error> {
        for piece in pieces {
            match self.journal.piece_bytes(piece) {
                Ok(stored) if stored == bytes => return Ok(Some(piece)),
                // A rebuild will take the new one in its place.
                Ok(_) | Err(Error::DamagedJournal(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(None)
    }

    /// The stored certificate of format 2 of a position. It was checked when it came.
    pub fn far_certificate_of(&self, position: &Position) -> Result<Option<AnyCertificate>, Error> {
        let (canonical, _) = position.canonical();
        let piece = self.with_state(|state| Some(state.far_proofs.of(&canonical).next()?.piece))?;
        (piece.map(|piece| self.far_certificate(piece, position))).transpose()
    }

    /// A stored certificate of format 2, for a position that it proves.
    pub(crate) fn far_certificate(
        &self,
        piece: PieceId,
        position: &Position,
    ) -> Result<AnyCertificate, Error> {
        let bytes = self.journal.piece_bytes(piece)?;
        let far = match AnyCertificate::read(&bytes[..]).map_err(Error::damaged)? {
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

/// The stored certificates of a task's own position.
fn pieces_of(state: &State, task: &Task) -> Vec<PieceId> {
    let Some((node, _)) = state.graph.find(task) else {
        return Vec::new();
    };
    let own = state.graph[node].proof.as_ref();
    let others = state.alternatives.iter().filter(|other| other.node == node);
    let others = others.map(|other| other.piece);
    others
        .chain(own.and_then(|proof| proof.source.piece()))
        .collect()
}
