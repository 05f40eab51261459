//! Draws: on the spot, by request, and by workers in parts.

use std::fs;
use std::path::Path;
use std::time::Duration;

use five_coordinator::Settings;
use five_game::{Board, Color, Colors, Game, Position, Rule};
use five_proof::{CertificateFile, DrawCertificate};
use five_protocol::*;
use five_worker::refutation::refute;
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::program::{assert_exit, run};
use crate::server::{Server, TOKEN, WORKER, finding, reply, report_on, wait_until};

/// Far too few for the empty 7x7 board.
const FEW_ANTS: u64 = 8;

fn start(folder: &Path, change: impl FnOnce(&mut Settings)) -> Server {
    Server::with(folder, |settings| {
        (settings.trusts_hints, settings.job_budget) = (true, Duration::from_millis(40));
        settings.lease_timeout = Duration::from_secs(600);
        change(settings)
    })
}

fn empty(rule: Rule, size: u8) -> Position {
    let board = Board::bounded(size).unwrap();
    Position::empty(Game { rule, board })
}

fn lease(server: &Server, worker: u32) -> LeaseReply {
    let name = "test".to_owned();
    reply(server.request(worker, LEASE_ANY_PATH, &LeaseRequest { name, after: None }))
}

/// Gives up each win. Returns the colour whose win it was asked for, if any.
fn work(server: &Server, ants: u64) -> Option<Color> {
    let (report, winner) = match lease(server, WORKER) {
        LeaseReply::Refute(ticket, defence) => (refute(ticket, defence, Some(ants)), None),
        LeaseReply::Job(Job { ticket, .. }) => {
            let winner = ticket.tasks[0].winner;
            (
                report_on(ticket, vec![finding(None, None, 1e6)]),
                Some(winner),
            )
        }
        _ => return None,
    };
    let receipt: Receipt = server.call(WORKER, REPORT_PATH, &report);
    assert_eq!(receipt.refused, [""; 0]);
    winner
}

fn known(server: &Server, query: &str) -> Value {
    let answer = server.json(&format!("/api/v1/positions?{query}"));
    json!([answer["verdict"], answer["cannot_win"]])
}

fn drawn() -> Value {
    json!(["draw", ["black", "white"]])
}

fn proof(server: &Server, query: &str) -> DrawCertificate {
    let response = server
        .get(&format!("/api/v1/proof?{query}"))
        .send()
        .unwrap();
    let bytes = response.error_for_status().unwrap().bytes().unwrap();
    let CertificateFile::Draw(draw) = CertificateFile::read(&bytes[..]).unwrap() else {
        panic!("it is a win");
    };
    draw.check(&Default::default()).unwrap();
    draw
}

fn target(server: &Server) -> Value {
    server.json("/api/v1/status")["targets"][0].clone()
}

fn prove_in_parts(server: &Server, rule: Rule) {
    server
        .coordinator
        .add_target(&empty(rule, 7), None)
        .unwrap();
    wait_until(|| {
        work(server, FEW_ANTS);
        target(server)["state"] == "proved"
    });
}

#[test]
fn workers_prove_a_board_in_parts_that_outlast_a_rebuild_and_a_merge() {
    let (folder, other) = (tempdir().unwrap(), tempdir().unwrap());
    let server = start(folder.path(), |_| {});
    prove_in_parts(&server, Rule::Freestyle);
    let status = target(&server);
    assert!(
        status["verdict"] == "draw" && status["proofs"].as_u64() > Some(10),
        "{status}"
    );
    let whole = proof(&server, "board=7");
    assert_eq!(
        (whole.cannot_win(), whole.position()),
        (Colors::BOTH, &empty(Rule::Freestyle, 7))
    );
    assert_eq!(status["move"], whole.play().unwrap().to_string());
    assert!(matches!(
        lease(&server, WORKER),
        LeaseReply::Finished { .. }
    ));
    drop(server);

    assert_exit(run("audit", folder.path(), &[]), 0, "sound");
    assert_exit(run("audit", folder.path(), &["--rebuild"]), 0, "sound");
    let source = folder.path().to_str().unwrap();
    assert_exit(run("merge", other.path(), &[source]), 0, "0 rejected");
    for folder in [&folder, &other] {
        let server = start(folder.path(), |_| {});
        assert_eq!(known(&server, "board=7"), drawn());
        assert_eq!(proof(&server, "board=7"), whole);
    }
}

