//! Players' files as positions, and `five convert` and `five review` on them.

use std::fs::{self, File};
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

/// Black makes a row of five while White plays in the corners.
const FIVE: &str = "Piskvorky 20x20, 0:0, 0\r\n8,8,0\r\n1,1,0\r\n9,8,0\r\n1,20,0\r\n10,8,0\r\n20,1,0\r\n11,8,0\r\n20,20,0\r\n12,8,0\r\n";
const TWO_GAMES: &str =
    "(;RU[renju];B[hh])\n(;RU[renju]AB[fh][gh][hg][hf]AW[aa][ac][ae][ag];B[hh])\n";

struct Folder(TempDir);

impl Folder {
    fn new() -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        folder.write("five.psq", FIVE);
        folder.write("two.sgf", TWO_GAMES);
        folder
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.0.path().join(name)).ok()
    }

    /// Standard output and standard error.
    #[track_caller]
    fn five(&self, arguments: &str, status: i32) -> (String, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_five"));
        let output = command
            .args(arguments.split(' '))
            .current_dir(&self.0)
            .output()
            .unwrap();
        assert_eq!(output.status.code(), Some(status), "{output:?}");
        let [out, err] =
            [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        (out, err)
    }
}

#[test]
fn a_file_gives_the_position_the_board_and_the_rule() {
    let folder = Folder::new();
    let (out, err) = folder.five("solve five.psq --move 8 --threads 1 --proof won.proof", 0);
    assert!(
        out.starts_with("black wins by g13") && err.contains("taken as freestyle"),
        "{out}{err}"
    );
    assert!(folder.read("won.proof").unwrap().contains("board 20"));
    assert_eq!(
        folder.five("forbidden two.sgf --game 2 --move 0", 0),
        ("h8\n".into(), "".into())
    );
    assert!(folder.five("forbidden two.sgf", 0).1.contains("--game N"));
    assert!(
        folder
            .five("solve two.sgf --game 2", 2)
            .1
            .contains("black's h8 is forbidden")
    );
    folder.five("solve two.sgf --game 2 --rule freestyle --threads 1", 0);
    assert_eq!(
        folder.five("forbidden f8a1g8a3h9a5h10a7h8 --move 8", 0).0,
        "h8\n"
    );
}

#[test]
fn what_does_not_fit_the_file_is_refused() {
    let folder = Folder::new();
    folder.write("cut.sgf", "(;B[hh]\n;W[i");
    File::create(folder.0.path().join("huge.lib"))
        .unwrap()
        .set_len(300 << 20)
        .unwrap();
    for (arguments, message) in [
        ("solve five.psq", "black has won; --move N"),
        ("solve five.psq --move 10", "five.psq: there is no move 10"),
        ("solve five.psq --board 15", "is on board 20"),
        (
            "solve two.sgf --game 3",
            "two.sgf: there is no game 3: the file holds 2",
        ),
        ("solve h8 --game 2", "no file is named"),
        ("solve absent.sgf", "absent.sgf: "),
        ("solve huge.lib", "at most 256 MB"),
        (
            "review cut.sgf",
            "cut.sgf, line 2, column 3: the file is cut short",
        ),
        ("convert five.psq out.lib", "only the 15x15 board"),
        ("convert five.psq out.rec", ".sgf, .lib or .psq"),
        (
            "convert five.psq out.sgf --depth 3",
            "--depth is for certificates",
        ),
    ] {
        let (_, err) = folder.five(arguments, 2);
        assert!(err.contains(message), "{arguments}: {err}");
    }
}

#[test]
fn games_are_converted() {
    let folder = Folder::new();
    folder.five("convert five.psq five.sgf", 0);
    folder.five("convert five.sgf back.PSQ", 0);
    assert_eq!(folder.read("back.PSQ").unwrap(), format!("{FIVE}-1\r\n"));
    folder.five("convert five.psq start.sgf --move 1 --rule standard", 0);
    assert_eq!(
        folder.read("start.sgf").unwrap(),
        "(;GM[4]FF[4]CA[UTF-8]SZ[20]RU[standard]\n;B[hh])\n"
    );
    folder.five("convert two.sgf both.sgf", 0);
    assert_eq!(folder.read("both.sgf").unwrap().matches("GM[4]").count(), 2);
    assert!(
        folder
            .five("convert two.sgf one.lib --game 2", 0)
            .1
            .contains("leaves out the rule")
    );
    assert_eq!(folder.five("forbidden one.lib --move 8", 0).0, "h8\n");
}

#[test]
fn a_link_or_pasted_text_is_a_position() {
    let folder = Folder::new();
    for position in [
        "https://www.gomocalc.com/#/f8a1g8a3h9a5h10a7",
        "https://renjuportal.com/board?mvs=570e670c760a7508",
        "Position: f8 a1 g8 a3 h9 a5 h10 a7 1/2-1/2",
    ] {
        assert_eq!(folder.five(&format!("forbidden {position}"), 0).0, "h8\n");
    }
    let (_, err) = folder.five("solve https://example.org/12.sgf", 2);
    assert!(err.contains("nothing is fetched"), "{err}");
}

#[test]
fn a_bad_game_costs_a_conversion_no_other() {
    let folder = Folder::new();
    let game = |moves| format!("<game id='1'><move>{moves}</move></game>");
    folder.write("some.xml", &["h8", "h8 z1", "i9"].map(game).concat());
    let (_, err) = folder.five("convert some.xml some.sgf", 0);
    assert!(err.starts_with("game 2 is left out: some.xml"), "{err}");
    assert_eq!(folder.read("some.sgf").unwrap().matches(";B[").count(), 2);
    folder.write("none.xml", &game("z1"));
    folder.five("convert none.xml none.sgf", 2);
    assert_eq!(folder.read("none.sgf"), None);
}

#[test]
fn only_a_right_certificate_is_exported() {
    let folder = Folder::new();
    folder.five("solve h8a1i8a15j8o1 --threads 1 --proof win.proof", 0);
    folder.five("convert win.proof win.lib --depth 3", 0);
    assert!(folder.five("solve win.lib", 2).1.contains("black has won"));
    folder.five("convert win.proof win.sgf --depth 1", 0);
    assert_eq!(folder.read("win.sgf").unwrap().matches(";B[").count(), 1);
    folder.write(
        "wrong.proof",
        &folder.read("win.proof").unwrap().replace("8,7 ", "8,12 "),
    );
    folder.five("convert wrong.proof wrong.sgf", 1);
    assert_eq!(folder.read("wrong.sgf"), None);
}

#[test]
fn a_review_names_the_mistake() {
    let folder = Folder::new();
    folder.write(
        "race.sgf",
        "(;RU[standard]AB[ao][bo][co][do]AW[aa][ba][ca][da];B[hh];W[ea])",
    );
    let expected = "standard, board 15, 2 moves; white has won\n\
        move 1: black's h8 misses five at e1 and loses; white then wins by e15\n\
        first move that provably lost: 1, black's h8\n";
    assert_eq!(
        folder
            .five("review race.sgf --threads 1 --seconds 600", 0)
            .0,
        expected
    );
    let (out, _) = folder.five("review race.sgf --threads 1 --seconds 600 --json", 0);
    let report: Value = serde_json::from_str(&out).unwrap();
    assert_eq!(report["first_loss"], 1);
    assert_eq!(
        report["mistakes"],
        json!([{"number": 1, "side": "black", "move": "h8", "loses": true, "at_the_latest": false, "missed": "e1", "throws_away_win": true}])
    );
    assert_eq!(
        report["positions"][1],
        json!({"verdict": "white", "cannot_win": ["black"], "move": "e15"})
    );
}
