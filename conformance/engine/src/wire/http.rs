//! One HTTP round trip, bounded in time and memory.

use std::io::Read;
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use reqwest::header::HeaderMap;
use reqwest::{Client, RequestBuilder, Response};
use serde_json::Value;

use super::{excerpt, tls};
use crate::error::Error;

pub const NOT_MODIFIED: u16 = 304;
pub const TOO_MANY_REQUESTS: u16 = 429;

/// Far above the largest answer that a scenario asks for.
const MAX_ANSWER_BYTES: usize = 64 << 20;
const CONNECT_PAUSES: [Duration; 2] = [Duration::from_millis(50), Duration::from_millis(300)];
/// How long a stream has for its first item.
const FIRST_ITEM_TIME: Duration = Duration::from_millis(300);
/// An answer of no stated length that is still open after this long is taken for a stream.
const OPEN_ANSWER_TIME: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, Default)]
pub struct Answer {
    /// 0 where the connection closed on a large request before an answer could be read.
    pub status: u16,
    pub headers: HeaderMap,
    /// Decompressed.
    pub body: Bytes,
    /// The body, where it is JSON that a `Value` can hold.
    pub json: Option<Value>,
    /// The answer had not ended when reading stopped.
    pub is_open: bool,
}

/// How much of an answer to read.
#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    Whole,
    /// All of it, unless it turns out to be a stream.
    WholeOrStream,
    FirstItem,
}

/// Why no answer arrived.
#[derive(Debug, thiserror::Error)]
pub enum NoAnswer {
    #[error("no whole answer came in time")]
    TimedOut,
    #[error("cannot connect: {0}")]
    Unreachable(String),
    #[error("the connection broke: {0}")]
    Broken(String),
    #[error("the answer's body goes on past {} MiB", MAX_ANSWER_BYTES >> 20)]
    Endless,
    #[error("the answer says that it is gzip, and is not")]
    NotGzip,
}

impl Answer {
    pub fn text(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(&self.body)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn content_type(&self) -> &str {
        self.header("content-type").unwrap_or_default()
    }

    /// The JSON body, or null.
    pub fn value(&self) -> &Value {
        self.json.as_ref().unwrap_or(&Value::Null)
    }

    /// Some services answer every call with 200, and tell a failure in the body.
    pub fn says_it_failed(&self) -> bool {
        ["ok", "success"].iter().any(|key| self.value()[key] == false)
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    pub fn is_json(&self) -> bool {
        self.json.is_some() || serde_json::from_slice::<serde::de::IgnoredAny>(&self.body).is_ok()
    }

    pub fn was_cut_off(&self) -> bool {
        self.status == 0
    }

    /// How long a `Retry-After` header asks the caller to wait.
    pub fn retry_after(&self) -> Option<Duration> {
        let text = self.header("retry-after")?.trim();
        let until =
            || Some(httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).unwrap_or_default());
        text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).or_else(until)
    }

    /// The status and the start of the body, on one line.
    pub fn summary(&self) -> String {
        match self.header("location").filter(|_| (300..400).contains(&self.status)) {
            _ if self.was_cut_off() => "a closed connection".into(),
            Some(location) => format!("{}, a redirect to {}", self.status, excerpt(location)),
            None => format!("{} {}", self.status, excerpt(&self.text())).trim_end().into(),
        }
    }
}

/// A content type without its parameters, in lower case.
pub fn media_type(content_type: &str) -> String {
    content_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}

pub fn is_stream_type(content_type: &str) -> bool {
    let media_type = media_type(content_type);
    ["event-stream", "ndjson", "stream+json", "json-seq", "x-mixed-replace"].iter().any(|end| media_type.ends_with(end))
}

/// A client that follows no redirect, so a credential reaches only the address it was sent to.
pub fn client(timeout: Duration, reuses_connections: bool) -> Result<Client, Error> {
    let cannot =
        |error: &dyn std::error::Error| Error::Target(format!("cannot make an HTTP client: {}", root_cause(error)));
    Client::builder()
        .tls_backend_preconfigured(tls::config().map_err(|error| cannot(&error))?)
        .user_agent(concat!("bythebook/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
        .no_proxy()
        .timeout(timeout)
        // Shorter than common keep-alive limits, so that no request races a closing connection.
        .pool_idle_timeout(Duration::from_secs(1))
        .pool_max_idle_per_host(if reuses_connections { usize::MAX } else { 0 })
        .build()
        .map_err(|error| cannot(&error))
}

pub async fn send(request: RequestBuilder) -> Result<Answer, NoAnswer> {
    send_reading(request, Reading::Whole).await
}

pub async fn send_reading(request: RequestBuilder, reading: Reading) -> Result<Answer, NoAnswer> {
    let mut response = connect(request).await?;
    let mut answer =
        Answer { status: response.status().as_u16(), headers: response.headers().clone(), ..Answer::default() };
    let may_be_open = reading != Reading::Whole && answer.is_success() && response.content_length().is_none();
    let is_stream = may_be_open && (reading == Reading::FirstItem || is_stream_type(answer.content_type()));
    let mut body = Vec::with_capacity(response.content_length().unwrap_or(0).min(MAX_ANSWER_BYTES as u64) as usize);
    let read = read_body(&mut response, &mut body, is_stream);
    answer.is_open = if may_be_open {
        let time = if is_stream { FIRST_ITEM_TIME } else { OPEN_ANSWER_TIME };
        tokio::time::timeout(time, read).await.unwrap_or(Ok(true))?
    } else {
        read.await?
    };
    let is_gzip = answer.header("content-encoding").is_some_and(|coding| coding.eq_ignore_ascii_case("gzip"));
    if is_gzip && !body.is_empty() && !answer.is_open {
        body = gunzip(&body)?;
    }
    answer.json = serde_json::from_slice(&body).ok();
    answer.body = body.into();
    Ok(answer)
}

/// Returns whether it stopped before the end.
async fn read_body(response: &mut Response, body: &mut Vec<u8>, stops_at_an_item: bool) -> Result<bool, NoAnswer> {
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > MAX_ANSWER_BYTES {
            return Err(NoAnswer::Endless);
        }
        body.extend_from_slice(&chunk);
        if stops_at_an_item && chunk.contains(&b'\n') {
            return Ok(true);
        }
    }
    Ok(false)
}

fn gunzip(compressed: &[u8]) -> Result<Vec<u8>, NoAnswer> {
    let mut body = Vec::new();
    let mut decoder = flate2::read::MultiGzDecoder::new(compressed).take(MAX_ANSWER_BYTES as u64 + 1);
    decoder.read_to_end(&mut body).map_err(|_| NoAnswer::NotGzip)?;
    if body.len() > MAX_ANSWER_BYTES { Err(NoAnswer::Endless) } else { Ok(body) }
}

/// A busy server may turn a connection away. Nothing was sent then, so another try is safe.
async fn connect(request: RequestBuilder) -> reqwest::Result<Response> {
    for pause in CONNECT_PAUSES {
        let Some(attempt) = request.try_clone() else { break };
        match attempt.send().await {
            Err(error) if error.is_connect() && !error.is_timeout() => tokio::time::sleep(pause).await,
            outcome => return outcome,
        }
    }
    request.send().await
}

impl From<reqwest::Error> for NoAnswer {
    fn from(error: reqwest::Error) -> Self {
        let (timed_out, unreachable) = (error.is_timeout(), error.is_connect());
        let cause = root_cause(&error.without_url());
        match (timed_out, unreachable) {
            (true, _) => Self::TimedOut,
            (_, true) => Self::Unreachable(cause),
            _ => Self::Broken(cause),
        }
    }
}

fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
