//! Campaigns: families of positions for the workers to go through.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::time::Duration;

use five_game::{Game, Point, Position};
use five_protocol::{REPORT_PATH, Receipt};
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::program::{assert_exit, run};
use crate::server::{
    Server, TOKEN, WORKER, assert_problem, finding, position, report_on, wait_until,
};

/// With two rounds.
fn start(folder: &Path) -> Server {
    Server::with(folder, |settings| {
        (settings.trusts_hints, settings.job_budget) = (true, Duration::from_millis(200));
        settings.lease_timeout = Duration::from_secs(1);
    })
}

fn first(server: &Server) -> Value {
    server.json("/api/v1/campaigns")[0].clone()
}

fn table(folder: &Path, arguments: &[&str]) -> Vec<Vec<String>> {
    let (status, text) = run("campaign", folder, arguments);
    assert_eq!(status, 0, "{text}");
    let cells = |line: &str| line.split('\t').map(str::to_owned).collect();
    text.lines().skip(1).map(cells).collect()
}

#[test]
fn openings_are_all_there_once_and_the_cheap_ones_first() {
    let folder = tempdir().unwrap();
    let _server = start(folder.path());
    wait_until(|| run("campaign", folder.path(), &["list"]).0 == 0);
    assert_exit(
        run("campaign", folder.path(), &["openings", "3", "--area", "3"]),
        0,
        "0 of 53 settled",
    );
    let cells = Vec::from_iter((6..9).flat_map(|x| (6..9).map(move |y| Point::new(x, y))));
    let (mut level, mut all) = (vec![Position::empty(Game::default())], HashSet::new());
    for _ in 0..3 {
        level = (level
            .iter()
            .flat_map(|it| cells.iter().filter_map(|&cell| it.after(cell))))
        .collect();
        all.extend(level.iter().map(Position::key));
    }
    let listed = Vec::from_iter(
        table(folder.path(), &["table", "1"])
            .iter()
            .map(|row| position(&row[2])),
    );
    assert_eq!(listed.len(), all.len());
    assert_eq!(HashSet::from_iter(listed.iter().map(Position::key)), all);
    assert!(listed.is_sorted_by(|a, b| a.stone_count() >= b.stone_count()));
}

#[test]
fn a_win_that_looks_far_off_waits_for_the_last_round() {
    let folder = tempdir().unwrap();
    let server = Server::with(folder.path(), |settings| {
        (settings.trusts_hints, settings.job_budget) = (true, Duration::from_millis(3200));
    });
    wait_until(|| run("campaign", folder.path(), &["list"]).0 == 0);
    let added = run("campaign", folder.path(), &["openings", "1", "--area", "1"]);
    assert_exit(added, 0, "0 of 1 settled");
    let mut budgets = [Vec::new(), Vec::new()];
    wait_until(|| {
        if let Some(job) = server.try_lease(WORKER, "test") {
            let side = job.ticket.tasks[0].winner as usize;
            budgets[side].push(job.ticket.budget_millis);
            // About 5 s for Black, and out of sight for White.
            let report = report_on(job.ticket, vec![finding(None, None, [1e5, 1e9][side])]);
            let _: Receipt = server.call(WORKER, REPORT_PATH, &report);
        }
        first(&server)["state"] == "finished"
    });
    // A job that ends so early is given out again.
    budgets.iter_mut().for_each(Vec::dedup);
    assert_eq!(budgets, [vec![50, 800, 3200], vec![50, 800]]);
}

#[test]
fn games_are_settled_from_their_ends_across_a_restart_and_a_rebuild() {
    let (folder, files) = (tempdir().unwrap(), tempdir().unwrap());
    let file = files.path().join("games.tsv");
    let games =
        "rule\tsize\tmoves\nfreestyle\t15\tg7h8h7a1i7a3j7a5k7\nrenju\t15\th8i9h9a1h10a3h11a5h12\n";
    fs::write(&file, games).unwrap();
    let server = start(folder.path());
    wait_until(|| run("campaign", folder.path(), &["list"]).0 == 0);
    assert_exit(
        run(
            "campaign",
            folder.path(),
            &["games", file.to_str().unwrap()],
        ),
        0,
        "0 of 16 settled",
    );
    // Several are started together, so the first job may be any of those.
    let queue = table(folder.path(), &["table", "1"]);
    let stones = queue.iter().map(|row| position(&row[2]).stone_count());
    assert!(stones.eq((1..=8).rev().flat_map(|count| [count, count])));
    server.work_until(100, || first(&server)["settled"].as_u64() >= Some(3));

    assert_exit(run("campaign", folder.path(), &["pause", "1"]), 0, "paused");
    drop(server);
    let server = start(folder.path());
    wait_until(|| first(&server)["is_counted"] == true);
    assert!(first(&server)["settled"].as_u64() >= Some(3));
    assert!(server.try_lease(WORKER, "test").is_none());
    assert_exit(run("campaign", folder.path(), &["resume", "1"]), 0, "round");
    server.work_until(100, || first(&server)["state"] == "finished");

    let rows = table(folder.path(), &["table", "1"]);
    let settled = Vec::from_iter(rows.iter().filter(|row| !row[3].is_empty()));
    assert!((6..16).contains(&settled.len()));
    assert_eq!(first(&server)["settled"], settled.len());
    let export = server
        .get("/api/v1/export?format=tsv&rule=renju")
        .bearer_auth(TOKEN);
    let exported = five_tables::parse(&export.send().unwrap().bytes().unwrap()).unwrap();
    for row in settled {
        let rule = row[0].parse().unwrap();
        let game = Game {
            rule,
            ..Game::default()
        };
        let proof =
            server.checked_proof(game, &five_game::parse_moves(&row[2], game.board).unwrap());
        assert_eq!(proof.winner().to_string(), row[3]);
        let own = exported
            .iter()
            .find(|it| it.position.key() == proof.position().key());
        assert_eq!(
            own.and_then(|it| it.outcome?.winner()),
            (row[0] == "renju").then_some(proof.winner())
        );
    }

    let count = first(&server)["settled"].clone();
    drop(server);
    assert_exit(run("audit", folder.path(), &["--rebuild"]), 0, "sound");
    let server = start(folder.path());
    wait_until(|| first(&server)["is_counted"] == true);
    assert_eq!(first(&server)["settled"], count);
    assert_exit(
        run("campaign", folder.path(), &["remove", "1"]),
        0,
        "removed",
    );
    drop(server);
    assert_eq!(start(folder.path()).json("/api/v1/campaigns"), json!([]));
}

