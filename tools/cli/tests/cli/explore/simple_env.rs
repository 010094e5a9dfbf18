//! Bugs planted in simple-env.

use serde_json::Value;

use super::{assert_is_short_and_names, finding};
use crate::proxy::Proxy;

#[tokio::test]
async fn an_unset_that_compares_only_the_start_of_a_long_key() {
    let proxy = Proxy::start(|call| {
        Box::pin(async move {
            let mut body = call.json();
            let Some(unset) = body.get_mut("unset").and_then(Value::as_array_mut) else { return call.forward().await };
            for key in unset {
                *key = String::from_iter(key.as_str().unwrap().chars().take(255)).into();
            }
            if body == call.json() { call } else { call.with(&body) }.forward().await
        })
    })
    .await;
    assert_is_short_and_names(&finding(proxy, "simple-env").await, &["\"unset\"", "repeat('p'"]);
}
