//! Accepts connections, and ends those that are too many or too slow. `axum::serve` does neither.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use axum::Router;
use axum::http::{Request, StatusCode};
use axum::response::{IntoResponse, Response};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, watch};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_io_timeout::TimeoutStream;
use tower_service::Service;
use tracing::warn;

use super::app::App;
use super::guard::{Client, MAX_FAREWELLS};
use super::problem::{Problem, is_passing};

/// For a request's head, counted from the opening of the connection or from the last answer.
const HEADER_TIME: Duration = Duration::from_secs(10);
const MAX_HEAD_BYTES: usize = 32 << 10;
/// For a client that takes nothing of its answer.
const WRITE_TIME: Duration = Duration::from_secs(30);
/// Closing on bytes that were not read resets the connection, and the client would miss its answer.
const LINGER: Duration = Duration::from_secs(2);
/// How long open requests may take to end once the coordinator is stopping.
const GRACE: Duration = Duration::from_secs(1);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_millis(100);

pub async fn accept(
    listener: TcpListener,
    app: Arc<App>,
    router: Router,
    stop: impl Future<Output = ()>,
) {
    let (mut stop, stopping) = (pin!(stop), watch::Sender::new(()));
    let farewells = Arc::new(Semaphore::new(MAX_FAREWELLS));
    let mut open = JoinSet::new();
    loop {
        let accepted = tokio::select! {
            () = &mut stop => break,
            Some(_) = open.join_next() => continue,
            accepted = listener.accept() => accepted,
        };
        let (stream, peer) = match accepted {
            Ok((stream, peer)) => (stream, Client::at(peer.ip())),
            Err(cause) => {
                warn!("cannot accept a connection: {cause}");
                sleep(PAUSE_AFTER_FAILURE).await;
                continue;
            }
        };
        let own_limit = peer
            .if_remote()
            .filter(|_| !app.coordinator.settings.is_behind_proxy);
        match app.guard.connections.enter(own_limit, "connections") {
            Ok(pass) => {
                let (app, router, stopping) =
                    (Arc::clone(&app), router.clone(), stopping.subscribe());
                open.spawn(async move {
                    converse(stream, peer, &app, router, stopping).await;
                    drop(pass);
                });
            }
            Err(problem) => {
                app.guard.refused.fetch_add(1, Relaxed);
                if let Ok(place) = Arc::clone(&farewells).try_acquire_owned() {
                    open.spawn(async move {
                        close(stream, Some(problem)).await;
                        drop(place);
                    });
                }
            }
        }
    }
    drop((listener, stopping));
    drop(timeout(GRACE, async { while open.join_next().await.is_some() {} }).await);
    open.shutdown().await;
}

async fn converse(
    mut stream: TcpStream,
    peer: Client,
    app: &App,
    router: Router,
    mut stopping: watch::Receiver<()>,
) {
    // Nagle's algorithm would add tens of milliseconds to every job. Without it all still works.
    drop(stream.set_nodelay(true));
    let ended = {
        let mut timed = TimeoutStream::new(&mut stream);
        timed.set_write_timeout(Some(WRITE_TIME));
        let service = service_fn(|request| answer(app, peer, router.clone(), request));
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(HEADER_TIME)
            .max_header_size(MAX_HEAD_BYTES)
            .max_buf_size(MAX_HEAD_BYTES)
            .serve_connection(TokioIo::new(Box::pin(timed)), service);
        let mut connection = pin!(connection);
        tokio::select! {
            ended = &mut connection => ended,
            _ = stopping.changed() => {
                connection.as_mut().graceful_shutdown();
                return drop(connection.await);
            }
        }
    };
    let is_late = ended.is_err_and(|error| error.is_timeout());
    let late = || {
        Problem::new(
            StatusCode::REQUEST_TIMEOUT,
            format!("no request came within {HEADER_TIME:?}"),
        )
    };
    close(stream, is_late.then(late)).await;
}

async fn answer(
    app: &App,
    peer: Client,
    mut router: Router,
    mut request: Request<Incoming>,
) -> Result<Response, Infallible> {
    let is_behind_proxy = app.coordinator.settings.is_behind_proxy;
    let forwarded = is_behind_proxy.then(|| Client::behind_proxy(request.headers()));
    let client = forwarded.flatten().unwrap_or(peer);
    request.extensions_mut().insert(client);
    let response = match app.guard.count_request(client) {
        Ok(()) => router.call(request).await?,
        Err(problem) => problem.into_response(),
    };
    if is_passing(response.status()) || response.status() == StatusCode::PAYLOAD_TOO_LARGE {
        app.guard.refused.fetch_add(1, Relaxed);
    }
    Ok(response)
}

async fn close(mut stream: TcpStream, problem: Option<Problem>) {
    let linger = async {
        if let Some(problem) = problem {
            stream.write_all(problem.to_http().as_bytes()).await?;
        }
        // It fails where the connection has ended in good order, and the rest is still worth doing.
        drop(stream.shutdown().await);
        tokio::io::copy(&mut stream, &mut tokio::io::sink()).await
    };
    drop(timeout(LINGER, linger).await);
}
