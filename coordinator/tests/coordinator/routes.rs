//! The public routes and the operator's.

use five_game::{Color, Game, Point, parse_moves};
use five_protocol::{LEASE_PATH, REPORT_PATH};
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::server::{
    OPEN_THREE, Server, TOKEN, WORKER, assert_problem, finding, open_three_text, position, task,
};

#[test]
fn bad_requests_get_a_problem_that_names_the_cause() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    for route in ["positions", "proof"] {
        let ask = |query: &str| server.get(&format!("/api/v1/{route}?{query}"));
        assert_problem(ask("moves=h8z9"), 400, "move 2");
        assert_problem(ask("moves=h8h8"), 400, "played twice");
        assert_problem(ask("moves=h8a1i8a2j8a3k8a4l8a5"), 400, "move 10");
        assert_problem(ask("rule=chess"), 400, "chess");
        assert_problem(ask("board=99"), 400, "99");
        assert_problem(ask("moves=h8&moves=h9"), 400, "moves");
        assert_problem(ask("move=h8"), 400, "unknown field `move`");
    }
    assert_problem(server.get("/api/v1/proof?moves=h8"), 404, "no proof");
    assert_problem(
        server.get("/api/v1/proof?rule=standard&moves=h8a1i8a2j8a3k8a4l8"),
        404,
        "already over under the standard rule; black has won",
    );
    assert_problem(server.get("/api/v2/status"), 404, "no such route");
    assert_problem(server.post("/api/v1/status"), 405, "method");
    assert_problem(
        server
            .post(REPORT_PATH)
            .bearer_auth(server.credentials(WORKER).token)
            .body("hello"),
        400,
        "not a message",
    );
    assert_problem(
        server.post(LEASE_PATH).body(&b"five\0\x09\x01"[..]),
        426,
        "version 9",
    );
    assert_problem(
        server.post(LEASE_PATH).body(vec![0; 5000]),
        413,
        "larger than 4096",
    );
    assert_problem(
        server.lease_request(WORKER, &"n".repeat(65)),
        422,
        "64 bytes",
    );
    assert_problem(
        server.lease_request(
            WORKER,
            "x
five_forged 1",
        ),
        422,
        "control character",
    );
}

#[test]
fn targets_need_the_token_and_an_open_game() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    let target = json!({"rule": "freestyle", "board": 15, "moves": "h8 i9"});
    for route in ["/api/v1/targets", "/api/v1/imports"] {
        assert_problem(server.post(route).json(&target), 401, "token");
        assert_problem(
            server.post(route).json(&target).bearer_auth("open"),
            401,
            "token",
        );
    }
    let add = || server.post("/api/v1/targets").bearer_auth(TOKEN);
    assert_problem(add().body("{\"moves\":"), 400, "not a target");
    assert_problem(
        add().json(&json!({"rule": "renju", "board": "unbounded"})),
        422,
        "renju",
    );
    assert_problem(
        add().json(&json!({"moves": "h8a1i8a2j8a3k8a4l8"})),
        422,
        "already over under the freestyle rule",
    );
    assert_eq!(add().json(&target).send().unwrap().status(), 201);
    assert_eq!(
        add()
            .json(&json!({"board": "15", "moves": "h8g7"}))
            .send()
            .unwrap()
            .status(),
        200
    );
    let targets = server.json("/api/v1/status")["targets"].clone();
    assert_eq!(targets.as_array().unwrap().len(), 1);
    assert_eq!(
        (&targets[0]["white"], &targets[0]["verdict"]),
        (&json!(["i9"]), &json!("unknown"))
    );
}

#[test]
fn a_position_of_which_nothing_is_known_is_unknown() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    let answer = server.json("/api/v1/positions?rule=&board=&moves=");
    assert_eq!(
        [&answer["verdict"], &answer["move"], &answer["children"]],
        [&json!("unknown"), &Value::Null, &json!([])]
    );
    let ended = server.json("/api/v1/positions?rule=renju&moves=h8a1i8a2j8a3k8a4l8");
    assert_eq!(
        [&ended["verdict"], &ended["finished"]],
        [&json!("black"), &json!(true)]
    );
    assert!(ended["foul"].is_null());
    let fouled = server.json("/api/v1/positions?rule=renju&moves=h8g6f6g5f7g4h7g3g2a1g7");
    assert_eq!(
        [&fouled["verdict"], &fouled["foul"]],
        ["white", "double three"]
    );
}

