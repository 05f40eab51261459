//! Positions and short ways to search them.

use std::sync::atomic::AtomicBool;

use five_game::{Color, Game, Point, Position};
use five_proof::{Certificate, CheckOptions, Checked, check};
use five_search::{Limits, MIN_MEMORY_MB, Options, Outcome, Solver, Task, Unsolved};

/// Black, to move, wins by a double three.
pub const DOUBLE_THREE: &str = "g8a1h8o1i9a15i10o14";
/// Far beyond the ants that any test sends.
pub const BALANCED: &str = "h8h9";

pub fn game(board: &str) -> Game {
    Game {
        board: board.parse().unwrap(),
        ..Game::default()
    }
}

pub fn position(board: &str, moves: &str) -> Position {
    Position::parse(game(board), moves).unwrap()
}

/// A few stones of each side close together, with either side to move. Nobody has a four.
pub fn middle_game(board: &str, seed: u64) -> Position {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut position = Position::empty(game(board));
    let corner = [4, 4, 0][random.usize(..3)];
    for _ in 0..random.usize(6..22) {
        let mut next = position.clone();
        let point = Point::new(corner + random.i32(0..7), corner + random.i32(0..7));
        if next.play(point).is_ok() && next.five_points(position.turn()).is_empty() {
            position = next;
        }
    }
    position
}

pub fn options() -> Options {
    Options {
        memory_mb: MIN_MEMORY_MB,
        ..Options::default()
    }
}

pub fn solve(solver: &mut Solver, position: &Position, ants: u64) -> Result<Certificate, Unsolved> {
    let limits = Limits::new(None, Some(ants));
    solver.solve(position, limits, &AtomicBool::new(false), &mut |_| {})
}

/// Stops the search some time after it has sent `ants`.
pub fn search(solver: &mut Solver, task: &Task, ants: u64) -> Outcome {
    let stop = AtomicBool::new(false);
    let outcome = solver.search(task, &stop, &mut |progress| {
        stop.fetch_or(progress.ants >= ants, std::sync::atomic::Ordering::Relaxed);
    });
    outcome.unwrap()
}

#[track_caller]
pub fn assert_proves(certificate: &Certificate, position: &Position, winner: Color) -> Checked {
    assert_eq!(certificate.position(), position);
    assert_eq!(certificate.winner(), winner);
    check(certificate, &CheckOptions::default())
        .unwrap_or_else(|error| panic!("{error}: {winner} in {position:?}"))
}
