//! The coordinator: keeps the top of the game graph, hands positions to workers, checks what
//! they send, and answers for every position that it has a proof of.

mod checking;
mod coordinator;
mod error;
mod far_proofs;
mod graph;
mod history;
mod http;
mod import;
#[doc(hidden)]
pub mod lab;
mod names;
mod progress;
mod queries;
mod schedule;
mod settings;
mod state;
mod status;
mod steering;
mod stitch;
mod storage;
mod targets;
mod totals;
mod trust;
mod work;

use std::sync::{Mutex, MutexGuard, PoisonError};

#[doc(hidden)]
pub use checking::rule_on;
pub use coordinator::{Coordinator, Method};
pub use error::Error;
#[doc(hidden)]
pub use http::ADDRESS_FILE;
pub use http::serve;
pub use settings::Settings;
pub use status::Standing;
pub use storage::{
    Audit, audit, back_up_stopped, check_outside_data, mend, restore, restore_proofs, save_backup,
};
pub use trust::{Token, Tokens};

/// For data that a panic cannot leave half changed.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