#[test]
fn an_open_node_lists_its_moves_before_and_after_a_restart() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    let target = task("h8i9j7g9", Color::Black);
    server
        .coordinator
        .add_target(&target.position, None)
        .unwrap();
    let children =
        |server: &Server| server.json("/api/v1/positions?moves=h8i9j7g9")["children"].clone();
    assert_eq!(children(&server), json!([]));

    let step = finding(Some(0), Some(Point::new(7, 8)), 50.0);
    server.report(&target, vec![finding(None, None, 50.0), step]);
    let listed = json!([{"move": "h9", "verdict": "unknown", "cannot_win": [], "answer": null}]);
    assert_eq!(children(&server), listed);
    assert_eq!(children(&server.restart(folder.path(), || {})), listed);
}

#[test]
fn imported_certificates_are_checked_and_then_answer_for_their_positions() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    let import = |text: String| server.post("/api/v1/imports").bearer_auth(TOKEN).body(text);
    let verdict = |moves: &str| {
        server.json(&format!("/api/v1/positions?moves={OPEN_THREE}{moves}"))["verdict"].clone()
    };
    assert_problem(import(open_three_text("12,12")), 422, "fails its check");
    assert_problem(
        import(open_three_text("9,7")[..40].to_owned()),
        422,
        "unreadable",
    );
    assert_eq!(verdict(""), "unknown");

    assert_eq!(import(open_three_text("9,7")).send().unwrap().status(), 201);
    assert_eq!(
        [verdict(""), verdict("j8"), verdict("j8k8"), verdict("f8")],
        ["black", "black", "black", "unknown"]
    );
    assert_eq!(import(open_three_text("5,7")).send().unwrap().status(), 201);
    assert_eq!(
        [verdict("j8"), verdict("f8"), verdict("f8o15")],
        ["black"; 3]
    );

    // The same stones turned over, and in another order.
    let moves = parse_moves("h9e1h7a1h8c1h6h5", Default::default()).unwrap();
    assert_eq!(server.ask(Game::default(), &moves)["move"], "h10");
    server.checked_proof(Game::default(), &moves);

    assert_eq!(
        import(open_three_text("9,7").replace("freestyle", "renju"))
            .send()
            .unwrap()
            .status(),
        201
    );
    assert_eq!(
        server.json(&format!("/api/v1/positions?rule=renju&moves={OPEN_THREE}"))["move"],
        "j8"
    );
}

#[test]
fn a_workers_name_stays_text() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    server
        .coordinator
        .add_target(&position("h8"), None)
        .unwrap();
    let name = "<script>x</script>\" five_forged 1";
    server.try_lease(WORKER, name).unwrap();
    let text = |path| server.get(path).send().unwrap().text().unwrap();
    assert_eq!(server.json("/api/v1/status")["workers"][0]["name"], name);
    assert!(
        text("/metrics").contains("\nfive_workers 1\n") && !text("/metrics").contains("forged")
    );
}

#[test]
fn the_alerts_ask_only_for_metrics_that_exist() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    let metrics = server.get("/metrics").send().unwrap().text().unwrap();
    let alerts = include_str!("../../../deploy/prometheus/alerts.yml");
    let words = alerts.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let names: Vec<&str> = words.filter(|word| word.starts_with("five_")).collect();
    assert!(names.len() > 10);
    for name in names {
        let kind = if name.ends_with("_total") {
            "counter"
        } else {
            "gauge"
        };
        assert!(
            metrics.contains(&format!("# TYPE {name} {kind}\n{name} ")),
            "{name}"
        );
    }
}

