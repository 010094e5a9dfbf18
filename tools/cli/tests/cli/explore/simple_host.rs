//! Simple Host's bugs that take two names, two sites or two writers.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};

use axum::http::Method;
use serde_json::json;

use super::{assert_is_short_and_names, finding, first_finding};
use crate::proxy::{Call, Proxy};

#[tokio::test]
async fn a_kind_that_also_goes_to_a_longer_name() {
    let proxy = Proxy::start(|call| {
        Box::pin(async move {
            let answer = call.forward().await;
            if call.path.ends_with("/note/kind") && answer.status == 200 {
                Call { path: call.path.replace("/note/", "/notes/"), ..call }.forward().await;
            }
            answer
        })
    })
    .await;
    assert_is_short_and_names(&finding(proxy, "simple-host").await, &["data/declare", "\"note\"", "\"notes\""]);
}

#[tokio::test]
async fn savers_that_hold_on_every_site_of_the_owner() {
    let sites_by_key = Arc::new(Mutex::new(HashMap::<_, BTreeSet<String>>::new()));
    let proxy = Proxy::start(move |call| {
        let mut sites = BTreeSet::new();
        if let Some((key, path)) = call.headers.get("x-api-key").zip(call.path.strip_prefix("/v1/sites/")) {
            let mut sites_by_key = sites_by_key.lock().unwrap();
            let known = sites_by_key.entry(key.clone()).or_default();
            known.extend(path.split('/').next().map(String::from));
            sites.clone_from(known);
        }
        Box::pin(async move {
            let answer = call.forward().await;
            let route = call.path.split_once("/savers").map(|(_, rest)| format!("savers{rest}"));
            if let Some(route) = route.filter(|_| answer.status == 200 && call.json()["id"].is_null()) {
                for site in sites {
                    Call { path: format!("/v1/sites/{site}/{route}"), ..call.clone() }.forward().await;
                }
            }
            answer
        })
    })
    .await;
    assert_is_short_and_names(&finding(proxy, "simple-host").await, &["savers/", "\"shop\"", "\"blog\""]);
}

#[tokio::test]
async fn an_inc_that_reads_the_state_before_it_writes() {
    let proxy = Proxy::start(|call| {
        Box::pin(async move {
            let mut body = call.json();
            let is_hit = call.path.ends_with("/state") && !call.headers.contains_key("idempotency-key");
            let Some(op) = body.pointer_mut("/ops/0").filter(|op| is_hit && op["op"] == "inc" && op["path"] == "n")
            else {
                return call.forward().await;
            };
            let state = Call { method: Method::GET, body: Default::default(), ..call.clone() }.forward().await.json();
            if let Some(sum) = state["n"].as_i64().zip(op["by"].as_i64()).and_then(|(n, by)| n.checked_add(by)) {
                *op = json!({"op": "set", "path": "n", "value": sum});
            }
            call.with(&body).forward().await
        })
    })
    .await;
    first_finding(&proxy, "simple-host").await.expect(1, &["Then the calls took effect one at a time"]);
}
