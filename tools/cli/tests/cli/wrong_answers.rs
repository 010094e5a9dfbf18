//! An answer that later steps cannot use fails its scenario. It never ends the run.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use axum::Router;
use serde_json::{Value, json};

use crate::command::{Outcome, run};
use crate::project::json_answer;
use crate::proxy::{Call, Proxy, listen};
use crate::share;

#[tokio::test]
async fn the_whole_suite_gives_a_verdict_on_a_service_that_answers_an_empty_object_to_everything() {
    let proxy = Proxy::tampering(|_, _| {}).await;
    // Reading the body keeps the connection open for a large one.
    let empty = Router::new().fallback(async |_: bytes::Bytes| json_answer(200, json!({})));
    let stub = listen(empty.layer(axum::extract::DefaultBodyLimit::disable())).await;
    let mut target = proxy.direct.clone();
    target["services"].as_table_mut().unwrap().iter_mut().for_each(|(_, url)| *url = stub.as_str().into());
    let waits = "[waits]\nread_ms = 0\nmembership_ms = 0\nsort_ms = 0\nanswer_ms = 300000\n";
    proxy.scratch.write("target.toml", target.to_string() + waits);
    let outcome = proxy.check(&["--jobs", "64", "--json", &proxy.scratch.path("report.json")]).await;
    assert_is_a_verdict(&outcome, "an empty object");
    let report: Value = serde_json::from_str(&proxy.scratch.read("report.json")).unwrap();
    let listed = run(&["check", "--list"]).await.stdout.lines().count();
    assert_eq!((outcome.code, report["scenarios"].as_array().unwrap().len()), (1, listed));
    // A few scenarios ask only for a success, or for something to be missing from an answer.
    assert!(outcome.counts()[0] < listed / 50, "{:?}", outcome.counts());
}

#[track_caller]
fn assert_is_a_verdict(outcome: &Outcome, case: &str) {
    assert!(outcome.code < 2, "{case}: {}", outcome.stderr);
    assert!(!outcome.stdout.contains("panicked") && !outcome.stderr.contains("panicked"), "{case}: {}", outcome.stderr);
}

/// One key of one answer: the answer's number among those of the service, and the key's JSON Pointer.
type Key = (usize, String);

#[derive(Default)]
struct Dropping {
    key: Option<Key>,
    answers: usize,
    seen: BTreeSet<Key>,
}

fn pointers(value: &Value, prefix: &str) -> Vec<String> {
    let with_inner = |(key, child): (&String, &Value)| {
        let pointer = format!("{prefix}/{}", key.replace('~', "~0").replace('/', "~1"));
        [pointers(child, &pointer), vec![pointer]].concat()
    };
    match value {
        Value::Object(object) => object.iter().flat_map(with_inner).collect(),
        Value::Array(items) => items.iter().take(1).flat_map(|item| pointers(item, &format!("{prefix}/0"))).collect(),
        _ => Vec::new(),
    }
}

impl Dropping {
    fn change(&mut self, body: &mut Value) {
        self.answers += 1;
        self.seen.extend(pointers(body, "").into_iter().map(|pointer| (self.answers, pointer)));
        let Some((_, pointer)) = self.key.as_ref().filter(|(number, _)| *number == self.answers) else { return };
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        body.pointer_mut(parent).and_then(Value::as_object_mut).and_then(|object| object.shift_remove(key));
    }
}

/// Returns how many of the runs failed.
async fn drop_each_key(scenario: &str, one_in: u64) -> usize {
    let (state, control) = (Arc::<Mutex<Dropping>>::default(), Arc::<Mutex<String>>::default());
    let (dropping, control_url) = (Arc::clone(&state), Arc::clone(&control));
    let proxy = Proxy::tampering(move |call: &Call, answer| {
        if call.upstream != *control_url.lock().unwrap() {
            answer.edit(|json| dropping.lock().unwrap().change(json));
        }
    });
    let proxy = proxy.await.with_short_waits();
    *control.lock().unwrap() = proxy.direct["control"]["url"].as_str().unwrap().into();
    let args = ["--service", scenario.split('/').next().unwrap(), "--only", scenario, "--keep"];
    proxy.check(&args).await.expect(0, &["1 passed"]);
    let keys = std::mem::take(&mut state.lock().unwrap().seen);
    let mut failed = 0;
    for key in keys {
        let case = format!("{scenario} without {key:?}");
        if share::includes(&case, one_in) {
            *state.lock().unwrap() = Dropping { key: Some(key), ..Dropping::default() };
            let outcome = proxy.check(&args).await;
            assert_is_a_verdict(&outcome, &case);
            failed += usize::from(outcome.code == 1);
        }
    }
    failed
}

#[tokio::test]
async fn a_key_that_simple_db_leaves_out_fails_a_scenario_at_most() {
    for scenario in ["simple-db/downloads/each-column", "simple-db/list-cursors/last-row-deleted"] {
        assert!(drop_each_key(scenario, 8).await > 0, "{scenario}");
    }
}

#[tokio::test]
async fn a_key_that_simple_env_leaves_out_fails_a_scenario_at_most() {
    assert!(drop_each_key("simple-env/list/item", 3).await > 0);
}

#[tokio::test]
async fn a_key_that_simple_host_leaves_out_fails_a_scenario_at_most() {
    assert!(drop_each_key("simple-host/recently-deleted/restore-one", 4).await > 0);
}

#[tokio::test]
async fn a_key_that_sch3ma_leaves_out_fails_a_scenario_at_most() {
    assert!(drop_each_key("sch3ma/changes/tightening", 8).await > 0);
}
