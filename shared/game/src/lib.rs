//! Boards, rules, symmetry and notation of five in a row.
//!
//! ```
//! use five_game::{Color, Game, Outcome, Position};
//!
//! let position = Position::parse(Game::default(), "h8a1 i8a2 j8a3 k8a4 l8")?;
//! assert_eq!(position.outcome(), Some(Outcome::Won(Color::Black)));
//! # Ok::<(), five_game::ListError>(())
//! ```

mod colors;
mod game;
mod map;
mod moves;
mod notation;
mod point;
mod position;
mod renju;
mod ruling;
mod symmetry;

pub use colors::Colors;
pub use game::{Board, Color, Game, NameError, Rule};
pub use map::Map;
pub use notation::{
    ListError, MAX_MOVES, format_moves, parse_cells, parse_moves, parse_moves_and_passes,
};
pub use point::Point;
pub use position::{Outcome, PlayError, Position, SetupError};
pub use renju::{Foul, Legality, Square, black_legality, may_become_forbidden};
pub use ruling::Ruling;
