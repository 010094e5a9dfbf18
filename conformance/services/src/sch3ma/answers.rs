//! The parts of an answer, wherever the manual lets them stand.

use bythebook_engine::wire::Exchange;
use bythebook_engine::wire::json::{items, merge};
use serde_json::{Value, json};

/// What a success holds: its `data`, or else the whole body.
pub fn result(exchange: &Exchange) -> &Value {
    let body = exchange.answer.value();
    body.get("data").unwrap_or(body)
}

/// An error with its details, which may be inside `error` or beside it.
pub fn error(exchange: &Exchange) -> Value {
    let mut body = exchange.answer.value().clone();
    let inner = body.as_object_mut().and_then(|body| body.shift_remove("error")).unwrap_or_default();
    merge(&mut body, &inner);
    body
}

/// All that a caller learns from a list or a count, apart from the records' contents.
pub fn outcome(exchange: &Exchange) -> Value {
    let body = exchange.answer.value();
    json!({
        "status": exchange.answer.status,
        "code": body["error"]["code"],
        "ids": Vec::from_iter(items(&body["data"]).iter().map(|record| &record["id"])),
        "has_more": body["has_more"],
        "count": body["count"],
    })
}

pub fn is_replay(exchange: &Exchange) -> bool {
    exchange.answer.header("sch3ma-replay") == Some("true")
}

/// The token with which the first of two calls can be confirmed.
pub fn confirm_token(exchange: &Exchange) -> Option<&str> {
    result(exchange)["report"]["confirm_token"].as_str().filter(|_| exchange.answer.is_success())
}
