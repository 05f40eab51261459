//! How the work stands, for `five prove`, the routes and the metrics.

mod branches;
mod orders;
mod place;
mod progress;
mod replies;
mod standing;
mod summary;
mod target;
mod weights;

pub use self::branches::Branch;
pub use self::orders::{OrderAction, OrderStatus};
pub use self::progress::Progress;
pub use self::standing::Standing;
pub use self::summary::{Status, Storage};
pub use self::target::TargetStatus;
pub use self::weights::{Outlook, Steered, Weights};
