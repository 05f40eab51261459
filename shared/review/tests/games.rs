//! Reviews of short games. The searches are limited by ants, so they are the same on every machine.

use std::sync::atomic::AtomicBool;

use five_game::{Color, Outcome, Rule};
use five_records::{Games, LineError, ReadOptions};
use five_review::{Review, Reviewer, Standing};
use five_search::{Limits, Options};

fn reviewer(game: &str, rule: Rule) -> Result<Reviewer, LineError> {
    let record = Games::from_bytes(game.into(), "game", &ReadOptions::default())
        .unwrap()
        .pick(1)
        .unwrap();
    Reviewer::new(&record, rule, usize::MAX)
}

/// The review, and the positions that were searched, in their order.
fn search(reviewer: Reviewer, ants: u64) -> (Review, Vec<usize>) {
    let options = Options {
        memory_mb: 16,
        ..Options::default()
    };
    let (limits, stop) = (Limits::new(None, Some(ants)), AtomicBool::new(false));
    let mut searched = Vec::new();
    let review = reviewer.search(
        options,
        limits,
        &stop,
        &mut |index| searched.push(index),
        &mut |_| {},
    );
    (review.unwrap(), searched)
}

fn try_review(game: &str, rule: Rule) -> Result<Review, LineError> {
    Ok(search(reviewer(game, rule)?, 300).0)
}

fn mistakes(game: &str, rule: Rule) -> Vec<String> {
    let review = try_review(game, rule).unwrap();
    review.mistakes.iter().map(ToString::to_string).collect()
}

/// Black has a blocked three along the bottom edge, and White one along the top.
const EDGES: &str = "AB[ao][bo][co][oa]AW[oo][aa][ba][ca]";

#[test]
fn an_unblocked_four_is_the_first_loss() {
    let review = try_review(&format!("(;{EDGES};B[do];W[oh];B[eo])"), Rule::Freestyle).unwrap();
    let loss = review.first_loss().unwrap();
    assert_eq!(
        loss.to_string(),
        "lost by move 2 at the latest: after white's o8, black wins by e1"
    );
    assert_eq!(
        review.summary(),
        "white lost by move 2 at the latest; the position before it is unknown"
    );
    assert_eq!(review.mistakes.len(), 1);
    assert_eq!(
        review.standings[3],
        Standing::Over(Outcome::Won(Color::Black))
    );
}

#[test]
fn a_missed_win_is_told_apart_by_what_follows() {
    let lost = mistakes(
        "(;AB[ao][bo][co][do]AW[aa][ba][ca][da];B[hh])",
        Rule::Freestyle,
    );
    assert_eq!(
        lost,
        ["move 1: black's h8 misses five at e1 and loses; white then wins by e15"]
    );
    let open = mistakes("(;AB[ao][bo][co][do]AW[hh][oa][oo][aa];B[oh])", Rule::Renju);
    assert_eq!(
        open,
        ["move 1: black's o8 misses five at e1; no win was found after it"]
    );
    let kept = mistakes("(;AB[bo][co][do][eo]PL[B];B[oh])", Rule::Freestyle);
    assert_eq!(
        kept,
        ["move 1: black's o8 misses five at a1; black still wins"]
    );
}

#[test]
fn another_way_to_win_is_no_mistake() {
    for four in ["gh", "kh"] {
        let game = format!("(;AB[hh][ih][jh]AW[aa][ao][oa];B[{four}];W[oo])");
        let review = try_review(&game, Rule::Standard).unwrap();
        assert!(review.mistakes.is_empty(), "{:?}", review.mistakes);
        assert!(
            review
                .standings
                .iter()
                .all(|standing| standing.winner() == Some(Color::Black))
        );
    }
}

#[test]
fn a_forbidden_move_loses() {
    let found = mistakes(
        "(;AB[ao][bo][co][eo][fo]AW[hh][oa][oo][aa][oh];B[do])",
        Rule::Renju,
    );
    assert_eq!(
        found,
        ["move 1: black's d1 loses, as it is forbidden (overline)"]
    );
}

#[test]
fn stones_set_up_during_a_game_are_nobodys_mistake() {
    assert!(mistakes("(;B[aa];AW[hh][ih][jh][kh];W[gh])", Rule::Freestyle).is_empty());
}

#[test]
fn a_game_may_run_on_after_its_five_but_not_repeat_a_cell() {
    let review = try_review("(;AB[ao][bo][co][do];B[eo];W[hh];B[hh])", Rule::Freestyle).unwrap();
    assert_eq!(review.standings.len(), 2);
    let refusal = try_review("h8 i9 h8", Rule::Freestyle).unwrap_err();
    assert_eq!(refusal.to_string(), "move 3: h8 is played twice");
}

/// Nothing can be proved in it by one ant, but for the last position.
const QUIET: &str = "a1 o15 a3 o13 a5 o11 h8 a15 i8 c15 j8 e13";

#[test]
fn a_side_that_was_proved_lost_is_not_blamed_for_losing() {
    let mut reviewer = reviewer(QUIET, Rule::Freestyle).unwrap();
    reviewer.learn(0, Color::Black, Some("h8".parse().unwrap()));
    let (review, _) = search(reviewer, 1);
    assert_eq!(review.standings[12].winner(), Some(Color::Black));
    assert_eq!(review.first_loss(), None);
    assert_eq!(
        review.summary(),
        "no move provably lost: black wins from the first position"
    );
    let first = review.mistakes[0].to_string();
    let expected = "move 1: black's a1 may miss a win by h8; no win was found after it, but white has lost by move";
    assert!(first.starts_with(expected), "{first}");
}

#[test]
fn a_proof_at_hand_serves_its_neighbours_and_saves_their_search() {
    let mut reviewer = reviewer("a1 o15 a3 o13", Rule::Freestyle).unwrap();
    assert_eq!(reviewer.moves_to(2).unwrap().len(), 2);
    reviewer.learn(1, Color::Black, None);
    let (review, searched) = search(reviewer, 1);
    let winners = review.standings.iter().map(|standing| standing.winner());
    assert!(winners.take(3).all(|winner| winner == Some(Color::Black)));
    assert!(!searched.contains(&0) && !searched.contains(&1));
}

#[test]
fn the_spare_effort_goes_to_the_last_unknown_position_before_a_loss() {
    let (review, searched) = search(reviewer(QUIET, Rule::Freestyle).unwrap(), 1);
    let loss = review.first_loss().unwrap();
    assert!(loss.at_the_latest);
    let border = loss.number - 1;
    assert_eq!(searched.last(), Some(&border));
    assert_eq!(searched.iter().filter(|&&index| index == border).count(), 2);
    assert_eq!(searched.iter().filter(|&&index| index == 0).count(), 1);
}
