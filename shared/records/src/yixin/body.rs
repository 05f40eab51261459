//! What a record says of its position.

use five_game::Point;

use super::{DRAWN, LOST, TEXT_OFFSET, WON};
use crate::lines::{Entry, Mark};
use crate::stones::Stones;
use crate::{CodePage, text};

/// Starts a text that has labels for cells: a line each, of two digits for `x, y` and the label.
const LABELS_HEADER: &str = "@BTXT@";
/// Ends those labels, and parts the comments after them.
const SECTION_END: char = '\x08';
const EXACT_BOUND: u8 = 3;

pub fn text_of(body: &[u8]) -> &[u8] {
    body.get(TEXT_OFFSET..).unwrap_or_default()
}

pub fn entry(stones: Stones, body: &[u8], page: CodePage) -> Entry {
    // Some versions end each text in a zero.
    let text = (page.decode(&text::with_plain_line_ends(text_of(body)))).replace('\0', "");
    let (labels, comment) = match text.strip_prefix(LABELS_HEADER) {
        Some(rest) => rest.split_once(SECTION_END).unwrap_or((rest, "")),
        None => ("", &text[..]),
    };
    let board = stones.game().board;
    let texts = labels.lines().filter_map(cell_label);
    Entry {
        stones,
        mark: mark(body),
        comment: comment.replace(SECTION_END, "\n").trim().to_owned(),
        texts: texts.filter(|&(cell, _)| board.contains(cell)).collect(),
    }
}

fn mark(body: &[u8]) -> Mark {
    match (body.first().map(u8::to_ascii_lowercase), body) {
        (Some(WON), _) => Mark::Won,
        (Some(LOST), _) => Mark::Lost,
        (Some(DRAWN), _) => Mark::Drawn,
        (Some(label), _) if label.is_ascii_graphic() => {
            Mark::Other(char::from(label.to_ascii_uppercase()).into())
        }
        // As libraries give a score, for the player who has just moved.
        (_, &[1..=255, low, high, bound, _, ..]) if bound & 3 == EXACT_BOUND => {
            Mark::Other(format!("v{}", -i32::from(i16::from_le_bytes([low, high]))))
        }
        _ => Mark::Other(String::new()),
    }
}

fn cell_label(line: &str) -> Option<(Point, String)> {
    let mut letters = line.chars();
    let mut digit = || Some(letters.next()?.to_digit(36)? as i32);
    let cell = Point::new(digit()?, digit()?);
    Some((cell, letters.as_str().to_owned()))
}
