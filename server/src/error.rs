//! Why a request, or a piece of background work, does not succeed.

use std::time::Duration;

use axum::http::header::{HeaderName, RETRY_AFTER};
use serde_json::Value;

pub type Result<T = ()> = std::result::Result<T, Error>;

/// With the pauses of [`back_off`], about ten seconds of trying.
pub const MAX_ATTEMPTS: u32 = 100;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The uniform 404. It carries nothing, so that nothing can depend on its cause.
    #[error("not found")]
    NotFound,
    #[error("{}: {}", .0.code, .0.reason)]
    Refused(Box<Refusal>),
    /// What was read has changed since. The whole operation runs again.
    #[error("the data kept changing")]
    Conflict,
    /// A dependency failed. The text is for the log alone.
    #[error("{0}")]
    Internal(String),
}

#[derive(Debug)]
pub struct Refusal {
    pub status: u16,
    pub code: &'static str,
    /// Shown as Markdown too, so it quotes a caller's text only through [`shown`].
    pub reason: String,
    pub extra: Option<(&'static str, Value)>,
    pub retry_after: Option<Duration>,
    pub always_json: bool,
}

impl Refusal {
    /// `Retry-After`, rounded up to whole seconds.
    pub fn retry_header(&self) -> Option<[(HeaderName, String); 1]> {
        self.retry_after.map(|wait| [(RETRY_AFTER, wait.as_millis().div_ceil(1000).to_string())])
    }
}

impl Error {
    pub fn refused(status: u16, code: &'static str, reason: impl Into<String>) -> Self {
        Self::Refused(Box::new(Refusal {
            status,
            code,
            reason: reason.into(),
            extra: None,
            retry_after: None,
            always_json: false,
        }))
    }

    pub fn bad_request(reason: impl Into<String>) -> Self {
        Self::refused(400, "bad_request", reason)
    }

    pub fn internal(what: &str, cause: impl std::fmt::Display) -> Self {
        Self::Internal(format!("{what}: {cause}"))
    }

    /// Adds details to a refusal.
    pub fn with(mut self, change: impl FnOnce(&mut Refusal)) -> Self {
        if let Self::Refused(refusal) = &mut self {
            change(refusal);
        }
        self
    }
}

/// A `400` unless the rule holds.
pub fn require(holds: bool, reason: impl FnOnce() -> String) -> Result {
    if holds { Ok(()) } else { Err(Error::bad_request(reason())) }
}

/// A caller's word for a reason: quoted if it is short and plain, else left out.
pub fn shown(word: &str) -> String {
    let is_plain =
        (1..=64).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if is_plain { format!("`{word}`") } else { "with an unusable name".into() }
}

/// A random pause, longer for each attempt, so that competing writers do not retry together.
pub async fn back_off(attempt: u32) {
    let ceiling_ms = 200.min(2_u64 << attempt.min(8));
    tokio::time::sleep(Duration::from_millis(rand::random_range(0..ceiling_ms))).await;
}

/// Runs an operation again for as long as it meets a conflict, up to `attempts` times in all.
pub async fn retry<T, F: Future<Output = Result<T>>>(attempts: u32, mut operation: impl FnMut() -> F) -> Result<T> {
    for attempt in 1..attempts {
        match operation().await {
            Err(Error::Conflict) => back_off(attempt).await,
            outcome => return outcome,
        }
    }
    operation().await
}
