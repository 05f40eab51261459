//! The routes that anyone may read, from any site.

pub mod explorer;
mod metrics;
pub mod positions;
pub mod progress;
