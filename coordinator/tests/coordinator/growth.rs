//! What is collected, what is kept, and the budgets.

use std::ops::Range;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use five_coordinator::lab::Lab;
use five_game::{Color, Game, Point, parse_moves};
use five_protocol::{Finding, REPORT_PATH, Receipt, Task};
use reqwest::Method;
use tempfile::tempdir;

use crate::program::{assert_exit, run};
use crate::server::*;
use crate::splitter;
use crate::stitching::{SKIRMISH, play_out};

const OPENING: &str = "h8i9g10a1";

fn open_nodes(server: &Server) -> u64 {
    let nodes = &server.json("/api/v1/status")["nodes"];
    nodes["total"].as_u64().unwrap() - nodes["proved"].as_u64().unwrap()
}

/// Some thousands of made-up findings: the winner's moves, and the replies to each.
fn wide_findings(task: &Task, ants: u32) -> Vec<Finding> {
    let cells = task.position.game().board.cells().unwrap();
    let free: Vec<Point> = cells
        .filter(|&cell| task.position.at(cell).is_none())
        .collect();
    let worked = |parent, step, ants| Finding {
        ants,
        ..finding(parent, step, 1e4)
    };
    let mut findings = vec![worked(None, None, ants)];
    for &cell in &free[..40] {
        let parent = findings.len() as u32;
        findings.push(worked(Some(0), Some(cell), ants / 40));
        findings.extend((free[100..160].iter()).map(|&reply| worked(Some(parent), Some(reply), 1)));
    }
    findings
}

#[test]
fn a_removed_targets_hints_go_and_every_proof_stays() {
    let folder = tempdir().unwrap();
    let server = Server::with_lease_timeout(folder.path(), Duration::from_millis(200));
    server
        .coordinator
        .add_target(&position(SKIRMISH), None)
        .unwrap();
    splitter::prove(&server, &position(SKIRMISH), Color::Black, 4);
    let proved = server.json("/api/v1/status")["nodes"]["proved"].clone();
    server
        .coordinator
        .add_target(&position(OPENING), None)
        .unwrap();
    let black = task(OPENING, Color::Black);
    server.report(&black, wide_findings(&black, 100_000));
    assert!(open_nodes(&server) > 2000);

    let removal = server
        .send(Method::DELETE, "/api/v1/targets/2")
        .bearer_auth(TOKEN);
    assert_eq!(removal.send().unwrap().status(), 204);
    // The two targets' goals, but for the proved one.
    wait_until(|| open_nodes(&server) == 3);
    // These take the ids of the collected nodes, to which old edges still lead.
    server.report(&task(OPEN_THREE, Color::Black), vec![open_three("9,7")]);
    server.report(&black, wide_findings(&black, 100_000));
    let server = server.restart(folder.path(), || {
        assert_exit(run("audit", folder.path(), &[]), 0, "sound");
    });
    let status = server.json("/api/v1/status");
    assert_eq!(status["nodes"]["proved"], proved.as_u64().unwrap() + 1);
    let moves = parse_moves(SKIRMISH, Game::default().board).unwrap();
    play_out(&server, Game::default(), &moves, Color::Black, 1);
}

#[test]
fn a_proof_that_was_put_away_proves_the_parent_that_comes_later() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    let after = task(&format!("{OPEN_THREE}j8"), Color::Black);
    let proof = splitter::search(&mut splitter::solver(), &after).unwrap();
    assert_eq!(server.report(&after, vec![proved(&proof)]).accepted, 1);
    Lab(&server.coordinator).collect().unwrap();
    assert_eq!(server.report(&after, vec![proved(&proof)]).known, 1);
    Lab(&server.coordinator).collect().unwrap();

    server
        .coordinator
        .add_target(&position(OPEN_THREE), None)
        .unwrap();
    let listed = vec![
        finding(None, None, 10.0),
        finding(Some(0), "j8".parse().ok(), 10.0),
    ];
    server.report(&task(OPEN_THREE, Color::Black), listed);
    assert_eq!(server.verdict(OPEN_THREE), "black");
    let game = Game::default();
    server.checked_proof(game, &parse_moves(OPEN_THREE, game.board).unwrap());
}

#[test]
fn a_proof_completes_although_the_graph_is_collected_all_the_time() {
    let folder = tempdir().unwrap();
    let server = Server::with_lease_timeout(folder.path(), Duration::from_millis(200));
    let target = position(SKIRMISH);
    server.coordinator.add_target(&target, None).unwrap();
    thread::scope(|scope| {
        let proving = scope.spawn(|| splitter::prove(&server, &target, Color::Black, 5));
        while !proving.is_finished() {
            Lab(&server.coordinator).collect().unwrap();
        }
    });
    let moves = parse_moves(SKIRMISH, Game::default().board).unwrap();
    play_out(&server, Game::default(), &moves, Color::Black, 2);
    drop(server);
    assert_exit(run("audit", folder.path(), &[]), 0, "sound");
    assert_exit(run("audit", folder.path(), &["--rebuild"]), 0, "sound");
}

