//! The operator's orders: where the jobs go under them, and that they last.

use std::fs;
use std::path::Path;
use std::time::Instant;

use five_coordinator::lab::Lab;
use five_game::{Color, Point};
use five_protocol::{Finding, REPORT_PATH, Receipt, Task};
use reqwest::Method;
use reqwest::blocking::RequestBuilder;
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::program::{assert_exit, run};
use crate::server::{
    OPEN_THREE, Server, TOKEN, WORKER, assert_problem, finding, open_three, position, report_on,
    task, wait_until,
};
use crate::splitter;

const TARGET: &str = "h8i9g10a1";
const JOBS: usize = 40;
/// Scouts may go anywhere that is not barred.
const NEARLY_ALL: usize = JOBS - 5;

fn cell(name: &str) -> Point {
    name.parse().unwrap()
}

/// Black's g8 leads, with the replies d4 and e4, and f6 is far behind.
fn busy_server(folder: &Path) -> Server {
    let server = Server::start(folder);
    server
        .coordinator
        .add_target(&position(TARGET), None)
        .unwrap();
    server.report(
        &task(TARGET, Color::White),
        vec![finding(None, None, f32::INFINITY)],
    );
    let worked = |parent, name: &str, remaining| Finding {
        ants: 5000,
        ..finding(Some(parent), name.parse().ok(), remaining)
    };
    let findings = vec![
        Finding {
            ants: 10_000_000,
            ..finding(None, None, 1e6)
        },
        Finding {
            ants: 400_000,
            ..worked(0, "g8", 1e6)
        },
        worked(0, "f6", 1e9),
        Finding {
            ants: 300_000,
            ..worked(1, "pass", 1e4)
        },
        worked(1, "d4", 1e6),
        worked(1, "e4", 1e4),
    ];
    server.report_as(WORKER + 1, &task(TARGET, Color::Black), findings);
    server
}

fn request(server: &Server, action: &str, moves: &str, cell: Option<&str>) -> RequestBuilder {
    let order = json!({"action": action, "position": {"moves": moves}, "move": cell});
    server
        .post("/api/v1/orders")
        .bearer_auth(TOKEN)
        .json(&order)
}

fn order(server: &Server, action: &str, moves: &str, cell: Option<&str>) -> Value {
    let response = request(server, action, moves, cell).send().unwrap();
    assert_eq!(response.status(), 201);
    response.json::<Value>().unwrap()["id"].clone()
}

fn undo(server: &Server, id: &Value) -> RequestBuilder {
    server
        .send(Method::DELETE, &format!("/api/v1/orders/{id}"))
        .bearer_auth(TOKEN)
}

fn jobs_with(server: &Server, name: &str) -> usize {
    let has_stone = |task: &Task| task.position.at(cell(name)).is_some();
    (0..JOBS)
        .filter(|_| server.lease(WORKER).ticket.tasks.iter().any(has_stone))
        .count()
}

#[test]
fn each_order_moves_the_jobs_until_it_is_undone() {
    let folder = tempdir().unwrap();
    let server = busy_server(folder.path());
    for (action, moves, played, watched, jobs) in [
        ("pin", "", Some("m12"), "m12", NEARLY_ALL..=JOBS),
        ("pin", "g8n2", Some("m12"), "m12", NEARLY_ALL..=JOBS),
        ("ban", "", Some("g8"), "g8", 0..=0),
        ("raise", "g8e4", None, "e4", NEARLY_ALL..=JOBS),
        ("pause", "g8d4", None, "d4", 0..=0),
        ("pause", "g8", None, "g8", 0..=0),
    ] {
        assert!(
            !jobs.contains(&jobs_with(&server, watched)),
            "before {action} {moves}"
        );
        let id = order(&server, action, &format!("{TARGET}{moves}"), played);
        let steered = jobs_with(&server, watched);
        assert!(jobs.contains(&steered), "{action} {moves}: {steered}");
        assert_eq!(undo(&server, &id).send().unwrap().status(), 204);
        assert_problem(undo(&server, &id), 404, "no such order");
    }
}

#[test]
fn an_order_holds_against_a_pin_further_down() {
    let folder = tempdir().unwrap();
    let server = busy_server(folder.path());
    order(&server, "pin", &format!("{TARGET}g8n2"), Some("m12"));
    for (action, played) in [("ban", "g8"), ("pin", "f6")] {
        assert!(jobs_with(&server, "m12") >= NEARLY_ALL);
        let id = order(&server, action, TARGET, Some(played));
        assert_eq!(jobs_with(&server, "m12"), 0, "{action}");
        undo(&server, &id).send().unwrap();
    }
}

