//! The games of an uploaded file, for a campaign.

use std::path::Path;

use five_game::{Game, Point, Rule};
use five_records::ReadOptions;

use crate::error::Error;
use crate::http::study::records::Upload;
use crate::names::line_to;

/// The main line of each, up to its first pass or illegal move. Set-up stones come first, in turn.
pub fn lines_in(
    upload: &Upload,
    bytes: Vec<u8>,
    (rule, options): (Option<Rule>, ReadOptions),
) -> Result<Vec<(Game, Vec<Point>)>, Error> {
    let diagram = |number| Error::refused(format!("no moves lead to the diagram of game {number}"));
    let extension = Path::new(upload.name()).extension().unwrap_or_default();
    if ["tsv", "csv"]
        .iter()
        .any(|table| extension.eq_ignore_ascii_case(table))
    {
        let rows =
            five_tables::parse(&bytes).map_err(|cause| Error::refused(format!("{cause:#}")))?;
        let line = |(number, row): (usize, five_tables::Row)| {
            let (own, moves) = (
                row.position.game(),
                row.moves.or_else(|| line_to(&row.position)),
            );
            let rule = rule.unwrap_or(own.rule);
            Ok((Game { rule, ..own }, moves.ok_or_else(|| diagram(number))?))
        };
        return (1..).zip(rows).map(line).collect();
    }
    let mut lines = Vec::new();
    for (number, record) in (1..).zip(upload.games(bytes, &options)?) {
        let record = record.map_err(Error::refused)?;
        let rule = rule.or(record.rule).unwrap_or_default();
        let mut positions = record.positions(rule).map_while(Result::ok);
        let mut position = positions.next().ok_or_else(|| diagram(number))?;
        let mut moves = line_to(&position).ok_or_else(|| diagram(number))?;
        for (play, next) in record.main_line().into_iter().zip(positions) {
            match play
                .point
                .filter(|&cell| position.after(cell).as_ref() == Some(&next))
            {
                Some(cell) => moves.push(cell),
                None => break,
            }
            position = next;
        }
        lines.push((position.game(), moves));
    }
    Ok(lines)
}
