//! The routes that workers use, in the frames of `five_protocol`.

use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{DefaultBodyLimit, State};
use axum::routing::post;
use five_protocol::{
    HEARTBEAT_PATH, LEASE_PATH, LeaseReply, MAX_MESSAGE_BYTES, REPORT_PATH, decode, encode,
};

use super::Problem;
use crate::Coordinator;

const MAX_SMALL_MESSAGE_BYTES: usize = 4096;

type Body = Result<Bytes, BytesRejection>;

pub fn routes() -> Router<Arc<Coordinator>> {
    Router::new()
        .route(LEASE_PATH, post(lease))
        .route(HEARTBEAT_PATH, post(heartbeat))
        .layer(DefaultBodyLimit::max(MAX_SMALL_MESSAGE_BYTES))
        .route(
            REPORT_PATH,
            post(report).layer(DefaultBodyLimit::max(MAX_MESSAGE_BYTES)),
        )
}

async fn lease(
    State(coordinator): State<Arc<Coordinator>>,
    body: Body,
) -> Result<Vec<u8>, Problem> {
    let job = coordinator.lease(decode(&body?)?).await?;
    Ok(encode(&LeaseReply { job }))
}

async fn heartbeat(
    State(coordinator): State<Arc<Coordinator>>,
    body: Body,
) -> Result<Vec<u8>, Problem> {
    Ok(encode(&coordinator.heartbeat(decode(&body?)?).await))
}

async fn report(
    State(coordinator): State<Arc<Coordinator>>,
    body: Body,
) -> Result<Vec<u8>, Problem> {
    Ok(encode(&coordinator.report(decode(&body?)?).await?))
}
