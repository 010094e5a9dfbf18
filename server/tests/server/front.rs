//! dynoxide's HTTP server behind a front that a test can make behave as AWS does on a bad day.

use std::sync::{Arc, Mutex};

use axum::body::Body;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use bythebook_server::{Config, Engine};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::rig::{Rig, client};

/// One request of the SDK.
#[derive(Clone)]
pub struct Call {
    pub operation: String,
    pub input: Value,
    /// How many calls of this operation came before it.
    pub number: usize,
    headers: HeaderMap,
    engine: String,
}

pub struct Front {
    pub rig: Rig,
    calls: Arc<Mutex<Vec<Call>>>,
}

pub fn error(status: u16, kind: &str) -> (u16, Value) {
    (status, json!({"__type": format!("com.amazonaws.dynamodb.v20120810#{kind}"), "message": "injected"}))
}

/// An answer that stands for a connection which breaks.
pub const BROKEN: (u16, Value) = (0, Value::Null);

impl Call {
    pub async fn forward(&self) -> (u16, Value) {
        let mut headers = self.headers.clone();
        headers.remove("content-length");
        let answer = crate::rig::send(client().post(&self.engine).headers(headers).body(self.input.to_string())).await;
        (answer.status, answer.json)
    }

    pub fn is_job_poll(&self) -> bool {
        self.input["ExpressionAttributeValues"][":partition"]["S"] == "jobs"
    }
}

async fn bind() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    (listener, url)
}

/// An engine with no front.
pub async fn engine() -> String {
    serve(dynoxide::Database::memory().unwrap()).await
}

pub async fn serve(database: dynoxide::Database) -> String {
    let (listener, url) = bind().await;
    tokio::spawn(dynoxide::server::serve_on(listener, database));
    url
}

pub fn at_endpoint(url: &str) -> Config {
    let mut config = Config::default();
    (config.engine, config.key) = (Engine::Endpoint(url.into()), Some("k".repeat(40)));
    config
}

impl Front {
    pub async fn start<F>(handle: impl Fn(Call) -> F + Clone + Send + Sync + 'static) -> Self
    where
        F: Future<Output = (u16, Value)> + Send,
    {
        let (engine, (listener, url), calls) = (engine().await, bind().await, Arc::new(Mutex::new(Vec::<Call>::new())));
        let seen = Arc::clone(&calls);
        let relay = async move |headers: HeaderMap, body: Bytes| {
            let operation = headers["x-amz-target"].to_str().unwrap().rsplit('.').next().unwrap().to_owned();
            let number = seen.lock().unwrap().iter().filter(|call| call.operation == operation).count();
            let call = Call { operation, input: serde_json::from_slice(&body).unwrap(), number, headers, engine };
            seen.lock().unwrap().push(call.clone());
            respond(handle(call).await)
        };
        let router = axum::Router::new().fallback(relay).layer(axum::extract::DefaultBodyLimit::disable());
        tokio::spawn(axum::serve(listener, router).into_future());
        Self { rig: Rig::with(at_endpoint(&url)).await, calls }
    }

    /// The calls so far, but for the search for due jobs.
    pub fn calls(&self) -> usize {
        self.calls.lock().unwrap().iter().filter(|call| !call.is_job_poll()).count()
    }
}

fn respond((status, output): (u16, Value)) -> Response {
    match StatusCode::from_u16(status) {
        Ok(status) => (status, output.to_string()).into_response(),
        Err(broken) => Body::from_stream(futures::stream::iter([Err::<Bytes, _>(broken)])).into_response(),
    }
}
