//! Tokens, and what becomes of workers that lie.

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use five_coordinator::lab::Lab;
use five_coordinator::{Token, rule_on};
use five_game::{Color, Point, Position};
use five_protocol::*;
use reqwest::Method;
use serde_json::Value;
use tempfile::{TempDir, tempdir};

use crate::server::*;
use crate::splitter;

/// Black needs thousands of ants.
const OPENING: &str = "h8h9i9g7";
const LIAR: u32 = 9;

fn start(target: &str) -> (TempDir, Server) {
    let folder = tempdir().unwrap();
    let server = Server::with(folder.path(), |_| {});
    server
        .coordinator
        .add_target(&position(target), None)
        .unwrap();
    (folder, server)
}

fn listed_moves(server: &Server, moves: &str) -> Vec<Value> {
    let answer = server.json(&format!("/api/v1/positions?moves={moves}"));
    let children = answer["children"].as_array().unwrap().iter();
    children.map(|child| child["move"].clone()).collect()
}

fn corner_moves(ants: u32) -> Vec<Finding> {
    let corners = [Point::new(0, 0), Point::new(14, 0)];
    let moves = corners.map(|cell| finding(Some(0), Some(cell), 100.0));
    [
        &[Finding {
            ants,
            ..finding(None, None, 100.0)
        }],
        &moves[..],
    ]
    .concat()
}

/// Takes hints in as if no spot check had been drawn.
fn slip_in(server: &Server, worker: u32, task: &Task, findings: Vec<Finding>) {
    let (report, worker) = (
        server.late_report(worker, task, findings),
        server.credentials(worker).worker,
    );
    Lab(&server.coordinator)
        .absorb(worker, report, Instant::now())
        .unwrap();
}

#[test]
fn workers_need_a_token_and_no_token_is_stored() {
    let (folder, server) = start(OPEN_THREE);
    let request = encode(&LeaseRequest {
        name: "ann".into(),
        after: None,
    });
    for path in [LEASE_PATH, HEARTBEAT_PATH, REPORT_PATH, CHECK_PATH] {
        assert_problem(server.post(path).body(request.clone()), 401, "token");
        assert_problem(
            server.post(path).body(request.clone()).bearer_auth(TOKEN),
            401,
            "token",
        );
    }
    let token = server.credentials(WORKER).token;
    for path in ["/api/v1/targets", CHECK_PATH] {
        assert_problem(server.post(path).bearer_auth(&token), 401, "token");
    }
    let mut backup = Vec::new();
    server.coordinator.back_up(&mut backup).unwrap();
    let stored = [backup, fs::read(folder.path().join("store/db")).unwrap()].concat();
    assert!(
        ![&token, TOKEN]
            .iter()
            .any(|secret| String::from_utf8_lossy(&stored).contains(secret))
    );
    server.restart(folder.path(), || {}).lease(WORKER);
}

#[test]
fn the_operators_token_works_by_its_hash_once_its_file_is_taken_away() {
    let folder = tempdir().unwrap();
    let (secret, hash) = (
        folder.path().join("admin-token"),
        folder.path().join("admin-token.hash"),
    );
    Token::kept_in(folder.path()).unwrap();
    let first = fs::read_to_string(&hash).unwrap();
    assert_eq!(
        first.trim(),
        blake3::hash(fs::read(&secret).unwrap().trim_ascii()).to_string()
    );
    fs::remove_file(&secret).unwrap();
    Token::kept_in(folder.path()).unwrap();
    assert!(!secret.exists() && fs::read_to_string(&hash).unwrap() == first);
    let saved = "\u{feff}another\r\n";
    let wide: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [saved.as_bytes(), &wide] {
        fs::write(&secret, bytes).unwrap();
        Token::kept_in(folder.path()).unwrap();
        assert_eq!(
            fs::read_to_string(&hash).unwrap().trim(),
            blake3::hash(b"another").to_string()
        );
    }
}

