//! All three rules on small, crowded boards, against a search of every move and every reply.

use std::collections::HashMap;
use std::sync::atomic::AtomicBool;

use five_game::{Color, Game, Legality, Point, Position, Rule, Square, black_legality};
use five_proof::{CheckOptions, longest_win};
use five_search::{By, Limits, Options, Outcome, Solver, Task};

use crate::common::{assert_proves, options, search, solve};

const COLORS: [Color; 2] = [Color::Black, Color::White];
const LINES: [(i32, i32); 4] = [(1, 0), (0, 1), (1, 1), (1, -1)];
const MAX_GAPS: usize = 10;
const NEVER: u32 = 1000;

/// Counts the winner's moves in his shortest win against the longest defence.
struct Exhaustive {
    game: Game,
    size: i32,
    winner: Color,
    cells: Vec<Option<Color>>,
    free: Vec<Point>,
    known: HashMap<(u64, bool), u32>,
}

impl Exhaustive {
    fn length(position: &Position, winner: Color, by: By) -> Option<u32> {
        let game = position.game();
        let cells = || game.board.cells().unwrap();
        let mut search = Exhaustive {
            game,
            size: game.board.size().unwrap().into(),
            winner,
            cells: cells().map(|cell| position.at(cell)).collect(),
            free: cells()
                .filter(|&cell| position.at(cell).is_none())
                .collect(),
            known: HashMap::new(),
        };
        let length = if position.turn() == winner {
            search.attack(by)
        } else {
            search.defend(by)
        };
        (length < NEVER).then_some(length)
    }

    fn get(&self, cell: Point) -> Option<Option<Color>> {
        let is_on_board = self.game.board.contains(cell);
        is_on_board.then(|| self.cells[(cell.y * self.size + cell.x) as usize])
    }

    fn has_five_to_make(&self, color: Color) -> bool {
        let mut empty = self
            .free
            .iter()
            .filter(|&&cell| self.get(cell) == Some(None));
        empty.any(|cell| {
            LINES.into_iter().any(|(dx, dy)| {
                let holds = |by: i32| {
                    self.get(Point::new(cell.x + dx * by, cell.y + dy * by)) == Some(Some(color))
                };
                let run = |sign: i32| (1..).take_while(|by| holds(sign * by)).count();
                let length = run(-1) + 1 + run(1);
                length == 5 || (length > 5 && !self.game.rule.needs_exact_five(color))
            })
        })
    }

    fn after_each_move(&mut self, color: Color, then: impl Fn(&mut Self) -> u32) -> Vec<u32> {
        let mut lengths = Vec::new();
        for cell in self.free.clone() {
            let square = |cell| match self.get(cell) {
                Some(None) => Square::Empty,
                Some(Some(Color::Black)) => Square::Black,
                _ => Square::Blocked,
            };
            let has_bans = (self.game.rule, color) == (Rule::Renju, Color::Black);
            if square(cell) == Square::Empty
                && !(has_bans && black_legality(&square, cell) == Legality::Forbidden)
            {
                let at = (cell.y * self.size + cell.x) as usize;
                self.cells[at] = Some(color);
                lengths.push(then(self));
                self.cells[at] = None;
            }
        }
        lengths
    }

    fn attack(&mut self, by: By) -> u32 {
        let digits = self
            .free
            .iter()
            .map(|&cell| self.get(cell).flatten().map_or(2, |color| color as u64));
        let key = (
            digits.fold(0, |key, digit| key * 3 + digit),
            by == By::Fours,
        );
        if let Some(&length) = self.known.get(&key) {
            return length;
        }
        let length = if self.has_five_to_make(self.winner) {
            1
        } else {
            let lengths = self.after_each_move(self.winner, |search| search.defend(by));
            lengths.into_iter().min().map_or(NEVER, |length| length + 1)
        };
        self.known.insert(key, length);
        length
    }

    fn defend(&mut self, by: By) -> u32 {
        let loser = self.winner.opponent();
        if self.has_five_to_make(loser) || (by == By::Fours && !self.has_five_to_make(self.winner))
        {
            return NEVER;
        }
        let pass = self.attack(if by == By::Threats { By::Fours } else { by });
        if pass >= NEVER {
            return NEVER;
        }
        let lengths = self.after_each_move(loser, |search| search.attack(by));
        lengths.into_iter().fold(pass, u32::max)
    }
}

