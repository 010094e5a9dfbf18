//! The embedded S3 host: s3s on a folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use axum::Router;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::header::RANGE;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use s3s::auth::SimpleAuth;
use s3s::service::{S3Service, S3ServiceBuilder};

use super::{ACCESS_KEY, BUCKET};

#[derive(Clone)]
struct Host {
    service: S3Service,
    folder: PathBuf,
}

pub fn router(folder: &Path, secret: &str) -> anyhow::Result<Router> {
    std::fs::create_dir_all(folder.join(BUCKET)).with_context(|| format!("cannot make {}", folder.display()))?;
    let mut builder = S3ServiceBuilder::new(
        s3s_fs::FileSystem::new(folder).map_err(|error| anyhow!("cannot use {}: {error:?}", folder.display()))?,
    );
    builder.set_auth(SimpleAuth::from_single(ACCESS_KEY, secret));
    let host = Host { service: builder.build(), folder: folder.into() };
    Ok(Router::new().fallback(serve).layer(axum::middleware::from_fn(crate::web::cors)).with_state(host))
}

async fn serve(State(host): State<Host>, mut request: Request) -> Response {
    // S3 refuses `x-amz-` headers that are not signed. s3s obeys them, which would let an upload link
    // copy another file. No link of ours signs one.
    if request.headers().keys().any(|name| name.as_str().starts_with("x-amz-")) {
        return StatusCode::FORBIDDEN.into_response();
    }
    let (method, blob) =
        (request.method().clone(), request.uri().path().rsplit('/').next().unwrap_or_default().to_owned());
    let object = host.folder.join(BUCKET).join(&blob);
    if let Some(range) = request.headers().get(RANGE).and_then(|range| range.to_str().ok())
        && tokio::fs::metadata(&object).await.is_ok_and(|file| is_whole_file(range, file.len()))
    {
        request.headers_mut().remove(RANGE);
    }
    let Ok(response) = host.service.call(request.map(s3s::Body::http_body_unsync)).await else {
        return StatusCode::INTERNAL_SERVER_ERROR.into_response();
    };
    if response.status().is_success() && method == Method::DELETE {
        // s3s-fs leaves them behind.
        for sidecar in sidecars(&host.folder, &blob) {
            let _ = tokio::fs::remove_file(sidecar).await;
        }
    } else if response.status().is_success() && method == Method::PUT {
        let written = [[object, host.folder.join(BUCKET)], sidecars(&host.folder, &blob)].concat();
        if let Err(error) = flush(written.iter().chain([&host.folder])).await {
            tracing::warn!(%error, "cannot flush an upload to the disk");
            return StatusCode::INTERNAL_SERVER_ERROR.into_response();
        }
    }
    response.map(Body::new)
}

/// s3s-fs fails on any range of an empty file, and on a suffix that is longer than the file.
fn is_whole_file(range: &str, size: u64) -> bool {
    size == 0
        || range
            .strip_prefix("bytes=-")
            .and_then(|suffix| suffix.parse::<u64>().ok())
            .is_some_and(|suffix| suffix > size)
}

/// The files in which s3s-fs keeps an object's content type and checksums.
fn sidecars(folder: &Path, blob: &str) -> [PathBuf; 2] {
    let stem = format!(".bucket-{}.object-{}", URL_SAFE_NO_PAD.encode(BUCKET), URL_SAFE_NO_PAD.encode(blob));
    ["metadata", "internal"].map(|kind| folder.join(format!("{stem}.{kind}.json")))
}

/// s3s-fs leaves this to the system, and a power cut would lose an upload that it has acknowledged.
async fn flush(paths: impl Iterator<Item = &PathBuf>) -> std::io::Result<()> {
    // Only Unix can open a folder, or flush a file that is open for reading.
    for path in paths.filter(|_| cfg!(unix)) {
        tokio::fs::File::open(path).await?.sync_all().await?;
    }
    Ok(())
}
