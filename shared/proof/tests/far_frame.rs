//! Format 2, on files small enough to read.

use std::io;

use five_game::{Map, Point};
use five_proof::{
    AnyCertificate, Certificate, CheckError, CheckOptions, FarCertificate, Index, Link, check,
};

/// The far node extends the row, so a reply on the row needs the column.
const CROSS: &str = "\
five-proof 2
rule freestyle
board unbounded
black 0,-1 -1,0 0,0 1,0 0,1
white
turn white
winner black
move -
far 30,30
0 2,0
reply 3,0
1 0,2
reply 2,0
1 0,2
";

fn read(text: &str) -> AnyCertificate {
    AnyCertificate::read(text.as_bytes()).unwrap()
}

fn far(text: &str) -> FarCertificate {
    match read(text) {
        AnyCertificate::Far(certificate) => *certificate,
        other => panic!("{other:?}"),
    }
}

fn verdict(text: &str) -> Result<(), CheckError> {
    let with = |threads| {
        let options = CheckOptions {
            threads,
            ..CheckOptions::default()
        };
        read(text).check(&options).map(drop)
    };
    assert_eq!(with(1).is_ok(), with(3).is_ok());
    with(1)
}

/// Walks each reply, and leans on no footprint.
fn failing_replies(certificate: &FarCertificate) -> Vec<Point> {
    let cells = (-9..=9).flat_map(|y| (-9..=9).map(move |x| Point::new(x, y)));
    let fails = |&reply: &Point| {
        let proof = certificate.after_reply(reply);
        !proof.is_ok_and(|proof| check(&proof, &CheckOptions::default()).is_ok())
    };
    let empty = cells.filter(|&cell| certificate.start().at(cell).is_none());
    empty.filter(fails).collect()
}

#[test]
fn the_manuals_sample_is_right() {
    assert!(include_str!("../../../docs/far-frame.md").contains(CROSS));
    assert_eq!(verdict(CROSS), Ok(()));
    assert_eq!(failing_replies(&far(CROSS)), []);
}

#[test]
fn the_winner_may_move_first() {
    let text = (CROSS.replace(" 0,0", "").replace("move -", "move 0,0"))
        .replace("turn white", "turn black");
    assert_eq!(verdict(&text), Ok(()));
    let (centre, reply) = (Point::new(0, 0), Point::new(-60, 7));
    let branch = read(&text).follow(&[centre, reply]).unwrap();
    assert!(branch.position().at(reply).is_some());
    assert!(check(&branch, &CheckOptions::default()).is_ok());
    assert!(read(&text).follow(&[centre]).is_none());
    assert!(read(&text).follow(&[reply, centre]).is_none());
}

#[test]
fn a_wrong_section_is_rejected_with_its_reply() {
    for (from, to, reply) in [
        ("reply 3,0\n1 0,2", "reply 3,0", (3, 0)),
        ("reply 2,0\n1 0,2", "reply 2,0\n1 2,0", (2, 0)),
        ("reply 3,0\n1 0,2", "reply 99,5\n1 9,9", (99, 5)),
        ("0 2,0", "0 32,30", (30, 30)),
    ] {
        let Err(CheckError::Rejected { line, .. }) = verdict(&CROSS.replace(from, to)) else {
            panic!("{to}");
        };
        assert_eq!(line[0], Some(Point::new(reply.0, reply.1)));
    }
}

#[test]
fn a_losers_five_at_the_first_reply_is_seen() {
    // After any other reply Black makes five first.
    let race = "five-proof 2\nrule freestyle\nboard unbounded\nblack 0,0 1,0 2,0 3,0\n\
        white 0,9 1,9 2,9 3,9\nturn white\nwinner black\nmove -\nfar 30,30\n0 4,0\n";
    assert!(matches!(verdict(race), Err(CheckError::Rejected { .. })));
    assert_eq!(verdict(&race.replace(" 3,9", "")), Ok(()));
}

#[test]
fn a_far_stone_that_is_too_near_decides_nothing() {
    let text = CROSS.replace("far 30,30", "far 3,3");
    assert!(matches!(verdict(&text), Err(CheckError::Undecided(_))));
}