/// Adds about 2,400 nodes below the target for each of these numbers, which go up to 40.
fn flood(server: &Server, numbers: Range<i32>) {
    for number in numbers {
        let mut task = task(OPENING, Color::Black);
        if number > 0 {
            (task.position.play(Point::new(number % 15, number / 15))).unwrap();
            task.position.play(Point::new(0, 7)).unwrap();
        }
        server.report(&task, wide_findings(&task, 100_000));
    }
}

#[test]
fn the_open_graph_stays_within_the_memory_and_a_start_with_less_keeps_its_top() {
    let folder = tempdir().unwrap();
    let start = |mb| {
        Server::with(folder.path(), |it| {
            (it.memory_mb, it.trusts_hints) = (mb, true)
        })
    };
    let server = start(16);
    server
        .coordinator
        .add_target(&position(OPENING), None)
        .unwrap();
    server.report(&task(OPEN_THREE, Color::Black), vec![open_three("9,7")]);
    flood(&server, 0..12);
    // Half of the memory, at 360 bytes each.
    wait_until(|| (5000..23_400).contains(&open_nodes(&server)));
    drop(server);

    let server = start(6);
    assert!((1000..8800).contains(&open_nodes(&server)));
    let children = &server.json(&format!("/api/v1/positions?moves={OPENING}"))["children"];
    assert!(!children.as_array().unwrap().is_empty());
    assert_eq!(server.verdict(OPEN_THREE), "black");
    drop(server);
    assert_exit(run("audit", folder.path(), &[]), 0, "sound");
}

#[test]
fn a_store_that_has_outgrown_its_budget_is_made_smaller_while_it_serves() {
    let folder = tempdir().unwrap();
    let start = |mb| {
        Server::with(folder.path(), |it| {
            (it.store_mb, it.trusts_hints) = (mb, true)
        })
    };
    let bytes = |server: &Server| server.json("/api/v1/status")["storage"]["store_bytes"].as_u64();
    let server = start(1000);
    server
        .coordinator
        .add_target(&position(OPENING), None)
        .unwrap();
    server.report(&task(OPEN_THREE, Color::Black), vec![open_three("9,7")]);
    flood(&server, 0..30);
    wait_until(|| bytes(&server) > Some(4 << 20));
    drop(server);

    let server = start(4);
    wait_until(|| bytes(&server) < Some(3 << 20));
    flood(&server, 30..31);
    assert_eq!(server.verdict(OPEN_THREE), "black");
    drop(server);
    assert_exit(run("audit", folder.path(), &[]), 0, "sound");
}

#[test]
fn a_compaction_that_was_cut_short_loses_nothing() {
    for is_old_store_gone in [false, true] {
        let folder = tempdir().unwrap();
        let server = Server::start(folder.path());
        server
            .coordinator
            .add_target(&position(OPENING), None)
            .unwrap();
        let black = task(OPENING, Color::Black);
        server.report(&black, wide_findings(&black, 100_000));
        let (before, new) = (open_nodes(&server), folder.path().join("store.new"));
        let server = server.restart(folder.path(), || match is_old_store_gone {
            true => std::fs::rename(folder.path().join("store"), &new).unwrap(),
            false => std::fs::create_dir(&new).unwrap(),
        });
        assert_eq!((open_nodes(&server), new.exists()), (before, false));
    }
}

#[test]
fn a_budget_that_proofs_alone_fill_stops_the_work_and_says_why() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    server.import(&open_three_text("9,7"));
    drop(server);
    let server = Server::with(folder.path(), |settings| settings.store_mb = 0);
    assert_problem(server.lease_request(WORKER, "ann"), 503, "--store-mb");
    assert_problem(server.get("/readyz"), 503, "--store-mb");
    assert_eq!(server.verdict(OPEN_THREE), "black");
}

#[test]
fn queries_are_answered_while_the_scheduler_is_held_up() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    server.import(&open_three_text("9,7"));
    assert_eq!(server.json("/api/v1/status")["nodes"]["proved"], 1);
    let ((began, has_begun), (end, ended)) = (mpsc::channel(), mpsc::channel::<()>());
    thread::scope(|scope| {
        let hold = move || began.send(()).map_or((), |()| _ = ended.recv());
        scope.spawn(|| Lab(&server.coordinator).occupy_scheduler(hold).unwrap());
        has_begun.recv().unwrap();
        assert_eq!(server.verdict(OPEN_THREE), "black");
        let game = Game::default();
        server.checked_proof(game, &parse_moves(OPEN_THREE, game.board).unwrap());
        assert_eq!(
            server.json("/api/v1/solved")["items"][0]["verdict"],
            "black"
        );
        let study = server.json(&format!("/api/v1/study?moves={OPEN_THREE}"));
        assert_eq!(study["position"]["verdict"], "black");
        assert_eq!(server.json("/api/v1/status")["nodes"]["proved"], 1);
        drop(end);
    });
}

#[test]
fn a_repeated_reports_proof_is_taken_although_its_node_was_collected() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    let mut report = server.late_report(WORKER, &task(OPEN_THREE, Color::Black), Vec::new());
    let _: Receipt = server.call(WORKER, REPORT_PATH, &report);
    Lab(&server.coordinator).collect().unwrap();
    report.results[0].findings.push(open_three("9,7"));
    assert_eq!(
        server
            .call::<Receipt>(WORKER, REPORT_PATH, &report)
            .accepted,
        1
    );
}
