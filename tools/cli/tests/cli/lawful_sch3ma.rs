//! A sch3ma that makes other choices than ours, or has none of our routes, has to pass.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::proxy::{Answer, Call, Proxy};

/// The cursor of an empty last page.
const LAST: &str = "last";
const TOKEN: &str = "the-fourth-operation";

/// Other statuses, codes and shapes, wherever neither the manual nor a client gives them.
pub async fn answer(call: Call) -> Answer {
    let path = call.path.split('?').next().unwrap().to_owned();
    let is_secret = call.headers.get("authorization").is_some_and(|key| key.as_bytes().starts_with(b"Bearer sk_"));
    if call.query("_cursor").as_deref() == Some(LAST) {
        return json_answer(200, json!({"data": [], "has_more": false, "cursor": LAST}));
    }
    // Here, naming a sender is the fourth operation that takes two calls.
    let mut answer = match call.query("_confirm") {
        _ if !path.ends_with("/_sender") => call.forward().await,
        None if is_secret && call.forward().await.status == 200 => {
            return json_answer(200, json!({"report": {"confirm_token": TOKEN}}));
        }
        _ => call.with_query("_confirm", None).forward().await,
    };
    if path.ends_with("/_origins") && call.method == "PUT" && answer.status == 200 {
        let mut read = call.with_query("_confirm", None);
        (read.method, read.body) = ("GET".parse().unwrap(), Default::default());
        if read.forward().await.json()["data"]["origins"] == json!([]) {
            answer = call.with_query("_confirm", answer.json()["report"]["confirm_token"].as_str()).forward().await;
            answer.status = 201;
        }
    }
    if answer.status >= 400 {
        change_error(&call, &path, &mut answer);
    } else {
        change_success(&call, &path, &mut answer);
    }
    answer
}

fn json_answer(status: u16, body: Value) -> Answer {
    Answer { status, headers: Default::default(), body: body.to_string().into() }
}

fn change_error(call: &Call, path: &str, answer: &mut Answer) {
    let code = answer.json()["error"]["code"].as_str().unwrap().to_owned();
    let names_a_record = path.split('/').count() == 4 && !path.contains("/_");
    let (status, code) = match code.as_str() {
        "collection_exists" | "idempotency_conflict" => (answer.status, code),
        "version_conflict" => (412, code),
        "quota_exhausted" => (403, code),
        "document_too_large" | "body_too_large" => (400, "body_too_large".into()),
        "not_found" if names_a_record && call.method == "GET" => (404, code),
        "not_found" if names_a_record || path.ends_with("/archive") => (410, "gone".into()),
        "not_found" => (404, "no_such_collection".into()),
        _ => (422, "refused".into()),
    };
    answer.status = status;
    answer.edit(|json| {
        static TRACES: AtomicUsize = AtomicUsize::new(0);
        let trace = TRACES.fetch_add(1, Ordering::Relaxed);
        let message = format!("Sorry, {path} did not work.");
        let mut other = json!({"error": {"code": code, "message": message}, "trace": trace});
        if let Some(fields) = json["error"].get("fields") {
            other["fields"] = fields.clone();
        }
        *json = other;
    });
}

fn change_success(call: &Call, path: &str, answer: &mut Answer) {
    let is_of_records = !path.contains("/_");
    match (call.method.as_str(), answer.status) {
        (_, 302) => answer.status = 303,
        ("DELETE", 200) if !path.contains("/_schemas") => (answer.status, answer.body) = (204, Default::default()),
        ("POST", 201 | 202) => answer.status = 200,
        ("PATCH", 200) if path.ends_with("/_identity") => (answer.status, answer.body) = (204, Default::default()),
        _ => {}
    }
    answer.edit(|json| {
        if json["has_more"] == false && json["data"] != json!([]) {
            (json["has_more"], json["cursor"]) = (true.into(), LAST.into());
        }
        match json.get_mut("data").filter(|_| is_of_records) {
            Some(Value::Array(records)) => records.iter_mut().for_each(respell),
            Some(record) => respell(record),
            None => {}
        }
        if json["data"].is_object() && !path.ends_with("/_sender") {
            *json = json["data"].take();
        }
    });
}

/// Leaves out empty fields, and writes every time with an offset.
fn respell(record: &mut Value) {
    let Some(record) = record.as_object_mut() else { return };
    record.retain(|key, value| !value.is_null() || key == "deleted_at");
    for (key, value) in record {
        if let Some(time) = value.as_str().filter(|_| key.ends_with("_at") || key == "due") {
            *value = time.replace('Z', "+00:00").into();
        }
    }
}

#[tokio::test]
async fn other_choices_meet_every_obligation() {
    let outcome = crate::lawful::lawful().await.check(&["--service", "sch3ma", "--strict"]).await;
    let outcome = outcome.expect(0, &["verdict: conforms", " 0 failed, 0 skipped"]);
    assert!(!outcome.stderr.contains("warning"), "{}", outcome.stderr);
}

#[tokio::test]
async fn a_target_without_our_routes_is_sent_none_of_them() {
    let called = Arc::new(Mutex::new(BTreeSet::new()));
    let seen = Arc::clone(&called);
    let proxy = Proxy::tampering(move |call, answer| {
        let segments = Vec::from_iter(call.path.split('?').next().unwrap().split('/').skip(1));
        if call.path == "/v1/capabilities" {
            answer.edit(|json| json["capabilities"] = json!(["projects", "clock"]));
        } else if call.path == "/v1/credentials" || call.path == "/v1/apps" {
            answer.status = 404;
        } else if segments[0].starts_with("prj_") {
            let shape = segments[1..].iter().map(|segment| if segment.starts_with('_') { segment } else { "*" });
            seen.lock().unwrap().insert(format!("{} {}", call.method, Vec::from_iter(shape).join("/")));
        }
    });
    let outcome = proxy.await.check(&["--service", "sch3ma"]).await.expect(0, &["verdict: partial", " 0 failed"]);
    assert!(outcome.counts()[0] >= 30, "{}", outcome.stdout);
    let of_the_vendor = [
        "DELETE _schemas/*",
        "GET */_count",
        "PATCH _identity",
        "POST _schemas/*/_restore",
        "PUT _origins",
        "PUT _schemas/*",
        "PUT _schemas/_grants",
    ];
    assert_eq!(Vec::from_iter(called.lock().unwrap().clone()), of_the_vendor);
}