#[test]
fn each_fourth_move_shows_its_winning_fifths() {
    let folder = tempdir().unwrap();
    let server = start(folder.path());
    wait_until(|| run("campaign", folder.path(), &["list"]).0 == 0);
    // On a small board, with White's first stone out of play.
    assert_exit(
        run(
            "campaign",
            folder.path(),
            &["fifths", "f6a1g7", "--board", "11", "--area", "3"],
        ),
        0,
        "fifth moves",
    );
    server.work_until(300, || first(&server)["black"].as_u64() >= Some(2));
    assert_exit(run("campaign", folder.path(), &["pause", "1"]), 0, "paused");
    let positions = table(folder.path(), &["table", "1"]);
    let rows = table(folder.path(), &["offers", "1"]);
    assert_eq!(rows.len(), 4);
    let mut wins = 0;
    for row in rows {
        let start = format!("f6a1g7{}", row[0]);
        let fifths = positions
            .iter()
            .filter_map(|it| Some((it[2].strip_prefix(&start)?, &it[3])));
        let fifths = Vec::from_iter(fifths.filter(|(fifth, _)| !fifth.is_empty()));
        let won = Vec::from_iter(fifths.iter().filter(|it| it.1 == "black").map(|it| it.0));
        assert_eq!(row[5], won.join(","));
        assert_eq!(row[2], won.len().to_string());
        assert_eq!(
            row[4],
            fifths
                .iter()
                .filter(|it| it.1.is_empty())
                .count()
                .to_string()
        );
        wins += won.len();
    }
    assert!(wins > 0);
}

#[test]
fn campaigns_and_targets_both_get_jobs() {
    let folder = tempdir().unwrap();
    let server = start(folder.path());
    server
        .coordinator
        .add_target(&position("a1a2a3a4a5a6a7"), None)
        .unwrap();
    server.coordinator.add_starter_campaign().unwrap();
    server.coordinator.add_starter_campaign().unwrap();
    assert_eq!(
        server.json("/api/v1/campaigns").as_array().unwrap().len(),
        1
    );
    let (mut workers, mut stones) = (1.., HashSet::new());
    wait_until(|| {
        stones.insert(
            server.lease(workers.next().unwrap()).ticket.tasks[0]
                .position
                .stone_count(),
        );
        stones == HashSet::from([5, 7])
    });
}

#[test]
fn a_family_that_cannot_be_is_refused() {
    let folder = tempdir().unwrap();
    let server = start(folder.path());
    let add = |body: Value| {
        server
            .post("/api/v1/campaigns")
            .bearer_auth(TOKEN)
            .json(&body)
    };
    assert_problem(
        add(json!({"kind": "openings", "stones": 9, "area": 15})),
        422,
        "2000000",
    );
    assert_problem(
        add(json!({"kind": "openings", "stones": 2, "area": 4})),
        422,
        "odd",
    );
    assert_problem(
        add(json!({"kind": "openings", "stones": 0})),
        422,
        "no position",
    );
    assert_problem(add(json!({"kind": "openings"})), 400, "stones");
    assert_problem(
        add(json!({"kind": "fifths", "moves": "h8h9"})),
        422,
        "three moves",
    );
    let upload = server
        .post("/api/v1/campaigns/games?name=x.sgf")
        .bearer_auth(TOKEN);
    assert_problem(upload.body("(;B["), 422, "x.sgf");
    assert_problem(
        server.post("/api/v1/campaigns").json(&json!({})),
        401,
        "token",
    );
    assert_eq!(server.json("/api/v1/campaigns"), json!([]));
}
