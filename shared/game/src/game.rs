//! Colours, rules and boards.

use std::fmt;
use std::str::FromStr;

use crate::Point;

/// A word that names no colour, rule, board or cell.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown {what} `{text}`: expected {expected}")]
pub struct NameError {
    what: &'static str,
    text: String,
    expected: &'static str,
}

impl NameError {
    pub(crate) fn new(what: &'static str, text: &str, expected: &'static str) -> NameError {
        let text = text.chars().take(40).flat_map(char::escape_debug).collect();
        NameError {
            what,
            text,
            expected,
        }
    }
}

/// A side. Black moves first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Color {
    Black,
    White,
}

impl Color {
    pub const fn opponent(self) -> Color {
        match self {
            Color::Black => Color::White,
            Color::White => Color::Black,
        }
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Color::Black => "black",
            Color::White => "white",
        })
    }
}

impl FromStr for Color {
    type Err = NameError;

    fn from_str(text: &str) -> Result<Color, NameError> {
        match text.to_ascii_lowercase().as_str() {
            "black" => Ok(Color::Black),
            "white" => Ok(Color::White),
            _ => Err(NameError::new("colour", text, "black or white")),
        }
    }
}

/// What wins, and what may be played.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Rule {
    /// Five or more in a row win.
    #[default]
    Freestyle,
    /// Exactly five win; a longer row is legal and wins nothing.
    Standard,
    /// Black needs exactly five and has forbidden moves; White wins with five or more.
    Renju,
}

impl Rule {
    /// Whether six or more in a row fail to win for `color`.
    pub const fn needs_exact_five(self, color: Color) -> bool {
        matches!(
            (self, color),
            (Rule::Standard, _) | (Rule::Renju, Color::Black)
        )
    }

    pub(crate) const fn wins(self, color: Color, row_length: usize) -> bool {
        row_length == 5 || (row_length > 5 && !self.needs_exact_five(color))
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Rule::Freestyle => "freestyle",
            Rule::Standard => "standard",
            Rule::Renju => "renju",
        })
    }
}

impl FromStr for Rule {
    type Err = NameError;

    fn from_str(text: &str) -> Result<Rule, NameError> {
        match text.to_ascii_lowercase().as_str() {
            "freestyle" => Ok(Rule::Freestyle),
            "standard" => Ok(Rule::Standard),
            "renju" => Ok(Rule::Renju),
            _ => Err(NameError::new("rule", text, "freestyle, standard or renju")),
        }
    }
}

/// A square board of 5 to 26 lines, or the unbounded board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Board(Option<u8>);

impl Board {
    pub const UNBOUNDED: Board = Board(None);

    /// Stones on the unbounded board have coordinates of at most this magnitude.
    pub const MAX_COORDINATE: i32 = 1_000_000;

    pub fn bounded(size: u8) -> Result<Board, NameError> {
        match size {
            5..=26 => Ok(Board(Some(size))),
            _ => Err(Board::unknown(&size.to_string())),
        }
    }

    /// The number of lines each way, or `None` for the unbounded board.
    pub const fn size(self) -> Option<u8> {
        self.0
    }

    pub fn contains(self, point: Point) -> bool {
        let range = match self.0 {
            Some(size) => 0..=i32::from(size) - 1,
            None => -Board::MAX_COORDINATE..=Board::MAX_COORDINATE,
        };
        range.contains(&point.x) && range.contains(&point.y)
    }

    /// Every cell in row order, or `None` for the unbounded board.
    pub fn cells(self) -> Option<impl Iterator<Item = Point>> {
        let size = i32::from(self.0?);
        Some((0..size).flat_map(move |y| (0..size).map(move |x| Point::new(x, y))))
    }

    /// How error messages name the board.
    pub(crate) fn describe(self) -> String {
        match self.0 {
            Some(size) => format!("the {size}x{size} board"),
            None => format!(
                "the board, whose coordinates end at ±{}",
                Board::MAX_COORDINATE
            ),
        }
    }

    fn unknown(text: &str) -> NameError {
        NameError::new("board", text, "a size from 5 to 26, or unbounded")
    }
}

impl Default for Board {
    fn default() -> Board {
        Board(Some(15))
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(size) => size.fmt(f),
            None => f.pad("unbounded"),
        }
    }
}

impl FromStr for Board {
    type Err = NameError;

    /// Reads `15`, `15x15` or `unbounded`.
    fn from_str(text: &str) -> Result<Board, NameError> {
        if text.eq_ignore_ascii_case("unbounded") {
            return Ok(Board::UNBOUNDED);
        }
        let size = match text.split_once(['x', 'X', '×']) {
            Some((width, height)) if width == height => width,
            _ => text,
        };
        Board::bounded(size.parse().map_err(|_| Board::unknown(text))?)
    }
}

/// A rule on a board. The default is freestyle on 15x15.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Game {
    pub rule: Rule,
    pub board: Board,
}
