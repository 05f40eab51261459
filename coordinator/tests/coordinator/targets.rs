//! A target's life: its terms, its share of the time, its removal, and its proof by a far frame.

use std::time::{Duration, Instant};

use five_coordinator::lab::Lab;
use five_game::{Color, Position, format_moves, parse_moves};
use five_protocol::{
    Finding, HEARTBEAT_PATH, Heartbeat, Instruction, LeaseReply, REPORT_PATH, Receipt, Report,
    TaskResult,
};
use reqwest::Method;
use reqwest::blocking::RequestBuilder;
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::imports::{assert_far_proof, unbounded};
use crate::program::{assert_exit, run};
use crate::server::{
    OPEN_THREE, Server, TOKEN, WORKER, assert_problem, finding, open_three, proved, reply,
    report_on, task,
};
use crate::splitter;

fn adding(server: &Server, target: Value) -> RequestBuilder {
    (server.post("/api/v1/targets").bearer_auth(TOKEN)).json(&target)
}

fn add(server: &Server, target: Value) -> Value {
    adding(server, target).send().unwrap().json().unwrap()
}

fn changing(server: &Server, method: Method, id: u32) -> RequestBuilder {
    (server.send(method, &format!("/api/v1/targets/{id}"))).bearer_auth(TOKEN)
}

fn change(server: &Server, id: u32, terms: Value) -> Value {
    let request = changing(server, Method::PATCH, id).json(&terms);
    request.send().unwrap().json().unwrap()
}

fn targets(server: &Server, field: &str) -> Value {
    let status = server.json("/api/v1/status");
    let targets = status["targets"].as_array().unwrap();
    targets.iter().map(|target| target[field].clone()).collect()
}

/// Jobs that each take their whole budget and bring nothing, in virtual time. Returns how many there were.
fn work(server: &Server, most_jobs: usize) -> usize {
    let (lab, mut now) = (Lab(&server.coordinator), Instant::now());
    let worker = server.credentials(WORKER).worker;
    let job = |_: &usize| {
        let Some(job) = lab.lease(worker, false, now).unwrap() else {
            return false;
        };
        now += Duration::from_millis(job.ticket.budget_millis.into());
        let report = report_on(job.ticket, vec![finding(None, None, 1e6)]);
        lab.absorb(worker, report, now).is_ok()
    };
    (0..most_jobs).take_while(job).count()
}

#[test]
fn targets_get_time_by_their_shares_and_a_newcomer_starves_none() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    add(&server, json!({"moves": "h8h9", "share": 3}));
    add(&server, json!({"moves": "h8i9"}));
    let seconds =
        || -> Vec<f64> { serde_json::from_value(targets(&server, "cpu_seconds")).unwrap() };
    work(&server, 600);
    let before = seconds();
    assert!((2.7..3.3).contains(&(before[0] / before[1])), "{before:?}");

    add(&server, json!({"moves": "h8h10"}));
    work(&server, 300);
    let after = seconds();
    assert!(
        (0.8..1.25).contains(&(after[2] / (after[1] - before[1]))),
        "{before:?} {after:?}"
    );
}

#[test]
fn a_target_seeks_only_the_side_that_it_is_told_to_also_after_a_restart() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    // The jobs that each side's win gets, of the next 40.
    let mut now = Instant::now();
    let mut jobs = |server: &Server| {
        let (lab, mut counts) = (Lab(&server.coordinator), [0, 0]);
        let worker = server.credentials(WORKER).worker;
        for _ in 0..40 {
            let ticket = lab.lease(worker, false, now).unwrap().unwrap().ticket;
            now += Duration::from_millis(ticket.budget_millis.into());
            counts[ticket.tasks[0].winner as usize] += 1;
            let report = report_on(ticket, vec![finding(None, None, 1e6)]);
            assert!(lab.absorb(worker, report, now).is_ok());
        }
        counts
    };
    add(&server, json!({"moves": "h8h9", "seek": "white"}));
    assert_eq!(jobs(&server), [0, 40]);
    assert_eq!(targets(&server, "favourite"), json!(["white"]));

    let steer = |arguments: &[&str]| run("steer", folder.path(), arguments);
    assert_eq!(
        change(&server, 1, json!({"seek": "black"}))["seek"],
        "black"
    );
    let server = server.restart(folder.path(), || {});
    assert_eq!(change(&server, 1, json!({"share": 2}))["seek"], "black");
    assert_eq!(jobs(&server), [40, 0]);
    assert_exit(steer(&["targets"]), 0, "seeking only black's win");

    assert_exit(steer(&["set", "1", "--seek", "both"]), 0, "open");
    assert_eq!(targets(&server, "seek"), json!([null]));
    assert!(jobs(&server).iter().all(|&count| count > 0));

    let far = json!({"board": "unbounded", "moves": "h8", "seek": "white"});
    assert_problem(adding(&server, far), 422, "no side to choose");
}

