//! File bytes on an S3 host. The services only sign links, measure and delete.

mod folder;
mod host;

use std::borrow::Cow;
use std::net::IpAddr;
use std::path::Path;
use std::time::Duration;

use anyhow::Context;
use axum::Router;
use jiff::Timestamp;
use reqwest::header::CONTENT_LENGTH;
use reqwest::redirect::Policy;
use reqwest::{Client, Method, Response, StatusCode, Url};
use rusty_s3::{Bucket, Credentials, S3Action, UrlStyle};

use crate::config::{S3, web_url};
use crate::error::{Error, Result, back_off};
use crate::keys::Keys;

const BUCKET: &str = "blobs";
const ACCESS_KEY: &str = "bythebook";
const OWN_CALL_TIME: Duration = Duration::from_secs(30);
const ATTEMPTS: u32 = 8;
/// Shorter than a host keeps an idle connection, so that no call races its closing.
const IDLE_TIME: Duration = Duration::from_secs(4);

pub struct Blobs {
    bucket: Bucket,
    credentials: Credentials,
    client: Client,
    /// The embedded host listens on every address, so a link names the one that its caller used.
    follows_caller: bool,
}

impl Blobs {
    /// The client of a host on `folder`, and that host, which is to be served at `url`.
    pub fn embedded(folder: &Path, url: &str, address: IpAddr, keys: &Keys) -> anyhow::Result<(Self, Router)> {
        let own = S3 {
            endpoint: url.into(),
            bucket: BUCKET.into(),
            region: "us-east-1".into(),
            access_key: ACCESS_KEY.into(),
            secret_key: keys.password("blobs"),
        };
        let blobs = Self { follows_caller: address.is_unspecified(), ..Self::new(&own)? };
        Ok((blobs, host::router(folder, &own.secret_key)?))
    }

    /// Makes the bucket where it is missing.
    pub async fn in_bucket(s3: &S3) -> anyhow::Result<Self> {
        let blobs = Self::new(s3)?;
        blobs.prepare().await.with_context(|| format!("cannot use the bucket {} at {}", s3.bucket, s3.endpoint))?;
        Ok(blobs)
    }

    fn new(s3: &S3) -> anyhow::Result<Self> {
        // An error only means that a provider is installed already.
        #[allow(deprecated, reason = "the other provider adds a long C build")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let endpoint = web_url(&s3.endpoint)?;
        // A link is signed for one host, so a redirect cannot be followed.
        let client = Client::builder().redirect(Policy::none()).timeout(OWN_CALL_TIME).pool_idle_timeout(IDLE_TIME);
        // A machine may have no certificates to load. `HTTPS_PROXY` applies to the other scheme.
        let client = if endpoint.scheme() == "http" { client.no_proxy().tls_certs_only([]) } else { client };
        Ok(Self {
            bucket: Bucket::new(endpoint, UrlStyle::Path, s3.bucket.clone(), s3.region.clone())?,
            credentials: Credentials::new(&s3.access_key, &s3.secret_key),
            client: client.build()?,
            follows_caller: false,
        })
    }

    async fn prepare(&self) -> Result {
        let exists = || self.call(Method::HEAD, self.bucket.head_bucket(Some(&self.credentials)).sign(OWN_CALL_TIME));
        if exists().await?.is_some() {
            return Ok(());
        }
        let created = self.call(Method::PUT, self.bucket.create_bucket(&self.credentials).sign(OWN_CALL_TIME)).await;
        // Another server may have been first.
        match exists().await? {
            Some(_) => Ok(()),
            None => created.and(Err(Error::Internal("it is missing, and the host does not make it".into()))),
        }
    }

    /// `host` is the name by which the caller reached this machine.
    fn bucket_for(&self, host: Option<&str>) -> Cow<'_, Bucket> {
        let moved = host.filter(|_| self.follows_caller).and_then(|host| {
            let mut endpoint = self.bucket.base_url().join("/").ok()?;
            endpoint.set_host(Some(host)).ok()?;
            Bucket::new(endpoint, UrlStyle::Path, BUCKET, self.bucket.region().to_owned()).ok()
        });
        moved.map_or(Cow::Borrowed(&self.bucket), Cow::Owned)
    }

    /// The content type is signed, so a PUT has to send it.
    pub fn upload_link(&self, host: Option<&str>, blob: &str, content_type: &str, valid: Duration) -> String {
        let bucket = self.bucket_for(host);
        let mut action = bucket.put_object(Some(&self.credentials), blob);
        action.headers_mut().insert("content-type", content_type);
        action.sign(valid).into()
    }

    /// Signed as of the start of a window, so that it is the same link throughout.
    pub fn download_link(&self, host: Option<&str>, blob: &str, at_least: Duration, at_most: Duration) -> String {
        let window = i64::try_from(at_most.saturating_sub(at_least).as_secs()).unwrap_or(1).max(1);
        let now = Timestamp::now();
        let start = Timestamp::from_second(now.as_second() / window * window).unwrap_or(now);
        self.bucket_for(host).get_object(Some(&self.credentials), blob).sign_with_time(at_most, &start).into()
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

    /// `None` for a 404. S3 asks its clients to repeat a call that gets a 500 or a 503.
    async fn call(&self, method: Method, link: Url) -> Result<Option<Response>> {
        let mut attempt = 1;
        loop {
            let outcome = self.client.request(method.clone(), link.clone()).send().await;
            let is_transient = match &outcome {
                Ok(response) => {
                    matches!(response.status(), StatusCode::INTERNAL_SERVER_ERROR | StatusCode::SERVICE_UNAVAILABLE)
                }
                Err(error) => !error.is_timeout(),
            };
            if !is_transient || attempt == ATTEMPTS {
                let failed = |error: reqwest::Error| format!("{:#}", anyhow::Error::new(error.without_url()));
                let judged = outcome.map_err(failed).and_then(|response| self.judge(response));
                return judged.map_err(|cause| Error::internal("the storage host", cause));
            }
            back_off(attempt + 3).await;
            attempt += 1;
        }
    }

    fn judge(&self, response: Response) -> std::result::Result<Option<Response>, String> {
        let (status, ours) = (response.status(), self.bucket.region());
        let region = response.headers().get("x-amz-bucket-region").and_then(|region| region.to_str().ok());
        match region.filter(|&region| region != ours || status.is_redirection()) {
            _ if status.is_success() => Ok(Some(response)),
            _ if status == StatusCode::NOT_FOUND => Ok(None),
            Some(region) => Err(format!(
                "it answered {status}: the bucket is in the region {region}; give that region's endpoint, and set AWS_REGION={region}"
            )),
            None => Err(format!("it answered {status}")),
        }
    }
}
