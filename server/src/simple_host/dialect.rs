//! Simple Host on the wire: API keys, visitor cookies, queries and conditional headers.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::http::header::COOKIE;
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method};
use axum::response::Response;
use bythebook_spec::{Route, Spec};
use uuid::Uuid;

use super::reply;
use super::session::{SESSION_COOKIE, Session};
use crate::error::{Error, Result, require};
use crate::keys::Keys;
use crate::listener::Peer;
use crate::platform::{Caller, Platform};
use crate::web::{Body, Credential, Dialect, Incoming, Object};

/// Carries a sealed name that stands in for the client's address.
pub const ADDRESS_HEADER: &str = "X-Client-Address";

const DEFAULT_PAGE: usize = 50;
const MAX_PAGE: usize = 200;

pub struct Rest;

pub struct Request {
    /// The account whose key was sent.
    pub key_of: Option<Uuid>,
    pub session: Option<Session>,
    pub client_address: String,
    /// The same for each run of the handler.
    pub id: Uuid,
    head: Arc<Parts>,
    parameters: HashMap<String, String>,
    query: HashMap<String, String>,
    body: Body,
    counted: AtomicBool,
}

/// Which page of a list, newest first.
pub struct Paging {
    pub limit: usize,
    pub before: Option<u64>,
}

impl Dialect for Rest {
    type Request = Request;
    type Reply = Response;

    const CREDENTIAL: Credential = Credential { header: "X-API-Key", prefix: "" };

    fn for_route(_: &Spec, _: &Route) -> anyhow::Result<Self> {
        Ok(Self)
    }

    fn paths(route: &Route) -> Vec<String> {
        let twin = route.path.strip_prefix("/v1/sites/").map(|rest| format!("/v1/u/{{handle}}/sites/{rest}"));
        twin.into_iter().chain([route.path.clone()]).collect()
    }

    async fn sender(Platform { keys, .. }: &Platform, service: &str, head: &Parts) -> Option<String> {
        let key =
            head.headers.get(Self::CREDENTIAL.header).and_then(|key| keys.identify(service, key.to_str().ok()?).ok());
        if let Some(Caller::Person { id, .. }) = key {
            return Some(id.to_string());
        }
        cookies(&head.headers, SESSION_COOKIE)
            .find_map(|sealed| Session::open(keys, sealed))
            .map(|session| session.site.to_string())
    }

    fn request(keys: &Keys, service: &str, Incoming { head, parameters, body }: Incoming) -> Result<Request> {
        let texts =
            |name: &str| head.headers.get_all(name).into_iter().map(|value| String::from_utf8_lossy(value.as_bytes()));
        let key_of = match texts(Self::CREDENTIAL.header).next().map(|key| keys.identify(service, &key)) {
            None => None,
            Some(Ok(Caller::Person { id, through: None, .. })) => Some(id),
            Some(_) => return Err(Error::refused(401, "invalid_api_key", "invalid API key")),
        };
        let session = cookies(&head.headers, SESSION_COOKIE).find_map(|sealed| Session::open(keys, sealed));
        let stand_in = texts(ADDRESS_HEADER).find_map(|sealed| keys.tokens.open_text(ADDRESS_HEADER, &sealed));
        let client_address = (stand_in.and_then(|name| String::from_utf8(name).ok()))
            .or_else(|| head.extensions.get().map(|Peer(address)| address.to_string()))
            .unwrap_or_default();
        let query = form_urlencoded::parse(head.uri.query().unwrap_or_default().as_bytes()).into_owned().collect();
        Ok(Request {
            key_of,
            session,
            client_address,
            id: Uuid::new_v4(),
            head,
            parameters,
            query,
            body,
            counted: false.into(),
        })
    }

    fn refusal(&self, error: Error, _: &HeaderMap) -> Response {
        reply::refusal(error)
    }

    fn no_such_route() -> Response {
        reply::refusal(reply::not_found())
    }
}

impl Request {
    pub fn is_write(&self) -> bool {
        self.head.method != Method::GET
    }

