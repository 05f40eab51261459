//! Limits on how often, and how many things at once, one client may ask.

use std::collections::HashMap;
use std::hash::Hash;
use std::net::{IpAddr, Ipv6Addr};
use std::num::NonZeroU32;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::http::HeaderMap;
use five_migrations::journal::Secret;
use five_protocol::WorkerId;
use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use tokio::sync::Semaphore;

use super::problem::Problem;
use crate::locks::locked;
use crate::settings::Settings;

const CONNECTIONS_AN_ADDRESS: usize = 2048;
const FEED_DOWNLOADS_PER_ADDRESS: usize = 2;
const MAX_REPORTS: usize = 1024;
const REPORTS_AN_ADDRESS: usize = 64;
const LARGE_REPORTS_AN_ADDRESS: usize = 2;
const REPORTS_A_WORKER: usize = 4;
/// For the bodies of all reports that are arriving or being checked.
const REPORT_KILOBYTES: usize = 192 << 10;
/// Connections beyond these that are turned away at once get no answer.
pub const MAX_FAREWELLS: usize = 256;
/// For the store and all else that is not a connection.
const SPARE_FILES: u64 = 128;
/// What a whole search on the spot counts, in quick ones.
pub const FULL_SEARCH: u32 = 16;
/// An address may save up the searches of this part of an hour.
const SAVED_SEARCHES_DIVISOR: u32 = 6;
const FORGETTING_PERIOD: Duration = Duration::from_secs(10);

/// An address, or for IPv6 the network that one subscriber has.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Client(IpAddr);

impl Client {
    pub fn at(address: IpAddr) -> Client {
        Client(match address.to_canonical() {
            IpAddr::V6(v6) if !v6.is_loopback() => {
                Ipv6Addr::from_bits(v6.to_bits() >> 64 << 64).into()
            }
            address => address,
        })
    }

    /// Only the last entry is the proxy's own word.
    pub fn behind_proxy(headers: &HeaderMap) -> Option<Client> {
        let list = headers
            .get_all("x-forwarded-for")
            .iter()
            .next_back()?
            .to_str()
            .ok()?;
        let entry = list.rsplit(',').next()?.trim();
        let with_port = || {
            entry
                .parse()
                .ok()
                .map(|socket: std::net::SocketAddr| socket.ip())
        };
        entry.parse().ok().or_else(with_port).map(Client::at)
    }

    /// Stands for it in the store, which holds no addresses.
    pub fn alias(self, secret: &Secret) -> u64 {
        let key = secret.derive("five coordinator: askers");
        let hash = blake3::keyed_hash(&key, self.0.to_string().as_bytes());
        u64::from_be_bytes(std::array::from_fn(|at| hash.as_bytes()[at]))
    }

    /// This machine's own programs have no limits of their own.
    pub fn if_remote(self) -> Option<Client> {
        (!self.0.is_loopback()).then_some(self)
    }
}

/// Counts what is going on, in all and for each key.
pub struct Gate<K> {
    most: usize,
    most_each: usize,
    counts: Arc<Mutex<(usize, HashMap<K, usize>)>>,
}

pub struct Pass<K: Hash + Eq> {
    key: Option<K>,
    counts: Arc<Mutex<(usize, HashMap<K, usize>)>>,
}

impl<K: Copy + Hash + Eq> Gate<K> {
    pub fn new(most: usize, most_each: usize) -> Gate<K> {
        Gate {
            most,
            most_each,
            counts: Arc::default(),
        }
    }

    pub fn total(&self) -> usize {
        locked(&self.counts).0
    }

    /// Without a key only the total counts. `what` is in the plural.
    pub fn enter(&self, key: Option<K>, what: &str) -> Result<Pass<K>, Problem> {
        let (total, each) = &mut *locked(&self.counts);
        if *total >= self.most {
            return Err(Problem::busy(format!(
                "the coordinator has {total} {what} open"
            )));
        }
        if let Some(key) = key {
            let count = each.entry(key).or_default();
            if *count >= self.most_each {
                let detail = format!("you have {count} {what} open");
                return Err(Problem::too_many(detail, Duration::from_secs(1)));
            }
            *count += 1;
        }
        *total += 1;
        let counts = Arc::clone(&self.counts);
        Ok(Pass { key, counts })
    }
}