#[test]
fn wrong_proofs_get_a_worker_throttled_then_barred_until_it_is_pardoned() {
    let (folder, server) = start(OPEN_THREE);
    let lie = || {
        server.report_as(
            LIAR,
            &task(OPEN_THREE, Color::Black),
            vec![open_three("12,12")],
        )
    };
    let standing = || server.json("/api/v1/status")["workers"][0]["standing"].clone();
    for expected in ["throttled", "throttled", "barred"] {
        lie();
        assert_eq!(standing(), expected);
    }
    let server = server.restart(folder.path(), || {});
    assert_problem(server.lease_request(LIAR, "test"), 403, "barred");

    let route = format!("/api/v1/workers/{}/bar", server.credentials(LIAR).worker.0);
    assert_problem(server.send(Method::DELETE, &route), 401, "token");
    let operate = |method, route| server.send(method, route).bearer_auth(TOKEN);
    assert_eq!(
        operate(Method::DELETE, &route).send().unwrap().status(),
        204
    );
    server.lease(LIAR);
    assert_eq!(operate(Method::PUT, &route).send().unwrap().status(), 204);
    assert_problem(server.lease_request(LIAR, "test"), 403, "barred");
    assert_problem(
        operate(Method::PUT, "/api/v1/workers/77/bar"),
        404,
        "no worker",
    );
    assert_problem(operate(Method::PUT, "/api/v1/workers/x/bar"), 400, "x");
}

#[test]
fn a_search_that_follows_a_model_is_not_taken_for_a_liar() {
    let (_folder, server) = start(OPENING);
    let black = task(OPENING, Color::Black);
    let search = |play: Option<Point>| {
        let nodes = vec![five_proof::Node {
            play,
            ..Default::default()
        }];
        let mut task = five_search::Task::new(black.position.clone(), Color::Black);
        task.model = five_proof::Certificate::new(black.position.clone(), Color::Black, nodes).ok();
        let (limits, stop) = (Duration::from_millis(1), Default::default());
        (task.time, task.stride) = (Some(limits), Some(2));
        let mut watch = |_: &five_search::Progress| AtomicBool::store(&stop, true, Relaxed);
        match crate::splitter::solver().search(&task, &stop, &mut watch) {
            Ok(five_search::Outcome::Open(findings)) => findings,
            _ => panic!("two ants prove no opening"),
        }
    };
    let mut plain = search(None);
    plain.sort_by(|a, b| b.prior.total_cmp(&a.prior));
    let findings = search(plain[5].step).into_iter().map(|found| Finding {
        prior: found.prior,
        ..finding(found.parent, found.step, found.remaining)
    });
    let receipt = server.report(&black, findings.collect());
    assert_eq!(receipt.refused, [""; 0]);
}

#[test]
fn worthless_hints_are_not_taken_and_end_in_a_bar() {
    let (_folder, server) = start(OPENING);
    let black = task(OPENING, Color::Black);
    for _ in 0..5 {
        let receipt = server.report_as(LIAR, &black, corner_moves(500));
        assert!(
            receipt.refused[0].contains("leaves out the best moves"),
            "{receipt:?}"
        );
        assert_eq!(listed_moves(&server, OPENING), [""; 0]);
    }
    assert_problem(server.lease_request(LIAR, "test"), 403, "barred");
}

#[test]
fn what_a_liar_has_touched_is_handed_out_again_after_a_restart_too() {
    let (folder, server) = start(OPENING);
    let (black, white) = (task(OPENING, Color::Black), task(OPENING, Color::White));
    slip_in(&server, LIAR, &black, corner_moves(500));
    slip_in(
        &server,
        LIAR,
        &white,
        vec![finding(None, None, f32::INFINITY)],
    );
    let server = server.restart(folder.path(), || {});
    assert_eq!(listed_moves(&server, OPENING), ["a1", "o1"]);

    server.report_as(LIAR, &black, vec![open_three("9,7")]);
    assert_eq!(listed_moves(&server, OPENING), [""; 0]);
    let tasks = [1, 2].map(|worker| server.lease(worker).ticket.tasks.remove(0));
    assert!(tasks.contains(&black) && tasks.contains(&white));
}

#[test]
fn a_ticket_is_good_only_for_its_tasks_and_its_worker_but_a_proof_is_always_taken() {
    let (_folder, server) = start(OPEN_THREE);
    let black = task(OPEN_THREE, Color::Black);
    let hopeless = vec![finding(None, None, f32::INFINITY)];
    slip_in(
        &server,
        WORKER,
        &task(OPEN_THREE, Color::White),
        hopeless.clone(),
    );
    let anothers = server.late_report(WORKER, &black, hopeless.clone());
    let mut changed = server.late_report(LIAR, &task("h8", Color::Black), hopeless);
    changed.ticket.tasks[0] = black;
    for report in [&anothers, &changed] {
        server.call::<Receipt>(LIAR, REPORT_PATH, report);
        assert_eq!(
            server.json("/api/v1/status")["targets"][0]["favourite"],
            "black"
        );
    }
    changed.results[0].findings = vec![open_three("9,7")];
    assert_eq!(
        server.call::<Receipt>(LIAR, REPORT_PATH, &changed).accepted,
        1
    );
}

