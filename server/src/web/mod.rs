//! Mounts a service's routes from its built-in spec, and runs its handlers.

mod body;
mod cors;
pub mod markdown;
mod reply;
mod request;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, bail, ensure};
use axum::Router;
use axum::http::header::{CONTENT_TYPE, LOCATION};
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::any;
use bythebook_spec::{Builtin, Contract, Route};
use futures::future::BoxFuture;
use serde::de::DeserializeOwned;

pub use self::body::{Body, Object, parse};
pub use self::cors::cors;
pub use self::reply::Reply;
pub use self::request::{Request, bearer_token};
use crate::error::{Error, MAX_ATTEMPTS, Result, retry};
use crate::platform::{Platform, Worker};

/// A handler runs again from its start whenever it meets [`Error::Conflict`].
pub type Handler<S> = for<'a> fn(&'a S, &'a Request) -> BoxFuture<'a, Result<Reply>>;

/// Pairs route names with `async fn(&Service, &Request) -> Result<Reply>`.
macro_rules! handlers {
    ($($name:literal => $handler:path,)*) => {
        &[$(($name, |service, request| Box::pin($handler(service, request))),)*]
    };
}
pub(crate) use handlers;

pub trait Service: Worker + Sized + 'static {
    const NAME: &str;
    const HANDLERS: &[(&str, Handler<Self>)];
    /// A path that answers any person with no body.
    const DEMO_PATH: &str;

    /// A handler sees a longer body as [`Body::TooLarge`].
    fn max_body_bytes(&self) -> usize;
}

pub struct Mounted {
    pub name: &'static str,
    pub demo_path: &'static str,
    pub router: Router,
    pub worker: Arc<dyn Worker>,
}

struct Endpoint<S> {
    platform: Arc<Platform>,
    service: Arc<S>,
    route: Route,
    handler: Handler<S>,
    not_found_code: String,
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
    let contract = contracts
        .iter()
        .find(|contract| contract.spec().service == S::NAME)
        .with_context(|| format!("{} has no spec", S::NAME))?;
    let (spec, service) = (contract.spec(), Arc::new(make(contract)?));
    let mut handlers: BTreeMap<&str, Handler<S>> = S::HANDLERS.iter().copied().collect();
    let mut router = Router::new();
    for route in &spec.routes {
        let name = spec.route_name(route);
        let handler =
            handlers.remove(name.as_str()).with_context(|| format!("{} has no handler", route.signature()))?;
        let row = route.errors.iter().chain(&spec.errors).find(|row| row.status == StatusCode::NOT_FOUND);
        let not_found_code = row.and_then(|row| row.code.clone()).with_context(|| format!("{name} has no 404 row"))?;
        let endpoint = Arc::new(Endpoint {
            platform: Arc::clone(platform),
            service: Arc::clone(&service),
            route: route.clone(),
            handler,
            not_found_code,
        });
        router = router.route(&route.path, any(move |request| Arc::clone(&endpoint).serve(request)));
    }
    ensure!(handlers.is_empty(), "these handlers have no route: {:?}", handlers.keys());
    let readme = Builtin::named(S::NAME).map_or("", Builtin::readme);
    for side in &spec.side_routes {
        let answer: fn(&'static str) -> Response = match side.path.as_str() {
            "/README.md" => |readme| ([(CONTENT_TYPE, markdown::CONTENT_TYPE)], readme).into_response(),
            "/" => |_| (StatusCode::FOUND, [(LOCATION, "/README.md")]).into_response(),
            "/healthz" => |_| "ok".into_response(),
            other => bail!("{other} has no handler"),
        };
        router = router.route(
            &side.path,
            any(async move |method: Method| if method == Method::GET { answer(readme) } else { no_such_route() }),
        );
    }
    let router = router.fallback(async || no_such_route()).layer(axum::middleware::from_fn(cors));
    Ok(Mounted { name: S::NAME, demo_path: S::DEMO_PATH, router, worker: service })
}

impl<S: Service> Endpoint<S> {
    /// The log gets the route's pattern and never the path, whose ids and names are a caller's.
    async fn serve(self: Arc<Self>, http: axum::extract::Request) -> Response {
        let start = Instant::now();
        let response = Arc::clone(&self).answer(http).await;
        let (status, micros) = (response.status().as_u16(), start.elapsed().as_micros() as u64);
        tracing::info!(service = S::NAME, route = self.route.path, status, micros, "answered");
        response
    }

    async fn answer(self: Arc<Self>, http: axum::extract::Request) -> Response {
        let (parts, body) = http.into_parts();
        let Some(parameters) = request::parameters(&self.route, &parts) else { return no_such_route() };
        let wants_json = request::wants_json(&parts.headers);
        let body = Body::read(body, self.service.max_body_bytes()).await;
        let endpoint = Arc::clone(&self);
        // A task of its own finishes even if the client leaves, and a panic in it is still answered.
        let handled = tokio::spawn(async move {
            let request = Request::new(&endpoint.platform.keys, S::NAME, &parts.headers, parameters, body)?;
            retry(MAX_ATTEMPTS, || (endpoint.handler)(&endpoint.service, &request)).await
        });
        match handled.await {
            Ok(Ok(reply)) => reply.into_response(),
            Ok(Err(error)) => {
                if matches!(&error, Error::Internal(_) | Error::Conflict)
                    || matches!(&error, Error::Refused(refusal) if refusal.status == 500)
                {
                    tracing::warn!(%error, route = self.route.path, "a request failed");
                }
                reply::error(error, &self.not_found_code, wants_json)
            }
            Err(panic) => {
                tracing::error!(%panic, route = self.route.path, "a handler panicked");
                reply::error(Error::Internal(String::new()), &self.not_found_code, wants_json)
            }
        }
    }
}

fn no_such_route() -> Response {
    StatusCode::NOT_FOUND.into_response()
}

#[cfg(test)]
mod tests {
    use bythebook_spec::Spec;

    use super::*;
    use crate::keys::Keys;
    use crate::simple_env::SimpleEnv;
    use crate::store::Store;

    fn mount_with(edit: impl FnOnce(&mut Spec)) -> std::result::Result<(), String> {
        let all: Vec<_> = Builtin::ALL.iter().map(|builtin| builtin.contract()).collect();
        let platform = Arc::new(Platform::new(Store::unreachable(), Keys::new("key"), &all).unwrap());
        let builtin = Builtin::named(SimpleEnv::NAME).unwrap();
        let mut spec = builtin.spec();
        edit(&mut spec);
        mount(&platform, &[Contract::new(spec, &builtin.overlay())], |contract| SimpleEnv::new(&platform, contract))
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
