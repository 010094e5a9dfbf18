//! Changes in two calls, and the recovery of fields and collections.

use bythebook_test_support::{Project, text};
use serde_json::{Value, json};

use super::{DAY, MINUTE, ORIGIN, broken, column, filter, public, read, reference, start};

const CHANGE: &str = "PATCH /_schemas/notes";

async fn token(project: &Project, call: &str, body: &Value) -> String {
    text(&project.secret.ok(call, body).await["report"]["confirm_token"])
}

#[tokio::test]
async fn a_token_works_once_and_only_for_its_method_path_and_body() {
    let (_rig, project) = start().await;
    project.define("notes", json!({}), json!({})).await;
    project.define("other", json!({}), json!({})).await;
    // A change that leaves the definition as it was, so that only its use can end the token.
    let body = json!({"rules": {"read": null}});
    let token = token(&project, CHANGE, &body).await;
    for (call, body) in [
        ("DELETE /_schemas/notes", &body),
        ("PATCH /_schemas/other", &body),
        (CHANGE, &json!({"rules": {"read": "public"}})),
    ] {
        let refusal = project.secret.refusal(&format!("{call}?_confirm={token}"), body).await;
        assert_eq!(refusal, "409 invalid_confirmation", "{call}");
    }
    let second = format!("{CHANGE}?_confirm={token}");
    project.secret.ok(&second, format!("{body:#}")).await;
    assert_eq!(project.secret.refusal(&second, &body).await, "409 invalid_confirmation");
}

#[tokio::test]
async fn a_token_lasts_15_minutes() {
    let (rig, project) = start().await;
    let body = json!({"origins": [ORIGIN]});
    for (wait, status) in [(15 * MINUTE, 409), (14 * MINUTE, 200)] {
        let token = token(&project, "PUT /_origins", &body).await;
        rig.advance(&project.user, wait).await;
        assert_eq!(project.secret.send(&format!("PUT /_origins?_confirm={token}"), &body).await.status, status);
    }
}

#[tokio::test]
async fn a_token_ends_when_its_target_changes_and_outlives_other_changes() {
    let (_rig, project) = start().await;
    project.define("notes", json!({}), json!({})).await;
    let (body, origins) = (json!({"fields": {"a": public("text")}}), json!({"origins": [ORIGIN]}));
    let (stale, unrelated) = (token(&project, CHANGE, &body).await, token(&project, "PUT /_origins", &origins).await);
    project.confirm(CHANGE, json!({"rules": {"read": "public"}})).await;
    assert_eq!(project.secret.refusal(&format!("{CHANGE}?_confirm={stale}"), &body).await, "409 invalid_confirmation");
    let fresh = token(&project, CHANGE, &body).await;
    project.secret.ok(&format!("PUT /_origins?_confirm={unrelated}"), origins).await;
    project.create("notes", json!({})).await;
    project.secret.ok(&format!("{CHANGE}?_confirm={fresh}"), body).await;
}

#[tokio::test]
async fn a_change_is_merged_by_key_and_reported_first() {
    let (_rig, project) = start().await;
    let fields = json!({"kept": public("text"), "gone": public("text"), "n": {"type": "integer", "min": 0}});
    project.define("notes", json!({"read": "public", "create": "public"}), fields).await;
    for n in [1, 9] {
        project.create("notes", json!({"n": n})).await;
    }
    let (n, new) = (json!({"type": "integer", "max": 5}), json!({"type": "text", "default": "d"}));
    let body = json!({"rules": {"create": null}, "fields": {"gone": null, "n": n, "new": new}});
    let report = project.secret.ok(CHANGE, &body).await["report"].take();
    let reported = ["added", "dropped", "changed", "records", "grandfathered"].map(|key| &report[key]);
    assert_eq!(json!(reported), json!([["new"], ["gone", "rules.create"], ["n"], 2, 1]));
    let changed = project.confirm(CHANGE, body).await["data"].take();
    assert_eq!(changed["rules"], json!({"read": "public"}));
    assert_eq!(changed["fields"], json!({"kept": public("text"), "n": n, "new": new}));
    assert_eq!(column(&read(&project.secret, "/notes").await, "new"), json!([null, null]));
}

#[tokio::test]
async fn a_type_a_target_and_a_prefix_never_change_and_a_rule_keeps_its_owner_field() {
    let (_rig, project) = start().await;
    let fields = json!({"t": public("text"), "by": reference("users", "cascade"), "up": reference("notes", "cascade")});
    project.define("notes", json!({"read": "owner:by"}), fields).await;
    for body in [
        json!({"fields": {"t": public("json")}}),
        json!({"fields": {"up": reference("users", "cascade")}}),
        json!({"fields": {"by": null}}),
        json!({"prefix": "new"}),
    ] {
        assert_eq!(project.secret.refusal(CHANGE, &body).await, "400 invalid_definition", "{body}");
    }
}

