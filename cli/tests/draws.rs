//! Draws by `five solve`, and their certificates.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::tempdir;

/// The exit status, and all that it prints.
fn five(folder: &Path, line: &str) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_five"));
    command
        .args(shlex::split(line).unwrap())
        .current_dir(folder);
    let output = command.env_remove("FIVE_DATA").output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat());
    (output.status.code().unwrap(), text.unwrap())
}

fn solve(folder: &Path, arguments: &str) -> (i32, Value) {
    let (status, text) = five(folder, &format!("solve {arguments} --json"));
    let report: Value = serde_json::from_str(text.lines().next().unwrap()).unwrap();
    (status, json!([report["verdict"], report["cannot_win"]]))
}

#[test]
fn a_draw_is_proved_converted_and_verified() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    let drawn = (0, json!(["draw", ["black", "white"]]));
    assert_eq!(solve(folder, "'' --board 6 --proof d.five"), drawn);
    assert_eq!(five(folder, "convert d.five d.proof").0, 0);
    let (status, text) = five(folder, "verify d.proof");
    assert!(
        status == 0 && text.starts_with("verified: draw\nfreestyle, board 6"),
        "{text}"
    );

    let text = std::fs::read_to_string(folder.join("d.proof")).unwrap();
    std::fs::write(
        folder.join("wrong.proof"),
        text.replace("board 6", "board 7"),
    )
    .unwrap();
    assert_eq!(five(folder, "verify wrong.proof").0, 1);
    for line in ["shrink d.five x.five", "convert d.five x.sgf"] {
        let (status, text) = five(folder, line);
        assert!(
            status == 2 && text.contains("only the certificate of a win"),
            "{text}"
        );
    }
}

#[test]
fn a_win_on_a_small_board_is_still_found() {
    let found = solve(Path::new("."), "c4a1d4a7e4g1 --board 7");
    assert_eq!(found, (0, json!(["black", ["white"]])));
}

#[test]
fn workers_prove_a_draw_and_the_folder_keeps_it() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    let (status, text) = five(folder, "prove '' --board 7 --data data --proof d.five");
    assert!(
        status == 0 && text.starts_with("draw; black holds by"),
        "{text}"
    );
    assert_eq!(five(folder, "verify d.five").0, 0);
    let (status, text) = five(folder, "solve '' --board 7 --data data --seconds 0");
    assert!(
        status == 0 && text.contains("the data folder has a proof"),
        "{text}"
    );
}

#[test]
fn a_map_marks_draws_and_they_are_exported() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    for seconds in [600, 0] {
        let (_, text) = five(
            folder,
            &format!("map c3 --board 5 --data data --seconds {seconds}"),
        );
        assert!(text.contains("0 won, 24 drawn, 0 lost, 0 open"), "{text}");
    }
    for name in ["d.db", "d.sgf"] {
        assert_eq!(
            five(folder, &format!("export {name} c3 --board 5 --data data")).0,
            0
        );
    }
    assert_eq!(five(folder, "convert d.db back.sgf --board 5").0, 0);
    for name in ["d.sgf", "back.sgf"] {
        let text = std::fs::read_to_string(folder.join(name)).unwrap();
        assert_eq!(
            text.lines().nth(1).unwrap().matches(":D]").count(),
            24,
            "{text}"
        );
    }
}

#[test]
fn a_review_names_the_move_that_throws_away_the_win() {
    // Black's open three has room for one open four, on either side.
    let (status, text) = five(
        Path::new("."),
        "review b3a1c3a6d3f1f6e3 --board 6 --seconds 60",
    );
    assert!(
        status == 0
            && text.contains("move 7: black's f6 throws away the win by e3; it is then a draw"),
        "{text}"
    );
}

#[test]
fn an_analysis_lists_a_draw() {
    let (status, text) = five(
        Path::new("."),
        "analyse c3 --board 6 --nodes 20000 --best 1 --threads 1",
    );
    assert!(status == 0 && text.contains("proved draw"), "{text}");
}