/// A dead draw, crossed by a few rows that meet in their gaps. No five can be made at once.
fn crowded(rule: Rule, random: &mut fastrand::Rng) -> Position {
    let game = Game {
        rule,
        board: "9".parse().unwrap(),
    };
    loop {
        let mut rows = HashMap::from([(Point::new(4, 4), None)]);
        let mut gaps = vec![Point::new(4, 4)];
        let favoured = COLORS[random.usize(..2)];
        for _ in 0..random.usize(3..7) {
            let color = if random.u8(..4) > 0 {
                favoured
            } else {
                favoured.opponent()
            };
            let (gap, (dx, dy)) = (gaps[random.usize(..gaps.len())], LINES[random.usize(..4)]);
            let length = random.i32(5..=7);
            let first = -random.i32(0..length);
            for cell in
                (first..first + length).map(|by| Point::new(gap.x + dx * by, gap.y + dy * by))
            {
                if game.board.contains(cell) && !rows.contains_key(&cell) {
                    let is_gap = gaps.len() < MAX_GAPS && random.bool();
                    rows.insert(cell, (!is_gap).then_some(color));
                    gaps.extend(is_gap.then_some(cell));
                }
            }
        }
        let owner = |cell: &Point| {
            let drawn = Some(COLORS[(cell.x + 2 * cell.y) as usize / 2 % 2]);
            *rows.get(cell).unwrap_or(&drawn)
        };
        let cells = || game.board.cells().unwrap();
        let [black, white] =
            COLORS.map(|color| Vec::from_iter(cells().filter(|cell| owner(cell) == Some(color))));
        if let Ok(position) = Position::from_stones(game, &black, &white, COLORS[random.usize(..2)])
            && position.outcome().is_none()
            && COLORS
                .iter()
                .all(|&color| position.five_points(color).is_empty())
        {
            return position;
        }
    }
}

/// Few such positions are won, so most of those without a forcing win for `winner` are passed over.
fn promising(rule: Rule, winner: Color, random: &mut fastrand::Rng) -> Position {
    loop {
        let position = crowded(rule, random);
        if random.u8(..100) == 0 || Exhaustive::length(&position, winner, By::Threats) > Some(2) {
            return position;
        }
    }
}

fn under(rule: Rule, position: &Position) -> Option<Position> {
    let [black, white] = COLORS.map(|color| position.stones(color));
    let game = Game {
        rule,
        ..position.game()
    };
    Position::from_stones(game, black, white, position.turn()).ok()
}

fn finds_the_wins_that_there_are(rule: Rule) {
    let mut random = fastrand::Rng::with_seed(rule as u64);
    // One solver for all, so that nothing in its tables may leak from one winner to the other.
    let mut solver = Solver::new(options());
    let (mut wins, mut found, mut by_the_rule) = ([0; 2], [0; 2], 0);
    for favoured in COLORS.into_iter().cycle().take(160) {
        let position = promising(rule, favoured, &mut random);
        for winner in COLORS {
            let is_won = Exhaustive::length(&position, winner, By::Any).is_some();
            if let Outcome::Proved(certificate) =
                search(&mut solver, &Task::new(position.clone(), winner), 500)
            {
                assert!(is_won, "{winner} in {position:?}");
                assert_proves(&certificate, &position, winner);
                found[winner as usize] += 1;
            }
            wins[winner as usize] += usize::from(is_won);
            let freestyle =
                under(Rule::Freestyle, &position).filter(|same| same.outcome().is_none());
            by_the_rule +=
                usize::from(freestyle.is_none_or(|same| {
                    Exhaustive::length(&same, winner, By::Any).is_some() != is_won
                }));
        }
    }
    let counts = format!("{found:?} of {wins:?} wins; the rule decided {by_the_rule} times");
    assert!(
        wins.iter().all(|&wins| wins > 15) && by_the_rule > 20,
        "{counts}"
    );
    assert!(
        (0..2).all(|at| found[at] * 100 >= wins[at] * 97),
        "{counts}"
    );
}

#[test]
fn standard_wins_are_found_and_real() {
    finds_the_wins_that_there_are(Rule::Standard);
}

#[test]
fn renju_wins_are_found_and_real() {
    finds_the_wins_that_there_are(Rule::Renju);
}

#[test]
fn each_kind_of_win_is_found_and_its_shortest_is_proved() {
    let mut random = fastrand::Rng::with_seed(7);
    let (mut wins, mut shortened, mut not_by_fours) = (0, 0, 0);
    for rule in [Rule::Freestyle, Rule::Standard, Rule::Renju]
        .into_iter()
        .cycle()
        .take(180)
    {
        let position = promising(rule, COLORS[random.usize(..2)], &mut random);
        let mut has_fours = false;
        for by in [By::Fours, By::Threats, By::Any] {
            let truth = COLORS
                .into_iter()
                .find_map(|winner| Some((winner, Exhaustive::length(&position, winner, by)?)));
            let mut solver = Solver::new(Options { by, ..options() });
            let found = solve(&mut solver, &position, 2000).ok();
            let context = format!("by {by} in {position:?}");
            let (Some((winner, length)), Some(certificate)) = (truth, found.clone()) else {
                assert!(
                    found.is_none() && (truth.is_none() || by == By::Any),
                    "{context}"
                );
                continue;
            };
            let first = longest_win(&certificate, &CheckOptions::default()).unwrap();
            let best = solver
                .shorten(
                    certificate,
                    Limits::default(),
                    &AtomicBool::new(false),
                    &mut |_| {},
                )
                .unwrap();
            assert_proves(&best.certificate, &position, winner);
            assert_eq!((best.moves, best.at_least), (length, length), "{context}");
            has_fours |= by == By::Fours;
            wins += 1;
            shortened += usize::from(first > length);
            not_by_fours += usize::from(!has_fours);
        }
    }
    assert!(
        wins > 200 && shortened > 0 && not_by_fours > 20,
        "{wins}, {shortened}, {not_by_fours}"
    );
}
