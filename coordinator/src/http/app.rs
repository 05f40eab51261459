//! What all routes share.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use axum::extract::State;
use axum::http::{HeaderMap, header};
use utoipa_axum::router::OpenApiRouter;

use super::engines::Engines;
use super::guard::Guard;
use super::lookups::Lookups;
use super::problem::Problem;
use super::searches::Spots;
use super::snapshot::Snapshots;
use crate::error::Error;
use crate::queries::View;
use crate::scheduler::status::{Status, Storage};
use crate::service::Coordinator;
use crate::volunteers::Tokens;

pub struct App {
    pub coordinator: Arc<Coordinator>,
    pub tokens: Tokens,
    pub guard: Guard,
    pub lookups: Lookups,
    pub snapshots: Snapshots,
    pub engines: Engines,
    pub spots: Spots,
}

pub type Shared = State<Arc<App>>;
/// Routes that describe themselves in the OpenAPI document.
pub type Routes = OpenApiRouter<Arc<App>>;

impl App {
    pub fn is_operator(&self, headers: &HeaderMap) -> bool {
        let token = self.tokens.operator.as_ref().zip(bearer(headers));
        token.is_some_and(|(token, offered)| token.matches(offered))
    }

    pub async fn status(&self) -> Result<Arc<Status>, Problem> {
        let coordinator = &self.coordinator;
        let storage = Storage {
            store_bytes: coordinator.health.store_bytes.load(Relaxed),
            store_budget_bytes: coordinator.settings.store_bytes(),
            journal_bytes: coordinator.journal.synced(),
            public_bytes: coordinator.public_budget.used(),
            public_budget_bytes: coordinator.public_budget.bytes,
        };
        let damage = coordinator.journal.damaged_places();
        let is_large = |status: &Status| {
            status.worker_counts.registered + status.targets.len() + status.removed_targets.len()
                > 100
        };
        let status = &self.snapshots.status;
        Ok((status.get(
            coordinator,
            move |it| Status::of(it, storage, damage),
            is_large,
        ))
        .await?)
    }
}

/// Runs work on the stored proofs, or other work of that size, in its turn.
pub async fn look_up<T: Send + 'static>(
    app: &App,
    work: impl FnOnce(&View) -> Result<T, Error> + Send + 'static,
) -> Result<T, Problem> {
    let admitted = app.lookups.admitted.try_acquire();
    let _admitted = admitted.map_err(|_| Problem::busy("too many look-ups are waiting"))?;
    let slot = Arc::clone(&app.lookups.running).acquire_owned().await;
    // The work outlives a client that leaves, and so must its slot.
    let work = move |coordinator: &Coordinator| {
        let _slot = slot;
        work(&coordinator.view())
    };
    Ok(app.coordinator.blocking(work).await?)
}

pub fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers
        .get(header::AUTHORIZATION)?
        .to_str()
        .ok()?
        .split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}
