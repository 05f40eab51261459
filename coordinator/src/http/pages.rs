//! The web pages. A release build has their files in it; a debug build reads them from `web/pages`.

use std::sync::Arc;

use axum::Router;
use axum::http::{StatusCode, Uri, header};
use axum::response::IntoResponse;
use axum::routing::get;

use super::app::App;
use super::problem::Problem;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'";

#[derive(rust_embed::Embed)]
#[folder = "web/pages"]
struct Files;

pub fn routes() -> Router<Arc<App>> {
    let paths = [
        "/",
        "/explore",
        "/atlas",
        "/play",
        "/steer",
        "/api",
        "/assets/{*file}",
    ];
    paths
        .into_iter()
        .fold(Router::new(), |router, path| router.route(path, get(file)))
}

async fn file(uri: Uri) -> Result<impl IntoResponse, Problem> {
    let name = match uri.path().trim_start_matches('/') {
        "" => "progress.html".to_owned(),
        asset if asset.contains('/') => asset.to_owned(),
        page => format!("{page}.html"),
    };
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "application/octet-stream",
    };
    let file = Files::get(&name).filter(|_| !name.contains(".."));
    let file = file.ok_or_else(|| Problem::new(StatusCode::NOT_FOUND, "there is no such file"))?;
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::REFERRER_POLICY, "no-referrer"),
    ];
    Ok((headers, file.data))
}
