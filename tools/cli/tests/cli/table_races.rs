//! Changes of one table that race: a loser may be told to retry, and a change that was acknowledged may not be lost.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::json;

use crate::proxy::{Answer, Call, Proxy};

const MANY: &str = "simple-db/columns/many-at-once";
const ONE_NAME: &str = "simple-db/columns/one-name-at-once";
const LIMITED: &str = "simple-db/rate-limits/contended-calls-count-once";

fn changed_table(call: &Call) -> Option<&str> {
    call.path.strip_suffix("/columns/add").or(call.path.strip_suffix("/access/set"))
}

#[tokio::test]
async fn a_service_that_tells_the_losers_to_retry_passes() {
    let (busy, refusals) = (Arc::new(Mutex::new(HashSet::new())), Arc::new(Mutex::new(0)));
    let counted = Arc::clone(&refusals);
    let proxy = Proxy::start(move |call| {
        let (busy, refusals) = (Arc::clone(&busy), Arc::clone(&counted));
        Box::pin(async move {
            let Some(table) = changed_table(&call) else { return call.forward().await };
            if !busy.lock().unwrap().insert(table.to_owned()) {
                *refusals.lock().unwrap() += 1;
                let headers = [("content-type".parse().unwrap(), "application/json".parse().unwrap())];
                let body = json!({"ok": false, "code": "internal", "reason": "Try again."}).to_string().into();
                return Answer { status: 500, headers: headers.into_iter().collect(), body };
            }
            // Long enough for the other calls to arrive.
            tokio::time::sleep(Duration::from_millis(500)).await;
            let answer = call.forward().await;
            busy.lock().unwrap().remove(table);
            answer
        })
    });
    let outcome = proxy.await.check(&["--only", MANY, "--only", ONE_NAME, "--only", LIMITED]).await;
    outcome.expect(0, &["verdict: conforms"]);
    assert!(*refusals.lock().unwrap() > 0);
}

async fn assert_fails(id: &str, lie: fn(&Call, &mut Answer)) {
    let proxy = Proxy::tampering(lie).await.with_short_waits();
    proxy.check(&["--only", id]).await.expect(1, &[&format!("FAILED {id}")]);
}

#[tokio::test]
async fn a_lost_column_fails() {
    assert_fails(MANY, |call, answer| {
        if call.path.ends_with("/tables/list") {
            answer.edit(|json| drop(json["tables"][0]["columns"].as_array_mut().unwrap().pop()));
        }
    })
    .await;
}

#[tokio::test]
async fn a_lost_change_of_access_fails() {
    assert_fails(MANY, |call, answer| {
        if call.path.ends_with("/tables/list") {
            answer.edit(|json| json["tables"][0]["anon_read"] = false.into());
        }
    })
    .await;
}

#[tokio::test]
async fn a_taken_name_that_is_always_told_to_retry_fails() {
    assert_fails(ONE_NAME, |_, answer| {
        if answer.status == 409 {
            answer.status = 500;
            answer.edit(|json| json["code"] = "internal".into());
        }
    })
    .await;
}
