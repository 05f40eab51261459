//! A players' file as hints: the moves that it gives for each position.

use std::cmp::Reverse;
use std::rc::Rc;

use five_game::{Board, Game, Point, Position};

use crate::limits::{MAX_LIBRARY_MOVES, MAX_LIBRARY_PLIES};
use crate::tree::LOST_LABEL;
use crate::{NodeId, ReadError, Record, Tree};

/// The lines of some records from the empty board, each up to its first set-up stone or illegal move.
/// Of a large file it keeps the moves above the largest branches: a search soon finds the others.
#[derive(Clone, Debug)]
pub struct Library {
    game: Game,
    moves: Vec<LibraryMove>,
    /// Branches of so many nodes or fewer are left out.
    small: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LibraryMove {
    /// The position in which it is played.
    pub position: Position,
    pub cell: Point,
    /// Whether its label says that it loses.
    pub is_lost: bool,
    pub is_after_pass: bool,
    /// The nodes of its branch, its own included.
    size: u32,
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LibraryError {
    #[error(transparent)]
    Unreadable(#[from] ReadError),
    #[error("the file has a game on board {}, and not on board {}", .0[0], .0[1])]
    OtherBoard([Board; 2]),
    #[error("the file has no moves from the empty board")]
    Empty,
}

impl Library {
    /// The moves are played under `game`'s rule, whichever the records name.
    pub fn read(
        game: Game,
        records: impl IntoIterator<Item = Result<Record, ReadError>>,
    ) -> Result<Library, LibraryError> {
        let (moves, small) = (Vec::new(), 0);
        let mut library = Library { game, moves, small };
        for record in records {
            library.add(&record?)?;
        }
        library.trim();
        match library.moves.is_empty() {
            true => Err(LibraryError::Empty),
            false => Ok(library),
        }
    }

    pub fn game(&self) -> Game {
        self.game
    }

    /// Depth first: each move is followed by all those below it.
    pub fn moves(&self) -> &[LibraryMove] {
        &self.moves
    }

    fn add(&mut self, record: &Record) -> Result<(), LibraryError> {
        if record.board != self.game.board {
            return Err(LibraryError::OtherBoard([record.board, self.game.board]));
        }
        let (tree, sizes) = (&record.tree, branch_sizes(&record.tree));
        // Each node waits with its parent's position, which its siblings share.
        let start = Rc::new(Position::empty(self.game));
        let mut waiting = vec![(NodeId::ROOT, NodeId::ROOT, start, 0)];
        while let Some((parent, node, mut position, mut ply)) = waiting.pop() {
            let size = sizes[node.index()];
            if size <= self.small || !tree.notes(node).setup.is_empty() || ply == MAX_LIBRARY_PLIES
            {
                continue;
            }
            if let Some(play) = tree.play(node) {
                let next = play
                    .point
                    .map_or(Some(position.passed()), |cell| position.after(cell));
                let Some(next) = next.filter(|_| play.color == position.turn()) else {
                    continue;
                };
                if let Some(cell) = play.point {
                    let label = tree.notes(parent).labels.get(&cell);
                    self.moves.push(LibraryMove {
                        position: Position::clone(&position),
                        cell,
                        is_lost: label.is_some_and(|it| it.split('/').next() == Some(LOST_LABEL)),
                        is_after_pass: position.stone_count() < ply,
                        size,
                    });
                }
                (position, ply) = (Rc::new(next), ply + 1);
            }
            let children = tree.children(node);
            waiting.extend(children.map(|child| (node, child, Rc::clone(&position), ply)));
            if self.moves.len() > 2 * MAX_LIBRARY_MOVES {
                self.trim();
            }
        }
        Ok(())
    }

    /// A move's branch is smaller than that of the move before, so the lines stay whole.
    fn trim(&mut self) {
        if self.moves.len() > MAX_LIBRARY_MOVES {
            let mut sizes = Vec::from_iter(self.moves.iter().map(|play| Reverse(play.size)));
            self.small = sizes.select_nth_unstable(MAX_LIBRARY_MOVES).1.0;
            self.moves.retain(|play| play.size > self.small);
        }
    }
}

/// By each node's index.
fn branch_sizes(tree: &Tree) -> Vec<u32> {
    let mut sizes = vec![1; tree.node_count()];
    for node in Vec::from_iter(tree.walk().map(|(node, _)| node))
        .into_iter()
        .rev()
    {
        sizes[node.index()] += tree
            .children(node)
            .map(|child| sizes[child.index()])
            .sum::<u32>();
    }
    sizes
}
