//! The routes. Handlers only translate; the coordinator does the work.

mod metrics;
mod operator;
mod page;
mod problem;
mod public;
mod workers;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::StatusCode;
use axum::serve::ListenerExt;
use tokio::net::TcpListener;
use tokio::sync::oneshot;

use self::problem::Problem;
use crate::{Coordinator, Error, OperatorToken};

/// How long open requests may take to end once the coordinator is stopping.
const GRACE: Duration = Duration::from_secs(1);

/// Serves until `shutdown` completes, then saves. Without a token, operator routes refuse everyone.
pub async fn serve(
    coordinator: Arc<Coordinator>,
    listener: TcpListener,
    token: Option<OperatorToken>,
    shutdown: impl Future<Output = ()>,
) -> Result<(), Error> {
    let router = Router::new()
        .merge(public::routes())
        .merge(operator::routes(token))
        .merge(workers::routes())
        .fallback(async || {
            Problem::new(
                StatusCode::NOT_FOUND,
                "there is no such route; see /api/v1/openapi.json",
            )
        })
        .method_not_allowed_fallback(async || {
            Problem::new(
                StatusCode::METHOD_NOT_ALLOWED,
                "this route does not take that method",
            )
        })
        .with_state(Arc::clone(&coordinator));
    // Nagle's algorithm would add tens of milliseconds to every job. Without it all still works.
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    let (stop, stopped) = oneshot::channel::<()>();
    let server =
        axum::serve(listener, router).with_graceful_shutdown(async { drop(stopped.await) });
    let mut server = tokio::spawn(server.into_future());
    shutdown.await;
    coordinator.close();
    drop(stop);
    if tokio::time::timeout(GRACE, &mut server).await.is_err() {
        server.abort();
    }
    coordinator.blocking(Coordinator::commit).await
}
