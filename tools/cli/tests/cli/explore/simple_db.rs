//! Bugs planted in simple-db.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::{assert_is_short_and_names, finding, first_finding};
use crate::proxy::{Call, Proxy};

/// A server that overlooks the field `ignored` of a request for which `when` holds.
async fn overlooking(ignored: &'static str, when: fn(&Call, &Value) -> bool) -> Proxy {
    Proxy::start(move |call| {
        let mut body = call.json();
        let is_hit = when(&call, &body) && body.as_object_mut().and_then(|body| body.shift_remove(ignored)).is_some();
        Box::pin(async move { if is_hit { call.with(&body) } else { call }.forward().await })
    })
    .await
}

#[tokio::test]
async fn an_inc_that_skips_the_version_check() {
    let proxy = overlooking("if_version", |_, body| body["inc"].is_object()).await;
    assert_is_short_and_names(&finding(proxy, "simple-db").await, &["\"inc\"", "\"if_version\""]);
}

#[tokio::test]
async fn a_descending_count_that_forgets_its_filter() {
    let proxy = overlooking("where", |_, body| body["count"] == true && body["sort"]["dir"] == "desc").await;
    assert_is_short_and_names(&finding(proxy, "simple-db").await, &["\"count\"", "\"desc\"", "\"where\""]);
}

#[tokio::test]
async fn a_filter_that_misses_the_default_of_an_added_column() {
    let defaulted = Arc::new(Mutex::new(Vec::new()));
    let proxy = Proxy::tampering(move |call, answer| {
        let (body, mut defaulted) = (call.json(), defaulted.lock().unwrap());
        let table: Vec<String> = call.path.split('/').take(5).map(String::from).collect();
        if call.path.ends_with("/columns/add") && answer.status == 200 && !body["default"].is_null() {
            defaulted.push((table, body["name"].as_str().unwrap().to_owned(), body["default"].clone()));
        } else if call.path.ends_with("/records/list") && answer.json()["records"].is_array() {
            let filter = body["where"].to_string();
            let is_default = |record: &Value| {
                defaulted.iter().any(|(of, column, default)| {
                    *of == table && filter.contains(&format!("{column:?}")) && record[column] == *default
                })
            };
            answer.edit(|json| json["records"].as_array_mut().unwrap().retain(|record| !is_default(record)));
        }
    })
    .await;
    assert_is_short_and_names(&finding(proxy, "simple-db").await, &["columns/add", "\"default\"", "\"where\""]);
}

#[tokio::test]
async fn an_update_that_checks_its_version_before_it_writes() {
    let proxy = Proxy::start(|call| {
        Box::pin(async move {
            let mut body = call.json();
            let Some(record) = call.path.strip_suffix("/update").filter(|_| body["if_version"].is_u64()) else {
                return call.forward().await;
            };
            let mut get = call.with(&json!({"consistent": true}));
            get.path = format!("{record}/get");
            if get.forward().await.json()["record"]["_version"] == body["if_version"] {
                body.as_object_mut().unwrap().shift_remove("if_version");
            }
            call.with(&body).forward().await
        })
    })
    .await;
    first_finding(&proxy, "simple-db").await.expect(1, &["Then the calls took effect one at a time"]);
}