#[test]
fn other_sites_may_read_but_not_register_or_play() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    let from_afar = |request: reqwest::blocking::RequestBuilder| {
        let request = request.header("host", "five.example.org");
        request.header("sec-fetch-site", "cross-site")
    };
    assert_eq!(
        from_afar(server.get("/api/v1/status"))
            .send()
            .unwrap()
            .status(),
        200
    );
    for path in [
        "/work/register",
        "/api/v1/records",
        "/api/v1/engine/analysis",
    ] {
        assert_problem(from_afar(server.post(path)), 403, "other sites");
    }
}

#[test]
fn public_reads_have_etags_and_cors_and_nothing_else_has() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    let path = format!("/api/v1/positions?moves={OPEN_THREE}");
    let first = server
        .get(&path)
        .header("origin", "https://other.example")
        .send()
        .unwrap();
    assert_eq!(first.headers()["access-control-allow-origin"], "*");
    let again = || {
        server
            .get(&path)
            .header("if-none-match", &first.headers()["etag"])
            .send()
            .unwrap()
    };
    assert_eq!(again().status(), 304);
    assert!(again().bytes().unwrap().is_empty());
    server.import(&open_three_text("9,7"));
    assert_eq!(again().status(), 200);

    let is_open = |path: &str| {
        let preflight = server
            .send(reqwest::Method::OPTIONS, path)
            .header("origin", "https://other.example");
        let answer = preflight
            .header("access-control-request-method", "POST")
            .send()
            .unwrap();
        answer.status().is_success() && answer.headers().contains_key("access-control-allow-origin")
    };
    assert!(is_open("/api/v1/lookups"));
    assert!(
        ![
            "/api/v1/targets",
            "/api/v1/orders",
            "/api/v1/engine/analysis"
        ]
        .into_iter()
        .any(is_open)
    );
}

#[test]
fn a_batch_answers_each_position_and_the_solved_come_in_pages() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    for rule in ["freestyle", "standard", "renju"] {
        server.import(&open_three_text("9,7").replace("freestyle", rule));
    }
    let batch = |positions: Value| {
        server
            .post("/api/v1/lookups")
            .json(&json!({"positions": positions}))
    };
    let found = batch(json!([{"moves": OPEN_THREE}, {"moves": "h8h8"}, {}]))
        .send()
        .unwrap();
    let found: Value = found.json().unwrap();
    assert_eq!(
        found[0],
        json!({"verdict": "black", "cannot_win": ["white"], "move": "j8", "error": null})
    );
    assert!(found[1]["error"].as_str().unwrap().contains("twice"));
    assert_eq!(
        found[2],
        json!({"verdict": "unknown", "cannot_win": [], "move": null, "error": null})
    );
    assert_problem(batch(json!([[null, null, "h8"]])), 400, "not a batch");
    assert_problem(batch(json!(vec![json!({}); 101])), 422, "100 positions");

    let first = server.json("/api/v1/solved?limit=2");
    let last = server.json(&format!("/api/v1/solved?limit=2&from={}", first["next"]));
    let items = [&first, &last]
        .map(|page| page["items"].as_array().unwrap().clone())
        .concat();
    assert_eq!(
        Vec::from_iter(items.iter().map(|item| &item["rule"])),
        ["freestyle", "standard", "renju"]
    );
    assert!(last["next"].is_null());
    assert_eq!(server.verdict(items[0]["moves"].as_str().unwrap()), "black");
    assert_problem(server.get("/api/v1/solved?limit=0"), 400, "1 to 100");
}

#[test]
fn the_openapi_document_matches_the_routes() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    let document = server.json("/api/v1/openapi.json");
    for (path, methods) in document["paths"].as_object().unwrap() {
        for (method, operation) in methods
            .as_object()
            .unwrap()
            .iter()
            .filter(|(key, _)| *key != "parameters")
        {
            let request = server.send(
                method.to_uppercase().parse().unwrap(),
                &path.replace("{id}", "0"),
            );
            let status = request.send().unwrap().status();
            assert!(
                operation["responses"].get(status.as_str()).is_some(),
                "{path}: {status}"
            );
        }
    }
}