#[test]
fn a_budget_ends_the_work_and_the_counts_outlast_a_restart() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    add(
        &server,
        json!({"moves": "h8h9", "budget_seconds": 100, "name": "<b>direct"}),
    );
    let jobs = work(&server, 1000);
    let server = server.restart(folder.path(), || {});
    let status = server.json("/api/v1/status");
    let target = &status["targets"][0];
    assert_eq!([&target["state"], &target["name"]], ["spent", "<b>direct"]);
    assert!(
        (100.0..101.0).contains(&target["cpu_seconds"].as_f64().unwrap()),
        "{target}"
    );
    assert_eq!(status["jobs"]["reported"], jobs);
    assert_eq!(status["rates"]["jobs_per_second"], 0.0);
    let history = server.json("/api/v1/targets/1/history");
    assert_eq!(
        history.as_array().unwrap().last().unwrap()["cpu_seconds"],
        100
    );
    let metrics = server.get("/metrics").send().unwrap().text().unwrap();
    assert!(
        metrics.contains("five_targets_by_state{state=\"spent\"} 1"),
        "{metrics}"
    );
    assert!(metrics.contains("five_target_budget_seconds{id=\"1\"} 100"));

    assert_eq!(change(&server, 1, json!({"share": 2}))["state"], "spent");
    assert_eq!(
        change(&server, 1, json!({"budget_seconds": null}))["state"],
        "open"
    );
    assert_eq!(work(&server, 1), 1);
}

#[test]
fn a_pause_or_a_removal_recalls_the_jobs_and_keeps_the_proofs() {
    let folder = tempdir().unwrap();
    let mut server = Server::start(folder.path());
    assert_eq!(add(&server, json!({"moves": OPEN_THREE}))["id"], 1);
    server.report(&task(OPEN_THREE, Color::Black), vec![open_three("9,7")]);
    assert_eq!(add(&server, json!({"moves": "h8h9"}))["id"], 2);
    let job = server.lease(WORKER).ticket.job;
    assert_eq!(
        change(&server, 2, json!({"is_paused": true}))["state"],
        "paused"
    );
    let told: Instruction = server.call(WORKER, HEARTBEAT_PATH, &Heartbeat { job });
    assert_eq!(told, Instruction::ReportNow);
    assert_eq!(work(&server, 1), 0);
    let remove = |server: &Server, id| changing(server, Method::DELETE, id);
    assert_eq!(remove(&server, 1).send().unwrap().status(), 204);
    assert_problem(remove(&server, 1), 404, "no target");

    for flags in [&[][..], &["--rebuild"]] {
        let audit = || assert_exit(run("audit", folder.path(), flags), 0, "sound");
        server = server.restart(folder.path(), audit);
        assert_eq!(
            [targets(&server, "id"), targets(&server, "state")],
            [json!([2]), json!(["paused"])]
        );
        assert_eq!(server.json("/api/v1/status")["removed_targets"][0]["id"], 1);
        assert_eq!(
            server.json("/api/v1/progress")["targets"][0]["place"]["target"],
            0
        );
        assert_eq!(server.verdict(OPEN_THREE), "black");
    }

    remove(&server, 2).send().unwrap();
    let asked = reply(server.lease_request(WORKER, "test"));
    assert!(matches!(asked, LeaseReply::Finished { .. }));
    let again = adding(&server, json!({"moves": "h8g8"})).send().unwrap();
    assert_eq!(again.status(), 201);
    assert_eq!(
        [targets(&server, "id"), targets(&server, "state")],
        [json!([2]), json!(["open"])]
    );
}

