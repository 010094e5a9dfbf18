//! sch3ma on the wire: keys, sessions, paths and query parameters.

use std::collections::HashMap;
use std::sync::Arc;

use axum::http::header::{HOST, ORIGIN};
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, Method};
use axum::response::Response;
use bythebook_spec::{Route, Spec};
use percent_encoding::percent_decode_str;

use super::ids::{digest, is_id, json_digest};
use super::project::{ApiKey, KeyKind};
use super::reply::{self, invalid_query};
use crate::error::{Error, Result, shown};
use crate::keys::Keys;
use crate::platform::Platform;
use crate::web::{Body, Credential, Dialect, Incoming, Object, bearer_token};

pub const SESSION_HEADER: &str = "Sch3ma-Session";
pub const IDEMPOTENCY_KEY: &str = "_idempotency_key";

const DEFAULT_PAGE: usize = 50;
const MAX_PAGE: usize = 200;

pub struct Api;

pub struct Request {
    head: Arc<Parts>,
    parameters: HashMap<String, String>,
    /// In the order of their names.
    query: Vec<(String, String)>,
    body: Body,
}

impl Dialect for Api {
    type Request = Request;
    type Reply = Response;

    const CREDENTIAL: Credential = Credential { header: "Authorization", prefix: "Bearer " };

    fn for_route(_: &Spec, _: &Route) -> anyhow::Result<Self> {
        Ok(Self)
    }

    /// Anyone can read a publishable key off a page, so all who send one share their project's room.
    async fn sender(platform: &Platform, _: &str, head: &Parts) -> Option<String> {
        let project = head.uri.path().split('/').nth(1).filter(|id| is_id(id))?;
        let key = platform.store.get::<ApiKey>(&ApiKey::key(project, bearer_token(&head.headers)?)).await.ok()??;
        Some(if key.kind == KeyKind::Secret { format!("{project} secret") } else { project.into() })
    }

    fn request(_: &Keys, _: &str, Incoming { head, parameters, body }: Incoming) -> Result<Request> {
        let mut query: Vec<_> =
            form_urlencoded::parse(head.uri.query().unwrap_or_default().as_bytes()).into_owned().collect();
        query.sort();
        Ok(Request { head, parameters, query, body })
    }

    fn refusal(&self, error: Error, _: &HeaderMap) -> Response {
        reply::refusal(error)
    }

    fn no_such_route() -> Response {
        reply::refusal(Error::NotFound)
    }
}

impl Request {
    pub fn is_write(&self) -> bool {
        self.head.method != Method::GET
    }

    /// A sign-in or an export is never replayed, because its answer holds a secret or is a stream.
    pub fn idempotency_key(&self) -> Option<&str> {
        let is_ignored = matches!(self.head.uri.path().split('/').nth(2), Some("_auth" | "_export"));
        self.query(IDEMPOTENCY_KEY).filter(|_| self.is_write() && !is_ignored)
    }

    /// Empty where the path has no such parameter.
    pub fn parameter(&self, name: &str) -> &str {
        self.parameters.get(name).map_or("", String::as_str)
    }

    pub fn key(&self) -> Option<&str> {
        bearer_token(&self.head.headers)
    }

    pub fn session_token(&self) -> Option<&str> {
        self.head.headers.get(SESSION_HEADER)?.to_str().ok()
    }

    /// A value that is not text is there, and matches nothing.
    pub fn origin(&self) -> Option<&str> {
        self.head.headers.get(ORIGIN).map(|value| value.to_str().unwrap_or("?"))
    }

    /// The project's address, as the client reached it.
    pub fn base_url(&self) -> Result<String> {
        let host = self.head.headers.get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
        let host = host.ok_or_else(|| Error::bad_request("the request needs a Host header"))?;
        Ok(format!("http://{host}/{}", self.parameter("project")))
    }

    pub fn query(&self, name: &str) -> Option<&str> {
        self.query.iter().find(|(given, _)| given == name).map(|(_, value)| value.as_str())
    }

    pub fn allow_only(&self, known: &[&str]) -> Result {
        // The parser replaces such bytes, which would make different idempotency keys equal.
        if percent_decode_str(self.head.uri.query().unwrap_or_default()).decode_utf8().is_err() {
            return Err(invalid_query("the query is not UTF-8"));
        }
        let is_known = |name: &str| known.contains(&name) || (name == IDEMPOTENCY_KEY && self.is_write());
        if let Some((name, _)) = self.query.iter().find(|(name, _)| !is_known(name)) {
            return Err(invalid_query(format!("this route takes no parameter {}", shown(name))));
        }
        match self.query.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(pair) => Err(invalid_query(format!("`{}` is given twice", pair[0].0))),
            None => Ok(()),
        }
    }

    pub fn flag(&self, name: &str) -> Result<bool> {
        self.query(name)
            .unwrap_or("false")
            .parse()
            .map_err(|_| invalid_query(format!("`{name}` must be true or false")))
    }

    pub fn number(&self, name: &str) -> Result<Option<u64>> {
        let number = self.query(name).map(str::parse).transpose();
        number.map_err(|_| invalid_query(format!("`{name}` must be a whole number")))
    }

    pub fn page_size(&self) -> Result<usize> {
        let size = self.number("_limit")?.map_or(Some(DEFAULT_PAGE), |size| size.try_into().ok());
        let size = size.filter(|size| (1..=MAX_PAGE).contains(size));
        size.ok_or_else(|| invalid_query(format!("`_limit` must be from 1 to {MAX_PAGE}")))
    }

    /// `None` where the request has no body.
    pub fn object(&self) -> Result<Option<Object>> {
        match &self.body {
            Body::TooLarge { limit } => {
                Err(Error::refused(413, "body_too_large", format!("the body is larger than {limit} bytes")))
            }
            body if body.is_empty() || !self.is_write() => Ok(None),
            body => body.object().map(Some),
        }
    }

    /// Of the method, the path and the body's JSON value.
    pub fn change_digest(&self) -> String {
        let body = json_digest(self.body.bytes().unwrap_or_default());
        digest(format!("{} {} {body}", self.head.method, self.head.uri.path()))
    }

    /// Of the same, and the query.
    pub fn digest(&self) -> String {
        digest(serde_json::json!([self.change_digest(), self.query]).to_string())
    }
}