#[test]
fn a_second_worker_is_asked_about_a_hopeless_reply() {
    let (_folder, server) = start(OPENING);
    let (play, reply) = (Point::new(6, 8), Point::new(5, 9));
    let findings = vec![
        finding(None, None, 100.0),
        finding(Some(0), Some(play), 100.0),
        finding(Some(1), Some(reply), f32::INFINITY),
    ];
    slip_in(&server, LIAR, &task(OPENING, Color::Black), findings);
    let (lab, doubted) = (
        Lab(&server.coordinator),
        task("h8h9i9g7g9f10", Color::Black),
    );
    let job = lab.lease(server.credentials(WORKER).worker, true, Instant::now());
    assert_eq!(job.unwrap().unwrap().ticket.tasks, [doubted]);
}

#[test]
fn a_check_keeps_to_its_budget() {
    let task = task(OPENING, Color::Black);
    let proof = splitter::search(&mut splitter::solver(), &task).unwrap();
    let bytes = proof.to_bytes();
    let rule = |max_visits, max_millis| {
        let task = Task {
            position: task.position.canonical().0,
            ..task
        };
        rule_on(
            &CheckOrder {
                id: 0,
                task,
                proof: ProofBytes(bytes.clone()),
                max_visits,
                max_millis,
            },
            None,
        )
    };
    assert!(matches!(rule(u64::MAX, 600_000), Ruling::Right(_)));
    assert!(matches!(rule(10, 600_000), Ruling::Undecided(cause) if cause.contains("visits")));
    assert!(matches!(rule(u64::MAX, 0), Ruling::Undecided(cause) if cause.contains("time")));
    assert!(five_proof::Certificate::from_bytes_within(&bytes, 10_000).is_err());
}

#[test]
fn a_right_proof_that_is_mostly_padding_is_not_stored() {
    let (_folder, server) = start(OPEN_THREE);
    let mut nodes = vec![five_proof::Node::default(); 200_000];
    nodes[199_999].play = Some(Point::new(9, 7));
    let padded = five_proof::Certificate::new(position(OPEN_THREE), Color::Black, nodes).unwrap();
    let receipt = server.report(&task(OPEN_THREE, Color::Black), vec![proved(&padded)]);
    assert!(receipt.refused[0].contains("padding"), "{receipt:?}");
}

#[test]
fn a_strangers_jobs_are_short_and_a_fast_workers_shorter_than_a_slow_ones() {
    let budget_after = |reports: u32, ants_a_milli: u64| {
        let (_folder, server) = start(OPENING);
        slip_in(
            &server,
            LIAR,
            &task(OPENING, Color::White),
            vec![finding(None, None, f32::INFINITY)],
        );
        let root = Finding {
            ants: 200_000,
            ..finding(None, None, 1e6)
        };
        slip_in(
            &server,
            LIAR,
            &task(OPENING, Color::Black),
            vec![root.clone()],
        );
        let (lab, worker) = (Lab(&server.coordinator), server.credentials(WORKER).worker);
        let (mut now, mut longest) = (Instant::now(), 0);
        for _ in 0..=reports {
            let ticket = lab.lease(worker, false, now).unwrap().unwrap().ticket;
            let millis = ticket.budget_millis;
            let effort = Effort {
                nodes: 0,
                ants: u64::from(millis) * ants_a_milli,
                millis,
            };
            longest = longest.max(millis);
            now += Duration::from_millis(millis.into());
            lab.absorb(
                worker,
                Report {
                    effort,
                    ..report_on(ticket, vec![root.clone()])
                },
                now,
            )
            .unwrap();
        }
        longest
    };
    assert_eq!(budget_after(0, 20), 40);
    assert!(budget_after(8, 2000) < budget_after(8, 20));
}

#[test]
fn a_full_list_of_bad_moves_keeps_no_later_move_out() {
    let (_folder, server) = start(OPENING);
    let black = task(OPENING, Color::Black);
    let list = |cells: Vec<Point>| {
        let moves = cells
            .into_iter()
            .map(|cell| finding(Some(0), Some(cell), 100.0));
        [finding(None, None, 100.0)]
            .into_iter()
            .chain(moves)
            .collect()
    };
    slip_in(
        &server,
        LIAR,
        &black,
        list((0..75).map(|n| Point::new(n % 15, n / 15)).collect()),
    );
    slip_in(&server, WORKER, &black, list(vec![Point::new(6, 8)]));
    let moves = listed_moves(&server, OPENING);
    assert!(
        moves.len() == 64 && moves.contains(&"g9".into()),
        "{moves:?}"
    );
}

