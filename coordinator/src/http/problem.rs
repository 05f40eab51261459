//! Errors as `application/problem+json`. Every failure gets its status here.

use std::time::Duration;

use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use five_protocol::DecodeError;
use serde::Serialize;
use tracing::error;
use utoipa::ToSchema;

use crate::error::Error;

pub const CONTENT_TYPE: &str = "application/problem+json";
/// For a refusal whose end is not known.
const DEFAULT_WAIT: Duration = Duration::from_secs(2);

pub struct Problem {
    status: StatusCode,
    detail: String,
    wait: Duration,
}

/// An error, as in RFC 9457.
#[derive(Serialize, ToSchema)]
#[schema(as = Problem)]
pub struct ProblemBody<'a> {
    r#type: &'a str,
    title: &'a str,
    status: u16,
    /// The cause, for people.
    detail: &'a str,
}

impl Problem {
    pub fn new(status: StatusCode, detail: impl ToString) -> Problem {
        Problem {
            status,
            detail: detail.to_string(),
            wait: DEFAULT_WAIT,
        }
    }

    pub fn too_many(detail: impl ToString, wait: Duration) -> Problem {
        Problem {
            wait,
            ..Problem::new(StatusCode::TOO_MANY_REQUESTS, detail)
        }
    }

    pub fn busy(detail: impl ToString) -> Problem {
        Problem::new(StatusCode::SERVICE_UNAVAILABLE, detail)
    }

    /// A whole answer, for a connection that has no request to answer.
    pub fn to_http(&self) -> String {
        let (status, wait, body) = (self.status, self.wait_seconds(), self.body());
        format!(
            "HTTP/1.1 {status}\r\ncontent-type: {CONTENT_TYPE}\r\nretry-after: {wait}\r\n\
             connection: close\r\ncontent-length: {}\r\n\r\n{body}",
            body.len()
        )
    }

    fn wait_seconds(&self) -> u64 {
        self.wait.as_secs_f64().ceil().max(1.0) as u64
    }

    fn body(&self) -> String {
        let body = ProblemBody {
            r#type: "about:blank",
            title: self.status.canonical_reason().unwrap_or_default(),
            status: self.status.as_u16(),
            detail: &self.detail,
        };
        serde_json::to_string(&body).expect("it is plain data")
    }

    pub fn detail(&self) -> &str {
        &self.detail
    }

    pub fn refused(detail: impl ToString) -> Problem {
        Problem::new(StatusCode::UNPROCESSABLE_ENTITY, detail)
    }

    pub fn bad_request(detail: impl ToString) -> Problem {
        Problem::new(StatusCode::BAD_REQUEST, detail)
    }
}

/// Whether the same request may succeed later.
pub fn is_passing(status: StatusCode) -> bool {
    matches!(
        status,
        StatusCode::REQUEST_TIMEOUT
            | StatusCode::TOO_MANY_REQUESTS
            | StatusCode::SERVICE_UNAVAILABLE
    )
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let retry = is_passing(self.status).then(|| [(header::RETRY_AFTER, self.wait_seconds())]);
        let challenge = (self.status == StatusCode::UNAUTHORIZED)
            .then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        (
            self.status,
            [(header::CONTENT_TYPE, CONTENT_TYPE)],
            challenge,
            retry,
            self.body(),
        )
            .into_response()
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Problem {
        match error {
            Error::Refused(_) => Problem::refused(error),
            Error::Stranger => Problem::new(StatusCode::UNAUTHORIZED, error),
            Error::Barred => Problem::new(StatusCode::FORBIDDEN, error),
            Error::Throttled(wait) => Problem::too_many(error, wait),
            Error::Unavailable(_) => Problem::busy(error),
            _ => {
                error!("{error}");
                Problem::new(
                    StatusCode::INTERNAL_SERVER_ERROR,
                    "the coordinator failed; its log has the cause",
                )
            }
        }
    }
}

impl From<DecodeError> for Problem {
    fn from(error: DecodeError) -> Problem {
        match error {
            DecodeError::Version(_) => Problem::new(StatusCode::UPGRADE_REQUIRED, error),
            _ => Problem::bad_request(error),
        }
    }
}

impl From<PathRejection> for Problem {
    fn from(rejection: PathRejection) -> Problem {
        Problem::new(rejection.status(), rejection.body_text())
    }
}

impl From<QueryRejection> for Problem {
    fn from(rejection: QueryRejection) -> Problem {
        Problem::new(rejection.status(), rejection.body_text())
    }
}
