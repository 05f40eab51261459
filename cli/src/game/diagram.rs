//! The board as text.

use five_game::{Board, Color, Point};
use five_opening::Referee;

pub const KEY: &str = "X is black, O white, ? an offered fifth move, and ! forbidden to black.";

/// Draws the board, with the last move in brackets.
pub fn draw(referee: &Referee) -> String {
    let position = referee.position();
    let is_offering = referee.moves().len() < 5;
    let shows_fouls = position.turn() == Color::Black && referee.ending().is_none();
    let mark = |point| match position.at(point) {
        Some(Color::Black) => 'X',
        Some(Color::White) => 'O',
        None if is_offering && referee.offers().contains(&point) => '?',
        None if shows_fouls && position.is_forbidden(point) => '!',
        None => '.',
    };
    let cell = |point| match referee.moves().last() == Some(&point) {
        true => format!("({})", mark(point)),
        false => format!(" {} ", mark(point)),
    };
    grid(position.game().board, cell)
}

/// The board with its coordinates. `cell` gives three characters for each.
pub fn grid(board: Board, cell: impl Fn(Point) -> String) -> String {
    let (size, mut text) = (board.size().unwrap_or(0), String::new());
    for y in (0..size.into()).rev() {
        let cells: String = (0..size.into()).map(|x| cell(Point::new(x, y))).collect();
        text += &format!("{:>2} {}\n", y + 1, cells.trim_end());
    }
    let letters = ('a'..='z').take(size.into());
    text + "  "
        + &letters
            .map(|letter| format!("  {letter}"))
            .collect::<String>()
}
