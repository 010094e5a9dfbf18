//! A request as a handler sees it.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, HOST};
use axum::http::{HeaderMap, HeaderValue};

use crate::error::{Result, require};
use crate::keys::Keys;
use crate::platform::Caller;
use crate::web::{Body, Incoming, Object, bearer_token};

const JSON: &str = "application/json";

pub struct Request {
    pub caller: Caller,
    pub body: Body,
    pub(super) wants_json: bool,
    is_json: bool,
    host: Option<HeaderValue>,
    parameters: HashMap<String, String>,
    counted: AtomicBool,
}

impl Request {
    pub(super) fn new(keys: &Keys, service: &str, Incoming { head, parameters, body }: Incoming) -> Result<Self> {
        let headers = &head.headers;
        let (caller, host) = (caller(keys, service, headers)?, headers.get(HOST).cloned());
        let is_json = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).is_some_and(names_json);
        Ok(Self {
            caller,
            body,
            wants_json: wants_json(headers),
            is_json,
            host,
            parameters,
            counted: AtomicBool::new(false),
        })
    }

    /// The name by which the caller reached this machine, without the port.
    pub fn host(&self) -> Option<&str> {
        let host = self.host.as_ref()?.to_str().ok()?;
        Some(host.rsplit_once(':').filter(|(_, port)| !port.ends_with(']')).map_or(host, |(name, _)| name))
    }

    /// A path parameter, or the empty text where the route has none of that name.
    pub fn parameter(&self, name: &str) -> &str {
        self.parameters.get(name).map_or("", String::as_str)
    }

    /// True once, so that a handler which runs again is not counted as a second call.
    pub fn count_once(&self) -> bool {
        !self.counted.swap(true, Ordering::Relaxed)
    }

    /// A body that has to be there, with `Content-Type: application/json`.
    pub fn json(&self) -> Result<Object> {
        require(self.is_json, || format!("the body needs `Content-Type: {JSON}`"))?;
        self.body.object()
    }

    /// The same, where no body counts as `{}`.
    pub fn optional_json(&self) -> Result<Object> {
        if self.body.is_empty() { Ok(Object::default()) } else { self.json() }
    }
}

pub(super) fn caller(keys: &Keys, service: &str, headers: &HeaderMap) -> Result<Caller> {
    match bearer_token(headers) {
        Some(token) => keys.identify(service, token),
        None if headers.contains_key(AUTHORIZATION) => Ok(Caller::Unknown),
        None => Ok(Caller::NoCredential),
    }
}

pub(super) fn wants_json(headers: &HeaderMap) -> bool {
    headers
        .get_all(ACCEPT)
        .iter()
        .filter_map(|value| value.to_str().ok())
        .flat_map(|list| list.split(','))
        .any(names_json)
}

fn names_json(media_type: &str) -> bool {
    media_type.split(';').next().is_some_and(|name| name.trim().eq_ignore_ascii_case(JSON))
}
