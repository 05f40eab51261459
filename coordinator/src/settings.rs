//! What an operator may choose.

use std::num::{NonZeroU32, NonZeroUsize};
use std::time::Duration;

/// A shorter job is mostly round trip.
pub const SHORTEST_JOB: Duration = Duration::from_millis(40);

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The budget of the longest job. Jobs on little-tried moves get less.
    pub job_budget: Duration,
    /// The least budget. The coordinator raises it by itself when it is busy.
    pub shortest_job: Duration,
    /// How long a lease outlives its last heartbeat.
    pub lease_timeout: Duration,
    /// Seeds the ants that choose jobs.
    pub seed: u64,
    /// For workers that are all the operator's own: their hints are believed, and none is throttled.
    /// Their proofs are checked like any others.
    pub trusts_hints: bool,
    /// Proofs checked at once on this machine. With none, other machines have to check them all.
    pub check_threads: usize,
    /// With less free on the data folder's disk, work is refused.
    pub min_free_mb: u64,
    /// For the open part of the graph, the caches and the checker. Hints are dropped to stay within it.
    pub memory_mb: usize,
    /// For the store on disk, in the same way. The journal, which holds the proofs, is not counted.
    pub store_mb: u64,
    /// Whether hints are dropped at all.
    pub(crate) drops_hints: bool,
    pub max_connections: usize,
    /// From one address other than loopback.
    pub requests_per_second: NonZeroU32,
    /// From one address.
    pub registrations_per_hour: NonZeroU32,
    /// Whether the last entry of `X-Forwarded-For` is the client's address.
    pub is_behind_proxy: bool,
    /// For a server on loopback: it answers only under loopback's names, and no other site's pages.
    pub is_private: bool,
    /// Visitors' requests to the playing engine that run at once, on a thread each. 0 turns it off.
    pub engine_threads: usize,
    /// The most time for one of them.
    pub engine_time: Duration,
    /// Whether the proofs that are built into the program answer too.
    pub uses_shipped_proofs: bool,
    /// About what a search on the spot takes, where a query finds nothing stored. Zero turns it off.
    pub spot_time: Duration,
    /// Such searches at once, on a thread each.
    pub spot_threads: usize,
    /// From one address other than loopback.
    pub spot_searches_per_hour: NonZeroU32,
    /// The workers' time for one request. Zero closes requests.
    pub request_time: Duration,
    pub max_open_requests: usize,
    /// From one address other than loopback.
    pub requests_per_hour: NonZeroU32,
    /// For all that is stored at strangers' wish.
    pub public_mb: u64,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            job_budget: Duration::from_secs(30),
            shortest_job: SHORTEST_JOB,
            lease_timeout: Duration::from_secs(60),
            seed: 0,
            trusts_hints: false,
            check_threads: cores(),
            min_free_mb: 256,
            memory_mb: 1024,
            store_mb: 32_768,
            drops_hints: true,
            max_connections: 16_384,
            requests_per_second: const { NonZeroU32::new(1000).unwrap() },
            registrations_per_hour: const { NonZeroU32::new(600).unwrap() },
            is_behind_proxy: false,
            is_private: false,
            engine_threads: 1,
            engine_time: Duration::from_secs(5),
            uses_shipped_proofs: true,
            spot_time: Duration::from_millis(200),
            spot_threads: 1,
            spot_searches_per_hour: const { NonZeroU32::new(1800).unwrap() },
            request_time: Duration::from_secs(60),
            max_open_requests: 10_000,
            requests_per_hour: const { NonZeroU32::new(600).unwrap() },
            public_mb: 1024,
        }
    }
}

/// How the memory is shared out. An eighth is left for reports and answers on their way.
impl Settings {
    pub(crate) fn graph_bytes(&self) -> usize {
        (self.memory_mb << 20) / 2
    }

    /// For sled, and as much again for the indexes of proofs and the answers together.
    pub(crate) fn cache_bytes(&self) -> u64 {
        ((self.memory_mb as u64) << 20) / 16
    }

    pub(crate) fn store_bytes(&self) -> u64 {
        self.store_mb.saturating_mul(1 << 20)
    }

    /// The largest takes about half of this while it is indexed.
    pub(crate) fn has_shipped_proofs(&self) -> bool {
        self.uses_shipped_proofs && self.memory_mb >= 512
    }

    /// Strangers must not fill the store's budget either, or all work would be refused.
    pub(crate) fn public_bytes(&self) -> u64 {
        (self.public_mb.saturating_mul(1 << 20)).min(self.store_bytes() / 8)
    }

    /// For each check.
    pub(crate) fn checker_mb(&self) -> usize {
        (self.memory_mb / 4 / self.check_threads.max(1)).clamp(8, 256)
    }
}

impl Settings {
    /// From now on a query gets only what the folder holds.
    pub fn answer_only_from_the_store(&mut self) {
        (self.uses_shipped_proofs, self.spot_time) = (false, Duration::ZERO);
    }

    /// For work on a folder that has to leave it as it is.
    pub fn without_budgets() -> Settings {
        Settings {
            drops_hints: false,
            public_mb: u64::MAX,
            ..Settings::default()
        }
    }
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZeroUsize::get)
}
