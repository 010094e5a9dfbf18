//! Reads a body within a limit, and takes a JSON object apart one level at a time.
//!
//! Values stay as their source text until a handler asks for a type. So numbers keep their
//! spelling, and no depth of nesting can exhaust the stack.

use std::time::Duration;

use axum::body::HttpBody;
use bytes::Bytes;
use futures::StreamExt;
use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::time::{Instant, timeout_at};

use super::budget::{SMALL_BODY_BYTES, Share, no_room};
use crate::error::{Error, Result, require, shown};
use crate::raw_json::{self, RawJson};

/// A client that is cut off while it sends never reads the refusal, so this much is read and dropped.
const MAX_DRAINED_BYTES: usize = 64 << 20;
const READ_TIME: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub enum Body {
    Whole(Bytes),
    TooLarge { limit: usize },
    Unreadable,
}

/// A key that comes twice keeps its first place and its last value.
#[derive(Default, Deserialize)]
#[serde(transparent)]
pub struct Object(pub IndexMap<String, RawJson>);

impl Body {
    /// A large body is kept only once `reserve` has found room for that many bytes. Without room, it is refused.
    pub(super) async fn read<F: Future<Output = Option<Share>>>(
        body: axum::body::Body,
        limit: usize,
        reserve: impl Fn(usize) -> F,
    ) -> Result<(Self, Option<Share>)> {
        let announced = body.size_hint().exact().map(|bytes| bytes.try_into().unwrap_or(usize::MAX));
        let (mut chunks, deadline) = (body.into_data_stream(), Instant::now() + READ_TIME);
        let (mut kept, mut length, mut share, mut room) = (Vec::new(), 0, None, SMALL_BODY_BYTES);
        let is_whole = loop {
            let chunk = match timeout_at(deadline, chunks.next()).await {
                Ok(Some(Ok(chunk))) if length <= limit + MAX_DRAINED_BYTES => chunk,
                end => break matches!(end, Ok(None)),
            };
            length += chunk.len();
            if length.max(announced.unwrap_or(0)) > limit {
                (kept, share) = (Vec::new(), None);
                continue;
            }
            if length > room {
                // A body of unknown length gets its room in steps.
                room = announced.unwrap_or(limit.min(4 * length));
                drop(share.take());
                share = reserve(room).await;
                if share.is_none() {
                    let drain = chunks.take_while(|chunk| std::future::ready(chunk.is_ok())).count();
                    tokio::spawn(timeout_at(deadline, drain));
                    return Err(no_room());
                }
            }
            kept.extend_from_slice(&chunk);
        };
        let body = match is_whole {
            _ if length > limit => Self::TooLarge { limit },
            true => Self::Whole(kept.into()),
            false => Self::Unreadable,
        };
        Ok((body, share))
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Whole(bytes) if bytes.is_empty())
    }

    pub fn bytes(&self) -> Result<&[u8]> {
        match self {
            Self::Whole(bytes) => Ok(bytes),
            Self::TooLarge { limit } => Err(Error::bad_request(format!("the body is larger than {limit} bytes"))),
            Self::Unreadable => Err(Error::bad_request("the body could not be read")),
        }
    }

    /// For a route that has no use for a large body, which would take long to parse.
    pub fn small_object(&self) -> Result<Object> {
        let is_small = self.bytes()?.len() <= SMALL_BODY_BYTES;
        require(is_small, || format!("the body is larger than {SMALL_BODY_BYTES} bytes")).and_then(|()| self.object())
    }

    pub fn object(&self) -> Result<Object> {
        raw_json::from_slice(self.bytes()?).map_err(|_| Error::bad_request("the body must be a JSON object, in UTF-8"))
    }
}

impl Object {
    /// A `null` counts as left out.
    pub fn optional<T: DeserializeOwned>(&self, name: &str, expected: &str) -> Result<Option<T>> {
        Ok(self.given(name, expected)?.flatten())
    }

    /// A `null` has to fit `T` like any other value.
    pub fn given<T: DeserializeOwned>(&self, name: &str, expected: &str) -> Result<Option<T>> {
        self.0
            .get(name)
            .map(|raw| raw.parse().ok_or_else(|| Error::bad_request(format!("`{name}` must be {expected}"))))
            .transpose()
    }

    pub fn required<T: DeserializeOwned>(&self, name: &str, expected: &str) -> Result<T> {
        self.given(name, expected)?
            .ok_or_else(|| Error::bad_request(format!("`{name}` is required, and must be {expected}")))
    }

    /// Like [`Self::given`] for a string that names a variant, or `null`. Plain serde would also
    /// take an object with that one key.
    pub fn word<T: DeserializeOwned>(&self, name: &str, expected: &str) -> Result<Option<Option<T>>> {
        self.given::<Option<String>>(name, expected)?;
        self.given(name, expected)
    }

    pub fn required_word<T: DeserializeOwned>(&self, name: &str, expected: &str) -> Result<T> {
        self.required::<String>(name, expected)?;
        self.required(name, expected)
    }

    pub fn flag(&self, name: &str) -> Result<bool> {
        Ok(self.given(name, "true or false")?.unwrap_or(false))
    }

    pub fn unknown_key(&self, known: &[&str]) -> Option<&str> {
        self.0.keys().map(String::as_str).find(|name| !known.contains(name))
    }

    pub fn allow_only(&self, known: &[&str]) -> Result {
        let unknown_key = self.unknown_key(known);
        require(unknown_key.is_none(), || {
            format!("this route takes no field {}", shown(unknown_key.unwrap_or_default()))
        })
    }
}
