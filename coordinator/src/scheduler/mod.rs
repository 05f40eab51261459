//! Owns the open work: chooses jobs, and takes in their reports. It runs on one task, which reads no
//! disk and runs neither evaluator nor checker; what it needs of those it leaves for others to bring.
//! It is told the time, so a simulation can drive it.

mod ant;
mod assign;
mod assignment;
mod claims;
mod findings;
mod history;
mod leases;
mod models;
mod neighbours;
mod probes;
mod probing;
mod refutations;
mod reports;
mod retests;
mod rivalry;
mod sanctions;
mod saving;
mod second_opinions;
mod sizing;
mod state;
pub mod status;
mod steering;
mod targets;
mod task;
mod totals;
mod upkeep;
mod vetting;

pub use self::assignment::Assignment;
pub use self::claims::order;
pub use self::findings::{Claim, OpenReport};
pub use self::models::Model;
pub use self::neighbours::Reuse;
pub use self::probes::{Probe, Probed, Queue, Urgency};
pub use self::reports::Scrutiny;
pub use self::saving::Saved;
pub use self::state::Scheduler;
pub use self::status::Standing;
pub use self::steering::{Order, Wish};
pub use self::targets::{Change, Part, Stage, TargetId, far_frame};
pub use self::task::SchedulerTask;
