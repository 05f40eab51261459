//! The playing engine. docs/engine.md describes its levels.
//!
//! ```
//! use five_game::{Game, Position};
//! use five_player::{Engine, Limits, Options, Verdict};
//!
//! let position = Position::parse(Game::default(), "h8a1 i8a2 j8b5")?;
//! let best = Engine::new(Options::default()).choose(&position, Limits::nodes(5000))?;
//! assert_eq!(best.verdict, Some(Verdict::Win));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod analysis;
mod balance;
mod book;
mod classic;
#[cfg(feature = "coordinator")]
mod coordinator;
mod engine;
mod full;
mod holding;
mod level;
mod limits;
mod shipped;
mod window;

pub use analysis::{Analysis, Line, NoMove, Request, Source, Verdict};
pub use book::{FarBook, Oracle, Win, follow, look_up};
pub use classic::{Pattern, ScoreTable, TableError};
#[cfg(feature = "coordinator")]
pub use coordinator::{Coordinator, CoordinatorError};
pub use engine::{Engine, Keeper, MIN_MEMORY_MB, Options};
pub use level::{Level, UnknownLevel};
pub use limits::{Clock, Limits};
pub use shipped::ShippedProofs;
