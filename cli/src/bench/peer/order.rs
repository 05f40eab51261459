//! An order of play for a diagram. Engines take the first stone as Black's, and replay the rest.

use anyhow::{Context, Result, ensure};
use five_game::{Color, Point, Position};

/// Moves that lead to `position` with no five or foul on the way.
pub fn moves_to(position: &Position) -> Result<Vec<Point>> {
    let [black, white] = [Color::Black, Color::White].map(|side| position.stones(side).len());
    let turn = position.turn();
    ensure!(
        black == white + usize::from(turn == Color::White),
        "a peer is sent moves in turn, and none lead to {black} black and {white} white stones with {turn} to move"
    );
    let mut position = position.clone();
    let mut moves = Vec::new();
    while position.stone_count() > 0 {
        let stones = position.stones(position.turn().opponent()).iter();
        let (stone, earlier) = stones
            .rev()
            .find_map(|&stone| Some((stone, take_back(&position, stone)?)))
            .context(
                "a peer is sent moves in turn, and no legal order was found for these stones",
            )?;
        moves.push(stone);
        position = earlier;
    }
    moves.reverse();
    Ok(moves)
}

/// The position before `stone`, if that can have been the last move.
fn take_back(position: &Position, stone: Point) -> Option<Position> {
    let [black, white] = [Color::Black, Color::White].map(|side| {
        let mut stones = position.stones(side).to_vec();
        stones.retain(|&other| other != stone);
        stones
    });
    let mover = position.turn().opponent();
    let earlier = Position::from_stones(position.game(), &black, &white, mover).ok()?;
    (earlier.outcome().is_none() && position.foul(stone).is_none()).then_some(earlier)
}

#[cfg(test)]
mod tests {
    use five_game::{Game, Rule, parse_cells};

    use super::*;

    #[test]
    fn the_order_avoids_what_would_end_the_game() {
        // In row order the last black stone makes a double three; the six has five stones in it.
        for (rule, black, white) in [
            (Rule::Renju, "h6h7f8g8h8", "a1a3a5a7"),
            (Rule::Standard, "c8d8e8f8g8h8", "a1a3a5a7a9"),
        ] {
            let game = Game {
                rule,
                ..Game::default()
            };
            let [black, white] = [black, white].map(|list| parse_cells(list, game.board).unwrap());
            let diagram = Position::from_stones(game, &black, &white, Color::White).unwrap();
            let moves = moves_to(&diagram).unwrap();
            assert_eq!(Position::from_moves(game, &moves), Ok(diagram));
        }
    }
}
