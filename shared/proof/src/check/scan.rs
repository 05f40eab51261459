//! Finds fives and counts windows on the whole grid at once.
//!
//! Each function is a plain loop over the rows, written so that the compiler turns it into vector code.

use super::levels::Levels;
use super::plane::{Plane, Row};
use super::spares::Spares;

pub(super) const DIRECTIONS: [(i32, i32); 4] = [(1, 0), (0, 1), (1, 1), (-1, 1)];

/// A plane between two empty ones, so that rows beyond its edges can be read.
#[derive(Clone, Copy)]
pub(super) struct Padded<R, const N: usize>([[R; N]; 3]);

impl<R: Row, const N: usize> Padded<R, N> {
    pub fn new(plane: Plane<R, N>) -> Self {
        Padded([[R::ZERO; N], plane.0, [R::ZERO; N]])
    }

    pub fn plane(&self) -> Plane<R, N> {
        Plane(self.0[1])
    }

    /// The plane moved up by some rows.
    #[inline(always)]
    fn raised(&self, rows: i32) -> Plane<R, N> {
        let mut plane = Plane::EMPTY;
        plane
            .0
            .copy_from_slice(&self.0.as_flattened()[(N as i32 - rows) as usize..][..N]);
        plane
    }

    pub fn row_mut(&mut self, y: usize) -> &mut R {
        &mut self.0[1][y]
    }

    /// For each cell of row `y`, the bit of the cell `distance` steps along `direction`.
    #[inline(always)]
    pub fn look(&self, y: usize, (dx, dy): (i32, i32), distance: i32) -> R {
        self.0.as_flattened()[(N as i32 + dy * distance) as usize + y].ahead(dx * distance)
    }
}

/// The cells, empty or not, on which a stone would complete a row of five, or of at least five.
#[inline(always)]
pub(super) fn five_points<R: Row, const N: usize, const EXACT: bool>(
    stones: &Padded<R, N>,
) -> Plane<R, N> {
    let mut points = Plane::EMPTY;
    for y in 0..N {
        let [a, b, c, d] = DIRECTIONS;
        points.0[y] = five_points_along::<R, N, EXACT>(stones, y, a)
            | five_points_along::<R, N, EXACT>(stones, y, b)
            | five_points_along::<R, N, EXACT>(stones, y, c)
            | five_points_along::<R, N, EXACT>(stones, y, d);
    }
    points
}

#[inline(always)]
fn five_points_along<R: Row, const N: usize, const EXACT: bool>(
    stones: &Padded<R, N>,
    y: usize,
    direction: (i32, i32),
) -> R {
    let behind = runs::<R, N, EXACT>(stones, y, direction, -1);
    let ahead = runs::<R, N, EXACT>(stones, y, direction, 1);
    (behind[0] & ahead[4])
        | (behind[1] & ahead[3])
        | (behind[2] & ahead[2])
        | (behind[3] & ahead[1])
        | (behind[4] & ahead[0])
}

/// Entry `k` holds the cells next to a run of `k` stones, or of at least `k`.
#[inline(always)]
fn runs<R: Row, const N: usize, const EXACT: bool>(
    stones: &Padded<R, N>,
    y: usize,
    direction: (i32, i32),
    sign: i32,
) -> [R; 5] {
    let one = stones.look(y, direction, sign);
    let two = one & stones.look(y, direction, 2 * sign);
    let three = two & stones.look(y, direction, 3 * sign);
    let four = three & stones.look(y, direction, 4 * sign);
    if EXACT {
        let five = stones.look(y, direction, 5 * sign);
        [!one, one & !two, two & !three, three & !four, four & !five]
    } else {
        [R::FULL, one, two, three, four]
    }
}

/// Working space for [`windows`]: by stone count, then by how many rows from a window's centre its cell lies.
pub(super) struct Spread<R, const N: usize>([[Padded<R, N>; 5]; 3]);

impl<R: Row, const N: usize> Spread<R, N> {
    pub fn new() -> Box<Self> {
        Box::new(Spread([[Padded::new(Plane::EMPTY); 5]; 3]))
    }
}

/// Gives the empty cells of each five-cell window within `open` the level 4 - k, but at least 1,
/// where k is the number of `stones` in it. The `spares` are among the stones, and yet empty. Returns
/// whether some window holds four.
#[inline(always)]
pub(super) fn windows<R: Row, const N: usize>(
    open: &Padded<R, N>,
    stones: &Padded<R, N>,
    spares: &Spares<R, N>,
    spread: &mut Spread<R, N>,
    levels: &mut Levels<R, N>,
) -> bool {
    let mut fours = R::ZERO;
    for y in 0..N {
        let [across, up, rising, falling] = DIRECTIONS;
        let across = centres(open, stones, &spares.dead[0], y, across);
        let up = centres(open, stones, &spares.dead[1], y, up);
        let rising = centres(open, stones, &spares.dead[2], y, rising);
        let falling = centres(open, stones, &spares.dead[3], y, falling);
        fours = fours | across[0] | up[0] | rising[0] | falling[0];
        for level in 1..4 {
            for offset in -2..3 {
                let mut cells =
                    up[level] | rising[level].ahead(-offset) | falling[level].ahead(offset);
                if offset == 0 {
                    let three_wide =
                        across[level] | across[level].ahead(1) | across[level].ahead(-1);
                    cells = cells | three_wide | three_wide.ahead(1) | three_wide.ahead(-1);
                }
                *spread.0[level - 1][(offset + 2) as usize].row_mut(y) = cells;
            }
        }
    }
    // Hidden from the optimiser, which would else pick the stored rows apart one by one.
    let spread = std::hint::black_box(&*spread);
    for (plane, parts) in levels.planes.iter_mut().zip(&spread.0) {
        let mut cells = Plane::EMPTY;
        for (part, offset) in parts.iter().zip(-2..) {
            cells |= part.raised(offset);
        }
        *plane = cells & (!stones.plane() | spares.cells);
    }
    levels.paired = spares.cells;
    fours != R::ZERO
}

/// The centres in row `y` of the open windows with at least four, three, two and one stones.
#[inline(always)]
fn centres<R: Row, const N: usize>(
    open: &Padded<R, N>,
    stones: &Padded<R, N>,
    dead: &Plane<R, N>,
    y: usize,
    direction: (i32, i32),
) -> [R; 4] {
    let mut is_open = !dead.0[y];
    let [mut four, mut three, mut two, mut one] = [R::ZERO; 4];
    for distance in -2..3 {
        is_open = is_open & open.look(y, direction, distance);
        let stone = stones.look(y, direction, distance);
        four = four | (three & stone);
        three = three | (two & stone);
        two = two | (one & stone);
        one = one | stone;
    }
    [
        four & is_open,
        three & is_open,
        two & is_open,
        one & is_open,
    ]
}
