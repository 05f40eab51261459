//! Writing proved positions as a database.

use std::io::{self, Write};

use five_game::{Color, Outcome, Position};
use lz4_flex::frame::{BlockSize, FrameEncoder, FrameInfo};

use super::{DRAWN, LOST, RULES, TEXT_OFFSET, UTF_8_NOTE, WON};
use crate::format::size_of;
use crate::stones::is_balanced;
use crate::{Verdicts, WriteError};

/// Rapfi refuses a whole file for one larger board.
const MAX_SIZE: u8 = 22;

/// Returns the file, and how many of the proved positions it holds.
pub fn write(verdicts: &Verdicts) -> Result<(Vec<u8>, usize), WriteError> {
    let size = size_of(verdicts.game.board)?;
    if size > MAX_SIZE {
        return Err(WriteError(format!(
            "a Yixin database holds boards up to {MAX_SIZE}x{MAX_SIZE}, not {size}x{size}: write sgf or tsv"
        )));
    }
    let record = |position: &Position, outcome| {
        let label = match outcome {
            Outcome::Won(winner) if winner == position.turn() => LOST,
            Outcome::Won(_) => WON,
            Outcome::Draw => DRAWN,
        };
        (key(position, size), label)
    };
    // A key can hold one pass, but Rapfi loads it as a stone.
    let proved = (verdicts.proved.iter()).filter(|at| is_balanced(&at.position));
    let mut records: Vec<_> = (proved.clone().map(|at| record(&at.position, at.outcome))).collect();
    let written = records.len();
    records.extend(proved.filter_map(|at| Some(record(&at.after_play()?, at.outcome))));
    // Rapfi's own order, which it loads fastest.
    records.sort_by(|(a, _), (b, _)| (a.len(), a).cmp(&(b.len(), b)));
    records.dedup_by(|(a, _), (b, _)| a == b);
    let bytes = compressed(&records).map_err(|cause| WriteError(cause.to_string()))?;
    Ok((bytes, written))
}

fn key(position: &Position, size: u8) -> Vec<u8> {
    let rule = RULES.iter().position(|&rule| rule == position.game().rule);
    let mut key = Vec::with_capacity(3 + 2 * position.stone_count());
    key.extend([rule.expect("every rule has a number") as u8, size, size]);
    // The canonical form is the least image by `y, x`, so its transpose is the least by `x, y`.
    let (canonical, _) = position.canonical();
    for color in [Color::Black, Color::White] {
        let stones = canonical.stones(color).iter();
        key.extend(stones.flat_map(|stone| [stone.y as u8, stone.x as u8]));
    }
    key
}

fn compressed(records: &[(Vec<u8>, u8)]) -> io::Result<Vec<u8>> {
    let frame = (FrameInfo::new().block_size(BlockSize::Max64KB)).content_checksum(true);
    let mut file = FrameEncoder::with_frame_info(frame, Vec::new());
    let count = u32::try_from(records.len() + 1).map_err(io::Error::other)?;
    file.write_all(&count.to_le_bytes())?;
    let mut part = |bytes: &[u8]| {
        file.write_all(&(bytes.len() as u16).to_le_bytes())?;
        file.write_all(bytes)
    };
    part(&[0; 3])?;
    part(&[&[0; TEXT_OFFSET], UTF_8_NOTE].concat())?;
    for (key, label) in records {
        part(key)?;
        // No score and no bound: the length of the win is not known.
        part(&[*label, 0, 0, 0, 0])?;
    }
    Ok(file.finish()?)
}
