//! Positions in requests.

use std::fmt::Display;
use std::str::FromStr;

use five_game::{Board, Game, Point, Position};
use five_opening::Opening;
use five_records::Record;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::problem::Problem;
use crate::tasks::MAX_STONES;

/// What is missing or empty has its default.
#[derive(Default, Deserialize, IntoParams, ToSchema)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct PositionName {
    /// `freestyle` (the default), `standard` or `renju`.
    #[param(example = "freestyle")]
    #[schema(example = "freestyle")]
    pub rule: Option<String>,
    /// A size from 5 to 26 (15 by default), or `unbounded`.
    #[param(value_type = Option<String>, example = "15")]
    pub board: Option<BoardName>,
    /// A move list, Black first, or a link that holds one.
    #[param(example = "h8h9i9")]
    #[schema(example = "h8h9i9")]
    pub moves: Option<String>,
}

/// A position, for a route that may search it.
#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Question {
    /// `freestyle` (the default), `standard` or `renju`.
    #[param(example = "freestyle")]
    rule: Option<String>,
    /// A size from 5 to 26 (15 by default), or `unbounded`.
    #[param(value_type = Option<String>, example = "15")]
    board: Option<BoardName>,
    /// A move list, Black first, or a link that holds one.
    #[param(example = "h8h9i9")]
    moves: Option<String>,
    /// With false, only what is stored is told. By default a short search is tried where nothing is.
    search: Option<bool>,
}

impl Question {
    /// With whether it may be searched.
    pub fn split(self) -> (PositionName, bool) {
        let Question {
            rule,
            board,
            moves,
            search,
        } = self;
        (PositionName { rule, board, moves }, search != Some(false))
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(
    untagged,
    expecting = "the board is a size from 5 to 26, or `unbounded`"
)]
pub enum BoardName {
    Word(String),
    Size(u8),
}

/// `None` for what is missing or empty.
pub fn named<T: FromStr<Err: Display>>(name: Option<&str>) -> Result<Option<T>, Problem> {
    let name = name.filter(|name| !name.is_empty());
    name.map(str::parse)
        .transpose()
        .map_err(Problem::bad_request)
}

impl PositionName {
    pub fn game(&self) -> Result<Game, Problem> {
        let board = self.board.as_ref().map(|board| match board {
            BoardName::Word(word) => word.clone(),
            BoardName::Size(size) => size.to_string(),
        });
        let default = Game::default();
        Ok(Game {
            rule: named(self.rule.as_deref())?.unwrap_or(default.rule),
            board: named(board.as_deref())?.unwrap_or(default.board),
        })
    }

    pub fn parse(&self) -> Result<(Position, Vec<Point>), Problem> {
        let mut game = self.game()?;
        let record = Record::from_text(self.moves.as_deref().unwrap_or(""), Some(game.board))
            .map_err(Problem::bad_request)?;
        game.rule = named(self.rule.as_deref())?
            .or(record.rule)
            .unwrap_or(game.rule);
        if record.board != game.board {
            let cause = format!("the moves are on board {0}: add board={0}", record.board);
            return Err(Problem::bad_request(cause));
        }
        let moves = (record.plain_moves())
            .ok_or_else(|| Problem::bad_request("`moves` holds no passes or set-up stones"))?;
        let position = Position::from_moves(game, &moves).map_err(Problem::bad_request)?;
        Ok((position, moves))
    }

    /// For work that grows faster than the move list.
    pub fn parse_short(&self) -> Result<(Position, Vec<Point>), Problem> {
        let parsed = self.parse()?;
        match parsed.1.len() <= MAX_STONES {
            true => Ok(parsed),
            false => Err(Problem::bad_request(format!(
                "this route takes at most {MAX_STONES} moves"
            ))),
        }
    }
}

pub fn opening_name(board: Board, moves: &[Point]) -> Option<String> {
    Opening::of_moves(board, moves).map(|opening| format!("{opening} {}", opening.kanji()))
}
