//! The coordinator: keeps the top of the game graph, hands positions to workers, checks what
//! they send, and answers for every position that it has a proof of.

mod checking;
mod colony;
mod coordinator;
mod error;
mod findings;
mod graph;
mod http;
mod leases;
mod lookup;
mod neighbours;
mod node;
mod policy;
mod records;
mod state;
mod status;
mod stitch;
mod store;
mod token;
mod verdicts;
mod work;

pub use coordinator::{Coordinator, Settings};
pub use error::Error;
pub use http::serve;
pub use status::Standing;
pub use token::OperatorToken;
