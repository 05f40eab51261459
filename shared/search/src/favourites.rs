//! Moves that the attacker tries first, such as those of an opening library. They only steer.

use std::sync::Arc;

use five_game::{Map, Point, Position};

use crate::board::bits::Cell;
use crate::board::grid::Grid;

#[derive(Clone, Debug, Default)]
pub struct Favourites(Arc<Sorted>);

/// Each cell with the key of the board on which the attacker is to move, so it holds for every order of the moves.
#[derive(Debug, Default)]
struct Sorted {
    keys: Vec<u64>,
    cells: Vec<Cell>,
}

impl Favourites {
    /// Each move counts where its player's win is sought, in every mirror image. The unbounded board,
    /// whose grid moves with the stones, has none.
    pub fn new<'a>(moves: impl IntoIterator<Item = (&'a Position, Point)>) -> Favourites {
        let mut pairs = Vec::new();
        for (position, point) in moves {
            if let Some(maps) = position.game().board.symmetries()
                && let Ok(grid) = Grid::around(position)
                && grid.cell(point).is_some()
            {
                let image =
                    |map: Map| Some((grid.movers_key(position, map), grid.cell(map.apply(point))?));
                pairs.extend(maps.into_iter().filter_map(image));
            }
        }
        pairs.sort_unstable();
        pairs.dedup();
        let (keys, cells) = pairs.into_iter().unzip();
        Favourites(Arc::new(Sorted { keys, cells }))
    }

    pub(crate) fn at(&self, key: u64) -> &[Cell] {
        let Sorted { keys, cells } = &*self.0;
        let first = keys.partition_point(|&other| other < key);
        let count = keys[first..].iter().take_while(|&&it| it == key).count();
        &cells[first..first + count]
    }
}
