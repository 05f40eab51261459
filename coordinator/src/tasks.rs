//! Tasks, each the claim that one side wins a position, and the work that they take.

use std::time::Duration;

use five_game::{Color, Map, Point, Position, Rule};
use five_proof::MAX_PASSES;
use five_protocol::Task;

/// Bounds the recursion of every walk. No bounded board has as many cells.
pub const MAX_STONES: usize = 700;
/// What one search thread manages. It turns ants into budgets and time into ants.
pub const ANTS_PER_SECOND: f32 = 20_000.0;

pub fn ants_in(time: Duration) -> u64 {
    (time.as_secs_f32() * ANTS_PER_SECOND) as u64
}

/// About the CPU seconds that they took.
pub fn seconds_of(ants: u64) -> f64 {
    ants as f64 / f64::from(ANTS_PER_SECOND)
}

pub fn goal(position: &Position, winner: Color) -> Task {
    Task {
        position: position.clone(),
        winner,
        passes: 0,
    }
}

/// `task` as the graph keeps it, and the map from its frame to the node's.
pub fn canonical(task: &Task) -> (Task, Map) {
    let (position, map) = task.position.canonical();
    (Task { position, ..*task }, map)
}

/// The task after a move or the loser's pass, if there is such a task.
pub fn advanced(task: &Task, step: Option<Point>) -> Option<Task> {
    let mut next = task.clone();
    match step {
        Some(point) => next.position.play(point).ok()?,
        None if task.position.turn() == task.winner || task.passes >= MAX_PASSES => return None,
        None => {
            next.position.pass();
            next.passes += u8::from(!is_pass_free(task));
        }
    }
    (next.position.outcome().is_none() && next.position.stone_count() < MAX_STONES).then_some(next)
}

/// Only freestyle lets a certificate leave the pass out. Under the other rules the pass against the
/// first stone is therefore proved like any reply, and not counted.
fn is_pass_free(task: &Task) -> bool {
    let game = task.position.game();
    game.rule != Rule::Freestyle
        && game.board.size().is_some()
        && task.position.stones(task.winner).len() < 2
}

/// The budget of a position's next search, after one that had `last`. All earlier ones together
/// cost a third of it.
pub fn next_budget(last: Duration) -> Duration {
    const FIRST: Duration = Duration::from_millis(50);
    (last * 4).max(FIRST)
}
