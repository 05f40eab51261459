//! Whole certificates that come in.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Instant;

use five_proof::{
    AnyCertificate, Certificate, CertificateFile, CheckOptions, DrawCertificate, FarCertificate,
    Proved,
};
use tracing::info;

use super::coordinator::Coordinator;
use super::keeping::Checked;
use crate::checking::{approve, approve_far};
use crate::error::Error;
use crate::graph::{FarProof, PieceId};
use crate::queries::MIN_FILED_BYTES;
use crate::settings::cores;
use crate::tasks::goal;

impl Coordinator {
    /// Checks a certificate of any format, rule and board, and stores it if it is right.
    pub fn import(&self, certificate: impl Into<CertificateFile>) -> Result<(), Error> {
        self.import_counting(&certificate.into(), Arc::default())
    }

    /// The same, and the check adds its visits to `visits` as it goes.
    pub fn import_counting(
        &self,
        certificate: &CertificateFile,
        visits: Arc<AtomicU64>,
    ) -> Result<(), Error> {
        self.ensure_ready()?;
        let options = CheckOptions {
            threads: cores(),
            stop: Some(Arc::clone(&self.health.is_closing)),
            progress: Some(visits),
            ..CheckOptions::default()
        };
        let certificate = match certificate {
            CertificateFile::Win(win) => win,
            CertificateFile::Draw(draw) => return self.import_draw(draw, options),
        };
        let stored = match certificate {
            AnyCertificate::Plain(plain) => self.import_plain(plain, &options),
            AnyCertificate::Far(far) => self.import_far(far, certificate.to_bytes(), &options),
            _ => Err(Error::refused("the certificate's format is unknown")),
        };
        // A check that a shutdown cut short says nothing of the proof.
        let piece = stored.or_else(|error| self.ensure_ready().and(Err(error)))?;
        self.announce_change();
        self.commit()?;
        if self.journal.length_and_tag(piece)?.0 >= MIN_FILED_BYTES {
            self.view().index(piece)?;
        }
        let (nodes, winner) = (certificate.node_count(), certificate.winner());
        info!(nodes, "imported a win for {winner}");
        Ok(())
    }

    fn import_draw(&self, draw: &DrawCertificate, options: CheckOptions) -> Result<(), Error> {
        // Its nodes decide what it takes.
        let options = CheckOptions {
            memory_mb: usize::MAX,
            ..options
        };
        if draw.position().outcome().is_some() {
            return Err(Error::refused(
                "the board is full, so there is nothing to store",
            ));
        }
        let checked = Checked::all_of(Proved::Draw(draw), false, &options);
        for checked in checked.or_else(|error| self.ensure_ready().and(Err(error)))? {
            self.keep(checked)?;
        }
        self.commit()
    }

    fn import_plain(
        &self,
        certificate: &Certificate,
        options: &CheckOptions,
    ) -> Result<PieceId, Error> {
        let task = goal(&certificate.position().canonical().0, certificate.winner());
        let approved = approve(&task, certificate, options)?;
        self.ensure_ready()?;
        let archive = self.archive();
        let known = archive.proof_of(&task)?.map_or(Vec::new(), |(id, proof)| {
            (archive
                .alternatives(id)
                .into_iter()
                .chain(proof.source.piece()))
            .collect()
        });
        if let Some(piece) = self.among(known, &approved.bytes)? {
            return Ok(piece);
        }
        self.change_blocking(move |scheduler| Ok(scheduler.import(&task, approved, Instant::now())))
    }

    fn import_far(
        &self,
        far: &FarCertificate,
        certificate: Vec<u8>,
        options: &CheckOptions,
    ) -> Result<PieceId, Error> {
        let proof = FarProof::of(far, 0);
        let known = self.archive().far_pieces(&proof.task.position);
        if let Some(piece) = self.among(known, &certificate)? {
            return Ok(piece);
        }
        approve_far(far, options)?;
        self.ensure_ready()?;
        (self.scheduler).ask_blocking(move |scheduler| scheduler.import_far(proof, certificate))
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
}
