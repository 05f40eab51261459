//! What lets other sites and caches use the public reads: CORS and ETags.

use std::time::Duration;

use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::http::header::{self, HeaderValue};
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use tower_http::cors::{Any, CorsLayer};

use super::problem::Problem;

const PREFLIGHT_LIFE: Duration = Duration::from_secs(7200);
const TAG_DIGITS: usize = 32;

pub fn cors() -> CorsLayer {
    CorsLayer::new()
        .allow_origin(Any)
        .allow_methods([Method::GET, Method::POST])
        .allow_headers([header::CONTENT_TYPE, header::IF_NONE_MATCH])
        .expose_headers([header::ETAG, header::RETRY_AFTER])
        .max_age(PREFLIGHT_LIFE)
        // Every origin gets the same answer.
        .vary([])
}

/// Tags each answer by its bytes, and leaves out those that the client has.
pub async fn tag(mut request: Request, next: Next) -> Result<Response, Problem> {
    let is_read = matches!(*request.method(), Method::GET | Method::HEAD);
    let known = request.headers_mut().remove(header::IF_NONE_MATCH);
    let response = next.run(request).await;
    if !is_read || response.status() != StatusCode::OK {
        return Ok(response);
    }
    let (mut parts, body) = response.into_parts();
    let body = to_bytes(body, usize::MAX).await.map_err(Problem::busy)?;
    let tag = format!("\"{}\"", &blake3::hash(&body).to_hex()[..TAG_DIGITS]);
    // The tag may come back weakened by a proxy, or in a list.
    let known = known.as_ref().and_then(|known| known.to_str().ok());
    let is_known = known.is_some_and(|known| known == "*" || known.contains(&tag));
    let tag = HeaderValue::try_from(tag).expect("it is ASCII");
    parts.headers.extend([
        (header::ETAG, tag),
        (header::CACHE_CONTROL, HeaderValue::from_static("no-cache")),
        (
            header::X_CONTENT_TYPE_OPTIONS,
            HeaderValue::from_static("nosniff"),
        ),
    ]);
    Ok(match is_known {
        true => (StatusCode::NOT_MODIFIED, parts.headers).into_response(),
        false => Response::from_parts(parts, Body::from(body)),
    })
}
