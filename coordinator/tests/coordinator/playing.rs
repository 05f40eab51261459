//! The routes behind the playing page.

use serde_json::{Value, json};
use tempfile::tempdir;

use crate::server::{OPEN_THREE, Server, assert_problem, open_three_text};

fn post(server: &Server, route: &str, body: Value) -> Value {
    let response = server
        .post(&format!("/api/v1/{route}"))
        .json(&body)
        .send()
        .unwrap();
    response.error_for_status().unwrap().json().unwrap()
}

#[test]
fn a_game_is_refereed_and_its_record_reads_back() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    let game = |more: &[&str]| {
        let actions = [
            &[
                "h8",
                "h9",
                "h10",
                "swap",
                "h7",
                "declare 2",
                "stay",
                "offer g8",
            ],
            more,
        ]
        .concat();
        json!({"opening": "competition", "actions": actions, "first": "Ann]"})
    };
    let state = post(&server, "games/state", game(&[]));
    assert_eq!(
        [&state["black"], &state["request"]["kind"]],
        ["second", "offer"]
    );
    assert_problem(
        server
            .post("/api/v1/games/state")
            .json(&game(&["offer i8"])),
        422,
        "symmetrical",
    );

    let record = server
        .post("/api/v1/games/record")
        .json(&game(&["offer g9", "keep g9"]));
    let sgf = record.send().unwrap().text().unwrap();
    let read: Value = server
        .post("/api/v1/records")
        .body(sgf)
        .send()
        .unwrap()
        .json()
        .unwrap();
    assert_eq!(read["moves"], json!(["h8", "h9", "h10", "h7", "g9"]));
    assert_eq!([&read["rule"], &read["white"]], ["renju", "Ann]"]);
}

#[test]
fn offers_that_mirror_each_other_off_the_centre_stand_only_in_a_saved_game() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    let mut actions = vec!["h8", "h9", "h7", "stay", "h6", "offer g7", "offer g8"];
    let game = |saved| json!({"opening": "rif", "actions": actions, "saved": saved});
    let new = server.post("/api/v1/games/state").json(&game(6));
    assert_problem(new, 422, "g8 is symmetrical to g7");
    let state = post(&server, "games/state", game(7));
    assert_eq!(state["offers"], json!(["g7", "g8"]));
    actions.push("keep g8");
    let kept = json!({"opening": "rif", "actions": actions});
    assert_eq!(post(&server, "games/state", kept)["moves"][4], "g8");
}

#[test]
fn a_record_is_shown_as_far_as_a_move_list_can() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    let send = |sgf: &'static str| server.post("/api/v1/records").body(sgf);
    let read = |sgf| send(sgf).send().unwrap().json::<Value>().unwrap();
    let set_up = read("(;GM[4]SZ[15]AB[hh]AW[hg]C[start];B[ig]C[third])");
    assert_eq!(set_up["moves"], json!(["h8", "h9", "i9"]));
    assert_eq!(set_up["comments"], json!(["", "", "start", "third"]));
    let passed = read("(;GM[4]SZ[15];B[hh];W[];B[ig])");
    assert_eq!(passed["moves"], json!(["h8"]));
    assert!(
        passed["remarks"][0]
            .as_str()
            .unwrap()
            .contains("after move 1")
    );
    assert_problem(send("(;GM[4]SZ[15]AB[hh][aa][bb])"), 422, "diagram");
}

#[test]
fn pasted_text_is_read_as_a_file_and_as_moves() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    let link = "renjuportal.com/board?mvs=777686";
    let upload = |text: &'static str| server.post("/api/v1/records").body(text);
    let read: Value = upload(link).send().unwrap().json().unwrap();
    assert_eq!(read["moves"], json!(["h8", "h9", "i9"]));
    let study = server.get(&format!("/api/v1/study?moves={link}"));
    let study: Value = study.send().unwrap().json().unwrap();
    assert_eq!(study["stones"], read["moves"]);
    assert_problem(upload("1. h 8\n2. h9"), 422, "line 1: move 1");
}

#[test]
fn the_engine_plays_from_the_store_and_keeps_proofs_apart_from_estimates() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    server.import(&open_three_text("5,7"));
    let game = json!({"actions": ["g8", "a1", "h8", "a3", "i8", "a5"]});
    assert_eq!(
        post(&server, "engine/decision", json!({"game": game})),
        json!(["f8"])
    );

    let analyse = |moves| {
        post(
            &server,
            "engine/analysis",
            json!({"position": {"moves": moves}, "seconds": 0.05}),
        )
    };
    let [won, open] = [OPEN_THREE, "a1h8"].map(|moves| analyse(moves)["moves"][0].clone());
    assert!(won["proved"] == "win" && won["estimate"].is_null());
    assert!(open["proved"].is_null() && open["estimate"].is_i64());

    let missed = json!({"position": {"board": 9, "moves": "a1i9b1i7c1g9d1g7a5"}});
    let review = post(&server, "engine/review", missed);
    let last = review["mistakes"].as_array().unwrap().last().unwrap();
    assert_eq!(
        (&last["number"], &last["missed"]),
        (&json!(9), &json!("e1"))
    );
}

