//! `five solve`, run as a user would.

use std::process::{Command, Output};

use serde_json::{Value, json};

/// Black, to move, wins by a double three.
const DOUBLE_THREE: &str = "g8a1h8o1i9a15i10o14";

fn five(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_five"));
    command.args(arguments);
    command
}

fn solve(arguments: &[&str]) -> Output {
    five(&["solve"]).args(arguments).output().unwrap()
}

#[track_caller]
fn report(arguments: &[&str], status: i32) -> Value {
    let output = solve(&[arguments, &["--json", "--memory", "64"]].concat());
    assert_eq!(output.status.code(), Some(status), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn a_win_is_reported_with_its_move_and_a_line_that_ends_in_five() {
    let report = report(&[DOUBLE_THREE], 0);
    assert_eq!(report["verdict"], "black");
    assert_eq!(report["move"], report["line"][0]);
    assert!(report["nodes"].as_u64().unwrap() > 0);
    assert!(report["seconds"].is_f64());

    let line = report["line"].as_array().unwrap().iter();
    let moves = line.fold(DOUBLE_THREE.to_owned(), |moves, step| {
        moves + step.as_str().unwrap()
    });
    let end = five_game::Position::parse(five_game::Game::default(), &moves).unwrap();
    let black_won = five_game::Outcome::Won(five_game::Color::Black);
    assert_eq!(end.outcome(), Some(black_won));
}

#[test]
fn the_side_not_to_move_may_be_the_winner() {
    let stones = ["--black", "a1", "--white", "g8,h8,i8,j8", "--turn", "black"];
    let report = report(&stones, 0);
    assert_eq!(report["verdict"], "white");
    assert_eq!(report["move"], Value::Null);
}

#[test]
fn the_certificate_written_passes_verify() {
    let folder = tempfile::tempdir().unwrap();
    for (name, board) in [
        ("a.proof", "15"),
        ("b.five", "20"),
        ("c.proof", "unbounded"),
    ] {
        let path = folder.path().join(name);
        let path = path.to_str().unwrap();
        report(&[DOUBLE_THREE, "--board", board, "--proof", path], 0);
        let output = five(&["verify", path]).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
}

#[test]
fn parts_can_be_turned_off() {
    for parts in ["ants", "neighbours", "threat-space", "ants,neighbours"] {
        let report = report(&[DOUBLE_THREE, "--without", parts], 0);
        assert_eq!(report["verdict"], "black");
    }
}

#[test]
fn out_of_time_is_unknown_and_writes_no_certificate() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("none.proof");
    let report = report(
        &["", "--seconds", "0.05", "--proof", path.to_str().unwrap()],
        3,
    );
    assert_eq!(report["verdict"], "unknown");
    assert_eq!(
        (&report["move"], &report["line"]),
        (&Value::Null, &json!([]))
    );
    assert!(!path.exists());
}

#[test]
fn the_plain_report_names_the_winner() {
    let output = solve(&["h8a1i8a2j8a3k8g8", "--memory", "64"]);
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(text.starts_with("black wins by l8\n"), "{text}");
}

#[test]
fn bad_input_is_named_and_exits_2() {
    let cases: [(&[&str], &[&str]); 13] = [
        (&["h8p9"], &["move 2", "p9", "off"]),
        (&["h8i9h8"], &["move 3", "twice"]),
        (&["h8a1i8a2j8a3k8a4l8a5"], &["move 10", "ended"]),
        (&["h8a1i8a2j8a3k8a4l8"], &["over"]),
        (&["h8", "--rule", "caro"], &["unknown rule", "caro"]),
        (
            &["h8", "--rule", "renju", "--board", "unbounded"],
            &["renju", "unbounded"],
        ),
        (&["h8", "--by", "threes"], &["fours", "threats"]),
        (&["h8", "--board", "27"], &["unknown board", "27"]),
        (
            &[
                "(0,0)(900,0)",
                "--board",
                "unbounded",
                "--no-shipped-proofs",
            ],
            &["within"],
        ),
        (&["h8", "--without", "luck"], &["unknown part", "luck"]),
        (&["h8", "--threads", "0"], &["--threads"]),
        (&["h8", "--memory", "1"], &["--memory"]),
        (&["h8", "--seconds", "soon"], &["--seconds"]),
    ];
    for (arguments, words) in cases {
        let output = solve(arguments);
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(2), "{arguments:?}: {message}");
        assert!(words.iter().all(|word| message.contains(word)), "{message}");
        assert!(output.stdout.is_empty());
    }
}

#[cfg(target_os = "linux")]
#[test]
fn peak_memory_stays_within_the_cap() {
    use std::process::Stdio;
    use std::time::Duration;

    const CAP_MB: u64 = 32;
    /// What a release build's code takes. The unoptimised one has twice as much.
    const CODE_MB: u64 = 8;
    // Stones this far apart get the largest grid, whose nodes fill the table soonest.
    let mut child = five(&["solve", "h8h9i9(30,30)(31,8)g7", "--board", "unbounded"])
        .args([
            "--threads",
            "2",
            "--seconds",
            "2",
            "--memory",
            &CAP_MB.to_string(),
        ])
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let path = format!("/proc/{}/status", child.id());
    let peak_kb = || -> Option<u64> {
        let status = std::fs::read_to_string(&path).ok()?;
        let kb = |name| -> Option<u64> {
            let (_, rest) = status.split_once(name)?;
            rest.split_whitespace().next()?.parse().ok()
        };
        Some(kb("VmHWM:")? - kb("RssFile:")?.saturating_sub(CODE_MB << 10))
    };
    let mut peak = 0;
    // A process that has ended has no such line.
    while let Some(now) = peak_kb() {
        peak = now;
        std::thread::sleep(Duration::from_millis(10));
    }
    assert!(matches!(child.wait().unwrap().code(), Some(0 | 3)));
    assert!((1..=CAP_MB << 10).contains(&peak), "{peak} kB");
}

#[test]
fn a_shrunk_certificate_verifies_and_a_wrong_one_is_not_shrunk() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
    let (found, small, none) = (path("found.proof"), path("small.five"), path("none.five"));
    report(&["h8a1h9c1", "--proof", &found], 0);
    let status = |arguments: &[&str]| five(arguments).output().unwrap().status.code();
    assert_eq!(status(&["shrink", &found, &small]), Some(0));
    assert_eq!(status(&["verify", &small]), Some(0));

    let text = std::fs::read_to_string(&found).unwrap();
    std::fs::write(&found, text.replace("black 7,7 7,8", "black 7,7 14,14")).unwrap();
    assert_eq!(status(&["shrink", &found, &none]), Some(2));
    assert!(!std::path::Path::new(&none).exists());
}
