//! Tells of an outage once, however many requests fail in it.

use std::time::{Duration, Instant};

use tracing::{debug, info, warn};

/// A line that comes and goes all day is told of this often in each period.
const MAX_TOLD: u32 = 10;
const PERIOD: Duration = Duration::from_secs(3600);

#[derive(Default)]
pub struct OutageLog {
    is_in_outage: bool,
    /// When the period began, and the outages told of in it.
    period: Option<(Instant, u32)>,
}

impl OutageLog {
    pub fn failed(&mut self, cause: &str) {
        self.period.take_if(|(began, _)| began.elapsed() > PERIOD);
        let (_, told) = self.period.get_or_insert((Instant::now(), 0));
        if self.is_in_outage || *told == MAX_TOLD {
            debug!("trying again: {cause}");
        } else {
            warn!("no answer from the coordinator, but will keep trying: {cause}");
            (self.is_in_outage, *told) = (true, *told + 1);
        }
    }

    pub fn answered(&mut self) {
        if std::mem::take(&mut self.is_in_outage) {
            info!("the coordinator answers again");
        }
    }
}
