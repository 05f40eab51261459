//! A map as text.

use five_game::{Color, Point};
use five_map::MoveMap;

use crate::game::diagram;

const KEY: &str = "X is black, O white; W wins, - loses, ? is open";
/// More moves of one kind are not named below the board.
const MAX_NAMED: usize = 12;

pub fn draw(map: &MoveMap) -> String {
    let (position, mover) = (map.position(), map.position().turn());
    let sign = |cell| match (position.at(cell), map.get(cell)) {
        (Some(Color::Black), _) => " X ",
        (Some(Color::White), _) => " O ",
        (None, None) => " ! ",
        (None, Some(None)) => " ? ",
        (None, Some(Some(mark))) if mark.winner == mover => " W ",
        (None, Some(Some(_))) => " - ",
    };
    let board = diagram::grid(position.game().board, |cell| sign(cell).to_owned());
    let forbidden = if board.contains('!') {
        ", ! forbidden"
    } else {
        ""
    };
    let mut lines = vec![
        board,
        format!("{KEY}{forbidden}"),
        format!("{mover} to move: {}", counts(map)),
    ];
    for (kind, winner) in [("won", Some(mover)), ("open", None)] {
        let moves = map
            .moves()
            .filter(|(_, mark)| mark.map(|mark| mark.winner) == winner);
        let names: Vec<String> = moves.map(|(cell, _)| Point::to_string(&cell)).collect();
        if (1..=MAX_NAMED).contains(&names.len()) {
            lines.push(format!("{kind}: {}", names.join(" ")));
        }
    }
    lines.join("\n")
}

pub fn counts(map: &MoveMap) -> String {
    let mover = map.position().turn();
    let [won, lost, open] =
        [Some(mover), Some(mover.opponent()), None].map(|winner| map.count(winner));
    format!("{won} won, {lost} lost, {open} open")
}
