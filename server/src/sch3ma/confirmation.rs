//! Changes that take two calls.

use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde_json::json;

use super::MINUTE_MS;
use super::gate::Call;
use super::reply::Answer;
use crate::error::{Error, Result};

const TOKEN_LIFE_MS: u64 = 15 * MINUTE_MS;

/// What the first call says that the second would do.
#[derive(Default, Serialize)]
pub struct Report {
    pub added: Vec<String>,
    pub dropped: Vec<String>,
    pub changed: Vec<String>,
    pub records: u64,
    pub grandfathered: u64,
}

impl Report {
    /// Compares named things. Each has a text that differs where it has changed.
    pub fn between(old: &[(String, String)], new: &[(String, String)]) -> Self {
        let text_in = |things: &[(String, String)], name: &str| {
            things.iter().find(|(other, _)| other == name).map(|(_, text)| text.clone())
        };
        let mut report = Self::default();
        for (name, text) in new {
            match text_in(old, name) {
                None => report.added.push(name.clone()),
                Some(before) if before != *text => report.changed.push(name.clone()),
                Some(_) => {}
            }
        }
        report.dropped = old.iter().map(|(name, _)| name.clone()).filter(|name| text_in(new, name).is_none()).collect();
        report
    }
}

impl Call<'_> {
    /// A token is sealed for the request and for the revision of what it changes, so its own commit ends it.
    fn token_context(&self, revision: &str) -> String {
        format!("sch3ma confirmation {} {revision}", self.request.change_digest())
    }

    /// False for a first call.
    pub fn is_confirmed(&self, revision: &str) -> Result<bool> {
        let Some(token) = self.request.query("_confirm") else { return Ok(false) };
        let opened = self.service.platform.keys.tokens.open_text(&self.token_context(revision), token);
        let expires_ms = opened.and_then(|bytes| bytes.try_into().ok()).map(u64::from_be_bytes);
        let message = "the token is used, expired or for another change; send the request without it for a new one";
        let is_valid = expires_ms.is_some_and(|ms| ms > self.now_ms);
        if is_valid { Ok(true) } else { Err(Error::refused(409, "invalid_confirmation", message)) }
    }

    pub fn ask_to_confirm(&self, revision: &str, report: &Report) -> Result<Response> {
        let (mut report, expires_ms) = (json!(report), self.now_ms + TOKEN_LIFE_MS);
        let sealer = &self.service.platform.keys.tokens;
        report["confirm_token"] = sealer.seal_text(&self.token_context(revision), &expires_ms.to_be_bytes()).into();
        Ok(Answer::bare(200, json!({"report": report})).into_response())
    }
}
