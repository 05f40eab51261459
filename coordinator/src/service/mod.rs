//! Puts the parts together: it carries messages to the scheduler, and does for it all that takes a
//! disk, the checker or the evaluator.

mod attempts;
mod audit;
mod backup;
mod budget;
mod calls;
mod campaigns;
mod coordinator;
mod draws;
mod errands;
mod export;
mod far_frame;
mod health;
mod holds;
mod import;
mod keeping;
mod loading;
mod merging;
mod operator;
mod priors;
mod public_budget;
mod refutations;
mod replay;
mod requests;
mod restore;
mod saving;
mod spot;
mod sweeps;
mod upkeep;
mod workers;

pub use self::audit::{Audit, audit};
pub use self::backup::{back_up_stopped, save_backup};
pub use self::calls::{CALL_PATH, Call, Place, Told, call_key, read_reply, verdict_of};
pub use self::coordinator::Coordinator;
pub use self::keeping::Checked;
pub use self::loading::Repair;
pub use self::merging::Taken;
pub use self::operator::Method;
pub use self::requests::is_answered;
pub use self::restore::{mend, restore, restore_proofs};
pub use self::spot::{Spot, search_on_the_spot};
