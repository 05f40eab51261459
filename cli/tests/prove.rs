//! `five prove`, as a user runs it.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::tempdir;

fn five(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_five"));
    command.current_dir(folder).args(arguments);
    command
}

fn prove(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = five(
        folder,
        &[
            "prove",
            "--data",
            "data",
            "--threads",
            "2",
            "--memory",
            "128",
            "--json",
        ],
    );
    command.args(arguments);
    command
}

#[track_caller]
fn result(output: Output, status: i32) -> Value {
    assert_eq!(
        output.status.code(),
        Some(status),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn proves_for_either_side_and_keeps_the_result() {
    let folder = tempdir().unwrap();
    let cases = [
        ("h8h7j6i7h5g7j7e7", "15", "black", true),
        ("h8h7j8i9h10g8g9i6f9i7i8j7k8", "15", "white", true),
        ("h8h7j6i7h5g7j7e7f7", "unbounded", "black", false),
    ];
    for (moves, board, winner, has_move) in cases {
        let run = || {
            result(
                prove(
                    folder.path(),
                    &[moves, "--board", board, "--proof", "x.proof"],
                )
                .output()
                .unwrap(),
                0,
            )
        };
        let first = run();
        assert_eq!(
            (first["verdict"].as_str(), first["move"].is_string()),
            (Some(winner), has_move)
        );
        assert!(first["nodes"].as_u64() > Some(0));
        assert!(
            five(folder.path(), &["verify", "x.proof"])
                .output()
                .unwrap()
                .status
                .success()
        );
        let again = run();
        assert_eq!(
            (&again["line"], again["nodes"].as_u64()),
            (&first["line"], Some(0))
        );
    }
}

#[track_caller]
fn succeed(folder: &Path, arguments: &[&str]) -> String {
    let output = five(folder, arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_far_frame_answers_every_reply_and_guides_a_proof_on_a_board() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    let stones = ["--black", "h8,i8,h9,j10", "--turn", "white"];
    let proved = |more: &[&str]| {
        let output = prove(folder, &[&stones, more].concat()).output().unwrap();
        let report = result(output, 0);
        assert_eq!(report["verdict"], "black");
        report["nodes"].as_u64().unwrap()
    };
    let far = ["--board", "unbounded", "--far-frame", "--proof", "far.five"];
    assert!(proved(&far) > 0);
    assert_eq!(proved(&far), 0);
    assert!(succeed(folder, &["verify", "far.five"]).contains("board unbounded"));
    let shrunk = succeed(folder, &["shrink", "far.five", "small.five"]);
    let counts: Vec<u64> = shrunk
        .split(' ')
        .filter_map(|word| word.parse().ok())
        .collect();
    assert!(counts[2] <= counts[0], "{shrunk}");
    assert!(succeed(folder, &["verify", "small.five"]).contains("board unbounded"));
    for reply in ["g8", "(-50,12)"] {
        succeed(
            folder,
            &["convert", "far.five", "x.proof", "--after", reply],
        );
        assert!(succeed(folder, &["verify", "x.proof"]).contains(&format!("white {reply}")));
        let text = std::fs::read_to_string(folder.join("x.proof")).unwrap();
        assert!(text.starts_with("five-proof 1"));
    }
    for (black, white) in [("i9,j9,i10,k11", "(-50,12)"), ("h8,h9,i8,j10", "g8")] {
        let position = [
            "--black",
            black,
            "--white",
            white,
            "--turn",
            "black",
            "--board",
            "unbounded",
        ];
        let asked = [
            &["analyse", "--proof", "far.five", "--nodes", "1"],
            &position[..],
        ]
        .concat();
        assert!(succeed(folder, &asked).contains("proved win (certificate)"));
    }
    proved(&["--board", "13", "--hint", "far.five", "--proof", "x.proof"]);
    assert!(succeed(folder, &["verify", "x.proof"]).contains("board 13"));
    let output = prove(folder, &["h8", "--hint", "x.proof"]).output();
    assert!(String::from_utf8_lossy(&output.unwrap().stderr).contains("is no hint"));
}

#[test]
fn out_of_time_is_unknown() {
    let folder = tempdir().unwrap();
    let output = prove(
        folder.path(),
        &["", "--seconds", "0.2", "--proof", "x.proof"],
    )
    .output()
    .unwrap();
    let report = result(output, 3);
    assert!(report["verdict"] == "unknown" && report["move"].is_null());
    assert!(!folder.path().join("x.proof").exists());
}

#[test]
fn a_board_without_room_for_a_five_is_a_draw() {
    let folder = tempdir().unwrap();
    // Every line of five holds stones of both sides.
    let drawn = [
        "--board",
        "5",
        "--black",
        "a1,b1,c2,d2,e3,a3,b4,c4,d5,e5",
        "--white",
        "c1,d1,e2,a2,b3,c3,d4,e4,a5,b5",
    ];
    assert_eq!(
        result(prove(folder.path(), &drawn).output().unwrap(), 0)["verdict"],
        "draw"
    );
}

#[test]
fn bad_input_is_named_before_any_folder_is_made() {
    let folder = tempdir().unwrap();
    let cases: [(&[&str], &str); 7] = [
        (&["h8h8"], "move 2"),
        (&["h8a1i8a2j8a3k8a4l8a5"], "move 10"),
        (&["h8a1i8a2j8a3k8a4l8"], "over"),
        (&["h8", "--rule", "renju", "--board", "unbounded"], "renju"),
        (&["h8", "--far-frame"], "unbounded board"),
        (&["h8", "--hint", "missing.five"], "missing.five"),
        (&["h8", "--proof", "missing/x.proof"], "cannot write"),
    ];
    for (arguments, cause) in cases {
        let output = prove(folder.path(), arguments).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(2) && message.contains(cause),
            "{message}"
        );
    }
    assert!(!folder.path().join("data").exists());
}

#[cfg(unix)]
#[test]
fn a_run_holds_its_folder_until_ctrl_c_ends_it_as_unknown() {
    let folder = tempdir().unwrap();
    let mut child = prove(folder.path(), &["", "--seconds", "120"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut notes = BufReader::new(child.stderr.take().unwrap())
        .lines()
        .map(Result::unwrap);
    assert!(notes.any(|line| line.contains("positions proved")));
    let second = prove(folder.path(), &["h8"]).output().unwrap();
    assert!(
        Command::new("sh")
            .arg("-c")
            .arg(format!("kill -INT {}", child.id()))
            .status()
            .unwrap()
            .success()
    );
    assert!(!notes.any(|line| line.contains("time is up")));
    assert_eq!(
        result(child.wait_with_output().unwrap(), 3)["verdict"],
        "unknown"
    );
    assert!(
        second.status.code() == Some(2)
            && String::from_utf8_lossy(&second.stderr).contains("in use")
    );
}
