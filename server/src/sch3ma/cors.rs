//! CORS for the origins that a project lists.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{
    ACCESS_CONTROL_ALLOW_HEADERS, ACCESS_CONTROL_ALLOW_METHODS, ACCESS_CONTROL_ALLOW_ORIGIN,
    ACCESS_CONTROL_EXPOSE_HEADERS, ACCESS_CONTROL_MAX_AGE, ACCESS_CONTROL_REQUEST_HEADERS,
    ACCESS_CONTROL_REQUEST_METHOD, ORIGIN, VARY,
};
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::gate::origin_not_allowed;
use super::{Sch3ma, reply};

pub async fn cors(State(service): State<Arc<Sch3ma>>, request: Request, next: Next) -> Response {
    let Some(origin) = request.headers().get(ORIGIN).cloned() else { return next.run(request).await };
    let is_preflight =
        request.method() == Method::OPTIONS && request.headers().contains_key(ACCESS_CONTROL_REQUEST_METHOD);
    let id = request.uri().path().split('/').nth(1).unwrap_or_default().to_owned();
    let project = service.project(&id).await;
    let is_listed = project.as_ref().is_ok_and(|project| project.origins.iter().any(|listed| origin == listed));
    let response = if !is_preflight {
        next.run(request).await
    } else if is_listed {
        let asked = request.headers().get(ACCESS_CONTROL_REQUEST_HEADERS).cloned();
        let allowed = [(ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, PATCH, DELETE"), (ACCESS_CONTROL_MAX_AGE, "600")];
        (StatusCode::NO_CONTENT, allowed, asked.map(|names| [(ACCESS_CONTROL_ALLOW_HEADERS, names)]), ())
            .into_response()
    } else {
        reply::refusal(project.err().unwrap_or_else(origin_not_allowed))
    };
    let exposed = [(ACCESS_CONTROL_EXPOSE_HEADERS, "Sch3ma-Replay, Retry-After")];
    let permission = is_listed.then_some(([(ACCESS_CONTROL_ALLOW_ORIGIN, origin)], exposed));
    ([(VARY, "Origin")], permission, response).into_response()
}
