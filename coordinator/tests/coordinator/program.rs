//! The `five-coordinator` program, and the data folders that it must and must not open.

use std::fs;
use std::path::Path;
use std::process::Command;

use five_game::{Board, Color, Game, parse_moves};
use tempfile::tempdir;

use crate::samples::sample;
use crate::server::{OPEN_THREE, Server, open_three_text};
use crate::stitching::play_out;

/// The exit status, and all that it printed.
pub fn run(command: &str, data: &Path, rest: &[&str]) -> (i32, String) {
    let mut program = Command::new(env!("CARGO_BIN_EXE_five-coordinator"));
    let output = program
        .args([command, "--data"])
        .arg(data)
        .args(rest)
        .env("FIVE_ADMIN_TOKEN", crate::server::TOKEN)
        .output()
        .unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

#[track_caller]
pub fn assert_exit((status, message): (i32, String), expected: i32, cause: &str) {
    assert!(
        status == expected && message.contains(cause),
        "{status}: {message}"
    );
}

#[test]
fn an_unusable_folder_or_address_is_named() {
    let serve = |data: &Path| run("serve", data, &["--listen", "127.0.0.1:0"]);
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path());
    assert_exit(serve(folder.path()), 2, "in use");
    drop(server);
    assert_exit(
        serve(&folder.path().join("lock")),
        2,
        "cannot use the data folder",
    );
    assert_exit(
        run("serve", tempdir().unwrap().path(), &["--listen", "no port"]),
        2,
        "cannot listen on no port",
    );

    let newer = tempdir().unwrap();
    let db = sled::open(newer.path().join("store")).unwrap();
    db.insert(
        "version",
        &(five_migrations::SCHEMA_VERSION + 1).to_be_bytes(),
    )
    .unwrap();
    db.flush().unwrap();
    drop(db);
    assert_exit(serve(newer.path()), 2, "newer release");
}

#[test]
fn import_tells_right_wrong_and_unreadable_apart() {
    let folder = tempdir().unwrap();
    let (data, file) = (folder.path().join("data"), folder.path().join("x.proof"));
    let import = |text: &str| {
        fs::write(&file, text).unwrap();
        run("import", &data, &[file.to_str().unwrap()])
    };
    assert_exit(import("five-proof 1\nrule"), 2, "cannot read");
    assert_exit(import(&open_three_text("12,12")), 1, "fails its check");
    assert_exit(
        import(&open_three_text("9,7")),
        0,
        "imported a win for black",
    );
    let moves = parse_moves(OPEN_THREE, Board::default()).unwrap();
    play_out(
        &Server::start(&data),
        Game::default(),
        &moves,
        Color::Black,
        0,
    );
}

#[test]
fn a_backup_never_takes_the_place_of_a_data_folders_file() {
    let (folder, other) = (sample(2), sample(2));
    for name in ["journal", "store/db", "store/snap.1", "lock", "admin-token"] {
        for file in [folder.path().join(name), other.path().join(name)] {
            let before = fs::read(&file).ok();
            let refused = run("backup", folder.path(), &[file.to_str().unwrap()]);
            assert_exit(refused, 2, "belongs to the data folder");
            assert!(fs::read(&file).ok() == before);
        }
    }
}

#[test]
fn a_reader_that_has_left_changes_no_exit_status() {
    let folder = sample(2);
    fs::write(folder.path().join("wrong"), open_three_text("12,12")).unwrap();
    for (arguments, status) in [
        ("audit --data .", 0),
        ("backup --data . backup", 0),
        ("import --data . wrong", 1),
        ("restore --data . backup", 2),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ended = Command::new(env!("CARGO_BIN_EXE_five-coordinator"))
            .args(arguments.split(' '))
            .current_dir(&folder)
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .status();
        assert_eq!(ended.unwrap().code(), Some(status), "{arguments}");
    }
}

#[test]
fn a_files_name_cannot_steer_the_terminal() {
    let folder = tempdir().unwrap();
    for command in ["import", "restore", "backup"] {
        let (status, message) = run(command, folder.path(), &["missing/\x1b[2J"]);
        assert!(!message.contains('\x1b'));
        assert_exit((status, message), 2, r"\u{1b}[2J");
    }
}
