//! The checker, here or on a trusted machine.

mod pool;
mod rulings;

pub use self::pool::Pool;
pub use self::rulings::{approve, approve_far, recheck_far, recheck_piece, recheck_reuse, rule_on};
