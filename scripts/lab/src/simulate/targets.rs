//! A table of targets.

use std::path::Path;

use anyhow::{Context, Result};
use five_game::{Game, Position};
use serde::Deserialize;

#[derive(Deserialize)]
struct Row {
    rule: String,
    size: String,
    moves: String,
}

pub fn read(path: &Path) -> Result<Vec<Position>> {
    let read = || {
        let text = five_files::text(&std::fs::read(path)?).into_owned();
        let mut table = csv::ReaderBuilder::new()
            .delimiter(b'\t')
            .from_reader(text.as_bytes());
        let position = |row: csv::Result<Row>| {
            let Row { rule, size, moves } = row?;
            let game = Game {
                rule: rule.parse()?,
                board: size.parse()?,
            };
            Ok(Position::parse(game, &moves)?)
        };
        table.deserialize().map(position).collect::<Result<_>>()
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}
