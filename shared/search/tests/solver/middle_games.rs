//! Random middle games on every size of grid, with every part on and off.

use five_game::{Color, Point, Position};
use five_search::{Options, Outcome, Part, Solver, Task, Unsolved};

use crate::common::{
    BALANCED, DOUBLE_THREE, assert_proves, middle_game, options, position, search, solve,
};

const GAMES: u64 = 30;
const ANTS: u64 = 500;

fn proves_a_good_share(options: &Options, position_for: impl Fn(u64) -> Position) {
    let mut proved = 0;
    for position in (0..GAMES).map(position_for) {
        match solve(&mut Solver::new(options.clone()), &position, ANTS) {
            Ok(certificate) => {
                assert_proves(&certificate, &position, certificate.winner());
                proved += 1;
            }
            Err(cause) => assert!(matches!(cause, Unsolved::Limit | Unsolved::NoMoves)),
        }
    }
    assert!(proved >= GAMES / 6, "{proved} with {options:?}");
}

fn with_one_thread_and_two(board: &str) {
    for threads in [1, 2] {
        let options = Options {
            threads,
            ..options()
        };
        proves_a_good_share(&options, |seed| {
            middle_game(board, seed + 100 * threads as u64)
        });
    }
}

/// A far stone calls for the largest grid, whose nodes are so big that few fit the table.
fn with_a_far_stone(position: &Position) -> Position {
    let mut white = position.stones(Color::White).to_vec();
    white.push(Point::new(28, 25));
    let black = position.stones(Color::Black);
    Position::from_stones(position.game(), black, &white, position.turn()).unwrap()
}

#[test]
fn on_15x15() {
    with_one_thread_and_two("15");
}

#[test]
fn on_20x20() {
    with_one_thread_and_two("20");
}

#[test]
fn on_the_unbounded_board() {
    with_one_thread_and_two("unbounded");
}

#[test]
fn without_each_part_and_without_all() {
    let all = [
        Part::Ants,
        Part::Neighbours,
        Part::ThreatSpace,
        Part::Zones,
        Part::Evaluator,
    ];
    for without in all.chunks(1).chain([&all[..]]) {
        let options = Options {
            without: without.to_vec(),
            ..options()
        };
        proves_a_good_share(&options, |seed| middle_game("15", seed));
    }
}

#[test]
fn with_a_table_that_overflows() {
    // The least memory holds about two thousand nodes of the largest grid.
    let mut solver = Solver::new(Options {
        threads: 2,
        without: vec![Part::ThreatSpace],
        ..options()
    });
    let mut proved_since_full = 0;
    for seed in 0..200 {
        let position = with_a_far_stone(&middle_game("unbounded", seed));
        let task = Task::new(position.clone(), position.turn());
        if let Outcome::Proved(certificate) = search(&mut solver, &task, ANTS) {
            assert_proves(&certificate, &position, task.winner);
            proved_since_full += usize::from(solver.ants() > 5000);
        }
        if proved_since_full == 5 {
            break;
        }
    }
    assert_eq!(proved_since_full, 5);
}

#[test]
fn mirrored_replies_are_listed_so_that_a_proof_can_be_turned() {
    let position = position("15", "h8a1i9o15g7");
    let certificate = solve(&mut Solver::new(options()), &position, 100_000).unwrap();
    assert!(!assert_proves(&certificate, &position, Color::Black).omits_mirrors);
    let mut replies = certificate.root().replies.iter();
    assert!(replies.any(|(_, link)| link.map.symmetry() != 0));
}

#[test]
fn a_proof_leaves_room_for_the_passes_before_it() {
    let mut task = Task::new(position("unbounded", DOUBLE_THREE), Color::Black);
    for passes in [0, 1, 2, 3, 4, u8::MAX] {
        task.passes = passes;
        match search(&mut Solver::new(options()), &task, ANTS) {
            Outcome::Proved(certificate) => {
                let checked = assert_proves(&certificate, &task.position, Color::Black);
                assert!(checked.zone.far_level() > passes);
            }
            Outcome::Open(_) => assert!(passes > 2, "a double three needs only two"),
        }
    }
}

#[test]
fn a_solver_that_has_solved_is_as_good_as_new() {
    let mut used = Solver::new(options());
    solve(&mut used, &position("15", DOUBLE_THREE), ANTS).unwrap();
    let mut fresh = Solver::new(options());
    let (position, before) = (position("15", BALANCED), used.nodes());
    assert_eq!(
        solve(&mut used, &position, 1000),
        solve(&mut fresh, &position, 1000)
    );
    assert_eq!(used.nodes() - before, fresh.nodes());
}

#[test]
fn equal_seeds_give_equal_searches() {
    let run = |seed| {
        let positions = (0..8).map(|game| middle_game("15", game));
        let runs = positions.map(|position| {
            let mut solver = Solver::new(Options { seed, ..options() });
            (solve(&mut solver, &position, ANTS), solver.nodes())
        });
        Vec::from_iter(runs)
    };
    let first = run(1);
    assert_eq!(first, run(1));
    assert_ne!(first, run(2));
}
