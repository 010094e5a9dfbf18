//! DynamoDB on AWS or at an endpoint, through the SDK.

use std::time::Duration;

use anyhow::ensure;
use aws_sdk_dynamodb::config::retry::{RetryConfig, RetryPartition, TokenBucket};
use aws_sdk_dynamodb::config::timeout::TimeoutConfig;
use aws_sdk_dynamodb::config::{BehaviorVersion, Builder, Credentials, Region};
use aws_sdk_dynamodb::operation::transact_write_items::TransactWriteItemsError;
use aws_sdk_dynamodb::types::{KeysAndAttributes, TransactWriteItem};
use aws_sdk_dynamodb::{Client, Config};
use aws_smithy_http_client::Connector;
use aws_smithy_http_client::proxy::ProxyConfig;
use aws_smithy_http_client::tls::{Provider, rustls_provider::CryptoMode};
use aws_smithy_runtime_api::client::http::SharedHttpClient;

use super::driver::QueryInput;
use super::failed;
use super::item::Attributes;
use crate::error::Result;

/// The SDK's own three are too few for a table that throttles while it scales.
const SDK_ATTEMPTS: u32 = 8;

#[derive(Clone)]
pub struct Remote {
    pub(super) client: Client,
    pub(super) table: String,
}

impl Remote {
    /// With the credentials, the region and the proxy that the environment gives.
    pub async fn on_aws(table: &str) -> anyhow::Result<Self> {
        let http = https(ProxyConfig::from_env());
        let found = aws_config::defaults(BehaviorVersion::latest()).http_client(http.clone()).load().await;
        ensure!(found.region().is_some(), "AWS needs a region; set AWS_REGION, or name one in your profile");
        Self::open(Builder::from(&found).http_client(http), table).await
    }

    /// With fixed credentials and region: the SDK's own search would ask the instance metadata address.
    pub async fn at_endpoint(url: &str, table: &str) -> anyhow::Result<Self> {
        let http = match crate::config::web_url(url)?.scheme() {
            "https" => https(ProxyConfig::disabled()),
            // A machine may have no certificates to load.
            _ => aws_smithy_http_client::Builder::new().build_http(),
        };
        let config = (Config::builder().behavior_version(BehaviorVersion::latest()).region(Region::new("us-east-1")))
            .credentials_provider(Credentials::new("bythebook", "bythebook", None, None, "static"));
        Self::open(config.endpoint_url(url).http_client(http), table).await
    }

    async fn open(config: Builder, table: &str) -> anyhow::Result<Self> {
        let retries = (RetryConfig::standard().with_max_attempts(SDK_ATTEMPTS))
            .with_initial_backoff(Duration::from_millis(25))
            .with_max_backoff(Duration::from_secs(1));
        // By default all calls share a quota of retries, and a burst of throttling uses it up.
        let partition = RetryPartition::custom("bythebook").token_bucket(TokenBucket::unlimited()).build();
        let timeouts = (TimeoutConfig::builder().connect_timeout(Duration::from_secs(3)))
            .operation_attempt_timeout(Duration::from_secs(20))
            .operation_timeout(Duration::from_secs(30));
        let config = config.retry_config(retries).retry_partition(partition).timeout_config(timeouts.build());
        let remote = Self { client: Client::from_conf(config.build()), table: table.into() };
        remote.prepare_table().await.map(|()| remote)
    }

    pub async fn get(&self, key: Attributes) -> Result<Option<Attributes>> {
        let request = self.client.get_item().table_name(&self.table).set_key(Some(key)).consistent_read(true);
        Ok(request.send().await.map_err(|error| failed("GetItem", error))?.item)
    }

    pub async fn get_many(&self, keys: Vec<Attributes>) -> Result<(Vec<Attributes>, Vec<Attributes>)> {
        let keys = KeysAndAttributes::builder().set_keys(Some(keys)).consistent_read(true).build();
        let request = self
            .client
            .batch_get_item()
            .request_items(&self.table, keys.map_err(|error| failed("BatchGetItem", error))?);
        let output = request.send().await.map_err(|error| failed("BatchGetItem", error))?;
        let found = output.responses.and_then(|mut tables| tables.remove(&self.table));
        let left = output.unprocessed_keys.and_then(|mut tables| tables.remove(&self.table));
        Ok((found.unwrap_or_default(), left.map(|left| left.keys).unwrap_or_default()))
    }

    pub async fn query(&self, input: QueryInput) -> Result<(Vec<Attributes>, Option<Attributes>)> {
        let request = (self.client.query().table_name(&self.table).consistent_read(input.index.is_none()))
            .set_index_name(input.index)
            .key_condition_expression(input.condition)
            .set_expression_attribute_values(Some(input.values))
            .scan_index_forward(input.is_forward)
            .limit(i32::try_from(input.limit).unwrap_or(i32::MAX))
            .set_exclusive_start_key(input.start);
        let output = request.send().await.map_err(|error| failed("Query", error))?;
        Ok((output.items.unwrap_or_default(), output.last_evaluated_key.filter(|key| !key.is_empty())))
    }

    pub async fn transact(&self, items: Vec<TransactWriteItem>) -> Result<Option<Vec<String>>> {
        let Err(error) = self.client.transact_write_items().set_transact_items(Some(items)).send().await else {
            return Ok(None);
        };
        match error.as_service_error() {
            Some(TransactWriteItemsError::TransactionCanceledException(cancelled)) => {
                Ok(Some(cancelled.cancellation_reasons().iter().filter_map(|reason| reason.code.clone()).collect()))
            }
            _ => Err(failed("TransactWriteItems", error)),
        }
    }

    pub async fn put(&self, item: Attributes) -> Result {
        let request = self.client.put_item().table_name(&self.table).set_item(Some(item));
        request.send().await.map(drop).map_err(|error| failed("PutItem", error))
    }

    pub async fn delete(&self, key: Attributes) -> Result {
        let request = self.client.delete_item().table_name(&self.table).set_key(Some(key));
        request.send().await.map(drop).map_err(|error| failed("DeleteItem", error))
    }
}

/// The same as the SDK's default client, whose cryptography would add a long C build.
fn https(proxy: ProxyConfig) -> SharedHttpClient {
    aws_smithy_http_client::Builder::new().build_with_connector_fn(move |settings, components| {
        let mut connector = Connector::builder().proxy_config(proxy.clone());
        connector.set_connector_settings(settings.cloned());
        connector.set_sleep_impl(components.and_then(|components| components.sleep_impl()));
        connector.tls_provider(Provider::Rustls(CryptoMode::Ring)).build()
    })
}
