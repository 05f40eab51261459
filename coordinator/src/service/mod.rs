//! Puts the parts together: it carries messages to the scheduler, and does for it all that takes a
//! disk, the checker or the evaluator.

mod audit;
mod backup;
mod budget;
mod coordinator;
mod errands;
mod far_frame;
mod health;
mod holds;
mod import;
mod loading;
mod operator;
mod priors;
mod replay;
mod restore;
mod saving;
mod upkeep;
mod workers;

pub use self::audit::{Audit, audit};
pub use self::backup::{back_up_stopped, save_backup};
pub use self::coordinator::Coordinator;
pub use self::operator::Method;
pub use self::restore::{mend, restore, restore_proofs};
