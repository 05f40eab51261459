//! Proof certificates and their checker.

mod builder;
mod certificate;
mod text;

pub use builder::Builder;
pub use certificate::{Certificate, FormatError, Link, Node};
