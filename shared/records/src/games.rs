//! Telling a file's format, and going through its games.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use five_game::{Board, parse_moves};

use crate::limits::{MAX_FILE_MB, MAX_PREAMBLE};
use crate::pasted::{self, ccgc, pgn};
use crate::{CodePage, Format, ReadError, Record};
use crate::{piskvork, pos, renlib, rif, sgf, text, unread, yixin};

const MAX_FILE_BYTES: u64 = (MAX_FILE_MB as u64) << 20;

/// What to take where a file does not say.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// For a .rec file, a move list, RIF XML, and SGF without `SZ`.
    pub board: Option<Board>,
    /// For text that is not Unicode. It overrides both the file's word and the guess.
    pub code_page: Option<CodePage>,
}

type Records = Box<dyn Iterator<Item = Result<Record, ReadError>> + Send>;

/// The games of one file, each built when it is asked for.
pub struct Games {
    name: String,
    format: Format,
    records: Records,
    taken: usize,
}

impl Games {
    pub fn open(path: &Path, options: &ReadOptions) -> Result<Games, ReadError> {
        let name = path.to_string_lossy();
        let file = File::open(path).map_err(|cause| ReadError::new(cause).in_file(&name))?;
        match file.metadata() {
            Ok(metadata) if metadata.len() > MAX_FILE_BYTES => Err(too_large().in_file(&name)),
            _ => Games::read(file, &name, options),
        }
    }

    /// `name` is for messages, and its extension for the formats that have no signature.
    pub fn read(input: impl Read, name: &str, options: &ReadOptions) -> Result<Games, ReadError> {
        let mut bytes = Vec::new();
        let outcome = input.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes);
        outcome.map_err(|cause| ReadError::new(cause).in_file(name))?;
        Games::from_bytes(bytes, name, options)
    }

    pub fn from_bytes(
        bytes: Vec<u8>,
        name: &str,
        options: &ReadOptions,
    ) -> Result<Games, ReadError> {
        let (format, records) = start(bytes, name, options).map_err(|error| error.in_file(name))?;
        Ok(Games {
            name: name.to_owned(),
            format,
            records,
            taken: 0,
        })
    }

    pub fn format(&self) -> Format {
        self.format
    }

    /// Whether the games after a bad one can still be read. Nothing can be told of what follows broken SGF.
    pub fn outlasts_errors(&self) -> bool {
        self.format != Format::Sgf
    }

    /// The file's game of this number, counted from 1, if it has not been passed yet.
    pub fn pick(&mut self, number: usize) -> Result<Record, ReadError> {
        let mut failure = None;
        while self.taken < number {
            match self.next() {
                Some(game) if self.taken == number => return game,
                Some(game) => failure = game.err(),
                None => break,
            }
        }
        let failure = failure.filter(|_| !self.outlasts_errors());
        Err(failure.unwrap_or_else(|| {
            let cause = match (number, self.taken) {
                (0, _) => "games are counted from 1".into(),
                (_, taken) if taken >= number => format!("game {number} has been passed"),
                (_, taken) => format!("there is no game {number}: the file holds {taken}"),
            };
            ReadError::new(cause).in_file(&self.name)
        }))
    }
}

impl Iterator for Games {
    type Item = Result<Record, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        let game = self.records.next()?;
        self.taken += 1;
        Some(game.map_err(|error| error.in_file(&self.name)))
    }
}

impl Record {
    /// The one game in typed or pasted text, in any form that a text file may have. Blank text is
    /// the empty board. `board` is for text that names none.
    pub fn from_text(text: &str, board: Option<Board>) -> Result<Record, String> {
        let plain = board.unwrap_or_default();
        if text.trim().is_empty() {
            return Ok(Record::new(plain));
        }
        // Anyone may send text, and a few bytes of a database can ask for much work.
        if yixin::recognises(text.as_bytes(), false) {
            return Err("this is a Yixin database, and no text: give it as a file".into());
        }
        let options = ReadOptions {
            board,
            code_page: None,
        };
        let has_lines = text.trim().contains(['\n', '\r']);
        let in_words = |error: ReadError| match parse_moves(text, plain) {
            // One line alone is no title, but moves with a slip.
            Err(cause) if error == ReadError::no_game() && !has_lines => cause.to_string(),
            _ => error.in_words(has_lines),
        };
        let (_, mut records) = start(text.into(), "", &options).map_err(in_words)?;
        match (records.next(), records.next()) {
            (Some(record), None) => record.map_err(in_words),
            _ => Err("the text holds several games: save it as a file".into()),
        }
    }
}

