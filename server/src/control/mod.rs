//! The control API, version 1: how a test gets users, credentials, faults and time.

mod accounts;

use std::collections::HashMap;
use std::sync::Arc;

use axum::Router;
use axum::extract::{FromRequest, FromRequestParts, Path, Request, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use bytes::Bytes;
use futures::future::BoxFuture;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use uuid::Uuid;

pub use self::accounts::CredentialRequest;
use crate::error::{Error, Result};
use crate::platform::{Caller, Platform, Scheduler, parse_id};
use crate::web::{Credential, Json, Mounted};

const CAPABILITIES: [&str; 3] = ["clock", "faults", "malformed_identity"];

/// What a vendor's platform adds to the control API. A single service adds its calls through [`crate::web::Service`].
pub trait Vendor: Send + Sync {
    fn capabilities(&self) -> &'static [&'static str];

    fn routes(self: Arc<Self>, services: Services) -> Router;

    /// `None` where the request is not for one of this vendor's kinds of caller.
    fn caller<'a>(&'a self, request: &'a CredentialRequest) -> BoxFuture<'a, Result<Option<Caller>>>;
}

/// The services of this server, and how each takes a token.
#[derive(Clone)]
pub struct Services(Arc<HashMap<&'static str, Credential>>);

#[derive(Clone)]
struct Control {
    platform: Arc<Platform>,
    scheduler: Arc<Scheduler>,
    vendors: Arc<[Arc<dyn Vendor>]>,
    services: Services,
}

pub type Answer = std::result::Result<Json<Value>, Failure>;

pub fn router(
    platform: &Arc<Platform>,
    scheduler: &Arc<Scheduler>,
    vendors: &[Arc<dyn Vendor>],
    mounted: &[Mounted],
) -> Router {
    let services = Services(Arc::new(mounted.iter().map(|service| (service.name, service.credential)).collect()));
    let mut capabilities = CAPABILITIES.to_vec();
    let mut routes = Router::new();
    for vendor in vendors {
        capabilities.extend(vendor.capabilities());
        routes = routes.merge(Arc::clone(vendor).routes(services.clone()));
    }
    capabilities.sort_unstable();
    for service in mounted {
        capabilities.extend(service.capabilities);
        routes = routes.merge(service.control.clone());
    }
    let control =
        Control { platform: Arc::clone(platform), scheduler: Arc::clone(scheduler), vendors: vendors.into(), services };
    Router::new()
        .route("/v1/capabilities", get(async move || Json(json!({"capabilities": capabilities}))))
        .route("/v1/credentials", post(accounts::credential))
        .route("/v1/users", post(accounts::create))
        .route("/v1/users/{id}/clock", post(accounts::advance_clock))
        .route("/v1/users/{id}/faults", post(accounts::set_faults))
        .route("/v1/users/{id}/mailbox", get(accounts::mailbox))
        .with_state(control.clone())
        .merge(routes)
        .fallback(async || refusal(StatusCode::NOT_FOUND, "no such call"))
        .method_not_allowed_fallback(async || refusal(StatusCode::NOT_FOUND, "no such call"))
        .layer(axum::middleware::from_fn_with_state(control, authenticate))
}

async fn authenticate(State(control): State<Control>, request: Request, next: Next) -> Response {
    if crate::web::bearer_token(request.headers()).is_some_and(|token| control.platform.keys.is_control_token(token)) {
        next.run(request).await
    } else {
        refusal(StatusCode::UNAUTHORIZED, "send the control token as `Authorization: Bearer TOKEN`")
    }
}

impl Services {
    pub fn credential(&self, name: &str) -> Result<Credential> {
        self.0.get(name).copied().ok_or_else(|| Error::bad_request("`service` names no service of this server"))
    }
}

pub fn done() -> Answer {
    Ok(Json(json!({})))
}

/// A text that is no id gets the same 404 as an unknown one.
pub fn id(text: &str) -> Result<Uuid> {
    parse_id(text).ok_or(Error::NotFound)
}

/// For an id that only some kinds of credential need.
pub fn required_id(given: Option<&str>, name: &str) -> Result<Uuid> {
    id(given.ok_or_else(|| Error::bad_request(format!("this kind needs `{name}`")))?)
}

/// The input of a call that takes no fields.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Nothing {}

/// The id in the path.
pub struct Id(pub Uuid);

impl<S: Send + Sync> FromRequestParts<S> for Id {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> std::result::Result<Self, Failure> {
        let Path(text) = Path::<String>::from_request_parts(parts, state).await.map_err(|_| Error::NotFound)?;
        Ok(Self(id(&text)?))
    }
}

/// A JSON object. No body at all is `{}`.
pub struct Input<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Input<T> {
    type Rejection = Failure;

    async fn from_request(request: Request, state: &S) -> std::result::Result<Self, Failure> {
        let body = Bytes::from_request(request, state).await.map_err(|error| Error::bad_request(error.body_text()))?;
        let object = serde_json::from_slice(if body.is_empty() { b"{}" } else { &body }).map(Value::Object);
        Ok(Self(object.and_then(serde_json::from_value).map_err(|error| Error::bad_request(error.to_string()))?))
    }
}

pub struct Failure(Error);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        match self.0 {
            Error::NotFound => refusal(StatusCode::NOT_FOUND, "unknown id"),
            Error::Refused(refused) => refusal(StatusCode::BAD_REQUEST, &refused.reason),
            error => {
                tracing::error!(%error, "a control call failed");
                refusal(StatusCode::INTERNAL_SERVER_ERROR, "the store failed")
            }
        }
    }
}

fn refusal(status: StatusCode, error: &str) -> Response {
    (status, Json(json!({"error": error}))).into_response()
}
