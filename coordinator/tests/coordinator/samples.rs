//! The frozen data folders of the released schemas.

use std::fs;
use std::path::Path;

use five_game::{Board, Color, Game, parse_moves};
use five_proof::{CheckOptions, check};
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use crate::imports::assert_far_proof;
use crate::program::{assert_exit, run};
use crate::server::{OPEN_THREE, Server, WORKER};
use crate::stitching::{SKIRMISH, cross, play_out};

pub fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &to.join(entry.file_name()));
        } else {
            fs::write(to.join(entry.file_name()), fs::read(entry.path()).unwrap()).unwrap();
        }
    }
}

/// `migrations/README.md` says what the sample holds.
pub fn sample(version: u32) -> TempDir {
    let folder = tempdir().unwrap();
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../migrations/samples");
    copy_folder(&samples.join(format!("v{version}")), folder.path());
    folder
}

fn restored(sample: &Path) -> TempDir {
    let (backup, folder) = (sample.join("backup"), tempdir().unwrap());
    let restoring = run("restore", folder.path(), &[backup.to_str().unwrap()]);
    assert_exit(restoring, 0, "restored");
    folder
}

/// Opens a sample as it is, restored from its backup, and rebuilt from its journal.
fn open_in_every_way(version: u32, nodes: u32, proved: u32, assert_whole: fn(&Path)) {
    let folder = sample(version);
    let proved = format!("{proved} of them proved");
    let sound = format!("sound: {nodes} nodes, {proved}");
    assert_exit(run("audit", folder.path(), &[]), 0, &sound);
    assert_whole(folder.path());
    assert_whole(restored(folder.path()).path());
    assert_exit(run("audit", folder.path(), &["--rebuild"]), 0, &proved);
    assert_whole(folder.path());
}

#[test]
fn version_2_opens_whole() {
    open_in_every_way(2, 544, 162, assert_whole);
}

#[test]
fn version_3_opens_whole() {
    open_in_every_way(3, 556, 166, |folder| {
        let server = Server::start(folder);
        let status = server.json("/api/v1/status");
        assert_eq!(counts(&status), [166, 118]);
        let terms = ["name", "share", "budget_seconds"].map(|term| &status["targets"][3][term]);
        assert_eq!(json!(terms), json!(["direct", 2.0, 3600.0]));
        assert_eq!(status["targets"][4]["verdict"], "black");
        assert_eq!(status["removed_targets"][0]["name"], "gone");
        let far = parse_moves("h7b2g8n3i8c13h9m14h8", Board::UNBOUNDED).unwrap();
        assert_far_proof(&server, &far);
        assert_proofs_and_work(&server);
    });
}

/// Asserts that a folder has the targets and proofs of version 2's sample.
pub fn assert_whole(folder: &Path) {
    let server = Server::start(folder);
    let status = server.json("/api/v1/status");
    assert_eq!(counts(&status), [162, 114]);
    let targets = status["targets"].as_array().unwrap();
    let verdicts: Vec<_> = targets.iter().map(|target| &target["verdict"]).collect();
    assert_eq!(verdicts, ["black", "black", "black", "unknown"]);
    assert_proofs_and_work(&server);
}

fn counts(status: &Value) -> [&Value; 2] {
    [&status["nodes"]["proved"], &status["nodes"]["pieces"]]
}

#[test]
fn the_samples_and_their_backups_keep_their_workers() {
    for (version, workers) in [(2, 2), (3, 3)] {
        let folder = sample(version);
        let restored = restored(folder.path());
        for folder in [folder.path(), restored.path()] {
            let counts = Server::start(folder).json("/api/v1/status")["worker_counts"].clone();
            assert_eq!([&counts["registered"], &counts["barred"]], [workers, 1]);
        }
    }
}

fn assert_proofs_and_work(server: &Server) {
    for board in [Board::default(), Board::UNBOUNDED] {
        play_out(
            server,
            Game {
                board,
                ..Game::default()
            },
            &parse_moves(SKIRMISH, board).unwrap(),
            Color::Black,
            0,
        );
    }
    check(
        &server
            .coordinator
            .certificate(&cross().position)
            .unwrap()
            .unwrap(),
        &CheckOptions::default(),
    )
    .unwrap();
    for play in ["j8", "f8"] {
        server.checked_proof(
            Game::default(),
            &parse_moves(&format!("{OPEN_THREE}{play}"), Board::default()).unwrap(),
        );
    }
    assert_eq!(
        server.try_lease(WORKER, "test").unwrap().ticket.tasks[0]
            .position
            .at("h9".parse().unwrap()),
        Some(Color::White)
    );
}
