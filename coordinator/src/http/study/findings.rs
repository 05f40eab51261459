//! Keeps what a visitor's engine proves.

use std::sync::{Arc, Mutex};

use five_player::Keeper;
use five_proof::{CheckOptions, Proved};

use crate::http::app::App;
use crate::http::problem::Problem;
use crate::locks::locked;
use crate::service::Checked;

/// They are gathered on the engine's thread, which may take no lock of the coordinator's.
#[derive(Clone)]
pub struct Findings {
    options: CheckOptions,
    checked: Arc<Mutex<Vec<Checked>>>,
}

impl Findings {
    pub fn new(app: &App) -> Findings {
        Findings {
            options: app.coordinator.check_options(),
            checked: Arc::default(),
        }
    }

    pub fn add(&self, certificate: Proved, is_after_pass: bool) {
        let checked = Checked::all_of(certificate, is_after_pass, &self.options);
        locked(&self.checked).extend(checked.unwrap_or_default());
    }

    pub fn keeper(&self) -> Keeper {
        let findings = self.clone();
        Arc::new(move |certificate| findings.add(certificate, false))
    }

    pub async fn keep(self, app: &App) -> Result<(), Problem> {
        let all = std::mem::take(&mut *locked(&self.checked));
        let keep = app.coordinator.blocking(move |coordinator| {
            (all.into_iter()).try_for_each(|checked| coordinator.keep_for_visitor(checked))
        });
        Ok(keep.await?)
    }
}
