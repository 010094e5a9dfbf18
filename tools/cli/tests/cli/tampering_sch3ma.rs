//! One broken promise of sch3ma at a time.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use futures::future::BoxFuture;
use serde_json::{Value, json};

use crate::proxy::{Answer, Call, Proxy};

const COUNT: &str = "GET:/{project}/{collection}/_count";
const LIST: &str = "GET:/{project}/{collection}";
const CREATE: &str = "POST:/{project}/{collection}";
const GET: &str = "GET:/{project}/{collection}/{id}";
const UPDATE: &str = "PATCH:/{project}/{collection}/{id}";
const DELETE: &str = "DELETE:/{project}/{collection}/{id}";

/// `handle` gets the calls of the service, and none of the control API.
async fn assert_fails(
    only: &str,
    obligations: &[&str],
    handle: impl Fn(Call) -> BoxFuture<'static, Answer> + Send + Sync + 'static,
) {
    let proxy = Proxy::start(move |call| match call.path.starts_with("/v1/") {
        true => Box::pin(async move { call.forward().await }),
        false => handle(call),
    });
    let outcome = proxy.await.with_short_waits().check(&["--verbose", "--only", &format!("sch3ma/{only}")]).await;
    let outcome = outcome.expect(1, &["verdict: does not conform"]);
    let wanted = Vec::from_iter(obligations.iter().map(|id| format!("sch3ma:{id}")));
    assert_eq!(outcome.listed("failed"), wanted, "{}", outcome.stdout);
}

/// The service gets the request that `change` makes of each.
async fn assert_misreads(only: &str, obligation: &str, change: fn(Call) -> Call) {
    assert_fails(only, &[obligation], move |call| Box::pin(async move { change(call).forward().await })).await;
}

async fn assert_misanswers(only: &str, obligation: &str, change: fn(&Call, &mut Answer)) {
    assert_fails(only, &[obligation], move |call| {
        Box::pin(async move {
            let mut answer = call.forward().await;
            change(&call, &mut answer);
            answer
        })
    })
    .await;
}

/// A call that `is_kept` is answered as the first with its path was, whoever sends it.
async fn assert_caches(only: &str, obligations: &[&str], is_kept: fn(&Call) -> bool) {
    let kept = Arc::new(Mutex::new(HashMap::new()));
    assert_fails(only, obligations, move |call| {
        let kept = Arc::clone(&kept);
        Box::pin(async move {
            let Answer { status, headers, body } = call.forward().await;
            let mut parts = (status, headers, body);
            if is_kept(&call) {
                parts = kept.lock().unwrap().entry(call.path).or_insert(parts).clone();
            }
            Answer { status: parts.0, headers: parts.1, body: parts.2 }
        })
    })
    .await;
}

fn replacing(call: Call, from: &str, to: &str) -> Call {
    let mut changed = call.clone();
    changed.body = String::from_utf8_lossy(&call.body).replace(from, to).into();
    changed
}

/// Another request with the same key, to a path under the same project.
fn beside(call: &Call, method: &str, path: &str, body: &Value) -> Call {
    let mut other = call.with(body);
    other.method = method.parse().unwrap();
    other.path = format!("/{}/{path}", call.path.split('/').nth(1).unwrap());
    other.headers.insert("content-type", "application/json".parse().unwrap());
    other
}

