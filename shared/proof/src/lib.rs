//! Proof certificates and their checker.
//!
//! ```
//! use five_proof::{Certificate, CheckOptions, check};
//!
//! let open_three = "five-proof 1\nrule freestyle\nboard 15\n\
//!     black 6,7 7,7 8,7\nwhite 0,0 0,2 0,4\nturn black\nwinner black\n0 9,7\n";
//! let certificate = Certificate::read(open_three.as_bytes())?;
//! check(&certificate, &CheckOptions::default())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod any;
mod binary;
mod builder;
mod certificate;
mod check;
mod cursor;
mod demand;
mod draw;
mod far;
mod file;
mod index;
mod mirrors;
mod nodes;
mod text;
mod varint;
mod zone;

pub use any::AnyCertificate;
pub use builder::Builder;
pub use certificate::{Certificate, FormatError, Link, Node};
pub use check::{CheckError, CheckOptions, Checked, check, longest_win};
pub use cursor::Cursor;
pub use demand::Demand;
pub use draw::{Answer, Cell, DrawBook, DrawCertificate, DrawNode, DrawNodes, Followed, Promise};
pub use far::{FarCertificate, check_far};
pub use file::{CertificateFile, Proved};
pub use index::Index;
pub use nodes::Nodes;
pub use zone::{MAX_PASSES, Zone};
