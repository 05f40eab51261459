//! The loser's spare fours. docs/certificate.md has the argument for leaving them unplayed.

use five_game::{Legality, Point};

use super::grid::Grid;
use super::levels::Levels;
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

impl<R: Row, const N: usize> Grid<R, N> {
    /// The pairs among some empty cells. The loser has no five to make.
    pub fn pairs_among(&mut self, cells: Plane<R, N>) -> Vec<Pair> {
        let loser = self.winner.opponent();
        let mut threats = Vec::new();
        for cell in cells.cells() {
            // Its windows would not fit on the grid. Playing the four asks for a wider one.
            if !self.has_room(cell) {
                continue;
            }
            let fives = self.supposing(cell, |grid| grid.five_points(loser));
            threats.extend(
                fives
                    .cells()
                    .next()
                    .filter(|_| fives.len() == 1)
                    .map(|five| [cell, five]),
            );
        }
        let is_pair = |&[cell, five]: &Pair| cell < five && threats.contains(&[five, cell]);
        threats.iter().copied().filter(is_pair).collect()
    }

    /// What has to stay empty for each of the spare fours to be a four with a legal block, whatever
    /// became of the others.
    pub fn conditions_of_spares(&mut self) -> Plane<R, N> {
        let (rule, loser) = (self.game.rule, self.winner.opponent());
        let mut cells = Plane::EMPTY;
        for at in 0..self.spares().pairs.len() {
            let pair @ [four, block] = self.spares().pairs[at];
            if rule.needs_exact_five(loser) {
                cells |= self.supposing(four, |grid| grid.beyond_five(loser, block));
            }
            let others = self.spares().cells & !Plane::from_iter(pair);
            for cell in pair {
                let meddlers = self.meddlers(cell, others);
                if !meddlers.is_empty() || self.legality(self.winner, cell) != Legality::Legal {
                    cells |= meddlers;
                    cells.insert(cell);
                }
            }
        }
        cells
    }

    /// Upsets the spare fours whose block might forbid the winner's legal move `play`.
    #[inline(always)]
    pub fn mark_meddlers(&self, play: Point, zone: &mut Levels<R, N>) {
        if self.has_bans(self.winner) {
            zone.planes[0] |= self.meddlers(play, zone.paired & !zone.upset());
        }
    }

    /// Those of `cells` on which another stone of the winner might forbid his legal move `play`.
    fn meddlers(&self, play: Point, cells: Plane<R, N>) -> Plane<R, N> {
        if self.has_bans(self.winner) && !cells.is_empty() {
            cells & self.grounds(play)
        } else {
            Plane::EMPTY
        }
    }
}
