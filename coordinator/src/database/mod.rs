//! A data folder as a program's personal database, and the clients of a running coordinator.

mod door;
mod handle;
mod merge;
mod remote;

pub use self::handle::Database;
pub use self::merge::{Merged, Origin};
pub use self::remote::{Remote, local_server, refusal, send};
