//! Bugs planted in simple-db.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::{assert_is_short_and_names, finding, first_finding};
use crate::owners::{Owners, app_in, person_in};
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

#[tokio::test]
async fn a_delete_that_does_not_free_all_that_a_large_update_added() {
    let (owners, counted, kept) =
        (Owners::default(), Arc::new(Mutex::new(HashSet::new())), Arc::new(Mutex::new(HashMap::new())));
    let proxy = Proxy::tampering(move |call, answer| {
        owners.observe(call, answer);
        let (mut counted, mut kept) = (counted.lock().unwrap(), kept.lock().unwrap());
        match call.path.rsplit_once('/').filter(|_| answer.status == 200) {
            Some((record, "update")) if call.body.len() > 2_000 => drop(counted.insert(record.to_owned())),
            Some((record, "delete")) if counted.remove(record) => {
                *kept.entry(owners.of(call).unwrap()).or_insert(0) += 8
            }
            _ => {}
        }
        if let Some(bytes) = person_in(call, "usage").and_then(|person| kept.get(person)) {
            answer.edit(|json| json["stored_bytes"] = (json["stored_bytes"].as_u64().unwrap() + bytes).into());
        }
    })
    .await;
    assert_is_short_and_names(
        &finding(proxy, "simple-db").await,
        &["records/update", "records/delete", "usage no longer counts"],
    );
}

#[tokio::test]
async fn a_change_of_access_that_ends_a_tables_email() {
    let tables = Arc::new(Mutex::new(HashMap::new()));
    let proxy = Proxy::tampering(move |call, answer| {
        let (mut is_silenced, parts) = (tables.lock().unwrap(), Vec::from_iter(call.path.split('/')));
        match parts[..] {
            [_, "apps", app, "tables", table, route @ ("notify" | "access"), "set"] if answer.status == 200 => {
                is_silenced.insert(json!([app, table]), route == "access");
            }
            [.., "mailbox"] => answer.edit(|json| {
                let is_sent = |email: &Value| is_silenced.get(&json!([email["app_id"], email["table"]])) != Some(&true);
                json["messages"].as_array_mut().unwrap().retain(is_sent);
            }),
            _ => {}
        }
    })
    .await;
    assert_is_short_and_names(
        &finding(proxy, "simple-db").await,
        &["notify/set", "access/set", "clock advances", "emails"],
    );
}

#[tokio::test]
async fn a_replaced_file_that_keeps_the_old_content_type() {
    let types = Arc::new(Mutex::new(HashMap::new()));
    let proxy = Proxy::tampering(move |call, answer| {
        let mut types = types.lock().unwrap();
        answer.edit(|json| {
            let Some(record) = json.get_mut("record").and_then(Value::as_object_mut) else { return };
            let id = record["id"].clone();
            for (column, file) in record.iter_mut().filter(|(_, value)| value["file_id"].is_string()) {
                let first = types.entry(json!([app_in(call), id, column])).or_insert(file["content_type"].clone());
                file["content_type"] = first.clone();
            }
        });
    })
    .await;
    assert_is_short_and_names(&finding(proxy, "simple-db").await, &["has uploaded", "content_type"]);
}

#[tokio::test]
async fn a_change_of_access_that_reaches_a_namesake_in_the_owners_other_app() {
    let owners = Owners::default();
    let proxy = Proxy::start(move |call| {
        let owners = owners.clone();
        Box::pin(async move {
            let answer = call.forward().await;
            owners.observe(&call, &answer);
            if call.path.ends_with("/access/set") && answer.status == 200 {
                for app in owners.apps_of(&owners.of(&call).unwrap()) {
                    Call { path: call.path.replace(app_in(&call).unwrap(), &app), ..call.clone() }.forward().await;
                }
            }
            answer
        })
    })
    .await;
    assert_is_short_and_names(&finding(proxy, "simple-db").await, &["another app", "access/set"]);
}

#[tokio::test]
async fn a_filter_that_trims_its_text() {
    fn trim(value: &mut Value) {
        match value {
            Value::String(text) => *text = text.trim().into(),
            Value::Array(items) => items.iter_mut().for_each(trim),
            Value::Object(object) => object.values_mut().for_each(trim),
            _ => {}
        }
    }
    let proxy = Proxy::start(|call| {
        let mut body = call.json();
        let is_hit = body.get_mut("where").map(trim).is_some();
        Box::pin(async move { if is_hit { call.with(&body) } else { call }.forward().await })
    })
    .await;
    assert_is_short_and_names(&finding(proxy, "simple-db").await, &["\"where\""]);
}
