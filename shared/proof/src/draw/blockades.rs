//! What each blockade promises, worked out from the leaves up and without a position.
//!
//! The promise: if the attacker starts with no cell of the *carrier*, he never gets all the carrier's
//! cells in any *blocked* window. The defender only ever answers a move in the carrier, and within it.

use five_game::{Board, Point};

use super::{Cell, DrawNode, cell_of, point_of};

type Bits = [u64];

fn has(bits: &Bits, index: usize) -> bool {
    bits[index / 64] >> (index % 64) & 1 == 1
}

fn add(bits: &mut Bits, index: usize) {
    bits[index / 64] |= 1 << (index % 64);
}

fn unite(bits: &mut Bits, other: &Bits) {
    bits.iter_mut()
        .zip(other)
        .for_each(|(own, other)| *own |= other);
}

fn intersect(bits: &mut Bits, other: &Bits) {
    bits.iter_mut()
        .zip(other)
        .for_each(|(own, other)| *own &= other);
}

/// That of one blockade: a bit for each cell of its carrier, and from the next word on one for each window
/// that it blocks. Windows go by their first cells, and then by direction. Stores keep these words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Promise(pub Vec<u64>);

impl Promise {
    /// For a cell of its board.
    pub fn carries(&self, cell: Cell) -> bool {
        has(&self.0, cell.into())
    }
}

pub struct Blockades {
    board: Board,
    size: u8,
    /// Every five cells in a line.
    pub windows: Vec<[Cell; 5]>,
    /// For each cell, the windows that hold it.
    through: Vec<Vec<u64>>,
    cell_words: usize,
    window_words: usize,
    /// For each node so far, its carrier and then its blocked windows.
    promises: Vec<u64>,
}

impl Blockades {
    pub fn new(board: Board, size: u8) -> Blockades {
        let (cells, mut windows) = (Cell::from(size).pow(2), Vec::<[Cell; 5]>::new());
        for Point { x, y } in (0..cells).map(|cell| point_of(cell, size)) {
            for (dx, dy) in [(1, 0), (0, 1), (1, 1), (1, -1)] {
                let line =
                    (0..5).filter_map(|at| cell_of(Point::new(x + at * dx, y + at * dy), size));
                windows.extend(<[Cell; 5]>::try_from(Vec::from_iter(line)));
            }
        }
        let window_words = windows.len().div_ceil(64);
        let mut through = vec![vec![0; window_words]; cells.into()];
        for (index, window) in windows.iter().enumerate() {
            (window.iter()).for_each(|&cell| add(&mut through[usize::from(cell)], index));
        }
        Blockades {
            board,
            size,
            windows,
            through,
            cell_words: usize::from(cells).div_ceil(64),
            window_words,
            promises: Vec::new(),
        }
    }

    pub fn bytes_per_node(&self) -> usize {
        (self.cell_words + self.window_words) * size_of::<u64>()
    }

    fn promise(&self, id: u32) -> (&Bits, &Bits) {
        let words = self.cell_words + self.window_words;
        self.promises[id as usize * words..][..words].split_at(self.cell_words)
    }

    pub fn promise_of(&self, id: u32) -> Promise {
        let (carrier, blocked) = self.promise(id);
        Promise([carrier, blocked].concat())
    }

    pub fn carries_any(&self, id: u32, cells: &[Cell]) -> bool {
        cells.iter().any(|&cell| self.carries(id, cell))
    }