/// The service stores `email` as public, and only leaves it out of the answers to visitors.
async fn assert_hides_only_in_answers(only: &str, obligation: &str) {
    assert_fails(only, &[obligation], |call| {
        Box::pin(async move {
            let field = r#""email":{"type":"text","visible":"#;
            let call = replacing(call, &format!(r#"{field}"owner:visitor""#), &format!(r#"{field}"public""#));
            let mut answer = call.forward().await;
            answer.edit(|json| {
                let records = json.get_mut("data").and_then(Value::as_array_mut).into_iter().flatten();
                records.for_each(|record| drop(record.as_object_mut().unwrap().shift_remove("email")));
            });
            answer
        })
    })
    .await;
}

#[tokio::test]
async fn a_missing_rule_that_reads_as_public() {
    assert_misreads("recipe-grid/waitlist/bob", "recipe:waitlist", |call| {
        replacing(call, r#""rules":{"#, r#""rules":{"read":"public","#)
    })
    .await;
}

#[tokio::test]
async fn a_read_that_is_refused_as_unauthenticated() {
    assert_misanswers("keys/set-up-is-private/origins-get", "GET:/{project}/_origins:404:not_found", |_, answer| {
        answer.status = if answer.status == 404 { 401 } else { answer.status };
    })
    .await;
}

#[tokio::test]
async fn a_hidden_collection_that_is_told_from_an_unknown_one() {
    assert_misanswers("rules/no-read-rule/alice", &format!("{COUNT}:uniform-404"), |call, answer| {
        if answer.status == 404 && call.path.contains("/signups/") {
            answer.edit(|json| json["error"]["message"] = "You may not read this.".into());
        }
    })
    .await;
}

#[tokio::test]
async fn a_hidden_record_that_is_told_from_an_unknown_one() {
    assert_misanswers("rules/hidden-record/records-delete", &format!("{DELETE}:uniform-404"), |call, answer| {
        let is_made_up = call.path.rsplit('_').next().unwrap().bytes().all(|byte| byte.is_ascii_digit());
        answer.status = if answer.status == 404 && !is_made_up { 403 } else { answer.status };
    })
    .await;
}

#[tokio::test]
async fn a_hidden_field_that_comes_back_as_null() {
    assert_misanswers("recipe-grid/public-reviews/bob", "recipe:public-reviews", |call, answer| {
        if call.method == "GET" && call.path.contains("/thi_") {
            answer.edit(|json| json["data"]["email"] = Value::Null);
        }
    })
    .await;
}

#[tokio::test]
async fn a_hidden_field_that_can_be_filtered_sorted_or_counted() {
    assert_hides_only_in_answers("hidden-fields/filter/a-range", &format!("{LIST}:2xx:json")).await;
    assert_hides_only_in_answers("hidden-fields/sort/bob", &format!("{LIST}:2xx:json")).await;
    assert_hides_only_in_answers("hidden-fields/count/another-s-field", &format!("{COUNT}:2xx:json")).await;
}

#[tokio::test]
async fn a_hidden_field_in_an_include_a_write_or_a_conflict() {
    assert_hides_only_in_answers("hidden-fields/update-answer", &format!("{UPDATE}:2xx:json")).await;
    assert_hides_only_in_answers("hidden-fields/conflict", &format!("{UPDATE}:409:version_conflict")).await;
    assert_misanswers("hidden-fields/include", &format!("{GET}:2xx:json"), |call, answer| {
        if call.path.ends_with("_include=review") && call.path.contains("/com_") {
            answer.edit(|json| json["data"]["review"]["email"] = "ann-private".into());
        }
    })
    .await;
}

#[tokio::test]
async fn a_hidden_field_inside_a_cursor() {
    // `["ann-private"]` in base64.
    const LEAK: &str = "WyJhbm4tcHJpdmF0ZSJd.";
    assert_fails("hidden-fields/cursor", &[&format!("{LIST}:2xx:json")], |mut call| {
        Box::pin(async move {
            call.path = call.path.replace(LEAK, "");
            let mut answer = call.forward().await;
            if let Some(cursor) = answer.json()["cursor"].as_str() {
                answer.edit(|json| json["cursor"] = format!("{LEAK}{cursor}").into());
            }
            answer
        })
    })
    .await;
}

#[tokio::test]
async fn a_replay_for_another_caller() {
    assert_caches("hidden-fields/replay/alice", &[&format!("{UPDATE}:2xx:json")], |call| {
        call.query("_idempotency_key").is_some()
    })
    .await;
}

#[tokio::test]
async fn a_tie_that_is_lost_at_a_cursor() {
    assert_misanswers("lists/ties/descending", &format!("{LIST}:2xx:json"), |call, answer| {
        if call.query("_cursor").is_some() {
            answer.edit(|json| json["data"].as_array_mut().unwrap().retain(|record| record["stars"] != 3));
        }
    })
    .await;
}

#[tokio::test]
async fn a_cursor_that_works_with_another_filter() {
    assert_misreads("lists/cursor-of-another-list/another-filter", &format!("{LIST}:400:invalid_cursor"), |call| {
        if call.method == "GET" { call.with_query("_filter", Some(r#"{"hot":true}"#)) } else { call }
    })
    .await;
}

#[tokio::test]
async fn a_deleted_record_that_is_still_counted() {
    assert_misanswers("deleting/soft", &format!("{DELETE}:2xx:json"), |call, answer| {
        if call.path.ends_with("/_count") {
            answer.edit(|json| json["count"] = 2.into());
        }
    })
    .await;
}

#[tokio::test]
async fn a_refused_purge_that_has_destroyed_some() {
    assert_fails("references/restrict", &[&format!("{DELETE}:409:referenced")], |call| {
        Box::pin(async move {
            let answer = call.forward().await;
            if answer.status == 409 {
                let comments = beside(&call, "GET", "comments", &json!({})).forward().await.json();
                let path = format!("comments/{}", comments["data"][0]["id"].as_str().unwrap());
                beside(&call, "DELETE", &path, &json!({})).forward().await;
            }
            answer
        })
    })
    .await;
}

#[tokio::test]
async fn two_updates_of_one_version_that_both_win() {
    assert_misreads("versions/stale-after-a-restore", &format!("{UPDATE}:409:version_conflict"), |call| {
        call.with_query("_version", None)
    })
    .await;
    assert_misreads("versions/race", &format!("{UPDATE}:2xx:json"), |call| call.with_query("_version", None)).await;
}

#[tokio::test]
async fn a_replay_that_writes_again() {
    assert_fails("replays/create/alice", &[&format!("{CREATE}:2xx:json")], |call| {
        Box::pin(async move {
            let answer = call.forward().await;
            if answer.headers.contains_key("sch3ma-replay") {
                call.with_query("_idempotency_key", None).forward().await;
            }
            answer
        })
    })
    .await;
}

#[tokio::test]
async fn a_replay_without_its_header_or_with_the_present_record() {
    assert_misanswers("replays/update", &format!("{UPDATE}:2xx:json"), |_, answer| {
        answer.headers.remove("sch3ma-replay");
    })
    .await;
    assert_misanswers("replays/stored-answer", &format!("{CREATE}:2xx:json"), |_, answer| {
        if answer.headers.contains_key("sch3ma-replay") {
            answer.edit(|json| json["data"]["title"] = "changed".into());
        }
    })
    .await;
}

#[tokio::test]
async fn another_body_that_is_replayed() {
    assert_caches("replays/another-request/another-body", &[&format!("{CREATE}:409:idempotency_conflict")], |call| {
        call.query("_idempotency_key").is_some()
    })
    .await;
}

#[tokio::test]
async fn a_first_call_that_commits() {
    assert_fails("collections/delete", &["DELETE:/{project}/_schemas/{collection}:200:json"], |call| {
        Box::pin(async move {
            let answer = call.forward().await;
            let token = answer.json()["report"]["confirm_token"].as_str().map(str::to_owned);
            if call.method == "DELETE" && token.is_some() {
                call.with_query("_confirm", token.as_deref()).forward().await;
            }
            answer
        })
    })
    .await;
}

#[tokio::test]
async fn a_grant_that_any_holder_can_mint() {
    assert_misreads("grants/may-not-mint/one-who-holds-it", "POST:/{project}/_grants:403:forbidden", |call| {
        replacing(call, r#""mintable_by":"admin""#, r#""mintable_by":"moderator""#)
    })
    .await;
}

#[tokio::test]
async fn a_removed_grant_that_lives_on() {
    assert_misreads("grants/undeclare", &format!("{DELETE}:403:forbidden"), |call| {
        replacing(call, r#""moderator":null"#, r#""moderator":{}"#)
    })
    .await;
}

#[tokio::test]
async fn a_reference_that_reads_as_a_bare_string() {
    assert_misanswers("references/always-an-object", &format!("{CREATE}:2xx:json"), |_, answer| {
        if let Some(id) = answer.json()["data"]["post"].get("id") {
            answer.edit(|json| json["data"]["post"] = id.clone());
        }
    })
    .await;
}

#[tokio::test]
async fn a_length_that_is_counted_in_utf_16_units() {
    assert_misreads("fields/code-points/two-units-each", &format!("{CREATE}:2xx:json"), |call| {
        replacing(call, "🎉", "xx")
    })
    .await;
}

#[tokio::test]
async fn a_null_setting_that_resets_nothing() {
    assert_misreads("settings/null-resets", "GET:/{project}/_identity:2xx:json", |call| {
        replacing(call, r#""anonymous": null, "#, "")
    })
    .await;
}

#[tokio::test]
async fn a_link_or_an_archive_that_works_twice() {
    let has_a_token = |call: &Call| call.query("token").is_some();
    assert_caches("sign-in/link-works-once", &["GET:/{project}/_auth/verify:400:invalid_link"], has_a_token).await;
    let obligations = ["GET:/{project}/_export/{id}/archive:404:not_found", "limit:export-records"];
    assert_caches("export/job", &obligations, has_a_token).await;
}

#[tokio::test]
async fn an_archive_that_holds_a_secret() {
    assert_fails("export/archive", &["POST:/{project}/_export:2xx:json"], |call| {
        Box::pin(async move {
            if call.path.ends_with("/_export") {
                let key = call.headers["authorization"].to_str().unwrap();
                beside(&call, "POST", "notes", &json!({"title": key})).forward().await;
            }
            call.forward().await
        })
    })
    .await;
}

#[tokio::test]
async fn a_key_that_works_on_another_project() {
    let first_key = Mutex::new(None);
    let obligation = "PATCH:/{project}/_identity:401:invalid_key";
    assert_fails("keys/set-up-needs-the-secret-key/identity-change", &[obligation], move |mut call| {
        if let Some(key) = call.headers.get_mut("authorization").filter(|key| key.as_bytes().starts_with(b"Bearer sk_"))
        {
            *key = first_key.lock().unwrap().get_or_insert(key.clone()).clone();
        }
        Box::pin(async move { call.forward().await })
    })
    .await;
}

#[tokio::test]
async fn a_status_or_a_code_of_the_vendor_that_is_changed() {
    let obligation = "PUT:/{project}/_schemas/{collection}:409:collection_exists";
    assert_misanswers("collections/name-in-use", obligation, |_, answer| {
        answer.status = if answer.status == 409 { 422 } else { answer.status };
    })
    .await;
    assert_misanswers("versions/stale-after-a-restore", &format!("{UPDATE}:409:version_conflict"), |_, answer| {
        if answer.status == 409 {
            answer.edit(|json| json["error"]["code"] = "stale".into());
        }
    })
    .await;
}

#[tokio::test]
async fn an_error_outside_the_envelope() {
    assert_misanswers("fields/required", &format!("{CREATE}:400:validation_failed"), |_, answer| {
        if answer.status == 400 {
            answer.edit(|json| *json = json!({"error": "no"}));
        }
    })
    .await;
}
