//! What is known of a position, be it a node of the graph or deep inside a proof. It reads the archive,
//! on any thread, and knows nothing of leases or estimates.

mod answer;
mod covers;
mod draws;
mod export;
mod indexes;
mod lookup;
mod pieces;
mod reader;
mod solved;
mod study;
mod survey;
mod unstored;
mod verdict;
mod view;

pub use self::answer::Answer;
pub use self::export::EXPORT_DEPTH;
pub use self::indexes::{Indexes, MIN_FILED_BYTES};
pub use self::reader::Allowance;
pub use self::solved::SolvedPage;
pub use self::study::with_mirrors;
pub use self::unstored::Unstored;
pub use self::verdict::Verdict;
pub use self::view::View;
