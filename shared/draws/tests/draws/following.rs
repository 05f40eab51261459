//! A certificate holds through a whole game, whatever the attacker plays.

use five_draws::Finding;
use five_game::{Colors, Outcome, Position, Rule};
use five_proof::{CheckOptions, DrawBook};

use crate::minimax::wins;
use crate::{RULES, decide, empty, ending, rounds};

/// Tells whether the position is a draw.
fn play_out(start: &Position, seed: u64, is_small: bool) -> bool {
    let Finding::Draw(draw) = decide(start) else {
        return false;
    };
    let (options, mut random) = (CheckOptions::default(), fastrand::Rng::with_seed(seed));
    let book = DrawBook::new(draw, &options).unwrap();
    for attacker in Colors::BOTH.iter() {
        let map = start.game().board.symmetries().unwrap()[random.usize(..8)];
        let mut position = start.mapped(map).unwrap();
        let follow = |position: &Position| book.follow(position, attacker, &options);
        while position.outcome().is_none() {
            let followed = follow(&position).unwrap_or_else(|| panic!("seed {seed}: {position:?}"));
            let whole = book.whole(&followed);
            assert!(whole.check(&options).is_ok() && *whole.position() == position);
            let mut moves = position.legal_moves().unwrap();
            random.shuffle(&mut moves);
            let holds = |after: &Position| after.outcome().is_some() || follow(after).is_some();
            let mut next =
                (followed.play().into_iter().chain(moves)).filter_map(|it| position.after(it));
            let next = match position.turn() == attacker {
                true => next.next(),
                false => next.find(holds),
            };
            assert!(!is_small || next.as_ref().is_none_or(|it| !wins(it, attacker, &[])));
            match next {
                Some(next) => position = next,
                None => {
                    assert_eq!(position.legal_moves().unwrap(), [], "seed {seed}");
                    break;
                }
            }
        }
        assert_ne!(position.outcome(), Some(Outcome::Won(attacker)));
    }
    true
}

#[test]
fn the_defender_always_has_a_move_that_holds() {
    for rule in RULES {
        let played =
            (0..100 * rounds()).filter(|&seed| play_out(&ending(rule, seed, 10), seed, true));
        assert!(played.count() > 30);
    }
    assert!((0..8).all(|seed| play_out(&empty(Rule::Freestyle, 7), seed, false)));
}

#[test]
fn a_defender_who_has_strayed_gets_nothing() {
    let start = empty(Rule::Freestyle, 7);
    let Finding::Draw(draw) = decide(&start) else {
        panic!("7x7 is a draw");
    };
    let book = DrawBook::new(draw, &Default::default()).unwrap();
    let lost = Position::parse(start.game(), "c4a1d4a7e4g1").unwrap();
    assert!(
        book.follow(&lost, lost.turn(), &Default::default())
            .is_none()
    );
}