#[test]
fn terms_out_of_range_are_refused_and_add_nothing() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    for (terms, cause) in [
        (json!({"share": 0}), "a share is"),
        (json!({"share": 1e30}), "a share is"),
        (json!({"budget_seconds": -1}), "a budget is"),
        (json!({"budget_seconds": 1e300}), "a budget is"),
        (json!({"name": "a\u{1b}[2J"}), "control character"),
        (json!({"name": "n".repeat(65)}), "longer than"),
        (json!({"far_frame": true}), "unbounded board"),
    ] {
        assert_problem(adding(&server, terms), 422, cause);
    }
    assert_eq!(targets(&server, "id"), json!([]));
    let stranger = server.send(Method::DELETE, "/api/v1/targets/1");
    assert_problem(stranger, 401, "token");
}

#[test]
fn the_commands_show_each_target_and_the_orders_that_cannot_act() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    assert_eq!(targets(&server, "id"), json!([]));
    let steer = |line: &str| run("steer", folder.path(), &Vec::from_iter(line.split(' ')));
    assert_exit(
        steer("ban h8h9 i9"),
        0,
        "no effect, since no undecided target",
    );
    assert_exit(steer("target h8h9 --name direct --budget 60"), 0, "unknown");
    assert!(!steer("list").1.contains("no effect"));
    let hopeful = |ants| {
        vec![Finding {
            ants,
            ..finding(None, None, 100.0)
        }]
    };
    server.report(&task("h8h9", Color::Black), hopeful(1));
    server.report(&task("h8h9", Color::White), hopeful(1_000_000));
    assert_exit(
        steer("targets"),
        0,
        "target 1: direct, \"h8h9\" (freestyle, board 15): open, seeking black's win; 0 of 60 CPU seconds; share 1",
    );

    assert_exit(steer("pin h8h9g7 i9"), 0, "order 2");
    assert_exit(steer("targets"), 0, "seeking white's win");
    assert_exit(
        steer("set 1 --pause --no-budget --share 0.5"),
        0,
        "paused; 0 CPU seconds; share 0.5",
    );
    assert_exit(steer("list"), 0, "no open target is on its way");
    assert_exit(steer("set 1 --resume"), 0, "open");
    assert_exit(steer("pause h8h9"), 0, "order 3");
    assert_exit(steer("targets"), 0, "paused");
    assert_exit(steer("set 1 --budget inf"), 2, "finite");
    assert_exit(steer("history 7"), 2, "no target has this id");
    assert_exit(steer("remove 1"), 0, "target 1 is removed");
    assert_exit(steer("targets"), 0, "removed");
}

#[test]
fn workers_prove_a_far_frame_across_a_restart() {
    let folder = tempdir().unwrap();
    let mut server = Server::start(folder.path());
    // With no symmetry, no mirror image spares the replies that spoil the far proof.
    let moves = parse_moves("h7b2g8n3i8c13h9m14h8", unbounded().board).unwrap();
    let target = json!({"board": "unbounded", "moves": format_moves(&moves), "far_frame": true});
    assert_eq!(add(&server, target)["state"], "open");
    let position = Position::from_moves(unbounded(), &moves).unwrap();
    let (mut solver, mut jobs) = (splitter::solver(), 0);
    while !server.coordinator.standing(&position).unwrap().is_final {
        let Some(job) = server.try_lease(WORKER, "test") else {
            continue;
        };
        let results = job.ticket.tasks.iter().map(|task| {
            let proof = (task.winner == Color::Black).then(|| splitter::search(&mut solver, task));
            let hopeless = finding(None, None, f32::INFINITY);
            let findings = vec![proof.flatten().map_or(hopeless, |proof| proved(&proof))];
            TaskResult { findings }
        });
        let report = Report {
            results: results.collect(),
            ticket: job.ticket,
            effort: Default::default(),
        };
        jobs += server
            .call::<Receipt>(WORKER, REPORT_PATH, &report)
            .accepted;
        if jobs == 2 {
            jobs += 1;
            server = server.restart(folder.path(), || {});
        }
    }
    assert!(jobs > 3);
    assert_eq!(
        [targets(&server, "state"), targets(&server, "verdict")],
        [json!(["proved"]), json!(["black"])]
    );
    assert_far_proof(&server, &moves);
}
