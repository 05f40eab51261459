//! How much of the playing engine visitors get.

use std::time::Duration;

use axum::http::StatusCode;

use super::problem::Problem;
use super::threads::Threads;
use crate::settings::Settings;

const WAITING_PER_THREAD: usize = 4;
const REQUESTS_PER_ADDRESS: usize = 2;
const DEFAULT_TIME: Duration = Duration::from_secs(1);

pub struct Engines {
    /// `None` if the engine is turned off.
    threads: Option<Threads>,
    most_time: Duration,
}

impl Engines {
    pub fn new(settings: &Settings) -> Engines {
        let (count, what) = (settings.engine_threads, "requests to the engine");
        Engines {
            threads: (count > 0)
                .then(|| Threads::new(count, WAITING_PER_THREAD, REQUESTS_PER_ADDRESS, what)),
            most_time: settings.engine_time,
        }
    }

    pub fn threads(&self) -> Result<&Threads, Problem> {
        let off = || {
            Problem::new(
                StatusCode::FORBIDDEN,
                "this coordinator's engine is turned off",
            )
        };
        self.threads.as_ref().ok_or_else(off)
    }

    /// The time that a visitor gets who asks for `seconds`.
    pub fn time(&self, seconds: Option<f64>) -> Result<Duration, Problem> {
        let asked = match seconds {
            None => DEFAULT_TIME,
            Some(seconds) if seconds > 0.0 => {
                Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)
            }
            Some(_) => return Err(Problem::bad_request("the seconds have to be above 0")),
        };
        Ok(asked.min(self.most_time))
    }
}
