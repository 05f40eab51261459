//! A campaign of fifth moves as an opening rule needs it: for each fourth move, the fifths that win.

use five_game::{Board, Color, Game, Outcome, Point, Position};
use serde::Serialize;
use utoipa::ToSchema;

use super::campaign::Campaign;
use crate::locks::locked;
use crate::names::{VerdictName, cell_names};

const FOURTH: usize = 3;

#[derive(Serialize, ToSchema)]
pub struct FourthMove {
    r#move: String,
    /// That of the position after it.
    verdict: VerdictName,
    /// The fifth moves after which Black's win is proved, without mirror images.
    winning: Vec<String>,
    /// How many of them Black may offer together: those that mirror each other about any axis count as one.
    offers: usize,
    losing: usize,
    drawn: usize,
    open: usize,
}

impl Campaign {
    /// For one of the kind `fifths`, in which each fourth move comes after its fifths.
    pub fn fourth_moves(&self) -> Vec<FourthMove> {
        let (outcomes, mut rows) = (locked(&self.progress).outcomes.clone(), Vec::new());
        let Some(positions) = self.positions() else {
            return rows;
        };
        let mut fifths: Vec<(Point, Option<Outcome>)> = Vec::new();
        for (index, outcome) in outcomes.into_iter().enumerate() {
            let (game, moves) = positions.line(index);
            if let Some(&fifth) = moves.get(FOURTH + 1) {
                fifths.push((fifth, outcome));
                continue;
            }
            let with = |side| fifths.iter().filter(move |&&(_, outcome)| outcome == side);
            let winning =
                Vec::from_iter(with(Some(Outcome::Won(Color::Black))).map(|&(cell, _)| cell));
            let board = Board::UNBOUNDED;
            let shape = Position::from_moves(Game { board, ..game }, moves);
            rows.push(FourthMove {
                r#move: moves[FOURTH].to_string(),
                verdict: outcome.into(),
                offers: shape.map_or(0, |shape| shape.distinct(winning.iter().copied()).len()),
                winning: cell_names(&winning),
                losing: with(Some(Outcome::Won(Color::White))).count(),
                drawn: with(Some(Outcome::Draw)).count(),
                open: with(None).count(),
            });
            fifths.clear();
        }
        rows
    }
}
