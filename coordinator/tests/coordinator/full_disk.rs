//! A disk with no room. A limit on the size of the program's files stands for one that fills up.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use five_game::Color;
use five_protocol::*;
use reqwest::blocking::Client;
use tempfile::tempdir;

use crate::program::{assert_exit, run};
use crate::samples::sample;
use crate::server::*;

#[test]
fn with_too_little_free_work_is_refused_and_queries_are_answered() {
    let folder = tempdir().unwrap();
    let server = Server::with(folder.path(), |settings| settings.min_free_mb = u64::MAX);
    let register = server
        .post(REGISTER_PATH)
        .body(encode(&Registration { name: "ann".into() }));
    let target = server.post("/api/v1/targets").bearer_auth(TOKEN).body("{}");
    for request in [register, target, server.get("/readyz")] {
        assert_problem(request, 503, "disk is full");
    }
    assert_eq!(server.verdict("h8"), "unknown");
    assert!(
        server
            .get("/metrics")
            .send()
            .unwrap()
            .text()
            .unwrap()
            .contains("five_accepting_work 0")
    );
}

#[test]
fn a_write_that_fails_is_not_acknowledged_and_the_coordinator_recovers() {
    // The journal is the smaller file. With no room it fails first, and with some the store does.
    for room in ["1", "20000"] {
        let folder = tempdir().unwrap();
        let server = Server::start(folder.path());
        server
            .coordinator
            .add_target(&position(OPEN_THREE), None)
            .unwrap();
        let report = server.late_report(
            WORKER,
            &task(OPEN_THREE, Color::Black),
            vec![open_three("9,7")],
        );
        let token = server.credentials(WORKER).token;
        drop(server);

        let mut command = Command::new("sh");
        command.args([
            "-c",
            r#"trap "" XFSZ; exec "$0" serve --listen 127.0.0.1:0 --min-free-mb 1 --data "$1""#,
        ]);
        command
            .arg(env!("CARGO_BIN_EXE_five-coordinator"))
            .arg(folder.path());
        let process = Process(command.stderr(Stdio::null()).spawn().unwrap());
        let address = || fs::read_to_string(folder.path().join("address")).unwrap_or_default();
        wait_until(|| address().ends_with('\n'));
        let url = |path: &str| format!("http://{}{path}", address().trim());
        let limit = |bytes: &str| {
            let arguments = [
                format!("--pid={}", process.0.id()),
                format!("--fsize={bytes}:"),
            ];
            assert!(
                Command::new("prlimit")
                    .args(arguments)
                    .status()
                    .unwrap()
                    .success()
            );
        };
        let http = Client::builder()
            .no_proxy()
            .tls_certs_only([])
            .build()
            .unwrap();
        let send = || {
            http.post(url(REPORT_PATH))
                .bearer_auth(&token)
                .body(encode(&report))
        };
        let is_ready = || http.get(url("/readyz")).send().unwrap().status() == 200;

        limit(room);
        let another = || {
            http.post(url(REGISTER_PATH)).body(encode(&Registration {
                name: "n".repeat(64),
            }))
        };
        if room != "1" {
            wait_until(|| another().send().unwrap().status() == 503);
        }
        assert_problem(send(), 503, "cannot save its work");
        assert!(!is_ready());
        limit("unlimited");
        wait_until(is_ready);
        let receipt: Receipt = reply(send());
        assert_eq!(receipt.accepted + receipt.known, 1);
        drop(process);
        assert_exit(run("audit", folder.path(), &[]), 0, "1 of them proved");
    }
}

/// Runs a command with files of at most so many bytes.
fn start_without_room(folder: &Path, room: u32, command: &[&str]) -> Option<i32> {
    let limited = r#"trap "" XFSZ; exec prlimit --fsize="$0" "$@""#;
    let mut start = Command::new("sh");
    start.args(["-c", limited, &room.to_string()]);
    start.arg(env!("CARGO_BIN_EXE_five-coordinator"));
    let output = start.args(command).arg("--data").arg(folder).output();
    output.unwrap().status.code()
}

#[test]
fn a_start_that_fails_costs_nothing() {
    // What a start leaves that had room for none of sled's snapshot, or for a part.
    for draft in [&b""[..], &[7; 100]] {
        let folder = sample(2);
        let path = folder.path().join("store/snap.0000000000FFFFFF.generating");
        fs::write(path, draft).unwrap();
        for room in [0, 100, 4096] {
            let status = start_without_room(folder.path(), room, &["audit"]);
            assert_eq!(status, Some(2));
        }
        drop(Server::start(folder.path()));
        assert!(!folder.path().join("store.old").exists());
        assert_exit(run("audit", folder.path(), &[]), 0, "sound: 544 nodes");
    }
}

#[test]
fn a_first_start_that_fails_can_be_made_again() {
    for room in [0, 30, 60, 100] {
        let folder = tempdir().unwrap();
        let (data, file) = (folder.path().join("data"), folder.path().join("x.proof"));
        fs::write(&file, open_three_text("9,7")).unwrap();
        let file = file.to_str().unwrap();
        assert_eq!(start_without_room(&data, room, &["import", file]), Some(2));
        assert_exit(run("import", &data, &[file]), 0, "imported");
    }
}

#[test]
fn a_store_that_cannot_be_read_is_left_as_it_is() {
    let folder = sample(2);
    let (db, bad) = (
        folder.path().join("store/db"),
        folder.path().join("store/bad"),
    );
    let before = fs::read(&db).unwrap();
    // Reading its start fails as a bad sector does.
    std::os::unix::fs::symlink("/proc/self/mem", &bad).unwrap();
    let Err(error) = five_coordinator::Coordinator::open(folder.path(), Default::default()) else {
        panic!("it opened");
    };
    assert!(error.to_string().contains("os error"), "{error}");
    assert!(fs::read(&db).unwrap() == before);
    fs::remove_file(bad).unwrap();
    assert_exit(run("audit", folder.path(), &[]), 0, "sound: 544 nodes");
}
