//! The threads for searches on the spot, and the searches that have failed.

use quick_cache::sync::Cache;

use super::threads::Threads;
use crate::settings::Settings;

const WAITING_PER_THREAD: usize = 64;
const SEARCHES_PER_ADDRESS: usize = 16;
const REMEMBERED_FAILURES: usize = 50_000;

pub struct Spots {
    pub threads: Threads,
    /// By the position's key, the longest search that has failed.
    pub failures: Cache<Vec<u8>, Effort>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Effort {
    /// A sixteenth of the full one, which settles most of what that does.
    Quick,
    Full,
}

impl Spots {
    pub fn new(settings: &Settings) -> Spots {
        let count = settings.spot_threads;
        Spots {
            threads: Threads::new(count, WAITING_PER_THREAD, SEARCHES_PER_ADDRESS, "searches"),
            failures: Cache::new(REMEMBERED_FAILURES),
        }
    }
}
