//! Tables of positions, for benchmarks and simulations. docs/benchmark.md gives their columns.

mod sheet;

use std::fs;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use five_game::{Game, Outcome, Point, Position, parse_cells, parse_moves};

use self::sheet::{Record, Sheet};

const GAME_COLUMNS: &[&str] = &["rule", "size", "moves"];
const DIAGRAM_COLUMNS: &[&str] = &["rule", "size", "black", "white", "turn"];

pub struct Row {
    pub id: String,
    pub class: Option<String>,
    /// The table's claim, which the search is not told.
    pub outcome: Option<Outcome>,
    /// `None` for a diagram.
    pub moves: Option<Vec<Point>>,
    pub position: Position,
}

impl Row {
    pub fn is_in(&self, class: &str) -> bool {
        let own = self.class.as_deref();
        own.is_some_and(|own| own.eq_ignore_ascii_case(class.trim()))
    }
}

/// The path `-` is standard input.
pub fn read(path: &Path) -> Result<Vec<Row>> {
    let read = || {
        let mut bytes = Vec::new();
        if path == Path::new("-") {
            io::stdin().read_to_end(&mut bytes)?;
        } else {
            bytes = fs::read(path)?;
        }
        parse(&bytes)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

pub fn parse(bytes: &[u8]) -> Result<Vec<Row>> {
    let sheet = Sheet::parse(bytes, &[GAME_COLUMNS, DIAGRAM_COLUMNS])?;
    ensure!(
        !sheet.records.is_empty(),
        "there is no row below the header"
    );
    let row = |(number, record): (usize, &Record)| {
        parse_row(&sheet, record, number).with_context(|| format!("line {}", record.line))
    };
    (1..).zip(&sheet.records).map(row).collect()
}

fn parse_row(sheet: &Sheet, record: &Record, number: usize) -> Result<Row> {
    let required = |name| -> Result<&str> {
        let cell = record.cell(sheet.column(name)?);
        cell.with_context(|| format!("the row ends before the column `{name}`"))
    };
    let optional = |name| -> Result<Option<&str>> {
        let cell = record.cell(sheet.column(name)?);
        Ok(cell.filter(|cell| !is_blank(cell)))
    };
    let game = Game {
        rule: required("rule")?.parse()?,
        board: without_zero_decimals(required("size")?).parse()?,
    };
    // Beside moves, `black` and `white` may well be the players' names.
    let is_diagram = !sheet.has("moves")
        || (sheet.has("turn")
            && optional("moves")?.is_none()
            && optional("black")?.or(optional("white")?).is_some());
    let (moves, position) = if is_diagram {
        let stones = |name| {
            parse_cells(required(name)?, game.board).with_context(|| format!("the column `{name}`"))
        };
        let (black, white) = (stones("black")?, stones("white")?);
        let turn = required("turn")?.parse().context("the column `turn`")?;
        (None, Position::from_stones(game, &black, &white, turn)?)
    } else {
        let moves = parse_moves(required("moves")?, game.board)?;
        let position = Position::from_moves(game, &moves)?;
        (Some(moves), position)
    };
    let class_column = if sheet.has("class") { "class" } else { "kind" };
    let outcome = optional("winner")?.map(|name| match name.eq_ignore_ascii_case("draw") {
        true => Ok(Outcome::Draw),
        false => name.parse().map(Outcome::Won),
    });
    Ok(Row {
        id: optional("id")?.map_or(format!("row-{number}"), one_line),
        class: optional(class_column)?.map(one_line),
        outcome: outcome.transpose().context("the column `winner`")?,
        moves,
        position,
    })
}

fn is_blank(cell: &str) -> bool {
    let marks = ["", "-", "?", "na", "n/a", "#n/a", "nan", "null"];
    marks.iter().any(|mark| mark.eq_ignore_ascii_case(cell))
}

/// Spreadsheets and data frames write 15 as `15.0` or `15,00`.
fn without_zero_decimals(number: &str) -> &str {
    match number.split_once(['.', ',']) {
        Some((whole, decimals)) if decimals.bytes().all(|digit| digit == b'0') => whole,
        _ => number,
    }
}

fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}
