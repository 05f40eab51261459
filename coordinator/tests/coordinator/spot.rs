//! Answers on the spot, and from the shipped proofs.

use std::num::NonZeroU32;
use std::path::Path;
use std::time::Duration;

use five_coordinator::Settings;
use five_game::{Board, Color, Game, Rule, parse_moves};
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::program::{assert_exit, run};
use crate::server::{OPEN_THREE, Server, assert_problem};
use crate::stitching::{SKIRMISH, play_out};

/// Nothing here is proved in a moment.
const QUIET: &str = "g7h8";

fn start(folder: &Path, change: impl FnOnce(&mut Settings)) -> Server {
    Server::with(folder, |settings| {
        settings.spot_time = Settings::default().spot_time;
        change(settings)
    })
}

fn batch(server: &Server, body: Value) -> Value {
    let response = server.post("/api/v1/lookups").json(&body).send().unwrap();
    response.error_for_status().unwrap().json().unwrap()
}

fn stored(server: &Server, moves: &str) -> Value {
    server.json(&format!("/api/v1/positions?search=false&moves={moves}"))["verdict"].clone()
}

#[test]
fn each_route_searches_and_the_answer_is_kept() {
    let folder = tempdir().unwrap();
    let server = start(folder.path(), |_| {});
    let lines = ["a1", "a2", "a3", "a4"].map(|last| format!("h8o1i8o3j8{last}"));
    for moves in &lines {
        assert_eq!(stored(&server, moves), "unknown");
    }
    let without = json!({"positions": [{"moves": lines[2]}], "search": false});
    assert_eq!(batch(&server, without)[0]["verdict"], "unknown");
    assert_problem(
        server.get(&format!("/api/v1/proof?search=false&moves={}", lines[3])),
        404,
        "no proof",
    );

    assert_eq!(server.verdict(&lines[0]), "black");
    let study = server.json(&format!("/api/v1/study?moves={}", lines[1]));
    assert_eq!(study["position"]["verdict"], "black");
    let found = batch(
        &server,
        json!({"positions": [{"moves": QUIET}, {"moves": lines[2]}]}),
    );
    assert_eq!(
        [&found[0]["verdict"], &found[1]["verdict"]],
        ["unknown", "black"]
    );
    server.checked_proof(
        Game::default(),
        &parse_moves(&lines[3], Board::default()).unwrap(),
    );

    let server = server.restart(folder.path(), || {
        assert_exit(run("audit", folder.path(), &[]), 0, "4 of them proved")
    });
    for moves in &lines {
        assert_eq!(server.verdict(moves), "black");
    }
}

#[test]
fn with_their_share_of_the_disk_full_visitors_still_get_checked_answers() {
    let folder = tempdir().unwrap();
    let server = start(folder.path(), |settings| settings.public_mb = 0);
    let journal = || server.json("/api/v1/status")["storage"]["journal_bytes"].clone();
    let before = journal();
    let moves = parse_moves(SKIRMISH, Board::default()).unwrap();
    play_out(&server, Game::default(), &moves, Color::Black, 1);
    assert_problem(
        server
            .post("/api/v1/requests")
            .json(&json!({"moves": QUIET})),
        503,
        "share",
    );
    assert_eq!(journal(), before);
    assert_eq!(server.json("/api/v1/status")["nodes"]["total"], 0);
}

#[test]
fn an_address_that_has_used_its_searches_is_told_to_ask_again() {
    let folder = tempdir().unwrap();
    let server = start(folder.path(), |settings| {
        (settings.is_behind_proxy, settings.spot_searches_per_hour) = (true, NonZeroU32::MIN);
    });
    let ask = |address: &str, moves: &str| -> Value {
        let request = server.get(&format!("/api/v1/positions?moves={moves}"));
        let answer: Value = request
            .header("x-forwarded-for", address)
            .send()
            .unwrap()
            .json()
            .unwrap();
        json!([answer["verdict"], answer["ask_again"]])
    };
    assert_eq!(ask("192.0.2.1", OPEN_THREE), json!(["black", null]));
    assert_eq!(ask("192.0.2.1", SKIRMISH), json!(["unknown", true]));
    assert_eq!(ask("192.0.2.2", SKIRMISH), json!(["black", null]));
    assert_eq!(ask("192.0.2.1", SKIRMISH), json!(["black", null]));
}

#[test]
fn a_move_that_is_known_to_win_settles_the_position_before_it() {
    let folder = tempdir().unwrap();
    let server = start(folder.path(), |settings| {
        settings.spot_time = Duration::from_nanos(1)
    });
    let solver = &mut five_search::Solver::new(Default::default());
    let after = crate::server::position("h8a1i9");
    let proof = solver.solve(&after, Default::default(), &Default::default(), &mut |_| {});
    server.coordinator.import(proof.unwrap()).unwrap();
    let known = server.json("/api/v1/positions?search=false&moves=h8a1");
    assert_eq!(
        known["children"],
        json!([{"move": "i9", "verdict": "black", "cannot_win": ["white"], "answer": null}])
    );
    let answer = server.json("/api/v1/positions?moves=h8o15");
    assert_eq!([&answer["verdict"], &answer["move"]], ["black", "g7"]);
    server.checked_proof(
        Game::default(),
        &parse_moves("h8o15", Board::default()).unwrap(),
    );
}

#[test]
fn the_shipped_proofs_answer_without_an_import() {
    let folder = tempdir().unwrap();
    let server = Server::with(folder.path(), |settings| {
        settings.uses_shipped_proofs = true
    });
    let renju = Game {
        rule: Rule::Renju,
        ..Game::default()
    };
    let suisei = parse_moves("h8g9j6", renju.board).unwrap();
    assert_eq!(server.ask(renju, &suisei)["verdict"], "white");
    let small = Game {
        board: Board::bounded(13).unwrap(),
        ..Game::default()
    };
    assert_eq!(server.ask(small, &[])["move"], "g7");
    play_out(
        &server,
        small,
        &parse_moves("g7a1", small.board).unwrap(),
        Color::Black,
        2,
    );
    assert_eq!(server.verdict("a1"), "unknown");
    assert_eq!(server.json("/api/v1/status")["nodes"]["total"], 0);
}
