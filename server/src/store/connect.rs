//! Clients for each engine. They differ in configuration alone.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use aws_sdk_dynamodb::config::retry::RetryConfig;
use aws_sdk_dynamodb::config::timeout::TimeoutConfig;
use aws_sdk_dynamodb::config::{BehaviorVersion, Builder, Credentials, Region, StalledStreamProtectionConfig};
use aws_sdk_dynamodb::{Client, Config};
use aws_smithy_http_client::tls::{Provider, rustls_provider::CryptoMode};
use aws_smithy_runtime_api::client::http::{HttpConnector, HttpConnectorFuture, SharedHttpConnector, http_client_fn};
use aws_smithy_runtime_api::client::orchestrator::HttpRequest;
use aws_smithy_runtime_api::client::result::ConnectorError;

use super::Store;
use super::embedded::Embedded;

impl Store {
    /// dynoxide in this process, on a file or in memory.
    pub fn embedded(file: Option<&Path>) -> Result<Self> {
        let database = match file {
            Some(file) => dynoxide::Database::new(file.to_str().context("the data folder's name is not UTF-8")?),
            None => dynoxide::Database::memory(),
        };
        Ok(Self::through(Embedded::new(database.context("cannot open the embedded store")?)))
    }

    pub fn at_endpoint(url: &str) -> Result<Self> {
        ensure!(
            reqwest::Url::parse(url).is_ok_and(|url| matches!(url.scheme(), "http" | "https")),
            "`{url}` is not an http or https URL"
        );
        let builder = aws_smithy_http_client::Builder::new();
        let http = if url.starts_with("https") {
            builder.tls_provider(Provider::Rustls(CryptoMode::Ring)).build_https()
        } else {
            builder.build_http()
        };
        let timeouts = TimeoutConfig::builder()
            .connect_timeout(Duration::from_secs(3))
            .operation_attempt_timeout(Duration::from_secs(30));
        Ok(Self {
            client: Client::from_conf(
                local().endpoint_url(url).http_client(http).timeout_config(timeouts.build()).build(),
            ),
        })
    }

    /// A client whose every call fails at the connection, for accounts with the `storage` fault.
    pub fn unreachable() -> Self {
        Self::through(Unreachable)
    }

    /// No byte leaves the process, so there is nothing to retry or to time out.
    pub(super) fn through(connector: impl HttpConnector + 'static) -> Self {
        let connector = SharedHttpConnector::new(connector);
        let config =
            (local().endpoint_url("http://127.0.0.1").http_client(http_client_fn(move |_, _| connector.clone())))
                .retry_config(RetryConfig::disabled())
                .timeout_config(TimeoutConfig::disabled())
                .stalled_stream_protection(StalledStreamProtectionConfig::disabled());
        Self { client: Client::from_conf(config.build()) }
    }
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