#[test]
fn a_mirrored_or_transposed_order_is_in_force_already() {
    let folder = tempdir().unwrap();
    let server = busy_server(folder.path());
    for (action, first, again) in [
        ("pause", ("h8h9", None), ("h8i8", None)),
        ("ban", ("h8", Some("i9")), ("h8", Some("g7"))),
        ("ban", (TARGET, Some("f6")), ("g10a1h8i9", Some("f6"))),
        ("pin", (TARGET, Some("m12")), ("h8g9i10o1", Some("c12"))),
    ] {
        let id = order(&server, action, first.0, first.1);
        let response = request(&server, action, again.0, again.1).send().unwrap();
        assert_eq!(response.status(), 200, "{action} {again:?}");
        assert_eq!(response.json::<Value>().unwrap()["id"], id);
    }
}

#[test]
fn a_paused_target_gets_no_job() {
    let folder = tempdir().unwrap();
    let server = busy_server(folder.path());
    order(&server, "pause", TARGET, None);
    assert!(server.try_lease(WORKER, "test").is_none());
}

#[test]
fn orders_outlast_a_restart_and_the_loss_of_the_store() {
    let folder = tempdir().unwrap();
    let server = busy_server(folder.path());
    // The target turned over, in which m12 is c12.
    order(&server, "pin", "h8g9i10o1", Some("c12"));
    let undone = order(&server, "pause", TARGET, None);
    undo(&server, &undone).send().unwrap();
    let orders = server.json("/api/v1/steering");
    let server = server.restart(folder.path(), || {});
    assert_eq!(server.json("/api/v1/steering"), orders);
    let server = server.restart(folder.path(), || {
        fs::remove_dir_all(folder.path().join("store")).unwrap()
    });
    assert_eq!(server.json("/api/v1/steering"), orders);
    assert!(
        server.lease(WORKER).ticket.tasks[0]
            .position
            .at(cell("m12"))
            .is_some()
    );
    assert_ne!(order(&server, "pause", TARGET, None), undone);
    drop(server);
    assert_exit(run("audit", folder.path(), &[]), 0, "sound");
}

#[test]
fn no_order_changes_a_verdict() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    server
        .coordinator
        .add_target(&position(OPEN_THREE), None)
        .unwrap();
    order(&server, "ban", OPEN_THREE, Some("j8"));
    order(&server, "pin", OPEN_THREE, Some("o15"));
    order(&server, "pause", OPEN_THREE, None);
    assert_eq!(server.verdict(OPEN_THREE), "unknown");
    server.report(&task(OPEN_THREE, Color::Black), vec![open_three("9,7")]);
    assert_eq!(
        server.json(&format!("/api/v1/positions?moves={OPEN_THREE}"))["move"],
        "j8"
    );
    assert_eq!(server.verdict(&format!("{OPEN_THREE}o15")), "unknown");
}

#[test]
fn a_library_draws_jobs_to_its_moves() {
    let folder = tempdir().unwrap();
    let server = busy_server(folder.path());
    let load = |text: &'static str| {
        server
            .post("/api/v1/libraries?name=mine.sgf")
            .bearer_auth(TOKEN)
            .body(text)
    };
    assert_problem(load("(;GM[4]SZ[15];B[hh"), 422, "mine.sgf");
    assert_problem(load("(;GM[4]SZ[15])"), 422, "no moves");
    let loaded = load("(;GM[4]SZ[15];B[hh](;W[hg])(;W[ig];B[gf];W[ao];B[md]))")
        .send()
        .unwrap();
    assert_eq!(loaded.json::<Value>().unwrap()["hints"], 6);
    assert_eq!(
        server.json(&format!("/api/v1/study?moves={TARGET}"))["steering"]["hints"],
        json!(["m12"])
    );
    assert!(jobs_with(&server, "m12") >= JOBS / 5);
}

#[test]
fn an_order_that_cannot_hold_is_refused() {
    let folder = tempdir().unwrap();
    let server = busy_server(folder.path());
    order(&server, "pin", TARGET, Some("m12"));
    assert_eq!(
        request(&server, "pin", TARGET, Some("m12"))
            .send()
            .unwrap()
            .status(),
        200
    );
    for (action, moves, played, status, cause) in [
        ("ban", TARGET, Some("m12"), 422, "is pinned"),
        ("pin", TARGET, Some("h8"), 422, "h8"),
        ("pin", TARGET, None, 400, "need a move"),
        ("raise", "h8h9", None, 422, "no open target"),
        ("pause", "h8a1i8a2j8a3k8a4l8", None, 422, "nothing to steer"),
        ("shove", "", None, 400, "shove"),
    ] {
        assert_problem(request(&server, action, moves, played), status, cause);
    }
}

