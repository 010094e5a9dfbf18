//! The conventions of Pilely's services: bearer tokens, the `ok` envelope, answers in Markdown and one 404.

use anyhow::{Context, bail};
use axum::Router;
use axum::http::header::{CONTENT_TYPE, LOCATION};
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::any;
use bythebook_spec::{Builtin, Route, Spec};
use uuid::Uuid;

use super::{Reply, Request, markdown, reply, request};
use crate::error::{Error, Result};
use crate::keys::Keys;
use crate::platform::{Caller, Platform};
use crate::web::{self, Credential, Dialect, Incoming};

pub struct Pilely {
    not_found_code: String,
}

impl Dialect for Pilely {
    type Request = Request;
    type Reply = Reply;

    const CREDENTIAL: Credential = Credential { header: "Authorization", prefix: "Bearer " };

    fn for_route(spec: &Spec, route: &Route) -> anyhow::Result<Self> {
        let row = route.errors.iter().chain(&spec.errors).find(|row| row.status == StatusCode::NOT_FOUND);
        let code = row.and_then(|row| row.code.clone());
        Ok(Self { not_found_code: code.with_context(|| format!("{} has no 404 row", route.signature()))? })
    }

    fn is_parameter(segment: &str) -> bool {
        let is_upper_case_id =
            segment.contains('-') && Uuid::try_parse(segment).is_ok() && segment.contains(char::is_uppercase);
        !segment.is_empty() && !is_upper_case_id
    }

    async fn sender(platform: &Platform, service: &str, head: &Parts) -> Option<String> {
        match request::caller(&platform.keys, service, &head.headers).ok()? {
            Caller::Person { id, .. } | Caller::Agent { of: id } | Caller::Backend { app: id } => Some(id.to_string()),
            Caller::Visitor { app } => Some(format!("visitors of {app}")),
            Caller::Unknown | Caller::NoCredential => None,
        }
    }

    fn request(keys: &Keys, service: &str, incoming: Incoming) -> Result<Request> {
        Request::new(keys, service, incoming)
    }

    fn refusal(&self, error: Error, request_headers: &HeaderMap) -> Response {
        reply::error(error, &self.not_found_code, request::wants_json(request_headers))
    }

    fn no_such_route() -> Response {
        StatusCode::NOT_FOUND.into_response()
    }

    fn add_side_routes(mut router: Router, spec: &Spec) -> anyhow::Result<Router> {
        let readme = Builtin::named(&spec.service).map_or("", Builtin::readme);
        for side in &spec.side_routes {
            let answer: fn(&'static str) -> Response = match side.path.as_str() {
                "/README.md" => |readme| ([(CONTENT_TYPE, markdown::CONTENT_TYPE)], readme).into_response(),
                "/" => |_| (StatusCode::FOUND, [(LOCATION, "/README.md")]).into_response(),
                "/healthz" => |_| "ok".into_response(),
                other => bail!("{other} has no handler"),
            };
            let serve =
                async move |method: Method| if method == Method::GET { answer(readme) } else { Self::no_such_route() };
            router = router.route(&side.path, any(serve));
        }
        Ok(router.layer(axum::middleware::from_fn(web::cors)))
    }
}
