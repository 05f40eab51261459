//! The loser's spare fours. docs/certificate.md has the argument for leaving them unplayed.

use five_game::Point;

use super::plane::{Plane, Row};
use super::scan::DIRECTIONS;

/// Two cells on either of which the loser threatens five on the other, and nowhere else.
pub(super) type Pair = [Point; 2];

/// The cells of the pairs that have no cell in `cells`.
pub(super) fn clear_of<R: Row, const N: usize>(pairs: &[Pair], cells: Plane<R, N>) -> Plane<R, N> {
    let is_clear = |pair: &&Pair| !pair.iter().any(|&cell| cells.contains(cell));
    pairs.iter().filter(is_clear).flatten().copied().collect()
}

/// The pairs whose cells count as the loser's stones in his windows.
pub(super) struct Spares<R, const N: usize> {
    pub pairs: Vec<Pair>,
    pub cells: Plane<R, N>,
    /// By direction, the centres of the windows that hold a whole pair, and so can never be filled.
    pub dead: [Plane<R, N>; 4],
}

impl<R: Row, const N: usize> Spares<R, N> {
    pub fn new(pairs: Vec<Pair>) -> Self {
        let mut dead = [Plane::EMPTY; 4];
        for &[first, second] in &pairs {
            for (dead, (dx, dy)) in dead.iter_mut().zip(DIRECTIONS) {
                let step = |from: Point, by: i32| Point::new(from.x + dx * by, from.y + dy * by);
                let centres = (-2..=2).map(|by| step(first, by)).filter(|&centre| {
                    (centre.x as usize) < N
                        && (centre.y as usize) < N
                        && (-2..=2).any(|by| step(centre, by) == second)
                });
                centres.for_each(|centre| dead.insert(centre));
            }
        }
        Spares {
            cells: clear_of(&pairs, Plane::EMPTY),
            pairs,
            dead,
        }
    }

    /// The cells of the pairs that a zone, in which these cells are `upset`, lets be.
    pub fn resting(&self, upset: Plane<R, N>) -> Plane<R, N> {
        clear_of(&self.pairs, upset)
    }
}
