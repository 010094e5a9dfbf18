//! Writes, versions, repeats and soft deletes.

use serde_json::json;

use super::{DAY, MINUTE, broken, column, create, public, read, reference, rules, start};

#[tokio::test]
async fn null_clears_a_field_and_a_json_value_is_replaced_whole() {
    let (_rig, project) = start().await;
    project.define("notes", json!({}), json!({"t": public("text"), "j": public("json")})).await;
    let id = project.create("notes", json!({"t": "a", "j": {"a": 1}})).await;
    let record = project.secret.ok(&format!("PATCH /notes/{id}"), json!({"t": null, "j": {"b": null}})).await;
    assert_eq!((record["data"].get("t"), &record["data"]["j"]), (Some(&json!(null)), &json!({"b": null})));
    assert_eq!(project.secret.get(&format!("/notes/{id}")).await, record);
}

#[tokio::test]
async fn a_system_column_cannot_be_written() {
    let (_rig, project) = start().await;
    project.define("notes", json!({}), json!({})).await;
    let record = project.secret.ok("POST /notes", "{}").await["data"].take();
    for call in ["POST /notes".into(), format!("PATCH /notes/{}", record["id"].as_str().unwrap())] {
        for (name, value) in record.as_object().unwrap() {
            assert_eq!(broken(&project.secret, &call, json!({name: value})).await, format!("{name} unknown"));
        }
    }
}

#[tokio::test]
async fn an_empty_update_adds_a_version_and_a_delete_honours_the_version() {
    let (_rig, project) = start().await;
    project.define("notes", json!({}), json!({})).await;
    let id = project.create("notes", json!({})).await;
    assert_eq!(project.secret.ok(&format!("PATCH /notes/{id}?_version=1"), "{}").await["data"]["version"], 2);
    for query in ["_version=1", "_version=1&_purge=true"] {
        assert_eq!(project.secret.refusal(&format!("DELETE /notes/{id}?{query}"), "").await, "409 version_conflict");
    }
    assert_eq!(project.secret.refusal(&format!("DELETE /notes/{id}?_version=two"), "").await, "400 invalid_query");
    assert_eq!(project.secret.ok(&format!("DELETE /notes/{id}?_version=2"), "").await["data"]["version"], 3);
}

#[tokio::test]
async fn racing_updates_of_different_fields_all_land() {
    let (_rig, project) = start().await;
    let names = ["a", "b", "c", "d", "e", "f"];
    project.define("notes", json!({}), names.map(|name| (name, public("boolean"))).into_iter().collect()).await;
    let id = project.create("notes", json!({})).await;
    let call = format!("PATCH /notes/{id}");
    futures::future::join_all(names.map(|name| project.secret.ok(&call, json!({name: true})))).await;
    let record = read(&project.secret, &format!("/notes/{id}")).await;
    assert!(record["version"] == 7 && names.iter().all(|name| record[name] == true), "{record}");
}

#[tokio::test]
async fn a_repeat_has_the_same_method_path_query_and_json_value() {
    let (_rig, project) = start().await;
    project.define("notes", json!({}), json!({"a": public("text"), "b": public("json")})).await;
    let (id, other) = (project.create("notes", json!({})).await, project.create("notes", json!({})).await);
    let body = r#"{"a":"é","b":{"x":1,"y":2}}"#;
    let first = project.secret.send(&format!("PATCH /notes/{id}?_idempotency_key=k&_version=1"), body).await;
    let respelt = r#"{ "b": {"y": 2, "x": 1}, "a": "\u00e9" }"#;
    let again = project.secret.send(&format!("PATCH /notes/{id}?_version=1&_idempotency_key=k"), respelt).await;
    assert_eq!((again.text, again.headers["sch3ma-replay"].to_str().unwrap()), (first.text, "true"));
    for call in [
        format!("DELETE /notes/{id}?_version=1&"),
        format!("PATCH /notes/{other}?_version=1&"),
        format!("PATCH /notes/{id}?"),
    ] {
        let refusal = project.secret.refusal(&format!("{call}_idempotency_key=k"), body).await;
        assert_eq!(refusal, "409 idempotency_conflict", "{call}");
    }
}

#[tokio::test]
async fn an_idempotency_key_belongs_to_an_identity_or_else_to_an_api_key() {
    let (rig, project) = start().await;
    project.define("notes", rules("public"), json!({})).await;
    let (ann, bob) = (rig.sign_in(&project, Some(super::ANN)).await.0, rig.sign_in(&project, None).await.0);
    let anns_phone = rig.sign_in(&project, Some(super::ANN)).await.0;
    for caller in [&ann, &bob, &project.signed_out, &project.secret, &anns_phone, &project.signed_out] {
        caller.ok("POST /notes?_idempotency_key=k", "{}").await;
    }
    assert_eq!(project.count("notes").await, 4);
}

