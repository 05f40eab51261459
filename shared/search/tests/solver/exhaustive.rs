//! Small boards and nearly full ones, against a search of every move.

use std::collections::HashMap;

use five_game::{Board, Color, Point, Position};
use five_search::{Outcome, Solver, Task};

use crate::common::{assert_proves, game, options, search, solve};

const COLORS: [Color; 2] = [Color::Black, Color::White];
const PATCH: i32 = 5;

fn windows(board: Board) -> impl Iterator<Item = [Point; 5]> {
    let from = |first: Point| {
        [(1, 0), (0, 1), (1, 1), (1, -1)]
            .map(|(dx, dy)| [0, 1, 2, 3, 4].map(|k| Point::new(first.x + k * dx, first.y + k * dy)))
    };
    let all = board.cells().unwrap().flat_map(from);
    all.filter(move |window| board.contains(window[4]))
}

/// Sets of cells are bits, one for each cell that is empty at the start.
struct Exhaustive {
    all: u32,
    /// For each colour, what his open windows lack.
    needs: [Vec<u32>; 2],
    known: HashMap<[u32; 2], i8>,
}

impl Exhaustive {
    fn winner(position: &Position) -> Option<Color> {
        let board = position.game().board;
        let cells = board.cells().unwrap();
        let empty: Vec<Point> = cells.filter(|&c| position.at(c).is_none()).collect();
        let need = |color, window: [Point; 5]| {
            window
                .into_iter()
                .try_fold(0, |need, cell| match position.at(cell) {
                    Some(stone) => (stone == color).then_some(need),
                    None => Some(need | 1 << empty.iter().position(|&other| other == cell)?),
                })
        };
        let needs = COLORS.map(|color| windows(board).filter_map(|w| need(color, w)).collect());
        let mut search = Exhaustive {
            all: (1 << empty.len()) - 1,
            needs,
            known: HashMap::new(),
        };
        match search.value([0; 2], position.turn() as usize) {
            1 => Some(position.turn()),
            -1 => Some(position.turn().opponent()),
            _ => None,
        }
    }

    /// For the mover: 1 a win, 0 a draw, -1 a loss.
    fn value(&mut self, stones: [u32; 2], mover: usize) -> i8 {
        let other = 1 - mover;
        if self.needs[other].iter().any(|n| n & !stones[other] == 0) {
            return -1;
        }
        let free = self.all & !stones[0] & !stones[1];
        let is_alive = |side: usize| self.needs[side].iter().any(|n| n & stones[1 - side] == 0);
        if !is_alive(0) && !is_alive(1) {
            return 0;
        }
        if let Some(&value) = self.known.get(&stones) {
            return value;
        }
        let mut best = -1;
        for cell in (0..32).map(|bit| 1 << bit).filter(|cell| free & cell != 0) {
            let mut next = stones;
            next[mover] |= cell;
            best = best.max(-self.value(next, other));
            if best == 1 {
                break;
            }
        }
        self.known.insert(stones, best);
        best
    }
}

/// Random stones but for about ten empty cells, which lie close together.
fn nearly_full(size: i32, random: &mut fastrand::Rng) -> Position {
    let game = game(&size.to_string());
    let cells = || game.board.cells().unwrap();
    let index = |cell: Point| (cell.y * size + cell.x) as usize;
    // Fours make most positions trivial, so only a few keep theirs.
    let too_many = if random.u8(..8) == 0 { 5 } else { 4 };
    let mut owners: Vec<_> = cells().map(|_| Some(COLORS[random.usize(..2)])).collect();
    let [left, bottom] = [(); 2].map(|()| random.i32(0..=size - PATCH));
    for _ in 0..random.usize(9..=13) {
        let [x, y] = [left, bottom].map(|first| first + random.i32(0..PATCH));
        owners[index(Point::new(x, y))] = None;
    }

    let windows: Vec<_> = windows(game.board).map(|cells| cells.map(index)).collect();
    let mut is_settled = false;
    while !std::mem::replace(&mut is_settled, true) {
        for (window, color) in windows.iter().flat_map(|w| COLORS.map(|color| (w, color))) {
            let count = |color| {
                window
                    .iter()
                    .filter(|&&at| owners[at] == Some(color))
                    .count()
            };
            if count(color) >= too_many && count(color.opponent()) == 0 {
                let at = window[random.usize(..5)];
                owners[at] = owners[at].map(Color::opponent);
                is_settled = false;
            }
        }
    }
    let stones = |color| Vec::from_iter(cells().filter(|&c| owners[index(c)] == Some(color)));
    let [black, white] = COLORS.map(stones);
    Position::from_stones(game, &black, &white, COLORS[random.usize(..2)]).unwrap()
}

fn agrees_with_exhaustive_search(sizes: &[i32], positions: usize) {
    let mut random = fastrand::Rng::with_seed(0);
    // One solver for all, so that nothing in its tables may leak from one task to another.
    let mut solver = Solver::new(options());
    let (mut wins, mut found, mut found_by_solve) = (0, 0, 0);
    for &size in sizes.iter().cycle().take(positions) {
        let position = nearly_full(size, &mut random);
        let truth = Exhaustive::winner(&position);
        wins += usize::from(truth.is_some());
        for color in COLORS {
            let task = Task::new(position.clone(), color);
            if let Outcome::Proved(certificate) = search(&mut solver, &task, 500) {
                assert_eq!(truth, Some(color), "{position:?}");
                assert_proves(&certificate, &position, color);
                found += 1;
            }
        }
        if let Ok(certificate) = solve(&mut Solver::new(options()), &position, 200) {
            assert_eq!(truth, Some(certificate.winner()), "{position:?}");
            assert_proves(&certificate, &position, certificate.winner());
            found_by_solve += 1;
        }
    }
    let counts = format!("{found} and {found_by_solve} of {wins} wins in {positions} positions");
    assert!(wins * 20 > positions, "{counts}");
    assert!(found.min(found_by_solve) * 10 >= wins * 9, "{counts}");
}

#[test]
fn small_boards() {
    agrees_with_exhaustive_search(&[5, 6, 7, 7], 300);
}

#[test]
fn nearly_full_boards() {
    agrees_with_exhaustive_search(&[9, 15], 150);
    agrees_with_exhaustive_search(&[16], 60);
}
