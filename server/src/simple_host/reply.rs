//! Answers and errors.

use std::time::Duration;

use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, ETAG};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde_json::json;

use super::dialect::Request;
use crate::error::{Error, Result};
pub use crate::platform::rfc_3339 as time;
use crate::web::Json;

pub const PROVIDERS_PATH: &str = "/v1/auth/oauth/providers";
const SIGN_IN_CODE: &str = "visitor_auth_required";

pub fn ok(body: impl Serialize) -> Result<Response> {
    Ok(with_status(StatusCode::OK, body))
}

/// Most answers depend on who asks, so no shared cache may keep one.
pub fn with_status(status: StatusCode, body: impl Serialize) -> Response {
    (status, [(CACHE_CONTROL, "private, no-cache")], Json(body)).into_response()
}

pub fn tagged(tag: &str, body: impl Serialize) -> Result<Response> {
    Ok(([(ETAG, format!("\"{tag}\""))], ok(body)?).into_response())
}

/// The answer to a caller who has this version already.
pub fn unchanged(request: &Request, tag: &str) -> Option<Response> {
    let is_known = request.knows_tag(tag);
    is_known.then(|| (StatusCode::NOT_MODIFIED, [(ETAG, format!("\"{tag}\""))]).into_response())
}

/// For what is missing or hidden within a site. [`Error::NotFound`] is for the site itself.
pub fn not_found() -> Error {
    Error::refused(404, "not_found", "not found")
}

pub fn sign_in_required() -> Error {
    Error::refused(401, SIGN_IN_CODE, "sign-in required to write")
}

pub fn foreign_page() -> Error {
    Error::refused(403, "origin_not_allowed", "a page of another address may not send this")
}

pub fn csrf_required() -> Error {
    Error::refused(403, "csrf_required", "missing CSRF header")
}

pub fn too_large() -> Error {
    Error::refused(413, "item_too_large", "item too large")
}

pub fn rate_limited(wait: Duration) -> Error {
    Error::refused(429, "rate_limited", "rate limit exceeded, slow down")
        .with(|refusal| refusal.retry_after = Some(wait))
}

pub fn wrong_kind(reason: &str) -> Error {
    Error::refused(409, "wrong_kind", reason)
}

pub fn personal_data() -> Error {
    Error::refused(403, "personal_data", "a Personal record is for its own visitor alone")
}

pub fn refusal(error: Error) -> Response {
    let refusal = match error {
        Error::Refused(refusal) => refusal,
        Error::NotFound => return with_status(StatusCode::NOT_FOUND, json!({"error": "site not found"})),
        _ => return refusal(Error::refused(500, "internal", "the operation failed; try again in a few seconds")),
    };
    let retry_after = refusal.retry_header();
    let mut body = json!({"error": refusal.reason, "code": refusal.code});
    if refusal.code == SIGN_IN_CODE {
        (body["sign_in"], body["retry"]) = (PROVIDERS_PATH.into(), true.into());
    }
    if let Some((name, value)) = refusal.extra {
        body[name] = value;
    }
    let status = StatusCode::from_u16(refusal.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    (retry_after, with_status(status, body)).into_response()
}
