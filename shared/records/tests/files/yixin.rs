use std::io::Read;

use five_game::{Color, Rule};
use five_records::{Export, Format, NodeId, Record, Verdict, Verdicts};
use lz4_flex::frame::FrameDecoder;

use crate::verdicts::{game, labels, random, replay, verdict};
use crate::{error, line, node, open, read};

/// An old file: not compressed, and without the note on its code page.
fn database(records: &[(&[u8], &[u8])]) -> Vec<u8> {
    let mut bytes = (records.len() as u32).to_le_bytes().to_vec();
    for part in records.iter().flat_map(|&(key, body)| [key, body]) {
        bytes.extend((part.len() as u16).to_le_bytes());
        bytes.extend(part);
    }
    bytes
}

fn unpacked(bytes: &[u8]) -> Vec<u8> {
    let mut plain = Vec::new();
    FrameDecoder::new(bytes).read_to_end(&mut plain).unwrap();
    plain
}

#[test]
fn the_bytes_are_the_same_in_every_orientation() {
    let game = game(Rule::Renju, 15);
    let given = verdict(game, "h8i9j8", Color::White, Some("k7"));
    for map in game.board.symmetries().unwrap() {
        let turned = Verdict {
            position: given.position.mapped(map).unwrap(),
            outcome: given.outcome,
            play: given.play.map(|play| map.apply(play)),
        };
        let verdicts = Verdicts {
            game,
            start: Vec::new(),
            proved: vec![turned],
        };
        assert_eq!(
            unpacked(&verdicts.export(Export::Yixin).unwrap().bytes),
            b"\x03\0\0\0\
              \x03\0\0\0\0\x14\0\0\0\0\0\0charset=\"UTF-8\"\
              \x09\0\x02\x0f\x0f\x05\x07\x07\x07\x06\x06\x05\0l\0\0\0\0\
              \x0b\0\x02\x0f\x0f\x05\x07\x07\x07\x04\x06\x06\x08\x05\0w\0\0\0\0"
        );
    }
}

#[test]
fn marks_scores_and_text_become_labels_and_comments() {
    let record = read(
        "a.db",
        database(&[
            (
                &[1, 15, 15, 7, 7],
                b"\xff\0\0\0\0@BTXT@76a\n0Eb\0\x08one\r\ntwo\x08three\0",
            ),
            (&[1, 15, 15, 7, 7, 6, 7], b"l"),
            (&[1, 15, 15, 7, 7, 6, 6], b"W\xd5\x8a\x03\0"),
            (&[1, 15, 15, 7, 7, 5, 5], b"\xff\x78\0\x2b\0"),
            (&[1, 15, 15, 7, 7, 5, 7], b"\xff\x78\0\x2a\0"),
            (&[1, 15, 15, 7, 7, 4, 4], b"d\0\0\0\0"),
            (&[1, 15, 15, 7, 7, 4, 7], b""),
        ]),
    );
    assert_eq!(record.rule, Some(Rule::Standard));
    let labels = labels(&record, 1);
    assert!(
        labels.ends_with("h9 L/a, i9 W, f10 v-120, j10 v-120, e11 D, k11 D, a15 b, o15 b"),
        "{labels}"
    );
    let (tree, first) = (&record.tree, node(&record, 1));
    assert_eq!(tree.notes(first).comment, "one\ntwo\nthree");
    let moves = tree
        .children(first)
        .map(|child| tree.play(child).unwrap().to_string());
    assert_eq!(
        Vec::from_iter(moves),
        ["i9", "k11", "h11", "j10", "h10", "h9"]
    );
    assert_eq!(read("a.sgf", record.to_bytes(Format::Sgf).unwrap()), record);
    assert!(
        record
            .to_bytes(Format::Yixin)
            .unwrap_err()
            .to_string()
            .contains("write SGF")
    );
}

#[test]
fn old_text_is_in_a_code_page() {
    let comment = "黑棋必胜，这是最强的防守";
    let body = [b"w\0\0\0\0", &encoding_rs::GBK.encode(comment).0[..]].concat();
    let record = read("a.db", database(&[(&[2, 15, 15, 7, 7], &body)]));
    assert_eq!(record.tree.notes(node(&record, 1)).comment, comment);
}

