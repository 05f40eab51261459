//! Proves that a colour cannot win, and shares the time between that and the search for wins.
//! docs/draw-proofs.md tells how.
//!
//! ```
//! use five_draws::{Decider, Finding};
//! use five_game::{Board, Colors, Game, Position};
//! use five_search::{Limits, Options, Solver};
//!
//! let empty = Position::empty(Game { board: Board::bounded(5)?, ..Game::default() });
//! let mut decider = Decider::new(&empty, Colors::NONE, 16);
//! let mut solver = Solver::new(Options { memory_mb: 16, ..Options::default() });
//! let Finding::Draw(certificate) = decider.run(&mut solver, Limits::default(), &false.into(), &mut |_| {}) else {
//!     panic!("5x5 is a draw");
//! };
//! certificate.check(&Default::default())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod blocker;
mod board;
mod cells;
mod claims;
mod decider;
mod defence;
mod pairing;
mod search;
mod split;
mod table;
mod windows;

pub use self::claims::Claims;
pub use self::decider::{Decider, Finding, News};
pub use self::split::{Part, Split};
