//! Positions in answers.

use five_game::{Color, Game, Point, Position, format_moves};
use serde::Serialize;
use utoipa::ToSchema;

use super::spot::Tried;
use crate::error::Error;
use crate::names::VerdictName;
use crate::queries::{Answer, Verdict, View};

/// All cells are in the asker's orientation.
#[derive(Serialize, ToSchema)]
#[schema(as = Position)]
pub struct PositionBody {
    rule: String,
    board: String,
    moves: String,
    turn: String,
    finished: bool,
    /// `overline`, `double four` or `double three`, if Black's last move lost under Renju.
    foul: Option<String>,
    verdict: VerdictName,
    /// The colours that are proved unable to win.
    cannot_win: Vec<String>,
    /// The winner's move, if he is to move, or the move that holds a draw.
    r#move: Option<String>,
    /// If the loser is to move, every legal reply. If the winner is, his move and those under study.
    /// Otherwise the moves that are settled or under study.
    children: Vec<Child>,
    /// Only there, and true, if the search on the spot was left out for lack of budget.
    #[serde(skip_serializing_if = "Option::is_none")]
    ask_again: Option<bool>,
}

#[derive(Serialize, ToSchema)]
struct Child {
    r#move: String,
    verdict: VerdictName,
    cannot_win: Vec<String>,
    /// The answer to it that wins, or that holds a draw.
    answer: Option<String>,
}

impl PositionBody {
    pub fn of(position: &Position, moves: &[Point], answer: &Answer) -> PositionBody {
        let (game, finished) = (position.game(), position.outcome().is_some());
        let last = moves
            .last()
            .filter(|_| finished && position.turn() == Color::White);
        let children = (answer.children.iter()).map(|(&cell, &child)| Child::of(cell, child));
        PositionBody {
            rule: game.rule.to_string(),
            board: game.board.to_string(),
            moves: format_moves(moves),
            turn: position.turn().to_string(),
            finished,
            foul: last
                .and_then(|&last| position.foul(last))
                .map(|foul| foul.to_string()),
            verdict: answer.verdict.outcome().into(),
            cannot_win: answer.verdict.cannot_win.names(),
            r#move: answer.verdict.play.map(|cell| cell.to_string()),
            children: children.collect(),
            ask_again: None,
        }
    }

    pub fn after(self, tried: Tried) -> PositionBody {
        let ask_again = (tried == Tried::Skipped).then_some(true);
        PositionBody { ask_again, ..self }
    }
}

/// A cell that Black may not play under Renju.
#[derive(Serialize, ToSchema)]
pub struct Forbidden {
    r#move: String,
    foul: String,
    /// The lines behind the ban, for people.
    explanation: String,
}

impl Forbidden {
    /// Or, once Black has lost by one, that move.
    pub fn all(position: &Position, moves: &[Point]) -> Vec<Forbidden> {
        let cells = match position.outcome() {
            None => position.forbidden_points(),
            Some(_) => Vec::from_iter(moves.last().copied().filter(|_| moves.len() % 2 == 1)),
        };
        let explained = cells.into_iter().filter_map(|cell| {
            let ruling = position.ruling(cell)?;
            Some(Forbidden {
                r#move: cell.to_string(),
                foul: ruling.foul()?.to_string(),
                explanation: ruling.to_string(),
            })
        });
        explained.collect()
    }
}

/// Every legal move of a position, mirror images included.
#[derive(Serialize, ToSchema)]
#[schema(as = Map)]
pub struct MapBody {
    turn: String,
    /// That of the position itself.
    verdict: VerdictName,
    cannot_win: Vec<String>,
    moves: Vec<Child>,
}

impl MapBody {
    pub fn of(view: &View, game: Game, moves: &[Point]) -> Result<MapBody, Error> {
        let survey = view.survey(game, moves)?;
        let (turn, cells) = (survey.position.turn(), survey.position.legal_moves());
        let mut cells = cells.ok_or_else(|| Error::refused(five_map::MapError::Unbounded))?;
        cells.sort_unstable();
        let answer = view.whole_answer(survey)?;
        let child = |cell| {
            Child::of(
                cell,
                answer.children.get(&cell).copied().unwrap_or_default(),
            )
        };
        Ok(MapBody {
            turn: turn.to_string(),
            verdict: answer.verdict.outcome().into(),
            cannot_win: answer.verdict.cannot_win.names(),
            moves: cells.into_iter().map(child).collect(),
        })
    }
}

impl Child {
    fn of(cell: Point, verdict: Verdict) -> Child {
        Child {
            r#move: cell.to_string(),
            verdict: verdict.outcome().into(),
            cannot_win: verdict.cannot_win.names(),
            answer: verdict.play.map(|cell| cell.to_string()),
        }
    }
}
