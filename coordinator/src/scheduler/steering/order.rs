//! One order of the operator.

use five_game::{Color, Game, Map, Point, Position};
use five_migrations::schema;

use crate::error::Error;
use crate::storage::Stored;
use crate::tasks::MAX_STONES;

/// In all libraries together.
pub(super) const MAX_HINTS: usize = 200_000;

#[derive(Clone, PartialEq)]
pub struct Order {
    pub game: Game,
    /// From the empty board to the position that it concerns.
    pub moves: Vec<Point>,
    pub wish: Wish,
}

#[derive(Clone, PartialEq)]
pub enum Wish {
    /// The mover tries only this move, and it gets its target's work.
    Pin(Point),
    /// The mover does not try this move as a way to win.
    Ban(Point),
    Raise,
    Pause,
    /// A tree of moves, parents first, each with the number of moves before it.
    Library {
        name: String,
        moves: Vec<(u16, Point)>,
    },
}

/// A cell and its mirror images in a position.
pub fn images(position: &Position, cell: Point) -> impl Iterator<Item = Point> + use<> {
    position
        .symmetries()
        .into_iter()
        .map(move |map| map.apply(cell))
}

impl Order {
    pub fn hint_count(&self) -> usize {
        match &self.wish {
            Wish::Library { moves, .. } => moves.len(),
            _ => 0,
        }
    }

    pub(super) fn ensure_playable(&self) -> Result<(), Error> {
        if self.moves.len() + 1 >= MAX_STONES {
            return Err(Error::refused(format!(
                "the search stops short of {MAX_STONES} stones"
            )));
        }
        let mut position = Position::from_moves(self.game, &self.moves).map_err(Error::refused)?;
        if let Wish::Pin(cell) | Wish::Ban(cell) = self.wish {
            position.play(cell).map_err(Error::refused)?;
        }
        position.outcome().map_or(Ok(()), |outcome| {
            Err(Error::refused(format!(
                "there is nothing to steer where {outcome}"
            )))
        })
    }

    pub(super) fn mover(&self) -> Color {
        [Color::Black, Color::White][self.moves.len() % 2]
    }

    /// The canonical positions from the empty board to its own, each with the map into it.
    pub(super) fn positions(&self) -> Vec<(Position, Map)> {
        let mut position = Position::empty(self.game);
        let start = position.canonical();
        let later = self.moves.iter().map_while(|&cell| {
            position.play(cell).ok()?;
            Some(position.canonical())
        });
        [start].into_iter().chain(later).collect()
    }

    /// Whether the two have the same effect. A pin or a raise also draws work along its own moves.
    pub(super) fn is_like(&self, other: &Order) -> bool {
        if self.game != other.game || self.moves.len() != other.moves.len() {
            return false;
        }
        let (own, others) = (self.positions(), other.positions());
        let ((position, map), (other_position, other_map)) =
            (&own[own.len() - 1], &others[others.len() - 1]);
        let is_same_move = |cell, other_cell| {
            images(position, map.apply(cell)).any(|image| image == other_map.apply(other_cell))
        };
        let is_same_way = own.iter().zip(&others).all(|(a, b)| a.0 == b.0);
        match (&self.wish, &other.wish) {
            (&Wish::Pin(a), &Wish::Pin(b)) => is_same_way && is_same_move(a, b),
            (&Wish::Ban(a), &Wish::Ban(b)) => position == other_position && is_same_move(a, b),
            (Wish::Raise, Wish::Raise) => is_same_way,
            (Wish::Pause, Wish::Pause) => position == other_position,
            _ => self == other,
        }
    }
}

impl Stored for Order {
    type Record = schema::Order;

    fn to_record(&self) -> schema::Order {
        let wish = match &self.wish {
            Wish::Pin(cell) => schema::Wish::Pin(cell.to_record()),
            Wish::Ban(cell) => schema::Wish::Ban(cell.to_record()),
            Wish::Raise => schema::Wish::Raise,
            Wish::Pause => schema::Wish::Pause,
            Wish::Library { name, moves } => schema::Wish::Library {
                name: name.clone(),
                moves: moves
                    .iter()
                    .map(|&(ply, cell)| (ply, cell.to_record()))
                    .collect(),
            },
        };
        schema::Order {
            start: Position::empty(self.game).to_record(),
            moves: self.moves.to_record(),
            wish,
        }
    }

    fn from_record(record: schema::Order) -> Result<Order, Error> {
        let point = |(x, y)| Point::new(x, y);
        let wish = match record.wish {
            schema::Wish::Pin(cell) => Wish::Pin(point(cell)),
            schema::Wish::Ban(cell) => Wish::Ban(point(cell)),
            schema::Wish::Raise => Wish::Raise,
            schema::Wish::Pause => Wish::Pause,
            schema::Wish::Library { name, moves } => Wish::Library {
                name,
                moves: moves
                    .into_iter()
                    .map(|(ply, cell)| (ply, point(cell)))
                    .collect(),
            },
        };
        Ok(Order {
            game: Position::from_record(record.start)?.game(),
            moves: Vec::from_record(record.moves)?,
            wish,
        })
    }
}
