//! How each reply to a target stands.

use five_game::{Color, Point, Position};
use five_protocol::Task;
use serde::Serialize;
use utoipa::ToSchema;

use super::standing::Standing;
use crate::estimates::{Choice, Colony};
use crate::names::{cell_names, replies_to_list};
use crate::scheduler::state::Scheduler;
use crate::scheduler::targets::Target;
use crate::tasks::goal;

/// Each legal reply is in one list. On the unbounded board they are those near the stones.
#[derive(Default, Serialize, ToSchema)]
pub struct Replies {
    proved: Vec<String>,
    /// Those outside the zone of a proved threat, which answers them.
    covered: Vec<String>,
    /// Those with a job or a check running below them.
    working: Vec<String>,
    open: Vec<String>,
}

impl Replies {
    pub fn of(scheduler: &Scheduler, target: &Target) -> Replies {
        let standing = Standing::at(scheduler, &target.position, Some(target));
        let Some(winner) = standing.favourite else {
            return Replies::default();
        };
        let mut task = goal(&target.position, winner);
        let is_played = standing
            .best
            .is_none_or(|cell| task.position.play(cell).is_ok());
        if !is_played || task.position.turn() == winner || task.position.outcome().is_some() {
            return Replies::default();
        }
        let cells = legal_replies(&task.position);
        match standing.winner {
            Some(_) => Replies {
                proved: cell_names(&cells),
                ..Replies::default()
            },
            None => Replies::sorted(&scheduler.colony, &task, cells).unwrap_or_default(),
        }
    }

    fn sorted(colony: &Colony, task: &Task, cells: Vec<Point>) -> Option<Replies> {
        let (id, to_node) = colony.graph().find(task)?;
        let (node, zone) = (colony.node(id), colony.graph().open_replies(id));
        let symmetries = node.position().symmetries();
        let mut replies = Replies::default();
        for cell in cells {
            let images: Vec<Point> = symmetries
                .iter()
                .map(|map| map.apply(to_node.apply(cell)))
                .collect();
            let edge = colony.choices(id).find(|edge| edge.is_among(&images));
            let is_outside = |zone: &Vec<Point>| !zone.contains(&to_node.apply(cell));
            let list = match edge {
                Some(Choice { child, .. }) if colony.is_proved(child) => &mut replies.proved,
                _ if zone.as_ref().is_some_and(is_outside) => &mut replies.covered,
                Some(Choice { child, .. }) if colony[child].is_busy() => &mut replies.working,
                _ => &mut replies.open,
            };
            list.push(cell.to_string());
        }
        Some(replies)
    }
}

fn legal_replies(position: &Position) -> Vec<Point> {
    let forbidden = match position.turn() {
        Color::Black => position.forbidden_points(),
        Color::White => Vec::new(),
    };
    let is_legal = |cell: &Point| position.at(*cell).is_none() && !forbidden.contains(cell);
    replies_to_list(position)
        .into_iter()
        .filter(is_legal)
        .collect()
}
