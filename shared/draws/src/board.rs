//! The real position, on which the defender has threats and bans of his own.

use five_game::{Color, Legality, Point, Position, Rule, Square};
use five_game::{black_legality, may_become_forbidden};
use five_proof::Cell;

use crate::blocker::Symmetry;
use crate::cells::Cells;

pub const COLORS: [Color; 2] = [Color::Black, Color::White];

/// Five cells in a line that one colour may still fill.
struct Window {
    empty: Vec<Cell>,
    /// The cells on which his own stone would make it an overline that does not win.
    spoilers: Vec<Cell>,
}

/// What is fixed by the starting position.
pub struct Layout {
    size: i32,
    rule: Rule,
    start: Vec<Option<Color>>,
    windows: [Vec<Window>; 2],
    /// The empty cells of those windows, in order.
    pub cells: Vec<Cell>,
}

pub struct Board<const N: usize> {
    pub layout: Layout,
    stones: Vec<Option<Color>>,
    /// For each of the board's cells, itself as a set; an empty one if it is in no window.
    sets: Vec<Cells<N>>,
    held: [Cells<N>; 2],
    windows: [Vec<Cells<N>>; 2],
    pub key: u64,
}

impl Layout {
    /// `None` on the unbounded board.
    pub fn of(position: &Position) -> Option<Layout> {
        let game = position.game();
        let mut layout = Layout {
            size: game.board.size()?.into(),
            rule: game.rule,
            start: Vec::new(),
            windows: Default::default(),
            cells: Vec::new(),
        };
        let cells = 0..layout.size.pow(2) as Cell;
        layout.start = (cells.clone().map(|cell| position.at(layout.point(cell)))).collect();
        for (dx, dy) in [(1, 0), (0, 1), (1, 1), (1, -1)] {
            for first in cells.clone() {
                let Point { x, y } = layout.point(first);
                let step = |count| layout.cell(Point::new(x + count * dx, y + count * dy));
                if step(-1).is_none() {
                    layout.add_line(&Vec::from_iter((0..).map_while(step)));
                }
            }
        }
        layout.cells.sort_unstable();
        layout.cells.dedup();
        Some(layout)
    }

    fn add_line(&mut self, line: &[Cell]) {
        let at = |cell: &Cell| self.start[usize::from(*cell)];
        for (first, five) in line.windows(5).enumerate() {
            for color in COLORS {
                let ends = [line.get(first.wrapping_sub(1)), line.get(first + 5)].into_iter();
                let spoilers = ends.flatten().filter(|_| self.rule.needs_exact_five(color));
                if five.iter().all(|cell| at(cell) != Some(color.opponent()))
                    && spoilers.clone().all(|cell| at(cell) != Some(color))
                {
                    let empty = Vec::from_iter(five.iter().copied().filter(|it| at(it).is_none()));
                    let spoilers = spoilers.copied().collect();
                    self.cells.extend(&empty);
                    self.windows[color as usize].push(Window { empty, spoilers });
                }
            }
        }
    }

    pub fn point(&self, cell: Cell) -> Point {
        Point::new(i32::from(cell) % self.size, i32::from(cell) / self.size)
    }

    pub fn cell(&self, Point { x, y }: Point) -> Option<Cell> {
        let side = 0..self.size;
        (side.contains(&x) && side.contains(&y)).then(|| (y * self.size + x) as Cell)
    }

    /// Those that map its cells onto themselves, but for the identity.
    pub fn symmetries(&self, position: &Position) -> Vec<Symmetry> {
        let maps = position.game().board.symmetries().into_iter().flatten();
        let images = |(number, map): (u8, five_game::Map)| {
            let image = |&cell| {
                (self
                    .cells
                    .binary_search(&self.cell(map.apply(self.point(cell)))?))
                .ok()
            };
            Some((number, self.cells.iter().map(image).collect::<Option<_>>()?))
        };
        (0..).zip(maps).skip(1).filter_map(images).collect()
    }
}

impl<const N: usize> Board<N> {
    pub fn new(layout: Layout) -> Self {
        let mut sets = vec![Cells::NONE; layout.start.len()];
        for (number, &cell) in layout.cells.iter().enumerate() {
            sets[usize::from(cell)] = Cells::one(number);
        }
        let as_set = |window: &Window| {
            (window.empty.iter()).fold(Cells::NONE, |set, &cell| set | sets[usize::from(cell)])
        };
        Board {
            windows: (layout.windows.each_ref()).map(|own| own.iter().map(as_set).collect()),
            stones: layout.start.clone(),
            held: [Cells::NONE; 2],
            key: 0,
            sets,
            layout,
        }
    }

    pub fn set_of(&self, cell: Cell) -> Cells<N> {
        self.sets[usize::from(cell)]
    }

    /// Puts a stone on an empty cell, or takes it off again.
    pub fn toggle(&mut self, cell: Cell, color: Color) {
        let (set, held) = (self.set_of(cell), &mut self.held[color as usize]);
        let stone = &mut self.stones[usize::from(cell)];
        (*stone, *held) = match *stone {
            None => (Some(color), *held | set),
            Some(_) => (None, *held - set),
        };
        self.key ^= Cells::<22>::one(usize::from(cell) * 2 + color as usize).hash();
    }

    /// Each as the cells that `color` still needs.
    pub fn open_windows(&self, color: Color) -> Vec<Cells<N>> {
        let [own, other] = [color, color.opponent()].map(|color| self.held[color as usize]);
        let both = (self.windows[color as usize].iter()).zip(&self.layout.windows[color as usize]);
        let is_own = |&cell: &Cell| self.stones[usize::from(cell)] == Some(color);
        let open = both
            .filter(|(cells, window)| !cells.meets(other) && !window.spoilers.iter().any(is_own));
        open.map(|(&cells, _)| cells - own).collect()
    }

    pub fn has_bans(&self, color: Color) -> bool {
        (self.layout.rule, color) == (Rule::Renju, Color::Black)
    }

    /// With the cells of `more` counted as Black's.
    fn square(&self, point: Point, more: Cells<N>) -> Square {
        let found = |cell| {
            (
                self.stones[usize::from(cell)],
                self.set_of(cell).meets(more),
            )
        };
        match self.layout.cell(point).map(found) {
            None | Some((Some(Color::White), _)) => Square::Blocked,
            Some((None, false)) => Square::Empty,
            Some(_) => Square::Black,
        }
    }

    pub fn is_legal(&self, cell: Cell, color: Color) -> bool {
        let legality = || {
            black_legality(
                &|point| self.square(point, Cells::NONE),
                self.layout.point(cell),
            )
        };
        self.stones[usize::from(cell)].is_none()
            && (!self.has_bans(color) || legality() != Legality::Forbidden)
    }

    pub fn legal_moves(&self, color: Color) -> impl Iterator<Item = Cell> {
        (0..self.stones.len() as Cell).filter(move |&cell| self.is_legal(cell, color))
    }

    /// Whether Black could make one of the carrier's cells forbidden by playing the others.
    pub fn is_at_risk(&self, number: usize, carrier: Cells<N>) -> bool {
        let point = self.layout.point(self.layout.cells[number]);
        may_become_forbidden(&|point| self.square(point, carrier), point)
    }
}
