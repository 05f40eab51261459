//! The search for proofs. docs/search.md explains how its parts fit together.
//!
//! Nothing here gives a verdict: a [`Solver`] returns a certificate for the checker, or nothing.

mod board;
mod colony;
#[doc(hidden)]
pub mod engine;
mod evaluator;
mod favourites;
mod forecast;
mod options;
mod pages;
mod solver;
mod strategies;
mod tactics;
mod task;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
#[doc(hidden)]
pub mod training;

pub use board::grid::supports;
pub use favourites::Favourites;
pub use forecast::Forecast;
pub use options::{By, MIN_MEMORY_MB, Options, Part, UnknownKind, UnknownPart};
pub use solver::throttle::Throttle;
pub use solver::{Bookmark, Shortest, Solver};
pub use strategies::shrink::shrink;
pub use task::{Finding, Limits, Outcome, Progress, Task, Unsolved, Unsupported};
