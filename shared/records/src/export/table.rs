//! Proved positions as a table that `five bench` reads.

use std::fmt::{self, Display};

use five_game::{Color, Map, Outcome, Point};

use super::{Verdict, Verdicts};
use crate::order;
use crate::stones::Stones;

const HEADER: &str = "rule\tsize\tmoves\tblack\twhite\tturn\twinner\tmove\n";

pub fn write(verdicts: &Verdicts) -> Vec<u8> {
    let mut text = HEADER.to_owned();
    for verdict in &verdicts.proved {
        text += &row(verdict, &verdicts.start);
    }
    text.into_bytes()
}

/// Turned so that its moves begin with `start`, if they can.
fn row(verdict: &Verdict, start: &[Point]) -> String {
    let (position, winner) = (
        &verdict.position,
        Outcome::verdict_name(Some(verdict.outcome)),
    );
    let found = Stones::of(position)
        .and_then(|stones| order::find(&stones, start).or_else(|| order::find(&stones, &[])));
    let (moves, map) = found.unwrap_or((Vec::new(), Map::IDENTITY));
    let back = map.inverse();
    let turned = |cells: &[Point]| {
        cells
            .iter()
            .map(|&cell| back.apply(cell))
            .collect::<Vec<_>>()
    };
    let [black, white] = [Color::Black, Color::White].map(|color| {
        let mut stones = turned(position.stones(color));
        stones.sort_unstable();
        Cells(stones, ",")
    });
    let (moves, play) = (
        Cells(turned(&moves), ""),
        Cells(turned(verdict.play.as_slice()), ""),
    );
    let (rule, size, turn) = (position.game().rule, position.game().board, position.turn());
    format!("{rule}\t{size}\t{moves}\t{black}\t{white}\t{turn}\t{winner}\t{play}\n")
}

/// Cells, and what parts them.
struct Cells(Vec<Point>, &'static str);

impl Display for Cells {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut gap = "";
        for cell in &self.0 {
            f.write_str(std::mem::replace(&mut gap, self.1))?;
            cell.fmt(f)?;
        }
        Ok(())
    }
}
