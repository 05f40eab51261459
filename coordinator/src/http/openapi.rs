//! The OpenAPI document: what the handlers say of themselves, and what holds for them all.

use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::http::header;
use axum::routing::get;
use serde_json::{Value, json};
use utoipa::openapi::{Info, OpenApi};
use utoipa::{PartialSchema, ToSchema};

use super::app::App;
use super::problem::{CONTENT_TYPE, ProblemBody};

const DESCRIPTION: &str = "Proved results of five in a row. Workers have a binary protocol of their \
    own under /work/. Public reads have ETags, and any site's pages may ask for them.";

/// The bytes of a file.
#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
pub struct Binary(#[expect(dead_code, reason = "only the document uses it")] Vec<u8>);

pub fn route(mut described: OpenApi) -> Router<Arc<App>> {
    described.info = Info::new("five coordinator", "1");
    described.info.description = Some(DESCRIPTION.to_owned());
    let mut document = serde_json::to_value(described).expect("it is plain data");
    document["components"]["schemas"]["Problem"] = json!(ProblemBody::schema());
    document["components"]["securitySchemes"] =
        json!({"operator": {"type": "http", "scheme": "bearer"}});
    for path in values(&mut document["paths"]) {
        for (method, operation) in path.as_object_mut().into_iter().flatten() {
            complete(operation, method == "get");
        }
    }
    let json = [(header::CONTENT_TYPE, "application/json")];
    let text = Bytes::from(document.to_string());
    Router::new().route("/api/v1/openapi.json", get((json, text)))
}

fn values(object: &mut Value) -> impl Iterator<Item = &mut Value> {
    object
        .as_object_mut()
        .into_iter()
        .flat_map(|object| object.values_mut())
}

fn complete(operation: &mut Value, is_read: bool) {
    let is_operators = operation["tags"][0] == "Operator";
    let is_engine = operation["tags"][0] == "Engine";
    let is_shared = !is_operators && (is_read || operation["tags"][0] == "Positions");
    let has_body = operation.get("requestBody").is_some();
    let has_input = has_body || operation.get("parameters").is_some();
    if is_operators {
        operation["security"] = json!([{"operator": []}]);
    }
    let common = [
        (
            is_read && !is_operators,
            "304",
            "The answer has the ETag in If-None-Match",
        ),
        (
            has_input,
            "400",
            "The request is malformed, or a move is illegal",
        ),
        (is_operators, "401", "The token is missing or wrong"),
        (
            !is_shared,
            "403",
            "The request comes from another site's page",
        ),
        (
            is_engine,
            "403",
            "The engine is turned off, or the request comes from another site's page",
        ),
        (
            is_engine,
            "415",
            "The body is not declared as application/json",
        ),
        (has_body, "408", "The body comes too slowly"),
        (
            has_body,
            "413",
            "The body is too large; JSON may have 64 KiB",
        ),
        (
            true,
            "429",
            "Your address asks too much; try again after Retry-After",
        ),
        (
            true,
            "503",
            "The coordinator is busy or stopping; try again after Retry-After",
        ),
    ];
    let responses = &mut operation["responses"];
    for (_, status, description) in common.into_iter().filter(|&(holds, ..)| holds) {
        responses[status] = json!({"description": description});
    }
    for (status, response) in responses.as_object_mut().into_iter().flatten() {
        if status.starts_with(['4', '5']) {
            response["content"] =
                json!({CONTENT_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}});
        }
    }
}