impl<K: Hash + Eq> Drop for Pass<K> {
    fn drop(&mut self) {
        let (total, each) = &mut *locked(&self.counts);
        *total -= 1;
        if let Some(key) = self.key.take()
            && let Some(count @ 2..) = each.remove(&key)
        {
            each.insert(key, count - 1);
        }
    }
}

pub struct Guard {
    pub connections: Gate<Client>,
    pub downloads: Gate<Client>,
    pub reports: Gate<Client>,
    pub large_reports: Gate<Client>,
    pub reports_of_worker: Gate<WorkerId>,
    pub report_kilobytes: Arc<Semaphore>,
    pub refused: AtomicU64,
    requests: DefaultKeyedRateLimiter<Client>,
    registrations: DefaultKeyedRateLimiter<Client>,
    searches: DefaultKeyedRateLimiter<Client>,
    requests_to_solve: DefaultKeyedRateLimiter<Client>,
}

impl Guard {
    pub fn new(settings: &Settings) -> Guard {
        let wanted = settings.max_connections as u64;
        // Those that are being turned away take files too.
        let needed = wanted + SPARE_FILES + MAX_FAREWELLS as u64;
        let files = rlimit::increase_nofile_limit(needed).unwrap_or(needed);
        let connections = wanted.min((wanted + files).saturating_sub(needed).max(files / 2));
        if connections < wanted {
            tracing::info!("the limit on open files allows {connections} connections");
        }
        let full = NonZeroU32::new(FULL_SEARCH).expect("it is above 0");
        let searches = settings.spot_searches_per_hour.saturating_mul(full);
        let saved = NonZeroU32::new(searches.get() / SAVED_SEARCHES_DIVISOR).unwrap_or(full);
        Guard {
            searches: RateLimiter::keyed(Quota::per_hour(searches).allow_burst(saved.max(full))),
            requests_to_solve: RateLimiter::keyed(Quota::per_hour(settings.requests_per_hour)),
            connections: Gate::new(connections as usize, CONNECTIONS_AN_ADDRESS),
            downloads: Gate::new(usize::MAX, FEED_DOWNLOADS_PER_ADDRESS),
            reports: Gate::new(MAX_REPORTS, REPORTS_AN_ADDRESS),
            large_reports: Gate::new(usize::MAX, LARGE_REPORTS_AN_ADDRESS),
            reports_of_worker: Gate::new(usize::MAX, REPORTS_A_WORKER),
            report_kilobytes: Arc::new(Semaphore::new(REPORT_KILOBYTES)),
            refused: AtomicU64::new(0),
            requests: RateLimiter::keyed(Quota::per_second(settings.requests_per_second)),
            registrations: RateLimiter::keyed(Quota::per_hour(settings.registrations_per_hour)),
        }
    }

    pub fn count_request(&self, client: Client) -> Result<(), Problem> {
        let count = |client| count(&self.requests, client, "requests");
        client.if_remote().map_or(Ok(()), count)
    }

    pub fn count_registration(&self, client: Client) -> Result<(), Problem> {
        count(&self.registrations, client, "new workers")
    }

    pub fn count_request_to_solve(&self, client: Client) -> Result<(), Problem> {
        let count = |client| count(&self.requests_to_solve, client, "positions to solve");
        client.if_remote().map_or(Ok(()), count)
    }

    /// Counts so many quick searches on the spot, if the address has them left.
    pub fn may_search(&self, client: Client, weight: u32) -> bool {
        let counted = client.if_remote().zip(NonZeroU32::new(weight));
        counted.is_none_or(|(client, weight)| {
            matches!(self.searches.check_key_n(&client, weight), Ok(Ok(())))
        })
    }

    /// Keeps the tables of addresses small, for ever.
    pub async fn forget_the_quiet(&self) {
        loop {
            tokio::time::sleep(FORGETTING_PERIOD).await;
            for limiter in [
                &self.requests,
                &self.registrations,
                &self.searches,
                &self.requests_to_solve,
            ] {
                limiter.retain_recent();
                limiter.shrink_to_fit();
            }
        }
    }
}

fn count(
    limiter: &DefaultKeyedRateLimiter<Client>,
    client: Client,
    what: &str,
) -> Result<(), Problem> {
    limiter.check_key(&client).map_err(|refusal| {
        let wait = refusal.wait_time_from(limiter.clock().now());
        Problem::too_many(format!("too many {what} have come from your address"), wait)
    })
}
