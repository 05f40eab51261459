//! The winner's plans: their store, and their way to and from certificates.

pub mod certificates;
pub mod moved;
pub mod shrink;
pub mod store;
