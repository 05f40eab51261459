//! The kinds of file, and writing a record as one.

use std::fmt;
use std::path::Path;

use five_game::{Board, Point};

use crate::error::excerpt;
use crate::{CodePage, Record, WriteError, piskvork, renlib, sgf};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    Sgf,
    RenLib,
    /// The database of Yixin-Board and Rapfi.
    Yixin,
    Psq,
    Rec,
    Pos,
    /// The XML of renju.net or of Renju Offline.
    Rif,
    /// PlayOK's game text.
    Pgn,
    /// The record of China's computer games contests.
    Ccgc,
    /// Text such as `h8 i9 j10`, a link, or Gomocup's `BOARD`.
    MoveList,
}

const EXTENSIONS: [(&str, Format); 10] = [
    ("sgf", Format::Sgf),
    ("lib", Format::RenLib),
    ("db", Format::Yixin),
    ("psq", Format::Psq),
    ("rec", Format::Rec),
    ("pos", Format::Pos),
    ("rif", Format::Rif),
    ("xml", Format::Rif),
    ("pgn", Format::Pgn),
    ("txt", Format::MoveList),
];

impl Format {
    /// The format that a name's extension stands for, in any letter case.
    pub fn of_path(path: &Path) -> Option<Format> {
        let extension = path.extension()?;
        let known = EXTENSIONS
            .iter()
            .find(|(name, _)| extension.eq_ignore_ascii_case(name));
        known.map(|&(_, format)| format)
    }

    pub fn is_writable(self) -> bool {
        matches!(self, Format::Sgf | Format::RenLib | Format::Psq)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Format::Sgf => "SGF",
            Format::RenLib => "RenLib",
            Format::Yixin => "a Yixin database",
            Format::Psq => "psq",
            Format::Rec => "rec",
            Format::Pos => "pos",
            Format::Rif => "RIF XML",
            Format::Pgn => "PGN",
            Format::Ccgc => "C5",
            Format::MoveList => "a move list",
        })
    }
}

impl Record {
    /// The record as a file, with its text in UTF-8. Only SGF holds all: see [`Record::lost_in`].
    pub fn to_bytes(&self, format: Format) -> Result<Vec<u8>, WriteError> {
        self.to_bytes_in(format, CodePage::UTF_8)
    }

    /// The same with another code page for psq and RenLib, which cannot say that they are UTF-8.
    pub fn to_bytes_in(&self, format: Format, page: CodePage) -> Result<Vec<u8>, WriteError> {
        let size = size_of(self.board)?;
        if let Some(point) = self.points().find(|&point| !self.board.contains(point)) {
            return Err(WriteError(format!(
                "{point} is off the {size}x{size} board"
            )));
        }
        match format {
            Format::Sgf => Ok(sgf::write(self, size).into_bytes()),
            Format::RenLib => renlib::write(self, size, page),
            Format::Psq => piskvork::write(self, size, page),
            Format::Yixin => Err(WriteError(
                "a Yixin database holds positions, and no games: write SGF, RenLib or psq".into(),
            )),
            _ => Err(WriteError(format!(
                "{format} is only read: write SGF, RenLib or psq"
            ))),
        }
    }

    /// What this record has that a file of the format will not, in words.
    pub fn lost_in(&self, format: Format) -> Vec<&'static str> {
        let tree = &self.tree;
        let has_notes = |(node, _)| {
            let notes = tree.notes(node);
            !(notes.title.is_empty() && notes.comment.is_empty() && notes.labels.is_empty())
                || notes.is_marked
        };
        let has_others = |(node, _)| !tree.notes(node).others.is_empty();
        let is_psq = format == Format::Psq;
        let has_names = !self.black.is_empty() || !self.white.is_empty();
        let parts = [
            (
                "variations",
                is_psq && tree.main_line().count() < tree.node_count(),
            ),
            ("comments and labels", is_psq && tree.walk().any(has_notes)),
            ("the rule", self.rule.is_some()),
            ("the players", !is_psq && has_names),
            ("the result", self.result.is_some()),
            ("the opening's swaps and offers", self.opening.is_some()),
            ("the game's details", !self.details.is_empty()),
            ("SGF's other properties", tree.walk().any(has_others)),
        ];
        let lost = parts
            .into_iter()
            .filter(|&(_, is_lost)| is_lost && format != Format::Sgf);
        lost.map(|(name, _)| name).collect()
    }

    fn points(&self) -> impl Iterator<Item = Point> {
        let in_tree = self.tree.walk().flat_map(|(node, _)| {
            let notes = self.tree.notes(node);
            let marked = notes.setup.keys().chain(notes.labels.keys()).copied();
            marked.chain(self.tree.play(node).and_then(|play| play.point))
        });
        in_tree.chain(
            self.opening
                .iter()
                .flat_map(|opening| opening.offers.iter().copied()),
        )
    }
}

pub(crate) fn size_of(board: Board) -> Result<u8, WriteError> {
    board
        .size()
        .ok_or_else(|| WriteError("no file of games can hold the unbounded board".into()))
}

/// Every format counts rows from the top. The same sum turns a row back.
pub(crate) fn flip(size: u8, row: i32) -> i32 {
    i32::from(size) - 1 - row
}

/// The board that a file states.
pub(crate) fn stated_board(width: &str, height: &str) -> Result<Board, String> {
    let (width, height) = (width.trim(), height.trim());
    if width != height {
        let shape = excerpt(&format!("{width}x{height}"));
        return Err(format!(
            "the board is {shape}, and only square ones are supported"
        ));
    }
    let board = width
        .parse()
        .ok()
        .and_then(|size| Board::bounded(size).ok());
    board.ok_or_else(|| format!("the board's size is {}: expected 5 to 26", excerpt(width)))
}
