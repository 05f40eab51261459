//! Maps, canonical forms and keys.

use fastrand::Rng;
use five_game::{Board, Game, Map, Point, Position, Rule};

fn random_map(rng: &mut Rng) -> Map {
    Map::new(rng.u8(..8), rng.i32(-50..50), rng.i32(-50..50))
}

#[test]
fn maps_swap_then_negate_then_shift() {
    assert_eq!(
        Map::new(5, 10, 20).apply(Point::new(1, 2)),
        Point::new(8, 21)
    );
}

#[test]
fn maps_compose_and_invert() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..1000 {
        let (outer, inner) = (random_map(&mut rng), random_map(&mut rng));
        let point = Point::new(rng.i32(-50..50), rng.i32(-50..50));
        assert_eq!(
            outer.after(inner).apply(point),
            outer.apply(inner.apply(point))
        );
        assert_eq!(outer.inverse().after(outer), Map::IDENTITY);
    }
}

#[test]
fn equivalent_positions_share_their_canonical_form() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..1000 {
        let board = rng
            .choice([
                Board::bounded(5).unwrap(),
                Board::bounded(6).unwrap(),
                Board::UNBOUNDED,
            ])
            .unwrap();
        let mut moves: Vec<Point> = Board::bounded(5).unwrap().cells().unwrap().collect();
        rng.shuffle(&mut moves);
        let position = Position::from_moves(
            Game {
                board,
                ..Game::default()
            },
            &moves[..rng.usize(..8)],
        )
        .unwrap();
        let map = board
            .symmetries()
            .map_or(random_map(&mut rng), |maps| maps[rng.usize(..8)]);
        let image = position.mapped(map).unwrap();
        let (canonical, to_canonical) = position.canonical();
        assert_eq!(position.mapped(to_canonical).unwrap(), canonical);
        assert_eq!(image.canonical().0, canonical);
        assert_eq!(image.key(), position.key());
        assert_eq!(image.symmetries().len(), position.symmetries().len());
    }
}

#[test]
fn stones_at_the_ends_of_the_range_have_a_canonical_form() {
    let game = Game {
        board: Board::UNBOUNDED,
        ..Game::default()
    };
    let position = Position::parse(game, "(-1000000,-1000000)(1000000,999999)").unwrap();
    let (canonical, map) = position.canonical();
    assert_eq!(position.mapped(map), Ok(canonical));
}

#[test]
fn symmetries_keep_the_position() {
    let count = |board, moves| {
        Position::parse(
            Game {
                board,
                ..Game::default()
            },
            moves,
        )
        .unwrap()
        .symmetries()
        .len()
    };
    assert_eq!(
        ["", "h8", "h8h9", "h8i9", "h8i10", "g8"].map(|moves| count(Board::default(), moves)),
        [8, 8, 2, 2, 1, 2]
    );
    assert_eq!(
        ["g8", "a1h8b1"].map(|moves| count(Board::UNBOUNDED, moves)),
        [8, 1]
    );
}

#[test]
fn keys_are_stable() {
    let key = |rule, board, moves| Position::parse(Game { rule, board }, moves).unwrap().key();
    assert_eq!(
        key(Rule::Renju, Board::default(), "h8i9j7"),
        [2, 15, 1, 0, 0, 0, 2, 6, 5, 7, 7, 8, 6]
    );
    assert_eq!(
        key(Rule::Freestyle, Board::UNBOUNDED, "h8h10"),
        [
            0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 255, 255, 255, 255, 0, 0, 0, 0, 0, 0, 0, 1
        ]
    );
}
