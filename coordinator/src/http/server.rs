//! Puts the routes together, and serves them.

use std::sync::Arc;

use axum::http::StatusCode;
use axum::{Router, middleware};
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use super::app::{App, Routes};
use super::engines::Engines;
use super::guard::Guard;
use super::lookups::Lookups;
use super::operator::{self, campaigns, orders, targets};
use super::problem::Problem;
use super::public::{explorer, feed, lookups, positions, progress, requests};
use super::searches::Spots;
use super::study::{decision, games, records, trees};
use super::{connections, folder, openapi, pages, sharing, sites, workers};
use crate::error::Error;
use crate::service::Coordinator;
use crate::storage::layout::ADDRESS_FILE;
use crate::volunteers::Tokens;

/// Serves until `shutdown` completes, then saves.
pub async fn serve(
    coordinator: Arc<Coordinator>,
    listener: TcpListener,
    tokens: Tokens,
    shutdown: impl Future<Output = ()>,
) -> Result<(), Error> {
    let app = Arc::new(App {
        guard: Guard::new(&coordinator.settings),
        coordinator: Arc::clone(&coordinator),
        tokens,
        lookups: Lookups::new(coordinator.settings.cache_bytes() / 2),
        snapshots: Default::default(),
        engines: Engines::new(&coordinator.settings),
        spots: Spots::new(&coordinator.settings),
    });
    let router = router(&app);
    let address_file = coordinator.folder.path.join(ADDRESS_FILE);
    // A full disk should not keep the server down.
    drop(std::fs::write(
        &address_file,
        format!("{}\n", listener.local_addr()?),
    ));
    let mut chores = JoinSet::new();
    coordinator.start_chores(&mut chores);
    chores.spawn({
        let app = Arc::clone(&app);
        async move { app.guard.forget_the_quiet().await }
    });
    let stop = async {
        shutdown.await;
        coordinator.close();
    };
    connections::accept(listener, app, router, stop).await;
    chores.shutdown().await;
    drop(std::fs::remove_file(address_file));
    coordinator.blocking(Coordinator::commit).await
}

fn router(app: &Arc<App>) -> Router {
    let no_method = async || {
        let detail = "this route does not take that method";
        Problem::new(StatusCode::METHOD_NOT_ALLOWED, detail)
    };
    let no_route = async || {
        let detail = "there is no such route; see /api/v1/openapi.json";
        Problem::new(StatusCode::NOT_FOUND, detail)
    };
    let reads = vec![
        positions::routes(),
        lookups::routes(),
        explorer::routes(),
        requests::public_routes(),
        feed::routes(),
        progress::routes(),
        orders::public_routes(),
        targets::public_routes(),
        campaigns::public_routes(),
    ];
    let others = vec![
        requests::asking_routes(),
        games::routes(),
        decision::routes(),
        records::routes(),
        trees::routes(),
        operator::routes::routes(app),
    ];
    let merged = |routes: Vec<Routes>| routes.into_iter().fold(Routes::new(), Routes::merge);
    let (reads, mut described) = merged(reads).split_for_parts();
    let (others, more) = merged(others).split_for_parts();
    described.merge(more);
    let is_private = app.coordinator.settings.is_private;
    // Before the CORS layer, which has to see the preflight requests that end there.
    let mut reads = (reads.merge(openapi::route(described))).method_not_allowed_fallback(no_method);
    if !is_private {
        reads = reads.layer(sharing::cors());
    }
    let others = others.merge(workers::routes()).merge(folder::routes());
    let mut all = (reads.merge(pages::routes()))
        .layer(middleware::from_fn(sharing::tag))
        .merge(others.route_layer(middleware::from_fn(sites::only_own_pages)))
        .fallback(no_route)
        .method_not_allowed_fallback(no_method);
    if is_private {
        all = all.layer(middleware::from_fn(sites::only_this_machine));
    }
    all.with_state(Arc::clone(app))
}
