//! A worker: leases jobs from a coordinator, searches them and reports.

mod client;
mod identity;
mod job;
mod signal;
mod worker;

pub use signal::stop_signal;
pub use worker::{Settings, run};