#[test]
fn the_standard_rule_takes_the_parts_of_freestyle() {
    let folder = tempdir().unwrap();
    let server = start(folder.path(), |_| {});
    prove_in_parts(&server, Rule::Standard);
    assert_eq!(
        proof(&server, "board=7&rule=standard").cannot_win(),
        Colors::BOTH
    );
}

#[test]
fn a_damaged_part_takes_all_above_it_out_of_a_rebuild() {
    let folder = tempdir().unwrap();
    let server = start(folder.path(), |_| {});
    prove_in_parts(&server, Rule::Freestyle);
    drop(server);
    let path = folder.path().join("journal");
    let mut journal = fs::read(&path).unwrap();
    // All but the last few, which are the tops.
    let places =
        Vec::from_iter((0..journal.len()).filter(|&at| journal[at..].starts_with(b"\x89FIVE")));
    (places[..places.len() / 2].iter()).for_each(|&at| journal[at + 9] ^= 1);
    fs::write(&path, journal).unwrap();
    assert_exit(run("audit", folder.path(), &[]), 1, "no whole proof");
    assert_exit(run("audit", folder.path(), &["--rebuild"]), 0, "sound");
    assert_eq!(
        known(&start(folder.path(), |_| {}), "board=7")[0],
        "unknown"
    );
}

#[test]
fn a_colour_that_cannot_win_gets_no_more_jobs() {
    let folder = tempdir().unwrap();
    let server = start(folder.path(), |settings| {
        settings.spot_time = Duration::from_millis(200)
    });
    let half = proof(&server, "board=7").only(Color::Black.into()).unwrap();
    drop(server);

    let folder = tempdir().unwrap();
    let server = start(folder.path(), |_| {});
    server
        .coordinator
        .add_target(half.position(), None)
        .unwrap();
    let importing = server.post("/api/v1/imports").bearer_auth(TOKEN);
    let imported: Value = importing
        .body(half.to_bytes())
        .send()
        .unwrap()
        .json()
        .unwrap();
    assert_eq!(
        json!([imported["verdict"], imported["cannot_win"]]),
        json!(["unknown", ["black"]])
    );
    assert_eq!(known(&server, "board=7"), json!(["unknown", ["black"]]));
    // A worker of the first release gets only wins.
    for _ in 0..30 {
        let job = server.lease(WORKER);
        assert_eq!(job.ticket.tasks[0].winner, Color::White);
        let _: Receipt = server.call(
            WORKER,
            REPORT_PATH,
            &report_on(job.ticket, vec![finding(None, None, 1e6)]),
        );
    }
}

#[test]
fn a_wrong_refutation_is_refused_and_a_late_one_taken() {
    let folder = tempdir().unwrap();
    let server = start(folder.path(), |settings| settings.trusts_hints = false);
    server
        .coordinator
        .add_target(&empty(Rule::Freestyle, 6), None)
        .unwrap();
    let mut tickets = (1..).filter_map(|worker| match lease(&server, worker) {
        LeaseReply::Refute(ticket, _) => Some((worker, ticket)),
        _ => None,
    });
    let (worker, ticket) = tickets.next().unwrap();
    let attacker = ticket.tasks[0].winner;
    let honest = refute(ticket.clone(), Defence::Any, Some(1000));
    let with_proof = |text: String| {
        let bytes = CertificateFile::read(text.as_bytes()).unwrap().to_bytes();
        let proof = Some(ProofBytes(bytes));
        report_on(
            ticket.clone(),
            vec![Finding {
                proof,
                ..finding(None, None, 0.0)
            }],
        )
    };
    let text = |size, color| {
        format!(
            "five-proof 3\nrule freestyle\nboard {size}\nblack\nwhite\nturn black\ncannot-win {color}:-=0\n0 all\n"
        )
    };
    for (text, cause) in [
        (text(6, attacker), "make five"),
        (text(5, attacker), "another position"),
    ] {
        let receipt: Receipt = server.call(worker, REPORT_PATH, &with_proof(text));
        assert!(receipt.refused[0].contains(cause), "{receipt:?}");
        assert_eq!(known(&server, "board=6"), json!(["unknown", []]));
    }
    let server = server.restart(folder.path(), || {});
    let receipts = [(); 2].map(|()| server.call::<Receipt>(worker, REPORT_PATH, &honest));
    assert_eq!(receipts.map(|it| (it.accepted, it.known)), [(1, 0), (0, 1)]);
    assert_eq!(
        known(&server, "board=6"),
        json!(["unknown", [attacker.to_string()]])
    );
}

