//! Mounts a service's routes from its built-in spec, and runs its handlers.

mod body;
mod budget;
mod cors;
mod dialect;
mod json;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, ensure};
use axum::Router;
use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use axum::routing::any;
use bythebook_spec::{Builtin, Contract};
use futures::TryFutureExt;
use futures::future::BoxFuture;
use serde::de::DeserializeOwned;

pub use self::body::{Body, Object};
pub use self::budget::BodyBudget;
pub use self::cors::cors;
pub use self::dialect::{Credential, Dialect, Incoming, bearer_token};
pub use self::json::Json;
use crate::error::{Error, MAX_ATTEMPTS, Result, retry};
use crate::platform::{Platform, Worker};

/// A handler runs again from its start whenever it meets [`Error::Conflict`].
pub type Handler<S> = for<'a> fn(
    &'a S,
    &'a <<S as Service>::Dialect as Dialect>::Request,
) -> BoxFuture<'a, Result<<<S as Service>::Dialect as Dialect>::Reply>>;

/// Pairs route names with `async fn(&Service, &Request) -> Result<Reply>`.
macro_rules! handlers {
    ($($name:literal => $handler:path,)*) => {
        &[$(($name, |service, request| Box::pin($handler(service, request))),)*]
    };
}
pub(crate) use handlers;

pub trait Service: Worker + Sized + 'static {
    type Dialect: Dialect;

    const NAME: &str;
    const HANDLERS: &[(&str, Handler<Self>)];
    /// Handlers for routes that the spec lacks, by `METHOD /path`.
    const UNLISTED_HANDLERS: &[(&str, Handler<Self>)] = &[];
    /// What [`Self::control`] adds to the control API.
    const CAPABILITIES: &[&str] = &[];

    /// A handler sees a longer body as [`Body::TooLarge`].
    fn max_body_bytes(&self) -> usize;

    /// Routes that the manual speaks of without giving their paths.
    fn unlisted_routes(self: Arc<Self>) -> Router {
        Router::new()
    }

    /// Adds what has to see every request, such as CORS that depends on stored settings.
    fn wrap(self: Arc<Self>, router: Router) -> Router {
        router
    }

    /// The service's own control calls.
    fn control(self: Arc<Self>) -> Router {
        Router::new()
    }
}

pub struct Mounted {
    pub name: &'static str,
    pub router: Router,
    pub worker: Arc<dyn Worker>,
    pub credential: Credential,
    pub control: Router,
    pub capabilities: &'static [&'static str],
}

/// One method of one path.
struct Endpoint<S: Service> {
    platform: Arc<Platform>,
    service: Arc<S>,
    path: String,
    handler: Handler<S>,
    dialect: S::Dialect,
}

/// The limit values that the overlay names, as the fields of `T`.
pub fn limits<T: DeserializeOwned>(contract: &Contract) -> anyhow::Result<T> {
    let values = contract.limit_values().iter().map(|(name, named)| (name.as_str(), named.value.clone()));
    serde_json::from_value(values.collect())
        .with_context(|| format!("the spec of {} lacks a limit", contract.spec().service))
}

/// Fails on a route with no handler, and on a handler with no route.
pub fn mount<S: Service>(
    platform: &Arc<Platform>,
    contracts: &[Contract],
    make: impl FnOnce(&Contract) -> anyhow::Result<S>,
) -> anyhow::Result<Mounted> {
    let contract = contracts.iter().find(|contract| contract.spec().service == S::NAME);
    let (contract, builtin) =
        contract.zip(Builtin::named(S::NAME)).with_context(|| format!("{} has no spec", S::NAME))?;
    let (spec, overlay, service) = (contract.spec(), builtin.overlay(), Arc::new(make(contract)?));
    let mut handlers: BTreeMap<&str, Handler<S>> = S::HANDLERS.iter().copied().collect();
    let mut paths: BTreeMap<String, HashMap<String, Arc<Endpoint<S>>>> = BTreeMap::new();
    let mut routes = Vec::new();
    for route in &spec.routes {
        let handler = handlers.remove(overlay.route_name(spec, route).as_str());
        routes.push((route.clone(), handler.with_context(|| format!("{} has no handler", route.signature()))?));
    }
    for &(signature, handler) in S::UNLISTED_HANDLERS {
        let (method, path) = signature.split_once(' ').with_context(|| format!("{signature} has no path"))?;
        let mut route = bythebook_spec::Route::default();
        (route.method, route.path) = (method.into(), path.into());
        routes.push((route, handler));
    }
    for &(ref route, handler) in &routes {
        for path in S::Dialect::paths(route) {
            let (platform, service, dialect) =
                (Arc::clone(platform), Arc::clone(&service), S::Dialect::for_route(spec, route)?);
            let endpoint = Endpoint { platform, service, path: path.clone(), handler, dialect };
            paths.entry(path).or_default().insert(route.method.clone(), Arc::new(endpoint));
        }
    }
    ensure!(handlers.is_empty(), "these handlers have no route: {:?}", handlers.keys());
    let mut router = Arc::clone(&service).unlisted_routes();
    // axum's own choice by method would answer HEAD too, and list the methods in its refusals.
    for (path, methods) in paths {
        let methods = Arc::new(methods);
        let serve = async move |request: Request| match methods.get(request.method().as_str()).cloned() {
            Some(endpoint) => endpoint.serve(request).await,
            None => S::Dialect::no_such_route(),
        };
        router = router.route(&path, any(serve));
    }
    let router = S::Dialect::add_side_routes(router.fallback(async || S::Dialect::no_such_route()), spec)?;
    Ok(Mounted {
        name: S::NAME,
        router: Arc::clone(&service).wrap(router),
        credential: S::Dialect::CREDENTIAL,
        control: Arc::clone(&service).control(),
        capabilities: S::CAPABILITIES,
        worker: service,
    })
}

