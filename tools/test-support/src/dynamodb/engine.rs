//! dynoxide over HTTP, for the operations that the server uses.
//!
//! dynoxide's own HTTP server would turn on serde_json's `raw_value`, which the workspace's manifest rules out.

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, StatusCode};
use bytes::Bytes;
use dynoxide::Database;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::error;
use crate::listen;

/// The URL of a new, empty engine.
pub async fn engine() -> String {
    serve(Database::memory().unwrap()).await
}

pub async fn serve(database: Database) -> String {
    listen(router(database)).await
}

pub fn router(database: Database) -> Router {
    let handle = async move |headers: HeaderMap, body: Bytes| {
        let (status, output) = answer(&database, operation(&headers), &body);
        (StatusCode::from_u16(status).unwrap(), [(CONTENT_TYPE, "application/x-amz-json-1.0")], output.to_string())
    };
    Router::new().fallback(handle).layer(DefaultBodyLimit::disable())
}

pub(super) fn operation(headers: &HeaderMap) -> &str {
    headers.get("x-amz-target").and_then(|target| target.to_str().ok()?.rsplit('.').next()).unwrap_or_default()
}

pub(super) fn answer(database: &Database, operation: &str, body: &[u8]) -> (u16, Value) {
    match operation {
        "CreateTable" => run(body, |input| database.create_table(input)),
        "DescribeTable" => run(body, |input| database.describe_table(input)),
        "GetItem" => run(body, |input| database.get_item(input)),
        "BatchGetItem" => run(body, |input| database.batch_get_item(input)),
        "PutItem" => run(body, |input| database.put_item(input)),
        "DeleteItem" => run(body, |input| database.delete_item(input)),
        "Query" => run(body, |input| database.query(input)),
        "TransactWriteItems" => run(body, |input| database.transact_write_items(input)),
        _ => error(400, "UnknownOperationException"),
    }
}

fn run<I: DeserializeOwned, O: Serialize>(body: &[u8], action: impl FnOnce(I) -> dynoxide::Result<O>) -> (u16, Value) {
    match serde_json::from_slice(body).map(action) {
        Ok(Ok(output)) => (200, json!(output)),
        Ok(Err(refusal)) => (refusal.status_code(), serde_json::from_str(&refusal.to_json()).unwrap()),
        Err(_) => error(400, "SerializationException"),
    }
}
