//! Keeps other sites' pages out. A browser says where a request comes from, and pages cannot forge that.

use axum::extract::Request;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, Method, StatusCode};
use axum::middleware::Next;
use axum::response::Response;

use super::problem::Problem;

const LOOPBACK_NAMES: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];

/// For routes that no other site has a use for. It does not go by `Host`, which a proxy may change.
pub async fn only_own_pages(request: Request, next: Next) -> Result<Response, Problem> {
    match is_cross_site(request.headers()) {
        true => Err(other_site()),
        false => Ok(next.run(request).await),
    }
}

/// For all routes of a server that is for this machine alone.
pub async fn only_this_machine(request: Request, next: Next) -> Result<Response, Problem> {
    let headers = request.headers();
    // A site can point its own name at 127.0.0.1, and its pages then count as this server's.
    let Some(host) = text(headers, "host").filter(|host| is_loopback(host)) else {
        let detail = "this server is for this machine alone: ask for it as 127.0.0.1 or localhost";
        return Err(Problem::new(StatusCode::FORBIDDEN, detail));
    };
    // Older browsers send only this. Ours may be `null`, since the pages send no referrer.
    let has_other_origin = match text(headers, "origin") {
        Some("null") => text(headers, "sec-fetch-site") != Some("same-origin"),
        Some(origin) => !origin.eq_ignore_ascii_case(&format!("http://{host}")),
        None => false,
    };
    // A link shows the page to the user, and nothing to the site that has the link.
    let is_link =
        request.method() == Method::GET && text(headers, "sec-fetch-dest") == Some("document");
    match has_other_origin || (is_cross_site(headers) && !is_link) {
        true => Err(other_site()),
        false => Ok(next.run(request).await),
    }
}

fn is_loopback(host: &str) -> bool {
    let is_listed = |name: &str| LOOPBACK_NAMES.contains(&name.to_ascii_lowercase().as_str());
    host.parse::<Authority>()
        .is_ok_and(|host| is_listed(host.host()))
}

fn is_cross_site(headers: &HeaderMap) -> bool {
    !matches!(
        text(headers, "sec-fetch-site"),
        None | Some("same-origin" | "none")
    )
}

/// A header that is not text reads as empty, which passes no check.
fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    Some(headers.get(name)?.to_str().unwrap_or_default())
}

fn other_site() -> Problem {
    let detail = "this route takes no requests from other sites' pages";
    Problem::new(StatusCode::FORBIDDEN, detail)
}
