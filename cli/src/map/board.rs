//! A map as text.

use five_game::{Color, Outcome, Point};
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
        (None, Some(Some(mark))) if mark.outcome == Outcome::Won(mover) => " W ",
        (None, Some(Some(mark))) if mark.outcome == Outcome::Draw => " = ",
        (None, Some(Some(_))) => " - ",
    };
    let board = diagram::grid(position.game().board, |cell| sign(cell).to_owned());
    let rare = [('=', ", = draws"), ('!', ", ! forbidden")].into_iter();
    let rare =
        String::from_iter(rare.filter_map(|(sign, key)| board.contains(sign).then_some(key)));
    let mut lines = vec![
        board,
        format!("{KEY}{rare}"),
        format!("{mover} to move: {}", counts(map)),
    ];
    for (kind, outcome) in [
        ("won", Some(Outcome::Won(mover))),
        ("drawn", Some(Outcome::Draw)),
        ("open", None),
    ] {
        let moves = map
            .moves()
            .filter(|(_, mark)| mark.map(|mark| mark.outcome) == outcome);
        let names: Vec<String> = moves.map(|(cell, _)| Point::to_string(&cell)).collect();
        if (1..=MAX_NAMED).contains(&names.len()) {
            lines.push(format!("{kind}: {}", names.join(" ")));
        }
    }
    lines.join("\n")
}

pub fn counts(map: &MoveMap) -> String {
    let mover = map.position().turn();
    let [won, lost] = [mover, mover.opponent()].map(|winner| map.count(Some(Outcome::Won(winner))));
    let drawn = match map.count(Some(Outcome::Draw)) {
        0 => String::new(),
        count => format!(", {count} drawn"),
    };
    format!("{won} won{drawn}, {lost} lost, {} open", map.count(None))
}
