//! Players' files, wherever a command takes one.

use std::ffi::OsStr;
use std::io;
use std::num::NonZero;
use std::path::Path;

use anyhow::{Error, Result, anyhow, ensure};
use five_game::{Board, Game, Rule};
use five_records::{CodePage, Format, Games, LineError, ReadOptions, Record, has_link};

use crate::args::GameArgs;
use crate::console;

#[derive(clap::Args)]
pub struct FileArgs {
    /// Which game of a file that holds several, from 1
    #[arg(long = "game", value_name = "N")]
    pub number: Option<NonZero<usize>>,
    /// The code page of a file that is not in Unicode, such as gbk or windows-1251 [default: a guess]
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<CodePage>,
}

impl FileArgs {
    pub fn options(&self, game: &GameArgs) -> ReadOptions {
        let mut options = ReadOptions::default();
        (options.board, options.code_page) = (game.board, self.encoding);
        options
    }

    /// The path `-` is standard input.
    pub fn games(&self, path: &Path, game: &GameArgs) -> Result<Games> {
        Ok(match path.to_str() {
            Some("-") => Games::read(io::stdin().lock(), "standard input", &self.options(game)),
            _ => Games::open(path, &self.options(game)),
        }?)
    }

    /// The game asked for, or else the first.
    pub fn pick(&self, mut games: Games, path: &Path, game: &GameArgs) -> Result<Record> {
        let record = games.pick(self.number.map_or(1, NonZero::get))?;
        if self.number.is_none() && games.next().is_some() {
            console::note(format_args!(
                "{path:?} holds more games than this first one: choose with --game N"
            ));
        }
        with_overrides(record, path, game)
    }

    /// The game that some words stand for, and its rule: a file's, or that of the text or link.
    pub fn record(&self, words: &[impl AsRef<OsStr>], game: &GameArgs) -> Result<(Record, Rule)> {
        let Game { rule, board } = game.game();
        let Some(path) = named_file(words, board) else {
            ensure!(
                self.number.is_none(),
                "--game chooses among the games of a file, and no file is named"
            );
            let words: Vec<_> = words
                .iter()
                .map(|word| word.as_ref().to_string_lossy())
                .collect();
            let record = Record::from_text(&words.join(" "), game.board).map_err(Error::msg)?;
            let record = with_overrides(record, Path::new(&*words.join(" ")), game)?;
            let rule = record.rule.unwrap_or(rule);
            return Ok((record, rule));
        };
        let record = self.pick(self.games(path, game)?, path, game)?;
        if record.rule.is_none() {
            console::note(format_args!(
                "{path:?} names no known rule, so it is taken as {rule}: choose with --rule"
            ));
        }
        let rule = record.rule.unwrap_or(rule);
        Ok((record, rule))
    }
}

/// A word that reads as moves is moves, whatever files there are.
pub fn named_file(words: &[impl AsRef<OsStr>], board: Board) -> Option<&Path> {
    let [word] = words else {
        return None;
    };
    let (path, text) = (Path::new(word), word.as_ref().to_string_lossy());
    let is_pasted = has_link(&text) || text.contains('\n');
    let looks_so = text.contains(std::path::is_separator) || Format::of_path(path).is_some();
    let is_path = text == "-" || looks_so && !is_pasted || path.exists();
    (is_path && Record::from_text(&text, Some(board)).is_err()).then_some(path)
}

/// `--rule` overrides the file. `--board` cannot, as cells are counted from the top.
pub fn with_overrides(mut record: Record, path: &Path, game: &GameArgs) -> Result<Record> {
    let board = game.board.unwrap_or(record.board);
    ensure!(
        board == record.board,
        "--board is {board}, but {path:?} is on board {}",
        record.board
    );
    record.rule = game.rule.or(record.rule);
    Ok(record)
}

/// Names the file, if the words name one, and the way round an illegal move in it.
pub fn line_error(cause: LineError, words: &[impl AsRef<OsStr>], board: Board) -> anyhow::Error {
    match named_file(words, board) {
        Some(path) => anyhow!("{}: {cause}; --move N stops after N moves", path.display()),
        None => cause.into(),
    }
}
