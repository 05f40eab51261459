//! Strangers' requests to solve a position.

use std::num::NonZeroU32;
use std::path::Path;
use std::time::Duration;

use five_coordinator::Settings;
use five_game::{Color, Game, parse_moves};
use reqwest::Method;
use reqwest::blocking::RequestBuilder;
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::program::{assert_exit, run};
use crate::server::{OPEN_THREE, Server, TOKEN, WORKER, assert_problem, position, wait_until};
use crate::stitching::SKIRMISH;

fn start(folder: &Path, change: impl FnOnce(&mut Settings)) -> Server {
    Server::with(folder, |settings| {
        (settings.trusts_hints, settings.is_behind_proxy) = (true, true);
        settings.lease_timeout = Duration::from_secs(600);
        change(settings)
    })
}

fn asking(server: &Server, address: &str, body: Value) -> RequestBuilder {
    (server.post("/api/v1/requests").json(&body)).header("x-forwarded-for", address)
}

fn ask(server: &Server, address: &str, body: Value) -> (u16, Value) {
    let response = asking(server, address, body).send().unwrap();
    (response.status().as_u16(), response.json().unwrap())
}

fn state(server: &Server, request: &Value) -> Value {
    server.json(&format!("/api/v1/requests/{}", request["id"]))["state"].clone()
}

#[test]
fn a_request_outlasts_a_restart_and_is_solved() {
    let folder = tempdir().unwrap();
    let server = start(folder.path(), |_| {});
    let (status, request) = ask(&server, "192.0.2.1", json!({"moves": SKIRMISH}));
    assert_eq!(
        json!([status, request["state"], request["place"]]),
        json!([202, "waiting", 1])
    );
    let (status, mirrored) = ask(&server, "192.0.2.2", json!({"moves": "h8h9j10i9h11g9j9e9"}));
    assert_eq!((status, &mirrored["id"]), (202, &request["id"]));

    drop(server);
    let server = start(folder.path(), |_| {});
    server.work_until(5000, || state(&server, &request) == "solved");
    assert_eq!(server.verdict(SKIRMISH), "black");
    server.checked_proof(
        Game::default(),
        &parse_moves(SKIRMISH, Game::default().board).unwrap(),
    );
    let (status, known) = ask(&server, "192.0.2.1", json!({"moves": SKIRMISH}));
    assert_eq!(
        json!([status, known["verdict"], known["id"]]),
        json!([200, "black", null])
    );
    let status = server.json("/api/v1/status");
    assert_eq!(status["nodes"]["total"], 1);
    assert!(status["storage"]["public_bytes"].as_u64() > Some(0));
}

#[test]
fn requests_go_before_targets_and_addresses_take_turns() {
    let folder = tempdir().unwrap();
    let server = start(folder.path(), |_| {});
    server
        .coordinator
        .add_target(&position("h8"), None)
        .unwrap();
    let many = ["h8g7", "h8g8", "h8f6", "h8f7"]
        .map(|moves| ask(&server, "192.0.2.1", json!({"moves": moves})).1);
    let (_, one) = ask(&server, "192.0.2.2", json!({"moves": "g7h8i9"}));
    assert_eq!([&many[3]["place"], &one["place"]], [4, 2]);
    assert_eq!(server.json("/api/v1/requests")["open"], 5);
    // A request's first job may still be on its way to the scheduler.
    let mut stones = Vec::new();
    for worker in 1.. {
        let count = server.lease(worker).ticket.tasks[0].position.stone_count();
        stones.extend((count > 1).then_some(count));
        if stones.len() == 5 {
            break;
        }
    }
    assert!(stones[..2].contains(&3), "{stones:?}");
    assert_eq!(state(&server, &one), "running");
}

#[test]
fn a_request_ends_with_its_budget_and_leaves_nothing() {
    let folder = tempdir().unwrap();
    let server = start(folder.path(), |settings| {
        settings.request_time = Duration::from_millis(100)
    });
    let (_, request) = ask(&server, "192.0.2.1", json!({"moves": "g7h8"}));
    server.work_until(20, || state(&server, &request) == "spent");
    assert_eq!(server.json("/api/v1/status")["nodes"]["total"], 0);
    wait_until(|| server.try_lease(WORKER, "test").is_none());
}

#[test]
fn a_map_is_solved_by_its_pass_and_its_open_moves() {
    let folder = tempdir().unwrap();
    let server = start(folder.path(), |_| {});
    // Black has two open threes.
    let moves = "g8a1h8o1i8a15h9o15h7";
    let (_, request) = ask(&server, "192.0.2.1", json!({"moves": moves, "map": true}));
    server.work_until(5000, || state(&server, &request) == "solved");
    let map = server.json(&format!("/api/v1/map?moves={moves}"));
    let marks = map["moves"].as_array().unwrap();
    assert_eq!(marks.len(), 225 - 9);
    assert!(marks.iter().all(|mark| mark["verdict"] == "black"));
    let line = parse_moves(moves, Game::default().board).unwrap();
    assert_eq!(
        server.checked_proof(Game::default(), &line).winner(),
        Color::Black
    );
    assert!(server.json("/api/v1/status")["jobs"]["reported"].as_u64() < Some(50));
    drop(server);
    assert_exit(run("audit", folder.path(), &["--rebuild"]), 0, "sound");
    assert_eq!(Server::start(folder.path()).verdict(moves), "black");
}

#[test]
fn the_operator_limits_ends_and_closes_requests() {
    let folder = tempdir().unwrap();
    let server = start(folder.path(), |settings| {
        (settings.requests_per_hour, settings.max_open_requests) = (NonZeroU32::MIN, 2);
    });
    let asking = |server, address, moves| asking(server, address, json!({"moves": moves}));
    let (_, request) = ask(&server, "192.0.2.1", json!({"moves": "h8"}));
    assert_problem(asking(&server, "192.0.2.1", "g7"), 429, "your address");
    assert_eq!(ask(&server, "192.0.2.2", json!({"moves": "g7"})).0, 202);
    assert_problem(asking(&server, "192.0.2.3", "f6"), 503, "full");
    assert_problem(
        asking(&server, "192.0.2.3", "f6").header("sec-fetch-site", "cross-site"),
        403,
        "other sites",
    );
    let renju = json!({"rule": "renju", "board": "unbounded", "moves": "h8"});
    assert_problem(self::asking(&server, "192.0.2.3", renju), 422, "unbounded");

    let end = || {
        server.send(
            Method::DELETE,
            &format!("/api/v1/requests/{}", request["id"]),
        )
    };
    assert_problem(end(), 401, "token");
    assert_eq!(end().bearer_auth(TOKEN).send().unwrap().status(), 204);
    assert_eq!(state(&server, &request), "spent");
    assert_problem(end().bearer_auth(TOKEN), 404, "no open request");

    let other = tempdir().unwrap();
    let closed = start(other.path(), |settings| {
        settings.request_time = Duration::ZERO
    });
    assert_problem(asking(&closed, "192.0.2.1", OPEN_THREE), 403, "no requests");
}
