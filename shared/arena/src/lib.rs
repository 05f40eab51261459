//! Matches between engines, and tuning by self-play. docs/matches.md describes both.

mod elo;
mod entrant;
pub mod gomocup;
mod matches;
mod openings;
mod referee;
mod tune;

pub use elo::{Elo, Score};
pub use entrant::{Entrant, Terms};
pub use matches::Contest;
pub use openings::Openings;
pub use referee::{Fault, Played};
pub use tune::Tuning;