/// Whether text holds a link, whose slashes are not those of a path.
pub fn has_link(text: &str) -> bool {
    let mut words = text.split_whitespace();
    words.any(|word| pasted::link::find(word).is_some())
}

/// Content decides where it can, and else the extension.
fn start(
    bytes: Vec<u8>,
    name: &str,
    options: &ReadOptions,
) -> Result<(Format, Records), ReadError> {
    let named = Format::of_path(Path::new(name));
    let single = |format, record| Ok((format, Box::new(std::iter::once(Ok(record))) as Records));
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(too_large());
    }
    if renlib::recognises(&bytes, named == Some(Format::RenLib)) {
        return single(Format::RenLib, renlib::read(&bytes, options)?);
    }
    if yixin::recognises(&bytes, named == Some(Format::Yixin)) {
        return Ok((Format::Yixin, Box::new(yixin::read(bytes, options)?)));
    }
    let text = text::normalise(&bytes);
    if named == Some(Format::Pos) {
        // Some programs save a move list under this extension.
        return match pasted::read(&text, options) {
            Ok(record) => single(Format::MoveList, record),
            Err(_) => single(Format::Pos, pos::read(&bytes)?),
        };
    }
    drop(bytes);
    if text.trim_ascii().is_empty() {
        return Err(ReadError::new("the file is empty"));
    }
    let head = &text[..text.len().min(MAX_PREAMBLE)];
    let refusal = unread::by_content(head, name);
    let starts = [
        (sgf::find_start(head), Format::Sgf),
        (rif::find_start(head), Format::Rif),
        (piskvork::find_header(head), Format::Psq),
        (pgn::find_start(head), Format::Pgn),
        (ccgc::find_start(head), Format::Ccgc),
    ];
    let found = starts
        .into_iter()
        .filter_map(|(start, format)| Some((start?, format)));
    let missing = |what| Err(ReadError::at_line(1, format_args!("expected {what}")));
    let found = found.min_by_key(|&(start, _)| start);
    // Binary data may hold a text format's first bytes by chance.
    if let Some(refusal) = refusal.filter(|_| found.is_none() || head.contains(&0)) {
        return Err(refusal);
    }
    match (found, named) {
        (Some((_, Format::Pgn)), _) => Ok((Format::Pgn, Box::new(pgn::read(&text, options)))),
        (Some((_, Format::Ccgc)), _) => Ok((Format::Ccgc, Box::new(ccgc::read(&text, options)))),
        (Some((_, Format::Sgf)), _) => Ok((Format::Sgf, Box::new(sgf::Trees::new(text, options)?))),
        (Some((_, Format::Rif)), _) => Ok((Format::Rif, Box::new(rif::read(&text, options)?))),
        (Some(_), _) => single(Format::Psq, piskvork::read_psq(&text, options)?),
        (None, Some(Format::Rec)) => single(Format::Rec, piskvork::read_rec(&text, options)?),
        (None, Some(Format::Sgf)) => missing("an SGF game, which starts with `(;`"),
        (None, Some(Format::Rif)) => missing("the `<database>` of RIF XML"),
        (None, Some(Format::Psq)) => missing(piskvork::HEADER_WANTED),
        (None, Some(Format::RenLib)) => Err(ReadError::at_offset(0, "expected RenLib's header")),
        (None, _) => match pasted::read(&text, options) {
            Ok(record) => single(Format::MoveList, record),
            Err(error) => Err(unread::by_name(name).unwrap_or(error)),
        },
    }
}

fn too_large() -> ReadError {
    ReadError::new(format_args!(
        "a file of games may have at most {MAX_FILE_MB} MB"
    ))
}
