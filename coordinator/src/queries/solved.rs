//! The graph's proved positions, page by page.

use five_game::{Color, Outcome, format_moves};
use five_protocol::Task;
use serde::Serialize;
use utoipa::ToSchema;

use crate::error::Error;
use crate::graph::{NodeId, Proof};
use crate::names::{VerdictName, cell_names, line_to};
use crate::storage::Archive;

/// The open nodes that one page may skip.
const MAX_SKIPPED: NodeId = 500_000;

#[derive(Serialize, ToSchema)]
pub struct SolvedPage {
    items: Vec<Solved>,
    /// The `from` of the next page; null after the last. A page may be short, or empty, before then.
    next: Option<u32>,
}

/// A proved position, in its canonical orientation.
#[derive(Serialize, ToSchema)]
struct Solved {
    rule: String,
    board: String,
    black: Vec<String>,
    white: Vec<String>,
    turn: String,
    /// A move list that leads to it; null if it comes after a pass.
    moves: Option<String>,
    verdict: VerdictName,
    /// The winner's move, if he is to move.
    r#move: Option<String>,
}

impl SolvedPage {
    pub fn of(archive: &Archive, from: NodeId, limit: usize) -> Result<SolvedPage, Error> {
        let end = archive.proved_limit();
        let mut ids = from..end.min(from.saturating_add(MAX_SKIPPED));
        let proved = ids.by_ref().filter(|&id| archive.is_proved(id)).take(limit);
        let items = proved.map(|id| archive.proof(id).map(Solved::of));
        Ok(SolvedPage {
            items: items.collect::<Result<_, _>>()?,
            next: Some(ids.start).filter(|&next| next < end),
        })
    }
}

impl Solved {
    fn of((task, Proof { play, .. }): (Task, Proof)) -> Solved {
        let position = &task.position;
        Solved {
            rule: position.game().rule.to_string(),
            board: position.game().board.to_string(),
            black: cell_names(position.stones(Color::Black)),
            white: cell_names(position.stones(Color::White)),
            turn: position.turn().to_string(),
            moves: line_to(position).map(|moves| format_moves(&moves)),
            verdict: Some(Outcome::Won(task.winner)).into(),
            r#move: play.map(|cell| cell.to_string()),
        }
    }
}
