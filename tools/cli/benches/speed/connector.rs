//! Carries the SDK's requests to dynoxide without a socket.

use std::sync::Arc;

use aws_sdk_dynamodb::config::retry::RetryConfig;
use aws_sdk_dynamodb::config::timeout::TimeoutConfig;
use aws_sdk_dynamodb::config::{BehaviorVersion, Credentials, Region, StalledStreamProtectionConfig};
use aws_sdk_dynamodb::{Client, Config};
use aws_smithy_runtime_api::client::http::{
    HttpConnector, HttpConnectorFuture, SharedHttpClient, SharedHttpConnector, http_client_fn,
};
use aws_smithy_runtime_api::client::orchestrator::{HttpRequest, HttpResponse};
use dynoxide::Database;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::Mutex;

#[derive(Clone)]
struct Connector(Arc<Mutex<Database>>);

pub fn in_process(database: Database) -> Client {
    let connector = SharedHttpConnector::new(Connector(Arc::new(database.into())));
    client("http://127.0.0.1", http_client_fn(move |_, _| connector.clone()))
}

pub fn at_endpoint(url: &str) -> Client {
    client(url, aws_smithy_http_client::Builder::new().build_http())
}

/// With all that slows the SDK down switched off.
fn client(url: &str, http: SharedHttpClient) -> Client {
    let config = (Config::builder().behavior_version(BehaviorVersion::latest()).region(Region::new("us-east-1")))
        .credentials_provider(Credentials::new("bare", "bare", None, None, "static"))
        .retry_config(RetryConfig::disabled())
        .timeout_config(TimeoutConfig::disabled())
        .stalled_stream_protection(StalledStreamProtectionConfig::disabled());
    Client::from_conf(config.endpoint_url(url).http_client(http).build())
}

fn run<I: DeserializeOwned, O: Serialize>(
    request: &HttpRequest,
    action: impl FnOnce(I) -> dynoxide::Result<O>,
) -> String {
    serde_json::to_string(&action(serde_json::from_slice(request.body().bytes().unwrap()).unwrap()).unwrap()).unwrap()
}

impl HttpConnector for Connector {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        let database = Arc::clone(&self.0);
        HttpConnectorFuture::new(async move {
            let database = database.lock_owned().await;
            let body = match request.headers().get("x-amz-target").unwrap().rsplit('.').next().unwrap() {
                "GetItem" => run(&request, |input| database.get_item(input)),
                "Query" => run(&request, |input| database.query(input)),
                // Only a write waits for the disk.
                _ => {
                    tokio::task::spawn_blocking(move || run(&request, |input| database.put_item(input))).await.unwrap()
                }
            };
            Ok(HttpResponse::new(200.try_into().unwrap(), body.into()))
        })
    }
}

impl std::fmt::Debug for Connector {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Connector")
    }
}
