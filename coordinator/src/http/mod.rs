//! The routes. Handlers only translate; the coordinator does the work.

mod body;
mod connections;
mod engine;
mod games;
mod guard;
mod metrics;
mod openapi;
mod operator;
mod pages;
mod position_body;
mod position_name;
mod positions;
mod problem;
mod public;
mod records;
mod sharing;
mod sites;
mod snapshot;
mod steering;
mod study;
mod targets;
mod workers;

use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use axum::{Router, middleware};
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use utoipa_axum::router::OpenApiRouter;

use self::guard::Guard;
use self::problem::Problem;
use crate::{Coordinator, Error, Tokens};

/// In the data folder, so that the operator's commands find its server.
#[doc(hidden)]
pub const ADDRESS_FILE: &str = "address";

struct App {
    coordinator: Arc<Coordinator>,
    tokens: Tokens,
    guard: Guard,
    lookups: positions::Lookups,
    snapshots: public::Snapshots,
    engines: engine::Bench,
}

type Shared = State<Arc<App>>;
/// Routes that describe themselves in the OpenAPI document.
type Routes = OpenApiRouter<Arc<App>>;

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
        lookups: Default::default(),
        snapshots: Default::default(),
        engines: engine::Bench::new(&coordinator.settings),
    });
    let router = router(&app);
    let address_file = coordinator.folder.path.join(ADDRESS_FILE);
    // A full disk should not keep the server down.
    drop(std::fs::write(
        &address_file,
        format!("{}\n", listener.local_addr()?),
    ));
    let mut chores = JoinSet::new();
    chores.spawn(Arc::clone(&coordinator).watch_leases());
    chores.spawn(Arc::clone(&coordinator).watch_disk());
    chores.spawn(Arc::clone(&coordinator).watch_journal());
    chores.spawn(Arc::clone(&coordinator).watch_far_frames());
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
    let reads = [
        positions::routes(),
        study::routes(),
        public::routes(),
        steering::public_routes().merge(targets::public_routes()),
    ];
    let others = [
        games::routes(),
        engine::routes(),
        records::routes(),
        operator::routes(app),
    ];
    let merged = |routes: [Routes; 4]| routes.into_iter().fold(Routes::new(), Routes::merge);
    let (reads, mut described) = merged(reads).split_for_parts();
    let (others, more) = merged(others).split_for_parts();
    described.merge(more);
    let is_private = app.coordinator.settings.is_private;
    // Before the CORS layer, which has to see the preflight requests that end there.
    let mut reads = (reads.merge(openapi::route(described))).method_not_allowed_fallback(no_method);
    if !is_private {
        reads = reads.layer(sharing::cors());
    }
    let others = others.merge(workers::routes());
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

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers
        .get(header::AUTHORIZATION)?
        .to_str()
        .ok()?
        .split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}
