//! A folder as a personal database, and the moves that a pass covers on every route.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use five_coordinator::Database;
use five_game::{Color, Game, Outcome, Position, format_moves, parse_moves};
use five_map::{Found, Mapper, MoveMap};
use five_proof::{CheckOptions, check};
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::program::{assert_exit, run};
use crate::server::{Server, assert_problem};

const PATIENCE: Duration = Duration::from_secs(300);

pub fn open(folder: &Path) -> Database {
    Database::open(folder, |_| {}).unwrap()
}

/// Keeps the first proofs of a position's map, and at least those up to the pass's.
pub fn map_into(database: &Database, position: &Position, proofs: usize, seed: u64) -> MoveMap {
    let options = five_search::Options {
        seed,
        ..Default::default()
    };
    let mut mapper = Mapper::new(MoveMap::new(position).unwrap(), &options);
    let (stop, mut count, mut has_pass) = (AtomicBool::new(false), 0, false);
    let mut keep = |found: Found| {
        database.keep(found.certificate, found.step.is_none());
        count += 1;
        has_pass |= found.step.is_none();
        stop.store(has_pass && count >= proofs, Relaxed);
    };
    mapper.run(PATIENCE, PATIENCE, &stop, &mut keep).unwrap();
    database.join(position, &[]);
    database.finish().unwrap();
    mapper.map().clone()
}

#[test]
fn all_routes_agree_on_each_move_in_every_frame() {
    let cases = [
        ("freestyle", "h8i9h9h7g8i8i7j6"),
        ("freestyle", "h8h2h9h1h10"),
        ("standard", "h8g8i8a1k8a3l8a5h9"),
        ("renju", "h8i9a1j9a15j10o1k9"),
        ("renju", "h8h9i9g7i8a1i7"),
    ];
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    for (turn, (rule, moves)) in (1..).zip(cases) {
        let game = Game {
            rule: rule.parse().unwrap(),
            ..Game::default()
        };
        let map = map_into(
            &open(folder.path()),
            &Position::parse(game, moves).unwrap(),
            3,
            0,
        );
        assert!(map.is_pass_lost, "{moves}");
        let turn = game.board.symmetries().unwrap()[turn];
        let line = Vec::from_iter(
            parse_moves(moves, game.board)
                .unwrap()
                .iter()
                .map(|&cell| turn.apply(cell)),
        );
        let get = |route: &str| {
            server.json(&format!(
                "/api/v1/{route}?rule={rule}&moves={}",
                format_moves(&line)
            ))
        };
        let lists = [
            get("map")["moves"].clone(),
            get("study")["position"]["children"].clone(),
            get("positions")["children"].clone(),
        ];
        for (index, (cell, mark)) in map.moves().enumerate() {
            let (cell, verdict) = (
                turn.apply(cell),
                Outcome::verdict_name(mark.map(|it| it.outcome)),
            );
            let after = [&line[..], &[cell]].concat();
            let listed = |list: &Value| {
                list.as_array()
                    .unwrap()
                    .iter()
                    .find(|it| it["move"] == cell.to_string())
                    .cloned()
            };
            assert_eq!(
                listed(&lists[0]).unwrap()["verdict"],
                verdict,
                "{moves} {cell}"
            );
            assert_eq!(
                listed(&lists[1]).map_or(json!("unknown"), |it| it["verdict"].clone()),
                verdict
            );
            assert!(listed(&lists[2]).is_none_or(|it| it["verdict"] == verdict));
            let answer = server.ask(game, &after);
            assert_eq!(
                [&answer["verdict"], &answer["move"]],
                [&json!(verdict), &listed(&lists[0]).unwrap()["answer"]]
            );
            if let Some(mark) = mark.filter(|_| index % 5 == 0) {
                assert_eq!(
                    Outcome::Won(server.checked_proof(game, &after).winner()),
                    mark.outcome
                );
            }
        }
    }
    assert_problem(
        server.post(concat!("/folder/", env!("CARGO_PKG_VERSION"))),
        401,
        "data folder",
    );
    drop(server);
    assert_exit(run("audit", folder.path(), &[]), 0, "sound");
}

