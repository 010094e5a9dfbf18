//! An engine behind a proxy that a test can make behave as AWS does on a bad day.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::Body;
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use dynoxide::Database;
use serde_json::{Value, json};

use super::{at_endpoint, engine};
use crate::{Rig, listen};

/// One request of the SDK.
#[derive(Clone)]
pub struct Call {
    pub operation: String,
    pub input: Value,
    /// How many calls of this operation came before it.
    pub number: usize,
    database: Database,
}

/// A server whose every call to its store goes through the test.
pub struct StoreProxy {
    pub rig: Rig,
    /// The operation of each call so far, and whether it was a poll for jobs.
    calls: Arc<Mutex<Vec<(String, bool)>>>,
}

pub fn error(status: u16, kind: &str) -> (u16, Value) {
    (status, json!({"__type": format!("com.amazonaws.dynamodb.v20120810#{kind}"), "message": "injected"}))
}

/// A transaction that DynamoDB cancels because of its second item.
pub fn cancellation(reason: &str) -> (u16, Value) {
    let (status, mut output) = error(400, "TransactionCanceledException");
    output["CancellationReasons"] = json!([{"Code": "None"}, {"Code": reason}]);
    (status, output)
}

/// An answer that stands for a connection which breaks.
pub const BROKEN: (u16, Value) = (0, Value::Null);

impl Call {
    /// The engine's own answer.
    pub fn forward(&self) -> (u16, Value) {
        engine::answer(&self.database, &self.operation, self.input.to_string().as_bytes())
    }

    pub fn is_job_poll(&self) -> bool {
        self.input["ExpressionAttributeValues"][":partition"]["S"] == "jobs"
    }
}

impl StoreProxy {
    pub async fn start<F>(handle: impl Fn(Call) -> F + Clone + Send + Sync + 'static) -> Self
    where
        F: Future<Output = (u16, Value)> + Send,
    {
        Self::in_front_of(Database::memory().unwrap(), None, handle).await
    }

    /// For servers that share an engine, and perhaps a folder of files.
    pub async fn in_front_of<F>(
        database: Database,
        files: Option<PathBuf>,
        handle: impl Fn(Call) -> F + Clone + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = (u16, Value)> + Send,
    {
        let calls = Arc::new(Mutex::new(Vec::new()));
        let seen = Arc::clone(&calls);
        let relay = async move |headers: HeaderMap, body: Bytes| {
            let operation = engine::operation(&headers).to_owned();
            let mut call = Call { operation, input: serde_json::from_slice(&body).unwrap(), number: 0, database };
            {
                let mut seen = seen.lock().unwrap();
                call.number = seen.iter().filter(|(operation, _)| *operation == call.operation).count();
                seen.push((call.operation.clone(), call.is_job_poll()));
            }
            respond(handle(call).await)
        };
        let url = listen(Router::new().fallback(relay).layer(DefaultBodyLimit::disable())).await;
        let mut config = at_endpoint(&url);
        config.files = files;
        Self { rig: Rig::with(config).await, calls }
    }

    /// How many calls there have been, without the polls for jobs.
    pub fn calls(&self) -> usize {
        self.calls.lock().unwrap().iter().filter(|(_, is_job_poll)| !is_job_poll).count()
    }
}

pub(super) fn respond((status, output): (u16, Value)) -> Response {
    match StatusCode::from_u16(status) {
        Ok(status) => (status, output.to_string()).into_response(),
        Err(broken) => Body::from_stream(futures::stream::iter([Err::<Bytes, _>(broken)])).into_response(),
    }
}