#[test]
fn each_rule_and_board_is_a_game() {
    let bytes = database(&[
        (&[0, 15, 15, 7, 7], b"w"),
        (&[0, 15, 20, 7, 7], b"w"),
        (&[0, 20, 20, 9, 9], b"w"),
        (&[2, 15, 15, 7, 7], b"w"),
        (&[2, 15, 15, 7, 7, 6, 6], b"l"),
    ]);
    let games = open("a.db", bytes).unwrap();
    assert_eq!(games.format(), Format::Yixin);
    let summary = |at: Record| format!("{} {} {}", at.rule.unwrap(), at.board, line(&at));
    assert_eq!(
        Vec::from_iter(games.map(|game| game.map_or_else(|cause| cause.to_string(), summary))),
        [
            "renju 15 h8i9",
            "freestyle 15 h8",
            "a.db: the board is `15x20`, and only square ones are supported",
            "freestyle 20 k11",
        ]
    );
}

#[test]
fn positions_without_an_order_are_counted() {
    let bytes = database(&[
        (&[0, 15, 15, 7, 7], b"w"),
        (&[0, 15, 15, 7, 7, 255, 255], b"l"),
        (&[0, 15, 15, 7, 7, 7, 7], b"l"),
    ]);
    let record = read("a.db", bytes);
    assert_eq!(record.tree.move_count(), 1);
    assert!(record.tree.notes(NodeId::ROOT).comment.ends_with(": 2"));
}

#[test]
fn a_refusal_names_its_cause() {
    let good: (&[u8], &[u8]) = (&[0, 15, 15, 7, 7], b"w");
    let note: (&[u8], &[u8]) = (&[0, 0, 0], b"\0\0\0\0\0charset=\"UTF-8\"");
    for (bytes, cause) in [
        (database(&[note]), "holds no position"),
        (
            database(&[good, (&[3, 15, 15], b"")]),
            "record 2 of the database's 2 has the rule 3",
        ),
        (
            database(&[good, (&[0, 15, 15, 7], b"")]),
            "a key of 4 bytes",
        ),
        (
            database(&[(&[0, 15, 15, 7, 15], b"")]),
            "off its 15x15 board",
        ),
        (database(&[good])[..12].to_vec(), "is cut short"),
        ([database(&[good]), vec![1]].concat(), "goes on after"),
        (b"\xff\xff\xff\xff\x05\0\0".to_vec(), "at most 20000000"),
        (b"\x04\x22\x4d\x18\x40".to_vec(), "LZ4 data is damaged"),
    ] {
        let refusal = error("a.db", bytes);
        assert!(refusal.contains(cause), "{refusal}");
    }
    let pasted = String::from_utf8(database(&[note, good])).unwrap();
    assert!(
        Record::from_text(&pasted, None)
            .unwrap_err()
            .contains("give it as a file")
    );
}

#[test]
fn a_damaged_file_is_refused_or_gives_legal_lines() {
    let verdicts = random(game(Rule::Renju, 15), &[], 8, 3);
    let packed = verdicts.export(Export::Yixin).unwrap().bytes;
    let (plain, whole) = (unpacked(&packed), read("a", &packed));
    assert_eq!(read("a", &plain), whole);
    let mut random = fastrand::Rng::with_seed(1);
    for bytes in [packed, plain] {
        for length in 0..bytes.len() {
            let cut = open("a.db", &bytes[..length]).and_then(|mut games| games.pick(1));
            assert!(cut.is_err() || cut.as_ref() == Ok(&whole), "{length}");
        }
        for _ in 0..300 {
            let mut damaged = bytes.clone();
            for _ in 0..random.usize(1..4) {
                let most = [15, 255][random.usize(..2)];
                damaged[random.usize(..bytes.len())] = random.u8(..=most);
            }
            for record in open("a.db", damaged).into_iter().flatten().flatten() {
                let game = game(record.rule.unwrap(), record.board.size().unwrap());
                assert_eq!(replay(&record, game).len(), record.tree.move_count() + 1);
            }
        }
    }
}
