//! The certificate of a win, in either of its formats.

use std::io::{self, BufRead, Write};

use five_game::{Color, Point, Position};

use crate::certificate::invalid;
use crate::{
    Certificate, CertificateFile, CheckError, CheckOptions, Checked, FarCertificate, FormatError,
    binary, check, check_far, text,
};

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AnyCertificate {
    /// Format 1.
    Plain(Certificate),
    /// Format 2.
    Far(Box<FarCertificate>),
}

impl From<Certificate> for AnyCertificate {
    fn from(certificate: Certificate) -> AnyCertificate {
        AnyCertificate::Plain(certificate)
    }
}

impl From<FarCertificate> for AnyCertificate {
    fn from(certificate: FarCertificate) -> AnyCertificate {
        AnyCertificate::Far(Box::new(certificate))
    }
}

impl AnyCertificate {
    /// Reads the text form or the binary form, telling them apart by content.
    pub fn read(input: impl BufRead) -> Result<AnyCertificate, FormatError> {
        CertificateFile::read(input)?.win()
    }

    /// The certificate, if it is of format 1.
    pub fn plain(self) -> Result<Certificate, FormatError> {
        match self {
            AnyCertificate::Plain(certificate) => Ok(certificate),
            AnyCertificate::Far(_) => Err(invalid(
                "format 2 is not taken here; `five convert --after MOVES` gives any branch of it in format 1",
            )),
        }
    }

    pub fn position(&self) -> &Position {
        match self {
            AnyCertificate::Plain(certificate) => certificate.position(),
            AnyCertificate::Far(certificate) => certificate.position(),
        }
    }

    pub fn winner(&self) -> Color {
        match self {
            AnyCertificate::Plain(certificate) => certificate.winner(),
            AnyCertificate::Far(certificate) => certificate.winner(),
        }
    }

    /// The winner's first move, if he is to move.
    pub fn play(&self) -> Option<Point> {
        match self {
            AnyCertificate::Plain(certificate) => certificate.cursor().winner_move(),
            AnyCertificate::Far(certificate) => certificate.play(),
        }
    }

    pub fn node_count(&self) -> usize {
        match self {
            AnyCertificate::Plain(certificate) => certificate.nodes().len(),
            AnyCertificate::Far(certificate) => certificate.node_count(),
        }
    }

    pub fn check(&self, options: &CheckOptions) -> Result<Checked, CheckError> {
        match self {
            AnyCertificate::Plain(certificate) => check(certificate, options),
            AnyCertificate::Far(certificate) => check_far(certificate, options),
        }
    }

    /// Like [`Certificate::follow`]. Under format 2 the moves have to include the first reply.
    pub fn follow(&self, moves: &[Point]) -> Option<Certificate> {
        match self {
            AnyCertificate::Plain(certificate) => certificate.follow(moves),
            AnyCertificate::Far(certificate) => {
                let (&reply, rest) =
                    (moves.strip_prefix(certificate.play().as_slice()))?.split_first()?;
                certificate.after_reply(reply).ok()?.follow(rest)
            }
        }
    }

    /// Like [`Certificate::main_line`].
    pub fn main_line(&self) -> Vec<Point> {
        match self {
            AnyCertificate::Plain(certificate) => certificate.main_line(),
            AnyCertificate::Far(certificate) => {
                let largest = (certificate.sections()).max_by_key(|section| section.nodes.len());
                let reply = largest.map_or(certificate.far().0, |section| section.reply);
                let rest = certificate.after_reply(reply);
                let rest = rest.map_or(Vec::new(), |proof| proof.main_line());
                (certificate.play().into_iter().chain([reply]).chain(rest)).collect()
            }
        }
    }

    /// Writes the text form. Buffers by itself.
    pub fn write(&self, output: impl Write) -> io::Result<()> {
        match self {
            AnyCertificate::Plain(certificate) => certificate.write(output),
            AnyCertificate::Far(certificate) => text::write_far(certificate, output),
        }
    }

    /// Like [`Certificate::to_bytes`].
    pub fn to_bytes(&self) -> Vec<u8> {
        match self {
            AnyCertificate::Plain(certificate) => certificate.to_bytes(),
            AnyCertificate::Far(certificate) => binary::far_bytes(certificate),
        }
    }

    /// Writes the binary form with compression, as a `.five` file holds it.
    pub fn write_packed(&self, output: impl Write) -> io::Result<()> {
        match self {
            AnyCertificate::Plain(certificate) => certificate.write_packed(output),
            AnyCertificate::Far(certificate) => binary::write_far(certificate, output),
        }
    }
}
