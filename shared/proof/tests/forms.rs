//! Reading and writing certificates.

use five_game::{Color, Game, Map, Point, Position};
use five_proof::{Builder, Certificate, CheckOptions, Link, Node, check};

const SAMPLE: &str = "\
five-proof 1
rule freestyle
board 15
black 3,2 2,3 3,3 4,3 3,4
white 9,9
turn white
winner black
0 5,3
1 - 1,3=0@4,0,0 5,3=0@4,0,0 6,3=0@4,0,0 *=0
";

fn read(text: &str) -> Certificate {
    Certificate::read(text.as_bytes()).unwrap()
}

fn error(bytes: &[u8]) -> String {
    Certificate::read(bytes).unwrap_err().to_string()
}

/// Gives changed bytes a matching checksum, as a forger would.
fn resealed(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.truncate(bytes.len() - 4);
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

#[test]
fn text_is_written_as_it_was_read() {
    let mut written = Vec::new();
    read(SAMPLE).write(&mut written).unwrap();
    assert_eq!(String::from_utf8(written).unwrap(), SAMPLE);
}

#[test]
fn text_survives_editors() {
    for variant in [
        SAMPLE.replace('\n', "\r\n"),
        SAMPLE.replace('\n', " \t\n\n"),
        SAMPLE.replace(' ', "\t "),
        format!("\u{feff}{}", SAMPLE.trim_end()),
    ] {
        assert_eq!(read(&variant), read(SAMPLE));
    }
}

#[test]
fn text_may_be_utf16_as_powershell_saves_it() {
    let marked = format!("\u{feff}{SAMPLE}");
    let bytes: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(Certificate::read(&bytes[..]).unwrap(), read(SAMPLE));
}

#[test]
fn unreadable_text_gets_its_cause() {
    for (from, to, cause) in [
        (
            "five-proof 1",
            "five-proof 4",
            "line 1: format `4` is unknown",
        ),
        ("rule freestyle\n", "", "line 2: expected the `rule` line"),
        ("freestyle", "caro", "line 2: unknown rule `caro`"),
        ("board 15", "board 27", "line 3: unknown board"),
        ("9,9", "3,3", "d4 is given twice"),
        ("9,9", "15,0", "off the 15x15 board"),
        ("3,2", "5,3 6,3", "black has won already"),
        ("turn white", "turn black", "the root's move must be `-`"),
        ("1 -", "2 -", "line 9: expected node 1"),
        ("*=0", "*=1", "does not point to an earlier node"),
        ("*=0", "*=0 7,7=0", "follows the `*` link"),
        ("*=0", "*=0@8,0,0", "is not a link"),
        ("*=0", "*=0@0,2147483647,0", "is beyond ±16777216"),
        ("6,3=", "5,3=", "the reply 5,3 is listed twice"),
        ("*=0\n", "*=", "cut short"),
    ] {
        let message = error(SAMPLE.replace(from, to).as_bytes());
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(error(b""), "the file ends before its `five-proof` line");
    assert_eq!(
        error(SAMPLE.split("0 5,3").next().unwrap().as_bytes()),
        "there are no nodes"
    );
    assert!(error(&vec![b'x'; 5 << 20]).contains("longer than"));
}

#[test]
fn binary_bytes_are_stable() {
    let golden: &[u8] = &[
        137, 70, 73, 86, 69, 1, 0, 14, 0, 15, 1, 0, 5, 70, 100, 102, 104, 134, 1, 255, 18, 18, 10,
        2, 106, 0, 0, 2, 98, 4, 2, 108, 1, 4, 0, 2, 2, 2, 9, 1, 4, 0, 1, 4, 0, 1, 4, 0, 96, 165,
        213, 194,
    ];
    assert_eq!(read(SAMPLE).to_bytes(), golden);
    assert_eq!(Certificate::from_bytes(golden).unwrap(), read(SAMPLE));
}

#[test]
fn cut_or_flipped_binary_is_refused() {
    let bytes = read(SAMPLE).to_bytes();
    for index in 0..bytes.len() {
        assert!(Certificate::from_bytes(&bytes[..index]).is_err());
        let mut flipped = bytes.clone();
        flipped[index] ^= 4;
        assert!(Certificate::from_bytes(&flipped).is_err());
    }
    let mut newer = bytes;
    newer[5] = 4;
    assert!(error(&newer).contains("binary form 4 is unknown"));
}

#[test]
fn forged_binary_causes_no_panic() {
    let mut rng = fastrand::Rng::with_seed(1);
    let bytes = read(SAMPLE).to_bytes();
    let mut readable = 0;
    for _ in 0..5_000 {
        let mut forged = bytes.clone();
        for _ in 0..rng.u8(1..3) {
            let byte = if rng.bool() {
                rng.u8(..)
            } else {
                rng.choice([0, 1, 0x7f, 0xff]).unwrap()
            };
            forged[rng.usize(6..bytes.len())] = byte;
        }
        if let Ok(certificate) = Certificate::read(resealed(forged).as_slice()) {
            assert_eq!(
                Certificate::from_bytes(&certificate.to_bytes()).unwrap(),
                certificate
            );
            let is_right = check(&certificate, &CheckOptions::default()).is_ok();
            assert!(!is_right || certificate.winner() == Color::Black);
            readable += 1;
        }
    }
    assert!(readable > 250, "{readable}");
}

#[test]
fn files_are_compressed_but_never_beyond_what_readers_accept() {
    let mut rng = fastrand::Rng::with_seed(2);
    for (spread, is_compressed) in [(2, true), (1, false)] {
        let node = |_| Node {
            play: Some(Point::new(rng.i32(0..spread), 0)),
            ..Node::default()
        };
        let certificate = Certificate::new(
            Position::empty(Game::default()),
            Color::Black,
            (0..20_000).map(node).collect(),
        )
        .unwrap();
        let mut file = Vec::new();
        certificate.write_packed(&mut file).unwrap();
        assert_eq!(file.len() < certificate.to_bytes().len(), is_compressed);
        assert_eq!(Certificate::read(file.as_slice()).unwrap(), certificate);
        assert_eq!(Certificate::from_bytes(&file).is_err(), is_compressed);
    }
}

#[test]
fn the_builder_shares_equal_nodes_and_drops_unreached_ones() {
    let sample = read(SAMPLE);
    let mut builder = Builder::new();
    let unreached = builder.add(Node {
        play: Some(Point::new(0, 0)),
        ..Node::default()
    });
    let root = builder.import(&sample);
    builder.add(Node {
        other: Some(Link::to(unreached)),
        ..Node::default()
    });
    assert_eq!(builder.import(&sample), root);
    assert_eq!(
        builder
            .finish(sample.position().clone(), Color::Black)
            .unwrap(),
        sample
    );

    let mut builder = Builder::new();
    builder.add(Node {
        other: Some(Link::to(7)),
        ..Node::default()
    });
    assert!(
        builder
            .finish(sample.position().clone(), Color::Black)
            .is_err()
    );
}

#[test]
fn many_cells_and_links_read_back() {
    let mut rng = fastrand::Rng::with_seed(3);
    let mut nodes = Vec::new();
    for id in 0..3000 {
        let mut link = || {
            let map = if rng.u8(..9) == 0 {
                Map::new(rng.u8(..8), rng.i32(-99..99), 1 << 24)
            } else {
                Map::IDENTITY
            };
            rng.choice(0..id).map(|node| Link { node, map })
        };
        let (reply, other) = (link(), link());
        let replies = Vec::from_iter(reply.map(|link| (Point::new(rng.i32(0..2), 0), link)));
        nodes.push(Node {
            play: Some(Point::new(rng.i32(-20..20), rng.i32(-20..20))),
            replies,
            other,
        });
    }
    let certificate =
        Certificate::new(Position::empty(Game::default()), Color::Black, nodes).unwrap();
    let bytes = certificate.to_bytes();
    assert_eq!(Certificate::from_bytes(&bytes).unwrap(), certificate);
    // Pins the codes that the short sample does not reach. The last four bytes are the checksum.
    assert_eq!(
        (bytes.len(), &bytes[bytes.len() - 4..]),
        (34935, &[171, 244, 147, 27][..])
    );
}
