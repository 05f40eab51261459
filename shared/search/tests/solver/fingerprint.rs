//! Pins what the search does. A change that only moves code or makes it faster keeps these counts;
//! any other gives the new ones in its commit.

use five_game::{Game, Position};
use five_search::Solver;

use crate::common::{options, solve};

/// The moves made and the ants sent, with at most `ants`.
fn counts(rule: &str, board: &str, moves: &str, ants: u64) -> (u64, u64) {
    let game = Game {
        rule: rule.parse().unwrap(),
        board: board.parse().unwrap(),
    };
    let mut solver = Solver::new(options());
    let _ = solve(&mut solver, &Position::parse(game, moves).unwrap(), ants);
    (solver.nodes(), solver.ants())
}

#[test]
fn the_search_makes_the_same_moves_as_before() {
    let found = [
        counts("freestyle", "15", "h8a1", 20_000),
        counts("freestyle", "15", "h8h9i9g7j8i7", 20_000),
        counts("freestyle", "20", "j10k11", 3000),
        counts("freestyle", "unbounded", "h8h9i9g7", 3000),
        counts("standard", "15", "h8i9i7g7", 10_000),
        counts("renju", "15", "h8h9i9g7", 10_000),
        counts("renju", "15", "h8i9f6", 10_000),
    ];
    let pinned = [
        (3002995, 10312),
        (42651, 292),
        (269246, 3000),
        (498754, 3000),
        (129672, 599),
        (2192994, 10000),
        (2050176, 10000),
    ];
    assert_eq!(found, pinned);
}
