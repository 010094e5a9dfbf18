//! What a family of services has in common on the wire.

use std::collections::HashMap;
use std::sync::Arc;

use axum::Router;
use axum::http::HeaderMap;
use axum::http::header::{AUTHORIZATION, CONTENT_TYPE};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use bythebook_spec::{Builtin, Route, Spec};

use super::Body;
use crate::error::{Error, Result};
use crate::keys::Keys;
use crate::platform::Platform;

/// How callers identify themselves, and how answers and errors look. There is a value for each route.
pub trait Dialect: Sized + Send + Sync + 'static {
    type Request: Send + Sync;
    type Reply: IntoResponse + Send;

    const CREDENTIAL: Credential;

    fn for_route(spec: &Spec, route: &Route) -> anyhow::Result<Self>;

    /// The paths under which a route is served.
    fn paths(route: &Route) -> Vec<String> {
        vec![route.path.clone()]
    }

    /// Whether a path with this segment in the place of a parameter is still the route's.
    fn is_parameter(segment: &str) -> bool {
        !segment.is_empty()
    }

    /// Who holds the request's credential, if it is a real one. It is asked only for a large body or answer.
    fn sender(platform: &Platform, service: &str, head: &Parts) -> impl Future<Output = Option<String>> + Send;

    fn request(keys: &Keys, service: &str, incoming: Incoming) -> Result<Self::Request>;

    fn refusal(&self, error: Error, request_headers: &HeaderMap) -> Response;

    /// The answer to an unknown path or method.
    fn no_such_route() -> Response;

    /// Adds what is served beside the routes, which by default is the README.
    fn add_side_routes(router: Router, spec: &Spec) -> anyhow::Result<Router> {
        let readme = Builtin::named(&spec.service).map_or("", Builtin::readme);
        Ok(router.route("/README.md", get(async move || ([(CONTENT_TYPE, "text/markdown; charset=utf-8")], readme))))
    }
}

/// How a request carries a token.
#[derive(Clone, Copy)]
pub struct Credential {
    pub header: &'static str,
    pub prefix: &'static str,
}

pub struct Incoming {
    pub head: Arc<Parts>,
    /// Those of the path, by name.
    pub parameters: HashMap<String, String>,
    pub body: Body,
}

pub fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}
