//! Every mark of a map has a certificate.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use five_game::{Color, Game, Outcome, Point, Position};
use five_map::{Found, MapError, Mapper, Mark, MoveMap};
use five_proof::{Certificate, CheckOptions, Proved, check};
use five_search::Options;

const PATIENCE: Duration = Duration::from_secs(300);

fn position(rule: &str, moves: &str) -> Position {
    let rule = rule.parse().unwrap();
    Position::parse(
        Game {
            rule,
            ..Game::default()
        },
        moves,
    )
    .unwrap()
}

/// Stops after so many proofs.
fn search(map: MoveMap, proofs: usize) -> (MoveMap, HashMap<Option<Point>, Certificate>) {
    let (mut mapper, stop) = (
        Mapper::new(map, &Options::default()),
        AtomicBool::new(false),
    );
    let mut found = HashMap::new();
    let mut note = |Found { step, certificate }: Found| {
        let Proved::Win(certificate) = certificate else {
            panic!("there is too much room for a draw");
        };
        assert!(found.insert(step, certificate.clone()).is_none());
        stop.store(found.len() >= proofs, Relaxed);
    };
    mapper.run(PATIENCE, PATIENCE, &stop, &mut note).unwrap();
    (mapper.map().clone(), found)
}

#[test]
fn each_mark_has_a_certificate_of_its_own_or_that_of_the_pass() {
    let cases = [
        ("freestyle", "h8a1i8a15j8"),
        ("freestyle", "h8i9h9h7g8i8i7j6"),
        ("standard", "h8g8i8a1k8a3l8a5h9"),
        // Symmetrical, so that only half of it is searched.
        ("freestyle", "h8h2h9h1h10"),
        // Black's only block is forbidden, and then Black is the one with an extra stone.
        ("renju", "g8i9f8j10h7k11h6l12m13g7"),
        ("renju", "h8i9a1j9a15j10o1k9"),
        ("renju", "h8h9i9g7i8a1i7"),
    ];
    for (rule, moves) in cases {
        let position = position(rule, moves);
        let (map, found) = search(MoveMap::new(&position).unwrap(), 4);
        let mut covered = 0;
        for (cell, Mark { outcome, answer }) in
            map.moves().filter_map(|(cell, mark)| Some((cell, mark?)))
        {
            let after = position.after(cell).unwrap();
            let is_right = |(turn, proof): (five_game::Map, &Certificate)| {
                let nodes = proof.mapped(turn.inverse()).unwrap().nodes().to_vec();
                Certificate::new(after.clone(), outcome.winner().unwrap(), nodes).is_ok_and(
                    |moved| {
                        check(&moved, &CheckOptions::default()).is_ok()
                            && moved.cursor().winner_move() == answer
                    },
                )
            };
            let by = |is_own: bool| {
                let step = move |turn: five_game::Map| is_own.then(|| turn.apply(cell));
                let turns = position.symmetries().into_iter();
                (turns.filter_map(|turn| Some((turn, found.get(&step(turn))?)))).any(is_right)
            };
            let is_own = by(true);
            assert!(is_own || by(false), "{rule} {moves}: {cell}");
            covered += usize::from(!is_own);
        }
        assert!(covered > 100, "{rule} {moves}: {covered}");
    }
}

#[test]
fn a_map_lists_every_legal_move_and_goes_on_from_its_marks() {
    let position = position("renju", "g8a1f8a3h7a5h6a7");
    let fresh = MoveMap::new(&position).unwrap();
    assert_eq!(fresh.moves().count(), 225 - 8 - 1);
    assert_eq!(fresh.get("h8".parse().unwrap()), None);

    let position = self::position("freestyle", "h8a1i8a2j8a3k8a4");
    let (map, _) = search(MoveMap::new(&position).unwrap(), usize::MAX);
    let counts = [Some(Color::Black), Some(Color::White), None]
        .map(|winner| map.count(winner.map(Outcome::Won)));
    assert_eq!(counts, [3, 214, 0]);
    assert!(search(map, 1).1.is_empty());
}

#[test]
fn a_finished_game_and_the_unbounded_board_have_no_map() {
    let over = position("freestyle", "h8a1i8a2j8a3k8a4l8");
    assert!(matches!(MoveMap::new(&over), Err(MapError::Finished)));
    let board = five_game::Board::UNBOUNDED;
    let endless = Position::empty(Game {
        board,
        ..Game::default()
    });
    assert!(matches!(MoveMap::new(&endless), Err(MapError::Unbounded)));
}
