//! The top of the game graph, in which transposed and mirrored lines meet, and how verdicts follow
//! in it. It knows nothing of estimates, disks or clocks.

mod catalogue;
mod far_proofs;
mod no_wins;
mod node;
mod nodes;
mod proof;
#[cfg(test)]
mod tests;

pub use self::catalogue::{Catalogue, Key};
pub use self::far_proofs::{FarProof, FarProofs};
pub use self::no_wins::{NoWin, NoWins};
pub use self::node::Node;
pub use self::nodes::Graph;
pub use self::proof::{Edge, NodeId, PieceId, Proof, ProvedNode, Source, justify};