#[test]
fn every_operator_route_needs_the_token_and_no_other_site() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    let (document, mut tried) = (server.json("/api/v1/openapi.json"), 0);
    for (path, methods) in document["paths"].as_object().unwrap() {
        let operations = methods.as_object().unwrap().iter();
        for (method, _) in operations.filter(|(_, operation)| operation.get("security").is_some()) {
            let request = || {
                server.send(
                    method.to_uppercase().parse().unwrap(),
                    &path.replace("{id}", "1"),
                )
            };
            assert_problem(request(), 401, "token");
            let from_afar = request()
                .bearer_auth(TOKEN)
                .header("sec-fetch-site", "cross-site");
            assert_problem(from_afar, 403, "other sites");
            tried += 1;
        }
    }
    assert_eq!(tried, 17);
}

#[test]
fn the_steer_command_gives_lists_and_undoes_orders() {
    let folder = tempdir().unwrap();
    let steer = |words: &str| run("steer", folder.path(), &Vec::from_iter(words.split(' ')));
    assert_exit(steer("list"), 2, "no coordinator is serving");
    let server = Server::start(folder.path());
    assert_eq!(server.json("/api/v1/steering"), json!([]));
    assert_exit(steer("pin h8h9 i9 --rule renju"), 2, "no open target");
    assert_exit(steer("target h8h9 --rule renju"), 0, "unknown");
    assert_exit(steer("pin h8h9 i9 --rule renju"), 0, "order 1");
    let library = folder.path().join("one.txt");
    fs::write(&library, "h8 h9 i9").unwrap();
    assert_exit(
        steer(&format!("library {}", library.display())),
        0,
        "one.txt with 3 moves",
    );
    assert_exit(
        steer("list"),
        0,
        "order 1: pin i9 after \"h8h9\" (renju, board 15)",
    );
    assert_exit(steer("undo 1"), 0, "undone");
    assert!(!steer("list").1.contains("pin"));
}

#[test]
fn no_job_begins_where_its_search_could_come_to_a_ban_or_a_pause() {
    for (action, moves, played) in [("ban", "g8n2", Some("f8")), ("pause", "g8n2f8", None)] {
        let folder = tempdir().unwrap();
        let server = Server::start(folder.path());
        server
            .coordinator
            .add_target(&position(TARGET), None)
            .unwrap();
        order(&server, action, &format!("{TARGET}{moves}"), played);
        let above = ["", "g8", "g8n2", "g8n2f8"].map(|line| position(&format!("{TARGET}{line}")));
        for _ in 0..JOBS {
            let ticket = server.lease(WORKER).ticket;
            assert!(
                ticket
                    .tasks
                    .iter()
                    .all(|task| !above.contains(&task.position))
            );
            let report = report_on(ticket, vec![finding(None, None, 1e6)]);
            let _: Receipt = server.call(WORKER, REPORT_PATH, &report);
        }
    }
}

#[test]
fn a_target_is_proved_without_its_banned_move() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    let target = position(OPEN_THREE);
    server.coordinator.add_target(&target, None).unwrap();
    let first = splitter::search(&mut splitter::solver(), &task(OPEN_THREE, Color::Black));
    let banned = first.unwrap().root().play.unwrap();
    order(&server, "ban", OPEN_THREE, Some(&banned.to_string()));
    splitter::prove(&server, &target, Color::Black, 0);
    let proof = server.coordinator.certificate(&target).unwrap().unwrap();
    assert_ne!(proof.root().play, Some(banned));
}

#[test]
fn a_verdict_that_an_order_brings_about_needs_no_report_to_be_served() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    let after = task(&format!("{OPEN_THREE}j8"), Color::Black);
    let proof = splitter::search(&mut splitter::solver(), &after).unwrap();
    server.coordinator.import(proof).unwrap();
    server
        .coordinator
        .add_target(&position(OPEN_THREE), None)
        .unwrap();
    order(&server, "ban", OPEN_THREE, Some("f8"));
    wait_until(|| {
        server.try_lease(WORKER, "test");
        server.verdict(OPEN_THREE) == "black"
    });
}

#[test]
fn a_position_whose_moves_are_all_banned_or_given_up_is_given_up() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    server
        .coordinator
        .add_target(&position(TARGET), None)
        .unwrap();
    order(&server, "ban", TARGET, Some("g8"));
    let lab = Lab(&server.coordinator);
    let worker = server.credentials(WORKER).worker;
    wait_until(|| {
        if let Some(job) = lab.lease(worker, false, Instant::now()).unwrap() {
            let report = report_on(job.ticket, vec![finding(None, None, f32::INFINITY)]);
            lab.absorb(worker, report, Instant::now()).unwrap();
        }
        server
            .coordinator
            .standing(&position(TARGET))
            .unwrap()
            .is_final
    });
}
