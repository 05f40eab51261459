//! The checker, here or on a trusted machine.

mod pool;
mod refutations;
mod rulings;

pub use self::pool::Pool;
pub use self::refutations::{
    StoredPart, approve_entry, approve_given, approve_no_win, parts_of, recheck_no_win,
};
pub use self::rulings::{
    approve, approve_far, reason, recheck_far, recheck_piece, recheck_reuse, rule_on,
};
