//! The binary form.
//!
//! A frame is the magic, a version byte, a packing byte, the body and a CRC-32 of all that. The body
//! is a few streams, each after its length; like numbers stand together, which compresses well.

use std::io::{self, BufRead, Read, Write};

use five_game::{Board, Color, Game, MAX_MOVES, Map, Point, Position, Rule};

use crate::certificate::invalid;
use crate::varint::{Reader, Writer};
use crate::{Certificate, FormatError, Link, Node, text};

/// No text starts with the first byte.
const MAGIC: &[u8] = b"\x89FIVE";
const VERSION: u8 = 1;
const PLAIN: u8 = 0;
const BROTLI: u8 = 1;

/// A packed body may be at most this many times its packed size, so that a small file cannot claim
/// much memory. Real proofs come nowhere near; a body that would exceed it is stored plain.
const MAX_PACKING_RATIO: usize = 64;

const RULES: [Rule; 3] = [Rule::Freestyle, Rule::Standard, Rule::Renju];
const COLORS: [Color; 2] = [Color::Black, Color::White];
const ORIGIN: Point = Point::new(0, 0);

impl Certificate {
    /// Reads the text form or the binary form, telling them apart by content.
    pub fn read(mut input: impl BufRead) -> Result<Certificate, FormatError> {
        if input.fill_buf()?.first() != MAGIC.first() {
            return text::read(input);
        }
        let mut bytes = Vec::new();
        input.read_to_end(&mut bytes)?;
        decode_frame(&bytes, true)
    }

    /// The binary form without compression: quick, for the wire and for stores.
    pub fn to_bytes(&self) -> Vec<u8> {
        frame(PLAIN, &encode(self))
    }

    /// Reads what [`Certificate::to_bytes`] wrote. The memory taken is in proportion to the input.
    pub fn from_bytes(bytes: &[u8]) -> Result<Certificate, FormatError> {
        decode_frame(bytes, false)
    }

    /// Writes the binary form with compression, as a `.five` file holds it.
    pub fn write_packed(&self, mut output: impl Write) -> io::Result<()> {
        let body = encode(self);
        let mut packed = Vec::new();
        let parameters = brotli::enc::BrotliEncoderParams {
            quality: 10,
            lgwin: 24,
            ..Default::default()
        };
        brotli::BrotliCompress(&mut body.as_slice(), &mut packed, &parameters)?;
        let is_useful = packed.len() < body.len() && body.len() <= packed.len() * MAX_PACKING_RATIO;
        output.write_all(&if is_useful {
            frame(BROTLI, &packed)
        } else {
            frame(PLAIN, &body)
        })?;
        output.flush()
    }
}

