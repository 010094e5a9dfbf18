//! Bugs planted in sch3ma.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use axum::http::Method;

use super::{assert_is_short_and_names, finding, first_finding};
use crate::proxy::{Call, Proxy};

/// The project, and what the path names in it.
fn segments(call: &Call) -> Vec<String> {
    call.path.split('?').next().unwrap().split('/').skip(1).map(String::from).collect()
}

#[tokio::test]
async fn a_field_that_one_collection_hides_is_hidden_in_another() {
    let hidden = Arc::new(Mutex::new(HashSet::new()));
    let proxy = Proxy::tampering(move |call, answer| {
        let (path, mut hidden) = (segments(call), hidden.lock().unwrap());
        if call.method == Method::PUT && answer.status == 201 {
            let definition = call.json();
            let fields = definition["fields"].as_object().into_iter().flatten();
            let names = fields.filter(|(_, field)| field["visible"] == "none").map(|(name, _)| name);
            hidden.extend(names.map(|name| (path[0].clone(), path[2].clone(), name.clone())));
        } else if call.method == Method::POST && answer.status == 201 {
            for (.., field) in
                hidden.iter().filter(|(project, collection, _)| *project == path[0] && *collection != path[1])
            {
                answer.edit(|json| drop(json["data"].as_object_mut().unwrap().shift_remove(field)));
            }
        }
    });
    assert_is_short_and_names(&finding(proxy.await, "sch3ma").await, &["\"posts\"", "\"notes\"", "\"none\""]);
}

#[tokio::test]
async fn a_purged_record_that_stays_in_the_usage() {
    let purges = Arc::new(Mutex::new(HashMap::<String, u64>::new()));
    let proxy = Proxy::tampering(move |call, answer| {
        let (path, mut purges) = (segments(call), purges.lock().unwrap());
        let purged = purges.entry(path[0].clone()).or_default();
        if call.query("_purge").is_some() && answer.status == 200 {
            *purged += 1;
        } else if path[1] == "_usage" {
            answer.edit(|json| {
                let records = &mut json["data"]["project"]["records"];
                *records = (records.as_u64().unwrap() + *purged).into();
            });
        }
    });
    assert_is_short_and_names(&finding(proxy.await, "sch3ma").await, &["_purge=true", "usage/get"]);
}

#[tokio::test]
async fn an_update_that_checks_its_version_before_it_writes() {
    let proxy = Proxy::start(|call| {
        Box::pin(async move {
            let Some(version) = call.query("_version").filter(|_| call.query("_idempotency_key").is_none()) else {
                return call.forward().await;
            };
            let unconditional = call.with_query("_version", None);
            let mut get = unconditional.clone();
            (get.method, get.body) = (Method::GET, Default::default());
            let is_current = get.forward().await.json()["data"]["version"].as_u64() == version.parse().ok();
            if is_current { unconditional } else { call }.forward().await
        })
    });
    first_finding(&proxy.await, "sch3ma").await.expect(1, &["Then the calls took effect one at a time"]);
}
