//! Who is asking, how far their hints are believed, and their credit. It knows nothing of the graph,
//! and no verdict depends on it.

mod account;
mod accounts;
mod conduct;
mod seal;
mod spot_check;
mod token;

pub use self::account::{Account, Repute};
pub use self::accounts::Accounts;
pub use self::conduct::{Offence, Sanction, ensure_showable};
pub use self::seal::Sealer;
pub use self::spot_check::{Opinion, SpotChecker, nonsense_in};
pub use self::token::{Token, Tokens, hash_of, random_secret};
