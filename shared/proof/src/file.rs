//! A certificate of any format, as a file may hold it.

use std::io::{self, BufRead, Write};

use five_game::{Colors, Outcome, Point, Position};

use crate::certificate::invalid;
use crate::{AnyCertificate, Certificate, DrawCertificate, FormatError, binary, text};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CertificateFile {
    Win(AnyCertificate),
    /// Format 3.
    Draw(DrawCertificate),
}

/// What a search has proved, for whoever keeps it.
#[derive(Clone, Copy)]
pub enum Proved<'a> {
    Win(&'a Certificate),
    Draw(&'a DrawCertificate),
}

impl Proved<'_> {
    pub fn to_bytes(self) -> Vec<u8> {
        match self {
            Proved::Win(certificate) => certificate.to_bytes(),
            Proved::Draw(certificate) => certificate.to_bytes(),
        }
    }
}

impl<T: Into<AnyCertificate>> From<T> for CertificateFile {
    fn from(certificate: T) -> CertificateFile {
        CertificateFile::Win(certificate.into())
    }
}

impl CertificateFile {
    /// Reads the text form or the binary form, telling them apart by content.
    pub fn read(mut input: impl BufRead) -> Result<CertificateFile, FormatError> {
        match binary::starts(input.fill_buf()?) {
            true => binary::read(input),
            false => text::read(input),
        }
    }

    /// The certificate, if it is of a win.
    pub fn win(self) -> Result<AnyCertificate, FormatError> {
        match self {
            CertificateFile::Win(certificate) => Ok(certificate),
            CertificateFile::Draw(_) => Err(invalid(
                "it claims that a side cannot win (format 3), and only the certificate of a win is taken here",
            )),
        }
    }

    pub fn position(&self) -> &Position {
        match self {
            CertificateFile::Win(certificate) => certificate.position(),
            CertificateFile::Draw(certificate) => certificate.position(),
        }
    }

    /// `None` if it says only that one colour cannot win.
    pub fn outcome(&self) -> Option<Outcome> {
        match self {
            CertificateFile::Win(certificate) => Some(Outcome::Won(certificate.winner())),
            _ => (self.cannot_win() == Colors::BOTH).then_some(Outcome::Draw),
        }
    }

    pub fn cannot_win(&self) -> Colors {
        match self {
            CertificateFile::Win(certificate) => certificate.winner().opponent().into(),
            CertificateFile::Draw(certificate) => certificate.cannot_win(),
        }
    }

    /// The mover's winning or holding move.
    pub fn play(&self) -> Option<Point> {
        match self {
            CertificateFile::Win(certificate) => certificate.play(),
            CertificateFile::Draw(certificate) => certificate.play(),
        }
    }

    /// The binary form, for the wire and for stores.
    pub fn to_bytes(&self) -> Vec<u8> {
        match self {
            CertificateFile::Win(certificate) => certificate.to_bytes(),
            CertificateFile::Draw(certificate) => certificate.to_bytes(),
        }
    }

    pub fn node_count(&self) -> usize {
        match self {
            CertificateFile::Win(certificate) => certificate.node_count(),
            CertificateFile::Draw(certificate) => certificate.nodes().len(),
        }
    }

    /// Writes the text form. Buffers by itself.
    pub fn write(&self, output: impl Write) -> io::Result<()> {
        match self {
            CertificateFile::Win(certificate) => certificate.write(output),
            CertificateFile::Draw(certificate) => certificate.write(output),
        }
    }

    /// Writes the binary form with compression, as a `.five` file holds it.
    pub fn write_packed(&self, output: impl Write) -> io::Result<()> {
        match self {
            CertificateFile::Win(certificate) => certificate.write_packed(output),
            CertificateFile::Draw(certificate) => certificate.write_packed(output),
        }
    }
}