#[test]
fn all_routes_agree_on_a_draw_that_is_found_on_the_spot() {
    let folder = tempdir().unwrap();
    let server = start(folder.path(), |settings| {
        settings.spot_time = Duration::from_millis(200)
    });
    let query = "board=6&moves=b3";
    assert_eq!(
        known(&server, &format!("{query}&search=false")),
        json!(["unknown", []])
    );
    assert_eq!(known(&server, query), drawn());
    for moves in ["b3", "e3", "c2"] {
        let query = format!("board=6&moves={moves}&search=false");
        let hold = proof(&server, &query).play().unwrap().to_string();
        assert_eq!(
            server.json(&format!("/api/v1/study?{query}"))["position"]["move"],
            hold
        );
    }
    let batch = json!({"positions": [{"board": 6, "moves": "b3"}, {"board": 5}]});
    let found: Value = server
        .post("/api/v1/lookups")
        .json(&batch)
        .send()
        .unwrap()
        .json()
        .unwrap();
    assert_eq!([&found[0]["verdict"], &found[1]["verdict"]], ["draw"; 2]);
    let map = server.json("/api/v1/map?board=6");
    let marks = map["moves"].as_array().unwrap().iter();
    assert_eq!(marks.filter(|mark| mark["verdict"] == "draw").count(), 8);

    let export = server
        .get("/api/v1/export?board=6&format=tsv")
        .bearer_auth(TOKEN);
    let table = five_tables::parse(&export.send().unwrap().bytes().unwrap()).unwrap();
    assert!(table.len() == 1 && table[0].outcome == Some(five_game::Outcome::Draw));
}

#[test]
fn a_full_board_is_a_draw() {
    let folder = tempdir().unwrap();
    let server = start(folder.path(), |_| {});
    let moves = "a1c1b1d1e1a2c2b2d2e2a3c3b3d3e3a4c4b4d4e4a5c5b5d5";
    assert_eq!(known(&server, &format!("board=5&moves={moves}e5")), drawn());
    let last = server.json(&format!("/api/v1/positions?board=5&moves={moves}"));
    assert_eq!(last["children"][0]["verdict"], "draw");
}

#[test]
fn requests_and_campaigns_end_in_draws() {
    let folder = tempdir().unwrap();
    let server = start(folder.path(), |_| {});
    let ask = || {
        server
            .post("/api/v1/requests")
            .json(&json!({"board": 7, "moves": "b2"}))
            .send()
            .unwrap()
    };
    assert_eq!(ask().status(), 202);
    wait_until(|| run("campaign", folder.path(), &["list"]).0 == 0);
    assert_exit(
        run(
            "campaign",
            folder.path(),
            &["openings", "1", "--area", "3", "--board", "7"],
        ),
        0,
        "0 of 3",
    );
    wait_until(|| {
        work(&server, 10_000);
        server.json("/api/v1/campaigns")[0]["drawn"] == 3 && ask().status() == 200
    });
    assert_eq!(ask().json::<Value>().unwrap()["verdict"], "draw");
}
