//! The review of many files, and of all their games.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use five_files::printable;
use five_game::{Color, Game};
use five_records::{Format, Record};
use five_review::Review;
use serde_json::{Value, json};
use walkdir::WalkDir;

use super::report::to_json;
use crate::args::GameArgs;
use crate::record_file::{FileArgs, with_overrides};

const TABLES: [&str; 2] = ["tsv", "csv"];

/// One game of a file, or why the file has no such.
pub struct Entry {
    pub file: PathBuf,
    /// From 1. `None` if the whole file is unreadable.
    pub number: Option<usize>,
    pub record: Result<Record>,
}

#[derive(Default)]
pub struct Summary {
    games: usize,
    pub unreadable: usize,
    /// The games with a move that provably lost, by Black and by White.
    lost: [usize; 2],
    /// Those of them in which the position before that move is known.
    exact: usize,
    missed_wins: usize,
    positions: usize,
    unknown: usize,
}

pub fn is_table(path: &Path) -> bool {
    (path.extension()).is_some_and(|ending| {
        TABLES
            .iter()
            .any(|table| ending.eq_ignore_ascii_case(table))
    })
}

/// Of a folder, the files with the ending of a game file, at any depth.
pub fn files_in(words: &[OsString]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in words.iter().map(Path::new) {
        if !path.is_dir() {
            files.push(path.to_owned());
            continue;
        }
        let before = files.len();
        for entry in WalkDir::new(path).sort_by_file_name() {
            let file = entry
                .with_context(|| format!("cannot read {}", path.display()))?
                .into_path();
            files.extend((Format::of_path(&file).is_some() && !file.is_dir()).then_some(file));
        }
        ensure!(
            files.len() > before,
            "{} has no file of games",
            path.display()
        );
    }
    Ok(files)
}

pub fn entries_of(file: &Path, args: &FileArgs, game: &GameArgs) -> Vec<Entry> {
    let read = || -> Result<Vec<Result<Record>>> {
        if is_table(file) {
            let record = |row: five_tables::Row| {
                let moves = row.moves.context("it is a diagram, and has no moves")?;
                Ok(Record::from_moves(row.position.game(), &moves))
            };
            return Ok(five_tables::read(file)?.into_iter().map(record).collect());
        }
        Ok(args.games(file, game)?.map(|record| Ok(record?)).collect())
    };
    let entry = |number, record: Result<Record>| Entry {
        file: file.to_owned(),
        number,
        record: record.and_then(|record| with_overrides(record, file, game)),
    };
    match read() {
        Ok(records) => (1..)
            .zip(records)
            .map(|(number, record)| entry(Some(number), record))
            .collect(),
        Err(cause) => vec![entry(None, Err(cause))],
    }
}

impl Entry {
    pub fn name(&self) -> String {
        let number = self
            .number
            .map_or(String::new(), |number| format!(", game {number}"));
        printable(format_args!("{}{number}", self.file.display()))
    }
}

pub fn line(name: &str, record: &Record, review: &Review) -> String {
    let players = match record.black.is_empty() && record.white.is_empty() {
        true => String::new(),
        false => printable(format_args!(" ({} - {})", record.black, record.white)),
    };
    let missed = match missed_wins(review) {
        0 => String::new(),
        count => format!("; wins missed: {count}"),
    };
    format!("{name}{players}: {}{missed}", review.summary())
}

pub fn entry_json(
    file: &Path,
    number: Option<usize>,
    reviewed: Result<(&Review, Game), String>,
) -> Value {
    let mut value = reviewed.map_or_else(
        |cause| json!({"error": cause}),
        |(review, game)| to_json(review, game),
    );
    (value["file"], value["game"]) = (json!(file.to_string_lossy()), json!(number));
    value
}

fn missed_wins(review: &Review) -> usize {
    review
        .mistakes
        .iter()
        .filter(|mistake| mistake.miss.is_some())
        .count()
}

impl Summary {
    pub fn add(&mut self, review: &Review) {
        self.games += 1;
        if let Some(loss) = review.first_loss() {
            self.lost[usize::from(loss.play.color == Color::White)] += 1;
            self.exact += usize::from(!loss.at_the_latest);
        }
        self.missed_wins += missed_wins(review);
        self.positions += review.standings.len();
        self.unknown += review.unknown();
    }

    pub fn describe(&self) -> String {
        let Summary {
            games,
            unreadable,
            lost: [black, white],
            exact,
            missed_wins,
            positions,
            unknown,
        } = self;
        format!(
            "games reviewed: {games}; unreadable: {unreadable}\n\
            first proved loss: by black in {black}, by white in {white}; known to the very move in {exact}\n\
            wins missed: {missed_wins}\n\
            unknown positions: {unknown} of {positions}"
        )
    }

    pub fn to_json(&self) -> Value {
        json!({
            "games": self.games,
            "unreadable": self.unreadable,
            "lost_by_black": self.lost[0],
            "lost_by_white": self.lost[1],
            "exact_losses": self.exact,
            "missed_wins": self.missed_wins,
            "positions": self.positions,
            "unknown": self.unknown,
        })
    }
}