fn frame(packing: u8, body: &[u8]) -> Vec<u8> {
    let mut bytes = [MAGIC, &[VERSION, packing], body].concat();
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

fn decode_frame(bytes: &[u8], may_be_packed: bool) -> Result<Certificate, FormatError> {
    let damaged =
        || invalid("the checksum does not match: the certificate is cut short or damaged");
    match bytes.strip_prefix(MAGIC) {
        None => return Err(invalid("not a certificate")),
        Some(&[version, ..]) if version != VERSION => {
            return Err(invalid(format!(
                "binary form {version} is unknown; this version reads form {VERSION}"
            )));
        }
        Some(_) => {}
    }
    let (content, checksum) = bytes.split_last_chunk().ok_or_else(damaged)?;
    if crc32fast::hash(content) != u32::from_le_bytes(*checksum) {
        return Err(damaged());
    }
    match content.get(MAGIC.len() + 1..).ok_or_else(damaged)? {
        [PLAIN, body @ ..] => decode(body),
        [BROTLI, packed @ ..] if may_be_packed => decode(&unpack(packed)?),
        _ => Err(invalid(
            "the certificate is packed in a way that is not accepted here",
        )),
    }
}

fn unpack(packed: &[u8]) -> Result<Vec<u8>, FormatError> {
    let limit = packed.len() * MAX_PACKING_RATIO;
    let mut body = Vec::new();
    let mut input = brotli::Decompressor::new(packed, 1 << 16).take(limit as u64 + 1);
    input
        .read_to_end(&mut body)
        .map_err(|_| invalid("the packed data is damaged"))?;
    if body.len() > limit {
        return Err(invalid(format!(
            "the data unpacks to over {MAX_PACKING_RATIO} times its size"
        )));
    }
    Ok(body)
}

fn encode(certificate: &Certificate) -> Vec<u8> {
    let mut streams: [Writer; 5] = Default::default();
    let [header, shapes, plays, cells, links] = &mut streams;
    let position = certificate.position();
    let Game { rule, board } = position.game();
    let rule = RULES
        .iter()
        .position(|&known| known == rule)
        .expect("every rule is listed");
    header.0.extend([
        rule as u8,
        board.size().unwrap_or(0),
        position.turn() as u8,
        certificate.winner() as u8,
    ]);
    for color in COLORS {
        header.number(position.stones(color).len() as u64);
        position
            .stones(color)
            .iter()
            .for_each(|&stone| header.offset(ORIGIN, stone));
    }
    let mut anchor = ORIGIN;
    for (id, node) in certificate.nodes().iter().enumerate() {
        shapes.number(
            (node.replies.len() as u64) << 2
                | u64::from(node.other.is_some()) << 1
                | u64::from(node.play.is_some()),
        );
        if let Some(play) = node.play {
            plays.offset(anchor, play);
            anchor = play;
        }
        node.replies
            .iter()
            .for_each(|&(cell, _)| cells.offset(anchor, cell));
        for link in node.links() {
            let is_mapped = link.map != Map::IDENTITY;
            links.number((id as u64 - u64::from(link.node)) << 1 | u64::from(is_mapped));
            if is_mapped {
                let (dx, dy) = link.map.shift();
                links.number(link.map.symmetry().into());
                links.offset(ORIGIN, Point::new(dx, dy));
            }
        }
    }
    let mut body = Writer::default();
    for stream in streams {
        body.number(stream.0.len() as u64);
        body.0.extend(stream.0);
    }
    body.0
}

fn decode(body: &[u8]) -> Result<Certificate, FormatError> {
    let mut body = Reader(body);
    let mut stream = || {
        body.number()
            .and_then(|length| body.bytes(length as usize))
            .map(Reader)
    };
    let (mut header, mut shapes, mut plays, mut cells, mut links) =
        (stream()?, stream()?, stream()?, stream()?, stream()?);
    let rule = *RULES
        .get(usize::from(header.byte()?))
        .ok_or_else(|| invalid("unknown rule"))?;
    let board = match header.byte()? {
        0 => Board::UNBOUNDED,
        size => Board::bounded(size).map_err(invalid)?,
    };
    let mut color = || {
        COLORS
            .get(usize::from(header.byte()?))
            .copied()
            .ok_or_else(|| invalid("unknown colour"))
    };
    let (turn, winner) = (color()?, color()?);
    let mut stones = || {
        (0..header.number()?.min(MAX_MOVES as u32 + 1))
            .map(|_| header.offset(ORIGIN))
            .collect::<Result<Vec<_>, _>>()
    };
    let position = Position::from_stones(Game { rule, board }, &stones()?, &stones()?, turn)
        .map_err(invalid)?;
    let mut nodes = Vec::new();
    let mut anchor = ORIGIN;
    while !shapes.0.is_empty() {
        let shape = shapes.number()?;
        let play = (shape & 1 != 0).then(|| plays.offset(anchor)).transpose()?;
        anchor = play.unwrap_or(anchor);
        let mut link = || -> Result<Link, FormatError> {
            let code = links.number()?;
            let node = (nodes.len() as u32).wrapping_sub(code >> 1);
            if code & 1 == 0 {
                return Ok(Link::to(node));
            }
            let (symmetry, shift) = (links.byte()?, links.offset(ORIGIN)?);
            Ok(Link {
                node,
                map: Map::new(symmetry, shift.x, shift.y),
            })
        };
        let replies = (0..shape >> 2)
            .map(|_| Ok((cells.offset(anchor)?, link()?)))
            .collect::<Result<_, FormatError>>()?;
        let other = (shape & 2 != 0).then(link).transpose()?;
        nodes.push(Node {
            play,
            replies,
            other,
        });
    }
    Certificate::new(position, winner, nodes)
}