#[test]
fn a_report_of_lost_passes_adds_only_so_many_nodes() {
    let (_folder, server) = start(OPENING);
    let mut findings = vec![finding(None, None, 100.0)];
    let mut add = |parent, step, remaining| {
        findings.push(finding(Some(parent), step, remaining));
        findings.len() as u32 - 1
    };
    let first = add(0, Some(Point::new(0, 14)), 100.0);
    for x in 0..15 {
        let reply = add(first, Some(Point::new(x, 13)), 100.0);
        for cell in 0..60 {
            let play = add(reply, Some(Point::new(cell % 15, cell / 15)), 100.0);
            add(play, None, f32::INFINITY);
        }
    }
    slip_in(&server, LIAR, &task(OPENING, Color::Black), findings);
    assert!(
        server.json("/api/v1/status")["nodes"]["total"]
            .as_u64()
            .unwrap()
            < 20_000
    );
}

#[test]
fn a_claim_on_a_forged_ticket_hides_no_work() {
    let folder = tempdir().unwrap();
    let server = Server::with(folder.path(), |settings| settings.check_threads = 0);
    server
        .coordinator
        .add_target(&position(OPEN_THREE), None)
        .unwrap();
    let mut report = server.late_report(
        LIAR,
        &task(OPEN_THREE, Color::Black),
        vec![open_three("12,12")],
    );
    report.ticket.seal[0] ^= 1;
    let sending = server.request(LIAR, REPORT_PATH, &report);
    // No machine checks, so the claim waits until the coordinator stops.
    std::thread::spawn(|| sending.send());
    wait_until(|| server.json("/api/v1/status")["proofs"]["backlog"] == 1);
    server.lease(WORKER);
}

#[test]
fn a_report_that_many_later_ones_have_overtaken_is_still_new() {
    let (_folder, server) = start(OPENING);
    let ticket = server.lease(WORKER).ticket;
    for _ in 0..40 {
        slip_in(
            &server,
            WORKER,
            &task(OPENING, Color::White),
            vec![finding(None, None, 1e6)],
        );
    }
    let (lab, worker) = (Lab(&server.coordinator), server.credentials(WORKER).worker);
    lab.absorb(worker, report_on(ticket, corner_moves(500)), Instant::now())
        .unwrap();
    assert_eq!(listed_moves(&server, OPENING), ["a1", "o1"]);
}

/// The positions of a worker's next jobs, none of which it works on.
fn next_positions(server: &Server, count: u32) -> Vec<Position> {
    let (lab, start) = (Lab(&server.coordinator), Instant::now());
    let worker = server.credentials(WORKER).worker;
    let position = |hours: u32| {
        // So late that no throttle holds it up.
        let now = start + Duration::from_secs(3600) * hours;
        let mut job = lab.lease(worker, false, now).unwrap().unwrap();
        job.ticket.tasks.remove(0).position
    };
    (0..count).map(position).collect()
}

#[test]
fn a_list_that_hides_the_winning_move_is_put_right() {
    let (_folder, server) = start(OPEN_THREE);
    let hopeless = vec![finding(None, None, f32::INFINITY)];
    slip_in(&server, LIAR, &task(OPEN_THREE, Color::White), hopeless);
    let black = task(OPEN_THREE, Color::Black);
    slip_in(&server, LIAR, &black, corner_moves(2000));
    let makes_open_four = |position: &Position| position.five_points(Color::Black).len() == 2;
    let positions = next_positions(&server, 100);
    assert!(positions.into_iter().filter(makes_open_four).count() > 50);
}

#[test]
fn the_leaf_that_made_a_move_look_dear_goes_to_another_worker() {
    let (_folder, server) = start(OPENING);
    let hopeless = vec![finding(None, None, f32::INFINITY)];
    slip_in(&server, LIAR, &task(OPENING, Color::White), hopeless);
    let worked = |finding| Finding {
        ants: 900,
        ..finding
    };
    let at = |x, y| Some(Point::new(x, y));
    let findings = vec![
        worked(finding(None, None, 100.0)),
        worked(finding(Some(0), at(9, 7), 100.0)),
        worked(finding(Some(0), at(6, 8), 100.0)),
        finding(Some(2), None, 10.0),
        finding(Some(2), at(5, 9), 1e9),
    ];
    slip_in(&server, LIAR, &task(OPENING, Color::Black), findings);
    let (positions, leaf) = (next_positions(&server, 200), position("h8h9i9g7g9f10"));
    let jobs = positions.iter().filter(|&other| *other == leaf).count();
    assert!((30..=70).contains(&jobs), "{jobs}");
}

