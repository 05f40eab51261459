//! Finding legal moves that lead to a position.

use five_game::{Board, Color, Map, Point};

use crate::stones::Stones;

/// A dead end comes from an early choice, so starting anew beats backtracking.
const ATTEMPTS: usize = 100;

/// Moves that lead to the stones and begin with an image of `start`, and the map to that image.
pub fn find(stones: &Stones, start: &[Point]) -> Option<(Vec<Point>, Map)> {
    let mut tried = Vec::new();
    for map in placements(stones, start) {
        let start: Vec<Point> = start.iter().map(|&point| map.apply(point)).collect();
        if !tried.contains(&start) {
            if let Some(moves) = find_from(stones, &start) {
                return Some((moves, map));
            }
            tried.push(start);
        }
    }
    None
}

/// The maps that put each move of `start` on a stone of its colour. The identity is tried first.
pub fn placements(stones: &Stones, start: &[Point]) -> Vec<Map> {
    let mut maps = symmetries(stones.game().board, start, stones.side(Color::Black));
    maps.retain(|map| stones.holds_line(start.iter().map(|&point| map.apply(point))));
    maps
}

/// The unbounded board has its shifts too: those that put the first move on a black stone.
fn symmetries(board: Board, start: &[Point], black: &[Point]) -> Vec<Map> {
    match (start.first(), board.symmetries()) {
        (None, _) => vec![Map::IDENTITY],
        (Some(_), Some(maps)) => maps.to_vec(),
        (Some(&first), None) => {
            let shifted = (0..8).flat_map(|symmetry| {
                let from = Map::new(symmetry, 0, 0).apply(first);
                (black.iter()).map(move |to| Map::new(symmetry, to.x - from.x, to.y - from.y))
            });
            [Map::IDENTITY].into_iter().chain(shifted).collect()
        }
    }
}

fn find_from(stones: &Stones, start: &[Point]) -> Option<Vec<Point>> {
    let mut sides = [Color::Black, Color::White].map(|color| {
        let mut side = stones.side(color).to_vec();
        side.retain(|stone| !start.contains(stone));
        side.sort_by_key(|&stone| stones.remoteness(stone));
        side
    });
    let mut random = fastrand::Rng::with_seed(0);
    (0..ATTEMPTS).find_map(|attempt| {
        if attempt > 0 {
            sides.iter_mut().for_each(|side| random.shuffle(side));
        }
        take_all_back(stones.clone(), sides.clone(), start)
    })
}

/// Takes the latest stone in its side's list that can be last, until only `start` is left.
fn take_all_back(
    mut stones: Stones,
    mut sides: [Vec<Point>; 2],
    start: &[Point],
) -> Option<Vec<Point>> {
    let mut moves = Vec::with_capacity(stones.count());
    while stones.count() > start.len() {
        let side = &mut sides[stones.last_mover() as usize];
        let stone = side.remove(side.iter().rposition(|&stone| stones.can_be_last(stone))?);
        stones.take_back(stone);
        moves.push(stone);
    }
    moves.extend(start.iter().rev());
    moves.reverse();
    Some(moves)
}
