//! Costs, trails and priors beside the graph. They are hints, and free to be dropped: a verdict
//! comes only from what the graph justifies.

pub mod collection;
mod colony;
mod estimate;
mod guide;
pub mod policy;
mod refresh;
mod saving;

pub use self::colony::Colony;
pub use self::estimate::{Choice, GIVEN_UP, MIN_SHARE, UNSEEN_ESTIMATE, UNSEEN_PASS_SHARE, tamed};
pub use self::guide::Marks;
pub use self::refresh::refresh;
pub use self::saving::Restorer;