    /// The method and the path from the site on, so the same for a route and its twin.
    pub fn target(&self) -> String {
        let path = self.head.uri.path();
        format!("{} {}", self.head.method, path.split_once("/sites/").map_or(path, |(_, rest)| rest))
    }

    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.parameters.get(name).map(String::as_str)
    }

    /// The item or change that the path names.
    pub fn path_id(&self) -> Result<u64> {
        self.parameter("id").and_then(|id| id.parse().ok()).ok_or_else(reply::not_found)
    }

    /// A value that is not text is there, and matches nothing.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.headers.get(name).map(|value| value.to_str().unwrap_or("?"))
    }

    pub fn host(&self) -> &str {
        self.header("host").unwrap_or_default()
    }

    /// The origin or the address of the page that sent the request. A script names none.
    pub fn page(&self) -> Option<&str> {
        self.header("origin").or(self.header("referer"))
    }

    pub fn has_csrf_header(&self) -> bool {
        self.header("x-sh-csrf") == Some("1")
    }

    pub fn cookies(&self, name: &'static str) -> impl Iterator<Item = &str> {
        cookies(&self.head.headers, name)
    }

    /// Whether `If-None-Match` names this entity tag, even as a weak one.
    pub fn knows_tag(&self, tag: &str) -> bool {
        let is_it = |given: &str| names_tag(given.trim_start().trim_start_matches("W/"), tag);
        self.header("if-none-match").is_some_and(|list| list.split(',').any(is_it))
    }

    /// Whether there is an `If-Match` that lacks this entity tag. A weak tag matches nothing (RFC 9110, 13.1.1).
    pub fn expects_other_tag(&self, tag: &str) -> bool {
        self.header("if-match").is_some_and(|list| !list.split(',').any(|given| names_tag(given, tag)))
    }

    pub fn query(&self, name: &str) -> Option<&str> {
        self.query.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn asks_for(&self, name: &str) -> bool {
        matches!(self.query(name), Some("1" | "true"))
    }

    pub fn paging(&self) -> Result<Paging> {
        let number = |name: &str| {
            let parsed = self.query(name).map(str::parse::<u64>).transpose();
            parsed.map_err(|_| Error::bad_request(format!("`{name}` must be a whole number")))
        };
        let limit = number("limit")?.map_or(DEFAULT_PAGE, |limit| limit.min(MAX_PAGE as u64) as usize);
        require(limit > 0, || "`limit` must be at least 1".into())?;
        Ok(Paging { limit, before: number("before")? })
    }

    pub fn bytes(&self) -> Result<&[u8]> {
        if matches!(self.body, Body::TooLarge { .. }) { Err(reply::too_large()) } else { self.body.bytes() }
    }

    /// No body counts as `{}`.
    pub fn options(&self) -> Result<Object> {
        if self.bytes()?.is_empty() { Ok(Object::default()) } else { self.body.object() }
    }

    pub fn require_confirmation(&self, name: &str) -> Result {
        let given = self.options().and_then(|options| options.optional::<String>("confirm", "a string"));
        if given.is_ok_and(|given| given.as_deref() == Some(name)) {
            return Ok(());
        }
        Err(Error::refused(400, "confirm_required", format!("send {{\"confirm\": \"{name}\"}} to go ahead")))
    }

    /// True once, so that a handler which runs again is not counted as a second call.
    pub fn count_once(&self) -> bool {
        !self.counted.swap(true, Ordering::Relaxed)
    }
}

fn names_tag(given: &str, tag: &str) -> bool {
    given.trim() == "*" || given.trim().trim_matches('"') == tag
}

/// A page's own cookies may hold any bytes, which must not hide the others.
fn cookies<'a>(headers: &'a HeaderMap, name: &'static str) -> impl Iterator<Item = &'a str> {
    let all = headers.get_all(COOKIE).into_iter().flat_map(|list| list.as_bytes().split(|&byte| byte == b';'));
    all.filter_map(move |cookie| str::from_utf8(cookie).ok()?.trim().strip_prefix(name)?.strip_prefix('='))
}
