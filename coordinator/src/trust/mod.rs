//! Who is asking, and how far their hints are believed. No verdict depends on any of it.

mod accounts;
mod conduct;
mod seal;
mod spot_check;
mod token;
mod vetting;

pub use self::accounts::{Account, Accounts, Repute};
pub use self::conduct::{Offence, ensure_showable};
pub use self::seal::Sealer;
pub use self::spot_check::{Opinion, SpotChecker, nonsense_in};
pub use self::token::{Token, Tokens, hash_of, random_secret};
