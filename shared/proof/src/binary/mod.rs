//! The binary form's frame: the magic, a version byte, a packing byte, the body and a CRC-32 of all that.

mod body;
mod links;

use std::borrow::Cow;
use std::io::{self, BufRead, Read, Write};

pub(crate) use self::body::{ORIGIN, read_header, write_header};
use self::body::{decode, decode_far, encode, encode_far};
use crate::certificate::invalid;
use crate::{
    AnyCertificate, Certificate, CertificateFile, DrawCertificate, FarCertificate, FormatError,
    text,
};

/// No text starts with the first byte.
const MAGIC: &[u8] = b"\x89FIVE";
const FORMAT_1: u8 = 1;
const FORMAT_2: u8 = 2;
pub(crate) const FORMAT_3: u8 = 3;
const PLAIN: u8 = 0;
const BROTLI: u8 = 1;
const OTHER_PACKING: &str = "the certificate is packed in a way that is not accepted here";

/// A packed body may be at most this many times its packed size, so that a small file cannot claim
/// much memory. Real proofs come nowhere near; a body that would exceed it is stored plain.
const MAX_PACKING_RATIO: usize = 64;
/// Brotli's levels. The thorough one takes a second or two for a megabyte.
const QUICK: i32 = 4;
const THOROUGH: i32 = 10;
const MAX_WELL_PACKED_BYTES: usize = 64 << 20;
/// A node takes at least two bytes of the stream of moves, and a reply one.
const MEMORY_A_MOVE_BYTE: usize = 48;
/// A node takes at least eight bytes of text, and a reply six.
const MEMORY_A_TEXT_BYTE: usize = 16;

impl Certificate {
    /// Reads the text form or the binary form of format 1, telling them apart by content.
    pub fn read(input: impl BufRead) -> Result<Certificate, FormatError> {
        AnyCertificate::read(input)?.plain()
    }

    /// The binary form without compression: quick, for the wire and for stores.
    pub fn to_bytes(&self) -> Vec<u8> {
        frame(FORMAT_1, PLAIN, &encode(self))
    }

    /// Reads what [`Certificate::to_bytes`] wrote. The memory taken is in proportion to the input.
    pub fn from_bytes(bytes: &[u8]) -> Result<Certificate, FormatError> {
        decode_plain(bytes, usize::MAX)
    }

    /// Reads the text form or the uncompressed binary form, unless that could take more than about
    /// `memory` bytes.
    pub fn from_bytes_within(bytes: &[u8], memory: usize) -> Result<Certificate, FormatError> {
        match memory / MEMORY_A_TEXT_BYTE {
            _ if bytes.starts_with(MAGIC) => decode_plain(bytes, memory / MEMORY_A_MOVE_BYTE),
            most if bytes.len() > most => Err(FormatError::TooLarge(most, "text")),
            _ => text::read(bytes)?.win()?.plain(),
        }
    }

    /// Writes the binary form with compression, as a `.five` file holds it.
    pub fn write_packed(&self, output: impl Write) -> io::Result<()> {
        write_packed(FORMAT_1, &encode(self), output)
    }
}

pub(crate) fn starts(bytes: &[u8]) -> bool {
    bytes.first() == MAGIC.first()
}

pub(crate) fn read(mut input: impl Read) -> Result<CertificateFile, FormatError> {
    let mut bytes = Vec::new();
    input.read_to_end(&mut bytes)?;
    let (format, packing, body) = unframe(&bytes)?;
    let body = match packing {
        PLAIN => Cow::from(body),
        BROTLI => unpack(body, usize::MAX)?.into(),
        _ => return Err(invalid(OTHER_PACKING)),
    };
    Ok(match format {
        FORMAT_1 => CertificateFile::Win(decode(&body, usize::MAX)?.into()),
        FORMAT_2 => CertificateFile::Win(decode_far(&body)?.into()),
        _ => CertificateFile::Draw(DrawCertificate::decode(&body)?),
    })
}

pub(crate) fn far_bytes(certificate: &FarCertificate) -> Vec<u8> {
    frame(FORMAT_2, PLAIN, &encode_far(certificate))
}

pub(crate) fn write_far(certificate: &FarCertificate, output: impl Write) -> io::Result<()> {
    write_packed(FORMAT_2, &encode_far(certificate), output)
}

