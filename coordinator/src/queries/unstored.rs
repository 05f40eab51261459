//! Checked certificates that were found on the spot, and for which the disk has no room.

use std::sync::Arc;

use five_game::Position;
use five_proof::Certificate;
use quick_cache::Weighter;
use quick_cache::sync::Cache;

const EXPECTED_CERTIFICATES: usize = 1000;
const NODE_BYTES: u64 = 200;

pub struct Unstored(Cache<Position, Arc<Certificate>, ByNodes>);

#[derive(Clone)]
struct ByNodes;

impl Weighter<Position, Arc<Certificate>> for ByNodes {
    fn weight(&self, _: &Position, certificate: &Arc<Certificate>) -> u64 {
        (certificate.nodes().len() as u64 + 4) * NODE_BYTES
    }
}

impl Unstored {
    pub fn new(bytes: u64) -> Unstored {
        Unstored(Cache::with_weighter(EXPECTED_CERTIFICATES, bytes, ByNodes))
    }

    /// **It must have passed the checker**, and list its mirrored replies.
    pub fn add(&self, certificate: Certificate) {
        (self.0).insert(certificate.position().canonical().0, Arc::new(certificate));
    }

    pub(super) fn of(&self, canonical: &Position) -> Option<Arc<Certificate>> {
        self.0.get(canonical)
    }
}
