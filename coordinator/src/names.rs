//! How the API writes verdicts, cells and lines.

use std::collections::BTreeSet;

use five_game::{Color, Map, Outcome, Point, Position};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// The side with a checked win, or that has won. In a `draw` neither can win, or the board is full.
#[derive(Clone, Copy, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = Verdict)]
pub enum VerdictName {
    Black,
    White,
    Draw,
    Unknown,
}

impl From<Option<Outcome>> for VerdictName {
    fn from(outcome: Option<Outcome>) -> VerdictName {
        match outcome {
            Some(Outcome::Won(Color::Black)) => VerdictName::Black,
            Some(Outcome::Won(Color::White)) => VerdictName::White,
            Some(Outcome::Draw) => VerdictName::Draw,
            None => VerdictName::Unknown,
        }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = Color)]
pub enum ColorName {
    Black,
    White,
}

impl From<Color> for ColorName {
    fn from(color: Color) -> ColorName {
        [ColorName::Black, ColorName::White][color as usize]
    }
}

impl From<ColorName> for Color {
    fn from(name: ColorName) -> Color {
        [Color::Black, Color::White][name as usize]
    }
}

pub fn cell_names(cells: &[Point]) -> Vec<String> {
    cells.iter().map(Point::to_string).collect()
}

pub fn step_names(steps: &[Option<Point>]) -> Vec<String> {
    let name = |step: &Option<Point>| step.map_or("pass".to_owned(), |cell| cell.to_string());
    steps.iter().map(name).collect()
}

/// Some moves that lead to a position, if taking the stones in turn does.
pub fn line_to(position: &Position) -> Option<Vec<Point>> {
    let mut sides = [Color::Black, Color::White].map(|color| position.stones(color).iter());
    let moves: Vec<Point> = (0..)
        .map_while(|ply| sides[ply % 2].next().copied())
        .collect();
    (Position::from_moves(position.game(), &moves).ok()? == *position).then_some(moves)
}

pub fn mapped(cells: Vec<Point>, map: Map) -> Vec<Point> {
    cells.into_iter().map(|cell| map.apply(cell)).collect()
}

/// Every cell, or on the unbounded board those near a stone.
pub fn replies_to_list(position: &Position) -> BTreeSet<Point> {
    const NEAR: i32 = 2;
    if let Some(cells) = position.game().board.cells() {
        return cells.collect();
    }
    let around = |stone: &Point| {
        let Point { x, y } = *stone;
        (-NEAR..=NEAR).flat_map(move |dy| (-NEAR..=NEAR).map(move |dx| Point::new(x + dx, y + dy)))
    };
    position
        .stones(Color::Black)
        .iter()
        .chain(position.stones(Color::White))
        .flat_map(around)
        .collect()
}
