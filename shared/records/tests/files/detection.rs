use five_records::Format;

use crate::{error, line, open, read};

const TEXTS: [(&str, &str, Format); 9] = [
    (
        "a.sgf",
        "(;GM[4]SZ[15]PB[Première]\n;B[hh];W[ig]\n;B[jf])\n",
        Format::Sgf,
    ),
    (
        "a.psq",
        "Piskvorky 15x15, 0:0, 0\n8,8,0\n9,7,10\n10,6,20\nPremière\nb\n-1\n",
        Format::Psq,
    ),
    (
        "a.rec",
        "Première\nb\n7,12,0\n8,11,10\n9,10,20\n",
        Format::Rec,
    ),
    (
        "a.rif",
        "<database>\n<game id=\"é\"><move>h8 i9\nj10</move></game>\n</database>\n",
        Format::Rif,
    ),
    ("a.txt", "Première\n1. h8 i9\n2. j10\n", Format::MoveList),
    (
        "a.txt",
        "[Black \"Première\"]\n[Result \"*\"]\n\n1. h8 i9\n2. j10 *\n",
        Format::Pgn,
    ),
    (
        "a.txt",
        "{[C5][a][b];B(H,8);\nW(I,9);B(J,10)}\n",
        Format::Ccgc,
    ),
    (
        "a.txt",
        "https://www.gomocalc.com/#/h8i9j10\n",
        Format::MoveList,
    ),
    (
        "a.txt",
        "BOARD\n7,7,2\n8,6,1\n9,5,2\nDONE\n",
        Format::MoveList,
    ),
];

#[test]
fn how_a_text_is_saved_changes_nothing() {
    for (name, text, format) in TEXTS {
        let marked = format!("\u{feff}{text}");
        let forms: [Vec<u8>; 12] = [
            text.into(),
            text.replace('\n', "\r\n").into(),
            text.replace('\n', "\r").into(),
            text.replace('\n', " \n\n").into(),
            text.trim_end().into(),
            text.to_uppercase().into(),
            text.to_lowercase().into(),
            format!("Club game (final), round 2\n\n{text}").into(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            marked.clone().into(),
            encoding_rs::WINDOWS_1252.encode(text).0.into(),
        ];
        for (index, form) in forms.into_iter().enumerate() {
            let mut games = open(&name.to_uppercase(), form).unwrap();
            assert_eq!(games.format(), format);
            assert_eq!(
                line(&games.pick(1).unwrap()),
                "h8i9j10",
                "{name}, form {index}"
            );
        }
    }
}

#[test]
fn content_counts_for_more_than_the_name() {
    for (_, text, format) in TEXTS.into_iter().filter(|text| text.2 != Format::Rec) {
        assert_eq!(open("saved", text).unwrap().format(), format);
    }
    assert_eq!(line(&read("a.psq", TEXTS[0].1)), "h8i9j10");
    assert_eq!(line(&read("a.pos", "h8i9")), "h8i9");
}

#[test]
fn what_cannot_be_told_is_refused() {
    assert!(error("a", TEXTS[2].1).starts_with("a, line 3: three numbers are x,y,time"));
    assert!(error("a.psq", "8,8,0\n").contains("expected a header such as `Piskvorky"));
    assert!(error("a.lib", "!<arch>").contains("byte 0: expected RenLib's header"));
    assert!(error("a.rif", b"\x1f\x8b\x08").contains("unpack it first"));
    assert!(error("a", "no moves here").contains("found no game"));
    assert!(error("a.txt", "hh8 i9\nj10").starts_with("a.txt, line 1: move 1"));
    assert!(error("a.txt", "h8 i9\nj10 z1").starts_with("a.txt, line 2: move 4"));
    for name in ["a.sgf", "a.lib", "a.pos", "a.rec"] {
        assert_eq!(error(name, ""), format!("{name}: the file is empty"));
    }
}

#[test]
fn an_unread_format_is_named() {
    for (name, bytes, format) in [
        (
            "a.db",
            &b"SQLite format 3\0\x10\0"[..],
            "an SQLite database",
        ),
        ("a.db", b"\x1f\x8b\x08\0\0\0\0\0", "unpack it first"),
        (
            "a.db",
            b"\x01\0\0\0\x05\0\x09",
            "no Yixin or Rapfi database",
        ),
        ("a.xlsx", b"PK\x03\x04\0", "office document"),
        ("a.sgf", b"\x89PNG\r\n\x1a\n\0", "a picture"),
        ("a.txt", b"<!DOCTYPE html>\n<p>h8 i9</p>", "HTML"),
        ("a", b"{\"moves\": [[7, 7]]}", "JSON"),
        ("a.bdt", b"Cup,[a=b,+,88FFFE98798A,?]", "BDT"),
        (
            "a",
            b"five-proof 1\nrule renju\nblack 7,7\n",
            "a certificate",
        ),
        ("a.txt", b"h\x008\0i\x009\0", "save it as UTF-8"),
    ] {
        assert!(
            error(name, bytes).contains(format),
            "{}",
            error(name, bytes)
        );
    }
}

#[test]
fn a_file_without_a_game_is_no_empty_board() {
    for (name, text) in [
        ("a.txt", "1.\n2.\n"),
        ("a.txt", "Round 2\n```\n```\n"),
        ("a.txt", "https://www.gomocalc.com/#/"),
        ("a.txt", "[Black \"a\"]\n"),
        ("a.txt", "{[C5][a][b]}"),
        (
            "a.xml",
            "<games><game><record>h8 i9</record></game></games>",
        ),
        ("a.psq", "Piskvorky 15x15, 0:0, 0\nh8 i9\n"),
        ("a.psq", "Piskvorky 15x15, 0:0, 0\n8 8 0\n9 7 0\n"),
        ("a.psq", "Piskvorky 15x15, 0:0, 0\n"),
        ("a.pos", "\0\0"),
    ] {
        assert!(error(name, text).starts_with(name), "{text}");
    }
}

#[test]
fn a_message_holds_no_control_characters() {
    let message = error("a\n.sgf", "(;B[\x1b[2J])");
    assert!(
        message.contains("\\u{1b}") && !message.contains(char::is_control),
        "{message}"
    );
}

#[test]
fn pos_holds_cells_and_passes() {
    assert_eq!(
        line(&read("a.pos", [4, 0x70, 0x00, 0xf0, 0xe0])),
        "h8a15--o1"
    );
    assert_eq!(
        error("a.pos", [3, 0x70]),
        "a.pos, byte 2: the file is cut short: it announces 3 moves and holds 1"
    );
    assert!(error("a.pos", [1, 0x70, 0x71]).contains("byte 2: the file goes on"));
    assert!(error("a.pos", [1, 0xe1]).contains("move 1 is 0xe1"));
}