#[tokio::test]
async fn a_refusal_leaves_the_idempotency_key_free() {
    let (_rig, project) = start().await;
    let call = "POST /notes?_idempotency_key=k";
    assert_eq!(project.secret.refusal(call, "{}").await, "404 not_found");
    project.define("notes", json!({}), json!({})).await;
    assert_eq!(project.secret.refusal(call, json!({"x": 1})).await, "400 validation_failed");
    let answer = project.secret.send(call, "{}").await;
    assert_eq!((answer.status, answer.headers.get("sch3ma-replay")), (201, None));
}

#[tokio::test]
async fn every_kind_of_write_is_replayed() {
    let (rig, project) = start().await;
    let identity = rig.sign_in(&project, None).await.1;
    super::declare_grants(&project, json!({"editor": {}})).await;
    let mut number = 0;
    let mut twice = async |call: &str, body: serde_json::Value| {
        number += 1;
        let call = format!("{call}{}_idempotency_key={number}", if call.contains('?') { '&' } else { '?' });
        let (first, again) = (project.secret.send(&call, &body).await, project.secret.send(&call, &body).await);
        assert!(first.status < 300 && again.headers.contains_key("sch3ma-replay"), "{call}: {}", again.text);
        assert_eq!((again.status, again.text), (first.status, first.text));
        first.json["data"]["id"].as_str().unwrap_or_default().to_owned()
    };
    twice("PUT /_schemas/notes", json!({"prefix": "not"})).await;
    twice("PATCH /_identity", json!({"anonymous": true})).await;
    twice("PUT /_sender", json!({"domain": "shop.example"})).await;
    let grant = twice("POST /_grants", json!({"identity": identity, "grant": "editor"})).await;
    twice(&format!("DELETE /_grants/{grant}"), json!({})).await;
    let id = twice("POST /notes", json!({})).await;
    twice(&format!("DELETE /notes/{id}"), json!({})).await;
    twice(&format!("POST /notes/{id}/_restore"), json!({})).await;
    twice(&format!("DELETE /notes/{id}?_purge=true"), json!({})).await;
    let report = project.secret.ok("DELETE /_schemas/notes", "{}").await["report"].take();
    twice(&format!("DELETE /_schemas/notes?_confirm={}", report["confirm_token"].as_str().unwrap()), json!({})).await;
    twice("POST /_schemas/notes/_restore", json!({})).await;
}

#[tokio::test]
async fn the_secret_key_lists_deleted_records_alone_and_purges_but_never_restores_a_live_one() {
    let (_rig, project) = start().await;
    project.define("notes", rules("public"), json!({})).await;
    let (live, deleted) = (project.create("notes", json!({})).await, project.create("notes", json!({})).await);
    project.secret.ok(&format!("DELETE /notes/{deleted}"), "").await;
    assert_eq!(column(&read(&project.secret, "/notes?_deleted=true").await, "id"), json!([deleted]));
    assert_eq!(project.signed_out.refusal("GET /notes?_deleted=true", "").await, "403 forbidden");
    assert_eq!(project.secret.refusal(&format!("POST /notes/{live}/_restore"), "").await, "409 not_deleted");
    for id in [live, deleted] {
        let purged = project.secret.ok(&format!("DELETE /notes/{id}?_purge=true"), "").await;
        assert_eq!(purged, json!({"data": {"id": id, "purged": true}}));
        assert_eq!(project.secret.refusal(&format!("POST /notes/{id}/_restore"), "").await, "404 not_found");
    }
}

#[tokio::test]
async fn day_30_purges_a_deleted_record_unless_restrict_holds_it() {
    let (rig, project) = start().await;
    project.define("books", json!({}), json!({})).await;
    project.define("loans", json!({}), json!({"book": reference("books", "restrict")})).await;
    project.define("notes", json!({}), json!({"book": reference("books", "cascade")})).await;
    let (held, free) = (project.create("books", json!({})).await, project.create("books", json!({})).await);
    create(&project.secret, "loans", json!({"book": held})).await;
    create(&project.secret, "notes", json!({"book": free})).await;
    for id in [&held, &free] {
        project.secret.ok(&format!("DELETE /books/{id}"), "").await;
    }
    rig.advance(&project.user, 30 * DAY - MINUTE).await;
    assert_eq!(read(&project.secret, "/books?_deleted=true").await.as_array().unwrap().len(), 2);
    rig.advance(&project.user, MINUTE).await;
    assert_eq!(project.secret.refusal(&format!("POST /books/{free}/_restore"), "").await, "404 not_found");
    assert_eq!(column(&read(&project.secret, "/books?_deleted=true").await, "id"), json!([held]));
    assert_eq!((project.count("loans").await, project.count("notes").await), (1, 0));
}