pub(crate) fn write_packed(format: u8, body: &[u8], mut output: impl Write) -> io::Result<()> {
    let is_huge = body.len() > MAX_WELL_PACKED_BYTES;
    output.write_all(&packed(
        format,
        body,
        if is_huge { QUICK } else { THOROUGH },
    ))?;
    output.flush()
}

/// Pairings take much room, and are packed on the wire too.
pub(crate) fn draw_bytes(body: &[u8]) -> Vec<u8> {
    packed(FORMAT_3, body, QUICK)
}

/// Of the binary form, whose body may unpack to `max_bytes`.
pub(crate) fn read_draw(bytes: &[u8], max_bytes: usize) -> Result<DrawCertificate, FormatError> {
    match unframe(bytes)? {
        (FORMAT_3, PLAIN, body) if body.len() > max_bytes => Err(too_large(max_bytes)),
        (FORMAT_3, PLAIN, body) => DrawCertificate::decode(body),
        (FORMAT_3, BROTLI, body) => DrawCertificate::decode(&unpack(body, max_bytes)?),
        (FORMAT_3, ..) => Err(invalid(OTHER_PACKING)),
        (format, ..) => Err(invalid(format!("format {format} is not taken here"))),
    }
}

fn too_large(max_bytes: usize) -> FormatError {
    FormatError::TooLarge(max_bytes, "nodes")
}

fn packed(format: u8, body: &[u8], quality: i32) -> Vec<u8> {
    let mut packed = Vec::new();
    let parameters = brotli::enc::BrotliEncoderParams {
        quality,
        lgwin: if quality == QUICK { 18 } else { 24 },
        ..Default::default()
    };
    brotli::BrotliCompress(&mut { body }, &mut packed, &parameters).expect("it is all in memory");
    match packed.len() < body.len() && body.len() <= packed.len() * MAX_PACKING_RATIO {
        true => frame(format, BROTLI, &packed),
        false => frame(format, PLAIN, body),
    }
}

fn frame(format: u8, packing: u8, body: &[u8]) -> Vec<u8> {
    let mut bytes = [MAGIC, &[format, packing], body].concat();
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

fn decode_plain(bytes: &[u8], most_move_bytes: usize) -> Result<Certificate, FormatError> {
    match unframe(bytes)? {
        (FORMAT_1, PLAIN, body) => decode(body, most_move_bytes),
        (FORMAT_1, ..) => Err(invalid(OTHER_PACKING)),
        (format, ..) => Err(invalid(format!("format {format} is not taken here"))),
    }
}

/// The format, the packing and the body.
fn unframe(bytes: &[u8]) -> Result<(u8, u8, &[u8]), FormatError> {
    let damaged =
        || invalid("the checksum does not match: the certificate is cut short or damaged");
    match bytes.strip_prefix(MAGIC) {
        None => return Err(invalid("not a certificate")),
        Some([] | [FORMAT_1..=FORMAT_3, ..]) => {}
        Some([version, ..]) => {
            return Err(invalid(format!(
                "binary form {version} is unknown; this version reads forms 1 to 3"
            )));
        }
    }
    let (content, checksum) = bytes.split_last_chunk().ok_or_else(damaged)?;
    match content.get(MAGIC.len()..) {
        Some([format, packing, body @ ..])
            if crc32fast::hash(content) == u32::from_le_bytes(*checksum) =>
        {
            Ok((*format, *packing, body))
        }
        _ => Err(damaged()),
    }
}

fn unpack(packed: &[u8], max_bytes: usize) -> Result<Vec<u8>, FormatError> {
    let limit = max_bytes.min(packed.len() * MAX_PACKING_RATIO);
    let mut body = Vec::new();
    let mut input = brotli::Decompressor::new(packed, 1 << 16).take(limit as u64 + 1);
    input
        .read_to_end(&mut body)
        .map_err(|_| invalid("the packed data is damaged"))?;
    if body.len() > max_bytes {
        return Err(too_large(max_bytes));
    } else if body.len() > limit {
        return Err(invalid(format!(
            "the data unpacks to over {MAX_PACKING_RATIO} times its size"
        )));
    }
    Ok(body)
}
