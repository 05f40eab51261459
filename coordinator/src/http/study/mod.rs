//! The routes for playing: the engine, games, files and review. They know nothing of the scheduler.

mod analysis;
pub mod decision;
mod findings;
mod game_tree;
pub mod games;
mod map;
pub mod records;
mod review;
pub mod trees;
mod visitor;
