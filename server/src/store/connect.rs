//! Clients for each engine. They differ in configuration alone.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use aws_sdk_dynamodb::config::retry::RetryConfig;
use aws_sdk_dynamodb::config::timeout::TimeoutConfig;
use aws_sdk_dynamodb::config::{BehaviorVersion, Builder, Credentials, Region, StalledStreamProtectionConfig};
use aws_sdk_dynamodb::{Client, Config};
use aws_smithy_http_client::tls::{Provider, rustls_provider::CryptoMode};
use aws_smithy_runtime_api::client::http::{
    HttpConnector, HttpConnectorFuture, SharedHttpClient, SharedHttpConnector, http_client_fn,
};
use aws_smithy_runtime_api::client::orchestrator::HttpRequest;
use aws_smithy_runtime_api::client::result::ConnectorError;

use super::Store;
use super::embedded::Embedded;
use crate::Engine;

const DEFAULT_TABLE: &str = "bythebook";
/// The SDK's own three are too few for a table that throttles while it scales.
const SDK_ATTEMPTS: u32 = 8;

impl Store {
    /// The embedded engine works on `file`, or else in memory.
    pub async fn open(config: &crate::Config, file: Option<&Path>) -> Result<Self> {
        let client = match &config.engine {
            Engine::Embedded => in_process(Embedded::open(file).context("cannot open the embedded store")?),
            Engine::Endpoint(url) => {
                let scheme = crate::config::web_url(url)?.scheme().to_owned();
                remote(local().endpoint_url(url), if scheme == "https" { https() } else { plain_http() })
            }
            Engine::Aws => {
                let found = aws_config::defaults(BehaviorVersion::latest()).http_client(https()).load().await;
                ensure!(found.region().is_some(), "AWS needs a region; set AWS_REGION, or name one in your profile");
                remote(Builder::from(&found), https())
            }
        };
        Ok(Self { client, table: config.table.as_deref().unwrap_or(DEFAULT_TABLE).into() })
    }

    /// A store whose every call fails at the connection, for accounts with the `storage` fault.
    pub fn unreachable() -> Self {
        Self { client: in_process(Unreachable), table: DEFAULT_TABLE.into() }
    }
}

fn remote(config: Builder, http: SharedHttpClient) -> Client {
    let retries = (RetryConfig::standard().with_max_attempts(SDK_ATTEMPTS))
        .with_initial_backoff(Duration::from_millis(25))
        .with_max_backoff(Duration::from_secs(1));
    let timeouts = (TimeoutConfig::builder().connect_timeout(Duration::from_secs(3)))
        .operation_attempt_timeout(Duration::from_secs(20))
        .operation_timeout(Duration::from_secs(30));
    Client::from_conf(config.http_client(http).retry_config(retries).timeout_config(timeouts.build()).build())
}

/// No byte leaves the process, so there is nothing to retry or to time out.
fn in_process(connector: impl HttpConnector + 'static) -> Client {
    let connector = SharedHttpConnector::new(connector);
    let config = (local().endpoint_url("http://127.0.0.1").http_client(http_client_fn(move |_, _| connector.clone())))
        .retry_config(RetryConfig::disabled())
        .timeout_config(TimeoutConfig::disabled())
        .stalled_stream_protection(StalledStreamProtectionConfig::disabled());
    Client::from_conf(config.build())
}

fn https() -> SharedHttpClient {
    aws_smithy_http_client::Builder::new().tls_provider(Provider::Rustls(CryptoMode::Ring)).build_https()
}

/// A machine may have no certificates to load.
fn plain_http() -> SharedHttpClient {
    aws_smithy_http_client::Builder::new().build_http()
}

/// Fixed credentials and region: the SDK's own search would ask the instance metadata address.
fn local() -> Builder {
    let credentials = Credentials::new("bythebook", "bythebook", None, None, "static");
    Config::builder()
        .behavior_version(BehaviorVersion::latest())
        .region(Region::new("us-east-1"))
        .credentials_provider(credentials)
}

#[derive(Debug)]
struct Unreachable;

impl HttpConnector for Unreachable {
    fn call(&self, _: HttpRequest) -> HttpConnectorFuture {
        HttpConnectorFuture::ready(Err(ConnectorError::io("the storage fault is on".into())))
    }
}
