//! Reads a request's body within limits on its size, its pace and the memory of all bodies together.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::http::StatusCode;
use http_body_util::BodyExt;
use serde::Serialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Deserialize, DeserializeOwned, Deserializer, MapAccess, Visitor};
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::{Instant, timeout_at};

use super::app::App;
use super::guard::{Client, Pass};
use super::problem::Problem;

const MAX_JSON_BYTES: usize = 64 << 10;
/// Each such period has to bring so many bytes and a part of those before, or the end.
const PERIOD: Duration = Duration::from_secs(10);
const MIN_BYTES_PER_PERIOD: usize = 16 << 10;
const MIN_GROWTH_DIVISOR: usize = 100;
/// Of larger bodies one address has only a few at once.
const LARGE_BYTES: usize = 1 << 20;
/// A body of up to this size takes nothing from the common memory, and is never refused for want of it.
const SMALL_BYTES: usize = 32 << 10;

/// What a body has taken of the common memory.
pub struct Share {
    app: Arc<App>,
    client: Client,
    as_large: Option<Pass<Client>>,
    taken: Option<OwnedSemaphorePermit>,
}

impl Share {
    pub fn of(app: &Arc<App>, client: Client) -> Share {
        Share {
            app: Arc::clone(app),
            client,
            as_large: None,
            taken: None,
        }
    }

    /// Memory is taken as the bytes come, since to announce a large body costs a client nothing.
    fn grow_to(&mut self, bytes: usize) -> Result<(), Problem> {
        let guard = &self.app.guard;
        if bytes > LARGE_BYTES && self.as_large.is_none() {
            self.as_large = Some(
                guard
                    .large_reports
                    .enter(self.client.if_remote(), "large reports")?,
            );
        }
        let held = self
            .taken
            .as_ref()
            .map_or(0, OwnedSemaphorePermit::num_permits);
        let missing = bytes.saturating_sub(SMALL_BYTES).div_ceil(1 << 10) - held;
        let more = Arc::clone(&guard.report_kilobytes).try_acquire_many_owned(missing as u32);
        let more = more.map_err(|_| Problem::busy("too many large reports are being handled"))?;
        match &mut self.taken {
            Some(taken) => taken.merge(more),
            None => self.taken = Some(more),
        }
        Ok(())
    }
}

/// `what` names what it should be, with its article.
pub async fn json<T: DeserializeOwned>(body: Body, what: &str) -> Result<T, Problem> {
    parse(&read(body, MAX_JSON_BYTES, None).await?, what)
}

pub fn parse<T: DeserializeOwned>(bytes: &[u8], what: &str) -> Result<T, Problem> {
    let Object(value) = serde_json::from_slice(bytes)
        .map_err(|cause| Problem::bad_request(format!("the body is not {what}: {cause}")))?;
    Ok(value)
}

/// A struct that has to come as a JSON object. Serde would also take a list of its fields' values.
#[derive(Default, Serialize)]
pub struct Object<T>(pub T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Object<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Object<T>, D::Error> {
        struct Fields<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de>> Visitor<'de> for Fields<T> {
            type Value = T;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a map")
            }

            fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<T, A::Error> {
                T::deserialize(MapAccessDeserializer::new(fields))
            }
        }
        input.deserialize_map(Fields(PhantomData)).map(Object)
    }
}

pub async fn read(
    mut body: Body,
    limit: usize,
    mut share: Option<&mut Share>,
) -> Result<Vec<u8>, Problem> {
    let too_large = || {
        Problem::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            format!("the body is larger than {limit} bytes"),
        )
    };
    let too_slow = |_| Problem::new(StatusCode::REQUEST_TIMEOUT, "the body comes too slowly");
    if body.size_hint().lower() > limit as u64 {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    let (mut deadline, mut due) = (Instant::now() + PERIOD, MIN_BYTES_PER_PERIOD);
    while let Some(frame) = timeout_at(deadline, body.frame()).await.map_err(too_slow)? {
        let frame =
            frame.map_err(|_| Problem::bad_request("the body is cut short or malformed"))?;
        let data = frame.into_data().unwrap_or_default();
        let length = bytes.len() + data.len();
        if length > limit {
            return Err(too_large());
        }
        share
            .as_mut()
            .map_or(Ok(()), |share| share.grow_to(length))?;
        bytes.extend_from_slice(&data);
        if length >= due {
            (deadline, due) = (
                Instant::now() + PERIOD,
                length + MIN_BYTES_PER_PERIOD.max(length / MIN_GROWTH_DIVISOR),
            );
        }
    }
    Ok(bytes)
}
