//! Answers, as JSON or as Markdown.

use axum::http::StatusCode;
use axum::http::header::{CONTENT_TYPE, VARY};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde_json::json;

use super::{Request, markdown};
use crate::error::{Error, Result};
use crate::raw_json;

pub struct Reply {
    is_json: bool,
    text: String,
}

#[derive(Serialize)]
struct Envelope<T> {
    ok: bool,
    #[serde(flatten)]
    fields: T,
}

impl Request {
    /// `{"ok": true, ...fields}`, or the page.
    pub fn reply(&self, fields: impl Serialize, page: impl FnOnce() -> String) -> Result<Reply> {
        self.reply_with(
            || {
                raw_json::to_string(&Envelope { ok: true, fields })
                    .map_err(|error| Error::internal("encoding an answer", error))
            },
            page,
        )
    }

    pub fn reply_with(&self, json: impl FnOnce() -> Result<String>, page: impl FnOnce() -> String) -> Result<Reply> {
        Ok(Reply { is_json: self.wants_json, text: if self.wants_json { json()? } else { page() } })
    }
}

impl IntoResponse for Reply {
    fn into_response(self) -> Response {
        let content_type = if self.is_json { "application/json" } else { markdown::CONTENT_TYPE };
        ([(CONTENT_TYPE, content_type), (VARY, "Accept")], self.text).into_response()
    }
}

/// The one place where a 404 is built: from the route's code and the form, and from nothing else.
pub(super) fn error(error: Error, not_found_code: &str, wants_json: bool) -> Response {
    let refusal = if let Error::Refused(refusal) = &error { Some(refusal) } else { None };
    let (status, code, reason) = match (&error, refusal) {
        (_, Some(refusal)) => (refusal.status, refusal.code, refusal.reason.as_str()),
        (Error::NotFound, _) => (404, not_found_code, "Not found."),
        _ => (500, "internal", "The operation failed. Try again in a few seconds."),
    };
    let is_json = wants_json || refusal.is_some_and(|refusal| refusal.always_json);
    let text = if is_json {
        let mut body = json!({"ok": false, "code": code, "reason": reason});
        if let Some((name, value)) = refusal.and_then(|refusal| refusal.extra.as_ref()) {
            body[name] = value.clone();
        }
        body.to_string()
    } else {
        format!("# Request failed ({status})\n\n{reason}\n")
    };
    let retry_after = refusal.and_then(|refusal| refusal.retry_header());
    (StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR), retry_after, Reply { is_json, text })
        .into_response()
}