impl<S: Service> Endpoint<S> {
    /// The log gets the route's pattern and never the path, whose ids and names are a caller's.
    async fn serve(self: Arc<Self>, request: Request) -> Response {
        let start = Instant::now();
        let response = Arc::clone(&self).answer(request).await;
        let (status, micros) = (response.status().as_u16(), start.elapsed().as_micros() as u64);
        tracing::info!(service = S::NAME, route = self.path, status, micros, "answered");
        response
    }

    async fn answer(self: Arc<Self>, request: Request) -> Response {
        let (head, body) = request.into_parts();
        let Some(parameters) = self.parameters(head.uri.path()) else { return S::Dialect::no_such_route() };
        let (head, endpoint) = (Arc::new(head), Arc::clone(&self));
        let (platform, parts, headers) = (&self.platform, &*head, &head.headers);
        let reserve = |bytes| async move {
            platform.bodies.reserve(S::Dialect::sender(platform, S::NAME, parts).await, bytes).await
        };
        let (body, share) = match Body::read(body, self.service.max_body_bytes(), reserve).await {
            Ok(read) => read,
            Err(error) => return self.dialect.refusal(error, headers),
        };
        let incoming = Incoming { head: Arc::clone(&head), parameters, body };
        // A task of its own finishes even if the client leaves, and a panic in it is still answered.
        let handled = tokio::spawn(async move {
            let (_share, platform, head) = (share, &endpoint.platform, Arc::clone(&incoming.head));
            let request = S::Dialect::request(&platform.keys, S::NAME, incoming)?;
            let handle = || retry(MAX_ATTEMPTS, || (endpoint.handler)(&endpoint.service, &request));
            let sender = S::Dialect::sender(platform, S::NAME, &head);
            platform.bodies.answer(sender, || handle().map_ok(IntoResponse::into_response)).await
        });
        match handled.await {
            Ok(Ok(response)) => response,
            Ok(Err(error)) => {
                if matches!(&error, Error::Internal(_) | Error::Conflict)
                    || matches!(&error, Error::Refused(refusal) if refusal.status == 500)
                {
                    tracing::warn!(%error, route = self.path, "a request failed");
                }
                self.dialect.refusal(error, headers)
            }
            Err(panic) => {
                tracing::error!(%panic, route = self.path, "a handler panicked");
                self.dialect.refusal(Error::Internal(String::new()), headers)
            }
        }
    }

    /// `None` where the path is not this route's after all.
    fn parameters(&self, path: &str) -> Option<HashMap<String, String>> {
        (self.path.split('/').zip(path.split('/')))
            .filter_map(|(pattern, segment)| Some((pattern.strip_prefix('{')?.strip_suffix('}')?, segment)))
            .map(|(name, segment)| S::Dialect::is_parameter(segment).then(|| (name.into(), segment.into())))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use bythebook_spec::Spec;

    use super::*;
    use crate::keys::Keys;
    use crate::pilely::PilelyPlatform;
    use crate::simple_env::SimpleEnv;
    use crate::store::Store;

    fn mount_with(edit: impl FnOnce(&mut Spec)) -> std::result::Result<(), String> {
        let all: Vec<_> = Builtin::ALL.iter().map(|builtin| builtin.contract()).collect();
        let platform = Arc::new(Platform::new(Store::unreachable(), Keys::new("key")));
        let pilely = Arc::new(PilelyPlatform::new(&platform, &all).unwrap());
        let builtin = Builtin::named(SimpleEnv::NAME).unwrap();
        let mut spec = builtin.spec();
        edit(&mut spec);
        mount(&platform, &[Contract::new(spec, &builtin.overlay())], |contract| SimpleEnv::new(&pilely, contract))
            .map(drop)
            .map_err(|error| error.to_string())
    }

    #[test]
    fn routes_handlers_and_limits_have_to_match_the_spec() {
        assert_eq!(mount_with(|_| {}), Ok(()));
        assert!(
            mount_with(|spec| spec.routes[0].path = "/renamed".into())
                .unwrap_err()
                .contains("POST /renamed has no handler")
        );
        assert!(mount_with(|spec| drop(spec.routes.remove(0))).unwrap_err().contains("handlers have no route"));
        assert!(mount_with(|spec| spec.limits.clear()).unwrap_err().contains("lacks a limit"));
    }
}
