//! The tree search of the playing engine. docs/engine-search.md describes it.
//!
//! Nothing that it says has been checked, so none of it is a verdict.

mod board;
mod node;
mod searcher;
#[cfg(test)]
mod tests;

pub use self::board::{Assessment, Candidate, EngineBoard};
pub use self::node::{Edge, News, Value, WIN, choose, edges_for, plies_of_proof};
pub use self::searcher::{Searcher, Tree};
pub use crate::evaluator::Purpose;
