//! Positions in answers.

use five_game::{Color, Point, Position, format_moves};
use serde::Serialize;
use utoipa::ToSchema;

use crate::names::VerdictName;
use crate::queries::Answer;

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
    /// The winner's move, if he is to move.
    r#move: Option<String>,
    /// If the loser is to move, every legal reply; else the winning move and those under study.
    children: Vec<Child>,
}

#[derive(Serialize, ToSchema)]
struct Child {
    r#move: String,
    verdict: VerdictName,
    /// The winner's answer to this reply.
    answer: Option<String>,
}

impl PositionBody {
    pub fn of(position: &Position, moves: &[Point], answer: &Answer) -> PositionBody {
        let (game, finished) = (position.game(), position.outcome().is_some());
        let last = moves
            .last()
            .filter(|_| finished && position.turn() == Color::White);
        let name = |cell: Option<Point>| cell.map(|cell| cell.to_string());
        let children = answer.children.iter().map(|(cell, child)| Child {
            r#move: cell.to_string(),
            verdict: child.winner.into(),
            answer: name(child.play),
        });
        PositionBody {
            rule: game.rule.to_string(),
            board: game.board.to_string(),
            moves: format_moves(moves),
            turn: position.turn().to_string(),
            finished,
            foul: last
                .and_then(|&last| position.foul(last))
                .map(|foul| foul.to_string()),
            verdict: answer.verdict.winner.into(),
            r#move: name(answer.verdict.play),
            children: children.collect(),
        }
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
