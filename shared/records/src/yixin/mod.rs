//! The .db format of Yixin-Board and Rapfi: a list of positions, perhaps in one LZ4 frame.
//!
//! Numbers are little-endian. A `u32` counts the records. Each is a key and a body, and each of
//! those follows its length as a `u16`.
//!
//! - Key: rule, width, height, then `x, y` of the black stones and of the white. Half of the
//!   stones, rounded up, are Black's. Each side is sorted by `x, y`, and of the eight images the
//!   one with the least bytes is stored, so it does not matter which corner is `0, 0`.
//! - Body: label, score (`i16`), depth times 4 plus bound (`i16`), text. It may end early.
//!   **The label is for the player who has just moved**, and the score for the one to move.

mod body;
mod read;
mod records;
mod write;

use five_game::Rule;

pub use read::read;
pub use records::recognises;
pub use write::write;

/// By their numbers in a key.
const RULES: [Rule; 3] = [Rule::Freestyle, Rule::Standard, Rule::Renju];
/// The text of a record for a board of size 0, in files that are not in a legacy code page.
const UTF_8_NOTE: &[u8] = b"charset=\"UTF-8\"";
const TEXT_OFFSET: usize = 5;
const WON: u8 = b'w';
const LOST: u8 = b'l';
const DRAWN: u8 = b'd';
