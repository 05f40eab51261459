//! The commands that any manager may send.

use std::io::Write;

use five_arena::{Contest, Entrant, Openings, Terms};
use five_game::{Board, Game, Rule};
use five_player::Level;

use crate::brain::{Brain, PROGRAM, board, cells};

#[test]
fn plays_takes_back_and_ends() {
    let mut brain = Brain::started();
    assert!(brain.ask("ABOUT").starts_with(r#"name="five", version=""#));
    assert_eq!(brain.ask("BEGIN"), "7,7");
    let reply = brain.ask("TURN 7,8");
    brain.refuses(&format!("TURN {reply}"), "is taken");
    assert_eq!(brain.ask(&format!("TAKEBACK {reply}")), "OK");
    assert_eq!(brain.ask("TAKEBACK 7,8"), "OK");
    assert_eq!(cells(&brain.ask("turn 7 , 8")), 1);
    assert_eq!(brain.ask("RESTART"), "OK");
    assert_eq!(brain.ask("PLAY 7,7"), "7,7");
    assert_eq!(brain.ask("RECTSTART 20,20"), "OK");
    assert_eq!(brain.ask("BEGIN"), "10,9");
    assert_eq!(brain.ask("END"), "");
    assert!(brain.child.wait().unwrap().success());
}

#[test]
fn blocks_a_four_with_the_stones_in_any_order() {
    let listed = board("h8h7i7g9h6g5g7i6g8f8f6e5f5j10i10i11k9h10j12l10");
    let mut lines: Vec<&str> = listed.lines().collect();
    let mut brain = Brain::started();
    assert_eq!(brain.ask(&listed), "4,8");
    lines[1..21].sort_unstable();
    assert_eq!(brain.ask(&lines.join("\n")), "4,8");
}

#[test]
fn bad_commands_get_an_answer_and_change_nothing() {
    let mut brain = Brain::with(&["--level", "easy"]);
    brain.refuses("\u{feff}BEGIN", "send START");
    brain.refuses("BOARD\n1,1,1\nDONE", "send START");
    for start in [
        "START",
        "START x",
        "START 4",
        "START 27",
        "START 271",
        "RECTSTART 15,20",
    ] {
        brain.refuses(start, "");
    }
    assert_eq!(brain.ask("start 15 15"), "OK");
    assert!(
        brain
            .ask("\n \nHELLO \u{1b}[2J")
            .starts_with(r"UNKNOWN command `HELLO \u{1b}[2J`")
    );
    assert!(brain.ask(&"x".repeat(1 << 20)).len() < 100);
    brain.refuses("TURN 15,0", "off the board");
    brain.refuses("TURN 1,-2147483648", "off the board");
    brain.refuses("TURN h8", "expected x,y");
    brain.refuses("TAKEBACK 3,3", "is empty");
    brain.refuses("BOARD\n1,1,1\n1,1,2\nDONE", "is taken");
    brain.refuses("BOARD\n1,1,3\nDONE", "continuous");
    brain.refuses("BOARD\n1,1\nDONE", "no stone");
    brain.refuses("BOARD\n1,1,1\nRESTART", "lacks its DONE");
    assert_eq!(brain.answer(), "OK");
    brain.refuses(
        "INFO rule 8\nINFO unheard of\nBEGIN",
        "INFO rule: 8 is not supported",
    );
    brain.refuses(
        "INFO rule 0\nINFO timeout_turn soon\nBEGIN",
        "no whole number",
    );
    assert_eq!(
        brain.ask("INFO timeout_turn 0\nINFO time_left -5\nBEGIN"),
        "7,7"
    );
    brain.refuses("BEGIN", "not empty");
    brain.refuses(&board("a1h8a2i8a3j8a4k8a5"), "black has won");
}

#[test]
fn a_full_board_is_an_error() {
    let mut brain = Brain::started();
    let stones: Vec<String> = (0..225)
        .map(|at| (at % 15, at / 15))
        .map(|(x, y)| format!("{x},{y},{}", 1 + (x / 2 + y) % 2))
        .collect();
    brain.refuses(
        &format!("BOARD\n{}\nDONE", stones.join("\n")),
        "the board is full",
    );
    assert_eq!(
        brain.ask(&format!("BOARD\n{}\nDONE", stones[1..].join("\n"))),
        "0,0"
    );
}

#[test]
fn shows_and_avoids_forbidden_cells() {
    let mut brain = Brain::started();
    let lost = board("f8d4g8e5h6f6h7g7c3a15");
    assert_eq!(
        brain.ask(&format!("info rule 2\nyx{lost}\nyxshowforbid")),
        "FORBID 0707."
    );
    assert_ne!(brain.ask(&lost), "7,7");
    assert_eq!(brain.ask("YXSHOWFORBID"), "FORBID .");
    assert_eq!(brain.ask(&format!("INFO rule 0\n{lost}")), "7,7");
}

#[test]
fn stop_ends_an_endless_search() {
    let mut brain = Brain::started();
    brain.tell(
        "YXSHOWINFO\nYXDATABASE\nINFO max_node 0\nINFO timeout_turn 2147483647\nINFO thread_num 2",
    );
    assert_eq!(cells(&brain.ask(&format!("{}\nYXSTOP", board("a1c3")))), 1);
    assert_eq!(brain.messages[0], "INFO MAX_THREAD_NUM 256");
    assert_eq!(cells(&brain.ask(&format!("{}\nEND", board("a1c3")))), 1);
    assert_eq!(brain.answer(), "");
}

#[test]
fn lists_bars_and_balances_moves() {
    let mut brain = Brain::started();
    let set_up = format!("YX{}", board("h8h9j9"));
    let best = brain.ask(&format!("{set_up}\nYXNBEST 3"));
    assert!(brain.messages.len() == 3 && brain.messages[2].starts_with("(3) depth "));
    assert_ne!(
        brain.ask(&format!(
            "{set_up}\nYXBLOCK\n{best}\nDONE\nYXHASHCLEAR\nYXNBEST 3"
        )),
        best
    );
    assert_eq!(
        brain.ask(&format!(
            "{set_up}\nYXBLOCKUNDO\n{best}\nDONE\nYXHASHCLEAR\nYXNBEST 3"
        )),
        best
    );
    assert_eq!(cells(&brain.ask(&format!("{set_up}\nYXSEARCHDEFEND"))), 1);
    assert_eq!(brain.messages.len(), 222);
    assert_eq!(cells(&brain.ask(&format!("{set_up}\nYXBALANCEONE 0"))), 1);
    assert_eq!(cells(&brain.ask(&format!("{set_up}\nYXBALANCETWO 0"))), 2);
}

#[test]
fn takes_the_better_side_under_swap2() {
    let mut brain = Brain::started();
    assert_eq!(cells(&brain.ask("SWAP2BOARD\nDONE")), 3);
    assert_eq!(brain.ask("SWAP2BOARD\n7,7\n0,0\n8,8\nDONE"), "SWAP");
    assert_eq!(
        cells(&brain.ask("SWAP2BOARD\n0,0\n7,7\n14,14\n8,8\n0,14\nDONE")),
        1
    );
    assert_eq!(cells(&brain.ask("TURN 14,0")), 1);
    brain.refuses("SWAP2BOARD\n7,7\nDONE", "0, 3 or 5");
}

#[test]
fn refuses_a_wrong_certificate() {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    let header =
        "five-proof 1\nrule freestyle\nboard 15\nblack 7,7\nwhite 0,0\nturn black\nwinner black";
    writeln!(file, "{header}\n0 9,7").unwrap();
    let mut brain = Brain::with(&["--proof", file.path().to_str().unwrap()]);
    assert!(brain.answer().starts_with("ERROR cannot play from "));
    assert_eq!(brain.child.wait().unwrap().code(), Some(2));
}

#[cfg(feature = "proofs")]
#[test]
fn opens_from_the_shipped_proof_if_memory_allows() {
    let mut brain = Brain::with(&[]);
    assert_eq!(brain.ask("START 15\nINFO max_node 1"), "OK");
    for command in ["BEGIN", "TURN 3,11"] {
        brain.ask(command);
        assert!(brain.messages[0].contains("ev +M* proved"));
    }
    brain.ask("INFO max_memory 80000000\nRESTART");
    assert!(brain.messages[0].contains("no room for the built-in proofs"));
}

#[test]
fn plays_a_match_under_every_rule() {
    for rule in [Rule::Freestyle, Rule::Standard, Rule::Renju] {
        let board = Board::bounded(13).unwrap();
        let contest = Contest {
            entrants: [
                Entrant::named(&format!("{PROGRAM} --seed 1")),
                Entrant::Level(Level::Beginner),
            ],
            terms: Terms {
                nodes: Some(300),
                ..Terms::new(Game { rule, board })
            },
            openings: Openings::Balanced { nodes: 200 },
            pairs: 2,
            parallel: 2,
            seed: 0,
        };
        let score = contest.run(|pair, _| {
            assert!(pair.iter().all(|played| played.fault.is_none()));
            Ok(())
        });
        assert_eq!(score.unwrap().wins, 4);
    }
}

#[cfg(feature = "coordinator")]
#[test]
fn a_five_or_a_block_is_played_without_asking_the_coordinator() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let mut brain = Brain::with(&["--no-shipped-proofs", "--server", &url]);
    assert_eq!(brain.ask("START 15\nINFO max_node 50"), "OK");
    for moves in ["g8f8h8a3i8a5j8", "g8f8h8a3i8a5j8a7"] {
        assert_eq!(brain.ask(&board(moves)), "10,7");
    }
    assert!(listener.accept().is_err());
    // Otherwise it does ask, and a coordinator that stays silent costs no move.
    let quiet = format!("INFO timeout_turn 2000\n{}", board("a1c3"));
    assert_eq!(cells(&brain.ask(&quiet)), 1);
    assert!(brain.messages[0].starts_with("no answer from the coordinator"));
}

#[test]
fn it_adds_to_a_data_folder_and_plays_from_it() {
    let folder = tempfile::tempdir().unwrap();
    let play = |nodes: u32| {
        let mut brain = Brain::with(&[
            "--no-shipped-proofs",
            "--data",
            folder.path().to_str().unwrap(),
        ]);
        assert_eq!(
            brain.ask(&format!(
                "START 15\nINFO timeout_turn 100000\nINFO max_node {nodes}"
            )),
            "OK"
        );
        brain.ask(&board("h8h9i9g7j8i7"));
        let is_proved = brain
            .messages
            .iter()
            .any(|message| message.contains("+M* proved"));
        assert_eq!(brain.ask("END"), "");
        is_proved
    };
    assert_eq!([play(1), play(50_000), play(1)], [false, true, true]);
}
