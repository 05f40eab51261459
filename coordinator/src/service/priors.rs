//! What the coordinator's own evaluator thinks of a position's moves.

use five_game::{Board, Color, Game, Point, Position};
use five_search::engine::{Assessment, EngineBoard, Purpose};

/// The evaluator sees the unbounded board as the largest bounded one.
const LARGEST_SIZE: u8 = 26;

/// The highest first. Unless it `lists_all`, it names only the move where a quick threat search finds
/// one, and none where the mover is seen to lose.
pub fn priors(position: &Position, lists_all: bool) -> Vec<(Point, f32)> {
    let Some((bounded, shift)) = on_bounded_board(position) else {
        return Vec::new();
    };
    let mut moves = logits(&bounded, lists_all).unwrap_or_default();
    moves.sort_by(|a, b| b.1.total_cmp(&a.1));
    let top = moves.first().map_or(0.0, |&(_, logit)| logit);
    let total: f32 = moves.iter().map(|(_, logit)| (logit - top).exp()).sum();
    let prior = |(cell, logit): (Point, f32)| {
        let cell = Point::new(cell.x - shift, cell.y - shift);
        (cell, (logit - top).exp() / total)
    };
    moves.into_iter().map(prior).collect()
}

/// With the shift along both axes. A canonical position on the unbounded board is centred on the origin.
fn on_bounded_board(position: &Position) -> Option<(Position, i32)> {
    if position.game().board.size().is_some() {
        return Some((position.clone(), 0));
    }
    let (board, shift) = (
        Board::bounded(LARGEST_SIZE).ok()?,
        i32::from(LARGEST_SIZE / 2),
    );
    let shifted = |stone: &Point| Point::new(stone.x + shift, stone.y + shift);
    let [black, white] = [Color::Black, Color::White]
        .map(|color| Vec::from_iter(position.stones(color).iter().map(shifted)));
    let game = Game {
        board,
        ..position.game()
    };
    Some((
        Position::from_stones(game, &black, &white, position.turn()).ok()?,
        shift,
    ))
}

fn logits(position: &Position, lists_all: bool) -> Option<Vec<(Point, f32)>> {
    if position.stone_count() == 0 {
        let board = position.game().board;
        let middle = i32::from(board.size()?) / 2;
        let logit = |cell: Point| -((cell.x - middle).pow(2) + (cell.y - middle).pow(2)) as f32;
        let cells = board
            .cells()?
            .filter(|&cell| lists_all || logit(cell) == 0.0);
        return Some(cells.map(|cell| (cell, logit(cell))).collect());
    }
    let (mut board, mut moves) = (EngineBoard::new(position, Purpose::Proof)?, Vec::new());
    if lists_all {
        board.list_moves(&mut moves);
        return Some(moves);
    }
    match board.assess(&mut moves) {
        Assessment::Lost => None,
        Assessment::Wins(cell, _) | Assessment::Forced(cell) => Some(vec![(cell, 0.0)]),
        Assessment::Open { .. } => Some(moves),
    }
}
