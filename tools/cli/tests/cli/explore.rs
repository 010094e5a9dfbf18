//! Bugs that take several features together: `explore` finds each, and prints a short scenario.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::command::{Outcome, run};
use crate::lawful::lawful;
use crate::proxy::{Call, Proxy};

const MOST_STEPS: usize = 10;
/// A run ends at its first finding, so this only bounds a test that fails.
const SECONDS: &str = "120";

async fn explore(proxy: &Proxy, args: &[&str]) -> Outcome {
    run(&[&["explore", "--target", &proxy.target], args].concat()).await
}

/// Returns the scenario, which fails as it stands behind the proxy and passes without it.
async fn finding(proxy: Proxy) -> String {
    let proxy = proxy.with_short_waits();
    let printed = explore(&proxy, &["--service", "simple-db", "--seed", "1", "--seconds", SECONDS])
        .await
        .expect(1, &["--only simple-db/found"]);
    proxy.scratch.write("findings/found.feature", &printed.stdout);
    let only_it = ["--features", &proxy.scratch.path("findings"), "--only", "simple-db/found"];
    proxy.check(&only_it).await.expect(1, &["0 passed, 1 failed"]);
    run(&[&["check"], &only_it[..]].concat()).await.expect(0, &["1 passed, 0 failed"]);
    println!("{}", printed.stdout);
    printed.stdout.lines().filter(|line| !line.starts_with('#')).collect::<Vec<_>>().join("\n")
}

#[track_caller]
fn assert_is_short_and_names(scenario: &str, features: &[&str]) {
    let is_step = |line: &&str| ["Given ", "When ", "Then ", "And "].iter().any(|word| line.trim().starts_with(word));
    assert!(scenario.lines().filter(is_step).count() <= MOST_STEPS, "{scenario}");
    for feature in features {
        assert!(scenario.contains(feature), "no {feature} in:\n{scenario}");
    }
}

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
    assert_is_short_and_names(&finding(proxy).await, &["\"inc\"", "\"if_version\""]);
}

#[tokio::test]
async fn a_descending_count_that_forgets_its_filter() {
    let proxy = overlooking("where", |_, body| body["count"] == true && body["sort"]["dir"] == "desc").await;
    assert_is_short_and_names(&finding(proxy).await, &["\"count\"", "\"desc\"", "\"where\""]);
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
    assert_is_short_and_names(&finding(proxy).await, &["columns/add", "\"default\"", "\"where\""]);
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
    let arguments = ["--service", "simple-db", "--seed", "1", "--seconds", SECONDS];
    explore(&proxy, &arguments).await.expect(1, &["Then the calls took effect one at a time"]);
}

#[tokio::test]
async fn a_run_tells_what_it_reached() {
    let outcome = run(&["explore", "--seed", "1", "--seconds", "0"]).await;
    outcome.expect(0, &["records/update", "version_conflict", "seed 1: 48 episodes", "no finding\n"]);
}

/// `EXPLORE_SEED` and `EXPLORE_SECONDS` make it a long run.
#[tokio::test]
#[ignore = "waits out every delay that the manuals allow"]
async fn a_server_that_uses_every_freedom_gives_no_finding() {
    let [seed, seconds] = ["EXPLORE_SEED", "EXPLORE_SECONDS"].map(|name| std::env::var(name).unwrap_or("1".into()));
    let outcome = explore(&lawful().await, &["--seed", &seed, "--seconds", &seconds]).await;
    println!("{}", outcome.expect(0, &["no finding\n"]).stdout);
}
