//! The turns that queries take, and the answers that are kept.

use std::sync::Arc;

use axum::body::Bytes;
use five_game::{Game, Point};
use quick_cache::Weighter;
use quick_cache::sync::Cache;
use tokio::sync::Semaphore;

/// So many look-ups inside proofs run at once, and so many wait.
const AT_ONCE: usize = 2;
const MAX_WAITING: usize = 256;
/// The texts of certificates that are being made or sent.
const MAX_DOWNLOADS: usize = 8;
const KEPT_ANSWERS: usize = 10_000;

pub struct Lookups {
    pub running: Arc<Semaphore>,
    pub admitted: Semaphore,
    pub downloads: Arc<Semaphore>,
    /// Making a certificate takes memory in proportion to it, so they are made in turn.
    pub exporting: Arc<Semaphore>,
    /// Answers that came from inside proofs. They stay true.
    pub kept: Cache<(Game, Vec<Point>), Bytes, ByLength>,
}

#[derive(Clone)]
pub struct ByLength;

impl Weighter<(Game, Vec<Point>), Bytes> for ByLength {
    fn weight(&self, (_, moves): &(Game, Vec<Point>), body: &Bytes) -> u64 {
        (size_of_val(&moves[..]) + body.len() + 128) as u64
    }
}

impl Lookups {
    pub fn new(kept_bytes: u64) -> Lookups {
        Lookups {
            running: Arc::new(Semaphore::new(AT_ONCE)),
            admitted: Semaphore::new(AT_ONCE + MAX_WAITING),
            downloads: Arc::new(Semaphore::new(MAX_DOWNLOADS)),
            exporting: Arc::new(Semaphore::new(1)),
            kept: Cache::with_weighter(KEPT_ANSWERS, kept_bytes, ByLength),
        }
    }
}