    /// Takes the next node, which stands in for a blockade that was checked by itself.
    pub fn assume(&mut self, node: &DrawNode, promise: &Promise) -> Result<(), &'static str> {
        if *node != DrawNode::EMPTY || promise.0.len() != self.cell_words + self.window_words {
            return Err("cannot stand in for its part");
        }
        self.promises.extend(&promise.0);
        Ok(())
    }

    pub fn carries(&self, id: u32, cell: Cell) -> bool {
        has(self.promise(id).0, cell.into())
    }

    pub fn blocks(&self, id: u32, window: usize) -> bool {
        has(self.promise(id).1, window)
    }

    /// Takes the next node. The error says why it promises nothing.
    pub fn push(&mut self, node: &DrawNode) -> Result<(), &'static str> {
        let mut promise = vec![0; self.cell_words + self.window_words];
        let own = promise.split_at_mut(self.cell_words);
        match node {
            DrawNode::All { pairs, parts } => self.all(pairs, parts, own)?,
            DrawNode::Any(moves) => self.any(moves, own)?,
            &DrawNode::Swap([a, b], of) => self.renamed(of, own, |cell| match cell {
                _ if cell == a => b,
                _ if cell == b => a,
                _ => cell,
            }),
            &DrawNode::Turn(symmetry, of) => {
                let map = self.board.symmetries().expect("it has a size")[usize::from(symmetry)];
                let image = |cell| cell_of(map.apply(point_of(cell, self.size)), self.size);
                self.renamed(of, own, |cell| {
                    image(cell).expect("the board maps onto itself")
                })
            }
            DrawNode::Replies(_) => {}
        }
        self.promises.extend(promise);
        Ok(())
    }

    /// The defender answers in the pair or the part in which the attacker has played.
    fn all(
        &self,
        pairs: &[[Cell; 2]],
        parts: &[u32],
        (carrier, blocked): (&mut Bits, &mut Bits),
    ) -> Result<(), &'static str> {
        let mut count = 2 * pairs.len();
        let size = |bits: &Bits| {
            bits.iter()
                .map(|word| word.count_ones() as usize)
                .sum::<usize>()
        };
        for pair in pairs {
            pair.iter().for_each(|&cell| add(carrier, cell.into()));
            let [first, second] = pair.map(|cell| &self.through[usize::from(cell)]);
            for (word, (first, second)) in blocked.iter_mut().zip(first.iter().zip(second)) {
                *word |= first & second;
            }
        }
        for (cells, windows) in parts.iter().map(|&part| self.promise(part)) {
            count += size(cells);
            unite(carrier, cells);
            unite(blocked, windows);
        }
        (size(carrier) == count)
            .then_some(())
            .ok_or("uses a cell twice")
    }

    /// The attacker's first stone in the carrier misses one of the moves, and its blockade.
    fn any(
        &self,
        moves: &[(Cell, u32)],
        (carrier, blocked): (&mut Bits, &mut Bits),
    ) -> Result<(), &'static str> {
        let mut shared = vec![u64::MAX; self.cell_words];
        let (mut cells, mut windows) = (carrier.to_vec(), blocked.to_vec());
        blocked.fill(u64::MAX);
        for &(cell, then) in moves {
            cells.copy_from_slice(self.promise(then).0);
            windows.copy_from_slice(self.promise(then).1);
            add(&mut cells, cell.into());
            unite(&mut windows, &self.through[usize::from(cell)]);
            unite(carrier, &cells);
            intersect(&mut shared, &cells);
            intersect(blocked, &windows);
        }
        let is_safe = shared.iter().all(|&word| word == 0);
        is_safe
            .then_some(())
            .ok_or("has a cell that all its moves need")
    }

    /// A strategy holds under any one-to-one change of its cells' names. It then blocks each window that
    /// holds the new names of the carrier's cells in a window that it blocked.
    fn renamed(
        &self,
        of: u32,
        (carrier, blocked): (&mut Bits, &mut Bits),
        name: impl Fn(Cell) -> Cell,
    ) {
        let cells = (0..self.through.len() as Cell).filter(|&cell| self.carries(of, cell));
        cells.for_each(|cell| add(carrier, name(cell).into()));
        let mut holding = blocked.to_vec();
        for (index, window) in self.windows.iter().enumerate() {
            if self.blocks(of, index) {
                holding.fill(u64::MAX);
                // There is at least one, since only the carrier's cells block a window.
                for &cell in window.iter().filter(|&&cell| self.carries(of, cell)) {
                    intersect(&mut holding, &self.through[usize::from(name(cell))]);
                }
                unite(blocked, &holding);
            }
        }
    }
}