#[test]
fn limits_end_a_check_as_undecided() {
    let (head, _) = CROSS.split_once("0 2,0").unwrap();
    let remote = verdict(&format!("{head}0 0,-2000000\n1 2,0\n")).unwrap_err();
    assert!(matches!(remote, CheckError::Undecided(cause) if cause.contains("footprint")));
    let options = CheckOptions {
        max_visits: Some(5),
        ..CheckOptions::default()
    };
    let checked = read(CROSS).check(&options);
    assert!(matches!(checked, Err(CheckError::Undecided(_))));
}

#[test]
fn damaged_files_pass_exactly_when_every_reply_does() {
    let mut rng = fastrand::Rng::with_seed(2);
    let (head, _) = CROSS.split_once("0 2,0").unwrap();
    let mut verdicts = [0; 2];
    for _ in 0..150 {
        let ends = ["2,0", "-2,0", "0,2", "0,-2"];
        let mut text = format!("{head}0 {}\n", rng.choice(ends).unwrap());
        for distance in 2..5 {
            let (x, y) = rng.choice([(1, 0), (0, 1), (-1, 0), (0, -1)]).unwrap();
            let reply = format!("reply {},{}\n", x * distance, y * distance);
            text += &match rng.u8(..4) {
                0 => String::new(),
                1 => reply,
                _ => format!("{reply}1 {}\n", rng.choice(ends).unwrap()),
            };
        }
        let is_right = failing_replies(&far(&text)).is_empty();
        assert_eq!(verdict(&text).is_ok(), is_right, "{text}");
        verdicts[usize::from(is_right)] += 1;
    }
    assert!(verdicts.iter().all(|&count| count > 20), "{verdicts:?}");
}

#[test]
fn both_forms_read_back_and_format_1_readers_say_what_to_do() {
    let (mut text, mut packed) = (Vec::new(), Vec::new());
    read(CROSS).write(&mut text).unwrap();
    read(CROSS).write_packed(&mut packed).unwrap();
    assert_eq!(String::from_utf8(text).unwrap(), CROSS);
    assert_eq!(AnyCertificate::read(&packed[..]).unwrap(), read(CROSS));
    let edited = format!("\u{feff}{}", CROSS.replace('\n', " \r\n\r\n"));
    assert_eq!(read(&edited.replace(' ', "\t ")), read(CROSS));
    for form in [CROSS.as_bytes(), &packed] {
        let message = Certificate::read(form).unwrap_err().to_string();
        assert!(message.contains("--after"), "{message}");
    }
    for index in 0..packed.len() {
        assert!(AnyCertificate::read(&packed[..index]).is_err());
        let mut flipped = packed.clone();
        flipped[index] ^= 4;
        assert!(AnyCertificate::read(&flipped[..]).is_err());
    }
}

#[test]
fn unreadable_text_gets_its_cause() {
    for (from, to, cause) in [
        ("unbounded", "15", "off the 15x15 board"),
        ("freestyle", "standard", "for freestyle on the unbounded"),
        ("move -\n", "", "line 8: expected the `move` line"),
        ("move -", "move 5,5", "the first move must be `-`"),
        ("far 30,30", "far 0,0", "a1"),
        ("0 2,0\n", "", "there are no nodes"),
        ("reply 2,0\n1", "reply 2,0\n2", "expected node 1"),
        ("reply 3,0", "reply 0,-2", "a mirror image is listed twice"),
        ("reply 3,0", "reply 3", "is not a cell"),
        ("3,0\n1 0,2", "3,0\n1 -", "its last node has no move"),
        ("3,0\n1 0,2", "3,0\n1 0,2 *=1", "an earlier node"),
    ] {
        let error = AnyCertificate::read(CROSS.replace(from, to).as_bytes()).unwrap_err();
        assert!(error.to_string().contains(cause), "{to}: {error}");
    }
    let (head, _) = CROSS.split_once("reply").unwrap();
    let error = AnyCertificate::read(format!("{head}1 2,0 *=0@1,0,0").as_bytes()).unwrap_err();
    assert!(error.to_string().contains("link has a map"), "{error}");
}

