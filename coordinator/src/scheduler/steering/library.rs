//! Opening libraries as hints.

use std::collections::HashMap;

use five_game::{Point, Position};
use five_migrations::schema::NO_HINT;
use five_records::{Library, LibraryMove};

use super::order::{Order, Wish, images};
use crate::graph::Key;
use crate::scheduler::state::Scheduler;

const MAX_NAME_LETTERS: usize = 100;

impl Order {
    /// Takes each line of the library up to its first pass.
    pub fn library(name: &str, library: &Library) -> Order {
        let stored = |play: &LibraryMove| {
            let ply = play.position.stone_count() as u16;
            (ply | if play.is_lost { NO_HINT } else { 0 }, play.cell)
        };
        let moves = library.moves().iter().filter(|play| !play.is_after_pass);
        let shown = name.chars().filter(|letter| !letter.is_control());
        Order {
            game: library.game(),
            moves: Vec::new(),
            wish: Wish::Library {
                name: shown.take(MAX_NAME_LETTERS).collect(),
                moves: moves.map(stored).collect(),
            },
        }
    }
}

impl Scheduler {
    /// Brings the graph's hints up to date with the libraries.
    pub fn mark_hints(&mut self) {
        let mut hints = HashMap::<Key, Vec<Point>>::new();
        for (_, order) in self.steering.orders() {
            let Wish::Library { moves, .. } = &order.wish else {
                continue;
            };
            let mut line = vec![Position::empty(order.game)];
            for &(ply, cell) in moves {
                line.truncate(usize::from(ply & !NO_HINT) + 1);
                let mut position = line[line.len() - 1].clone();
                let (canonical, map) = position.canonical();
                let new = images(&canonical, map.apply(cell));
                let cells = hints.entry(Key::of(&canonical)).or_default();
                cells.extend(new.into_iter().filter(|_| ply & NO_HINT == 0));
                cells.sort_unstable();
                cells.dedup();
                if position.play(cell).is_ok() {
                    line.push(position);
                }
            }
        }
        let old = std::mem::take(&mut self.colony.guide.hints);
        (old.keys().chain(hints.keys())).for_each(|&key| self.colony.reconsider(key));
        self.colony.guide.hints = hints;
    }
}