#[test]
fn a_review_takes_the_stored_proofs_and_says_where_it_is_unsure() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    // Black leaves the open four out, and the search has no time to name any winning move.
    let moves = format!("{OPEN_THREE}o15");
    server.import(&open_three_text("5,7"));
    let review = post(
        &server,
        "engine/review",
        json!({"position": {"moves": moves}, "seconds": 1e-9}),
    );
    let mistakes = review["mistakes"].as_array().unwrap();
    assert_eq!(mistakes.last().unwrap()["missed"], "f8");
    let loss = mistakes
        .iter()
        .find(|mistake| mistake["loses"] == true)
        .unwrap();
    assert_eq!(loss["at_the_latest"], true);
    assert!(
        review["summary"]
            .as_str()
            .unwrap()
            .contains("at the latest")
    );
}

#[test]
fn the_engine_is_bounded_and_can_be_turned_off() {
    let folder = tempdir().unwrap();
    let server = Server::with(folder.path(), |settings| {
        settings.engine_time = std::time::Duration::from_millis(50)
    });
    // It would take for ever if the time were not cut.
    post(
        &server,
        "engine/analysis",
        json!({"position": {"board": 8}, "seconds": 1e300}),
    );
    let analyse = |server: &Server| server.post("/api/v1/engine/analysis");
    assert_problem(analyse(&server).body("{}"), 415, "application/json");
    assert_problem(analyse(&server).json(&json!({"best": 11})), 400, "1 to 10");
    drop(server);

    let server = Server::with(folder.path(), |settings| settings.engine_threads = 0);
    assert_problem(analyse(&server).json(&json!({})), 403, "turned off");
    assert!(server.json("/api/v1/status")["engine_seconds"].is_null());
}

#[test]
fn a_file_is_read_whole_and_written_back_with_nothing_lost() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    let read = |file: Vec<u8>| -> Value {
        let response = server.post("/api/v1/records/trees").body(file).send();
        response.unwrap().json().unwrap()
    };
    let write = |format: &str, games: &Value| {
        let route = format!("/api/v1/records/file?format={format}");
        server.post(&route).json(&json!({ "games": games }))
    };
    let written = |format, games| write(format, games).send().unwrap().bytes().unwrap();
    let sgf = "(;GM[4]SZ[15]RU[renju]PB[Ann]RE[B+R]EV[Cup]C[a \\] b];B[hh]LB[aa:x]TR[bb]\
        (;W[hg]N[direct];B[])(;W[ig]HO[1];AB[cc]AE[hh]PL[W]))(;GM[4]SZ[19];B[jj])";
    let games = &read(sgf.into())["games"];
    let nodes = games[0]["nodes"].as_array().unwrap();
    let column = |name: &str| -> Value { nodes.iter().map(|node| node[name].clone()).collect() };
    assert_eq!(column("parent"), json!([null, 0, 1, 2, 1, 4]));
    assert_eq!(
        column("move"),
        json!([null, "h8", "h9", "pass", "i9", null])
    );
    let set_up = json!({"setup": {"c13": "black", "h8": null}, "turn": "white"});
    assert_eq!(nodes[5]["notes"], set_up);
    assert_eq!(games[1]["board"], "19");

    let file = written("sgf", games);
    let text = String::from_utf8_lossy(&file);
    for kept in ["RE[B+R]", "EV[Cup]", "TR[bb]", "LB[aa:x]", "HO[1]"] {
        assert!(text.contains(kept), "{kept} is not in {text}");
    }
    assert_eq!(&read(file.into())["games"], games);
    assert_problem(write("lib", games), 422, "one game");

    let library = &read("(;GM[4]SZ[15];B[hh]C[note](;W[hg])(;W[ig]))".into())["games"];
    assert_eq!(&read(written("lib", library).into())["games"], library);

    for (node, cause) in [
        (json!({"parent": 1}), "follows its parent"),
        (json!({"parent": 0, "move": "h8"}), "colour"),
        (json!({"parent": 0, "move": "z9", "color": "black"}), "off"),
        (
            json!({"parent": 0, "notes": {"others": {"TR": ["a];B[b"]}}}),
            "escaped",
        ),
    ] {
        assert_problem(write("sgf", &json!([{"nodes": [{}, node]}])), 422, cause);
    }
}

#[test]
fn a_game_on_the_unbounded_board_takes_far_moves() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    let far = ["(900,-9)", "(901,-9)", "(902,-9)", "(903,-9)"];
    let actions = [far[0], "(899,-9)", far[1], "h8", far[2], "a1", far[3]];
    let game = json!({"board": "unbounded", "actions": actions});
    let state = post(&server, "games/state", game.clone());
    assert_eq!(state["moves"], json!(actions));
    for level in ["beginner", "easy", "classic", "tuned", "full"] {
        let asked = json!({"game": game, "level": level, "seconds": 0.05});
        assert_eq!(post(&server, "engine/decision", asked), json!(["(904,-9)"]));
    }
    let renju = json!({"board": "unbounded", "rule": "renju"});
    let refused = server.post("/api/v1/games/state").json(&renju);
    assert_problem(refused, 422, "bounded");
}
