//! The operator's orders. They change where the work goes, and no verdict.

mod giving;
mod library;
mod order;
mod orders;
mod ways;

pub use self::order::{Order, Wish};
pub use self::orders::{Steering, Way};
