//! simple-db's manual gives the usage no unit, and lets it trail a write.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::owners::{Owners, person_in};
use crate::proxy::{Answer, Call, Proxy};

const LAG: Duration = Duration::from_millis(100);

/// Answers a call on the usage or the allowance of an app's owner as if a byte weighed one and a half, rounded down.
/// simple-env's unit is its `stored_bytes`, so this is only for people who call simple-db.
pub async fn weighted(call: Call) -> Answer {
    let mut body = call.json();
    if let Some(allowance) = body["storage_allowance_bytes"].as_u64() {
        body["storage_allowance_bytes"] = ((2 * allowance + 1) / 3).into();
        return call.with(&body).forward().await;
    }
    let mut answer = call.forward().await;
    if let Some(usage) = answer.json()["stored_bytes"].as_u64() {
        answer.edit(|json| json["stored_bytes"] = (usage * 3 / 2).into());
    }
    answer
}

#[tokio::test]
async fn a_usage_that_trails_its_writes_passes_the_episodes() {
    let (owners, written, shown) =
        (Owners::default(), Arc::new(Mutex::new(HashMap::new())), Arc::new(Mutex::new(HashMap::new())));
    let stale_answers = Arc::new(Mutex::new(0));
    let count = Arc::clone(&stale_answers);
    let proxy = Proxy::tampering(move |call, answer| {
        owners.observe(call, answer);
        let mut written = written.lock().unwrap();
        if ["/create", "/update", "/delete"].iter().any(|end| call.path.ends_with(end)) {
            written.extend(owners.of(call).map(|owner| (owner, Instant::now())));
        } else if let Some(person) = person_in(call, "usage") {
            let mut shown = shown.lock().unwrap();
            let earlier = shown.entry(person.to_owned()).or_insert(answer.body.clone());
            if written.get(person).is_some_and(|at| at.elapsed() < LAG) {
                *count.lock().unwrap() += usize::from(*earlier != answer.body);
                answer.body = earlier.clone();
            }
            *earlier = answer.body.clone();
        }
    })
    .await;
    proxy
        .scratch
        .write("target.toml", proxy.scratch.read("target.toml") + "[waits]\nread_ms = 1000\nmembership_ms = 0\n");
    let only = Vec::from_iter((1..=5).map(|number| format!("--only=simple-db/explore/{number}")));
    proxy.check(&Vec::from_iter(only.iter().map(String::as_str))).await.expect(0, &["5 passed, 0 failed"]);
    assert!(*stale_answers.lock().unwrap() > 0);
}