fn index_of(certificate: &AnyCertificate) -> Vec<u8> {
    let mut bytes = Vec::new();
    certificate.write_index(&mut bytes).unwrap();
    bytes
}

#[test]
fn an_index_has_the_nodes_of_each_branch_of_the_shipped_proof() {
    let shipped = include_bytes!("../../../proofs/freestyle-unbounded.five");
    let whole = AnyCertificate::read(&shipped[..]).unwrap();
    let mut index = Index::open(io::Cursor::new(index_of(&whole))).unwrap();
    let mut rng = fastrand::Rng::with_seed(0);
    for (x, y) in [(7, 8), (6, 6), (3, 9), (-4, 12), (30, -2), (-1_000_000, 40)] {
        let reply = Point::new(x, y);
        let branch = whole.follow(&[whole.play().unwrap(), reply]).unwrap();
        let (root, far_stone) = index.after_reply(reply).unwrap();
        for _ in 0..300 {
            let (mut own, mut indexed) = (branch.root().clone(), root);
            loop {
                let node = index.node(indexed.node, Some(far_stone)).unwrap();
                let steps = |node: &five_proof::Node| {
                    let replies = node.replies.iter().map(|&(cell, link)| (Some(cell), link));
                    let mut steps: Vec<(Option<Point>, Link)> = replies.collect();
                    steps.extend(node.other.map(|link| (None, link)));
                    steps.sort_by_key(|step| step.0);
                    steps
                };
                let node = node.mapped(indexed.map);
                let (ours, theirs) = (steps(&own), steps(&node));
                assert_eq!((own.play, ours.len()), (node.play, theirs.len()));
                let Some((ours, theirs)) = rng.choice(ours.into_iter().zip(theirs)) else {
                    break;
                };
                assert_eq!(ours.0, theirs.0);
                own = branch.nodes()[ours.1.node as usize].mapped(ours.1.map);
                indexed = theirs.1;
            }
        }
    }
}

#[test]
fn no_damage_to_an_index_changes_a_node() {
    let bytes = index_of(&read(CROSS));
    let nodes = |bytes: &[u8]| {
        let mut index = Index::open(io::Cursor::new(bytes)).ok()?;
        let node = |x| {
            let (link, far_stone) = index.after_reply(Point::new(x, 0))?;
            index.node(link.node, Some(far_stone)).ok()
        };
        (2..5).map(node).collect::<Option<Vec<_>>>()
    };
    assert_eq!(nodes(&bytes).unwrap()[1].play, Some(Point::new(0, 2)));
    for at in 0..bytes.len() {
        assert_eq!(nodes(&bytes[..at]), None);
        for bit in 0..8 {
            let mut flipped = bytes.clone();
            flipped[at] ^= 1 << bit;
            assert_eq!(nodes(&flipped), None);
        }
    }
}

#[test]
fn a_shifted_proof_is_right_before_the_first_move_and_after_it() {
    let text = (CROSS.replace(" 0,0", "").replace("move -", "move 0,0"))
        .replace("turn white", "turn black");
    let whole = far(&text);
    for position in [whole.position(), whole.start()] {
        let position = position.mapped(Map::new(0, -17, 40)).unwrap();
        let shifted = AnyCertificate::from(whole.shifted_to(&position).unwrap());
        assert_eq!(shifted.position(), &position);
        shifted.check(&CheckOptions::default()).unwrap();
    }
    let mut other = whole.position().clone();
    other.play(Point::new(1, 1)).unwrap();
    assert_eq!(whole.shifted_to(&other), None);
}

#[test]
fn a_reply_takes_only_a_smaller_proof() {
    let reply = Point::new(3, 0);
    let small = far(CROSS);
    let large = far(&CROSS.replace("reply 3,0\n1 0,2", "reply 3,0\n1 0,3\n2 0,2 0,4=1"));
    for (mut whole, other) in [(large.clone(), &small), (small.clone(), &large)] {
        whole
            .improve_reply(&other.after_reply(reply).unwrap())
            .unwrap();
        assert_eq!(whole, small);
    }
}
