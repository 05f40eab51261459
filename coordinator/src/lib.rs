//! The coordinator: keeps the top of the game graph, hands positions to workers, checks what
//! they send, and answers for every position that it has a proof of.
//!
//! `docs/architecture.md` shows its parts, and `tests/coordinator/layout.rs` keeps them apart.

mod agenda;
mod approved;
mod checking;
mod database;
mod error;
mod estimates;
mod graph;
mod http;
#[doc(hidden)]
pub mod lab;
mod locks;
mod names;
mod queries;
mod scheduler;
mod service;
mod settings;
mod storage;
mod tasks;
mod volunteers;

#[doc(hidden)]
pub use checking::rule_on;
pub use database::{Database, Merged, Origin};
#[doc(hidden)]
pub use database::{Remote, local_server, refusal, send};
pub use error::Error;
pub use http::serve;
pub use queries::{EXPORT_DEPTH, Verdict};
pub use scheduler::Standing;
pub use service::{
    Audit, Coordinator, Method, audit, back_up_stopped, mend, restore, restore_proofs, save_backup,
};
pub use settings::Settings;
pub use storage::check_outside_data;
pub use volunteers::{Token, Tokens};
