//! Verdicts and certificates against plain minimax. `FIVE_TEST_ROUNDS=20` runs 10,000 endings under each rule.

mod damage;
mod endings;
mod following;
mod minimax;
mod parts;
mod samples;

use five_draws::{Decider, Finding};
use five_game::{Board, Color, Colors, Game, Point, Position, Rule};
use five_search::{Limits, Options, Solver};

const RULES: [Rule; 3] = [Rule::Freestyle, Rule::Standard, Rule::Renju];

fn rounds() -> u64 {
    std::env::var("FIVE_TEST_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap())
}

fn empty(rule: Rule, size: u8) -> Position {
    let board = Board::bounded(size).unwrap();
    Position::empty(Game { rule, board })
}

fn decide(position: &Position) -> Finding {
    let mut solver = Solver::new(Options {
        memory_mb: 16,
        ..Options::default()
    });
    let mut decider = Decider::new(position, Colors::NONE, 64);
    decider.run(&mut solver, Limits::default(), &false.into(), &mut |_| {})
}

/// A game of random moves that end nothing. Three in four leave no four on the board.
fn ending(rule: Rule, seed: u64, most_empty: usize) -> Position {
    let mut random = fastrand::Rng::with_seed(seed);
    let (size, left) = (random.u8(5..=8), random.usize(1..=most_empty));
    let is_quiet = random.u8(..4) > 0;
    let mut position = empty(rule, size);
    // Cells that are kept empty lie close together, so that windows stay open.
    let mut kept = vec![Point::new(random.i32(1..4), random.i32(1..4))];
    while kept.len() < left {
        let Point { x, y } = kept[random.usize(..kept.len())];
        let cell = Point::new(x + random.i32(-1..=1), y + random.i32(-1..=1));
        if position.game().board.contains(cell) && !kept.contains(&cell) {
            kept.push(cell);
        }
    }
    while position.stone_count() + left < usize::from(size).pow(2) {
        let mut moves = position.legal_moves().unwrap();
        random.shuffle(&mut moves);
        moves.sort_by_key(|cell| kept.contains(cell));
        let goes_on = |after: &Position| {
            let has_four = || {
                [Color::Black, Color::White]
                    .iter()
                    .any(|&it| !after.five_points(it).is_empty())
            };
            after.outcome().is_none() && !(is_quiet && has_four())
        };
        match moves
            .into_iter()
            .filter_map(|cell| position.after(cell))
            .find(goes_on)
        {
            Some(after) => position = after,
            None => return ending(rule, random.u64(..), most_empty),
        }
    }
    position
}
