//! The positions that the operator wants decided, and how they share the workers' time.

mod draws;
pub mod far_frame;
mod life;
mod list;
mod parts;
mod terms;

pub use self::far_frame::Part;
pub use self::list::{Target, TargetId, Targets};
pub use self::terms::{Change, Stage};
