//! What wins, and what is forbidden.

use five_game::{
    Board, Color, Game, Outcome, Point, Position, Rule, SetupError, format_moves, parse_cells,
};

fn game(rule: Rule) -> Game {
    Game {
        rule,
        ..Game::default()
    }
}

/// `X` is Black, `O` White, and `?` the cell in question. The drawing stands clear of the edges.
fn is_forbidden(rows: &[&str]) -> bool {
    let cells = |mark: char| -> Vec<Point> {
        let rows = (3..).zip(rows);
        rows.flat_map(|(y, row)| {
            (3..)
                .zip(row.chars())
                .filter(move |&(_, c)| c == mark)
                .map(move |(x, _)| Point::new(x, y))
        })
        .collect()
    };
    let position =
        Position::from_stones(game(Rule::Renju), &cells('X'), &cells('O'), Color::Black).unwrap();
    let point = cells('?')[0];
    assert_eq!(
        position.forbidden_points().contains(&point),
        position.is_forbidden(point)
    );
    position.is_forbidden(point)
}

#[test]
fn six_in_a_row_counts_by_the_rule() {
    let (black_six, white_six) = ("a1a9b1c9c1e9e1g9f1i9d1", "a9a1c9b1e9c1g9e1i9f1k9d1");
    let outcome = |rule, moves| Position::parse(game(rule), moves).unwrap().outcome();
    assert_eq!(
        outcome(Rule::Freestyle, black_six),
        Some(Outcome::Won(Color::Black))
    );
    assert_eq!(outcome(Rule::Standard, black_six), None);
    assert_eq!(outcome(Rule::Standard, white_six), None);
    assert_eq!(
        outcome(Rule::Renju, black_six),
        Some(Outcome::Won(Color::White))
    );
    assert_eq!(
        outcome(Rule::Renju, white_six),
        Some(Outcome::Won(Color::White))
    );
}

#[test]
fn five_points_follow_the_rule() {
    let black = parse_cells("b1 d1 e1 f1 g1", Board::default()).unwrap();
    let points = |rule| {
        Position::from_stones(game(rule), &black, &[], Color::White)
            .unwrap()
            .five_points(Color::Black)
    };
    assert_eq!(format_moves(&points(Rule::Freestyle)), "c1h1");
    assert_eq!(format_moves(&points(Rule::Standard)), "h1");
}

#[test]
fn a_full_board_is_a_draw() {
    let board = Board::bounded(5).unwrap();
    let (black, white): (Vec<_>, Vec<_>) = board
        .cells()
        .unwrap()
        .skip(1)
        .partition(|cell| (cell.x + 2 * cell.y) % 4 < 2);
    let mut position = Position::from_stones(
        Game {
            board,
            ..Game::default()
        },
        &black,
        &white,
        Color::Black,
    )
    .unwrap();
    assert_eq!(position.outcome(), None);
    position.play(Point::new(0, 0)).unwrap();
    assert_eq!(position.outcome(), Some(Outcome::Draw));
}

#[test]
fn diagrams_are_validated() {
    let setup = |black, white| {
        let cells = |text| parse_cells(text, Board::UNBOUNDED).unwrap();
        Position::from_stones(Game::default(), &cells(black), &cells(white), Color::Black)
    };
    assert_eq!(
        setup("h8", "h8"),
        Err(SetupError::Doubled(Point::new(7, 7)))
    );
    assert_eq!(
        setup("z1", ""),
        Err(SetupError::OffBoard(Point::new(25, 0), Board::default()))
    );
    assert_eq!(
        setup("a1a2a3a4a5", "b1b2b3b4b5"),
        Err(SetupError::TwoWinners)
    );
    assert_eq!(
        setup("", "b1b2b3b4b5").unwrap().outcome(),
        Some(Outcome::Won(Color::White))
    );
}

#[test]
fn double_threes_are_forbidden() {
    assert!(is_forbidden(&["?XX", "X..", "X.."]));
    assert!(is_forbidden(&["?.XX", "X...", "....", "X..."]));
    assert!(!is_forbidden(&["?XXO", "X...", "X..."]));
    assert!(!is_forbidden(&["O.?XX.O", "..X....", "..X...."]));
}

#[test]
fn double_fours_are_forbidden_even_on_one_line() {
    assert!(is_forbidden(&["?XXXO", "X", "X", "X", "O"]));
    for row in ["X.X?X.X", "XX.?X.XX", "XXX.?.XXX"] {
        assert!(is_forbidden(&[row]), "{row}");
    }
    assert!(!is_forbidden(&["XX?X"]));
}

#[test]
fn a_four_with_a_three_is_legal() {
    assert!(!is_forbidden(&["?XXX", "X", "X"]));
}

#[test]
fn a_five_outweighs_any_foul() {
    assert!(is_forbidden(&["XX?XXX"]));
    assert!(!is_forbidden(&["XX?XXX", "..X", "..X", "..X", "..X"]));
}

#[test]
fn a_row_that_can_only_become_six_is_no_threat() {
    assert!(!is_forbidden(&["X..?XX..X", "...X", "...X"]));
    assert!(!is_forbidden(&["O?XXX.X", ".X", ".X", ".X", ".O"]));
}

#[test]
fn a_three_is_false_if_its_straight_four_point_is_forbidden_or_makes_five() {
    // The row's only straight-four point is the gap. The column through the gap decides.
    assert!(is_forbidden(&["?X.X", "X", "X"]));
    assert!(!is_forbidden(&["..X", "..X", "..X", "?X.X", "X.X", "X.X"]));
    assert!(!is_forbidden(&[
        "..X", "..X", "..X", "..X", "?X.X", "X", "X"
    ]));
    assert!(!is_forbidden(&[
        "..O", "..X", "..X", "..X", "?X.X", "X", "X"
    ]));
}

#[test]
fn the_test_of_a_three_recurses() {
    // Legal: a three's straight-four point is forbidden.
    assert!(!is_forbidden(&[
        "..X.X.", ".X..XX", ".XXX..", "..X...", "X?X..."
    ]));
    // Forbidden: such a point only looks like a double three, for one of its own threes is false.
    assert!(is_forbidden(&[
        ".X.X..", ".X....", "..?.XX", ".X.XXX", "..X...", "....X."
    ]));
}