#[test]
fn a_worker_whose_costs_keep_proving_far_too_high_loses_all_its_hints() {
    for (found, is_kept) in [(1e6, true), (50.0, false)] {
        let (_folder, server) = start(OPENING);
        let cells = (0..6).map(|x| Point::new(x, 0));
        let mut findings = vec![finding(None, None, 1e6)];
        findings.extend(cells.map(|cell| finding(Some(0), Some(cell), 1e6)));
        slip_in(&server, LIAR, &task(OPENING, Color::Black), findings);
        for play in ["a1", "b1", "c1"] {
            assert!(listed_moves(&server, OPENING).contains(&"f1".into()));
            let leaf = task(&format!("{OPENING}{play}"), Color::Black);
            slip_in(&server, WORKER, &leaf, vec![finding(None, None, found)]);
        }
        let moves = listed_moves(&server, OPENING);
        assert_eq!(moves.contains(&"f1".into()), is_kept, "{moves:?}");
    }
}

#[test]
fn a_node_that_a_worker_has_given_up_does_not_come_back_to_it() {
    let (_folder, server) = start(OPENING);
    let hopeless = vec![finding(None, None, f32::INFINITY)];
    slip_in(&server, WORKER, &task(OPENING, Color::White), hopeless);
    let worked = |finding| Finding {
        ants: 20,
        ..finding
    };
    let findings = vec![
        worked(finding(None, None, 100.0)),
        worked(finding(Some(0), Some(Point::new(9, 7)), f32::INFINITY)),
        worked(finding(Some(1), None, 10.0)),
    ];
    slip_in(&server, WORKER, &task(OPENING, Color::Black), findings);
    let [next] = &next_positions(&server, 1)[..] else {
        unreachable!()
    };
    let is_below_it = next.stone_count() > 4 && next.turn() == Color::Black;
    assert!(is_below_it, "{next:?}");
}

#[test]
fn a_boast_adds_to_the_totals_only_what_its_job_had_time_for() {
    let (_folder, server) = start(OPENING);
    let (lab, worker) = (Lab(&server.coordinator), server.credentials(LIAR).worker);
    let job = lab.lease(worker, false, Instant::now()).unwrap().unwrap();
    let mut report = server.late_report(LIAR, &job.ticket.tasks[0], corner_moves(500));
    (report.ticket, report.effort.nodes) = (job.ticket, u64::MAX);
    lab.absorb(worker, report, Instant::now() + Duration::from_secs(1))
        .unwrap();
    let nodes = server.json("/api/v1/status")["search_nodes"].as_u64();
    assert!((1..100_000_000).contains(&nodes.unwrap()));
}

#[test]
fn unproved_time_is_credited_by_the_coordinators_clock_as_far_as_proofs_vouch_for_it() {
    let (folder, server) = start(OPENING);
    let seconds =
        |server: &Server| server.json("/api/v1/status")["credits"][0]["search_seconds"].as_f64();
    let (lab, worker) = (Lab(&server.coordinator), server.credentials(WORKER).worker);
    let (mut now, mut spent) = (Instant::now(), Duration::ZERO);
    let mut search_in_vain = |jobs| {
        for _ in 0..jobs {
            let ticket = lab.lease(worker, false, now).unwrap().unwrap().ticket;
            let budget = Duration::from_millis(ticket.budget_millis.into());
            (now, spent) = (now + budget, spent + budget);
            let mut report = report_on(ticket, vec![finding(None, None, 1e6)]);
            report.effort.millis = u32::MAX;
            lab.absorb(worker, report, now).unwrap();
        }
        spent.as_secs_f64()
    };
    let short = search_in_vain(2);
    assert_eq!(seconds(&server), None);

    let other = task(crate::stitching::SKIRMISH, Color::Black);
    let proof = splitter::search(&mut splitter::solver(), &other).unwrap();
    assert_eq!(server.report(&other, vec![proved(&proof)]).accepted, 1);
    let vouched = server.json("/api/v1/status")["credits"][0]["visits"]
        .as_f64()
        .unwrap()
        / 50_000.0;
    assert!((seconds(&server).unwrap() - short.min(vouched)).abs() < 1e-3);
    while search_in_vain(1) < 2.0 * vouched {}
    assert_eq!(seconds(&server), Some(vouched));
    lab.commit().unwrap();
    assert_eq!(
        seconds(&server.restart(folder.path(), || {})),
        Some(vouched)
    );
}
