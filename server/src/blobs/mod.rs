//! File bytes on an S3 host. The services only sign links, measure and delete.

mod host;

use std::path::Path;
use std::time::Duration;

use axum::Router;
use jiff::Timestamp;
use reqwest::header::CONTENT_LENGTH;
use reqwest::{Client, Method, Response, StatusCode, Url};
use rusty_s3::{Bucket, Credentials, S3Action, UrlStyle};

use crate::error::{Error, Result};
use crate::keys::Keys;

const BUCKET: &str = "blobs";
const ACCESS_KEY: &str = "bythebook";
const OWN_CALL_TIME: Duration = Duration::from_secs(30);

pub struct Blobs {
    bucket: Bucket,
    credentials: Credentials,
    client: Client,
}

/// A host on `folder` that is to be served at `url`, and its client.
pub fn embedded(folder: &Path, url: &str, keys: &Keys) -> anyhow::Result<(Blobs, Router)> {
    let secret = keys.password("blobs");
    // An error only means that a provider is installed already.
    #[allow(deprecated, reason = "the other provider adds a long C build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let blobs = Blobs {
        bucket: Bucket::new(url.parse()?, UrlStyle::Path, BUCKET, "us-east-1")?,
        credentials: Credentials::new(ACCESS_KEY, &secret),
        // The host is plain HTTP, and a machine may have no certificates to load.
        client: Client::builder().tls_certs_only([]).no_proxy().timeout(OWN_CALL_TIME).build()?,
    };
    Ok((blobs, host::router(folder, &secret)?))
}

impl Blobs {
    /// The content type is signed, so a PUT has to send it.
    pub fn upload_link(&self, blob: &str, content_type: &str, valid: Duration) -> String {
        let mut action = self.bucket.put_object(Some(&self.credentials), blob);
        action.headers_mut().insert("content-type", content_type);
        action.sign(valid).into()
    }

    /// Signed as of the start of a window, so that it is the same link throughout.
    pub fn download_link(&self, blob: &str, at_least: Duration, at_most: Duration) -> String {
        let window = i64::try_from(at_most.saturating_sub(at_least).as_secs()).unwrap_or(1).max(1);
        let now = Timestamp::now();
        let start = Timestamp::from_second(now.as_second() / window * window).unwrap_or(now);
        self.bucket.get_object(Some(&self.credentials), blob).sign_with_time(at_most, &start).into()
    }

    /// `None` where nothing was PUT.
    pub async fn size(&self, blob: &str) -> Result<Option<u64>> {
        let link = self.bucket.head_object(Some(&self.credentials), blob).sign(OWN_CALL_TIME);
        let Some(response) = self.call(Method::HEAD, link).await? else { return Ok(None) };
        let size = response.headers().get(CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok());
        size.map(Some).ok_or_else(|| Error::Internal("the storage host gave no size".into()))
    }

    pub async fn delete(&self, blob: &str) -> Result {
        self.call(Method::DELETE, self.bucket.delete_object(Some(&self.credentials), blob).sign(OWN_CALL_TIME))
            .await
            .map(drop)
    }

    async fn call(&self, method: Method, link: Url) -> Result<Option<Response>> {
        match self.client.request(method, link).send().await.and_then(Response::error_for_status) {
            Ok(response) => Ok(Some(response)),
            Err(error) if error.status() == Some(StatusCode::NOT_FOUND) => Ok(None),
            Err(error) => Err(Error::internal("the storage host", error.without_url())),
        }
    }
}
