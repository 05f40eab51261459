//! The routes that anyone may read, from any site.

pub mod explorer;
pub mod feed;
pub mod lookups;
mod metrics;
pub mod positions;
pub mod progress;
pub mod requests;
