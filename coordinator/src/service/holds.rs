//! The workers' requests that are held until there is something to say.

use tokio::sync::{Mutex, Semaphore, watch};

/// A held request takes a connection, so further ones are answered at once.
const MAX_HELD: usize = 1024;

pub struct Holds {
    pub leases: Semaphore,
    /// After a change the held lease requests ask again in turn, until one gets nothing. If all did,
    /// they would keep the scheduler from the reports that make new work.
    pub turn: Mutex<watch::Receiver<()>>,
    pub heartbeats: Semaphore,
}

impl Holds {
    pub fn new(changes: watch::Receiver<()>) -> Holds {
        Holds {
            leases: Semaphore::new(MAX_HELD),
            turn: Mutex::new(changes),
            heartbeats: Semaphore::new(MAX_HELD),
        }
    }
}
