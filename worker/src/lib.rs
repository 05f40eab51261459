//! A worker: leases jobs from a coordinator, searches them and reports.

mod backoff;
mod client;
mod clock;
mod disk;
mod hints;
#[doc(hidden)]
pub mod job;
mod memory;
mod outage;
mod outbox;
#[doc(hidden)]
pub mod refutation;
mod search_thread;
mod server;
mod settings;
mod signal;
mod spool;
mod state;
mod summary;
mod transport;
mod worker;

pub use clock::time_passed;
pub use memory::MIN_PROCESS_MB;
pub use settings::Settings;
pub use signal::stop_signal;
pub use worker::run;
