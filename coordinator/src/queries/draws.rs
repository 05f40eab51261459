//! The certificates of format 3 that queries hand out.

use five_game::{Color, Colors, Position};
use five_proof::{CertificateFile, DrawCertificate};

use super::answer::Answer;
use super::reader::Allowance;
use super::survey::Survey;
use super::view::View;
use crate::error::Error;

/// A larger certificate takes over a tenth of a second to read and to check.
const MAX_NODES_TO_FOLLOW: u64 = 300_000;

impl View {
    /// That of a win, or else of the colours that cannot win.
    pub fn any_certificate(
        &self,
        survey: &Survey,
        allowance: Allowance,
    ) -> Result<Option<CertificateFile>, Error> {
        if let Some(win) = self.certificate_after(survey, allowance)? {
            return Ok(Some(win.into()));
        }
        let draw = self.draw_within(&survey.position, Colors::BOTH, allowance)?;
        Ok(draw.map(CertificateFile::Draw))
    }

    pub fn draw_within(
        &self,
        position: &Position,
        colors: Colors,
        allowance: Allowance,
    ) -> Result<Option<DrawCertificate>, Error> {
        match self.archive.draw_nodes(position, colors) > allowance.nodes as u64 {
            true => Err((allowance.refusal)()),
            false => self.archive.draw_certificate(position, colors),
        }
    }

    /// That of the latest position on the way that `attacker` cannot win, unless it is large.
    pub fn draw_on_the_way(
        &self,
        answer: &Answer,
        attacker: Color,
    ) -> Result<Option<DrawCertificate>, Error> {
        let is_small =
            |at: &&_| self.archive.draw_nodes(at, attacker.into()) <= MAX_NODES_TO_FOLLOW;
        let position = answer.last_refuted[attacker as usize]
            .as_ref()
            .filter(is_small);
        position.map_or(Ok(None), |at| {
            self.archive.draw_certificate(at, attacker.into())
        })
    }
}
