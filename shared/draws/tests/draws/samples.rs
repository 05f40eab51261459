//! Certificates that are written out, with one fault each.

use five_draws::Finding;
use five_game::{Color, Point, Position, Rule, Square, may_become_forbidden};
use five_proof::{CertificateFile, CheckOptions, DrawCertificate};

use crate::{decide, empty};

fn read(bytes: &[u8]) -> Result<DrawCertificate, String> {
    match CertificateFile::read(bytes).map_err(|cause| cause.to_string())? {
        CertificateFile::Draw(draw) => Ok(draw),
        win => panic!("{win:?}"),
    }
}

fn judge(text: &str) -> Result<(), String> {
    let checked = read(text.as_bytes())?.check(&CheckOptions::default());
    checked.map(drop).map_err(|cause| cause.to_string())
}

fn manuals_sample() -> &'static str {
    let page = include_str!("../../../../docs/draw-proofs.md");
    page.split("```text\n")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap()
}

#[test]
fn each_fault_is_named() {
    let (sample, node) = (manuals_sample(), "0 all 2,0+3,0");
    assert_eq!(judge(sample), Ok(()));
    assert_eq!(
        judge(&format!("\u{feff}{}", sample.replace('\n', " \r\n\r\n"))),
        Ok(())
    );
    for (old, new, cause) in [
        (node, "0 all", "lets black make five from a1 to e1"),
        (node, "0 all 2,0+2,0", "uses a cell twice"),
        (node, "0 all 2,0+3,0 3,0+4,0", "uses a cell twice"),
        (node, "0 all 1,0+3,0", "needs b1, which black has"),
        (node, "0 any", "a cell that all its moves need"),
        (
            node,
            "0 all 2,0+3,0\n1 any 4,0=0",
            "a cell that all its moves need",
        ),
        (node, "0 replies", "white has no answer"),
        (node, "0 all 2,0+5,0", "off the board"),
        (node, "0 all 0", "does not come before it"),
        (
            node,
            "0 replies\n1 turn 1 0",
            "links to a node that is none",
        ),
        (node, "0 all\n1 turn 8 0", "unknown symmetry"),
        (node, "0 all\n1 replies -:-=0 -:-=0", "a reply twice"),
        (node, "0 each", "no kind of node"),
        ("black:-=0", "black:2,0=0", "is not to move"),
        ("black:-=0", "black:-=1", "names no node"),
        ("black:-=0", "white:-=0", "named twice"),
        (node, "", "cut short"),
        ("black:-=0 white:-=0", "", "no claim"),
        ("white:-=0", "white:0,0=0", "played twice"),
        ("board 5", "board unbounded", "a board with a size"),
    ] {
        let found = judge(&sample.replace(old, new)).unwrap_err();
        assert!(found.contains(cause), "{new}: {found}");
    }
}

#[test]
fn the_defender_may_not_pass_in_the_real_game() {
    let nodes =
        "cannot-win black:-=2\n0 all\n1 replies\n2 replies 2,0:3,0=0 3,0:2,0=0 4,0:2,0=0 -:2,0=0\n";
    let text = manuals_sample()
        .split("cannot-win")
        .next()
        .unwrap()
        .to_owned()
        + nodes;
    assert_eq!(judge(&text), Ok(()));
    assert!(
        judge(&text.replace(" -:2,0=0", ""))
            .unwrap_err()
            .contains("no answer, in the line pass")
    );
    assert!(
        judge(&text.replace("-:2,0=0", "-:-=1"))
            .unwrap_err()
            .contains("may not pass")
    );
}

#[test]
fn a_blockade_under_freestyle_may_need_forbidden_cells_under_renju() {
    let Finding::Draw(draw) = decide(&empty(Rule::Freestyle, 6)) else {
        panic!("6x6 is a draw");
    };
    let check = |attacker: Color| {
        let mut roots = draw.roots();
        roots[attacker.opponent() as usize] = None;
        let renju = DrawCertificate::new(empty(Rule::Renju, 6), roots, draw.nodes().clone());
        renju.unwrap().check(&CheckOptions::default())
    };
    check(Color::Black).unwrap();
    assert!(
        check(Color::White)
            .unwrap_err()
            .to_string()
            .contains("may become forbidden")
    );
}

#[test]
fn both_forms_read_back_and_a_cut_one_claims_no_draw() {
    let Finding::Draw(draw) = decide(&empty(Rule::Renju, 5)) else {
        panic!("5x5 is a draw");
    };
    let (mut text, mut binary) = (Vec::new(), Vec::new());
    draw.write(&mut text).unwrap();
    draw.write_packed(&mut binary).unwrap();
    for form in [text, binary] {
        assert_eq!(read(&form).as_ref(), Ok(&draw));
        assert!(read(&form[..form.len() / 2]).is_err());
    }
    let tiny = CheckOptions {
        memory_mb: 0,
        ..CheckOptions::default()
    };
    assert!(
        draw.check(&tiny)
            .unwrap_err()
            .to_string()
            .contains("MB of memory")
    );
}

#[test]
fn a_cell_that_is_called_safe_is_never_forbidden() {
    let (mut random, game) = (fastrand::Rng::with_seed(1), empty(Rule::Renju, 11).game());
    let (middle, mut counts) = (Point::new(5, 5), [0; 2]);
    for _ in 0..20_000 {
        let (density, mut stones) = (random.u8(2..6), [Vec::new(), Vec::new()]);
        for cell in game.board.cells().unwrap().filter(|&cell| cell != middle) {
            match random.u8(..10) {
                9 => stones[1].push(cell),
                draw if draw < density => stones[0].push(cell),
                _ => {}
            }
        }
        let Ok(position) = Position::from_stones(game, &stones[0], &stones[1], Color::Black) else {
            continue;
        };
        let at_most = |cell| match position.at(cell) {
            Some(Color::Black) => Square::Black,
            None if cell == middle => Square::Black,
            None if game.board.contains(cell) => Square::Empty,
            _ => Square::Blocked,
        };
        let is_safe = !may_become_forbidden(&at_most, middle);
        assert!(!(is_safe && position.is_forbidden(middle)), "{position:?}");
        counts[0] += usize::from(is_safe);
        counts[1] += usize::from(position.is_forbidden(middle));
    }
    assert!(counts.iter().all(|&count| count > 1000), "{counts:?}");
}
