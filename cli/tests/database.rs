//! `five map`, `five export`, the review of many games, and `--data`.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::tempdir;

/// White is to move, against two open threes.
const LOST: &str = "g8a1h8o1i8a15h9o15h7";
const SKIRMISH: &str = "h8h7j6i7h5g7j7e7";

/// The status, the output and the notes.
fn five(folder: &Path, arguments: &str) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_five"));
    let output = command
        .args(arguments.split(' '))
        .current_dir(folder)
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (
        output.status.code().unwrap(),
        text(output.stdout),
        text(output.stderr),
    )
}

fn json(folder: &Path, arguments: &str) -> Value {
    let (_, output, notes) = five(folder, &format!("{arguments} --json"));
    serde_json::from_str(&output).expect(&notes)
}

#[test]
fn a_map_is_kept_and_each_mark_has_its_certificate() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    let map = json(folder, &format!("map {LOST} --seconds 300 --data data"));
    let moves = map["moves"].as_array().unwrap();
    assert_eq!(moves.len(), 225 - 9);
    assert!(moves.iter().all(|mark| mark["verdict"] == "black"));
    let verdicts = |map: &Value| {
        json!(Vec::from_iter(
            map["moves"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| &it["verdict"])
        ))
    };
    assert_eq!(
        verdicts(&json(
            folder,
            &format!("map {LOST} --seconds 0 --data data")
        )),
        verdicts(&map)
    );
    assert_ne!(
        verdicts(&json(folder, &format!("map {LOST} --seconds 0"))),
        verdicts(&map)
    );
    for last in ["", "o14", "j8", "a2"] {
        let solved = json(
            folder,
            &format!("solve {LOST}{last} --seconds 0 --data data --proof p.proof"),
        );
        assert_eq!(
            json!([solved["verdict"], solved["nodes"]]),
            json!(["black", 0])
        );
        assert!(
            five(folder, "verify p.proof")
                .1
                .starts_with("verified: black wins")
        );
    }
    let (_, board, _) = five(folder, &format!("map {LOST} --seconds 0 --data data"));
    assert!(
        board.contains(" 8  -  -  -  -  -  -  X  X  X  -")
            && board.contains("0 won, 216 lost, 0 open"),
        "{board}"
    );

    // The position itself, and its moves without their mirror images.
    for name in ["all.tsv", "all.sgf", "all.lib", "all.db"] {
        assert_eq!(
            five(
                folder,
                &format!("export {name} {LOST} --depth 1 --data data")
            )
            .1,
            format!("wrote 34 verdicts to {name}\n")
        );
    }
    let rows = five_tables::read(&folder.join("all.tsv")).unwrap();
    assert!(
        rows.iter()
            .all(|row| row.outcome == Some(five_game::Outcome::Won(five_game::Color::Black)))
    );
    assert_eq!(five(folder, "convert all.db back.sgf").0, 0);
    assert!(
        fs::read_to_string(folder.join("back.sgf"))
            .unwrap()
            .matches(":L]")
            .count()
            >= 216
    );
    for (arguments, cause) in [
        (
            "export x.tsv --rule renju --board 9 --data data",
            "no verdict there under renju",
        ),
        ("export x.txt --data data", "has to end in"),
        ("export x.tsv --data missing", "no coordinator's data"),
        ("export x.tsv", "--data"),
        ("map h8 --board unbounded", "a board with a size"),
        ("solve h8 --data data --proof data/journal", "data folder"),
    ] {
        let (status, _, notes) = five(folder, arguments);
        assert!(status == 2 && notes.contains(cause), "{arguments}: {notes}");
    }
}

