//! Wins against a defender with many spare fours.

use five_game::{Color, Game, Point, Position, Rule};
use five_proof::{Certificate, CheckError, CheckOptions, check, longest_win};
use five_search::{By, Options, Outcome, Solver, Task};

use crate::common::{assert_proves, options, search, solve};

const RULES: [Rule; 3] = [Rule::Freestyle, Rule::Standard, Rule::Renju];
const COLORS: [Color; 2] = [Color::Black, Color::White];

/// The winner is to move.
fn position(game: Game, winner: Color, mut stones: [Vec<Point>; 2]) -> Option<Position> {
    stones.rotate_left(winner as usize);
    let position = Position::from_stones(game, &stones[0], &stones[1], winner).ok()?;
    let is_quiet = COLORS
        .iter()
        .all(|&color| position.five_points(color).is_empty());
    (position.outcome().is_none() && is_quiet).then_some(position)
}

#[test]
fn idle_fours_cost_neither_the_search_nor_the_checker_anything() {
    for (rule, winner) in RULES
        .into_iter()
        .flat_map(|rule| COLORS.map(|winner| (rule, winner)))
    {
        let cost = |count: usize| {
            let game = Game {
                rule,
                board: "26".parse().unwrap(),
            };
            let own =
                [(10, 12), (11, 12), (12, 13), (11, 14), (10, 13)].map(|(x, y)| Point::new(x, y));
            let mut stones = [own.to_vec(), Vec::new()];
            for (x, is_top) in [0, 6, 12, 18, 24]
                .into_iter()
                .flat_map(|x| [(x, false), (x, true)])
                .take(count)
            {
                let cell =
                    |from_edge: i32| Point::new(x, if is_top { 25 - from_edge } else { from_edge });
                stones[1].extend([0, 1, 2].map(cell));
            }
            let position = position(game, winner, stones).unwrap();
            let mut solver = Solver::new(options());
            let certificate = solve(&mut solver, &position, 2000).unwrap();
            (
                solver.nodes(),
                assert_proves(&certificate, &position, winner).visits,
            )
        };
        let (none, ten) = (cost(0), cost(10));
        assert!(
            none.1 > 3 && ten.0 < 20 * none.0 && ten.1 < 20 * none.1,
            "{rule}, {winner}: {none:?}, {ten:?}"
        );
    }
}

/// A few stones of the winner, and closed threes of the loser all around and among them.
fn besieged(rule: Rule, winner: Color, random: &mut fastrand::Rng) -> Option<Position> {
    let game = Game {
        rule,
        board: "13".parse().unwrap(),
    };
    let mut stones = [Vec::new(), Vec::new()];
    for _ in 0..random.usize(5..9) {
        stones[0].push(Point::new(random.i32(4..9), random.i32(4..9)));
    }
    for _ in 0..random.usize(2..5) {
        let (x, y) = (random.i32(0..13), random.i32(0..13));
        let (dx, dy) = [(1, 0), (0, 1), (1, 1), (1, -1)][random.usize(..4)];
        let sign = [-1, 1][random.usize(..2)];
        let cell = |at: i32| Point::new(x + sign * dx * at, y + sign * dy * at);
        if game.board.contains(cell(5)) {
            let mut rest = [2, 3, 4, 5];
            random.shuffle(&mut rest);
            stones[0].push(cell(0));
            stones[1].extend([1, rest[0], rest[1]].map(cell));
        }
    }
    position(game, winner, stones)
}

/// With pairs and with every four played out.
fn judge(certificate: &Certificate) -> bool {
    let options = CheckOptions::default();
    let (paired, played) = (
        check(certificate, &options),
        longest_win(certificate, &options),
    );
    assert!(!matches!(played, Err(CheckError::Undecided(_))));
    assert_eq!(
        paired.is_ok(),
        played.is_ok(),
        "{paired:?}, {played:?}, {certificate:?}"
    );
    played.is_ok()
}

#[test]
fn pairing_agrees_with_playing_every_four_out() {
    let rounds: usize =
        std::env::var("FIVE_TEST_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(0);
    let (mut proofs, mut verdicts) = (0, [0; 2]);
    let mut solver = Solver::new(Options {
        by: By::Threats,
        ..options()
    });
    while proofs < 600 * rounds {
        let (rule, winner) = (RULES[proofs % 3], COLORS[proofs % 2]);
        let Some(start) = besieged(rule, winner, &mut random) else {
            continue;
        };
        let Outcome::Proved(certificate) =
            search(&mut solver, &Task::new(start.clone(), winner), 1)
        else {
            continue;
        };
        if certificate.nodes().len() < 4 || certificate.root().other.is_none() {
            continue;
        }
        assert!(judge(&certificate), "{certificate:?}");
        proofs += 1;
        for _ in 0..20 {
            let mut stones = [winner, winner.opponent()].map(|color| start.stones(color).to_vec());
            for _ in 0..random.usize(1..4) {
                stones[usize::from(random.u8(..4) > 0)]
                    .push(Point::new(random.i32(0..13), random.i32(0..13)));
            }
            if let Some(changed) = position(start.game(), winner, stones) {
                let moved =
                    Certificate::new(changed, winner, certificate.nodes().to_vec()).unwrap();
                verdicts[usize::from(judge(&moved))] += 1;
            }
        }
    }
    assert!(verdicts.iter().all(|&count| count > 500), "{verdicts:?}");
}
