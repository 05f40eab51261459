//! Cutting a file into its records.

use std::io::Read;
use std::ops::Range;

use lz4_flex::frame::FrameDecoder;

use super::{RULES, TEXT_OFFSET, UTF_8_NOTE};
use crate::ReadError;
use crate::limits::{MAX_NODES, MAX_UNPACKED_MB};

const LZ4_SIGNATURE: &[u8] = b"\x04\x22\x4d\x18";
/// A first key for a board of size 0, after its length.
const NOTE_KEY: &[u8] = &[3, 0, 0, 0, 0];
const PASS: [u8; 2] = [0xff; 2];

/// An old file that is not compressed has no signature, so its first key has to look like one.
pub fn recognises(bytes: &[u8], is_named_so: bool) -> bool {
    let holds =
        |offset, part| (bytes.get(offset..)).is_some_and(|rest: &[u8]| rest.starts_with(part));
    let has_key = matches!(bytes, [_, _, _, _, low, ..=3, ..=2, ..] if low % 2 == 1);
    holds(0, LZ4_SIGNATURE)
        || holds(4, NOTE_KEY) && holds(11 + TEXT_OFFSET, UTF_8_NOTE)
        || is_named_so && has_key
}

/// Where the parts of a record lie in the unpacked file.
pub struct Span {
    /// Rule, width and height.
    pub game: [u8; 3],
    pub stones: Range<usize>,
    pub body: Range<usize>,
}

pub fn unpack(bytes: Vec<u8>) -> Result<Vec<u8>, ReadError> {
    if !bytes.starts_with(LZ4_SIGNATURE) {
        return Ok(bytes);
    }
    let (mut plain, most) = (Vec::new(), MAX_UNPACKED_MB << 20);
    let mut frame = FrameDecoder::new(&bytes[..]).take(most as u64 + 1);
    match frame.read_to_end(&mut plain) {
        Ok(length) if length <= most => Ok(plain),
        Ok(_) => Err(ReadError::new(format_args!(
            "a database may unpack to at most {MAX_UNPACKED_MB} MB"
        ))),
        Err(cause) => Err(ReadError::new(format_args!(
            "the database's LZ4 data is damaged or cut short ({cause})"
        ))),
    }
}

pub fn split(bytes: &[u8]) -> Result<Vec<Span>, ReadError> {
    let count = bytes.first_chunk().map(|&count| u32::from_le_bytes(count));
    let count =
        count.ok_or_else(|| ReadError::new("the database is cut short before its first record"))?;
    if count as usize > MAX_NODES {
        return Err(ReadError::new(format_args!(
            "this is no Yixin database, or too large a one: it announces {count} records, and at most {MAX_NODES} are read"
        )));
    }
    let (mut spans, mut offset) = (Vec::new(), 4);
    for number in 1..=count {
        let fail = |cause: &str| {
            ReadError::new(format_args!(
                "record {number} of the database's {count} {cause}"
            ))
        };
        let mut next = || part(bytes, &mut offset).ok_or_else(|| fail("is cut short"));
        let key = next()?;
        // An empty key has no body.
        if key.is_empty() {
            continue;
        }
        let (game, stones) = (bytes[key.clone()].split_first_chunk())
            .filter(|(_, stones)| stones.len() % 2 == 0)
            .ok_or_else(|| {
                fail(&format!(
                    "has a key of {} bytes, which is no position",
                    key.len()
                ))
            })?;
        let [rule, width, height] = *game;
        if usize::from(rule) >= RULES.len() {
            return Err(fail(&format!("has the rule {rule}: expected 0, 1 or 2")));
        }
        let is_off = |cell: &[u8]| (cell[0] >= width || cell[1] >= height) && cell != PASS;
        if stones.chunks(2).any(is_off) {
            return Err(fail(&format!("has a stone off its {width}x{height} board")));
        }
        spans.push(Span {
            game: *game,
            stones: key.start + game.len()..key.end,
            body: next()?,
        });
    }
    match bytes[offset..].iter().all(|&byte| byte == 0) {
        true => Ok(spans),
        false => Err(ReadError::new(format_args!(
            "the database goes on after the {count} records that it announces"
        ))),
    }
}

fn part(bytes: &[u8], offset: &mut usize) -> Option<Range<usize>> {
    let length = u16::from_le_bytes(*bytes[*offset..].first_chunk()?);
    let part = *offset + 2..*offset + 2 + usize::from(length);
    *offset = part.end;
    (part.end <= bytes.len()).then_some(part)
}
