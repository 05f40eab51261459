//! Lists of cells as people type them.

use std::fmt::Display;

use crate::{Board, PlayError, Point};

/// The most cells that one list may hold.
pub const MAX_MOVES: usize = 10_000;

/// What is wrong with a list, and at which entry.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{noun} {number}: {cause}")]
pub struct ListError {
    noun: &'static str,
    number: usize,
    cause: String,
}

impl ListError {
    pub(crate) fn new(noun: &'static str, index: usize, cause: impl Display) -> ListError {
        ListError {
            noun,
            number: index + 1,
            cause: cause.to_string(),
        }
    }
}

/// Reads a move list such as `h8i9j10`, `H8, I9` or `1. h8 i9 2. j10`, without playing it.
///
/// `(x,y)` counts from 0 at a1. A bare `x,y` is the Gomocup protocol's form, whose row 0 is the top
/// of a bounded board.
pub fn parse_moves(text: &str, board: Board) -> Result<Vec<Point>, ListError> {
    parse_list(text, board, "move")
}

/// Reads a list of cells, in any of the forms that [`parse_moves`] takes.
pub fn parse_cells(text: &str, board: Board) -> Result<Vec<Point>, ListError> {
    parse_list(text, board, "cell")
}

/// Writes moves in the usual form, `h8i9j10`.
pub fn format_moves(moves: &[Point]) -> String {
    moves.iter().map(Point::to_string).collect()
}

fn parse_list(text: &str, board: Board, noun: &'static str) -> Result<Vec<Point>, ListError> {
    let text: String = text.chars().map(plain_form).collect();
    let mut scanner = Scanner { rest: &text, board };
    let mut points = Vec::new();
    loop {
        let index = points.len();
        match scanner
            .next_cell()
            .map_err(|cause| ListError::new(noun, index, cause))?
        {
            None => return Ok(points),
            Some(_) if index == MAX_MOVES => {
                return Err(ListError::new(
                    noun,
                    index,
                    format!("a list holds at most {MAX_MOVES} cells"),
                ));
            }
            Some(point) if !board.contains(point) => {
                return Err(ListError::new(
                    noun,
                    index,
                    PlayError::OffBoard(point, board),
                ));
            }
            Some(point) => points.push(point),
        }
    }
}

/// Undoes what East Asian keyboards and word processors do to ASCII.
fn plain_form(character: char) -> char {
    let plain = match character {
        '\u{ff01}'..='\u{ff5e}' => char::from((u32::from(character) - 0xfee0) as u8),
        '、' => ',',
        '。' => '.',
        '–' | '−' => '-',
        '\u{feff}' | '\u{200b}' => ' ',
        _ if character.is_whitespace() => ' ',
        _ => character,
    };
    plain.to_ascii_lowercase()
}

struct Scanner<'a> {
    rest: &'a str,
    board: Board,
}

impl Scanner<'_> {
    fn next_cell(&mut self) -> Result<Option<Point>, String> {
        self.skip_separators();
        if self.rest.is_empty() {
            return Ok(None);
        }
        if self.rest.starts_with("--") || self.rest.starts_with("pass") {
            return Err("a list cannot hold a pass; give the stones and the turn instead".into());
        }
        let start = self.rest;
        let point = self.cell().ok_or_else(|| {
            let word = start.chars().take_while(|&c| c != ' ').take(16);
            let word: String = word.flat_map(char::escape_debug).collect();
            format!(
                "cannot read `{word}`: a cell is a letter and a row from 1, such as h8, or (x,y)"
            )
        })?;
        // A dash straight after a cell joins it to the next, and is no minus sign.
        if !self.rest.starts_with("--") {
            self.take("-");
        }
        Ok(Some(point))
    }

    /// Skips punctuation, and move numbers such as `12.`.
    fn skip_separators(&mut self) {
        loop {
            self.rest = self.rest.trim_start_matches([' ', ',', ';', '_', '.']);
            let after_digits = self.rest.trim_start_matches(|c: char| c.is_ascii_digit());
            if after_digits.starts_with('.') {
                self.rest = after_digits;
            } else if !self.take("- ") {
                return;
            }
        }
    }

    fn cell(&mut self) -> Option<Point> {
        if let letter @ b'a'..=b'z' = self.rest.as_bytes()[0] {
            self.rest = &self.rest[1..];
            let row = self.digits().filter(|&row| row > 0)?;
            return Some(Point::new(i32::from(letter - b'a'), row - 1));
        }
        let is_bracketed = self.take("(");
        let x = self.integer()?;
        self.skip_blanks();
        self.take(",").then_some(())?;
        let y = self.integer()?;
        if is_bracketed {
            self.skip_blanks();
            return self.take(")").then_some(Point::new(x, y));
        }
        let from_top = |size| (i32::from(size) - 1).saturating_sub(y);
        Some(Point::new(x, self.board.size().map_or(y, from_top)))
    }

    fn integer(&mut self) -> Option<i32> {
        self.skip_blanks();
        let sign = if self.take("-") { -1 } else { 1 };
        Some(sign * self.digits()?)
    }

    fn digits(&mut self) -> Option<i32> {
        let length = self.rest.bytes().take_while(u8::is_ascii_digit).count();
        let (digits, rest) = self.rest.split_at(length);
        self.rest = rest;
        digits.parse().ok()
    }

    fn skip_blanks(&mut self) {
        self.rest = self.rest.trim_start_matches(' ');
    }

    fn take(&mut self, prefix: &str) -> bool {
        self.rest
            .strip_prefix(prefix)
            .map(|rest| self.rest = rest)
            .is_some()
    }
}
