//! Wins under the standard and the Renju rule, and the kinds of win that puzzles ask for.

use std::process::{Command, Output};

use serde_json::{Value, json};

/// White has g3, g4 and g5 against Black's g2, so g6 would threaten five on g7.
const COLUMN: &str = "g3,g4,g5,c7";
/// Black's stones that make g7 each kind of foul.
const FOULS: [(&str, &str); 3] = [
    ("g2,f7,h7,f6,h8", "double three"),
    ("g2,d7,e7,f7,h8,i9,j10", "double four"),
    ("g2,d7,e7,f7,h7,i7", "overline"),
];

fn five(arguments: &str) -> Output {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_five"));
    command
        .current_dir(folder.path())
        .args(arguments.split(' '));
    command.output().unwrap()
}

#[track_caller]
fn text(arguments: &str, status: i32) -> String {
    let output = five(arguments);
    assert_eq!(output.status.code(), Some(status), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn report(arguments: &str, status: i32) -> Value {
    serde_json::from_str(&text(&format!("{arguments} --json --memory 128"), status)).unwrap()
}

#[test]
fn a_four_whose_only_block_is_forbidden_wins_without_a_search() {
    let positions = FOULS.map(|(black, foul)| {
        (
            format!("--black {black} --white {COLUMN},g6 --turn black"),
            foul,
        )
    });
    for (position, foul) in positions
        .into_iter()
        .chain([("h8g6f6g5f7g4h7g3g2a1".into(), "double three")])
    {
        for command in ["solve", "prove --data data"] {
            let printed = text(&format!("{command} --rule renju {position}"), 0);
            assert!(printed.starts_with("white wins\n"), "{printed}");
            assert!(
                printed.contains(&format!("only block, g7, is forbidden ({foul})")),
                "{printed}"
            );
            assert!(printed.contains("searched 0 nodes"), "{printed}");
        }
    }
}

#[test]
fn white_forces_black_onto_a_forbidden_cell_only_under_renju() {
    for (black, _) in FOULS {
        let position = format!("--black {black} --white {COLUMN} --turn white --by fours");
        let won = report(&format!("solve --rule renju {position}"), 0);
        assert_eq!(
            (&won["verdict"], &won["move"]),
            (&json!("white"), &json!("g6"))
        );
        assert_eq!(
            report(&format!("solve --rule standard {position}"), 3)["verdict"],
            "unknown"
        );
    }
}

#[test]
fn a_five_or_a_false_three_makes_the_block_legal() {
    let five_as_well = "--black g2,d7,e7,f7,h7,h8,i9,f8,e9";
    let won = report(
        &format!("solve --rule renju {five_as_well} --white {COLUMN},g6 --turn black"),
        0,
    );
    assert_eq!(
        (&won["verdict"], &won["move"]),
        (&json!("black"), &json!("g7"))
    );

    // With c7 and k7 the row can only become six.
    let false_three = "--black g2,f7,h7,f6,h8,c7,k7 --white g3,g4,g5,g6 --turn black";
    assert_eq!(
        report(&format!("solve --rule renju {false_three} --by fours"), 3)["verdict"],
        "unknown"
    );
}

#[test]
fn black_wins_by_first_lifting_a_ban() {
    let position = "--rule renju --black f8,g8,h9,h10,e5,e6,e7 --white e4,c8,f7,g9 --turn black";
    assert!(text(&format!("forbidden {position}"), 0).contains("h8"));
    let won = report(&format!("solve {position} --by fours --shortest"), 0);
    assert_eq!(won["line"].as_array().unwrap()[..3], ["e8", "e9", "h8"]);
    assert_eq!(
        won["shortest"],
        json!({"moves": 3, "at_least": 3, "proved": true})
    );
}

#[test]
fn an_overline_is_a_threat_only_where_it_wins() {
    let position = "--black a1,c1,o1,o15,a15 --white c8,d8,e8,g8,h8 --turn white --by fours";
    for rule in ["freestyle", "renju"] {
        assert_eq!(
            report(&format!("solve {position} --rule {rule}"), 0)["line"],
            json!(["f8"])
        );
    }
    assert_eq!(
        report(&format!("solve {position} --rule standard"), 3)["verdict"],
        "unknown"
    );
}

#[test]
fn a_double_three_wins_by_threats_and_not_by_fours() {
    let position = "g8a1h8o1i9a15i10o14";
    assert!(text(&format!("solve {position} --by vcf"), 3).contains("no win by fours"));
    let printed = text(&format!("solve {position} --by threats --shortest"), 0);
    assert!(printed.contains("black wins by i8"), "{printed}");
    assert!(
        printed.contains("shortest: 3 moves") && printed.contains("; proved"),
        "{printed}"
    );
}

#[test]
fn a_length_that_is_not_proved_is_called_the_best_found() {
    // Nothing is claimed of the moves beyond the rim of the unbounded board's grid.
    let printed = text(
        "solve g8a1h8o1i9a15i10o14 --board unbounded --shortest --seconds 5",
        0,
    );
    assert!(
        printed.contains("best found: 3 moves") && printed.contains("not proved"),
        "{printed}"
    );
}

#[test]
fn the_coordinator_joins_proofs_with_quiet_moves_under_both_rules() {
    for rule in ["standard", "renju"] {
        assert_eq!(
            report(
                &format!("prove h8a1 --rule {rule} --data data --threads 2"),
                0
            )["verdict"],
            "black"
        );
    }
}
