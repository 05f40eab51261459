//! Opening libraries as hints.

use std::collections::HashMap;

use five_game::{Game, Point, Position};
use five_migrations::schema::NO_HINT;
use five_records::{NodeId, Record};

use super::order::{MAX_HINTS, Order, Wish, images};
use crate::error::Error;
use crate::graph::Key;
use crate::scheduler::state::Scheduler;

/// The graph seldom gets as deep, and a hint's memory grows with its position.
const MAX_PLIES: usize = 40;
/// How databases, and the libraries made of them, mark a move that loses.
const LOST_LABEL: &str = "L";
const MAX_NAME_LETTERS: usize = 100;

impl Order {
    /// Takes each line of the records up to its first pass, set-up stone or illegal move.
    pub fn library(
        game: Game,
        name: &str,
        records: impl Iterator<Item = Result<Record, Error>>,
    ) -> Result<Order, Error> {
        let mut moves = Vec::new();
        for record in records {
            let record = record?;
            if record.board != game.board {
                return Err(Error::refused("the file's games are on different boards"));
            }
            gather(&record, game, &mut moves)?;
        }
        if moves.is_empty() {
            return Err(Error::refused("the file has no moves from the empty board"));
        }
        let shown = name.chars().filter(|letter| !letter.is_control());
        let name = shown.take(MAX_NAME_LETTERS).collect();
        Ok(Order {
            game,
            moves: Vec::new(),
            wish: Wish::Library { name, moves },
        })
    }
}

fn gather(record: &Record, game: Game, moves: &mut Vec<(u16, Point)>) -> Result<(), Error> {
    let tree = &record.tree;
    let mut waiting = vec![(NodeId::ROOT, NodeId::ROOT, Position::empty(game))];
    while let Some((parent, node, mut position)) = waiting.pop() {
        let ply = position.stone_count();
        if !tree.notes(node).setup.is_empty() || ply == MAX_PLIES {
            continue;
        }
        if let Some(play) = tree.play(node) {
            let cell = play.point.filter(|_| play.color == position.turn());
            match cell.filter(|&cell| position.play(cell).is_ok()) {
                Some(cell) => {
                    let label = tree.notes(parent).labels.get(&cell);
                    let is_lost =
                        label.is_some_and(|label| label.split('/').next() == Some(LOST_LABEL));
                    moves.push((ply as u16 | if is_lost { NO_HINT } else { 0 }, cell));
                }
                None => continue,
            }
        }
        waiting.extend(
            tree.children(node)
                .map(|child| (node, child, position.clone())),
        );
        if moves.len() + waiting.len() > MAX_HINTS {
            return Err(Error::refused(format!(
                "a library may have {MAX_HINTS} moves within its first {MAX_PLIES} plies"
            )));
        }
    }
    Ok(())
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