#[tokio::test]
async fn strict_counts_failing_records_on_both_calls() {
    let (_rig, project) = start().await;
    project.define("notes", json!({}), json!({"t": public("text")})).await;
    project.create("notes", json!({"t": "a"})).await;
    let (strict, body) = (format!("{CHANGE}?_strict=true"), json!({"fields": {"t": {"type": "text", "maxLength": 1}}}));
    let second = format!("{strict}&_confirm={}", token(&project, &strict, &body).await);
    let id = project.create("notes", json!({"t": "too long"})).await;
    for call in [&strict, &second] {
        assert_eq!(project.secret.refusal(call, &body).await, "409 would_grandfather");
    }
    project.secret.ok(&format!("PATCH /notes/{id}"), json!({"t": "b"})).await;
    project.secret.ok(&second, body).await;
}

#[tokio::test]
async fn an_update_validates_only_the_fields_that_it_sends() {
    let (_rig, project) = start().await;
    project.define("notes", json!({}), json!({"t": public("text"), "n": public("integer")})).await;
    let update = format!("PATCH /notes/{}", project.create("notes", json!({"t": "long"})).await);
    let fields = json!({"t": {"type": "text", "maxLength": 1}, "new": {"type": "text", "required": true}});
    project.confirm(CHANGE, json!({"fields": fields})).await;
    assert_eq!(project.secret.ok(&update, json!({"n": 1})).await["data"]["t"], "long");
    assert_eq!(broken(&project.secret, &update, json!({"t": "long", "new": null})).await, "new required, t maxLength");
}

#[tokio::test]
async fn a_dropped_field_comes_back_with_the_same_type_within_30_days() {
    let (rig, project) = start().await;
    project.define("notes", json!({}), json!({"a": public("text"), "b": public("text"), "c": public("text")})).await;
    let path = format!("/notes/{}", project.create("notes", json!({"a": "A", "b": "B", "c": "C"})).await);
    project.confirm(CHANGE, json!({"fields": {"a": null, "b": null, "c": null}})).await;
    assert_eq!(broken(&project.secret, &format!("PATCH {path}"), json!({"a": "x"})).await, "a unknown");
    project.secret.ok(&format!("PATCH {path}"), "{}").await;
    rig.advance(&project.user, 30 * DAY - MINUTE).await;
    project.confirm(CHANGE, json!({"fields": {"a": public("text"), "b": public("json")}})).await;
    rig.advance(&project.user, MINUTE).await;
    project.confirm(CHANGE, json!({"fields": {"c": public("text")}})).await;
    let record = read(&project.secret, &path).await;
    assert_eq!(json!([record["a"], record["b"], record["c"]]), json!(["A", null, null]));
    assert_eq!(project.secret.get(&format!("/notes/_count?{}", filter(json!({"c": "C"})))).await["count"], 0);
}

#[tokio::test]
async fn a_deleted_collection_keeps_its_name_and_prefix_for_30_days() {
    let (rig, project) = start().await;
    project.define("notes", json!({}), json!({})).await;
    project.create("notes", json!({})).await;
    assert_eq!(project.secret.refusal("POST /_schemas/notes/_restore", "").await, "409 not_deleted");
    project.confirm("DELETE /_schemas/notes", json!({})).await;
    rig.advance(&project.user, 30 * DAY - MINUTE).await;
    assert_eq!(read(&project.secret, "/_schemas").await, json!([]));
    for call in ["GET /_schemas/notes", CHANGE, "DELETE /_schemas/notes", "GET /notes", "POST /notes"] {
        assert_eq!(project.secret.refusal(call, "{}").await, "404 not_found", "{call}");
    }
    assert_eq!(project.secret.refusal("PUT /_schemas/notes", json!({"prefix": "new"})).await, "409 collection_exists");
    for body in [json!({"prefix": "not"}), json!({"prefix": "new", "fields": {"n": reference("notes", "cascade")}})] {
        assert_eq!(project.secret.refusal("PUT /_schemas/other", body).await, "400 invalid_definition");
    }
    rig.advance(&project.user, MINUTE).await;
    project.define("notes", json!({}), json!({})).await;
    assert_eq!(project.count("notes").await, 0);
}

#[tokio::test]
async fn a_collection_that_another_refers_to_cannot_be_deleted() {
    let (_rig, project) = start().await;
    project.define("books", json!({}), json!({"sequel": reference("books", "restrict")})).await;
    project.define("notes", json!({}), json!({"book": reference("books", "cascade")})).await;
    assert_eq!(project.secret.refusal("DELETE /_schemas/books", "").await, "409 referenced");
    project.confirm(CHANGE, json!({"fields": {"book": null}})).await;
    project.confirm("DELETE /_schemas/books", json!({})).await;
}