#[test]
fn a_diagram_finds_the_pass_that_covers_one_of_its_stones() {
    let cells = |text| five_game::parse_cells(text, Game::default().board).unwrap();
    let diagram = |white, turn| {
        Position::from_stones(Game::default(), &cells("g8,h8,i8"), &cells(white), turn).unwrap()
    };
    let folder = tempdir().unwrap();
    let database = open(folder.path());
    map_into(&database, &diagram("", Color::White), 1, 0);
    let far = diagram("b2", Color::Black);
    let proof = database
        .certificate(&far, &[])
        .unwrap()
        .unwrap()
        .win()
        .and_then(|win| win.plain())
        .unwrap();
    assert_eq!(proof.position(), &far);
    check(&proof, &CheckOptions::default()).unwrap();
    assert!(
        database
            .certificate(&diagram("j8", Color::Black), &[])
            .unwrap()
            .is_none()
    );
}

#[test]
fn programs_share_a_folder_and_go_on_when_its_server_stops() {
    let folder = tempdir().unwrap();
    let lost = |last: &str| crate::server::position(&format!("g8a1h8o1i8a15h9{last}h7"));
    std::thread::scope(|scope| {
        for last in ["o7", "o9"] {
            let path = folder.path();
            scope.spawn(move || map_into(&open(path), &lost(last), usize::MAX, 0));
        }
    });
    let server = Server::start(folder.path());
    assert_eq!(server.verdict("g8a1h8o1i8a15h9o9h7"), "black");
    let database = open(folder.path());
    map_into(&database, &lost("o11"), usize::MAX, 0);
    drop(server);
    let all = ["o7", "o9", "o11", "o13"].map(lost);
    let known = database
        .verdicts(all.iter().map(|position| (position, Vec::new())))
        .unwrap();
    assert_eq!(
        Vec::from_iter(known.iter().map(|it| it.winner.is_some())),
        [true, true, true, false]
    );
}

#[test]
fn the_engines_map_is_kept() {
    let folder = tempdir().unwrap();
    let server = Server::with(folder.path(), |settings| settings.engine_time = PATIENCE);
    let moves = "g8a1h8o1i8a15h9o15h7";
    let request = server
        .post("/api/v1/engine/map")
        .json(&json!({"position": {"moves": moves}, "seconds": 100}));
    let map: Value = request.send().unwrap().json().unwrap();
    assert_eq!(map["verdict"], "black");
    assert_eq!(server.json(&format!("/api/v1/map?moves={moves}")), map);
}

#[test]
fn a_symmetrical_position_is_lost_once_all_its_moves_are() {
    let folder = tempdir().unwrap();
    let (database, lost) = (open(folder.path()), crate::server::position("h8a8h9o8h7"));
    let map = map_into(&database, &lost, usize::MAX, 0);
    assert_eq!(map.count(None), 0);
    let proof = database.certificate(&lost, &[]).unwrap().unwrap();
    proof
        .win()
        .unwrap()
        .check(&CheckOptions::default())
        .unwrap();
}

#[test]
fn a_server_that_takes_no_work_is_an_error_and_no_endless_wait() {
    let folder = tempdir().unwrap();
    let _server = Server::with(folder.path(), |settings| settings.min_free_mb = u64::MAX);
    let (database, text) = (open(folder.path()), crate::server::open_three_text("9,7"));
    let proof = five_proof::Certificate::read(text.as_bytes()).unwrap();
    (0..300).for_each(|_| database.keep(five_proof::Proved::Win(&proof), false));
    assert!(
        database
            .finish()
            .unwrap_err()
            .to_string()
            .contains("disk is full")
    );
}
