//! Reading a coordinator's answers.

use anyhow::Result;
use five_coordinator::{refusal, send};
use reqwest::blocking::{RequestBuilder, Response};
use serde_json::Value;

pub fn succeed(request: RequestBuilder) -> Result<Response> {
    let response = send(request)?;
    match response.status().is_success() {
        true => Ok(response),
        false => Err(refusal(response)),
    }
}

/// It comes from the network, and must not forge a line.
pub fn text(value: &Value) -> String {
    five_files::printable(value.as_str().unwrap_or_default())
}
