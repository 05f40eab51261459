use five_draws::{Claims, Finding};
use five_game::{Color, Point, Rule};
use five_proof::check;

use crate::minimax::wins;
use crate::{decide, empty, ending, rounds};

fn endings_get_the_verdict_of_minimax(rule: Rule) {
    let (mut counts, mut open) = ([0; 3], Vec::new());
    for seed in 0..500 * rounds() {
        let position = ending(rule, seed, 12);
        let winner = [Color::Black, Color::White]
            .into_iter()
            .find(|&it| wins(&position, it, &[]));
        let found = match decide(&position) {
            Finding::Win(win) => check(&win, &Default::default()).map(|_| Some(win.winner())),
            Finding::Draw(draw) => draw.check(&Default::default()).map(|_| None),
            Finding::Unknown(cause, _) => {
                open.push((seed, winner, cause));
                continue;
            }
        };
        assert_eq!(found, Ok(winner), "seed {seed}");
        counts[winner.map_or(2, |winner| winner as usize)] += 1;
    }
    println!("{rule}: black, white, drawn: {counts:?}");
    assert_eq!(open, []);
    assert!(counts.iter().all(|&count| count > 10));
}

#[test]
fn freestyle_endings() {
    endings_get_the_verdict_of_minimax(Rule::Freestyle);
}

#[test]
fn standard_endings() {
    endings_get_the_verdict_of_minimax(Rule::Standard);
}

#[test]
fn renju_endings() {
    endings_get_the_verdict_of_minimax(Rule::Renju);
}

#[test]
fn small_empty_boards_are_drawn() {
    for (rule, size) in [
        (Rule::Freestyle, 5),
        (Rule::Freestyle, 6),
        (Rule::Freestyle, 7),
        (Rule::Standard, 7),
        (Rule::Renju, 5),
    ] {
        let Finding::Draw(draw) = decide(&empty(rule, size)) else {
            panic!("{rule} {size}");
        };
        draw.check(&Default::default()).unwrap();
    }
}

/// Rings come only where pairs are nearly enough.
#[test]
fn the_blockades_of_openings_on_8x8_pass_the_checker() {
    for seed in 0..20 * rounds() {
        let (mut position, mut random) =
            (empty(Rule::Freestyle, 8), fastrand::Rng::with_seed(seed));
        while position.stone_count() < 7 {
            let spread = if position.turn() == Color::Black {
                0..8
            } else {
                2..6
            };
            _ = position.play(Point::new(random.i32(spread.clone()), random.i32(spread)));
        }
        let mut claims = Claims::new(&position, Color::Black.into(), 256).unwrap();
        claims.keep_to_blockades();
        claims
            .seek(Color::Black, Default::default(), &false.into())
            .unwrap();
        let certificate = claims.certificate(Color::Black.into()).unwrap();
        assert!(
            certificate.check(&Default::default()).is_ok(),
            "seed {seed}"
        );
    }
}
