//! `--library`, `--seek` and `five convert --skeleton`, run as a user would.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::tempdir;

/// Black wins in many ways, and a search that is left alone does not choose f9.
const WON: &str = "h8a1i9a15";
const LIBRARY: &str = "(;GM[4]SZ[15];B[ig];W[aa];B[hh];W[ao];B[fg])";

fn five(folder: &Path, arguments: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_five"));
    let command = command.args(arguments.split(' ')).current_dir(folder);
    command.output().unwrap()
}

#[track_caller]
fn json(folder: &Path, arguments: &str, status: i32) -> Value {
    let output = five(
        folder,
        &format!("{arguments} --threads 1 --memory 128 --json"),
    );
    assert_eq!(output.status.code(), Some(status), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn a_librarys_move_is_taken_and_a_skeleton_hands_it_on() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("book.sgf"), LIBRARY).unwrap();
    let solve = format!("solve {WON} --no-shipped-proofs");
    let first_move = |arguments: String| json(folder, &arguments, 0)["move"].clone();
    assert_ne!(first_move(solve.clone()), "f9");
    assert_eq!(
        first_move(format!("{solve} --library book.sgf --proof a.five")),
        "f9"
    );
    for name in ["a.sgf", "a.lib"] {
        let converted = five(folder, &format!("convert a.five {name} --skeleton 50"));
        assert!(converted.status.success(), "{converted:?}");
        assert_eq!(first_move(format!("{solve} --library {name}")), "f9");
    }
    let prove = format!("prove {WON} --data data --seek black --library a.sgf");
    assert_eq!(first_move(prove), "f9");
}

#[test]
fn only_the_named_sides_win_is_sought() {
    let folder = tempdir().unwrap();
    let solve = "solve g8a1h8o1i9a15i10o14 --no-shipped-proofs --seconds 0.3 --seek";
    let verdict = |side, status| json(folder.path(), &format!("{solve} {side}"), status);
    assert_eq!(verdict("white", 3)["verdict"], "unknown");
    let solve = "solve g8a1h8o1i9a15i10o14 --no-shipped-proofs --seek black";
    assert_eq!(json(folder.path(), solve, 0)["verdict"], "black");
}

#[test]
fn bad_input_is_named_and_the_library_is_not_written_over() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("book.sgf"), LIBRARY).unwrap();
    for (arguments, cause) in [
        ("solve h8 --library missing.sgf", "missing.sgf"),
        (
            "map h8 --board 19 --library book.sgf",
            "on board 15, and not on board 19",
        ),
        (
            "prove h8 --board 19 --data data --library book.sgf",
            "on board 15",
        ),
        (
            "prove h8 --board unbounded --data data --seek white",
            "no side to choose",
        ),
        (
            "solve h8 --library book.sgf --proof book.sgf",
            "cannot write",
        ),
        (
            "convert book.sgf a.sgf --skeleton 9",
            "--skeleton is for certificates",
        ),
        (
            "convert a.five b.five --skeleton 9",
            "--skeleton is for a tree of moves",
        ),
    ] {
        let output = five(folder.path(), arguments);
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(2) && said.contains(cause),
            "{arguments}: {said}"
        );
    }
    assert!(!folder.path().join("data").exists());
    assert_eq!(
        fs::read_to_string(folder.path().join("book.sgf")).unwrap(),
        LIBRARY
    );
}
