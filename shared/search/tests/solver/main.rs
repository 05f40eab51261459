//! The solver through its public interface. Every certificate goes to the checker.

mod common;
mod exhaustive;
mod far_frame;
mod favourites;
mod findings;
mod fingerprint;
mod hints;
mod limits;
mod middle_games;
mod rules;
mod shrink;
mod spare_fours;
