//! The real scheduler, searches and checker, in virtual time.

pub mod forecasts;
mod machine;
pub mod scaling;
mod world;