#[test]
fn solve_analyse_and_review_share_what_they_prove() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    for (data, command) in [
        ("a", "solve"),
        ("b", "analyse --best 1 --nodes 50000"),
        ("c", "review --seconds 0.5"),
    ] {
        json(folder, &format!("map h8 --seconds 0 --data {data}"));
        let empty = fs::metadata(folder.join(data).join("journal"))
            .unwrap()
            .len();
        json(
            folder,
            &format!("{command} {SKIRMISH} --no-shipped-proofs --threads 1 --data {data}"),
        );
        assert!(
            fs::metadata(folder.join(data).join("journal"))
                .unwrap()
                .len()
                > empty,
            "{command}"
        );
    }
    let (_, _, notes) = five(folder, &format!("solve {SKIRMISH} --data a"));
    assert!(notes.contains("the data folder has a proof"));
    let (_, _, notes) = five(
        folder,
        &format!("solve {SKIRMISH} --by threats --seconds 0 --data a"),
    );
    assert!(!notes.contains("the data folder"));
    let best = &json(
        folder,
        &format!("analyse {SKIRMISH} --best 1 --nodes 1 --no-shipped-proofs --data a"),
    )["moves"][0];
    assert_eq!([&best["proved"], &best["source"]], ["win", "certificate"]);

    let mut command = Command::new(env!("CARGO_BIN_EXE_five"));
    command
        .args(["solve", SKIRMISH])
        .env("FIVE_DATA", folder.join("a"));
    assert!(
        String::from_utf8(command.output().unwrap().stderr)
            .unwrap()
            .contains("the data folder has")
    );
}

#[test]
fn shipped_proofs_answer_without_a_flag() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    let solved = json(
        folder,
        "solve h8g9j6 --rule renju --seconds 200 --proof p.proof",
    );
    assert_eq!(solved["verdict"], "white");
    assert!(
        five(folder, "verify p.proof")
            .1
            .contains("black j6,h8, white g9")
    );
    let best = &json(folder, "analyse g7a1 --board 13 --best 1 --nodes 1")["moves"][0];
    assert_eq!(best["proved"], "win");
    let far = &json(
        folder,
        "analyse h8(500,-40) --board unbounded --best 1 --nodes 1",
    )["moves"][0];
    assert_eq!(far["proved"], "win");
    let map = json(folder, "map g7 --board 13 --seconds 200");
    assert!(
        map["moves"]
            .as_array()
            .unwrap()
            .iter()
            .all(|mark| mark["verdict"] == "black")
    );
}

#[test]
fn many_games_are_reviewed_past_a_bad_file() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    fs::create_dir_all(folder.join("games/more")).unwrap();
    let game = |white: &str| {
        format!(
            "(;GM[4]SZ[15]RU[Freestyle]PB[Ann]C[own words];B[aa];W[{white}];B[ac];W[ih];B[ae];W[jh];B[ag];W[kh];B[ai];W[oo])"
        )
    };
    fs::write(folder.join("games/two.sgf"), game("hh") + &game("gh")).unwrap();
    fs::write(
        folder.join("games/more/one.txt"),
        "h8 a1 i8 a3 j8 a5 k8 a7 l8",
    )
    .unwrap();
    fs::write(folder.join("games/bad.psq"), "nothing").unwrap();
    let flags = "--seconds 0.02 --threads 1 --no-shipped-proofs";
    let (status, output, notes) = five(folder, &format!("review games {flags} --sgf out.sgf"));
    assert!(
        status == 2 && notes.contains("bad.psq is left out"),
        "{notes}"
    );
    assert!(
        output.contains("two.sgf, game 2 (Ann - )")
            && output.contains("games reviewed: 3; unreadable: 1"),
        "{output}"
    );
    let sgf = fs::read_to_string(folder.join("out.sgf")).unwrap();
    assert_eq!(sgf.matches("GM[4]").count(), 3);
    assert_eq!(sgf.matches("own words\nfive: ").count(), 2);
    assert_eq!(
        sgf.matches("move 10: white's o1 misses five").count(),
        2,
        "{sgf}"
    );

    let all = json(folder, &format!("review games/two.sgf --all {flags}"));
    assert_eq!(
        json!([all["summary"]["games"], all["games"][1]["game"]]),
        json!([2, 2])
    );
    assert!(json(folder, &format!("review games/two.sgf {flags}"))["mistakes"].is_array());
    assert_eq!(
        five(
            folder,
            &format!("review games/two.sgf {flags} --sgf games/two.sgf")
        )
        .0,
        2
    );
}
