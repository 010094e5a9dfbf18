//! Answers a browser's requests for a site's pages, in front of the API.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, HOST, LOCATION, X_CONTENT_TYPE_OPTIONS};
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use tower_http::services::ServeFile;

use super::Folders;
use super::files::{Found, find};
use crate::error::{Error, Result};
use crate::simple_host::address::Address;
use crate::simple_host::reply;
use crate::simple_host::site::Site;

enum Page {
    File(PathBuf),
    Redirect(String),
}

pub async fn serve(State(folders): State<Arc<Folders>>, request: Request, next: Next) -> Response {
    let (head, body) = request.into_parts();
    let page = page(folders, &head).await;
    let request = Request::from_parts(head, body);
    match page {
        Ok(None) => next.run(request).await,
        Ok(Some(Page::Redirect(location))) => (StatusCode::FOUND, [(LOCATION, location)]).into_response(),
        Ok(Some(Page::File(path))) => send(&path, request).await,
        Err(error) => reply::refusal(error),
    }
}

/// `None` leaves the request to the API, which also has the 404.
async fn page(folders: Arc<Folders>, head: &Parts) -> Result<Option<Page>> {
    let path = head.uri.path().to_owned();
    if !matches!(head.method, Method::GET | Method::HEAD) || path.starts_with("/v1/") {
        return Ok(None);
    }
    let host = head.headers.get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let Some(host) = host else { return Ok(None) };
    let name = host.host().split('.').next().unwrap_or_default().to_ascii_lowercase();
    let Some(folder) = folders.sites.iter().find(|site| site.name == name).map(|site| site.folder.clone()) else {
        return Ok(None);
    };
    let Some(site) = folders.platform.store.get::<Site>(&Site::key(&name)).await? else { return Ok(None) };
    let query = head.uri.query().map(|query| format!("?{query}")).unwrap_or_default();
    if site.address(host.as_str()) != Address::Own {
        let port = host.port().map(|port| format!(":{port}")).unwrap_or_default();
        let domain = site.domain.as_ref().filter(|_| host.host().eq_ignore_ascii_case(&site.first_host()));
        return Ok(domain.map(|domain| Page::Redirect(format!("http://{domain}{port}{path}{query}"))));
    }
    let with_slash = format!("{path}/{query}");
    let found = tokio::task::spawn_blocking(move || find(&folder, &folders.private, &path)).await;
    Ok(found.map_err(|panic| Error::internal("finding a page", panic))?.map(|found| match found {
        Found::File(path) => Page::File(path),
        Found::Folder => Page::Redirect(with_slash),
    }))
}

async fn send(path: &Path, request: Request) -> Response {
    let Ok(response) = ServeFile::new(path).try_call(request).await else { return reply::refusal(reply::not_found()) };
    // Without a charset, a browser reads a page that declares none as Windows-1252.
    let text_type = (response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok()))
        .filter(|kind| kind.starts_with("text/"))
        .map(|kind| [(CONTENT_TYPE, format!("{kind}; charset=utf-8"))]);
    // An edit has to show on the next load.
    let headers = [(CACHE_CONTROL, "no-store"), (X_CONTENT_TYPE_OPTIONS, "nosniff")];
    (text_type, headers, response.map(Body::new)).into_response()
}
