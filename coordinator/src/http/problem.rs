//! Errors as `application/problem+json`. Every failure gets its status here.

use axum::extract::rejection::{BytesRejection, QueryRejection};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use five_protocol::DecodeError;
use serde_json::json;
use tracing::error;

use crate::Error;

pub struct Problem {
    status: StatusCode,
    detail: String,
}

impl Problem {
    pub fn new(status: StatusCode, detail: impl ToString) -> Problem {
        Problem {
            status,
            detail: detail.to_string(),
        }
    }

    pub fn bad_request(detail: impl ToString) -> Problem {
        Problem::new(StatusCode::BAD_REQUEST, detail)
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let body = json!({
            "type": "about:blank",
            "title": self.status.canonical_reason(),
            "status": self.status.as_u16(),
            "detail": self.detail,
        });
        let challenge = (self.status == StatusCode::UNAUTHORIZED)
            .then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        (
            self.status,
            [(header::CONTENT_TYPE, "application/problem+json")],
            challenge,
            body.to_string(),
        )
            .into_response()
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Problem {
        match error {
            Error::Refused(_) => Problem::new(StatusCode::UNPROCESSABLE_ENTITY, error),
            Error::Closing => Problem::new(StatusCode::SERVICE_UNAVAILABLE, error),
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

impl From<BytesRejection> for Problem {
    fn from(rejection: BytesRejection) -> Problem {
        Problem::new(rejection.status(), rejection.body_text())
    }
}

impl From<QueryRejection> for Problem {
    fn from(rejection: QueryRejection) -> Problem {
        Problem::new(rejection.status(), rejection.body_text())
    }
}
