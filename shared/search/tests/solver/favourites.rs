//! A library's moves are tried first, and are believed no further.

use five_game::{Color, Game, Map, Point, Position, Rule};
use five_search::{Favourites, Options, Outcome, Solver, Task};

use crate::common::{assert_proves, options, search, solve};

/// Black wins in many ways, but not by the threats that a first ant finds.
const WON: &str = "h8a1i9a15";
const ANTS: u64 = 20_000;

fn first_move(position: &Position, favourites: Favourites) -> Point {
    let options = Options {
        favourites,
        memory_mb: 64,
        ..options()
    };
    let certificate = solve(&mut Solver::new(options), position, ANTS).unwrap();
    assert_proves(&certificate, position, Color::Black);
    certificate.root().play.unwrap()
}

#[test]
fn a_favourite_that_wins_is_taken_under_each_rule_and_in_any_mirror_image() {
    for rule in [Rule::Freestyle, Rule::Standard, Rule::Renju] {
        let game = Game {
            rule,
            ..Game::default()
        };
        let position = Position::parse(game, WON).unwrap();
        let favourite = "f9".parse().unwrap();
        let favourites = Favourites::new([(&position, favourite)]);
        for map in [Map::IDENTITY, game.board.symmetries().unwrap()[5]] {
            let (image, favourite) = (position.mapped(map).unwrap(), map.apply(favourite));
            assert_eq!(first_move(&image, favourites.clone()), favourite, "{rule}");
        }
        assert_ne!(first_move(&position, Favourites::default()), favourite);
    }
}

#[test]
fn a_favourite_that_is_bad_or_impossible_costs_only_time() {
    let position = Position::parse(Game::default(), WON).unwrap();
    let cells = [Point::new(14, 0), Point::new(7, 7), Point::new(-3, 99)];
    let favourites = Favourites::new(cells.map(|cell| (&position, cell)));
    assert!(!cells.contains(&first_move(&position, favourites)));
}

#[test]
fn a_favourite_is_tried_though_it_is_in_line_with_no_stone() {
    let position = Position::parse(Game::default(), "h8a1").unwrap();
    let knights_move = "j7".parse().unwrap();
    let options = Options {
        favourites: Favourites::new([(&position, knights_move)]),
        ..options()
    };
    let task = Task::new(position, Color::Black);
    let first = match search(&mut Solver::new(options), &task, 500) {
        Outcome::Proved(certificate) => certificate.root().play,
        Outcome::Open(findings) => {
            let moves = findings.iter().filter(|it| it.parent == Some(0));
            moves.max_by_key(|it| it.ants).unwrap().step
        }
    };
    // The position is its own mirror image.
    assert!(
        [Some(knights_move), "g10".parse().ok()].contains(&first),
        "{first:?}"
    );
}
