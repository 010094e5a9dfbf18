//! Answers and errors.

use std::time::Duration;

use axum::http::StatusCode;
use axum::http::header::CACHE_CONTROL;
use axum::response::{IntoResponse, Response};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::error::{Error, Result};
pub use crate::platform::rfc_3339 as time;
use crate::raw_json::RawJson;
use crate::web::Json;

/// A JSON answer, which a write builds before its commit so that it can be stored for a replay.
#[derive(Clone, Serialize, Deserialize)]
pub struct Answer {
    pub status: u16,
    pub body: RawJson,
}

#[derive(Serialize)]
pub struct Page<T> {
    data: Vec<T>,
    has_more: bool,
    cursor: Option<String>,
}

impl Answer {
    pub fn data(status: u16, data: impl Serialize) -> Self {
        Self::bare(status, IndexMap::from([("data", data)]))
    }

    pub fn bare(status: u16, body: impl Serialize) -> Self {
        Self { status, body: RawJson::of(&body) }
    }
}

impl IntoResponse for Answer {
    /// Most answers depend on who asks, and some hold a secret, so no cache may keep one.
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        (status, [(CACHE_CONTROL, "no-store")], Json(self.body)).into_response()
    }
}

pub fn ok(data: impl Serialize) -> Result<Response> {
    Ok(Answer::data(200, data).into_response())
}

pub fn page<T: Serialize>(data: Vec<T>, cursor: Option<String>) -> Result<Response> {
    Ok(Answer::bare(200, Page { data, has_more: cursor.is_some(), cursor }).into_response())
}

pub fn invalid_query(message: impl Into<String>) -> Error {
    Error::refused(400, "invalid_query", message)
}

pub fn invalid_cursor() -> Error {
    Error::refused(400, "invalid_cursor", "the cursor is not from this list, with this filter and this sort")
}

pub fn invalid_definition(message: impl Into<String>) -> Error {
    Error::refused(400, "invalid_definition", message)
}

/// Each fault is a field and the constraint that it breaks.
pub fn validation_failed(faults: &[(&str, &str)]) -> Error {
    let fields: Value =
        faults.iter().map(|(field, constraint)| json!({"field": field, "constraint": constraint})).collect();
    Error::refused(400, "validation_failed", "some fields are not valid")
        .with(|refusal| refusal.extra = Some(("fields", fields)))
}

pub fn unauthenticated() -> Error {
    Error::refused(401, "unauthenticated", "this needs a signed-in visitor")
}

pub fn forbidden(message: &str) -> Error {
    Error::refused(403, "forbidden", message)
}

pub fn needs_secret_key() -> Error {
    forbidden("this needs the secret key")
}

pub fn referenced(message: impl Into<String>) -> Error {
    Error::refused(409, "referenced", message)
}

pub fn rate_limited(message: &str, wait_ms: u64) -> Error {
    Error::refused(429, "rate_limited", message)
        .with(|refusal| refusal.retry_after = Some(Duration::from_millis(wait_ms)))
}

/// An answer and not an [`Error`], because a record may nest deeper than an error's details can.
pub fn version_conflict(record: Option<RawJson>) -> Result<Response> {
    let texts = [("code", "version_conflict"), ("message", "the record is no longer at that version")];
    let error: IndexMap<_, _> = (texts.into_iter().map(|(key, text)| (key, RawJson::of(&text))))
        .chain(record.map(|record| ("record", record)))
        .collect();
    Ok(Answer::bare(409, IndexMap::from([("error", error)])).into_response())
}

pub fn refusal(error: Error) -> Response {
    let refusal = match error {
        Error::Refused(refusal) => refusal,
        Error::NotFound => return refusal(Error::refused(404, "not_found", "not found")),
        _ => return refusal(Error::refused(500, "internal", "the operation failed; try again in a few seconds")),
    };
    let retry_after = refusal.retry_header();
    let mut error = json!({"code": refusal.code, "message": refusal.reason});
    if let Some((name, value)) = refusal.extra {
        error[name] = value;
    }
    (retry_after, Answer::bare(refusal.status, json!({"error": error}))).into_response()
}
