//! A game or a library, with what is known about it.

use std::collections::BTreeMap;

use five_game::{Board, Color, Game, Outcome, Point, Rule};

use crate::sgf::DETAILS;
use crate::{Move, NodeId, Tree};

/// What a file stores. No rule is applied to it, so its lines need not be legal games.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Record {
    pub board: Board,
    /// `None` if the file names no rule, or an unknown one.
    pub rule: Option<Rule>,
    /// Who has Black after the last swap. Empty if unknown.
    pub black: String,
    pub white: String,
    pub result: Option<Outcome>,
    pub opening: Option<Opening>,
    /// The event, date, copyright and so on, by their names in SGF: `EV`, `DT`, `CP`.
    /// `RU` and `RE` are here where their words say more than `rule` and `result`.
    pub details: BTreeMap<&'static str, String>,
    pub tree: Tree,
}

/// The decisions of an opening that the moves do not show.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Opening {
    /// The opening rule's name, such as `swap2`.
    pub rule: String,
    /// For each swap that was made, the number of stones then on the board.
    /// The player who opens has Black until the first.
    pub swaps: Vec<usize>,
    /// The number of fifth moves to offer, whether declared or fixed before the game.
    pub declared: Option<usize>,
    /// The fifth moves in the order offered, with the one that was kept.
    pub offers: Vec<Point>,
}

impl Opening {
    pub fn new(rule: impl Into<String>) -> Opening {
        Opening {
            rule: rule.into(),
            ..Opening::default()
        }
    }
}

impl Record {
    pub fn new(board: Board) -> Record {
        Record {
            board,
            ..Record::default()
        }
    }

    /// One line of play, Black first.
    pub fn from_moves(game: Game, moves: &[Point]) -> Record {
        let mut record = Record::from_line(game.board, moves.iter().copied().map(Some));
        record.rule = Some(game.rule);
        record
    }

    /// One line of stones and passes, Black first.
    pub(crate) fn from_line(board: Board, line: impl IntoIterator<Item = Option<Point>>) -> Record {
        let mut record = Record::new(board);
        let (mut node, mut color) = (NodeId::ROOT, Color::Black);
        for point in line {
            node = record.tree.add(node, Some(Move { color, point }));
            color = color.opponent();
        }
        record
    }

    /// Sets one of `details`.
    pub fn set_detail(&mut self, name: &str, text: String) -> Result<(), String> {
        let mut names = DETAILS.into_iter().chain(["RU", "RE"]);
        let name = (names.find(|&known| known == name))
            .ok_or("a game's details go by their names in SGF, such as EV and DT")?;
        self.details.insert(name, text);
        Ok(())
    }

    /// The moves of the line that follows each node's first child.
    pub fn main_line(&self) -> Vec<Move> {
        let nodes = self.tree.main_line();
        nodes.filter_map(|node| self.tree.play(node)).collect()
    }

    /// Drops the variations, and all from the move after the first `moves` on.
    pub fn keep_main_line(&mut self, moves: usize) {
        let whole = std::mem::take(&mut self.tree);
        let (mut end, mut count) = (NodeId::ROOT, 0);
        for node in whole.main_line() {
            count += usize::from(whole.play(node).is_some());
            if count > moves {
                self.result = None;
                break;
            }
            if node != NodeId::ROOT {
                end = self.tree.add(end, whole.play(node));
            }
            *self.tree.notes_mut(end) = whole.notes(node).clone();
        }
    }

    /// The main line as a move list. `None` if it has set-up stones, a pass, or a move out of turn.
    pub fn plain_moves(&self) -> Option<Vec<Point>> {
        let mut moves = Vec::new();
        let mut turn = Color::Black;
        for node in self.tree.main_line() {
            let notes = self.tree.notes(node);
            if !notes.setup.is_empty() {
                return None;
            }
            if let Some(Move { color, point }) = self.tree.play(node) {
                moves.push(point.filter(|_| color == turn)?);
                turn = turn.opponent();
            }
            if notes.turn.is_some_and(|named| named != turn) {
                return None;
            }
        }
        Some(moves)
    }
}

/// Words that, in the name of a rule, mean Renju: it and its opening rules.
const RENJU_WORDS: [&str; 10] = [
    "renju",
    "rif",
    "yamaguchi",
    "soosyrv",
    "soosõrv",
    "soosorv",
    "taraguchi",
    "tarannikov",
    "sakata",
    "jonsson",
];

/// The rule of a number in Gomocup's protocol. Programs differ on 2.
pub(crate) fn rule_numbered(text: &str) -> Option<Rule> {
    match text {
        "0" => Some(Rule::Freestyle),
        "1" => Some(Rule::Standard),
        "4" => Some(Rule::Renju),
        _ => None,
    }
}

pub(crate) fn side_named(text: &str) -> Option<Color> {
    match text.trim().to_ascii_lowercase().as_str() {
        "b" | "black" | "1" => Some(Color::Black),
        "w" | "white" | "2" => Some(Color::White),
        _ => None,
    }
}

/// The result in SGF's words, or as a score with Black first.
pub(crate) fn result_named(text: &str) -> Option<Outcome> {
    match text.to_ascii_lowercase().replace(':', "-").as_str() {
        "0" | "draw" | "jigo" | "1/2-1/2" | "0.5-0.5" | "½-½" => Some(Outcome::Draw),
        "1-0" => Some(Outcome::Won(Color::Black)),
        "0-1" => Some(Outcome::Won(Color::White)),
        other => {
            let (side, reason) = other.split_once('+')?;
            let winner = side_named(side)?;
            match reason.trim() {
                "draw" | "d" | "jigo" => Some(Outcome::Draw),
                "void" => None,
                _ => Some(Outcome::Won(winner)),
            }
        }
    }
}

/// The rule that free text names. "Gomoku" alone names none, as it is said of two.
pub(crate) fn rule_named(text: &str) -> Option<Rule> {
    let text = text.to_lowercase().replace("free-style", "freestyle");
    let has = |word: &str| {
        text.split(|c: char| !c.is_alphabetic())
            .any(|found| found == word)
    };
    if has("caro") {
        None
    } else if RENJU_WORDS.into_iter().any(has) {
        Some(Rule::Renju)
    } else if has("freestyle") || has("fastgame") {
        Some(Rule::Freestyle)
    } else {
        has("standard").then_some(Rule::Standard)
    }
}
